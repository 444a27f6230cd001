"""The papers' methods, set up to learn in minutes on a CPU."""

from dataclasses import replace

from ballvision.core.recipes import FasterRcnn, Optimizer, Recipe, SsdLite, UNet, YoloV3, YoloV5

# The MobileNet pyramids have only a stride of 32, so they need the larger pictures.
_SIZES = {"faster-rcnn-mobilenet_v3_large": 640, "faster-rcnn-mobilenet_v3_320": 416}
_V3_RATES = {"darknet": 5e-4, "mobilenet": 1e-3}
_FROZEN = "batch norm's statistics are frozen halfway"


def _with(recipe: Recipe, *departures: str) -> Recipe:
    return replace(recipe, departures=(*recipe.departures, *departures))


def _adam(rate: float, backbone_rate: float) -> Optimizer:
    return Optimizer("adam", rate, backbone_rate, anneals=True)


def for_a_laptop(recipe: Recipe, tile_share: float = 0.6) -> Recipe:
    """`tile_share` is a training tile's side, as a share of the frame's."""
    net, size = recipe.net, _SIZES.get(recipe.name, 320)
    if isinstance(net, UNet | FasterRcnn | YoloV3 | YoloV5):
        tile = round(tile_share * size / 32) * 32
        recipe = replace(recipe, input_size=size, tile_size=tile)
        recipe = _with(recipe, f"frames of {size} px, trained on {tile} px tiles")
    if recipe.optimizer is None or recipe.optimizer.anneals:
        return recipe
    annealed = replace(recipe.optimizer, anneals=True)
    recipe = _with(replace(recipe, optimizer=annealed), "the rates fall to zero")
    if isinstance(net, FasterRcnn):
        net = replace(net, boxes_per_image=32, proposals=100)
        recipe = replace(recipe, net=net, optimizer=_adam(5e-4, 1e-4))
        return _with(recipe, "Adam in place of SGD", "32 boxes a tile and 100 proposals a frame")
    if isinstance(net, YoloV3 | YoloV5 | SsdLite):  # from random weights, SGD needs hours
        rate = _V3_RATES[net.body] if isinstance(net, YoloV3) else 2e-3
        recipe = replace(recipe, optimizer=_adam(rate, rate), batch_size=8)
        return _with(recipe, "Adam in place of SGD", "batches of 8", _FROZEN)
    return recipe
