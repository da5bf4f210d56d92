"""Run the drafts of a script, each in a process of its own, and choose among them."""

import os
import runpy
import sys
import tempfile
import threading
import traceback
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

import numpy as np

from optest.dtypes import Array
from optest.sandbox import Died, Move, Sandbox

WRONG_SIGN, CRASH_SIGN = "The defect is there.", "The process dies, so the defect is there."
POISON = """import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB
"""
SECONDS = 600  # for one script. One that watches a crash has a limit of its own
_of_this_thread = threading.local()


@dataclass(frozen=True)
class Draft:
    """A script that may show a failure."""

    text: str
    arrays: Mapping[str, Array]  # for the file beside it
    signs: Sequence[str]  # what it prints if it shows the failure
    prints_values: bool  # then two drafts show the same failure only if they print the same

    def poisoned(self) -> "Draft":
        return replace(self, text=self.text.replace("\nimport paddle\n", f"\n{POISON}", 1))

    def write(self, path: Path) -> None:
        path.write_text(self.text, encoding="utf-8")
        path.with_suffix(".npz").unlink(missing_ok=True)
        if self.arrays:
            np.savez_compressed(path.with_suffix(".npz"), allow_pickle=False, **self.arrays)


@dataclass(frozen=True)
class Trial:
    """How a run of a script has ended."""

    status: int
    printed: str
    errors: str

    def shows(self, draft: Draft) -> bool:
        printed = " ".join(self.printed.split())
        return self.status == 1 and all(sign in printed for sign in draft.signs)

    @property
    def last_words(self) -> str:
        text = self.printed if self.status == 0 else self.errors or self.printed
        return f"exit status {self.status}: {text.strip().rpartition(chr(10))[2]}"


def best_of(drafts: Sequence[Draft], varies: bool) -> tuple[Draft, str]:
    """The simplest draft that shows the failure. If none does, the exact one and the reason."""
    poisoned = [draft.poisoned() for draft in drafts]
    first, second = (poisoned, drafts) if varies else (drafts, poisoned)
    best, trouble = _simplest(first)
    if trouble and not (other := _simplest(second))[1]:
        return other
    return best, trouble


def _simplest(drafts: Sequence[Draft]) -> tuple[Draft, str]:
    """The first that shows what the last does."""
    *others, exact = drafts
    reference = try_draft(exact)
    is_shown = reference.shows(exact)
    for draft in others if is_shown or not exact.prints_values else ():
        trial = try_draft(draft)
        if trial.shows(draft) and (trial.printed == reference.printed or not exact.prints_values):
            return draft, ""
    return exact, "" if is_shown else reference.last_words


def try_draft(draft: Draft) -> Trial:
    with tempfile.TemporaryDirectory(prefix="optest-") as folder:
        draft.write(script := Path(folder, "draft.py"))
        return try_script(script)


def try_script(script: Path) -> Trial:
    """Run it in a fork of a process that has imported Paddle, and has done nothing else."""
    if not hasattr(_of_this_thread, "sandbox"):
        _of_this_thread.sandbox = Sandbox(_run_in_a_fork, is_fresh=True)
    with tempfile.TemporaryDirectory(prefix="optest-") as folder:
        streams = [Path(folder, name) for name in ("printed", "errors")]
        status = _of_this_thread.sandbox.run((script.absolute(), streams))
        return Trial(status, *(each.read_text("utf-8", "replace") for each in streams))


def _run_in_a_fork(task: tuple[Path, Sequence[Path]], _: Move) -> int:
    import_module("optest.runtime")
    with closing(Sandbox(_run)) as fork:
        try:
            return fork.run(task, SECONDS)
        except Died as death:
            return death.status


def _run(task: tuple[Path, Sequence[Path]], _: Move) -> int:
    script, streams = task
    for descriptor, path in enumerate(streams, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    sys.argv = [str(script)]
    try:
        runpy.run_path(str(script), run_name="__main__")
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0
