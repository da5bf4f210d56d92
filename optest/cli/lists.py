"""`optest lists`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from optest.errors import BadFile
from optest.lists.files import read_text, write_text
from optest.lists.importing import converted


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("lists", help="check and edit the lists")
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    importing = actions.add_parser("import", help="convert Paddle's test/white_list to optest's")
    importing.add_argument("source", type=Path, metavar="DIR")
    importing.add_argument(
        "--lists",
        type=Path,
        default=Path("white_lists"),
        metavar="DIR",
        help="the folder to write to (default: white_lists)",
    )
    importing.add_argument("--dry-run", action="store_true", help="write nothing")
    importing.set_defaults(run=import_lists)


def import_lists(options: Namespace) -> int:
    files = {options.lists / name: text for name, text in converted(options.source).items()}
    for path, text in files.items():
        if path.exists() and read_text(path) != text:
            raise BadFile(f"{path} exists, so nothing was written. Name a new folder with --lists")
    for path, text in files.items():
        if not options.dry_run:
            write_text(path, text)
        print(f"{'would write' if options.dry_run else 'wrote'} {path}")
    return 0
