"""Maps a convolution's arrays onto a problem. It touches no memory."""

import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .elements import activation_key, require_type, type_name
from .errors import InputError
from .forms import OUTPUT, Form, Layout, Placement, Shape, require_shape
from .library import DENSE

Sizes = int | Sequence[int]
# Of the input, the filter and the output in each pass.
NAMES = {
    "fwd": ("x", "filters", OUTPUT),
    "bwd-data": (OUTPUT, "filters", "gradient"),
    "transposed": (OUTPUT, "filters", "x"),
    "bwd-filter": ("x", OUTPUT, "gradient"),
}


class ConvOptions(NamedTuple):
    stride: Shape
    padding: Shape  # top, left, bottom and right
    dilation: Shape
    groups: int
    layout: str
    act: str | None
    tf32: bool
    direction: str = "fwd"
    written_shape: Shape = ()  # of a backward pass
    constant: bool = False
    output_padding: Shape = ()  # of a transposed layer, which has no written shape


def repeated(name: str, given: Sizes, length: int, least: int) -> Shape:
    try:
        sizes = tuple(map(operator.index, given if isinstance(given, Sequence) else [given]))
    except TypeError:
        raise TypeError(f"{name} is {given!r}, but takes whole numbers") from None
    if not sizes or length % len(sizes):
        counts = " or ".join(str(count) for count in (1, 2, 4) if count <= length)
        raise InputError(f"{name} has {len(sizes)} numbers, but takes {counts}")
    if min(sizes) < least:
        raise InputError(f"{name} is {given}, but must be at least {least}")
    return sizes * (length // len(sizes))


def shape_of(given: Sequence[int]) -> Shape:
    """Of the array that a backward pass writes."""
    if len(given) != 4:
        raise InputError(f"shape is {given}, but must have four numbers")
    return repeated("shape", tuple(given), 4, least=0)


def conv_options(
    stride: Sizes,
    padding: Sizes,
    dilation: Sizes,
    groups: int,
    layout: str,
    act: str | None,
    tf32: bool,
) -> ConvOptions:
    if layout not in ("nchw", "nhwc"):
        raise InputError(f"layout is {layout!r}, but must be 'nchw' or 'nhwc'")
    return ConvOptions(
        repeated("stride", stride, 2, least=1),
        repeated("padding", padding, 4, least=0),
        repeated("dilation", dilation, 2, least=1),
        repeated("groups", groups, 1, least=1)[0],
        layout,
        act,
        tf32,
    )


def channels_first(name: str, shape: Shape, layout: str) -> Shape:
    if len(shape) != 4:
        raise InputError(f"{name} has the shape {shape}, but must have four axes")
    return shape if layout == "nchw" else (shape[0], shape[3], shape[1], shape[2])


def in_layout(shape: Shape, layout: str) -> Shape:
    return shape if layout == "nchw" else (shape[0], shape[2], shape[3], shape[1])


def output_side(image: int, taps: int, axis: int, options: ConvOptions) -> int:
    padded = image + options.padding[axis] + options.padding[axis + 2]
    reach = (taps - 1) * options.dilation[axis] + 1
    if reach > padded:
        side = ("height", "width")[axis]
        raise InputError(f"the filters span {reach} pixels, but the padded {side} is {padded}")
    return (padded - reach) // options.stride[axis] + 1


def transposed_shape(x: Shape, filters: Shape, options: ConvOptions) -> Shape:
    n, _, *sides = channels_first("x", x, options.layout)
    _, group_channels, *taps = channels_first("filters", filters, options.layout)
    height, width = (
        (sides[axis] - 1) * options.stride[axis]
        + (taps[axis] - 1) * options.dilation[axis]
        + (1 + options.output_padding[axis] - sum(options.padding[axis::2]))
        for axis in range(2)
    )
    if min(height, width) < 1:
        raise InputError(f"x has the shape {x}, of whose result the padding leaves nothing")
    return in_layout((n, group_channels * options.groups, height, width), options.layout)


@lru_cache(maxsize=4096)
def conv_layout(options: ConvOptions, *forms: Form | None) -> Layout:
    """The forms are of the input, the filter, the output and the bias."""
    names = (*NAMES["transposed" if options.output_padding else options.direction], "bias")
    given = {name: form for name, form in zip(names, forms, strict=True) if form is not None}
    first = next(name for name in given if name != OUTPUT)
    dtype = given[first].dtype
    if dtype.name not in ("float32", "float16", "bfloat16"):
        raise TypeError(f"{first} is {dtype}, but must be float32, float16 or bfloat16")
    for name, form in given.items():
        require_type(name, form.dtype, dtype)

    shapes = {name: form.shape for name, form in given.items()} | {OUTPUT: options.written_shape}
    if options.output_padding:
        shapes[OUTPUT] = transposed_shape(shapes["x"], shapes["filters"], options)
    labels = ["shape" if name == OUTPUT else name for name in names]
    n, c, h, w = channels_first(labels[0], shapes[names[0]], options.layout)
    k, group_channels, r, s = channels_first(labels[1], shapes[names[1]], options.layout)
    if c != group_channels * options.groups:
        raise InputError(
            f"{labels[0]} has {c} channels, but {labels[1]} has {group_channels} in each of "
            f"groups={options.groups}"
        )
    sides = output_side(h, r, 0, options), output_side(w, s, 1, options)
    wanted = {names[2]: in_layout((n, k, *sides), options.layout)}
    wanted.setdefault(OUTPUT, shapes[OUTPUT])
    wanted["bias"] = (k if options.direction == "fwd" else c,)
    for name, form in given.items():
        require_shape(name, form.shape, wanted.get(name, form.shape))

    stride, pad, dilation = ("x".join(map(str, sizes)) for sizes in options[:3])
    keys = (
        f"c={c} k={k} r={r} s={s} stride={stride} pad={pad} dilation={dilation} "
        f"groups={options.groups} type={type_name(first, dtype, options.tf32)} "
        f"layout={options.layout} pass={options.direction}"
    )
    keys += " bias=1" * ("bias" in given) + activation_key(options.act)
    keys += " const=filter" * options.constant
    result = Form.dense(wanted[OUTPUT], dtype)
    placements = tuple(
        Placement(name, result.block, DENSE, DENSE) if name in (*given, OUTPUT) else None
        for name in names
    )
    awkward = frozenset(name for name, form in given.items() if not form.is_dense)
    return Layout("conv", {"n": n, "h": h, "w": w}, keys, result, placements, ((0,) * 4,), awkward)
