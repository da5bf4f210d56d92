"""The keywords of a check that turn a path or a further check on or off."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from optest.checks.outcome import CheckResult, not_run
from optest.errors import CaseError, hint
from optest.records import CheckName, PathName

PATH_SWITCHES: dict[str, PathName] = {
    "check_dygraph": "eager",
    "check_eager": "eager",
    "check_pir": "pir",
}
# Keywords of Paddle's own harness that ask for something that optest does not do.
NOT_ACTED_ON: dict[str, tuple[PathName, str]] = {
    "check_prim": ("prim", "decompose legacy programs"),
    "check_prim_pir": ("prim", "decompose PIR programs"),
    "only_check_prim": ("prim", "decompose programs"),
    "check_cinn": ("legacy", "compile with CINN"),
    "check_auto_parallel": ("eager", "launch auto-parallel jobs"),
    "check_pir_onednn": ("translated", "run PIR's oneDNN passes"),
    "check_symbol_infer": ("pir", "check symbolic shapes"),
    "inplace_atol": ("legacy", "loosen the in-place comparison"),
    "in_place": ("legacy", "take differences in place"),
}


@dataclass(frozen=True)
class Switches:
    given: Mapping[str, Any]

    def __post_init__(self) -> None:
        valid = {*PATH_SWITCHES, *NOT_ACTED_ON}
        for name in sorted(self.given.keys() - valid):
            raise CaseError(f"a check has no argument {name!r}. {hint(name, valid | _ARGUMENTS)}")

    def is_off(self, name: str) -> bool:
        return not self.given.get(name, True)

    def paths_off(self) -> dict[PathName, str]:
        return {path: f"{name}=False" for name, path in PATH_SWITCHES.items() if self.is_off(name)}

    def not_acted_on(self, check: CheckName) -> CheckResult:
        outcomes = [
            not_run(path, "off", f"optest does not {what}", variant=name)
            for name, (path, what) in NOT_ACTED_ON.items()
            if self.given.get(name)
        ]
        return CheckResult(check, outcomes)


_ARGUMENTS = {"atol", "rtol", "no_check_set", "equal_nan", "no_grad_set", "max_relative_error"}
_ARGUMENTS |= {"numeric_grad_delta", "user_defined_grads", "user_defined_grad_outputs"}
