"""What all layers share: a plan with prepared weights, and a short way through for warm calls."""

import operator
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from .arrays import AnyArray, SameKind, dense_copy, empty, form_of, require_usable, upload
from .calls import PREPARED, LayOut, run
from .elements import DType, require_type
from .errors import InputError
from .forms import OUTPUT, Form, Layout, Shape, require_shape
from .handle import dependants
from .launches import Launch, Launches, Scalars, key_of
from .plans import Allocator, Limits, Memory, Plan, PlanInfo

Span = tuple[int, int]  # the least and the most
INPUT = "x"


@dataclass(frozen=True)
class Recipe:
    """All of a layer but its arrays."""

    lay_out: LayOut
    order: tuple[str, str, str]  # INPUT, PREPARED and OUTPUT, as the library takes them
    dtype: DType  # of the input
    scalars: Scalars
    limits: Limits
    allocator: Allocator | None


class PreparedLayer(ABC):
    def __init__(
        self,
        queue: cl.CommandQueue,
        recipe: Recipe,
        weights: AnyArray,
        vectors: Mapping[str, AnyArray | None],
    ) -> None:
        self._queue, self._context, self._recipe = queue, queue.context, recipe
        self._given = form_of("weights", weights)
        if 0 in weights.shape:
            raise InputError(f"the weights have the shape {weights.shape}, and so are empty")
        # NumPy's stay on the host, and so take no room on the device beside their copy.
        self._weights = self._arranged(weights)
        own = {name: self._on_device(name, vector) for name, vector in vectors.items()}
        # Calls follow the preparation, so only that needs to wait for these.
        self._vector_events: list[cl.Event] = []
        for vector in own.values():
            if vector is not None:
                self._vector_events += vector.events
                vector.events = []
        self._operands: dict[str, Array | None] = dict.fromkeys(recipe.order) | own
        self._arrays = list(self._operands.values())
        self._x_at, self._weights_at, self._out_at = map(
            recipe.order.index, (INPUT, PREPARED, OUTPUT)
        )
        self._lock = threading.Lock()
        self._plan: Plan | None = None
        self._layout: Layout | None = None  # of the latest sizes that were declared or called
        self._shape: Shape = ()  # of that input
        self._room: dict[str, int] = {}  # the plan's sizes
        self._declared: dict[str, Span] = {}
        self._met: dict[str, Span] = {}
        self._launches = Launches()
        dependants.add(self)

    @abstractmethod
    def _arranged(self, weights: AnyArray) -> AnyArray:
        """Dense, and in a form that the recipe lays out as it is."""

    @property
    def problem(self) -> str | None:
        """In the notation, for `tune`. It spans the sizes declared or called so far, if any."""
        with self._lock:
            return None if self._layout is None else self._layout.problem(**written(self._met))

    @property
    def info(self) -> PlanInfo | None:
        """The config and the memory for the sizes declared or called so far, if any."""
        with self._lock:
            return None if self._layout is None else self._plan_for(self._layout).info()

    def __call__(
        self,
        x: SameKind,
        out: SameKind | None = None,
        *,
        beta: float = 0.0,
        scratch: Memory | None = None,
    ) -> SameKind:
        """The result is `out`, or else a new array of the same kind as `x`.

        `beta` adds that multiple of the old values of `out`, before the activation. `scratch` is a
        buffer of `info.scratch_bytes`, to use in place of the library's own.
        """
        if isinstance(x, Array):
            launch = self._launches.get(key_of(self._context, (x, out), out, beta))
            if launch is not None:
                queue, arrays = x.queue or self._queue, self._arrays.copy()
                result = empty(queue, launch.result, x.allocator) if out is None else out
                arrays[self._x_at], arrays[self._out_at] = x, result
                launch(queue, arrays, scratch)
                return result
        return self._call_in_full(x, out, beta, scratch)

    def set_weights(self, weights: AnyArray) -> None:
        """Prepares other values of the same shape and type. No other thread may be in a call."""
        form = form_of("weights", weights)
        require_type("weights", form.dtype, self._given.dtype)
        require_shape("weights", form.shape, self._given.shape)
        arranged = self._arranged(weights)
        with self._lock:
            lies_alike = arranged.strides == self._weights.strides
            self._weights = arranged
            if self._plan is not None and self._layout is not None and lies_alike:
                self._prepare(self._plan, self._layout)
                return
            self._plan = None
            self._launches.clear()
            if self._layout is not None:
                self._layout = self._layout_at(self._shape)

    def refresh(self) -> None:
        """The next call takes the best configs that are known, and prepares the weights again."""
        with self._lock:
            self._plan = None
            self._launches.clear()

    def warm_up(self) -> None:
        """Does now what a refresh has left to the next call."""
        with self._lock:
            if self._layout is not None:
                self._plan_for(self._layout)

    def _call_in_full(
        self, x: SameKind, out: SameKind | None, beta: float, scratch: Memory | None
    ) -> SameKind:
        require_type(INPUT, form_of(INPUT, x).dtype, self._recipe.dtype)
        queue, scalars = self._queue_for(x), self._recipe.scalars._replace(beta=beta)

        def enqueue(layout: Layout, arrays: list[Array | None]) -> None:
            with self._lock:
                launch = Launch(self._plan_for(layout), layout, scalars)
                self._shape = x.shape
                if arrays[self._x_at] is x and (out is None or arrays[self._out_at] is out):
                    self._launches.remember(key_of(self._context, (x, out), out, beta), launch)
            launch(queue, arrays, scratch)

        operands = {**self._operands, INPUT: x, OUTPUT: out}
        result: SameKind = run(queue, self._layout_of, operands, beta, enqueue, x)
        return result

    def _queue_for(self, x: AnyArray) -> cl.CommandQueue:
        if isinstance(x, np.ndarray):
            return self._queue
        if x.context != self._context:
            raise InputError("x is in another context than the layer; make that with queue=x.queue")
        return x.queue or self._queue

    def _layout_of(self, *forms: Form | None) -> Layout:
        at, weights = self._weights_at, form_of("weights", self._weights)
        return self._recipe.lay_out(*forms[:at], weights, *forms[at + 1 :])

    def _layout_at(self, shape: Shape) -> Layout:
        """Of a call on a dense input."""
        forms = [None if array is None else form_of("", array) for array in self._arrays]
        forms[self._x_at] = Form.dense(shape, self._recipe.dtype)
        return self._layout_of(*forms)

    def _declare(self, least: Shape, most: Shape) -> None:
        """Builds the programs of all inputs between two shapes, and prepares the weights."""
        lowest, layout = self._layout_at(least).sizes, self._layout_at(most)
        self._declared = {key: (lowest[key], size) for key, size in layout.sizes.items()}
        self._met, self._shape = dict(self._declared), most
        self._plan_for(layout)

    def _plan_for(self, layout: Layout) -> Plan:
        sizes = layout.sizes
        if self._plan is None or any(size > self._room[key] for key, size in sizes.items()):
            room = self._room_for(sizes)
            is_declared = room == {key: most for key, (_, most) in self._declared.items()}
            problem = layout.problem(**(written(self._declared) if is_declared else room))
            plan = Plan(self._queue, problem, self._recipe.limits)
            self._prepare(plan, layout)
            self._plan, self._room = plan, room
            self._launches.clear()
        for key, size in sizes.items():
            least, most = self._met.get(key, (size, size))
            self._met[key] = min(least, size), max(most, size)
        self._layout = layout
        return self._plan

    def _prepare(self, plan: Plan, layout: Layout) -> None:
        queue, weights, place = self._queue, self._weights, layout.placements[self._weights_at]
        assert place is not None
        on_device = weights if isinstance(weights, Array) else upload(queue, weights)
        plan.prepare(queue, on_device, place.block, self._vector_events, self._recipe.allocator)

    def _room_for(self, sizes: dict[str, int]) -> dict[str, int]:
        """A size that grows gets room to spare, so that the weights are seldom prepared again."""
        room = self._room or sizes
        return {
            key: room[key] if size <= room[key] else max(size, min(2 * room[key], size + 4096))
            for key, size in sizes.items()
        }

    def _dense(self, weights: AnyArray, alignment: int) -> AnyArray:
        if isinstance(weights, np.ndarray):
            return np.ascontiguousarray(weights)
        require_usable("weights", weights, self._context)
        is_ready = form_of("weights", weights).is_dense and weights.offset % alignment == 0
        return weights if is_ready else dense_copy(self._queue, weights)

    def _on_device(self, name: str, vector: AnyArray | None) -> Array | None:
        if vector is None:
            return None
        form_of(name, vector)
        if isinstance(vector, np.ndarray):
            return upload(self._queue, vector.copy())
        require_usable(name, vector, self._context)
        copy = dense_copy(self._queue, vector)  # No later output can overlap this.
        self._queue.flush()  # Another queue may wait for it.
        return copy


def span_of(name: str, given: int | Span) -> Span:
    try:
        least, most = map(operator.index, given if isinstance(given, tuple) else (given, given))
    except (TypeError, ValueError):
        raise TypeError(f"{name} is {given!r}, but takes a size or (least, most)") from None
    if not 1 <= least <= most:
        raise InputError(f"{name} is {given}, but needs 1 <= least <= most")
    return least, most


def written(spans: Mapping[str, Span]) -> dict[str, str]:
    return {key: f"{low}..{high}" if low < high else str(low) for key, (low, high) in spans.items()}
