"""Compare the runs that corpus.py made: verdicts, time, and optest's strict findings.

    python benchmarks/corpus_report.py OUT_DIR [--list]

--list names each test that passes under Paddle's harness and fails under optest.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

# Frames of optest's that do little but wait for Paddle's C++ code.
NATIVE_CALL = re.compile(r"Executable\.(run|__init__|__del__) |Call\.make ")


@dataclass
class Test:
    outcome: str = "passed"
    seconds: float = 0
    cpu_seconds: float = 0
    extra_seconds: float = 0
    message: str = ""


def read_run(folder: Path) -> dict[str, Test]:
    tests: dict[str, Test] = defaultdict(Test)
    called = set()
    for path in folder.glob("*.probe"):
        for report in map(json.loads, path.read_text().splitlines()):
            test = tests[report["test"]]
            if report["when"] == "teardown":
                continue  # Paddle's rules for a whole class, which say nothing about this test
            if report["when"] == "call":
                called.add(report["test"])
                test.seconds, test.extra_seconds = report["seconds"], report["extra_seconds"]
                test.cpu_seconds = report["cpu_seconds"]
            if report["outcome"] != "passed":
                test.outcome, test.message = report["outcome"], report["message"]
    for name, test in tests.items():
        if name not in called and test.outcome == "passed":
            test.outcome = "crashed"
    return dict(tests)


def skip_kind(message: str) -> str:
    if "calls no check" in message:
        return "the test calls no check on this place"
    if "only_check_prim" in message:
        return "it asks only for decomposition of a legacy program"
    if match := re.search(r"has no (\w+ )?kernel", message):
        return f"no {match[1] or ''}kernel"
    return "other"


def report_verdicts(theirs: dict[str, Test], ours: dict[str, Test], listing: bool) -> None:
    passing = [name for name, test in theirs.items() if test.outcome == "passed"]
    mine = {name: ours.get(name, Test("not run")) for name in passing}
    counts = Counter(test.outcome for test in mine.values())
    share = (counts["passed"] + counts["skipped"]) / len(passing)
    print(f"Pass under Paddle's harness: {len(passing)}. Under optest: {dict(counts)}, {share:.2%}")
    skips = Counter(skip_kind(test.message) for test in mine.values() if test.outcome == "skipped")
    print(tabulate(skips.most_common(), headers=["skipped because", "tests"]), end="\n\n")
    for name, test in sorted(mine.items()) if listing else ():
        if test.outcome not in ("passed", "skipped"):
            print(name, test.outcome, " ".join(test.message.partition("Rerun:")[0].split()))


def report_time(theirs: dict[str, Test], ours: dict[str, Test]) -> None:
    both = [n for n in theirs.keys() & ours if theirs[n].outcome == ours[n].outcome == "passed"]
    slow, fast = (sum(run[name].seconds for name in both) for run in (theirs, ours))
    extra = sum(theirs[name].extra_seconds for name in both)
    print(
        f"Inside the {len(both)} tests that both pass: {slow:.0f} s against {fast:.0f} s, ", end=""
    )
    print(
        f"{slow / fast:.1f}x; {(slow - extra) / fast:.1f}x without their prim and in-place checks"
    )
    slow, fast = (sum(run[name].cpu_seconds for name in both) for run in (theirs, ours))
    print(f"CPU time inside them: {slow:.1f} s against {fast:.1f} s, {slow / fast:.1f}x")


def report_findings(results: Path) -> None:
    found = defaultdict(set)
    for line in map(json.loads, results.read_text().splitlines()):
        if line.get("finding"):
            found[line["finding"]].add((line["test"], line["op"]))
    rows = [[kind, len(each), len({op for _, op in each})] for kind, each in sorted(found.items())]
    print(tabulate(rows, headers=["finding", "tests", "operators"]))


def owner(stack: list[str]) -> str:
    """Whose code a sample is in: that of the innermost frame that is not a library's."""
    for frame in reversed(stack):
        if "(paddle/" in frame or NATIVE_CALL.match(frame):
            return "Paddle"
        if "(optest/" in frame:
            return "optest"
        if re.search(r"\(test_\w+\.py", frame):
            return "the tests' own code"
    return "optest"


def report_profile(stacks: Path) -> None:
    samples: Counter[str] = Counter()
    for line in stacks.read_text().splitlines():
        stack, _, count = line.rpartition(" ")
        if "OpTest.run (optest/" in stack:
            samples[owner(stack.split(";"))] += int(count)
    shares = (f"{name} {count / samples.total():.0%}" for name, count in samples.most_common())
    print(f"Time inside tests: {', '.join(shares)}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--list", action="store_true")
    args = parser.parse_args()
    theirs, ours, by_file = (read_run(args.out / kind) for kind in ("paddle", "together", "files"))
    report_verdicts(theirs, ours, args.list)
    report_time(theirs, ours)
    for path in sorted(args.out.glob("*/wall_seconds")):
        print(f"Wall time, {path.parent.name}: {float(path.read_text()):.0f} s")
    if by_file:
        differing = [
            n for n, test in ours.items() if by_file.get(n, Test("")).outcome != test.outcome
        ]
        print(f"Verdicts that differ between one run and file by file: {len(differing)}")
        print(*differing, sep="\n")
    for stacks in args.out.glob("profile/stacks.txt"):
        report_profile(stacks)
    report_findings(args.out / "together" / "all.jsonl")


if __name__ == "__main__":
    main()
