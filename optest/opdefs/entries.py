"""The entries of Paddle's YAML files, each with its line. Nothing in them is executed."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import yaml

from optest.defects.files import read_text
from optest.errors import BadFile, BadUsage
from optest.opdefs import syntax
from optest.opdefs.syntax import Signature

MAX_DEPTH = 20
MAX_EVENTS = 500_000  # keys, values and brackets
Parsed = TypeVar("Parsed")


class YamlMapping:
    """One item of a file's list. Its errors name the file, and the line of the key."""

    def __init__(self, path: Path, node: yaml.MappingNode, lines: Sequence[str] = ()) -> None:
        self.lines = lines  # of the file
        self.path, self.start, self.line = path, node.start_mark, node.start_mark.line + 1
        self.nodes = {str(key.value): value for key, value in node.value}

    def text(self, key: str, parse: Callable[[str], Parsed], required: bool = False) -> Parsed:
        if required and key not in self.nodes:
            raise BadFile(f"{self.path}:{self.line}: the entry has no {key!r}")
        node = self.nodes.get(key)
        try:
            if node is not None and not isinstance(node, yaml.ScalarNode):
                raise ValueError("expected text")
            return parse("" if node is None else node.value)
        except ValueError as error:
            raise self._error(key, error) from None

    def table(self, key: str) -> "YamlMapping":
        node = self.nodes.get(key)
        if node is None or node.value == "":
            return YamlMapping(self.path, yaml.MappingNode("", [], self.start))
        if not isinstance(node, yaml.MappingNode):
            raise self._error(key, "expected keys and values")
        return YamlMapping(self.path, node)

    def names(self, key: str) -> dict[str, str]:
        table = self.table(key)
        return {name: table.text(name, str.strip) for name in table.nodes}

    def words(self, key: str) -> set[str]:
        """All the words under the key, whatever its form."""
        node = self.nodes.get(key)
        lines = self.lines[node.start_mark.line : node.end_mark.line + 1] if node else []
        return set(re.findall(r"\w+", " ".join(lines)))

    def _error(self, key: str, cause: object) -> BadFile:
        return BadFile(f"{self.path}:{self.nodes[key].start_mark.line + 1}: {key}: {cause}")


class Definition:
    """An entry of a file of operators, or of backwards."""

    def __init__(self, entry: YamlMapping, file: str, is_for_pir: bool) -> None:
        self.file, self.where = file, f"{file}:{entry.line}"  # within the checkout
        self.is_for_pir = is_for_pir
        self.is_backward = "backward_op" in entry.nodes
        self.signature = Signature(
            entry.text("backward_op" if self.is_backward else "op", syntax.name, required=True),
            entry.text("args", syntax.arguments, required=True),
            entry.text("output", syntax.outputs),
        )
        self.kernels = entry.table("kernel").text("func", _kernel_names)
        # What a backward says of its operator.
        self.forward = entry.text("forward", syntax.forward) if "forward" in entry.nodes else None
        self.backward = entry.text("backward", str.strip)
        self.optional = entry.text("optional", syntax.split)
        self.intermediate = entry.text("intermediate", syntax.split)
        self.inplace = entry.text("inplace", syntax.arrows)
        self.invoke = entry.text("invoke", lambda text: text.partition("(")[0].strip())
        self.infer_meta = entry.table("infer_meta").text("func", str.strip)


class Compat:
    """An entry of op_compat.yaml, which gives the legacy name for each modern one."""

    def __init__(self, entry: YamlMapping, file: str) -> None:
        self.name, self.legacy = entry.text("op", _one_pair, required=True)
        self.where = f"{file}:{entry.line}"
        self.backwards = entry.text("backward", syntax.name_pairs)
        self.inputs = entry.names("inputs")
        self.outputs = entry.names("outputs")
        self.attrs = entry.names("attrs")
        # Scalar and IntArray attributes that may also be tensors.
        self.tensor_attrs = [*entry.table("scalar").nodes, *entry.table("int_array").nodes]
        self.extra_attrs = entry.words("extra")  # the back ends' own, which no definition lists


def _one_pair(text: str) -> tuple[str, str]:
    if len(pairs := syntax.name_pairs(text)) != 1:
        raise ValueError("expected one name")
    return next(iter(pairs.items()))


def _kernel_names(text: str) -> list[str]:
    """The names in `add {dense, dense -> dense}, add_sr {...}`."""
    return [part.partition("{")[0].strip() for part in syntax.split(text)]


def read_yaml(path: Path) -> Iterator[YamlMapping]:
    if not yaml.__with_libyaml__:
        raise BadUsage("to read Paddle's definitions, optest needs a PyYAML that has libyaml")
    text = read_text(path)
    try:
        _require_within_limits(path, text)
        root = yaml.compose(text, yaml.CBaseLoader)  # `y` and `on` stay text, and are no booleans
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        raise BadFile(f"{path}:{line}: not valid YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise BadFile(f"{path}:{line}: not valid YAML: {error.reason}") from None
    lines = text.split("\n")
    if root is None:
        return
    for node in root.value if isinstance(root, yaml.SequenceNode) else [None]:
        if not isinstance(node, yaml.MappingNode):
            line = (node or root).start_mark.line + 1
            raise BadFile(f"{path}:{line}: expected a list of entries, each like `- op : name`")
        yield YamlMapping(path, node, lines)


def _require_within_limits(path: Path, text: str) -> None:
    # Depth would overflow the C parser's stack, and aliases multiply a small file.
    depth = 0
    for count, event in enumerate(yaml.parse(text, yaml.CBaseLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            raise BadFile(f"{path}:{line}: aliases are not read; Paddle's files have none")
        if depth > MAX_DEPTH:
            raise BadFile(f"{path}:{line}: nested over {MAX_DEPTH} deep")
        if count > MAX_EVENTS:
            raise BadFile(f"{path}:{line}: over the limit of {MAX_EVENTS:,} keys and values")
        if len(getattr(event, "value", "")) > syntax.MAX_LENGTH:
            raise BadFile(f"{path}:{line}: over the limit of {syntax.MAX_LENGTH:,} characters")
