"""Whether an operator's backward, and that one's own, agree with it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from optest.opdefs.checklist import ChecklistLine, gap, note, ok
from optest.opdefs.checkout import Checkout
from optest.opdefs.entries import Definition
from optest.opdefs.syntax import Argument, Signature, python_value

MAX_ORDER = 5  # definitions may name each other in a circle


def backward_items(
    checkout: Checkout, definition: Definition, order: int = 1
) -> Iterator[ChecklistLine]:
    if not definition.backward or order > MAX_ORDER:
        if order == 1:
            yield note("backward", "it names none", definition.where)
        return
    backward = _counterpart(checkout, definition)
    if backward is None and definition.signature.name in checkout.made_by_hand:
        yield note("backward", f"{definition.backward} is written by hand", definition.where)
        return
    if backward is None:
        reader = "that PIR reads" if definition.is_for_pir else "at all"
        text = f"{definition.backward}, named at {definition.where}, has no definition {reader}"
        yield gap("backward", text, _backward_file(definition))
        return
    operator = definition.signature
    quoted = backward.forward or operator  # PIR's generator does without the line
    if not checkout.is_shared(backward) and (left_out := _attrs_left_out(operator, quoted)):
        text = f"{definition.backward}: its forward line leaves out {_listed(left_out)}"
        yield note("backward", text, backward.where)
        quoted = replace(quoted, arguments=(*quoted.arguments, *left_out))
    compat = checkout.compat_of(operator.name)
    legacy_attrs = compat.attrs.values() if compat and not backward.is_for_pir else ()
    gaps = [
        *_disagreements(operator, quoted),
        *_unknown_arguments(quoted, backward.signature, legacy_attrs),
    ]
    if checkout.is_shared(backward):
        gaps += _other_defaults(operator, quoted)
    for text in gaps:
        yield gap("backward", f"{definition.backward}: {text}", backward.where)
    if not gaps:
        yield ok("backward", f"{definition.backward} agrees", backward.where)
    yield from backward_items(checkout, backward, order + 1)


def _counterpart(checkout: Checkout, definition: Definition) -> Definition | None:
    """The backward's definition. Each graph has a file of them beside its file of operators."""
    found = [each for each in checkout.definitions.get(definition.backward, ()) if each.is_backward]
    found = [each for each in found if each.is_for_pir or not definition.is_for_pir]
    beside = (each for each in found if each.file == _backward_file(definition))
    return next(beside, found[0] if found else None)


def _backward_file(definition: Definition) -> str:
    file = definition.file
    if definition.is_backward:
        return file
    if file.endswith(("/ir/ops.yaml", "/ir/update_ops.yaml")):
        return f"{file.rpartition('/')[0]}/ops_backward.yaml"
    return file.replace("update_ops", "static_ops").replace("ops.yaml", "backward.yaml")


def _attrs_left_out(operator: Signature, quoted: Signature) -> list[Argument]:
    """The last attributes that a `forward` line lacks, which Paddle's build tolerates."""
    rest = operator.attrs[len(quoted.attrs) :]
    return rest if all(each.default is not None for each in rest) else []


def _disagreements(operator: Signature, quoted: Signature) -> Iterator[str]:
    """How a `forward` line differs in order or types. It may rename things."""
    if quoted.name.removesuffix("_") != operator.name.removesuffix("_"):
        yield f"its forward line is that of {quoted.name}"
        return
    for what, real, said in (
        ("inputs", operator.inputs, quoted.inputs),
        ("attributes", operator.attrs, quoted.attrs),
        ("outputs", operator.outputs, quoted.outputs),
    ):
        if _types(real) != _types(said):
            yield f"its forward line has the {what} ({_listed(said)}), not ({_listed(real)})"


def _other_defaults(operator: Signature, quoted: Signature) -> Iterator[str]:
    for real, said in zip(operator.attrs, quoted.attrs, strict=False):
        ours, theirs = real.default, said.default
        if ours and theirs and python_value(ours) != python_value(theirs):
            yield f"its forward line has {theirs} as the default of {said.name}, not {ours}"


def _unknown_arguments(
    forward: Signature, own: Signature, legacy_attrs: Iterable[str]
) -> Iterator[str]:
    tensors = {each.name for each in (*forward.inputs, *forward.outputs)}
    tensors |= {f"{each.name}_grad" for each in forward.outputs}
    attrs = {*(each.name for each in forward.attrs), *legacy_attrs}
    constants = {each.name for each in own.attrs if each.default is not None}
    # A fused operator's backward also returns the gradients of its intermediate outputs.
    results = {f"{each.name}_grad" for each in (*forward.inputs, *forward.outputs)}
    handed_back = {out.name for out in own.outputs if out.name.startswith(("xshape", "out_grad"))}
    for arguments, valid, what in (
        (own.inputs, tensors, "input, output or output's gradient"),
        (own.attrs, attrs | constants, "attribute"),
        (own.outputs, results | handed_back, "input's gradient"),
    ):
        for unknown in (each for each in arguments if each.name not in valid):
            yield f"{unknown} is no {what} of the forward"


def _types(arguments: Sequence[Argument]) -> list[str]:
    return [each.type.partition("(")[0] for each in arguments]


def _listed(arguments: Sequence[Argument]) -> str:
    return ", ".join(map(str, arguments))
