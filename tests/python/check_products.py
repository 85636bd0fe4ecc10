"""matmul beside NumPy's."""

import sys
import threading
import time

import clsweep
import gguf
import numpy as np
import pyopencl as cl
import pyopencl.array
from ml_dtypes import bfloat16

from .arrays import ArrayTest, whole_numbers

# Few sizes, since each new kind of product is a compile.
M, N, K = 5, 6, 7


def swapped(array):
    return array.swapaxes(-1, -2)


class Shapes(ArrayTest):
    def test_they_follow_numpy(self):
        for a_shape, b_shape in [
            ((M, K), (K, N)),
            ((K,), (K, N)),
            ((2, M, K), (K,)),
            ((K,), (K,)),
            ((2, 3, M, K), (K, N)),
            ((2, 1, M, K), (3, K, N)),
            ((0, K), (K, N)),
            ((2, M, 0), (0, N)),
        ]:
            with self.subTest(a=a_shape, b=b_shape):
                a, b = whole_numbers(*a_shape), whole_numbers(*b_shape)
                found = clsweep.matmul(a, b)
                self.assertIs(type(found), type(a @ b))
                self.assert_equal(found, a @ b)

    def test_views_are_used_in_place(self):
        copies = self.watch_copies()
        a, b = whole_numbers(4, 12, 12), whole_numbers(4, 12, 13)
        for number, (of_a, of_b) in enumerate(
            [
                (lambda a: a[1, 2:7, 3:10], lambda b: b[2, :K, 1:7]),
                (lambda a: a[1, :K, :M].T, lambda b: b[0, :N, :K].T),
                (lambda a: a[::2, :10:2, :K], lambda b: b[1::2, :K, :N]),
                (lambda a: a[::-1, :M, :K], lambda b: b[0, :K, :N]),
                (lambda a: np.broadcast_to(a[0, :M, :K], (4, M, K)), lambda b: b[:, :K, :N]),
            ]
        ):
            with self.subTest(number):
                found = clsweep.matmul(self.on_device(a, of_a), self.on_device(b, of_b))
                self.assertIs(found.queue, self.queue)
                self.assert_equal(found, of_a(a) @ of_b(b))
                self.assert_equal(clsweep.matmul(of_a(a), of_b(b)), of_a(a) @ of_b(b))
        copies.assert_not_called()

    def test_attention_heads_are_read_and_written_in_place(self):
        copies = self.watch_copies()
        weights, values = whole_numbers(2, 3, M, K), whole_numbers(2, K, 3, N)
        out = self.on_device(np.zeros((2, M, 3, N), np.float32))
        heads = (0, 2, 1, 3)
        clsweep.matmul(
            self.on_device(weights),
            self.on_device(values).transpose(heads),
            out=out.transpose(heads),
        )
        self.assert_equal(out, (weights @ values.transpose(heads)).transpose(heads))
        copies.assert_not_called()

    def test_other_views_are_copied(self):
        copies = self.watch_copies()
        a, b = whole_numbers(M, 2 * K), whole_numbers(K, N)
        of_a, of_b = (lambda a: a[:, ::2]), (lambda b: b[::-1])
        found = clsweep.matmul(self.on_device(a, of_a), self.on_device(b, of_b))
        self.assert_equal(found, of_a(a) @ of_b(b))
        self.assertEqual(copies.call_count, 2)

    def test_any_view_takes_the_result_and_the_rest_is_untouched(self):
        a, b, bias = whole_numbers(2, M, K), whole_numbers(K, N), whole_numbers(N)
        for number, view in enumerate(
            [
                lambda c: c[:2, 1:6, 2:8],
                lambda c: swapped(c[:2, :N, :M]),
                lambda c: c[1::-1, :M, 11::-2],
                lambda c: c[:M, :N, :2].transpose(2, 0, 1),
            ]
        ):
            with self.subTest(number):
                host = whole_numbers(6, 8, 12)
                expected, out = host.copy(), self.on_device(host, view)
                view(expected)[...] = 2 * (a @ b) - view(host) + bias
                self.assertIs(clsweep.matmul(a, b, bias, out=out, alpha=2, beta=-1), out)
                whole = cl.array.Array(
                    self.queue, host.shape, host.dtype, data=out.base_data, events=out.events
                )
                self.assert_equal(whole, expected)
                clsweep.matmul(a, b, bias, out=view(host), alpha=2, beta=-1)
                self.assert_equal(host, expected)

    def test_a_warm_call_has_its_own_offsets_and_scalars(self):
        a, b = whole_numbers(3, M, K), whole_numbers(K, N)
        many, one = self.on_device(a), self.on_device(b)
        for index, alpha in [(0, 1), (1, 1), (2, 3), (0, 3)]:
            self.assert_equal(clsweep.matmul(many[index], one, alpha=alpha), alpha * a[index] @ b)

    def test_the_output_may_be_an_input(self):
        a = whole_numbers(N, N)
        square = self.on_device(a)
        clsweep.matmul(square, square, out=self.on_device(a))
        clsweep.matmul(square, square, out=square)
        self.assert_equal(square, a @ a)


class Types(ArrayTest):
    def test_floats(self):
        a, b = whole_numbers(M, K), whole_numbers(K, N)
        narrow = [np.float16, bfloat16]
        pairs = [(one, one) for one in (np.float64, *narrow)] + [(a.dtype, one) for one in narrow]
        for of_a, of_b in pairs:
            with self.subTest(a=of_a, b=of_b):
                found = clsweep.matmul(a.astype(of_a), b.astype(of_b))
                self.assertEqual(found.dtype, of_a)
                self.assert_equal(found, a @ b)
        self.assert_equal(clsweep.matmul(a, b, tf32=True), a @ b)

    def test_sums_may_be_f16(self):
        a, b = whole_numbers(M, K, dtype=np.float16), whole_numbers(K, N, dtype=np.float16)
        self.assert_equal(clsweep.matmul(a, b, sum_dtype=np.float16), a @ b)
        self.assertIn("sum=f16", clsweep.Matmul(b=b, rows=M, sum_dtype=np.float16).problem)

    def test_integers(self):
        a, b = 9 * whole_numbers(M, K, dtype=np.int8), whole_numbers(K, N, dtype=np.int8)
        sums, bias = a.astype(np.int32) @ b, whole_numbers(N, dtype=np.int32)
        self.assert_equal(clsweep.matmul(a, b, bias), sums + bias)
        self.assert_equal(clsweep.matmul(a, b, out_dtype=np.int8), sums.clip(-128, 127))
        scale, bias = whole_numbers(M, 1) / 4, whole_numbers(N)
        found = clsweep.matmul(a, b, bias, scale=scale, out=np.empty((M, N), np.float16))
        self.assert_equal(found, sums * scale + bias)

    def test_a_bias_for_each_row_and_a_slope(self):
        a, b, bias = whole_numbers(2, M, K), whole_numbers(K, N), whole_numbers(M, 1)
        sums = a @ b + bias
        found = clsweep.matmul(a, b, bias, "leaky_relu", slope=0.25)
        self.assert_equal(found, np.maximum(sums, sums / 4))

    def test_quantised_blocks_are_ggufs(self):
        a, random = whole_numbers(2, 512), np.random.default_rng(1)
        for btype in ("q8_0", "q4_0", "q5_0", "q4_k", "q6_k"):
            with self.subTest(btype):
                kind = gguf.GGMLQuantizationType[btype.upper()]
                values, size = gguf.GGML_QUANT_SIZES[kind]
                # With these bytes, every scale is a modest number.
                blocks = random.integers(0x20, 0x30, (N, 512 // values * size), np.uint8)
                expected = a @ gguf.dequantize(blocks, kind).T
                # As within a whole file, it starts in the middle of a block.
                shifted = self.on_device(
                    np.append(np.zeros(32, np.uint8), blocks), lambda file: file[32:].reshape(N, -1)
                )
                for found in (
                    clsweep.matmul(a, blocks.T, btype=btype),
                    clsweep.matmul(a, shifted.T, btype=btype),
                    clsweep.Linear(shifted, btype=btype)(a),
                ):
                    np.testing.assert_allclose(found, expected, atol=1e-4 * abs(expected).max())


class Ordering(ArrayTest):
    def test_events_are_followed_on_an_out_of_order_queue(self):
        loose = cl.CommandQueue(
            self.queue.context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
        )
        a, b = whole_numbers(N, N), whole_numbers(N + 1, N)[1:]
        layer = clsweep.Linear(b.T, queue=loose)
        late, out = (self.on_device(np.zeros_like(a), queue=loose) for _ in range(2))
        for multiply in (lambda x, out=None: clsweep.matmul(x, b, out=out), layer):
            multiply(multiply(late), out).finish()
            gate, a = cl.UserEvent(loose.context), -a
            late.add_event(
                cl.enqueue_copy(loose, late.base_data, a, wait_for=[gate], is_blocking=False)
            )
            try:
                for _ in range(20):  # More than PyOpenCL would list without waiting.
                    multiply(multiply(late), out)
                loose.flush()
                time.sleep(0.2)
                self.assertGreater(out.events[-1].command_execution_status, 0)
            finally:
                gate.set_status(cl.command_execution_status.COMPLETE)
            self.assert_equal(out, a @ b @ b)

    def test_other_threads_run_during_a_call(self):
        a, out = self.on_device(whole_numbers(N, N)), self.on_device(whole_numbers(N, N))
        clsweep.matmul(a, a, out=out)
        # A thread then runs only if this one gives up the GIL.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        start, ran = threading.Event(), []
        threading.Thread(target=lambda: ran.append(start.wait())).start()
        start.set()
        deadline = time.monotonic() + 5
        while not ran and time.monotonic() < deadline:
            clsweep.matmul(a, a, out=out)
        self.assertTrue(ran)
        out.finish()


class Mistakes(ArrayTest):
    def test_each_is_named(self):
        a, b = whole_numbers(M, K), whole_numbers(K, N)
        elsewhere = self.on_device(b, queue=clsweep.queue_for())
        frozen = np.broadcast_to(np.float32(0), (M, N))
        for changes, error, cause in [
            ({"b": b.T}, ValueError, r"a has the shape \(5, 7\) and b has \(6, 7\): their inner"),
            ({"a": np.stack([a] * 2), "b": np.stack([b] * 3)}, ValueError, "do not broadcast"),
            ({"a": a[0, 0, ...]}, ValueError, "each needs an axis"),
            ({"a": a.tolist()}, TypeError, "a is a list"),
            ({"b": None}, TypeError, "b is a NoneType"),
            ({"b": b.astype(float)}, TypeError, "a is float32 and b is float64"),
            ({"a": a.astype(int)}, TypeError, "a is int64, but must be one of float32"),
            ({"a": a.astype(">f4")}, TypeError, "byte order"),
            ({"bias": a[0]}, ValueError, r"bias has the shape \(7,\), but must have .*\(6,\)"),
            ({"bias": np.ones(N)}, TypeError, "bias is float64, but must be float32"),
            ({"out": a}, ValueError, r"out has the shape \(5, 7\), but must have \(5, 6\)"),
            ({"out": np.empty((M, N))}, TypeError, "out is float64"),
            ({"out": frozen}, ValueError, "out is read-only"),
            ({"beta": 1}, ValueError, "needs out"),
            ({"act": "rleu"}, ValueError, "rleu"),
            ({"act": "relu k=1"}, ValueError, "act is 'relu k=1'"),
            ({"scale": b[0]}, ValueError, "scale.*type=i8"),
            ({"sum_dtype": np.float16}, ValueError, "'sum' is only for type=f16"),
            ({"sum_dtype": np.int8}, TypeError, "sum_dtype is int8"),
            ({"btype": "q4_0"}, TypeError, "with btype, b is float32"),
            ({"b": np.zeros((17, N), np.uint8), "btype": "q4_0"}, ValueError, "a block has 18"),
            ({"a": self.on_device(a), "b": elsewhere}, ValueError, "b belongs to another context"),
            ({"a": self.on_device(a).with_queue(None)}, ValueError, "no array has a queue"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(error, cause):
                clsweep.matmul(**{"a": a, "b": b} | changes)
