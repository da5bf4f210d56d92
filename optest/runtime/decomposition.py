"""Decompose a PIR program, and make sure that it happened: Paddle may skip it without a word."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import paddle
from paddle import decomposition
from paddle.base import core

from optest.case import Case
from optest.errors import NotSupported
from optest.runtime import capabilities
from optest.runtime.capabilities import pir_op_has
from optest.runtime.kernels import kernel_name
from optest.runtime.programs import Graph
from optest.runtime.state import set_prim, using_flags

_SKIP_SOME = "FLAGS_comp_skip_default_ops"  # Paddle 3 leaves dropout and embedding whole by default


def operators_with_a_rule(graph: Graph) -> set[str]:
    """The case's own, if the program has it. Raises if there is none."""
    ops = graph.program.global_block().ops
    own = [op for op in ops if op.name() == _pir_name(graph.case)]
    if targets := {op.name() for op in own or ops if _has_rule(op)}:
        return targets
    raise NotSupported(f"{graph.case.name} has no decomposition rule")


def decompose_forward(graph: Graph) -> Graph:
    targets = operators_with_a_rule(graph)
    with paddle.pir.core.program_guard(graph.program):
        # Paddle 2 hands back freed values for all outputs but the first. It does redirect uses.
        copies = list(map(paddle._C_ops.assign, graph.outputs.values()))
    backward = core._is_bwd_prim_enabled()
    set_prim(forward=True, backward=backward)
    with using_flags({_SKIP_SOME: False} if capabilities.SKIPS_SOME_FORWARD_RULES else {}):
        outputs = decomposition.decompose(graph.program, copies)
    set_prim(backward=backward)
    require_one_gone(targets, graph)
    return replace(graph, outputs=dict(zip(graph.outputs, outputs, strict=True)))


@contextmanager
def backward_rules() -> Iterator[None]:
    """Gradients that are built inside are decomposed, also those that Paddle 3 skips by default."""
    set_prim(backward=True)
    if capabilities.SKIPS_SOME_BACKWARD_RULES:
        core._clear_prim_vjp_skip_default_ops()
    try:
        yield
    finally:
        set_prim()
        if capabilities.SKIPS_SOME_BACKWARD_RULES:
            core._check_and_set_prim_vjp_skip_default_ops()


def gradient_operators(whole: Graph) -> set[str]:
    """The case's own, if the program has it. Raises if there is none."""
    names = {name for name in whole.op_names() if name.endswith("_grad")}
    if not names:
        raise NotSupported(f"{whole.case.name} has no gradient operator to decompose")
    return names & {f"{_pir_name(whole.case)}_grad"} or names


def require_one_gone(targets: set[str], decomposed: Graph) -> None:
    if targets <= set(decomposed.op_names()):
        raise NotSupported(f"decomposition left {', '.join(sorted(targets))} in the program")


def has_forward_rule(kernel: str) -> bool:
    in_python = decomposition.register.get_decomp_rule(f"pd_op.{kernel}")
    return pir_op_has(kernel, "6DecompEPN3pir9OperationE") or bool(in_python)


def _pir_name(case: Case) -> str:
    return f"pd_op.{kernel_name(case.op_type)}"


def _has_rule(op: Any) -> bool:
    if capabilities.ALL_FORWARD_RULES_IN_CPP:
        return bool(core.has_decomp_rule(op))
    return bool(core.has_decomp(op) or decomposition.register.get_decomp_rule(op.name()))
