"""The calling thread's time in a warm call, beside the C plan's. It needs a C compiler."""

import ctypes
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import clsweep
import numpy as np
import pyopencl as cl
from clsweep.installation import native_file
from pyopencl.array import to_device
from pyopencl.tools import ImmediateAllocator, MemoryPool

CALLS, ROUNDS, SIZE = 50, 101, 16
HERE = Path(__file__).parent


def compiled(source: Path) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory(prefix="python-") as folder:
        headers, library = HERE.parents[1] / "runtime/include", native_file("lib/libclsweep.so")
        flags = ["-O2", "-shared", "-fPIC", "-DCL_TARGET_OPENCL_VERSION=120", f"-I{headers}"]
        subprocess.run(["cc", *flags, source, library, "-o", f"{folder}/loop.so"], check=True)
        ctypes.CDLL(str(library))
        return ctypes.CDLL(f"{folder}/loop.so")


def main() -> None:
    queue, random = clsweep.queue_for(), np.random.default_rng(1)
    pool = MemoryPool(ImmediateAllocator(queue))
    x, weights, out, bias = (
        to_device(queue, random.uniform(-1, 1, shape).astype(np.float32), pool)
        for shape in [(SIZE, SIZE)] * 3 + [SIZE]
    )
    layer, loop = clsweep.Linear(weights, bias, rows=SIZE), compiled(HERE / "plan_loop.c")
    on, of_x, of_weights, of_out, of_bias = (
        ctypes.c_void_p(one.int_ptr) for one in (queue, x.data, weights.data, out.data, bias.data)
    )
    if loop.make_plan(on, SIZE, of_weights) or loop.run_plan(on, of_x, of_out, of_bias, 1):
        raise SystemExit("the C plan failed")
    queue.finish()
    np.testing.assert_array_equal(layer(x).get(), out.get())

    ways = {
        "The C plan": lambda: loop.run_plan(on, of_x, of_out, of_bias, CALLS),
        "layer(x, out)": lambda: [layer(x, out) for _ in range(CALLS)],
        "layer(x), from a pool": lambda: [layer(x) is None for _ in range(CALLS)],
        "matmul(x, w, bias, out=out)": lambda: [
            clsweep.matmul(x, weights, bias, out=out) for _ in range(CALLS)
        ],
    }
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, burst in ways.items():
            # Held back, a CPU's kernels take no time from the host.
            gate = cl.UserEvent(queue.context)
            cl.enqueue_barrier(queue, wait_for=[gate])
            start = time.thread_time()
            burst()
            times[name].append(1e6 * (time.thread_time() - start) / CALLS)
            gate.set_status(cl.command_execution_status.COMPLETE)
            queue.finish()
    for name, each in times.items():
        print(f"{statistics.median(each):6.1f} us  {name}")


if __name__ == "__main__":
    main()
