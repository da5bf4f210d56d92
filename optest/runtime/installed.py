"""What the installed Paddle has of an operator, for `optest audit` and `optest new`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import paddle
from paddle.base import core

from optest.errors import no_such_operator
from optest.inventory import Operator, counted_under
from optest.opdefs.checklist import Checklist, ChecklistLine, gap, note, ok
from optest.opdefs.scaffold import Sketch, SlotSketch
from optest.runtime import c_ops
from optest.runtime.capabilities import VERSION
from optest.runtime.definitions import Definition, definition, legacy_names
from optest.runtime.inventory import inventory
from optest.runtime.kernels import kernel_name, registered_name
from optest.runtime.tensors import read_dtype
from optest.runtime.translation import translates


class Installed:
    """The installed operators. Each goes by its legacy name, or else by its kernel's."""

    def __init__(self) -> None:
        self.inventory = inventory("cpu")
        self._names = counted_under(self.inventory)
        modern = (n for n, op in self.inventory.items() if op.group == "dense" and not op.legacy)
        legacy = (n for n in legacy_names() if not n.startswith("sparse_") or self._operator(n))
        self.operators = sorted({*legacy, *modern})
        self.names = sorted({*self.operators, *map(kernel_name, self.operators)})

    def find(self, name: str) -> list[str]:
        """The operators that a name may mean. `sum` is first a kernel, and then a legacy name."""
        plain = name.removesuffix("_")
        found = [each for each in self.operators if plain in (each, kernel_name(each))]
        return sorted(found, key=lambda each: each == name)

    def gradient_entries(self) -> list[str]:
        return [name for name in dir(paddle._C_ops) if name.endswith(("_grad", "_grad_"))]

    def audit(self, op_type: str) -> Checklist:
        if op_type not in self.operators:
            why = f"in Paddle {VERSION}, {no_such_operator(op_type, self.names)}"
            return Checklist(op_type, "", [gap("definition", why)])
        legacy = op_type if definition(op_type) else ""
        return Checklist(kernel_name(op_type), legacy, list(self._items(op_type)))

    def sketch(self, op_type: str) -> Sketch:
        if (known := definition(op_type)) is not None:
            return _sketch_of_legacy(op_type, known)
        entry = c_ops.prototype(op_type) or c_ops.Prototype(op_type, ())
        inputs, attrs = [], {}
        for each in entry.parameters:
            if each.is_input:
                inputs.append(SlotSketch(each.name, each.kind == "tensors", each.default is None))
            elif each.kind != "place":
                attrs[each.name] = None if each.default is c_ops.REQUIRED else each.default
        outputs = [SlotSketch(f"Out{index or ''}") for index in range(c_ops.output_count(entry))]
        operator = self._operator(op_type)
        return Sketch(op_type, inputs, outputs, attrs, bool(operator and operator.gradient))

    def _operator(self, op_type: str) -> Operator | None:
        return self.inventory.get(self._names.get(registered_name(op_type), ""))

    def _items(self, op_type: str) -> Iterator[ChecklistLine]:
        operator = self._operator(op_type) or Operator(())
        yield _fact("legacy definition", op_type if definition(op_type) else "")
        if definition(op_type) and translates(op_type):
            yield ok("translation", "PIR has an operator to translate it to")
        elif definition(op_type):
            yield gap("translation", "PIR has no operator to translate it to")
        dtypes = ", ".join(operator.dtypes)
        yield _fact("CPU kernel", dtypes and f"{registered_name(op_type)}: {dtypes}")
        gradient = {"kernel": "a kernel", "composed": "made of other operators", "": ""}
        yield _fact("gradient", gradient[operator.gradient])
        yield _fact("decomposition", "a forward rule" * operator.decomposition)
        yield _fact("in-place twin", operator.in_place)
        yield _fact("_C_ops", _entry(kernel_name(op_type)))
        yield _fact("_C_ops gradient", _entry(f"{kernel_name(op_type)}_grad"))


def _sketch_of_legacy(op_type: str, known: Definition) -> Sketch:
    inputs = {name: slot for name, slot in known.inputs.items() if not slot.scratch}
    outputs = {name: s for name, s in known.outputs.items() if not (s.scratch or s.intermediate)}
    return Sketch(
        op_type,
        [SlotSketch(name, slot.variadic, slot.optional) for name, slot in inputs.items()],
        [SlotSketch(name, slot.variadic, slot.optional) for name, slot in outputs.items()],
        {name: _default(known, name) for name in known.attr_order if name in known.attrs},
        core.has_non_empty_grad_op_maker(op_type),
    )


def _fact(topic: str, text: str) -> ChecklistLine:
    return ok(topic, text) if text else note(topic, "absent")


def _entry(kernel: str) -> str:
    for name in (kernel, f"{kernel}_"):
        eager, static = hasattr(core.eager.ops, name), hasattr(core.pir.ops, name)
        if eager:
            return f"{name}: eager and static" if static else f"{name}: eager"
        if static:
            return f"{name}: static-only"
    return ""


def _default(known: Definition, name: str) -> Any:
    value = known.defaults.get(name)
    if name in known.dtype_attrs and value is not None:
        return getattr(read_dtype(value), "name", value)
    return _plain(value)


def _plain(value: Any) -> Any:
    """A default as Python's value. It is stored as float32, so 0.9 reads as 0.8999999761581421."""
    if isinstance(value, core.Scalar):
        value = value.value()
    if isinstance(value, list):
        return list(map(_plain, value))
    return float(str(np.float32(value))) if isinstance(value, float) else value
