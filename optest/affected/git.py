"""Ask git what has changed in a checkout. Nothing is written."""

import os
import shutil
import subprocess
from pathlib import Path

from optest.affected.parts import CannotTell
from optest.errors import BadUsage, quoted

SOURCE_FOLDERS = ("paddle", "python")


def fork_point(root: Path, ref: str) -> str:
    """The last commit that HEAD shares with `ref`. What `ref` has gained since is no change."""
    if not shutil.which("git"):
        raise BadUsage("--since needs git on the PATH")
    if not _git(root, "ls-files", "paddle/phi/*/ops.yaml"):
        raise BadUsage(f"git does not track {root}. Name the changed files in the place of --since")
    try:
        found = _git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except BadUsage:
        advice = "Give only the start of the range" if ".." in ref else "Has it been fetched?"
        raise BadUsage(f"--since: {root} has no commit {quoted(ref)}. {advice}") from None
    try:
        return _git(root, "merge-base", found.decode().strip(), "HEAD").decode().strip()
    except BadUsage:
        raise CannotTell(f"HEAD and {ref} share no commit; the clone may be shallow") from None


def changed_files(root: Path, commit: str) -> list[str]:
    """Committed or not. A file that was renamed counts under both names."""
    options = ["-z", "--name-only", "--no-renames", "--relative"]
    options += ["--ignore-submodules=dirty"]  # the build patches the libraries in third_party/
    tracked = _names(root, "diff", *options, commit, "--")
    # Elsewhere, a file that git does not know is a log or a result, and no part of the build.
    new = _names(root, "ls-files", "-z", "--others", "--exclude-standard", *SOURCE_FOLDERS)
    return sorted({*tracked, *new})


def content_at(root: Path, commit: str, file: str) -> bytes:
    """Empty if the commit has no such file."""
    is_there = _git(root, "ls-tree", commit, "--", f":(literal){file}")
    return _git(root, "cat-file", "blob", f"{commit}:./{file}") if is_there else b""


def source_files(root: Path) -> list[str]:
    """A build writes generated code among the sources. Git, if it is there, tells them apart."""
    if (root / ".git").exists() and shutil.which("git"):
        return _names(root, "ls-files", "-z", "-co", "--exclude-standard", *SOURCE_FOLDERS)
    walks = (each for folder in SOURCE_FOLDERS for each in os.walk(root / folder))
    folders = ((Path(folder).relative_to(root).as_posix(), names) for folder, _, names in walks)
    return [f"{folder}/{name}" for folder, names in folders for name in names]


def _names(root: Path, *arguments: str) -> list[str]:
    return [os.fsdecode(name) for name in _git(root, *arguments).split(b"\0") if name]


def _git(root: Path, *arguments: str) -> bytes:
    command = ["git", "--no-optional-locks", "-C", str(root), *arguments]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        message = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise BadUsage(f"git cannot read {root}: {message}")
    return done.stdout
