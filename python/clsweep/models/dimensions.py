"""The values that a user gives to a model's named dimensions."""

import re
from collections.abc import Mapping

from .errors import ModelError

Dimension = int | str | range | tuple[int, int]
LARGEST = 2**31 - 1


def ends_of(name: str, value: Dimension) -> tuple[int, int]:
    """The least and the largest value."""
    if isinstance(value, range) and value and value.step == 1:
        value = value[0], value[-1]
    text = "..".join(map(str, value)) if isinstance(value, tuple) else str(value)
    if found := re.fullmatch(r"([0-9]{1,10})(?:\.\.([0-9]{1,10}))?", text):
        least, most = int(found[1]), int(found[2] or found[1])
        if least <= most <= LARGEST:
            return least, most
    raise ModelError(
        f"dimension {name}={text} must be a whole number up to {LARGEST}, "
        "or a rising range such as 1..512"
    )


def corners(dims: Mapping[str, Dimension]) -> tuple[dict[str, int], dict[str, int]]:
    """All dimensions at their least, and all at their largest."""
    ends = {name: ends_of(name, value) for name, value in dims.items()}
    return {name: end[0] for name, end in ends.items()}, {
        name: end[1] for name, end in ends.items()
    }
