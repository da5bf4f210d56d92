"""What the options and the lists say, for a whole run."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

from optest.defects import Lists
from optest.devices import Device
from optest.engine.paths import default_paths
from optest.records import Depth


@dataclass(frozen=True)
class Settings:
    lists: Lists = field(default_factory=Lists)
    pir: Literal["listed", "all", "off"] = "listed"
    paths: tuple[str, ...] = field(default_factory=default_paths)
    place: str = "cpu"
    place_is_given: bool = False  # otherwise a compat test runs where Paddle's harness would run it
    seed: int = 0
    depth: Depth = "standard"
    exhaustive: bool = False
    strict: bool = False
    compat: bool = False
    run_crashes: bool = False
    operators: tuple[str, ...] = ()  # `--optest-op`; empty for all
    timeout: float = 0.0  # seconds for each test; 0 is no limit
    lists_folder: str = ""  # as the results file names it
    unreadable_lists: str = ""  # why. It stops only a run that has a case
    shipped: bool = False  # `optest run`: the package's suite, with its lists beneath the user's
    devices: Mapping[str, Device] = field(default_factory=dict)  # those looked at already, by place


def seed_of(run_seed: int, test: str, purpose: str) -> int:
    """The seed of one test's random numbers. The folder plays no part: it changes with rootdir."""
    file, _, node = test.partition("::")
    key = f"{run_seed}/{PurePosixPath(file).stem}/{node}/{purpose}"
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4], "little")
