"""Follows an ONNX graph's shapes, for one value of each named dimension.

Graphs compute shapes with ordinary operators, and onnx's inference follows only a few of those. So
it is asked about one node at a time, and onnx's evaluator runs the nodes whose inputs are small
and known.
"""

import contextlib
import math
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .errors import require
from .products import Shape

onnx = require("onnx")
reference = require("onnx.reference")
numpy = require("numpy")

SMALL = 1024
FLOAT = onnx.TensorProto.FLOAT

# onnxruntime's own operators, which onnx does not know. Each has the shape that a standard one
# gives for some of its inputs, and the type of one input, or float if that is absent.
STAND_INS: dict[str, tuple[str, tuple[int, ...], int]] = {
    "DynamicQuantizeMatMul": ("MatMul", (0, 1), 0),
    "MatMulIntegerToFloat": ("MatMul", (0, 1), 2),
    "QGemm": ("Gemm", (0, 3), 8),
    "QLinearAdd": ("Add", (0, 3), 0),
    "QLinearMul": ("Mul", (0, 3), 0),
    "QLinearGlobalAveragePool": ("GlobalAveragePool", (0,), 0),
    **dict.fromkeys(
        (
            *("QLinearSigmoid", "QLinearLeakyRelu", "QLinearSoftmax", "RotaryEmbedding"),
            *("Gelu", "FastGelu", "BiasGelu", "QuickGelu", "SimplifiedLayerNormalization"),
            *("SkipLayerNormalization", "SkipSimplifiedLayerNormalization"),
        ),
        ("Identity", (0,), 0),
    ),
}


@dataclass(frozen=True)
class Gap:
    """Why a shape is unknown."""

    text: str
    dimension: str | None = None
    """Setting this one closes the gap."""
    is_fault: bool = False


@dataclass(frozen=True)
class Tensor:
    type: int = 0
    dims: tuple[int | None, ...] | None = None
    value: Any = None
    constant: bool = False
    gaps: tuple[Gap, ...] = ()
    """What hides its shape, or the shapes that its value is made from."""

    @property
    def is_sized(self) -> bool:
        return self.dims is not None and None not in self.dims

    @property
    def shape(self) -> Shape:
        return tuple(size or 0 for size in self.dims or ())


def attributes_of(node: Any) -> dict[str, Any]:
    return {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}


def name_of(node: Any) -> str:
    return str(node.name or next(iter(node.output), node.op_type)).lstrip("/")


def nodes_within(node: Any) -> Iterator[Any]:
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield inner
            yield from nodes_within(inner)


def declared(info: Any, sizes: Mapping[str, int]) -> Tensor:
    tensor = info.type.tensor_type
    dims = tuple(
        dim.dim_value
        if dim.HasField("dim_value") and dim.dim_value >= 0
        else sizes.get(dim.dim_param)
        for dim in tensor.shape.dim
    )
    return Tensor(tensor.elem_type, dims if tensor.HasField("shape") else None)


def evaluate(node: Any, opsets: Mapping[str, int], inputs: Mapping[str, Any]) -> list[Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        graph = onnx.helper.make_graph(
            [node],
            "node",
            [onnx.ValueInfoProto(name=name) for name in inputs],
            [onnx.ValueInfoProto(name=name) for name in node.output if name],
        )
        outputs = reference.ReferenceEvaluator(graph, opsets=dict(opsets)).run(None, dict(inputs))
    return [numpy.asarray(output) for output in outputs]


@dataclass
class Shapes:
    """After `follow`, `nodes` are those that run, and `tensors` is what they read and write."""

    opsets: Mapping[str, int]
    sizes: dict[str, int]
    folder: str
    nodes: list[Any] = field(default_factory=list)
    tensors: dict[str, Tensor] = field(default_factory=dict)
    dimensions: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    """Batch dimensions that were left open, and are taken to be 1."""

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors.get(name, Tensor())

    def follow(self, graph: Any) -> None:
        for info in graph.input:
            self.tensors[info.name] = self._input(info)
        for weights in graph.initializer:
            self.tensors[weights.name] = self._stored(weights)
        hints = {info.name: info for info in (*graph.value_info, *graph.output)}
        for node in graph.node:
            if node.op_type == "If" and self._follow_branch(node):
                continue
            self.nodes.append(node)
            self.tensors.update(zip(node.output, self._outputs(node, hints), strict=False))
            self.tensors.pop("", None)

    def _input(self, info: Any) -> Tensor:
        tensor = declared(info, {})
        if tensor.dims is None:
            return replace(tensor, gaps=(Gap(f"the input {info.name} has no shape"),))
        names = [
            dim.dim_param or f"{info.name}:{axis}"
            for axis, dim in enumerate(info.type.tensor_type.shape.dim)
        ]
        if (
            tensor.dims[:1] == (None,)
            and "batch" in names[0].lower()
            and names[0] not in self.sizes
        ):
            self.sizes[names[0]] = 1
            self.assumed.append(names[0])
        return self._with_sizes(tensor, names, "a dimension of the model's inputs")

    def _with_sizes(self, tensor: Tensor, names: list[str], text: str) -> Tensor:
        """Takes the unknown dimensions from the user."""
        dims = list(tensor.dims or ())
        gaps = []
        for axis, name in enumerate(names):
            if dims[axis] is None:
                dims[axis] = self.sizes.get(name)
                self.dimensions.append(name)
            if dims[axis] is None:
                gaps.append(Gap(text, name))
        return replace(tensor, dims=tuple(dims), gaps=tuple(gaps))

    def _stored(self, stored: Any) -> Tensor:
        value = None
        if math.prod(stored.dims) <= SMALL:
            # A model can be read without the file that holds its weights.
            with contextlib.suppress(OSError, ValueError, onnx.checker.ValidationError):
                value = onnx.numpy_helper.to_array(stored, self.folder)
        return Tensor(stored.data_type, tuple(stored.dims), value, constant=True)

    def _follow_branch(self, node: Any) -> bool:
        condition = self[node.input[0]].value
        if condition is None:
            self.dimensions.append(node.input[0])
            condition = self.sizes.get(node.input[0])
        if condition is None:
            return False
        branch = attributes_of(node)["then_branch" if condition else "else_branch"]
        self.follow(branch)
        for inner, outer in zip(branch.output, node.output, strict=True):
            self.nodes.append(onnx.helper.make_node("Identity", [inner.name], [outer]))
            self.tensors[outer] = self[inner.name]
        return True

    def gaps_of(self, node: Any) -> tuple[Gap, ...]:
        gaps = tuple(dict.fromkeys(gap for name in node.input for gap in self[name].gaps))
        if node.op_type == "If" and not gaps:
            return (Gap("0 or 1, which chooses a branch", node.input[0]),)
        return gaps

    def _outputs(self, node: Any, hints: Mapping[str, Any]) -> list[Tensor]:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            return [self._stored(node.attribute[0].t)]
        inputs = {name: self[name] for name in node.input if name}
        gaps = self.gaps_of(node)
        if node.op_type in ("Shape", "Size"):
            return [self._measure(node, gaps)]
        try:
            outputs = self._inferred(node, inputs)
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
            reason = str(error).strip().rpartition("Error] ")[2]
            fault = Gap(f"{node.op_type} {name_of(node)} fails: {reason}", is_fault=True)
            return [Tensor(gaps=gaps or (fault,))] * len(node.output)
        is_fixed = not node.op_type.startswith("Random") and not any(nodes_within(node))
        if is_fixed and all(tensor.value is not None for tensor in inputs.values()):
            outputs = self._with_values(node, inputs, outputs)
        constant = is_fixed and all(tensor.constant for tensor in inputs.values())
        # A known shape ends a gap, unless the values may become a shape again.
        holds_sizes = any(tensor.gaps and tensor.is_sized for tensor in inputs.values())
        for index, (name, output) in enumerate(zip(node.output, outputs, strict=True)):
            if not output.is_sized:
                output = self._completed(node, output, gaps, hints.get(name))
            elif holds_sizes and len(output.shape) <= 2 and math.prod(output.shape) <= SMALL:
                output = replace(output, gaps=gaps)
            outputs[index] = replace(output, constant=constant)
        return outputs

    def _completed(self, node: Any, output: Tensor, gaps: tuple[Gap, ...], hint: Any) -> Tensor:
        """For an output that inference left without a full shape."""
        if hint is not None and (hinted := declared(hint, self.sizes)).is_sized:
            self.dimensions += filter(None, (d.dim_param for d in hint.type.tensor_type.shape.dim))
            return hinted
        if gaps:
            return replace(output, gaps=gaps)
        if output.dims is None:
            gap = Gap(f"the shape that {node.op_type} gives is unknown")
            return replace(output, gaps=(gap,))
        name = name_of(node)
        names = [f"{name}:{axis}" for axis in range(len(output.dims))]
        if output.dims.count(None) == 1:
            names = [name] * len(names)
        return self._with_sizes(
            output, names, f"a size from {node.op_type} that depends on the data"
        )

    def _measure(self, node: Any, gaps: tuple[Gap, ...]) -> Tensor:
        dims = self[node.input[0]].dims
        if dims is None:
            return Tensor(onnx.TensorProto.INT64, gaps=gaps)
        part = attributes_of(node)
        dims = dims[part.get("start") : part.get("end")]
        shape = () if node.op_type == "Size" else (len(dims),)
        if None in dims:
            return Tensor(onnx.TensorProto.INT64, shape, gaps=gaps)
        value = numpy.array(dims, numpy.int64)
        return Tensor(onnx.TensorProto.INT64, shape, value if shape else numpy.array(value.prod()))

    def _inferred(self, node: Any, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        outputs = [Tensor()] * len(node.output)
        if onnx.defs.has(node.op_type, self.opsets.get(node.domain, 1), node.domain):
            return outputs if any(nodes_within(node)) else self._asked(node, inputs)
        first = self[node.input[0]] if node.input else Tensor()
        if node.op_type == "MatMulNBits" and first.dims:
            return [Tensor(first.type, (*first.dims[:-1], attributes_of(node)["N"]))]
        if node.op_type in STAND_INS:
            operator, positions, typed = STAND_INS[node.op_type]
            names = [node.input[position] for position in positions]
            kept = {key: flag for key, flag in attributes_of(node).items() if "trans" in key}
            (output,) = self._asked(
                onnx.helper.make_node(operator, names, node.output[:1], **kept),
                {name: Tensor(FLOAT, inputs[name].dims) for name in names},
            )
            source = self[node.input[typed]] if typed in range(len(node.input)) else Tensor()
            outputs[0] = replace(output, type=source.type or FLOAT)
            if node.op_type.startswith("Skip"):
                outputs[3:] = outputs[:1] * len(outputs[3:])
        return outputs

    def _asked(self, node: Any, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        helper = onnx.helper
        graph = helper.make_graph([node], "node", [], [])
        for name, tensor in inputs.items():
            if tensor.value is not None:
                graph.initializer.append(onnx.numpy_helper.from_array(tensor.value, name))
            graph.input.append(helper.make_tensor_value_info(name, tensor.type, tensor.dims))
        imports = [helper.make_opsetid(*opset) for opset in self.opsets.items()]
        model = helper.make_model(graph, opset_imports=imports)
        if not all(tensor.type for tensor in inputs.values()):
            return [Tensor()] * len(node.output)
        inferred = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph.value_info
        found = {info.name: declared(info, {}) for info in inferred}
        return [found.get(name, Tensor()) for name in node.output]

    def _with_values(
        self, node: Any, inputs: Mapping[str, Tensor], outputs: list[Tensor]
    ) -> list[Tensor]:
        if any(output.is_sized and math.prod(output.shape) > SMALL for output in outputs):
            return outputs
        try:
            values = evaluate(node, self.opsets, {name: t.value for name, t in inputs.items()})
            return [
                Tensor(onnx.helper.np_dtype_to_tensor_dtype(value.dtype), value.shape, value)
                for value, _ in zip(values, outputs, strict=True)
            ]
        # The evaluator lacks some operators, and fails in many ways. The value then stays unknown.
        except Exception:
            return outputs
