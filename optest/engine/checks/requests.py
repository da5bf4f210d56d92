"""What a caller asks of a plain check: the arguments of `check_output` or `check_grad`, as data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from optest.case import Case, Values
from optest.engine.tolerance import GradientTolerance, OutputTolerance


@dataclass(frozen=True)
class OutputRequest:
    tolerance: OutputTolerance = field(default_factory=OutputTolerance)
    equal_nan: bool = False
    checker: Callable[[Values], object] | None = None  # it judges the values, and no reference
    # With a checker: the outputs whose shape is not known. With None, no form at all is compared.
    any_shape: Sequence[str] | None = None
    negative_zeros: bool = False  # where -0.0 is stated, 0.0 is wrong

    @property
    def is_repeatable(self) -> bool:
        """Whether two runs of one path must give the same bits."""
        return self.checker is None


@dataclass(frozen=True)
class GradientRequest:
    wrt: Sequence[str]
    outputs: Sequence[str]
    frozen: Sequence[str] = ()
    tolerance: GradientTolerance = field(default_factory=GradientTolerance)
    # The test's own gradients: arrays, or a function of the cotangents and the outputs.
    stated: Sequence[object] | Callable[[Values, Values], object] | None = None
    cotangents: Sequence[object] | None = None
    uniform: bool = False  # the cotangent of `mean(output)` instead of a random one
    is_round: bool = (
        False  # small round cotangents, which a person can read, instead of random ones
    )
    first_step: float | None = None
    numeric_place: str = "cpu"
    exhaustive: bool = False

    @property
    def is_repeatable(self) -> bool:
        return not callable(self.stated)


@dataclass(frozen=True)
class RefusalRequest:
    match: str = ""  # a regular expression that the error must hold
    control: Case | None = None  # a valid call. Where that fails too, an error shows nothing
    control_summary: str = ""  # by which the lists know that the control crashes
    advice: str = ""  # where it is only the reference that calls the input invalid


@dataclass(frozen=True)
class SurvivalRequest:
    """For a call that has no right answer. It may return or raise, and must not crash."""

    why: str
    wrt: Sequence[str] = ()  # with these, the backward pass runs too
    variant: str = ""
    outputs: Sequence[str] = ()  # those that get a cotangent. By default, the first


Request = OutputRequest | GradientRequest | RefusalRequest | SurvivalRequest
