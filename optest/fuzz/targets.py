"""The specifications to fuzz, and the settings to fuzz them with."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from optest.defects import read_lists
from optest.defects.known import Rule
from optest.errors import BadUsage, CaseError, hint, no_such_operator
from optest.fuzz.programs.drawing import can_be_drawn
from optest.fuzz.programs.search import TEST, ProgramRound
from optest.fuzz.programs.vocabulary import Vocabulary
from optest.fuzz.search import PATIENCE, Round
from optest.names import bare_name
from optest.programs.running import isolated
from optest.runtime.places import place_name
from optest.sandbox import Died
from optest.settings import Settings
from optest.spec.registry import Entry, Registry
from optest.suite import shipped_lists, shipped_root

OWN_CASES = "cases"


@dataclass(frozen=True)
class Suite:
    targets: Mapping[str, Entry | Vocabulary]  # by id. A vocabulary is that of random programs
    others: int  # how many sweeps have no edges, and so are not fuzzed
    settings: Settings

    def share_of(self, case: str) -> int:
        """Of the time. The programs get as much as all the sweeps beside them."""
        return max(len(self.targets) - 1, 1) if case == TEST else 1

    def round_of(self, case: str, found: Sequence[Rule], seed: int) -> Round | ProgramRound:
        if isinstance(target := self.targets[case], Vocabulary):
            return ProgramRound(target, self.settings, found, seed)
        return Round(target, self.settings, found, seed)


def collect(
    cases: Sequence[str], operators: Sequence[str], lists: Path, settings: Settings
) -> Suite:
    """With no `cases`, the user's own come first. The package's serve where there are none."""
    places = cases or [OWN_CASES] * os.path.isdir(OWN_CASES)
    entries = []
    for names in [[name] for name in operators] or [[]]:
        if not (found := _entries(places, names, or_shipped=not cases)) and names:
            known = {n for each in _entries(places, [], not cases) for n in each.spec.names}
            raise BadUsage(f"among the sweeps, {no_such_operator(names[0], known)}")
        entries += found
    if not (targets := {each.spec.id: each for each in entries if each.spec.edges}):
        raise BadUsage("there is nothing to fuzz: it takes an OpSweep that has edges")
    beneath = shipped_lists() if any(each.is_shipped for each in entries) else None
    others = sum(not each.spec.edges for each in entries)
    return Suite(targets, others, _completed(settings, lists, beneath))


def collect_for_programs(
    cases: Sequence[str], operators: Sequence[str], lists: Path, settings: Settings
) -> Suite:
    """The user's own cases add to the package's. The `operators` are drawn more often.

    A program holds only the operators that a function stands for. So the user's functions are
    also fuzzed alone, or they would never meet their references.
    """
    places = cases or [OWN_CASES] * os.path.isdir(OWN_CASES)
    asked = tuple(map(bare_name, operators))
    vocabulary = Vocabulary(tuple(str(_file_of(each)) for each in places), asked)
    known = {name for each in vocabulary.specifications for name in each.names}
    for name in asked:
        if name not in known:
            raise BadUsage(f"among the steps of programs, {no_such_operator(name, known)}")
        with suppress(Died):  # a crash is for the search to report
            if not isolated(partial(can_be_drawn, vocabulary, name), settings.timeout * PATIENCE):
                raise BadUsage(f"no call of {name} can be built in PIR as a step of a program")
    own = (each for each in _entries(places, [], or_shipped=False) if not each.is_shipped)
    functions = {each.spec.id: each for each in own if each.spec.api and each.spec.edges}
    return Suite({TEST: vocabulary, **functions}, 0, _completed(settings, lists, shipped_lists()))


def _completed(settings: Settings, lists: Path, beneath: Path | None) -> Settings:
    try:
        return replace(settings, lists=read_lists(lists, beneath), place=place_name(settings.place))
    except CaseError as error:
        raise BadUsage(f"--place: {error}") from None


def _entries(places: Sequence[str], names: Sequence[str], or_shipped: bool) -> list[Entry]:
    found = [each for place in places for each in _entries_at(place, names)]
    return found or (Registry().entries(*names) if or_shipped else [])


def _entries_at(place: str, names: Sequence[str]) -> list[Entry]:
    """A place is a folder, a file, or `file::Class`."""
    entries, cls = (
        Registry(_file_of(place), shipped=False).entries(*names),
        place.partition("::")[2],
    )
    found = [each for each in entries if cls in ("", each.name)]
    if cls and not (found or names):
        raise BadUsage(f"{place} is no sweep. {hint(cls, [each.name for each in entries])}")
    return found


def _file_of(place: str) -> Path:
    """The suite's own files are found from any folder."""
    path = Path(place.partition("::")[0])
    return shipped_root() / path if not path.exists() and (shipped_root() / path).exists() else path
