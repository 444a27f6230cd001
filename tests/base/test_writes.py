"""A full disk or a kill in mid-write costs no earlier file, and leaves no half of one."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from ballvision.data.download import MANIFESTS
from ballvision.data.photos import write_photo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_FSIZE and /dev/full")

# Run in the test's folder by one child, as the limit on a file's size holds for a whole process.
WRITER = """
import json, resource, signal, sys
from pathlib import Path
import numpy as np
from ballvision import BallvisionError
from ballvision.data import download
from ballvision.data.convert import convert
from ballvision.data.folders import read_collection
from ballvision.data.photos import write_photo
from ballvision.data.video import recording
from ballvision.labelling.sheets import Sheet
from ballvision.ranging.calibration import Calibration

noise = np.random.default_rng(0).integers(255, size=(48, 64, 3), dtype=np.uint8)
sheet = Sheet(Path("set/a.png"))

def film():
    with recording(Path("earlier.mp4"), 10) as add:
        add(noise)

writers = {
    "set/a.json": lambda: sheet.save(sheet.snapshot(), [], (64, 48), True),
    "converted": lambda: convert(read_collection("set"), Path("converted"), "coco"),
    "no-ball/files.tsv": lambda: list(download.fetch("no-ball", Path(), "empty-mirror")),
    "earlier.json": lambda: Calibration.from_view((64, 48), 1, 0.1, 0.4).save("earlier.json"),
    "earlier.png": lambda: write_photo(Path("earlier.png"), noise),
    "earlier.mp4": film,
}
if victim := sys.argv[1:]:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # it dies in the write, with no cleaning up
resource.setrlimit(resource.RLIMIT_FSIZE, (150, 150))
for name in victim or writers:
    try:
        writers[name]()
        print(json.dumps([name, ""]))
    except (BallvisionError, OSError) as error:
        print(json.dumps([name, getattr(error, "filename", str(error))]))
"""


def contents(folder, pattern="*"):
    return {path: path.read_bytes() for path in folder.rglob(pattern) if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    noise = np.random.default_rng(1).integers(255, size=(48, 64, 3), dtype=np.uint8)
    write_photo(tmp_path / "set/a.png", noise)
    labels = {"shapes": [], "imagePath": "a.png", "saved_by": "ballvision", "note": "x" * 150}
    (tmp_path / "set/a.json").write_text(json.dumps(labels))
    (tmp_path / "no-ball").mkdir()
    for name in "earlier.json earlier.png earlier.mp4 no-ball/files.tsv".split():
        (tmp_path / name).write_text("kept")
    (tmp_path / "no-ball/credits.tsv").write_bytes((MANIFESTS / "no-ball/credits.tsv").read_bytes())
    return tmp_path


def write(folder, *victim):
    command = [sys.executable, "-B", "-c", WRITER, *victim]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_a_full_disk_changes_nothing_and_names_the_file(folder):
    before, result = contents(folder), write(folder)
    assert result.returncode == 0, result.stderr
    blamed = dict(map(json.loads, result.stdout.splitlines()))
    assert len(blamed) == 6
    assert not [name for name, said in blamed.items() if name not in (said or "")]
    assert contents(folder) == before


@pytest.mark.parametrize("victim", ["set/a.json", "no-ball/files.tsv", "earlier.mp4"])
def test_a_kill_leaves_only_a_hidden_scratch_file(folder, victim):
    before = contents(folder)
    assert write(folder, victim).returncode == -signal.SIGXFSZ
    assert contents(folder, "[!.]*") == before


@pytest.mark.parametrize(
    ("redirection", "status", "complaint"),
    [(">&-", 0, ""), (">/dev/full", 1, "error: standard output: No space left on device\n")],
)
def test_a_closed_or_full_standard_output(tmp_path, redirection, status, complaint):
    (tmp_path / "balls.csv").write_text("x,y\n1,2\n")
    command = ["sh", "-c", f'"$0" -m ballvision plan balls.csv {redirection}', sys.executable]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    result = subprocess.run(command, cwd=tmp_path, env=buffered, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (status, complaint)
