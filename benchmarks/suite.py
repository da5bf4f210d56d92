"""Time `cases/` in this checkout and in another one of optest, by turns.

    python benchmarks/suite.py OTHER_CHECKOUT

It also counts the files and functions of optest that one `check_grad` of tanh enters.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tabulate import tabulate

ROUNDS = 3
ENTERED = """
import sys, numpy as np, optest

class Test(optest.OpTest):
    def test(self):
        x, seen = np.linspace(-1, 1, 120), set()
        self.op_type, self.inputs, self.outputs = "tanh", {"X": x}, {"Out": np.tanh(x)}
        sys.setprofile(lambda frame, event, _: event == "call" and seen.add(frame.f_code))
        self.check_grad(["X"], "Out")
        sys.setprofile(None)
        ours = [code for code in seen if code.co_filename.startswith(optest.__path__[0])]
        print(len({code.co_filename for code in ours}), len(ours))

Test("test").run()
"""


def python(checkout: Path, *arguments: str) -> str:
    env = {**os.environ, "PYTHONPATH": str(checkout)}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=checkout, env=env, check=True, capture_output=True, text=True
    ).stdout


def seconds_for_the_suite(checkout: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--optest-pir=all", "--optest-timeout=120", f"--optest-results={folder}/r.jsonl"]
        start = time.perf_counter()
        python(checkout, "-m", "pytest", "cases", *options)
        return time.perf_counter() - start


def main() -> None:
    checkouts = [Path(sys.argv[1]).resolve(), Path(__file__).resolve().parents[1]]
    rounds = [list(map(seconds_for_the_suite, checkouts)) for _ in range(ROUNDS)]
    rows = [
        [checkout, round(statistics.median(times), 1), *python(checkout, "-c", ENTERED).split()]
        for checkout, times in zip(checkouts, zip(*rounds, strict=True), strict=True)
    ]
    print(tabulate(rows, headers=["checkout", "median seconds", "files", "functions"]))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main()
