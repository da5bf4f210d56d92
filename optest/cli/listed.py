"""Whether an operator's test is on the lists. Either way it is information, and no gap."""

from collections.abc import Iterator
from pathlib import Path

from optest.lists import NO_CHECK_LIST, WHITE_LIST
from optest.lists.selectors import TextList
from optest.opdefs.checklist import Checklist, Item


class Listed:
    def __init__(self, folder: Path) -> None:
        paths = {"white list": folder / WHITE_LIST, "no-check list": folder / NO_CHECK_LIST}
        self.lists = {
            topic: (path, TextList.read(path)) for topic, path in paths.items() if path.is_file()
        }

    def items(self, operator: Checklist) -> Iterator[Item]:
        names = [name.removesuffix("_") for name in (operator.legacy, operator.name) if name]
        modules = [f"test_{name}{suffix}" for name in names for suffix in ("_op", "")]
        for topic, (path, entries) in self.lists.items():
            found = [(n, e) for n, e in entries.by_line.items() if e.name in (*names, *modules)]
            for number, entry in found[:1]:
                yield Item(topic, "ok", f"{entry} is on it", f"{path}:{number}")
            if not found:
                yield Item(
                    topic, "note", f"neither {names[0]} nor {modules[0]} is on it", str(path)
                )
