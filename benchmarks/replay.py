"""Replay lines that are drawn at random from files in PaddleAPITest's format, and time that.

    python benchmarks/replay.py FILE... [--lines N] [--seed N] [-j N]

PaddleNLP's files are `tester/api_config/api_config_CE_PaddleNLP_{gpt3,llm}.txt` in
https://github.com/PFCCLab/PaddleAPITest. The drawn lines and the results go to `.optest/`.
"""

import argparse
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

from optest.replay.lines import numbered_lines
from optest.results.reading import read_results

OPTEST = Path(sys.executable).with_name("optest")
DRAWN, RESULTS = Path(".optest/replayed.txt"), Path(".optest/replayed.jsonl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--lines", type=int, default=2_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    distinct = sorted({text for file in options.files for _, text in numbered_lines(file)})
    drawn = random.Random(options.seed).sample(distinct, min(options.lines, len(distinct)))
    DRAWN.parent.mkdir(exist_ok=True)
    DRAWN.write_text("\n".join(drawn), encoding="utf-8")

    start = time.perf_counter()
    command = [OPTEST, "replay", DRAWN, f"--results={RESULTS}", f"-j{options.jobs}", "--no-scripts"]
    subprocess.run(command, check=False)
    wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu, calls = used.ru_utime + used.ru_stime, len(read_results([RESULTS]).tests)
    print(f"{len(drawn):,} of {len(distinct):,} distinct lines, with {calls:,} distinct calls")
    for name, seconds in (("wall", wall), ("CPU", cpu)):
        rates = f"{len(drawn) / seconds:.1f} lines and {calls / seconds:.1f} calls a second"
        print(f"{seconds:.0f} s of {name} time: {rates}")
    print(f"The largest process took {used.ru_maxrss / 2**10:,.0f} MB")


if __name__ == "__main__":
    main()
