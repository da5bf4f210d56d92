"""Which inputs, outputs and attributes of an operator the compared calls have never varied."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from optest.grouping import grouped
from optest.records import Record
from optest.results.gaps import WHY_NOT_VARIED
from optest.summaries import CallSummary, summary_in

UNVARIED_HEADER = ("operator", "argument", "it is", "why it may be")


class Argument(NamedTuple):
    op: str  # a kernel may have several operators, each with its own names
    name: str
    gap: str  # such as "never given". Empty if it was varied

    @property
    def reason(self) -> str:
        """Why no case needs to vary it, or ""."""
        return WHY_NOT_VARIED.get((self.op, self.name)) or WHY_NOT_VARIED.get(("", self.name), "")

    def as_a_dict(self) -> dict[str, str]:
        return self._asdict() | {"reason": self.reason}


def arguments_among(records: Iterable[Record]) -> list[Argument]:
    """Of each operator with a compared output, in the order of their names."""
    compared = (r for r in records if r.check == "output" and r.status in ("passed", "known"))
    calls = grouped({(r.op, r.call) for r in compared if r.call}, lambda pair: pair[0])
    return sorted(
        Argument(op, name, gap)
        for op, pairs in calls.items()
        for name, gap in _gaps([summary_in(text) for _, text in pairs])
    )


def _gaps(calls: Sequence[CallSummary]) -> Iterator[tuple[str, str]]:
    """An input must be given once, an output compared once, and an attribute have two values."""
    inputs, attrs, outputs, absent, unstated = (
        {name for call in calls for name in getattr(call, field)}
        for field in ("inputs", "attrs", "outputs", "absent", "unstated")
    )
    inputs |= {name for call in calls for name in call.also_given} & absent
    yield from ((name, "") for name in [*inputs, *outputs])
    yield from ((name, "never given") for name in absent - inputs - attrs)
    yield from ((name, "never compared") for name in unstated - outputs)
    for name in attrs - inputs:
        first, *others = {repr(call.attrs.get(name)) for call in calls}
        yield name, "" if others else f"always {first}"
