"""A small error fails an item only if other values show it too."""

import unittest

import numpy as np
import paddle
import pytest

from optest import Sample
from optest.settings import Settings
from optest.testing.running_test import RunningTest
from tests.support.sweeps import sweep

pytestmark = pytest.mark.same_on_every_wheel


def status_of(error, is_always, x=(3, 4)):
    """The function errs on the first values that it gets, or on all."""
    seen = []

    def copy(x):
        seen.append(x.numpy().tobytes())
        return x * (1 + error) if is_always or seen[-1] == seen[0] else paddle.assign(x)

    attributes = {"samples": [Sample({"x": x}, "plain")], "no_gradient": ["x"], "edges": False}
    cls = sweep(python_api=copy, reference=np.copy, switches={"check_pir": False}, **attributes)
    case = cls("test[plain]")
    case._running = RunningTest("plain", Settings())
    case.run(unittest.TestResult())
    plain = (each for each in case._running.records if (each.check, each.variant) == ("output", ""))
    return next(each.status for each in plain if each.path == "eager")


def test_small_error_with_only_some_values_is_unchecked():
    assert status_of(4e-7, is_always=False) == "unchecked"


def test_small_error_with_all_values_fails():
    assert status_of(4e-7, is_always=True) == "failed"


def test_small_error_with_stated_values_fails():
    assert status_of(4e-7, is_always=False, x=np.array([1.0, 2.0])) == "failed"


def test_large_error_gets_no_second_try():
    assert status_of(1e-3, is_always=False) == "failed"
