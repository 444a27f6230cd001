"""From our detector's ONNX file to NCNN's two files, in float.

NCNN's own converter, pnnx, needs PyTorch and reads neither branches nor int8 operators.
"""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import onnx
import onnxruntime
from onnx import helper, numpy_helper

from ballvision.core.arrays import Floats
from ballvision.core.errors import InputError
from ballvision.core.files import replacing, write_json
from ballvision.detectors.loading import Loaded
from ballvision.detectors.ncnn import CARD, DIGEST_KEY, LAYERS, WEIGHTS, digest
from ballvision.detectors.two_stage import TwoStageDetector

_MAGIC = 7767517
_FLOAT32 = bytes(4)  # the tag before a kernel
_STAGES = {"else_branch": "finder", "then_branch": "judge"}
_RELABELLING = ("Transpose", "Cast", "DequantizeLinear")  # NCNN is given float planes
_DOUBLING = "Interp", "0=1 1=2.0 2=2.0"
_SETTINGS = {  # by the numbers that NCNN gives them
    "Relu": ("ReLU", ""),
    "Add": ("BinaryOp", "0=0"),
    "QLinearAdd": ("BinaryOp", "0=0"),
    "Resize": _DOUBLING,
    "Reshape": _DOUBLING,  # int8 files double a plane by joining it to itself, then reshaping
    "Softmax": ("Softmax", "0=0 1=1"),
    "Concat": ("Concat", "0=0"),
}


class _Layer(NamedTuple):
    kind: str
    inputs: list[str]
    output: str
    settings: str = ""
    weights: bytes = b""


def _convolution(node: onnx.NodeProto, constants: Mapping[str, Floats]) -> tuple[str, bytes]:
    values, clip = [constants[name] for name in node.input[1:]], ""
    if node.op_type == "QLinearConv":
        input_scale, _, kernel, scales, _, scale, zero, bias = values
        values = [kernel * scales.reshape(-1, 1, 1, 1), bias * input_scale * scales]
        # The range of an int8 output stands in for the ReLU.
        clip = f" 9=3 -23310=2,{-int(zero) * scale:e},{(255 - int(zero)) * scale:e}"
    attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    (down, across), (outputs, _, height, width) = attributes["strides"], values[0].shape
    settings = (
        f"0={outputs} 1={width} 11={height} 3={across} 13={down} 4={attributes['pads'][0]} "
        f"5={len(values) - 1} 6={values[0].size}{clip}"
    )
    return settings, _FLOAT32 + b"".join(each.astype("<f4").tobytes() for each in values)


def _layers(graph: onnx.GraphProto, stage: str, shared: Mapping[str, Floats]) -> Iterator[_Layer]:
    constants = {**shared, **{t.name: numpy_helper.to_array(t) for t in graph.initializer}}
    blobs = {"pixels": f"{stage}_input"}
    yield _Layer("Input", [], blobs["pixels"])
    for number, node in enumerate(graph.node):
        inputs = [blobs[name] for name in node.input if name in blobs]
        blob = blobs[node.output[0]] = f"{stage}_{number}"
        if node.op_type in _RELABELLING or (node.op_type == "Concat" and len(set(inputs)) == 1):
            blobs[node.output[0]] = inputs[0]
        elif node.op_type.endswith("Conv"):
            yield _Layer("Convolution", inputs, blob, *_convolution(node, constants))
        elif node.op_type == "Slice":
            start, end = (min(constants[name].item(), 2**31 - 1) for name in node.input[1:3])
            yield _Layer("Crop", inputs, blob, f"-23309=1,{start} -23310=1,{end} -23311=1,0")
        else:
            kind, settings = _SETTINGS[node.op_type]
            yield _Layer(kind, inputs, blob, settings)
    yield _Layer("Noop", [blobs[graph.output[0].name]], f"{stage}_output")


def _param_text(layers: list[_Layer]) -> str:
    """NCNN lets a blob be read only once, so one with several readers is split."""
    readers = Counter(blob for layer in layers for blob in layer.inputs)
    copies = {blob: [f"{blob}_{k}" for k in range(n)] for blob, n in readers.items() if n > 1}
    lines, blobs = [], len(layers) + sum(map(len, copies.values()))
    for kind, inputs, output, settings, _ in layers:
        names = [copies[blob].pop() if blob in copies else blob for blob in inputs]
        lines.append(" ".join([kind, output, str(len(names)), "1", *names, output, settings]))
        if split := copies.get(output):
            lines.append(f"Split {output}_split 1 {len(split)} {output} {' '.join(split)}")
    return "\n".join([str(_MAGIC), f"{len(lines)} {blobs}", *map(str.rstrip, lines), ""])


def _folded(path: Path) -> onnx.GraphProto:
    """With every constant worked out."""
    with tempfile.TemporaryDirectory() as scratch:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(Path(scratch, "folded.onnx"))
        onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath).graph


def export_ncnn(detector: Loaded, out: Path) -> None:
    if not (isinstance(detector, TwoStageDetector) and detector.path.is_file()):
        raise InputError(f"{detector.name}: only a preset or our own net's .onnx file exports")
    if out.exists():
        raise InputError(f"{out}: expected the name of a new folder")
    graph = _folded(detector.path)
    shared = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    branches = graph.node[0].attribute
    layers = [layer for b in branches for layer in _layers(b.g, _STAGES[b.name], shared)]
    with replacing(out / LAYERS) as text, replacing(out / WEIGHTS) as binary:
        text.write_text(_param_text(layers), encoding="ascii")
        binary.write_bytes(b"".join(layer.weights for layer in layers))
    write_json(out / CARD, detector.card.to_metadata() | {DIGEST_KEY: digest(out)})
