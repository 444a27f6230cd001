"""A camera as an endless run of BGR frames, each an array of its own."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import count
from typing import Any

from ballvision.core.arrays import Image
from ballvision.core.errors import DeviceError, InputError
from ballvision.data.video import Video, camera_number
from ballvision.robot.traps import PICAMERA2, fix_for

Size = tuple[int, int]


def _full_view(modes: list[dict[str, Any]], size: Size) -> dict[str, Any]:
    """The smallest mode that shows the whole sensor. Left alone, a small size picks a crop."""

    def rank(mode: dict[str, Any]) -> tuple[float, bool, int, int]:
        *_, width, height = mode["crop_limits"]
        return (
            -round(width * height / widest, 1),
            mode["size"][0] < size[0],
            mode["size"][0],
            -mode["bit_depth"],
        )

    if not (raw := [mode for mode in modes if "crop_limits" in mode]):  # a USB camera
        return {}
    widest = max(mode["crop_limits"][2] * mode["crop_limits"][3] for mode in raw)
    best = min(raw, key=rank)
    return {"output_size": best["size"], "bit_depth": best["bit_depth"]}


@contextmanager
def _picamera2(number: int, size: Size) -> Iterator[Iterator[Image]]:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # a NumPy that is too new gives the second
        raise DeviceError(f"Picamera2: {error}. {fix_for(PICAMERA2, str(error))}") from None
    with ExitStack() as stack:
        try:
            camera = Picamera2(number)
            stack.callback(camera.close)
            main = {"size": size, "format": "RGB888"}  # which is B, G, R in memory
            sensor = _full_view(camera.sensor_modes, size)
            camera.configure(camera.create_video_configuration(main, queue=False, sensor=sensor))
            camera.start()
        except (IndexError, RuntimeError, ValueError) as error:
            raise DeviceError(
                f"Picamera2 camera {number}: {error}. Check the ribbon and the size, and that "
                "nothing else uses it"
            ) from None
        yield (camera.capture_array("main") for _ in count())


def camera_named(name: str | None) -> tuple[str, int]:
    """The kind and number that `0`, `/dev/video0` or `picamera2` means, or the likeliest."""
    name = name or ("picamera2" if find_spec("picamera2") else "0")
    if name.lower() == "picamera2":
        return "picamera2", 0
    if (number := camera_number(name)) is None:
        raise InputError(f"{name}: no such camera: expected a number, or picamera2")
    return "opencv", number


@contextmanager
def open_camera(kind: str, number: int, size: Size) -> Iterator[Iterator[Image]]:
    """`kind` is "opencv" or "picamera2"."""
    if kind == "picamera2":
        with _picamera2(number, size) as frames:
            yield frames
    else:
        yield (frame.copy() for frame in Video(number, size))
