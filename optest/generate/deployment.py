"""Which items run on the paths that deploy an operator. To compile or save one costs time."""

from dataclasses import replace

from optest.dtypes import FLOAT32, FLOAT64
from optest.engine.paths import default_paths, paths_that_offer
from optest.generate import value_edges
from optest.records import Depth
from optest.settings import Settings
from optest.spec.layout import Layout
from optest.spec.patterns import Misfit
from optest.spec.samples import Sample, drawn_shapes, tensors_of
from optest.spec.specification import Item, Refused, Specification

# The edges that a path with its own kernels gets. An empty tensor can corrupt its heap.
EDGES = {"0-D", "size-1", "negative-axes", "broadcast", "broadcast-scalar", "without"}
EDGES |= {"zeros", "ties", "large"}
FIRST_SAMPLE_ONLY = ("check_sot", "check_legacy_format", "check_changing_batch")
SWITCHES = (*FIRST_SAMPLE_ONLY, "check_constant_weights")


def paths_of(item: Item, settings: Settings) -> tuple[set[str], set[str]]:
    """The deploying paths that take the item as it is, and those that take it `as_served`."""
    every = {*settings.paths} - {*default_paths()}
    is_empty = any(0 in shape for shape in drawn_shapes(item.sample).values())
    if settings.place != "cpu" or item.on_one_path:  # none of these paths runs on a device
        return set(), set()
    if item.is_drawn:
        return every, set()
    if item.depth == "full" or is_empty:
        return set(), set()
    if item.edge == "sample":
        serving = every.intersection(paths_that_offer("saved model"))
        return every - serving, serving
    return set(), every.intersection(paths_that_offer("own kernels") if item.edge in EDGES else ())


def checks_left_out(spec: Specification, item: Item, depth: Depth) -> tuple[str, ...]:
    """The switches of the further checks that these paths do not make for the item."""
    if item.is_drawn:
        return ()
    if item.edge == "sample" and item.sample is spec.first:
        # SOT is slow, and of a bare operator it has only one call to translate.
        return () if spec.api or depth == "full" else ("check_sot",)
    return ("check_each_input", *(FIRST_SAMPLE_ONLY if item.edge == "sample" else SWITCHES))


def as_served(spec: Specification, item: Item) -> Item:
    """oneDNN and most fusion passes know no float64."""
    item = replace(item, aim="output")
    single = replace(item, dtype=FLOAT32)
    names_a_dtype = item.sample.dtype or "'float64'" in _without_tensors(item.sample)
    is_free = item.dtype == FLOAT64 and spec.follows_the_dtype and not names_a_dtype
    if not (is_free and "float32" in spec.dtypes) or value_edges.cancels(spec, single):
        return item
    return single


def with_another_batch(spec: Specification, item: Item) -> Item | None:
    """The first axis of the first input is larger, if the reference has a result for that."""
    try:
        layout = Layout.of(item.sample, spec.rules.takes)
    except Misfit:
        return None
    first = next(iter(layout.patterns), None)
    if first is None or (batch := layout.dimension_at(first, 0)) is None:
        return None
    larger = layout.resized({batch: layout.size(batch) + 1})
    other = replace(item, sample=larger.sample()) if larger.is_valid() else None
    if other is None or _without_tensors(other.sample) != _without_tensors(item.sample):
        return None  # an attribute holds the size, and is saved with the model
    return None if isinstance(spec.try_reference(other), Refused) else other


def _without_tensors(sample: Sample) -> str:
    inputs = {slot.name for slot in tensors_of(sample)}
    return repr({name: each for name, each in sample.arguments.items() if name not in inputs})
