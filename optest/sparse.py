"""Sparse tensors. To optest, one is a dense array with a note of which elements are stored.

So references, comparisons and finite differences need not know the formats.
"""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, NoReturn, get_args

import numpy as np

from optest.dtypes import Array
from optest.errors import CaseError, hint

Format = Literal["coo", "csr", "selected_rows"]
Order = Literal["", "sorted", "unsorted", "repeated"]
Pattern = Literal["", "some", "others", "few", "all", "nothing", "empty-rows", "empty-batch"]


@dataclass(frozen=True, eq=False)
class Sparsity:
    """Where one tensor's stored values lie, in the order in which they are stored."""

    format: Format
    indices: Array  # a row for each sparse axis, as in COO
    promises: Literal["format", "pattern", "order"] = "pattern"  # of a stated output

    @cached_property
    def places(self) -> list[tuple[int, ...]]:
        return list(map(tuple, self.indices.T.tolist()))

    @property
    def repeats(self) -> bool:
        return len(set(self.places)) < len(self.places)

    def mask(self, shape: tuple[int, ...]) -> Array:
        mask = np.zeros(shape, bool)
        mask[tuple(self.indices)] = True
        return mask

    def as_stored(self, array: Array) -> Array:
        """With 0 where nothing is stored. The sum of an index's values cannot be -0.0 either."""
        zero = np.zeros((), array.dtype)
        return np.where(self.mask(array.shape), array + zero if self.repeats else array, zero)

    def values_of(self, array: Array) -> Array:
        """The stored values. Those of an index that comes twice add up to the element, exactly."""
        values: Array = array[tuple(self.indices)]
        first: dict[tuple[int, ...], int] = {}
        for at, place in enumerate(self.places if self.repeats else ()):
            if first.setdefault(place, at) != at:
                with np.errstate(all="ignore"):
                    more = np.where(np.isfinite(values[at] * 2), values[at], 0)
                    values[first[place]], values[at] = values[at] + more, np.array(0 - more)
        return values


@dataclass(frozen=True, eq=False)
class Storage:
    """How a case wants an array to be stored, whatever its shape. docs/sparse.md has the fields."""

    format: Format
    stored: Pattern | Array = ""  # beside the elements that are not zero
    order: Order = ""
    dense_axes: int = 0
    index_dtype: str = "int64"

    def __post_init__(self) -> None:
        valid = {"order": get_args(Order), "index_dtype": ("int32", "int64")}
        valid |= {"stored": get_args(Pattern)} if isinstance(self.stored, str) else {}
        for name, words in valid.items():
            if (word := getattr(self, name)) not in words:
                raise CaseError(f"{name} cannot be {word!r}. {hint(str(word), words)}")
        if self.format == "csr" and self.order in ("unsorted", "repeated"):
            raise CaseError("the indices of a CSR tensor are sorted, and do not repeat")
        if self.format != "coo" and self.dense_axes:
            raise CaseError("only a COO tensor has a choice of dense axes")

    def sparse_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The axes that have indices. Raises `ValueError` if the format has no such tensor."""
        ranks = {"coo": [len(shape) - self.dense_axes], "csr": [2, 3], "selected_rows": [1]}
        rank = len(shape) if self.format == "csr" else ranks[self.format][0]
        if rank not in ranks[self.format] or not 0 < rank <= len(shape):
            raise ValueError(f"no such {self.format} tensor has the shape {list(shape)}")
        return shape[:rank]

    def pattern(self, shape: tuple[int, ...]) -> Array:
        """A mask of the sparse axes. It depends on no seed, and so neither does a verdict."""
        axes, name = self.sparse_shape(shape), self.stored
        if not isinstance(name, str):
            return _on_axes(np.broadcast_to(name, shape), len(axes))
        if name in ("", "nothing", "all") or not math.prod(axes):
            return np.full(axes, name == "all")
        chances = np.random.default_rng(int(name == "others")).random(axes)
        least = chances.min(None if name == "few" else -1, keepdims=True)
        mask: Array = (chances == least) | (chances < (0.1 if name == "few" else 0.5))
        if name == "empty-rows":
            mask[(..., [0, -1], slice(None)) if len(axes) > 1 else [0, -1]] = False
        if name == "empty-batch":
            mask[0] = False
        return mask

    def of(self, array: Array) -> Sparsity:
        mask = self.pattern(array.shape)
        indices = np.argwhere(mask | _on_axes(array != 0, mask.ndim)).T
        if self.order == "unsorted":
            indices = indices[:, ::-1]
        if self.order == "repeated":  # each stands next to its twin, so that they stay sorted
            indices = np.repeat(indices, np.resize([2, 1], indices.shape[1]), axis=1)
        indices = np.ascontiguousarray(indices, self.index_dtype)
        if self.order == "sorted" or (self.format == "csr" and not self.is_by_values):
            return Sparsity(self.format, indices, "order")
        return Sparsity(self.format, indices, "format" if self.is_by_values else "pattern")

    @property
    def is_by_values(self) -> bool:
        return isinstance(self.stored, str) and not self.stored


class SparseArray(np.ndarray[Any, Any]):
    """What a reference gets for a sparse input: the dense array, which also knows its storage."""

    storage: Storage
    stored: Array  # a mask of its own shape

    def __getattr__(self, name: str) -> NoReturn:
        if name in ("storage", "stored"):  # NumPy gives its class to what is computed from it
            raise AttributeError(
                "only the input itself has `stored` and `like`, and no result of it"
            )
        raise AttributeError(f"an array has no attribute {name!r}")

    @classmethod
    def of(cls, array: Array, storage: Storage) -> "SparseArray":
        sparsity = storage.of(array)
        made = sparsity.as_stored(array).view(cls)
        made.storage, made.stored = storage, sparsity.mask(array.shape)
        return made

    def like(self, array: Any, stored: Any = None, **more: Any) -> tuple[Array, Storage]:
        """A result in the same format. With `stored`, it has exactly those elements."""
        storage = Storage(self.storage.format, dense_axes=self.storage.dense_axes)
        return _pair(np.asarray(array), storage, stored=stored, **more)


def coo(data: Any, **options: Any) -> tuple[Any, Storage]:
    """A COO tensor, from a dense array or from a shape to draw."""
    return _pair(data, Storage("coo"), **options)


def csr(data: Any, **options: Any) -> tuple[Any, Storage]:
    """A CSR matrix or a batch of them, from a dense array or from a shape to draw."""
    return _pair(data, Storage("csr"), **options)


def selected_rows(data: Any, **options: Any) -> tuple[Any, Storage]:
    """Some rows of a dense array, or of a shape to draw."""
    return _pair(data, Storage("selected_rows"), **options)


def is_sparse(data: Any) -> bool:
    """One of Paddle's or SciPy's, or a list that holds one."""
    if isinstance(data, list | tuple):
        return any(map(is_sparse, data))
    return hasattr(data, "tocsr") or (hasattr(data, "is_sparse_coo") and data.is_sparse())


def _pair(data: Any, storage: Storage, stored: Any = None, **options: Any) -> tuple[Any, Storage]:
    if is_sparse(data):  # NumPy would have Paddle read it as dense, and crash
        raise CaseError(f"{storage.format} takes a dense array or a shape, and no sparse tensor")
    keywords = [each.name for each in fields(Storage)[1:]]
    for name in options.keys() - keywords:
        raise CaseError(f"{storage.format} has no keyword {name!r}. {hint(name, keywords)}")
    is_drawn = isinstance(data, tuple)
    data = data if is_drawn else np.asarray(data)
    if stored is None:
        stored = "some" if is_drawn else ""
    elif not isinstance(stored, str):
        if is_drawn:
            raise CaseError("a mask needs an array. For a shape, `stored` names a pattern")
        stored = np.asarray(stored, bool)
        data = np.where(stored, data, np.zeros((), data.dtype))
    return data, replace(storage, stored=stored, **options)


def _on_axes(mask: Array, rank: int) -> Array:
    return np.asarray(mask.any(tuple(range(rank, mask.ndim))))
