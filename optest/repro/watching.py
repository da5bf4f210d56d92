"""Watch the checks of a test, and draft a script when one fails as it did before."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from optest.engine.checks.context import Failure, Observer
from optest.records import FINITE_DIFFERENCES, UNSTATED, Record
from optest.repro.drafts import drafts
from optest.repro.header import heading_of
from optest.repro.own_code import OwnCode
from optest.script import NoScript
from optest.settings import Settings


def watching(
    wanted: Sequence[tuple[Path, Record]],
    own: OwnCode,
    settings: Settings,
    heading: Sequence[str] | None = None,
) -> tuple[Observer, Settings]:
    """An observer and settings for a check. They put each wanted failure's drafts in its file."""
    taken: set[Path] = set()
    timeout = settings.timeout

    def observe(failure: Failure) -> None:
        # Of the runs that might crash, the last is the one that did, unless one fails.
        might_crash = failure.record.status == "crashed"
        served = set()  # a test may make a check twice, and each failure is for one record
        for file, record in wanted:
            subjects = frozenset(each.subject for each in record.problems)
            if file not in taken and subjects not in served and _is_the_same(failure, record):
                first = heading_of(record) if heading is None else heading
                found = _drafts_or_why_not(failure, record, own, timeout, first)
                file.write_bytes(pickle.dumps(found))
                if not might_crash:
                    taken.add(file)
                    served.add(subjects)

    # Only the crash itself tells which of the moved inputs brings it about.
    if any(record.variant == FINITE_DIFFERENCES for _, record in wanted):
        settings = replace(settings, run_crashes=True)
    return observe, settings


def _drafts_or_why_not(
    failure: Failure, wanted: Record, own: OwnCode, timeout: float, heading: Sequence[str]
) -> object:
    try:
        return drafts(_narrowed(failure, wanted), own, timeout, heading)
    except NoScript as why:
        return str(why)


def _narrowed(failure: Failure, wanted: Record) -> Failure:
    """The failure with only the problems that the results file has, if it says which they are."""
    subjects = {each.subject for each in wanted.problems if each.kind != UNSTATED}
    problems = tuple(each for each in failure.problems if not subjects or each.subject in subjects)
    if failure.problems and not problems:
        raise NoScript(f"it fails in another way now: {failure.problems[0]}")
    return replace(failure, problems=problems, record=failure.record.replace(varies=wanted.varies))


def _is_the_same(failure: Failure, wanted: Record) -> bool:
    seen = failure.record
    if any(getattr(seen, key) != getattr(wanted, key) for key in ("op", "check", "path", "dtype")):
        return False
    if wanted.finding:  # compat has taken it out of the record that the check made
        return not set(seen.problems).isdisjoint(wanted.problems)
    if seen.variant != wanted.variant:
        return False
    if seen.status == "crashed":
        return not wanted.problems
    return wanted.status != "crashed" or not seen.problems
