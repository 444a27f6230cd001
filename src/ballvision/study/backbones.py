"""Fetch a profile's pretrained weights, so that a missing one shows before any training."""

import sys

import timm

from ballvision.core.errors import BallvisionError
from ballvision.nets.pretrained import fetching
from ballvision.study.profiles import profiles_named


def fetch_backbones(name: str) -> None:
    profiles = profiles_named(name).values()
    for backbone in {
        r.backbone for p in profiles for r in p.recipes if r.backbone and r.name in p.epochs
    }:
        with fetching(backbone):
            timm.create_model(backbone, pretrained=True)


if __name__ == "__main__":
    try:
        fetch_backbones(sys.argv[1])
    except BallvisionError as error:
        sys.exit(f"error: {error}")
