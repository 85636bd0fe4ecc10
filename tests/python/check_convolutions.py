"""The three passes beside a direct sum."""

import clsweep
import numpy as np

from .arrays import ArrayTest, convolved, whole_numbers

GEOMETRY = {"stride": (2, 1), "padding": (1, 0, 2, 1), "dilation": (1, 2), "groups": 2}
X, FILTERS, BIAS = whole_numbers(2, 4, 7, 8), whole_numbers(6, 2, 3, 2), whole_numbers(6)
Y = convolved(X, FILTERS, **GEOMETRY)


def channels_last(array):
    return array.transpose(0, 2, 3, 1)


class Convolutions(ArrayTest):
    def test_forward_in_both_layouts(self):
        expected = np.maximum(Y + BIAS[:, None, None], 0)
        self.assert_equal(clsweep.conv2d(X, FILTERS, BIAS, act="relu", **GEOMETRY), expected)
        x, filters, bias = (array.astype(np.float16) for array in (X, FILTERS, BIAS))
        found = clsweep.conv2d(
            self.on_device(x, channels_last),
            channels_last(filters),
            bias,
            act="relu",
            layout="nhwc",
            **GEOMETRY,
        )
        self.assert_equal(found, channels_last(expected))

    def test_a_part_of_a_batch_is_used_in_place(self):
        copies, out = self.watch_copies(), self.on_device(np.ones(Y.shape, np.float32))
        clsweep.conv2d(self.on_device(X)[1:], FILTERS, out=out[:1], beta=2, **GEOMETRY)
        self.assert_equal(out, [Y[1] + 2, np.ones_like(Y[1])])
        copies.assert_not_called()

    def test_the_gradients_are_those_of_the_forward_pass(self):
        gradient = whole_numbers(*Y.shape)

        def derivative(loss, shape):
            units = np.eye(np.prod(shape)).reshape(-1, *shape)
            return np.reshape([(loss(unit) * gradient).sum() for unit in units], shape)

        self.assert_equal(
            clsweep.conv2d_backward_data(gradient, FILTERS, X.shape, bias=BIAS[:4], **GEOMETRY),
            derivative(lambda x: convolved(x, FILTERS, **GEOMETRY), X.shape) + BIAS[:4, None, None],
        )
        self.assert_equal(
            clsweep.conv2d_backward_filter(gradient, X, FILTERS.shape, **GEOMETRY),
            derivative(lambda filters: convolved(X, filters, **GEOMETRY), FILTERS.shape),
        )

    def test_mistakes_are_named(self):
        for changes, error, cause in [
            ({"x": X[0]}, ValueError, r"x has the shape \(4, 7, 8\), but must have four axes"),
            ({"groups": 1}, ValueError, "x has 4 channels, but filters has 2"),
            ({"filters": FILTERS[:5]}, ValueError, "groups=2 must divide"),
            ({"dilation": 9}, ValueError, "span 19 pixels, but the padded height is 10"),
            ({"stride": 0}, ValueError, "stride is 0"),
            ({"stride": 1.5}, TypeError, "stride is 1.5"),
            ({"padding": (1, 2, 3)}, ValueError, "padding has 3 numbers"),
            ({"layout": "chwn"}, ValueError, "layout is 'chwn'"),
            ({"bias": BIAS[:4]}, ValueError, r"bias has the shape \(4,\), but must have \(6,\)"),
            ({"x": X.astype(float)}, TypeError, "x is float64"),
            ({"filters": FILTERS.astype(np.float16)}, TypeError, "filters is float16"),
            ({"out": X}, ValueError, "out has the shape"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(error, cause):
                clsweep.conv2d(**{"x": X, "filters": FILTERS} | GEOMETRY | changes)
        with self.assertRaisesRegex(TypeError, "takes whole numbers"):
            clsweep.conv2d_backward_data(X, FILTERS, (2, 4, 7, 8.0), **GEOMETRY)
        with self.assertRaisesRegex(ValueError, "gradient has the shape"):
            clsweep.conv2d_backward_data(X, FILTERS, X.shape, **GEOMETRY)
