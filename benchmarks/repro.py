"""How often does a script of `optest repro` show its failure, in a fresh Python without optest?

    python benchmarks/repro.py RESULTS [NEWER_RESULTS NEWER_PYTHON]

With a newer Paddle, it also takes one failure of each operator and check that passes there. Those
scripts must fail here, and exit with 0 there.
"""

import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, zip_longest
from pathlib import Path

from optest.records import WRONG, Record
from optest.repro.rerun import write_scripts
from optest.results.diff import changes
from optest.results.reading import read_results
from optest.results.results import Results

SAMPLE = 100
WITHOUT_OPTEST = """import runpy, sys
sys.modules["optest"] = None
runpy.run_path(sys.argv.pop(), None, "__main__")"""


def sample(results: Results) -> list[Record]:
    """By turns from each pair of check and path."""
    groups, rng = defaultdict(list), random.Random(0)
    for record in (each for each in results.records if each.status in WRONG):
        groups[record.check, record.path].append(record)
    shuffled = [rng.sample(group, len(group)) for group in groups.values()]
    return list(filter(None, chain.from_iterable(zip_longest(*shuffled))))[:SAMPLE]


def fixed(old: Results, new: Results) -> list[Record]:
    fixes = [each.old for each in changes(old, new) if each.is_fix and not each.new.varies]
    random.Random(0).shuffle(fixes)
    return list({(record.op, record.check): record for record in fixes}.values())


def imports_the_case(script: Path) -> bool:
    return "_module" in script.read_text(encoding="utf-8")


def ending(python: str, record: Record, script: Path | None) -> str:
    if script is None:
        return "no script"
    command = [python, *([] if imports_the_case(script) else ["-c", WITHOUT_OPTEST]), script]
    ran = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if ran.returncode == 0:
        return "gone"
    errors = [re.split("[:.]", each.exception)[-1] or "AssertionError" for each in record.problems]
    has_died = not record.problems and "Traceback" not in ran.stderr
    is_shown = has_died or any(f"{name}: " in ran.stderr for name in errors or ["AssertionError"])
    return "shown" if is_shown else "broken"


def measure(results: Results, records: Sequence[Record], pythons: Sequence[str]) -> None:
    folder = Path(tempfile.mkdtemp(prefix="repro-"))
    scripts = [each.script for each in write_scripts(records, results.run, Path(), folder)]
    with ThreadPoolExecutor(2) as pool:
        endings = list(
            pool.map(lambda *two: tuple(ending(p, *two) for p in pythons), records, scripts)
        )
    for record, script, how in zip(records, scripts, endings, strict=True):
        if how != ("shown", "gone")[: len(pythons)]:
            print(f"  {how}: {script or record.test}{' (varies)' * record.varies}")
    texts = [script.read_text(encoding="utf-8") for script in filter(None, scripts)]
    lengths = sorted(text.count("\n") for text in texts)
    print(dict(Counter(endings)))
    print(f"lines: median {lengths[len(lengths) // 2]}, longest {lengths[-1]}")
    print(f"import their case: {sum(map(imports_the_case, filter(None, scripts)))}")
    print(f"need an internal call: {sum('_C_ops' in t or 'append_op' in t for t in texts)}")


def main(path: str, newer_path: str = "", newer_python: str = "") -> None:
    results = read_results([Path(path)])
    print(f"A sample of {SAMPLE}:")
    measure(results, sample(results), [sys.executable])
    if newer_path:
        print("Fixed in the newer Paddle:")
        newer = read_results([Path(newer_path)])
        measure(results, fixed(results, newer), [sys.executable, newer_python])


if __name__ == "__main__":
    if len(sys.argv) not in (2, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
