#!/usr/bin/env python3
"""Times libclsweep beside PyTorch on an NVIDIA GPU, tuned and untuned, and checks its results.

PyTorch stands for cuBLAS and cuDNN as their users run them: algorithm search on, TF32 off, and the
faster of eager calls and graph replay. The tuned side reads CLSWEEP_DB, and the other no database.
Quantised weights need the gguf package. PyTorch gets them in the activations' type, and is also
timed with its own int4 kernel. The first OpenCL platform that has a GPU must be NVIDIA's.
"""

import argparse
import ctypes as c
import itertools
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from c_api import (
    B_TYPES,
    I64,
    SIZE,
    ConvArgs,
    ConvDesc,
    GemmArgs,
    GemmDesc,
    Info,
    Options,
    P,
    PrepareArgs,
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("build", help="the folder that holds bin/clsweep and lib/libclsweep.so")
parser.add_argument("workloads", nargs="+")
parser.add_argument("--cold", action="store_true", help="rotate B through 200 MB, as weights are")
options = parser.parse_args()

TYPES = {
    "f32": (0, torch.float32, 3e-4),
    "f64": (1, torch.float64, 1e-11),
    "f16": (2, torch.float16, 3e-3),
    "bf16": (3, torch.bfloat16, 2e-2),
}  # the library's code, PyTorch's type, and the largest error over the largest output
PASSES = ["fwd", "bwd-data", "bwd-filter"]
torch.backends.cudnn.benchmark = True
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False


cl, lib = c.CDLL("libOpenCL.so.1"), c.CDLL(f"{options.build}/lib/libclsweep.so")
for function in (cl.clCreateContext, cl.clCreateCommandQueue, cl.clCreateBuffer):
    function.restype = P
lib.clsweep_last_error.restype = c.c_char_p
platforms, device, untuned = (P * 16)(), P(), P()
cl.clGetPlatformIDs(len(platforms), platforms, None)
if all(cl.clGetDeviceIDs(P(p), I64(4), 1, c.byref(device), None) for p in platforms if p):
    parser.error("no OpenCL platform has a GPU")
context = P(cl.clCreateContext(None, 1, c.byref(device), None, None, None))
queue = P(cl.clCreateCommandQueue(context, device, I64(0), None))
buffers, plans, wrong = [], [], []


def must(status):
    if status:
        raise RuntimeError(lib.clsweep_last_error().decode())


def upload(tensor):
    host = tensor.contiguous().cpu()
    made = cl.clCreateBuffer(context, I64(33), SIZE(host.nbytes), P(host.data_ptr()), None)
    buffers.append(P(made))
    return buffers[-1]


def take(buffer, like):
    """Reads an output, and leaves NaNs in its place for the next side to overwrite."""
    host = torch.empty(like.shape, dtype=like.dtype)
    span = SIZE(0), SIZE(host.nbytes)
    cl.clEnqueueReadBuffer(queue, buffer, 1, *span, P(host.data_ptr()), 0, None, None)
    cl.clEnqueueFillBuffer(queue, buffer, b"\xff", SIZE(1), *span, 0, None, None)
    return host.cuda()


def random(dtype, *shape):
    return (torch.rand(shape, device="cuda") * 2 - 1).to(dtype)


@dataclass
class Contest:
    ours: Callable  # takes a library, and gives the call
    theirs: Callable
    output: P
    expected: torch.Tensor
    like: torch.Tensor
    copies: int = 1
    int4: Callable | None = None


def planned(planner, library, desc):
    plans.append(P())
    must(planner(library, queue, desc, c.byref(plans[-1])))
    return plans[-1]


def gemm_calls(desc, a, bs, out, prepared):
    """Each of `bs` in turn. A prepared one has a plan of its own."""

    def ours(library):
        if prepared:
            turns = [
                (planned(lib.clsweep_plan_gemm, library, desc), GemmArgs(a=a, c=out)) for _ in bs
            ]
            for (plan, _), b in zip(turns, bs, strict=True):
                must(lib.clsweep_plan_prepare(plan, queue, PrepareArgs(operand=b)))
        else:
            plan = planned(lib.clsweep_plan_gemm, library, desc)
            turns = [(plan, GemmArgs(a=a, b=b, c=out)) for b in bs]
        arguments = itertools.cycle([(plan, queue, args) for plan, args in turns])
        return lambda: lib.clsweep_plan_run_gemm(*next(arguments))

    return ours


def copies_of(size):
    return int(options.cold * 200e6 / size) + 1


def random_blocks(btype, n, k):
    """Gives random codes under small factors, and the weights that they stand for."""
    import gguf

    kind = gguf.GGMLQuantizationType[btype.upper()]
    values, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = torch.randint(256, (509, k // values, size // 2, 2), dtype=torch.uint8)
    factors = blocks.view(torch.float16)[
        :, :, {"q4_k": slice(2), "q6_k": slice(-1, None)}.get(btype, slice(1))
    ]
    factors.copy_(2.0 ** torch.randint(-13, -9, factors.shape))
    blocks, rows = blocks.flatten(1), torch.randint(len(blocks), (n,))
    return blocks[rows], torch.from_numpy(gguf.dequantize(blocks.numpy(), kind)).cuda()[rows.cuda()]


def int4_calls(a, n, k):
    """In groups of 32, as q4_0 has them. Its time does not depend on the values."""
    codes = torch.randint(256, (n, k // 2), dtype=torch.uint8, device="cuda")
    weights = itertools.cycle(
        [
            (torch._convert_weight_to_int4pack(codes, 8), 32, random(a.dtype, k // 32, n, 2))
            for _ in range(copies_of(codes.nbytes))
        ]
    )
    return lambda: torch._weight_int4pack_mm(a, *next(weights))


def quantised_gemm(keys):
    m, n, k = (int(keys[key]) for key in "mnk")
    code, dtype, _ = TYPES[keys.get("type", "f32")]
    prepared, (blocks, weights) = keys.get("const") == "b", random_blocks(keys["btype"], n, k)
    a, out = random(dtype, m, k), torch.zeros(m, n, dtype=dtype, device="cuda")
    form = {"type": code, "tb": 1, "b_type": B_TYPES.index(keys["btype"]), "constant": 2 * prepared}
    copies, written = copies_of(blocks.nbytes), upload(out)
    bs = [upload(blocks)] * copies if prepared else [upload(blocks) for _ in range(copies)]
    theirs = itertools.cycle(
        [weights.to(dtype, copy=True).T for _ in range(copies_of(n * k * dtype.itemsize))]
    )
    has_int4 = keys["btype"] == "q4_0" and dtype == torch.bfloat16 and m <= 16
    return Contest(
        gemm_calls(GemmDesc(m=m, n=n, k=k, **form), upload(a), bs, written, prepared),
        lambda: torch.matmul(a, next(theirs), out=out),
        written,
        a.double() @ weights.double().T,
        out,
        copies,
        int4_calls(a, n, k) if has_int4 else None,
    )


def gemm(keys):
    m, n, k = (int(keys[key]) for key in "mnk")
    batch, ta, tb = int(keys.get("batch", 1)), int(keys.get("ta", 0)), int(keys.get("tb", 0))
    code, dtype, _ = TYPES[keys.get("type", "f32")]
    col = keys.get("layout") == "col"
    copies, prepared = copies_of(batch * n * k * dtype.itemsize), keys.get("const") == "b"
    a = random(dtype, batch, *((k, m) if ta != col else (m, k)))
    bs = [random(dtype, batch, *((n, k) if tb != col else (k, n))) for _ in range(copies)]
    out = torch.zeros(batch, *((n, m) if col else (m, n)), dtype=dtype, device="cuda")

    def factors(b):
        both = [(x.mT if flipped else x).squeeze(0) for x, flipped in ((a, ta), (b, tb))]
        return both[::-1] if col else both

    form = {"type": code, "layout": col, "ta": ta, "tb": tb, "constant": 2 * prepared}
    desc, written = GemmDesc(m=m, n=n, k=k, batch=batch, **form), upload(out)
    theirs, into = itertools.cycle([factors(b) for b in bs]), out.squeeze(0)
    return Contest(
        gemm_calls(desc, upload(a), [upload(b) for b in bs], written, prepared),
        lambda: torch.matmul(*next(theirs), out=into),
        written,
        torch.matmul(*(x.double() for x in factors(bs[0]))).reshape(out.shape),
        out,
        copies,
    )


def conv(keys):
    sizes = {key: int(keys.get(key, 1)) for key in "n c h w k r s groups".split()}
    n, channels, h, w, k, r, s, groups = sizes.values()
    stride, dilation, pad = (
        [int(x) for x in (keys.get(key, default).split("x") * 2)[:2]]
        for key, default in (("stride", "1"), ("dilation", "1"), ("pad", "0"))
    )
    code, dtype, _ = TYPES[keys.get("type", "f32")]
    nhwc, which = keys.get("layout") == "nhwc", PASSES.index(keys.get("pass", "fwd"))

    def stored(tensor):
        return tensor.permute(0, 2, 3, 1) if nhwc else tensor

    def peer(x, f, y):
        if which == 0:
            return torch.nn.functional.conv2d(x, f, None, stride, pad, dilation, groups)
        rest = None, stride, pad, dilation, False, [0, 0], groups, [which == 1, which == 2, False]
        return torch.ops.aten.convolution_backward(y, x, f, *rest)[which - 1]

    sides = [
        (size + 2 * p - d * (taps - 1) - 1) // step + 1
        for size, p, d, taps, step in zip((h, w), pad, dilation, (r, s), stride, strict=True)
    ]
    form = torch.channels_last if nhwc else torch.contiguous_format
    tensors = [
        random(dtype, *shape).contiguous(memory_format=form)
        for shape in ((n, channels, h, w), (k, channels // groups, r, s), (n, k, *sides))
    ]
    steps = dict(zip("sh sw dh dw pt pl pb pr".split(), stride + dilation + pad * 2, strict=True))
    desc = ConvDesc(**sizes, **steps, type=code, layout=nhwc, which=which)
    mine = [upload(stored(tensor)) for tensor in tensors]
    args, written = ConvArgs(x=mine[0], w=mine[1], y=mine[2]), (2, 0, 1)[which]
    with torch.backends.cudnn.flags(enabled=True, benchmark=False):
        expected = stored(peer(*(tensor.double() for tensor in tensors)))

    def ours(library):
        plan = planned(lib.clsweep_plan_conv, library, desc)
        return lambda: lib.clsweep_plan_run_conv(plan, queue, args)

    return Contest(
        ours,
        lambda: peer(*tensors),
        mine[written],
        expected,
        stored(tensors[written]),
    )


def microseconds(call, wait, calls):
    start = time.perf_counter()
    for _ in range(calls):
        call()
    wait()
    return (time.perf_counter() - start) * 1e6 / calls


def medians(sides, copies):
    """Of five rounds. A side is a call, what waits for it, and how many calls it stands for."""
    for call, wait, each in sides:  # A buffer reaches the GPU at its first use.
        microseconds(call, wait, copies // each + 2)
    counts = [int(10_000 / microseconds(call, wait, 10)) + 2 for call, wait, _ in sides]
    times = [[] for _ in sides]
    for _ in range(5):
        for (call, wait, each), count, own in zip(sides, counts, times, strict=True):
            microseconds(call, wait, 2)
            own.append(microseconds(call, wait, count) / each)
    return [statistics.median(own) for own in times]


def eager_and_replayed(call, copies):
    microseconds(call, torch.cuda.synchronize, 3)
    graph, in_graph = torch.cuda.CUDAGraph(), max(10, copies)
    with torch.cuda.graph(graph):
        for _ in range(in_graph):
            call()
    return [(call, torch.cuda.synchronize, 1), (graph.replay, torch.cuda.synchronize, in_graph)]


def measure(problem):
    """Gives the microseconds of the tuned side, the untuned side and PyTorch."""
    operation, *words = problem.split()
    keys = dict(word.split("=") for word in words)
    contest = (quantised_gemm if "btype" in keys else {"gemm": gemm, "conv": conv}[operation])(keys)
    sides, families = [], []
    for library in (None, untuned):
        call, info = contest.ours(library), Info()
        must(call())
        errors = (take(contest.output, contest.like) - contest.expected).abs()
        error = (errors.max() / contest.expected.abs().max()).item()
        lib.clsweep_plan_get_info(plans[-1], info)
        verdict = "" if error <= TYPES[keys.get("type", "f32")][2] else f" WRONG by {error:.1e}"
        if verdict:
            wrong.append(problem)
        families.append(f"{info._obj.family.decode()} {info._obj.match.decode()}{verdict}")
        sides.append((call, lambda: cl.clFinish(queue), 1))

    for call in filter(None, (contest.theirs, contest.int4)):
        sides += eager_and_replayed(call, contest.copies)
    times = medians(sides, contest.copies)
    cells = [f"{min(times[2:4]) / times[0]:5.2f}", *(f"{us:7.1f}" for us in times[:4])]
    int4 = [f"PyTorch's int4: {min(times[4:]):.1f}"] if contest.int4 else []
    print(" | ".join([*cells, *families, problem, *int4]), flush=True)
    while plans:
        lib.clsweep_plan_destroy(plans.pop())
    while buffers:
        cl.clReleaseMemObject(buffers.pop())
    return times[0], times[1], min(times[2:4])


must(lib.clsweep_create(Options(server=b"", database=b""), c.byref(untuned)))
for workload in options.workloads:
    command = [f"{options.build}/bin/clsweep", "workloads", workload, "--json"]
    print(f"{workload} on {torch.cuda.get_device_name()}")
    print("ratio | tuned µs | untuned | eager | graph | tuned by | untuned by | problem")
    rows = [measure(entry["problem"]) for entry in json.loads(subprocess.check_output(command))]
    for name, ours, theirs in (("tuned", 0, 2), ("untuned", 1, 2), ("untuned over tuned", 1, 0)):
        ratios = [row[theirs] / row[ours] for row in rows]
        mean = statistics.geometric_mean(ratios)
        print(f"{workload}, {name}: mean {mean:.3f}, lowest {min(ratios):.3f}", flush=True)
if wrong:
    sys.exit(f"These ratios do not count, since a result was wrong: {wrong[0]}")
