"""Following balls from frame to frame, on the floor and not in the picture."""

import cmath
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count

from ballvision.ranging.locate import Sighting
from ballvision.robot.kinematics import Pose

CONFIRMING_FRAMES, MOST_TRACKS = 3, 100
_COAST_S, _COAST_FRAMES, _MEMORY_S = 1.0, 5, 60.0
_SLIP = 0.12  # odometry's error, as a share of the motion
_ROLLING, _LONGEST_ROLL_S = 1.0, 0.05  # metres a second that a ball may move between frames
_SMOOTHING, _VOTE = 0.7, 0.35  # the weights of a new place and of a new opinion


@dataclass(eq=False)
class Track:
    id: int
    sighting: Sighting  # the latest
    place: complex  # in odometry's frame
    radius: float
    seen_at: float
    seen_from: Pose
    label: str = ""
    hits: int = 0
    misses: int = 0  # in a row, in frames that should have shown it
    verdicts: int = 0
    suspicion: float = 0.0
    is_lost: bool = False
    _votes: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def is_confirmed(self) -> bool:
        return self.hits >= CONFIRMING_FRAMES

    @property
    def is_fake(self) -> bool:
        return self.suspicion > 0.5

    def see(self, sighting: Sighting, time: float, pose: Pose) -> None:
        weight = _SMOOTHING if time - self.seen_at < _COAST_S else 1
        place = sighting.place
        if self.verdicts and not sighting.is_whole:  # a cut box has a bearing, but a wrong range
            place = cmath.rect(abs(pose.to_robot(self.place)), sighting.bearing)
        self.place += (pose.to_world(place) - self.place) * weight
        self.sighting, self.seen_at, self.seen_from = sighting, time, pose
        self.hits, self.misses = self.hits + 1, 0
        for label in self._votes:
            self._votes[label] *= 1 - _VOTE
        self._votes[sighting.label] += 1
        self.label = max(self._votes, key=self._votes.__getitem__)
        if sighting.is_whole or sighting.fake:
            self.verdicts += 1
            self.suspicion += (bool(sighting.fake) - self.suspicion) * max(_VOTE, 1 / self.verdicts)
            self.radius += (sighting.radius - self.radius) * weight

    def has_expired(self, time: float) -> bool:
        unseen = time - self.seen_at
        if not self.is_confirmed:
            return self.misses > 1
        return unseen > (_COAST_S if self.misses >= _COAST_FRAMES else _MEMORY_S)


def _matches(
    track: Track, sightings: Sequence[Sighting], time: float, pose: Pose
) -> list[tuple[float, int]]:
    """The cost and row of each sighting that could be this ball."""
    expected, last = pose.to_robot(track.place) or 1e-9, track.seen_from
    reach = abs(expected)
    near = track.radius + 0.02 * reach + _ROLLING * min(time - track.seen_at, _LONGEST_ROLL_S)
    drift = _SLIP * (pose.driven - last.driven + min(pose.turned - last.turned, math.tau) * reach)
    found = []
    for row, sighting in enumerate(sightings):
        offset = (sighting.place / expected - 1) * reach  # along the line of sight, and across it
        gate = near + drift if sighting.label == track.label else near
        if abs(offset.imag) < gate:
            along = offset.real * gate / (gate + 3 * (sighting.error + track.sighting.error))
            if (cost := math.hypot(along, offset.imag)) < gate:
                found.append((cost, row))
    return found


class Tracker:
    def __init__(self, sees: Callable[[complex], bool]) -> None:
        """`sees` tells whether a place, from the robot, is in the camera's view."""
        self.tracks: list[Track] = []
        self._sees, self._ids = sees, count(1)

    def update(self, sightings: Sequence[Sighting], time: float, pose: Pose) -> list[Track]:
        """`time` and `pose` are from when the frame was taken. Gives each sighting's track."""
        unseen, owners = dict(enumerate(self.tracks)), {}
        for _, row, number in sorted(
            (*match, number)
            for number, track in unseen.items()
            for match in _matches(track, sightings, time, pose)
        ):
            if number in unseen and row not in owners:
                owners[row] = unseen.pop(number)
        for row, sighting in enumerate(sightings):
            if row not in owners:
                place = pose.to_world(sighting.place)
                owners[row] = Track(next(self._ids), sighting, place, sighting.radius, time, pose)
                self.tracks.append(owners[row])
            owners[row].see(sighting, time, pose)
        for track in unseen.values():
            track.misses += not track.is_confirmed or self._sees(pose.to_robot(track.place))
            track.is_lost |= track.has_expired(time)
        if len(self.tracks) > MOST_TRACKS:
            for track in sorted(self.tracks, key=lambda each: -each.seen_at)[MOST_TRACKS:]:
                track.is_lost = True
        self.tracks = [track for track in self.tracks if not track.is_lost]
        return [owners[row] for row in range(len(sightings))]
