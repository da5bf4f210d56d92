"""Measure `optest affected` on commits of Paddle that fix a kernel.

    python benchmarks/affected.py PADDLE_REPOSITORY [--set {tuning,held-out}]

The repository needs its history up to the tag below, and is only read. A commit counts if it has
changed a file under paddle/phi/kernels, and its subject has the word "fix" and the name of exactly
one operator. That is the fixed operator. These commits are shuffled with a fixed seed: the first 50
were used to develop the command, and the next 50 were not.
"""

import argparse
import io
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from tabulate import tabulate

from optest.opdefs.checkout import Checkout
from optest.plugin.options import parse_operators
from optest.plugin.selection import possible_names
from optest.plugin.shipped import pytest_arguments

TAG, SINCE, SEED, COMMITS = "v3.0.0-beta2", "2023-01-01", 0, 50
SETS = ("tuning", "held-out")
# In a subject, these are more often plain words than operators.
WORDS = {"all", "any", "add", "data", "shape", "size", "empty", "full", "print", "range", "seed"}
WORDS |= {"complex", "numel", "load", "save", "max", "min", "log", "fill", "scale", "real", "if"}
WORDS |= {"divide", "reduce"}
# Model-labelled from the subject and the files: the fixed kernel, where the subject misleads.
# "" if the commit fixes no kernel of the operator, as when it corrects the spelling of "equal".
CORRECTIONS = {
    "21ba46c262": "fake_quantize_dequantize_abs_max",
    "2ca590bed3": "fusion_gru",
    "38d664b725": "conv2d_transpose",
    "60906438e2": "fused_rotary_position_embedding",
    "7e4290c56b": "yolo_box_xpu",
    "7fe244218f": "bincount",
    "c037453d6d": "memory_efficient_attention",
    "cbafa02ad4": "merged_adam",
    "cbc9380c71": "bilinear_interp",
    "d78ec37590": "masked_multihead_attention",
    "f41f081861": "block_multihead_attention",
}
CORRECTIONS |= dict.fromkeys(["317fad13a6", "4c373e6bdc", "51ebcf68d5", "953912828f"], "")
CORRECTIONS |= dict.fromkeys(["c585dcc5c3", "d4af599051"], "")
OPTEST = Path(sys.executable).with_name("optest")


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def kernels_named(subject: str, checkout: Checkout) -> list[set[str]]:
    """For each operator in the subject, the kernels that the name may stand for."""
    words = re.findall(r"[a-z0-9_-]+", re.sub(r"\[.*?\]|【.*?】", "", subject).lower())
    for index in reversed(range(len(words) - 1)):  # "group norm" is group_norm, and is not norm
        if checkout.find(pair := "_".join(words[index : index + 2])):
            words[index : index + 2] = [pair]
    names = {re.sub(r"(_double|_triple|_grad|_op|_kernel)+$", "", word) for word in words} - WORDS
    operators = {tuple(checkout.find(name)) for name in names} - {()}
    return [
        {op.rstrip("_") for op in its}.union(
            *(each.kernels for op in its for each in checkout.definitions[op])
        )
        for its in operators
    ]


def fixes(clone: Path) -> list[tuple[str, str, set[str]]]:
    """Newest first: the commit, its subject, and the kernels of its operator."""
    checkout = Checkout(clone)
    log = git(
        clone,
        "log",
        "--no-merges",
        f"--since={SINCE}",
        "--abbrev=10",
        "--format=%h %s",
        TAG,
        "--",
        "paddle/phi/kernels",
    )
    commits = (line.partition(" ")[::2] for line in log.splitlines())
    found = ((c, s, kernels_named(s, checkout)) for c, s in commits if re.search(r"(?i)\bfix", s))
    return [(commit, subject, named[0]) for commit, subject, named in found if len(named) == 1]


def tests_by_names() -> Counter[frozenset[str]]:
    """How many tests of the suite each set of names selects."""
    classes: Counter[type] = Counter()

    class Counting:
        def pytest_itemcollected(self, item):
            classes[item.cls] += 1

    with redirect_stdout(io.StringIO()):
        pytest.main(pytest_arguments(["--collect-only", "-qq", "-n0"]), [Counting()])
    return sum((Counter({frozenset(possible_names(c)): n}) for c, n in classes.items()), Counter())


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(clone: Path, commit: str) -> tuple[list[str], bool, float, float]:
    """The choice, whether it is everything, and the seconds of CPU time and of wall time."""
    git(clone, "checkout", "--quiet", "--force", commit)
    cpu, wall = children_seconds(), time.perf_counter()
    command = [OPTEST, "affected", "--source", clone, "--since", "HEAD~"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(commit, done.stderr, file=sys.stderr)  # and it counts as a miss
    cpu, wall = children_seconds() - cpu, time.perf_counter() - wall
    return done.stdout.split(), "Every operator" in done.stderr, cpu, wall


def main(repository: Path, which: str, clone: Path) -> None:
    git(Path(), "clone", "--quiet", "--shared", "--no-checkout", str(repository), str(clone))
    git(clone, "sparse-checkout", "set", "paddle", "python")
    git(clone, "checkout", "--quiet", TAG)
    candidates, tests = fixes(clone), tests_by_names()
    shuffled = random.Random(SEED).sample(candidates, len(candidates))
    shuffled = [each for each in shuffled if CORRECTIONS.get(each[0]) != ""]
    drawn = shuffled[SETS.index(which) * COMMITS :][:COMMITS]
    rows = []
    for commit, subject, kernels in (each for each in candidates if each in drawn):
        chosen, is_everything, cpu, wall = measure(clone, commit)
        kernels = {CORRECTIONS[commit]} if commit in CORRECTIONS else kernels
        wanted = parse_operators(" ".join(chosen)) if chosen else []
        share = sum(n for names, n in tests.items() if not names.isdisjoint(wanted)) / tests.total()
        percent = 100 if is_everything else 100 * share
        is_hit = not kernels.isdisjoint(chosen)
        rows.append(
            [
                commit,
                subject[:60],
                is_hit,
                is_everything,
                percent,
                cpu,
                wall,
            ]
        )
    headers = ["commit", "subject", "chosen", "everything", "% of tests", "CPU s", "wall s"]
    print(tabulate(rows, headers, floatfmt=".1f", disable_numparse=[0]))
    _, _, hits, everything, *figures = zip(*rows, strict=True)
    print(f"\n{len(rows)} of {len(candidates)} commits, and {tests.total():,} tests.")
    print(f"The operator is chosen in {sum(hits)}. Everything is chosen in {sum(everything)}.")
    for name, values in zip(headers[4:], figures, strict=True):
        median, mean = statistics.median(values), statistics.mean(values)
        print(f"{name}: median {median:.1f}, mean {mean:.1f}, most {max(values):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--set", choices=SETS, default="held-out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.repository.resolve(), options.set, Path(scratch, "Paddle"))
