"""What an audit says about one operator."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class ChecklistLine:
    topic: str
    verdict: Literal["ok", "gap", "note"]
    text: str
    where: str = ""  # the file to edit, with the line if there is one


def ok(topic: str, text: str, where: str = "") -> ChecklistLine:
    return ChecklistLine(topic, "ok", text, where)


def gap(topic: str, text: str, where: str = "") -> ChecklistLine:
    return ChecklistLine(topic, "gap", text, where)


def note(topic: str, text: str, where: str = "") -> ChecklistLine:
    return ChecklistLine(topic, "note", text, where)


@dataclass
class Checklist:
    name: str
    legacy: str = ""
    items: list[ChecklistLine] = field(default_factory=list)

    @property
    def gaps(self) -> list[ChecklistLine]:
        return [item for item in self.items if item.verdict == "gap"]
