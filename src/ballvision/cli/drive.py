"""ballvision drive"""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from ballvision.cli.console import counted, say
from ballvision.robot.config import read_config
from ballvision.robot.devices.serial_link import ball_line
from ballvision.robot.pilot import Seen
from ballvision.robot.preview import serving
from ballvision.robot.session import drive_robot


class _Commentary:
    """It prints from another thread, as a stalled terminal must not hold up the loop."""

    def __init__(self, pool: ThreadPoolExecutor) -> None:
        self._pool, self._last = pool, ""
        self._printing: Future[None] | None = None

    def __call__(self, seen: Seen, state: str) -> None:
        line = ball_line(seen.tracks) if state == "reporting" else state
        if line != self._last and (not self._printing or self._printing.done()):
            self._last, self._printing = line, self._pool.submit(say, line)


def run_drive(file: Path, preview_at: tuple[str, int] | None) -> int:
    """Gives the exit status."""
    config = read_config(file)
    with ExitStack() as stack:
        comment = _Commentary(stack.enter_context(ThreadPoolExecutor(1)))
        if preview := preview_at and stack.enter_context(serving(*preview_at)):
            say(f"Preview: {preview.address}")

        def watch(seen: Seen, state: str) -> None:
            comment(seen, state)
            if preview:
                preview.show(seen, state)

        ending = drive_robot(config, watch)
    if ending.signal:
        say("Stopped.")
        return 128 + ending.signal
    if ending.state == "collected":
        say(f"Picked up {counted(ending.collected, 'ball')}.")
    else:
        say(f"{ending.state.capitalize()}.")
    return int(ending.state == "no ball found")
