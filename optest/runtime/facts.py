"""What the checks need to know of a case's operator. They do not import Paddle themselves."""

from dataclasses import replace
from functools import cached_property

from optest.case import Case, Values
from optest.dtypes import DType, widened
from optest.runtime import c_ops, kernels, tensor_attrs
from optest.runtime.binding import missing_function
from optest.runtime.definitions import definition, kernel_signature, updated_inputs
from optest.runtime.liveness import leave_if_the_device_has_died
from optest.runtime.messages import problem_of
from optest.runtime.tensors import read_dtype
from optest.runtime.validation import unknown_operator


class OperatorFacts:
    problem_of = staticmethod(problem_of)
    leave_if_the_device_has_died = staticmethod(leave_if_the_device_has_died)

    def __init__(self, case: Case) -> None:
        self._case = case
        self.kernel = kernels.registered_name(kernels.operator_of(case)) if case.op_type else ""
        self.dtype = kernels.principal_dtype(case)
        self.absent = unknown_operator(case)  # why this Paddle cannot run it at all, or ""
        self.is_legacy = definition(case.op_type) is not None
        is_composed = not (case.op_type or case.formats)  # then the runners ask of each operator
        self.has_double_gradient = is_composed or kernels.has_double_gradient(case.op_type)

    @cached_property
    def tensor_attrs(self) -> list[str]:
        """The case's attributes that may also be passed as tensors."""
        return list(tensor_attrs.candidates(self._case))

    @staticmethod
    def takes_out(case: Case) -> bool:
        return not missing_function(replace(case, into_out=True), pir=False)

    @cached_property
    def read_only_inputs(self) -> list[str]:
        case = self._case
        function = c_ops.prototype(kernels.kernel_name(case.op_type)) if case.op_type else None
        if function and function.in_place:  # as an optimiser step is: it has no other function
            return []
        slots = [slot for slot in case.inputs.members if slot not in updated_inputs(case.op_type)]
        return [name for name in case.inputs.only(slots).values if name not in case.outputs.values]

    @staticmethod
    def widen(case: Case, target: DType) -> Case:
        """The same case with at least the precision of `target`."""

        def wider(values: Values) -> Values:
            return {
                name: value.with_array(value.array.astype(widened(value.array.dtype, target)))
                for name, value in values.items()
            }

        known = definition(case.op_type)
        dtypes = {
            name: widened(dtype, target)
            for name in (known.dtype_attrs if known else set()) & case.attrs.keys()
            if (dtype := read_dtype(case.attrs[name])) is not None
        }
        # An input that stands for an attribute, such as a scale, has one dtype for all kernels.
        signature = kernel_signature(case)
        data = [
            each for each in case.inputs.members if not signature or each not in signature.attrs
        ]
        first = case.first_order
        return replace(
            case,
            first_order=first
            and replace(first, outputs=first.outputs.with_values(wider(first.outputs.values))),
            inputs=case.inputs.with_values(wider(case.inputs.only(data).values)),
            outputs=case.outputs.with_values(wider(case.outputs.values)),
            attrs={**case.attrs, **dtypes} if dtypes else case.attrs,
        )
