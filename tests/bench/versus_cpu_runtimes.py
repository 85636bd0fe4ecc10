#!/usr/bin/env python3
"""Times constant weights on the CPU beside the programs that run models there, with cold weights.

Products with quantised weights go beside ggml, the faster of its plain and its repacked kernels.
Convolutions go beside onnxruntime, whose changes of layout are not counted. Our side is `clsweep
bench`, which reads CLSWEEP_DB. The two sides take turns, and each row has the median of its rounds.
"""

import argparse
import ctypes as c
import json
import os
import statistics
import subprocess
import tempfile
import time

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("program", help="bin/clsweep")
parser.add_argument("workload")
parser.add_argument("--ggml", help="the folder that holds libggml-cpu.so")
parser.add_argument("--rounds", type=int, default=5)
options = parser.parse_args()
THREADS = len(os.sched_getaffinity(0))
P, I64 = c.c_void_p, c.c_int64
# Its C++ runtime may be newer than the system's, so it is loaded first.
ggml = c.CDLL(f"{options.ggml}/libggml-cpu.so") if options.ggml else None

import numpy as np  # noqa: E402

random = np.random.default_rng(1)


class Setup(c.Structure):
    _fields_ = (("bytes", c.c_size_t), ("memory", P), ("no_alloc", c.c_bool))


def made(name, *arguments):
    function = getattr(ggml, "ggml_" + name)
    function.restype = P
    return P(function(*arguments))


def ggml_timer(keys, repacked):
    """Gives a function that times the product once, through 256 MB of weights."""
    m, n, k = (int(keys[key]) for key in "mnk")
    kind = {"q4_0": 2, "q5_0": 6, "q8_0": 8, "q4_k": 12, "q6_k": 14}[keys["btype"]]
    backend = made("backend_cpu_init")
    ggml.ggml_backend_cpu_set_n_threads(backend, THREADS)
    memory = made("backend_cpu_buffer_type")
    if repacked:
        lister = made(
            "backend_reg_get_proc_address",
            made("backend_cpu_reg"),
            b"ggml_backend_dev_get_extra_bufts",
        )
        memory = P(
            c.CFUNCTYPE(c.POINTER(P), P)(lister.value)(made("backend_get_device", backend))[0]
        )
    values = random.standard_normal((n, k), np.float32)
    blocks = np.empty(values.nbytes, np.uint8)
    size = ggml.ggml_quantize_chunk(
        kind, P(values.ctypes.data), P(blocks.ctypes.data), I64(0), I64(n), I64(k), None
    )
    stored, rest = (made("init", Setup(1 << 24, None, True)) for _ in range(2))
    copies = [
        made("new_tensor_2d", stored, kind, I64(k), I64(n)) for _ in range(256_000_000 // size + 1)
    ]
    made("backend_alloc_ctx_tensors_from_buft", stored, memory)
    x, graph = made("new_tensor_2d", rest, 0, I64(k), I64(m)), made("new_graph", rest)
    for weights in copies:
        ggml.ggml_backend_tensor_set(weights, P(blocks.ctypes.data), I64(0), I64(size))
        ggml.ggml_build_forward_expand(graph, made("mul_mat", rest, weights, x))
    made("backend_alloc_ctx_tensors", rest, backend)
    ggml.ggml_backend_tensor_set(x, P(values.ctypes.data), I64(0), I64(4 * m * k))

    def once():
        start = time.perf_counter()
        ggml.ggml_backend_graph_compute(backend, graph)
        return (time.perf_counter() - start) * 1e6 / len(copies)

    return lambda: statistics.median(once() for _ in range(9))


def ggml_timers(keys):
    can_repack = ggml.ggml_cpu_has_avx2() and keys["btype"] in ("q4_0", "q4_k")
    return [ggml_timer(keys, repacked) for repacked in {False, bool(can_repack)}]


def onnxruntime_times(layers, counts):
    """One model holds every layer as often as the workload does, each with its own weights."""
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    nodes, weights, feed, outputs = [], [], {}, []
    for row, (keys, count) in enumerate(zip(layers, counts, strict=True)):
        n, channels, h, w, k, r, s = (int(keys[key]) for key in "nchwkrs")
        groups = int(keys.get("groups", 1))
        for name in (f"layer{row}_{copy}_" for copy in range(count)):
            feed[name + "x"] = random.random((n, channels, h, w), np.float32)
            shapes = {"w": (k, channels // groups, r, s)} | ({"b": (k,)} if "bias" in keys else {})
            weights += [
                numpy_helper.from_array(random.random(shape, np.float32), name + part)
                for part, shape in shapes.items()
            ]
            geometry = {
                "strides": [int(keys.get("stride", 1))] * 2,
                "pads": [int(keys.get("pad", 0))] * 4,
            }
            inputs = [name + part for part in ("x", *shapes)]
            nodes.append(
                helper.make_node("Conv", inputs, [name + "y"], name, group=groups, **geometry)
            )
            nodes.append(
                helper.make_node(
                    "Relu" if "act" in keys else "Identity", [name + "y"], [name + "z"]
                )
            )
            outputs.append(helper.make_tensor_value_info(name + "z", TensorProto.FLOAT, None))
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, x.shape) for name, x in feed.items()
    ]
    graph = helper.make_graph(nodes, "layers", inputs, outputs, weights)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    with tempfile.TemporaryDirectory() as folder:
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.enable_profiling = THREADS, True
        settings.profile_file_prefix = folder + "/profile"
        session = onnxruntime.InferenceSession(model.SerializeToString(), settings)
        for _ in range(15):
            session.run(None, feed)
        with open(session.end_profiling()) as file:
            events = [e for e in json.load(file) if "Conv" in e.get("args", {}).get("op_name", "")]
    return [
        statistics.median(e["dur"] for e in events if e["name"].startswith(f"layer{row}_"))
        for row in range(len(layers))
    ]


def clsweep(*words):
    return json.loads(subprocess.check_output([options.program, *words, "--json"]))


entries = clsweep("workloads", options.workload)
layers = [dict(word.split("=") for word in entry["problem"].split()[1:]) for entry in entries]
counts = [entry["count"] for entry in entries]
timers = [ggml_timers(keys) for keys in layers if ggml]
ours, theirs = [], []
for _ in range(options.rounds):
    results = clsweep("bench", "--workload", options.workload, "--benchmark_min_time=0.15")
    ours.append([result["time_us"] for result in results])
    theirs.append(
        [min(timer() for timer in both) for both in timers]
        if ggml
        else onnxruntime_times(layers, counts)
    )
ours, theirs = np.median(ours, axis=0), np.median(theirs, axis=0)
print("ratio | ours µs | theirs | family | problem")
for result, own, other in zip(results, ours, theirs, strict=True):
    print(
        f"{other / own:5.2f} | {own:8.1f} | {other:8.1f} | {result['family']} | {result['problem']}"
    )
ratios = theirs / ours
mean, whole = statistics.geometric_mean(ratios), theirs @ counts / (ours @ counts)
print(f"mean {mean:.2f}, lowest {min(ratios):.2f}, whole workload {whole:.2f}")
