"""A checkout's operators: their kernels, their other names, and what their definitions name."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from optest.affected.cases import suite_cases
from optest.grouping import grouped
from optest.inventory import folded_name, group_of
from optest.names import loose
from optest.opdefs.checkout import Checkout
from optest.opdefs.entries import Definition, read_yaml
from optest.renamed import RENAMED

SPARSE = "sparse_"  # `_C_ops` and the cases put it before the names of sparse_ops.yaml
_RENAMING = re.compile(r"^- *op *: *(\w+) *\( *(\w+)", re.M)
_GRADIENT = re.compile(r"(?<!_param_sparse)(_double|_triple)?(_grad\d*)+(?=_|$)")


def without_gradient(name: str) -> str:
    return _GRADIENT.sub("", name)


class Operators:
    """An operator goes by its name in the YAML files, without the `_` of an in-place one."""

    def __init__(self, root: Path) -> None:
        checkout = Checkout(root)
        self._entries = [each for its in checkout.definitions.values() for each in its]
        for name in ("sparse_ops", "sparse_backward"):
            if (root / (file := f"{checkout.layout.folder}/{name}.yaml")).is_file():
                self._entries += (Definition(each, file, True) for each in read_yaml(root / file))
        self._by_name = grouped(self._entries, _name_of)
        self._modern = RENAMED | {
            legacy: modern
            for modern, legacy in _RENAMING.findall(checkout.text(checkout.layout.compat))
        }
        self._by_letters = {loose(name): name for name in self._modern} | {
            loose(name): name for name in self._by_name
        }
        self._kernels = {name for each in self._entries for name in each.kernels}
        self._names = {*self._kernels, *self._by_name}

    @property
    def kernels(self) -> set[str]:
        """Those of every operator."""
        forward = (name for name, its in self._by_name.items() if not its[0].is_backward)
        return {kernel for name in forward for kernel in self.kernels_of(name)}

    def kernels_of(self, operator: str) -> list[str]:
        """Its forward kernels, by which a run's results name it."""
        operator = operator if operator in self._by_name else self.of_legacy(operator)
        listed = (name for each in self._by_name.get(operator, ()) for name in each.kernels)
        kernels = {self.folded(name) for name in listed} or {self.folded(operator)}
        # The kernel of `sequence_mask` was once `sequence_mask_scalar`, which no case names.
        is_alone = operator not in kernels and not operator.startswith(SPARSE)
        if is_alone and operator not in self._modern and operator in self._op_types:
            kernels.add(operator)
        return sorted(kernels)

    @cached_property
    def _op_types(self) -> set[str]:
        return {case.op_type for case in suite_cases()}

    def folded(self, kernel: str) -> str:
        return folded_name(kernel, self._names)

    def forward_of(self, name: str) -> str:
        """`sum` for `sum_double_grad`."""
        name, seen = name.removesuffix("_"), set()
        while name not in seen and (its := self._by_name.get(name)) and its[0].forward:
            seen.add(name)
            name = _prefix_of(its[0].file) + its[0].forward.name.removesuffix("_")
        return name if name in self._by_name else without_gradient(name)

    def of_legacy(self, name: str) -> str:
        forward = without_gradient(name)
        return self._modern.get(forward, forward).removesuffix("_")

    def of_any_name(self, name: str) -> set[str]:
        """For a name that may be modern or legacy, and may be spelt `AddN` or `add_n`."""
        spellings = (name, re.sub(r"(Double|Triple)?(Grad)+_?$", "", name), without_gradient(name))
        known = (self._by_letters.get(loose(each)) for each in spellings)
        if not (found := next(filter(None, known), "")):
            return set()
        return {self.forward_of(found) if found in self._by_name else self.of_legacy(found)}

    def is_fused(self, operator: str) -> bool:
        """Whether passes put it in the place of other operators."""
        files = (each.file for each in self._by_name.get(operator, ()))
        return operator.startswith(("fused_", "fusion_")) or any("/fused_" in f for f in files)

    def has_other_formats(self, entry: str) -> bool:
        """Whether it also has a kernel for sparse tensors or the like."""
        return any(len(each.kernels) > 1 for each in self._by_name[entry])

    def running(self, kernel: str) -> Iterator[str]:
        """The entries that name the kernel, or the one that it is a twin of."""
        names = {kernel, self.folded(kernel)}
        return (_name_of(each) for each in self._entries if not names.isdisjoint(each.kernels))

    def inferring_with(self, function: str) -> Iterator[str]:
        return (_name_of(each) for each in self._entries if each.infer_meta == function)

    def invoking(self, name: str) -> Iterator[str]:
        invoking = (each for each in self._entries if each.invoke)
        return (_name_of(e) for e in invoking if _prefix_of(e.file) + e.invoke.rstrip("_") == name)

    def own_kernel(self, kernel: str) -> str:
        """The forward kernel that its name implies: `abs_coo` for `abs_coo_grad`. Or else ""."""
        forward = self.folded(without_gradient(self.folded(kernel)))
        is_known = forward in self._kernels or group_of(forward) != "dense"
        return forward if is_known or not any(self.running(kernel)) else ""


def entry_name(file: str, name: str) -> str:
    return _prefix_of(file) + name.removesuffix("_")


def _name_of(entry: Definition) -> str:
    return entry_name(entry.file, entry.signature.name)


def _prefix_of(file: str) -> str:
    return SPARSE * (f"/{SPARSE}" in file)
