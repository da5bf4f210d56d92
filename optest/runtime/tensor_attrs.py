"""Which of a case's attributes may be passed as tensors, on each path."""

from dataclasses import replace

import numpy as np

from optest.case import Case, Slots, Value
from optest.errors import NotSupported
from optest.runtime.binding.operator_call import modern_names, prototype_for
from optest.runtime.definitions import definition, kernel_signature
from optest.runtime.programs import pir_graph


def candidates(case: Case) -> dict[str, str]:
    """The case's Scalar and IntArray attributes, with their modern names. Eager takes them all."""
    signature = kernel_signature(case)
    entry = prototype_for(case, signature) if case.op_type else None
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


def require_pir_operand(case: Case) -> None:
    """PIR takes as tensors only those that the operator's definition lists among its inputs."""
    entry, name = prototype_for(case, kernel_signature(case)), candidates(case)[case.tensor_attr]
    assert entry is not None
    graph = pir_graph(replace(case, tensor_attr="", as_a_list=False, api=None))
    ops = (op for op in graph.program.global_block().ops if op.name() == f"pd_op.{entry.name}")
    if not any(name in op.get_input_names() for op in ops):
        raise _takes_no_tensor(case)


def with_legacy_input(case: Case) -> Case:
    """The case with the input that overrides the attribute, as `AxisTensor` does `axis`."""
    known, plain, attr = definition(case.op_type), kernel_signature(case), case.tensor_attr
    if known is None or plain is None:
        raise _takes_no_tensor(case)
    array = np.atleast_1d(case.attrs[attr])
    array = array.astype(np.int32) if array.dtype.kind == "i" else array
    for slot, kind in known.inputs.items():
        if slot in case.inputs.members or kind.variadic != case.as_a_list:
            continue
        parts = {f"{slot}{at}": each for at, each in enumerate(array[:, None])}
        values = {n: Value(each) for n, each in (parts if kind.variadic else {slot: array}).items()}
        members = {**case.inputs.members, slot: tuple(parts) if kind.variadic else slot}
        inputs = Slots(members, {**case.inputs.values, **values})
        signature = kernel_signature(varied := replace(case, inputs=inputs))
        if signature and signature.attrs == [slot if n == attr else n for n in plain.attrs]:
            return varied
    raise _takes_no_tensor(case)


def _takes_no_tensor(case: Case) -> NotSupported:
    what = "list of tensors" if case.as_a_list else "tensor"
    return NotSupported(f"{case.op_type} takes no {what} for {case.tensor_attr} here")
