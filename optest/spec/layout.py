"""A sample's shapes as named sizes, so that an edge can change one and keep the rest in step."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

from optest.spec import patterns
from optest.spec.declarations import Takes, is_integers
from optest.spec.patterns import Misfit, Pattern, Shape, Sizes, Term
from optest.spec.samples import (
    Sample,
    Slot,
    attrs_of,
    drawn_shapes,
    shape_of,
    slots_with_lod,
    tensors_of,
    with_arguments,
    with_tensors,
)


class Dimension(NamedTuple):
    """A size that can be changed."""

    name: str
    position: int | None = None  # in a group


@dataclass(frozen=True)
class Layout:
    start: Sample
    takes: Takes
    patterns: Mapping[Slot, Pattern]
    sizes: Sizes

    @classmethod
    def of(cls, sample: Sample, takes: Takes) -> "Layout":
        """With no pattern declared, axes of one size are taken to be the same axis."""
        tensors = tensors_of(sample)
        if takes.inputs:
            declared = (slot for slot in tensors if slot.name in takes.inputs)
            found = {s: patterns.parse(takes.inputs[s.name].shape, str(s)) for s in declared}
        else:
            found = {
                slot: [Term(f"n{size}" if size > 1 else str(size)) for size in shape]
                for slot, shape in drawn_shapes(sample).items()
            }
        pairs = [(pattern, shape_of(tensors[slot])) for slot, pattern in found.items()]
        return cls(
            sample, takes, found, patterns.bind(pairs, _sizes_among(attrs_of(sample), found))
        )

    def with_any_rank(self) -> "Layout":
        """Undeclared inputs of one shape may have any rank, unless they look like matrices."""
        shapes = set(drawn_shapes(self.start).values())
        is_plain = len(shapes) == 1 and len(set(min(shapes))) == len(min(shapes))
        return self.as_one_group() if is_plain and not self.takes.inputs else self

    def with_a_batch(self) -> "Layout":
        """Undeclared inputs may have further leading axes, which they share."""
        if self.takes.inputs:
            return self
        batch = Term("batch", is_group=True, broadcasts=True)
        longer = {slot: (batch, *pattern) for slot, pattern in self.patterns.items()}
        return replace(self, patterns=longer, sizes={**self.sizes, "batch": ()})

    def with_undeclared_twins(self) -> "Layout":
        """An undeclared input that is drawn in the shape of a declared one changes with it."""
        by_shape = {shape: self.patterns[slot] for slot, shape in self.shapes().items()}
        drawn = drawn_shapes(self.start).items()
        twins = {s: by_shape[shape] for s, shape in drawn if shape in by_shape and prod(shape) > 1}
        return replace(self, patterns={**self.patterns, **twins, **self.patterns})

    def as_one_group(self) -> "Layout":
        everything = dict.fromkeys(self.patterns, (Term("all", is_group=True, broadcasts=True),))
        return replace(self, patterns=everything, sizes={"all": min(self.shapes().values())})

    @property
    def terms(self) -> list[Term]:
        return [term for pattern in self.patterns.values() for term in pattern]

    @property
    def groups(self) -> list[str]:
        """Those whose number of axes is not an attribute."""
        given = attrs_of(self.start)
        tied = {term.text for term in self.terms if term.length in given}
        return list(dict.fromkeys(t.text for t in self.terms if t.is_group and t.text not in tied))

    @property
    def dimensions(self) -> list[Dimension]:
        """In the order in which the inputs have them. The rows of a LoD stay as they are."""
        rows = [self.patterns[s][0] for s in slots_with_lod(self.start) if self.patterns.get(s)]
        fixed = {term.length for term in self.terms} | {n for term in rows for n in term.names}
        found = (each for term in self.terms for axis in self._axes_of(term) for each in axis)
        return list(dict.fromkeys(each for each in found if each.name not in fixed))

    def has_any_rank(self, slot: Slot) -> bool:
        return any(term.is_group for term in self.patterns[slot])

    def dimension_at(self, slot: Slot, axis: int) -> Dimension | None:
        axes = [each for term in self.patterns.get(slot, ()) for each in self._axes_of(term)]
        found = axes[axis] if -len(axes) <= axis < len(axes) else []
        return next((each for each in reversed(found) if each in self.dimensions), None)

    def size(self, dimension: Dimension) -> int:
        value = self.sizes[dimension.name]
        return int(value if dimension.position is None else value[dimension.position])

    def resized(self, changes: Mapping[Dimension, int]) -> "Layout":
        sizes = dict(self.sizes)
        for (name, at), size in changes.items():
            sizes[name] = size if at is None else (*sizes[name][:at], size, *sizes[name][at + 1 :])
        return self.with_sizes(sizes)

    def with_sizes(self, changes: Sizes) -> "Layout":
        sizes = {**self.sizes, **changes}
        lengths = {term.length: len(sizes[term.text]) for term in self.terms if term.length}
        return replace(self, sizes=sizes | lengths)

    def with_attrs(self, attrs: Mapping[str, Any]) -> "Layout":
        start = with_arguments(self.start, attrs)
        return replace(self, start=start).with_sizes(_sizes_among(attrs, self.patterns))

    def without(self, attribute: str) -> "Layout":
        arguments = {n: each for n, each in self.start.arguments.items() if n != attribute}
        return replace(self, start=replace(self.start, arguments=arguments, name=""))

    def with_shape(self, slot: Slot, shape: Shape, attrs: Mapping[str, Any]) -> "Layout | None":
        """One input gets this shape, and the others follow. None if its pattern forbids it."""
        start = with_arguments(self.start, attrs)
        given = _sizes_among(attrs_of(start), self.patterns)
        try:
            sizes = patterns.bind([(self.patterns[slot], shape)], given)
        except Misfit:
            return None
        return replace(self, start=start).with_sizes(sizes)

    def shapes(self) -> dict[Slot, Shape]:
        return {slot: patterns.render(each, self.sizes) for slot, each in self.patterns.items()}

    def is_valid(self) -> bool:
        known = self.known()
        for name in self.takes.values.keys() & self.sizes.keys():
            value, allowed = self.sizes[name], self.takes.values_of(name, known)
            members = value if isinstance(value, tuple) else [value]
            if allowed is not None and any(each not in allowed for each in members):
                return False
        has_no_value = (self.takes.values_of(name, known) for name in attrs_of(self.start))
        return all(each is None or len(each) for each in has_no_value) and all(
            size >= 0 for shape in self.shapes().values() for size in shape
        )

    def known(self) -> dict[str, Any]:
        return {**attrs_of(self.start), **self.sizes}

    def sample(self, shapes: Mapping[Slot, Shape] | None = None) -> Sample:
        """`shapes` overrule the patterns. An index is drawn again, since its bound may be new."""
        before, after = tensors_of(self.start), {**self.shapes(), **(shapes or {})}
        indices = self.takes.indices
        changed = {
            slot: shape
            for slot, shape in after.items()
            if shape != shape_of(before[slot]) or slot.name in indices
        }
        return with_arguments(with_tensors(self.start, changed), dict(self._following_attrs()))

    def broadcasting_slots(self) -> list[Slot]:
        return [
            slot
            for slot, pattern in self.patterns.items()
            if any(t.broadcasts for t in pattern) and (self.takes.inputs or slot.member is None)
        ]

    def broadcast_group(self, slot: Slot) -> str:
        return next(term.text for term in self.patterns[slot] if term.broadcasts)

    def sample_with_groups(self, groups: Mapping[Slot, Shape]) -> Sample:
        """Each of these inputs has its own shape for the group that broadcasts."""
        sizes = {s: {**self.sizes, self.broadcast_group(s): each} for s, each in groups.items()}
        return self.sample({s: patterns.render(self.patterns[s], sizes[s]) for s in groups})

    def _following_attrs(self) -> Iterator[tuple[str, Any]]:
        """Those that are sizes, and those whose values depend on sizes."""
        for name, value in attrs_of(self.start).items():
            if name in self.sizes and is_integers(value):
                size = self.sizes[name]
                yield name, list(size) if isinstance(size, tuple) else self._as_written(name, size)
            elif callable(self.takes.values.get(name)):
                allowed = self.takes.values_of(name, self.known())
                if allowed and value not in allowed:
                    yield name, allowed[-1]

    def _as_written(self, name: str, size: int) -> int:
        """An axis that was counted from the end still is."""
        slots = [s for s, each in self.patterns.items() if any(t.length == name for t in each)]
        is_from_the_end = slots and self.start.arguments[name] < 0
        return size - len(self.shapes()[slots[0]]) if is_from_the_end else size

    def _axes_of(self, term: Term) -> list[list[Dimension]]:
        """For each axis of the term, the sizes that it depends on."""
        if term.is_group:
            return [[Dimension(term.text, at)] for at in range(len(self.sizes[term.text]))]
        return [[Dimension(name) for name in term.names if type(self.sizes[name]) is int]]


def _sizes_among(attrs: Mapping[str, Any], found: Mapping[Slot, Pattern]) -> dict[str, Any]:
    """An attribute that a pattern names is that size."""
    named = {name for each in found.values() for t in each for name in (*t.names, t.length)}
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in attrs.items()
        if name in named and is_integers(value)
    }
