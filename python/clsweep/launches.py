"""Passes arrays to the library, and remembers how, so that a warm call is not checked again."""

import struct
from collections.abc import Iterable, Sequence
from ctypes import byref, c_size_t, c_void_p
from operator import attrgetter
from typing import Any, NamedTuple

import pyopencl as cl
from pyopencl.array import Array

from .forms import OUTPUT, Layout
from .library import DENSE, RUN_ARGS, TENSOR_FORMAT, check
from .plans import Memory, Plan, SingleCall, checked_memory

MAX_LAUNCHES = 4096
COMPLETE = cl.command_execution_status.COMPLETE
pointer_of = attrgetter("int_ptr")


class Scalars(NamedTuple):
    alpha: float = 1.0
    beta: float = 0.0
    slope: float = 0.01


class Launch:
    """All of a call but its buffers and events, worked out once."""

    def __init__(self, way: Plan | SingleCall, layout: Layout, scalars: Scalars) -> None:
        self._way = way
        self.result = layout.result
        self._numbers = RUN_ARGS.size, *map(float, scalars), *[*layout.sizes.values(), 0][:4]
        self._args = RUN_ARGS.pack(*self._numbers, 0)
        places = layout.placements
        self._before_tensors = *way.own_arguments, c_size_t(len(places))
        self._pack = struct.Struct(TENSOR_FORMAT * len(places)).pack
        self._output = [place and place.name for place in places].index(OUTPUT)
        # The fields of all tensors, with their buffers and offsets still to be filled in.
        self._fields = [
            field
            for place in places
            for field in ((0, 0, place.ld, place.stride) if place else (0, 0, DENSE, DENSE))
        ]
        self._calls = [
            [(index, starts[index], *place.block) for index, place in enumerate(places) if place]
            for starts in layout.starts
        ]

    def __call__(
        self, queue: cl.CommandQueue, arrays: Sequence[Any], scratch: Memory | None
    ) -> None:
        """The arrays are in the library's order, with None for one that is absent or prepared."""
        way, written, args = self._way, arrays[self._output].events, self._args
        if (preparing := way.preparing) and preparing[0].command_execution_status == COMPLETE:
            way.preparing = []
        if scratch is not None:
            room = checked_memory("scratch", scratch, queue.context)
            args = RUN_ARGS.pack(*self._numbers, room.int_ptr)
        for call in self._calls:
            fields, waits, before = self._fields.copy(), preparing.copy(), written.copy()
            for index, start, values, size in call:
                if (array := arrays[index]) is not None:
                    fields[4 * index] = array.base_data.int_ptr
                    fields[4 * index + 1] = (array.offset + start) // size * values
                    waits += array.events
            done = c_void_p()
            # With no argtypes, ctypes passes these as they are, and has nothing to convert.
            status = way.run(
                way.pointer,
                c_void_p(queue.int_ptr),
                *self._before_tensors,
                self._pack(*fields),
                args,
                c_size_t(len(waits)),
                struct.pack("P" * len(waits), *map(pointer_of, waits)),
                byref(done),
            )
            if status:
                check(status)
            event = cl.Event.from_int_ptr(done.value or 0, False)
            # It follows the output's events, so it can take their place. add_event would block
            # once the list is long. Another thread may have added to the list meanwhile.
            if written == before:
                written[:] = (event,)
            else:
                written.append(event)


def key_of(context: cl.Context, arrays: Iterable[object], out: Any, options: object) -> object:
    """Equal for calls that pass the same checks and lie alike. None if an array may need a copy."""
    key, written = [options], getattr(out, "base_data", None)
    sharers = 0
    for array in arrays:
        if array is None:
            key.append(None)
        elif isinstance(array, Array) and array.context == context:
            data, dtype = array.base_data, array.dtype
            sharers += written is not None and data == written
            # Bytes may be quantised blocks, whose size is not known here.
            shift = array.offset % dtype.itemsize if dtype.char != "B" else array.offset
            key.append((array.shape, array.strides, dtype, shift, type(data)))
        else:
            return None
    return tuple(key) if sharers <= 1 else None


class Launches(dict[object, Launch]):
    def remember(self, key: object, launch: Launch) -> None:
        if len(self) >= MAX_LAUNCHES:
            self.clear()
        if key is not None:
            self[key] = launch
