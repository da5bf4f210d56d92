"""Operators that return elements and their indices. Of equal elements, any index is right."""

import numpy as np

from optest import OpTest


class Picking(OpTest):
    names = ("X", "Out", "Indices")

    def pick(self, x, values, **attrs):
        source, result, index = self.names
        axis = attrs["axis"]
        self.inputs = {source: x}
        self.attrs = attrs
        self.outputs = {result: values, index: np.zeros(values.shape, attrs.get("dtype", "int64"))}

        def checker(outputs):
            for name, stated in self.outputs.items():
                assert outputs[name].dtype == stated.dtype, f"{name} is {outputs[name].dtype}"
                assert outputs[name].shape == stated.shape, (
                    f"{name} has shape {outputs[name].shape}"
                )
            assert np.array_equal(outputs[result], values, equal_nan=True), "the values differ"
            indices = outputs[index]
            indices = np.expand_dims(indices, axis) if indices.ndim < x.ndim else indices
            assert ((indices >= 0) & (indices < x.shape[axis])).all(), "an index is out of range"
            picked = np.take_along_axis(x, indices, axis).reshape(values.shape)
            assert np.array_equal(picked, values, equal_nan=True), "an index is of another value"
            assert self.allows(np.moveaxis(indices, axis, -1)), "the indices do not fit together"

        self.check_output_customized(checker)

    def allows(self, indices):
        """No element is picked twice."""
        return np.diff(np.sort(indices)).all()

    def differentiate(self):
        self.check_grad([self.names[0]], self.names[1])


class AlongAnAxis:
    """`along(x, axis)` checks the operator with its plainest attributes."""

    def test_last_axis(self):
        self.along(self.rng.normal(size=(10, 12)), -1)
        self.differentiate()

    def test_inner_axis(self):
        self.along(self.rng.normal(size=(2, 5, 3)).astype(np.float32), 1)
        self.differentiate()

    def test_ties(self):
        self.along(2**60 + self.rng.integers(3, size=(20, 4)), 0)

    def test_nan_and_infinities(self):
        row = [1, np.nan, -np.inf, 2, np.inf]
        self.along(np.array([np.roll(row, shift) for shift in range(5)]), 1)


class TestArgsort(AlongAnAxis, Picking):
    op_type = "argsort"

    def along(self, x, axis):
        self.pick(x, np.sort(x, axis), axis=axis)

    def test_descending(self):
        x = self.rng.normal(size=(5, 2, 3))
        self.pick(x, -np.sort(-x, 0), axis=0, descending=True)
        self.differentiate()

    def stable(self, descending):
        self.since = "3.0"
        x = self.rng.integers(4, size=(3, 40)).astype(np.float64)
        order = np.argsort(-x if descending else x, kind="stable")
        self.inputs = {"X": x}
        self.attrs = {"stable": True, "descending": descending}
        self.outputs = {"Out": np.take_along_axis(x, order, -1), "Indices": order}
        self.check_output()

    def test_stable(self):
        self.stable(descending=False)

    def test_stable_descending(self):
        self.stable(descending=True)


class TestTopK(AlongAnAxis, Picking):
    op_type = "top_k_v2"

    def along(self, x, axis):
        self.pick(x, np.sort(x, axis).take([-1, -2, -3], axis), k=3, axis=axis)

    def test_three_smallest_of_each_column(self):
        x = self.rng.normal(size=(10, 12))
        self.pick(x, np.sort(x, 0)[:3], k=3, axis=0, largest=False)
        self.differentiate()

    def test_few_of_many(self):
        self.along(self.rng.normal(size=300), 0)

    def test_k_as_an_input(self):
        x = self.rng.normal(size=(3, 4))
        self.inputs = {"X": x, "K": np.array([4], np.int32)}
        self.outputs = {"Out": -np.sort(-x), "Indices": np.argsort(-x)}
        self.check_output()
        self.differentiate()


class TestKthvalue(AlongAnAxis, Picking):
    op_type = "kthvalue"

    def along(self, x, axis):
        self.pick(x, np.sort(x, axis).take(1, axis), k=2, axis=axis)

    def test_largest_with_the_axis_kept(self):
        x = self.rng.normal(size=(4, 3))
        self.pick(x, x.max(0, keepdims=True), k=4, axis=0, keepdim=True)
        self.differentiate()


class TestMode(Picking):
    op_type = "mode"

    def rows(self, count, dtype):
        """Rows of six, in which one value comes three times and another twice, and the modes."""
        values = np.array([self.rng.permutation(9)[:3] - 4 for _ in range(count)], dtype)
        return self.rng.permuted(values[:, [0, 0, 0, 1, 1, 2]], axis=1), values[:, 0]

    def differentiate(self):
        """Differences would break the tie. The gradient goes to the index that came back."""
        x, axis = self.inputs["X"], self.attrs["axis"]

        def gradient(seeds, outputs):
            kept = np.take(x, [0], axis).shape
            indices, result = outputs["Indices"].reshape(kept), np.zeros_like(x)
            np.put_along_axis(result, indices, seeds["Out"].reshape(kept), axis)
            return [result]

        self.check_grad(["X"], "Out", user_defined_grads=gradient)

    def test_last_axis(self):
        self.pick(*self.rows(20, np.float64), axis=-1)
        self.differentiate()

    def test_first_axis_kept(self):
        x, modes = self.rows(4, np.float32)
        self.pick(x.T.copy(), modes[None], axis=0, keepdim=True)
        self.differentiate()

    def test_inner_axis_of_integers(self):
        x, modes = self.rows(8, np.int64)
        self.pick(x.reshape(2, 4, 6).swapaxes(1, 2).copy(), modes.reshape(2, 4), axis=1)


class RunningExtreme(AlongAnAxis):
    names = ("x", "out", "indices")

    def along(self, x, axis, **attrs):
        self.pick(x, self.extreme.accumulate(x, axis), axis=axis, **attrs)

    def allows(self, indices):
        """No index looks ahead."""
        return (indices <= np.arange(indices.shape[-1])).all()

    def test_int32_indices(self):
        self.along(self.rng.normal(size=(4, 3)), 0, dtype="int32")
        self.differentiate()


class TestCummax(RunningExtreme, Picking):
    op_type = "cummax"
    extreme = np.maximum


class TestCummin(RunningExtreme, Picking):
    op_type = "cummin"
    extreme = np.minimum
