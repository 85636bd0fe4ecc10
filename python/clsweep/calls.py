"""Takes a call's arrays as they come, and gives the library ones that it can use."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from .arrays import (
    AnyArray,
    copy_into,
    dense_copy,
    download,
    empty,
    form_of,
    may_overlap,
    require_usable,
    upload,
)
from .errors import InputError
from .forms import OUTPUT, Form, Layout

# Stands for the operand that a plan has its own copy of.
PREPARED = "prepared"
# By name, in the library's order.
Operands = Mapping[str, AnyArray | None]
LayOut = Callable[..., Layout]
Enqueue = Callable[[Layout, list[Array | None]], None]


def layout_for(lay_out: LayOut, operands: Operands) -> Layout:
    optional = (OUTPUT, PREPARED, "bias", "scale")
    return lay_out(
        *(
            None if array is None and name in optional else form_of(name, array)
            for name, array in operands.items()
        )
    )


def unusable(layout: Layout, arrays: Mapping[str, Array | None]) -> set[str]:
    """The arrays that need a copy."""
    names = set(layout.awkward)
    for index, place in enumerate(layout.placements):
        if place and (array := arrays.get(place.name)) is not None:
            starts = (array.offset + start[index] for start in layout.starts)
            if any(start % place.block.bytes for start in starts):
                names.add(place.name)
    if (out := arrays[OUTPUT]) is not None:
        inputs = (array for name, array in arrays.items() if name != OUTPUT and array is not None)
        if any(may_overlap(out, array) for array in inputs):
            names.add(OUTPUT)
    return names


def usable_copy(queue: cl.CommandQueue, array: Array) -> Array:
    """Quantised blocks, which are bytes, must run down the columns."""
    if array.dtype != np.uint8 or array.ndim < 2:
        return dense_copy(queue, array)
    *batch, rows, columns = array.shape
    *steps, column_step, row_step = Form.dense((*batch, columns, rows), array.dtype).strides
    copy = empty(queue, Form(array.shape, (*steps, row_step, column_step), array.dtype))
    copy_into(queue, copy, array)
    return copy


def run_on_device(
    queue: cl.CommandQueue,
    lay_out: LayOut,
    arrays: dict[str, Array | None],
    reads_output: bool,
    enqueue: Enqueue,
    allocator: Any,
) -> Array:
    out = arrays[OUTPUT]
    layout = layout_for(lay_out, arrays)
    if 0 in layout.result.shape:
        return empty(queue, layout.result) if out is None else out
    while names := unusable(layout, arrays):
        for name in names:
            array = arrays[name]
            assert array is not None
            keeps_values = name != OUTPUT or reads_output
            arrays[name] = (
                usable_copy(queue, array) if keeps_values else empty(queue, layout.result)
            )
        layout = layout_for(lay_out, arrays)
    if (result := arrays[OUTPUT]) is None:
        result = arrays[OUTPUT] = empty(queue, layout.result, allocator)
    enqueue(layout, list(arrays.values()))
    if out is None or out is result:
        return result
    copy_into(queue, out, result)
    return out


def run(
    queue: cl.CommandQueue,
    lay_out: LayOut,
    operands: Operands,
    beta: float,
    enqueue: Enqueue,
    like: AnyArray,
) -> Any:
    """The result is `out`, or else a new array of the same kind as `like`."""
    result_form = layout_for(lay_out, operands).result  # A mistake is named before any copy.
    out, context = operands[OUTPUT], queue.context
    if beta and out is None:
        raise InputError("beta scales the old values of out, so it needs out")
    if isinstance(out, np.ndarray) and not out.flags.writeable:
        raise InputError("out is read-only")
    if isinstance(out, Array) and repeats_elements(form_of(OUTPUT, out)):
        raise InputError("out has a stride of 0, so its elements overlap")
    arrays: dict[str, Array | None] = {}
    for name, array in operands.items():
        if not isinstance(array, np.ndarray):
            arrays[name] = array
            if array is not None:
                require_usable(name, array, context)
        elif name != OUTPUT:
            arrays[name] = upload(queue, array)
        else:
            arrays[name] = upload(queue, array.copy()) if beta else empty(queue, result_form)
    to_host, allocator = isinstance(like, np.ndarray), getattr(like, "allocator", None)
    result = run_on_device(queue, lay_out, arrays, bool(beta), enqueue, allocator)
    if isinstance(out, np.ndarray):
        out[...] = download(queue, result)
        return out
    return download(queue, result)[()] if to_host and out is None else result


def repeats_elements(form: Form) -> bool:
    axes = zip(form.shape, form.strides, strict=True)
    return 0 not in form.shape and any(size > 1 and step == 0 for size, step in axes)
