"""`optest repro`."""

from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from optest.cli.common import add_command, add_results, lists_for, require_paddle, say, warn
from optest.errors import BadUsage, no_such_operator, similar_names
from optest.names import split_names
from optest.records import WRONG, Record
from optest.repro.rerun import Written, write_scripts
from optest.results.reading import read_results
from optest.results.results import Results, Shard
from optest.results.text import counted, first_line
from optest.suite import shipped_root

DEFAULT_FOLDER = Path(".optest", "repro")
MANY = 50  # failures that do not gate. A whole run has thousands


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "repro", repro, "write a stand-alone script for each failure")
    add_results(parser)
    add, default = parser.add_argument, "default: %(default)s"
    add("-o", "--output", type=Path, default=DEFAULT_FOLDER, metavar="DIR", help=default)
    names: dict[str, Any] = {"type": _names, "action": "extend", "metavar": "NAME,..."}
    add("--op", **names, help="only these operators")
    add("--path", **names, help="only these paths")
    add("--check", **names, help="only these checks")
    each = "one script for each of these known defects, or for `all`"
    add("--defect", type=split_names, action="extend", metavar="NAME,...", help=each)
    add("--test", action="append", metavar="TEXT", help="only tests whose id holds this")
    add("--no-known", action="store_true", help="leave out the known failures")
    add("--gating", action="store_true", help="only the failures that fail the gate")
    where = "where the tests' ids start (default: the run's)"
    add("--rootdir", type=Path, metavar="DIR", help=where)


def repro(options: Namespace) -> int:
    results = read_results(options.results)
    _require_known_names(options, results)
    warn(_outside_any_check(options, results))
    require_paddle()
    chosen = {each: "" for each in results.records if _is_chosen(each, options)}
    if options.defect:
        chosen = _one_for_each_defect(chosen, options.defect)
    elif (excused := sum(not each.is_gating_failure for each in chosen)) > MANY:
        advice = "--gating leaves them out, and --defect=all takes one for each known defect"
        warn([f"{excused:,} failures do not fail the gate, and each takes seconds. {advice}"])
    written = []
    for shard in results.shards:
        if records := [each for each in shard.records if each in chosen]:
            say([f"Running the tests of {counted(len(records), 'failure')} again."])
            for each in _scripts(records, shard, options, chosen):
                written.append(each)
                say([_describe(each)])
    if not written:
        say(["There is no such failure in these results."])
        return 0
    shown = sum(not each.trouble for each in written)
    say([f"{shown:,} of {len(written):,} failures are shown by a script in {options.output}."])
    return int(shown < len(written))


def _scripts(
    records: Sequence[Record], shard: Shard, options: Namespace, names: Mapping[Record, str]
) -> Iterator[Written]:
    if shard.run.command:
        from optest.observed import scripts

        lists = lists_for(None, Results([shard]))
        return scripts.write_scripts(records, shard, lists, options.output, names)
    rootdir = shipped_root() if shard.run.shipped else options.rootdir or Path(shard.run.rootdir)
    return write_scripts(records, shard.run, rootdir, options.output, names=names)


def _one_for_each_defect(records: Iterable[Record], wanted: Sequence[str]) -> dict[Record, str]:
    """The failure that makes the plainest script, with the defect's name."""

    def plainness(record: Record) -> tuple[bool, ...]:
        is_public = record.op.startswith("api.")
        return len(record.defects) == 1, record.edge == "witness", record.path == "eager", is_public

    best_last = sorted(records, key=plainness)
    best = {n: r for r in best_last for n in r.defects if n in wanted or "all" in wanted}
    return {record: name for name, record in best.items()}


def _names(text: str) -> list[str]:
    return [name.rpartition(".")[2] for name in split_names(text)]


def _op_names(record: Record) -> set[str]:
    return {record.op.rpartition(".")[2], record.kernel} - {""}


def _is_chosen(record: Record, options: Namespace) -> bool:
    return (
        record.status in WRONG
        and not (options.no_known and record.status == "known")
        and (not options.gating or record.is_gating_failure)
        and (not options.op or not _op_names(record).isdisjoint(options.op))
        and (not options.path or record.path in options.path)
        and (not options.check or record.check in options.check)
        and _is_chosen_test(record.test, options)
    )


def _require_known_names(options: Namespace, results: Results) -> None:
    # A slip of the pen must not look like a run without failures.
    ops = set().union(*map(_op_names, results.records))
    for name in sorted(set(options.op or ()) - ops):
        raise BadUsage(f"--op: in these results {no_such_operator(name, ops)}")
    for field in ("path", "check"):
        present = sorted({getattr(record, field) for record in results.records})
        for name in sorted(set(getattr(options, field) or ()) - set(present)):
            raise BadUsage(f"--{field}: these results have no {name!r}, only {', '.join(present)}")
    met = {"all", *(name for record in results.records for name in record.defects)}
    for name in sorted(set(options.defect or ()) - met):
        near = similar_names(name, met)
        raise BadUsage(f"--defect: no check of these results has met {name!r}.{near}")
    for text in options.test or ():
        if not any(text in each.test for each in results.tests):
            raise BadUsage(f"--test: no test of these results has {text!r} in its id")


def _outside_any_check(options: Namespace, results: Results) -> Iterator[str]:
    if options.op or options.path or options.check or options.defect:
        return
    for each in results.failures_outside_checks():
        if each.has_failed and _is_chosen_test(each.test, options):
            yield f"{each.test} {each.outcome} outside any check, and has no script: {each.reason}"


def _is_chosen_test(test: str, options: Namespace) -> bool:
    return not options.test or any(text in test for text in options.test)


def _describe(written: Written) -> str:
    record = written.record
    what = f"{record.test}: {record.check}{record.variant_suffix} on {record.path}"
    trouble = f": {first_line(written.trouble)}" if written.trouble else ""
    return f"{written.script or 'no script'}: {what}{trouble}"
