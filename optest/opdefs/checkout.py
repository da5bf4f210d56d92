"""Where a Paddle checkout keeps its operator definitions, and what they say."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from optest.defects.files import read_text
from optest.errors import BadFile
from optest.grouping import grouped
from optest.opdefs.entries import Compat, Definition, read_yaml

_PIR = "paddle/fluid/pir/dialect"
_MANUAL_OPS = f"{_PIR}/operator/ir/manual_op.h"
_TRANSLATOR = "paddle/fluid/ir_adaptor/translator/op_translator.cc"
_BUILD_FILES = (_PIR, f"{_PIR}/operator/ir", "paddle/fluid/ir/dialect")
_SIGNATURE_FOLDERS = ("paddle/phi/ops/compat", "paddle/fluid/operators/ops_signature")


@dataclass(frozen=True)
class TreeLayout:
    folder: str
    for_pir: tuple[str, ...]  # PIR's own forward and backward files come first
    others: tuple[str, ...]

    @property
    def compat(self) -> str:
        return f"{self.folder}/op_compat.yaml"


def _files(folder: str, names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}.yaml" for name in names.split())


_NEW, _OLD = "paddle/phi/ops/yaml", "paddle/phi/api/yaml"
_SHARED = "ops backward fused_ops fused_backward"
LAYOUTS = (
    TreeLayout(
        _NEW,
        _files(f"{_NEW}/inconsistent", "static_ops static_backward update_ops onednn_static")
        + _files(_NEW, _SHARED),
        _files(f"{_NEW}/inconsistent", "dygraph_ops dygraph_backward")
        + _files(f"{_NEW}/legacy", "static_ops static_backward"),
    ),
    TreeLayout(
        _OLD,
        _files(f"{_PIR}/operator/ir", "ops ops_backward update_ops onednn") + _files(_OLD, _SHARED),
        _files(_OLD, "legacy_ops legacy_backward static_ops static_backward"),
    ),
)


class Checkout:
    """The operators of a Paddle checkout, without the sparse and string ones."""

    def __init__(self, root: Path) -> None:
        layouts = [each for each in LAYOUTS if (root / each.folder / "ops.yaml").is_file()]
        if not layouts:
            raise BadFile(f"{root} is no Paddle checkout: it has no ops.yaml in {_NEW} or {_OLD}")
        self.root, self.layout = root, layouts[0]
        definitions: list[Definition] = []
        for file in (*self.layout.for_pir, *self.layout.others):
            if (root / file).is_file():
                is_for_pir = self._pir_reads(file)
                definitions += (Definition(e, file, is_for_pir) for e in read_yaml(root / file))
        self.definitions = grouped(definitions, lambda each: each.signature.name)
        self.operators = sorted(n for n, its in self.definitions.items() if not its[0].is_backward)

    @cached_property
    def compat(self) -> dict[str, Compat]:
        file = self.layout.compat
        return {each.name: each for each in (Compat(e, file) for e in read_yaml(self.root / file))}

    @property
    def names(self) -> list[str]:
        return [*self.operators, *(each.legacy for each in self.compat.values())]

    def find(self, name: str) -> list[str]:
        """The operators that a name may mean: `sum` is one's name, and another's legacy name."""
        mapped = [each.name for each in self.compat.values() if each.legacy == name]
        found = []
        for each in (name, *(mapped or [self.kernels_in_cpp.get(name, name)])):
            # An optimiser step is defined only in place, as `adam_`.
            found += [spelt for spelt in (each, f"{each}_") if spelt in self.operators][:1]
        return list(dict.fromkeys(found))

    def is_shared(self, definition: Definition) -> bool:
        return definition.file in _files(self.layout.folder, _SHARED)

    def compat_of(self, name: str) -> Compat | None:
        return self.compat.get(name) or self.compat.get(name.removesuffix("_"))

    @cached_property
    def made_by_hand(self) -> set[str]:
        """The generator's list of operators that get an API without an `infer_meta`."""
        text = "".join(self.text(f"{_PIR}/op_generator/{name}_gen.py") for name in ("op", "api"))
        found = re.search(r"^PD_MANUAL_OP_LIST\s*=\s*[{\[]([^}\]]*)", text, re.M)
        return set(re.findall(r"['\"](\w+)['\"]", found[1] if found else ""))

    @cached_property
    def kernels_in_cpp(self) -> dict[str, str]:
        """The kernel of each legacy operator whose hand-written signature names another one."""
        pattern = re.compile(r"PD_REGISTER_BASE_KERNEL_NAME\(\s*(\w+)\s*,\s*(\w+)\s*\)")
        files = (file for each in _SIGNATURE_FOLDERS for file in (self.root / each).glob("*.cc"))
        return dict(pair for file in sorted(files) for pair in pattern.findall(read_text(file)))

    def special_case(self, name: str) -> str:
        """The C++ file that defines or translates the operator by hand, or ""."""
        legacy = compat.legacy if (compat := self.compat_of(name)) else name
        marks = {_MANUAL_OPS: f'"pd_op.{name}"', _TRANSLATOR: f'special_handlers["{legacy}"]'}
        return next((file for file, mark in marks.items() if mark in self._hand_written[file]), "")

    @cached_property
    def _hand_written(self) -> dict[str, str]:
        return {file: self.text(file) for file in (_MANUAL_OPS, _TRANSLATOR)}

    def text(self, file: str) -> str:
        return read_text(self.root / file) if (self.root / file).is_file() else ""

    def _pir_reads(self, file: str) -> bool:
        """Whether PIR's build reads the file. Before 2.6, it also read those of other graphs."""
        if file in self.layout.for_pir or self.layout.folder == _NEW:
            return file in self.layout.for_pir
        parsed = re.compile(rf"parsed_ops/{Path(file).stem}(_ops)?\.parsed\.yaml")
        return any(parsed.search(self.text(f"{each}/CMakeLists.txt")) for each in _BUILD_FILES)
