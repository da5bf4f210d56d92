"""`--optest-depth full`: each kind of edge finds a fault that the standard items miss."""

import os
import time
import unittest

import numpy as np
import paddle
import pytest
from scipy import special

from optest import Axis, Input
from optest.settings import Settings
from optest.testing.running_test import RunningTest
from tests.support.harness import PADDLE_3, constant, wrap, wrong_if
from tests.support.sweeps import items, sweep

F = paddle.nn.functional
EAGER = {"check_pir": False}
ONE, TWO = [{"x": (5, 6)}], [{"x": (5, 6), "y": (5, 6)}]
ALONG = [{"x": (5, 6), "axis": 1}]


def failures(cls, prefix=""):
    """By depth, the kinds of the items that fail."""
    cls._add_tests("full")
    found = {"standard": set(), "full": set()}
    for name in (name for name in items(cls) if name.startswith(prefix)):
        case, result = cls(f"test[{name}]"), unittest.TestResult()
        case.run(result)
        assert not result.errors, result.errors[0][1]
        item = cls._expansion.items[name]
        found[item.depth] |= {item.edge} if result.failures else set()
    return found


def naive_softmax(x, axis):
    shifted = x if x.dtype == paddle.float32 else x - constant(x.max(axis, keepdim=True))
    return shifted.exp() / shifted.exp().sum(axis, keepdim=True)


def clipping_take(x, index):
    if index.size and index.numpy().max() >= x.shape[0]:
        index = index.clip(0, x.shape[0] - 1)
    return paddle.index_select(x, index)


def sum_in_half(x, axis):
    if x.dtype == paddle.float32 and x.shape[axis] > 1000:
        return paddle.to_tensor(x.numpy().astype("float16").cumsum(axis).max(axis).astype("f"))
    return x.sum(axis)


SUM = {"reference": lambda x, axis: x.sum(axis), "samples": ALONG}
TANH = {"reference": np.tanh, "samples": ONE}
ADD = {"reference": np.add, "samples": TWO}
FAULTS = {
    "axis": SUM | {"python_api": wrong_if(lambda x, axis: (x.ndim, axis) == (3, 1), paddle.sum)},
    "rank": TANH | {"python_api": wrong_if(lambda x: x.ndim == 5, paddle.tanh)},
    "width": TANH | {"python_api": wrong_if(lambda x: x.shape[-1:] == [33], paddle.tanh)},
    "equal-sizes": TANH | {"python_api": wrong_if(lambda x: x.shape == [3, 3], paddle.tanh)},
    "broadcast": ADD | {"python_api": wrong_if(lambda x, y: y.shape == [2, 1, 4], paddle.add)},
    "twice": ADD | {"python_api": wrong_if(lambda x, y: x is y, paddle.add)},
    "long": SUM | {"python_api": sum_in_half},
    "large": {"python_api": naive_softmax, "reference": special.softmax, "samples": ALONG}
    | {"undefined": dict.fromkeys(["0-", "inf", "nan", "limits", "refused"], "not the point")},
    "limits": {"python_api": lambda x: x * x / x, "reference": np.copy, "samples": ONE}
    | {"domain": (1, np.inf), "undefined": {"inf": "not the point"}},
    "attribute": {
        "python_api": wrong_if(lambda x, k: k == 1, lambda x, k: x * k),
        "reference": lambda x, k: x * k,
        "samples": [{"x": (3,), "k": 4}],
        "takes": {"k": range(8)},
    },
    "refused-axis": SUM | {"python_api": lambda x, axis: x.sum(min(axis, x.ndim - 1))},
    "refused-shapes": ADD
    | {"python_api": lambda x, y: x + (y[:, :6] if y.shape[-1:] == [7] != x.shape[-1:] else y)},
    "refused-index": {
        "python_api": clipping_take,
        "reference": lambda x, index: x[index],
        "samples": [{"x": (5, 2), "index": (3,)}],
        "takes": {"x": "n 2", "index": Input("3", below="n")},
        "undefined": {"refused-index-index=-": "not the point", "refused-empty": "nor this"},
    },
    "refused-empty": {
        "python_api": lambda x: x.max() if x.size else paddle.zeros([], x.dtype),
        "reference": np.max,
        "samples": ONE,
    },
}


@pytest.mark.parametrize("edge", FAULTS)
def test_fault_shows_only_at_the_full_depth(edge):
    if edge == "refused-empty" and not PADDLE_3:
        pytest.skip("Paddle 2 has no empty tensors")
    found = failures(sweep(switches=EAGER, **FAULTS[edge]), edge)
    assert found == {"standard": set(), "full": {edge}}


def test_sound_operator_passes_every_kind():
    samples = [{"X": (5, 6), "Y": (5, 6)}]
    cls = sweep(
        op_type="elementwise_sub", reference=np.subtract, samples=samples, dtypes=["float32"]
    )
    assert failures(cls)["full"] == set()
    assert items(cls) >= {"twice-X-Y", "in-place-view", "limits-negative-zero", "width-17"}


def test_sign_of_zero_must_survive_only_where_it_does_in_the_reference():
    def failing(function, reference):
        cls = sweep(python_api=function, reference=reference, samples=ONE, switches=EAGER)
        return failures(cls, "limits-negative-zero")["full"]

    assert failing(lambda x: x + paddle.zeros_like(x), np.copy) == {"limits"}
    assert not failing(paddle.clone, np.copy)
    assert not failing(F.relu, lambda x: np.where(x > 0, x, -0.0))


def test_integer_that_goes_through_a_float_is_found():
    def function(x):
        return x.astype("float64").astype(x.dtype)

    cls = sweep(python_api=function, reference=np.copy, samples=ONE, dtypes=["int64"])
    assert failures(cls, "limits")["full"] == {"limits"}


def test_twin_that_leaves_the_viewed_memory_alone_is_found():
    def double_(x):
        return x.scale_(2.0) if x.is_contiguous() else x.contiguous().scale_(2.0)

    def failing(function):
        cls = sweep(python_api=function, reference=lambda x: 2 * x, samples=ONE, switches=EAGER)
        return failures(cls, "in-place-view")["full"]

    def sound_(x):
        return x.scale_(2.0)

    if PADDLE_3:  # Paddle 2 has no `contiguous` that copies
        assert (failing(double_), failing(sound_)) == ({"in-place-view"}, set())
    assert "in-place-view" not in items(sweep(python_api=sound_, **TANH))


def item_of(cls, name, **settings):
    """Run it, and return its records."""
    cls._add_tests("full")
    case, result = cls(f"test[{name}]"), unittest.TestResult()
    settings = Settings(**{"depth": "full"} | settings)
    case._running = RunningTest(f"test_planted.py::Case::test[{name}]", settings)
    case.run(result)
    assert not result.errors, result.errors[0][1]
    return case._running.records


@pytest.mark.parametrize(("depth", "paths"), [("standard", {"eager"}), ("full", {"eager", "pir"})])
def test_the_standard_depth_runs_some_of_them_on_one_path(depth, paths):
    cls = sweep(python_api=lambda x: x + x, reference=lambda x: 2 * x, samples=ONE)
    assert "rank-2x3x4" in items(cls)
    records = item_of(cls, "rank-2x3x4", depth=depth, paths=("pir", "eager"))
    assert {each.path for each in records if each.status == "passed"} == paths


def test_gradient_of_integers_fails_only_if_it_crashes(monkeypatch):
    def statuses():
        samples = [{"X": (3,), "Y": (3,)}]
        cls = sweep(op_type="elementwise_add", reference=np.add, samples=samples, dtypes=["int32"])
        return {each.path: each.status for each in item_of(cls, "integer-gradient-int32")}

    assert set(statuses().values()) <= {"unchecked", "unsupported"}
    wrap(monkeypatch, "eager", "backward", lambda real, case: os.abort())
    assert [path for path, status in statuses().items() if status == "crashed"] == ["eager"]


@pytest.mark.parametrize(
    ("fault", "cause"), [(os.abort, "signal 6"), (lambda: time.sleep(60), "timed out after 1 s")]
)
def test_crash_or_hang_costs_one_path_and_not_the_process(fault, cause):
    def function(x):
        return fault() if paddle.in_dynamic_mode() and x.ndim == 3 else x + x

    cls = sweep(python_api=function, reference=lambda x: 2 * x, samples=ONE)
    records = item_of(cls, "rank-2x3x4", timeout=12, paths=("pir", "eager"))
    outputs = {r.path: r for r in records if (r.check, r.variant) == ("output", "")}
    assert (outputs["pir"].status, outputs["eager"].status) == ("passed", "crashed")
    assert cause in outputs["eager"].reason


def in_one_run(cls, *names):
    """The reasons why the last of these items fails."""
    cls._add_tests("full")
    settings = Settings()
    for name in names:
        case = cls(f"test[{name}]")
        case._running = RunningTest(f"test_planted.py::Case::test[{name}]", settings)
        case.run(result := unittest.TestResult())
        assert not result.errors + result.skipped
    return [each.reason for each in case._running.records if each.is_gating_failure]


RANK_3, RANK_5 = "rank-2x3x4", "rank-2x3x4x2x3"


@pytest.mark.parametrize("crashes", [False, True])
@pytest.mark.parametrize("factor", [2, 3])
def test_failure_that_needs_an_earlier_item_counts_but_for_a_crash_after_a_fault(crashes, factor):
    corrupted = []

    def function(x):
        if corrupted and x.ndim == 5:
            return os.abort() if crashes else x * 3
        corrupted.extend([True] * (x.ndim == 3))
        return x * (factor if x.ndim == 3 else 2)

    cls = sweep(python_api=function, reference=lambda x: 2 * x, samples=ONE, switches=EAGER)
    reasons = in_one_run(cls, RANK_3, RANK_5)
    counts = factor == 2 or not crashes
    assert any("It passes alone" in each for each in reasons) == bool(reasons) == counts
    assert not corrupted


def test_items_that_share_a_copy_get_the_inputs_that_each_gets_alone():
    cls = sweep(switches=EAGER, **FAULTS["rank"])
    assert in_one_run(cls, RANK_3, RANK_5) == in_one_run(cls, RANK_5) != []


def test_each_item_has_its_own_set_up():
    def set_up(self):
        self.check_tolerances = {"atol": 9.0} if RANK_5 not in self.id() else {}

    cls = sweep(switches=EAGER, setUp=set_up, no_gradient=["x"], **FAULTS["rank"])
    assert in_one_run(cls, RANK_3, RANK_5)


def test_every_axis_of_the_result_is_tried():
    function = wrong_if(lambda x, axis: (x.ndim, axis) == (1, 1), paddle.unsqueeze)
    takes = {"axis": Axis(added=True)}
    cls = sweep(python_api=function, reference=np.expand_dims, samples=ALONG, takes=takes)
    assert failures(cls, "axis-2-")["full"] == {"axis"}


def test_empty_list_of_axes_gets_other_ranks():
    function = wrong_if(lambda x, axis: x.ndim == 3, lambda x, axis: x.sum())
    samples = [{"x": (5, 6), "axis": []}]
    cls = sweep(python_api=function, reference=lambda x, axis: x.sum(), samples=samples)
    assert failures(cls, "rank")["full"] == {"rank"}


def test_each_axis_attribute_must_be_refused_out_of_range():
    def function(x, axis1, axis2):
        return paddle.diagonal(x, 0, axis1, min(axis2, 1))

    samples = [{"x": (5, 6), "axis1": 0, "axis2": 1}]
    cls = sweep(python_api=function, reference=np.diagonal, samples=samples, switches=EAGER)
    assert failures(cls, "refused-axis")["full"] == {"refused-axis"}


def test_error_of_the_reference_keeps_its_traceback():
    def reference(x):
        return {}["missing"] if x.ndim == 3 and os.getpid() != own_process else 2 * x

    own_process = os.getpid()
    cls = sweep(python_api=lambda x: x + x, reference=reference, samples=ONE)
    with pytest.raises(AssertionError, match=r"(?s)in reference.*KeyError: 'missing'"):
        item_of(cls, "rank-2x3x4")


def norm(x):
    return np.sqrt((x * x).sum())


@pytest.mark.parametrize(
    ("attributes", "left_out", "kept"),
    [
        ({"reference": norm}, "limits-large-float32", "large-float32"),
        ({"reference": lambda x: (x + 1e4) - 1e4}, "ties-float32", "nan-float32"),
        ({"reference": np.reciprocal, "dtypes": ["float64", "complex64"]}, "zeros-c", "ties-c"),
        ({"reference": np.sum}, "limits-negative-zero", "limits-large-float32"),
    ],
)
def test_values_on_which_a_right_kernel_may_fail_are_left_out(attributes, left_out, kept):
    cls = sweep(python_api=paddle.clone, samples=ONE, **attributes)
    cls._add_tests("full")
    has = [any(name.startswith(start) for name in items(cls)) for start in (left_out, kept)]
    assert has == [False, True]


def test_id_names_a_function_without_its_address():
    samples = [{"x": (3,), "how": norm}]
    cls = sweep(python_api=lambda x, how: x, reference=lambda x, how: x, samples=samples)
    assert "3-how=norm" in items(cls)


CASES = """
import numpy as np, paddle
from optest import OpSweep


def function(x):
    return x * 3 if x.shape == [2, 3, 4] else x + x


class TestDouble(OpSweep):
    python_api, samples, dtypes = function, [{"x": (5,)}], ["float64"]
    switches = {"check_pir": False}
    refuses = [{"x": (2,)}]

    def reference(x):
        return 2 * x


class TestHeir(TestDouble):
    edges, refuses = False, []
"""


def test_run_accept_and_gate_at_both_depths(project, optest):
    project.write("test_double.py", CASES)
    results, lists = project.path / ".optest/results.jsonl", project.path / "white_lists"
    project.pytest("--optest-depth=full")
    failed = {(r["edge"], r["depth"]) for r in project.results("check") if r["status"] == "failed"}
    assert failed == {("rank", "full"), ("refused", "standard")}
    assert sum("TestHeir" in each["test"] for each in project.results("test")) == 1

    status, said = optest("repro", results, "--rootdir", project.path)[:2]
    assert status == 0, said
    optest("lists", "accept", results, "--lists", lists, "--reason", "Planted.")
    assert (lists / "known_failures.toml").read_text().count('depth = "full"') == 1
    assert project.pytest().ret == 0
    assert "matches no check" not in optest("gate", results, "--lists", lists)[1]

    project.write("test_double.py", CASES.replace("x * 3", "x + x"))
    project.pytest("--optest-depth=full").stdout.fnmatch_lines(["*now passes*"])
