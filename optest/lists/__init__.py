"""The files of a lists folder."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from optest.errors import BadFile, nearest
from optest.lists.entries import EntryType, read_entries
from optest.lists.known import KnownFailure, Limitation
from optest.lists.paddle_lists import read_paddle_lists
from optest.lists.selectors import Selector, TextList
from optest.lists.waivers import Waiver
from optest.records import Record

WHITE_LIST = "pir_op_test_white_list"
NO_CHECK_LIST = "pir_op_test_no_check_list"
PRECISION_LIST = "pir_op_test_precision_white_list"
WAIVERS = "waivers.toml"
KNOWN_FAILURES = KnownFailure.file
LIMITATIONS = Limitation.file
STATIC_MODE_LIST = "static_mode_list"
TEXT_LISTS = (WHITE_LIST, NO_CHECK_LIST, PRECISION_LIST, STATIC_MODE_LIST)
FILE_NAMES = (*TEXT_LISTS, WAIVERS, KNOWN_FAILURES, LIMITATIONS)
FOLDERS = {name: name.removesuffix(".toml") for name in (KNOWN_FAILURES, LIMITATIONS)}


@dataclass(frozen=True)
class Lists:
    white: TextList | None = None  # with no such file, everything is listed
    no_check: TextList = field(default_factory=TextList)
    precision: TextList = field(default_factory=TextList)
    waivers: Sequence[Waiver] | None = None  # with no such file, no waiver is asked for
    known_failures: Sequence[KnownFailure] = ()
    limitations: Sequence[Limitation] = ()
    static_mode: TextList = field(default_factory=TextList)  # compat: modules that start in it
    stated_half: Collection[tuple[str, str]] = ()  # compat: see `PaddleLists`

    def entries_about(self, record: Record, paddle_version: str) -> list[KnownFailure]:
        """The known failures and limitations of the record's case, whatever the check and path."""
        numbers = {*self._numbers_by_op[record.op], *self._numbers_by_op[record.kernel]}
        entries = (self.failures[number] for number in sorted(numbers))
        return [entry for entry in entries if entry.is_about_case(record, paddle_version)]

    @cached_property
    def failures(self) -> list[KnownFailure]:
        return [*self.known_failures, *self.limitations]

    @cached_property
    def _numbers_by_op(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, entry in enumerate(self.failures):
            for op in entry.ops:
                numbers[op].append(number)
        return numbers

    @property
    def names(self) -> set[str]:
        """Of the operators and modules that the entries name."""
        texts = (self.white or TextList(), self.no_check, self.precision)
        entries = (*self.failures, *(self.waivers or ()))
        modules = {selector.name for each in texts for selector in each.by_line.values()}
        return modules | {op for entry in entries for op in entry.ops}


def read_lists(folder: Path) -> Lists:
    present = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    folders = {name for name in FOLDERS.values() if (folder / name).is_dir()}
    for name in sorted(present - {*FILE_NAMES, *folders}):
        # As when an editor appends ".txt". Ignoring the file would change what is checked.
        meant = nearest(name, FILE_NAMES, cutoff=0.85)
        if meant is not None and meant not in present:
            raise BadFile(f"{folder / name}: optest reads this list only as {meant}; rename it")

    def text_list(name: str) -> TextList:
        return TextList.read(folder / name) if name in present else TextList()

    def entries(name: str, table: str, schema: type[EntryType]) -> list[EntryType]:
        files = [name] * (name in present) + files_in_folder(folder, name)
        return [each for file in files for each in read_entries(folder / file, file, table, schema)]

    paddles = read_paddle_lists(folder)
    waivers = entries(WAIVERS, "waiver", Waiver) if WAIVERS in present else None
    return Lists(
        white=text_list(WHITE_LIST) if WHITE_LIST in present else None,
        no_check=text_list(NO_CHECK_LIST),
        precision=text_list(PRECISION_LIST),
        waivers=[*(waivers or ()), *paddles.waivers] if paddles.waivers else waivers,
        known_failures=entries(KNOWN_FAILURES, "failure", KnownFailure),
        limitations=entries(LIMITATIONS, "limitation", Limitation),
        static_mode=text_list(STATIC_MODE_LIST)
        if STATIC_MODE_LIST in present
        else TextList(map(Selector, paddles.static_mode)),
        stated_half=paddles.stated_half,
    )


def files_in_folder(folder: Path, name: str) -> list[str]:
    """Those that add to the list `name`, as `known_failures/nn.toml` does."""
    found = sorted((folder / FOLDERS[name]).rglob("*")) if name in FOLDERS else []
    visible = [path for path in found if not path.name.startswith(".")]  # editors leave those
    for path in visible:
        if path.name.lower().endswith(".toml.txt"):
            raise BadFile(f"{path}: optest reads only the .toml files here; rename it")
    files = (path for path in visible if path.suffix.lower() == ".toml")
    return [path.relative_to(folder).as_posix() for path in files]
