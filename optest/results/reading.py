"""Reading results files."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from sys import intern

import msgspec
from packaging.version import Version

from optest.errors import BadFile, quoted
from optest.records import MARKS, UNSTATED, Problem, Record
from optest.results.lines import FORMAT, Collected, End, Line, Run, Tested
from optest.results.results import Results, Shard
from optest.results.writing import files_beside
from optest.summaries import CallSummary
from optest.versions import require_short

MAX_FILE_BYTES = 2 * 2**30
MAX_LINE_BYTES = 64 * 2**20
MAX_LINE_VALUES = 4_000_000  # a small value takes many times the memory of its text
MAX_NAME = 1_000  # of an operator, a path and so on, which a report repeats in many cells

_decode = msgspec.json.Decoder(Line).decode
_KNOWN_CRASH = re.compile("^(not run, as it has crashed|crashed: )", re.M)
_MALFORMED = (msgspec.DecodeError, ValueError, RecursionError)


class _Heading(msgspec.Struct):
    """What the first line has in every format. Its other fields are skipped, and never built."""

    type: str = ""
    format: int | None = None


def read_results(paths: Sequence[Path]) -> Results:
    """Read the shards of one run. A folder stands for the `.jsonl` files in it."""
    files = {file.resolve(): file for path in paths for file in _files(path)}
    shards = [_read_shard(file) for file in files.values()]
    for shard in shards[1:]:
        if (shard.build, shard.built_in) != (shards[0].build, shards[0].built_in):
            other = shards[0].build if shard.build != shards[0].build else "other kernels"
            raise BadFile(
                f"{shard.path}:1: made with {shard.build}, but {shards[0].path} with {other}. "
                "Such files do not merge; `optest diff` compares them"
            )
    return Results(shards)


def _files(path: Path) -> list[Path]:
    files = sorted(path.rglob("*.jsonl")) if path.is_dir() else [path, *files_beside(path)]
    if not files:
        raise BadFile(f"{path}: there is no .jsonl file in this folder")
    return files


def _read_shard(path: Path) -> Shard:
    lines = _numbered_lines(path)
    number, text = next(lines, (1, b""))
    shard = Shard(path, _read_run(text, f"{path}:{number}"), written=path.stat().st_mtime)
    call = ""
    for number, text in lines:
        try:
            line = _decode(text)
            if isinstance(line, CallSummary):
                call = "" if line == CallSummary() else line.as_text()
            else:
                _add(shard, line, call)
        except _MALFORMED as error:
            if text.endswith(b"\n"):
                raise BadFile(f"{path}:{number}: {error}") from None
            if shard.run.finished:
                raise BadFile(f"{path}:{number}: the file is cut off inside this line") from None
    shard.last_line = number
    found = len(shard.records) + len(shard.tests)
    if shard.end is None and shard.run.finished:
        raise BadFile(f"{path}:{number}: the file is cut off after this line")
    if shard.end and (shard.end.lines != found or not shard.collected):
        raise BadFile(f"{path}:{number}: lines were added or removed since the run wrote the file")
    return shard


def _numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadFile(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**30} GB")
        with path.open("rb") as file:
            for number, text in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
                if len(text) == MAX_LINE_BYTES:
                    limit = f"{MAX_LINE_BYTES // 2**20} MB"
                    raise BadFile(f"{path}:{number}: the line is over the limit of {limit}")
                if len(text) > MAX_LINE_VALUES and text.count(b",") > MAX_LINE_VALUES:
                    limit = f"{MAX_LINE_VALUES:,} values"
                    raise BadFile(f"{path}:{number}: the line is over the limit of {limit}")
                if not text.isspace():
                    yield number, text
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}") from None


def _read_run(text: bytes, where: str) -> Run:
    foreign = f'{where}: not a results file, which is UTF-8 JSON Lines with a "run" line first'
    text = text.removeprefix(codecs.BOM_UTF8)
    try:
        heading = msgspec.json.decode(text, type=_Heading)
    except _MALFORMED as error:
        raise BadFile(f"{foreign} ({error})") from None
    if heading.type != "run" or heading.format is None:
        raise BadFile(foreign)
    if not 1 <= heading.format <= FORMAT:
        raise BadFile(
            f"{where}: the file has format {heading.format}, and this optest reads only "
            f"formats 1 to {FORMAT}. Upgrade optest"
        )
    try:
        run = msgspec.json.decode(text, type=Run)
        Version(require_short(run.paddle))
        _require_names([run.place, *run.inventory, *run.cpu_only])
    except _MALFORMED as error:
        raise BadFile(f"{where}: {error}") from None
    return _upgraded_run(run)


def _upgraded_run(run: Run) -> Run:
    """The first line of an older format, as it would be written today."""
    changes: dict[str, object] = {}
    if "--optest-grad=exhaustive" in run.options:
        changes["exhaustive"] = True
    if (run.format, run.optest) == (2, "0.1.0"):  # that release did not raise its number
        changes["optest"] = "0.2.0"
    if run.format == 1:
        changes |= {name: f"--optest-{name}" in run.options for name in ("compat", "strict")}
    return msgspec.structs.replace(run, **changes)


def _upgraded_record(record: Record) -> Record:
    """Convert a record of format 1, which says only in its reason how it has failed."""
    mark, _, reason = record.reason.partition(": ")
    record = record.replace(reason=reason, **{mark: True}) if mark in MARKS else record
    is_known_crash = record.status == "known" and _KNOWN_CRASH.search(record.reason)
    if (record.status == "failed" or record.fails_as_listed) and not is_known_crash:
        return record.replace(problems=(Problem(UNSTATED, detail=record.reason),))
    return record


def _add(shard: Shard, line: Line, call: str) -> None:
    if isinstance(line, Run):
        raise ValueError(
            "another run starts here. Keep each run in its own file, and name them all"
        )
    if shard.end is not None:
        raise ValueError('this line comes after the "end" line')
    if isinstance(line, Record):
        _require_names((line.op, line.kernel, line.check, line.path, line.place, line.dtype))
        record = _upgraded_record(line) if shard.run.format == 1 else line
        shard.records.append(_sharing_text(record, call))
    elif isinstance(line, Tested):
        shard.tests.append(line)
    elif isinstance(line, Collected):
        shard.collected = line
    elif isinstance(line, End):
        shard.end = line


def _require_names(names: Iterable[str]) -> None:
    if len(longest := max(names, key=len)) > MAX_NAME:
        raise ValueError(f"the name {quoted(longest)} is over the limit of {MAX_NAME:,} characters")


def _sharing_text(record: Record, call: str) -> Record:
    """Save memory: a million records repeat a few thousand strings."""
    return record.replace(
        test=intern(record.test),
        op=intern(record.op),
        kernel=intern(record.kernel),
        check=intern(record.check),
        path=intern(record.path),
        place=intern(record.place),
        dtype=intern(record.dtype),
        variant=intern(record.variant),
        reason=intern(record.reason),
        call=call,
    )
