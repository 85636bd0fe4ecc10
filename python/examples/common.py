"""What the examples share: finding a model's files, building kernels, and timing."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import pyopencl as cl
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

Values = NDArray[Any]
ROUNDS = 7


def parser_for(description: str | None, model: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--model", default=model, help="a folder, or a name on Hugging Face")
    parser.add_argument("--device", help="an id from `clsweep devices`")
    parser.add_argument("--tune", metavar="BUDGET", help="tune the model first, for such as 2m")
    parser.add_argument("--time", action="store_true", help="time it beside onnxruntime's CPU")
    return parser


def model_file(model: str, name: str) -> str:
    return str(Path(model, name) if Path(model).is_dir() else hf_hub_download(model, name))


def kernels_of(queue: cl.CommandQueue, file: str, *options: str) -> dict[str, Any]:
    program = cl.Program(queue.context, Path(__file__).with_name(file).read_text())
    program.build(list(options))
    return {kernel.function_name: kernel for kernel in program.all_kernels()}


def session_of(model: str | bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def require_close(found: Values, expected: Values, tolerance: float) -> None:
    error = np.abs(found - expected).max() / np.abs(expected).max()
    print(f"The largest difference from onnxruntime is {error:.1e} of the largest value")
    if not error <= tolerance:
        raise SystemExit(f"That is more than {tolerance}")


def time_in_turn(ours: Callable[[], object], theirs: Callable[[], object], calls: int) -> None:
    def milliseconds(work: Callable[[], object]) -> float:
        time.sleep(0.3)  # onnxruntime's threads spin for a while after their work.
        work()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return 1e3 * (time.perf_counter() - start) / calls

    rounds = [(milliseconds(ours), milliseconds(theirs)) for _ in range(ROUNDS)]
    own, other = map(statistics.median, zip(*rounds, strict=True))
    ratios = sorted(first / second for first, second in rounds)
    print(
        f"clsweep {own:.1f} ms, onnxruntime {other:.1f} ms: {statistics.median(ratios):.2f} times "
        f"as long ({ratios[0]:.2f} to {ratios[-1]:.2f} in {ROUNDS} rounds)"
    )
