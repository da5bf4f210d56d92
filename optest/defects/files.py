"""Reading a text file within limits, and replacing files safely."""

import io
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from optest.errors import BadFile

MAX_BYTES = 8 * 2**20


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)  # a pipe or a device states no size
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}") from None
    if len(content) > max_bytes:
        raise BadFile(f"{path}: larger than the limit of {max_bytes // 2**20} MB")
    return content


def read_text(path: Path, newline: str | None = None, max_bytes: int = MAX_BYTES) -> str:
    content = io.BytesIO(read_bytes(path, max_bytes))
    try:
        return io.TextIOWrapper(content, "utf-8-sig", newline=newline).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadFile(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None


def write_files(texts: Mapping[Path, str]) -> None:
    """Replace the files, in this order, once all the new ones are on the disk."""
    staged: dict[Path, Path] = {}
    try:
        for path, text in texts.items():
            if path.exists() and not path.is_file():  # such as /dev/stdout
                path.write_text(text, encoding="utf-8", newline="")
                continue
            target = path.resolve()  # a link stays one
            target.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = target.with_name(f".{target.name}.{os.getpid()}.new")
            staged[path].write_text(text, encoding="utf-8", newline="")
            if target.exists():
                shutil.copymode(target, staged[path])
        for path, scratch in staged.items():
            scratch.replace(path.resolve())
    except OSError as error:
        raise BadFile(f"cannot write {path}: {error.strerror}") from None
    finally:
        for scratch in staged.values():
            with suppress(OSError):
                scratch.unlink()
