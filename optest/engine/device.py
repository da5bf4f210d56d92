"""Before any operator is checked on a device, check the helpers that optest puts around it.

A broken one may corrupt the memory, and a device's driver does not survive a fork. So this module
runs as a program of its own. Its arguments are the place, and the probes to make.
"""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import cast, get_args

import numpy as np

from optest.case import Case, Values, parse_slots
from optest.compare import compare_bits
from optest.errors import CaseError, NotSupported
from optest.paths import PATHS, Path
from optest.records import DeviceFault, Helper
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

Probe = tuple[Helper, str]  # with a path


def faults_of(place: str, settings: Settings) -> tuple[DeviceFault, ...]:
    if place == "cpu":
        return ()
    known = settings.device_faults.get(place)
    return _look_for_faults(place) if known is None else known


@cache
def _look_for_faults(place: str) -> tuple[DeviceFault, ...]:
    """After a fault the process is not to be trusted, so a new one makes the remaining probes."""
    left = [(helper, path.name) for helper in get_args(Helper) for path in _probed_paths()]
    found: dict[Helper, dict[str, str]] = defaultdict(dict)
    while left and (fault := _first_fault(place, left)):
        (helper, path), symptom = fault
        left = left[left.index((helper, path)) + 1 :]
        everywhere = [each.name for each in _probed_paths()]
        found[helper] |= dict.fromkeys(everywhere if helper == "feed" else [path], symptom)
        unusable = {*found["feed"], *found["fetch"]}
        left = [probe for probe in left if probe[1] not in unusable]
    return tuple(
        DeviceFault(helper, _with_those_built_on(list(symptoms)), next(iter(symptoms.values())))
        for helper, symptoms in found.items()
        if symptoms
    )


def _probed_paths() -> list[Path]:
    """Each has an executor or a kind of program of its own."""
    return [path for path in PATHS if path.cost or path.baseline]


def _with_those_built_on(names: Sequence[str]) -> tuple[str, ...]:
    others = (p for p in PATHS if p.by_default and p not in _probed_paths())
    return (*names, *(path.name for path in others if path.built_on in names))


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


def main() -> None:
    place, *probes = sys.argv[1:]
    die_plainly()
    for number, (helper, name) in enumerate(each.split(":") for each in probes):
        print(f"\n{MARK}{number}", flush=True)
        path = next(each for each in PATHS if each.name == name)
        with preserved():
            if symptom := next(_symptoms(cast(Helper, helper), path, place), ""):
                print(f"\n{MARK}{number} {' '.join(symptom.split())}", flush=True)
                return
    print(f"\n{MARK}done", flush=True)


if __name__ == "__main__":
    main()
