"""The checks that follow from an output check or a gradient check, each under its switch."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from optest.checks import grad_variants, inplace, meta, variants
from optest.checks.again import Checked
from optest.checks.grad import GradCheck
from optest.checks.outcome import CheckResult, not_run
from optest.checks.switches import Switches
from optest.records import CheckName, PathName

Subject = TypeVar("Subject")
# The switch; the check and path that record it when it is off; and the check itself.
Further = tuple[str, CheckName, PathName, Callable[[Subject], list[CheckResult]]]

AFTER_OUTPUT: list[Further[Checked]] = [
    ("check_meta", "meta", "legacy", meta.check_meta),
    ("check_unknown_sizes", "meta", "legacy", meta.check_unknown_sizes),
    ("check_inplace", "inplace", "eager", inplace.check_twin),
    ("check_inplace_pass", "inplace", "pir", inplace.check_buffer_reuse),
    ("check_tensor_attrs", "output", "eager", variants.check_tensor_attrs),
    ("check_views", "output", "eager", variants.check_views),
]
AFTER_GRAD: list[Further[GradCheck]] = [
    ("check_prim_pir", "grad", "prim", grad_variants.check_forward_rule),
    ("check_each_input", "grad", "eager", grad_variants.check_each_input),
    ("check_each_input", "grad", "eager", grad_variants.check_missing_cotangent),
    ("check_grad2", "grad2", "eager", grad_variants.check_second_order),
    ("check_inplace", "inplace", "eager", lambda grad: inplace.check_twin(grad.checked)),
    ("check_inplace_pass", "inplace", "pir", lambda grad: inplace.check_buffer_reuse(grad.checked)),
    ("check_tensor_attrs", "grad", "eager", lambda grad: variants.check_tensor_attrs(grad.checked)),
    ("check_views", "grad", "eager", lambda grad: variants.check_views(grad.checked)),
]


def further_checks(
    checks: Sequence[Further[Subject]], subject: Subject, switches: Switches
) -> list[CheckResult]:
    results: list[CheckResult] = []
    for switch, check, path, run in checks:
        if switches.is_on(switch):
            results += run(subject)
        elif switch in switches.given:
            outcome = not_run(path, "off", f"{switch}=False", variant=switch)
            results.append(CheckResult(check, [outcome]))
    return results
