"""The reducer, with a predicate on the inputs in the place of a run of Paddle."""

import numpy as np
import pytest

from optest.generate.expansion import Expansion
from optest.generate.shrinking import MAX_TRIES, shrink
from optest.generate.witness import read, written
from optest.spec.registry import Registry
from optest.spec.specification import Refused


def shrunk(operator, sweep, start, fails):
    """The specification, the result, and the candidates that were tried."""
    spec = next(each.spec for each in Registry().entries(operator) if each.name == sweep)
    item = read(spec, start) if "(" in start else Expansion(spec).to("full")[start]
    tried = []

    def still_fails(candidate):
        tried.append(candidate)
        return bool(fails(**spec.inputs_of(candidate), **spec.rules.attrs(candidate.sample, None)))

    return spec, shrink(spec, item, still_fails), tried


@pytest.mark.parametrize(
    ("start", "fails", "result"),
    [
        ("float32", lambda X: True, "X=array([1.0]), item=dict(dtype='float32')"),
        ("TestSilu(X=(4, 5))", lambda X: X.min() < 0 and X.size > 1, "X=array([-1.0, 2.0])"),
        ("TestSilu(X=(4, 5, 6))", lambda X: X.ndim > 1 and len(X) > 1, "X=array([[1.0], [2.0]])"),
        ("nan", lambda X: np.isnan(X).any(), "X=array([nan]), item=dict(aim='output')"),
        ("large", lambda X: X.min() < -90, "X=array([-100.0])"),
        ("TestSilu(X=(8000,))", lambda X: X.size >= 1000, "X=resize(array([1.0, 2.0, 4.0, "),
    ],
)
def test_only_what_the_failure_needs_is_kept(start, fails, result):
    spec, item, tried = shrunk("silu", "TestSilu", start, fails)
    assert written(spec, item).startswith(f"TestSilu({result}")
    assert len(tried) <= 20
    assert written(*shrunk("silu", "TestSilu", start, fails)[:2]) == written(spec, item)


def test_item_stays_if_nothing_else_fails_and_the_tries_are_bounded():
    start = "TestSilu(X=(9, 9, 9, 9, 9, 9), item=dict(aim='output'))"
    spec, item, tried = shrunk("silu", "TestSilu", start, lambda X: False)
    assert written(spec, item) == start
    assert 0 < len(tried) <= MAX_TRIES


def test_attributes_go_back_to_the_first_sample_and_candidates_are_valid():
    start = "TestGatherFunction(X=(5, 6, 7), Index=(4,), axis=2)"
    spec, item, tried = shrunk("gather", "TestGatherFunction", start, lambda **_: True)
    assert item.sample.arguments.get("axis") == spec.first.arguments.get("axis")
    assert not any(isinstance(spec.try_reference(each), Refused) for each in tried)


def test_invalid_call_stays_invalid_for_the_same_reason():
    start = "TestGatherFunction(X=(5, 6), Index=array([7]), axis=1, item=dict(aim='refusal'))"
    spec, item, tried = shrunk("gather", "TestGatherFunction", start, lambda **_: True)
    assert item.sample.arguments["X"].size == 1
    assert all("out of bounds" in spec.try_reference(each).reason for each in tried)


def test_round_values_do_not_land_on_a_kink():
    start = "TestSoftShrink(X=(3, 4), lambda_=1.0)"
    tried = shrunk("softshrink", "TestSoftShrink", start, lambda **given: given["lambda"] == 1)[2]
    arrays = [each.sample.arguments["X"] for each in tried if each.sample._is_prepared]
    assert arrays and not any((abs(each) == 1).any() for each in arrays)
