"""The form of this project's own lists, and that they excuse only what was seen."""

import importlib
import unittest
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest

from optest.case import Value
from optest.defects import read_lists
from optest.defects.entries import Origin, as_tuple
from optest.settings import Settings
from optest.testing.running_test import RunningTest
from tests.support.harness import plant_in_output, wrap

ROOT = Path(__file__).parents[2]
LISTS = read_lists(ROOT / "white_lists")


def places_of(entries):
    return [str(entry.origin) for entry in entries]


def test_each_file_is_sorted_by_operator():
    by_file = defaultdict(list)
    for entry in LISTS.rules:
        by_file[entry.origin.file].append(entry)
    for entries in by_file.values():
        assert places_of(entries) == places_of(sorted(entries, key=lambda each: min(each.ops)))


def test_each_file_is_named_after_a_folder_of_cases():
    files = {entry.origin.file for entry in LISTS.rules}
    assert files <= {f"known_failures/{each.name}.toml" for each in (ROOT / "cases").iterdir()}


def test_no_entry_is_there_twice():
    def what_it_excuses(entry):
        labels = {"reason": "-", "cause": "", "reach": "", "issue": "", "origin": Origin()}
        fields = msgspec.structs.asdict(entry) | labels
        return tuple(frozenset(v) if isinstance(v, tuple) else v for v in fields.values())

    counts = Counter(map(what_it_excuses, LISTS.rules))
    assert not places_of(each for each in LISTS.rules if counts[what_it_excuses(each)] > 1)


def test_every_defect_has_a_cause_and_a_reach():
    assert not places_of(each for each in LISTS.rules if not (each.cause and each.reach))


def test_every_entry_has_a_kind():
    assert not places_of(entry for entry in LISTS.rules if not entry.kind)


def test_no_entry_relies_on_the_words_of_every_mismatch():
    assert not places_of(each for each in LISTS.rules if "elements differ" in str(each.error))


def test_wrong_values_are_described_unless_they_vary():
    """Uninitialised memory can hold anything, in any tensor. That entry must select few checks."""
    entries = [entry for entry in LISTS.rules if "values" in as_tuple(entry.kind)]
    assert not places_of(e for e in entries if not (e.varies or (e.tensor and e.got)))
    assert not places_of(
        e for e in entries if not (e.tensor or e.test or e.edge or e.variant or e.dtype)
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
