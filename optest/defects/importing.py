"""Convert the lists of a Paddle checkout to optest's files."""

from pathlib import Path

import msgspec
import tomlkit

from optest.defects import STATIC_MODE_LIST, TEXT_LISTS, WAIVERS, paddle_lists, read_lists
from optest.defects.files import read_text
from optest.errors import BadFile


def converted(folder: Path) -> dict[str, str]:
    """The text of each new file, by its name."""
    if not folder.is_dir():
        raise BadFile(f"{folder} is not a folder")
    waivers = read_lists(folder).waivers
    files = {name: read_text(folder / name) for name in TEXT_LISTS if (folder / name).is_file()}
    if modules := paddle_lists.static_mode(folder):
        heading = "# With --optest-compat, these test modules start in static mode."
        files.setdefault(STATIC_MODE_LIST, "\n".join([heading, *modules, ""]))
    if waivers:
        tables = [
            {k: v for k, v in msgspec.structs.asdict(waiver).items() if v and k != "origin"}
            for waiver in waivers
        ]
        files[WAIVERS] = tomlkit.dumps({"waiver": tables})
    if not files:
        raise BadFile(f"{folder} holds none of Paddle's lists; they are in test/white_list")
    return files
