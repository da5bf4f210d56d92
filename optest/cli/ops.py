"""`optest ops`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import msgspec
from tabulate import tabulate

from optest.cli.common import emit, runtime, say, warn
from optest.errors import BadUsage, CaseError
from optest.inventory import Inventory, Operator
from optest.report.coverage import Coverage
from optest.report.formats.data import csv_text
from optest.report.reading import read_results

HEADER = ["kernel", "legacy name", "gradient", "decomposition", "in-place twin", "kind", "dtypes"]


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("ops", help="list the operators of the installed Paddle")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--place", default="cpu", help="default: cpu")
    source.add_argument(
        "--missing",
        nargs="+",
        type=Path,
        metavar="RESULTS",
        help="only those that have no case in these results; this needs no Paddle",
    )
    parser.add_argument("--all", action="store_true", help="also the kernels that are set apart")
    parser.add_argument("--format", choices=["table", "json", "csv"], default="table")
    parser.set_defaults(run=list_operators)


def list_operators(options: Namespace) -> int:
    inventory = _without_a_case(options.missing) if options.missing else _installed(options.place)
    shown = {
        name: op for name, op in sorted(inventory.items()) if options.all or op.group == "dense"
    }
    if options.format == "json":
        items = [{"kernel": name, **msgspec.structs.asdict(op)} for name, op in shown.items()]
        emit(msgspec.json.encode(items).decode() + "\n")
    elif options.format == "csv":
        emit(csv_text(HEADER, map(_line, shown, shown.values())))
    else:
        say([tabulate(map(_line, shown, shown.values()), HEADER), f"\n{len(shown)} operators"])
    return 0


def _installed(place: str) -> Inventory:
    try:
        name = runtime("places").place_name(place)
    except CaseError as error:
        raise BadUsage(str(error)) from None
    return runtime("inventory").inventory(name)  # type: ignore[no-any-return]


def _without_a_case(files: list[Path]) -> Inventory:
    results = read_results(files)
    warn(results.why_incomplete())
    tested = {row.name for row in Coverage(results).rows if row.cells}
    return {name: op for name, op in results.inventory.items() if name not in tested}


def _line(name: str, operator: Operator) -> list[str]:
    return [
        name,
        " ".join(operator.legacy),
        operator.gradient,
        "yes" if operator.decomposition else "",
        operator.in_place,
        operator.group,
        " ".join(operator.dtypes),
    ]
