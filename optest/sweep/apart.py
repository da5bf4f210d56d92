"""Run an item, or the part of it that is served, in a copy of the process.

The items of the full depth are often invalid or extreme. The predictor and a new device's kernels
corrupt memory even on plain inputs. That would make a later test fail, and a crash would cost a
new pytest worker.
"""

import copy
import unittest
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from optest.engine.device import device_at
from optest.engine.isolation import CAN_FORK, Copy
from optest.errors import CheckFailed
from optest.records import Depth, Record
from optest.running_test import RunningTest
from optest.runtime.places import place_name
from optest.sweep.running import ItemRun

if TYPE_CHECKING:
    from optest.sweep import OpSweep

__unittest = True

SHARE_OF_ONE_RUN = 1 / 12  # of a test's time, so that the test outlasts a hang on every path
ONLY_LATER = (
    "It passes alone, and fails after earlier items of its class. So the operator keeps something "
    "between calls, or one of those items has corrupted the memory."
)

Part = Callable[[ItemRun], None]
# What to run, an item's name and depth, its test's id, and its earlier crashes.
Task = tuple[Part, str, Depth, str, Sequence[Record]]

# A fork costs more than most items, so those of one class and run share a copy.
_shared: dict[tuple[type, int], Copy[Task]] = {}


def can_run_apart(running: RunningTest) -> bool:
    """The debugger needs the tensors at hand."""
    is_debugged = running.observe == running.keep_for_the_debugger
    device = device_at(place_name(running.settings.place), running.settings)
    return CAN_FORK and device.survives_a_fork and not is_debugged


def run_apart(test: "OpSweep", name: str, part: Part) -> None:
    running = test._running
    with _copy_for(test) as process:
        records = process.run((part, name, running.depth, running.id, running.crashes), _failures)
    later = {r.where: r.replace(reason=f"{r.reason}\n{ONLY_LATER}") for r in process.unconfirmed}
    running.add([later.pop(each.where, each) for each in records] + list(later.values()))


def _copy_for(test: "OpSweep") -> AbstractContextManager[Copy[Task]]:
    settings = test._running.settings
    new = Copy(partial(_records, test), settings.timeout * SHARE_OF_ONE_RUN)  # not forked yet
    key = type(test), id(settings)
    if key not in _shared:
        while _shared:
            _shared.popitem()[1].close()
    return closing(new) if _needs_its_own_copy(test) else nullcontext(_shared.setdefault(key, new))


def _needs_its_own_copy(test: "OpSweep") -> bool:
    """A copy has only what was set up for the test that forked it."""
    has_set_up = type(test).setUp is not unittest.TestCase.setUp
    return has_set_up or test._running.has_fixtures or bool(test._running.observe)


def _failures(records: list[Record]) -> list[Record]:
    return [each for each in records if each.is_gating_failure]


def _records(
    set_up: "OpSweep",
    task: Task,
    crashes: Sequence[Record],
    announce: Callable[[Record | None], None],
) -> list[Record]:
    (part, name, depth, test_id, earlier), test = task, copy.copy(set_up)
    item, first = test._items[name], set_up._running
    vars(test).pop("rng", None)
    running = RunningTest(test_id, first.settings, [*earlier, *crashes], announce)
    test._running = replace(running, observe=first.observe, edge=item.edge, depth=depth)
    with test._around_test(), suppress(CheckFailed):
        part(ItemRun(test, item))
    return test._running.records
