"""Plant a regression just outside rules that are drawn at random, and count the runs that fail.

    python -m benchmarks.beside [COUNT] [SEED]

The regression has the rule's own symptom. It strikes the checks that meet every term of the rule
but one. That term is a part of its `when`, or else its dtypes, paths, variants or checks.
`optest run OP` then runs at the standard depth. This file is also the plugin that plants it.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from optest.case import Value, Values
from optest.defects import read_lists
from optest.defects.entries import as_tuple
from optest.defects.known import Rule
from optest.engine.checks.context import Context
from optest.engine.paths.runner import Result
from optest.records import FINITE_DIFFERENCES, Record
from optest.runtime.inventory import this_platform
from optest.suite import shipped_lists
from white_lists.neighbours import borders_of

RULES = [
    rule
    for rule in read_lists(shipped_lists()).rules
    if rule.is_for_platform(this_platform()) and not rule.defect.is_limitation
]


def just_outside(rule: Rule, seed: int) -> tuple[str, Callable[[Record], bool]]:
    """The term that is broken, and the test for a check that breaks only that one."""
    platform, rng = this_platform(), random.Random(seed)
    if rule.when:
        border = rng.choice(list(borders_of(rule)))
        return border.term, lambda record: border.has_beside_it(record, platform)
    others = {"dtype": (), "edge": (), "test": (), "variant": None, "paths": ()}
    key = next((each for each in others if getattr(rule, each)), "check")
    every_check = ("output", "grad", "grad2", "meta", "inplace", "refusal")
    wider = structs.replace(rule, **{key: others.get(key, every_check)})
    return key, lambda r: wider.selects(r, platform) and not rule.selects(r, platform)


def spoilt(values: Values, rule: Rule) -> Values:
    fill = {"nan": np.nan, "inf": np.inf, "zero": 0}.get((*as_tuple(rule.symptom.got), "")[0])

    def spoil(array: np.ndarray) -> np.ndarray:
        is_filled = fill is not None and array.dtype.kind in "fc"
        return np.asarray(np.full_like(array, fill) if is_filled else array * 1.5 + 1, array.dtype)

    return {name: Value(spoil(each.array), each.lod) for name, each in values.items()}


def with_the_symptom(rule: Rule, work: Callable, is_invalid: bool) -> Callable:
    def planted(runner, case):
        if rule.symptom.may_crash:
            os.abort()
        if is_invalid:
            return Result({})
        made = work(runner, case)
        if "values" not in as_tuple(rule.symptom.kind) or not isinstance(made, Result):
            raise ValueError(" ".join(as_tuple(rule.symptom.error)))
        key = "gradients" if made.gradients else "outputs"
        return replace(made, **{key: spoilt(getattr(made, key), rule)})

    return planted


def pytest_configure() -> None:
    number = int(os.environ["BESIDE"])
    rule, attempt = RULES[number], Context.attempt
    _, is_struck = just_outside(rule, number)

    def planted(context, case, path, work):
        record = context.subject.replace(path=path.name, variant=case.variant)
        if case.variant != FINITE_DIFFERENCES and is_struck(record):
            work = with_the_symptom(rule, work, record.check == "refusal")
        return attempt(context, case, path, work)

    Context.attempt = planted


def main(count: int = 50, seed: int = 0) -> None:
    rng, caught = random.Random(seed), 0
    for number in rng.sample(range(len(RULES)), count):
        rule = RULES[number]
        op = rng.choice(rule.ops).removeprefix("api.")
        command = [Path(sys.executable).with_name("optest"), "run", op, "-p", "beside", "-x", "-n0"]
        folders = os.pathsep.join(map(str, Path(__file__).resolve().parents[:2]))
        environment = os.environ | {"BESIDE": str(number), "PYTHONPATH": folders}
        with tempfile.TemporaryDirectory() as folder:
            ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        caught += ran.returncode == 1
        verdict = {0: "MISSED", 1: "caught"}.get(ran.returncode, "NOT RUN")
        term, _ = just_outside(rule, number)
        print(f"{verdict}: {rule.defect.name}: {op} {rule.check}, outside {term}", flush=True)
    print(f"{caught} of {count} fail the run.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
