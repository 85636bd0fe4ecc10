"""What an array is apart from its memory, and how a call lies in its arrays."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from .elements import Block, DType
from .errors import InputError

Shape = tuple[int, ...]
OUTPUT = "out"


class Form(NamedTuple):
    shape: Shape
    strides: Shape  # in bytes
    dtype: DType

    @staticmethod
    def dense(shape: Shape, dtype: DType) -> "Form":
        inner = (math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return Form(shape, tuple(count * dtype.itemsize for count in inner), dtype)

    @property
    def is_dense(self) -> bool:
        wanted = Form.dense(self.shape, self.dtype).strides
        axes = zip(self.shape, self.strides, wanted, strict=True)
        return all(size == 1 or stride == dense for size, stride, dense in axes)

    @property
    def block(self) -> Block:
        return Block(1, self.dtype.itemsize)

    def reach(self) -> tuple[int, int]:
        """From the first element, the lowest byte and one past the highest."""
        ends = [(size - 1) * step for size, step in zip(self.shape, self.strides, strict=True)]
        low = sum(end for end in ends if end < 0)
        return low, sum(ends) - low + self.dtype.itemsize


class Placement(NamedTuple):
    """Of one tensor. Its leading dimension and its batch stride count values."""

    name: str
    block: Block
    ld: int
    stride: int


@dataclass(frozen=True)
class Layout:
    """One or more calls of the library, on a problem with the given sizes and other keys."""

    operation: str
    sizes: dict[str, int]  # those that take a range, in the order of clsweep_run_args
    keys: str
    result: Form
    # In the library's order, with None for a tensor that the problem lacks.
    placements: tuple[Placement | None, ...]
    # For each call, where each tensor starts in its array, in bytes.
    starts: tuple[Shape, ...]
    # The arrays that the library cannot use as they lie. If there are any, nothing else here holds.
    awkward: frozenset[str]

    def problem(self, **other_sizes: int | str) -> str:
        sizes = " ".join(f"{key}={size}" for key, size in (self.sizes | other_sizes).items())
        return f"{self.operation} {sizes} {self.keys}"


def require_shape(name: str, shape: Shape, wanted: Shape) -> None:
    if shape != wanted:
        raise InputError(f"{name} has the shape {shape}, but must have {wanted}")
