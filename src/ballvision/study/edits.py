"""Changes to a trained net's file, which need no more training."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import quantization

from ballvision.core.arrays import Image
from ballvision.detectors.model_card import WholeFrameCard
from ballvision.training.export import Feeds

_SMALLEST_PRUNED = 4096  # weights in a layer: the first, last and depthwise ones have none to spare


def prune(source: Path, out: Path, share: float) -> None:
    """Zero the smallest weights of each filter. The file keeps its size, and the net its time."""
    model = onnx.load(source)
    for tensor in model.graph.initializer:
        weights = numpy_helper.to_array(tensor)
        if weights.ndim == 4 and weights.shape[1] > 1 and weights.size >= _SMALLEST_PRUNED:
            cut = np.quantile(np.abs(weights), share, axis=(1, 2, 3), keepdims=True)
            tensor.CopyFrom(numpy_helper.from_array(weights * (np.abs(weights) > cut), tensor.name))
    onnx.save(model, out)


def set_tolerance(source: Path, out: Path, tolerance: float) -> None:
    """Of a pixel network."""
    model = onnx.load(source)
    (tensor,) = (each for each in model.graph.initializer if each.name == "tolerance")
    tensor.CopyFrom(numpy_helper.from_array(np.array([tolerance], np.float32), tensor.name))
    onnx.save(model, out)


def set_input_size(source: Path, out: Path, side: int) -> None:
    model = onnx.load(source)
    card = WholeFrameCard.from_metadata({p.key: p.value for p in model.metadata_props}, source)
    onnx.helper.set_model_props(model, replace(card, input_size=side).to_metadata())
    onnx.save(model, out)


def quantize(source: Path, out: Path, frames: Iterable[Image]) -> None:
    """Its convolutions, to int8. `frames` are typical inputs, resized and padded."""
    with tempfile.TemporaryDirectory() as scratch:
        prepared = Path(scratch, "prepared.onnx")
        quantization.quant_pre_process(source, prepared, skip_symbolic_shape=True)
        quantization.quantize_static(
            prepared,
            out,
            Feeds("pixels", (frame[None] for frame in frames)),
            op_types_to_quantize=["Conv"],
            per_channel=True,
            reduce_range=True,  # as for our own net
            activation_type=quantization.QuantType.QUInt8,
        )
