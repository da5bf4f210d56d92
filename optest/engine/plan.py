"""A plan says what to check of a case. From it and the two tables follows what runs where."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from optest.defects.known import Rule
from optest.engine.checks import CHECKS, Check
from optest.engine.checks.context import Observer, Outcome
from optest.engine.checks.requests import OutputRequest, Request
from optest.engine.paths import PATHS, ExecutionPath
from optest.errors import CaseError, hint
from optest.records import Depth, Edge, Record
from optest.runtime.inventory import this_platform
from optest.settings import Settings, seed_of

# Keywords of Paddle's own harness that ask for something that optest does not do. Each is recorded
# as `off` on the path that is nearest to it.
NOT_ACTED_ON = {
    "check_prim": ("prim", "decompose legacy programs, only PIR ones"),
    "check_cinn": ("legacy", "compile with CINN"),
    "check_auto_parallel": ("eager", "launch auto-parallel jobs"),
    "check_pir_onednn": ("translated", "run the onednn path unless --optest-paths names it"),
    "inplace_atol": ("legacy", "loosen the in-place comparison"),
    "in_place": ("legacy", "take differences in place"),
}
_OTHER_ARGUMENTS = {"atol", "rtol", "no_check_set", "equal_nan", "no_grad_set"}
_OTHER_ARGUMENTS |= {"numeric_grad_delta", "max_relative_error"}
_OTHER_ARGUMENTS |= {"user_defined_grads", "user_defined_grad_outputs"}


@dataclass(frozen=True)
class Switches:
    """The keywords of a check that turn a path or a further check on or off."""

    given: Mapping[str, Any] = field(default_factory=dict)
    # A switch that is not given is on. If it is named here, it is on for these paths alone.
    defaults: Mapping[str, Collection[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        valid = {name for path in PATHS for name in (*path.switches, path.alone_switch)}
        valid = {*valid, *further_switches(), *NOT_ACTED_ON} - {""}
        for name in sorted(self.given.keys() - valid):
            advice = hint(name, valid | _OTHER_ARGUMENTS)
            raise CaseError(f"a check has no argument {name!r}. {advice}")

    def is_on(self, name: str, path: ExecutionPath) -> bool:
        if name in self.given:
            return bool(self.given[name])
        return name not in self.defaults or path.name in self.defaults[name]

    def paths_of(self, check: Check) -> list[ExecutionPath]:
        is_on = self.given.get(check.part_of, True) and self.given.get(
            check.switch, check.by_default
        )
        return [path for path in check.paths() if is_on and self.is_on(check.switch, path)]

    def forbids_pir_on(self, path: ExecutionPath) -> bool:
        is_asked_for = self.given.get(path.on_switch) or self.given.get(path.asked_by)
        return not (is_asked_for or self.is_on(path.pir_switch, path))

    def paths_off(self) -> Iterator[tuple[str, str]]:
        """Each path's name, with the reason."""
        for path in PATHS:
            for name in () if self.given.get(path.on_switch) else path.switches:
                if not self.is_on(name, path):
                    yield path.name, f"{name}=False"
        for alone in (path for path in PATHS if self.given.get(path.alone_switch)):
            yield from ((p.name, f"{alone.alone_switch}=True") for p in PATHS if p is not alone)


@dataclass(frozen=True)
class Plan:
    switches: Switches = field(default_factory=Switches)
    settings: Settings = field(default_factory=Settings)
    test: str = ""  # pytest's node id, by which a list may name the case
    crashes: Sequence[Record] = ()  # the runs that have killed a process, and are to be left out
    observe: Observer | None = None
    request: Request | Outcome = field(default_factory=OutputRequest)  # or why it cannot be run
    left_out: Collection[str] = ()  # paths that get no record, as they are not for this item
    edge: Edge | Literal[""] = ""  # these two say which item of a sweep it is
    depth: Depth = "standard"

    def seed_for(self, purpose: str) -> int:
        return seed_of(self.settings.seed, self.test, purpose)

    def rules_about(self, record: Record) -> list[Rule]:
        return self.settings.lists.rules_about(record, this_platform())


def further_switches() -> list[str]:
    return list(dict.fromkeys(check.switch for check in CHECKS if check.switch))
