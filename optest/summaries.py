"""What a call was like: its shapes, dtypes and attributes, and what is special about its values.

The conditions of the lists read nothing else. So the engine, the gate and `optest lists accept`
all judge a call alike, and the last two need neither its arrays nor Paddle.
"""

from functools import lru_cache
from typing import Any

import msgspec

MAX_BYTES = 2**18  # a call with thousands of tensors has no summary, and meets no condition
Number = int | float | str  # JSON has no NaN and no infinity, so those are text


class SparseSummary(msgspec.Struct, frozen=True, omit_defaults=True):
    storage: str = "dense"  # the format. The evaluator of conditions forbids that word
    nnz: int = 0
    pattern: int = 0  # a checksum of the indices
    dense_axes: int = 0
    index_dtype: str = ""
    unsorted: bool = False
    repeats: bool = False
    empty_row: bool = False
    empty_batch: bool = False


DENSE = SparseSummary()


class TensorSummary(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    shape: list[int]
    dtype: str
    # Of the finite values. A complex tensor has the range of its real parts.
    min: int | float | None = None
    max: int | float | None = None
    smallest: int | float | None = None  # the magnitudes, without zeros
    largest: int | float | None = None
    holds: list[Number] = []  # those of NaN, the infinities, 0, 1, -1 and the attributes' numbers
    negative_zero: bool = False
    ties: bool = False  # two elements are equal
    lod: list[list[int]] = []
    sparse: SparseSummary = DENSE  # the fields above are then of its stored values


class StepSummary(msgspec.Struct, frozen=True, omit_defaults=True):
    """One call of a program. Its tensors go by their names."""

    op: str
    operands: list[str] = []
    results: list[str] = []
    attrs: dict[str, Any] = {}
    kind: str = ""  # "view" or "twin"


class CallSummary(msgspec.Struct, tag="call", frozen=True, omit_defaults=True):
    """A line of the results file. It holds for the checks that follow it."""

    inputs: dict[str, TensorSummary | list[TensorSummary]] = {}
    attrs: dict[str, Any] = {}  # with the defaults
    outputs: dict[str, TensorSummary | list[TensorSummary]] = {}  # as they should be
    absent: list[str] = []  # the other arguments that the operator can take
    frozen: list[str] = []  # the floating inputs whose gradient is not wanted
    ties: bool = False  # two elements are equal, of one input or of two
    unstated: list[str] = []  # the other outputs that the operator defines for its callers
    also_given: list[str] = []  # absent arguments that a variant passes, such as `out`
    # Of a program, whose `inputs` are all its tensors.
    steps: list[StepSummary] = []
    cured_by: list[str] = []  # passes. Without any one of them, its check has not failed

    def as_text(self) -> str:
        """A record holds this form, which is quick to hash and to send."""
        text = msgspec.json.encode(self)
        return text.decode() if len(text) <= MAX_BYTES else ""


@lru_cache(maxsize=4096)
def summary_in(text: str) -> CallSummary:
    return msgspec.json.decode(text, type=CallSummary)
