"""Reading results files."""

import codecs
from collections.abc import Iterator, Sequence
from pathlib import Path
from sys import intern
from typing import Any

import msgspec
from packaging.version import InvalidVersion, Version

from optest.errors import BadFile
from optest.records import MARKS, Record
from optest.report.lines import FORMAT, Collected, End, Line, Run, Tested
from optest.report.results import Results, Shard
from optest.report.writing import files_beside

MAX_FILE_BYTES = 2 * 2**30
MAX_LINE_BYTES = 64 * 2**20

_decode = msgspec.json.Decoder(Line).decode
_MALFORMED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def read_results(paths: Sequence[Path]) -> Results:
    """A folder stands for the `.jsonl` files in it."""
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
    for number, text in lines:
        try:
            _add(shard, _decode(text))
        except (*_MALFORMED, ValueError) as error:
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
                if not text.isspace():
                    yield number, text
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}") from None


def _read_run(text: bytes, where: str) -> Run:
    foreign = f'{where}: not a results file, which is UTF-8 JSON Lines with a "run" line first'
    try:
        fields = msgspec.json.decode(text.removeprefix(codecs.BOM_UTF8), type=dict[str, Any])
    except _MALFORMED as error:
        raise BadFile(f"{foreign} ({error})") from None
    if fields.get("type") != "run" or type(fields.get("format")) is not int:
        raise BadFile(foreign)
    if not 1 <= fields["format"] <= FORMAT:
        raise BadFile(
            f"{where}: the file has format {fields['format']}, and this optest reads only "
            f"formats 1 to {FORMAT}. Upgrade optest"
        )
    try:
        run = msgspec.convert(fields, Run)
        Version(run.paddle)
    except (msgspec.ValidationError, InvalidVersion) as error:
        raise BadFile(f"{where}: {error}") from None
    return _run_of_format_1(run) if run.format == 1 else run


def _run_of_format_1(run: Run) -> Run:
    """It has these two only among the options."""
    compat, strict = (f"--optest-{name}" in run.options for name in ("compat", "strict"))
    return msgspec.structs.replace(run, compat=compat, strict=strict)


def _record_of_format_1(record: Record) -> Record:
    """It has a record's mark as the start of its reason, and no `problems`."""
    mark, _, reason = record.reason.partition(": ")
    return record.replace(reason=reason, **{mark: True}) if mark in MARKS else record


def _add(shard: Shard, line: Line) -> None:
    if isinstance(line, Run):
        raise ValueError(
            "another run starts here. Keep each run in its own file, and name them all"
        )
    if shard.end is not None:
        raise ValueError('this line comes after the "end" line')
    if isinstance(line, Record):
        record = _record_of_format_1(line) if shard.run.format == 1 else line
        shard.records.append(_sharing_text(record))
    elif isinstance(line, Tested):
        shard.tests.append(line)
    elif isinstance(line, Collected):
        shard.collected = line
    elif isinstance(line, End):
        shard.end = line


def _sharing_text(record: Record) -> Record:
    """A million records repeat a few thousand strings."""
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
    )
