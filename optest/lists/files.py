"""Reading and writing a file as text."""

from pathlib import Path

from optest.errors import BadFile

MAX_BYTES = 8 * 2**20


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadFile(f"{path}: larger than the limit of {MAX_BYTES // 2**20} MB for a list")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadFile(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None


def write_text(path: Path, text: str) -> None:
    """All or nothing: a reader sees the old file or the new one."""
    scratch = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_text(text, encoding="utf-8")
        scratch.replace(path)
    except OSError as error:
        raise BadFile(f"cannot write {path}: {error.strerror}") from None
