"""argsort, msort, topk, kthvalue, mode, cummax and cummin. In a tie, any index is right."""

import numpy as np

from optest import OpSweep, Sample

FLAG = [False, True]
ALONG_THE_AXIS = "*before:axis n *after"
# float64 cannot tell these apart.
LARGE_TIES = 2**60 + np.arange(80).reshape(20, 4) ** 2 % 7 % 3
NOT_FINITE = np.array([np.roll([1, np.nan, -np.inf, 2, np.inf], shift) for shift in range(5)])


def up_to_n(n):
    return range(1, n + 1)


def along_an_axis(name="X", **attrs):
    return [
        {name: (10, 12), "axis": 1, **attrs},
        Sample({name: (2, 5, 3), "axis": 1, **attrs}, dtype="float32"),
        Sample({name: LARGE_TIES, "axis": 0, **attrs}, name="tied-large-integers"),
        Sample({name: NOT_FINITE, "axis": 1, **attrs}, name="not-finite", no_gradient=[name]),
    ]


def order_of(x, axis, descending=False):
    """It is stable, and NaN is the largest."""
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def picked(x, indices, axis, keepdim=True):
    both = np.take_along_axis(x, indices, axis), indices
    return both if keepdim else tuple(each.squeeze(axis) for each in both)


def are_equal(first, second):
    return np.all((first == second) | ((first != first) & (second != second)))


def judged_indices(outputs, expected, x, axis, arrange=np.asarray):
    """Judge the values, and that each is at its index. The axis comes last in the result."""
    for name, stated in expected.items():
        assert outputs[name].dtype == stated.dtype, f"{name} is {outputs[name].dtype}"
        assert outputs[name].shape == stated.shape, f"{name} has shape {outputs[name].shape}"
    values, indices = (outputs[name] for name in expected)
    values, due = values.astype(x.dtype), next(iter(expected.values())).astype(x.dtype)
    assert are_equal(arrange(values), arrange(due)), "the values differ"
    indices = np.expand_dims(indices, axis) if indices.ndim < x.ndim else indices
    assert ((indices >= 0) & (indices < x.shape[axis])).all(), "an index is out of range"
    found = np.take_along_axis(x, indices, axis).reshape(values.shape)
    assert are_equal(found, values), "an index is of another value"
    return np.moveaxis(indices, axis, -1)


class Picking(OpSweep):
    def judge_outputs(outputs, expected, x, *_, axis=-1, stable=False, sorted=True, **attrs):
        arrange = np.asarray if sorted else lambda values: np.sort(values, axis)
        indices = judged_indices(outputs, expected, x, axis, arrange)
        assert np.diff(np.sort(indices)).all(), "an element is picked twice"
        assert not stable or are_equal(outputs["Indices"], expected["Indices"]), "it is not stable"


class TestArgsort(Picking):
    op_type = "argsort"
    takes = {"X": ALONG_THE_AXIS, "descending": FLAG}
    stable = {"X": np.arange(120.0).reshape(3, 40) ** 2 % 7, "axis": -1, "stable": True}
    samples = [
        *along_an_axis(),
        {"X": (5, 2, 3), "axis": 0, "descending": True},
        Sample(stable, name="stable", since="3.0"),
        Sample({**stable, "descending": True}, name="stable-descending", since="3.0"),
    ]

    def reference(x, axis, descending=False, stable=False):
        return picked(x, order_of(x, axis, descending), axis)


class TestMsort(OpSweep):
    python_api = "paddle.msort"
    samples = [{"input": (10, 12)}, {"input": (4, 2, 3)}]

    def reference(x):
        return np.sort(x, 0)


def top(x, k_as_input=None, k=1, axis=-1, largest=True, sorted=True):
    k = k if k_as_input is None else k_as_input.item()
    return picked(x, order_of(x, axis, largest).take(np.arange(k), axis), axis)


K_AS_AN_INPUT = Sample({"X": (3, 4), "K": np.int32([4])}, name="k-as-an-input")


class TestTopK(Picking):
    op_type = "top_k_v2"
    takes = {"X": ALONG_THE_AXIS, "k": up_to_n, "largest": FLAG, "sorted": FLAG}
    samples = [
        *along_an_axis(k=3),
        {"X": (10, 12), "axis": 0, "k": 3, "largest": False},
        Sample({"X": (300,), "axis": 0, "k": 3}, name="few-of-many"),
        {"X": (2, 9), "axis": 1, "k": 4, "sorted": False},
        K_AS_AN_INPUT,
    ]
    refuses = [{"X": (3, 4), "axis": 1, "k": 5}]
    reference = top


class TestTopKV1(Picking):
    op_type = "top_k"
    takes = {"X": "*rows n", "k": up_to_n}
    samples = [{"X": (10, 12), "k": 3}, {"X": (2, 3, 4), "k": 1}]
    refuses = [{"X": (3, 4), "k": 5}]
    reference = top


class TestTopKV1WithKAsAnInput(Picking):
    op_type = "top_k"
    samples = [{"X": np.array([[0.5, 2, -1], [3, 1, 4]]), "K": np.int32([2])}]
    reference = top


class TestKthvalue(Picking):
    op_type = "kthvalue"
    takes = {"X": ALONG_THE_AXIS, "k": up_to_n, "keepdim": FLAG}
    samples = [*along_an_axis(k=2), {"X": (4, 3), "axis": 0, "k": 4, "keepdim": True}]
    refuses = [{"X": (3, 4), "axis": 1, "k": 5}, {"X": (3, 4), "axis": 1, "k": 0}]

    def reference(x, axis, k, keepdim=False):
        return picked(x, order_of(x, axis).take([k - 1], axis), axis, keepdim)


def frequencies(x, axis):
    """How often each element comes in its row."""
    rows = np.moveaxis(x, axis, -1)
    return np.moveaxis((rows[..., None] == rows[..., None, :]).sum(-1), -1, axis)


class TestMode(OpSweep):
    op_type = "mode"
    takes = {"X": ALONG_THE_AXIS, "n": range(200), "keepdim": FLAG}
    prepare = {"X": lambda x: np.round(2 * x) / 2}
    samples = [
        {"X": (10, 12), "axis": 1},
        Sample({"X": (6, 4), "axis": 0, "keepdim": True}, dtype="float32"),
        Sample({"X": (2, 6, 4), "axis": 1}, dtype="int64"),
    ]

    def reference(x, axis, keepdim=False):
        return picked(x, frequencies(x, axis).argmax(axis, keepdims=True), axis, keepdim)

    def judge_outputs(outputs, expected, x, axis, keepdim=False):
        """Any of the most frequent values is right."""
        indices = judged_indices(outputs, expected, x, axis, arrange=np.zeros_like)
        counts = np.moveaxis(frequencies(x, axis), axis, -1)
        found = np.take_along_axis(counts, indices, -1)[..., 0]
        assert are_equal(found, counts.max(-1)), "another value is more frequent"

    def reference_gradient(cotangents, outputs, x, axis, keepdim=False):
        """Differences would break the tie. The gradient goes to the index that came back."""
        kept, gradient = np.take(x, [0], axis).shape, np.zeros_like(x)
        indices = outputs["Indices"].reshape(kept)
        np.put_along_axis(gradient, indices, cotangents["Out"].reshape(kept), axis)
        return {"X": gradient}


def running(extreme):
    def reference(x, axis, dtype="int64"):
        """The indices only have the right shape and dtype."""
        return extreme.accumulate(x, axis), np.zeros(x.shape, dtype)

    return reference


class RunningExtreme(OpSweep):
    takes = {"x": ALONG_THE_AXIS, "dtype": ["int32", "int64"]}
    samples = [*along_an_axis("x"), {"x": (4, 3), "axis": 0, "dtype": "int32"}]

    def judge_outputs(outputs, expected, x, axis, **_):
        indices = judged_indices(outputs, expected, x, axis)
        assert (indices <= np.arange(indices.shape[-1])).all(), "an index looks ahead"


class TestCummax(RunningExtreme):
    op_type = "cummax"
    reference = running(np.maximum)


class TestCummin(RunningExtreme):
    op_type = "cummin"
    reference = running(np.minimum)
