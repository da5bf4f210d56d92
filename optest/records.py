"""What a check reports: one record for each path. A failure is data, and its text comes last."""

from collections.abc import Collection
from typing import Any, Literal, get_args

import msgspec

from optest.renamed import RENAMED

Status = Literal["passed", "failed", "known", "unchecked", "off", "unsupported", "crashed"]
ValueClass = Literal["nan", "inf", "zero", "number"]
# Where an exception came from, if not from the operator: making a tensor, reading one, or Python
# code that does not call the function rightly.
Stage = Literal["", "feed", "fetch", "call"]
Depth = Literal["standard", "full"]
# The kinds of a sweep's items. docs/cases.md explains each.
ShapeEdge = Literal["0-D", "0-size", "size-1", "negative-axes", "broadcast", "broadcast-scalar"]
ValueEdge = Literal["zeros", "ties", "large", "inf", "nan", "limits"]
FullEdge = Literal["axis", "attribute", "twice", "rank", "equal-sizes", "width", "long"]
RefusedEdge = Literal["refused", "refused-axis", "refused-shapes", "refused-index", "refused-empty"]
BorderEdge = Literal[
    "border-attribute",
    "border-window",
    "border-index",
    "border-dtype",
    "border-size",
    "border-rank",
]
OtherEdge = Literal["sample", "dtype", "without", "in-place-view", "integer-gradient", "witness"]
Edge = Literal[
    ShapeEdge, ValueEdge, FullEdge, RefusedEdge, BorderEdge, OtherEdge, "crossed", "sparse"
]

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
FAILURES: tuple[Status, ...] = ("failed", "crashed")  # no entry of the lists excuses them
WRONG: tuple[Status, ...] = (*FAILURES, "known")
COMPARED: tuple[Status, ...] = ("passed", *WRONG)
DTYPES: tuple[str, ...] = ("bool", "uint8", "int8", "int16", "int32", "int64", "bfloat16")
DTYPES += ("float16", "float32", "float64", "complex64", "complex128")
DOUBLE = {"float64", "complex128"}
UNKNOWN_SIZES, UNKNOWN_BATCH = "unknown sizes", "unknown batch size"  # variants of `meta`
ONLY = "only "  # how a variant of `grad` starts: the other inputs are frozen
INTEGERS = "integers"  # a variant of `grad`: the inputs are integers
FINITE_DIFFERENCES = "finite differences"  # the variant of a crash that only a moved input causes
UNSTATED = "unstated"  # the kind of a problem of which an old results file has only the text
MARKS = ("limitation", "varies", "blocked")  # the fields of a record that qualify its status


class Mismatch(msgspec.Struct, frozen=True, gc=False):
    """The elements of a tensor that are wrong."""

    count: int
    size: int  # of the tensor
    at_least: bool  # the search stopped before it had seen every element
    not_finite: int  # how many of them are, or should be, NaN or infinite
    error: float  # the largest absolute error of the others
    relative_error: float  # and the largest as a share of the larger of the two values
    index: tuple[int, ...]  # of the element that is furthest beyond its allowance
    got: str  # these three are of that element. JSON has no NaN, and no complex numbers
    expected: str
    allowed: str
    got_classes: tuple[ValueClass, ...] = ()  # all that occur among the wrong elements
    expected_classes: tuple[ValueClass, ...] = ()

    def __str__(self) -> str:
        both_nan = "nan" in self.got and "nan" in self.expected
        return (
            f"{'at least ' * self.at_least}{self.count:,} of {self.size:,} elements differ; worst "
            f"at {list(self.index)}: got {self.got}, expected {self.expected}, allowed "
            f"{self.allowed}{' (NaN matches NaN only with equal_nan=True)' * both_nan}"
        )


class Problem(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One way in which a result is wrong. docs/running.md lists the kinds."""

    kind: str
    tensor: str = ""
    detail: str = ""  # a sentence, where there is no `mismatch`
    mismatch: Mismatch | None = None
    against: str = ""  # the run that it was compared with, if that was not the reference
    exception: str = ""  # the class of what was raised, as "module:name"
    stage: Stage = ""
    evidence: Any = None  # for a script or a debugger, mostly a `compare.Expected`. Not in a record

    def replace(self, **changes: Any) -> "Problem":
        return msgspec.structs.replace(self, **changes)

    @property
    def subject(self) -> tuple[str, ...]:
        """What is wrong, apart from the numbers."""
        return self.kind, self.tensor, self.against, self.exception

    def __str__(self) -> str:
        lead = "the operator changed its input " if self.kind == "mutated input" else ""
        tensor = f"{self.tensor}: " if self.tensor else ""
        against = f" (against {self.against})" if self.against else ""
        return f"{lead}{tensor}{self.mismatch or self.detail}{against}"


class Record(msgspec.Struct, tag="check", frozen=True, gc=False):
    """A line of the results file."""

    test: str
    op: str
    kernel: str
    check: str
    path: str
    place: str
    dtype: str
    variant: str
    status: Status
    gating: bool
    reason: str  # for people. Decisions rest on the other fields
    finding: str = ""  # compat mode: the kind of thing that only optest objects to
    elements: int = 0  # gradient checks: the size of the largest input that was checked
    exemptions: tuple[str, ...] = ()  # the rules that this check's arguments stepped around
    problems: tuple[Problem, ...] = ()
    paths_agree: bool = False  # it failed, and so did every other path, with the same values
    limitation: bool = False  # it is `off` because it failed as `limitations.toml` says
    varies: bool = False  # a known failure says that it may come out otherwise the next time
    blocked: bool = False  # it did not run, because an earlier check failed
    near_miss: bool = False  # it missed by little, and not with other values
    dropped_edge: bool = False  # of a sweep, named by `variant`: the reference refuses it
    passes: tuple[str, ...] = ()  # those of the predictor that have matched
    abilities: tuple[str, ...] = ()  # of the processor: it is known or blocked only for their sake
    edge: str = ""  # the kind of a sweep's item
    depth: Depth = "standard"  # the least at which the item exists
    defects: tuple[str, ...] = ()  # the names of those that it has met
    call: str = ""  # a `CallSummary`, as text. In the results file, it is a line before this one

    @classmethod
    def of(cls, **fields: Any) -> "Record":
        """One that has passed and gates, and whose texts are empty, unless `fields` say more."""
        return cls("", "", "", "", "", "", "", "", "passed", True, "").replace(**fields)

    def replace(self, **changes: Any) -> "Record":
        return msgspec.structs.replace(self, **changes)

    def with_problems(self, problems: tuple[Problem, ...]) -> "Record":
        """It has failed if there is any, and otherwise passed."""
        reason = "\n".join(map(str, problems))
        problems = tuple(problem.replace(evidence=None) for problem in problems)
        return self.replace(
            status="failed" if problems else "passed", problems=problems, reason=reason
        )

    def is_of_the_run(self, other: "Record") -> bool:
        """Whether the two say the same of one operator's check, variant and path."""
        mine, theirs = ((r.check_id, r.place, r.status, r.problems) for r in (self, other))
        return mine == theirs

    @property
    def op_names(self) -> set[str]:
        """By which a list may name its operator."""
        return {self.op, self.kernel, RENAMED.get(self.op, "")} - {""}

    @property
    def modern_op(self) -> str:
        """The operator as Paddle names it today. Only a record with a kernel has a legacy name."""
        return RENAMED.get(self.op, self.op) if self.kernel else self.op

    @property
    def op_label(self) -> str:
        """For a message, such as `matmul (matmul_v2)`."""
        return self.op if self.modern_op == self.op else f"{self.modern_op} ({self.op})"

    @property
    def where(self) -> tuple[str, ...]:
        """What tells it from the other records of its test."""
        return self.op, self.check, self.variant, self.path, self.dtype

    @property
    def check_id(self) -> tuple[str, ...]:
        """What tells it from the other records of its run, and finds it again in another run."""
        return self.test, *self.where

    @property
    def variant_suffix(self) -> str:
        """For a message, after the name of the check."""
        return f" ({self.variant})" if self.variant else ""

    @property
    def explanation(self) -> str:
        """The reason, led by the mark that qualifies it."""
        return "".join(f"{mark}: " for mark in MARKS if getattr(self, mark)) + self.reason

    @property
    def is_failure(self) -> bool:
        return self.status in FAILURES

    @property
    def is_gating_failure(self) -> bool:
        return self.gating and self.is_failure

    @property
    def has_only_text(self) -> bool:
        """It has failed, and no fields say how."""
        return any(problem.kind == UNSTATED for problem in self.problems)

    @property
    def fails_as_listed(self) -> bool:
        return self.status == "known" or self.limitation


def file_of(test: str) -> str:
    """The file in pytest's node id."""
    return test.partition("::")[0]


def witness_in(test: str) -> str:
    """The label of the witness in pytest's node id. Empty for any other test."""
    _, is_a_witness, rest = test.rpartition("[witness-")
    return rest.removesuffix("]") if is_a_witness else ""


def place_kind(place: str) -> str:
    """`gpu` for `gpu:0`."""
    return place.partition(":")[0]


def gradient_label(name: str) -> str:
    """What a problem calls the gradient of that input."""
    return f"gradient of {name}"


def in_dtype_order(names: Collection[str]) -> list[str]:
    """Results may also name a dtype that is not in `DTYPES`. Such come last."""
    return [*(name for name in DTYPES if name in names), *sorted(set(names) - set(DTYPES))]
