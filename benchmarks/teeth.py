"""Show that the cases notice a small error in each path's outputs, and in its gradients.

    python benchmarks/teeth.py RESULTS [PYTEST ARGUMENTS]

RESULTS are those of a normal run of the same cases. They are run twice more, with one element of
one tensor off by a thousandth (an integer by 1). Exit 1 if a deterministic operator passed on a
path before, and no test of it fails there now.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from optest.records import Record
from optest.results.reading import read_results

ERROR = 1e-3
SPOILED_CHECK = "OPTEST_TEETH"
NOT_DETERMINISTIC = ("cases/random/", "cases/creation/test_empty.py")


def spoiled(values: Any, seed: int) -> Any:
    """The largest finite element of one of the tensors is wrong."""
    finite = {name: np.isfinite(value.array) for name, value in values.items()}
    if not (names := [name for name in values if finite[name].any()]):
        return values
    name = names[seed % len(names)]
    array = np.array(values[name].array)
    index = np.where(finite[name], np.abs(array.astype(complex)), -1).argmax()
    element = array.flat[index]
    if array.dtype.kind in "biu":
        array.flat[index] = element ^ array.dtype.type(1)
    else:
        array.flat[index] = element * (1 + ERROR) if element else ERROR
    return {**values, name: replace(values[name], array=array)}


def spoiling(method: Callable[..., Any], field: str) -> Callable[..., Any]:
    def call(runner: Any, case: Any) -> Any:
        result = method(runner, case)
        return replace(result, **{field: spoiled(getattr(result, field), case.seed)})

    return call


def pytest_collection() -> None:
    """This file is also the plugin of the runs that it starts."""
    from optest.engine.checks import CHECKS
    from optest.engine.paths.eager import EagerRunner
    from optest.engine.paths.static import StaticRunner

    CHECKS[:] = [replace(check, run=None) for check in CHECKS]  # the plain ones must notice alone
    for runner in (EagerRunner, StaticRunner):
        if os.environ[SPOILED_CHECK] == "output":
            runner.forward = spoiling(runner.forward, "outputs")
        else:
            runner.backward = spoiling(runner.backward, "gradients")


def plain_checks(file: Path, check: str, *statuses: str) -> list[Record]:
    return [
        record
        for record in read_results([file]).records
        if (record.check, record.variant) == (check, "")
        and record.status in statuses
        and not record.test.startswith(NOT_DETERMINISTIC)
    ]


def main(normal: Path, arguments: list[str]) -> int:
    status = 0
    for check in ("output", "grad"):
        with tempfile.TemporaryDirectory() as folder:
            results = Path(folder, "results.jsonl")
            command = [sys.executable, "-m", "pytest", "-p", "benchmarks.teeth", "--tb=no"]
            subprocess.run(
                [*command, f"--optest-results={results}", *arguments],
                env={**os.environ, SPOILED_CHECK: check},
                stdout=subprocess.DEVNULL,
            )
            noticed = {(r.op, r.path) for r in plain_checks(results, check, "failed")}
        passed = {(r.op, r.path) for r in plain_checks(normal, check, "passed")}
        operators = len({op for op, _ in passed})
        print(f"{check}: {len(passed & noticed)} of {len(passed)} paths of {operators} operators")
        for op, path in sorted(passed - noticed):
            print(f"  not noticed: {op} on {path}")
            status = 1
    return status


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
