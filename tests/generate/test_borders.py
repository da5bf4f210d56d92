"""Each kind of probe finds a planted fault, and a sound operator passes them all."""

import os
import signal
import unittest

import numpy as np
import paddle
import pytest

from optest import Input
from optest.defects import Lists, read_lists
from optest.settings import Settings
from optest.testing.running_test import RunningTest
from tests.support.sweeps import items, sweep


def outcomes(prefix="border", depth="full", lists=None, **attributes):
    """By what was broken, the statuses of the probes' checks."""
    cls = sweep(**attributes)
    cls._add_tests(depth)
    found = {}
    for name in (name for name in items(cls) if name.startswith(prefix)):
        case = cls(f"test[{name}]")
        case._running = RunningTest(name, Settings(lists or Lists(), depth=depth))
        case.run(unittest.TestResult())
        assert lists or {each.path for each in case._running.records} == {"eager"}
        broken = name.removeprefix("border-").partition("-in-")[0]
        found.setdefault(broken, set()).update(each.status for each in case._running.records)
    return found


def wrong(found):
    return {broken for broken, statuses in found.items() if statuses & {"failed", "crashed"}}


def first_sums(x, width, backwards=False):
    if not 0 < width <= len(x):
        raise ValueError("the window does not fit")
    return (x[::-1] if backwards else x)[:width].sum(0)


def windowed(fault):
    """A sound function, except where `fault` gives a result."""

    def function(x, width, backwards=False):
        if (result := fault(x, width, backwards)) is not None:
            return result
        if not 0 < width <= x.shape[0]:
            raise ValueError("the window does not fit")
        return (x.flip(0) if backwards else x)[:width].sum(0)

    samples = [{"x": (6, 2), "width": 3, "backwards": False}]
    takes = {"x": "n 2", "backwards": [False, True]}
    return {"python_api": function, "reference": first_sums, "samples": samples, "takes": takes}


def test_sound_function_passes_and_refuses_what_it_must():
    found = outcomes(**windowed(lambda *_: None))
    assert found.keys() >= {"attribute-width=0", "window-x=2x2", "window-x=1x2", "rank-x=2x6x2"}
    assert all(statuses == {"passed"} for statuses in found.values())


def test_missing_check_is_found_in_a_mode_that_no_sample_has():
    lax = windowed(lambda x, width, backwards: x.sum(0) if backwards and width == 0 else None)
    assert wrong(outcomes(**lax)) == {"attribute-width=0"}


def test_crash_is_found_where_the_window_only_just_does_not_fit():
    def dies(x, width, backwards):
        if backwards and x.shape == [width - 1, 2]:
            os.kill(os.getpid(), signal.SIGKILL)

    found = outcomes("border-window", **windowed(dies))
    assert found == {"window-x=2x2": {"passed", "crashed"}, "window-x=1x2": {"passed"}}


def test_valid_call_that_is_known_to_crash_is_not_run_beside_its_probe(tmp_path):
    rule = 'op = "api.function"\ncheck = "output"\nwhen = "width > 0"\nkind = "crashed"'
    (tmp_path / "known_failures.toml").write_text(f'[[defect]]\nreason = "It dies."\n{rule}')
    dies = windowed(lambda x, width, _: os.kill(os.getpid(), signal.SIGKILL) if width else None)
    found = outcomes("border-attribute-width=0", lists=read_lists(tmp_path), **dies)
    assert found == {"attribute-width=0": {"off"}}


@pytest.mark.parametrize(
    ("answer", "status"),
    [(lambda x: x * 0, "passed"), (lambda x: x, "failed"), (lambda x: x.reshape([7]), "unchecked")],
)
def test_call_that_the_reference_takes_is_compared_or_may_be_refused(answer, status):
    found = outcomes(
        "border-attribute-k=0",
        python_api=lambda x, k: x * k if k else answer(x),
        reference=lambda x, k: x * k,
        samples=[{"x": (3,), "k": 4}],
    )
    assert found == {"attribute-k=0": {status}}


def test_call_that_the_reference_is_not_written_for_has_only_to_survive():
    found = outcomes(
        "border-attribute",
        python_api=lambda x, mode: x + x,
        reference=lambda x, mode: x * {"double": 2}[mode],
        samples=[{"x": (3,), "mode": "double"}],
    )
    assert found == {"attribute-mode=unknown": {"unchecked"}}


@pytest.mark.parametrize(
    ("function", "broken"),
    [
        (lambda x, y: x[:, : y.shape[-1]] + y, "size-y=3"),
        (lambda x, y: x + (y.sum(0) if y.ndim > 1 else y), "rank-y=2x4"),
        (lambda x, y: x + y if y.dtype == x.dtype else x, "dtype-y=float32"),
    ],
)
def test_second_input_is_broken_alone(function, broken):
    samples = [{"x": (2, 4), "y": (4,)}]
    found = outcomes(f"border-{broken}", python_api=function, reference=np.add, samples=samples)
    assert wrong(found) == {broken}


def take(function):
    return {
        "python_api": function,
        "reference": lambda x, index: x[index],
        "samples": [{"x": (5,), "index": (3,)}],
        "takes": {"x": "n", "index": Input("k", below="n")},
    }


def test_standard_depth_has_an_index_from_the_end_and_one_in_int32_with_their_gradients():
    def sound(x, index):
        return paddle.gather(x, index % 5)

    def frozen_if(condition):
        return lambda x, index: sound(x.detach() + 0 * x if condition(index) else x, index)

    both = {"index-index=-2": {"passed"}, "dtype-index=int32": {"passed"}}
    assert outcomes(depth="standard", **take(sound)) == both
    negative, narrow = frozen_if(lambda i: i.min() < 0), frozen_if(lambda i: "32" in str(i.dtype))
    assert wrong(outcomes(depth="standard", **take(negative))) == {"index-index=-2"}
    assert wrong(outcomes(depth="standard", **take(narrow))) == {"dtype-index=int32"}
    assert wrong(outcomes("border-index", **take(sound))) == {"index-index=10"}


def test_a_probe_that_only_the_reference_refuses_says_what_to_do():
    cls = sweep(
        python_api=lambda x, width: x[:width].sum(0),
        reference=first_sums,
        samples=[{"x": (5, 3), "width": 2}],
        dtypes=["float64"],
    )
    cls._add_tests("full")
    name = next(each for each in items(cls) if each.startswith("border-attribute-width=-2"))
    case = cls(f"test[{name}]")
    case._running = RunningTest(name, Settings(depth="full"))
    case.run(unittest.TestResult())
    (record,) = case._running.records
    assert "the window does not fit" in record.reason
    assert "raise NotImplementedError" in record.reason
