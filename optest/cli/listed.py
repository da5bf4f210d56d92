"""Whether an operator's test is on the lists. Either way it is information, and no gap."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from optest.defects import NO_CHECK_LIST, WHITE_LIST
from optest.defects.layers import layers_of
from optest.defects.selectors import TextList
from optest.opdefs.checklist import Checklist, ChecklistLine


class Listed:
    def __init__(self, folder: Path) -> None:
        files = {"white list": WHITE_LIST, "no-check list": NO_CHECK_LIST}
        self.lists: dict[str, dict[Path, TextList]] = defaultdict(dict)  # by topic, then by layer
        for (topic, name), layer in product(files.items(), layers_of(folder)):
            if (layer / name).is_file():
                self.lists[topic][layer / name] = TextList.read(layer / name)

    def items(self, operator: Checklist) -> Iterator[ChecklistLine]:
        names = [name.removesuffix("_") for name in (operator.legacy, operator.name) if name]
        modules = [f"test_{name}{suffix}" for name in names for suffix in ("_op", "")]
        for topic, layers in self.lists.items():
            found = (
                ChecklistLine(topic, "ok", f"{entry} is on it", f"{path}:{number}")
                for path, entries in layers.items()
                for number, entry in entries.by_line.items()
                if entry.name in (*names, *modules)
            )
            absent = f"neither {names[0]} nor {modules[0]} is on it"
            yield next(found, ChecklistLine(topic, "note", absent, str(next(iter(layers)))))
