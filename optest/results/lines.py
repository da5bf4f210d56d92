"""The lines of a results file, format 3. Those of type "check" are `Record`."""

from typing import Literal

import msgspec

from optest.devices import Device
from optest.inventory import Inventory, Platform
from optest.records import Depth, Record
from optest.summaries import CallSummary

FORMAT = 3

TestOutcome = Literal["passed", "failed", "skipped", "xfailed", "crashed"]


class Run(msgspec.Struct, tag="run", frozen=True, kw_only=True):
    format: int = FORMAT
    finished: bool = False  # set as the last line is written, so a file without one was cut
    optest: str
    python: str
    numpy: str
    paddle: str
    paddle_commit: str
    cpu: tuple[str, ...] | None = None  # the processor's abilities, if they were recorded
    place: str
    seed: int
    pir: Literal["listed", "all", "off"]
    paths: tuple[str, ...]
    depth: Depth = "standard"
    operators: tuple[str, ...] = ()  # `--optest-op`
    id: str = ""  # `--optest-run-id`, which the shards of one run share
    exhaustive: bool = False  # `--optest-grad exhaustive`
    compat: bool = False
    strict: bool = False
    lists: str = ""  # the folder, seen from where pytest was started; empty if there was none
    shipped: bool = False  # by `optest run`, so the package's lists lay beneath that folder
    device: Device = Device()
    rootdir: str = "."  # where the tests' ids start, seen from there too
    options: tuple[str, ...] = ()  # the --optest-* options that a rerun needs
    command: tuple[str, ...] = ()  # of `optest model`, `trace` or `replay`, after `optest`
    inventory: Inventory
    functions: dict[str, str] = {}  # the public ones, each with its one operator, or ""
    passes: tuple[str, ...] = ()  # of the predictor, if the run has a path that uses it
    cpu_only: tuple[str, ...] = ()  # the operators that the CPU has, and this place lacks

    @property
    def platform(self) -> Platform:
        return Platform(self.paddle, self.cpu)


class Collected(msgspec.Struct, tag="collected", frozen=True):
    tests: list[str]  # those that were to run
    deselected: list[str]
    files: list[str]  # those whose every test is among the two
    asked_for: tuple[str, ...] = ()  # files to collect whole, even if they skipped themselves


class Tested(msgspec.Struct, tag="test", frozen=True, omit_defaults=True):
    test: str  # or a file that could not be collected
    outcome: TestOutcome
    op: str = ""  # as far as it is known of a test that made no check
    reason: str = ""
    raised: bool = False  # a case that is marked `xfail` did, outside its checks
    cut_short: bool = False  # it failed before its end, so later checks may not have run
    # These are about a call of a user's model, script or file.
    places: tuple[str, ...] = ()  # the first few at which it was made
    times: int = 0  # how often it was made
    smaller: str = ""  # the shapes at which it was checked, if its own are too large
    witness: str = ""  # if it went wrong: its sweep's file, `::` and the call without its values
    notes: tuple[tuple[str, str], ...] = ()  # a path, and a line on its failure, such as a cure
    follows: tuple[tuple[str, tuple[str, ...]], ...] = ()  # a path, and its cause's `check_id`

    @property
    def has_failed(self) -> bool:
        return self.outcome in ("failed", "crashed")


class End(msgspec.Struct, tag="end", frozen=True):
    complete: bool
    lines: int  # of type "check" and "test"
    left_out: dict[str, list[str]]  # files that did not run whole: this run's operators in each
    maybe_skipped: tuple[str, ...] = ()  # listed operators that skipped tests' files declare


Line = Run | Collected | CallSummary | Record | Tested | End
