"""Layers, whose weights are prepared once in the form that their kernels read fastest."""

import operator
from functools import partial

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike

from .arrays import AnyArray, dense_copy, form_of, require_usable
from .conv_layout import Sizes, channels_first, conv_layout, conv_options, in_layout
from .elements import quantised_block
from .errors import InputError
from .plans import Scalars
from .prepared_layer import PreparedLayer, Span
from .product_layout import ProductOptions, depth_of, product_layout
from .queues import queue_of


def span_of(name: str, given: int | Span) -> Span:
    try:
        least, most = map(operator.index, given if isinstance(given, tuple) else (given, given))
    except (TypeError, ValueError):
        raise TypeError(f"{name} is {given!r}, but takes a size or (least, most)") from None
    if not 1 <= least <= most:
        raise InputError(f"{name} is {given}, but needs 1 <= least <= most")
    return least, most


def dense_weights(name: str, array: AnyArray, queue: cl.CommandQueue, alignment: int) -> AnyArray:
    if 0 in array.shape:
        raise InputError(f"{name} has the shape {array.shape}, and so is empty")
    if isinstance(array, np.ndarray):
        return np.ascontiguousarray(array)
    require_usable(name, array, queue.context)
    is_ready = form_of(name, array).is_dense and array.offset % alignment == 0
    return array if is_ready else dense_copy(queue, array)


class Linear(PreparedLayer):
    """`layer(x)` is act(alpha * scale * (x @ weights.T) + bias), for `x` of the shape (..., k).

    `weights` has the shape (n, k), as in PyTorch. With a `btype` such as "q4_0", it is a uint8
    array with a row of GGUF's blocks for each of the n outputs. The layer keeps a reference to it,
    and its values must not change.

    `dtype` is that of `x`. It defaults to that of the weights, or to float32 for blocks. `rows`
    declares how many rows `x` will have, all leading axes together, as a number or (least, most).
    Their programs are then built now, and not at the first call. The rest is as in `matmul`.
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
        tf32: bool = False,
        queue: cl.CommandQueue | None = None,
    ) -> None:
        form = form_of("weights", weights)
        if len(form.shape) != 2:
            raise InputError(f"weights has the shape {form.shape}, but must have two axes")
        block = form.block if btype is None else quantised_block(btype)
        queue = queue or queue_of(weights, bias, scale)
        if btype is None and form_of("weights", weights.T).is_dense:
            b = dense_weights("weights", weights.T, queue, block.bytes)
        else:
            b = dense_weights("weights", weights, queue, block.bytes).T
        if dtype is None:
            dtype = form.dtype if btype is None else np.float32
        if out_dtype is None and form.dtype == np.int8:
            out_dtype = np.int32
        result = None if out_dtype is None else np.dtype(out_dtype)
        lay_out = partial(product_layout, ProductOptions(act, btype, result, tf32, constant=True))
        vectors = {"bias": bias, "scale": scale}
        super().__init__(queue, lay_out, b, vectors, np.dtype(dtype), Scalars(alpha, 0, slope))
        depth = depth_of("weights", form.shape[1], block, form.dtype.itemsize)
        if rows is None:
            self._layout_at((1, depth))  # A wrong shape or type is named now.
        else:
            span = span_of("rows", rows)
            self._declare((span[1], depth), {"m": span})


class Conv2d(PreparedLayer):
    """`layer(x)` is `conv2d(x, filters, ...)`.

    The layer keeps a reference to `filters`, whose values must not change. `batch`, `height` and
    `width` declare the sizes of `x`, each as a number or (least, most). Their programs are then
    built now, and not at the first call.
    """

    def __init__(
        self,
        filters: AnyArray,
        bias: AnyArray | None = None,
        stride: Sizes = 1,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        act: str | None = None,
        *,
        batch: int | Span | None = None,
        height: int | Span | None = None,
        width: int | Span | None = None,
        layout: str = "nchw",
        alpha: float = 1.0,
        slope: float = 0.01,
        tf32: bool = False,
        winograd: bool = True,
        queue: cl.CommandQueue | None = None,
    ) -> None:
        options = conv_options(stride, padding, dilation, groups, layout, act, tf32)
        form = form_of("filters", filters)
        _, channels, r, s = channels_first("filters", form.shape, layout)
        queue = queue or queue_of(filters, bias)
        super().__init__(
            queue,
            partial(conv_layout, options._replace(constant=True)),
            dense_weights("filters", filters, queue, form.dtype.itemsize),
            {"bias": bias},
            form.dtype,
            Scalars(alpha, 0, slope),
            winograd,
        )
        if (batch, height, width) == (None, None, None):
            ample = (1, channels * groups, r * options.dilation[0], s * options.dilation[1])
            self._layout_at(in_layout(ample, layout))  # A wrong shape or type is named now.
            return
        if height is None or width is None:
            raise InputError("to declare sizes, give both height and width")
        n = span_of("batch", 1 if batch is None else batch)
        h, w = span_of("height", height), span_of("width", width)
        largest = in_layout((n[1], channels * groups, h[1], w[1]), layout)
        self._declare(largest, {"n": n, "h": h, "w": w})
