"""The robot's measures and its task. Lengths are metres."""

from dataclasses import dataclass
from typing import Annotated

from ballvision.core.settings import Within

Length = Annotated[float, Within(0.01, 2, "metres")]
Speed = Annotated[float, Within(0.03, 3.5, "metres a second")]
_Gain = Annotated[float, Within(0, 20)]


@dataclass(frozen=True)
class Body:
    wheel_base: Length  # between the wheels' middles
    front: Length  # from the axle to the foremost part
    width: Length


@dataclass(frozen=True)
class Task:
    gap: Length = 0.05  # from the robot's front to the ball, when it stops
    pick_up: Annotated[int, Within(0, 1000, "balls")] = 0  # with none, it stops at the first
    speed: Speed = 0.2
    turn_rate: Annotated[float, Within(0.2, 6, "radians a second")] = 1.2
    steering: tuple[_Gain, _Gain, _Gain] = (3.0, 0.5, 0.1)  # PID, from bearing to turn rate
    search_turns: Annotated[int, Within(1, 10_000)] = 3  # before it gives up
