"""Follow a change from the parts that differ to the operators that depend on them."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from optest.affected import python
from optest.affected.areas import HEADERS, PYTHON_RULES, Area, area_of, backend_of
from optest.affected.cases import SUITE, CasePart, suite_cases
from optest.affected.cpp import CppPart
from optest.affected.operators import Operators, entry_name
from optest.affected.parts import CannotTell, Part
from optest.affected.sources import Sources
from optest.inventory import group_of

PYTHON = "python"
FUSION_CASES = (f"{SUITE}fusion/", f"{SUITE}programs/")
# optest itself needs these to feed any operator, and to read its results.
KERNELS_OF_EVERY_RUN = {"assign", "data", "feed", "fetch", "full", "full_int_array", "memcpy"}
KERNELS_OF_EVERY_RUN |= {"memcpy_d2h", "memcpy_h2d", "shadow_feed", "shadow_output"}
KERNELS_OF_SPARSE_RUNS = {"sparse_coo_tensor", "values_coo", "values_csr", "indices_coo"}
# Any composed function may run these without naming them, as in `x[x < 0]`, `x.T` or a gradient.
UNNAMED_IN_FUNCTIONS = {"add", "add_n", "subtract", "multiply", "divide", "scale", "div_scale"}
UNNAMED_IN_FUNCTIONS |= {"equal", "less_than", "less_equal", "greater_than", "greater_equal"}
UNNAMED_IN_FUNCTIONS |= {"not_equal", "bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not"}
UNNAMED_IN_FUNCTIONS |= {"logical_not", "slice", "unsqueeze", "transpose"}
FUNCTION_OF_EVERY_RUN = "to_tensor"

_NAMED_AFTER_AN_OPERATOR = re.compile(
    r"(\w+?)(?:Op(?:InferSymbolicShape|Transcriber)?|(?<=Grad)Node|_decomp|_impl|_ad_func|(?<=_grad))"
)
_ONLY_A_NAME = re.compile(r"(?:class|struct|using) [\w:]+;|using (\w+) = [\w:]*::\1;|namespace .*")
_IN_A_PASS = re.compile(r'(\w+)Op\b|"(?:pd_op\.|onednn_op\.)?(\w+)"')
_LOOKS_FOR_A_PATTERN = re.compile(rb"DrrPatternBase|OpRewritePattern<|GraphPatternDetector")


class Named(NamedTuple):
    """A link of a chain that is no part of a file."""

    kind: Literal["file", "kernel", "entry", "pass", "choice"]
    name: str

    def __str__(self) -> str:
        words = {"file": "all of", "entry": "the definition of"}
        return f"{words.get(self.kind, f'the {self.kind}')} {self.name}"


class Reached(NamedTuple):
    link: Part | Named
    only_for: str = ""  # a backend, or PYTHON, if the change is in code of that one alone


class Search:
    """Breadth first, so the chain that explains a choice is short."""

    def __init__(self, sources: Sources, operators: Operators) -> None:
        self.sources, self.operators = sources, operators
        self._before: dict[Reached, list[Reached]] = defaultdict(list)
        self._first_before: dict[Reached, Reached | None] = {}

    def follow(self, links: Iterable[Reached], before: Reached | None = None) -> None:
        queue = deque(self._unseen(links, before))
        while queue:
            reached = queue.popleft()
            try:
                queue += self._unseen(self._next(reached), reached)
            except CannotTell as error:
                chain = self.chain(reached)
                raise CannotTell(error.reason, chain if len(chain) > 1 else ()) from None

    def choices(self) -> dict[str, list[str]]:
        return {each.link.name: self.chain(each)[:-1] for each in self._chosen()}

    def fruitless(self, starts: Sequence[Reached]) -> list[Reached]:
        """Those from which no chain leads to an operator."""
        found, new = set(), set(self._chosen())
        while new:
            found |= new
            new = {each for reached in new for each in self._before[reached]} - found
        return [each for each in starts if each not in found]

    def chain(self, reached: Reached) -> list[str]:
        return list(map(str, self._links_to(reached)))

    def _links_to(self, reached: Reached | None) -> list[Part | Named]:
        links = []
        while reached:
            links.append(reached.link)
            reached = self._first_before[reached]
        return links[::-1]

    def _file_changed(self, reached: Reached) -> str:
        start = self._links_to(reached)[0]
        return start.file if isinstance(start, Part) else start.name

    def _chosen(self) -> list[Reached]:
        return [each for each in self._first_before if getattr(each.link, "kind", "") == "choice"]

    def _unseen(self, links: Iterable[Reached], before: Reached | None) -> Iterator[Reached]:
        for each in links:
            self._before[each] += [before] if before else []
            if each not in self._first_before:
                self._first_before[each] = before
                yield each

    def _next(self, reached: Reached) -> Iterable[Reached]:
        link, only_for = reached
        if isinstance(link, Named):
            if link.kind == "file":
                return [start_at(each) for each in self._all_of(link.name)]
            return map(Reached, self._after_name(link))
        if isinstance(link, CppPart):
            return self._after_cpp(link, only_for, self._file_changed(reached))
        if isinstance(link, CasePart):
            return map(Reached, self._choose_case(link))
        if link.file.endswith(".py"):
            return self._after_python(link, only_for, self._file_changed(reached))
        return map(Reached, self._after_entry(link))

    def _all_of(self, file: str) -> Iterator[Part]:
        """Without what only repeats a name of another file, as `class DenseTensor;` does."""
        if area_of(file) is Area.FRAMEWORK:
            raise CannotTell(f"{file} may be used by any operator")
        for part in self.sources.parts(file):
            if not (isinstance(part, CppPart) and _ONLY_A_NAME.fullmatch(part.code)):
                yield part

    def _after_name(self, link: Named) -> Iterator[Part | Named]:
        operators, name = self.operators, link.name
        if link.kind == "kernel":
            if operators.folded(name) in KERNELS_OF_EVERY_RUN:
                raise CannotTell(f"every run needs the kernel {name}")
            if name in KERNELS_OF_SPARSE_RUNS:
                sparse = (each for each in operators.kernels if group_of(each) == "sparse")
                yield from (Named("choice", each) for each in sorted(sparse))
            yield from self.sources.using(f"kernel:{name}", self.sources.signature_files)
            if own := operators.own_kernel(name):
                yield Named("choice", own)
            for entry in operators.running(name):
                # The entry's other kernels, such as the dense one beside `scale_sr`, are spared.
                is_own = own in operators.kernels_of(operators.forward_of(entry))
                is_one_of_them = is_own and operators.has_other_formats(entry)
                yield from self._users_of(entry) if is_one_of_them else [Named("entry", entry)]
        elif link.kind == "pass":
            yield from self._after_pass(name)
        elif link.kind == "entry":
            yield from self._choose(operators.forward_of(name))
            yield from self._users_of(name)

    def _users_of(self, entry: str) -> Iterator[Part | Named]:
        yield from (Named("entry", each) for each in self.operators.invoking(entry))
        yield from self._callers(operator := self.operators.forward_of(entry))
        if self.operators.is_fused(operator):
            yield from self._passes_making(operator)

    def _callers(self, operator: str) -> Iterator[Part]:
        files = [*self.sources.in_area(Area.RULES), *PYTHON_RULES]
        if operator in UNNAMED_IN_FUNCTIONS:
            yield from (case for case in suite_cases() if case.function)
        else:
            files += self.sources.python_files
        for name in (f"op:{operator}", f"op:{operator}_", f"sign:{operator}"):
            yield from self.sources.using(name, files)

    def _passes_making(self, operator: str) -> Iterator[Named]:
        letters = operator.replace("_", "").encode()
        for file, content in self._fusion_passes.items():
            if letters in content and operator in self._operators_in(file):
                yield Named("pass", file)

    def _after_cpp(self, part: CppPart, only_for: str, changed: str) -> Iterator[Reached]:
        area = area_of(part.file)
        if area is Area.PASSES:
            yield Reached(Named("pass", part.file))
        elif part.registers and part.is_legacy:
            yield from map(Reached, self._choose(self.operators.of_legacy(part.registers)))
        elif part.registers:
            yield Reached(Named("kernel", part.registers))
        elif area is Area.FRAMEWORK:
            if not (named := self._named_after(part)):
                raise CannotTell(f"{part} may run for any operator")
            yield from self._to_operators(named, with_users=True)
        elif not part.name:
            # A function without a name, such as `operator+`, is used where we cannot see it.
            is_function = "{" in part.code and not part.code.startswith("#")
            yield from widened(part.file, self.sources)[: None if is_function else 1]
        else:
            if area is Area.RULES or part.name.endswith("InferSymbolicShape"):
                yield from self._to_operators(self._named_after(part), part.file == changed)
            for entry in self.operators.inferring_with(part.name):
                yield Reached(Named("entry", entry))
            for user in self.sources.cpp_users(part):
                backend = backend_of(getattr(user, "backend", "")) or backend_of(user.file)
                falls_back = only_for == "cpu" and "CPUContext" in user.uses
                if not (backend and only_for) or backend == only_for or falls_back:
                    yield Reached(user, backend or only_for)

    def _to_operators(self, operators: set[str], with_users: bool) -> Iterator[Reached]:
        """Rules use each other's operators so much that a kernel would soon lead to all of them."""
        for name in sorted(operators):
            yield from map(Reached, [Named("entry", name)] if with_users else self._choose(name))

    def _named_after(self, part: Part) -> set[str]:
        match = _NAMED_AFTER_AN_OPERATOR.fullmatch(part.name)
        return self.operators.of_any_name(match[1]) if match else set()

    def _after_pass(self, file: str) -> Iterator[Part | Named]:
        source = re.sub(r"\.h$", ".cc", file)
        if source not in self._fusion_passes or not (named := self._operators_in(source)):
            raise CannotTell(f"the pass {file} may rewrite any operator")
        for operator in sorted(named):
            yield from self._choose(operator)
        yield from (case for folder in FUSION_CASES for case in suite_cases(folder))

    @cached_property
    def _fusion_passes(self) -> dict[str, bytes]:
        """Those that look for certain operators, each with its letters for a quick search."""
        files = (file for file in self.sources.in_area(Area.PASSES) if file.endswith(".cc"))
        return {
            file: content.replace(b"_", b"").lower()
            for file in files
            if _LOOKS_FOR_A_PATTERN.search(content := self.sources.content(file))
            and b"MatchAnyOpTypeTag" not in content
        }

    def _operators_in(self, file: str) -> set[str]:
        text = self.sources.content(file).decode(errors="replace")
        names = {cls or string for cls, string in _IN_A_PASS.findall(text)}
        return set().union(*map(self.operators.of_any_name, names))

    def _after_python(self, part: Part, only_for: str, changed: str) -> Iterator[Reached]:
        if part.name == FUNCTION_OF_EVERY_RUN:
            if part.file == changed:
                raise CannotTell(f"every run needs {part}")
            return  # it calls other functions only for lists of tensors
        if only_for == PYTHON:
            if not part.name and part.file == "python/paddle/__init__.py":
                raise CannotTell(f"{part} runs when Paddle is imported")
            called = (use[3:] for use in part.uses if use.startswith("op:"))
            known = set().union(*map(self.operators.of_any_name, called))
            yield from self._to_operators(known, with_users=False)
        for name in python.decomposed_by(part):
            operators = self.operators.of_any_name(name.removeprefix("pd_op."))
            yield from self._to_operators(operators, part.file == changed)
        if part.name:
            yield from (Reached(user, only_for) for user in self.sources.python_users(part))
        elif only_for == PYTHON:
            yield Reached(Named("file", part.file))

    def _after_entry(self, part: Part) -> Iterator[Named]:
        if not part.name:
            yield Named("file", part.file)
        elif area_of(part.file) is Area.DEVICE_LIST:  # it has legacy names and modern ones
            names = self.operators.of_any_name(part.name) | {self.operators.of_legacy(part.name)}
            yield from (Named("entry", each) for each in sorted(names))
        else:
            yield Named("entry", entry_name(part.file, part.name))

    def _choose(self, operator: str) -> Iterator[Named]:
        return (Named("choice", kernel) for kernel in self.operators.kernels_of(operator))

    def _choose_case(self, case: CasePart) -> Iterator[Named]:
        return (Named("choice", name) for name in names_of(case, self.operators))


def names_of(case: CasePart, operators: Operators) -> list[str]:
    """A case that has no operator goes by its function, as it does in the results."""
    if not case.op_type:
        return [f"api.{case.function}"]
    return operators.kernels_of(operators.of_legacy(case.op_type))


def start_at(part: Part) -> Reached:
    if part.file.endswith(".py"):
        return Reached(part, PYTHON)
    return Reached(part, backend_of(part.file))


def widened(file: str, sources: Sources) -> list[Reached]:
    """All of a file, and all of each file that includes it."""
    others = sorted(sources.includers(file) - {file}) if file.endswith(HEADERS) else []
    return [Reached(Named("file", each)) for each in (file, *others)]
