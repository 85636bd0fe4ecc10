"""Our decoders beside the gguf package's. scripts/check-weights runs it."""

import ctypes as c

# Its C++ runtime is newer than the system's, so it must be loaded first.
from support import BUILD, ProgramTest

GGML = c.CDLL(str(BUILD / "ggml/lib/libggml-base.so"))

import gguf  # noqa: E402
import numpy as np  # noqa: E402
import pyopencl as cl  # noqa: E402
from bench.c_api import B_TYPES, GemmArgs, GemmDesc, Info, Options, PrepareArgs  # noqa: E402
from huggingface_hub import hf_hub_download  # noqa: E402
from safetensors.numpy import load_file  # noqa: E402

LIBRARY = c.CDLL(str(BUILD / "lib/libclsweep.so"))
LIBRARY.clsweep_last_error.restype = c.c_char_p
MODEL = load_file(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors"))
WEIGHTS = np.vstack([MODEL[f"encoder.layer.{i}.output.dense.weight"] for i in (0, 5)])
N, K = WEIGHTS.shape


def quantised(kind):
    values, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = np.empty((N, K // values * size), np.uint8)
    pointers = (c.c_void_p(array.ctypes.data) for array in (WEIGHTS, blocks))
    GGML.ggml_quantize_chunk(int(kind), *pointers, c.c_int64(0), c.c_int64(N), c.c_int64(K), None)
    return blocks


class Decoders(ProgramTest):
    def must(self, status):
        self.assertEqual(status, 0, LIBRARY.clsweep_last_error())

    def decoded(self, name, blocks, family, rows):
        """The weights as given and as prepared, each times the identity, a few rows at a time."""
        database = self.home / f"{name}-{family}-{rows}.db"
        problem = f"gemm m={rows} n={N} k={K} btype={name} tb=1 const=b"
        self.run_program("tune", problem, "--only", family, "--evals", 1, "--db", database)
        platform = next(p for p in cl.get_platforms() if "Portable" in p.name)
        context = cl.Context(platform.get_devices())
        queue = cl.CommandQueue(context)
        found = np.empty((K, N), np.float32)
        a, b, out = (
            cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)
            for array in (np.eye(K, dtype=np.float32), blocks, found)
        )
        handle, plan, info, on = c.c_void_p(), c.c_void_p(), Info(), c.c_void_p(queue.int_ptr)
        self.must(
            LIBRARY.clsweep_create(Options(server=b"", database=bytes(database)), c.byref(handle))
        )
        desc = GemmDesc(m=rows, n=N, k=K, tb=1, constant=2, b_type=B_TYPES.index(name))
        self.must(LIBRARY.clsweep_plan_gemm(handle, on, desc, c.byref(plan)))
        self.must(LIBRARY.clsweep_plan_prepare(plan, on, PrepareArgs(operand=b.int_ptr)))
        self.must(LIBRARY.clsweep_plan_get_info(plan, info))
        self.assertEqual(info._obj.family.decode(), family)
        self.assertLessEqual(info._obj.prepared, 1.01 * blocks.nbytes)
        for operand in (b.int_ptr, None):
            cl.enqueue_fill_buffer(queue, out, np.float32("nan"), 0, out.size)
            for row in range(0, K, rows):
                args = GemmArgs(a=a.int_ptr, b=operand, c=out.int_ptr, oa=row * K, oc=row * N)
                self.must(LIBRARY.clsweep_plan_run_gemm(plan, on, args))
            cl.enqueue_copy(queue, found, out)
            yield found.T
        LIBRARY.clsweep_plan_destroy(plan)
        LIBRARY.clsweep_destroy(handle)

    def test_every_weight_is_the_same_number(self):
        for name in B_TYPES[3:]:
            kind = gguf.GGMLQuantizationType[name.upper()]
            blocks = quantised(kind)
            expected = gguf.dequantize(blocks, kind)
            self.assertLess(np.linalg.norm(expected - WEIGHTS), 0.2 * np.linalg.norm(WEIGHTS))
            for family, rows in (("cpu", 2), ("cpu", 96), ("skinny", 8), ("registers", 96)):
                with self.subTest(name, family=family, rows=rows):
                    for found in self.decoded(name, blocks, family, rows):
                        np.testing.assert_array_equal(found, expected)
