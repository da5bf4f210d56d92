"""`optest audit` and `optest new`."""

import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from optest.cli import common
from optest.cli.common import DEFAULT_LISTS, add_command, emit, emit_json, say, warn
from optest.defects import NO_CHECK_LIST, WHITE_LIST
from optest.defects.layers import layers_of
from optest.defects.selectors import Selector, read_selectors
from optest.errors import BadFile, BadUsage, no_such_operator
from optest.opdefs.audit import audit_source
from optest.opdefs.checklist import Checklist, ChecklistLine, note, ok
from optest.opdefs.checkout import Checkout
from optest.opdefs.scaffold import case_text, sketch_from_source

if TYPE_CHECKING:
    from optest.runtime.installed import Installed

MARKS = {"ok": "ok ", "gap": "GAP", "note": " - "}
LISTS = {"white list": WHITE_LIST, "no-check list": NO_CHECK_LIST}


def add_commands(commands: Any) -> None:
    auditing = add_command(commands, "audit", audit, "check that an operator's definitions agree")
    auditing.add_argument("ops", nargs="*", metavar="OP", help="by either name (default: all)")
    auditing.add_argument("--format", choices=["text", "json"], default="text")
    auditing.add_argument(
        "--json", action="store_const", const="json", dest="format", help="as JSON"
    )
    common.add_lists(auditing, f"the checkout's, or {DEFAULT_LISTS}")

    writing = add_command(commands, "new", new, "print a case for an operator")
    writing.add_argument("op", metavar="OP", help="by either name")
    writing.add_argument("-o", "--output", type=Path, metavar="FILE", help="a new file to write")
    for parser in (auditing, writing):
        parser.add_argument(
            "--source",
            type=Path,
            metavar="PADDLE_CHECKOUT",
            help="read its YAML definitions, instead of asking the installed Paddle",
        )


def audit(options: Namespace) -> int:
    paddle = _paddle(options)
    names = dict.fromkeys(each for name in options.ops for each in paddle.find(name) or [name])
    if isinstance(paddle, Checkout):
        checklists = [audit_source(paddle, name) for name in names or paddle.operators]
        gradient_entries, lists = None, paddle.root / "test" / "white_list"
    else:
        checklists = [paddle.audit(name) for name in names or paddle.operators]
        gradient_entries, lists = paddle.gradient_entries(), DEFAULT_LISTS
    _add_list_notes(checklists, common.lists_folder(options.lists) if options.lists else lists)
    if options.format == "json":
        gaps = sum(len(each.gaps) for each in checklists)
        report = {"gaps": gaps, "operators": checklists, "gradient_entries": gradient_entries}
        emit_json(report)
    else:
        say(_describe(checklists, only_gaps=not options.ops))
        if gradient_entries is not None:
            say([f"For information, _C_ops exposes {len(gradient_entries)} gradient operators."])
            say([] if options.ops else textwrap.wrap(" ".join(gradient_entries), 100))
    return int(any(each.gaps for each in checklists))


def new(options: Namespace) -> int:
    paddle = _paddle(options)
    if not (found := paddle.find(options.op)):
        raise BadUsage(no_such_operator(options.op, paddle.names))
    name, *others = found
    warn(f"{options.op} may also mean {other}; this is {name}" for other in others)
    sketch = (
        sketch_from_source(paddle, name) if isinstance(paddle, Checkout) else paddle.sketch(name)
    )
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


def _paddle(options: Namespace) -> "Checkout | Installed":
    """Where the definitions come from."""
    if options.source:
        return Checkout(options.source)
    common.require_paddle()
    from optest.runtime.installed import Installed

    return Installed()


def _add_list_notes(checklists: Sequence[Checklist], folder: Path) -> None:
    """Say whether each operator is on the lists. Either way it is information, and no gap."""
    for topic, file in LISTS.items():
        paths = [layer / file for layer in layers_of(folder) if (layer / file).is_file()]
        if lists := {path: read_selectors(path) for path in paths}:
            for checklist in checklists:
                checklist.items.append(_list_note(topic, lists, checklist))


def _list_note(
    topic: str, lists: dict[Path, dict[int, Selector]], operator: Checklist
) -> ChecklistLine:
    names = [name.removesuffix("_") for name in (operator.legacy, operator.name) if name]
    modules = [f"test_{name}{suffix}" for name in names for suffix in ("_op", "")]
    for path, entries in lists.items():
        for number, entry in entries.items():
            if entry.name in (*names, *modules):
                return ok(topic, f"{entry} is on it", f"{path}:{number}")
    return note(topic, f"neither {names[0]} nor {modules[0]} is on it", str(next(iter(lists))))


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
