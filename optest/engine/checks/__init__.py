"""The table of checks. A check compares what paths return, and never imports Paddle.

`output`, `grad` and `refusal` are the plain checks. Every other entry is a further check: it starts
from a plain check that has been made, and runs on the paths that offer what it needs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from optest.engine.checks import deployed, gradient, inplace, meta, second_order, symbolic, variants
from optest.engine.checks.plain import PlainCheck
from optest.engine.paths import PATHS, Ability, ExecutionPath
from optest.records import Record


@dataclass(frozen=True)
class Check:
    name: str  # in the records. Several entries may share it, and differ in their variant
    needs: Ability
    follows: str = ""  # the plain check that it starts from
    switch: str = ""  # the keyword of `check_output` or `check_grad` that turns it off
    run: Callable[[PlainCheck, Sequence[ExecutionPath]], Iterable[Record]] | None = None
    applies_if: str = ""  # for reports: a field of `inventory.Operator` that must be set
    part_of: str = ""  # the switch of another check, which turns this one off too
    by_default: bool = True  # otherwise it runs only if its switch is given
    takes_sparse: bool = False  # otherwise a case with a sparse tensor does not get it

    def paths(self) -> list[ExecutionPath]:
        return [path for path in PATHS if self.needs in path.offers]


CHECKS = [
    Check("output", "forward"),
    Check("grad", "backward", applies_if="gradient"),
    Check("grad2", "second order", "grad", "check_grad2", second_order.check, "double_gradient"),
    Check("grad3", "third order", "grad", "check_grad3", second_order.third, by_default=False),
    Check("meta", "declared shapes", "output", "check_meta", meta.declarations, takes_sparse=True),
    Check("meta", "declared shapes", "output", "check_unknown_sizes", meta.unknown_sizes),
    Check(
        "symbolic",
        "symbolic shapes",
        "output",
        "check_symbol_infer",
        symbolic.known_sizes,
        "symbolic_rule",
    ),
    Check(
        "symbolic",
        "symbolic shapes",
        "output",
        "check_unknown_sizes",
        symbolic.unknown_sizes,
        part_of="check_symbol_infer",
    ),
    Check("inplace", "in-place twin", "output", "check_inplace", inplace.twin, "in_place"),
    Check(
        "inplace",
        "views",
        "output",
        "check_inplace_view",
        inplace.on_a_view,
        part_of="check_inplace",
    ),
    Check("inplace", "in-place pass", "output", "check_inplace_pass", inplace.reused_buffers),
    Check("output", "tensor attributes", "output", "check_tensor_attrs", variants.tensor_attrs),
    Check("output", "views", "output", "check_views", variants.views),
    Check("output", "second call", "output", "check_second_call", variants.second_call),
    Check("output", "given result", "output", "check_out_argument", variants.into_out),
    Check("output", "bytecode", "output", "check_sot", deployed.bytecode),
    Check("output", "saved model", "output", "check_constant_weights", deployed.constant_weights),
    Check("output", "saved model", "output", "check_changing_batch", deployed.changing_batch),
    Check("output", "saved model", "output", "check_legacy_format", deployed.legacy_format),
    Check("grad", "bytecode", "grad", "check_sot", deployed.bytecode),
    Check("grad", "decomposed forward", "grad", "check_prim_pir", variants.decomposed_forward),
    Check(
        "grad", "backward", "grad", "check_each_input", variants.each_input_alone, takes_sparse=True
    ),
    Check("grad", "backward", "grad", "check_each_input", gradient.without_each_cotangent),
    Check("inplace", "in-place twin", "grad", "check_inplace", inplace.twin, "in_place"),
    Check("inplace", "in-place pass", "grad", "check_inplace_pass", inplace.reused_buffers),
    Check("grad", "tensor attributes", "grad", "check_tensor_attrs", variants.tensor_attrs),
    Check("grad", "views", "grad", "check_views", variants.views),
    Check("refusal", "forward"),
]
MEANINGS = {
    "output": "The outputs are compared with the reference.",
    "grad": "The gradients are compared with finite differences, or with stated ones.",
    "grad2": "The same for the gradient of the gradient.",
    "grad3": "The same for the third order, where a case asks for it.",
    "meta": "The shapes and dtypes that a program declares are those that it returns.",
    "symbolic": "The sizes that Paddle infers for its compiler are those that come back.",
    "inplace": "The result is the same when the operator overwrites an input.",
    "refusal": "An invalid input gets an error, and no result or crash.",
}


def check_names() -> list[str]:
    return list(dict.fromkeys(check.name for check in CHECKS))
