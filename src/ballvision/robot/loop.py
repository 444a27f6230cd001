"""The one loop, for a real robot and a simulated one."""

import math
import time
from collections.abc import Callable

from ballvision.robot.controller import TICK
from ballvision.robot.interfaces import Clock, Drive, Eyes
from ballvision.robot.kinematics import Pose
from ballvision.robot.pilot import Lookout, Pilot, Seen

STALE_S = 0.22  # leaves a tick and a command's way to the motors within 0.3 s
Watch = Callable[[Seen, str], None]  # told of each frame and the robot's state. It must not wait


def run(
    eyes: Eyes,
    drive: Drive,
    pilot: Pilot,
    clock: Clock = time,
    watch: Watch = lambda seen, state: None,
    is_cancelled: Callable[[], bool] = lambda: False,
    blind_s: float = STALE_S,
) -> bool:
    """Drive until the task ends, which gives True. However it returns, the wheels are stopped.

    They also stand while the camera gives no new frame, and from `blind_s` after each result until
    the next. Vision runs apart from this loop, so neither can hold it up by hanging.
    """
    looked_at, was_gripping, controller = -math.inf, None, pilot.controller
    try:
        while not is_cancelled():
            look, now = eyes.look(), clock.monotonic()
            pilot.feel(now, drive.travelled())
            if look:
                looked_at = now
                watch(pilot.see(look), controller.state)
            can_see = now - eyes.frame_at < STALE_S and now - looked_at < blind_s
            if (speeds := pilot.steer(drive.clearance()) if can_see else (0, 0)) is None:
                return True
            drive.set_speeds(*speeds)
            if controller.is_gripping != was_gripping:
                drive.grip(was_gripping := controller.is_gripping)
            clock.sleep(max(0, now + TICK - clock.monotonic()))
        return False
    finally:
        drive.set_speeds(0, 0)


def report(
    eyes: Eyes,
    lookout: Lookout,
    watch: Watch,
    is_cancelled: Callable[[], bool],
) -> None:
    """Only tell `watch` of the balls, for a robot that steers by other means."""
    while not is_cancelled():
        if look := eyes.look():
            watch(lookout.see(look, Pose()), "reporting")
        time.sleep(TICK / 10)
