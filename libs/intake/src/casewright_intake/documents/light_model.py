"""The light copy of the OCR model reads strips 32 pixels high, not 48, mostly with 7-bit weights.

A reader makes it in memory when it starts. If a later `rapidocr` comes with another model, that one
is used without a light copy, which is slower.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, message_factory
from numpy.typing import NDArray

HEIGHT = 32
# The SHA-256 of PP-OCRv6_rec_small.onnx, whose layers are named below.
MADE_FROM = "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884"

_BLOCK = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
_LAST = ["MatMul", "Add", "Softmax"]
# Narrower blocks gain less than it costs to convert their input.
_CHANNELS_MIN = 192
# Seven bits, because with AVX2 alone a sum of two products of eight bits overflows.
_WEIGHT_MAX = 63
_EXTRAS = "com.microsoft"
_FLOAT, _INT8, _INTS = 1, 3, 7

# The part of ONNX's schema that is needed here. Protobuf keeps all other fields as they are.
_SCHEMA = {
    "Model": "Graph graph 7",
    "Graph": "Node* node 1, Tensor* initializer 5, bytes* input 11, bytes* value_info 13",
    "Node": "string* input 1, string* output 2, string op_type 4, Attribute* attribute 5, "
    "string domain 7",
    "Attribute": "string name 1, int64* ints 8, int32 type 20",
    "Tensor": "int64* dims 1, int32 data_type 2, string name 8, bytes raw_data 9",
}


def lightened(content: bytes) -> bytes:
    model = _model_type().FromString(content)
    graph = model.graph
    _lower(graph)
    nodes = _without_identities(list(graph.node))
    weights = {each.name: each for each in graph.initializer}
    graph.ClearField("node")
    while nodes:
        kinds = [node.op_type for node in nodes[: len(_BLOCK)]]
        if kinds == _BLOCK and weights[nodes[0].input[1]].dims[1] >= _CHANNELS_MIN:
            _add_block(graph, nodes, weights)
            del nodes[: len(_BLOCK)]
        elif kinds[: len(_LAST)] == _LAST:
            matrix, bias = (_array(weights[node.input[1]]) for node in nodes[:2])
            _add_product(graph, nodes[0].input[0], matrix, bias, nodes[1].output[0])
            del nodes[:2]
        else:
            graph.node.append(nodes.pop(0))
    return bytes(model.SerializeToString())


def _lower(graph: Any) -> None:
    """The layers take any height, but the file names 48 rows, of which the last layer pools 3."""
    graph.ClearField("value_info")
    graph.input[0] = graph.input[0].replace(bytes([8, 48]), bytes([8, HEIGHT]))
    (pooling,) = (node for node in graph.node if node.op_type == "AveragePool")
    next(each for each in pooling.attribute if each.name == "kernel_shape").ints[0] = HEIGHT // 16


def _without_identities(nodes: list[Any]) -> list[Any]:
    same: dict[str, str] = {}
    for node in nodes:
        node.input[:] = [same.get(name, name) for name in node.input]
        if node.op_type == "Identity" and node is not nodes[-1]:
            same[node.output[0]] = node.input[0]
    return [node for node in nodes if node.output[0] not in same]


def _add_block(graph: Any, nodes: list[Any], weights: dict[str, Any]) -> None:
    """Two convolutions of one pixel with a GELU between them, as products over the last axis."""
    widen, widen_bias, narrow, narrow_bias = (
        _array(weights[nodes[index].input[1]]).squeeze() for index in (0, 1, 7, 8)
    )
    end = nodes[8].output[0]
    turned, wide, active, result = (f"{end}.{step}" for step in range(4))
    _add_transpose(graph, nodes[0].input[0], [0, 2, 3, 1], turned)
    _add_product(graph, turned, widen.T, widen_bias, wide)
    graph.node.add(op_type="Gelu", domain=_EXTRAS, input=[wide], output=[active])
    _add_product(graph, active, narrow.T, narrow_bias, result)
    _add_transpose(graph, result, [0, 3, 1, 2], end)


def _add_transpose(graph: Any, source: str, order: list[int], target: str) -> None:
    node = graph.node.add(op_type="Transpose", input=[source], output=[target])
    node.attribute.add(name="perm", ints=order, type=_INTS)


def _add_product(
    graph: Any, source: str, matrix: NDArray[np.float32], bias: NDArray[np.float32], target: str
) -> None:
    def stored(name: str, kind: int, values: NDArray[Any]) -> str:
        name = f"{target}.{name}"
        graph.initializer.add(
            name=name, data_type=kind, dims=values.shape, raw_data=values.tobytes()
        )
        return name

    scales = np.maximum(np.abs(matrix).max(axis=0) / _WEIGHT_MAX, np.float32(1e-12))
    whole = stored("matrix", _INT8, np.round(matrix / scales).astype(np.int8))
    inputs = [source, whole, stored("scales", _FLOAT, scales), "", stored("bias", _FLOAT, bias)]
    graph.node.add(op_type="DynamicQuantizeMatMul", domain=_EXTRAS, input=inputs, output=[target])


def _array(tensor: Any) -> NDArray[np.float32]:
    return np.frombuffer(tensor.raw_data, np.float32).reshape(tuple(tensor.dims))


def _model_type() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="onnx_part.proto")
    for name, fields in _SCHEMA.items():
        file.message_type.add(name=name, field=_fields(fields))
    return message_factory.GetMessages([file])["Model"]


def _fields(listed: str) -> Iterator[dict[str, Any]]:
    for starred, name, number in map(str.split, listed.split(",")):
        kind = starred.removesuffix("*")
        label = "LABEL_OPTIONAL" if kind == starred else "LABEL_REPEATED"
        typed = {"type_name": kind} if kind in _SCHEMA else {"type": f"TYPE_{kind.upper()}"}
        yield {"name": name, "number": int(number), "label": label, **typed}
