"""Runs products through ggml's scheduler, as llama.cpp does. Prints each case's relative error.

It needs the C library that ggml was built for, so it is a program of its own.
"""

import ctypes as c
import json
import sys

import gguf
import numpy as np

GGML = c.CDLL("libggml.so.0", c.RTLD_GLOBAL)
TYPES = gguf.GGMLQuantizationType
USAGE_WEIGHTS = 1
RANDOM = np.random.default_rng(1)
# 512 rows of activations, and of each result, are more than one piece on their way.
N, K = 2051, 2304


class Settings(c.Structure):
    _fields_ = (("bytes", c.c_size_t), ("memory", c.c_void_p), ("no_alloc", c.c_bool))


def call(name: str, *arguments: object) -> c.c_void_p:
    function = getattr(GGML, f"ggml_{name}")
    function.restype = c.c_void_p
    return c.c_void_p(function(*(c.c_int64(a) if isinstance(a, int) else a for a in arguments)))


def address(array: np.ndarray) -> c.c_void_p:
    return c.c_void_p(array.ctypes.data)


class Layer:
    """Two weights that share their input."""

    def __init__(self, kind: TYPES, size: float = 1) -> None:
        self.kind = kind
        self.backends = [call("backend_init_by_name", name, None) for name in (b"clsweep", b"CPU")]
        context = call("init", Settings(1 << 16, None, True))
        self.weights = [call("new_tensor_2d", context, kind, K, N) for _ in range(2)]
        for weight, name in zip(self.weights, (b"gate", b"up"), strict=True):
            call("set_name", weight, name)
        self.buffer = call("backend_alloc_ctx_tensors", context, self.backends[0])
        call("backend_buffer_set_usage", self.buffer, USAGE_WEIGHTS)
        self.draw_weights(size)

    def draw_weights(self, size: float = 1) -> None:
        self.values = []
        block, block_bytes = gguf.GGML_QUANT_SIZES[self.kind]
        for weight in self.weights:
            exact = RANDOM.uniform(-size, size, (N, K)).astype(np.float32)
            stored = np.empty((N, K // block * block_bytes), np.uint8)
            call("quantize_chunk", self.kind, address(exact), address(stored), 0, N, K, None)
            call("backend_tensor_set", weight, address(stored), 0, stored.nbytes)
            self.values.append(gguf.dequantize(stored, self.kind))

    def run(self, rows: np.ndarray) -> np.ndarray:
        context = call("init", Settings(1 << 20, None, True))
        given = call("new_tensor_2d", context, TYPES.F32, K, len(rows))
        call("set_input", given)
        graph = call("new_graph", context)
        products = [call("mul_mat", context, weight, given) for weight in self.weights]
        for product in products:
            call("set_output", product)
            call("build_forward_expand", graph, product)
        both = (c.c_void_p * 2)(*self.backends)
        scheduler = call("backend_sched_new", both, None, 2, 2048, False, True)
        call("backend_sched_alloc_graph", scheduler, graph)
        call("backend_tensor_set", given, address(rows), 0, rows.nbytes)
        call("backend_sched_graph_compute", scheduler, graph)
        found = np.empty((2, len(rows), N), np.float32)
        for product, each in zip(products, found, strict=True):
            call("backend_tensor_get", product, address(each), 0, each.nbytes)
        call("backend_sched_free", scheduler)
        return np.hstack(found)

    def errors(self, rows: np.ndarray) -> np.ndarray:
        """Of each row."""
        expected = rows.astype(np.float64) @ np.vstack(self.values).T
        return np.linalg.norm(self.run(rows) - expected, axis=1) / np.linalg.norm(expected, axis=1)

    def close(self) -> None:
        call("backend_buffer_free", self.buffer)
        for backend in self.backends:
            call("backend_free", backend)


def activations(count: int) -> np.ndarray:
    return RANDOM.uniform(-1, 1, (count, K)).astype(np.float32)


def lengths(layer: Layer) -> np.ndarray:
    return np.hstack([layer.errors(activations(count)) for count in (1, 600)])


def magnitudes(layer: Layer) -> np.ndarray:
    return layer.errors(activations(7) * np.logspace(-30, 30, 7, dtype=np.float32)[:, None])


def new_weights(layer: Layer) -> np.ndarray:
    layer.run(activations(1))
    layer.draw_weights()
    return layer.errors(activations(1))


def large_results(layer: Layer) -> np.ndarray:
    layer.draw_weights(5e4)
    return layer.errors(activations(1))


def special_values(layer: Layer) -> np.ndarray:
    rows = activations(7)
    rows[0] = 0
    assert not layer.run(rows)[0].any()
    rows[0, 5], rows[1, 9] = np.inf, np.nan
    assert not np.isfinite(layer.run(rows)[:2]).any()
    return layer.errors(rows)[2:]


def main() -> None:
    call("backend_load_all")
    case, *types = sys.argv[1:]
    worst = {}
    for name in types:
        layer = Layer(TYPES[name])
        worst[name] = float(globals()[case](layer).max())
        layer.close()
    print(json.dumps(worst))


if __name__ == "__main__":
    main()
