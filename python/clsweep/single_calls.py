"""Runs the calls of functions, which have no object to keep a plan in."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import cast

import pyopencl as cl
from pyopencl.array import Array

from .arrays import SameKind, copy_program, empty
from .calls import Operands, run
from .forms import OUTPUT, Layout
from .handle import current_handle, dependants
from .launches import Launch, Launches, Scalars, key_of
from .library import check, functions
from .plans import Limits, Memory, SingleCall, checked_memory
from .queues import queue_of


class WarmCalls:
    def __init__(self) -> None:
        self.launches = Launches()
        dependants.add(self)

    def refresh(self) -> None:
        # Not cleared, since a call under way on another thread may still add to it.
        self.launches = Launches()


warm = WarmCalls()


def run_function(
    like: SameKind,
    queue: cl.CommandQueue | None,
    lay_out: Callable[..., Layout],
    options: Hashable,
    operands: Operands,
    scalars: Scalars,
    limits: Limits,
    scratch: Memory | None,
) -> SameKind:
    """A new result is of the same kind as `like`. `lay_out` takes the options, then the forms."""
    chosen, out = queue or queue_of(like, *operands.values()), operands[OUTPUT]
    if scratch is not None and limits.scratch_limit is None:
        size = checked_memory("scratch", scratch, chosen.context).size
        limits = limits._replace(scratch_limit=size)
    launches = warm.launches
    key = key_of(chosen.context, operands.values(), out, (options, scalars, limits))
    if (launch := launches.get(key)) and isinstance(like, Array):
        result: object = empty(chosen, launch.result, like.allocator) if out is None else out
        launch(chosen, [*{**operands, OUTPUT: result}.values()], scratch)
        return cast(SameKind, result)

    def enqueue(layout: Layout, arrays: list[Array | None]) -> None:
        launch = Launch(SingleCall(layout.problem(), limits), layout, scalars)
        launch(chosen, arrays, scratch)
        pairs = zip(operands.values(), arrays, strict=True)
        if all(given is None or given is used for given, used in pairs):
            launches.remember(key, launch)

    result = run(chosen, partial(lay_out, options), operands, scalars.beta, enqueue, like)
    return cast(SameKind, result)


def release(context: cl.Context) -> None:
    """Lets go of a context, its queues and its scratch memory. A layer keeps its own context."""
    handle = current_handle()
    copy_program.cache_clear()
    check(functions().clsweep_release_context(handle.pointer, context.int_ptr))
