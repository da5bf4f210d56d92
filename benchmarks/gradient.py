"""Time `check_grad` of float64 tanh, from 1e2 to 1e6 elements, beside Paddle's own harness.

    python benchmarks/gradient.py [PADDLE_CHECKOUT]
    python benchmarks/gradient.py --memory    the peak of a whole test of 1e7 float32 elements

optest runs the legacy, translated, pir and eager paths, and none of its further checks. Paddle's
harness runs legacy, eager and PIR. Every figure comes from a new process, after a warm-up.
"""

import argparse
import multiprocessing
import resource
import sys
import time
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

SIZES = [10**power for power in range(2, 7)]
LARGEST_ELEMENTWISE = 10**4


def optest_harness(exhaustive: bool, runs: list[int]) -> tuple[type, dict[str, Any]]:
    from optest import OpTest
    from optest.engine.paths.eager import EagerRunner
    from optest.engine.paths.static import StaticRunner
    from optest.engine.plan import further_switches
    from optest.settings import Settings
    from optest.testing.running_test import RunningTest

    for runner in (EagerRunner, StaticRunner):
        runner.backward = counted(runner.backward, runs)
        runner.compile = lambda *case, real=runner.compile: counted(real(*case), runs)
    running = property(lambda _: RunningTest("benchmark", Settings(exhaustive=exhaustive)))
    base = type("Base", (OpTest,), {"_running": running, "_conclude": lambda _: None})
    return base, dict.fromkeys(further_switches(), False)


def paddle_harness(checkout: Path) -> tuple[type, dict[str, Any]]:
    sys.path[:0] = [str(checkout / "test" / "legacy_test"), str(checkout / "test")]
    from op_test import OpTest

    return OpTest, {"check_pir": True}


def counted(function: Any, runs: list[int]) -> Any:
    def call(*arguments: Any) -> Any:
        runs[0] += 1
        return function(*arguments)

    return call


def seconds_to_check(base: type, keywords: dict[str, Any], size: int) -> float:
    import paddle

    def test(case: Any) -> None:
        x = np.random.default_rng(0).uniform(0.1, 1, size)
        case.op_type, case.python_api = "tanh", paddle.tanh
        case.inputs, case.outputs = {"X": x}, {"Out": np.tanh(x)}
        case.check_grad(["X"], "Out", **keywords)

    start, result = time.perf_counter(), unittest.TestResult()
    unittest.TestSuite([type("Case", (base,), {"test": test})("test")]).run(result)
    for _, text in result.errors + result.failures:
        print(f"{size:,} elements: {text.strip().splitlines()[-1]}", file=sys.stderr)
    return time.perf_counter() - start


def measure(harness: str, size: int, checkout: Path) -> list[Any]:
    runs = [0]
    is_peer = harness == "Paddle's"
    setup = paddle_harness(checkout) if is_peer else optest_harness(harness == "exhaustive", runs)
    seconds_to_check(*setup, size=100)
    runs[0], before = 0, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    seconds = seconds_to_check(*setup, size=size)
    growth = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    return [harness, size, round(seconds, 3), runs[0] or "", round(growth)]


def measure_a_whole_test(size: int) -> str:
    """`check_output` and `check_grad` of float32 tanh, with every default path and check."""
    from optest import OpTest

    def test(case: Any) -> None:
        x = np.random.default_rng(0).uniform(0.1, 1, size).astype(np.float32)
        case.op_type, case.inputs, case.outputs = "tanh", {"X": x}, {"Out": np.tanh(x)}
        case.check_output()
        case.check_grad(["X"], "Out")

    start, result = time.process_time(), unittest.TestResult()
    type("Case", (OpTest,), {"test": test})("test").run(result)
    if not result.wasSuccessful() or result.skipped:
        sys.exit(f"the test did not pass: {result.errors + result.failures + result.skipped}")
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return f"{seconds:.1f} s of CPU time, peak {peak / 1e9:.2f} GB, {peak / (4 * size):.0f} inputs"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkout", type=Path, nargs="?")
    parser.add_argument("--memory", action="store_true")
    options = parser.parse_args()
    checkout = options.checkout
    if options.memory:
        print(measure_a_whole_test(10**7))
        return
    slow = ["exhaustive", *(["Paddle's"] if checkout else [])]
    jobs = [("fast", size, checkout) for size in SIZES]
    jobs += [
        (name, size, checkout) for name in slow for size in SIZES if size <= LARGEST_ELEMENTWISE
    ]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = pool.starmap(measure, jobs, chunksize=1)
        pool.close()
        pool.join()  # Paddle prints a crash report when it is terminated
    print(tabulate(rows, headers=["harness", "elements", "seconds", "operator runs", "more MB"]))


if __name__ == "__main__":
    main()
