"""The keywords of a check that turn a path or a further check on or off."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from optest.checks.outcome import CheckResult, not_run
from optest.errors import CaseError, hint
from optest.records import PATHS, CheckName, PathName

PATH_SWITCHES: dict[str, PathName] = {
    "check_dygraph": "eager",
    "check_eager": "eager",
    "check_pir": "pir",
    "check_prim": "prim",
    "check_prim_pir": "prim",
}
CHECK_SWITCHES = (
    "check_meta",
    "check_unknown_sizes",
    "check_inplace",
    "check_inplace_pass",
    "check_tensor_attrs",
    "check_views",
    "check_each_input",
    "check_grad2",
)
# Keywords of Paddle's own harness that ask for something that optest does not do.
NOT_ACTED_ON: dict[str, tuple[PathName, str]] = {
    "check_prim": ("prim", "decompose legacy programs, only PIR ones"),
    "check_cinn": ("legacy", "compile with CINN"),
    "check_auto_parallel": ("eager", "launch auto-parallel jobs"),
    "check_pir_onednn": ("translated", "run PIR's oneDNN passes"),
    "check_symbol_infer": ("pir", "check symbolic shapes"),
    "inplace_atol": ("legacy", "loosen the in-place comparison"),
    "in_place": ("legacy", "take differences in place"),
}
_VALID = {*PATH_SWITCHES, *CHECK_SWITCHES, *NOT_ACTED_ON, "only_check_prim"}
_OTHER_ARGUMENTS = {
    "atol",
    "rtol",
    "no_check_set",
    "equal_nan",
    "no_grad_set",
    "numeric_grad_delta",
}
_OTHER_ARGUMENTS |= {"max_relative_error", "user_defined_grads", "user_defined_grad_outputs"}


@dataclass(frozen=True)
class Switches:
    given: Mapping[str, Any]
    off_by_default: Collection[str] = ()

    def __post_init__(self) -> None:
        for name in sorted(self.given.keys() - _VALID):
            advice = hint(name, _VALID | _OTHER_ARGUMENTS)
            raise CaseError(f"a check has no argument {name!r}. {advice}")

    def is_on(self, name: str) -> bool:
        return bool(self.given.get(name, name not in self.off_by_default))

    def paths_off(self) -> dict[PathName, str]:
        off = {
            path: f"{name}=False" for name, path in PATH_SWITCHES.items() if not self.is_on(name)
        }
        if "pir" in off:
            off.setdefault("prim", off["pir"])  # it is a PIR program too
        if self.given.get("check_prim_pir"):
            off.pop("prim", None)
        if self.given.get("only_check_prim"):
            off |= {path: "only_check_prim=True" for path in PATHS if path != "prim"}
        return off

    def not_acted_on(self, check: CheckName) -> CheckResult:
        outcomes = [
            not_run(path, "off", f"optest does not {what}", variant=name)
            for name, (path, what) in NOT_ACTED_ON.items()
            if self.given.get(name)
        ]
        return CheckResult(check, outcomes)
