"""Time `optest run OP` beside Paddle's own test file for that operator, and `import paddle`.

    python benchmarks/one_operator.py PADDLE_CHECKOUT [SEED]

The operators are drawn from those that have a shipped case and a `test_OP_op.py` in the checkout.
Run it with the Python that optest is installed in. One process runs at a time.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from corpus import Corpus
from tabulate import tabulate

from optest.suite import case_files, declarations, shipped_root

OPERATORS = 20
SIMPLE_OPERATOR = "abs"
OPTEST_RUN = (str(Path(sys.executable).with_name("optest")), "run")


def seconds(work: Callable[[], object]) -> np.ndarray:
    """Wall time, and the CPU time of the subprocesses."""

    def clocks() -> np.ndarray:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), children.ru_utime + children.ru_stime])

    start = clocks()
    work()
    return clocks() - start


def main(checkout: Path, seed: int, folder: Path) -> None:
    def python(*arguments: str) -> np.ndarray:
        command = [sys.executable, *arguments]
        return seconds(
            partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
        )

    corpus = Corpus(checkout, folder, "legacy_test", "")
    shipped = (declarations(path).in_classes for path in case_files(shipped_root() / "cases"))
    files = {op: corpus.folder / f"test_{op}_op.py" for op in sorted(set().union(*shipped))}
    ops = random.Random(seed).sample([op for op in files if files[op] in corpus.files], OPERATORS)
    rows = {
        op: np.append(python(*OPTEST_RUN, op), seconds(partial(corpus.paddle_file, files[op])))
        for op in ops
    }
    rows["total"] = sum(rows.values())
    rows["import paddle"] = python("-c", "import paddle")
    rows[SIMPLE_OPERATOR] = python(*OPTEST_RUN, SIMPLE_OPERATOR)
    headers = ["", "optest, wall", "optest, CPU", "Paddle, wall", "Paddle, CPU"]
    print(tabulate([[name, *row] for name, row in rows.items()], headers, floatfmt=".1f"))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), int([*sys.argv, 0][2]), Path(scratch))
