"""What the installed Paddle has of an operator, for `optest audit` and `optest new`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import paddle
from paddle.base import core

from optest.inventory import Operator, counted_under
from optest.opdefs.checklist import Checklist, ChecklistLine
from optest.opdefs.scaffold import Sketch, SlotSketch
from optest.runtime import c_ops
from optest.runtime.capabilities import VERSION
from optest.runtime.definitions import Definition, definition, legacy_names
from optest.runtime.inventory import inventory
from optest.runtime.kernels import kernel_name, registered_name
from optest.runtime.tensors import read_dtype
from optest.runtime.translation import translates


class Installed:
    """An operator goes by its `op_type`: its legacy name, or its kernel's if it has none."""

    def __init__(self) -> None:
        self.title = f"Paddle {VERSION}"
        self.inventory = inventory("cpu")
        self._names = counted_under(self.inventory)
        modern = (
            name for name, op in self.inventory.items() if op.group == "dense" and not op.legacy
        )
        legacy = (
            name
            for name in legacy_names()
            if not name.startswith("sparse_") or self._operator(name)
        )
        self.operators = sorted({*legacy, *modern})
        self.names = sorted({*self.operators, *map(kernel_name, self.operators)})

    def op_types(self, name: str) -> list[str]:
        """`sum` is one operator's legacy name, and another's kernel. That one comes first."""
        found = (
            each for each in self.operators if name.removesuffix("_") in (each, kernel_name(each))
        )
        return sorted(found, key=lambda each: each == name)

    def gradient_entries(self) -> list[str]:
        return [name for name in dir(paddle._C_ops) if name.endswith(("_grad", "_grad_"))]

    def audit(self, op_type: str) -> Checklist:
        legacy = op_type if definition(op_type) else ""
        return Checklist(kernel_name(op_type), legacy, list(self._items(op_type)))

    def sketch(self, op_type: str) -> Sketch:
        operator = self._operator(op_type) or Operator(())
        if (known := definition(op_type)) is not None:
            inputs = [
                SlotSketch(n, s.variadic, s.optional)
                for n, s in known.inputs.items()
                if not s.scratch
            ]
            outputs = [
                SlotSketch(name, slot.variadic, slot.optional)
                for name, slot in known.outputs.items()
                if not (slot.scratch or slot.intermediate)
            ]
            attrs = {
                name: _default(known, name) for name in known.attr_order if name in known.attrs
            }
            has_gradient = core.has_non_empty_grad_op_maker(op_type)
            return Sketch(op_type, inputs, outputs, attrs, has_gradient)
        entry = c_ops.prototype(op_type) or c_ops.Prototype(op_type, ())
        inputs = [
            SlotSketch(p.name, p.kind == "tensors", p.default is None)
            for p in entry.parameters
            if p.is_input
        ]
        attrs = {
            each.name: None if each.default is c_ops.REQUIRED else each.default
            for each in entry.parameters
            if not each.is_input and each.kind != "place"
        }
        outputs = [
            SlotSketch(f"Out{index or ''}", False, False)
            for index in range(c_ops.output_count(entry))
        ]
        return Sketch(op_type, inputs, outputs, attrs, bool(operator.gradient))

    def _operator(self, op_type: str) -> Operator | None:
        return self.inventory.get(self._names.get(registered_name(op_type), ""))

    def _items(self, op_type: str) -> Iterator[ChecklistLine]:
        operator = self._operator(op_type) or Operator(())
        yield _fact("legacy definition", op_type if definition(op_type) else "")
        if definition(op_type) and translates(op_type):
            yield ChecklistLine("translation", "ok", "PIR has an operator to translate it to")
        elif definition(op_type):
            yield ChecklistLine("translation", "gap", "PIR has no operator to translate it to")
        dtypes = ", ".join(operator.dtypes)
        yield _fact("CPU kernel", dtypes and f"{registered_name(op_type)}: {dtypes}")
        gradient = {"kernel": "a kernel", "composed": "made of other operators", "": ""}
        yield _fact("gradient", gradient[operator.gradient])
        yield _fact("decomposition", "a forward rule" * operator.decomposition)
        yield _fact("in-place twin", operator.in_place)
        yield _fact("_C_ops", _entry(kernel_name(op_type)))
        yield _fact("_C_ops gradient", _entry(f"{kernel_name(op_type)}_grad"))


def _fact(topic: str, text: str) -> ChecklistLine:
    return ChecklistLine(topic, "ok" if text else "note", text or "absent")


def _entry(kernel: str) -> str:
    for name in (kernel, f"{kernel}_"):
        eager, static = hasattr(core.eager.ops, name), hasattr(core.pir.ops, name)
        if eager or static:
            return f"{name}: " + ("static-only" if not eager else "eager" + " and static" * static)
    return ""


def _default(known: Definition, name: str) -> Any:
    value = known.defaults.get(name)
    if name in known.dtype_attrs and value is not None:
        return getattr(read_dtype(value), "name", value)
    return _plain(value)


def _plain(value: Any) -> Any:
    """Defaults are stored as float32, which makes 0.9 into 0.8999999761581421."""
    if isinstance(value, core.Scalar):
        value = value.value()
    if isinstance(value, list):
        return list(map(_plain, value))
    return float(str(np.float32(value))) if isinstance(value, float) else value
