"""The int8 finder's upsampling, written as copies of whole pixels and rows.

ONNX Runtime keeps int8 planes channels-last, where its Resize moves one byte at a time. It cancels
the transposes here against its own.
"""

from collections.abc import Iterator

import onnx
from onnx.helper import make_node

_LAST, _FIRST = [0, 2, 3, 1], [0, 3, 1, 2]  # where the channels go


def _copies(resize: onnx.NodeProto, channels: int) -> Iterator[onnx.NodeProto]:
    small, wide, tall, shape, large = (f"{resize.name}/{step}" for step in range(5))
    yield make_node("Transpose", resize.input[:1], [small], perm=_LAST)
    yield make_node("Concat", [small, small], [wide], axis=3)
    yield make_node("Concat", [wide, wide], [tall], axis=2)
    yield make_node("Constant", [], [shape], value_ints=[0, -1, 0, channels])  # 0 keeps a size
    yield make_node("Reshape", [tall, shape], [large])
    yield make_node("Transpose", [large], resize.output, perm=_FIRST)


def without_resizes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    """The graph's nodes. Each Resize in it doubles a convolution's output."""
    sizes = {tensor.name: tensor.dims for tensor in graph.initializer}
    kernels = {n.output[0]: sizes[n.input[3]] for n in graph.node if n.op_type == "QLinearConv"}
    for node in graph.node:
        yield from _copies(node, kernels[node.input[0]][0]) if node.op_type == "Resize" else [node]
