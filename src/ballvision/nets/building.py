"""From a recipe to its net."""

from collections.abc import Sequence

from ballvision.core.recipes import Recipe, UNet
from ballvision.nets.rcnn import BoxFinder
from ballvision.nets.unet import Segmenter

PaperNet = Segmenter | BoxFinder


def build(recipe: Recipe, classes: Sequence[str], pretrained: bool = True) -> PaperNet:
    """Without `pretrained`, the net is good only for measuring its size and time."""
    if isinstance(recipe.net, UNet):
        return Segmenter(recipe.net, classes, pretrained)
    return BoxFinder(recipe.net, classes, pretrained)
