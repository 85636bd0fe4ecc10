"""Tuned GEMM and convolution for OpenCL, on NumPy's and PyOpenCL's arrays.

docs/python.md is the manual.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import models
from .errors import Error, InputError, UnsupportedError
from .handle import configure, refresh, wait_for_server
from .library import version
from .tuning import Device, Result, best, devices, precompile, tune

if TYPE_CHECKING:
    from .conv_layers import Conv2d, ConvTranspose2d
    from .convolutions import conv2d, conv2d_backward_data, conv2d_backward_filter
    from .plans import PlanInfo
    from .product_layers import Linear, Matmul
    from .products import matmul
    from .queues import queue_for
    from .single_calls import release

__all__ = [
    "Conv2d",
    "ConvTranspose2d",
    "Device",
    "Error",
    "InputError",
    "Linear",
    "Matmul",
    "PlanInfo",
    "Result",
    "UnsupportedError",
    "best",
    "configure",
    "conv2d",
    "conv2d_backward_data",
    "conv2d_backward_filter",
    "devices",
    "matmul",
    "models",
    "precompile",
    "queue_for",
    "refresh",
    "release",
    "tune",
    "version",
    "wait_for_server",
]

# These import NumPy and PyOpenCL, which the command and the model readers should not wait for.
_MODULE_OF = {
    "Conv2d": "conv_layers",
    "ConvTranspose2d": "conv_layers",
    "conv2d": "convolutions",
    "conv2d_backward_data": "convolutions",
    "conv2d_backward_filter": "convolutions",
    "PlanInfo": "plans",
    "Linear": "product_layers",
    "Matmul": "product_layers",
    "matmul": "products",
    "queue_for": "queues",
    "release": "single_calls",
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'clsweep' has no attribute '{name}'")
        globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
