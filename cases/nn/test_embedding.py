import numpy as np

from optest import OpSweep


class TestEmbedding(OpSweep):
    op_type = "lookup_table_v2"
    repeated = np.array([[3, 0, 3], [11, 5, 3]], np.int64)
    samples = [
        {"Ids": repeated, "W": (12, 10)},
        {"Ids": repeated, "W": (12, 10), "padding_idx": 5},
        {"Ids": np.array([2, 0, 2, 1], np.int32), "W": (3, 4), "padding_idx": 0},
        {"Ids": np.array(2, np.int64), "W": (3, 4)},
    ]

    def reference(ids, table, padding_idx=-1):
        return np.where((ids == padding_idx)[..., None], np.zeros_like(table[0]), table[ids, :])
