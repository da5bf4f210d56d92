"""The items that show each listed defect at the standard depth, so that a fix is noticed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from optest.defects import Lists
from optest.defects.entries import as_tuple
from optest.defects.known import Rule
from optest.errors import CaseError
from optest.generate.witness import read
from optest.renamed import RENAMED
from optest.spec.specification import Item, Specification

CHEAPEST_FIRST = ("eager", "pir", "legacy")
PLAIN_CHECKS = {"output", "grad", "refusal"}


def witness_items(spec: Specification, lists: Lists) -> Iterator[Item]:
    """They run with every Paddle. Where a defect is not listed, its witness must pass."""
    names = {spec.operator, RENAMED.get(spec.operator), *spec.names}
    for defect, label, text in lists.witnesses.get(spec.id.rpartition("::")[2], ()):
        if rules := [rule for rule in lists.rules_of(defect) if not names.isdisjoint(rule.ops)]:
            try:
                yield as_a_witness(read(spec, text), label, rules)
            except ValueError as error:
                raise CaseError(f"{defect.origin}: {error}") from None


def as_a_witness(item: Item, label: str, rules: Sequence[Rule]) -> Item:
    """It runs on one path of each rule, and has further checks only if a rule is about one."""
    is_plain = all({*as_tuple(r.check)} <= PLAIN_CHECKS and not r.variant for r in rules)
    checks = () if is_plain else item.further_checks
    paths = tuple(dict.fromkeys(path for rule in rules for path in _paths_for(rule)))
    return replace(item, edge="witness", label=label, paths=paths, further_checks=checks)


def _paths_for(rule: Rule) -> Sequence[str]:
    """A rule that names no path may be about any."""
    paths = as_tuple(rule.paths)
    return [*(each for each in CHEAPEST_FIRST if each in paths), *paths][:1] or CHEAPEST_FIRST
