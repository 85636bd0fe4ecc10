"""A user's script that knows only pyclblast. scripts/check-clblast runs it on the drop-in."""

import numpy as np
import pyclblast
import pyopencl as cl
from pyopencl.array import to_device

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
random = np.random.default_rng(1)
M, N, K = 12, 20, 16
passed = 0


def operands(dtype, *batch):
    """Small whole numbers, whose products are exact in every precision."""
    shapes = (M, K), (K, N), (M, N)
    host = [random.integers(-2, 3, (*batch, *shape)).astype(dtype) for shape in shapes]
    return host, [to_device(queue, array.reshape(-1, array.shape[-1])) for array in host]


def expect(event, on_device, wanted):
    global passed
    event.wait()
    np.testing.assert_array_equal(on_device.get().reshape(wanted.shape), wanted)
    passed += 1


for dtype in "float16", "float32", "float64", "complex64":
    (a, b, c), arrays = operands(dtype)
    event = pyclblast.gemm(queue, M, N, K, *arrays, K, N, N, alpha=2.0, beta=-1.0)
    expect(event, arrays[2], 2 * a @ b - c)

(a, b, c), arrays = operands("float32", 3)
event = pyclblast.gemmStridedBatched(queue, M, N, K, 3, *arrays, K, N, N, M * K, K * N, M * N)
expect(event, arrays[2], a @ b)

offsets = [[i * size for i in (2, 0, 1)] for size in (M * K, K * N, M * N)]
event = pyclblast.gemmBatched(
    queue, M, N, K, *arrays, [3.0, 1.0, 2.0], [0.0] * 3, K, N, N, *offsets
)
expect(event, arrays[2], np.arange(1, 4).reshape(3, 1, 1) * (a @ b))

# Rows of A that overlap: GemmBatched allows it, our kernels do not, and so CLBlast gets the call.
event = pyclblast.gemmBatched(queue, M, N, K, *arrays, [1.0], [0.0], 1, N, N, [0], [0], [0])
windows = np.lib.stride_tricks.sliding_window_view(a.ravel(), K)[:M]
expect(event, arrays[2][:M], windows @ b[0])

x, y = (to_device(queue, np.arange(8, dtype="float32")) for _ in range(2))
expect(pyclblast.axpy(queue, 8, x, y, alpha=2.0), y, 3 * np.arange(8))
print(passed, "test(s) passed")
