"""`optest trace`."""

import os
from argparse import REMAINDER, ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from optest.cli import observed
from optest.cli.common import Progress, add_command, note, parse_seconds
from optest.errors import BadFile, BadUsage
from optest.records import Record

if TYPE_CHECKING:
    from optest.observed.session import Session


def add_commands(commands: Any) -> None:
    parser = add_command(
        commands, "trace", trace, "run a script, and judge the calls that it makes"
    )
    add = parser.add_argument
    add("--steps", type=_parse_steps, default=0, metavar="N", help="stop after N backward passes")
    add("--seconds", type=parse_seconds, default=0, metavar="N", help="stop after N seconds")
    observed.add_options(parser)
    add("command", nargs=REMAINDER, metavar="SCRIPT [ARGS...]", help="as Python takes them")


def trace(options: Namespace) -> int:
    words = options.command[options.command[:1] == ["--"] :]
    if not words:
        raise BadUsage("name the script to run: optest trace SCRIPT [ARGS...]")
    if words[0] != "-m" and not os.path.exists(words[0]):
        raise BadFile(f"there is no script {words[0]}")
    if Path(words[0]).resolve() == options.results.resolve():
        raise BadFile(f"the results would be written over {words[0]}")
    with observed.open_session(options, paths=["eager"]) as session:
        from optest.trace.script import Script

        session.on_wrong = partial(_announce, session, set())
        (script := Script(words, options.seconds, options.steps)).judge_in(session)
    status = observed.conclude(session, list(script.summary()))
    if script.has_failed and not status:
        raise BadUsage("the script did not run to its end, so its later calls were not judged")
    return status


def _announce(session: "Session", announced: set[str], record: Record) -> None:
    """A training run may take days, and its first finding should not wait for that."""
    for name in sorted({*(record.defects or [f"a failure in {record.op}"])} - announced):
        announced.add(name)
        Progress.clear()
        where = "".join(f" at {each}" for each in session.places_of(record.test)[:1])
        note(f"optest: found {name}{where}")


def _parse_steps(text: str) -> int:
    if not (text.isdecimal() and len(text) < 19 and int(text)):
        raise ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)
