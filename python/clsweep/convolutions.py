"""Two-dimensional convolutions, as neural networks mean them, and their gradients."""

from collections.abc import Sequence

import pyopencl as cl

from .arrays import AnyArray, SameKind
from .conv_layout import Sizes, conv_layout, conv_options, shape_of
from .forms import OUTPUT
from .launches import Scalars
from .plans import Limits, Memory
from .single_calls import run_function


def conv2d(
    x: SameKind,
    filters: AnyArray,
    bias: AnyArray | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    act: str | None = None,
    out: SameKind | None = None,
    *,
    layout: str = "nchw",
    alpha: float = 1.0,
    beta: float = 0.0,
    slope: float = 0.01,
    tf32: bool = False,
    winograd: bool = True,
    scratch_limit: int | None = None,
    scratch: Memory | None = None,
    queue: cl.CommandQueue | None = None,
) -> SameKind:
    """Returns act(alpha * convolution + beta * out + bias).

    `x` has the shape (n, c, h, w), and `filters` has (k, c / groups, r, s). With layout="nhwc", the
    channels of every array come last. `stride`, `padding` and `dilation` are one number or (height,
    width), and `padding` may also be (top, left, bottom, right). winograd=False keeps to the
    rounding errors of direct sums. The rest is as in `matmul`.
    """
    options = conv_options(stride, padding, dilation, groups, layout, act, tf32)
    operands = {"x": x, "filters": filters, OUTPUT: out, "bias": bias}
    scalars, limits = Scalars(alpha, beta, slope), Limits(scratch_limit, winograd)
    return run_function(x, queue, conv_layout, options, operands, scalars, limits, scratch)


def conv2d_backward_data(
    gradient: SameKind,
    filters: AnyArray,
    shape: Sequence[int],
    stride: Sizes = 1,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    out: SameKind | None = None,
    *,
    bias: AnyArray | None = None,
    act: str | None = None,
    layout: str = "nchw",
    alpha: float = 1.0,
    beta: float = 0.0,
    slope: float = 0.01,
    tf32: bool = False,
    winograd: bool = True,
    scratch_limit: int | None = None,
    scratch: Memory | None = None,
    queue: cl.CommandQueue | None = None,
) -> SameKind:
    """From the gradient of `conv2d`'s result, that of its input, which has the given shape.

    This is also a transposed convolution, so it takes a bias and an activation.
    """
    options = conv_options(stride, padding, dilation, groups, layout, act, tf32)
    options = options._replace(direction="bwd-data", written_shape=shape_of(shape))
    operands = {OUTPUT: out, "filters": filters, "gradient": gradient, "bias": bias}
    scalars, limits = Scalars(alpha, beta, slope), Limits(scratch_limit, winograd)
    return run_function(gradient, queue, conv_layout, options, operands, scalars, limits, scratch)


def conv2d_backward_filter(
    gradient: SameKind,
    x: AnyArray,
    shape: Sequence[int],
    stride: Sizes = 1,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    out: SameKind | None = None,
    *,
    layout: str = "nchw",
    alpha: float = 1.0,
    beta: float = 0.0,
    tf32: bool = False,
    winograd: bool = True,
    scratch_limit: int | None = None,
    scratch: Memory | None = None,
    queue: cl.CommandQueue | None = None,
) -> SameKind:
    """From the gradient of `conv2d`'s result, that of its filters, which have the given shape."""
    options = conv_options(stride, padding, dilation, groups, layout, None, tf32)
    options = options._replace(direction="bwd-filter", written_shape=shape_of(shape))
    operands = {"x": x, OUTPUT: out, "gradient": gradient, "bias": None}
    scalars, limits = Scalars(alpha, beta), Limits(scratch_limit, winograd)
    return run_function(gradient, queue, conv_layout, options, operands, scalars, limits, scratch)
