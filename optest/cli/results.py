"""`optest gate`, `report` and `diff`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from optest.cli.common import (
    add_lists,
    add_results,
    as_judged,
    emit,
    lists_beneath,
    lists_for,
    say,
    warn,
)
from optest.errors import BadFile, BadUsage
from optest.lists import Lists, read_lists
from optest.lists.files import write_text
from optest.report.baseline import Baseline
from optest.report.coverage import Coverage
from optest.report.diff import changed_failures, changes, describe_diff
from optest.report.formats import FORMATS
from optest.report.gate import good_news, judge
from optest.report.reading import read_results
from optest.report.results import Results
from optest.report.text import counted

SUFFIXES = {".md": "markdown", ".json": "json", ".csv": "csv", ".html": "html"}
NEEDS = {"partial": "baseline", "only_new": "baseline", "baseline_lists": "only_new"}


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("gate", help="say whether a run may ship, and why not")
    add_results(parser)
    add_lists(parser)
    parser.add_argument(
        "--baseline", type=Path, metavar="OLD", help="all that passed in these results must still"
    )
    parser.add_argument(
        "--only-new", action="store_true", help="fail only on what the baseline does not have too"
    )
    parser.add_argument(
        "--baseline-lists",
        type=Path,
        metavar="DIR",
        help="for --only-new: the lists as they were for the baseline (default: as they are now)",
    )
    extent = parser.add_mutually_exclusive_group()
    extent.add_argument(
        "--partial",
        action="store_true",
        help="checks of the baseline that this run did not select are no loss",
    )
    extent.add_argument(
        "--whole", action="store_true", help="fail if tests or paths of the suite were left out"
    )
    parser.add_argument("--run-id", metavar="ID", help="every file must be of this run")
    parser.set_defaults(run=gate)

    parser = commands.add_parser("report", help="show coverage per operator")
    add_results(parser)
    parser.add_argument("--format", choices=FORMATS, help="default: by FILE's suffix, or table")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE")
    parser.set_defaults(run=report)

    parser = commands.add_parser(
        "diff", help="list regressions, changed failures, fixes and coverage"
    )
    for name in ("old", "new"):
        parser.add_argument(name, type=Path, metavar=name.upper(), help="a results file or folder")
    parser.set_defaults(run=diff)


def gate(options: Namespace) -> int:
    for name, needed in NEEDS.items():
        if getattr(options, name) and not getattr(options, needed):
            raise BadUsage(f"--{name} needs --{needed}".replace("_", "-"))
    results = read_results(options.results)
    lists = lists_for(options, results)
    results = as_judged(results, lists)
    baseline = _baseline(options, results, lists) if options.baseline else None
    verdict = judge(results, lists, baseline, options.whole, options.run_id)
    say(f"good news: {line}" for line in good_news(results, lists))
    say(f"warning: {warning}" for warning in verdict.warnings)
    say(f"as in the baseline: {fault}" for fault in verdict.as_before)
    say(f"FAIL: {reason}" for reason in verdict.reasons)
    old = len(verdict.as_before)
    also = f" Not counted: {counted(old, 'reason')} that the baseline has too." if old else ""
    if count := len(verdict.reasons):
        say([f"The gate fails for {results.title}: {counted(count, 'reason')}.{also}"])
        return 1
    passed = sum(record.status == "passed" for record in results.records)
    known = sum(record.status == "known" for record in results.records)
    say([f"The gate passes for {results.title}: {passed:,} checks passed, {known:,} known.{also}"])
    return 0


def _baseline(options: Namespace, results: Results, lists: Lists) -> Baseline:
    old = read_results([options.baseline])
    if both := _files_of(results) & _files_of(old):
        raise BadUsage(f"{min(both)} is the baseline, and also among the results")
    if (folder := options.baseline_lists) and not folder.is_dir():
        raise BadFile(f"--baseline-lists: {folder} is not a folder")
    then = read_lists(folder, lists_beneath(old)) if folder else lists
    return Baseline(as_judged(old, then), then, options.partial, options.only_new)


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
    found, changed = changes(old, new), changed_failures(old, new)
    say(f"warning: {why}" for each in (old, new) for why in each.why_incomplete())
    say(describe_diff(old, new, found, changed))
    return int(any(each.is_regression for each in found) or any(each.is_worse for each in changed))


def _files_of(results: Results) -> set[Path]:
    return {shard.path.resolve() for shard in results.shards}
