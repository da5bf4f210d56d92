"""A Paddle build's operators, and the rule by which its kernels are counted as operators."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

import msgspec

Group = Literal["dense", "sparse", "tensor array", "strings", "custom"]
ABILITIES = ("avx2", "avx512", "bfloat16")  # of a processor

_GRADIENT = re.compile(r"(?<!_param_sparse)_grad\d*(_|$)")  # that is an optimiser's step
_TWIN = re.compile(r"(_raw|_with_xshape|_infer|_strided|_)$")
_SET_APART: list[tuple[Group, re.Pattern[str]]] = [
    ("sparse", re.compile(r"(^|_)(coo|csr|sr|sparse|selected_rows)(_|$)")),
    ("tensor array", re.compile(r"(?<!int)_array(_|$)|^array_")),
    ("strings", re.compile(r"^strings_")),
]


class Operator(msgspec.Struct, frozen=True, omit_defaults=True):
    """A forward kernel, with its twins. Only the dense ones count towards coverage."""

    dtypes: tuple[str, ...]
    group: Group = "dense"
    legacy: tuple[str, ...] = ()  # the legacy operators that run it
    twins: tuple[str, ...] = ()
    gradient: Literal["", "kernel", "composed"] = ""  # "composed": of other operators
    gradient_dtypes: tuple[str, ...] = ()
    double_gradient: bool = False
    decomposition: bool = False
    symbolic_rule: bool | None = None  # None if the results do not say
    onednn: bool = False
    in_place: str = ""


Inventory = dict[str, Operator]  # by kernel


class Platform(NamedTuple):
    """What a run was made on, as far as an entry of the lists can depend on it."""

    paddle: str
    cpu: tuple[str, ...] | None  # its `ABILITIES`. None if the results do not say


def is_gradient(kernel: str) -> bool:
    return bool(_GRADIENT.search(kernel))


def folded_name(kernel: str, kernels: Collection[str]) -> str:
    """The kernel that a twin is counted under: `max` for `max_raw`."""
    base = _TWIN.sub("", kernel)
    return base if base in kernels else kernel


def group_of(kernel: str) -> Group:
    return next((group for group, pattern in _SET_APART if pattern.search(kernel)), "dense")


def counted_under(inventory: Inventory) -> dict[str, str]:
    """For each kernel and twin, the name of its operator."""
    return {twin: name for name, each in inventory.items() for twin in (name, *each.twins)}
