"""The one interface that every path has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from optest.case import Case, Value, Values
from optest.dtypes import DType
from optest.records import PathName


@dataclass(frozen=True)
class Result:
    outputs: Values  # a function may hand back only some of the stated outputs
    input_after: Callable[[str], Value]  # what an input's tensor holds now that it has run
    declared: Mapping[str, tuple[list[int], DType | None]] = field(default_factory=dict)
    overwritten: Mapping[str, "Overwrite"] = field(default_factory=dict)  # in place: by input


@dataclass(frozen=True)
class Overwrite:
    shares_storage: bool  # with the first output
    version_raised: bool


@dataclass(frozen=True)
class Backward:
    wrt: Sequence[str]  # the inputs whose gradients are wanted
    differentiable: Sequence[str]  # those and any others that are not frozen
    cotangents: Values  # by output
    keep_outputs: bool = False  # a random operator's gradient makes sense only beside them

    def require_outputs(self, returned: Collection[str]) -> None:
        if missing := [name for name in self.cotangents if name not in returned]:
            raise LookupError(f"the function does not return {', '.join(missing)}")


@dataclass(frozen=True)
class Gradients:
    by_input: Values  # an input that the outputs do not depend on may have none
    outputs: Values  # of the same run, if they were asked for


Forward = Callable[[Values], Result]


class Path(ABC):
    name: PathName

    @abstractmethod
    def missing(self, case: Case) -> str:
        """Why this Paddle has no way to run the case on this path, or ""."""

    @abstractmethod
    def compile(self, case: Case) -> Forward:
        """The forward pass as a function of the inputs, cheap to call again."""

    @abstractmethod
    def vjp(self, case: Case, backward: Backward) -> Gradients:
        """The product of the cotangents with the Jacobian."""

    def forward(self, case: Case) -> Result:
        return self.compile(case)(case.inputs.values)

    def may_write_to_inputs(self, case: Case) -> bool:
        return False
