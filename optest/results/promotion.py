"""Which entries a run earns for the white list."""

from collections.abc import Iterator, Sequence

from optest.defects.selectors import Selector, TextList
from optest.engine.paths import translating_paths
from optest.grouping import grouped
from optest.records import Record
from optest.results.results import Results
from optest.results.text import first_line


def promotion(results: Results, white: TextList) -> tuple[list[str], dict[str, str]]:
    """The new entries, and why each refused operator gets none."""
    tried = _tried(results.records)
    unlisted = (each for each in tried if not white.has(each.test, (each.op, each.kernel)))
    entries: list[str] = []
    refused = {}
    for op, records in sorted(grouped(unlisted, lambda record: record.op).items()):
        if failure := _failure(records):
            refused[op] = f"it fails in {failure.test}: {first_line(failure.reason)}"
        elif op in results.broken_ops:
            refused[op] = "one of its tests failed, and so may have left checks out"
        elif _is_earned(Selector(op), results) and results.covers_op(op):
            entries.append(op)
        else:  # an operator is listed whole only if all its tests ran
            entries += (e for e in _by_test(records, results) if e not in entries)
    return entries, refused


def _by_test(records: Sequence[Record], results: Results) -> Iterator[str]:
    for test in dict.fromkeys(record.test for record in records):
        for entry in filter(Selector.is_valid, ("::".join(test.split("::")[:2]), test)):
            selector = Selector.parse(entry)
            if results.covers_tests(selector) and _is_earned(selector, results):
                yield entry
                break


def _is_earned(selector: Selector, results: Results) -> bool:
    # The entry may apply to more than it was made for: `sum` is an operator and a kernel.
    selected = results.records_of(selector)
    tried = _tried(selected)
    is_cut_short = any(record.op in results.broken_ops for record in selected)
    return bool(tried) and not is_cut_short and _failure(tried) is None


def _tried(records: Sequence[Record]) -> list[Record]:
    paths = translating_paths()
    return [r for r in records if r.path in paths and r.status not in ("off", "unsupported")]


def _failure(tried: Sequence[Record]) -> Record | None:
    """What keeps an entry off the list. A known failure does only if nothing else was seen."""
    if wrong := [each for each in tried if each.is_failure and not each.finding]:
        return wrong[0]
    return None if any(each.status in ("passed", "unchecked") for each in tried) else tried[0]
