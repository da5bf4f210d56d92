"""The ways to run a case. Paths compare nothing."""

from optest.paths.base import Path
from optest.paths.eager import EagerPath
from optest.paths.legacy import LegacyPath
from optest.paths.pir import PirPath
from optest.paths.prim import PrimPath
from optest.paths.translated import TranslatedPath
from optest.records import PathName

__all__ = ["ALL_PATHS", "Path"]

ALL_PATHS: dict[PathName, Path] = {
    path.name: path for path in (LegacyPath(), TranslatedPath(), PirPath(), EagerPath(), PrimPath())
}
