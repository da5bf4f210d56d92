"""`optest lists`."""

import ast
import difflib
import re
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from optest import defects
from optest.cli import common
from optest.cli.common import DEFAULT_LISTS, add_command, lists_folder, lists_for, say
from optest.defects import FOLDERS, KNOWN_FAILURES, WHITE_LIST, editing, paddle_lists, read_lists
from optest.defects.files import MAX_BYTES, read_text, write_files
from optest.defects.layers import LAYER, layers_of, seen_from
from optest.defects.selectors import TextList
from optest.defects.toml import skeleton
from optest.errors import BadFile, BadUsage, quoted
from optest.grouping import grouped
from optest.results.acceptance import acceptance
from optest.results.promotion import promotion
from optest.results.reading import read_results
from optest.results.results import Results
from optest.results.stale import idle_no_check_lines, stale_entries

_SURROGATE = re.compile("[\ud800-\udfff]")  # how Python holds an argument that is not UTF-8


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("lists", help="check and edit the lists")
    add = partial(add_command, parser.add_subparsers(required=True, metavar="ACTION"))
    checking = add("check", check, "validate the files without running anything")
    promoting = add("promote", promote, "white-list what passed on translated")
    pruning = add("prune", prune, "remove the entries that a run shows to be stale")
    accepting = add("accept", accept, "write known failures for a run's failures")
    accepting.add_argument("--reason", required=True, metavar="TEXT", help="for each new entry")
    importing = add("import", import_lists, "convert Paddle's test/white_list to optest's")
    importing.add_argument("source", type=Path, metavar="DIR")
    for action in (checking, importing):
        common.add_lists(action, str(DEFAULT_LISTS))
    for action in (promoting, pruning, accepting):
        common.add_results(action)
        common.add_lists(action)
    for action in (promoting, pruning, accepting, importing):
        action.add_argument("--dry-run", action="store_true", help="write nothing")


def check(options: Namespace) -> int:
    folder = lists_folder(options.lists)
    lists = read_lists(folder)
    for defect, (_, text) in (each for its in lists.witnesses.values() for each in its):
        try:
            # The rest takes its sweep, so a run checks it. A program has several statements.
            ast.parse(text.strip(), mode="exec" if "return" in text else "eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            why = "is no valid call, and no program that ends with `return`"
            raise BadFile(f"{defect.origin}: the witness {quoted(text)} {why}") from None
    say(f"warning: {line}" for line in idle_no_check_lines(lists))
    say([f"{folder}: valid: {_held_by(folder)}"])
    say(f"  extends {seen_from(folder, each)}: {_held_by(each)}" for each in layers_of(folder)[1:])
    return 0


def _held_by(folder: Path) -> str:
    names = (*defects.FILE_NAMES, *FOLDERS.values())
    present = [name for name in names if (folder / name).exists()]
    return ", ".join(present) or "it holds none of the lists"


def promote(options: Namespace) -> int:
    results = _complete_results(options)
    path = lists_folder(options.lists, results) / WHITE_LIST
    white = lists_for(options.lists, results).white
    if white is None and not results.run.compat:
        say([f"There is no {path}, so everything is listed already."])
        return 0
    entries, refused = promotion(results, white or TextList())
    say(f"not promoted: {op}: {why}" for op, why in refused.items())
    if entries:
        _apply(options, {path: editing.with_lines(_text_of(path), entries)})
    else:
        tried = any(shard.run.pir == "all" for shard in results.shards)
        say(["Nothing to promote." + ("" if tried else " Run pytest with --optest-pir all.")])
    return 0


def prune(options: Namespace) -> int:
    results = _complete_results(options)
    folder = lists_folder(options.lists, results)
    stale = stale_entries(results, lists_for(options.lists, results))
    left = [each for each in stale if each.origin.number and not each.key]
    removable = [each for each in stale if each not in left]
    by_file = grouped(removable, lambda each: folder / each.origin.file)
    say(f"stale: {each}" for each in removable)
    edits = {
        path: editing.without_values(_text_of(path), found)
        if found[0].origin.number
        else editing.without_lines(_text_of(path), {each.origin.line for each in found})
        for path, found in by_file.items()
    }
    _apply(options, edits)
    say(f"edit by hand: {each}" for each in left)
    if not stale:
        say(["Nothing is stale, as far as this run covered the lists."])
    return int(bool(left))


def accept(options: Namespace) -> int:
    if not options.reason.strip() or _SURROGATE.search(options.reason):
        raise BadUsage("--reason must say, as UTF-8 text, why the failures are accepted")
    results = _complete_results(options)
    folder, beneath = _folder_to_accept_in(options, results)
    lists = read_lists(folder, beneath, common.lists_beneath(results))
    found = acceptance(results, lists, options.reason.strip())
    edits = {}
    if beneath:  # first, since a folder that has entries is no longer new
        edits[folder / LAYER] = tomlkit.dumps({"extends": seen_from(folder, beneath)})
    if found.defects:
        path = _file_to_accept_in(folder)
        edits[path] = editing.with_defects(_text_of(path), found.defects)
        if len(edits[path].encode()) > MAX_BYTES:
            raise BadFile(f"{path} would be too large to read, so nothing was written")
    _apply(options, edits, show=options.dry_run)
    say([*found.report, *found.obstacles])
    if beneath:
        say([f"{folder} extends {beneath}, which the run used. Pass --optest-lists to pytest."])
    return int(bool(found.obstacles))


def _folder_to_accept_in(options: Namespace, results: Results) -> tuple[Path, Path | None]:
    """The folder to write in and, if it is new, the run's folder that it must extend."""
    folder = options.lists
    # An attempt that has failed may have left the folder, with at most a hidden file in it.
    if folder is None or folder.is_file() or any(folder.glob("[!.]*")):
        return lists_folder(options.lists, results), None
    if not results.run.lists or folder.resolve() == Path(results.run.lists).resolve():
        return folder, None
    return folder, lists_folder(None, results)  # or the next run would lose those lists


def _file_to_accept_in(folder: Path) -> Path:
    # No table can follow an array that is written as `failure = [...]`.
    single, split = folder / KNOWN_FAILURES, folder / FOLDERS[KNOWN_FAILURES]
    usual = [single] if single.exists() or not split.is_dir() else []
    for path in [*usual, split / "accepted.toml"]:
        bare = skeleton(read_text(path)) if path.exists() else ""
        if "=[" not in bare.partition("[[")[0]:
            return path
    raise BadFile(f"{path}: write its entries as [[defect]] tables, so that more can follow")


def import_lists(options: Namespace) -> int:
    folder = options.lists or DEFAULT_LISTS
    files = {folder / name: text for name, text in _converted(options.source).items()}
    for path, text in files.items():
        if path.exists() and read_text(path) != text:
            raise BadFile(f"{path} exists, so nothing was written. Name a new folder with --lists")
    _apply(options, files, show=False)
    return 0


def _converted(folder: Path) -> dict[str, str]:
    """Convert the lists of a Paddle checkout. Returns the text of each new file, by its name."""
    if not folder.is_dir():
        raise BadFile(f"{folder} is not a folder")
    waivers = map(msgspec.structs.asdict, read_lists(folder).waivers or ())
    files = {n: read_text(folder / n) for n in defects.TEXT_LISTS if (folder / n).is_file()}
    if modules := paddle_lists.static_mode(folder):
        heading = "# With --optest-compat, these test modules start in static mode."
        files.setdefault(defects.STATIC_MODE_LIST, "\n".join([heading, *modules, ""]))
    if tables := [{k: v for k, v in keys.items() if v and k != "origin"} for keys in waivers]:
        files[defects.WAIVERS] = tomlkit.dumps({"waiver": tables})
    if not files:
        raise BadFile(f"{folder} holds none of Paddle's lists; they are in test/white_list")
    return files


def _complete_results(options: Namespace) -> Results:
    results = read_results(options.results)
    if whys := results.why_incomplete():
        has_crashed = any(each.outcome == "crashed" for each in results.tests)
        advice = ". With -n, pytest goes on after a crash" * has_crashed
        raise BadFile(f"{whys[0]}. Nothing was changed{advice}")
    return results


def _text_of(path: Path) -> str:
    return read_text(path, newline="") if path.exists() else ""


def _apply(options: Namespace, edits: dict[Path, str], show: bool = True) -> None:
    """Write the files' new texts, unless it is a dry run. `show` prints the differences first."""
    if show:
        for path, text in edits.items():
            old, new = _text_of(path).splitlines(), text.splitlines()
            say(difflib.unified_diff(old, new, str(path), str(path), n=0, lineterm=""))
    if not options.dry_run:
        write_files(edits)
    say(f"{'would write' if options.dry_run else 'wrote'} {path}" for path in edits)
