"""`optest defects`."""

import textwrap
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from packaging.version import Version

from optest.cli.common import (
    DEFAULT_LISTS,
    add_command,
    add_lists,
    emit_json,
    lists_folder,
    say,
    warn,
)
from optest.defects import Lists, read_lists
from optest.defects.catalogue import (
    Listed,
    in_words,
    keys_of,
    modern_name,
    only_in,
    search,
    worst_first,
)
from optest.defects.entries import as_tuple
from optest.defects.layers import layers_of
from optest.errors import BadUsage, nearest_few, quoted
from optest.grouping import grouped
from optest.results.text import counted, some
from optest.suite import shipped_lists
from optest.versions import require_short

WIDTH = 100


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "defects", defects, "show the known defects; it needs no Paddle")
    add = parser.add_argument
    add("terms", nargs="*", metavar="OP_OR_NAME", help="an operator, a defect, or text to look for")
    add("--paddle", type=_version, metavar="VERSION", help="only the defects of this version")
    upgrade = "with --paddle: what the upgrade from this version fixes and breaks"
    add("--from", dest="before", type=_version, metavar="VERSION", help=upgrade)
    add("--limitations", action="store_true", help="show the limitations, and not the defects")
    add("--format", choices=["text", "json"], default="text")
    add_lists(parser, f"{DEFAULT_LISTS}, on top of the package's")


def defects(options: Namespace) -> int:
    if options.before and not options.paddle:
        raise BadUsage("--from needs --paddle, with the version to upgrade to")
    own = lists_folder(options.lists) if options.lists else DEFAULT_LISTS
    lists, folders = read_lists(own, shipped_lists()), layers_of(own, shipped_lists())
    found = _found(lists, options)
    if options.before:
        old, new = options.before, options.paddle
        parts = {"fixed": only_in(found, old, new), "new": only_in(found, new, old)}
    else:
        version = options.paddle
        parts = {
            "defects": worst_first(each.in_version(version) if version else each for each in found)
        }
    for each in (e for e in found if e.defect.name in options.terms and options.paddle):
        if not each.in_version(options.paddle).rules:
            warn([f"{each.defect.name} is listed only for Paddle {' '.join(each.versions)}"])
    if options.format == "json":
        data = {key: [_as_data(each, folders) for each in part] for key, part in parts.items()}
        emit_json(data)
        return 0
    for key, part in parts.items():
        say([_heading(key, len(part), options)])
        for each in part:
            is_named = each.defect.name in options.terms or (len(part) == 1 and not options.before)
            say(_in_full(each, folders) if is_named else _in_short(each))
    return 0


def _found(lists: Lists, options: Namespace) -> list[Listed]:
    found: list[Listed] = []
    for term in [each.strip() for text in options.terms for each in text.split(",")] or [""]:
        its = [e for e in search(lists, term) if e.defect.is_limitation == options.limitations]
        if not its:
            names = [*map(modern_name, lists.names), *(each.name for each in lists.defects)]
            near = [name for name in nearest_few(term, names) if name != term]
            warn(
                [f"nothing is listed for {quoted(term)}" + f". Similar: {some(near)}" * bool(near)]
            )
        found += its
    by_defect = grouped(found, lambda each: each.defect).items()
    return [Listed(d, list(dict.fromkeys(r for e in its for r in e.rules))) for d, its in by_defect]


def _heading(key: str, count: int, options: Namespace) -> str:
    what = counted(count, "known limitation" if options.limitations else "known defect")
    if key == "defects":
        return what + f" in Paddle {options.paddle}" * bool(options.paddle)
    lead, verb = ("", "fixes") if key == "fixed" else ("\n", "brings")
    return (
        f"{lead}The upgrade from {options.before} to {options.paddle} {verb} {what}"
        + ", in these operators:" * bool(count)
    )


def _in_short(listed: Listed) -> Iterator[str]:
    facts = listed.defect.reach, listed.effect, f"Paddle {' '.join(listed.versions)}"
    yield f"\n{listed.defect.label} ({', '.join(filter(None, facts))})"
    yield _wrapped(f"{some(listed.operators)}: {listed.defect.reason}")


def _in_full(listed: Listed, folders: Sequence[Path]) -> Iterator[str]:
    defect = listed.defect
    yield from _in_short(listed)
    yield "\nTrigger:"
    yield from (_wrapped(in_words(rule), hanging=2) for rule in listed.rules)
    yield f"\nWorkaround:\n{_wrapped(defect.workaround or 'None is known.')}"
    if defect.issue:
        yield f"\nUpstream: {defect.issue}"
    if defect.witness:
        yield "\n  ".join(["\nWitness:", *as_tuple(defect.witness)])
    if defect.neighbour:
        yield "\n  ".join(["\nCalls that only just miss it:", *as_tuple(defect.neighbour)])
    if script := listed.script(folders):
        yield f"\nScript:\n\n{script.rstrip()}"


def _as_data(listed: Listed, folders: Sequence[Path]) -> dict[str, Any]:
    defect = listed.defect
    return {
        **{key: getattr(defect, key) for key in ("name", "reason", "reach", "workaround", "issue")},
        **{key: getattr(listed, key) for key in ("effect", "operators", "versions")},
        "rules": list(map(keys_of, listed.rules)),
        "witnesses": as_tuple(defect.witness),
        "neighbours": as_tuple(defect.neighbour),
        "script": listed.script(folders),
    }


def _wrapped(text: str, hanging: int = 0) -> str:
    indents: Any = {"initial_indent": "  ", "subsequent_indent": " " * (2 + hanging)}
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False, **indents)


def _version(text: str) -> str:
    try:
        return str(Version(require_short(text)))
    except ValueError:
        raise ArgumentTypeError(f"{quoted(text)} is no version, such as 3.3.1") from None
