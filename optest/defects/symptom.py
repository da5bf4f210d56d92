"""How a check fails. Whatever asks whether two failures are the same asks a `Symptom`."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, get_args

import msgspec

from optest.defects import details
from optest.defects.entries import Text, as_tuple, one_or_list, require_among
from optest.records import DTYPES, UNSTATED, Mismatch, Problem, Record, ValueClass, gradient_label

CRASHED = "crashed"  # the process dies
STRAY_MEMORY = "stray memory"  # it may show as anything: a wrong value, an exception or a crash
KINDS_WITH_VALUES = ("values", "mutated input")
KINDS_WITH_SIZES: tuple[str, ...] = ("shape", "declared shape", "symbolic shape", "symbolic data")
KINDS_WITH_SIZES += ("LoD", "unstated LoD")
KINDS: tuple[str, ...] = (*KINDS_WITH_VALUES, *KINDS_WITH_SIZES, "dtype", "declared dtype")
KINDS += ("format", "pattern")
KINDS += ("raised", "no outputs", "missing output", "tie", "storage", "version", "checker")
KINDS += ("random", "unknown input", "unknown output", "unknown attribute", "accepted", CRASHED)
VALUE_CLASSES: tuple[str, ...] = get_args(ValueClass)
ERROR_MARGIN = 100  # the worst error has a long tail: it is that of the value nearest to zero
ERROR_STEPS = (1e-12, 1e-9, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1)
COARSE_ERROR, COARSE_BOUND = 0.02, 0.5  # too large for that margin, but far from a wrong sign
SHARE_STEPS = (0.001, 0.01, 0.1, 0.25, 0.5, 0.9)
SURELY_COUNTED = 5  # a gradient with more wrong elements may, at another seed, stop the search
_VALUE_KEYS = ("got", "got_some", "expected", "max_error", "max_share")
_DTYPE = rf"\b(?:{'|'.join(DTYPES)})\b"
_DTYPES = re.compile(rf"{_DTYPE}(?:, {_DTYPE})*")


class Symptom(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """docs/lists.md explains the keys. It has `error`, `kind` or both. The others need `kind`."""

    kind: str | tuple[str, ...] = ()
    tensor: str | tuple[str, ...] = ()
    against: str | tuple[str, ...] = ()  # "" is the reference
    error: Text | tuple[Text, ...] = ()  # text that the failure's message holds
    detail: Text | tuple[Text, ...] = ()  # of a problem other than wrong values: see `details`
    got: str | tuple[str, ...] = ()  # every wrong element is of one of these classes
    got_some: str | tuple[str, ...] = ()  # and at least one is of one of these
    expected: str | tuple[str, ...] = ()
    max_error: Annotated[float, msgspec.Meta(gt=0)] | None = None
    max_share: Annotated[float, msgspec.Meta(gt=0, le=1)] | None = None

    @classmethod
    def narrowest(cls, records: Iterable[Record]) -> "Symptom":
        """It fits these failed or crashed checks, with the margins that another seed needs."""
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
        return msgspec.convert({key: one_or_list(each) for key, each in keys.items() if each}, cls)

    @classmethod
    def broad(cls, record: Record) -> "Symptom":
        """What stays of a failure when the call's shapes and values change, as in shrinking."""
        problems = record.problems
        kinds = tuple(dict.fromkeys(each.kind for each in problems)) or (CRASHED,)
        if kinds == ("raised",):
            return cls(kind=kinds, detail=details.without_numbers(problems[0].detail))
        classes = [each.mismatch.got_classes if each.mismatch else () for each in problems]
        is_not_finite = problems and all({"nan", "inf"}.intersection(each) for each in classes)
        return cls(kind=kinds, got_some=("nan", "inf") if is_not_finite else ())

    def __post_init__(self) -> None:
        require_among("kind", self.kind, (*KINDS, STRAY_MEMORY))
        for key in ("got", "got_some", "expected"):
            require_among(key, getattr(self, key), VALUE_CLASSES)
        if not (self.error or self.kind):
            raise ValueError("error must hold some of the failure's text, or kind must name it")
        kinds = set(as_tuple(self.kind))
        if self.is_stray_memory and (len(kinds) > 1 or len(self.keys) > 1):
            raise ValueError(f"{STRAY_MEMORY} may show as anything, so it takes no other symptom")
        for key in ("tensor", "against", "detail", *_VALUE_KEYS):
            if getattr(self, key) not in ((), None) and not kinds:
                raise ValueError(f"{key} needs a kind")
        for key in _VALUE_KEYS if kinds.isdisjoint(KINDS_WITH_VALUES) else ():
            if getattr(self, key):
                raise ValueError(f'{key} is about wrong elements, so it needs kind = "values"')
        if self.detail and kinds <= {*KINDS_WITH_VALUES, CRASHED}:
            raise ValueError(f"detail has no effect on the kind {min(kinds)!r}")

    @property
    def keys(self) -> dict[str, Any]:
        """As a list states it."""
        written: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return written

    @property
    def is_stray_memory(self) -> bool:
        return STRAY_MEMORY in as_tuple(self.kind)

    @property
    def may_crash(self) -> bool:
        return self.is_stray_memory or CRASHED in as_tuple(self.kind)

    def shows_in(self, record: Record) -> bool:
        """Whether a check that has gone wrong has done so, at least in part, in this way."""
        return any(map(self.fits, record.problems)) if record.problems else self.may_crash

    def fits(self, problem: Problem) -> bool:
        if problem.kind == UNSTATED:
            return self._has_its_text(problem.detail)
        return not any(self.objections(problem))

    def objections(self, problem: Problem) -> Iterator[str]:
        """Each respect in which the problem is another one."""
        if self.is_stray_memory:
            return
        for key in ("kind", "tensor", "against"):
            wanted, found = as_tuple(getattr(self, key)), getattr(problem, key)
            if wanted and found not in wanted:
                yield f"{key} {_either(wanted)}, and this is {found!r}"
        if not self._has_its_text(str(problem)):
            yield f"only {_either(self.error)}"
        patterns = as_tuple(self.detail)
        if problem.mismatch:
            yield from self._objections_to_values(problem.mismatch)
        elif patterns and not any(details.matches(each, problem.detail) for each in patterns):
            yield f"the detail {_either(patterns)}"

    def _has_its_text(self, text: str) -> bool:
        errors = as_tuple(self.error)
        return not errors or any(_spaced(error) in _spaced(text) for error in errors)

    def _objections_to_values(self, wrong: Mismatch) -> Iterator[str]:
        for key, found in (("got", wrong.got_classes), ("expected", wrong.expected_classes)):
            wanted = as_tuple(getattr(self, key))
            if wanted and (others := tuple(name for name in found if name not in wanted)):
                yield f"{key} {_either(wanted)}, and this has {_either(others, 'and')}"
        if self.got_some and set(wrong.got_classes).isdisjoint(as_tuple(self.got_some)):
            found_only = _either(wrong.got_classes, "and")
            yield f"got_some {_either(self.got_some)}, and this has only {found_only}"
        if self.max_error and wrong.relative_error > self.max_error:
            yield f"max_error {self.max_error:g}, and this is {wrong.relative_error:.2g}"
        # A search that has stopped early cannot say that the rest is right.
        share = 1.0 if wrong.at_least else wrong.count / max(1, wrong.size)
        if self.max_share and share > self.max_share:
            found_share = "has too many to count" if wrong.at_least else f"is {share:.2g}"
            yield f"max_share {self.max_share:g}, and this {found_share}"


def in_a_few_words(record: Record) -> str:
    """How a check has failed. Failures with the same words likely have one cause."""
    if not record.problems:
        return f"{record.modern_op}: crash"
    problem = record.problems[0]
    if problem.kind == "raised":
        return _exception(problem, record)
    against = f" against {problem.against}" if problem.against else ""
    what = _look_of(problem.mismatch) if problem.mismatch and problem.kind == "values" else ""
    return f"{record.modern_op} {record.check}: {what or problem.kind}{against}"


def _look_of(wrong: Mismatch) -> str:
    if {"nan", "inf"} & set(wrong.got_classes):
        return "NaN or infinity"
    if wrong.not_finite:
        return "finite in place of NaN or infinity"
    if wrong.got_classes == ("zero",):
        return "zeros"
    return "small errors" if wrong.relative_error <= COARSE_ERROR else "wrong values"


def _exception(problem: Problem, record: Record) -> str:
    """The message, without the names that differ where many operators meet one obstacle."""
    own_names = "|".join(map(re.escape, filter(None, (record.op, record.kernel))))
    text = re.sub(rf"\b(?:{own_names})(?=\b|_grad\b)", "<op>", problem.detail)
    pattern = details.without_numbers(_DTYPES.sub("<dtype>", text))
    return pattern.removeprefix("raised ").removesuffix(details.ANY_REST).strip()


def _either(values: str | tuple[str, ...], word: str = "or") -> str:
    return f" {word} ".join(map(repr, as_tuple(values)))


def _spaced(text: str) -> str:
    return " ".join(text.split())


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
