"""Failures that are expected: Paddle's defects, and its limitations."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, get_args

import msgspec
from packaging.specifiers import SpecifierSet

from optest.defects import details
from optest.defects.entries import ListEntry, Text, as_tuple, require_among, require_checks
from optest.engine.paths import path_names
from optest.inventory import ABILITIES, Platform
from optest.records import (
    DTYPES,
    UNKNOWN_BATCH,
    UNKNOWN_SIZES,
    UNSTATED,
    Edge,
    Mismatch,
    Problem,
    Record,
    ValueClass,
)
from optest.versions import is_in_range, require_short

CRASHED = "crashed"  # as an entry's kind: the process dies, so the check is not run
KINDS_WITH_VALUES = ("values", "mutated input")
KINDS: tuple[str, ...] = (*KINDS_WITH_VALUES, "shape", "dtype", "LoD", "unstated LoD", "raised")
KINDS += ("declared shape", "declared dtype", "no outputs", "missing output", "tie", "storage")
KINDS += ("version", "checker", "random", "unknown input", "unknown output", "unknown attribute")
KINDS += ("accepted", CRASHED)
VALUE_CLASSES: tuple[str, ...] = get_args(ValueClass)
REACHES = ("public", "internal", "convention")
_VALUE_KEYS = ("got", "got_some", "expected", "max_error", "max_share")


class KnownFailure(ListEntry, frozen=True, kw_only=True):
    """An entry that excuses a defect. docs/lists.md explains its keys."""

    file: ClassVar[str] = "known_failures.toml"

    check: str | tuple[str, ...]
    paths: str | tuple[str, ...] = ()
    dtype: str | tuple[str, ...] = ()
    variant: str | tuple[str, ...] | None = None
    edge: str | tuple[str, ...] = ()  # the kinds of a sweep's items
    depth: Literal["", "full"] = ""  # it is only about the items that the full depth adds
    paddle: str = ""  # a version range, such as ">=2.6,<3"
    cpu_has: str | tuple[str, ...] = ()  # the processor has all of these abilities
    cpu_lacks: str | tuple[str, ...] = ()  # and none of these

    # What it excuses. An entry has `error`, `kind` or both, and the keys below need `kind`.
    error: Text | tuple[Text, ...] = ()  # text that the failure's message holds
    kind: str | tuple[str, ...] = ()
    tensor: str | tuple[str, ...] = ()
    against: str | tuple[str, ...] = ()  # "" is the reference
    detail: Text | tuple[Text, ...] = ()  # of a problem other than wrong values: see `details`
    got: str | tuple[str, ...] = ()  # every wrong element is of one of these classes
    got_some: str | tuple[str, ...] = ()  # and at least one is of one of these
    expected: str | tuple[str, ...] = ()
    max_error: Annotated[float, msgspec.Meta(gt=0)] | None = None
    max_share: Annotated[float, msgspec.Meta(gt=0, le=1)] | None = None

    cause: str = ""  # a short name, which the entries of one defect share
    reach: str = ""
    issue: str = ""  # the address of the upstream issue
    varies: bool = False  # it passes in some runs, so a pass proves nothing

    @classmethod
    def upgraded(cls, keys: dict[str, Any]) -> dict[str, Any]:
        keys = {key: value for key, value in keys.items() if key != "repro"}  # it had no effect
        error, kind = keys.get("error"), keys.get("kind")
        if error in (CRASHED, [CRASHED]) and not kind:
            return keys | {"kind": CRASHED}
        if CRASHED in (error if isinstance(error, list) else [error]):
            kinds = kind if isinstance(kind, list) else [kind]
            return keys | {"kind": [*kinds, CRASHED] if kind else KINDS}
        return keys

    def __post_init__(self) -> None:
        super().__post_init__()
        require_checks(self.check)
        require_among("paths", self.paths, path_names())
        require_among("dtype", self.dtype, DTYPES)
        require_among("edge", self.edge, get_args(Edge))
        SpecifierSet(require_short(self.paddle))
        for key in ("cpu_has", "cpu_lacks"):
            require_among(key, getattr(self, key), ABILITIES)
        for both in sorted(set(as_tuple(self.cpu_has)) & set(as_tuple(self.cpu_lacks))):
            raise ValueError(f"no processor both has and lacks {both}")
        if not self.check:
            raise ValueError("check must name a check")
        require_among("reach", self.reach or (), REACHES)
        if self.issue and not self.issue.startswith(("https://", "http://")):
            raise ValueError("issue must be a URL, which starts with https://")
        self._check_what_it_excuses()

    def _check_what_it_excuses(self) -> None:
        require_among("kind", self.kind, KINDS)
        for key in ("got", "got_some", "expected"):
            require_among(key, getattr(self, key), VALUE_CLASSES)
        if not (self.error or self.kind):
            raise ValueError("error must hold some of the failure's text, or kind must name it")
        kinds = set(as_tuple(self.kind))
        for key in ("tensor", "against", "detail", *_VALUE_KEYS):
            if getattr(self, key) not in ((), None) and not kinds:
                raise ValueError(f"{key} needs a kind")
        for key in _VALUE_KEYS if kinds.isdisjoint(KINDS_WITH_VALUES) else ():
            if getattr(self, key):
                raise ValueError(f'{key} is about wrong elements, so it needs kind = "values"')
        if self.detail and kinds <= {*KINDS_WITH_VALUES, CRASHED}:
            raise ValueError(f"detail has no effect on the kind {min(kinds)!r}")

    @property
    def is_crash(self) -> bool:
        return CRASHED in as_tuple(self.kind)

    @property
    def abilities(self) -> set[str]:
        """The abilities of the processor that the entry depends on."""
        return {*as_tuple(self.cpu_has), *as_tuple(self.cpu_lacks)}

    def is_for_platform(self, platform: Platform) -> bool:
        """Whether the version and the processor fit. A processor that is not known may."""
        has = set(as_tuple(self.cpu_has))
        is_for_cpu = platform.cpu is None or self.abilities.intersection(platform.cpu) == has
        return is_for_cpu and is_in_range(platform.paddle, self.paddle)

    def selects(self, record: Record, platform: Platform) -> bool:
        is_for = self.is_for(record.check, record.variant, record.path)
        return is_for and self.is_about_case(record, platform)

    def is_for(self, check: str, variant: str, path: str) -> bool:
        if variant == UNKNOWN_BATCH and self.is_for(check, UNKNOWN_SIZES, path):
            return True  # it is the second attempt at that variant
        return (
            check in as_tuple(self.check)
            and (not self.paths or path in as_tuple(self.paths))
            and (self.variant is None or variant in as_tuple(self.variant))
        )

    def is_about_case(self, record: Record, platform: Platform) -> bool:
        return (
            self.is_about(record)
            and (not self.dtype or record.dtype in as_tuple(self.dtype))
            and (not self.edge or record.edge in as_tuple(self.edge))
            and self.depth in ("", record.depth)
            and self.is_for_platform(platform)
        )

    def describes(self, text: str) -> bool:
        """Whether `error` has nothing against the text."""
        errors = as_tuple(self.error)
        return not errors or any(_spaced(error) in _spaced(text) for error in errors)

    def explains(self, record: Record) -> bool:
        """Whether a record that it selects fails, at least in part, as it says."""
        return any(map(self.excuses, record.problems)) if record.problems else self.is_crash

    def excuses(self, problem: Problem) -> bool:
        if problem.kind == UNSTATED:
            return self.describes(problem.detail)
        return not any(self.objections(problem))

    def objections(self, problem: Problem) -> Iterator[str]:
        """Each respect in which the problem is not the one that the entry expects."""
        for key in ("kind", "tensor", "against"):
            wanted, found = as_tuple(getattr(self, key)), getattr(problem, key)
            if wanted and found not in wanted:
                yield f"{key} {_either(wanted)}, and this is {found!r}"
        if not self.describes(str(problem)):
            yield f"only {_either(self.error)}"
        patterns = as_tuple(self.detail)
        if problem.mismatch:
            yield from self._objections_to_values(problem.mismatch)
        elif patterns and not any(details.matches(each, problem.detail) for each in patterns):
            yield f"the detail {_either(patterns)}"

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


class Limitation(KnownFailure, frozen=True, kw_only=True):
    """Behaviour that Paddle documents, or a clean refusal. It is no defect, and no coverage."""

    file: ClassVar[str] = "limitations.toml"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.is_crash:
            raise ValueError(f"a crash is a defect: it belongs in {KnownFailure.file}")


def entries_for(record: Record, about_its_case: Sequence[KnownFailure]) -> list[KnownFailure]:
    return [e for e in about_its_case if e.is_for(record.check, record.variant, record.path)]


def unexcused(record: Record, entries: Sequence[KnownFailure]) -> list[Problem]:
    return [each for each in record.problems if not any(e.excuses(each) for e in entries)]


def why_unexcused(record: Record, entries: Sequence[KnownFailure]) -> str:
    """What the entries of a failed or crashed check expect instead. Empty if they excuse it."""
    if missed := unexcused(record, entries):
        return how_it_misses(missed[0], entries)
    is_excused = record.problems or any(entry.is_crash for entry in entries)
    return "" if is_excused else f"{entries[0].origin} expects no crash"


def as_listed(record: Record, about_its_case: Sequence[KnownFailure]) -> Record:
    """The record once the lists have had their say."""
    entries = entries_for(record, about_its_case)
    if record.status == "passed":
        # So that a later run in which it fails as listed is not taken for a loss.
        reasons = [entry.reason.strip() for entry in entries if entry.varies][:1]
        reason = "\n".join(filter(None, [*reasons, record.reason]))
        return record.replace(varies=True, reason=reason) if reasons else record
    if record.status not in ("failed", "unchecked") or not record.problems or not entries:
        return record
    if missed := unexcused(record, entries):
        # What is new comes first, since a summary shows only the first lines.
        others = (str(problem) for problem in record.problems if problem != missed[0])
        lines = [str(missed[0]), how_it_misses(missed[0], entries), *others]
        return record.replace(reason="\n".join(lines))
    explaining = [entry for entry in entries if any(map(entry.excuses, record.problems))]
    reason = "\n".join([*(entry.reason.strip() for entry in explaining), record.reason])
    if all(isinstance(entry, Limitation) for entry in explaining):
        return record.replace(status="off", limitation=True, reason=reason)
    return record.replace(status="known", reason=reason, varies=any(e.varies for e in explaining))


def how_it_misses(problem: Problem, entries: Sequence[KnownFailure]) -> str:
    """Why the problem is not excused, said of the entry that comes nearest to excusing it."""
    nearest = min(entries, key=lambda entry: len(list(entry.objections(problem))))
    return f"{nearest.origin} expects {next(nearest.objections(problem))}"


def _either(values: str | tuple[str, ...], word: str = "or") -> str:
    return f" {word} ".join(map(repr, as_tuple(values)))


def _spaced(text: str) -> str:
    return " ".join(text.split())
