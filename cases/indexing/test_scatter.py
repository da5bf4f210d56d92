import numpy as np

from cases.shape.chosen import ChosenInputs
from optest import OpSweep


class TestScatter(OpSweep):
    op_type = "scatter"
    samples = [
        {"X": (10, 12), "Ids": np.array([7, 0, 7]), "Updates": (3, 12), "overwrite": False},
        {"X": (5, 2, 3), "Ids": np.int32([4, 1]), "Updates": (2, 2, 3), "overwrite": True},
        {"X": (4, 2), "Ids": np.array(3), "Updates": (2,), "overwrite": True},
    ]

    def reference(x, ids, updates, overwrite):
        """Without `overwrite`, a row becomes the sum of its updates alone."""
        if updates.shape != x[ids].shape:
            raise ValueError("the updates do not broadcast")
        x[ids] = 0
        np.add.at(x, ids, updates)
        return x


class TestScatterNdAdd(ChosenInputs):
    op_type = "scatter_nd_add"

    def reference(x, index, updates):
        np.add.at(x, tuple(np.moveaxis(index, -1, 0)), updates)
        return x

    def add(self, shape, index):
        updates = self.normal(*index.shape[:-1], *shape[index.shape[-1] :])
        self.check({"X": self.normal(*shape), "Index": index, "Updates": updates})

    def test_repeated_slices(self):
        self.add((4, 5, 6), np.array([[1, 4], [0, 0], [1, 4]]))

    def test_index_with_three_axes(self):
        self.add((3, 4), np.int32([[[2], [0]], [[2], [1]]]))

    def test_elements(self):
        self.add((3, 4), np.array([[2, 1], [0, 3]]))


class TestIndexAdd(ChosenInputs):
    op_type = "index_add"

    def reference(x, index, values, axis):
        np.add.at(np.moveaxis(x, axis, 0), index, np.moveaxis(values, axis, 0))
        return x

    def add(self, shape, index, axis):
        x = self.normal(*shape)
        values = self.normal(*x.take(index, axis).shape)
        self.check({"X": x, "Index": index, "AddValue": values}, axis=axis)

    def test_repeats(self):
        self.add((4, 5, 6), np.array([4, 0, 4]), 1)

    def test_first_axis(self):
        self.add((4, 3), np.int32([3, 1]), 0)

    def test_negative_axis(self):
        self.add((2, 4), np.array([2, 2, 0]), -1)


class TestIndexPut(ChosenInputs):
    op_type = "index_put"
    output = "out"

    def reference(x, indices, value, accumulate):
        if accumulate:
            np.add.at(x, tuple(indices), value)
        else:
            x[tuple(indices)] = value
        return x

    def put(self, shape, indices, value_shape, accumulate=False):
        inputs = {"x": self.normal(*shape), "indices": list(map(np.array, indices))}
        self.check({**inputs, "value": self.normal(*value_shape)}, accumulate=accumulate)

    def test_elements(self):
        self.put((10, 12), [[0, 9, -2], [11, -12, 3]], (3,))

    def test_repeats_accumulate(self):
        self.put((3, 4), [[1, 2, 1], [3, 0, 3]], (3,), accumulate=True)

    def test_indices_and_value_broadcast(self):
        self.put((3, 4), [[[0], [2]], [3, 0, 1]], (3,))

    def test_rows(self):
        self.put((4, 3), [[3, 1]], (2, 3))

    def test_mask(self):
        self.put((2, 3), [[[True, False, True], [False, False, True]]], (1,))


class TestPutAlongAxis(ChosenInputs):
    op_type = "put_along_axis"
    output = "Result"
    REDUCTIONS = {"add": np.sum, "mul": np.prod, "mean": np.mean, "amax": np.max, "amin": np.min}
    # The first row has one place three times, and the second has none twice.
    REPEATS = np.array([[1, 1, 3, 1], [0, 4, 2, 3]])

    def reference(x, index, values, Axis, Reduce, Include_self):
        arrivals = {}
        for source in np.ndindex(index.shape):
            target = list(source)
            target[Axis] = index[source]
            own = [x[tuple(target)]] if Include_self else []
            arrivals.setdefault(tuple(target), own).append(values[source])
        for target, terms in arrivals.items():
            x[target] = (
                terms[-1] if Reduce == "assign" else TestPutAlongAxis.REDUCTIONS[Reduce](terms)
            )
        return x

    def put(self, reduce, include_self=True, index=REPEATS, axis=1, x=None, values=None):
        inputs = {
            "Input": self.normal(2, 50) if x is None else x,
            "Index": index,
            "Value": self.normal(*index.shape) if values is None else values,
        }
        self.check(inputs, Axis=axis, Reduce=reduce, Include_self=include_self)

    def test_assign(self):
        self.put("assign", index=np.array([[49, 0, 3], [1, 2, 7]]))

    def test_assign_on_the_first_axis(self):
        self.put("assign", index=np.int32([[2, 0, 1]]), axis=0, x=self.normal(4, 3))

    def test_add(self):
        self.put("add")

    def test_add_without_self(self):
        self.put("add", include_self=False)

    def test_mul(self):
        self.put("mul")

    def test_mul_without_self(self):
        self.put("mul", include_self=False)

    def test_mul_by_zero(self):
        self.put("mul", values=np.array([[2.0, 0, 3, 4], [5, 6, 0, 7]]))

    def test_mean(self):
        self.put("mean")

    def test_mean_without_self(self):
        self.put("mean", include_self=False)

    def extreme(self, reduce, include_self):
        """Both the input and the values win somewhere."""
        x = np.array([[0.5, 2.5, 1, -1, 3], [4, 0, -2, 6, 1.5]])
        values = np.array([[1.0, 3, -4, 2], [2, 5, -3, 7]])
        self.put(reduce, include_self, x=x, values=values)

    def test_amax(self):
        self.extreme("amax", True)

    def test_amax_without_self(self):
        self.extreme("amax", False)

    def test_amin(self):
        self.extreme("amin", True)

    def test_amin_without_self(self):
        self.extreme("amin", False)
