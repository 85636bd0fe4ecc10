"""Remembers launches, so that a call like an earlier one is not checked and laid out again."""

from collections.abc import Iterable
from typing import Any

import pyopencl as cl
from pyopencl.array import Array

from .plans import Launch

MAX_LAUNCHES = 4096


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
