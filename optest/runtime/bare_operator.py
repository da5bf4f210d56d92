"""Run a legacy operator object on a scope, with no program around it."""

from collections.abc import Sequence
from typing import Any

from optest.case import Values
from optest.dtypes import Array
from optest.runtime.places import to_place
from optest.runtime.tensors import from_dense, to_dense


def run(op: Any, scope: Any, place: str, inputs: Values, outputs: Sequence[str]) -> list[Array]:
    for name, value in inputs.items():
        tensor, filled = scope.var(name).get_tensor(), to_dense(value, place)
        tensor._share_data_with(filled)
        tensor.set_lod(filled.lod())
    op.run(scope, to_place(place))
    return [from_dense(scope.find_var(name).get_tensor()).array for name in outputs]
