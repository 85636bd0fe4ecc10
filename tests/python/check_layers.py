"""Layers, whose weights are prepared."""

from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import clsweep
import numpy as np
import pyopencl as cl
from clsweep.plans import Plan
from pyopencl.tools import ImmediateAllocator, MemoryPool

from .arrays import ArrayTest, convolved, whole_numbers

WEIGHTS, BIAS = whole_numbers(6, 8), whole_numbers(6)


class Layers(ArrayTest):
    def setUp(self):
        spy = mock.patch.object(Plan, "prepare", autospec=True, side_effect=Plan.prepare)
        self.prepare = self.enterContext(spy)

    def test_declared_rows_share_one_preparation(self):
        layer = clsweep.Linear(self.on_device(WEIGHTS), BIAS, "relu", rows=(1, 6))
        self.assertEqual(self.prepare.call_count, 1)
        for shape in [(6, 8), (8,), (2, 2, 8), (2, 1, 8)]:
            for x in (whole_numbers(*shape), -whole_numbers(*shape)):  # The second call is warm.
                expected = np.maximum(x @ WEIGHTS.T + BIAS, 0)
                self.assert_equal(layer(self.on_device(x)), expected)
                self.assert_equal(layer(x), expected)
        self.assertEqual(self.prepare.call_count, 1)
        self.assertEqual(
            clsweep.best(layer.problem).problem,
            "gemm m=1..6 n=6 k=8 tb=1 bias=1 act=relu const=b",
        )

    def test_rows_may_grow(self):
        layer = clsweep.Linear(np.asfortranarray(WEIGHTS))
        self.assertIsNone(layer.problem)
        for rows in range(2, 17):
            x = whole_numbers(rows, 8)
            self.assert_equal(layer(x), x @ WEIGHTS.T)
        self.assertEqual(self.prepare.call_count, 4)
        self.assertIn("m=2..16 ", layer.problem)

    def test_warm_calls_follow_views_and_beta(self):
        layer, host = clsweep.Linear(WEIGHTS, queue=self.queue), whole_numbers(4, 8, 8)
        for view in [
            lambda x: x[0, :4],
            lambda x: x[1, 4:],
            lambda x: x[:, 0],
            lambda x: x[0, :, :4].T,
            lambda x: x[::2, :2],
        ]:
            x, product = self.on_device(host, view), view(host) @ WEIGHTS.T
            out = self.on_device(np.ones_like(product))
            for beta, times in [(0, 1), (1, 2), (1, 3), (0, 1)]:
                self.assertIs(layer(x, out, beta=beta), out)
                self.assert_equal(out, times * product)
        x = self.on_device(host[0])
        layer(x, self.on_device(host[0])[:, :6])
        self.assert_equal(layer(x, x[:, :6]), host[0] @ WEIGHTS.T)

    def test_other_types(self):
        x = whole_numbers(3, 8)
        halves = clsweep.Linear(WEIGHTS.astype(np.float16), dtype=np.float32)
        self.assert_equal(halves(x), x @ WEIGHTS.T)
        scaled = clsweep.Linear(WEIGHTS.astype(np.int8), BIAS, scale=BIAS / 2, out_dtype=np.float32)
        self.assert_equal(scaled(x.astype(np.int8)), x @ WEIGHTS.T * BIAS / 2 + BIAS)

    def test_the_left_factor_may_be_the_constant(self):
        layer = clsweep.Matmul(a=WEIGHTS, bias=BIAS[:, None], columns=(4, 5), queue=self.queue)
        self.assertIn("const=a", layer.problem)
        for x in (whole_numbers(8, 5), whole_numbers(2, 8, 4), whole_numbers(5, 8).T):
            for _ in range(2):
                self.assert_equal(layer(self.on_device(x)), WEIGHTS @ x + BIAS[:, None])
            self.assert_equal(layer(x), WEIGHTS @ x + BIAS[:, None])
        self.assertEqual(self.prepare.call_count, 1)

    def test_the_constant_may_be_a_stack_of_matrices(self):
        stack = whole_numbers(3, 8, 8)
        right, left = clsweep.Matmul(b=stack), clsweep.Matmul(a=stack.swapaxes(1, 2))
        many = whole_numbers(2, 3, 8, 8)
        for x in (many[0], many[0, 0], many):
            self.assert_equal(right(x), x @ stack)
            self.assert_equal(left(x), stack.swapaxes(1, 2) @ x)
        backwards = self.on_device(many, lambda x: x[:, ::-1], clsweep.queue_for())
        self.assert_equal(right(backwards), many[:, ::-1] @ stack)
        self.assertEqual(self.prepare.call_count, 2)

    def test_weights_may_be_replaced(self):
        layer, x = clsweep.Linear(WEIGHTS, queue=self.queue), whole_numbers(4, 8)
        on_device = self.on_device(x)
        for weights in (-WEIGHTS, self.on_device(2 * WEIGHTS), np.asfortranarray(3 * WEIGHTS)):
            layer.set_weights(weights)
            values = weights if isinstance(weights, np.ndarray) else weights.get()
            self.assert_equal(layer(on_device), x @ values.T)
        layer.set_weights(WEIGHTS)
        layer.warm_up()
        preparations = self.prepare.call_count
        self.assert_equal(layer(on_device), x @ WEIGHTS.T)
        self.assertEqual(self.prepare.call_count, preparations)

    def test_the_copy_may_lie_in_the_callers_memory(self):
        pool, x = MemoryPool(ImmediateAllocator(self.queue)), whole_numbers(4, 8)
        layer = clsweep.Linear(WEIGHTS, allocator=pool, queue=self.queue)
        self.assertIsNone(layer.info)
        self.assert_equal(layer(x), x @ WEIGHTS.T)
        self.assertEqual(pool.active_bytes, layer.info.prepared_bytes)
        del layer
        self.prepare.reset_mock()
        self.assertEqual(pool.active_blocks, 0)

    def test_scratch_memory_may_be_limited_or_given(self):
        x, filters = whole_numbers(1, 128, 16, 16), whole_numbers(128, 128, 3, 3)
        expected, sizes = convolved(x, filters, padding=(1,) * 4), {"height": 16, "width": 16}
        sparing = clsweep.Conv2d(filters, padding=1, scratch_limit=0, **sizes)
        self.assertEqual(sparing.info.scratch_bytes, 0)
        self.assert_equal(sparing(x), expected)

        layer = clsweep.Conv2d(filters, padding=1, queue=self.queue, **sizes)
        self.assertGreater(layer.info.scratch_bytes, 0)
        for _ in range(2):  # The second call is warm.
            scratch = self.on_device(np.zeros(layer.info.scratch_bytes, np.uint8))
            found = layer(self.on_device(x), scratch=scratch.data)
            np.testing.assert_allclose(found.get(), expected, atol=0.1)
            self.assertTrue(scratch.get().any())
        tiny = cl.Buffer(self.queue.context, cl.mem_flags.READ_WRITE, 4)
        with self.assertRaisesRegex(clsweep.InputError, "scratch"):
            layer(self.on_device(x), scratch=tiny)
        self.assert_equal(
            clsweep.conv2d(self.on_device(x), filters, padding=1, scratch=tiny), expected
        )

    def test_a_transposed_convolution_spreads_each_pixel(self):
        filters, bias = whole_numbers(4, 3, 3, 3), BIAS[:3]
        layer = clsweep.ConvTranspose2d(
            filters, bias, stride=2, padding=1, output_padding=(1, 0), height=(3, 4), width=5
        )
        self.assertRegex(layer.problem, "h=6..8 w=9 .*bwd-data.* const=filter")
        for height in (4, 3):
            x = whole_numbers(1, 4, height, 5)
            spread = np.zeros((1, 3, 2 * height + 1, 11))
            for r, s in np.ndindex(3, 3):
                taps = np.einsum("nkhw,kc->nchw", x, filters[:, :, r, s])
                spread[:, :, r : r + 2 * height : 2, s : s + 10 : 2] += taps
            on_device = self.on_device(x, queue=clsweep.queue_for())
            for given in (x, on_device, on_device):
                self.assert_equal(layer(given), spread[:, :, 1:, 1:-1] + bias[:, None, None])
        self.assertEqual(self.prepare.call_count, 1)

    def test_threads_share_a_layer(self):
        layer = clsweep.Linear(WEIGHTS, queue=self.queue)

        def work(rows):
            x, queue = whole_numbers(rows, 8), cl.CommandQueue(self.queue.context)
            for factor in range(20):
                found = layer(self.on_device(factor * x, queue=queue))
                self.assert_equal(found, factor * x @ WEIGHTS.T)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(1, 9)))

    def test_a_convolution_takes_images_of_many_sizes(self):
        filters = whole_numbers(6, 3, 3, 3)
        layer = clsweep.Conv2d(
            self.on_device(filters),
            BIAS,
            padding=1,
            batch=2,
            height=(7, 8),
            width=8,
            winograd=False,
        )
        for n, h, preparations in [(2, 8, 1), (1, 7, 1), (1, 7, 1), (1, 9, 2)]:
            x = whole_numbers(n, 3, h, 8)
            expected = convolved(x, filters, padding=(1,) * 4) + BIAS[:, None, None]
            self.assert_equal(layer(self.on_device(x)), expected)
            self.assertEqual(self.prepare.call_count, preparations)

    def test_mistakes_are_named(self):
        layer, x = clsweep.Linear(WEIGHTS, queue=self.queue), whole_numbers(4, 8)
        layer(self.on_device(x))
        taps = whole_numbers(4, 3, 3, 3)
        transposed = clsweep.ConvTranspose2d(taps, padding=2)
        for call, error, cause in [
            (lambda: layer(x.T), ValueError, r"x has the shape \(8, 4\) .* k by n, \(8, 6\)"),
            (lambda: layer(self.on_device(x).view(np.int32)), TypeError, "x is int32"),
            (lambda: layer(self.on_device(x, queue=clsweep.queue_for())), ValueError, "context"),
            (lambda: layer(self.on_device(x), beta=1), ValueError, "needs out"),
            (lambda: clsweep.Linear(BIAS), ValueError, "must have two axes"),
            (lambda: clsweep.Linear(WEIGHTS[:0]), ValueError, "empty"),
            (lambda: clsweep.Linear(WEIGHTS, x[0]), ValueError, "bias has the shape"),
            (lambda: clsweep.Linear(WEIGHTS, rows=(4, 2)), ValueError, r"rows is \(4, 2\)"),
            (lambda: clsweep.Linear(WEIGHTS, rows=range(9)), TypeError, "rows is range"),
            (lambda: clsweep.Linear(WEIGHTS, rows=4, scratch_limit=-1), ValueError, "is -1"),
            (lambda: layer(self.on_device(x), scratch=x), TypeError, "scratch is a ndarray"),
            (lambda: layer.set_weights(WEIGHTS.T), ValueError, r"must have \(6, 8\)"),
            (lambda: clsweep.Matmul(WEIGHTS, WEIGHTS), ValueError, "either a or b"),
            (lambda: clsweep.Matmul(a=WEIGHTS, rows=4), ValueError, "declare columns"),
            (lambda: clsweep.Matmul(a=WEIGHTS, bias=BIAS), ValueError, r"must have \(6, 1\)"),
            (lambda: clsweep.ConvTranspose2d(taps, output_padding=1), ValueError, "the stride"),
            (lambda: transposed(whole_numbers(1, 4, 2, 2)), ValueError, "leaves nothing"),
            (lambda: transposed(whole_numbers(1, 3, 5, 5)), ValueError, "x has the shape"),
            (lambda: clsweep.Conv2d(WEIGHTS), ValueError, "must have four axes"),
            (lambda: clsweep.Conv2d(x[None, None], height=9), ValueError, "height and width"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(error, cause):
                call()
