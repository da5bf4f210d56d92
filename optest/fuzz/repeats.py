"""The rule by which a campaign knows a finding when it comes again.

Shrinking tries calls on both sides of the trigger, so its condition is found by experiment.
"""

from collections.abc import Sequence

from optest.defects.conditions import holds
from optest.defects.known import Defect, Rule
from optest.defects.symptom import Symptom
from optest.defects.triggers import necessary_terms, separating
from optest.records import Record

MAX_TERMS = 3
FOUND_ALREADY = Defect(reason="It has been found already.")


def rule_for(records: Sequence[Record], tried: Sequence[Record]) -> Rule:
    """The records are of one check. `tried` has that check of all the round's inputs."""
    first, symptom = records[0], Symptom.broad(records[0])
    on_its_path = [each for each in tried if each.where[:-1] == first.where[:-1]]
    failing = [first, *(r for r in on_its_path if r.is_failure and symptom.shows_in(r))]
    passing = [each for each in on_its_path if each.status == "passed"]
    dtypes: tuple[str, ...] = ()
    if not (when := separating(failing, passing, MAX_TERMS)):
        dtypes = tuple(sorted({each.dtype for each in failing}))
        when = _as_narrow_as_can_be(failing, [each for each in passing if each.dtype in dtypes])
    return Rule(
        op=first.op,
        test=first.test,
        check=first.check,
        variant=first.variant,
        paths=tuple(each.path for each in records),
        dtype=dtypes,
        when=when or None,
        sometimes=True,
        symptom=symptom,
        defect=FOUND_ALREADY,
    )


def _as_narrow_as_can_be(failing: Sequence[Record], passing: Sequence[Record]) -> str:
    terms = []
    for term in necessary_terms(failing):
        if len(left := [each for each in passing if holds(term, each)]) < len(passing):
            terms.append(term)
            passing = left
    return " and ".join(terms)
