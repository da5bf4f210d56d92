import ml_dtypes
import numpy as np

from optest import OpTest


class TestAddN(OpTest):
    """`sum` is the legacy name of `add_n`."""

    op_type = "sum"

    def add(self, terms):
        self.inputs = {"X": terms}
        exact = np.float64 if terms[0].itemsize == 2 else None
        self.outputs = {"Out": np.sum(terms, axis=0, dtype=exact).astype(terms[0].dtype)}
        self.check_output()

    def test_three_terms(self):
        self.add(list(self.rng.normal(size=(3, 10, 12))))
        self.check_grad(["X"], "Out")

    def test_one_term(self):
        self.add([self.rng.normal(size=(3, 4))])
        self.check_grad(["X"], "Out")

    def test_integers_above_2_to_the_53(self):
        self.add([np.array([2**60, -5]), np.array([1, 2**55])])

    def test_float16(self):
        self.add(list(self.rng.normal(size=(2, 3, 4)).astype(np.float16)))
        self.check_grad(["X"], "Out")

    def test_bfloat16(self):
        self.add(list(self.rng.normal(size=(2, 3, 4)).astype(ml_dtypes.bfloat16)))
        self.check_grad(["X"], "Out")
