"""A microcontroller on a serial port. docs/serial.md has the lines that pass."""

import math
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ballvision.core.errors import DeviceError, require_extra
from ballvision.robot.interfaces import Drive
from ballvision.robot.kinematics import Wheels
from ballvision.robot.tracker import Track

MOST_REPORTED = 8
_BOOT_S, _SILENCE_S, _WRITE_S = 4.0, 0.5, 0.1  # opening the port resets an Arduino
_ENCODERS = re.compile(rb"^E (-?\d{1,10}) (-?\d{1,10})\r?$", re.MULTILINE)


class Link:
    def __init__(self, port: Any) -> None:
        self.name, self._port, self._unfinished = port.port, port, b""

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DeviceError(f"{self.name}: the link is lost: {error}") from None

    def send(self, line: str) -> None:
        with self._talking():
            self._port.write(f"{line}\n".encode())

    def is_busy(self) -> bool:
        with self._talking():
            return self._port.out_waiting > 0

    def lines(self) -> bytes:
        """The whole ones that have come in."""
        with self._talking():
            text = self._unfinished[-80:] + self._port.read(4096)
        whole, _, self._unfinished = text.rpartition(b"\n")
        return whole


@contextmanager
def open_link(port: str, baud: int) -> Iterator[Link]:
    require_extra("pi", "A serial link", "serial")
    import serial

    try:
        opened = serial.Serial(port, baud, timeout=0, write_timeout=_WRITE_S, exclusive=True)
    except (OSError, ValueError) as error:
        raise DeviceError(f"[drive] port {port}: {error}") from None
    with opened:
        yield Link(opened)


class SerialDrive(Drive):
    def __init__(self, link: Link) -> None:
        self._link, self._due = link, time.monotonic() + _BOOT_S
        self._travelled: Wheels | None = None
        while not self.travelled():
            time.sleep(0.02)

    def set_speeds(self, left: float, right: float) -> None:
        self._link.send(f"V {round(1000 * left)} {round(1000 * right)}")

    def travelled(self) -> Wheels | None:
        if readings := _ENCODERS.findall(self._link.lines()):
            left, right = readings[-1]
            self._travelled = int(left) / 1000, int(right) / 1000
            self._due = time.monotonic() + _SILENCE_S
        elif time.monotonic() > self._due:
            raise DeviceError(
                f"{self._link.name}: no E line arrives. Check the sketch and the baud"
            )
        return self._travelled

    def grip(self, is_closed: bool) -> None:
        self._link.send(f"G {is_closed:d}")


def ball_line(tracks: Sequence[Track]) -> str:
    """The nearest confirmed, real balls of one frame."""
    real = (track for track in tracks if track.is_confirmed and not track.is_fake)
    balls = [
        f"{track.id} {re.sub('[^!-~]', '_', track.label)[:16]} "
        f"{round(1000 * track.sighting.range)} {round(math.degrees(track.sighting.bearing))}"
        for track in sorted(real, key=lambda track: track.sighting.range)[:MOST_REPORTED]
    ]
    return " ".join([f"B {len(balls)}", *balls])
