"""The two ways in which the library runs a problem: on a plan, or as a single call."""

from collections.abc import Callable
from ctypes import byref, c_void_p, sizeof
from dataclasses import dataclass
from typing import NamedTuple

import pyopencl as cl
from pyopencl.array import Array

from .elements import Block
from .errors import InputError
from .handle import current_handle
from .library import InfoFields, PlanOptions, PrepareArgs, check, functions

Memory = cl.MemoryObjectHolder
Allocator = Callable[[int], Memory]


class Limits(NamedTuple):
    """Which configs may serve."""

    scratch_limit: int | None
    winograd: bool = True

    def as_options(self) -> PlanOptions:
        options = PlanOptions()
        check(functions().clsweep_plan_options_init_sized(options, sizeof(options)))
        options.forbid_winograd = not self.winograd
        if (limit := self.scratch_limit) is not None:
            if limit < 0:
                raise InputError(f"scratch_limit is {limit}, but must be at least 0")
            options.scratch_limit = min(limit, options.scratch_limit)
        return options


@dataclass(frozen=True)
class PlanInfo:
    """What a layer runs at its largest size, and the memory that it needs at any."""

    family: str
    config: str
    match: str
    scratch_bytes: int
    prepared_bytes: int


def checked_memory(name: str, memory: object, context: cl.Context) -> Memory:
    if not isinstance(memory, Memory):
        raise TypeError(f"{name} is a {type(memory).__name__}, but must be a PyOpenCL buffer")
    if memory.context != context:
        raise InputError(f"{name} belongs to another context than the queue")
    return memory


class SingleCall:
    """Runs on the config that the handle has at that moment."""

    def __init__(self, problem: str, limits: Limits) -> None:
        self._handle = current_handle()
        self.run = functions().clsweep_run_problem
        self.pointer = self._handle.pointer
        self.own_arguments: tuple[object, ...] = problem.encode(), byref(limits.as_options())
        self.preparing: list[cl.Event] = []


class Plan:
    """Fixes the configs of a problem and of all smaller ones, for one context and device."""

    def __init__(self, queue: cl.CommandQueue, problem: str, limits: Limits) -> None:
        self.pointer, library, handle = c_void_p(), functions(), current_handle()
        self.run, self._destroy = library.clsweep_plan_run, library.clsweep_plan_destroy
        self.own_arguments: tuple[object, ...] = ()
        # The copy of the constant operand, while that may still be under way.
        self.preparing: list[cl.Event] = []
        self._memory: Memory | None = None  # A pool must not hand it out again.
        text, options = problem.encode(), limits.as_options()
        check(
            library.clsweep_plan_problem(handle.pointer, queue.int_ptr, text, options, self.pointer)
        )

    def __del__(self) -> None:
        if self.pointer:
            self._destroy(self.pointer)

    def info(self) -> PlanInfo:
        info = InfoFields(size=sizeof(InfoFields))
        check(functions().clsweep_plan_get_info(self.pointer, info))
        family, config, match = (text.decode() for text in (info.family, info.config, info.match))
        return PlanInfo(family, config, match, info.scratch_bytes, info.prepared_bytes)

    def prepare(
        self,
        queue: cl.CommandQueue,
        operand: Array,
        block: Block,
        after: list[cl.Event],
        allocator: Allocator | None,
    ) -> None:
        args, done, memory = PrepareArgs(), c_void_p(), None
        assert isinstance(operand.base_data, Memory)
        buffer = operand.base_data.int_ptr
        check(functions().clsweep_prepare_args_init_sized(args, sizeof(args), buffer))
        if allocator is not None:
            memory = allocator(self.info().prepared_bytes)
            args.memory = checked_memory("the allocator's memory", memory, queue.context).int_ptr
        waits = operand.events + after
        args.offset = operand.offset // block.bytes * block.values
        args.wait_count = len(waits)
        args.wait_list = (c_void_p * len(waits))(*(event.int_ptr for event in waits))
        args.event = type(args.event)(done)
        check(functions().clsweep_plan_prepare(self.pointer, queue.int_ptr, args))
        self.preparing, self._memory = [cl.Event.from_int_ptr(done.value or 0, False)], memory
        queue.flush()  # Another queue may wait for it.
