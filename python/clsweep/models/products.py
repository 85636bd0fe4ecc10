"""The products and convolutions that readers find, and their spelling in the notation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from .dimensions import LARGEST
from .errors import Inexpressible

Shape = tuple[int, ...]

# The keys that follow the sizes, in the notation's order, with the values that it leaves unsaid.
DEFAULTS = {
    **{"batch": "1", "stride": "1", "pad": "0", "dilation": "1", "groups": "1", "type": "f32"},
    **{"btype": "same", "out": "i32", "scale": "0", "layout": "nchw", "pass": "fwd"},
    **{"ta": "0", "tb": "0", "bias": "0", "act": "none", "const": "none"},
}
RANGE_KEYS = {"gemm": ("m", "n", "k", "batch"), "conv": ("n", "h", "w")}


@dataclass
class Product:
    """A GEMM or a convolution, at one value of each dimension."""

    operation: str
    sizes: dict[str, int]
    bias_shape: Shape
    """That of a bias, as it would be broadcast over the output."""
    keys: dict[str, str] = field(default_factory=dict)
    name: str = ""
    count: int = 1

    def is_empty(self) -> bool:
        return min(self.sizes.values()) < 1

    def spelled(self, least: "Product") -> str:
        """As the range that starts at the sizes of `least`."""
        words = {}
        for key, size in self.sizes.items():
            low, high = sorted((max(least.sizes[key], 1), size))
            words[key] = str(size) if low == high else f"{low}..{high}"
        words |= {key: self.keys[key] for key in DEFAULTS if key in self.keys}
        said = (f"{key}={word}" for key, word in words.items() if word != DEFAULTS.get(key))
        return " ".join([self.operation, *said])


@dataclass
class Findings:
    """What a reader found at one value of each dimension. Remarks are (name, text)."""

    products: list[Product] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    dimensions: list[str] = field(default_factory=list)


def require_indexable(*tensors: Sequence[int]) -> None:
    if max(map(math.prod, tensors)) > LARGEST:
        raise Inexpressible(f"a tensor has more than {LARGEST} elements")


def gemm(m: int, n: int, k: int, batch: int = 1, *, type: str) -> Product:
    if type not in ("f32", "f64", "f16", "bf16", "i8"):
        raise Inexpressible(f"GEMM does not take the type {type}")
    require_indexable((batch, m, k), (batch, k, n), (batch, m, n))
    return Product("gemm", {"m": m, "n": n, "k": k, "batch": batch}, (n,), {"type": type})


@dataclass
class Window:
    """How a filter moves along one axis."""

    image: int = 1
    filter: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    @property
    def reach(self) -> int:
        return (self.filter - 1) * self.dilation + 1

    @property
    def result(self) -> int:
        return (self.image + self.before + self.after - self.reach) // self.stride + 1


def shortest(*numbers: int) -> str:
    half = len(numbers) // 2
    if half and numbers[:half] == numbers[half:]:
        return shortest(*numbers[:half])
    return "x".join(map(str, numbers))


def conv(
    image: Shape, result: Shape, windows: Sequence[Window], groups: int, type: str, direction: str
) -> Product:
    """The shapes are the forward pass's, so a transposed convolution writes `image`."""
    if len(windows) > 2:
        raise Inexpressible(f"a {len(windows)}-D convolution")
    if type not in ("f32", "f16", "bf16"):
        raise Inexpressible(f"convolution does not take the type {type}")
    if any(min(window.before, window.after) < 0 for window in windows):
        raise Inexpressible("negative padding")
    if tuple(window.result for window in windows) != result[2:]:
        raise Inexpressible("its output is padded by a whole stride or more")
    y, x = [Window(), *windows][-2:]
    (n, c), k = image[:2], result[1]
    require_indexable(image, result, (k, c // groups, y.filter, x.filter))
    return Product(
        "conv",
        {"n": n, "c": c, "h": y.image, "w": x.image, "k": k, "r": y.filter, "s": x.filter},
        (c if direction == "bwd-data" else k, *[1] * len(windows)),
        {
            "stride": shortest(y.stride, x.stride),
            "pad": shortest(y.before, x.before, y.after, x.after),
            "dilation": shortest(y.dilation, x.dilation),
            "groups": str(groups),
            "type": type,
            "pass": direction,
        },
    )
