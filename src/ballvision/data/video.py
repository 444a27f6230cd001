"""Frames from video files and cameras, and frames into video files."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2

from ballvision.core.arrays import Image
from ballvision.core.errors import InputError
from ballvision.core.files import replacing

VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .avi .mkv .webm .mpg .mpeg .h264 .mjpg .mjpeg .wmv .3gp .mts .flv".split()
)
_USUAL_RATE = 30.0


def camera_number(name: str) -> int | None:
    """The camera that `0` or `/dev/video0` means. A file or folder named 0 wins."""
    found = re.fullmatch(r"(/dev/video)?([0-9]{1,3})", name)
    return int(found[2]) if found and (found[1] or not Path(name).exists()) else None


def _has_stated_size(path: Path) -> bool | None:
    """Whether an AVI, MP4 or MOV is as long as its headers say; None for other files.

    Counting frames cannot tell: a trimmed MP4 lists frames that it never shows.
    """
    size, place = path.stat().st_size, 0
    with path.open("rb") as file:
        if (head := file.read(16)).startswith(b"RIFF"):
            return 8 + int.from_bytes(head[4:8], "little") <= size
        if head[4:8] != b"ftyp":
            return None
        while len(head) == 16 and head[4:8].isalpha():
            length = int.from_bytes(head[:4])
            place += max(8, int.from_bytes(head[8:]) if length == 1 else length or size - place)
            file.seek(min(place, size))
            head = file.read(16)
    return place <= size


class Video:
    """A file's or a camera's frames. Each overwrites the last, so copy any that you keep."""

    def __init__(self, source: Path | int, size: tuple[int, int] | None = None) -> None:
        """A camera is asked for `size`, and may give another."""
        self._source = source
        self.name = f"camera {source}" if isinstance(source, int) else str(source)
        if isinstance(source, int):
            self._capture = cv2.VideoCapture(source)
            if size:
                self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
                self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
            problem = "cannot be opened. Check that it is connected and that nothing else uses it"
        else:
            # An absolute path cannot be mistaken for a URL. Each further decoding thread would
            # hold frames of its own.
            settings = [cv2.CAP_PROP_N_THREADS, 2]
            self._capture = cv2.VideoCapture(str(source.absolute()), cv2.CAP_FFMPEG, settings)
            problem = "not a video that can be read: it may be empty or truncated"
        if not self._capture.isOpened():
            raise InputError(f"{self.name}: {problem}")
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if 0 < rate < 1000 else _USUAL_RATE
        self.length = max(0, int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)))  # 0 if unknown
        self.seconds = 0.0  # from the start to the latest frame

    def __iter__(self) -> Iterator[Image]:
        count, reached, started = 0, 0.0, time.monotonic()
        try:
            has_frame, frame = self._capture.read()
            while has_frame:
                is_live = isinstance(self._source, int)
                self.seconds = time.monotonic() - started if is_live else count / self.rate
                count += 1
                reached = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 * self.rate
                yield frame
                has_frame, frame = self._capture.read(frame)
        finally:
            self._capture.release()
        if isinstance(self._source, int):
            raise InputError(f"{self.name}: stopped after {count} frames")
        if not count:
            raise InputError(f"{self.name}: damaged or truncated: no frame can be read")
        is_whole = _has_stated_size(self._source)
        if is_whole is None:  # other containers only estimate their length
            is_whole = max(count, reached) >= 0.95 * self.length - 2
        if not is_whole:
            raise InputError(
                f"{self.name}: damaged or truncated: {count} of {self.length} frames read"
            )


@contextmanager
def recording(path: Path, rate: float) -> Iterator[Callable[[Image], None]]:
    """Yield a function that adds a frame. The frames so far are kept even if the block fails."""
    writer, scratch = cv2.VideoWriter(), None
    failure = InputError(f"{path}: the video cannot be written. Is the disk full?")
    with ExitStack() as stack:

        def add(frame: Image) -> None:
            nonlocal scratch
            if not scratch:
                scratch, codec = (
                    stack.enter_context(replacing(path)),
                    cv2.VideoWriter.fourcc(*"mp4v"),
                )
                if not writer.open(str(scratch.absolute()), codec, rate, frame.shape[1::-1]):
                    raise failure
            if writer.write(frame) is False:  # OpenCV 4 gives None either way
                raise failure

        try:
            yield add
        finally:
            writer.release()
            # OpenCV reports no failure to write the index, without which no frame can be played.
            if scratch and not (
                cv2.VideoCapture(str(scratch.absolute()), cv2.CAP_FFMPEG).isOpened()
                and _has_stated_size(scratch)
            ):
                raise failure
            stack.close()
