"""`waivers.toml`: the reasons why some checks ask for less than the rules do."""

from collections.abc import Sequence

from optest.defects.entries import ListEntry, Table, Text, convert, require_among, require_checks
from optest.records import Record

RULES = (
    "float64_grad",
    "tolerance",
    "no_check_set",
    "no_grad_set",
    "small_input",
    "declared_shape",
)


class Waiver(ListEntry, frozen=True, kw_only=True):
    reason: Text
    rule: str
    check: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_among("rule", self.rule, RULES)
        require_checks(self.check or ())

    def covers(self, rule: str, record: Record) -> bool:
        return self.rule == rule and self.check in (None, record.check) and self.is_about(record)


def waivers_of(table: Table) -> list[Waiver]:
    table.require_keys(table.keys, set(Waiver.__struct_fields__) - {"origin"})
    return [convert(table.keys | {"origin": table.origin}, Waiver, table)]


def unwaived(waivers: Sequence[Waiver], needs: Sequence[tuple[str, Record]]) -> list[str]:
    """A line for each operator and rule that a check stepped around with no waiver."""
    first_test: dict[tuple[str, str], str] = {}
    for rule, record in needs:
        if not any(waiver.covers(rule, record) for waiver in waivers):
            first_test.setdefault((record.op_label, rule), record.test)
    return [
        f"waivers.toml: no {rule} waiver for {op}, which {test} needs"
        for (op, rule), test in sorted(first_test.items())
    ]
