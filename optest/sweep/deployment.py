"""Which items run on the paths that deploy an operator. To compile or save one costs time."""

from dataclasses import dataclass, replace

from optest.dtypes import FLOAT32, FLOAT64
from optest.paths import default_paths, paths_that_offer
from optest.running_test import RunningTest
from optest.sweep import value_edges
from optest.sweep.items import Item, Refused, Sweep
from optest.sweep.layout import Layout
from optest.sweep.patterns import Misfit
from optest.sweep.samples import Sample, drawn_shapes, tensors_of

# The edges that a path with its own kernels gets. An empty tensor can corrupt its heap.
EDGES = {"0-D", "size-1", "negative-axes", "broadcast", "broadcast-scalar", "without"}
EDGES |= {"zeros", "ties", "large"}
FIRST_SAMPLE_ONLY = ("check_sot", "check_legacy_format", "check_changing_batch")
SWITCHES = (*FIRST_SAMPLE_ONLY, "check_constant_weights")


@dataclass(frozen=True)
class Deployment:
    along: frozenset[str] = frozenset()  # the paths that take the item as it is
    served: frozenset[str] = frozenset()  # and those that take it in float32, if they can


def deployment_of(item: Item, running: RunningTest) -> Deployment:
    every = frozenset(running.settings.paths) - {*default_paths()}
    serving = every.intersection(paths_that_offer("saved model"))
    if running.settings.place != "cpu":  # none of these paths runs there
        return Deployment()
    if item.is_drawn:
        return Deployment(along=every)
    if running.depth == "full" or any(0 in shape for shape in drawn_shapes(item.sample).values()):
        return Deployment()
    if item.edge == "sample":
        return Deployment(every - serving, serving)
    if item.edge in EDGES:
        return Deployment(served=every.intersection(paths_that_offer("own kernels")))
    return Deployment()


def checks_left_out(sweep: Sweep, item: Item, is_sot_wanted: bool) -> tuple[str, ...]:
    """The switches of the further checks that these paths do not make for the item."""
    if item.is_drawn:
        return ()
    if item.edge == "sample" and item.sample is sweep.first:
        return () if is_sot_wanted else ("check_sot",)
    return ("check_each_input", *(FIRST_SAMPLE_ONLY if item.edge == "sample" else SWITCHES))


def as_served(sweep: Sweep, item: Item) -> Item:
    """oneDNN and most fusion passes know no float64."""
    item = replace(item, aim="output")
    single = replace(item, dtype=FLOAT32)
    names_a_dtype = item.sample.dtype or "'float64'" in _without_tensors(item.sample)
    is_free = item.dtype == FLOAT64 and sweep.follows_the_dtype and not names_a_dtype
    if not (is_free and "float32" in sweep.dtypes) or value_edges.cancels(sweep, single):
        return item
    return single


def with_another_batch(sweep: Sweep, item: Item) -> Item | None:
    """The first axis of the first input is larger, if the reference has a result for that."""
    try:
        layout = Layout.of(item.sample, sweep.rules.takes)
    except Misfit:
        return None
    first = next(iter(layout.patterns), None)
    if first is None or (batch := layout.dimension_at(first, 0)) is None:
        return None
    larger = layout.resized({batch: layout.size(batch) + 1})
    other = replace(item, sample=larger.sample()) if larger.is_valid() else None
    if other is None or _without_tensors(other.sample) != _without_tensors(item.sample):
        return None  # an attribute holds the size, and is saved with the model
    return None if isinstance(sweep.try_reference(other), Refused) else other


def _without_tensors(sample: Sample) -> str:
    inputs = {slot.name for slot in tensors_of(sample)}
    return repr({name: each for name, each in sample.arguments.items() if name not in inputs})
