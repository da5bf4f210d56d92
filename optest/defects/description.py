"""The narrowest keys that excuse some failures, with the margins that another seed needs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from optest.defects import details
from optest.defects.known import CRASHED, VALUE_CLASSES
from optest.records import Mismatch, Problem, Record, gradient_label

KINDS_WITH_SIZES = ("shape", "declared shape", "LoD", "unstated LoD")
ERROR_MARGIN = 100  # the worst error has a long tail: it is that of the value nearest to zero
ERROR_STEPS = (1e-12, 1e-9, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1)
COARSE_ERROR, COARSE_BOUND = 0.02, 0.5  # too large for that margin, but far from a wrong sign
SHARE_STEPS = (0.001, 0.01, 0.1, 0.25, 0.5, 0.9)
SURELY_COUNTED = 5  # a gradient with more wrong elements may, at another seed, stop the search


def narrowest_description(records: Iterable[Record]) -> dict[str, Any]:
    """The keys of an entry, from `kind` to `max_share`, as TOML takes them.

    The records have failed or crashed, or are known to. They may be of several runs.
    """
    records = list(records)
    problems = [problem for record in records for problem in record.problems]
    kinds = {problem.kind for problem in problems}
    keys: dict[str, Any] = {
        "kind": sorted(kinds | {CRASHED for record in records if not record.problems}),
        "tensor": _unless_empty({problem.tensor for problem in problems}),
        "against": _unless_empty({problem.against for problem in problems}),
        "detail": _details(records),
    }
    if mismatches := [problem.mismatch for problem in problems if problem.mismatch]:
        keys |= _classes(mismatches)
        keys["max_error"] = _max_error(mismatches)
        keys["max_share"] = _step(max(map(_likely_share, problems)), SHARE_STEPS)
    return {key: one_or_list(value) for key, value in keys.items() if value}


def one_or_list(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _unless_empty(names: set[str]) -> list[str]:
    return sorted(names) if any(names) else []


def _details(records: Sequence[Record]) -> list[str]:
    """The patterns for `detail`. A shape keeps its sizes, unless they vary between runs."""
    by_check = defaultdict(set)
    for record in records:
        for problem in (each for each in record.problems if not each.mismatch):
            by_check[problem.kind, problem.tensor, record.check_id].add(problem.detail)
    patterns: set[str] = set()
    for (kind, *_), texts in by_check.items():
        is_exact = kind in KINDS_WITH_SIZES and len(texts) == 1
        patterns.update(map(details.with_numbers if is_exact else details.without_numbers, texts))
    return sorted(patterns)


def _classes(mismatches: Sequence[Mismatch]) -> dict[str, Any]:
    got = [name for name in VALUE_CLASSES if any(name in m.got_classes for m in mismatches)]
    always_numbers = all("number" in each.got_classes for each in mismatches)
    return {
        "got": got,
        # Wrong numbers with a few zeros among them must not excuse a tensor of zeros.
        "got_some": "number" if always_numbers and len(got) > 1 else None,
        "expected": [n for n in VALUE_CLASSES if any(n in m.expected_classes for m in mismatches)],
    }


def _max_error(mismatches: Sequence[Mismatch]) -> float | None:
    errors = [each.relative_error for each in mismatches if each.not_finite < each.count]
    if not errors or max(errors) > COARSE_ERROR:
        return None
    return _step(ERROR_MARGIN * max(errors), ERROR_STEPS) or COARSE_BOUND


def _likely_share(problem: Problem) -> float:
    """The largest share of wrong elements that another seed may give."""
    if (mismatch := problem.mismatch) is None:
        return 0.0
    is_searched = problem.tensor.startswith(gradient_label("")) and not problem.against
    if mismatch.at_least or (is_searched and mismatch.count > SURELY_COUNTED):
        return 1.0
    # A small count varies by more than a large one.
    return (1.5 * mismatch.count + 2 * math.sqrt(mismatch.count) + 1) / max(1, mismatch.size)


def _step(value: float, steps: Sequence[float]) -> float | None:
    return next((step for step in steps if value <= step), None)
