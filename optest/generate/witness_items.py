"""The items that show each listed defect at the standard depth, so that a fix is noticed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from optest.defects import Lists, rules_naming
from optest.defects.entries import as_tuple
from optest.defects.known import Rule
from optest.errors import CaseError
from optest.generate.running import CHEAPEST_FIRST
from optest.generate.witness import read
from optest.spec.specification import Item, Specification

FORWARD = {"output", "meta", "symbolic"}
PLAIN_CHECKS = {"output", "grad", "refusal"}


def witness_items(spec: Specification, module: str, lists: Lists) -> Iterator[Item]:
    """They run with every Paddle. Where a defect is not listed, its witness must pass."""
    sweep = spec.id.rpartition("::")[2]
    spellings = sweep, f"{module.rpartition('.')[2]}.{sweep}"
    for defect, (label, text) in (each for s in spellings for each in lists.witnesses.get(s, ())):
        if rules := rules_naming({spec.operator, *spec.names}, lists.rules_of(defect)):
            try:
                yield as_a_witness(read(spec, text), label, rules)
            except ValueError as error:
                if not defect.origin.inherited:  # or else it is for another class of that name
                    raise CaseError(f"{defect.origin}: {error}") from None


def as_a_witness(item: Item, label: str, rules: Sequence[Rule]) -> Item:
    """It runs on one path of each rule, and makes only the kinds of check that they are about."""
    checks = () if all(map(_is_about_a_plain_check, rules)) else item.further_checks
    paths = tuple(dict.fromkeys(path for rule in rules for path in paths_for(rule)))
    if item.aim == "output and gradient" and all({*as_tuple(r.check)} <= FORWARD for r in rules):
        item = replace(item, aim="output")
    return replace(item, edge="witness", label=label, paths=paths, further_checks=checks)


def _is_about_a_plain_check(rule: Rule) -> bool:
    is_of_a_variant = rule.variant or ".frozen" in (rule.when or "")
    return {*as_tuple(rule.check)} <= PLAIN_CHECKS and not is_of_a_variant


def paths_for(rule: Rule) -> Sequence[str]:
    """A rule that names no path may be about any."""
    paths = as_tuple(rule.paths)
    return [*(each for each in CHEAPEST_FIRST if each in paths), *paths][:1] or CHEAPEST_FIRST
