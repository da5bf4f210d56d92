"""scatter, index_add, index_put, put_along_axis and the other operators that write at indices."""

import numpy as np
import paddle

from optest import Axis, Input, OpSweep, Sample

FLAG = [False, True]
AT_POINTS = Input("*k depth", below="*indexed")


def require_one_writer(targets):
    if len(np.unique(targets)) < np.size(targets):
        raise NotImplementedError("any of the values for one place may win")


def scattered(x, ids, updates, overwrite):
    """Without `overwrite`, a row becomes the sum of its updates alone. Spare ones are left."""
    updates = updates[: len(ids)] if ids.ndim and updates.ndim else updates
    if updates.shape != x[ids].shape:
        raise ValueError("the updates do not broadcast")
    if overwrite:
        require_one_writer(ids)
    x[ids] = 0
    np.add.at(x, ids, updates)
    return x


class TestScatter(OpSweep):
    op_type = "scatter"
    takes = {
        "X": "n *row",
        "Ids": Input("*k:rank", below="n"),
        "Updates": "*k:rank *row",
        "rank": range(2),
        "overwrite": FLAG,
    }
    samples = [
        {"X": (10, 12), "Ids": np.array([7, 0, 7]), "Updates": (3, 12), "overwrite": False},
        {"X": (5, 2, 3), "Ids": np.int32([4, 1]), "Updates": (2, 2, 3), "overwrite": True},
        {"X": (4, 2), "Ids": np.array(3), "Updates": (2,), "overwrite": True},
    ]
    reference = scattered


class TestScatterWithAColumn(OpSweep):
    """An index that is a column counts as a vector."""

    op_type = "scatter"
    takes = {"X": "n *row", "Ids": Input("k 1", below="n", distinct=True), "Updates": "k *row"}
    samples = [{"X": (5, 3), "Ids": (2, 1), "Updates": (2, 3), "overwrite": each} for each in FLAG]
    edges = False

    def reference(x, ids, updates, overwrite):
        return scattered(x, ids[:, 0], updates, overwrite)


class TestScatterFunction(OpSweep):
    python_api = "paddle.scatter"
    takes = {"x": "n *row", "index": Input("k", below="n"), "updates": "k *row"}
    samples = [
        {"x": (10, 12), "index": (3,), "updates": (3, 12), "overwrite": False},
        {"x": (5, 2), "index": np.int32([4, 1]), "updates": (2, 2), "overwrite": True},
    ]
    reference = scattered


def added_at_points(x, index, updates):
    if not index.shape[-1]:  # each point is the whole of x
        return (x + updates.reshape(-1, *x.shape).sum(0)).astype(x.dtype)
    np.add.at(x, tuple(np.moveaxis(index, -1, 0)), updates)
    return x


class TestScatterNdAdd(OpSweep):
    op_type = "scatter_nd_add"
    takes = {"X": "*indexed:depth *rest", "Index": AT_POINTS, "Updates": "*k *rest"}
    samples = [
        {"X": (4, 5, 6), "Index": (3, 2), "Updates": (3, 6)},
        {"X": (3, 4), "Index": np.int32([[[2], [0]], [[2], [1]]]), "Updates": (2, 2, 4)},
        {"X": (3, 4), "Index": np.array([[2, 1], [0, 3]]), "Updates": (2,)},
    ]
    reference = added_at_points


class TestScatterNd(OpSweep):
    python_api = "paddle.scatter_nd"
    takes = {"index": Input("*k 1", below="shape[0]"), "updates": "*k 25"}
    samples = [
        {"index": np.array([[2], [0], [2], [1]]), "updates": (4, 25), "shape": [4, 25]},
        {"index": np.int32([[2, 1], [0, 3]]), "updates": (2,), "shape": [3, 4]},
    ]

    def reference(index, updates, shape):
        return added_at_points(np.zeros(shape), index, updates)


class TestIndexAdd(OpSweep):
    op_type = "index_add"
    takes = {
        "X": "*before:axis n *after",
        "Index": Input("k", below="n"),
        "AddValue": "*before:axis k *after",
    }
    samples = [
        {"X": (4, 5, 6), "Index": (3,), "AddValue": (4, 3, 6), "axis": 1},
        {"X": (4, 3), "Index": np.int32([3, 1]), "AddValue": (2, 3), "axis": 0},
        {"X": (2, 4), "Index": np.array([2, 2, 0]), "AddValue": (2, 3), "axis": -1},
    ]

    def reference(x, index, values, axis):
        np.add.at(np.moveaxis(x, axis, 0), index, np.moveaxis(values, axis, 0))
        return x


class TestIndexFill(OpSweep):
    python_api = paddle.index_fill
    takes = {"x": "*before:axis n *after", "index": Input("k", below="n"), "value": np.number}
    samples = [
        {"x": (2, 3), "index": np.array([0]), "axis": 1, "value": -1.0},
        {"x": (4, 5, 6), "index": np.array([3, 1]), "axis": 1, "value": 0.5},
    ]

    def reference(x, index, axis, value):
        np.moveaxis(x, axis, 0)[index] = value
        return x


def put(name, shape, indices, value, accumulate=False):
    arguments = {"x": shape, "indices": list(map(np.array, indices)), "value": value}
    return Sample({**arguments, "accumulate": accumulate}, name=name)


class TestIndexPut(OpSweep):
    op_type = "index_put"
    takes = {
        "x": "n *rest",
        "indices": Input("k", below="n", distinct=True),
        "value": "k *rest",
        "accumulate": FLAG,
    }
    samples = [
        put("rows", (4, 3), [[3, 1]], (2, 3)),
        put("elements", (10, 12), [[0, 9, -2], [11, -12, 3]], (3,)),
        put("repeats-accumulate", (3, 4), [[1, 2, 1], [3, 0, 3]], (3,), accumulate=True),
        put("indices-and-value-broadcast", (3, 4), [[[0], [2]], [3, 0, 1]], (3,)),
        put("mask", (2, 3), [[[True, False, True], [False, False, True]]], (1,)),
    ]

    def reference(x, indices, value, accumulate):
        if accumulate:
            np.add.at(x, tuple(indices), value)
        else:
            require_one_writer(np.arange(x.size).reshape(x.shape)[tuple(indices)])
            x[tuple(indices)] = value
        return x


REDUCTIONS = {"add": np.sum, "mul": np.prod, "mean": np.mean, "amax": np.max, "amin": np.min}
# The first row has one place three times, and the second has none twice.
REPEATS = np.array([[1, 1, 3, 1], [0, 4, 2, 3]])
# With these, both the input and the values are the extreme somewhere.
RIVALS = {
    "x": np.array([[0.5, 2.5, 1, -1, 3], [4, 0, -2, 6, 1.5]]),
    "values": np.array([[1.0, 3, -4, 2], [2, 5, -3, 7]]),
}


def put_along(x, index, values, axis, reduce, include_self=True):
    arrivals = {}
    if not x.ndim == index.ndim == values.ndim:
        raise NotImplementedError("only the function broadcasts")
    np.moveaxis(x, axis, 0)  # it refuses a wrong axis, even if there is no index
    for source in np.ndindex(index.shape):
        target = list(source)
        target[axis] = index[source]
        own = [x[tuple(target)]] if include_self and reduce != "assign" else []
        arrivals.setdefault(tuple(target), own).append(values[source])
    for target, terms in arrivals.items():
        if reduce == "assign":
            require_one_writer([0] * len(terms))
        is_integer_mean = reduce == "mean" and x.dtype.kind in "iu"
        if is_integer_mean and np.sum(terms, dtype=x.dtype) != sum(map(int, terms)):
            raise NotImplementedError("the sum overflows")
        if is_integer_mean and sum(terms) < 0 and sum(terms) % len(terms):
            raise NotImplementedError("Paddle 3 rounds a negative mean down, and Paddle 2 up")
        x[target] = REDUCTIONS.get(reduce, np.sum)(terms).astype(x.dtype)
    return x


def along(name, reduce, include_self=True, x=(2, 5), index=REPEATS, values=(2, 4), axis=1):
    attrs = {"Axis": axis, "Reduce": reduce, "Include_self": include_self}
    return Sample({"Input": x, "Index": index, "Value": values, **attrs}, name=name)


class TestPutAlongAxis(OpSweep):
    op_type = "put_along_axis"
    takes = {
        "Input": "*before:Axis n *after",
        "Index": Input("*before:Axis k *after", below="n"),
        "Value": "*before:Axis k *after",
        "Axis": Axis(),
        "Reduce": ["assign", *REDUCTIONS],
        "Include_self": FLAG,
    }
    samples = [
        along("add", "add", x=(2, 50)),
        along(
            "assign", "assign", x=(2, 50), index=np.array([[49, 0, 3], [1, 2, 7]]), values=(2, 3)
        ),
        along("first-axis", "assign", x=(4, 3), index=np.int32([[2, 0, 1]]), values=(1, 3), axis=0),
        along("mul", "mul"),
        along("mul-by-zero", "mul", values=np.array([[2.0, 0, 3, 4], [5, 6, 0, 7]])),
        along("mean", "mean"),
        along("amax", "amax", **RIVALS),
        along("amin", "amin", **RIVALS),
        *(along(f"{each}-without-self", each, False) for each in ("add", "mul", "mean")),
        *(along(f"{each}-without-self", each, False, **RIVALS) for each in ("amax", "amin")),
        Sample(
            {"Input": np.zeros(1), "Index": np.array([0]), "Value": np.array([np.nan]), "Axis": 0}
            | {"Reduce": "amax", "Include_self": True},
            "amax-of-nan",
            no_gradient=["Input", "Value"],
        ),
        along("narrower-index", "add", x=(3, 5, 2), index=REPEATS[..., None], values=(2, 4, 1)),
    ]

    def reference(x, index, values, Axis, Reduce, Include_self):
        return put_along(x, index, values, Axis, Reduce, Include_self)


class TestPutAlongAxisWithRivals(OpSweep):
    """Any of the values for one place may win. The gradient must go to the one that did."""

    op_type = "put_along_axis"
    takes = TestPutAlongAxis.takes | {"Reduce": ["assign"]}
    samples = [along("repeated-index", "assign"), along("narrower-index", "assign", x=(3, 5))]
    dtypes, edges = ["float32", "float64", "int32", "int64"], False

    def reference(x, index, values, Axis, **_):
        return put_along(x, index, values, Axis, "amax", include_self=False)

    def judge_outputs(outputs, expected, x, index, values, Axis, **_):
        out = outputs["Result"]
        sources = np.indices(index.shape)
        places = tuple(index if at == Axis % x.ndim else each for at, each in enumerate(sources))
        is_right = (out == x) | ((out != out) & (x != x))
        is_right[places] = False
        got, written = out[places], values[tuple(sources)]
        np.logical_or.at(is_right, places, (got == written) | ((got != got) & (written != written)))
        assert is_right.all(), "a place holds none of the values that it may hold"


ALONG_DIM = {
    "input": "*before:dim n *after",
    "index": Input("*before:dim k *after", below="n"),
    "src": "*before:dim k *after",
}


class TestScatterAdd(OpSweep):
    python_api = "paddle.scatter_add"
    takes = ALONG_DIM
    samples = [
        {"input": (4, 25), "index": (3, 25), "src": (3, 25), "dim": 0},
        Sample({"input": (3, 5), "index": REPEATS, "src": (3, 6), "dim": 1}, name="smaller-index"),
    ]

    def reference(x, index, src, dim):
        return put_along(x, index, src, dim, "add")


class TestScatterReduce(OpSweep):
    python_api = "paddle.scatter_reduce"
    takes = {**ALONG_DIM, "reduce": ["sum", "prod", "mean", "amax", "amin"], "include_self": FLAG}
    small = {"input": (2, 5), "index": REPEATS, "src": (2, 4), "dim": 1}
    samples = [
        {**small, "input": (2, 50), "reduce": "amax"},
        {**small, "reduce": "sum", "include_self": False},
        {**small, "reduce": "prod"},
        {**small, "reduce": "mean"},
        {**small, "reduce": "amin", "include_self": False},
        Sample(
            {
                "input": np.array([0.5]),
                "index": np.array([0]),
                "src": np.array([0.5]),
                "dim": 0,
                "reduce": "amax",
                "include_self": False,
            },
            "excluded-input-equals-the-maximum",
        ),
    ]

    def reference(x, index, src, dim, reduce, include_self=True):
        reduce = {"sum": "add", "prod": "mul"}.get(reduce, reduce)
        return put_along(x, index, src, dim, reduce, include_self)
