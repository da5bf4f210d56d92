"""How fast is the fuzzer, does its memory grow, and how soon does it find a known defect?

    python benchmarks/fuzz.py memory [SECONDS]
    python benchmarks/fuzz.py defects

Run it in the project's folder, on Linux.
"""

import re
import subprocess
import sys
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

from optest.defects.entries import as_tuple
from optest.fuzz import knowledge
from optest.fuzz.search import Round
from optest.fuzz.targets import collect
from optest.settings import Settings
from optest.spec.registry import Entry
from optest.spec.samples import label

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


def memory(seconds: str = "600") -> None:
    """The command itself prints the inputs a second, and the share that is valid."""
    command, sizes = [Path(sys.executable).with_name("optest"), "fuzz", "--time", seconds], []
    with subprocess.Popen(command) as run:
        while run.poll() is None:
            sizes.append(megabytes(run.pid))
            time.sleep(2)
    tenths = (sizes[len(sizes) * n // 10 : len(sizes) * (n + 1) // 10] for n in range(10))
    print("Peak memory in each tenth, in MB:", *(f"{max(each):.0f}" for each in tenths))


def search(target: Entry, settings: Settings, cause: str) -> str:
    """Without the entries of the cause, and without the samples that they name."""
    entries = settings.lists.known_failures
    hidden = [each for each in entries if each.cause == cause]
    of_the_cause = replace(settings.lists, known_failures=hidden, limitations=())
    wanted = knowledge.listed(target, replace(settings, lists=of_the_cause))
    known = [each for each in knowledge.listed(target, settings) if each.entry.cause != cause]
    named = {test.partition("::test")[2] for each in hidden for test in as_tuple(each.test)}
    samples = [each for each in target.spec.samples if f"[{label(each)}]" not in named]
    target = replace(target, spec=replace(target.spec, samples=samples))
    start = time.monotonic()
    for seed in count():
        if (seconds := time.monotonic() - start) > LIMIT:
            break
        if finding := Round(target, settings, known, seed).run(lambda _: False).finding:
            if any(each.explains(r, finding.traits) for each in wanted for r in finding.records):
                return f"{time.monotonic() - start:.1f} s: {finding.sample}"
            known.append(finding.known)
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
