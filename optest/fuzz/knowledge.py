"""The failures that are no news: those in the lists, and those that have just been found.

An entry names a sweep's items, and a drawn input is none of them. So an entry is taken to hold for
every input that is like one of its items, and that fails in the same way.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

import msgspec

from optest.defects import Lists
from optest.defects.entries import as_tuple
from optest.defects.known import CRASHED, KnownFailure
from optest.generate.expansion import Expansion
from optest.records import Record
from optest.runtime.inventory import this_platform
from optest.runtime.kernels import registered_name
from optest.settings import Settings
from optest.spec.registry import Entry
from optest.spec.specification import Item
from optest.spec.traits import SHAPE_TRAITS, VALUE_TRAITS, Traits, family

# A sample with one of these is about it. Its zeros or ties may be there by chance.
TELLING_EDGES = {*SHAPE_TRAITS, "inf", "nan", "limits"}


@dataclass(frozen=True)
class Known:
    entry: KnownFailure  # it names no item
    needs: Traits

    @classmethod
    def of_finding(cls, target: Entry, records: Sequence[Record], traits: Traits) -> "Known":
        """The records are of one check, and the traits are those of the shrunk input."""
        first = records[0]
        entry = KnownFailure(
            op=first.op,
            check=first.check,
            variant=first.variant,
            paths=tuple(each.path for each in records),
            kind=tuple({p.kind for each in records for p in each.problems}) or CRASHED,
            reason="It has been found already.",
        )
        return cls(entry, _unless_main_dtype(target, traits))

    def explains(self, record: Record, traits: Traits) -> bool:
        kinds = {each.kind for each in record.problems} or {CRASHED}
        return (
            self.entry.selects(record, this_platform())
            and kinds <= set(as_tuple(self.entry.kind))
            and traits.is_like(self.needs)
        )


def listed(target: Entry, settings: Settings) -> list[Known]:
    found: dict[Known, None] = {}
    lists, spec = settings.lists, target.spec
    kernel = registered_name(spec.op_type) if spec.op_type else ""
    subject = Record(
        "", spec.operator, kernel, "output", "", settings.place, "", "", "off", True, ""
    )
    for name, item in Expansion(spec).to("full").items():
        test = f"{spec.id}::test[{name}]"
        record = subject.replace(test=test, dtype=item.dtype.name, edge=item.edge, depth="full")
        if entries := lists.entries_about(record, this_platform()):
            needs = _needs_of(target, item)
            found |= {Known(_for_any_item(each), needs): None for each in entries}
    return list(found)


def lists_for(traits: Traits, known: Sequence[Known], lists: Lists) -> Lists:
    entries = dict.fromkeys(each.entry for each in known if traits.is_like(each.needs))
    return replace(lists, known_failures=list(entries), limitations=())


def _needs_of(target: Entry, item: Item) -> Traits:
    traits = Traits.of(target.spec, item)
    is_about_values = item.edge in VALUE_TRAITS and item.aim != "sign of zero"
    edges: Set[str] = {item.edge} if is_about_values else traits.edges & TELLING_EDGES
    has_another_aim = item.aim in ("refusal", "integer gradient", "sign of zero")
    if has_another_aim or item.edge in ("long", "twice"):
        edges = {item.aim, item.edge}  # no drawn input is like that
    return _unless_main_dtype(target, replace(traits, edges=frozenset(edges)))


def _unless_main_dtype(target: Entry, traits: Traits) -> Traits:
    """A defect in the main dtype is taken to be in all."""
    is_main = traits.dtypes == family(target.spec.main_dtype)
    return replace(traits, dtypes="") if is_main else traits


def _for_any_item(entry: KnownFailure) -> KnownFailure:
    """Other shapes give other numbers, so of the description only a bound on the error stays."""
    names_members = any(name[-1:].isdigit() for name in as_tuple(entry.tensor))
    anything: dict[str, object] = dict.fromkeys(["test", "edge", "dtype", "detail"], ())
    anything |= dict.fromkeys(["got", "got_some", "expected", *["tensor"] * names_members], ())
    return msgspec.structs.replace(entry, **anything, depth="", max_share=None)
