"""The form of this project's own lists, and that they excuse only what was seen."""

import importlib
import unittest
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from optest.case import Value
from optest.defects import read_lists
from optest.defects.entries import as_tuple
from optest.generate.witness_items import witness_items
from optest.grouping import grouped
from optest.settings import Settings
from optest.spec.registry import Registry
from optest.testing.running_test import RunningTest
from tests.support.harness import PADDLE_3, plant_in_output, wrap

ROOT = Path(__file__).parents[2]
LISTS = read_lists(ROOT / "white_lists")


DEFECTS = [defect for defect in LISTS.defects if not defect.is_limitation]


def places_of(entries):
    return [str(entry.origin) for entry in entries]


def test_each_record_has_a_name_of_its_own_and_each_file_is_sorted():
    records = list(dict.fromkeys(rule.defect for rule in LISTS.rules))
    assert records == list(LISTS.defects)
    for its in grouped(records, lambda each: each.origin.file).values():
        assert [each.name for each in its] == sorted(each.name for each in its if each.name)


def test_each_file_is_named_after_a_folder_of_cases():
    folders = {"common", *(each.name for each in (ROOT / "cases").iterdir())}
    assert {Path(rule.origin.file).stem for rule in LISTS.rules} <= folders


def test_every_defect_has_a_reach_and_every_rule_a_kind():
    assert not places_of(each for each in DEFECTS if not each.reach)
    assert not places_of(rule for rule in LISTS.rules if not rule.symptom.kind)


def test_no_rule_relies_on_the_words_of_every_mismatch():
    assert not places_of(r for r in LISTS.rules if "elements differ" in str(r.symptom.error))


def test_no_pattern_alone_excuses_a_served_model():
    """A real model holds most short patterns."""
    served = (r for r in LISTS.rules if r.calls and {"predictor", "onednn"} & {*as_tuple(r.paths)})
    vague = (rule for rule in served if not (rule.symptom.error or rule.symptom.may_crash))
    assert not places_of(rule for rule in vague if not (rule.when or rule.cured_by))


@pytest.mark.skipif(not PADDLE_3, reason="Paddle 2 lacks some of the operators")
def test_every_witness_has_one_sweep():
    items = (witness_items(e.spec, e.module.__name__, LISTS) for e in Registry().entries())
    found = Counter(item.label for its in items for item in its)
    programs = LISTS.witnesses["program"]  # they need a rule that is about programs
    found.update(w.label for d, w in programs if any(r.calls for r in LISTS.rules_of(d)))
    assert found == Counter(
        w.label for each in LISTS.defects for w in each.witnesses + each.neighbours
    )


def eager_statuses(test, check, variant="", seed=0):
    """Run a test of `cases/` with our lists."""
    file, class_name, method = test.split("::")
    module = importlib.import_module(f"cases.{file.removesuffix('.py').replace('/', '.')}")
    case = getattr(module, class_name)(method)
    case._running = RunningTest(f"cases/{test}", Settings(LISTS, paths=("eager",), seed=seed))
    case.run(unittest.TestResult())
    records = case._running.records
    return {r.status for r in records if (r.check, r.variant, r.path) == (check, variant, "eager")}


@pytest.mark.parametrize(
    "test",
    [
        "unary/test_exponentials.py::TestExp::test[complex128]",
        "unary/test_activations.py::TestSigmoid::test[complex128]",
    ],
)
def test_lost_precision_does_not_excuse_zeros(test, monkeypatch):
    # The error is at the edge of the tolerance, so it shows only with some seeds.
    seed = next(s for s in range(300) if eager_statuses(test, "output", seed=s) == {"known"})
    plant_in_output(monkeypatch, np.zeros_like, ["eager"])
    assert eager_statuses(test, "output", seed=seed) == {"failed"}


def test_ignored_dilation_does_not_excuse_nan(monkeypatch):
    sample = "2x4x7x6-6x4x3x2-dilations=2,2-padding_algorithm=SAME"
    test = f"nn/test_convolution.py::TestConv2d::test[{sample}]"
    assert eager_statuses(test, "output") == {"known"}
    plant_in_output(monkeypatch, lambda array: np.full_like(array, np.nan), ["eager"])
    assert eager_statuses(test, "output") == {"failed"}


def test_ignored_scale_does_not_excuse_a_zero_gradient(monkeypatch):
    def zero_if_the_scale_is_frozen(real, case):
        result = real(case)
        if "Scale" in case.backward.differentiable:
            return result
        zeros = {name: Value(np.zeros_like(each.array)) for name, each in result.gradients.items()}
        return replace(result, gradients=zeros)

    test = "nn/test_normalisation.py::TestLayerNorm::test[10x12-12-12-epsilon=0.0009765625]"
    assert eager_statuses(test, "grad", "only X") == {"known"}
    wrap(monkeypatch, "eager", "backward", zero_if_the_scale_is_frozen)
    assert eager_statuses(test, "grad", "only X") == {"failed"}
