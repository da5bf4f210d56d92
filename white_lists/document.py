"""Write docs/defects.md from known_failures.toml: `make defects`."""

import ast
from pathlib import Path

from tabulate import tabulate

from optest.lists import read_lists
from optest.lists.entries import as_tuple
from optest.lists.known import KnownFailure
from optest.report.text import markdown_code
from optest.versions import is_in_range

LISTS = Path(__file__).parent
PAGE = LISTS.parent / "docs" / "defects.md"
WHEELS = ("3.3.1", "2.6.2")
SECTIONS = {
    "In 3.3.1 and 2.6.2": WHEELS,
    "In 3.3.1 only": WHEELS[:1],
    "In 2.6.2 only": WHEELS[1:],
}
KINDS = {
    "crash": "Crashes",
    "output": "Outputs",
    "grad": "Gradients",
    "grad2": "Second-order gradients",
    "inplace": "In-place twins and passes",
    "meta": "Declared shapes and dtypes",
}
INTRODUCTION = """\
# Defects in Paddle

What `cases/` finds in the Linux CPU wheels. An entry may name several operators, and several
entries may have one cause.

{counts}

`make defects` writes this page from [known_failures.toml](../white_lists/known_failures.toml).
Documented behaviour and clean refusals are in [limitations.toml](../white_lists/limitations.toml).

Each reproduction needs only Paddle, NumPy, SciPy and the few helpers of
[reproduce.py](../white_lists/reproduce.py), and `make test` runs it without optest. It raises,
kills the process, or leaves Paddle's answer in `got` and the right one in `right`. A defect that is
listed for one wheel may be out of reach on the other, which may lack the operator or empty tensors.
"""


def page() -> str:
    entries = sorted(read_lists(LISTS).known_failures, key=lambda entry: entry.ops)
    parts = [INTRODUCTION.format(counts=_counts(entries))]
    for title, wheels in SECTIONS.items():
        parts.append(f"## {title}\n")
        for kind, heading in KINDS.items():
            if chosen := [e for e in entries if (_wheels(e), _kind(e)) == (wheels, kind)]:
                parts += [f"### {heading}\n", *map(_item, chosen)]
    return "\n".join(parts)


def _counts(entries: list[KnownFailure]) -> str:
    by_wheel = [[_kind(e) for e in entries if wheel in _wheels(e)] for wheel in WHEELS]
    rows = [[name, *(kinds.count(kind) for kinds in by_wheel)] for kind, name in KINDS.items()]
    rows.append(["All", *map(len, by_wheel)])
    return tabulate(rows, headers=["Entries", *WHEELS], tablefmt="github")


def _kind(entry: KnownFailure) -> str:
    return "crash" if entry.is_crash else as_tuple(entry.check)[0]


def _wheels(entry: KnownFailure) -> tuple[str, ...]:
    return tuple(wheel for wheel in WHEELS if is_in_range(wheel, entry.paddle))


def _item(entry: KnownFailure) -> str:
    where = [", ".join(as_tuple(value)) for value in (entry.check, entry.paths, entry.dtype)]
    where += ["not in every run"] * entry.varies
    reason = "".join(f"\\{char}" if char in "\\*_<[`" else char for char in entry.reason)
    others = "  # or another of those named" if len(entry.ops) > 1 else ""
    nodes = ast.walk(ast.parse(entry.repro))
    names_op = any(isinstance(node, ast.Name) and node.id == "op" for node in nodes)
    code = f'op = "{entry.ops[0]}"{others}\n' * names_op + entry.repro.strip()
    return (
        f"{', '.join(map(markdown_code, entry.ops))} ({'; '.join(filter(None, where))}). "
        f"{' '.join(reason.split())}\n\n```python\n{code}\n```\n"
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
