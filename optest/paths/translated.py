"""The legacy program, translated to PIR and run by the PIR executor."""

from optest.paths.legacy import LegacyPath
from optest.records import PathName


class TranslatedPath(LegacyPath):
    name: PathName = "translated"
    translates = True
