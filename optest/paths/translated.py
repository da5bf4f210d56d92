"""The legacy program, translated to PIR and run by the PIR executor."""

from contextlib import AbstractContextManager

from optest.case import Case
from optest.paths.legacy import LegacyPath
from optest.runtime.executor import TRANSLATING_EXECUTOR
from optest.runtime.state import static_mode


class TranslatedPath(LegacyPath):
    def mode(self, case: Case) -> AbstractContextManager[None]:
        return static_mode(case.place, pir=False, flags=TRANSLATING_EXECUTOR)
