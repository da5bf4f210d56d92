"""The interface that every path has. A runner runs a case, and compares nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from optest.case import Case, Inferred, Value, Values
from optest.devices import Helper
from optest.dtypes import DType
from optest.script import NoScript, Script


@dataclass(frozen=True)
class Overwrite:
    """What an in-place twin did to one of its inputs."""

    shares_storage: bool  # with the first output
    version_raised: bool


@dataclass(frozen=True)
class Result:
    outputs: Values  # a function may hand back only some of the stated outputs
    gradients: Values = field(default_factory=dict)  # an input that nothing uses may have none
    inputs: Values = field(default_factory=dict)  # after the run, unless it may write to them
    declared: Mapping[str, tuple[list[int], DType | None]] = field(default_factory=dict)
    overwritten: Mapping[str, Overwrite] = field(default_factory=dict)  # by input
    may_reuse_buffers: bool = True  # the in-place pass could replace an operator of the program
    did_reuse_buffers: bool | None = None  # None if Paddle does not tell
    passes: tuple[str, ...] = ()  # those of a predictor that have matched
    other_way: str = ""  # how it has not run as its path says. It can then fail, but not pass
    refused: str = ""  # the error of a second call on other values, which then shows nothing
    # The symbolic shapes, by the kind of problem and the tensor.
    inferred: Mapping[tuple[str, str], Inferred] = field(default_factory=dict)
    origin: "tuple[Case, Runner] | None" = None  # what was run, and by whom


Forward = Callable[[Values], Values]  # from inputs to outputs


@np.errstate(all="ignore")
def smaller_inputs(case: Case) -> Values:
    """The other values of a second call. Smaller ones stay inside most domains."""
    floating = {name: case.inputs.values[name] for name in case.inputs.inexact}
    return {n: Value(np.asarray(v.array * 0.75, v.array.dtype), v.lod) for n, v in floating.items()}


def stale_result(case: Case) -> Value:
    """What the tensor holds that is given as `out`. It has the form of the right result."""
    right = case.outputs.values[case.checked_outputs[0]].array
    return Value(np.asarray(~right if right.dtype == bool else np.full_like(right, 77)))


class Runner(ABC):
    reuses_buffers = False  # the in-place pass is on, unless the case says otherwise
    builds_legacy = False  # it takes a program as the case's `operators`, and not as its function
    saves_a_model = False  # with the case's `constants` as its weights
    formats: Collection[str] = ()  # of the sparse tensors that it can take and return

    def missing_format(self, case: Case) -> str:
        lacking = sorted(case.formats.difference(self.formats))
        return f"this path can carry no {lacking[0]} tensor" if lacking else ""

    @abstractmethod
    def missing(self, case: Case) -> str:
        """Why this Paddle has no way to run the case on this path, or ""."""

    @abstractmethod
    def forward(self, case: Case) -> Result: ...

    def backward(self, case: Case) -> Result:
        """The product of the case's cotangents with the Jacobian, if the path offers that."""
        raise NotImplementedError

    def echo(self, case: Case) -> Values:
        """The case's inputs, fed and read back with no operator between. It probes a device.

        With `in_place`, they are first written to other tensors of the same layout.
        """
        raise NotImplementedError

    def helpers(self, case: Case) -> set[Helper]:
        """What runs on the device beside the operator, and is no part of it."""
        has_no_cotangent = case.backward and case.outputs.values.keys() - case.backward.cotangents
        needed: dict[Helper, object] = {
            "copy": case.reuse_buffers or case.tensor_attr or (case.in_place and case.backward),
            "fill": case.tensor_attr or has_no_cotangent,
            "view": case.views,
        }
        return {helper for helper, is_needed in needed.items() if is_needed}

    def compile(self, case: Case) -> Forward:
        """The forward pass alone, as a cheap function to call many times. A `cost` needs it."""
        raise NotImplementedError

    def saves_pir(self, case: Case) -> bool:
        """Whether it builds the case in PIR, and saves that."""
        return False

    def folders(self) -> list[str]:
        """Where a run writes files."""
        return []

    def passes(self, case: Case | None = None) -> dict[str, bool]:
        """The passes that run, up to one that raises, and whether each matches in the case."""
        return {}

    def suspected_passes(self, case: Case) -> list[str]:
        """Those that may be at fault when the case fails, the most telling first."""
        return []

    def source(self, case: Case, script: Script) -> Iterable[str]:
        """Lines that do the same. They leave an expression for each result in `script.found`."""
        raise NoScript("this path has no script")

    def as_run(self, case: Case) -> Case:
        """With any input that this path adds to it."""
        return case

    def program(self, case: Case) -> Any:
        """For a person to look at. None if the path builds none."""
        return None

    def explain(self, case: Case, error: str) -> str:
        """A sentence to add to an error that this path raised."""
        return ""
