"""dist, cdist, pdist, pairwise_distance and cosine_similarity."""

import numpy as np

from optest import OpSweep, Sample

from .matrices import FLAG, ORDERS, norm, require

NOT_NEGATIVE = [p for p in ORDERS if p >= 0]
MODES = [
    "use_mm_for_euclid_dist_if_necessary",
    "use_mm_for_euclid_dist",
    "donot_use_mm_for_euclid_dist",
]


def distances(x, y, p=2.0):
    require(x.shape[-1] == y.shape[-1], "the points have different lengths")
    return norm(x[..., None, :] - y[..., None, :, :], p, axis=-1)


class TestDist(OpSweep):
    op_type = "dist"
    takes = {"X": "~shape", "Y": "~shape", "p": ORDERS}
    samples = [
        {"X": (10, 12), "Y": (10, 12)},
        *({"X": (2, 1, 4), "Y": (3, 1), "p": p} for p in (0.0, 1.0, 2.5, np.inf, -np.inf)),
        Sample({"X": np.array(0.0), "Y": np.array(0.0), "p": 0.5}, "equal-operands-with-p-below-1"),
    ]

    def reference(x, y, p=2.0):
        return norm(x - y, p)


class TestCdist(OpSweep):
    python_api = "paddle.cdist"
    takes = {"x": "~batch m k", "y": "~batch n k", "p": NOT_NEGATIVE, "compute_mode": MODES}
    samples = [
        {"x": (2, 3, 6), "y": (2, 5, 6)},
        Sample({"x": (26, 4), "y": (3, 4)}, "enough-points-to-use-a-product"),
        {"x": (3, 4), "y": (2, 4), "compute_mode": MODES[1]},
        {"x": (2, 3, 4), "y": (1, 5, 4), "p": 1.5},
        Sample({"x": (20, 4), "y": (15, 4), "p": np.inf}, "largest-difference"),
        Sample({"x": np.zeros((1, 1)), "y": np.zeros((1, 1))}, "equal-points"),
    ]
    refuses = [{"x": (3, 4), "y": (2, 4), "p": -1.0}]

    def reference(x, y, p=2.0, compute_mode=MODES[0]):
        found = distances(x, y, p)
        is_large = max(x.shape[-2], y.shape[-2]) > 25
        by_product = p == 2 and (
            compute_mode == MODES[1] or (compute_mode == MODES[0] and is_large)
        )
        if by_product and ((found > 0) & (found < 0.05)).any():
            raise NotImplementedError("as documented, a product loses the digits of near points")
        return found


class TestPdist(OpSweep):
    python_api = "paddle.pdist"
    takes = {"x": "n k", "p": NOT_NEGATIVE}
    samples = [{"x": (10, 12)}, {"x": (4, 3), "p": 1.5}]
    refuses = [{"x": (2, 3, 4)}]

    def reference(x, p=2.0):
        return distances(x, x, p)[np.triu_indices(len(x), 1)]


class TestPairwiseDistance(OpSweep):
    python_api = "paddle.nn.functional.pairwise_distance"
    takes = {"x": "~batch:rank n", "y": "~batch:rank n", "rank": range(2)}
    takes |= {"p": ORDERS, "keepdim": FLAG, "epsilon": [0.0, 0.25]}
    samples = [
        {"x": (10, 12), "y": (10, 12), "epsilon": 0.25},
        {"x": (3, 4), "y": (4,), "p": 1.0, "epsilon": 0.0, "keepdim": True},
        {"x": (5,), "y": (5,)},
        Sample(
            {
                "x": np.array([13.96, 0.01]),
                "y": np.array([21.8, 1.54]),
                "epsilon": 0.25,
                "p": np.inf,
            },
            "largest-is-negative",
        ),
    ]

    def reference(x, y, p=2.0, epsilon=1e-6, keepdim=False):
        return norm(x - y + epsilon, p, -1, keepdim)


class TestCosineSimilarity(OpSweep):
    python_api = "paddle.nn.functional.cosine_similarity"
    takes = {"x1": "*shape", "x2": "*shape", "eps": [1e-8, 4.0]}
    samples = [
        {"x1": (10, 12), "x2": (10, 12), "axis": 1},
        Sample({"x1": (4, 5, 6), "x2": (5, 1), "axis": -2}, "broadcast-across-the-axis"),
        Sample({"x1": (3, 4), "x2": (3, 1), "axis": 1}, "broadcast-along-the-axis"),
        Sample({"x1": (8, 4), "x2": (8, 4), "eps": 4.0}, "large-epsilon"),
        Sample(
            {"x1": np.array([[0.0, 0], [3, 4]]), "x2": np.array([[1.0, 2], [2, 1]])},
            "zero-vector",
            "float32",
            no_gradient=["x1"],  # the cosine jumps there
        ),
    ]

    def reference(x, y, axis=1, eps=1e-8):
        if eps < 0:
            raise NotImplementedError("it is not said what a negative epsilon does")
        if x.ndim == y.ndim == 0:
            raise ValueError("there is no axis")
        x, y = np.broadcast_arrays(x, y)
        return (x * y).sum(axis) / np.maximum(norm(x, 2, axis) * norm(y, 2, axis), eps)
