"""eye, tril_indices and triu_indices: patterns that are made from sizes alone."""

import numpy as np

from optest import OpSweep, Sample


class TestEye(OpSweep):
    op_type = "eye"
    takes = {"num_rows": range(20), "num_columns": range(20), "dtype": np.dtype}
    samples = [
        {"num_rows": 3, "num_columns": 5},
        {"num_rows": 5, "num_columns": 2},
        {"num_rows": 0, "num_columns": 3},
        Sample({"num_rows": 4, "num_columns": -1}, "square-by-default"),
    ]
    refuses = [{"num_rows": -2, "num_columns": 3}]

    def reference(num_rows, num_columns, dtype):
        return np.eye(num_rows, num_rows if num_columns == -1 else num_columns, dtype=dtype)


def triangles(rows, columns):
    """The last two offsets lie outside the matrix."""
    sizes = [(4, 4, 0), (3, 6, 2), (6, 3, -2), (3, 4, 6), (3, 4, -6)]
    return [dict(zip((rows, columns, "offset"), each, strict=True)) for each in sizes]


class TestTrilIndices(OpSweep):
    op_type = "tril_indices"
    takes = {"rows": range(12), "cols": range(12), "offset": range(-12, 13), "dtype": np.dtype}
    samples = [*triangles("rows", "cols"), Sample({"rows": 0, "cols": 1, "offset": 1}, "no-rows")]

    def reference(rows, cols, offset, dtype):
        return np.array(np.tril_indices(rows, offset, cols), dtype)


class TestTriuIndices(OpSweep):
    op_type = "triu_indices"
    takes = {"row": range(12), "col": range(12), "offset": range(-12, 13), "dtype": np.dtype}
    samples = triangles("row", "col")

    def reference(row, col, offset, dtype):
        return np.array(np.triu_indices(row, offset, col), dtype)
