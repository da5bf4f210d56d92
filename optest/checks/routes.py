"""Which paths a check takes, from the options, the lists and the test's arguments."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Literal

from optest.checks.crashes import Crashes, Foreseen
from optest.records import BLOCKED, PATHS, CheckName, PathName, Record
from optest.trial import Trial

Translation = Literal["bits", "close", "unchecked"]


@dataclass(frozen=True)
class Routes:
    off: Mapping[PathName, str]  # with the reason
    crashes: Crashes
    translation: Translation = "bits"
    translation_gates: bool = True
    shape_is_waived: bool = False

    def gates(self, path: PathName) -> bool:
        return path != "translated" or self.translation_gates

    def only(self, *paths: PathName) -> "Routes":
        others: dict[PathName, str] = {path: "" for path in PATHS if path not in paths}
        return replace(self, off={**self.off, **others})

    def running(
        self, check: CheckName, variant: str, path: PathName
    ) -> AbstractContextManager[Foreseen | None]:
        """Every run of an operator goes inside this, and only if it yields None."""
        return self.crashes.running(check, variant, path, self.gates(path))


def choose_routes(trial: Trial, subject: Record, turned_off: Mapping[PathName, str]) -> Routes:
    """`subject` says which test, operator, dtype and place this is."""
    settings, lists = trial.settings, trial.settings.lists
    op_names = (subject.op, subject.kernel)
    listed = not settings.compat if lists.white is None else lists.white.has(trial.test, op_names)
    off = dict(turned_off)
    if settings.pir == "off":
        off["translated"] = "--optest-pir off"
    elif settings.pir == "listed" and not listed:
        off["translated"] = "not on pir_op_test_white_list"
    off |= {path: "not in --optest-paths" for path in PATHS if path not in settings.paths}
    translation: Translation = "close" if lists.precision.has(trial.test, op_names) else "bits"
    meta = subject.but(check="meta")
    return Routes(
        off,
        Crashes(trial, subject),
        translation="unchecked" if lists.no_check.has(trial.test, op_names) else translation,
        translation_gates=listed,
        shape_is_waived=any(each.covers("declared_shape", meta) for each in lists.waivers or ()),
    )


def after_output_check(routes: Routes, last_call: Sequence[Record]) -> Routes:
    """Where the forward pass is known to be wrong, its gradient would only say so again."""
    plain = [record for record in last_call if (record.check, record.variant) == ("output", "")]
    wrong = {
        record.path: "the output " + ("is a known failure" if record.fails_as_listed else "crashed")
        for record in plain
        if record.fails_as_listed or record.status == "crashed"
    }
    if "pir" in wrong and not any(r.status == "passed" and r.path != "prim" for r in plain):
        wrong.setdefault("prim", "no undecomposed output is right, to take differences of")
    blocked = {path: BLOCKED + why for path, why in wrong.items()}
    return replace(routes, off={**blocked, **routes.off})
