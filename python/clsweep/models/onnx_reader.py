"""Turns the nodes of an ONNX model into products."""

import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from .epilogue import Dataflow, Step
from .errors import Inexpressible, ModelError, OpenDimensions, option_for, require
from .onnx_dataflow import step_of
from .onnx_shapes import Shapes, attributes_of, name_of, nodes_within, onnx
from .products import Findings, Product, Window, conv, gemm

TYPES = {"FLOAT": "f32", "DOUBLE": "f64", "FLOAT16": "f16", "BFLOAT16": "bf16"}
TYPES |= {"INT8": "i8", "UINT8": "i8"}

# The positions among each operator's inputs of B or the filter, its scale, and the bias.
OPERANDS: dict[str, tuple[int, int | None, int | None]] = {
    "Conv": (1, None, 2),
    "ConvTranspose": (1, None, 2),
    "ConvInteger": (1, None, None),
    "QLinearConv": (3, None, 8),
    "Gemm": (1, None, 2),
    "QGemm": (3, 4, 6),
    "MatMul": (1, None, None),
    "MatMulInteger": (1, None, None),
    "QLinearMatMul": (3, 4, None),
    "DynamicQuantizeMatMul": (1, 2, 4),
    "MatMulIntegerToFloat": (1, 3, 6),
    "MatMulNBits": (1, None, 5),
}
PRODUCT_WORDS = ("Conv", "Gemm", "MatMul", "Attention", "Einsum", "LSTM", "GRU", "RNN", "MoE")


def multiplies(node: Any) -> bool:
    return any(word in node.op_type for word in PRODUCT_WORDS)


class OnnxModel:
    def __init__(self, path: Path) -> None:
        damaged = require("google.protobuf.message").DecodeError
        try:
            model = onnx.load(path, format="protobuf", load_external_data=False)
        except damaged as error:
            raise ModelError("this is no ONNX model, or it is damaged or cut short") from error
        if not model.graph.node:
            raise ModelError("this is no ONNX model, or its graph is empty")
        if model.functions:
            model = require("onnx.inliner").inline_local_functions(model)
        self._model = model
        self._folder = str(path.parent)

    def read(self, sizes: Mapping[str, int]) -> Findings:
        opsets = {
            "" if opset.domain == "ai.onnx" else opset.domain: opset.version
            for opset in self._model.opset_import
        }
        shapes = Shapes(opsets, dict(sizes), self._folder)
        shapes.follow(self._model.graph)
        return Graph(shapes, [output.name for output in self._model.graph.output]).read()


class Graph:
    """The nodes that run, with their shapes."""

    def __init__(self, shapes: Shapes, outputs: list[str]) -> None:
        self._shapes = shapes
        self._found = Findings(dimensions=shapes.dimensions)
        self._open: dict[str, str] = {}
        self._writers = {name: node for node in shapes.nodes for name in node.output if name}
        self._readers: defaultdict[str, list[Any]] = defaultdict(list)
        self._dataflow = Dataflow()
        self._dataflow.add(Step(outputs))
        self._outputs = outputs
        for node in shapes.nodes:
            self._dataflow.add(step_of(node, shapes))
            for name in node.input:
                self._readers[name].append(node)

    def read(self) -> Findings:
        for node in self._shapes.nodes:
            try:
                self._read_node(node)
            except Inexpressible as reason:
                self._found.left_out.append((name_of(node), str(reason)))
        if self._open:
            raise OpenDimensions(self._open)
        for name in self._shapes.assumed:
            self._found.notes.append((name, f"taken to be 1. To set it, add {option_for(name)}"))
        return self._found

    def _read_node(self, node: Any) -> None:
        if node.op_type not in OPERANDS:
            if multiplies(node):
                raise Inexpressible(f"the operator {node.op_type} is not read")
            if any(map(multiplies, nodes_within(node))):
                if node.op_type == "If":
                    self._explain_gaps(node)
                raise Inexpressible(f"the products inside {node.op_type} are not read")
            return
        weights, _, bias = OPERANDS[node.op_type]
        if len(node.input) <= weights or not node.output:
            raise ModelError(f"{node.op_type} {name_of(node)} lacks an input or its output")
        tensors = [self._shapes[name] for name in (node.input[0], node.input[weights])]
        tensors.append(self._shapes[node.output[0]])
        if not all(tensor.is_sized for tensor in tensors):
            self._explain_gaps(node)
        if min(tensors[2].shape, default=1) < 1 and "Conv" in node.op_type:
            raise ModelError(f"{self._at_sizes()}{name_of(node)} has no output")
        # A product of constants is done once, when the model is loaded.
        if tensors[2].constant:
            raise Inexpressible("both operands are constant")
        product = self._conv(node) if "Conv" in node.op_type else self._gemm(node)
        product.name = name_of(node)
        if addend := self._input(node, bias):
            self._add_bias(product, addend, node)
        self._add_epilogue(product, node)
        self._found.products.append(product)

    def _at_sizes(self) -> str:
        sizes = " ".join(f"{name}={size}" for name, size in self._shapes.sizes.items())
        return f"with {sizes}, " if sizes else ""

    def _explain_gaps(self, node: Any) -> NoReturn:
        gaps = self._shapes.gaps_of(node) or self._shapes[node.output[0]].gaps
        for gap in gaps:
            if gap.is_fault:
                raise ModelError(self._at_sizes() + gap.text)
            if gap.dimension:
                self._open[gap.dimension] = gap.text
        raise Inexpressible(gaps[0].text if gaps else "its shape is unknown")

    @staticmethod
    def _input(node: Any, position: int | None) -> str:
        return "" if position is None or position >= len(node.input) else str(node.input[position])

    def _type(self, name: str) -> str:
        word: str = onnx.TensorProto.DataType.Name(self._shapes[name].type)
        return TYPES.get(word, word.lower())

    def _sole_reader(self, name: object, operator: str) -> Any:
        readers = [node for node in self._readers[str(name)] if node.op_type != "Shape"]
        is_sole = len(readers) == 1 and name not in self._outputs
        return readers[0] if is_sole and readers[0].op_type == operator else None

    def _dequantiser(self, name: str) -> Any:
        """The node that makes this tensor from 8-bit integers, if one does."""
        node = self._writers.get(name)
        if node is None or node.op_type != "DequantizeLinear":
            return None
        return node if self._type(node.input[0]) == "i8" else None

    def _is_transposed(self, name: str) -> bool:
        """Whether a Transpose made its rows from elements that lay side by side."""
        node = self._writers.get(name)
        if node is None:
            return False
        if node.op_type in ("Mul", "Div") and self._shapes[node.input[1]].shape in ((), (1,)):
            return self._is_transposed(node.input[0])
        rank = len(self._shapes[name].shape)
        if node.op_type != "Transpose" or rank < 2:
            return False
        return bool(attributes_of(node).get("perm", range(rank)[::-1])[-2] == rank - 1)

    def _gemm(self, node: Any) -> Product:
        options = attributes_of(node)
        a, b = node.input[0], node.input[OPERANDS[node.op_type][0]]
        left, right = self._shapes[a].shape, self._shapes[b].shape
        if node.op_type == "MatMulNBits":
            return self._block_gemm(node, math.prod(left[:-1]))
        ta, tb = bool(options.get("transA")), bool(options.get("transB"))
        k = left[0] if ta else left[-1]
        n = 1 if len(right) == 1 else right[0] if tb else right[-1]
        m = 1 if len(left) == 1 else left[1] if ta else left[-2]
        batch = math.prod(self._shapes[node.output[0]].shape) // max(m * n, 1)
        # One matrix serves the whole batch, whose rows then make one tall A.
        if len(right) <= 2 < len(left):
            m, batch = m * batch, 1
        else:
            ta ^= self._is_transposed(a)
        tb ^= self._is_transposed(b)
        in_integers = self._type(b) == "i8" or (self._dequantiser(a) and self._dequantiser(b))
        if not in_integers and self._dequantiser(b) and self._shapes[b].constant:
            self._note(node, f"read as {self._type(b)}, as only the weights are quantised")
        product = gemm(m, n, k, batch, type="i8" if in_integers else self._type(a))
        constant = "b" if self._shapes[b].constant else "a" if self._shapes[a].constant else "none"
        product.keys |= {"ta": f"{ta:d}", "tb": f"{tb:d}", "const": constant}
        return product

    def _block_gemm(self, node: Any, rows: int) -> Product:
        options = attributes_of(node)
        bits = options.get("bits", 4)
        if bits not in (4, 8) or options["K"] % 32:
            raise Inexpressible("only weights of 4 or 8 bits, with k a multiple of 32, are read")
        product = gemm(rows, options["N"], options["K"], type=self._type(node.input[0]))
        product.keys |= {"btype": f"q{bits}_0", "tb": "1", "const": "b"}
        self._note(node, f"read as btype=q{bits}_0, whose blocks are laid out differently")
        return product

    def _conv(self, node: Any) -> Product:
        options = attributes_of(node)
        filters = self._shapes[node.input[OPERANDS[node.op_type][0]]]
        image, result = self._shapes[node.input[0]].shape, self._shapes[node.output[0]].shape
        transposed = node.op_type == "ConvTranspose"
        if transposed:
            image, result = result, image
        rank = len(image) - 2
        pads = options.get("pads", [0] * 2 * rank)
        rule = options.get("auto_pad", b"")
        windows = []
        for axis in range(rank):
            stride, dilation = (options.get(k, [1] * rank)[axis] for k in ("strides", "dilations"))
            window = Window(image[2 + axis], filters.shape[2 + axis], stride, dilation)
            window.before, window.after = pads[axis], pads[rank + axis]
            if rule.startswith(b"SAME") or "output_shape" in options:
                total = max((result[2 + axis] - 1) * stride + window.reach - window.image, 0)
                window.before = total // 2 if rule == b"SAME_UPPER" else total - total // 2
                window.after = total - window.before
            windows.append(window)
        type = self._type(node.input[0])
        if type == "i8" or self._dequantiser(node.input[1]):
            type = "f32" if type == "i8" else type
            self._note(node, f"read as {type}, as convolution does not take i8")
        direction = "bwd-data" if transposed else "fwd"
        product = conv(image, result, windows, options.get("group", 1), type, direction)
        product.keys["const"] = "filter" if filters.constant else "none"
        return product

    def _add_bias(self, product: Product, addend: str, node: Any) -> None:
        shape = self._shapes[addend].shape
        if attributes_of(node).get("beta") == 0:
            return
        # Any other C is added through beta, which is no part of a problem.
        if product.operation == "conv" or shape in (product.bias_shape, (1, *product.bias_shape)):
            product.keys["bias"] = "1"
        elif shape == (product.sizes["m"], 1):
            product.keys["bias"] = "m"

    def _add_epilogue(self, product: Product, node: Any) -> None:
        value = node.output[0]
        scale = self._input(node, OPERANDS[node.op_type][1])
        if node.op_type.endswith("Integer") and (cast := self._sole_reader(value, "Cast")):
            value = cast.output[0]
            if scaling := self._sole_reader(value, "Mul"):
                factor = scaling.input[scaling.input[0] == value]
                if math.prod(self._shapes[factor].shape) in (1, product.bias_shape[0]):
                    value, scale = scaling.output[0], factor
        if product.keys["type"] != "i8":
            self._dataflow.fuse(product, value)
            return
        out = self._type(value)
        if out not in ("i8", "f32", "f16"):
            return
        end = self._dataflow.fuse(product, value)
        if node.op_type in ("MatMul", "Gemm"):
            scale = self._dequantiser(node.input[1]).input[1]
            out = "i8" if self._sole_reader(end, "QuantizeLinear") else out
        # A single scale is alpha.
        has_scales = math.prod(self._shapes[scale].shape) > 1
        product.keys |= {"out": out, "scale": f"{has_scales:d}"}

    def _note(self, node: Any, text: str) -> None:
        self._found.notes.append((name_of(node), text))
