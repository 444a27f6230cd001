"""Zip files as folders."""

import atexit
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from ballvision.core.errors import InputError

MAX_BYTES, MAX_FILES, MAX_RATIO = 50 * 10**9, 1_000_000, 200


def unpacked(path: Path) -> Path:
    """A temporary copy of the contents, which lasts until the program ends."""
    scratch = tempfile.mkdtemp(prefix="ballvision-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    folder = Path(scratch)
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            most = min(MAX_BYTES, max(10**8, MAX_RATIO * path.stat().st_size))
            if len(members) > MAX_FILES or sum(each.file_size for each in members) > most:
                raise InputError(
                    f"{path}: unpacks to over {MAX_FILES:,} files, {MAX_BYTES // 10**9} GB "
                    f"or {MAX_RATIO} times its size"
                )
            for each in members:
                # Python unpacks the other methods without heeding the stated size.
                if each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError(f"{path}: not compressed with Deflate. Unpack it first")
                each.filename = each.filename.replace("\\", "/")  # as older PowerShell writes
            archive.extractall(folder, members)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"{path}: cannot be unpacked into {folder.parent}: {error.strerror}"
        ) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: expected a folder or a sound zip file: {error!s:.200}") from None
    return folder
