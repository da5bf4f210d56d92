"""Time the commands that read results, on a million records.

    python benchmarks/report.py RESULTS

The records of RESULTS are repeated under new test names until there are enough.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tabulate import tabulate

from optest.report.formats import FORMATS
from optest.report.lines import Collected, Tested
from optest.report.reading import read_results
from optest.report.writing import ResultsWriter

RECORDS = 1_000_000


def enlarge(source: Path, target: Path) -> None:
    results = read_results([source])
    copies = (
        record.replace(test=f"copy{number}/{record.test}")
        for number in itertools.count()
        for record in results.records
    )
    records = list(itertools.islice(copies, RECORDS))
    tests = list(dict.fromkeys(record.test for record in records))
    writer = ResultsWriter(target, results.run, Collected(tests, [], []))
    writer.add([*records, *(Tested(test, "passed") for test in tests)])
    writer.finish(complete=True, left_out={})


def measure(arguments: list[str]) -> tuple[float, int]:
    """Seconds, and the peak in MB."""
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("optest"), *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), arguments
    return round(time.perf_counter() - start, 1), usage.ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("results", type=Path)
    source = parser.parse_args().results
    with tempfile.TemporaryDirectory() as folder:
        large = f"{folder}/large.jsonl"
        if os.fork() == 0:  # a child's peak starts at its parent's, so this one stays small
            enlarge(source, Path(large))
            os._exit(0)
        os.wait()
        commands = {f"report --format {form}": ["report", "--format", form] for form in FORMATS}
        commands |= {"gate": ["gate"]}
        rows = [[name, *measure([*arguments, large])] for name, arguments in commands.items()]
    print(tabulate(rows, headers=["command", "seconds", "peak MB"]))


if __name__ == "__main__":
    main()
