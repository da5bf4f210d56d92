"""How fast is the fuzzer, does its memory grow, and how soon does it find a known defect?

    python benchmarks/fuzz.py memory [OPTIONS OF optest fuzz]
    python benchmarks/fuzz.py defects

Run it in the project's folder, on Linux.
"""

import re
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from optest.defects import Lists
from optest.fuzz.candidates import Candidate
from optest.fuzz.running import CandidateRunner, Task
from optest.fuzz.search import Round
from optest.fuzz.targets import collect
from optest.generate import further_checks
from optest.runtime.inventory import this_platform
from optest.settings import Settings
from optest.spec.registry import Entry
from optest.spec.samples import Sample

LIMIT = 60  # seconds for one defect
DEFECTS = {
    "indexing/test_gather.py::TestGather": "gather-gradient-with-0-d-index",
    "reductions/test_reductions.py::TestMax": "extreme-gradient-at-five-axes",
    "reductions/test_reductions.py::TestAmax": "amax-gradient-over-axis-of-one",
    "reductions/test_reductions.py::TestProd": "prod-gradient-at-zero",
    "linalg/test_svd.py::TestSvdvals": "svdvals-flattens-batch",
    "linalg/test_eigenvalues.py::TestEigvalsh": "eigen-gradient-of-batch",
    "graph/test_message_passing.py::TestSendUV": "message-gradient-of-broadcast",
    "vision/test_interpolation.py::TestBilinear": "interpolation-to-size-1",
    "unary/test_activations.py::TestGelu": "activation-overflows-at-large-input",
    "nn/test_convolution.py::TestConv2d": "conv-same-padding-ignores-dilation",
}


def megabytes(pid: int) -> float:
    """Of a process and all below it. A page that they share counts once."""
    try:
        own = re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:  # it has ended meanwhile
        return 0.0
    return (int(own[1]) / 1024 if own else 0.0) + sum(megabytes(int(each)) for each in children)


def memory(*options: str) -> None:
    """The command itself prints the inputs a second, and the share that is valid."""
    command, sizes = [Path(sys.executable).with_name("optest"), "fuzz", *options], []
    with subprocess.Popen(command) as run:
        while run.poll() is None:
            sizes.append(megabytes(run.pid))
            time.sleep(2)
    tenths = (sizes[len(sizes) * n // 10 : len(sizes) * (n + 1) // 10] for n in range(10))
    print("Peak memory in each tenth, in MB:", *(f"{max(each):.0f}" for each in tenths))


def meets(target: Entry, sample: Sample, settings: Settings, cause: str) -> bool:
    item = target.spec.item("sample", sample, further_checks=further_checks.ALL)
    with closing(CandidateRunner(target, settings.timeout)) as runner:
        records = runner.verdict(Task(Candidate(item).changed(seed=0), settings)).records
    return any(cause in each.defects for each in records)


def search(target: Entry, settings: Settings, cause: str) -> str:
    """Without the rules of the defect, and without the samples that meet it."""
    lists, platform = settings.lists, this_platform()
    hidden = Lists(rules=[rule for rule in lists.rules if rule.defect.name == cause])
    others = replace(lists, rules=[rule for rule in lists.rules if rule.defect.name != cause])
    samples = [each for each in target.spec.samples if not meets(target, each, settings, cause)]
    target = replace(target, spec=replace(target.spec, samples=samples or target.spec.samples))
    start, found = time.monotonic(), []
    for seed in count():
        if (seconds := time.monotonic() - start) > LIMIT:
            break
        attempt = Round(target, replace(settings, lists=others), found, seed)
        if finding := attempt.run(lambda _: False).finding:
            if any(hidden.rules_explaining(each, platform) for each in finding.records):
                return f"{time.monotonic() - start:.1f} s: {finding.sample}"
            found.append(finding.rule)
    return f"not found in {seconds:.0f} s"


def defects() -> None:
    suite = collect(
        [f"cases/{case}" for case in DEFECTS], [], Path("white_lists"), Settings(timeout=10)
    )
    for case, cause in DEFECTS.items():
        print(f"{cause}: {search(suite.targets[f'cases/{case}'], suite.settings, cause)}")


if __name__ == "__main__":
    if (measure := {"memory": memory, "defects": defects}.get("".join(sys.argv[1:2]))) is None:
        sys.exit(__doc__)
    measure(*sys.argv[2:])
