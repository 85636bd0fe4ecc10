"""A ResNet as an ONNX graph with its batch normalisations, for resnet.py to be checked against."""

from typing import Any

from common import Values
from onnx import TensorProto, helper, numpy_helper


def graph_of(weights: dict[str, Values]) -> bytes:
    nodes: list[Any] = []

    def add(operator: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"v{len(nodes)}"], **attributes))
        return f"v{len(nodes) - 1}"

    def conv(x: str, name: str, norm: str, stride: int) -> str:
        pad = weights[f"{name}.weight"].shape[-1] // 2
        y = add("Conv", x, f"{name}.weight", strides=[stride] * 2, pads=[pad] * 4)
        parts = "weight", "bias", "running_mean", "running_var"
        return add("BatchNormalization", y, *(f"{norm}.{part}" for part in parts))

    x = add("Relu", conv("images", "conv1", "bn1", 2))
    x = add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in sorted({name.partition(".conv")[0] for name in weights if ".conv" in name}):
        stride = 2 if block.endswith(".0") and block != "layer1.0" else 1
        is_bottleneck = f"{block}.conv3.weight" in weights
        y = x
        for i, step in enumerate([1, stride, 1] if is_bottleneck else [stride, 1], 1):
            y = conv(add("Relu", y) if i > 1 else y, f"{block}.conv{i}", f"{block}.bn{i}", step)
        if f"{block}.downsample.0.weight" in weights:
            x = conv(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
        x = add("Relu", add("Add", x, y))
    logits = add(
        "Gemm", add("Flatten", add("GlobalAveragePool", x)), "fc.weight", "fc.bias", transB=1
    )

    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        "resnet",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, ["batch", 3, 224, 224])],
        [helper.make_tensor_value_info(logits, TensorProto.FLOAT, None)],
        [numpy_helper.from_array(values, name) for name, values in weights.items() if name in used],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())
