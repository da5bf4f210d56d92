"""Choose the operators for a range of a checkout's history, or for some of its files."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from optest.affected import git
from optest.affected.areas import Area, area_of
from optest.affected.cases import suite_cases
from optest.affected.operators import Operators
from optest.affected.parts import CannotTell, differing
from optest.affected.search import Named, Reached, Search, names_of, start_at, widened
from optest.affected.sources import Sources
from optest.errors import BadUsage

MAX_FILES = 500  # that are followed one by one


@dataclass
class Choice:
    """Each chosen name has the chain of dependencies that leads to it from the change."""

    chains: Mapping[str, Sequence[str]]
    why_everything: CannotTell | None = None
    not_run: Sequence[str] = field(default_factory=list)  # the changed files that no case runs


def choose(root: Path, since: str | None, given: Sequence[Path] = ()) -> Choice:
    operators, sources = Operators(root), Sources(root)
    search = Search(sources, operators)
    try:
        commit = "" if since is None else git.fork_point(root, since)
        files = git.changed_files(root, commit) if commit else list(_files_named(root, given))
        relevant = _relevant(files)
        starts = {file: _starts(file, commit, sources) for file in relevant}
        search.follow(each for its in starts.values() for each in its)
        for file, its in starts.items():
            _widen_if_fruitless(file, [each for each in its if its[each]], search)
    except CannotTell as error:
        return Choice(dict.fromkeys(_everything(operators, sources), ()), error)
    not_run = [file for file in files if file not in starts]
    return Choice(dict(sorted(search.choices().items())), None, not_run)


def _everything(operators: Operators, sources: Sources) -> list[str]:
    """An operator may lack a YAML entry, a kernel or a case."""
    registered = filter(None, map(operators.own_kernel, sources.registered_kernels()))
    of_cases = (name for case in suite_cases() for name in names_of(case, operators))
    return sorted({*operators.kernels, *registered, *of_cases})


def _relevant(files: Sequence[str]) -> list[str]:
    relevant = [file for file in files if area_of(file) is not Area.NOT_RUN]
    if unknown := [file for file in relevant if area_of(file) is Area.OTHER]:
        raise CannotTell(f"optest cannot follow what depends on {unknown[0]}")
    if len(relevant) > MAX_FILES:
        raise CannotTell(f"more than {MAX_FILES} source files have changed")
    return relevant


def _starts(file: str, commit: str, sources: Sources) -> dict[Reached, bool]:
    """Where the search starts in a changed file, and whether that place must have a user."""
    if commit:
        old = sources.parts_in(file, git.content_at(sources.root, commit, file))
        gone, new = differing(old, sources.parts(file))
        names = {part.name for part in old}
        # C++ can pick a new overload or specialisation by itself, but Python has to name it.
        starts = {start_at(part): part.name in names or not file.endswith(".py") for part in new}
        if gone or new:
            return starts | {start_at(part): False for part in gone}
    # A change that lies in no part counts for the whole file, so that a misread one is not lost.
    return {Reached(Named("file", file)): bool(sources.parts(file))}


def _widen_if_fruitless(file: str, starts: Sequence[Reached], search: Search) -> None:
    """What seems to have no user may have one that we cannot see, such as a library's template."""
    for start in search.fruitless(starts)[:1]:
        search.follow(widened(file, search.sources), start)
        if search.fruitless([start]):
            raise CannotTell(f"optest has found no operator that uses {start.link}")


def _files_named(root: Path, given: Sequence[Path]) -> Iterator[str]:
    """A name is seen from the checkout, or else from here. A folder stands for its files."""
    top = root.resolve()
    for name in given:
        paths = [path.resolve() for path in (top / name, name) if path.exists()]
        if not paths:
            raise BadUsage(f"{root} has no file {name}. For a file that was deleted, use --since")
        if not (inside := [path for path in paths if path.is_relative_to(top)]):
            raise BadUsage(f"{name} is not in the checkout {root}")
        below = (Path(folder, each) for folder, _, names in os.walk(inside[0]) for each in names)
        for path in sorted(below) if inside[0].is_dir() else inside[:1]:
            yield path.relative_to(top).as_posix()
