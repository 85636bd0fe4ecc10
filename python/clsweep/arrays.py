"""Makes, moves and rearranges arrays."""

import math
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from .errors import InputError
from .forms import Form

HostArray = NDArray[Any]
AnyArray = Array | HostArray
SameKind = TypeVar("SameKind", Array, HostArray)

COPY_SOURCE = """
typedef struct { uchar bytes[ITEM]; } Element;
kernel void copy(global const uchar* from, global uchar* to, long from_at, long to_at PARAMETERS) {
  long rest = get_global_id(0);
  STEPS
  *(global Element*)(to + to_at) = *(global const Element*)(from + from_at);
}
"""


def form_of(name: str, array: object) -> Form:
    if not isinstance(array, Array | np.ndarray):
        kind = type(array).__name__
        raise TypeError(f"{name} is a {kind}, but must be a NumPy or a PyOpenCL array")
    if not array.dtype.isnative:
        raise TypeError(f"{name} is {array.dtype}, which has the wrong byte order")
    return Form(array.shape, array.strides, array.dtype)


def require_usable(name: str, array: Array, context: cl.Context) -> None:
    if array.context != context:
        raise InputError(f"{name} belongs to another context than the queue")
    if array.size and not isinstance(array.base_data, cl.MemoryObjectHolder):
        raise TypeError(f"{name} is in shared virtual memory, but must be in a buffer")


def empty(queue: cl.CommandQueue, form: Form, allocator: Any = None) -> Array:
    """PyOpenCL's usual constructor takes longer than a small product."""
    return Array(
        None,
        form.shape,
        form.dtype,
        allocator=allocator,
        strides=form.strides,
        _fast=True,
        _size=math.prod(form.shape),
        _context=queue.context,
        _queue=queue,
    )


def upload(queue: cl.CommandQueue, host: HostArray) -> Array:
    """A transposed array stays so, and a broadcast axis is sent once."""
    first_of_repeats: Any = (*(slice(None if step else 1) for step in host.strides), ...)
    distinct = host[first_of_repeats]
    order = sorted(range(host.ndim), key=lambda axis: -abs(host.strides[axis]))
    packed = np.asarray(distinct.transpose(order), order="C")
    steps = dict(zip(order, Form.dense(packed.shape, host.dtype).strides, strict=True))
    strides = tuple(steps[axis] if step else 0 for axis, step in enumerate(host.strides))
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    data = cl.Buffer(queue.context, flags, hostbuf=bytes_of(packed)) if host.size else None
    return Array(queue, host.shape, host.dtype, data=data, strides=strides)


def bytes_of(dense: HostArray) -> Any:
    """bfloat16 has no place in Python's buffer protocol."""
    return dense.reshape(-1).view(np.uint8)


def download(queue: cl.CommandQueue, dense: Array) -> HostArray:
    host = np.empty(dense.shape, dense.dtype)
    if host.size:
        assert isinstance(dense.base_data, cl.Buffer)
        cl.enqueue_copy(queue, bytes_of(host), dense.base_data, wait_for=dense.events)
    return host


@lru_cache(maxsize=64)
def copy_program(context: cl.Context, item: int, rank: int) -> cl.Program:
    parameters = "".join(f", long size{i}, long from{i}, long to{i}" for i in range(rank))
    steps = "".join(
        f"from_at += rest % size{i} * from{i}; to_at += rest % size{i} * to{i}; rest /= size{i};"
        for i in reversed(range(rank))
    )
    source = COPY_SOURCE.replace("PARAMETERS", parameters).replace("STEPS", steps)
    program = cl.Program(context, source)
    program.build([f"-DITEM={item}"])
    return program


def copy_into(queue: cl.CommandQueue, target: Array, source: Array) -> None:
    """With any strides, which PyOpenCL's own copies refuse."""
    if not source.size:
        return
    program = copy_program(queue.context, source.dtype.itemsize, source.ndim)
    axes = zip(source.shape, source.strides, target.strides, strict=True)
    numbers = [source.offset, target.offset, *(number for axis in axes for number in axis)]
    kernel = cl.Kernel(program, "copy")  # A shared one would not be safe from many threads.
    arguments: list[Any] = [source.base_data, target.base_data, *map(np.int64, numbers)]
    for index, argument in enumerate(arguments):
        kernel.set_arg(index, argument)
    waits = source.events + target.events
    target.add_event(cl.enqueue_nd_range_kernel(queue, kernel, (source.size,), None, None, waits))


def dense_copy(queue: cl.CommandQueue, source: Array) -> Array:
    copy = empty(queue, Form.dense(source.shape, source.dtype))
    copy_into(queue, copy, source)
    return copy


def may_overlap(first: Array, second: Array) -> bool:
    if first.base_data != second.base_data:
        return False
    (low, high), (other_low, other_high) = (form_of("", one).reach() for one in (first, second))
    return other_low - high < first.offset - second.offset < other_high - low
