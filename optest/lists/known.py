"""Failures that are expected: Paddle's defects, and its limitations."""

from collections.abc import Sequence
from typing import ClassVar

from packaging.specifiers import SpecifierSet

from optest.lists.entries import ListEntry, Text, as_tuple, require_among, require_checks
from optest.paths import path_names
from optest.records import DTYPES, UNKNOWN_BATCH, UNKNOWN_SIZES, Record
from optest.versions import is_in_range, require_short

CRASHED = "crashed"  # as an entry's error: the process dies, so the check is not run


class KnownFailure(ListEntry, frozen=True, kw_only=True):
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
        require_checks(self.check)
        require_among("paths", self.paths, path_names())
        require_among("dtype", self.dtype, DTYPES)
        SpecifierSet(require_short(self.paddle))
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
        if variant == UNKNOWN_BATCH and self.is_for(check, UNKNOWN_SIZES, path):
            return True  # it is the second attempt at that variant
        return (
            check in as_tuple(self.check)
            and (not self.paths or path in as_tuple(self.paths))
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


def as_listed(record: Record, about_its_case: Sequence[KnownFailure]) -> Record:
    """The record once the lists have had their say."""
    entries = [e for e in about_its_case if e.is_for(record.check, record.variant, record.path)]
    if record.status == "passed":
        # So that a later run in which it fails as listed is not taken for a loss.
        reasons = [entry.reason.strip() for entry in entries if entry.varies][:1]
        reason = "\n".join(filter(None, [*reasons, record.reason]))
        return record.replace(varies=True, reason=reason) if reasons else record
    if record.status not in ("failed", "unchecked") or not record.problems or not entries:
        return record
    texts = list(map(str, record.problems))
    if not all(any(entry.describes(text) for entry in entries) for text in texts):
        expected = " or ".join(repr(entry.error) for entry in entries)
        return record.replace(reason=f"{record.reason}\n{entries[0].file} expects only {expected}")
    explaining = [entry for entry in entries if any(map(entry.describes, texts))]
    reason = "\n".join([*(entry.reason.strip() for entry in explaining), record.reason])
    if all(isinstance(entry, Limitation) for entry in explaining):
        return record.replace(status="off", limitation=True, reason=reason)
    return record.replace(status="known", reason=reason)


def _spaced(text: str) -> str:
    return " ".join(text.split())
