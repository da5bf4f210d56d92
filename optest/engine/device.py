"""Before any operator is checked on a device, check the helpers that optest puts around it.

A broken one may corrupt the memory, and few drivers survive a fork. So this module runs as a
program of its own. Its arguments are the place, and the probes to make.
"""

import multiprocessing
import subprocess
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import get_args

import numpy as np

from optest.case import Case, Values, parse_slots
from optest.compare import compare_bits
from optest.devices import Device, DeviceFault, Helper
from optest.dtypes import Array
from optest.errors import CaseError, NotSupported
from optest.paths import PATHS
from optest.report.crash import cause_of_death
from optest.runtime.messages import problem_of
from optest.runtime.state import die_plainly, preserved
from optest.runtime.tensors import from_dense, to_dense
from optest.settings import Settings

# Sizes that are no multiple of a device's alignment, and enough runs for an overflow to show.
SHAPES = [(), (1,), (3,), (2, 3), (5, 7), (2, 3, 5), (33, 9), (1031,)] * 6
DTYPES = ("float32", "int64", "float64")
MAX_SECONDS, SECONDS_FOR_A_FORK = 300, 10
MARK = "optest probe:"  # a plug-in may print too
ON_VIEWS = ("view", "write")
PROBED = {path.name: path for path in PATHS if not path.built_on}

Probe = tuple[str, str]  # a helper or "fork", and a path


def device_at(place: str, settings: Settings) -> Device:
    return Device() if place == "cpu" else settings.devices.get(place) or _look_at(place)


@cache
def _look_at(place: str) -> Device:
    """After a fault the process is not to be trusted, so a new one makes the remaining probes."""
    left: list[Probe] = [*product(get_args(Helper), PROBED), ("fork", "")]
    found: dict[str, dict[str, str]] = defaultdict(dict)  # symptoms by helper, and then by path
    while left and (fault := _first_fault(place, left)):
        (helper, path), symptom = fault
        found[helper] |= dict.fromkeys(PROBED if helper == "feed" else [path], symptom)
        unusable = {*found["feed"], *found["fetch"]}
        left = [each for each in left[left.index((helper, path)) + 1 :] if each[1] not in unusable]
    faults = (
        DeviceFault(helper, _with_those_built_on(symptoms), next(iter(symptoms.values())))
        for helper in get_args(Helper)
        if (symptoms := found[helper])
    )
    return Device(tuple(faults), survives_a_fork=not found["fork"])


def _with_those_built_on(names: Collection[str]) -> tuple[str, ...]:
    return tuple(p.name for p in PATHS if p.by_default and (p.built_on or p.name) in names)


def _first_fault(place: str, probes: Sequence[Probe]) -> tuple[Probe, str] | None:
    command = [sys.executable, "-m", __name__, place, *map(":".join, probes)]
    try:
        ran = subprocess.run(command, capture_output=True, timeout=MAX_SECONDS)
        said, death = ran.stdout, cause_of_death(ran.returncode)
    except subprocess.TimeoutExpired as late:
        said, death = late.stdout or b"", f"it hangs for {MAX_SECONDS} s"
    lines = [each.partition(MARK)[2] for each in said.decode(errors="replace").splitlines()]
    if not (lines := list(filter(None, lines))):
        raise CaseError(f"a new process could not start on {place}: {death}")
    if lines[-1] == "done":
        return None
    number, _, symptom = lines[-1].partition(" ")
    return probes[int(number)], symptom or death


def _symptoms(helper: str, path: str, place: str) -> Iterator[str]:
    for dtype, shape in product(DTYPES, SHAPES):
        x = np.arange(1, np.prod(shape) + 1).reshape(shape).astype(dtype)
        for case in _cases(helper, x, place):
            try:
                got, expected = _run(helper, path, case).values(), case.outputs.values["Out"]
                problems = [p for each in got for p in compare_bits("", each, expected)]
            except NotSupported:
                continue
            except Exception as error:
                problems = [problem_of(error)]
            yield from (f"for {dtype} {list(shape)}, {problem}" for problem in problems)


def _cases(helper: str, x: Array, place: str) -> list[Case]:
    inputs, same = parse_slots({"X": x}, ""), parse_slots({"Out": x}, "")
    if helper != "fill":
        case = Case("assign", inputs, same, place=place)
        return [replace(case, views=helper in ON_VIEWS, in_place=helper == "write")]
    sevens = parse_slots({"Out": np.full_like(x, 7)}, "")
    like = Case("fill_any_like", inputs, sevens, {"value": 7.0}, place=place)
    attrs = {"value": 7.0, "shape": list(x.shape), "dtype": x.dtype}
    return [like, replace(like, op_type="fill_constant", inputs=parse_slots({}, ""), attrs=attrs)]


def _run(helper: str, path: str, case: Case) -> Values:
    if helper == "feed":
        return {n: from_dense(to_dense(each, case.place)) for n, each in case.inputs.values.items()}
    runner = PROBED[path].runner()
    if helper in ON_VIEWS:
        return runner.echo(case) if "views" in PROBED[path].offers else {}
    if helper == "fetch":
        return runner.echo(case)
    return {} if runner.missing(case) else runner.forward(case).outputs


def _symptoms_after_a_fork(place: str) -> Iterator[str]:
    yield from _symptoms("feed", "", place)  # a worker has used the device before it forks
    copy = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(any(_symptoms("feed", "", place))), daemon=True
    )
    copy.start()
    copy.join(SECONDS_FOR_A_FORK)
    if copy.exitcode != 0:
        copy.kill()
        yield "the device does not work in a forked process"


def main() -> None:
    place, *probes = sys.argv[1:]
    die_plainly()
    for number, (helper, path) in enumerate(each.split(":") for each in probes):
        print(f"\n{MARK}{number}", flush=True)
        is_fork = helper == "fork"
        with preserved():
            symptoms = _symptoms_after_a_fork(place) if is_fork else _symptoms(helper, path, place)
            if symptom := next(symptoms, ""):
                print(f"\n{MARK}{number} {' '.join(symptom.split())}", flush=True)
                return
    print(f"\n{MARK}done", flush=True)


if __name__ == "__main__":
    main()
