"""Which paths a check takes, from the options, the lists and the test's arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from optest.lists.known import KnownFailure
from optest.records import PATHS, CheckName, PathName, Record
from optest.runtime.kernels import paddle_version
from optest.trial import Trial

Translation = Literal["bits", "close", "unchecked"]


@dataclass(frozen=True)
class Routes:
    off: Mapping[PathName, str]  # with the reason
    translation: Translation = "bits"
    translation_gates: bool = True
    shape_is_waived: bool = False
    crashes: Sequence[KnownFailure] = ()  # those that are about this test, operator and dtype

    def only(self, *paths: PathName) -> "Routes":
        others: dict[PathName, str] = {path: "" for path in PATHS if path not in paths}
        return replace(self, off={**self.off, **others})

    def known_crash(self, check: CheckName, variant: str, path: PathName) -> str:
        """The reason of the entry that says so, or ""."""
        return next((e.reason for e in self.crashes if e.is_for(check, variant, path)), "")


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
    meta = replace(subject, check="meta")
    return Routes(
        off,
        translation="unchecked" if lists.no_check.has(trial.test, op_names) else translation,
        translation_gates=listed,
        shape_is_waived=any(each.covers("declared_shape", meta) for each in lists.waivers or ()),
        crashes=[
            entry
            for entry in lists.known_failures
            if entry.is_crash and entry.is_about_case(subject, paddle_version())
        ],
    )


def after_output_check(routes: Routes, last_call: Sequence[Record]) -> Routes:
    """Where the forward pass is known to be wrong, its gradient would only say so again."""
    wrong = {
        record.path: "the output is a known failure here"
        for record in last_call
        if (record.check, record.variant) == ("output", "") and record.fails_as_listed
    }
    return replace(routes, off={**wrong, **routes.off})
