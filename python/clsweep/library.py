"""libclsweep through ctypes, which releases the GIL for each call."""

import ctypes
import struct
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from functools import cache

from .errors import Error, InputError, UnsupportedError
from .installation import native_file

DENSE = -1
# A warm call packs its structs as bytes, which is several times faster than filling fields.
TENSOR_FORMAT = "PNqq"  # clsweep_tensor
RUN_ARGS = struct.Struct("Nddd4qP")  # clsweep_run_args
ERRORS: dict[int, type[Exception]] = {
    1: InputError,
    2: UnsupportedError,
    4: MemoryError,
    6: TimeoutError,
}


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("server", c_char_p),
        ("token", c_char_p),
        ("database", c_char_p),
        ("cache", c_char_p),
        ("verbose", c_int32),
        ("server_timeout_ms", c_int32),
        ("record", c_char_p),
        ("cache_limit_bytes", c_int64),
        ("build_in_background", c_int64),
    )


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


class InfoFields(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("family", c_char_p),
        ("config", c_char_p),
        ("match", c_char_p),
        ("scratch_bytes", c_size_t),
        ("prepared_bytes", c_size_t),
    )


@cache
def functions() -> ctypes.CDLL:
    library = ctypes.CDLL(str(native_file("lib/libclsweep.so")))
    pointer, size, result = c_void_p, c_size_t, POINTER(c_void_p)
    for name, parameters in {
        "options_init_sized": [POINTER(Options), size],
        "create": [POINTER(Options), result],
        "destroy": [pointer],
        "release_context": [pointer, pointer],
        "wait_for_server": [pointer, c_int32],
        "plan_options_init_sized": [POINTER(PlanOptions), size],
        "prepare_args_init_sized": [POINTER(PrepareArgs), size, pointer],
        "plan_problem": [pointer, pointer, c_char_p, POINTER(PlanOptions), result],
        "plan_prepare": [pointer, pointer, POINTER(PrepareArgs)],
        "plan_get_info": [pointer, POINTER(InfoFields)],
        "plan_destroy": [pointer],
    }.items():
        getattr(library, f"clsweep_{name}").argtypes = parameters
    library.clsweep_last_error.restype = library.clsweep_version.restype = c_char_p
    return library


def check(status: int) -> None:
    if status:
        message = functions().clsweep_last_error().decode(errors="replace")
        raise ERRORS.get(status, Error)(message)


def version() -> str:
    """That of the library."""
    return str(functions().clsweep_version().decode())
