"""What `eager.py` and `jit.py` do, as source."""

from collections.abc import Iterator

from optest.case import Case, Value
from optest.engine.paths.runner import smaller_inputs
from optest.records import gradient_label
from optest.runtime.source import Mode, Source
from optest.script import Script, indented, listed, mapping, quoted

VIEW = '''def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor'''
SECOND_CALL = """try:  # a second call, on other values, must leave the first result as it is
    call_again({{**inputs, **{smaller}}})
except Exception:  # it may refuse those values
    call_again(inputs)"""


def eager_source(case: Case, script: Script, mode: Mode = "eager") -> Iterator[str]:
    source = Source(script, case, mode)
    yield f"paddle.set_device({quoted(case.place)})"
    if case.place != "cpu":
        yield 'paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False})'
    tensors = [
        _tensor(source, name, f"inputs[{quoted(name)}]", value)
        for name, value in case.inputs.values.items()
    ]
    yield from tensors
    if case.backward and source.bound.in_place:  # Paddle refuses to write to a leaf
        yield from (source.copy(name, "{}.clone()") for name in source.differentiable)
    if case.read_through:
        target = source.leaf(case.read_through)
        yield f"another_view = paddle.transpose({target}, list(range({target}.ndim)))"
    yield (call := source.call())
    yield from source.take_outputs()
    if case.read_through:
        yield f"{source.output(next(iter(case.outputs.values)))} = another_view"
    if case.second_call:
        yield from ("def call_again(inputs):", *indented([*tensors, call]))
        smaller = {name: script.array(each.array) for name, each in smaller_inputs(case).items()}
        yield SECOND_CALL.format(smaller=mapping(smaller))
    if case.first_order:
        yield source.first_order("paddle.grad({}, create_graph=True)")
    found = {name: f"{source.output(name)}.numpy()" for name in source.outputs}
    if case.backward:
        yield from _backward(source)
        named = {problem.tensor for problem in script.problems}
        found = {name: each for name, each in found.items() if name in named}
        for name in case.backward.wrt:
            zeros, gradient = f"np.zeros_like(inputs[{quoted(name)}])", f"{source.leaf(name)}.grad"
            found[gradient_label(name)] = f"{zeros} if {gradient} is None else {gradient}.numpy()"
    found |= source.observations(
        {
            "mutated input": "{input}.numpy()",
            "LoD": "{output}.get_tensor()",
            "storage": "results[0]._is_shared_buffer_with({input})",
            "version": "{input}.inplace_version > 0",
        }
    )
    yield f"return {mapping(found)}"


def _tensor(source: Source, name: str, array: str, value: Value) -> str:
    variable, make = source.script.variable(name), "paddle.to_tensor"
    if source.case.views and value.array.size > 1 and not value.lod:
        source.script.needs(VIEW)
        make = "view"
    keyword = ", stop_gradient=False" * (name in source.differentiable)
    lengths = [list(level) for level in value.lod]
    lod = f"\n{variable}.get_tensor().set_recursive_sequence_lengths({lengths})"
    return f"{variable} = {make}({array}{keyword})" + lod * bool(lengths)


def _backward(source: Source) -> Iterator[str]:
    assert source.case.backward is not None
    cotangents = source.case.backward.cotangents
    for name, value in cotangents.items():
        yield _tensor(source, f"{name}.cotangent", f"cotangents[{quoted(name)}]", value)
    seeds = source.script.variables(f"{name}.cotangent" for name in cotangents)
    yield f"paddle.autograd.backward({listed(map(source.output, cotangents))}, {seeds})"
