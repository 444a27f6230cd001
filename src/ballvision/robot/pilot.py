"""Ranging, tracking and control together: all that lies between boxes and wheels."""

import math
from typing import NamedTuple

from ballvision.ranging.calibration import Calibration
from ballvision.ranging.locate import DIAMETERS, Diameters, locate
from ballvision.robot.controller import Controller
from ballvision.robot.interfaces import Look
from ballvision.robot.kinematics import EncoderCheck, EncoderCorrection, Odometry, Pose, Wheels
from ballvision.robot.settings import Body, Task
from ballvision.robot.tracker import Track, Tracker


class Seen(NamedTuple):
    look: Look
    tracks: list[Track]  # one for each of its balls


class Lookout:
    """Ranging and tracking alone."""

    def __init__(self, calibration: Calibration, diameters: Diameters = DIAMETERS) -> None:
        self.calibration, self._diameters = calibration, diameters
        self.tracker = Tracker(calibration.sees)

    def see(self, look: Look, pose: Pose) -> Seen:
        self.calibration.check_size((look.image.shape[1], len(look.image)), "the camera's frame")
        sightings = locate(look.balls, self.calibration, self._diameters, look.depth)
        return Seen(look, self.tracker.update(sightings, look.taken_at, pose))


class Pilot:
    def __init__(self, lookout: Lookout, body: Body, task: Task) -> None:
        self.controller = Controller(body, task, lookout.tracker, lookout.calibration.sees)
        self._lookout, self._wheel_base = lookout, body.wheel_base
        self._odometry, self._correction = Odometry(body.wheel_base), EncoderCorrection()
        self._check = EncoderCheck()
        self._now, self._seen_from = math.nan, Pose()
        self._speeds: Wheels = (0, 0)
        self._travelled: Wheels | None = None

    def feel(self, now: float, travelled: Wheels | None) -> None:
        """Begins each tick."""
        seconds = 0 if math.isnan(self._now) else now - self._now
        asked = rolled = (self._speeds[0] * seconds, self._speeds[1] * seconds)
        if travelled and (last := self._travelled):
            rolled = (travelled[0] - last[0], travelled[1] - last[1])
        self._now, self._travelled, self._speeds = now, travelled, (0, 0)
        self._odometry.advance(now, rolled)
        self._correction.note(asked, rolled)
        self._check.note(asked, rolled)

    def see(self, look: Look) -> Seen:
        self._seen_from = self._odometry.at(look.taken_at)
        return self._lookout.see(look, self._seen_from)

    def steer(self, clearance: float) -> Wheels | None:
        """None once the task has ended. In a tick without this call, the wheels must stand."""
        twist = self.controller.step(self._now, self._odometry.pose, self._seen_from, clearance)
        if twist is None:
            return None
        self._speeds = twist.wheels(self._wheel_base)
        return self._correction.applied(self._speeds)
