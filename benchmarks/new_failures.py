"""How many new failures of a run are shown by their scripts? Ask this before you accept them.

    python benchmarks/new_failures.py RESULTS

It tries the example of each likely cause, and a random sample of all the failures.
"""

import random
import sys
import tempfile
from pathlib import Path

from optest.repro.rerun import write_scripts
from optest.results.causes import by_cause
from optest.results.reading import read_results

SAMPLE = 100


def main(path: str) -> None:
    results = read_results([Path(path)])
    failures = [each for each in results.records if each.is_gating_failure]
    examples = [cause.records[0] for cause in by_cause(failures, results.records)]
    sample = random.Random(0).sample(failures, min(SAMPLE, len(failures)))
    records, folder = list(dict.fromkeys(examples + sample)), Path(tempfile.mkdtemp("-scripts"))
    written = write_scripts(records, results.run, Path(results.run.rootdir), folder, simplify=False)
    missed = {each.record: each for each in written if each.trouble}
    for record, each in missed.items():
        print(f"{each.script}: {record.test} on {record.path}: {each.trouble}")
    for label, chosen in {"causes": examples, "sampled failures": sample}.items():
        print(f"{sum(each not in missed for each in chosen)} of {len(chosen)} {label} are shown.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
