"""Products with a constant factor, which is prepared once in the form that kernels read fastest."""

from functools import partial

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike

from .arrays import AnyArray, form_of
from .calls import PREPARED
from .elements import quantised_block
from .errors import InputError
from .forms import OUTPUT, Shape
from .launches import Scalars
from .plans import Allocator, Limits
from .prepared_layer import INPUT, PreparedLayer, Recipe, Span, span_of
from .product_layout import depth_of, product_layout, product_options
from .queues import queue_of


def swapped(matrices: AnyArray) -> AnyArray:
    *batch, rows, columns = range(matrices.ndim)
    return matrices.transpose((*batch, columns, rows))


class Matmul(PreparedLayer):
    """`Matmul(a=w)(x)` is `matmul(w, x, ...)`, and `Matmul(b=w)(x)` is `matmul(x, w, ...)`.

    `w` is a matrix or a stack of them. The layer keeps a reference to it, and its values must
    change only through `set_weights`.

    `dtype` is that of `x`. It defaults to that of `w`, or to float32 for blocks. With `b`, `rows`
    declares how many rows will meet one matrix of `w`, as a number or (least, most). With `a`,
    `columns` does the same. Their programs are then built now, and not at the first call.
    `allocator` gives the buffer for the layer's copy of `w`.
    """

    def __init__(
        self,
        a: AnyArray | None = None,
        b: AnyArray | None = None,
        bias: AnyArray | None = None,
        act: str | None = None,
        *,
        rows: int | Span | None = None,
        columns: int | Span | None = None,
        dtype: DTypeLike | None = None,
        alpha: float = 1.0,
        slope: float = 0.01,
        scale: AnyArray | None = None,
        btype: str | None = None,
        out_dtype: DTypeLike | None = None,
        sum_dtype: DTypeLike | None = None,
        tf32: bool = False,
        scratch_limit: int | None = None,
        allocator: Allocator | None = None,
        queue: cl.CommandQueue | None = None,
    ) -> None:
        weights = b if a is None else a
        if weights is None or (a is not None and b is not None):
            raise InputError("give the constant factor as either a or b")
        if a is None and columns is not None:
            raise InputError("b fixes the columns; declare rows")
        if b is None and (rows is not None or btype is not None):
            raise InputError("rows and btype go with a constant b; with a, declare columns")
        form = form_of("weights", weights)
        if len(form.shape) not in (2, 3):
            raise InputError(f"weights has the shape {form.shape}, but must have two or three axes")
        self._block = form.block if btype is None else quantised_block(btype)
        if dtype is None:
            dtype = form.dtype if btype is None else np.float32
        if out_dtype is None and form.dtype == np.int8:
            out_dtype = np.int32
        options = product_options(act, btype, out_dtype, sum_dtype, tf32)
        recipe = Recipe(
            partial(product_layout, options._replace(constant="b" if a is None else "a")),
            (INPUT, PREPARED, OUTPUT) if a is None else (PREPARED, INPUT, OUTPUT),
            np.dtype(dtype),
            Scalars(alpha, 0, slope),
            Limits(scratch_limit),
            allocator,
        )
        vectors = {"bias": bias, "scale": scale}
        super().__init__(queue or queue_of(weights, bias, scale), recipe, weights, vectors)

        def input_shape(size: int) -> Shape:
            *batch, height, width = self._weights.shape
            if b is None:
                return (*batch, width, size)
            return (*batch, size, depth_of("weights", height, self._block, form.dtype.itemsize))

        name, declared = ("rows", rows) if a is None else ("columns", columns)
        if declared is None:
            self._layout_at(input_shape(1))  # A wrong shape or type is named now.
        else:
            self._declare(*map(input_shape, span_of(name, declared)))

    def _arranged(self, weights: AnyArray) -> AnyArray:
        has_blocks = self._block.values > 1
        if has_blocks or form_of("weights", swapped(weights)).is_dense:
            return swapped(self._dense(swapped(weights), self._block.bytes))
        return self._dense(weights, self._block.bytes)


class Linear(Matmul):
    """`layer(x)` is act(alpha * scale * (x @ weights.T) + bias), for `x` of the shape (..., k).

    `weights` has the shape (n, k), as in PyTorch. With a `btype` such as "q4_0", it is a uint8
    array with a row of GGUF's blocks for each of the n outputs. `rows` counts all leading axes of
    `x` together. The rest is as in `Matmul`.
    """

    def __init__(
        self,
        weights: AnyArray,
        bias: AnyArray | None = None,
        act: str | None = None,
        *,
        rows: int | Span | None = None,
        dtype: DTypeLike | None = None,
        alpha: float = 1.0,
        slope: float = 0.01,
        scale: AnyArray | None = None,
        btype: str | None = None,
        out_dtype: DTypeLike | None = None,
        sum_dtype: DTypeLike | None = None,
        tf32: bool = False,
        scratch_limit: int | None = None,
        allocator: Allocator | None = None,
        queue: cl.CommandQueue | None = None,
    ) -> None:
        if len(shape := form_of("weights", weights).shape) != 2:
            raise InputError(f"weights has the shape {shape}, but must have two axes")
        super().__init__(
            b=weights,
            bias=bias,
            act=act,
            rows=rows,
            dtype=dtype,
            alpha=alpha,
            slope=slope,
            scale=scale,
            btype=btype,
            out_dtype=out_dtype,
            sum_dtype=sum_dtype,
            tf32=tf32,
            scratch_limit=scratch_limit,
            allocator=allocator,
            queue=queue,
        )

    def _arranged(self, weights: AnyArray) -> AnyArray:
        return super()._arranged(weights.T)
