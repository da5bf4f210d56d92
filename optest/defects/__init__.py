"""The lists: which checks may fail or ask for less, as read from a lists folder."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path

from optest.defects import paddle_lists
from optest.defects.entries import EntryType, Origin, read_entries
from optest.defects.known import KnownFailure, Limitation, entries_for
from optest.defects.layers import LAYER, layers_of, seen_from
from optest.defects.selectors import Selector, TextList
from optest.defects.waivers import Waiver
from optest.errors import BadFile, nearest
from optest.inventory import Platform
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
    stated_half: Collection[tuple[str, str]] = ()  # compat: see `paddle_lists.stated_half`

    def over(self, lower: "Lists") -> "Lists":
        """These lists, with the entries of a lower layer added. One in neither stays absent."""
        has_white = self.white is not None or lower.white is not None
        has_waivers = self.waivers is not None or lower.waivers is not None
        return Lists(
            white=(self.white or TextList()).over(lower.white or TextList()) if has_white else None,
            no_check=self.no_check.over(lower.no_check),
            precision=self.precision.over(lower.precision),
            waivers=[*(self.waivers or ()), *(lower.waivers or ())] if has_waivers else None,
            known_failures=[*self.known_failures, *lower.known_failures],
            limitations=[*self.limitations, *lower.limitations],
            static_mode=self.static_mode.over(lower.static_mode),
            stated_half={*self.stated_half, *lower.stated_half},
        )

    def entries_about(self, record: Record, platform: Platform) -> list[KnownFailure]:
        """The known failures and limitations of the record's case, whatever the check and path."""
        numbers = {*self._numbers_by_op[record.op], *self._numbers_by_op[record.kernel]}
        entries = (self.failures[number] for number in sorted(numbers))
        return [entry for entry in entries if entry.is_about_case(record, platform)]

    def entries_selecting(self, record: Record, platform: Platform) -> list[KnownFailure]:
        """The known failures and limitations of the record's case, check, variant and path."""
        return entries_for(record, self.entries_about(record, platform))

    def entries_explaining(self, record: Record, platform: Platform) -> list[KnownFailure]:
        return [each for each in self.entries_selecting(record, platform) if each.explains(record)]

    def with_abilities(self, record: Record, platform: Platform) -> Record:
        """Mark a record that another processor would change, for `diff`, which has no lists."""
        if record.fails_as_listed:
            entries = self.entries_explaining(record, platform)
            entries = entries if all(entry.abilities for entry in entries) else []
        elif record.blocked:
            entries = self.entries_about(record, platform)
        else:
            return record
        return record.replace(abilities=tuple(sorted({a for e in entries for a in e.abilities})))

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

    def text_lines(self) -> Iterator[tuple[str, int, Selector]]:
        """The file, line number and entry of each line of the user's own lists for PIR."""
        texts = {
            WHITE_LIST: self.white,
            NO_CHECK_LIST: self.no_check,
            PRECISION_LIST: self.precision,
        }
        for file, text in texts.items():
            if text:
                yield from ((file, number, each) for number, each in text.by_line.items())

    @property
    def names(self) -> set[str]:
        """The operators and modules that the entries name."""
        entries = (*self.failures, *(self.waivers or ()))
        modules = {selector.name for _, _, selector in self.text_lines()}
        return modules | {op for entry in entries for op in entry.ops}


def read_lists(folder: Path, *beneath: Path | None) -> Lists:
    """Read a folder with those that it extends. `beneath` are further ones, under them all."""
    further = [each for each in beneath if each]
    lowers = layers_of(folder, *further)[1:]
    layers = (_read_layer(lower, f"{seen_from(folder, lower)}/") for lower in lowers)
    is_inherited = any(seen_from(folder, each) == "." for each in further)
    return reduce(Lists.over, layers, _read_layer(folder, "./" if is_inherited else ""))


def _read_layer(folder: Path, prefix: str) -> Lists:
    """Read one folder. `prefix` leads to it from the user's, and is empty for the user's own."""
    present = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    _refuse_misnamed_files(folder, present)
    texts = {name: TextList.read(folder / name) for name in TEXT_LISTS if name in present}

    def entries(name: str, table: str, schema: type[EntryType]) -> list[EntryType]:
        found, files = [], [name] if name in present else []
        for file in files + _further_files(folder, name):
            origin = Origin(prefix + file, inherited=bool(prefix))
            found += read_entries(folder / file, origin, table, schema)
        return found

    waivers = entries(WAIVERS, "waiver", Waiver) + paddle_lists.waivers(folder)
    paddles_modules = TextList(map(Selector, paddle_lists.static_mode(folder)))
    return Lists(
        white=texts.get(WHITE_LIST),
        no_check=texts.get(NO_CHECK_LIST, TextList()),
        precision=texts.get(PRECISION_LIST, TextList()),
        waivers=waivers if waivers or WAIVERS in present else None,
        known_failures=entries(KNOWN_FAILURES, "failure", KnownFailure),
        limitations=entries(LIMITATIONS, "limitation", Limitation),
        static_mode=texts.get(STATIC_MODE_LIST, paddles_modules),
        stated_half=paddle_lists.stated_half(folder),
    )


def _refuse_misnamed_files(folder: Path, present: set[str]) -> None:
    # As when an editor appends ".txt". Ignoring the file would change what is checked.
    folders = {name for name in FOLDERS.values() if (folder / name).is_dir()}
    for name in sorted(present - {*FILE_NAMES, LAYER, *folders}):
        meant = nearest(name.removesuffix(".txt"), [LAYER], cutoff=0.95)
        meant = meant or nearest(name, FILE_NAMES, cutoff=0.85)
        if meant is not None and meant not in present:
            raise BadFile(f"{folder / name}: optest reads this list only as {meant}; rename it")


def _further_files(folder: Path, name: str) -> list[str]:
    """The files that add to the list `name`, as `known_failures/nn.toml` does."""
    found = sorted((folder / FOLDERS[name]).rglob("*")) if name in FOLDERS else []
    visible = [path for path in found if not path.name.startswith(".")]  # editors leave those
    for path in visible:
        if path.name.lower().endswith(".toml.txt"):
            raise BadFile(f"{path}: optest reads only the .toml files here; rename it")
    files = (path for path in visible if path.suffix.lower() == ".toml")
    return [path.relative_to(folder).as_posix() for path in files]
