"""Convolutions whose filters are prepared once in the form that kernels read fastest."""

from functools import partial

import pyopencl as cl

from .arrays import AnyArray, form_of
from .calls import PREPARED
from .conv_layout import (
    ConvOptions,
    Sizes,
    channels_first,
    conv_layout,
    conv_options,
    in_layout,
    repeated,
)
from .errors import InputError
from .forms import OUTPUT
from .launches import Scalars
from .plans import Allocator, Limits
from .prepared_layer import INPUT, PreparedLayer, Recipe, Span, span_of
from .queues import queue_of

Declared = int | Span | None


class ConvLayer(PreparedLayer):
    def __init__(
        self,
        filters: AnyArray,
        bias: AnyArray | None,
        options: ConvOptions,
        sizes: tuple[Declared, Declared, Declared],
        scalars: Scalars,
        limits: Limits,
        allocator: Allocator | None,
        queue: cl.CommandQueue | None,
    ) -> None:
        form, is_forward = form_of("filters", filters), options.direction == "fwd"
        k, group_channels, *taps = channels_first("filters", form.shape, options.layout)
        lay_out = partial(conv_layout, options._replace(constant=True))
        order = (INPUT, PREPARED, OUTPUT) if is_forward else (OUTPUT, PREPARED, INPUT)
        recipe = Recipe(lay_out, order, form.dtype, scalars, limits, allocator)
        super().__init__(queue or queue_of(filters, bias), recipe, filters, {"bias": bias})
        channels = group_channels * options.groups if is_forward else k
        batch, height, width = sizes
        if sizes == (None, None, None):
            ample = max(taps) * max(options.dilation) + sum(options.padding)
            # A wrong shape or type is named now.
            self._layout_at(in_layout((1, channels, ample, ample), options.layout))
            return
        if height is None or width is None:
            raise InputError("to declare sizes, give both height and width")
        n = span_of("batch", 1 if batch is None else batch)
        ends = zip(
            n, [channels] * 2, span_of("height", height), span_of("width", width), strict=True
        )
        self._declare(*(in_layout(shape, options.layout) for shape in ends))

    def _arranged(self, weights: AnyArray) -> AnyArray:
        return self._dense(weights, weights.dtype.itemsize)


class Conv2d(ConvLayer):
    """`layer(x)` is `conv2d(x, filters, ...)`.

    The layer keeps a reference to `filters`, whose values must change only through `set_weights`.
    `batch`, `height` and `width` declare the sizes of `x`, each as a number or (least, most). Their
    programs are then built now, and not at the first call. `allocator` gives the buffer for the
    layer's copy of the filters.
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
        batch: Declared = None,
        height: Declared = None,
        width: Declared = None,
        layout: str = "nchw",
        alpha: float = 1.0,
        slope: float = 0.01,
        tf32: bool = False,
        winograd: bool = True,
        scratch_limit: int | None = None,
        allocator: Allocator | None = None,
        queue: cl.CommandQueue | None = None,
    ) -> None:
        options = conv_options(stride, padding, dilation, groups, layout, act, tf32)
        sizes, scalars = (batch, height, width), Scalars(alpha, 0, slope)
        limits = Limits(scratch_limit, winograd)
        super().__init__(filters, bias, options, sizes, scalars, limits, allocator, queue)


class ConvTranspose2d(ConvLayer):
    """`layer(x)` is `conv2d_backward_data(x, filters, shape, ...)`, a transposed convolution.

    `filters` has the shape (channels in, channels out / groups, r, s), as in PyTorch. `shape` is
    the smallest that fits, plus `output_padding` at the bottom and the right, which must be less
    than the stride. The rest is as in `Conv2d`.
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
        output_padding: Sizes = 0,
        batch: Declared = None,
        height: Declared = None,
        width: Declared = None,
        layout: str = "nchw",
        alpha: float = 1.0,
        slope: float = 0.01,
        tf32: bool = False,
        winograd: bool = True,
        scratch_limit: int | None = None,
        allocator: Allocator | None = None,
        queue: cl.CommandQueue | None = None,
    ) -> None:
        options = conv_options(stride, padding, dilation, groups, layout, act, tf32)
        extra = repeated("output_padding", output_padding, 2, least=0)
        if any(pixels >= step for pixels, step in zip(extra, options.stride, strict=True)):
            raise InputError(f"output_padding is {output_padding}, but must be below the stride")
        options = options._replace(direction="bwd-data", output_padding=extra)
        sizes, scalars = (batch, height, width), Scalars(alpha, 0, slope)
        limits = Limits(scratch_limit, winograd)
        super().__init__(filters, bias, options, sizes, scalars, limits, allocator, queue)
