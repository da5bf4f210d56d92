"""`optest gate`, `report` and `diff`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from optest.cli.common import add_lists, add_results, emit, lists_folder, say, warn
from optest.errors import BadUsage
from optest.lists import read_lists
from optest.lists.files import write_text
from optest.report.coverage import Coverage
from optest.report.diff import changes, describe_diff
from optest.report.formats import FORMATS
from optest.report.gate import judge
from optest.report.reading import read_results
from optest.report.results import Results

SUFFIXES = {".md": "markdown", ".json": "json", ".csv": "csv", ".html": "html"}


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("gate", help="say whether a run may ship, and why not")
    add_results(parser)
    add_lists(parser)
    parser.add_argument(
        "--baseline", type=Path, metavar="OLD", help="all that passed in these results must still"
    )
    parser.add_argument(
        "--whole", action="store_true", help="fail if tests or paths of the suite were left out"
    )
    parser.add_argument("--run-id", metavar="ID", help="every file must be of this run")
    parser.set_defaults(run=gate)

    parser = commands.add_parser("report", help="show coverage per operator")
    add_results(parser)
    parser.add_argument("--format", choices=FORMATS, help="default: by FILE's suffix, or table")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE")
    parser.set_defaults(run=report)

    parser = commands.add_parser("diff", help="list regressions, fixes and coverage changes")
    for name in ("old", "new"):
        parser.add_argument(name, type=Path, metavar=name.upper(), help="a results file or folder")
    parser.set_defaults(run=diff)


def gate(options: Namespace) -> int:
    results = read_results(options.results)
    baseline = read_results([options.baseline]) if options.baseline else None
    if baseline and (both := _files_of(results) & _files_of(baseline)):
        raise BadUsage(f"{min(both)} is the baseline, and also among the results")
    lists = read_lists(lists_folder(options, results))
    verdict = judge(results, lists, baseline, options.whole, options.run_id)
    say(f"warning: {warning}" for warning in verdict.warnings)
    say(f"FAIL: {reason}" for reason in verdict.reasons)
    if count := len(verdict.reasons):
        say([f"The gate fails for {results.title}: {count:,} reason{'s' * (count > 1)}."])
        return 1
    passed = sum(record.status == "passed" for record in results.records)
    known = sum(record.status == "known" for record in results.records)
    say([f"The gate passes for {results.title}: {passed:,} checks passed, {known:,} known."])
    return 0


def report(options: Namespace) -> int:
    results, output = read_results(options.results), options.output
    if output and output.resolve() in _files_of(results):
        raise BadUsage(f"{output} is one of the results files")
    form = options.format or SUFFIXES.get(output.suffix.lower() if output else "", "table")
    text = FORMATS[form](Coverage(results))
    if form == "csv":  # the other forms say so themselves
        warn(results.why_incomplete())
    if output:
        write_text(output, text)
    else:
        emit(text)
    return 0


def diff(options: Namespace) -> int:
    old, new = read_results([options.old]), read_results([options.new])
    found = changes(old, new)
    say(f"warning: {why}" for each in (old, new) for why in each.why_incomplete())
    say(describe_diff(old, new, found))
    return int(any(change.is_regression for change in found))


def _files_of(results: Results) -> set[Path]:
    return {shard.path.resolve() for shard in results.shards}
