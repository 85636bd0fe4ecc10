"""Turns the calls that PyTorch dispatches into products."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from .errors import Inexpressible
from .products import Product, Window, conv, gemm

TYPES = {"float32": "f32", "float64": "f64", "float16": "f16", "bfloat16": "bf16", "int8": "i8"}
PLAIN_PRODUCTS = ("mm", "bmm", "mv", "dot", "_int_mm")
ADDING_PRODUCTS = ("addmm", "baddbmm", "addmv")
OTHER_PRODUCTS = re.compile(
    r"mm(_|$)|conv(?!ert)|attention|rnn|lstm|gru|(?<!_bi)linear(_|$)|matmul"
)

IsConstant = Callable[[Any], bool]


def type_of(tensor: Any) -> str:
    name = str(tensor.dtype).removeprefix("torch.")
    return TYPES.get(name, name)


def products_of(operator: str, arguments: Sequence[Any], constant: IsConstant) -> list[Product]:
    if operator in PLAIN_PRODUCTS:
        return [matrix_product(arguments[0], arguments[1], constant)]
    if operator.removesuffix("_") in ADDING_PRODUCTS:
        product = matrix_product(arguments[1], arguments[2], constant)
        if arguments[0].shape == product.bias_shape:
            product.keys["bias"] = "1"
        return [product]
    if operator == "convolution":
        return [forward_convolution(arguments, constant)]
    if operator == "convolution_backward":
        return backward_convolutions(arguments)
    if OTHER_PRODUCTS.search(operator) and "upsample" not in operator:
        raise Inexpressible(f"the operator {operator} is not read")
    return []


def is_transposed(matrix: Any) -> bool:
    return bool(matrix.dim() > 1 and matrix.stride(-2) == 1 and matrix.stride(-1) != 1)


def matrix_product(a: Any, b: Any, constant: IsConstant) -> Product:
    m = a.shape[-2] if a.dim() > 1 else 1
    n = b.shape[-1] if b.dim() > 1 else 1
    product = gemm(m, n, a.shape[-1], a.shape[0] if a.dim() == 3 else 1, type=type_of(a))
    product.keys |= {
        "ta": f"{is_transposed(a):d}",
        "tb": f"{is_transposed(b):d}",
        "const": "b" if constant(b) else "a" if constant(a) else "none",
    }
    return product


def convolution(source: Any, filters: Any, geometry: Sequence[Any], direction: str) -> Product:
    """`source` is the layer's input."""
    rank = source.dim() - 2
    strides, pads, dilations, transposed, extras, groups = geometry
    axes = ((list(values) * rank)[:rank] for values in (strides, pads, dilations, extras))
    windows = []
    for size, taps, stride, pad, dilation, extra in zip(
        source.shape[2:], filters.shape[2:], *axes, strict=True
    ):
        window = Window(size, taps, stride, dilation, pad, pad)
        if transposed:
            window.image = (size - 1) * stride + window.reach - 2 * pad + extra
        windows.append(window)
    n = source.shape[0]
    image = (n, filters.shape[1] * groups, *(window.image for window in windows))
    result = (n, filters.shape[0], *(window.result for window in windows))
    if transposed:
        result = tuple(source.shape)
        direction = {"fwd": "bwd-data", "bwd-data": "fwd"}.get(direction, direction)
    product = conv(image, result, windows, groups, type_of(source), direction)
    if rank == 2 and any(t.stride(1) == 1 and not t.is_contiguous() for t in (source, filters)):
        product.keys["layout"] = "nhwc"
    return product


def forward_convolution(arguments: Sequence[Any], constant: IsConstant) -> Product:
    source, filters, bias, *geometry = arguments
    product = convolution(source, filters, geometry, "fwd")
    product.keys["bias"] = f"{bias is not None:d}"
    product.keys["const"] = "filter" if constant(filters) else "none"
    return product


def backward_convolutions(arguments: Sequence[Any]) -> list[Product]:
    _, source, filters, _, *geometry, wanted = arguments
    return [
        convolution(source, filters, geometry, direction)
        for direction, is_wanted in zip(("bwd-data", "bwd-filter"), wanted, strict=False)
        if is_wanted
    ]
