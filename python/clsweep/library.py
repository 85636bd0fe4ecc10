"""libclsweep through ctypes, which releases the GIL for each call."""

import ctypes
import struct
import weakref
from ctypes import POINTER, byref, c_char_p, c_int64, c_size_t, c_void_p
from functools import cache
from typing import Protocol

from .errors import Error, InputError, UnsupportedError
from .installation import native_file

DENSE = -1
# A warm call packs its structs as bytes, which is several times faster than filling fields.
TENSOR_FORMAT = "PNqq"  # clsweep_tensor
RUN_ARGS = struct.Struct("Nddd4qP")  # clsweep_run_args
ERRORS: dict[int, type[Exception]] = {1: InputError, 2: UnsupportedError, 4: MemoryError}


class PlanOptions(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("scratch_limit", c_size_t), ("forbid_winograd", c_int64))


class PrepareArgs(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("operand", c_void_p),
        ("offset", c_size_t),
        ("memory", c_void_p),
        ("wait_count", c_size_t),
        ("wait_list", POINTER(c_void_p)),
        ("event", POINTER(c_void_p)),
    )


@cache
def functions() -> ctypes.CDLL:
    library = ctypes.CDLL(str(native_file("lib/libclsweep.so")))
    pointer, size, result = c_void_p, c_size_t, POINTER(c_void_p)
    for name, parameters in {
        "create": [pointer, result],
        "destroy": [pointer],
        "plan_options_init_sized": [POINTER(PlanOptions), size],
        "prepare_args_init_sized": [POINTER(PrepareArgs), size, pointer],
        "plan_problem": [pointer, pointer, c_char_p, POINTER(PlanOptions), result],
        "plan_prepare": [pointer, pointer, POINTER(PrepareArgs)],
        "plan_destroy": [pointer],
    }.items():
        getattr(library, f"clsweep_{name}").argtypes = parameters
    library.clsweep_last_error.restype = c_char_p
    return library


def check(status: int) -> None:
    if status:
        message = functions().clsweep_last_error().decode(errors="replace")
        raise ERRORS.get(status, Error)(message)


class Handle:
    """Holds configs and built programs. Its settings come from the environment."""

    def __init__(self) -> None:
        self.pointer = c_void_p()
        self._destroy = functions().clsweep_destroy
        check(functions().clsweep_create(None, byref(self.pointer)))

    def __del__(self) -> None:
        if self.pointer:
            self._destroy(self.pointer)


class Refreshable(Protocol):
    def refresh(self) -> None: ...


current_handle = cache(Handle)
# All that holds a plan.
plan_holders: weakref.WeakSet[Refreshable] = weakref.WeakSet()


def refresh() -> None:
    """Has calls and layers take the best configs that are known now. `tune` does this itself."""
    current_handle.cache_clear()  # A handle reads the database only once for each problem.
    for holder in list(plan_holders):
        holder.refresh()
