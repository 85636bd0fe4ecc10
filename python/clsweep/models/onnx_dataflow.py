"""Describes ONNX nodes as the steps that an epilogue is found in."""

import math
from typing import Any

from .epilogue import Step
from .onnx_shapes import Shapes, attributes_of, evaluate, nodes_within, numpy, onnx

ELEMENTWISE = {
    *("Add", "Sub", "Mul", "Div", "Pow", "Neg", "Max", "Min", "Exp", "Log", "Erf", "Clip", "Relu"),
    *("Tanh", "Sigmoid", "LeakyRelu", "PRelu", "HardSigmoid", "HardSwish", "Softplus", "Mish"),
    *("Gelu", "Swish", "Identity"),
}


def step_of(node: Any, shapes: Shapes) -> Step:
    names = [name for name in node.input if name]
    if node.op_type in ("Shape", "Size"):
        return Step([])
    varying = [name for name in names if not shapes[name].constant]
    # Its scale folds into the weights.
    if node.op_type == "BatchNormalization" and len(varying) == 1:
        shape = shapes[names[0]].shape
        return Step(varying, node.output[0], addend=shape[1:2] + (1,) * len(shape[2:]))
    if node.op_type not in ELEMENTWISE or node.domain:
        return Step(names + [name for inner in nodes_within(node) for name in inner.input])
    constants = {name: shapes[name] for name in names if name not in varying}
    step = Step(varying, node.output[0])
    if node.op_type == "Add" and len(constants) == 1:
        step.addend = next(iter(constants.values())).shape
    if any(each.value is None or each.value.size != 1 for each in constants.values()):
        return step

    def run(inputs: list[list[float]]) -> list[float]:
        scalars = {name: each.value.astype(float).reshape(()) for name, each in constants.items()}
        arrays = dict(zip(varying, map(numpy.array, inputs), strict=True))
        # The newest opset has them all, but its Clip no longer takes attributes.
        newest = not (node.op_type == "Clip" and attributes_of(node))
        opsets = {"": onnx.defs.onnx_opset_version()} if newest else shapes.opsets
        try:
            return [float(value) for value in evaluate(node, opsets, scalars | arrays)[0]]
        except (RuntimeError, TypeError, ValueError):
            return [math.nan] * len(inputs[0])

    step.elementwise = run
    return step
