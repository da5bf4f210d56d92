"""Run the items of the full depth in a copy of the process.

Many of them are invalid or extreme. A kernel that writes out of bounds for one would make a later
test fail, and a crash would cost a new pytest worker.
"""

import copy
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from optest.engine.isolation import CAN_FORK, Copy
from optest.errors import CheckFailed
from optest.records import Record
from optest.running_test import RunningTest
from optest.sweep.running import ItemRun

if TYPE_CHECKING:
    from optest.sweep import OpSweep

__unittest = True

SHARE_OF_ONE_RUN = 1 / 12  # of a test's time, so that the test outlasts a hang on every path

Task = tuple[str, str, Sequence[Record]]  # an item's name, its test's id, and its earlier crashes

# A fork costs more than most items, so those of one class and run share a copy.
_shared: dict[tuple[type, int], Copy[Task]] = {}


def can_run_apart(running: RunningTest) -> bool:
    """A device's driver does not survive a fork, and the debugger needs the tensors at hand."""
    is_debugged = running.observe == running.keep_for_the_debugger
    return CAN_FORK and running.settings.place == "cpu" and not is_debugged


def run_apart(test: "OpSweep", name: str) -> None:
    running = test._running
    task, key = (name, running.id, running.crashes), (type(test), id(running.settings))
    if key not in _shared or running.observe:
        while _shared:
            _shared.popitem()[1].close()
        _shared[key] = Copy(partial(_records, test), running.settings.timeout * SHARE_OF_ONE_RUN)
    if running.observe:  # it watches this test alone
        with closing(_shared.pop(key)) as own:
            running.add(own.run(task, _has_failed))
    else:
        running.add(_shared[key].run(task, _has_failed))


def _has_failed(records: Sequence[Record]) -> bool:
    return any(record.is_gating_failure for record in records)


def _records(
    set_up: "OpSweep",
    task: Task,
    crashes: Sequence[Record],
    announce: Callable[[Record | None], None],
) -> list[Record]:
    (name, test_id, earlier), test = task, copy.copy(set_up)
    item, first = test._items[name], set_up._running
    vars(test).pop("rng", None)
    running = RunningTest(test_id, first.settings, [*earlier, *crashes], announce)
    test._running = replace(running, observe=first.observe, edge=item.edge, depth="full")
    with test._around_test(), suppress(CheckFailed):
        ItemRun(test, item).run()
    return test._running.records
