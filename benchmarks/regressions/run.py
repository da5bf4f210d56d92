"""Count how many planted kernel bugs `optest run OP` stops.

    python -m benchmarks.regressions.run MODULE [ARGUMENTS OF `optest run`]

MODULE, such as `benchmarks.regressions.second`, declares the bugs (see planting.py).
"""

import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.regressions.planting import BUGS
from optest.results.reading import read_results

PLANTED = "OPTEST_PLANTED_BUG"


def pytest_collection() -> None:
    """This file is also the plugin of the runs that it starts."""
    module, number = os.environ[PLANTED].split(":")
    import_module(module)
    BUGS[int(number)].plant()


def failing_tests(module: str, number: int, arguments: list[str]) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.jsonl")
        command = ["optest", "run", BUGS[number].op.rstrip("_"), "-n0", *arguments]
        subprocess.run(
            [*command, "-p", "benchmarks.regressions.run", f"--optest-results={results}"],
            env={**os.environ, PLANTED: f"{module}:{number}", "PYTHONPATH": os.getcwd()},
            stdout=subprocess.DEVNULL,
        )
        return {each.test for each in read_results([results]).records if each.is_failure}


def main(module: str, arguments: list[str]) -> None:
    import_module(module)
    stopped = 0
    for number, bug in enumerate(BUGS):
        assert bug.shows(), f"the example of {bug.op} does not go wrong"
        tests = failing_tests(module, number, arguments)
        stopped += bool(tests)
        verdict = (
            f"{len(tests)} tests fail, as {min(tests).split('::', 1)[1]}" if tests else "MISSED"
        )
        print(f"{bug.op}: {bug.what}: {verdict}", flush=True)
    print(f"{stopped} of {len(BUGS)} are stopped")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
