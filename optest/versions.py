"""Paddle's version numbers."""

from functools import cache

from packaging.specifiers import SpecifierSet
from packaging.version import Version

MAX_LENGTH = 200


def require_short(version_or_range: str) -> str:
    """packaging accepts numbers that Python then refuses to convert."""
    if len(version_or_range) > MAX_LENGTH:
        raise ValueError(f"a Paddle version is over the limit of {MAX_LENGTH} characters")
    return version_or_range


def exactly(paddle_version: str) -> str:
    return f"=={Version(paddle_version).base_version}"


@cache
def is_in_range(paddle_version: str, specifier: str) -> bool:
    """A build from source calls itself 0.0.0; it counts as newer than every release."""
    release = Version(paddle_version).base_version
    if specifier == exactly(paddle_version):  # the one way to name a source build alone
        return True
    return ("999" if release == "0.0.0" else release) in SpecifierSet(specifier)
