"""Show that each rule of a lists folder is a fact about Paddle: `prove.py RESULTS`.

For each rule and each of its operators, one failure that it excuses gets a script, as from
`optest repro`. The script must show that failure without optest.
"""

import sys
from collections import defaultdict
from pathlib import Path

from optest.defects import read_lists
from optest.defects.known import Rule
from optest.records import Record
from optest.repro.rerun import write_scripts
from optest.results.reading import read_results
from optest.results.results import Results

Claim = tuple[Rule, str]  # with one of its operators
ATTEMPTS = 4  # a rule for a crash may also cover checks that survive


def excused(results: Results) -> dict[Claim, list[Record]]:
    """The records that each claim excuses, with only the problems that it excuses."""
    lists = read_lists(Path(results.run.lists))
    found = defaultdict(list)
    for record in (each for each in results.records if each.fails_as_listed):
        for rule in lists.rules_explaining(record, results.shard_of(record).run.platform):
            problems = tuple(filter(rule.symptom.fits, record.problems))
            found[rule, record.op].append(record.replace(problems=problems))
    return found


def unproven(results: Results, claims: dict[Claim, list[Record]], folder: Path) -> dict[Claim, str]:
    """The claims that no script shows, each with the reason why the last one did not."""
    left = dict.fromkeys(claims, "")

    def attempt(chosen: dict[Claim, Record]) -> None:
        if records := list(dict.fromkeys(chosen.values())):
            rootdir = Path(results.run.rootdir)
            written = write_scripts(records, results.run, rootdir, folder, simplify=False)
            troubles = {each.record: each.trouble for each in written}
            for claim, record in chosen.items():
                left[claim] = troubles[record]
                if not troubles[record]:
                    del left[claim]

    for number in range(ATTEMPTS):
        rests = {claim: _spread(claims[claim])[number:] for claim in left}
        attempt({claim: rest[0] for claim, rest in rests.items() if rest})
    # Another failure of the same test may have ended it early.
    attempt({claim: claims[claim][0] for claim in left if not claim[0].varies})
    return left


def _spread(records: list[Record]) -> list[Record]:
    return records[:: max(1, len(records) // ATTEMPTS)]


def prove(results: Results, folder: Path) -> bool:
    claims = excused(results)
    left = unproven(results, claims, folder)
    for (rule, op), trouble in left.items():
        print(f"{'varies' if rule.varies else 'FAIL'}: {rule.origin}: {op}: {trouble}")
    print(f"{len(claims) - len(left)} of {len(claims)} pairs of rule and operator are shown.")
    # Uninitialised memory may hold the right values in one process and not in the next.
    return bool(claims) and all(rule.varies for rule, _ in left)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    sys.exit(not prove(read_results([path]), path.with_name("proof")))
