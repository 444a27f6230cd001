"""From a recipe to its net."""

from collections.abc import Sequence

from ballvision.core import recipes
from ballvision.nets.cascade import HaarCascade
from ballvision.nets.color import ColorRange
from ballvision.nets.paper_net import PaperNet
from ballvision.nets.pixel import WindowClassifier
from ballvision.nets.rcnn import BoxFinder, OutlineFinder
from ballvision.nets.ssd import Ssd
from ballvision.nets.unet import Segmenter
from ballvision.nets.yolo import Yolo


def build(recipe: recipes.Recipe, classes: Sequence[str], pretrained: bool = True) -> PaperNet:
    """Without `pretrained`, a net with a backbone is good only for measuring its size and time."""
    match settings := recipe.net:
        case recipes.UNet():
            return Segmenter(settings, classes, pretrained)
        case recipes.MaskRcnn():
            return OutlineFinder(settings, classes, pretrained)
        case recipes.FasterRcnn():
            return BoxFinder(settings, classes, pretrained)
        case recipes.YoloV3() | recipes.YoloV5():
            return Yolo(settings, classes)
        case recipes.SsdLite():
            return Ssd(settings, classes)
        case recipes.PixelNetwork():
            return WindowClassifier(settings, classes)
        case recipes.ColorContour():
            return ColorRange(classes)
        case recipes.Cascade():
            return HaarCascade(settings, classes)
