"""Finds the bias and the activation that follow a product.

Frameworks spell an activation in many ways: GELU is one operator, or five, or eight. So the
operators are run on a few numbers, and the activation is known by its values.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from .products import Product, Shape

PROBES = [-30.0, -7.0, -4.0, -2.7, -2.0, -1.0, -0.4, 0.0, 0.3, 1.0, 1.7, 2.7, 4.0, 7.0, 30.0]
# Enough for constants that were rounded to bf16.
TOLERANCE = 0.01
MOST_STEPS = 12

ACTIVATIONS: dict[str, Callable[[float], float]] = {
    "relu": lambda x: max(x, 0),
    "relu6": lambda x: min(max(x, 0), 6),
    "tanh": math.tanh,
    "sigmoid": lambda x: 1 / (1 + math.exp(-x)),
    "gelu": lambda x: x / 2 * (1 + math.erf(x / math.sqrt(2))),
    "gelu_tanh": lambda x: x / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
    "silu": lambda x: x / (1 + math.exp(-x)),
    "hardswish": lambda x: x * min(max(x + 3, 0), 6) / 6,
    "mish": lambda x: x * math.tanh(math.log1p(math.exp(x))),
}


@dataclass(eq=False)
class Step:
    """An operator, as far as an epilogue cares."""

    inputs: Sequence[Hashable]
    output: Hashable = None
    addend: Shape | None = None
    """The shape of the constant that it adds, if that is all it does."""
    elementwise: Callable[[list[list[float]]], list[float]] | None = None
    """Runs it on a list of numbers for each input, if it treats all elements alike."""


def activation_with(values: list[float]) -> str | None:
    slope = values[0] / PROBES[0]
    candidates = dict(ACTIVATIONS)
    if 0 < slope < 1:
        candidates["leaky_relu"] = lambda x: max(x, slope * x)
    errors = {
        name: sum(abs(function(x) - y) for x, y in zip(PROBES, values, strict=True))
        for name, function in candidates.items()
    }
    closest = min(errors, key=errors.__getitem__)
    return closest if errors[closest] < TOLERANCE else None


class Dataflow:
    """Which steps read each value."""

    def __init__(self) -> None:
        self._readers: defaultdict[Hashable, list[Step]] = defaultdict(list)

    def add(self, step: Step) -> None:
        for value in set(step.inputs):
            self._readers[value].append(step)

    def fuse(self, product: Product, value: Hashable) -> Hashable:
        """Gives the product, which writes `value`, its epilogue. Returns what that writes."""
        while len(readers := self._readers[value]) == 1 and (addend := readers[0].addend):
            ones = (1,) * (len(addend) - len(product.bias_shape))
            if addend != ones + product.bias_shape:
                break
            product.keys["bias"] = "1"
            value = readers[0].output
        product.keys["act"], value = self._activation_after(value)
        return value

    def _activation_after(self, start: Hashable) -> tuple[str, Hashable]:
        found = "none", start
        values = {start: PROBES}
        waiting = list(self._readers[start])
        for _ in range(MOST_STEPS):
            ready = (s for s in waiting if s.elementwise and all(v in values for v in s.inputs))
            step = next(ready, None)
            if step is None or step.elementwise is None:
                break
            waiting.remove(step)
            values[step.output] = step.elementwise([values[value] for value in step.inputs])
            # A step that still waits needs a value from before the activation.
            if not waiting and (name := activation_with(values[step.output])):
                found = name, step.output
            waiting += [reader for reader in self._readers[step.output] if reader not in waiting]
        return found
