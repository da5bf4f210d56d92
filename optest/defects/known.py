"""Failures that are expected: Paddle's defects, and its limitations."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

import msgspec
from packaging.specifiers import SpecifierSet

from optest.defects import conditions
from optest.defects.combinations import PROGRAM, pattern, statements
from optest.defects.entries import (
    ListEntry,
    Origin,
    Table,
    Text,
    as_tuple,
    convert,
    require_among,
    require_checks,
)
from optest.defects.symptom import CRASHED, KINDS, Symptom
from optest.engine.paths import path_names
from optest.errors import hint, quoted
from optest.inventory import ABILITIES, Platform
from optest.records import DTYPES, UNKNOWN_BATCH, UNKNOWN_SIZES, WRONG, Edge, Problem, Record
from optest.summaries import summary_in
from optest.versions import is_in_range, require_short

REACHES = ("public", "internal", "convention")
_WITNESS = re.compile(r"\s*(\w+\.)?\w+\(.*\)\s*", re.S)


class Witness(NamedTuple):
    label: str  # of its item
    text: str

    @property
    def sweep(self) -> str:
        """As `Class` or `module.Class`. A program has none."""
        return PROGRAM if _is_a_program(self.text) else self.text.partition("(")[0].strip()


class Defect(msgspec.Struct, frozen=True, kw_only=True):
    """One mistake of Paddle, or one limitation. Its rules say which calls meet it."""

    name: str = ""
    reason: Text
    reach: str = ""
    serious: bool = False  # it is shown before the others
    ends_program: bool = False  # a call meets it only if its results are those of the program
    workaround: str = ""
    issue: str = ""  # the address of the upstream issue
    witness: Text | tuple[Text, ...] = ()  # small calls that meet it: see `generate.witness`
    neighbour: Text | tuple[Text, ...] = ()  # and such calls that only just miss it
    # No keys of the file: the reader sets them.
    is_limitation: bool = False  # documented, or a clean refusal. It is no defect, and no coverage
    origin: Origin = Origin()

    def __post_init__(self) -> None:
        require_among("reach", self.reach or (), REACHES)
        if self.issue and not self.issue.startswith(("https://", "http://")):
            raise ValueError("issue must be a URL, which starts with https://")
        calls = *as_tuple(self.witness), *as_tuple(self.neighbour)
        for text in (t for t in calls if not (_is_a_program(t) or _WITNESS.fullmatch(t))):
            raise ValueError(f"the witness {quoted(text)} must look like TestRelu(X=(2, 3))")
        if calls and not self.name:
            raise ValueError("a witness needs a name, which its test gets")

    @property
    def label(self) -> str:
        return self.name or self.reason.strip().partition("\n")[0]

    @property
    def witnesses(self) -> list[Witness]:
        return _labelled(self.name, self.witness)

    @property
    def neighbours(self) -> list[Witness]:
        """The witnesses of where it ends. They run as the others do, and must pass."""
        return _labelled(f"{self.name}-neighbour", self.neighbour)


def _is_a_program(witness: str) -> bool:
    return bool(re.match(r"\s*\w+\s*=", witness) and statements(witness))


def _labelled(name: str, texts: str | tuple[str, ...]) -> list[Witness]:
    numbered = enumerate(as_tuple(texts), start=1)
    return [Witness(name if number == 1 else f"{name}-{number}", text) for number, text in numbered]


class Rule(ListEntry, frozen=True, kw_only=True):
    """Which checks meet a defect, and how they then fail. docs/lists.md explains the keys."""

    check: str | tuple[str, ...]
    calls: Text | None = None  # it is about the programs that hold this pattern
    cured_by: str | tuple[str, ...] = ()  # and that are right without one of these passes
    when: Text | None = None
    sometimes: bool = False  # it is only a necessary condition: some such calls are right
    varies: bool = False  # the very same call passes in some runs, so a pass proves nothing
    paths: str | tuple[str, ...] = ()
    dtype: str | tuple[str, ...] = ()
    variant: str | tuple[str, ...] | None = None
    edge: str | tuple[str, ...] = ()  # the kinds of a sweep's items
    depth: Literal["", "full"] = ""  # it is only about the items that the full depth adds
    paddle: str = ""  # a version range, such as ">=2.6,<3"
    cpu_has: str | tuple[str, ...] = ()  # the processor has all of these abilities
    cpu_lacks: str | tuple[str, ...] = ()  # and none of these
    # The reader makes these of the other keys.
    symptom: Symptom
    defect: Defect

    def __post_init__(self) -> None:
        super().__post_init__()
        require_checks(self.check)
        require_among("paths", self.paths, path_names())
        require_among("dtype", self.dtype, DTYPES)
        require_among("edge", self.edge, get_args(Edge))
        if self.paddle[:1].isdigit():
            raise ValueError(
                f'paddle must be a range, such as "==3.3.1", not {quoted(self.paddle)}'
            )
        SpecifierSet(require_short(self.paddle))
        for key in ("cpu_has", "cpu_lacks"):
            require_among(key, getattr(self, key), ABILITIES)
        for both in sorted(set(as_tuple(self.cpu_has)) & set(as_tuple(self.cpu_lacks))):
            raise ValueError(f"no processor both has and lacks {both}")
        if not self.check:
            raise ValueError("check must name a check")
        if self.when:
            conditions.LANGUAGE.parse(self.when)
        self._require_a_sound_pattern()
        if self.defect.reach == "convention" and self.symptom.is_stray_memory:
            raise ValueError("a use of stray memory is never a convention")
        if self.defect.is_limitation and self.symptom.may_crash:
            raise ValueError("a crash is a defect: it belongs in known_failures.toml")

    def _require_a_sound_pattern(self) -> None:
        if self.cured_by and not self.calls:
            raise ValueError("cured_by is about a program, so it needs calls")
        if self.calls and self.ops != [PROGRAM]:
            raise ValueError("calls names the operators, so leave op out")
        known = {*pattern(self.calls).variables, *conditions.OF_ANY_CALL} if self.calls else set()
        for name in conditions.LANGUAGE.names_in(self.when) if self.when and known else ():
            if name not in known:
                raise ValueError(f"when has {name!r}, and calls has not. {hint(name, known)}")

    @property
    def abilities(self) -> set[str]:
        """The abilities of the processor that the rule depends on."""
        return {*as_tuple(self.cpu_has), *as_tuple(self.cpu_lacks)}

    def is_for_platform(self, platform: Platform) -> bool:
        """Whether the version and the processor fit. A processor that is not known may."""
        has = set(as_tuple(self.cpu_has))
        is_for_cpu = platform.cpu is None or self.abilities.intersection(platform.cpu) == has
        return is_for_cpu and is_in_range(platform.paddle, self.paddle)

    def is_about_case(self, record: Record, platform: Platform) -> bool:
        """Whatever the check, the path and the condition are."""
        return (
            self.is_about(record)
            and (not self.dtype or record.dtype in as_tuple(self.dtype))
            and (not self.edge or record.edge in as_tuple(self.edge))
            and self.depth in ("", record.depth)
            and self.is_for_platform(platform)
        )

    def is_for(self, record: Record) -> bool:
        """Whether it selects this check of a case that it is about."""
        if not (is_named := self.names_the_check(record)) or not (self.when or self.calls):
            return is_named
        # Older results do not describe their calls. What their run has excused may have met it.
        return self.is_met_by(record) if record.call else record.fails_as_listed

    def is_met_by(self, record: Record) -> bool:
        """Whether the record's call meets the condition, or its program holds the pattern."""
        if not (self.calls and record.call):
            return conditions.holds(self.when or "True", record)
        program, passes = summary_in(record.call), {*as_tuple(self.cured_by)}
        if passes and record.status in WRONG and passes.isdisjoint(program.cured_by):
            return False
        found = (record.replace(call=m.as_text()) for m in pattern(self.calls).matches(program))
        return any(conditions.holds(self.when or "True", each) for each in found)

    def names_the_check(self, record: Record) -> bool:
        variants = {record.variant, *[UNKNOWN_SIZES] * (record.variant == UNKNOWN_BATCH)}
        return (
            record.check in as_tuple(self.check)
            and (not self.paths or record.path in as_tuple(self.paths))
            and (self.variant is None or not variants.isdisjoint(as_tuple(self.variant)))
        )

    def selects(self, record: Record, platform: Platform) -> bool:
        return self.is_about_case(record, platform) and self.is_for(record)


DEFECT_KEYS = set(Defect.__struct_fields__) - {"is_limitation", "origin"}
SYMPTOM_KEYS = set(Symptom.__struct_fields__)
RULE_KEYS = set(Rule.__struct_fields__) - {"symptom", "defect", "origin"} | SYMPTOM_KEYS


def rules_of(table: Table) -> list[Rule]:
    """A key of a rule that stands beside `rules` holds for each rule that does not set it."""
    keys = _upgraded(table.name, table.keys)
    table.require_keys(keys, {*DEFECT_KEYS, *RULE_KEYS, "rules"})
    own = {key: keys[key] for key in keys.keys() & DEFECT_KEYS}
    own |= {"is_limitation": table.name == "limitation", "origin": table.origin}
    defect, rules = convert(own, Defect, table), []
    for part in table.parts("rules"):
        part.require_keys(part.keys, RULE_KEYS)
        written = {key: keys[key] for key in keys.keys() & RULE_KEYS} | part.keys
        written = {"op": PROGRAM} | written if "calls" in written else written
        symptom = convert({k: written.pop(k) for k in SYMPTOM_KEYS & {*written}}, Symptom, part)
        written |= {"varies": True} if symptom.is_stray_memory else {}
        made = {"symptom": symptom, "defect": defect, "origin": part.origin}
        rules.append(convert(written | made, Rule, part))
    return rules


def _upgraded(table: str, keys: dict[str, Any]) -> dict[str, Any]:
    """An entry of an earlier release, which says where a failure was seen, as a defect."""
    if table == "defect" or (table == "limitation" and keys.keys() & {"name", "rules"}):
        return keys
    keys = {"name" if key == "cause" else key: each for key, each in keys.items() if key != "repro"}
    error, kind = keys.get("error"), keys.get("kind")
    if error in (CRASHED, [CRASHED]) and not kind:
        keys["kind"] = CRASHED
    elif CRASHED in (error if isinstance(error, list) else [error]):
        keys["kind"] = [*(kind if isinstance(kind, list) else [kind]), CRASHED] if kind else KINDS
    return {"sometimes": True} | keys


def rules_for(record: Record, about_its_case: Sequence[Rule]) -> list[Rule]:
    return [rule for rule in about_its_case if rule.is_for(record)]


def unexcused(record: Record, rules: Sequence[Rule]) -> list[Problem]:
    return [each for each in record.problems if not any(r.symptom.fits(each) for r in rules)]


def why_unexcused(record: Record, rules: Sequence[Rule]) -> str:
    """What the rules of a failed or crashed check expect instead. Empty if they excuse it."""
    if missed := unexcused(record, rules):
        return _how_it_misses(missed[0], rules)
    is_excused = record.problems or any(rule.symptom.may_crash for rule in rules)
    return "" if is_excused else f"{rules[0].origin} expects no crash"


def as_listed(record: Record, about_its_case: Sequence[Rule]) -> Record:
    """The record once the lists have had their say."""
    if record.status == "passed":
        # So that a later run in which it fails as listed is not taken for a loss.
        varying = rules_for(record, [rule for rule in about_its_case if rule.varies])
        return _explained(record, varying[:1]).replace(defects=()) if varying else record
    if record.status == "known" and not record.defects:  # a crash, with its reason already
        crashes = rules_for(record, [rule for rule in about_its_case if rule.symptom.may_crash])
        return _explained(record, crashes[:1]).replace(reason=record.reason)
    if record.status not in ("failed", "unchecked") or not record.problems:
        return record
    if not (rules := rules_for(record, about_its_case)):
        return _with_the_nearest(record, about_its_case)
    if missed := unexcused(record, rules):
        # What is new comes first, since a summary shows only the first lines.
        others = (str(problem) for problem in record.problems if problem != missed[0])
        lines = [str(missed[0]), _how_it_misses(missed[0], rules), *others]
        return record.replace(reason="\n".join(lines))
    return as_known(record, [rule for rule in rules if rule.symptom.shows_in(record)])


def as_known(record: Record, explaining: Sequence[Rule]) -> Record:
    record = _explained(record, explaining)
    if all(rule.defect.is_limitation for rule in explaining):
        return record.replace(status="off", limitation=True, varies=False)
    return record.replace(status="known")


def _explained(record: Record, rules: Sequence[Rule]) -> Record:
    defects = dict.fromkeys(rule.defect for rule in rules)
    reason = "\n".join(filter(None, [*(each.reason.strip() for each in defects), record.reason]))
    names = tuple(dict.fromkeys(each.name for each in defects if each.name))
    return record.replace(reason=reason, defects=names, varies=any(r.varies for r in rules))


def _with_the_nearest(record: Record, about_its_case: Sequence[Rule]) -> Record:
    """Say so if a failure looks like a listed one, and only the condition is against that."""
    for rule in about_its_case:
        if (
            rule.when
            and not rule.calls
            and rule.names_the_check(record)
            and not unexcused(record, [rule])
        ):
            needs = conditions.why_it_does_not_hold(rule.when, record)
            note = f"{rule.origin} ({rule.defect.label}) expects this only of {needs}"
            return record.replace(reason=f"{record.reason}\n{note}")
    return record


def _how_it_misses(problem: Problem, rules: Sequence[Rule]) -> str:
    """Why the problem is not excused, said of the rule that comes nearest to excusing it."""
    nearest = min(rules, key=lambda rule: len(list(rule.symptom.objections(problem))))
    return f"{nearest.origin} expects {next(nearest.symptom.objections(problem))}"
