"""Run the failing tests again, as their run did, and keep the best script of each failure."""

import hashlib
import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from optest.errors import BadFile
from optest.plugin.shipped import pytest_arguments
from optest.records import Record, file_of
from optest.repro.trial import Draft, best_of, read_drafts
from optest.results.lines import Run
from optest.results.text import first_line

OPTION, WANTED = "--optest-capture", "wanted"
TESTS_FOR_A_WORKER = 50
MAX_THREADS = 8  # each has a Paddle of its own
_PYTEST_RAN = (0, 1, 5)  # passed, failed, or had no test


@dataclass(frozen=True)
class Written:
    """What has become of one failure."""

    record: Record
    script: Path | None
    trouble: str  # empty if the script has been run, and has shown the failure

    def __str__(self) -> str:
        """The line under a finding."""
        if self.script is None:
            return f"No script: {first_line(self.trouble)}"
        return f"Script: {self.script}" + f" ({self.trouble})" * bool(self.trouble)


def write_scripts(
    records: Sequence[Record],
    run: Run,
    rootdir: Path,
    folder: Path,
    simplify: bool = True,
    names: Mapping[Record, str] | None = None,
) -> Iterator[Written]:
    """Write a script for each record of one run. `simplify` makes them short, and is slower."""
    paths = script_paths(records, folder, names or {})
    with tempfile.TemporaryDirectory(prefix="optest-") as scratch:
        _capture(records, run, rootdir, Path(scratch), simplify)

        def choose(number: int) -> Written:
            record, files = records[number], drafts_files(Path(scratch), number)
            found = [*filter(None, map(read_drafts, files))] or [_not_seen(record, rootdir)]
            if not (tries := [each for each in found if not isinstance(each, str)]):
                return Written(record, None, str(found[-1]))
            for drafts in tries:
                draft, trouble = best_of(drafts if simplify else drafts[-1:], record.varies)
                if not trouble:
                    break
            return keep(draft, trouble, record, paths[number])

        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
        try:
            yield from pool.map(choose, range(len(records)))
        finally:
            pool.shutdown(cancel_futures=True)


def script_paths(
    records: Sequence[Record], folder: Path, names: Mapping[Record, str]
) -> list[Path]:
    given = (re.sub(r"[^\w-]+", "-", names.get(each, ""))[:200] for each in records)
    files = zip(given, _file_names(records), strict=True)
    return [folder / (f"{name}.py" if name else usual) for name, usual in files]


def keep(draft: Draft, trouble: str, record: Record, path: Path) -> Written:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write(path)
    except OSError as error:
        raise BadFile(f"cannot write {path}: {error.strerror}") from None
    return Written(record, path, trouble and f"it does not show it: {trouble}")


def drafts_files(folder: Path, number: int) -> tuple[Path, Path]:
    """For the failure once it is shrunk, and as it came."""
    return folder / f"{number}.shrunk", folder / f"{number}.drafts"


def _capture(
    records: Sequence[Record], run: Run, rootdir: Path, scratch: Path, shrinks: bool
) -> None:
    files = {_path_of(record, rootdir) for record in records}
    if not (present := sorted(str(file.absolute()) for file in files if file.is_file())):
        raise BadFile(f"there is no {min(files)}. Run this where pytest was run, or give --rootdir")
    (scratch / WANTED).write_bytes(pickle.dumps((list(records), shrinks)))
    tests = len({record.test for record in records})
    workers = min(os.cpu_count() or 1, 1 + tests // TESTS_FOR_A_WORKER)  # one outlives a crash
    # A results file is data. It may not make pytest load a plugin, or write anywhere.
    options = [each for each in run.options if each.startswith("--optest-")]
    if run.shipped:
        names = [Path(os.path.relpath(file, rootdir)).as_posix() for file in present]
        command = [sys.executable, "-m", "pytest", *pytest_arguments([*names, *options])]
    else:
        if any(each.startswith("--optest-lists=") for each in options):
            options.append(f"--optest-lists={_lists_of(run, rootdir)}")
        command = [sys.executable, "-m", "pytest", *present, *options, f"--rootdir={rootdir}"]
    command += ["-p", "optest.repro.capture", f"{OPTION}={scratch}", f"-n{workers}", "--maxfail=0"]
    command += [f"--optest-results={scratch / 'results'}", f"--override-ini=cache_dir={scratch}"]
    command += ["--continue-on-collection-errors", "--tb=short", "--quiet"]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if ran.returncode not in _PYTEST_RAN:
        said = (ran.stderr.strip() or ran.stdout.strip()).rpartition("\n")[2]
        raise BadFile(f"pytest could not run the tests again: {first_line(said)}")


def _lists_of(run: Run, rootdir: Path) -> Path:
    """The run's folder of lists. The run names it from where it was started, and not from here."""
    return rootdir.resolve() / os.path.relpath(run.lists or os.curdir, run.rootdir)


def _path_of(record: Record, rootdir: Path) -> Path:
    return rootdir / file_of(record.test)


def _not_seen(record: Record, rootdir: Path) -> str:
    if not (file := _path_of(record, rootdir)).is_file():
        return f"there is no {file}"
    return "it did not fail when its test was run again"


def _file_names(records: Sequence[Record]) -> Iterator[str]:
    """The scripts' names. A failure has the same one whichever others are chosen with it."""
    seen: Counter[str] = Counter()
    for record in records:
        words = record.op, record.check, record.variant, record.path, record.dtype
        stem = "-".join(re.sub(r"\W+", "_", each, flags=re.ASCII)[:40] for each in words if each)
        seen[key := repr((record.test, *words))] += 1
        yield f"{stem}-{hashlib.sha256(f'{key}{seen[key]}'.encode()).hexdigest()[:6]}.py"
