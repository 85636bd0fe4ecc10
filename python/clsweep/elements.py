"""The types of arrays' elements, as the notation names them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from .errors import InputError

DType = np.dtype[Any]


class Block(NamedTuple):
    """A type is stored in blocks: so many values in so many bytes."""

    values: int
    bytes: int


# By name, since bfloat16 belongs to the ml_dtypes package.
TYPE_NAMES = {
    "float32": "f32",
    "float64": "f64",
    "float16": "f16",
    "bfloat16": "bf16",
    "int8": "i8",
}
INTEGER_OUTPUTS = {"int32": "i32", "int8": "i8", "float32": "f32", "float16": "f16"}
QUANTISED = {
    "q8_0": Block(32, 34),
    "q4_0": Block(32, 18),
    "q5_0": Block(32, 22),
    "q4_k": Block(256, 144),
    "q6_k": Block(256, 210),
}


def type_name(name: str, dtype: DType, tf32: bool) -> str:
    if dtype.name not in TYPE_NAMES:
        raise TypeError(f"{name} is {dtype}, but must be one of {', '.join(TYPE_NAMES)}")
    if tf32:
        require_type(f"with tf32, {name}", dtype, np.dtype(np.float32))
    return "tf32" if tf32 else TYPE_NAMES[dtype.name]


def require_type(name: str, dtype: DType, wanted: DType) -> None:
    if dtype != wanted:
        raise TypeError(f"{name} is {dtype}, but must be {wanted}")


def quantised_block(btype: str) -> Block:
    if not isinstance(btype, str) or btype.lower() not in QUANTISED:
        raise InputError(f"btype is {btype!r}, but must be one of {', '.join(QUANTISED)}")
    return QUANTISED[btype.lower()]


def sum_key(sum_dtype: DType | None) -> str:
    if sum_dtype is not None:
        require_type("sum_dtype", sum_dtype, np.dtype(np.float16))
    return "" if sum_dtype is None else " sum=f16"


def dtype_or_none(given: DTypeLike | None) -> DType | None:
    return None if given is None else np.dtype(given)


def activation_key(act: str | None) -> str:
    """The library knows the names. This only keeps one from being read as further keys."""
    if act is not None and not (isinstance(act, str) and act.isidentifier()):
        raise InputError(f"act is {act!r}, but must be a name such as 'relu'")
    return "" if act is None else f" act={act}"
