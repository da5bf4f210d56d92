"""A case as a plain value, and how the forms that tests write become one."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from optest.dtypes import BFLOAT16, Array, DType, from_bits, is_inexact
from optest.errors import CaseError, hint
from optest.sparse import Sparsity, Storage, is_sparse

Lod = tuple[tuple[int, ...], ...]
NOT_AN_ARRAY = "is a sparse tensor. State it as a dense array, with optest.coo or optest.csr"


@dataclass(frozen=True, eq=False)
class Value:
    """A tensor's contents. `lod` holds sequence lengths, outermost level first."""

    array: Array
    lod: Lod = ()
    sparsity: Sparsity | None = None  # the array is dense all the same

    @property
    def format(self) -> str:
        return self.sparsity.format if self.sparsity else "dense"

    @property
    def repeats(self) -> bool:
        return bool(self.sparsity and self.sparsity.repeats)

    @property
    def stored(self) -> Array:
        """The elements that Paddle holds."""
        return self.array[tuple(self.sparsity.indices)] if self.sparsity else self.array

    def with_array(self, array: Array) -> "Value":
        """Other values in the same structure. An element that is not stored stays zero."""
        if self.sparsity and array.shape == self.array.shape:
            array = self.sparsity.as_stored(array)
        return Value(array, self.lod, self.sparsity)


Values = Mapping[str, Value]


SYMBOLIC_SHAPE, SYMBOLIC_DATA = "symbolic shape", "symbolic data"  # also kinds of problem


class Inferred(NamedTuple):
    """What Paddle infers of a tensor's sizes, or of the elements of an integer tensor."""

    formulas: str  # such as "[Add(S0, S2), 3]"
    values: list[float]  # for the inputs' real sizes. NaN depends on more than those


@dataclass(frozen=True, eq=False)
class Slots:
    """The inputs or the outputs. A slot names one tensor, or a list of them."""

    members: Mapping[str, str | tuple[str, ...]]
    values: Values

    @property
    def inexact(self) -> list[str]:
        """The names of the floating and complex tensors, which can have a gradient."""
        return [name for name, value in self.values.items() if is_inexact(value.array.dtype)]

    def names_in(self, slot: str) -> tuple[str, ...]:
        members = self.members[slot]
        return (members,) if isinstance(members, str) else members

    def resolve(self, names: str | Iterable[str], argument: str) -> list[str]:
        """The tensors that `names` stand for: each is a tensor's name or a whole slot's."""
        # A set has no order of its own, and a string's hash differs from run to run.
        listed = sorted(names) if isinstance(names, set | frozenset) else as_list(names)
        tensors: list[str] = []
        for name in listed:
            if name not in self.values and name not in self.members:
                valid = {*self.values, *self.members}
                raise CaseError(f"{argument}: the case has no {name!r}. {hint(str(name), valid)}")
            tensors += [name] if name in self.values else self.names_in(name)
        return list(dict.fromkeys(tensors))

    def with_values(self, values: Values) -> "Slots":
        return Slots(self.members, {**self.values, **values})

    def merging(self, same: Mapping[str, str]) -> "Slots":
        """Each of these tensors gives way to the other, which then fills both places."""
        members: dict[str, str | tuple[str, ...]] = {
            slot: same.get(each, each)
            if isinstance(each, str)
            else tuple(map(same.get, each, each))
            for slot, each in self.members.items()
        }
        return Slots(members, {n: value for n, value in self.values.items() if n not in same})

    def only(self, slots: Iterable[str]) -> "Slots":
        members = {slot: self.members[slot] for slot in slots}
        names = [name for slot in members for name in self.names_in(slot)]
        return Slots(members, {name: self.values[name] for name in names})


@dataclass(frozen=True, eq=False)
class Api:
    """The Python function that the `pir` and `eager` paths call."""

    function: Callable[..., Any]
    returns: tuple[str, ...] | None = None  # the output slots, in the order it returns them
    in_tree: bool = False  # call it exactly as Paddle's harness does, and never by name


@dataclass(frozen=True)
class AbsentFunction:
    """Stands for a `python_api` that is given by a name which this Paddle does not have."""

    path: str

    @property
    def __name__(self) -> str:
        return self.path.rpartition(".")[2]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise LookupError(self.path)


@dataclass(frozen=True, eq=False)
class Backward:
    """Asks for gradients, where a case without it asks for outputs."""

    wrt: Sequence[str]  # the inputs whose gradients are wanted
    differentiable: Sequence[str]  # those and any others that are not frozen
    cotangents: Values  # by output
    keep_outputs: bool = True  # a graph fetches them too, which costs time and pins their buffers

    def require_outputs(self, returned: Collection[str]) -> None:
        if missing := [name for name in self.cotangents if name not in returned]:
            raise LookupError(f"the function does not return {', '.join(missing)}")


@dataclass(frozen=True, eq=False)
class FirstOrder:
    """Marks a case whose outputs are an operator's gradients, with cotangents as more inputs."""

    wrt: Mapping[str, str]  # the operator's inputs, by the name of their gradient
    cotangents: Mapping[str, str]  # the operator's outputs, by the name of their cotangent
    outputs: Slots  # the operator's
    inner: "FirstOrder | None" = None  # for a third order: that "operator" is a gradient too


@dataclass(frozen=True, eq=False)
class LegacyOperator:
    """One of several in a legacy program. Its slots have the names of that program's tensors."""

    op_type: str
    inputs: Mapping[str, Sequence[str]]
    outputs: Mapping[str, Sequence[str]]
    attrs: Mapping[str, Any]
    dtypes: Mapping[str, DType]  # of those outputs that the program uses


@dataclass(frozen=True, eq=False)
class Case:
    """All that a path needs to run an operator. It can be pickled if its function can."""

    op_type: str  # empty where the case names only a Python API
    inputs: Slots
    outputs: Slots
    attrs: Mapping[str, Any] = field(default_factory=dict)
    api: Api | None = None
    prim_api: Api | None = None  # for the `prim` path, if that calls another function
    operators: Sequence[LegacyOperator] = ()  # with no `op_type`: they compute what `api` does
    place: str = "cpu"
    seed: int = 0  # Paddle's generator gets it before every run
    unchecked: frozenset[str] = frozenset()  # outputs that are neither fetched nor compared
    # The outputs that it leaves out, each with the reason. With None, it may leave out any.
    not_compared: Mapping[str, str] | None = None
    backward: Backward | None = None
    first_order: FirstOrder | None = None
    other_batch: Values = field(default_factory=dict)  # valid inputs, with another batch size

    # Other ways to run the case, which must not change its result. `variant` names the one taken.
    variant: str = ""
    views: bool = False  # inputs and cotangents are not contiguous
    declared_shapes: Mapping[str, Sequence[int]] = field(default_factory=dict)  # -1 is unknown
    symbolic: bool = False  # nothing runs, and Paddle only infers the symbolic shapes
    tensor_attr: str = ""  # this attribute is passed as a tensor
    as_a_list: bool = False  # or as a list, with a tensor for each of its members
    is_public: bool = False  # the operator's public function is called, as far as it can be guessed
    into_out: bool = False  # the result is read from a tensor that is given as the argument `out`
    in_place: bool = False  # the in-place twin is called
    read_through: str = ""  # the first output is read through another view of this input
    second_call: bool = False  # the outputs are read after another call, on other values
    # The in-place pass: on, with copies of the inputs for it to overwrite; off; or as it comes.
    reuse_buffers: bool | None = None
    forward_rule: bool = False  # the gradient is taken through the decomposed forward
    bytecode: bool = False  # `to_static` translates the bytecode (SOT), and not the source
    legacy_format: bool = False  # the legacy program is saved
    constants: frozenset[str] = frozenset()  # these inputs are saved with the model
    without_pass: str = ""  # the predictor leaves it out. Spaces part several names

    @property
    def name(self) -> str:
        return operator_name(self.op_type, self.api)

    @cached_property
    def formats(self) -> set[str]:
        """Those of its sparse tensors."""
        values = *self.inputs.values.values(), *self.outputs.values.values()
        return {each.format for each in values if each.sparsity}

    @property
    def checked_outputs(self) -> list[str]:
        return [name for name in self.outputs.values if name not in self.unchecked]

    def require_a_reason_for(self, unstated: Iterable[str]) -> None:
        """An output that nothing compares could be wrong, and nobody would know."""
        reasons = self.not_compared
        for name in (name for name in unstated if reasons is not None and name not in reasons):
            raise CaseError(
                f"{self.name} also returns {name!r}, and nothing would compare it. State that "
                f'output, or say why not: not_compared = {{"{name}": "the reason"}}'
            )

    @property
    def is_composed(self) -> bool:
        """Whether a `first_order` case is the gradient of several operators, and not of one."""
        return not self.op_type or bool(self.first_order and self.first_order.inner)

    @cached_property
    def operator_alone(self) -> "Case":
        """The case that a `first_order` one is the gradient of."""
        assert self.first_order is not None
        cotangents, outputs = self.first_order.cotangents, self.first_order.outputs
        return replace(
            self,
            inputs=self.inputs.only(slot for slot in self.inputs.members if slot not in cotangents),
            outputs=outputs,
            unchecked=frozenset(outputs.values.keys() - cotangents.values()),
            backward=None,
            first_order=self.first_order.inner,
        )


def operator_name(op_type: str, api: Api | None) -> str:
    return op_type if op_type or api is None else f"api.{function_name(api.function)}"


def function_name(function: Callable[..., Any]) -> str:
    function = getattr(function, "func", function)  # a partial
    return getattr(function, "__name__", type(function).__name__).lstrip("_")


def as_list(items: Any) -> list[Any]:
    """One thing or several, as a list."""
    if items is None:
        return []
    single = isinstance(items, str | np.ndarray | np.generic) or not isinstance(items, Iterable)
    return [items] if single else list(items)


def names_among(slots: Slots, written: Any) -> list[str]:
    """Those of the names that the case has. `set("Filter")`, a set of letters, has none."""
    names = sorted(written) if isinstance(written, set) else as_list(written)
    return [name for name in names if name in slots.members or name in slots.values]


def parse_slots(written: object, what: str) -> Slots:
    """Read `self.inputs` or `self.outputs`. A slot set to None is absent."""
    if not isinstance(written, Mapping):
        raise CaseError(f"{what} must be a dict of arrays, not {type(written).__name__}")
    members: dict[str, str | tuple[str, ...]] = {}
    values: dict[str, Value] = {}
    for slot, content in written.items():
        if content is None:
            continue
        variadic = _is_variadic(content)
        named = [_named(slot, *pair) for pair in enumerate(content)] if variadic else []
        for name, item in named if variadic else [(slot, content)]:
            value = parse_value(item, f"{what}[{slot!r}]")
            if name in values and not np.array_equal(values[name].array, value.array):
                raise CaseError(f"{what}: two different tensors are both named {name!r}")
            values[name] = value
        members[slot] = tuple(name for name, _ in named) if variadic else slot
    return Slots(members, values)


def parse_value(item: object, where: str) -> Value:
    """Read an array, a number, or an array with its LoD or its `Storage`."""
    data, lod = item if isinstance(item, tuple) and len(item) == 2 else (item, ())
    if is_sparse(data):  # NumPy would have Paddle read it as dense, and crash
        raise CaseError(f"{where} {NOT_AN_ARRAY}")
    if isinstance(storage := lod, Storage):
        if isinstance(data, tuple):
            raise CaseError(f"{where} needs an array. Only a sweep draws one from a shape")
        array = parse_value(data, where).array
        try:
            return Value(array, sparsity=storage.of(array)).with_array(array)
        except ValueError as error:
            raise CaseError(f"{where}: {error}") from None
    try:
        array = from_bits(np.asarray(data, order="C")).view()
        lengths = tuple(tuple(int(length) for length in level) for level in lod)
    except (TypeError, ValueError) as error:
        raise CaseError(f"{where} is neither an array nor an (array, lod) pair: {error}") from None
    if array.dtype.kind not in "biufc" and array.dtype != BFLOAT16:
        raise CaseError(f"{where} must hold numbers, not {array.dtype}")
    array.flags.writeable = False
    return Value(array, lengths)


def _is_variadic(content: object) -> bool:
    if isinstance(content, tuple):
        return bool(content) and all(map(_is_named, content))
    return isinstance(content, list) and all(
        _is_named(item) or isinstance(item, np.ndarray | tuple) for item in content
    )


def _is_named(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str)


def _named(slot: str, index: int, item: Any) -> tuple[str, object]:
    return (item[0], item[1]) if _is_named(item) else (f"{slot}{index}", item)
