"""Which paths a check takes, from the options, the lists and the test's arguments."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from optest.case import Case
from optest.paths import ALL_PATHS
from optest.records import PathName
from optest.runtime.kernels import kernel_name
from optest.trial import Trial


@dataclass(frozen=True)
class Routes:
    off: Mapping[PathName, str]  # with the reason
    translation: Literal["bits", "close", "unchecked"] = "bits"
    translation_gates: bool = True


def choose_routes(case: Case, trial: Trial, turned_off: Mapping[PathName, str]) -> Routes:
    settings, lists = trial.settings, trial.settings.lists
    op_names = (case.name, kernel_name(case.name))
    listed = not settings.compat if lists.white is None else lists.white.has(trial.test, op_names)
    off = dict(turned_off)
    if settings.pir == "off":
        off["translated"] = "--optest-pir off"
    elif settings.pir == "listed" and not listed:
        off["translated"] = "not on pir_op_test_white_list"
    off |= {path: "not in --optest-paths" for path in ALL_PATHS if path not in settings.paths}
    if lists.no_check.has(trial.test, op_names):
        return Routes(off, "unchecked", listed)
    return Routes(off, "close" if lists.precision.has(trial.test, op_names) else "bits", listed)
