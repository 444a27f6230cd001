"""Search, approach, stop and pick up. Each is a generator that yields one tick's motion."""

import cmath
import math
from collections.abc import Callable, Generator, Iterator
from typing import Literal, TypeVar

from ballvision.planning.route import densest_first
from ballvision.robot.kinematics import Pose, Twist
from ballvision.robot.pid import Pid
from ballvision.robot.settings import Body, Task
from ballvision.robot.steering import Circle, approach_speed, free_bearing, is_free
from ballvision.robot.tracker import Track, Tracker

Result = TypeVar("Result")
Moves = Generator[Twist, None, Result]
State = Literal["searching", "approaching", "picking up", "arrived", "collected", "no ball found"]
TICK, STILL = 0.02, Twist()
_FETCHED_LAST = "black"  # a dead victim scores only after the living
_GAP_TOLERANCE, _BEARING_TOLERANCE = 0.004, 0.03  # twice as much passes, once it stands
_MARGIN, _LEAST_CLEARANCE, _NEW_PLACE = 0.02, 0.15, 0.15
_BLIND_TURN = 0.5  # radians past the last frame, so that a slow detector skips nothing
_PATIENCE_S, _MOST_CHECKS, _GRIP_S = 15, 12, 1.5


class Controller:
    def __init__(
        self, body: Body, task: Task, tracker: Tracker, sees: Callable[[complex], bool]
    ) -> None:
        self._body, self._task, self._tracker, self._sees = body, task, tracker, sees
        self.state: State = "searching"
        self.is_gripping, self.collected = False, 0
        self._now, self._pose, self._seen_from, self._clearance = 0.0, Pose(), Pose(), math.inf
        self._search_start = Pose()
        self._given_up: set[Track] = set()
        self._moves = self._mission()

    def step(self, now: float, pose: Pose, seen_from: Pose, clearance: float) -> Twist | None:
        """None once it is done. `seen_from` is the pose of the latest frame."""
        self._now, self._pose, self._seen_from, self._clearance = now, pose, seen_from, clearance
        return next(self._moves, None)

    def _mission(self) -> Iterator[Twist]:
        while plan := (yield from self._search()):
            for ball in plan:
                before = self._pose.driven
                is_there = yield from self._approach(ball)
                if self._pose.driven - before > _NEW_PLACE:  # a false alarm starts no new search
                    self._search_start = self._pose
                if not is_there:
                    continue
                if not self._task.pick_up:
                    self.state = "arrived"
                    return
                yield from self._pick_up(ball)
                if self.collected == self._task.pick_up:
                    self.state = "collected"
                    return
        self.state = "collected" if self.collected else "no ball found"

    def _search(self) -> Moves[list[Track]]:
        """One ball is fetched as soon as no better could turn up. For more, it looks all round."""
        self.state = "searching"
        self._given_up &= set(self._tracker.tracks)
        while not (easy := self._easy_ball()):
            turns = (self._seen_from.heading - self._search_start.heading) / math.tau
            has_ball = any(ball.is_confirmed for ball in self._balls())
            if turns > (1 if has_ball else self._task.search_turns):
                yield STILL  # planning may take longer than a tick
                return self._plan()
            has_looked = self._pose.heading - self._seen_from.heading < _BLIND_TURN
            rate = self._task.turn_rate / (1 + (turns > 1))  # a second look is a closer one
            yield Twist(0, rate) if has_looked else STILL
        return [easy]

    def _balls(self) -> list[Track]:
        """Worth fetching, nearest first."""
        balls = (t for t in self._tracker.tracks if not (t.is_fake or t in self._given_up))
        return sorted(balls, key=lambda ball: abs(ball.place - self._pose.place))

    def _plan(self) -> list[Track]:
        balls = [ball for ball in self._balls() if ball.is_confirmed]
        balls = [ball for ball in balls if ball.label != _FETCHED_LAST] or balls
        if self._task.pick_up <= 1:
            return sorted(balls, key=lambda ball: not is_free(*self._lane(ball)))[:1]
        places = [self._pose.to_robot(ball.place) for ball in balls]
        return [balls[row] for row in densest_first([(p.real, p.imag) for p in places])]

    def _way(self, ball: Track) -> tuple[complex, float]:
        """Its place from the robot, and how far there is to drive."""
        place = self._pose.to_robot(ball.place)
        return place, abs(place) - ball.radius - self._body.front - self._task.gap

    def _lane(self, ball: Track) -> tuple[complex, list[Circle]]:
        """Where to stop for this ball, and what to keep out of on the way."""
        place, way = self._way(ball)
        circles = [
            (self._pose.to_robot(other.place), other.radius + self._body.width / 2 + _MARGIN)
            for other in self._tracker.tracks
            if other is not ball and other.hits > 1 and other.sighting.fake != "flat"
        ]
        return (place * way / abs(place), circles) if way > _MARGIN else (place, [])

    def _easy_ball(self) -> Track | None:
        """When one is wanted: the nearest that none could better, with a free lane."""
        if self._task.pick_up > 1:
            return None
        first = (t for t in self._balls() if t.label != _FETCHED_LAST and not t.misses)
        return next((ball for ball in first if is_free(*self._lane(ball))), None)

    def _approach(self, ball: Track) -> Moves[bool]:
        self.state, checks = "approaching", 0
        was_last = ball.label == _FETCHED_LAST
        steer = Pid(self._task.steering, self._task.turn_rate)
        for _ in range(
            round((_PATIENCE_S + 3 * abs(self._way(ball)[1]) / self._task.speed) / TICK)
        ):
            if ball.is_lost or ball.is_fake or (ball.label == _FETCHED_LAST) > was_last:
                return False
            way = self._way(ball)[1]
            if self._clearance < min(_LEAST_CLEARANCE, way) or checks == _MOST_CHECKS:
                break
            if self._is_at(ball, 1):
                if (yield from self._check(ball)):
                    return True
                checks += 1
                continue
            if not is_free(*(lane := self._lane(ball))) and self._easy_ball() not in (None, ball):
                return False
            if (bearing := free_bearing(*lane)) is None:
                break
            speed = approach_speed(way, bearing, self._task.speed)
            yield Twist(speed * (abs(way) >= _GAP_TOLERANCE), steer(bearing, TICK))
        self._given_up.add(ball)
        return False

    def _is_at(self, ball: Track, leeway: float) -> bool:
        place, way = self._way(ball)
        is_facing = abs(cmath.phase(place)) < leeway * _BEARING_TOLERANCE
        return is_facing and abs(way) < leeway * _GAP_TOLERANCE

    def _check(self, ball: Track) -> Moves[bool]:
        """Stand, and wait for a frame from here, unless the ball is now under the camera's view."""
        since = self._now
        yield STILL
        while ball.seen_at < since and not ball.is_lost and self._sees(self._way(ball)[0]):
            yield STILL
        is_real = ball.is_confirmed and ball.verdicts > 1 and ball.suspicion < 0.3
        return is_real and not ball.is_lost and self._is_at(ball, 2)

    def _pick_up(self, ball: Track) -> Moves[None]:
        """It drives until its front is where the ball's far side was, and then grips."""
        self.state, speed = "picking up", self._task.speed / 2
        way = self._task.gap + 2 * ball.radius
        end = self._pose.driven + way
        for _ in range(round(3 * way / speed / TICK)):  # a stuck wheel must not push for ever
            if self._pose.driven >= end:
                break
            yield Twist(speed, 0)
        self.is_gripping, self.collected = True, self.collected + 1
        yield from [STILL] * round(_GRIP_S / TICK)
        self._search_start = self._pose
        ball.is_lost, self.is_gripping = True, self.collected == self._task.pick_up
