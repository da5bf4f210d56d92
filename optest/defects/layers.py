"""`layer.toml`: a lists folder may extend another, which may extend a third."""

import os
from pathlib import Path

from optest.defects.files import read_text
from optest.defects.toml import parse_toml
from optest.errors import BadFile

LAYER = "layer.toml"


def layers_of(folder: Path, *beneath: Path) -> list[Path]:
    """The folder and those that it extends, from the top. `beneath` go under the lowest."""
    layers = [folder]
    while lower := _extended_by(layers[-1]):
        if any(map(lower.samefile, layers)):
            circle = " -> ".join(map(str, [*layers, lower]))
            raise BadFile(f"{layers[-1] / LAYER}: the folders extend each other: {circle}")
        layers.append(lower)
    seen = set(map(os.path.realpath, layers))
    more = layers_of(*beneath) if beneath else []
    return layers + [each for each in more if os.path.realpath(each) not in seen]


def seen_from(folder: Path, path: Path) -> str:
    return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()


def _extended_by(folder: Path) -> Path | None:
    path = folder / LAYER
    if not os.path.lexists(path):
        return None
    document = parse_toml(read_text(path), path)
    name = document.pop("extends", None)
    if document or not isinstance(name, str) or not name.strip():
        raise BadFile(f'{path}: it must hold one key, such as: extends = "../white_lists"')
    lower = folder / name.strip().replace("\\", "/")
    if not os.path.isdir(lower):
        raise BadFile(f"{path}: there is no folder {name!r}, seen from {folder}")
    return Path(os.path.realpath(lower))
