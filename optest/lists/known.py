"""`known_failures.toml`: defects in Paddle, and whether each entry still holds."""

from collections.abc import Sequence

from packaging.specifiers import SpecifierSet

from optest.lists.selectors import Selector
from optest.lists.tables import Entry, Text, as_tuple, require_among
from optest.records import CHECKS, DTYPES, PATHS, Problem, Record
from optest.versions import is_in_range

CRASHED = "crashed"  # as an entry's error: the process dies, so the check is not run


class KnownFailure(Entry, frozen=True, kw_only=True):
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
        return any(error in text for error in as_tuple(self.error))


def explaining(entries: Sequence[KnownFailure], problems: Sequence[Problem]) -> list[KnownFailure]:
    """The entries behind a failure; none unless they account for every one of its problems."""
    if not all(any(entry.describes(each.text) for entry in entries) for each in problems):
        return []
    return [entry for entry in entries if any(entry.describes(each.text) for each in problems)]


def stale_entries(
    entries: Sequence[KnownFailure], records: Sequence[Record], paddle_version: str, whole_run: bool
) -> list[str]:
    """A line for each entry, or path that an entry names, whose checks now pass."""
    lines = []
    for number, entry in enumerate(entries, start=1):
        if entry.varies or not (whole_run or _names_one_test(entry)):
            continue  # the test that still fails may have been left out
        selected = [record for record in records if entry.selects(record, paddle_version)]
        passing = {record.path for record in selected if record.status == "passed"}
        failing = {
            record.path
            for record in selected
            if record.status == "failed"
            or (record.status == "known" and entry.describes(record.reason))
        }
        fixed = passing - failing if entry.paths or not failing else set()
        if fixed:
            paths = ", ".join(path for path in PATHS if path in fixed)
            ops = ", ".join(as_tuple(entry.op))
            lines.append(
                f"known_failures.toml: entry {number} ({ops}) now passes on "
                f"{paths} with Paddle {paddle_version}: remove it, or narrow it"
            )
    return lines


def _names_one_test(entry: KnownFailure) -> bool:
    tests = as_tuple(entry.test)
    return len(tests) == 1 and Selector.parse(tests[0]).node.count("::") == 2
