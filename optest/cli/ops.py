"""`optest ops`."""

from argparse import Namespace
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
from tabulate import tabulate

from optest.cli.common import add_command, emit, emit_json, require_paddle, say, warn
from optest.errors import BadFile, BadUsage, CaseError
from optest.inventory import Inventory, Operator
from optest.results.arguments import UNVARIED_HEADER
from optest.results.coverage import Coverage
from optest.results.formats.data import csv_text
from optest.results.gaps import WHY_NO_CASE
from optest.results.reading import read_results
from optest.suite import case_files, declared_among, shipped_cases, shipped_root

HEADER = ["kernel", "legacy name", "gradient", "decomposition", "in-place twin", "kind", "dtypes"]
HEADER += ["case file", "why it has none"]
DEFAULT_CASES = Path("cases")


def add_commands(commands: Any) -> None:
    parser = add_command(
        commands, "ops", list_operators, "list the operators of the installed Paddle"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--place", default="cpu", help="default: cpu")
    source.add_argument(
        "--missing",
        nargs="+",
        type=Path,
        metavar="RESULTS",
        help="only those that have no case in these results; this needs no Paddle",
    )
    source.add_argument(
        "--unvaried",
        nargs="+",
        type=Path,
        metavar="RESULTS",
        help="list the arguments that these results have never varied; this needs no Paddle",
    )
    parser.add_argument(
        "--cases", type=Path, metavar="PATH", help="default: cases/, or else the package's"
    )
    parser.add_argument("--all", action="store_true", help="also the kernels that are set apart")
    parser.add_argument("--format", choices=["table", "json", "csv"], default="table")


def list_operators(options: Namespace) -> int:
    if options.unvaried:
        return _list_unvaried(options.unvaried, options.format)
    inventory = _without_a_case(options.missing) if options.missing else _installed(options.place)
    shown = {
        name: op for name, op in sorted(inventory.items()) if options.all or op.group == "dense"
    }
    files = _case_files(shown, options.cases)
    lines = [_line(name, operator, files[name]) for name, operator in shown.items()]
    if options.format == "json":
        items = [
            {"kernel": name, **msgspec.structs.asdict(operator), "case_files": files[name]}
            for name, operator in shown.items()
        ]
        emit_json(items)
    elif options.format == "csv":
        emit(csv_text(HEADER, lines))
    else:
        say([tabulate(lines, HEADER), f"\n{len(shown)} operators"])
    return 0


def _list_unvaried(files: list[Path], form: str) -> int:
    results = read_results(files)
    warn(results.why_incomplete())
    unvaried = Coverage(results).unvaried
    lines = [[*each, each.reason] for each in unvaried]
    if form == "json":
        emit_json([each.as_a_dict() for each in unvaried])
    elif form == "csv":
        emit(csv_text(UNVARIED_HEADER, lines))
    else:
        say([tabulate(lines, UNVARIED_HEADER), f"\n{len(lines)} arguments"])
    return 0


def _installed(place: str) -> Inventory:
    require_paddle()
    from optest.runtime.inventory import inventory
    from optest.runtime.places import place_name

    try:
        return inventory(place_name(place))
    except CaseError as error:
        raise BadUsage(str(error)) from None


def _case_files(inventory: Inventory, cases: Path | None) -> dict[str, list[str]]:
    """The files that have a case, by kernel."""
    if cases and not cases.exists():
        raise BadFile(f"--cases: there is no {cases}")
    kernels = {  # a case's `op_type` is a legacy name, or the kernel's if there is none
        op_type: name
        for name, operator in inventory.items()
        for op_type in operator.legacy or (name, *operator.twins)
    }
    files = defaultdict(list)
    is_shipped = not (cases or DEFAULT_CASES.is_dir())
    folder = shipped_cases() if is_shipped else cases or DEFAULT_CASES
    for path in case_files(folder):
        shown = path.relative_to(shipped_root()) if is_shipped else path
        for name in {kernels[op_type] for op_type in declared_among(kernels, path) or ()}:
            files[name].append(shown.as_posix())
    return files


def _without_a_case(files: list[Path]) -> Inventory:
    results = read_results(files)
    warn(results.why_incomplete())
    tested = {row.name for row in Coverage(results, only_selected=True).rows}
    return {name: op for name, op in results.inventory.items() if name not in tested}


def _line(name: str, operator: Operator, files: list[str]) -> list[str]:
    return [
        name,
        " ".join(operator.legacy),
        operator.gradient,
        "yes" if operator.decomposition else "",
        operator.in_place,
        operator.group,
        " ".join(operator.dtypes),
        " ".join(files),
        "" if files else WHY_NO_CASE.get(name, ""),
    ]
