"""A plan of the library, run on PyOpenCL's arrays."""

import struct
from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p, sizeof
from operator import attrgetter
from typing import Any, NamedTuple

import pyopencl as cl
from pyopencl.array import Array

from .elements import Block
from .forms import OUTPUT, Layout
from .library import (
    DENSE,
    RUN_ARGS,
    TENSOR_FORMAT,
    PlanOptions,
    PrepareArgs,
    check,
    current_handle,
    functions,
)

COMPLETE = cl.command_execution_status.COMPLETE
pointer_of = attrgetter("int_ptr")


class Scalars(NamedTuple):
    alpha: float = 1.0
    beta: float = 0.0
    slope: float = 0.01


class Plan:
    """Fixes the configs of a problem and of all smaller ones, for one context and device."""

    def __init__(self, queue: cl.CommandQueue, problem: str, winograd: bool) -> None:
        self.pointer = c_void_p()
        # The copy of the constant operand, while that may still be under way.
        self.preparing: list[cl.Event] = []
        library = functions()
        self._destroy = library.clsweep_plan_destroy
        options = PlanOptions()
        check(library.clsweep_plan_options_init_sized(options, sizeof(options)))
        options.forbid_winograd = not winograd
        handle = current_handle()
        check(
            library.clsweep_plan_problem(
                handle.pointer, queue.int_ptr, problem.encode(), options, self.pointer
            )
        )

    def __del__(self) -> None:
        if self.pointer:
            self._destroy(self.pointer)

    def prepare(
        self, queue: cl.CommandQueue, operand: Array, block: Block, after: list[cl.Event]
    ) -> None:
        args, done, buffer = PrepareArgs(), c_void_p(), buffer_of(operand)
        check(functions().clsweep_prepare_args_init_sized(args, sizeof(args), buffer.int_ptr))
        waits = operand.events + after
        args.offset = operand.offset // block.bytes * block.values
        args.wait_count = len(waits)
        args.wait_list = (c_void_p * len(waits))(*map(pointer_of, waits))
        args.event = type(args.event)(done)
        check(functions().clsweep_plan_prepare(self.pointer, queue.int_ptr, args))
        self.preparing = [cl.Event.from_int_ptr(done.value or 0, False)]
        queue.flush()  # Another queue may wait for it.


def buffer_of(array: Array) -> cl.MemoryObjectHolder:
    assert isinstance(array.base_data, cl.MemoryObjectHolder)
    return array.base_data


class Launch:
    """A plan with a layout: all of a call but its buffers and events, worked out once."""

    def __init__(self, plan: Plan, layout: Layout, scalars: Scalars) -> None:
        self.plan = plan
        self.result = layout.result
        self._run = functions().clsweep_plan_run
        sizes = [*layout.sizes.values(), 0][:4]
        self._args = RUN_ARGS.pack(RUN_ARGS.size, *scalars, *sizes, 0)
        places = layout.placements
        self._count = c_size_t(len(places))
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

    def __call__(self, queue: cl.CommandQueue, arrays: Sequence[Any]) -> None:
        """The arrays are in the library's order, with None for one that is absent or prepared."""
        plan, written = self.plan, arrays[self._output].events
        if (preparing := plan.preparing) and preparing[0].command_execution_status == COMPLETE:
            plan.preparing = []
        for call in self._calls:
            fields, waits, before = self._fields.copy(), preparing.copy(), written.copy()
            for index, start, values, size in call:
                if (array := arrays[index]) is not None:
                    fields[4 * index] = array.base_data.int_ptr
                    fields[4 * index + 1] = (array.offset + start) // size * values
                    waits += array.events
            done = c_void_p()
            # With no argtypes, ctypes passes these as they are, and has nothing to convert.
            status = self._run(
                plan.pointer,
                c_void_p(queue.int_ptr),
                self._count,
                self._pack(*fields),
                self._args,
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
