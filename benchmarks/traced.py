"""Run scripts of `training.py` with and without `optest trace`, and compare them. For Linux.

python benchmarks/traced.py frozen:10 transformer:10 transformer:1000 lstm:10 cnn:10
"""

import os
import subprocess
import sys
from pathlib import Path

OPTEST, SCRIPT = Path(sys.executable).with_name("optest"), Path(__file__).with_name("training.py")


def measured(*command: object) -> list[str]:
    """Its lines, and then one on all of its processes."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(list(map(str, command)), **pipes) as process:
        lines, usage = process.stdout.read().splitlines(), os.wait4(process.pid, 0)[2]
    seconds, most = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    return [*lines, f"In all: {seconds:.1f} s of CPU time. The largest process: {most:.0f} MB"]


for run in sys.argv[1:]:
    alone = measured(sys.executable, SCRIPT, *run.split(":"))
    traced = measured(OPTEST, "trace", "-j1", "--no-scripts", SCRIPT, *run.split(":"))
    print(f"== {run}. The results are {'the same' if alone[0] == traced[0] else 'DIFFERENT'}.")
    print("Alone:", *alone[1:], "Traced:", *traced[1:], sep="\n", flush=True)
