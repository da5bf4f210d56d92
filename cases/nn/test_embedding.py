import numpy as np

from optest import OpTest


class TestEmbedding(OpTest):
    op_type = "lookup_table_v2"
    ids = np.array([[3, 0, 3], [11, 5, 3]])

    def look_up(self, padding):
        table = self.rng.normal(size=(12, 10))
        self.inputs = {"Ids": self.ids, "W": table}
        self.attrs = {"padding_idx": padding}
        self.outputs = {"Out": table[self.ids] * (self.ids != padding)[..., None]}
        self.check_output()
        self.check_grad(["W"], "Out")

    def test_repeated_ids(self):
        self.look_up(padding=-1)

    def test_padding_row_is_zero(self):
        self.look_up(padding=5)
