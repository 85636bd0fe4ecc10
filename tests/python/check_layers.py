"""Linear and Conv2d."""

from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import clsweep
import numpy as np
import pyopencl as cl
from clsweep.plans import Plan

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
        for call, error, cause in [
            (lambda: layer(x.T), ValueError, r"x has the shape \(8, 4\) and weights has \(6, 8\)"),
            (lambda: layer(self.on_device(x).view(np.int32)), TypeError, "x is int32"),
            (lambda: layer(self.on_device(x, queue=clsweep.queue_for())), ValueError, "context"),
            (lambda: layer(self.on_device(x), beta=1), ValueError, "needs out"),
            (lambda: clsweep.Linear(BIAS), ValueError, "must have two axes"),
            (lambda: clsweep.Linear(WEIGHTS[:0]), ValueError, "empty"),
            (lambda: clsweep.Linear(WEIGHTS, x[0]), ValueError, "bias has the shape"),
            (lambda: clsweep.Linear(WEIGHTS, rows=(4, 2)), ValueError, r"rows is \(4, 2\)"),
            (lambda: clsweep.Linear(WEIGHTS, rows=range(9)), TypeError, "rows is range"),
            (lambda: clsweep.Conv2d(WEIGHTS), ValueError, "must have four axes"),
            (lambda: clsweep.Conv2d(x[None, None], height=9), ValueError, "height and width"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(error, cause):
                call()
