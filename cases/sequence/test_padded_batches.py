"""sequence_mask and add_position_encoding, for sequences that are padded to one length."""

import numpy as np

from optest import OpSweep, Sample


class TestSequenceMask(OpSweep):
    op_type = "sequence_mask"
    takes = {"X": "*shape", "maxlen": [-1, 1, 2, 17], "out_dtype": ["bool", "int32", "int64"]}
    samples = [
        {"X": (2, 3), "maxlen": 7, "out_dtype": "int32"},
        {"X": np.array([3, 0, 5, 1]), "maxlen": -1, "out_dtype": "int64"},
        Sample(
            {"X": np.int32([[3, 0, 5], [1, 2, 2]]), "maxlen": 7, "out_dtype": "float32"},
            dtype="float32",
        ),
        {"X": np.array([3, 0, 5, 1]), "maxlen": 2, "out_dtype": "bool"},
        {"X": np.array(3), "maxlen": 5, "out_dtype": "float64"},
        {"X": (2, 3), "maxlen": -1, "out_dtype": "int64"},
    ]
    refuses = [{"X": np.array([3, 1]), "maxlen": 0, "out_dtype": "int64"}]
    domain = (0, 7)
    prepare = {"X": np.round}
    no_gradient = ["Y"]
    undefined = {"nan": "NaN is no length"}

    def reference(lengths, maxlen, out_dtype):
        positions = np.arange(lengths.max() if maxlen < 0 else maxlen)
        return (positions < lengths[..., None]).astype(out_dtype)


class TestAddPositionEncoding(OpSweep):
    """Sines fill the first half of the features and cosines the second, at rates 1 to 1e-4."""

    op_type = "add_position_encoding"
    takes = {"X": "batch steps 2*half", "half": range(2, 33)}
    samples = [
        {"X": (3, 5, 8), "alpha": 0.75, "beta": 1.5},
        Sample({"X": (2, 7, 4), "alpha": 0.75, "beta": 1.5}, dtype="float32"),
    ]
    refuses = [{"X": (2, 3, 5), "alpha": 1.0, "beta": 1.0}]

    def reference(x, alpha, beta):
        angles = np.outer(np.arange(x.shape[1]), np.geomspace(1, 1e-4, x.shape[2] // 2))
        return alpha * x + beta * np.hstack([np.sin(angles), np.cos(angles)])
