"""Reads the products and convolutions of ONNX, GGUF and PyTorch models as problems."""

import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from .dimensions import Dimension, corners
from .errors import ModelError, OpenDimensions
from .products import Findings
from .workload import Workload, joined

__all__ = ["ModelError", "OpenDimensions", "Workload", "read"]

_Reader = Callable[[Mapping[str, int]], Findings]


def read(
    model: object,
    dims: Mapping[str, Dimension] | None = None,
    example: object = None,
    backward: bool = False,
) -> Workload:
    """Lists a model's problems. Raises ModelError if it cannot.

    `model` is the path of an ONNX or GGUF file, or a `torch.nn.Module`.

    `dims` gives each named dimension a number, or a range: `"1..512"`, `(1, 512)` or
    `range(1, 513)`.

    A module is run on `example`: a tensor, a tuple of arguments or a dict of keyword arguments. It
    may also be a function that takes `dims` as keywords and returns one of those. `backward` adds
    the module's backward passes.
    """
    least, most = corners(dims or {})
    reader: _Reader
    if isinstance(model, str | os.PathLike):
        if example is not None or backward:
            raise ModelError(
                "example and backward are for a torch.nn.Module. For a file's backward passes, "
                "use the command line's --training"
            )
        reader = _file_reader(Path(model))
    else:
        from .torch_reader import read_module

        reader = functools.partial(read_module, model, example, backward)
    largest = reader(most)
    return joined(largest if least == most else reader(least), largest, most)


def _file_reader(path: Path) -> _Reader:
    try:
        with path.open("rb") as file:
            start = file.read(64)
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    if start.startswith(b"version https://git-lfs"):
        raise ModelError("this is a Git LFS pointer, not the model. Run: git lfs pull")
    if start.startswith(b"GGUF") or path.suffix.lower() == ".gguf":
        from .gguf_reader import GgufModel

        return GgufModel(path).read
    from .onnx_reader import OnnxModel

    return OnnxModel(path).read
