"""The five files of a lists folder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from optest.errors import BadFile, nearest
from optest.lists.known import KnownFailure
from optest.lists.selectors import TextList
from optest.lists.tables import read_entries
from optest.lists.waivers import Waiver

WHITE_LIST = "pir_op_test_white_list"
NO_CHECK_LIST = "pir_op_test_no_check_list"
PRECISION_LIST = "pir_op_test_precision_white_list"
WAIVERS = "waivers.toml"
KNOWN_FAILURES = "known_failures.toml"
FILE_NAMES = (WHITE_LIST, NO_CHECK_LIST, PRECISION_LIST, WAIVERS, KNOWN_FAILURES)


@dataclass(frozen=True)
class Lists:
    white: TextList | None = None  # with no such file, everything is listed
    no_check: TextList = field(default_factory=TextList)
    precision: TextList = field(default_factory=TextList)
    waivers: Sequence[Waiver] | None = None  # with no such file, no waiver is asked for
    known_failures: Sequence[KnownFailure] = ()


def read_lists(folder: Path) -> Lists:
    present = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    for name in sorted(present - set(FILE_NAMES)):
        # As when an editor appends ".txt". Ignoring the file would change what is checked.
        meant = nearest(name, FILE_NAMES, cutoff=0.85)
        if meant is not None and meant not in present:
            raise BadFile(f"{folder / name}: optest reads this list only as {meant}; rename it")

    def text_list(name: str) -> TextList:
        return TextList.read(folder / name) if name in present else TextList()

    return Lists(
        white=text_list(WHITE_LIST) if WHITE_LIST in present else None,
        no_check=text_list(NO_CHECK_LIST),
        precision=text_list(PRECISION_LIST),
        waivers=read_entries(folder / WAIVERS, "waiver", Waiver) if WAIVERS in present else None,
        known_failures=read_entries(folder / KNOWN_FAILURES, "failure", KnownFailure)
        if KNOWN_FAILURES in present
        else (),
    )
