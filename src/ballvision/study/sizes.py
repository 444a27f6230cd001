"""What a net costs before it is run."""

import torch
from torch.utils.flop_counter import FlopCounterMode

from ballvision.core.recipes import Recipe
from ballvision.nets.building import build

_SIDE = 640  # at which YOLO papers count


def parameter_count(net: torch.nn.Module) -> int:
    return sum(each.numel() for each in net.parameters())


def size_of(recipe: Recipe) -> dict[str, float]:
    """For one class. MB are of float32 weights, and a multiply-add is two operations."""
    net = build(recipe, ["ball"], pretrained=False).eval()
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        net(torch.zeros(1, _SIDE, _SIDE, 3, dtype=torch.uint8))
    count = parameter_count(net)
    return {"parameters": count, "GFLOPs": counter.get_total_flops() / 1e9, "MB": 4 * count / 1e6}
