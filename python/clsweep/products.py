"""Matrix products."""

from functools import partial
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike

from .arrays import AnyArray, HostArray, SameKind
from .calls import layout_for
from .elements import quantised_block
from .forms import OUTPUT
from .launches import Scalars
from .plans import Limits, Memory
from .product_layout import product_layout, product_options
from .single_calls import run_function


def matmul(
    a: SameKind,
    b: AnyArray,
    bias: AnyArray | None = None,
    act: str | None = None,
    out: SameKind | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 0.0,
    slope: float = 0.01,
    scale: AnyArray | None = None,
    btype: str | None = None,
    out_dtype: DTypeLike | None = None,
    sum_dtype: DTypeLike | None = None,
    tf32: bool = False,
    scratch_limit: int | None = None,
    scratch: Memory | None = None,
    queue: cl.CommandQueue | None = None,
) -> SameKind:
    """Returns act(alpha * scale * (a @ b) + beta * out + bias), with the shapes of numpy.matmul.

    `bias` and `scale` have the shape (n,) for a value in each column, or (m, 1) for one in each
    row. `slope` is that of "leaky_relu". int8 gives int32, or `out_dtype`, and only int8 takes a
    scale. With a `btype` such as "q4_0", `b` is the transpose of a uint8 array of GGUF's blocks.
    sum_dtype=float16 allows a float16 product to keep its sums in that type, and `tf32` allows a
    float32 one to round its factors.

    `scratch_limit` passes over kernels that need more bytes of scratch memory. `scratch` is a
    buffer to use in place of the library's own, and its size is the default limit.

    The result is `out`, or else a new array of the same kind as `a`. On PyOpenCL's arrays the call
    only enqueues, and the result's events say when it is done.
    """
    options = product_options(act, btype, out_dtype, sum_dtype, tf32)
    operands = {"a": a, "b": b, OUTPUT: out, "bias": bias, "scale": scale}
    if getattr(a, "shape", ())[-1:] == (0,):
        layout_for(partial(product_layout, options), operands)  # It names any mistake.
        # A sum of no terms is 0, as is that of a block of zeros.
        operands["a"], operands["b"] = zero_factors(a, b, btype)
    scalars, limits = Scalars(alpha, beta, slope), Limits(scratch_limit)
    return run_function(a, queue, product_layout, options, operands, scalars, limits, scratch)


def zero_factors(a: Any, b: Any, btype: str | None) -> tuple[HostArray, HostArray]:
    values, stored = (1, 1) if btype is None else quantised_block(btype)
    b_shape = (stored,) if b.ndim == 1 else (*b.shape[:-2], stored, b.shape[-1])
    return np.zeros((*a.shape[:-1], values), a.dtype), np.zeros(b_shape, b.dtype)
