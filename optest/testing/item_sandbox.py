"""Which sandbox a sweep's item runs in. A fork costs more than most items, so they share one."""

import atexit
import signal
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from types import ModuleType
from weakref import WeakValueDictionary

from optest.engine.context import Announce
from optest.engine.plan import Plan
from optest.engine.sandboxed import SandboxedChecks, Task
from optest.generate import deployment
from optest.generate.expansion import Expansion
from optest.generate.running import check_item, why_undefined
from optest.records import Depth, Record
from optest.settings import Settings
from optest.spec.specification import Item, Specification
from optest.suite import is_of_the_suite
from optest.testing.running_test import RunningTest

SECONDS_FOR_THE_REFERENCE = 30  # after them it is taken to hang, and runs outside the sandbox
SECONDS_FOR_A_WITNESS = 10  # it is tiny, and may be the witness of a hang
# By id. A fork inherits them, so a task has only to name one.
_expansions: "WeakValueDictionary[int, Expansion]" = WeakValueDictionary()
# A fork misses what its parent changes later. The suite's sweeps change nothing, so they can share.
_shipped: set[Expansion] = set()
# Its expansion, its depth, its name or else the item itself, and its test's id.
ItemName = tuple[int, Depth, str | Item, str]


@dataclass(frozen=True)
class _Shared:
    sandbox: SandboxedChecks[ItemName]
    settings: Settings
    expansions: Collection[Expansion]  # those that it serves


_shared: list[_Shared] = []  # at most one


def register(expansion: Expansion, module: ModuleType | None) -> None:
    _expansions[id(expansion)] = expansion
    if is_of_the_suite(module):
        _shipped.add(expansion)


def check_in_the_shared_one(
    expansion: Expansion, name: str, item: Item, running: RunningTest
) -> list[Record]:
    settings = running.settings
    if not any(s.settings is settings and expansion in s.expansions for s in _shared):
        close_the_shared_one()
        # Extreme inputs and a new device's kernels often corrupt memory. That stays in its class.
        is_gentle = (settings.depth, settings.place) == ("standard", "cpu")
        served = {*_shipped} if is_gentle and expansion in _shipped else {expansion}
        _shared.append(
            _Shared(SandboxedChecks(partial(_check_by_name, settings)), settings, served)
        )
    task = id(expansion), settings.depth, name if name in expansion.items else item, running.id
    return _run(_shared[0].sandbox, task, expansion.spec, item, running)


@atexit.register
def close_the_shared_one() -> None:
    while _shared:
        _shared.pop().sandbox.close()


def check_in_a_new_one(
    spec: Specification, item: Item, plan: Plan, running: RunningTest
) -> list[Record]:
    def work(_: None, crashes: Sequence[Record], announce: Announce) -> list[Record]:
        return _in_the_sandbox(spec, item, replace(plan, crashes=crashes), announce)

    with closing(SandboxedChecks(work)) as sandbox:
        return _run(sandbox, None, spec, item, running)


def is_risky(spec: Specification, item: Item, settings: Settings) -> bool:
    """The predictor and a new device's kernels corrupt memory even on plain inputs."""
    is_served = bool(deployment.paths_of(item, settings)[1])
    return is_served or settings.place != "cpu" or item.edge == "witness" or _may_hang(spec, item)


def _may_hang(spec: Specification, item: Item) -> bool:
    return item.depth == "full" or bool(why_undefined(spec, item))


def _run(
    sandbox: SandboxedChecks[Task],
    task: Task,
    spec: Specification,
    item: Item,
    running: RunningTest,
) -> list[Record]:
    """One run of the operator gets a share of the test's time."""
    seconds = running.settings.timeout / (12 if _may_hang(spec, item) else 2)
    seconds = SECONDS_FOR_A_WITNESS if item.edge == "witness" else seconds
    return sandbox.run(
        task, seconds, before_an_attempt=running.restart_the_clock
    ).with_later_failures


def _check_by_name(
    settings: Settings, task: ItemName, crashes: Sequence[Record], announce: Announce
) -> list[Record]:
    number, depth, name, test = task
    expansion, plan = _expansions[number], Plan(settings=settings, test=test, crashes=crashes)
    item = name if isinstance(name, Item) else expansion.to(depth)[name]
    return _in_the_sandbox(expansion.spec, item, plan, announce)


def _in_the_sandbox(
    spec: Specification, item: Item, plan: Plan, announce: Announce
) -> list[Record]:
    if not plan.settings.timeout:
        signal.alarm(SECONDS_FOR_THE_REFERENCE)  # the first run of the operator ends this limit
    return list(check_item(spec, item, plan, announce))
