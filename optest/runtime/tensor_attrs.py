"""Which of a case's attributes may be passed as tensors, on each path."""

from dataclasses import replace

import numpy as np

from optest.case import Case, Slots, Value
from optest.runtime.binding.c_ops_entry import entry_for, modern_names
from optest.runtime.definitions import definition, kernel_signature
from optest.runtime.programs import Graph


def candidates(case: Case) -> dict[str, str]:
    """The case's Scalar and IntArray attributes, with their modern names. Eager takes them all."""
    signature = kernel_signature(case)
    entry = entry_for(case, signature) if case.op_type else None
    if entry is None:
        return {}
    modern = modern_names(case, signature, entry) if signature else {n: n for n in case.attrs}
    able = {parameter.name for parameter in entry.parameters if parameter.may_be_tensor}
    return {
        name: modern[name]
        for name, value in case.attrs.items()
        if modern.get(name) in able
        and not (name == "dim" and case.attrs.get("reduce_all"))
        and np.size(value)
        and np.asarray(value).dtype.kind in "if"
    }


def is_pir_operand(case: Case, graph: Graph, modern_name: str) -> bool:
    """PIR takes as tensors only those that the operator's definition lists among its inputs."""
    entry = entry_for(case, kernel_signature(case))
    assert entry is not None
    ops = (op for op in graph.program.global_block().ops if op.name() == f"pd_op.{entry.name}")
    return any(modern_name in op.get_input_names() for op in ops)


def with_legacy_input(case: Case, attr: str) -> Case | None:
    """The case with the input that overrides `attr`, as `AxisTensor` does `axis`, if any."""
    known, plain = definition(case.op_type), kernel_signature(case)
    if known is None or plain is None:
        return None
    array = np.atleast_1d(case.attrs[attr])
    value = Value(array.astype(np.int32) if array.dtype.kind == "i" else array)
    for slot, kind in known.inputs.items():
        if slot in case.inputs.members or kind.variadic:
            continue
        inputs = Slots({**case.inputs.members, slot: slot}, {**case.inputs.values, slot: value})
        signature = kernel_signature(varied := replace(case, inputs=inputs))
        if signature and signature.attrs == [slot if n == attr else n for n in plain.attrs]:
            return varied
    return None
