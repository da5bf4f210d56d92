"""What a check reports: one record per path."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import msgspec

PathName = Literal["legacy", "translated", "pir", "eager", "prim"]
CheckName = Literal["output", "grad", "grad2", "meta", "inplace"]
Status = Literal["passed", "failed", "known", "unchecked", "off", "unsupported", "crashed"]

PATHS: tuple[PathName, ...] = get_args(PathName)
CHECKS: tuple[CheckName, ...] = get_args(CheckName)
STATUSES: tuple[Status, ...] = get_args(Status)
WORST_FIRST: tuple[Status, ...] = (
    "crashed",
    "failed",
    "known",
    "passed",
    "unchecked",
    "off",
    "unsupported",
)
WRONG: tuple[Status, ...] = ("failed", "crashed", "known")
DTYPES: tuple[str, ...] = ("bool", "uint8", "int8", "int16", "int32", "int64", "bfloat16")
DTYPES += ("float16", "float32", "float64", "complex64", "complex128")
DOUBLE = {"float64", "complex128"}
LIMITATION = "limitation: "  # starts the reason of a record that `limitations.toml` turned off
VARIES = "varies: "  # starts the reason of a pass that a known failure says may fail the next time
BLOCKED = "blocked: "  # starts the reason of a check that did not run because an earlier one fails


@dataclass(frozen=True)
class Problem:
    """One way in which a result is wrong. `kind` is a short label such as "dtype"."""

    kind: str
    text: str


class Record(msgspec.Struct, tag="check", frozen=True, gc=False):
    """A line of the results file."""

    test: str
    op: str
    kernel: str
    check: CheckName
    path: PathName
    place: str
    dtype: str
    variant: str
    status: Status
    gating: bool
    reason: str
    finding: str = ""  # compat mode: the kind of thing that only optest objects to
    elements: int = 0  # gradient checks: the size of the largest input that was checked
    exemptions: tuple[str, ...] = ()  # the rules that this check's arguments stepped around

    def but(self, **changes: Any) -> "Record":
        return msgspec.structs.replace(self, **changes)

    @property
    def is_gating_failure(self) -> bool:
        return self.gating and self.status in ("failed", "crashed")

    @property
    def fails_as_listed(self) -> bool:
        return self.status == "known" or self.reason.startswith(LIMITATION)

    @property
    def passes_by_chance(self) -> bool:
        return self.status == "passed" and self.reason.startswith(VARIES)
