"""A pytest plugin that corpus.py loads into both harnesses, so both are measured the same way.

It keeps the OpTest tests only, and writes one line per report: test, phase, outcome, times.
"""

import json
import sys
import time
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest

# Work in Paddle's harness that compat mode may not repeat. It is timed apart, so that
# the speed-up can be stated without it.
EXTRA_WORK = [
    ("prim_op_test", "PrimForwardChecker", "check"),
    ("prim_op_test", "PrimGradChecker", "check"),
    ("op_test", "OpTest", "check_inplace_output_with_place"),
]
extra_seconds: list[float] = []
CPU_SECONDS = pytest.StashKey[float]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--probe-out", type=Path, help="the JSON Lines file to append to")
    parser.addoption("--probe-static", action="store_true", help="start in static mode")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("probe_static"):
        import paddle

        paddle.enable_static()
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(ReportWriter(config.getoption("probe_out")))


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if is_op_test(item)]
    for module, class_name, method in EXTRA_WORK:
        owner = getattr(sys.modules.get(module), class_name, None)
        if hasattr(owner, method):
            setattr(owner, method, timed(getattr(owner, method)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    start = time.process_time()
    try:
        return (yield)
    finally:
        item.stash[CPU_SECONDS] = time.process_time() - start


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, Any]:
    report = yield
    report.cpu_seconds = item.stash.get(CPU_SECONDS, 0)
    report.extra_seconds = sum(extra_seconds)
    extra_seconds.clear()
    return report


def is_op_test(item: pytest.Item) -> bool:
    bases = getattr(getattr(item, "cls", None), "__mro__", ())
    return any(base.__name__ == "OpTest" for base in bases)


def timed(method: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        start = time.perf_counter()
        try:
            return method(*args, **kwargs)
        finally:
            extra_seconds.append(time.perf_counter() - start)

    return wrapper


class ReportWriter:
    def __init__(self, path: Path) -> None:
        self.path = path

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        line = {
            "test": report.nodeid.rpartition("legacy_test/")[2],
            "when": report.when,
            "outcome": report.outcome,
            "seconds": report.duration,
            "cpu_seconds": getattr(report, "cpu_seconds", 0),
            "extra_seconds": getattr(report, "extra_seconds", 0),
            "message": "" if report.passed else report.longreprtext[-1500:],
        }
        with self.path.open("a", encoding="utf-8") as out:
            out.write(json.dumps(line) + "\n")
