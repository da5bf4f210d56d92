"""What an audit says about one operator."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class ChecklistLine:
    topic: str
    verdict: Literal["ok", "gap", "note"]
    text: str
    where: str = ""  # the file to edit, with the line if there is one


@dataclass
class Checklist:
    name: str
    legacy: str = ""
    items: list[ChecklistLine] = field(default_factory=list)

    @property
    def gaps(self) -> list[ChecklistLine]:
        return [item for item in self.items if item.verdict == "gap"]
