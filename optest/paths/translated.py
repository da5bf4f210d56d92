"""The legacy program, translated to PIR and run by the PIR executor."""

from optest.paths.legacy import LegacyPath


class TranslatedPath(LegacyPath):
    translates = True
