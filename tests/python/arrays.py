"""Arrays for the tests, and what NumPy makes of them."""

import unittest
from unittest import mock

import clsweep
import numpy as np
import pyopencl as cl
from clsweep import arrays
from numpy.lib.stride_tricks import sliding_window_view
from pyopencl.array import Array


def whole_numbers(*shape, dtype=np.float32):
    """Small enough for every type's sums to be exact."""
    return np.random.default_rng(shape).integers(-3, 4, shape).astype(dtype)


def convolved(x, filters, stride=(1, 1), padding=(0, 0, 0, 0), dilation=(1, 1), groups=1):
    top, left, bottom, right = padding
    padded = np.pad(x.astype(np.float64), ((0, 0), (0, 0), (top, bottom), (left, right)))
    reach = (np.array(filters.shape[2:]) - 1) * dilation + 1
    windows = sliding_window_view(padded, reach, (2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]
    parts = zip(np.split(windows, groups, 1), np.split(filters, groups), strict=True)
    return np.concatenate([np.einsum("nchwrs,kcrs->nkhw", *part) for part in parts], 1)


class ArrayTest(unittest.TestCase):
    """Its queue has a context of its own, as an application's has."""

    queue = cl.CommandQueue(cl.Context([clsweep.queue_for().device]))

    def on_device(self, host, view=lambda array: array, queue=None):
        """The same view that NumPy would give."""
        host = np.ascontiguousarray(host)
        queue, seen = queue or self.queue, view(host)
        data = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host.view(np.uint8))
        offset = seen.ctypes.data - host.ctypes.data
        return Array(queue, seen.shape, seen.dtype, data=data, offset=offset, strides=seen.strides)

    def fetched(self, array):
        memory = np.empty(array.base_data.size, np.uint8)
        cl.enqueue_copy(array.queue, memory, array.base_data, wait_for=array.events)
        return np.ndarray(array.shape, array.dtype, memory, array.offset, array.strides)

    def assert_equal(self, found, expected):
        found = self.fetched(found) if isinstance(found, Array) else found
        self.assertEqual(found.shape, np.shape(expected))
        np.testing.assert_array_equal(found.astype(np.float64), expected)

    def watch_copies(self):
        """Gives a mock that is called for each rearranging copy on the device."""
        spy = mock.patch.object(arrays, "copy_program", wraps=arrays.copy_program)
        return self.enterContext(spy)
