"""The options, the progress and the ending that `optest model`, `trace` and `replay` share."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from optest.cli.common import (
    Progress,
    own_lists,
    parse_jobs,
    parse_seconds,
    require_fork,
    require_paddle,
    say,
)
from optest.cli.repro import DEFAULT_FOLDER
from optest.defects import read_lists
from optest.engine.paths import PATHS, in_table_order
from optest.errors import BadUsage, CaseError
from optest.plugin.options import parse_paths
from optest.settings import Settings
from optest.suite import shipped_lists

if TYPE_CHECKING:
    from optest.observed.session import Session

DEFAULT_RESULTS = Path(".optest", "results.jsonl")
DEFAULT_TIMEOUT = 120.0


def add_options(parser: ArgumentParser) -> None:
    """Those that pytest has too are spelt in both ways, as `--place` and `--optest-place`."""
    add, default = parser.add_argument, "default: %(default)s"

    def both(name: str) -> tuple[str, str]:
        return f"--{name}", f"--optest-{name}"

    add(*both("place"), default="cpu", help=default)
    add(*both("paths"), type=parse_paths, metavar="PATH,...", help="the paths to run, or `all`")
    add(*both("results"), type=Path, default=DEFAULT_RESULTS, metavar="FILE", help=default)
    add(*both("lists"), type=Path, metavar="DIR", help="your lists, beside the package's")
    add(*both("seed"), type=int, default=0, metavar="N", help="for every random number")
    limit = f"for one run of an operator ({default})"
    add(
        *both("timeout"), type=parse_seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=limit
    )
    add("--cases", action="append", default=[], metavar="PATH", help="sweeps of your own")
    add("--scripts", type=Path, default=DEFAULT_FOLDER, metavar="DIR", help=default)
    add("--no-scripts", action="store_true", help="write no script for a finding")
    add("--with-values", action="store_true", help="a script may hold your weights and inputs")
    add("-j", "--jobs", type=parse_jobs, default=os.cpu_count(), metavar="N", help="at most")


def open_session(options: Namespace, paths: Sequence[str]) -> "Session":
    """`paths` are the source's default. The path that one of them is built on always runs too."""
    require_paddle()
    from optest.observed.session import Session
    from optest.runtime.places import place_name
    from optest.spec.registry import Registry

    require_fork()
    folder, paths = own_lists(options.lists), options.paths or paths
    beneath = [each.built_on for each in PATHS if each.name in paths and each.built_on]
    try:
        settings = Settings(
            lists=read_lists(folder, shipped_lists()),
            lists_folder=str(folder) if folder.is_dir() else "",
            paths=tuple(in_table_order([*paths, *beneath])),
            place=place_name(options.place),
            pir="all",
            seed=options.seed,
            timeout=options.timeout,
            run_crashes=True,  # a condition may be only a necessary one
            shipped=True,
        )
        return Session(
            options.words,
            settings,
            Registry(*options.cases),
            options.results,
            None if options.no_scripts else options.scripts,
            options.jobs,
            options.with_values,
            Progress().show,
        )
    except CaseError as error:
        raise BadUsage(f"--place: {error}") from None


def conclude(session: "Session", more: Sequence[str] = ()) -> int:
    """Print the summary, and return the command's exit status."""
    Progress.clear()
    say(session.summary(more))
    if not (session.findings or session.has_judged_anything):
        raise BadUsage("nothing was judged, so this run shows nothing")
    return int(bool(session.findings))
