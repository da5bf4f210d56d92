"""Record each call that the OpTest tests of a Paddle checkout check, with its expected outputs.

Usage: python benchmarks/corpus_calls.py PADDLE_CHECKOUT OUT_DIR

No check runs. `calls.py --recorded OUT_DIR` gives the calls to the registry.
"""

import importlib
import multiprocessing
import os
import pickle
import resource
import sys
import unittest
from dataclasses import replace
from pathlib import Path

import paddle
from corpus import op_test_files

from optest.case import Case
from optest.compat import OpTest
from optest.compat.module import replace_op_test
from optest.engine.checks.requests import OutputRequest
from optest.runtime.tensors import is_paddle_dtype, read_dtype

CPU_SECONDS_OF_A_FILE = 10
MAX_ELEMENTS = 1_000_000


def record_file(path: Path, out: Path, is_static: bool) -> None:
    """Each call is written at once, because the file may crash or run out of time."""
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS_OF_A_FILE,) * 2)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    recorded_classes = set()

    def record(test: OpTest, case: Case, request: object, _: object) -> None:
        tensors = [*case.inputs.values.values(), *case.outputs.values.values()]
        if not isinstance(request, OutputRequest) or request.checker:  # it expects no values
            if type(test) in recorded_classes:
                return
            case = replace(case, unchecked=frozenset(case.outputs.values))
        recorded_classes.add(type(test))
        if all(each.array.size <= MAX_ELEMENTS for each in tensors):
            attrs = {n: read_dtype(v) if is_paddle_dtype(v) else v for n, v in case.attrs.items()}
            case = replace(case, attrs=attrs, api=None, prim_api=None)
            with out.open("ab") as file:
                file.write(pickle.dumps((type(test).__name__, case)))

    OpTest._check = record
    if is_static:
        paddle.enable_static()
    for tests in unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(path.stem)):
        # The gradient tests of a class repeat the call of its output test.
        for test in sorted(tests, key=lambda each: "grad" in each._testMethodName):
            is_repeat = "grad" in test._testMethodName and type(test) in recorded_classes
            if isinstance(test, OpTest) and type(test).__module__ == path.stem and not is_repeat:
                unittest.TestSuite([test]).run(unittest.TestResult())


if __name__ == "__main__":
    checkout, out = (Path(each).resolve() for each in sys.argv[1:])
    folder = checkout / "test" / "legacy_test"
    static = (checkout / "tools" / "static_mode_white_list.py").read_text()
    sys.path += [str(folder), str(folder.parent)]
    replace_op_test("op_test")
    out.mkdir(parents=True)
    os.chdir(out)
    for path in op_test_files(folder):
        arguments = (path, out / f"{path.stem}.pickle", f"'{path.stem}'" in static)
        process = multiprocessing.get_context("fork").Process(target=record_file, args=arguments)
        process.start()
        process.join(10 * CPU_SECONDS_OF_A_FILE)
        process.kill()
        if process.exitcode != 0:
            print(f"{path.name} ended early", flush=True)
