"""Shrink the failure of a sweep's item, and write its script. Neither needs pytest."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from optest.defects.symptom import Symptom
from optest.engine.checks import CHECKS
from optest.engine.context import Announce
from optest.engine.paths import PATHS, path_named
from optest.engine.plan import Plan
from optest.engine.sandboxed import SandboxedChecks
from optest.errors import CaseError
from optest.generate import deployment
from optest.generate.running import check_item
from optest.generate.shrinking import shrink
from optest.records import Record
from optest.repro.own_code import OwnCode
from optest.repro.trial import Draft, best_of, read_drafts
from optest.repro.watching import watching
from optest.settings import Settings, seed_of
from optest.spec.registry import Entry
from optest.spec.specification import Item, Specification

SECONDS = 10  # for one run of the operator
MAX_LATE = 4  # candidates that hang. The search then ends
ATTEMPTS_IF_IT_VARIES = 3


def smallest(
    entry: Entry,
    item: Item,
    wanted: Record,
    settings: Settings,
    before_an_attempt: Callable[[], None] = lambda: None,
) -> tuple[Item, Record] | None:
    """The simplest item found that fails as `wanted`, with its record. None if none fails so.

    The values come from `settings.seed` and `wanted.test`, as in the run.
    """
    # A listed crash may not have been run, so the first run has to tell how it fails.
    model = None if wanted.status == "known" and not wanted.problems else wanted
    item, late = _as_run(entry.spec, item, wanted, settings), 0

    def failure_of(candidate: Item, settings: Settings) -> Record | None:
        nonlocal late
        plan = Plan(settings=settings, test=wanted.test)
        try:
            checked = sandbox.run((candidate, plan), SECONDS, lambda _: [], before_an_attempt)
        except CaseError:  # the case is not written for this candidate
            return None
        late += checked.was_late
        failed = (r for r in checked.records if r.is_failure or r.fails_as_listed)
        same = (r for r in failed if r.where == wanted.where)
        return next((r for r in same if model is None or fails_alike(model, r)), None)

    def failure_alone(candidate: Item, settings: Settings) -> Record | None:
        """In a new process, since an earlier candidate may have corrupted the memory."""
        for _ in range(ATTEMPTS_IF_IT_VARIES if wanted.varies else 1):
            sandbox.close()
            if record := failure_of(candidate, settings):
                return record
        return None

    with closing(SandboxedChecks(partial(_check, entry.spec))) as sandbox:
        for narrow in _settings_for(wanted, settings):
            if first := failure_alone(item, narrow):
                break
        else:
            return None
        model = first
        small = shrink(entry.spec, item, lambda c: late < MAX_LATE and bool(failure_of(c, narrow)))
        last = small is not item and failure_alone(small, narrow)
        item, record = (small, last) if last else (item, first)
        return item, record.replace(varies=record.varies or wanted.varies)


def script_of(
    entry: Entry, item: Item, record: Record, settings: Settings
) -> tuple[Draft | None, str]:
    """A script that has been run, and why it does not show the failure, if it does not."""
    with tempfile.TemporaryDirectory(prefix="optest-") as folder:
        write_drafts(entry, item, record, settings, file := Path(folder, "drafts"))
        found = read_drafts(file) or "it did not fail again"
    return (None, found) if isinstance(found, str) else best_of(found, record.varies)


def write_drafts(
    entry: Entry,
    item: Item,
    record: Record,
    settings: Settings,
    file: Path,
    heading: Sequence[str] | None = None,
) -> None:
    """Run the item, and put the drafts in the file if it fails as the record says."""
    own = OwnCode(entry.module, entry.name, "runTest", entry.owner())
    item = _as_run(entry.spec, item, record, settings)

    def work(task: Settings, crashes: Sequence[Record], announce: Announce) -> list[Record]:
        observe, task = watching([(file, record)], own, task, heading)
        plan = Plan(settings=task, test=record.test, observe=observe)
        return _check(entry.spec, (item, plan), crashes, announce)

    for narrow in _settings_for(record, settings):
        if not file.exists():
            with closing(SandboxedChecks(work)) as sandbox:
                sandbox.run(narrow, SECONDS)


def fails_alike(wanted: Record, found: Record) -> bool:
    """Whether it has the same status and the same symptom, apart from shapes and numbers."""
    if wanted.has_only_text:
        return found.status == wanted.status and bool(found.problems)
    is_alike = (found.status, found.defects) == (wanted.status, wanted.defects or found.defects)
    return is_alike and Symptom.broad(wanted).shows_in(found)


def _as_run(spec: Specification, item: Item, wanted: Record, settings: Settings) -> Item:
    """The item as the wanted path got it, with no more checks than that failure needs."""
    if wanted.path in deployment.paths_of(item, replace(settings, paths=(wanted.path,)))[1]:
        item = deployment.as_served(spec, item)
    if wanted.check in ("output", "meta", "symbolic") and item.aim == "output and gradient":
        item = replace(item, aim="output")
    is_plain = not wanted.variant and wanted.check in ("output", "grad")
    checks = [each for each in CHECKS if each.name == wanted.check and not is_plain]
    switches = tuple(name for each in checks for name in (each.switch, each.part_of) if name)
    if not item.is_random:
        run_seed = 0 if item.ignores_the_seed else settings.seed
        item = replace(item, seed=seed_of(run_seed, wanted.test, "rng"))
    return replace(item, further_checks=switches, is_drawn=True, paths=(), on_one_path=False)


def _settings_for(wanted: Record, settings: Settings) -> list[Settings]:
    """With the fewest paths, and then with those of the run, which a comparison may need."""
    path = path_named(wanted.path)
    takes_differences = wanted.check not in ("output", "meta", "symbolic", "refusal")
    needed = {path.name, path.built_on, *["eager"] * takes_differences}
    usual = needed.union(
        each.name for each in PATHS if each.by_default and each.name in settings.paths
    )
    choices = (tuple(p.name for p in PATHS if p.name in names) for names in (needed, usual))
    return [replace(settings, paths=each, run_crashes=True) for each in dict.fromkeys(choices)]


def _check(
    spec: Specification, task: tuple[Item, Plan], crashes: Sequence[Record], announce: Announce
) -> list[Record]:
    item, plan = task
    return list(check_item(spec, item, replace(plan, crashes=crashes), announce))
