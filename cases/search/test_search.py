import numpy as np

from optest import OpTest


class TestUnique(OpTest):
    op_type = "unique"

    def unique(self, x):
        self.inputs = {"X": x}
        self.attrs = {"is_sorted": True, "dtype": np.int64}
        self.outputs = {"Out": np.unique(x)}
        self.check_output()

    def test_int64(self):
        self.unique(np.array([5, 2, 5]))

    def test_float32(self):
        self.unique(self.rng.integers(-4, 5, (6, 7)).astype(np.float32) / 4)


class TestTopK(OpTest):
    op_type = "top_k_v2"

    def test_three_smallest_of_each_column(self):
        x = self.rng.normal(size=(10, 12))
        self.inputs = {"X": x}
        self.attrs = {"k": 3, "axis": 0, "largest": False}
        self.outputs = {"Out": np.sort(x, 0)[:3], "Indices": np.argsort(x, 0)[:3]}
        self.check_output()
        self.check_grad(["X"], "Out")
