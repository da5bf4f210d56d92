"""Paddle's version numbers."""

from functools import cache

from packaging.specifiers import SpecifierSet
from packaging.version import Version


@cache
def is_in_range(paddle_version: str, specifier: str) -> bool:
    """A build from source calls itself 0.0.0; it counts as newer than every release."""
    release = Version(paddle_version).base_version
    return ("999" if release == "0.0.0" else release) in SpecifierSet(specifier)
