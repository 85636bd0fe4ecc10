"""Maps a product under NumPy's rules onto the library's strides. It touches no memory."""

import itertools
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from .elements import (
    INTEGER_OUTPUTS,
    TYPE_NAMES,
    Block,
    DType,
    activation_key,
    dtype_or_none,
    quantised_block,
    require_type,
    sum_key,
    type_name,
)
from .errors import InputError
from .forms import OUTPUT, Form, Layout, Placement, Shape, require_shape
from .library import DENSE

NAMES = {None: ("a", "b"), "a": ("weights", "x"), "b": ("x", "weights")}


class ProductOptions(NamedTuple):
    act: str | None
    btype: str | None
    out_dtype: DType | None
    sum_dtype: DType | None
    tf32: bool
    # "a" or "b" for a layer's weights, which are dense. Only the other's free size may then vary.
    constant: str | None = None


def product_options(
    act: str | None,
    btype: str | None,
    out_dtype: DTypeLike | None,
    sum_dtype: DTypeLike | None,
    tf32: bool,
) -> ProductOptions:
    return ProductOptions(act, btype, dtype_or_none(out_dtype), dtype_or_none(sum_dtype), tf32)


class Axis(NamedTuple):
    size: int
    steps: Shape  # of A, B and C, in bytes


class Lines(NamedTuple):
    """A matrix as the library reads it."""

    by_columns: bool
    number: int
    length: int
    ld: int


def lines_of(rows: int, columns: int, steps: Shape, item: int, by_columns: bool) -> Lines | None:
    """In bytes. The stride along a side of 1 means nothing."""
    count, length = (columns, rows) if by_columns else (rows, columns)
    between, within = steps[::-1] if by_columns else steps
    ld = between if count > 1 else length * item
    if (length > 1 and within != item) or ld < length * item:
        return None
    return Lines(by_columns, count, length * item, ld)


def merged(axes: list[Axis]) -> list[Axis]:
    """Joins the axes that step through all three arrays as one, with the outermost first."""
    joined: list[Axis] = []
    for axis in sorted(axes, key=lambda axis: -abs(axis.steps[-1])):
        if joined and joined[-1].steps == tuple(axis.size * step for step in axis.steps):
            joined[-1] = Axis(joined[-1].size * axis.size, axis.steps)
        elif axis.size > 1:
            joined.append(axis)
    return joined


def can_be_batch(axis: Axis, blocks: list[Block], output: Lines) -> bool:
    if any(step < 0 or step % block.bytes for step, block in zip(axis.steps, blocks, strict=True)):
        return False
    # The output's matrices must follow one another, or lie side by side within each line.
    step = axis.steps[-1]
    if step >= (output.number - 1) * output.ld + output.length:
        return True
    return step >= output.length and (axis.size - 1) * step + output.length <= output.ld


def with_axis(form: Form, position: int) -> Form:
    shape, strides = list(form.shape), list(form.strides)
    shape.insert(position, 1)
    strides.insert(position, 0)
    return Form(tuple(shape), tuple(strides), form.dtype)


def batch_steps(form: Form, rank: int) -> list[int]:
    axes = zip(form.shape[:-2], form.strides[:-2], strict=True)
    return [0] * (rank + 2 - len(form.shape)) + [step if size > 1 else 0 for size, step in axes]


def type_keys(
    names: tuple[str, str], a: DType, b: DType, out: Form | None, options: ProductOptions
) -> tuple[str, DType]:
    """With the type of the result."""
    keys = f"type={type_name(names[0], a, options.tf32)}"
    if options.btype is not None:
        require_type(f"with btype, {names[1]}", b, np.dtype(np.uint8))
        keys += f" btype={options.btype}"
    elif keys == "type=f32" and b.name in ("float16", "bfloat16"):
        keys += f" btype={TYPE_NAMES[b.name]}"
    elif a != b:
        raise TypeError(f"{names[0]} is {a} and {names[1]} is {b}, but they must have one type")
    if a != np.int8:
        if options.out_dtype is not None:
            require_type("out_dtype", options.out_dtype, a)
        return keys, a
    result = options.out_dtype
    if result is None:
        result = np.dtype(np.int32) if out is None else out.dtype
    if result.name not in INTEGER_OUTPUTS:
        raise TypeError(f"int8 gives one of {', '.join(INTEGER_OUTPUTS)}, and not {result}")
    return f"{keys} out={INTEGER_OUTPUTS[result.name]}", result


def vector_shapes(rows: int | None, columns: int | None, constant: str | None) -> dict[Shape, str]:
    """Those that a bias or a scale may have, with its key's value. The result may lack a side."""
    if constant == "a":
        assert rows is not None
        return {(rows, 1): "m"}
    shapes: dict[Shape, str] = {}
    if rows is not None and not constant:
        shapes[(rows,) if columns is None else (rows, 1)] = "m"
    if columns is not None:
        shapes |= {(columns,): "1", (1, columns): "1"}
    return shapes


def vector_key(name: str, form: Form, wanted: DType, shapes: dict[Shape, str]) -> str:
    require_type(name, form.dtype, wanted)
    if form.shape not in shapes:
        choices = " or ".join(map(str, shapes)) or "none, since the result is one number"
        raise InputError(f"{name} has the shape {form.shape}, but must have {choices}")
    return f" {name}={shapes[form.shape]}"


def depth_of(name: str, stored: int, block: Block, item: int) -> int:
    if stored * item % block.bytes:
        raise InputError(f"{name} has {stored} bytes along k, but a block has {block.bytes}")
    return stored * item // block.bytes * block.values


@lru_cache(maxsize=4096)
def product_layout(
    options: ProductOptions,
    a: Form,
    b: Form,
    out: Form | None,
    bias: Form | None,
    scale: Form | None,
) -> Layout:
    constant, names = options.constant, NAMES[options.constant]
    shapes = f"{names[0]} has the shape {a.shape} and {names[1]} has {b.shape}"
    if constant == "b":  # Linear takes them transposed.
        shapes = f"x has the shape {a.shape} and the weights are k by n, {b.shape}"
    if not a.shape or not b.shape:
        raise InputError(f"{shapes}, but each needs an axis")
    keys, dtype = type_keys(names, a.dtype, b.dtype, out, options)
    b_block = b.block if options.btype is None else quantised_block(options.btype)

    has_rows, has_columns = len(a.shape) > 1, len(b.shape) > 1
    a, b = a if has_rows else with_axis(a, 0), b if has_columns else with_axis(b, 1)
    (m, k), n = a.shape[-2:], b.shape[-1]
    if k != (depth := depth_of(names[1], b.shape[-2], b_block, b.dtype.itemsize)):
        raise InputError(f"{shapes}: their inner sizes, {k} and {depth}, differ")
    try:
        batch_shape = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        raise InputError(f"{shapes}: their leading axes do not broadcast") from None
    result = Form.dense(batch_shape + (m,) * has_rows + (n,) * has_columns, dtype)
    if out is not None:
        require_shape(OUTPUT, out.shape, result.shape)
        require_type(OUTPUT, out.dtype, dtype)
    c = out or result
    c = c if has_rows else with_axis(c, len(batch_shape))
    c = c if has_columns else with_axis(c, len(batch_shape) + 1)

    allowed = vector_shapes(m if has_rows else None, n if has_columns else None, constant)
    if bias is not None:
        sums = np.dtype(np.float32 if dtype.kind == "f" else np.int32)
        keys += vector_key("bias", bias, sums if a.dtype == np.int8 else a.dtype, allowed)
    if scale is not None:
        keys += vector_key("scale", scale, np.dtype(np.float32), allowed)

    steps = zip(*(batch_steps(form, len(batch_shape)) for form in (a, b, c)), strict=True)
    axes = merged([Axis(*axis) for axis in zip(batch_shape, steps, strict=True)])
    rows = Axis(m, (a.strides[-2], 0, c.strides[-2]))
    # Matrices that share B, and whose rows run on from one to the next, are one taller matrix.
    if axes and axes[-1].steps[1] == 0 and "=m" not in keys and constant != "a":
        taller = merged([axes[-1], rows])
        if len(taller) == 1 and (m > 1 or min(axes[-1].steps) >= 0):
            rows, axes = taller[0], axes[:-1]

    def lines(name: str, rows: int, columns: int, steps: Shape, form: Form) -> Lines | None:
        # A layer keeps one plan for all calls, so their arrays must lie alike.
        ways = (False,) if constant and name != "weights" else (False, True)
        found = (lines_of(rows, columns, steps, form.dtype.itemsize, way) for way in ways)
        return next((one for one in found if one), None)

    a_lines = lines(names[0], rows.size, k, (rows.steps[0], a.strides[-1]), a)
    c_lines = lines(OUTPUT, rows.size, n, (rows.steps[2], c.strides[-1]), c)
    if options.btype is None:
        b_lines = lines(names[1], k, n, b.strides[-2:], b)
    else:  # Blocks run along k.
        b_lines = lines_of(b.shape[-2], n, b.strides[-2:], 1, by_columns=True)

    blocks = [a.block, b_block, c.block]
    matrices = zip((*names, OUTPUT), (a_lines, b_lines, c_lines), blocks, strict=True)
    awkward = {name for name, way, block in matrices if not way or way.ld % block.bytes}
    # The library takes one batch axis, which for a layer is its weights'. Others become a loop.
    able = [axis for axis in axes if c_lines and can_be_batch(axis, blocks, c_lines)]
    if constant:
        own = [axis for axis in axes if axis.steps[names.index("weights")]]
        able = [axis for axis in own if axis in able]
        # One call on a copy is faster than a call for each matrix of x.
        if able != own or (constant == "b" and axes and not own):
            free = {"x": a if constant == "b" else b, OUTPUT: c}
            awkward |= {name for name, form in free.items() if not form.is_dense}
    vectors = {"bias": bias, "scale": scale}
    awkward |= {name for name, form in vectors.items() if form and not form.is_dense}
    sizes = {"m": rows.size, "n": n, "k": k, "batch": 1}
    if awkward or not (a_lines and b_lines and c_lines):
        return Layout("gemm", sizes, keys, result, (), (), frozenset(awkward))

    batch = max(able, default=Axis(1, (0, 0, 0)))
    loops = [axis for axis in axes if axis is not batch]
    starts = tuple(
        tuple(sum(i * axis.steps[t] for i, axis in zip(at, loops, strict=True)) for t in range(3))
        + (0, 0)
        for at in itertools.product(*(range(axis.size) for axis in loops))
    )
    placements = [
        Placement(name, block, *(size // block.bytes * block.values for size in (way.ld, step)))
        for name, block, way, step in zip(
            (*names, OUTPUT), blocks, (a_lines, b_lines, c_lines), batch.steps, strict=True
        )
    ]
    extras = (form and Placement(name, form.block, DENSE, DENSE) for name, form in vectors.items())
    keys += " layout=col" * c_lines.by_columns
    keys += " ta=1" * (a_lines.by_columns != c_lines.by_columns)
    keys += " tb=1" * (b_lines.by_columns != c_lines.by_columns)
    keys += activation_key(options.act) + sum_key(options.sum_dtype)
    keys += f" const={constant}" if constant else ""
    sizes["batch"] = batch.size
    return Layout("gemm", sizes, keys, result, (*placements, *extras), starts, frozenset())
