"""One drive in a simulated world, judged against the truth that the robot never saw."""

import cmath
import math
from dataclasses import dataclass

from ballvision.robot.loop import STALE_S, Watch, run
from ballvision.robot.pilot import Pilot
from ballvision.scenes.scene import Ball
from ballvision.sim.solids import place_of
from ballvision.sim.world import BODY, World

LIMIT_S, GAP_TOLERANCE, MOST_BEARING = 60.0, 0.02, math.radians(10)
_COASTING_S = 0.5


@dataclass(frozen=True)
class Trial:
    outcome: str  # "reached", or why not
    gap: float  # from the robot's front to the real ball that it faces, or else the nearest
    bearing: float  # of that ball
    label: str
    seconds: float
    driving_s: float

    @property
    def is_reached(self) -> bool:
        return self.outcome == "reached"


def judged_drive(
    world: World,
    pilot: Pilot,
    real: list[Ball],
    gap: float,
    watch: Watch = lambda seen, state: None,
    limit_s: float = LIMIT_S,
    blind_s: float = STALE_S,
) -> Trial:
    """`gap` is the intended one."""
    run(world, world, pilot, world, watch, lambda: world.has_hit or world.now > limit_s, blind_s)
    seconds = world.now
    for _ in range(25):
        world.sleep(_COASTING_S / 25)

    def measured(ball: Ball) -> tuple[bool, float, float, str]:
        place = world.pose.to_robot(place_of(ball))
        bearing, true_gap = cmath.phase(place), abs(place) - ball.radius - BODY.front
        return abs(bearing) > MOST_BEARING, true_gap, bearing, ball.label

    is_aside, true_gap, bearing, label = min(map(measured, real))
    outcome: str = pilot.controller.state
    if world.has_hit:
        outcome = "hit something"
    elif outcome == "arrived":
        outcome = "reached" if not is_aside and abs(true_gap - gap) <= GAP_TOLERANCE else "off"
        if is_aside or true_gap > gap + 2 * GAP_TOLERANCE:
            outcome = "stopped at a fake"
    elif seconds > limit_s:
        outcome = "out of time"
    return Trial(outcome, true_gap, bearing, label, seconds, world.driving_s)
