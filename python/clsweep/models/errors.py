"""What can go wrong in reading a model."""

import importlib
import shlex
from collections.abc import Mapping
from typing import Any

from ..errors import InputError


class ModelError(InputError):
    """The model cannot be read as it was given. The message says why."""


def option_for(dimension: str) -> str:
    return "--dim " + shlex.quote(f"{dimension}=N")


class OpenDimensions(ModelError):
    """Products depend on dimensions that have no value. `names` lists those."""

    def __init__(self, descriptions: Mapping[str, str]) -> None:
        self.names = tuple(descriptions)
        listed = ", ".join(f"'{name}' ({text})" for name, text in descriptions.items())
        options = " ".join(map(option_for, self.names))
        super().__init__(
            f"no value is set for {listed}. Add {options}, where N is a number or a range such "
            "as 1..512 (in Python, use dims)"
        )


class Inexpressible(Exception):
    """The operator is sound, but no problem stands for it."""


def require(extra: str) -> Any:
    """Imports the package of an optional extra."""
    try:
        return importlib.import_module(extra)
    except ImportError as error:
        raise ModelError(
            f"this model needs the {extra} package ({error}). Run: pip install 'clsweep[{extra}]'"
        ) from error
