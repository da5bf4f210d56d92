"""argmax, nonzero, searchsorted, isin and their kin: where an element is, or where it would go."""

import numpy as np

from optest import OpSweep, Sample

FLAG = [False, True]


def position(function):
    def reference(x, axis, keepdims=False, flatten=False, dtype="int64"):
        return np.asarray(function(x, None if flatten else axis, keepdims=keepdims), dtype)

    return reference


class Position(OpSweep):
    takes = {"keepdims": FLAG, "flatten": FLAG, "dtype": ["int32", "int64"]}
    samples = [
        {"X": (10, 12), "axis": 1},
        {"X": (2, 3, 4), "axis": 1, "keepdims": True, "dtype": "int32"},
        {"X": (3, 4), "axis": 0, "flatten": True},
        {"X": np.where(np.eye(3), np.nan, 1.0), "axis": 1},
        Sample({"X": (), "axis": 0, "keepdims": True, "dtype": "int32"}, "0-d-keeps-its-axes"),
    ]


class TestArgmax(Position):
    op_type = "arg_max"
    reference = position(np.argmax)


class TestArgmin(Position):
    op_type = "arg_min"
    reference = position(np.argmin)


class TestNonzero(OpSweep):
    op_type = "where_index"
    samples = [
        {"Condition": (4, 5)},
        {"Condition": np.zeros((2, 3), bool)},
        {"Condition": np.arange(24).reshape(2, 3, 4) % 5},
    ]
    prepare = {"Condition": lambda x: np.where(abs(x) < 0.5, np.zeros_like(x), x)}
    no_gradient = ["Condition"]
    reference = np.argwhere


class TestArgwhere(OpSweep):
    python_api = "paddle.argwhere"
    takes = {"input": "n *rest"}
    samples = [{"input": (4, 5)}, {"input": np.array([False, True, True])}]
    prepare = {"input": np.round}
    reference = np.argwhere


def places(sequence, values, right=False, out_int32=False):
    search = np.vectorize(
        lambda a, v: a.searchsorted(v, "right" if right else "left"),
        otypes=[np.int32 if out_int32 else np.int64],
        signature="(n),(m)->(m)",
    )
    return search(sequence, np.atleast_1d(values)).reshape(values.shape)


def in_a_row(name, sequence, values, **attrs):
    arguments = {"SortedSequence": np.float64(sequence), "Values": np.float64(values), **attrs}
    return Sample(arguments, name=name)


def sorted_without_nan(values):
    return np.sort(np.where(np.isnan(values), 0, values))


class TestSearchsorted(OpSweep):
    op_type = "searchsorted"
    takes = {"SortedSequence": "*rows n", "Values": "*rows k", "right": FLAG, "out_int32": FLAG}
    prepare = {"SortedSequence": sorted_without_nan}
    samples = [
        {"SortedSequence": (2, 3, 6), "Values": (2, 3, 4)},
        in_a_row("left-of-equal-elements", [1, 3, 3, 3, 5], np.arange(8).reshape(2, 4)),
        in_a_row("right-of-equal-elements", [1, 3, 3, 3, 5], range(7), right=True, out_int32=True),
        in_a_row("nan-and-infinity-go-last", [1, 2, 3], [np.nan, np.inf]),
        in_a_row("minus-infinity-goes-first", [1, 2, 3], [-np.inf]),
    ]
    reference = places


class TestBucketize(OpSweep):
    python_api = "paddle.bucketize"
    takes = {"x": "*shape", "sorted_sequence": "n", "right": FLAG, "out_int32": FLAG}
    prepare = {"sorted_sequence": sorted_without_nan}
    samples = [
        {"x": (3, 4), "sorted_sequence": (5,)},
        {"x": np.arange(6), "sorted_sequence": np.array([1, 3, 3]), "right": True},
        {"x": (4,), "sorted_sequence": (3,), "out_int32": True},
    ]
    refuses = [{"x": (2, 3), "sorted_sequence": (2, 3)}]

    def reference(x, sequence, **attrs):
        if (sequence[..., 1:] < sequence[..., :-1]).any():
            raise NotImplementedError("the bounds are not in order")
        return places(sequence, x, **attrs)


class TestIsin(OpSweep):
    python_api = "paddle.isin"
    takes = {"x": "*shape", "test_x": "k", "invert": FLAG}
    prepare = {"x": np.round, "test_x": np.round}
    samples = [
        {"x": (3, 4), "test_x": (3,)},
        Sample(
            {
                "x": np.array([[1, np.nan, 2], [np.inf, 0, 1]]),
                "test_x": np.array([1, np.nan, np.inf]),
            },
            name="not-finite",
        ),
        Sample(
            {
                "x": np.arange(12).reshape(3, 4) % 9,
                "test_x": np.arange(50) ** 2 % 60,
                "invert": True,
            },
            name="many-candidates",
        ),
        Sample(
            {"x": np.arange(12) * 7, "test_x": np.arange(40) * 13 % 80, "assume_unique": True},
            name="many-distinct-candidates",
        ),
    ]

    def reference(x, test_x, assume_unique=False, invert=False):
        if assume_unique and any(np.unique(each).size < each.size for each in (x, test_x)):
            raise NotImplementedError("the elements are not unique")
        return np.isin(x, test_x, invert=invert)
