"""add_n, whose legacy name is `sum`."""

import numpy as np

from optest import OpSweep, Sample


class TestAddN(OpSweep):
    op_type = "sum"
    takes = {"X": "*shape"}
    samples = [
        {"X": [(10, 12), (10, 12)]},
        {"X": [(3, 4), (3, 4), (3, 4)]},
        {"X": [(3, 4)]},
        Sample(
            {"X": [np.array([2**60, -5]), np.array([1, 2**55])]},
            name="beyond-float64",
            dtype="int64",
        ),
    ]

    def reference(terms):
        return np.stack(terms).sum(0, dtype=terms[0].dtype)
