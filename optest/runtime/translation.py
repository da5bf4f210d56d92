"""Whether a legacy operator can be translated to PIR, and what is missing if it cannot."""

import re
from typing import Any

from paddle.base import core

from optest.errors import NotSupported
from optest.runtime.capabilities import pir_op_has
from optest.runtime.definitions import is_custom
from optest.runtime.kernels import kernel_name

_NO_DEFINITION = re.compile(r"should have corresponding OpInfo (?:\w+\.)?(\w+)")
_NO_ARGUMENT = re.compile(
    r"(?:arg|input|output|attribute) (\w+) .{0,40}(?:not found|not be empty|should be optional)",
    re.I,
)


def translates(op_type: str) -> bool:
    kernel = kernel_name(op_type)
    if op_type == "conditional_block":  # it becomes `if`, with the program that it is in
        return True
    if any(pir_op_has(name) for name in (kernel, f"{kernel}_")):
        return True
    program = core.ProgramDesc()  # it may have another name in PIR, or a translator of its own
    program.block(0).append_op().set_type(op_type)
    return not core.pir.check_unregistered_ops(program)


def require_custom_operators_in_pir(op_type: str, program: Any) -> None:
    """The translator looks for an in-place operator only if one variable is input and output.

    So it finds none if an optional input of `SetInplaceMap` is left out. No author can change that.
    """
    if is_custom(op_type) and (missing := core.pir.check_unregistered_ops(program.desc)):
        raise NotSupported(f"Paddle cannot translate {missing[0]} with these inputs to PIR")


def missing_piece(op_type: str, error: str) -> str:
    """A sentence to add to the error of the `translated` path, or ""."""
    if match := _NO_DEFINITION.search(error):
        piece = f"PIR has no definition of {match[1]}, or op_compat.yaml does not map it to one"
    elif match := _NO_ARGUMENT.search(error):
        piece = f"op_compat.yaml does not map {match[1]} to a legacy name, or it should be optional"
    else:
        return ""
    return f" Missing: {piece}. See `optest audit {op_type} --source PADDLE_CHECKOUT`."
