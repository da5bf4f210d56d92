"""`optest fuzz`."""

import json
import os
import secrets
import shlex
import signal
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from optest.cli.common import (
    Progress,
    add_command,
    own_lists,
    parse_jobs,
    parse_seconds,
    require_fork,
    require_paddle,
    say,
    warn,
)
from optest.defects.files import write_files
from optest.engine.paths import default_paths, path_names
from optest.errors import BadFile, BadUsage
from optest.names import split_names
from optest.plugin.options import parse_paths
from optest.results.text import counted, first_line, printable
from optest.settings import Settings

if TYPE_CHECKING:
    from optest.fuzz.campaign import Campaign
    from optest.fuzz.findings import Finding
    from optest.fuzz.running import Classification
    from optest.fuzz.search import Topic

DEFAULT_FOLDER = Path(".optest", "fuzz")
DEFAULT_TIMEOUT = 3.0
EFFORT, PASSES = "effort.json", "passes.txt"
NOTES: "dict[Topic, str]" = {"refusal": "refusals.txt", "near miss": "near-misses.txt"}
WARNINGS_SHOWN = 10
LOW_SHARE_COMPARED = 0.25  # of a sweep's inputs. If no more are compared, the summary names it


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "fuzz", fuzz, "search for failing inputs, and shrink them")
    add, default = parser.add_argument, "default: %(default)s"
    add("operators", nargs="*", metavar="OP", help="by kernel, legacy or API name (default: all)")
    add("--programs", action="store_true", help="search among short programs of several calls")
    add("--cases", action="append", metavar="PATH", help="default: cases/, or else the package's")
    add("--time", type=parse_seconds, default=60.0, metavar="SECONDS", help=default)
    add("-o", "--output", type=Path, default=DEFAULT_FOLDER, metavar="DIR", help=default)
    add("--place", default="cpu", help=default)
    add("--paths", type=parse_paths, metavar="PATH,...", help="as --optest-paths")
    add("--lists", type=Path, metavar="DIR", help="as --optest-lists")
    add("--timeout", type=parse_seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=default)
    add(
        "-j",
        "--jobs",
        type=parse_jobs,
        default=os.cpu_count(),
        metavar="N",
        help="default: all cores",
    )
    add("--seed", type=int, metavar="N", help="default: a new one each time")
    add("--replay", type=int, metavar="SEED", help="repeat the round of a finding")


def fuzz(options: Namespace) -> int:
    require_paddle()
    campaign = _campaign(options)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: setattr(campaign.stop_signal, "value", number))
    start, progress = time.monotonic(), Progress()
    noun = "program" if options.programs else "input"
    for finding in _search(campaign, options):
        if finding:
            progress.clear()
            say(_written(finding, options))
        else:
            progress.show(_progress(campaign, noun))
    progress.clear()
    _save(campaign, options.output)
    warn(_warnings(campaign))
    say(_summary(campaign, options.output, time.monotonic() - start, noun))
    if campaign.findings:
        return 1
    if campaign.stop_signal.value:
        return 128 + campaign.stop_signal.value
    if campaign.outcomes["broken"]:
        raise BadUsage("a case or the fuzzer has raised an error, as the warnings say")
    if not _compared(campaign.outcomes):
        raise BadUsage("nothing was compared, so this run shows nothing")
    return 0


def _campaign(options: Namespace) -> "Campaign":
    from optest.fuzz.campaign import Campaign
    from optest.fuzz.targets import collect, collect_for_programs

    require_fork()
    paths = options.paths or (tuple(path_names()) if options.programs else default_paths())
    settings = Settings(paths=paths, place=options.place, timeout=options.timeout)
    collecting = collect_for_programs if options.programs else collect
    lists = own_lists(options.lists)
    suite = collecting(options.cases or [], _operators(options), lists, settings)
    options.output.mkdir(parents=True, exist_ok=True)
    seeds = (options.replay, options.seed, secrets.randbits(32))
    return Campaign(suite, next(s for s in seeds if s is not None), _read_effort(options.output))


def _operators(options: Namespace) -> list[str]:
    return [name for each in options.operators for name in split_names(each)]


def _search(campaign: "Campaign", options: Namespace) -> "Iterator[Finding | None]":
    cases = list(campaign.suite.targets)
    if options.replay is None:
        plain = campaign.suite.others
        others = f" {counted(plain, 'other sweep')} without edges cannot be fuzzed." * bool(plain)
        what = counted(len(cases), "sweep")
        if options.programs:
            alone = f", and {counted(len(cases) - 1, 'function')} of yours alone,"
            what = "programs" + alone * (len(cases) > 1)
        say([f"Fuzzing {what} with the seed {campaign.seed}.{others}"])
        return campaign.run(options.time, options.jobs)
    if len(cases) > 1 and not options.programs:
        raise BadUsage("--replay needs one case, as in --cases test_add.py::TestAdd")
    return campaign.replay(cases[0])


def _shared_options(options: Namespace) -> dict[str, str]:
    given = {"place": options.place, "paths": ",".join(options.paths or ()), "lists": options.lists}
    return {name: value for name, value in given.items() if value not in (None, "", "cpu")}


def _written(finding: "Finding", options: Namespace) -> list[str]:
    shared = (f"--{name}={value}" for name, value in _shared_options(options).items())
    what = ["--cases", finding.location]
    if not finding.location:
        what = ["--programs", *_operators(options), *(f"--cases={c}" for c in options.cases or ())]
    replay = ["optest", "fuzz", *what, f"--replay={finding.seed}", *shared]
    replay += [f"--timeout={options.timeout:g}"] * (options.timeout != DEFAULT_TIMEOUT)
    # In the same folder, it would replace the files of the search.
    replay.append(f"--output={options.output / ('replay' * (options.replay is None))}")
    notes = [f"Case: {finding.location}", f"Sample: {finding.sample},"] * bool(finding.location)
    notes.append(f"Witness: {finding.witness}")
    if finding.guilty_pass:
        notes.append(f"Pass: {finding.guilty_pass}")
    if finding.trigger:
        notes.append(f"Likely trigger: {finding.trigger}")
    notes.append(f"Replay: {shlex.join(replay)}")
    if finding.trouble:
        notes.append(f"No script shows it: {first_line(finding.trouble)}")
    path = finding.write(options.output, notes)
    return [finding.headline, *(f"  {each}" for each in [*notes, f"Script: {path}"])]


def _compared(outcomes: "Counter[Classification]") -> int:
    return sum(outcomes[each] for each in ("passed", "known", "new", "near miss"))


def _progress(campaign: "Campaign", noun: str) -> str:
    cases = f"{len(campaign.by_case):,} of {counted(len(campaign.suite.targets), 'sweep')}"
    counts = [counted(campaign.outcomes.total(), noun), *[cases] * (noun == "input")]
    return ", ".join([*counts, counted(len(campaign.findings), "new finding")])


def _summary(campaign: "Campaign", folder: Path, seconds: float, noun: str) -> Iterator[str]:
    outcomes, total = campaign.outcomes, campaign.outcomes.total()
    lead = "Interrupted after" if campaign.stop_signal.value else "In"
    yield f"{lead} {seconds:.0f} s: {_progress(campaign, noun)}."
    yield (
        f"{total / seconds:.1f} {noun}s a second, {_compared(outcomes) / max(total, 1):.0%} valid: "
        f"{outcomes['passed']:,} passed, {outcomes['known']:,} failed in a known way, "
        f"{outcomes['new']:,} in a new way, {outcomes['near miss']:,} were near misses, "
        f"{outcomes['refused']:,} were refused on every path, "
        f"{outcomes['not run']:,} were not run for a known crash and "
        f"{outcomes['invalid'] + outcomes['broken']:,} could not be compared."
    )
    if campaign.passes:
        yield f"{len(+campaign.passes)} of {len(campaign.passes)} passes matched: {folder / PASSES}"
    for topic, file in NOTES.items():
        if notes := campaign.notes_on(topic):
            yield f"A {topic} is no finding. {counted(len(notes), 'kind')} of them: {folder / file}"
    for case, its in sorted(campaign.by_case.items()):
        if its.total() and _compared(its) <= LOW_SHARE_COMPARED * its.total():
            yield f"Only {_compared(its)} of {counted(its.total(), noun)} were compared: {case}"


def _warnings(campaign: "Campaign") -> Iterator[str]:
    for text, sample in list(campaign.notes_on("warning").items())[:WARNINGS_SHOWN]:
        yield f"{first_line(text)}, for {first_line(sample)}"


def _read_effort(folder: Path) -> dict[str, float]:
    path = folder / EFFORT
    if not path.exists():
        return {}
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, float])
    except msgspec.DecodeError as error:
        raise BadFile(f"{path}: {error}. Delete it to start afresh") from None


def _save(campaign: "Campaign", folder: Path) -> None:
    effort = {case: round(seconds, 1) for case, seconds in sorted(campaign.effort.items())}
    texts = {folder / EFFORT: json.dumps(effort, indent=0)}
    for topic, file in NOTES.items():
        pairs = sorted(campaign.notes_on(topic).items())
        lines = (f"{printable(text)}\n    {printable(sample)}\n" for text, sample in pairs)
        texts[folder / file] = "".join(lines)
    if campaign.passes:
        texts[folder / PASSES] = "".join(
            f"{n} {name}\n" for name, n in campaign.passes.most_common()
        )
    write_files(texts)
