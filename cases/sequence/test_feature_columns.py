"""Operators on some columns of a batch of features."""

import numpy as np

from optest import OpTest


class TestPartialSum(OpTest):
    op_type = "partial_sum"
    combine = staticmethod(sum)

    def columns(self, start, length, dtype=np.float64):
        tensors = list(self.rng.normal(0, 9, (3, 10, 11)).astype(dtype))
        parts = [x[:, start:][:, : None if length < 0 else length] for x in tensors]
        self.inputs = {"X": tensors}
        self.attrs = {"start_index": start, "length": length}
        self.outputs = {"Out": self.combine(parts)}
        self.check_output()

    def test_middle(self):
        self.columns(2, 5)
        self.check_grad(["X"], "Out")

    def test_to_the_end(self):
        self.columns(4, -1, np.float32)
        self.check_grad(["X"], "Out")

    def test_all_of_integers(self):
        self.columns(0, -1, np.int64)


class TestPartialConcat(TestPartialSum):
    op_type = "partial_concat"
    combine = staticmethod(np.hstack)

    def test_start_from_the_end(self):
        self.columns(-4, 3)
        self.check_grad(["X"], "Out")


class TestCvm(OpTest):
    """The first two columns count shows and clicks.

    Their "gradient" is by design the input CVM, which is how a parameter server gets the counts.
    """

    op_type = "cvm"

    def transform(self, use_cvm):
        x, counts = self.rng.uniform(0.5, 9, (10, 12)), self.rng.uniform(0.5, 9, (10, 2))
        shows, clicks = np.log1p(x[:, :2]).T
        self.inputs = {"X": x, "CVM": counts}
        self.attrs = {"use_cvm": use_cvm}
        self.outputs = {"Y": np.c_[shows, clicks - shows, x[:, 2:]] if use_cvm else x[:, 2:]}

        def counts_and_the_rest(cotangents, outputs):
            return np.c_[counts, cotangents["Y"][:, -10:]]

        self.check_output()
        self.check_grad(["X"], "Y", user_defined_grads=counts_and_the_rest)

    def test_counts_become_logarithms(self):
        self.transform(use_cvm=True)

    def test_counts_are_dropped(self):
        self.transform(use_cvm=False)
