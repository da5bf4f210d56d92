"""`optest audit` and `optest new`."""

import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from optest.cli.common import (
    DEFAULT_LISTS,
    add_lists,
    emit,
    lists_folder,
    require_paddle,
    say,
    warn,
)
from optest.cli.listed import Listed
from optest.errors import BadFile, BadUsage, no_such_operator
from optest.opdefs.audit import audit as audit_source
from optest.opdefs.checklist import Checklist, ChecklistLine
from optest.opdefs.checkout import Checkout
from optest.opdefs.scaffold import case_text, sketch_from_source

if TYPE_CHECKING:
    from optest.runtime.installed import Installed

MARKS = {"ok": "ok ", "gap": "GAP", "note": " - "}


def add_commands(commands: Any) -> None:
    auditing = commands.add_parser("audit", help="check that an operator's definitions agree")
    auditing.add_argument("ops", nargs="*", metavar="OP", help="by either name (default: all)")
    auditing.add_argument("--format", choices=["text", "json"], default="text")
    auditing.add_argument(
        "--json", action="store_const", const="json", dest="format", help="as JSON"
    )
    add_lists(auditing, f"the checkout's, or {DEFAULT_LISTS}")
    auditing.set_defaults(run=audit)

    writing = commands.add_parser("new", help="print a case for an operator")
    writing.add_argument("op", metavar="OP", help="by either name")
    writing.add_argument("-o", "--output", type=Path, metavar="FILE", help="a new file to write")
    writing.set_defaults(run=new)
    for parser in (auditing, writing):
        parser.add_argument(
            "--source",
            type=Path,
            metavar="PADDLE_CHECKOUT",
            help="read its YAML definitions, instead of asking the installed Paddle",
        )


def audit(options: Namespace) -> int:
    gradient_entries: list[str] | None = None
    if options.source:
        checklists = _audit_checkout(Checkout(options.source), options.ops)
    else:
        paddle = _installed()
        checklists = _audit_installed(paddle, options.ops)
        gradient_entries = paddle.gradient_entries()
    default = options.source / "test" / "white_list" if options.source else DEFAULT_LISTS
    listed = Listed(lists_folder(options) if options.lists else default)
    for checklist in checklists:
        checklist.items += listed.items(checklist)
    if options.format == "json":
        gaps = sum(len(each.gaps) for each in checklists)
        report = {"gaps": gaps, "operators": checklists, "gradient_entries": gradient_entries}
        emit(msgspec.json.encode(report).decode() + "\n")
    else:
        say(_describe(checklists, only_gaps=not options.ops))
        if gradient_entries is not None:
            say(_describe_gradient_entries(gradient_entries, by_name=not options.ops))
    return int(any(each.gaps for each in checklists))


def new(options: Namespace) -> int:
    if options.source:
        checkout = Checkout(options.source)
        found = _one_of(checkout.modern_names(options.op), options.op, checkout.names)
        sketch = sketch_from_source(checkout, found)
    else:
        paddle = _installed()
        sketch = paddle.sketch(_one_of(paddle.op_types(options.op), options.op, paddle.names))
    if options.output is None:
        emit(case_text(sketch))
        return 0
    try:
        options.output.parent.mkdir(parents=True, exist_ok=True)
        with options.output.open("x", encoding="utf-8") as file:
            file.write(case_text(sketch))
    except OSError as error:
        raise BadFile(f"{options.output} was not written: {error.strerror}") from None
    say([f"wrote {options.output}: a case for {sketch.op_type}. Now write its reference."])
    return 0


def _one_of(found: Sequence[str], name: str, names: Sequence[str]) -> str:
    if not found:
        raise BadUsage(no_such_operator(name, names))
    warn(f"{name} may also mean {other}; this is {found[0]}" for other in found[1:])
    return found[0]


def _installed() -> "Installed":
    require_paddle()
    from optest.runtime.installed import Installed

    return Installed()


def _audit_checkout(checkout: Checkout, names: Sequence[str]) -> list[Checklist]:
    modern = (each for name in names for each in checkout.modern_names(name) or [name])
    return [audit_source(checkout, name) for name in dict.fromkeys(modern) or checkout.operators]


def _audit_installed(paddle: "Installed", names: Sequence[str]) -> list[Checklist]:
    if not names:
        return list(map(paddle.audit, paddle.operators))
    checklists: list[Checklist] = []
    for name in names:
        if op_types := paddle.op_types(name):
            checklists += map(paddle.audit, op_types)
        else:
            why = f"in {paddle.title}, {no_such_operator(name, paddle.names)}"
            checklists.append(Checklist(name, "", [ChecklistLine("definition", "gap", why)]))
    return checklists


def _describe(checklists: Sequence[Checklist], only_gaps: bool) -> Iterator[str]:
    for checklist in checklists:
        if items := checklist.gaps if only_gaps else checklist.items:
            renamed = checklist.legacy not in ("", checklist.name)
            yield checklist.name + f" (legacy name {checklist.legacy})" * renamed
        for item in items:
            yield f"  [{MARKS[item.verdict]}] {item.topic}: {item.text}"
            if item.where:
                yield f"        {'edit ' * (item.verdict == 'gap')}{item.where}"
    topics = Counter(topic for each in checklists for topic in {gap.topic for gap in each.gaps})
    by_topic = ", ".join(f"{count} in {topic}" for topic, count in topics.most_common())
    with_gaps = sum(bool(each.gaps) for each in checklists)
    details = f" ({by_topic})" if topics else ""
    yield f"\nAudited: {len(checklists)}. With gaps: {with_gaps}{details}."


def _describe_gradient_entries(names: Sequence[str], by_name: bool) -> Iterator[str]:
    yield f"For information, _C_ops exposes {len(names)} gradient operators."
    if by_name:
        yield from textwrap.wrap(" ".join(names), 100)
