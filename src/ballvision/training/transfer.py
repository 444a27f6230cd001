"""How a user's classes relate to what the shipped net knows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch

from ballvision.core.arrays import Floats, Image
from ballvision.core.detections import Detections
from ballvision.data.classes import match_classes
from ballvision.detectors.loading import load
from ballvision.nets.tiny import TinyNet
from ballvision.training.examples import IGNORED, Example
from ballvision.training.kinds import FAMILY_OF_KIND, KINDS, PRESETS

_LABEL_OF_KIND = {k: label for label, kinds in PRESETS["all"].kinds.items() for k in kinds}
_LOOK_ALIKE = [KINDS.index("tennis"), KINDS.index("yellow football")]


@dataclass(frozen=True, eq=False)
class Resemblance:
    classes: tuple[str, ...]
    chances: Floats  # (classes, 1 + kinds): the shipped judge's mean verdict, "no ball" first
    sure: Floats  # (kinds,): how many of the labelled balls it is sure are of each kind

    @classmethod
    def measure(
        cls, net: TinyNet, examples: Iterable[Example], classes: tuple[str, ...]
    ) -> "Resemblance":
        """`examples` must show every class."""
        crops, labelled = zip(*((each.ball_crops(), each.kinds) for each in examples), strict=True)
        with torch.no_grad():
            pixels = torch.from_numpy(np.concatenate(crops)).permute(0, 3, 1, 2).float()
            chances = net.judge(pixels).flatten(1)[:, 4:].softmax(1).numpy()
        kinds = np.concatenate(labelled)
        means = np.array([chances[kinds == k].mean(0) for k in range(len(classes))])
        return cls(classes, means, (chances[:, 1:] > 0.95).sum(0))

    @property
    def shares(self) -> Floats:
        """(classes, kinds): which kind each class would be, if it had to be one."""
        return self.chances[:, 1:] / self.chances[:, 1:].sum(axis=1, keepdims=True)

    def head_start(self, shipped: TinyNet) -> TinyNet:
        """A net for the user's classes, each of which begins as the kinds that it resembles."""
        net, shares = TinyNet(1, len(self.classes)), torch.tensor(self.shares).float()
        families = shares.mean(0, keepdim=True) @ torch.eye(2)[list(FAMILY_OF_KIND)]
        state = shipped.state_dict()
        for head, kept, mix in (("finder.head", 4, families), ("judge.head", 5, shares)):
            for name in (f"{head}.weight", f"{head}.bias"):
                mixed = torch.tensordot(mix, state[name][kept:], 1)
                state[name] = torch.cat([state[name][:kept], mixed])
        net.load_state_dict(state)
        return net

    def rendered_classes(self) -> list[int | None]:
        """What each rendered kind counts as: a user's class, IGNORED, or None for "no ball".

        Footballs never stand in for a class, as a team may want only those of its own colour.
        """
        roles: list[int | None] = []
        for kind, name in enumerate(KINDS):
            # Not `shares`: a ball unlike every kind would seem near to some, and get their alarms.
            near = self.chances[:, 1:][:, _LOOK_ALIKE if kind in _LOOK_ALIKE else [kind]].sum(1)
            owners = np.flatnonzero(self.shares[:, kind] > 0.5)
            is_it = len(owners) == 1 and self.chances[owners[0], kind + 1] > 0.5
            if is_it and "football" not in name:
                roles.append(int(owners[0]))
            else:
                # A class that is likelier no ball than this kind is only mistaken for it.
                is_alike = (near > np.maximum(0.2, self.chances[:, 0])).any()
                # One class may hold a minority of another kind, as "ball" does of black victims.
                roles.append(IGNORED if is_alike or self.sure[kind] >= 2 else None)
        return roles


class ShippedRival:
    """The preset that suits the user's classes, answering in their names."""

    def __init__(self, resemblance: Resemblance) -> None:
        self.labels, shipped = resemblance.classes, list(PRESETS["all"].kinds)
        named = match_classes(self.labels, shipped)
        self._names: dict[str, str] = {}
        for name, shares in zip(self.labels, resemblance.shares, strict=True):
            is_named = named.get(name) in shipped
            label = named[name] if is_named else _LABEL_OF_KIND[KINDS[shares.argmax()]]
            if is_named or label not in self._names:
                self._names[label] = name
        self.preset = next(n for n, p in PRESETS.items() if self._names.keys() <= p.kinds.keys())
        self._detector = load(self.preset)

    def __call__(self, image: Image, /) -> Detections:
        found = self._detector(image)
        found = found[np.isin(found.label, list(self._names))]
        return Detections(found.xyxy, found.confidence, [self._names[n] for n in found.label])
