"""A trained net as one ONNX file, in float or int8. See docs/model-format.md."""

import copy
import io
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from numpy.random import Generator
from onnx import TensorProto, helper
from onnxruntime import quantization
from torch import Tensor, nn

from ballvision.core.arrays import Image
from ballvision.core.files import replacing
from ballvision.detectors.crops import CROP_SIZE
from ballvision.detectors.grid import ALIGNMENT
from ballvision.detectors.model_card import ModelCard
from ballvision.nets.tiny import TinyNet
from ballvision.training.augment import finder_batch
from ballvision.training.examples import Example
from ballvision.training.rounding import round_kernels
from ballvision.training.upsampling import without_resizes

OPSET, IR_VERSION = 17, 8  # old enough for every ONNX Runtime that we support


class Calibration(NamedTuple):
    """Typical inputs, from which int8 takes its ranges."""

    frames: Image
    crops: Image

    @classmethod
    def drawn(cls, draw: Callable[[Generator], Example], count: int = 256) -> "Calibration":
        rng = np.random.default_rng(0)
        tiles = [draw(rng) for _ in range(count)]
        return cls(finder_batch(tiles), np.concatenate([tile.ball_crops() for tile in tiles]))


def card_for(
    classes: tuple[str, ...], sizes: tuple[int, ...], confidence: float, least_heat: float = 0.3
) -> ModelCard:
    return ModelCard(classes, sizes, confidence, least_heat, max_candidates=64, heat_weight=0.3)


def _finder_for(net: TinyNet, families: list[int]) -> nn.Module:
    """A copy of the finder that has only these families' heat maps."""
    finder, rows = copy.deepcopy(net.finder), [0, 1, 2, 3, *(4 + family for family in families)]
    for parameter in finder.head.parameters():
        parameter.data = parameter.data[rows]
    return finder


class _JudgeOutput(nn.Module):
    def __init__(self, net: TinyNet, kinds_of_label: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.judge = net.judge
        self.sums = torch.zeros(len(kinds_of_label), net.judge.head.out_channels - 4, 1, 1)
        for label, kinds in enumerate(kinds_of_label):
            self.sums[label, [kind + 1 for kind in kinds]] = 1

    def forward(self, crops: Tensor) -> Tensor:
        verdict = self.judge(crops)
        return torch.cat([verdict[:, :4], torch.conv2d(verdict[:, 4:].softmax(1), self.sums)], 1)


class Feeds(quantization.CalibrationDataReader):
    """The batches that ONNX Runtime's quantiser gives to the input `name`."""

    def __init__(self, name: str, batches: Iterable[Image]) -> None:
        self._feeds = ({name: batch} for batch in batches)

    def get_next(self) -> dict[str, Image] | None:
        return next(self._feeds, None)


def traced(module: nn.Module, example: Tensor, axes: dict[str, dict[int, str]]) -> onnx.ModelProto:
    """`axes` names the input and then any outputs, each with its sizes that may vary."""
    buffer, (input_name, *output_names) = io.BytesIO(), axes
    with warnings.catch_warnings(action="ignore"):  # of tracing's limits, which the tests cover
        torch.onnx.export(
            module.eval(),
            (example,),
            buffer,  # type: ignore[arg-type]
            input_names=[input_name],
            output_names=output_names or None,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def _quantized(model: onnx.ModelProto, calibration: Image) -> onnx.ModelProto:
    """The judge's head stays float, so that the final boxes and scores are not rounded."""
    names = [node.name for node in model.graph.node]
    head = next((place for place, name in enumerate(names) if "/judge/head/" in name), len(names))
    # With both extremes present the input's scale is one, so raw pixels are its int8 form.
    planes = calibration.transpose(0, 3, 1, 2).astype(np.float32)
    planes[0, :2, 0, 0] = 0, 255
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        quantization.quant_pre_process(model, source, skip_symbolic_shape=True)
        quantization.quantize_static(
            source,
            result,
            Feeds("input", np.array_split(planes, -(-len(planes) // 16))),
            quantization.QuantFormat.QOperator,
            per_channel=True,
            reduce_range=True,  # full 8-bit weights overflow on x86 processors without VNNI
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=names[head:],
        )
        return onnx.load(result)


def _branch(
    name: str, module: nn.Module, calibration: Image | None, shape: tuple[int, ...]
) -> onnx.GraphProto:
    """A subgraph that reads the outer graph's uint8 NHWC `pixels`."""
    model = traced(module, torch.zeros(shape), {"input": {0: "batch", 2: "height", 3: "width"}})
    if calibration is not None:
        model = _quantized(model, calibration)
    graph = onnx.compose.add_prefix_graph(model.graph, f"{name}/")
    if calibration is not None:
        first = next(node for node in graph.node if f"{name}/input" in node.input)
        first.CopyFrom(helper.make_node("Transpose", ["pixels"], first.output, perm=[0, 3, 1, 2]))
    else:
        graph.node.insert(
            0, helper.make_node("Cast", [f"{name}/nchw"], [f"{name}/input"], to=TensorProto.FLOAT)
        )
        graph.node.insert(
            0, helper.make_node("Transpose", ["pixels"], [f"{name}/nchw"], perm=[0, 3, 1, 2])
        )
    nodes = list(graph.node if calibration is None else without_resizes(graph))
    used = {tensor for node in nodes for tensor in node.input}
    weights = [tensor for tensor in graph.initializer if tensor.name in used]
    output = helper.make_tensor_value_info(graph.output[0].name, TensorProto.FLOAT, [None] * 4)
    return helper.make_graph(nodes, name, [], [output], weights)


def export(
    net: TinyNet,
    path: Path,
    card: ModelCard,
    families: list[int],
    kinds_of_label: Sequence[Sequence[int]],
    calibration: Calibration | None,
) -> None:
    """In int8 with a calibration, and in float without."""
    net = copy.deepcopy(net).cpu()  # tracing would leave it unfit for more training
    if calibration:
        round_kernels(net)
    frames, crops = calibration or (None, None)
    choice = helper.make_node(
        "If",
        ["judging"],
        ["output"],
        then_branch=_branch(
            "judge", _JudgeOutput(net, kinds_of_label), crops, (1, 3, CROP_SIZE, CROP_SIZE)
        ),
        else_branch=_branch(
            "finder", _finder_for(net, families), frames, (1, 12, ALIGNMENT, ALIGNMENT)
        ),
    )
    inputs = [
        helper.make_tensor_value_info(
            "pixels", TensorProto.UINT8, ["batch", "height", "width", "channels"]
        ),
        helper.make_tensor_value_info("judging", TensorProto.BOOL, []),
    ]
    output = helper.make_tensor_value_info("output", TensorProto.FLOAT, [None] * 4)
    model = helper.make_model(
        helper.make_graph([choice], "ballvision", inputs, [output]),
        opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)],
        ir_version=IR_VERSION,
        producer_name="ballvision",
    )
    helper.set_model_props(model, card.to_metadata())
    with replacing(path) as scratch:
        onnx.save(model, scratch)
