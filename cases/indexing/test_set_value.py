import numpy as np

from cases.shape.chosen import ChosenInputs


def assigned(x, value, axes, starts, ends, steps, decrease_axes=(), **_):
    key = [slice(None)] * x.ndim
    for axis, *bounds in zip(axes, starts, ends, steps, strict=True):
        key[axis] = bounds[0] if axis in decrease_axes else slice(*bounds)
    x[tuple(key)] = value
    return x


def region(axes, *slices, decrease_axes=()):
    starts, ends, steps = map(list, zip(*slices, strict=True))
    bounds = {"starts": starts, "ends": ends, "steps": steps}
    return {"axes": axes, **bounds, "decrease_axes": list(decrease_axes), "none_axes": []}


class TestSetValue(ChosenInputs):
    op_type = "set_value"

    def reference(x, values, shape, dtype, **where):
        return assigned(x, np.reshape(values, shape), **where)

    def set(self, x, values, shape, where):
        self.check({"Input": x}, values=values, shape=shape, dtype=x.dtype, **where)

    def test_scalar(self):
        self.set(self.normal(10, 12), [1.5], [1], region([0, 1], (1, 8, 3), (-5, 100, 1)))

    def test_row_backwards(self):
        self.set(self.normal(2, 6), [1.5, -2.0, 3.0], [3], region([1], (5, 0, -2)))

    def test_integers(self):
        self.set(np.arange(6).reshape(3, 2), [2**40 + 1], [1], region([0], (1, 2, 1)))


class TestSetValueWithTensor(ChosenInputs):
    op_type = "set_value_with_tensor"
    reference = assigned

    def set(self, shape, value_shape, where):
        self.check({"x": self.normal(*shape), "values": self.normal(*value_shape)}, **where)

    def test_steps(self):
        self.set((10, 12), (3, 5), region([0, 1], (1, 8, 3), (-5, 100, 1)))

    def test_backwards(self):
        self.set((2, 6), (2, 3), region([1], (5, 0, -2)))

    def test_value_broadcasts(self):
        self.set((4, 3, 2), (3, 1), region([0], (1, 3, 1)))

    def test_axis_is_dropped(self):
        self.set((2, 3, 4), (2, 4), region([1], (1, 2, 1), decrease_axes=[1]))


class TestSliceScatter(ChosenInputs):
    python_api = "paddle.slice_scatter"

    def reference(x, value, strides, **where):
        return assigned(x, value, steps=strides, **where)

    def test_two_axes(self):
        inputs = {"x": self.normal(10, 12), "value": self.normal(3, 2)}
        self.check(inputs, axes=[0, 1], starts=[1, 4], ends=[8, 12], strides=[3, 4])

    def test_value_broadcasts(self):
        inputs = {"x": self.normal(3, 4), "value": self.normal(3, 1)}
        self.check(inputs, axes=[1], starts=[0], ends=[-1], strides=[2])


class TestFillDiagonal(ChosenInputs):
    op_type = "fill_diagonal"

    def reference(x, value, offset, wrap):
        if offset:
            x[np.eye(*x.shape, offset, bool)] = value
        else:
            np.fill_diagonal(x, value, wrap)
        return x

    def fill(self, shape, offset=0, wrap=False):
        self.check({"X": self.normal(*shape)}, value=1.5, offset=offset, wrap=wrap)

    def test_above(self):
        self.fill((10, 12), offset=3)

    def test_below(self):
        self.fill((4, 4), offset=-1)

    def test_below_in_a_tall_matrix(self):
        self.fill((5, 3), offset=-1)

    def test_tall_matrix(self):
        self.fill((7, 3))

    def test_tall_matrix_wraps(self):
        self.fill((7, 3), wrap=True)

    def test_cube(self):
        self.fill((3, 3, 3), wrap=True)  # as fill_diagonal_ always has it for more than two axes


class TestFillDiagonalTensor(ChosenInputs):
    op_type = "fill_diagonal_tensor"

    def reference(x, y, offset, dim1, dim2):
        x.flat[np.arange(x.size).reshape(x.shape).diagonal(offset, dim1, dim2)] = y
        return x

    def fill(self, shape, offset, dim1, dim2):
        x = self.normal(*shape)
        inputs = {"X": x, "Y": self.normal(*x.diagonal(offset, dim1, dim2).shape)}
        self.check(inputs, offset=offset, dim1=dim1, dim2=dim2)

    def test_batch(self):
        self.fill((4, 5, 6), 1, 0, 2)
        self.check_grad(["X"], "Out")

    def test_below(self):
        self.fill((5, 3), -1, 0, 1)
