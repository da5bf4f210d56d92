"""Time `check_grad` on inputs with kinks and ties, from 1e2 to 1e6 elements, beside that of tanh.

    python benchmarks/kinks.py [LARGEST_POWER_OF_TEN]

Every path and further check is on. Every figure comes from a new process, after a warm-up. The
script also runs on an older checkout of optest, with that on PYTHONPATH.
"""

import multiprocessing
import resource
import sys
import time
import unittest
from collections.abc import Callable
from typing import Any

import numpy as np
from tabulate import tabulate

SECONDS_ALLOWED = 200


def case_of(name: str, size: int) -> dict[str, Any]:
    x = np.random.default_rng(0).normal(size=size)
    if name == "column mean":
        x = x.reshape(10 ** (len(str(size)) // 2), -1)
        return {
            "op_type": "reduce_mean",
            "x": x,
            "outputs": {"Out": x.mean(0)},
            "attrs": {"dim": [0]},
        }
    if name == "float16 sort":
        x = x.astype(np.float16)
        outputs = {"Out": np.sort(x), "Indices": np.argsort(x, kind="stable")}
        return {"op_type": "argsort", "x": x, "outputs": outputs}
    x = np.maximum(x, 0) if name == "relu, half zeros" else x
    out = np.tanh(x) if name == "tanh" else np.maximum(x, 0)
    return {"op_type": name.partition(",")[0], "x": x, "outputs": {"Out": out}}


def check(name: str, size: int) -> tuple[float, bool]:
    from optest import OpTest

    def test(case: Any) -> None:
        case.inputs = {"X": case.x}
        case.check_grad(["X"], "Out")

    case, result = (
        type("Case", (OpTest,), {"test": test, **case_of(name, size)})("test"),
        unittest.TestResult(),
    )
    start = time.perf_counter()
    case.run(result)
    return time.perf_counter() - start, result.wasSuccessful() and not result.skipped


def counting(calls: list[None], function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **keywords: calls.append(None) or function(*arguments, **keywords)


def measure(name: str, size: int) -> list[Any]:
    from optest.engine.paths import eager

    calls: list[None] = []  # of the eager operator, from which all the differences are taken
    eager.seed_paddle = counting(calls, eager.seed_paddle)
    check(name, 100)
    calls.clear()
    seconds, passed = check(name, size)
    return [seconds, len(calls), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, passed]


def main() -> None:
    rows, first = [], {}
    for size in (10**power for power in range(2, int([*sys.argv, 6][1]) + 1)):
        for name in ("tanh", "relu, half zeros", "relu", "column mean", "float16 sort"):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                try:
                    seconds, *rest = pool.apply_async(measure, (name, size)).get(SECONDS_ALLOWED)
                    pool.close()
                    pool.join()  # Paddle prints a crash report when it is terminated
                except multiprocessing.TimeoutError:
                    seconds, rest = float("inf"), []
            times_tanh = seconds / first.setdefault(size, seconds)
            rows.append([size, name, round(seconds, 3), round(times_tanh, 1), *rest])
    headers = ["elements", "case", "seconds", "times tanh", "eager runs", "peak MB", "passed"]
    print(tabulate(rows, headers=headers))


if __name__ == "__main__":
    main()
