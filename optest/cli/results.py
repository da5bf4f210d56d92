"""`optest gate`, `report` and `diff`."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from optest.cli import common
from optest.cli.common import add_command, emit, say, warn
from optest.defects import Lists, read_lists
from optest.defects.files import write_files
from optest.errors import BadFile, BadUsage
from optest.results.attribution import doubt_about_losses
from optest.results.baseline import Baseline
from optest.results.diff_text import describe_diff, sections
from optest.results.formats import FORMATS
from optest.results.formats.report import Report
from optest.results.gate import Verdict, judge
from optest.results.reading import read_results
from optest.results.results import Results
from optest.results.summary import good_news
from optest.results.text import counted

SUFFIXES = {".md": "markdown", ".json": "json", ".csv": "csv", ".html": "html"}
WITH_VERDICT = ("html", "markdown")
NEEDS = {"partial": "baseline", "only_new": "baseline", "baseline_lists": "only_new"}


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "gate", gate, "say whether a run may ship, and why not")
    _add_gate_arguments(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")

    summary = "show the verdict, the failures and the coverage"
    parser = add_command(commands, "report", report, summary)
    _add_gate_arguments(parser)
    parser.add_argument("--format", choices=FORMATS, help="default: by FILE's suffix, or table")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE")

    summary = "list regressions, changed failures, fixes and coverage"
    parser = add_command(commands, "diff", diff, summary)
    for name in ("old", "new"):
        parser.add_argument(name, type=Path, metavar=name.upper(), help="a results file or folder")


def _add_gate_arguments(parser: ArgumentParser) -> None:
    common.add_results(parser)
    common.add_lists(parser)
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


def gate(options: Namespace) -> int:
    results, lists, verdict = _judged(options, *_read(options))
    news, statuses = good_news(results, lists), Counter(r.status for r in results.records)
    if options.format == "json":
        run = {key: getattr(results.run, key) for key in ("paddle", "paddle_commit", "place")}
        lines = {key: getattr(verdict, key) for key in ("reasons", "warnings", "as_before")}
        found = {"passes": not verdict.reasons, **lines, "good_news": news}
        emit(json.dumps(found | run | {"checks": statuses}) + "\n")
        return int(bool(verdict.reasons))
    say(f"good news: {line}" for line in news)
    say(f"warning: {warning}" for warning in verdict.warnings)
    say(f"as in the baseline: {fault}" for fault in verdict.as_before)
    say(f"FAIL: {reason}" for reason in verdict.reasons)
    old = len(verdict.as_before)
    also = f" Not counted: {counted(old, 'reason')} that the baseline has too." if old else ""
    if count := len(verdict.reasons):
        say([f"The gate fails for {results.title}: {counted(count, 'reason')}.{also}"])
        return 1
    checks = f"{statuses['passed']:,} checks passed, {statuses['known']:,} known"
    say([f"The gate passes for {results.title}: {checks}.{also}"])
    return 0


def _read(options: Namespace) -> tuple[Results, Results | None]:
    """Read the results, and the baseline if there is one."""
    for name, needed in NEEDS.items():
        if getattr(options, name) and not getattr(options, needed):
            raise BadUsage(f"--{name} needs --{needed}".replace("_", "-"))
    results = read_results(options.results)
    old = read_results([options.baseline]) if options.baseline else None
    if old and (both := _files_of(results) & _files_of(old)):
        raise BadUsage(f"{min(both)} is the baseline, and also among the results")
    return results, old


def _judged(
    options: Namespace, results: Results, old: Results | None
) -> tuple[Results, Lists, Verdict]:
    """Ask the gate. The results come back as it has seen them."""
    lists = old_lists = common.lists_for(options.lists, results)
    results, baseline = common.as_judged(results, lists), None
    if old:
        if folder := options.baseline_lists:
            if not folder.is_dir():
                raise BadFile(f"--baseline-lists: {folder} is not a folder")
            old_lists = read_lists(folder, common.lists_beneath(old))
        baseline = Baseline(
            common.as_judged(old, old_lists), old_lists, options.partial, options.only_new
        )
    return results, lists, judge(results, lists, baseline, options.whole, options.run_id)


def report(options: Namespace) -> int:
    (results, old), output = _read(options), options.output
    if output and output.resolve() in _files_of(results) | _files_of(old or Results([])):
        raise BadUsage(f"{output} is one of the results files")
    form = options.format or SUFFIXES.get(output.suffix.lower() if output else "", "table")
    if old and form not in WITH_VERDICT:
        raise BadUsage("--baseline needs the format html or markdown. Otherwise use `optest diff`")
    if options.lists:
        common.lists_for(options.lists, results)  # one that is named must be there
    content = Report(results, old)
    if form in WITH_VERDICT or (form == "table" and results.run.command):
        try:
            results, lists, verdict = _judged(options, results, old)
            folders = common.layers_for(options.lists, results)
            content = Report(results, old, lists, verdict, folders=folders)
        except BadFile as error:  # a report is often made where the lists are not at hand
            content = Report(results, old, why_no_verdict=str(error))
    text = FORMATS[form](content)
    if form == "csv":  # the other forms say so themselves
        warn(results.why_incomplete())
    if output:
        write_files({output: text})
    else:
        emit(text)
    return 0


def diff(options: Namespace) -> int:
    old, new = read_results([options.old]), read_results([options.new])
    parts = sections(old, new)
    say(f"warning: {why}" for each in (old, new) for why in each.why_incomplete())
    say(f"warning: {doubt}" for doubt in doubt_about_losses(old, new))
    say(describe_diff(old, new, parts))
    return int(any(part.is_bad for part in parts))


def _files_of(results: Results) -> set[Path]:
    return {shard.path.resolve() for shard in results.shards}
