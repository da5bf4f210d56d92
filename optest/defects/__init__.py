"""The lists: which checks may fail or ask for less, as read from a lists folder."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from optest.defects import paddle_lists
from optest.defects.entries import Origin, Table, read_tables
from optest.defects.known import Defect, Rule, Witness, rules_for, rules_of
from optest.defects.layers import LAYER, layers_of, seen_from
from optest.defects.selectors import Selector, TextList, read_selectors
from optest.defects.waivers import Waiver, waivers_of
from optest.errors import BadFile, nearest
from optest.grouping import grouped
from optest.inventory import Platform
from optest.records import Record
from optest.renamed import RENAMED

WHITE_LIST = "pir_op_test_white_list"
NO_CHECK_LIST = "pir_op_test_no_check_list"
PRECISION_LIST = "pir_op_test_precision_white_list"
WAIVERS = "waivers.toml"
KNOWN_FAILURES = "known_failures.toml"
LIMITATIONS = "limitations.toml"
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
    rules: Sequence[Rule] = ()  # of the defects and the limitations
    static_mode: TextList = field(default_factory=TextList)  # compat: modules that start in it
    stated_half: Collection[tuple[str, str]] = ()  # compat: see `paddle_lists.stated_half`

    def rules_about(self, record: Record, platform: Platform) -> list[Rule]:
        """Those of the record's case, whatever their check, path and condition."""
        numbers = {each for name in record.op_names for each in self._numbers_by_op[name]}
        rules = (self.rules[number] for number in sorted(numbers))
        return [rule for rule in rules if rule.is_about_case(record, platform)]

    def rules_selecting(self, record: Record, platform: Platform) -> list[Rule]:
        return rules_for(record, self.rules_about(record, platform))

    def rules_explaining(self, record: Record, platform: Platform) -> list[Rule]:
        return [r for r in self.rules_selecting(record, platform) if r.symptom.shows_in(record)]

    def about(self, names: Set[str]) -> "Lists":
        """With only the rules of the operators that have one of these names."""
        return replace(self, rules=rules_naming(names, self.rules))

    def with_abilities(self, record: Record, platform: Platform) -> Record:
        """Mark a record that another processor would change, for `diff`, which has no lists."""
        if record.fails_as_listed:
            rules = self.rules_explaining(record, platform)
            rules = rules if all(rule.abilities for rule in rules) else []
        elif record.blocked:
            rules = self.rules_about(record, platform)
        else:
            return record
        return record.replace(abilities=tuple(sorted({a for r in rules for a in r.abilities})))

    @cached_property
    def defects(self) -> dict[Defect, list[Rule]]:
        """Records that share a name are one defect, and the first of them speaks for it."""
        by_name = grouped(self.rules, lambda rule: (rule.defect.is_limitation, rule.defect.label))
        return {rules[0].defect: rules for rules in by_name.values()}

    def rules_of(self, defect: Defect) -> list[Rule]:
        return self._rules_by_record[defect]

    @cached_property
    def witnesses(self) -> dict[str, list[tuple[Defect, Witness]]]:
        """With the neighbours, by the class of their sweep."""
        found = ((d, each) for d in self._rules_by_record for each in d.witnesses + d.neighbours)
        return grouped(found, lambda pair: pair[1].sweep)

    @cached_property
    def _rules_by_record(self) -> dict[Defect, list[Rule]]:
        return grouped(self.rules, lambda rule: rule.defect)

    @cached_property
    def _numbers_by_op(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, rule in enumerate(self.rules):
            for op in rule.ops:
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
        entries = (*self.rules, *(self.waivers or ()))
        modules = {selector.name for _, _, selector in self.text_lines()}
        return modules | {op for entry in entries for op in entry.ops}


def rules_naming(names: Set[str], rules: Iterable[Rule]) -> list[Rule]:
    """Those of the operators that have one of these names."""
    names = {*names, *(f"api.{n}" for n in names), *(RENAMED.get(n, n) for n in names)}
    return [rule for rule in rules if not names.isdisjoint(rule.ops)]


def read_lists(folder: Path, *beneath: Path | None) -> Lists:
    """Read a folder with those that it extends. `beneath` are further ones, under them all."""
    further = [each for each in beneath if each]
    layers = layers_of(folder, *further)
    present = {layer: _names_in(layer) for layer in layers}
    is_own = not any(seen_from(folder, each) == "." for each in further)

    def having(name: str) -> list[Path]:
        return [layer for layer in layers if name in present[layer]]

    def text_list(name: str, more: Iterable[Selector] = ()) -> TextList:
        lines = {layer: read_selectors(layer / name) for layer in having(name)}
        selectors = [each for by_line in lines.values() for each in by_line.values()]
        return TextList([*selectors, *more], lines.get(folder))

    def tables(name: str, *headings: str) -> list[Table]:
        found = []
        for layer in layers:
            is_inherited = not (is_own and layer == folder)
            prefix = f"{seen_from(folder, layer)}/" if is_inherited else ""
            main_file = [name] if name in present[layer] else []
            for file in main_file + _further_files(layer, name):
                origin = Origin(prefix + file, inherited=is_inherited)
                found += read_tables(layer / file, origin, headings)
        return found

    known = tables(KNOWN_FAILURES, "defect", "failure") + tables(LIMITATIONS, "limitation")
    waivers = [each for table in tables(WAIVERS, "waiver") for each in waivers_of(table)]
    waivers += (each for layer in layers for each in paddle_lists.waivers(layer))
    unconverted = (layer for layer in layers if layer not in having(STATIC_MODE_LIST))
    static_mode = (Selector(m) for layer in unconverted for m in paddle_lists.static_mode(layer))
    return Lists(
        white=text_list(WHITE_LIST) if having(WHITE_LIST) else None,
        no_check=text_list(NO_CHECK_LIST),
        precision=text_list(PRECISION_LIST),
        waivers=waivers if waivers or having(WAIVERS) else None,
        rules=_rules_of_all(known),
        static_mode=text_list(STATIC_MODE_LIST, static_mode),
        stated_half={pair for layer in layers for pair in paddle_lists.stated_half(layer)},
    )


def _rules_of_all(tables: Iterable[Table]) -> list[Rule]:
    """A witness's test has the defect's name, so only one record of a name can have witnesses."""
    rules: list[Rule] = []
    witnessed: dict[str, Defect] = {}
    for table in tables:
        rules += rules_of(table)
        defect = rules[-1].defect
        has_items = defect.witness or defect.neighbour
        if has_items and (first := witnessed.setdefault(defect.name, defect)) is not defect:
            raise table.error(f"{first.origin} has that name and a witness too. Rename one")
    return rules


def _names_in(folder: Path) -> set[str]:
    """The names of a folder's files. A misnamed list is refused, as ignoring it changes a run."""
    present = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    folders = {name for name in FOLDERS.values() if (folder / name).is_dir()}
    for name in sorted(present - {*FILE_NAMES, LAYER, *folders}):
        # As when an editor appends ".txt".
        meant = nearest(name.removesuffix(".txt"), [LAYER], cutoff=0.95)
        meant = meant or nearest(name, FILE_NAMES, cutoff=0.85)
        if meant is not None and meant not in present:
            raise BadFile(f"{folder / name}: optest reads this list only as {meant}; rename it")
    return present


def _further_files(folder: Path, name: str) -> list[str]:
    """The files that add to the list `name`, as `known_failures/nn.toml` does."""
    found = sorted((folder / FOLDERS[name]).rglob("*")) if name in FOLDERS else []
    visible = [path for path in found if not path.name.startswith(".")]  # editors leave those
    for path in visible:
        if path.name.lower().endswith(".toml.txt"):
            raise BadFile(f"{path}: optest reads only the .toml files here; rename it")
    files = (path for path in visible if path.suffix.lower() == ".toml")
    return [path.relative_to(folder).as_posix() for path in files]
