"""A robot in a scene: its true motion, and what its camera and encoders tell the loop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ballvision.core.camera import Camera
from ballvision.core.detector import Detector
from ballvision.ranging.calibration import ROCKING, Calibration
from ballvision.robot.interfaces import Drive, Look
from ballvision.robot.kinematics import Pose, Wheels
from ballvision.robot.settings import Body
from ballvision.scenes.render import render
from ballvision.scenes.scene import Ball, Scene
from ballvision.scenes.sensor import Sensor
from ballvision.sim.solids import Solids, place_of

BODY = Body(wheel_base=0.13, front=0.08, width=0.16)  # a disc
FIELD_OF_VIEW, HEIGHT, TILT, AHEAD = math.radians(62), 0.12, math.radians(25), 0.02
FRAME_S = 1 / 30
_MOTOR_LAG_S, _MOTOR_SPREAD, _DEAD_SPEED, _MOST_SLIP = 0.08, 0.12, 0.004, 0.08
_ENCODER_STEP = 0.0005
_TILT_SPREAD, _HEIGHT_SPREAD, _ROCKING = 0.005, 0.001, 0.002  # either way, unknown to the robot


def calibration_for(size: tuple[int, int]) -> Calibration:
    """As good as one from photos."""
    ideal = Calibration.from_view(size, FIELD_OF_VIEW, HEIGHT, TILT, ahead=AHEAD)
    return replace(ideal, tilt_error=ROCKING)


def camera_at(
    pose: Pose, size: tuple[int, int], height: float = HEIGHT, tilt: float = TILT
) -> Camera:
    eye = pose.to_world(AHEAD)
    return Camera(*size, FIELD_OF_VIEW, (eye.real, eye.imag, height), pose.heading, tilt)


@dataclass(frozen=True)
class Setup:
    scene: Scene
    start: Pose
    sensor: Sensor
    fakes: tuple[Ball, ...] = ()  # those of `scene.balls` that have a wrong size
    headlight: Callable[[Scene, Camera], Scene] = lambda scene, camera: scene


class World(Drive):
    """The loop's eyes, drive and clock in one. A frame's balls arrive `delay` after it."""

    def __init__(
        self,
        setup: Setup,
        detector: Detector,
        delay: float,
        size: tuple[int, int],
        rng: Generator,
    ) -> None:
        self._setup, self._detector, self._rng = setup, detector, rng
        self._size, self._delay = size, max(delay, FRAME_S)
        self.scene, self.pose, self._solids = setup.scene, setup.start, Solids(setup.scene)
        self.frame_at = self.now = self.driving_s = 0.0
        self.has_hit, self.is_scooping = False, False
        self.collected: list[Ball] = []
        self._strengths = (1 + rng.uniform(-1, 1, 2) * _MOTOR_SPREAD).tolist()
        self._slips = rng.uniform(0, _MOST_SLIP, 2).tolist()
        self._tilt = TILT + rng.uniform(-1, 1) * _TILT_SPREAD
        self._height = HEIGHT + rng.uniform(-1, 1) * _HEIGHT_SPREAD
        self._asked: Wheels = (0, 0)
        self._speeds, self._rolled = [0.0, 0.0], [0.0, 0.0]
        self._pending: Look | None = None

    def monotonic(self) -> float:
        return self.now

    def sleep(self, seconds: float, /) -> None:
        moves, catch_up = [], -math.expm1(-seconds / _MOTOR_LAG_S)
        for side, asked in enumerate(self._asked):
            wanted = asked * self._strengths[side] * (abs(asked) > _DEAD_SPEED)
            self._speeds[side] += (wanted - self._speeds[side]) * catch_up
            self._rolled[side] += (rolled := self._speeds[side] * seconds)
            moves.append(rolled * (1 - self._slips[side] * self._rng.uniform(0, 2)))
        self.pose = self.pose.moved(moves[0], moves[1], BODY.wheel_base)
        self.frame_at = self.now = self.now + seconds
        self.driving_s += seconds * any(self._asked)
        if any(self._asked):
            room = self._solids.room(self.pose.place, with_balls=not self.is_scooping)
            self.has_hit |= room < BODY.front

    def set_speeds(self, left: float, right: float) -> None:
        self._asked = (left, right)

    def travelled(self) -> Wheels:
        left, right = (each // _ENCODER_STEP * _ENCODER_STEP for each in self._rolled)
        return left, right

    def grip(self, is_closed: bool) -> None:
        def is_held(ball: Ball) -> bool:
            place = self.pose.to_robot(place_of(ball))
            return abs(place - BODY.front + ball.radius) < BODY.width / 4

        if is_closed:
            self.collected += filter(is_held, self.scene.balls)
            left = [ball for ball in self.scene.balls if not is_held(ball)]
            self.scene = replace(self.scene, balls=left)
            self._solids = Solids(self.scene)

    def look(self) -> Look | None:
        last, done = self._pending, None
        if last and self.now >= last.taken_at + self._delay - 1e-9:
            done, self._pending = last, None
        if not self._pending:
            self._pending = self.shoot()
        return done

    def shoot(self) -> Look:
        tilt = self._tilt + self._rng.normal(0, _ROCKING) * any(self._asked)
        camera = camera_at(self.pose, self._size, self._height, tilt)
        sensor, turn = self._setup.sensor, (self._speeds[1] - self._speeds[0]) / BODY.wheel_base
        if abs(smear := float(turn * camera.focal[0]) * FRAME_S / 3) > 1:
            sensor = replace(sensor, motion=(float(np.clip(smear, -8, 8)), 0))
        shot = render(self._setup.headlight(self.scene, camera), camera, sensor, self._rng)
        return Look(self.now, shot.image, self._detector(shot.image))
