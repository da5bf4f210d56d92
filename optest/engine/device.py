"""Before any operator is checked on a device, check the helpers that optest puts around it.

A broken one may corrupt the memory, and few drivers survive a fork. So the probes run in a fresh
sandbox.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import get_args

import numpy as np

from optest.case import Case, Values, parse_slots
from optest.devices import Device, DeviceFault, Helper
from optest.dtypes import Array
from optest.engine.compare import compare_bits
from optest.engine.paths import PATHS
from optest.errors import CaseError, NotSupported
from optest.runtime.messages import problem_of
from optest.runtime.state import die_plainly, preserved
from optest.runtime.tensors import from_dense, to_dense
from optest.sandbox import Died, Move, Sandbox
from optest.settings import Settings

# Sizes that are no multiple of a device's alignment, and enough runs for an overflow to show.
SHAPES = [(), (1,), (3,), (2, 3), (5, 7), (2, 3, 5), (33, 9), (1031,)] * 6
DTYPES = ("float32", "int64", "float64")
MAX_SECONDS, SECONDS_FOR_A_FORK = 300, 10
ON_VIEWS = ("view", "write")
PROBED = {path.name: path for path in PATHS if not path.built_on}


def device_at(place: str, settings: Settings) -> Device:
    return Device() if place == "cpu" else settings.devices.get(place) or _look_at(place)


@cache
def _look_at(place: str) -> Device:
    """After a fault the process is not to be trusted, so a new one makes the remaining probes."""
    found: dict[str, dict[str, str]] = defaultdict(dict)  # symptoms by helper, and then by path
    with closing(Sandbox(partial(_first_symptom, place), is_fresh=True)) as sandbox:
        if symptom := _probe(sandbox, "start", ""):
            raise CaseError(f"a new process could not start on {place}: {symptom}")
        for helper, path in [*product(get_args(Helper), PROBED), ("fork", "")]:
            is_usable = path not in {*found["feed"], *found["fetch"]}
            if is_usable and (symptom := _probe(sandbox, helper, path)):
                found[helper] |= dict.fromkeys(PROBED if helper == "feed" else [path], symptom)
                sandbox.close()
    faults = (
        DeviceFault(helper, _with_those_built_on(symptoms), next(iter(symptoms.values())))
        for helper in get_args(Helper)
        if (symptoms := found[helper])
    )
    return Device(tuple(faults), survives_a_fork=not found["fork"])


def _with_those_built_on(names: Collection[str]) -> tuple[str, ...]:
    return tuple(p.name for p in PATHS if p.by_default and (p.built_on or p.name) in names)


def _probe(sandbox: Sandbox[tuple[str, str], str], helper: str, path: str) -> str:
    try:
        return sandbox.run(
            (helper, path), SECONDS_FOR_A_FORK if helper == "forked" else MAX_SECONDS
        )
    except Died as death:
        return str(death)


def _first_symptom(place: str, probe: tuple[str, str], _: Move) -> str:
    """It runs in the sandbox."""
    die_plainly()
    helper, path = probe
    if helper == "fork":  # a worker has used the device before it forks
        with closing(Sandbox(partial(_first_symptom, place))) as fork:
            return next(_symptoms("feed", "", place), "") or _probe(fork, "forked", "")
    with preserved():
        symptoms = _symptoms("feed" if helper == "forked" else helper, path, place)
        return "" if helper == "start" else " ".join(next(symptoms, "").split())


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
