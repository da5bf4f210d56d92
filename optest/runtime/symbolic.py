"""Ask Paddle for a program's symbolic shapes: the formulas from which its compiler takes sizes."""

import ast
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import paddle
from paddle.base.libpaddle import pir

from optest.case import SYMBOLIC_DATA, SYMBOLIC_SHAPE, Case, Inferred
from optest.errors import NotSupported
from optest.expressions import Language
from optest.runtime.capabilities import SYMBOLIC_SHAPES, pir_op_has
from optest.runtime.native_output import reading_the_log
from optest.runtime.programs import Graph

_KINDS = SYMBOLIC_SHAPE, SYMBOLIC_DATA
_NO_SHAPE = [0] * 99  # Python can read a formula only in the log of a comparison that has failed
_FORMULAS = Language(
    {
        "Add": lambda *terms: sum(terms),
        "Mul": lambda *terms: math.prod(terms),
        "Div": lambda *two: np.trunc(two[0] / two[1]) if two[1] else math.inf,
        "Max": lambda *terms: np.max(terms),
        "Min": lambda *terms: np.min(terms),
        "Broadcast": lambda *terms: np.max(terms) if all(terms) else 0,
    }
)
# The same, for a script.
SOURCE = '''def formulas(value, part="shape"):
    """What Paddle infers. Python can read that only in the log of a comparison that has failed."""
    inferred, stderr = analysis.get_shape_or_data_for_var(value), os.dup(2)
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), 2)
        inferred.is_equal([0] * 99, [])
        os.dup2(stderr, 2)
        log.seek(0)
        return re.search(part + " actual:(.*)", log.read())[1]


def evaluated(text):
    """A symbol that is no size of an input gives NaN."""
    functions = {
        "Add": lambda *terms: sum(terms),
        "Mul": lambda *terms: np.prod(terms),
        "Div": lambda top, bottom: np.trunc(np.divide(top, bottom)),
        "Max": lambda *terms: np.max(terms),
        "Min": lambda *terms: np.min(terms),
        "Broadcast": lambda *terms: np.max(terms) if all(terms) else 0,
    }
    symbols = dict.fromkeys(re.findall(r"S\\d+", text), np.nan) | sizes
    return np.array(eval(text, symbols | functions))'''


def has_rule(function: str) -> bool:
    """Of an entry of `_C_ops`. An optimiser step has only the one that works in place."""
    method = "18InferSymbolicShapeEPN3pir25InferSymbolicShapeContextE"
    return SYMBOLIC_SHAPES and pir_op_has(function + "_" * (not pir_op_has(function)), method)


def hidden_elements(case: Case) -> list[str]:
    """The inputs that get the symbolic shape of a floating twin.

    Paddle 3.3 gives each element of a small integer input a symbol, and then raises if it has
    several axes. That must not count against the operator.
    """
    inputs = case.inputs.values.items()
    return [name for name, each in inputs if each.array.dtype.kind == "i" and each.array.ndim > 1]


def infer(graph: Graph) -> dict[tuple[str, str], Inferred]:
    """By kind and tensor. The inputs are there too, since a rule may claim that sizes are equal."""
    if "pd_op.while" in graph.op_names():
        raise NotSupported("the analysis that Python can ask does not follow a loop")
    log: list[str] = []
    with reading_the_log(log.append):
        has_rules = pir.all_ops_defined_symbol_infer(graph.program)
        analysis = pir.get_shape_constraint_ir_analysis(graph.program)
        for name in hidden_elements(graph.case):
            with paddle.pir.core.program_guard(graph.program):
                twin = paddle.static.data(f"{name}.twin", graph.inputs[name].shape)
            analysis.set_shape_or_data_for_var(
                graph.inputs[name], analysis.get_shape_or_data_for_var(twin)
            )
        values = [*graph.inputs.values(), *graph.outputs.values(), *graph.inputs.values()]
        for value in values if has_rules else ():
            analysis.get_shape_or_data_for_var(value).is_equal(_NO_SHAPE, [])
    if not has_rules:
        names = dict.fromkeys(re.findall(r"The op: (?:pd_op\.)?(\S+)", log[0]))
        raise NotSupported(f"there is no symbolic shape rule for {', '.join(names)}")
    found = [
        dict(zip(_KINDS, re.findall(r"(?:^|actual:)(\[.*\])$", each, re.M), strict=False))
        for each in log[0].split("shape actual:")[1:]
    ]
    if len(found) != len(values):
        raise NotSupported("this Paddle does not print the symbolic shapes that it infers")
    real = (graph.case.inputs.values[name].array.shape for name in graph.inputs)
    sizes = dict(_symbols(zip((each[SYMBOLIC_SHAPE] for each in found), real, strict=False)))
    by_name = dict(zip(graph.inputs, found[-len(graph.inputs) :], strict=False))
    by_name |= zip(graph.outputs, found[len(graph.inputs) :], strict=False)
    return {
        (kind, name): Inferred(text, _evaluated(text, sizes))
        for name, parts in by_name.items()
        for kind, text in parts.items()
    }


def _symbols(inputs: Iterable[tuple[str, tuple[int, ...]]]) -> Iterable[tuple[str, int]]:
    """Before any rule has run, each size of an input is a number or a symbol of its own."""
    for text, shape in inputs:
        yield from zip(re.findall(r"\w+", text), shape, strict=True)


def _evaluated(text: str, sizes: Mapping[str, int]) -> list[Any]:
    if "S" not in text and "(" not in text:  # data may be long
        return list(ast.literal_eval(text))
    names = dict.fromkeys(re.findall(r"S\d+", text), math.nan) | {**sizes}
    return list(_FORMULAS.evaluate(text, names))
