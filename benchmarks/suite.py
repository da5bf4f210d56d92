"""Compare the CPU time of `cases/` on every path, in this checkout and in another one of optest.

    python benchmarks/suite.py OTHER_CHECKOUT [PYTEST ARGUMENTS]

The two run at the same time, each in one process, so that both meet the same load.
It also counts the files and functions of optest that one item of a sweep enters.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tabulate import tabulate

OPTIONS = ["-n0", "-q", "--optest-pir=all", "--optest-paths=all", "--optest-timeout=120"]
OPTIONS += ["-k", "not witness-"]  # 0.2.0 has none, and a shard is to be the same items in both
ENTERED = """
import sys, numpy as np, optest

class Test(optest.OpSweep):
    op_type, reference, samples = "tanh", np.tanh, [optest.Sample({"X": (3, 4)}, "plain")]

    def setUp(self):  # so the item runs in this process
        pass

test, seen = Test("test[plain]"), set()
sys.setprofile(lambda frame, event, _: event == "call" and seen.add(frame.f_code))
test.debug()
sys.setprofile(None)
ours = [code for code in seen if code.co_filename.startswith(optest.__path__[0])]
named = [code for code in ours if not code.co_name.startswith("<")]
print(len({code.co_filename for code in named}), len(named))
"""


def python(checkout: Path, *arguments: str) -> tuple[str, float]:
    """The last line that it prints, and its CPU time, with that of its subprocesses."""
    env = {**os.environ, "PYTHONPATH": str(checkout)}
    command = [sys.executable, *arguments]
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            command, cwd=checkout, env=env, stdout=output, stderr=subprocess.DEVNULL
        )
        usage = os.wait4(process.pid, 0)[2]
        output.seek(0)
        return output.read().splitlines()[-1], usage.ru_utime + usage.ru_stime


def measure(checkout: Path) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        options = [*OPTIONS, f"--optest-results={folder}/results.jsonl", *sys.argv[2:]]
        outcome, seconds = python(checkout, "-m", "pytest", "cases", *options)
    return [checkout, round(seconds), *python(checkout, "-c", ENTERED)[0].split(), outcome]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    checkouts = [Path(sys.argv[1]).resolve(), Path(__file__).resolve().parents[1]]
    with ThreadPoolExecutor(len(checkouts)) as pool:
        rows = list(pool.map(measure, checkouts))
    print(tabulate(rows, headers=["checkout", "CPU seconds", "files", "functions", "outcome"]))
