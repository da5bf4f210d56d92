"""Expand samples to pytest items: each dtype, and each edge that the reference accepts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from optest.dtypes import DType, is_inexact
from optest.sweep import edges
from optest.sweep.reference import REFUSALS, evaluate
from optest.sweep.samples import Sample

BEST_FIRST = ("float64", "float32", "complex128", "int64", "int32")
# How a graph is built does not depend on the dtype or the values, nor layout on the values.
IN_PLACE_PASS = ("check_inplace_pass",)
GRAPH_CHECKS = ("check_unknown_sizes", "check_tensor_attrs")
LAYOUT_CHECKS = ("check_views", "check_each_input", "check_second_call")


@dataclass(frozen=True)
class Item:
    name: str
    sample: Sample
    dtype: DType
    needless_checks: tuple[str, ...] = ()  # further checks that the samples have already made
    stand_ins: tuple[str, ...] = ()  # the dtypes, best first, for a place that lacks `dtype`


@dataclass(frozen=True)
class Expansion:
    reference: Callable[..., Any]
    samples: Sequence[Sample]
    dtypes: Sequence[str]
    domain: Any

    @property
    def main_dtype(self) -> DType:
        return np.dtype(next((name for name in BEST_FIRST if name in self.dtypes), self.dtypes[0]))

    def main_item(self, name: str, sample: Sample, needless_checks: tuple[str, ...] = ()) -> Item:
        main = self.main_dtype
        others = (each for each in (*BEST_FIRST, "float16", "bfloat16") if each in self.dtypes)
        alike = tuple(each for each in others if is_inexact(np.dtype(each)) == is_inexact(main))
        return Item(name, sample, main, needless_checks, alike)

    def items(self) -> Iterator[Item]:
        first, main = self.samples[0], self.main_dtype
        for sample in self.samples:
            yield self.main_item(sample.label(), sample)
        for dtype in map(np.dtype, self.dtypes):
            if dtype != main and first.shapes:
                # An integer's result may be a float, which the in-place pass must notice.
                repeated = GRAPH_CHECKS + IN_PLACE_PASS * is_inexact(dtype)
                yield Item(dtype.name, first, dtype, repeated)

    def possible_edges(self) -> Iterator[Item]:
        first, main = self.samples[0], self.main_dtype
        for name, sample in [*edges.shape_edges(first), *self.negative_axes()]:
            # Only where inputs differ in size may the in-place pass pick another buffer.
            yield self.main_item(name, sample, () if "broadcast" in name else IN_PLACE_PASS)
        for name, sample in edges.value_edges(first, self.domain) if is_inexact(main) else ():
            yield self.main_item(name, sample, IN_PLACE_PASS + GRAPH_CHECKS + LAYOUT_CHECKS)

    def negative_axes(self) -> Iterator[tuple[str, Sample]]:
        for sample in self.samples:
            for varied in edges.negative_axes(sample):
                results = self.try_reference(varied)
                if isinstance(results, list) and _same(results, self.try_reference(sample)):
                    yield f"negative-axes-{varied.label()}", varied
                    break

    def try_reference(self, sample: Sample) -> list[Any] | str:
        """Its results on fixed data, or else how it refuses the sample."""
        try:
            inputs = sample.draw(np.random.default_rng(0), self.main_dtype, self.domain)
            return evaluate(self.reference, inputs, sample.attrs, self.main_dtype)
        except (*REFUSALS, NotImplementedError) as error:  # a new case has no reference yet
            return f"{type(error).__name__}: {error}"

    def is_nan_throughout(self) -> bool:
        """Then any function with the same domain would pass."""
        results = (self.try_reference(sample) for sample in self.samples)
        return all(isinstance(each, list) and _is_nan(each) for each in results)


def _is_nan(result: Any) -> bool:
    if isinstance(result, list):
        return bool(result) and all(map(_is_nan, result))
    return bool(result.size and np.all(result != result))


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, list):
        return (
            isinstance(second, list)
            and len(first) == len(second) > 0
            and all(map(_same, first, second))
        )
    return bool(np.array_equal(first, second, equal_nan=True))
