"""Run the drafts of a script, each in a process of its own, and choose among them."""

import os
import pickle
import runpy
import sys
import tempfile
import threading
import traceback
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

import numpy as np

from optest.dtypes import Array
from optest.sandbox import Died, Move, Sandbox

# How a script can end. Any other exception goes by the name of its class.
FAILED_COMPARISON, DEATH = "its comparison fails", "the process dies"
POISON = """import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB
"""
WATCHER = """import subprocess
import sys

if sys.argv[1:] != ["child"]:  # Paddle ends the process with status 0, so another one watches
    status = subprocess.run([sys.executable, __file__, "child"]).returncode
    sys.exit(0 if status == 80 else 1)
"""
SECONDS = 600  # for one script. That of a crash has a limit of its own
_of_this_thread = threading.local()


@dataclass(frozen=True)
class Draft:
    """A script that may show a failure."""

    text: str
    arrays: Mapping[str, Array]  # for the file beside it
    endings: Sequence[str]  # it shows the failure if it ends in one of these ways
    words: Sequence[str] = ()  # and its error has all of these

    @property
    def compares(self) -> bool:
        """Then two drafts show the same failure only if their errors are the same."""
        return [*self.endings] == [FAILED_COMPARISON]

    def poisoned(self) -> "Draft":
        return replace(self, text=self.text.replace("\nimport paddle\n", f"\n{POISON}", 1))

    def watched(self) -> "Draft":
        text = self.text.replace("\nimport paddle\n", f"\n{WATCHER}\nimport paddle\n", 1)
        return replace(self, text=f"{text}sys.exit(80)\n")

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
    error: str  # the exception that has ended it, led by its kind

    def shows(self, draft: Draft) -> bool:
        ending = self.error.partition(":")[0] or DEATH
        has_words = all(word in self.error for word in draft.words)
        return self.status != 0 and ending in draft.endings and has_words

    @property
    def last_words(self) -> str:
        return " ".join(f"exit status {self.status}{': ' * bool(self.error)}{self.error}".split())


def read_drafts(file: Path) -> Sequence[Draft] | str:
    """The drafts of a failure, or why it has none. It is empty if the failure has not come."""
    return pickle.loads(file.read_bytes()) if file.exists() else ""


def best_of(drafts: Sequence[Draft], varies: bool) -> tuple[Draft, str]:
    """The simplest draft that shows the failure. If none does, the exact one and the reason."""
    poisoned = [draft.poisoned() for draft in drafts]
    first, second = (poisoned, drafts) if varies else (drafts, poisoned)
    best, trial = _simplest(first)
    if trial.shows(best):
        return best, ""
    may_exit_with_0 = DEATH in best.endings and trial.status == 0
    for others in [second, *[[drafts[-1].watched()]] * may_exit_with_0]:
        other, its_trial = _simplest(others)
        if its_trial.shows(other):
            return other, ""
    return best, trial.last_words


def _simplest(drafts: Sequence[Draft]) -> tuple[Draft, Trial]:
    """The first that shows what the last does."""
    *others, exact = drafts
    reference = try_draft(exact) if exact.compares else None
    for draft in others if reference is None or reference.shows(exact) else ():
        trial = try_draft(draft)
        if trial.shows(draft) and (reference is None or trial.error == reference.error):
            return draft, trial
    return exact, reference or try_draft(exact)


def try_draft(draft: Draft) -> Trial:
    with tempfile.TemporaryDirectory(prefix="optest-") as folder:
        draft.write(script := Path(folder, "draft.py"))
        return try_script(script)


def try_script(script: Path) -> Trial:
    """Run it in a fork of a process that has imported Paddle, and has done nothing else."""
    if not hasattr(_of_this_thread, "sandbox"):
        _of_this_thread.sandbox = Sandbox(_run_in_a_fork, is_fresh=True)
    with tempfile.TemporaryDirectory(prefix="optest-") as folder:
        streams = [Path(folder, name) for name in ("printed", "error")]
        for each in streams:
            each.touch()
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
    script, (printed, raised) = task
    for descriptor in (1, 2):
        os.dup2(os.open(printed, os.O_WRONLY | os.O_APPEND), descriptor)
    sys.argv = [str(script)]
    warnings.simplefilter("ignore")  # or the sandbox would hand them to the command's user
    try:
        runpy.run_path(str(script), run_name="__main__")
    except Exception as error:
        traceback.print_exc()
        raised.write_text(f"{_kind_of(error, script)}: {error}", "utf-8", "replace")
        return 1
    finally:
        sys.stdout.flush()
    return 0


def _kind_of(error: Exception, script: Path) -> str:
    """Paddle makes assertions too."""
    file = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
    is_the_scripts = file == script or "testing" in file.parts[-3:] or "unittest" in file.parts[-2:]
    is_comparison = isinstance(error, AssertionError) and is_the_scripts
    return FAILED_COMPARISON if is_comparison else type(error).__name__
