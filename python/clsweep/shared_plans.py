"""Runs the calls of functions, which have no object to keep a plan in."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import cast

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from .arrays import SameKind, empty
from .calls import Operands, run
from .forms import OUTPUT, Layout
from .library import plan_holders
from .plans import Launch, Plan, Scalars
from .queues import queue_of
from .warm_calls import Launches, key_of


class SharedPlans:
    def __init__(self) -> None:
        self.plan_for = lru_cache(maxsize=1024)(Plan)
        self.launches = Launches()
        plan_holders.add(self)

    def refresh(self) -> None:
        self.plan_for.cache_clear()
        self.launches.clear()


shared = SharedPlans()


def run_function(
    like: SameKind,
    queue: cl.CommandQueue | None,
    lay_out: Callable[..., Layout],
    options: Hashable,
    operands: Operands,
    scalars: Scalars,
    winograd: bool = True,
) -> SameKind:
    """A new result is of the same kind as `like`. `lay_out` takes the options, then the forms."""
    chosen, out = queue or queue_of(like, *operands.values()), operands[OUTPUT]
    key = key_of(chosen.context, operands.values(), out, (chosen, options, scalars, winograd))
    if (launch := shared.launches.get(key)) and isinstance(like, Array):
        result: object = empty(chosen, launch.result, like.allocator) if out is None else out
        launch(chosen, [*{**operands, OUTPUT: result}.values()])
    else:

        def enqueue(layout: Layout, arrays: list[Array | None]) -> None:
            launch = Launch(shared.plan_for(chosen, layout.problem(), winograd), layout, scalars)
            pairs = zip(operands.values(), arrays, strict=True)
            if all(given is None or given is used for given, used in pairs):
                shared.launches.remember(key, launch)
            launch(chosen, arrays)

        to_host = isinstance(like, np.ndarray)
        result = run(chosen, partial(lay_out, options), operands, scalars.beta, enqueue, to_host)
    return cast(SameKind, result)
