"""Whether the places that define an operator agree."""

from collections.abc import Iterator, Sequence

from optest.errors import similar_names
from optest.opdefs.backward import backward_items
from optest.opdefs.checklist import Checklist, ChecklistLine, gap, note, ok
from optest.opdefs.checkout import Checkout
from optest.opdefs.entries import Compat, Definition


def audit_source(checkout: Checkout, name: str) -> Checklist:
    """Audit an operator of a checkout. `name` is a modern name, or one that nothing defines."""
    definitions = checkout.definitions.get(name, [])
    compat = checkout.compat_of(name)
    found = Checklist(name, compat.legacy if compat else "")
    found.items += _definition_items(checkout, name, definitions)
    for definition in definitions:
        found.items += _own_names(definition)
        found.items += backward_items(checkout, definition)
    found.items += _compat_items(checkout, name, definitions, compat)
    found.items = list(dict.fromkeys(found.items))
    return found


def _definition_items(
    checkout: Checkout, name: str, definitions: Sequence[Definition]
) -> Iterator[ChecklistLine]:
    pir = next((each for each in definitions if each.is_for_pir), None)
    layout = checkout.layout
    if pir is None and (special := checkout.special_case(name)):
        yield ok("definition", "PIR handles it in hand-written C++", special)
    elif not definitions:
        similar = similar_names(name, checkout.names)
        text = f"no file defines it.{similar} If PIR alone is to have it, use {layout.for_pir[0]}"
        yield gap("definition", text, f"{layout.folder}/ops.yaml")
    elif pir is None:
        text = f"PIR does not read its definition at {definitions[0].where}"
        yield gap("definition", text, layout.for_pir[0])
    else:
        yield ok("definition", "PIR reads it", pir.where)
        yield _infer_meta_item(checkout, pir)


def _infer_meta_item(checkout: Checkout, pir: Definition) -> ChecklistLine:
    if pir.infer_meta:
        return ok("infer_meta", pir.infer_meta, pir.where)
    if pir.signature.name in checkout.made_by_hand:
        return ok("infer_meta", "it is on the generator's manual list", pir.where)
    if pir.invoke:
        return note("infer_meta", f"it invokes {pir.invoke}, so PIR has no API", pir.where)
    return gap("infer_meta", "it has none, so no PIR API is generated", pir.where)


def _own_names(definition: Definition) -> Iterator[ChecklistLine]:
    signature = definition.signature
    inputs, outputs = ({a.name for a in each} for each in (signature.inputs, signature.outputs))
    for key, names, valid, what in (
        ("optional", definition.optional, inputs | outputs, "input or output"),
        ("intermediate", definition.intermediate, outputs, "output"),
        ("inplace", [source for source, _ in definition.inplace], inputs, "input"),
        ("inplace", [target for _, target in definition.inplace], outputs, "output"),
    ):
        for name in (name for name in names if name not in valid):
            yield gap("definition", f"{key} names {name}, which is no {what}", definition.where)


def _compat_items(
    checkout: Checkout, name: str, definitions: Sequence[Definition], compat: Compat | None
) -> Iterator[ChecklistLine]:
    file = checkout.layout.compat
    mapped = {each.legacy for each in checkout.compat.values()}
    unmapped = [
        legacy
        for legacy, kernel in checkout.kernels_in_cpp.items()
        if kernel == name and legacy not in mapped
    ]
    if compat is None and unmapped:
        yield gap("op_compat", f"it needs the entry `{name} ({unmapped[0]})`", file)
    elif compat is None:
        yield note("op_compat", "no entry: legacy names must be the same as these", file)
    elif definitions:
        missing = _missing_names(checkout, definitions, compat)
        items = [gap("op_compat", text, compat.where) for text in missing]
        items += _unmapped_backwards(checkout, definitions, compat)
        yield from items or [ok("op_compat", f"it maps to {compat.legacy}", compat.where)]


def _family(checkout: Checkout, definitions: Sequence[Definition]) -> list[Definition]:
    """The definitions, and their backwards of every order."""
    family = list(definitions)
    for definition in family:
        backwards = checkout.definitions.get(definition.backward, ())
        family += [each for each in backwards if each not in family]
    return family


def _missing_names(
    checkout: Checkout, definitions: Sequence[Definition], compat: Compat
) -> Iterator[str]:
    signatures = [each.signature for each in _family(checkout, definitions)]
    arguments = {argument.name for each in signatures for argument in each.arguments}
    # Only the legacy operator has `xshape`, and gradients of any order may be mapped.
    outputs = {"xshape", *(output.name for each in signatures for output in each.outputs)}
    own_inputs = {argument.name for each in definitions for argument in each.signature.arguments}
    attrs = [name for name, legacy in compat.attrs.items() if legacy not in compat.extra_attrs]
    for key, names, real in (
        ("inputs", compat.inputs, own_inputs),
        ("outputs", compat.outputs, outputs),
        ("attrs", attrs, arguments),
        ("scalar or int_array", compat.tensor_attrs, arguments),
    ):
        for name in names:
            if name not in real and not (name.endswith("_grad") and key in ("inputs", "outputs")):
                yield f"{key} maps {name}, which the operator does not have"


def _unmapped_backwards(
    checkout: Checkout, definitions: Sequence[Definition], compat: Compat
) -> Iterator[ChecklistLine]:
    # Paddle finds a backward unaided, unless it is renamed or hand-written with a tensor attribute.
    renamed = compat.legacy.removesuffix("_") != compat.name.removesuffix("_")
    names = dict.fromkeys(each.backward for each in definitions if each.backward)
    for name in (name for name in names if name not in compat.backwards):
        backwards = checkout.definitions.get(name, ())
        attrs = {attr.name for each in backwards for attr in each.signature.attrs}
        by_hand = name in checkout.made_by_hand or checkout.special_case(name)
        is_gap = (by_hand and not attrs.isdisjoint(compat.tensor_attrs)) or (
            renamed and any(each.kernels for each in backwards)
        )
        entry = f"{name} ({compat.legacy}_grad)" if renamed else name
        text = f"it does not map the backward, as `backward : {entry}` would"
        yield ChecklistLine("op_compat", "gap" if is_gap else "note", text, compat.where)
