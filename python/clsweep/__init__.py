"""Tuned GEMM and convolution for OpenCL, on NumPy's and PyOpenCL's arrays.

docs/python.md is the manual.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import Error, InputError, UnsupportedError
from .library import refresh
from .tuning import Device, Result, best, devices, tune

if TYPE_CHECKING:
    from .convolutions import conv2d, conv2d_backward_data, conv2d_backward_filter
    from .layers import Conv2d, Linear
    from .products import matmul
    from .queues import queue_for

__all__ = [
    "Conv2d",
    "Device",
    "Error",
    "InputError",
    "Linear",
    "Result",
    "UnsupportedError",
    "best",
    "conv2d",
    "conv2d_backward_data",
    "conv2d_backward_filter",
    "devices",
    "matmul",
    "queue_for",
    "refresh",
    "tune",
]

# These import NumPy and PyOpenCL, which the command and the model readers should not wait for.
_MODULE_OF = {
    "conv2d": "convolutions",
    "conv2d_backward_data": "convolutions",
    "conv2d_backward_filter": "convolutions",
    "Conv2d": "layers",
    "Linear": "layers",
    "matmul": "products",
    "queue_for": "queues",
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name == "models":
            return import_module(".models", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'clsweep' has no attribute '{name}'")
        globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
