"""Before any operator is checked on a device, check the helpers that optest puts around it.

A broken one may corrupt the memory, and few drivers survive a fork. So this module
runs as a program of its own. Its arguments are the place, and the probes to make.
"""

import multiprocessing
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import cast, get_args

import numpy as np

from optest.case import Case, Values, parse_slots
from optest.compare import compare_bits
from optest.errors import CaseError, NotSupported
from optest.paths import PATHS, Path
from optest.records import Device, DeviceFault, Helper
from optest.report.crash import cause_of_death
from optest.runtime.messages import problem_of
from optest.runtime.state import die_plainly, preserved
from optest.runtime.tensors import from_dense, to_dense
from optest.settings import Settings

# Sizes that are no multiple of a device's alignment, and enough runs for an overflow to show.
SHAPES = [(), (1,), (3,), (2, 3), (5, 7), (2, 3, 5), (33, 9), (1031,)] * 6
DTYPES = ("float32", "int64", "float64")
MAX_SECONDS = 300
MARK = "optest probe:"  # a plug-in may print too

Probe = tuple[str, str]  # a helper, with a path
FORK = ("fork", "")
SECONDS_FOR_A_FORK = 10


def device_at(place: str, settings: Settings) -> Device:
    return Device() if place == "cpu" else settings.devices.get(place) or _look_at(place)


@cache
def _look_at(place: str) -> Device:
    return Device(_faults(place), survives_a_fork=not _first_fault(place, [FORK]))


def _faults(place: str) -> tuple[DeviceFault, ...]:
    """After a fault the process is not to be trusted, so a new one makes the remaining probes."""
    left: list[Probe] = [
        (helper, path.name) for helper in get_args(Helper) for path in _probed_paths()
    ]
    found: dict[str, dict[str, str]] = defaultdict(dict)
    while left and (fault := _first_fault(place, left)):
        (helper, path), symptom = fault
        left = left[left.index((helper, path)) + 1 :]
        everywhere = [each.name for each in _probed_paths()]
        found[helper] |= dict.fromkeys(everywhere if helper == "feed" else [path], symptom)
        unusable = {*found["feed"], *found["fetch"]}
        left = [probe for probe in left if probe[1] not in unusable]
    return tuple(
        DeviceFault(helper, _with_those_built_on(list(symptoms)), next(iter(symptoms.values())))
        for helper in get_args(Helper)
        if (symptoms := found[helper])
    )


def _probed_paths() -> list[Path]:
    """Every other path is built on one of these."""
    return [path for path in PATHS if not path.built_on]


def _with_those_built_on(names: Sequence[str]) -> tuple[str, ...]:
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


def _symptoms(helper: Helper, path: Path, place: str) -> Iterator[str]:
    for dtype in DTYPES:
        for shape in SHAPES:
            x = np.arange(1, np.prod(shape) + 1).reshape(shape).astype(dtype)
            try:
                for case in _cases(helper, x, place):
                    got, (expected,) = _run(helper, path, case), case.outputs.values.values()
                    problems = (
                        p for each in got.values() for p in compare_bits("", each, expected)
                    )
                    yield from (f"{dtype} {list(shape)}: {problem}" for problem in problems)
            except NotSupported:
                continue
            except Exception as error:
                yield f"{dtype} {list(shape)}: {problem_of(error)}"


def _cases(helper: Helper, x: np.ndarray, place: str) -> list[Case]:
    inputs, same = parse_slots({"X": x}, ""), parse_slots({"Out": x}, "")
    if helper != "fill":
        return [Case("assign", inputs, same, place=place, views=helper == "view")]
    zeros = parse_slots({"Out": np.zeros_like(x)}, "")
    like = Case("fill_any_like", inputs, zeros, {"value": 0.0}, place=place)
    attrs = {"value": 0.0, "shape": list(x.shape), "dtype": x.dtype}
    return [like, replace(like, op_type="fill_constant", inputs=parse_slots({}, ""), attrs=attrs)]


def _run(helper: Helper, path: Path, case: Case) -> Values:
    runner = path.runner()
    if helper == "feed":
        return {n: from_dense(to_dense(each, case.place)) for n, each in case.inputs.values.items()}
    if helper == "fetch" or (helper == "view" and "views" in path.offers):
        return runner.echo(case)
    return {} if helper == "view" or runner.missing(case) else runner.forward(case).outputs


def _symptoms_after_a_fork(place: str) -> Iterator[str]:
    """A worker has used the device before it forks."""

    def use_the_device() -> None:
        for helper, path in product(("feed", "fill"), _probed_paths()):
            if any(_symptoms(cast(Helper, helper), path, place)):
                sys.exit(1)

    use_the_device()
    copy = multiprocessing.get_context("fork").Process(target=use_the_device, daemon=True)
    copy.start()
    copy.join(SECONDS_FOR_A_FORK)
    if copy.exitcode != 0:
        copy.kill()
        yield "the device does not work in a forked process"


def main() -> None:
    place, *probes = sys.argv[1:]
    die_plainly()
    paths = {path.name: path for path in PATHS}
    for number, (helper, name) in enumerate(each.split(":") for each in probes):
        print(f"\n{MARK}{number}", flush=True)
        if (helper, name) == FORK:
            symptoms = _symptoms_after_a_fork(place)
        else:
            symptoms = _symptoms(cast(Helper, helper), paths[name], place)
        with preserved():
            if symptom := next(symptoms, ""):
                print(f"\n{MARK}{number} {' '.join(symptom.split())}", flush=True)
                return
    print(f"\n{MARK}done", flush=True)


if __name__ == "__main__":
    main()
