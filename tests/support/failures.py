"""Records of failed checks, made from planted errors."""

import numpy as np

from optest.case import Case, Value, parse_slots
from optest.defects.entries import Table
from optest.defects.known import rules_of
from optest.engine.compare import compare
from optest.runtime.summarizing import summarize
from tests.support.runs import check


def rule(**keys):
    return rules_of(Table("defect", {"op": "relu", "check": "output", "reason": "why"} | keys))[0]


def call_of(inputs, attrs=None, outputs=None, frozen=()):
    slots = parse_slots(inputs, "inputs"), parse_slots(outputs or {}, "outputs")
    return summarize(Case("", *slots, attrs or {}), frozen, has_outputs=True).as_text()


def failing(*problems, **changes):
    return check(**changes).with_problems(problems)


def wrong(spoil, seed=0, tensor="Out", **changes):
    """A real comparison of 200 random values with what `spoil` makes of them."""
    right = np.random.default_rng(seed).normal(size=200)
    problems = compare(tensor, Value(spoil(right)), Value(right), lambda x: 1e-10 * np.abs(x))
    return failing(*problems, **changes)


def rounded(x):
    return x.astype("float32").astype("float64")


def doubled(x):
    return 2 * x


def few(x):
    return np.where(x > 2, -x, x)


def nans(x):
    return x * np.nan
