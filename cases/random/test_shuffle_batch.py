"""shuffle_batch."""

import numpy as np

from optest import OpTest


class TestShuffleBatch(OpTest):
    op_type = "shuffle_batch"
    rows = 20

    def arrange(self, dtype):
        self.x = self.rng.normal(0, 99, (self.rows, 6)).astype(dtype)
        self.inputs = {"X": self.x, "Seed": np.array([12345])}
        order, seed = np.arange(self.rows), self.inputs["Seed"]
        self.outputs = {"Out": self.x, "ShuffleIdx": order, "SeedOut": seed}  # placeholders

    def is_permuted(self, outputs):
        """Row i of X becomes row ShuffleIdx[i] of Out."""
        destinations = outputs["ShuffleIdx"]
        np.testing.assert_array_equal(np.sort(destinations), np.arange(self.rows))
        np.testing.assert_array_equal(outputs["Out"][destinations], self.x)
        assert (destinations != np.arange(self.rows)).any(), "nothing moved"  # 1 in 2e18 by chance
        assert outputs["SeedOut"] != self.inputs["Seed"], "the next call would get the same seed"

    def shuffle(self, dtype):
        self.arrange(dtype)
        self.check_output_customized(self.is_permuted)

    def test_float64(self):
        self.shuffle(np.float64)

    def test_float32(self):
        self.shuffle(np.float32)

    def test_int64(self):
        self.shuffle(np.int64)

    def test_int32(self):
        self.shuffle(np.int32)

    def test_gradient_undoes_the_permutation(self):
        # Every run draws a new permutation, whatever the seed, so differences cannot reach it.
        def undo(cotangents, outputs):
            return cotangents["Out"][outputs["ShuffleIdx"]]

        self.arrange(np.float64)
        self.check_grad(["X"], "Out", user_defined_grads=undo)
