"""A paper's net as a training task, as a detector, and as an ONNX file."""

import copy
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.random import Generator
from torch import Tensor, nn

from ballvision.augmentation.picture import Picture
from ballvision.core.arrays import Floats, Image
from ballvision.core.detections import Detections
from ballvision.core.files import replacing
from ballvision.detectors.decode import PIXEL_DECODERS
from ballvision.detectors.model_card import WholeFrameCard
from ballvision.detectors.whole_frame import WholeFrameDetector
from ballvision.nets.paper_net import PaperNet
from ballvision.training.export import traced


class PaperTask(nn.Module):
    def __init__(self, net: PaperNet) -> None:
        super().__init__()
        self.net = net

    def forward(self, tiles: Sequence[Picture], rng: Generator) -> dict[str, Tensor]:
        pixels = _on_device(self.net, np.stack([tile.image for tile in tiles]))
        truths = [
            Detections(t.truth.xyxy, t.truth.confidence, t.truth.label, t.masks) for t in tiles
        ]
        return self.net.losses(pixels, truths)


def _on_device(net: PaperNet, pixels: Image) -> Tensor:
    return torch.tensor(pixels, device=net.device)


def torch_detector(net: PaperNet, card: WholeFrameCard) -> WholeFrameDetector:
    def run(pixels: Image) -> list[Floats]:
        was_training = net.training
        with torch.no_grad():
            outputs = net.eval()(_on_device(net, pixels))
        net.train(was_training)
        return [each.cpu().numpy() for each in outputs]

    return WholeFrameDetector("torch", card, run, card.confidence)


def export_paper_net(net: PaperNet, card: WholeFrameCard, path: Path) -> None:
    """In float, for frames of any shape."""
    frame = torch.full((1, 224, 288, 3), 128, dtype=torch.uint8)
    axes = {"pixels": {1: "height", 2: "width"}} | {
        name: {2: "height", 3: "width"} if net.decoder in PIXEL_DECODERS else {0: "balls"}
        for name in net.output_names
    }
    model = traced(copy.deepcopy(net).cpu(), frame, axes)
    if net.decoder in PIXEL_DECODERS:  # tracing loses the count, which loading checks
        model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = len(card.classes)
    onnx.helper.set_model_props(model, card.to_metadata())
    with replacing(path, sync=True) as scratch:
        onnx.save(model, scratch)
