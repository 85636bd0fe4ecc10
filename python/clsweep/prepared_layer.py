"""What all layers share: a plan with prepared weights, and a short way through for warm calls."""

import threading
from collections.abc import Mapping

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from .arrays import AnyArray, SameKind, dense_copy, empty, form_of, require_usable, upload
from .calls import PREPARED, LayOut, run
from .elements import DType, require_type
from .errors import InputError
from .forms import OUTPUT, Form, Layout, Shape
from .library import plan_holders
from .plans import Launch, Plan, Scalars
from .warm_calls import Launches, key_of

Span = tuple[int, int]  # the least and the most


class PreparedLayer:
    def __init__(
        self,
        queue: cl.CommandQueue,
        lay_out: LayOut,
        weights: AnyArray,
        vectors: Mapping[str, AnyArray | None],
        dtype: DType,
        scalars: Scalars,
        winograd: bool = True,
    ) -> None:
        """The weights must be dense, in a form that `lay_out` takes as it is."""
        self._queue, self._context = queue, queue.context
        self._lay_out = lay_out
        # As they were given, so that NumPy's take no room on the device beside their copy.
        self._weights = weights
        self._vectors = {name: self._on_device(name, vector) for name, vector in vectors.items()}
        self._last_arrays = tuple(self._vectors.values())
        # Calls follow the preparation, so only that needs to wait for these.
        self._vector_events: list[cl.Event] = []
        for vector in self._last_arrays:
            if vector is not None:
                self._vector_events += vector.events
                vector.events = []
        self._dtype = dtype
        self._scalars = scalars
        self._winograd = winograd
        self._lock = threading.Lock()
        self._plan: Plan | None = None
        self._room: dict[str, int] = {}  # the plan's sizes
        self._declared: dict[str, Span] = {}
        self._met: dict[str, Span] = {}
        self._problem: str | None = None
        self._launches = Launches()
        plan_holders.add(self)

    @property
    def problem(self) -> str | None:
        """In the notation, for `tune`. It spans the sizes declared or called so far, if any."""
        return self._problem

    def __call__(self, x: SameKind, out: SameKind | None = None, *, beta: float = 0.0) -> SameKind:
        """The result is `out`, or else a new array of the same kind as `x`.

        `beta` adds that multiple of the old values of `out`, before the activation.
        """
        if isinstance(x, Array):
            launch = self._launches.get(key_of(self._context, (x, out), out, beta))
            if launch is not None:
                queue = x.queue or self._queue
                result = empty(queue, launch.result, x.allocator) if out is None else out
                launch(queue, (x, None, result, *self._last_arrays))
                return result
        return self._call_in_full(x, out, beta)

    def refresh(self) -> None:
        """The next call takes the best configs that are known, and prepares the weights again."""
        with self._lock:
            self._plan = None
            self._launches.clear()

    def _call_in_full(self, x: SameKind, out: SameKind | None, beta: float) -> SameKind:
        require_type("x", form_of("x", x).dtype, self._dtype)
        queue = self._queue_for(x)

        def enqueue(layout: Layout, arrays: list[Array | None]) -> None:
            with self._lock:
                launch = Launch(self._plan_for(layout), layout, self._scalars._replace(beta=beta))
                if arrays[0] is x and (out is None or arrays[2] is out):
                    self._launches.remember(key_of(self._context, (x, out), out, beta), launch)
            launch(queue, arrays)

        operands = {"x": x, PREPARED: None, OUTPUT: out, **self._vectors}
        to_host = isinstance(x, np.ndarray)
        result: SameKind = run(queue, self._layout_of, operands, beta, enqueue, to_host)
        return result

    def _queue_for(self, x: AnyArray) -> cl.CommandQueue:
        if isinstance(x, np.ndarray):
            return self._queue
        if x.context != self._context:
            raise InputError("x is in another context than the layer; make that with queue=x.queue")
        return x.queue or self._queue

    def _layout_of(self, x: Form, _prepared: None, *others: Form | None) -> Layout:
        return self._lay_out(x, form_of("weights", self._weights), *others)

    def _layout_at(self, shape: Shape) -> Layout:
        """Of a call on a dense input."""
        forms = (None if one is None else form_of("", one) for one in self._last_arrays)
        return self._layout_of(Form.dense(shape, self._dtype), None, None, *forms)

    def _declare(self, largest: Shape, spans: dict[str, Span]) -> None:
        """Builds the programs of all those sizes, and prepares the weights."""
        layout = self._layout_at(largest)
        self._declared = {key: (size, size) for key, size in layout.sizes.items()} | spans
        self._met = dict(self._declared)
        self._plan_for(layout)

    def _plan_for(self, layout: Layout) -> Plan:
        sizes = layout.sizes
        if self._plan is None or any(size > self._room[key] for key, size in sizes.items()):
            room = self._room_for(sizes)
            is_declared = room == {key: most for key, (_, most) in self._declared.items()}
            problem = layout.problem(**(written(self._declared) if is_declared else room))
            plan = Plan(self._queue, problem, self._winograd)
            weights, place = self._weights, layout.placements[1]
            assert place is not None
            on_device = weights if isinstance(weights, Array) else upload(self._queue, weights)
            plan.prepare(self._queue, on_device, place.block, self._vector_events)
            self._plan, self._room = plan, room
            self._launches.clear()
        for key, size in sizes.items():
            least, most = self._met.get(key, (size, size))
            self._met[key] = min(least, size), max(most, size)
        self._problem = layout.problem(**written(self._met))
        return self._plan

    def _room_for(self, sizes: dict[str, int]) -> dict[str, int]:
        """A size that grows gets room to spare, so that the weights are seldom prepared again."""
        room = self._room or sizes
        return {
            key: room[key] if size <= room[key] else max(size, min(2 * room[key], size + 4096))
            for key, size in sizes.items()
        }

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


def written(spans: Mapping[str, Span]) -> dict[str, str]:
    return {key: f"{low}..{high}" if low < high else str(low) for key, (low, high) in spans.items()}
