"""The comment at the top of a script: what is wrong, how the call is made, and with what."""

import platform
import re
from collections.abc import Iterator, Sequence
from textwrap import TextWrapper, shorten

import numpy as np

from optest import __version__
from optest.case import Case
from optest.engine.checks.context import Failure
from optest.records import Record
from optest.results.text import first_line, printable
from optest.runtime.capabilities import COMMIT, VERSION

MAX_PROBLEM = 120  # characters
VARIES = "It shows only in some runs, so a run that passes proves nothing."
_COMMENT = TextWrapper(100, "# ", "# ", break_long_words=False, break_on_hyphens=False)


def heading_of(record: Record) -> list[str]:
    """The first sentences: the defect's reason, where the lists know the failure."""
    return [record.reason.partition("\n")[0]] if record.status == "known" else []


def header(failure: Failure, heading: Sequence[str]) -> str:
    record = failure.record
    where = f"{record.op}, {record.check} check, {record.path} path, {record.dtype}, {record.place}"
    paragraphs = [
        *heading,
        " ".join([f"{where}: {_what(failure)}", *_how(failure.case), *[VARIES] * record.varies]),
        f"It fails with Paddle {VERSION} ({COMMIT[:10]}), NumPy {np.__version__}, "
        f"Python {platform.python_version()} and optest {__version__}.",
    ]
    text = "\n".join(_COMMENT.fill(printable(each)) for each in paragraphs if each.strip())
    text += f"\n# Test: {printable(record.test)}" * bool(record.test)
    # Python would take that for the file's encoding.
    lines = text.split("\n")
    return "\n".join(
        [*(re.sub("coding(?=[:=])", "coding ", each) for each in lines[:2]), *lines[2:]]
    )


def _what(failure: Failure) -> str:
    if not failure.problems:
        return "the process dies or hangs."
    first = failure.problems[0]
    if first.kind != "values":
        text = shorten(first_line(str(first)), MAX_PROBLEM, placeholder=" ...")
        return text + "." * (not text.endswith("."))
    tensors = _and([each.tensor for each in failure.problems if each.kind == "values"])
    return f"wrong {tensors}{f', against {first.against}' * bool(first.against)}."


def _how(case: Case) -> Iterator[str]:
    """Each way in which the call is not the plain one, in words."""
    if backward := case.backward:
        inputs = case.operator_alone.inputs if case.first_order else case.inputs
        if frozen := [name for name in inputs.inexact if name not in backward.differentiable]:
            yield f"{_and(frozen)} {'are' if len(frozen) > 1 else 'is'} frozen."
    if case.variant.startswith("without "):
        yield f"The loss does not use {case.variant.removeprefix('without ')}."
    tensors = "a list of tensors" if case.as_a_list else "a tensor"
    ways = {
        "It is the gradient of the gradient.": case.first_order and not case.first_order.inner,
        "It is the third order.": case.first_order and case.first_order.inner,
        "The tensors are not contiguous.": case.views,
        "The program declares some sizes as -1.": case.declared_shapes,
        "Paddle infers its symbolic shapes.": case.symbolic,
        f"The attribute {case.tensor_attr} is passed as {tensors}.": case.tensor_attr,
        "The result is read from the argument `out`.": case.into_out,
        "The call is in place.": case.in_place,
        f"What it writes is read through another view of {case.read_through}.": case.read_through,
        "The result is read after a second call.": case.second_call,
        "The in-place pass is on.": case.reuse_buffers,
        "The gradient goes through the decomposed forward pass.": case.forward_rule,
        "to_static translates the bytecode (SOT).": case.bytecode,
        "The model is saved in the legacy format.": case.legacy_format,
        f"The model has {_and(sorted(case.constants))} as weights.": case.constants,
    }
    yield from (words for words, is_taken in ways.items() if is_taken)


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
