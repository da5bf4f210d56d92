"""A sample: an operator's arguments, with shapes in the place of the tensors that are drawn."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from optest.dtypes import Array, DType, is_inexact

Shape = tuple[int, ...]
Domain = tuple[float, float]
Fill = Callable[[np.random.Generator, Shape, Domain], Array]

EVERYWHERE: Domain = (-np.inf, np.inf)
LARGEST_INTEGER = 9


def is_shape(argument: object) -> bool:
    return isinstance(argument, tuple) and all(type(size) is int for size in argument)


def is_tensor(argument: object) -> bool:
    """A shape, an array, or a list of those."""
    if isinstance(argument, list):
        return bool(argument) and all(is_shape(i) or isinstance(i, np.ndarray) for i in argument)
    return is_shape(argument) or isinstance(argument, np.ndarray)


def ordinary(rng: np.random.Generator, shape: Shape, domain: Domain) -> Array:
    """Of unit scale, and clear of the domain's ends."""
    low, high = domain
    if np.isfinite(low) and np.isfinite(high):
        return np.asarray(low + (high - low) * rng.uniform(0.05, 0.95, shape))
    if np.isfinite(low):
        return np.asarray(low + rng.uniform(0.1, 3, shape))
    return np.asarray(
        high - rng.uniform(0.1, 3, shape) if np.isfinite(high) else rng.normal(size=shape)
    )


@dataclass(frozen=True)
class Sample:
    arguments: Mapping[str, Any]
    prepare: Mapping[str, Callable[[Array], Array]] = field(default_factory=dict)  # by input
    fill: Fill = ordinary
    has_gradient: bool = True

    @property
    def attrs(self) -> dict[str, Any]:
        return {name: value for name, value in self.arguments.items() if not is_tensor(value)}

    @property
    def shapes(self) -> list[Shape]:
        lists = (each if isinstance(each, list) else [each] for each in self.arguments.values())
        return [item for items in lists for item in items if is_shape(item)]

    def reshaped(self, change: Callable[[Shape], Shape]) -> "Sample":
        return replace(self, arguments=self._map(lambda _, shape: change(shape)))

    def draw(self, rng: np.random.Generator, dtype: DType, domain: Any) -> dict[str, Any]:
        """The inputs. `domain` is one interval, or intervals by input."""

        def draw_one(name: str, shape: Shape) -> Array:
            interval = domain.get(name, EVERYWHERE) if isinstance(domain, Mapping) else domain
            if is_inexact(dtype):
                values = self.fill(rng, shape, interval)
            else:
                values = _integers(rng, shape, interval, dtype)
            if dtype.kind == "c":
                values = values + 1j * rng.normal(size=shape)
            with np.errstate(all="ignore"):
                return np.asarray(self.prepare.get(name, np.asarray)(values)).astype(dtype)

        def in_dtype(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(in_dtype, value))
            return value.astype(dtype) if value.dtype == np.float64 else value

        drawn = self._map(draw_one)
        return {name: in_dtype(value) for name, value in drawn.items() if is_tensor(value)}

    def label(self) -> str:
        def show(value: Any) -> str:
            if isinstance(value, list):
                return ",".join(map(show, value)) or "none"
            if is_tensor(value):
                return "x".join(map(str, getattr(value, "shape", value))) or "scalar"
            return str(value)

        named = self.arguments.items()
        return "-".join(show(v) if is_tensor(v) else f"{name}={show(v)}" for name, v in named)

    def _map(self, function: Callable[[str, Shape], Any]) -> dict[str, Any]:
        def visit(name: str, value: Any) -> Any:
            if isinstance(value, list):
                return [visit(name, item) for item in value]
            return function(name, value) if is_shape(value) else value

        return {name: visit(name, value) for name, value in self.arguments.items()}


def _integers(rng: np.random.Generator, shape: Shape, domain: Domain, dtype: DType) -> Array:
    """Small, so that little overflows, and strictly inside the domain."""
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    candidates = np.arange(0 if dtype.kind == "u" else -LARGEST_INTEGER, LARGEST_INTEGER + 1)
    inside = candidates[(candidates > domain[0]) & (candidates < domain[1])]
    return np.asarray(rng.choice(inside, shape), dtype)
