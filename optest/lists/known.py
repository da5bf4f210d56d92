"""Failures that are expected: Paddle's defects, and its limitations."""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar

from packaging.specifiers import SpecifierSet

from optest.lists.selectors import Selector
from optest.lists.tables import Entry, Text, as_tuple, require_among
from optest.records import CHECKS, DTYPES, PATHS, Problem, Record
from optest.versions import is_in_range

CRASHED = "crashed"  # as an entry's error: the process dies, so the check is not run


class KnownFailure(Entry, frozen=True, kw_only=True):
    file: ClassVar[str] = "known_failures.toml"

    check: str | tuple[str, ...]
    error: Text | tuple[Text, ...]  # text that the failure's message holds
    paths: str | tuple[str, ...] = ()
    dtype: str | tuple[str, ...] = ()
    variant: str | tuple[str, ...] | None = None
    paddle: str = ""  # a version range, such as ">=2.6,<3"
    varies: bool = False  # it passes in some runs, so a pass proves nothing
    repro: str = (
        ""  # Python that shows the defect with Paddle and NumPy alone; optest never runs it
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require_among("check", self.check, CHECKS)
        require_among("paths", self.paths, PATHS)
        require_among("dtype", self.dtype, DTYPES)
        SpecifierSet(self.paddle)
        if not self.check:
            raise ValueError("check must name a check")
        if not self.error:
            raise ValueError("error must hold some of the failure's text")

    @property
    def is_crash(self) -> bool:
        return CRASHED in as_tuple(self.error)

    def selects(self, record: Record, paddle_version: str) -> bool:
        is_for = self.is_for(record.check, record.variant, record.path)
        return is_for and self.is_about_case(record, paddle_version)

    def is_for(self, check: str, variant: str, path: str) -> bool:
        return (
            check in as_tuple(self.check)
            and path in (as_tuple(self.paths) or PATHS)
            and (self.variant is None or variant in as_tuple(self.variant))
        )

    def is_about_case(self, record: Record, paddle_version: str) -> bool:
        return (
            self.is_about(record)
            and (not self.dtype or record.dtype in as_tuple(self.dtype))
            and is_in_range(paddle_version, self.paddle)
        )

    def describes(self, text: str) -> bool:
        return any(_spaced(error) in _spaced(text) for error in as_tuple(self.error))


class Limitation(KnownFailure, frozen=True, kw_only=True):
    """Behaviour that Paddle documents, or a clean refusal. It is no defect, and no coverage."""

    file: ClassVar[str] = "limitations.toml"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.is_crash:
            raise ValueError(f"a crash is a defect: it belongs in {KnownFailure.file}")


def explaining(entries: Sequence[KnownFailure], problems: Sequence[Problem]) -> list[KnownFailure]:
    """The entries behind a failure; none unless they account for every one of its problems."""
    if not all(any(entry.describes(each.text) for entry in entries) for each in problems):
        return []
    return [entry for entry in entries if any(entry.describes(each.text) for each in problems)]


def stale_entries(
    entries: Sequence[KnownFailure],
    records: Sequence[Record],
    paddle_version: str,
    all_tests: bool,
    all_paths: bool = True,
) -> list[str]:
    """A line for each entry and operator whose checks now pass, or do on a path that it names."""
    by_op = defaultdict(list)
    for record in records:
        for name in {record.op, record.kernel}:
            by_op[name].append(record)
    lines = []
    for number, entry in enumerate(entries, start=1):
        covered = (all_tests or _names_one_test(entry)) and (all_paths or entry.paths)
        if entry.varies or not covered:
            continue  # what still fails may have been left out
        for op in as_tuple(entry.op):
            selected = [each for each in by_op[op.strip()] if entry.selects(each, paddle_version)]
            if fixed := _fixed_paths(entry, selected):
                lines.append(
                    f"{entry.file}: entry {number} ({op}) now passes on {', '.join(fixed)} "
                    f"with Paddle {paddle_version}: remove it, or narrow it"
                )
    return lines


def _fixed_paths(entry: KnownFailure, selected: Sequence[Record]) -> list[str]:
    passing = {record.path for record in selected if record.status == "passed"}
    failing = {
        record.path
        for record in selected
        if record.status == "failed" or (record.fails_as_listed and entry.describes(record.reason))
    }
    return [path for path in PATHS if path in passing - failing and (entry.paths or not failing)]


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _names_one_test(entry: KnownFailure) -> bool:
    tests = as_tuple(entry.test)
    return len(tests) == 1 and Selector.parse(tests[0]).node.count("::") == 2
