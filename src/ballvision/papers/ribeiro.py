"""Ribeiro, Lopes and Ribeiro, "Neural Network in Computer Vision for RoboCup Middle Size League",
Journal of Software Engineering and Applications 9, 319-325, 2016.
"""

from dataclasses import replace

from ballvision.core.recipes import Optimizer, PixelNetwork, Recipe

PAPER = "ribeiro"
FRAME_MS, BEST_TOLERANCE = 100, 0.3  # as it reports; it gives no frame size

_NETWORK = Recipe(
    "pixel-network",
    PAPER,
    PixelNetwork(),
    Optimizer("adam", 1e-2, backbone_rate=1e-2, anneals=True),
    input_size=320,
    tile_size=96,
    batch_size=8,
    assumed=(
        "16 and 8 hidden neurons, tanh and a squared error",
        "320 px frames, and a window at every pixel",
        "a ball is the circle around a patch of ball pixels",
        "Keča's augmentation",
    ),
    departures=(
        "Adam in place of momentum, and more weight on the hardest 2% of other pixels",
        "ball pixels come from the labels, and field pixels from rendered pitches",
    ),
)
PUBLISHED = (
    _NETWORK,
    replace(
        _NETWORK,
        name="pixel-network-kmeans",
        net=PixelNetwork(segmented=True),
        assumed=(*_NETWORK.assumed, "27 colour segments, from two rounds at a quarter of the size"),
    ),
)


def layer_sweep() -> list[Recipe]:
    """Other hidden layers than the recipe's own."""
    return [
        replace(_NETWORK, name=f"{_NETWORK.name}+{'-'.join(map(str, h))}", net=PixelNetwork(h))
        for h in ((16,), (4, 4), (32, 16), (16, 16, 8))
    ]
