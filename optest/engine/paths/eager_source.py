"""What `eager.py` does, as source."""

from collections.abc import Iterator

from optest.case import Case, Value
from optest.records import gradient_label
from optest.runtime.source import Source
from optest.script import Script, listed, mapping, quoted

VIEW = '''def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor'''


def eager_source(case: Case, script: Script, mode: str = "eager") -> Iterator[str]:
    source = Source(script, case, mode)
    yield f"paddle.set_device({quoted(case.place)})"
    if case.place != "cpu":
        yield 'paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False})'
    for name, value in case.inputs.values.items():
        array = f"inputs[{quoted(name)}]"
        yield from _tensor(source, name, array, value, name in source.differentiable)
    leaves = {name: script.variable(name) for name in case.inputs.values}
    if case.backward and source.bound.in_place:  # Paddle refuses to write to a leaf
        for name in source.differentiable:
            variable, leaves[name] = leaves[name], script.variable(f"{name}.leaf")
            yield f"{leaves[name]}, {variable} = {variable}, {variable}.clone()"

    if case.read_through:
        target = leaves[case.read_through]
        yield f"another_view = paddle.transpose({target}, list(range({target}.ndim)))"
    lines, outputs = source.call()
    yield from lines
    if case.read_through:
        yield f"{source.output(next(iter(case.outputs.values)))} = another_view"
    if case.second_call:
        yield from _second_call(source, lines[: len(lines) - len(outputs)])
    if case.first_order:
        lines, outputs = source.first_order("paddle.grad({}, create_graph=True)", leaves)
        yield from lines
    found = {name: f"{source.output(name)}.numpy()" for name in outputs}
    if case.backward:
        yield from _backward(source)
        named = {problem.tensor for problem in script.problems}
        found = {name: each for name, each in found.items() if name in named}
        for name in case.backward.wrt:
            zeros, gradient = f"np.zeros_like(inputs[{quoted(name)}])", f"{leaves[name]}.grad"
            found[gradient_label(name)] = f"{zeros} if {gradient} is None else {gradient}.numpy()"
    yield f"return {mapping(found | dict(_observations(source, leaves)))}"


def _tensor(
    source: Source, name: str, array: str, value: Value, differentiable: bool = False
) -> Iterator[str]:
    variable, make = source.script.variable(name), "paddle.to_tensor"
    if source.case.views and value.array.size > 1 and not value.lod:
        source.script.needs(VIEW)
        make = "view"
    yield f"{variable} = {make}({array}{', stop_gradient=False' * differentiable})"
    if value.lod:
        lengths = [list(level) for level in value.lod]
        yield f"{variable}.get_tensor().set_recursive_sequence_lengths({lengths})"


def _second_call(source: Source, call: list[str]) -> Iterator[str]:
    yield "# A second call, on other values, must leave the first result as it is."
    for name, value in source.case.inputs.values.items():
        is_scaled = value.array.dtype.kind in "fc"  # the script has bfloat16 as its bits
        array = f"inputs[{quoted(name)}]"
        other = f"np.asarray({array} * 0.75, {array}.dtype)" if is_scaled else array
        yield from _tensor(source, name, other, value)
    yield from call


def _backward(source: Source) -> Iterator[str]:
    assert source.case.backward is not None
    cotangents, pairs = source.case.backward.cotangents, []
    for name, value in cotangents.items():
        output, seed = source.output(name), f"{name}.cotangent"
        yield from _tensor(source, seed, f"cotangents[{quoted(name)}]", value)
        pairs.append((output, source.script.variable(seed)))
    if len(pairs) == 1:
        yield f"paddle.autograd.backward([{pairs[0][0]}], [{pairs[0][1]}])"
        return
    yield f"seeds = {listed(f'({output}, {seed})' for output, seed in pairs)}"
    yield "paddle.autograd.backward(*zip(*(each for each in seeds if not each[0].stop_gradient)))"


def _observations(source: Source, leaves: dict[str, str]) -> Iterator[tuple[str, str]]:
    """What a problem is about, if that is not a result's values."""
    if source.not_returned:
        yield "returned outputs", "returned"
    for problem in source.script.problems:
        if problem.kind == "mutated input":
            yield f"{problem.tensor} after the run", f"{leaves[problem.tensor]}.numpy()"
        elif problem.kind in ("LoD", "unstated LoD"):
            tensor = f"{source.output(problem.tensor)}.get_tensor()"
            lengths = f"[np.diff(level).tolist() for level in {tensor}.lod()]"
            yield f"LoD of {problem.tensor}", lengths
        elif problem.kind == "storage":
            yield "storage", f"results[0]._is_shared_buffer_with({leaves[problem.evidence]})"
        elif problem.kind == "version":
            yield "version", f"{leaves[problem.evidence]}.inplace_version > 0"
