"""The known defects as people ask for them: by operator, name and version, the worst first."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from optest.defects import Lists
from optest.defects.combinations import pattern
from optest.defects.entries import as_tuple
from optest.defects.files import read_text
from optest.defects.known import REACHES, Defect, Rule
from optest.defects.symptom import CRASHED, STRAY_MEMORY
from optest.names import bare_name, loose
from optest.renamed import RENAMED
from optest.versions import is_in_range

SCRIPTS = "reproducers"  # a folder beside the lists, with a script for each defect
# What a kind of failure does to a user, the worst first. Nobody notices a wrong result.
EFFECTS = {
    "wrong result": ("values", "mutated input", "tie", "checker", "random", "shape", "dtype"),
    "stray memory": (STRAY_MEMORY,),
    "crash": (CRASHED,),
    "error": ("raised",),
    "no error": ("accepted",),
}
_UNUSUAL = re.compile(r"\b(?:empty|nan|inf|finite|negative_zero|largest|smallest|ndim == 0)\b")
_NOT_EMPTY = re.compile(r"not \S+\.empty")
_SCOPE = {"variant": "variant", "paths": "on", "dtype": "in", "edge": "items", "test": "in"}
_SCOPE |= {"place": "place", "cpu_has": "processor with", "cpu_lacks": "processor without"}
RELEASES = ("2.6.2", "3.0.0", "3.1.1", "3.2.2", "3.3.1")  # on which the rules have been checked


@dataclass(frozen=True)
class Listed:
    """A defect, with those of its rules that were asked for."""

    defect: Defect
    rules: Sequence[Rule]

    @property
    def operators(self) -> list[str]:
        """By their modern names."""
        return sorted({modern_name(op) for rule in self.rules for op in _operators(rule)})

    @property
    def versions(self) -> list[str]:
        """The releases that have it. For a rule about other versions, its range."""
        ranges = {rule.paddle for rule in self.rules}
        others = (each for each in ranges if not any(is_in_range(v, each) for v in RELEASES))
        return [v for v in RELEASES if self.in_version(v).rules] + sorted(others)

    @property
    def effect(self) -> str:
        kinds = {kind for rule in self.rules for kind in as_tuple(rule.symptom.kind)}
        return next((name for name, its in EFFECTS.items() if kinds.intersection(its)), "other")

    @property
    def rank(self) -> tuple[bool, int, bool, int, str]:
        reach = (*REACHES, "").index(self.defect.reach)
        effect, is_rare = [*EFFECTS, "other"].index(self.effect), all(map(_is_rare, self.rules))
        return not self.defect.serious, reach, is_rare, effect, self.defect.label

    def in_version(self, paddle: str) -> "Listed":
        return self._with(rule for rule in self.rules if is_in_range(paddle, rule.paddle))

    def about(self, operators: Iterable[str]) -> "Listed":
        """Each rule keeps only the operators that have one of these names."""
        wanted = set(map(loose, operators))

        def named(rule: Rule) -> tuple[str, ...]:
            return tuple(op for op in _operators(rule) if not wanted.isdisjoint(_spellings(op)))

        kept = (rule for rule in self.rules if named(rule))
        return self._with(r if r.calls else msgspec.structs.replace(r, op=named(r)) for r in kept)

    def script(self, folders: Sequence[Path]) -> str:
        """From the first of the lists folders that has one."""
        is_a_file_name = re.fullmatch(r"[\w-]{1,200}", self.defect.name)
        files = (
            folder.resolve().with_name(SCRIPTS) / f"{self.defect.name}.py" for folder in folders
        )
        return next((read_text(file) for file in files if is_a_file_name and file.is_file()), "")

    def _with(self, rules: Iterable[Rule]) -> "Listed":
        return replace(self, rules=list(rules))


def _operators(rule: Rule) -> list[str]:
    return (pattern(rule.calls).operators if rule.calls else []) or rule.ops


def _is_rare(rule: Rule) -> bool:
    """It needs an invalid or an extreme input, or costs only some digits."""
    is_unusual = _UNUSUAL.search(_NOT_EMPTY.sub("", rule.when or ""))
    return bool(is_unusual or rule.check == "refusal" or rule.symptom.max_error)


def worst_first(found: Iterable[Listed]) -> list[Listed]:
    return sorted((each for each in found if each.rules), key=lambda each: each.rank)


def search(lists: Lists, term: str = "") -> Iterator[Listed]:
    """The defect of that name, or else those of that operator, or else those that say that text."""
    every = [Listed(defect, rules) for defect, rules in lists.defects.items()]
    named = [each for each in every if not term or each.defect.name == term]
    operator = modern_name(bare_name(term))
    of_the_operator = [] if named else worst_first(each.about([operator]) for each in every)
    yield from named or of_the_operator or (each for each in every if _says(each, term))


def only_in(found: Iterable[Listed], paddle: str, other: str) -> list[Listed]:
    """The defects that the one version has, of the operators in which the other lacks them."""

    def rest(listed: Listed) -> Listed:
        here, there = listed.in_version(paddle), listed.in_version(other)
        return here.about({*here.operators} - {*there.operators})

    return worst_first(map(rest, found))


def keys_of(rule: Rule) -> dict[str, Any]:
    """As a list states the rule."""
    fields = (
        f for f in msgspec.structs.fields(rule) if f.name not in ("symptom", "defect", "origin")
    )
    given = {f.name: getattr(rule, f.name) for f in fields if getattr(rule, f.name) != f.default}
    return given | rule.symptom.keys


def in_words(rule: Rule) -> str:
    """The trigger: which calls meet the rule, and how they fail."""
    keys = keys_of(rule)
    scope = [
        f"{word} {_joined(keys[key])}" for key, word in _SCOPE.items() if any(keys.get(key, ()))
    ]
    scope += [f"Paddle {rule.paddle}"] * bool(rule.paddle)
    scope += [f"right without {_joined(rule.cured_by)}"] * bool(rule.cured_by)
    noun, pattern = ("program", f" with `{rule.calls}`") if rule.calls else ("call", "")
    calls = f"some {noun}s" if rule.sometimes else f"every {noun}"
    calls += pattern + f" where {rule.when}" * bool(rule.when)
    how = "; ".join(f"{key} {_joined(value)}" for key, value in rule.symptom.keys.items())
    ops = ", ".join(dict.fromkeys(map(modern_name, rule.ops)))
    what = calls if rule.calls else f"{ops}: {calls}"
    where = f" ({'; '.join(scope)})" * bool(scope)
    chance = ", in some runs" * rule.varies
    return (
        f"{what}. The {_joined(rule.check)} check fails{where}{chance}: {how.removeprefix('kind ')}"
    )


def _joined(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def modern_name(op: str) -> str:
    """A name that is also a modern one, such as `matmul`, means that in a list."""
    return op if op in RENAMED.values() else RENAMED.get(op, op.removeprefix("api."))


def _spellings(op: str) -> set[str]:
    return {loose(op), loose(modern_name(op))}


def _says(listed: Listed, text: str) -> bool:
    errors = (each for rule in listed.rules for each in as_tuple(rule.symptom.error))
    words = listed.defect.name, listed.defect.reason, *errors
    return any(text.lower() in each.lower() for each in words)
