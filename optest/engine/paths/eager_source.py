"""What `eager.py` and `jit.py` do, as source."""

from collections.abc import Iterator

from optest.case import Case, Value
from optest.engine.paths.runner import smaller_inputs, stale_result
from optest.records import gradient_label
from optest.runtime import sparse_parts
from optest.runtime.binding.call import OUT
from optest.runtime.places import available_places
from optest.runtime.source import CORE, Mode, Source, place_source
from optest.script import Script, indented, listed, quoted, wrapped

VIEW = '''def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor'''
SECOND_CALL = """try:  # a second call, on other values, must leave the first result as it is
    call_again({})
except Exception:  # it may refuse those values
    call_again({})"""


def eager_source(case: Case, script: Script, mode: Mode = "eager") -> Iterator[str]:
    source, inputs = Source(script, case, mode), case.inputs.values
    if available_places() != ["cpu"]:
        yield f"paddle.set_device({quoted(case.place)})"
    if case.place != "cpu":
        yield 'paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False})'
    yield from source.seeding()
    for name, value in inputs.items():
        yield _variable(source, name, source.array(name), value)
    if case.backward and source.bound.in_place:  # Paddle refuses to write to a leaf
        dense = (name for name in source.differentiable if not inputs[name].sparsity)
        yield from (source.copy(name, "{}.clone()") for name in dense)
    goes_on = case.backward or case.first_order or case.read_through or case.second_call
    if case.into_out:
        yield _variable(source, OUT, script.array((stale := stale_result(case)).array), stale)
    if script.is_plain and not (source.compares or goes_on):
        yield source.call("print({})")
        script.found = {}
        return
    if case.read_through:
        target = source.leaf(case.read_through)
        yield f"another_view = paddle.transpose({target}, list(range({target}.ndim)))"
        yield "memory = another_view.numpy().tobytes()"
    yield from source.call_for_outputs()
    if case.read_through:
        out = source.output(next(iter(case.outputs.values)))
        yield "is_written = another_view.numpy().tobytes() != memory"
        yield f"if is_written or not {out}._is_shared_buffer_with(another_view):"
        yield f"    {out} = another_view"
    if case.into_out and source.outputs:
        yield f"{source.output(source.outputs[0])} = {script.variable(OUT)}"
    if case.second_call:
        yield from _second_call(source)
    if case.first_order:
        yield source.first_order("paddle.grad({}, create_graph=True)")
    if case.backward:
        yield from _backward(source)
    after = "{input}.numpy()"
    if case.formats and script.tensors_with("mutated input"):
        after = source.of_parts("", source.helper(sparse_parts.parts) + "({input})")[""]
    script.found = _results(source) | source.observations(
        {
            "mutated input": after,
            "LoD": "{output}.get_tensor()",
            "storage": "results[0]._is_shared_buffer_with({input})",
            "version": "{input}.inplace_version > 0",
        }
    )


def _results(source: Source) -> dict[str, str]:
    case, backward, script = source.case, source.case.backward, source.script
    reading = ".numpy()" * (source.compares or not script.is_plain)
    named = {problem.tensor for problem in script.problems}

    def read(label: str, tensor: str, like: Value) -> dict[str, str]:
        if not (reading and (case.formats or script.tensors_with("format"))):
            return {label: tensor + reading}
        is_of_values = all(each.kind in ("values", "tie", "dtype") for each in script.problems)
        if script.is_plain and is_of_values and like.format != "selected_rows":
            return {label: tensor + ".to_dense()" * bool(like.sparsity) + reading}
        return source.of_parts(label, f"{source.helper(sparse_parts.parts)}({tensor})")

    found: dict[str, str] = {}
    for name in (n for n in source.outputs if n in named or not backward):
        found |= read(name, source.output(name), case.outputs.values[name])
    for name in backward.wrt if backward else ():
        label, gradient = gradient_label(name), f"{source.leaf(name)}.grad"
        found |= read(label, gradient, case.inputs.values[name])
        if not script.is_plain:  # a gradient that Paddle leaves out is zero
            found[label] = f"({source.zeros_like(name)} if {gradient} is None else {found[label]})"
    return found


def _tensor(source: Source, name: str, array: str, value: Value) -> str:
    if value.sparsity:
        return _sparse_tensor(source, array, value, name not in source.differentiable)
    make = "paddle.to_tensor"
    if source.case.views and value.array.size > 1 and not value.lod:
        source.script.needs(VIEW)
        make = "view"
    return f"{make}({array}{', stop_gradient=False' * (name in source.differentiable)})"


def _sparse_tensor(source: Source, values: str, value: Value, is_frozen: bool) -> str:
    arrays, shape = [*source.indices(value), values], list(value.array.shape)
    if value.format == "selected_rows":
        rest = f"{shape[0]}, {place_source(source.case.place)}, {is_frozen}"
        return f"{source.helper(sparse_parts.rows_tensor)}({arrays[0]}.tolist(), {values}, {rest})"
    if source.script.is_plain and (is_frozen or value.format == "csr"):  # or it is no leaf
        rest = f"{shape}{', stop_gradient=False' * (not is_frozen)}"
        return f"paddle.sparse.sparse_{value.format}_tensor({', '.join(arrays)}, {rest})"
    source.script.needs(CORE)
    tensors = [f"paddle.to_tensor({each})" for each in arrays]
    make = f"core.eager.sparse_{value.format}_tensor("
    return wrapped(make, [*tensors, str(shape), str(is_frozen)], ")")


def _variable(source: Source, name: str, array: str, value: Value) -> str:
    variable, lengths = source.script.variable(name), [list(level) for level in value.lod]
    lod = f"\n{variable}.get_tensor().set_recursive_sequence_lengths({lengths})"
    return f"{variable} = {_tensor(source, name, array, value)}" + lod * bool(lengths)


def _second_call(source: Source) -> Iterator[str]:
    case, script = source.case, source.script
    inputs, smaller = case.inputs.values, smaller_inputs(case)
    tensors = (
        _variable(source, name, script.variable(name), each) for name, each in inputs.items()
    )
    yield f"def call_again({', '.join(map(script.variable, inputs))}):"
    yield from indented([*tensors, source.call("{}")])
    arrays = (
        [script.array(v.array) for v in each.values()] for each in ({**inputs, **smaller}, inputs)
    )
    yield SECOND_CALL.format(*map(", ".join, arrays))


def _backward(source: Source) -> Iterator[str]:
    assert source.case.backward is not None
    seeds = {}
    for output, value in source.case.backward.cotangents.items():
        name, array = f"{output}.cotangent", source.cotangent(output)
        if value.lod:
            yield _variable(source, name, array, value)
        tensor = source.script.variable(name) if value.lod else _tensor(source, name, array, value)
        seeds[source.output(output)] = tensor
    if len(seeds) == 1:
        yield "{}.backward({})".format(*seeds.popitem())
    else:
        yield f"paddle.autograd.backward({listed(seeds)}, {listed(seeds.values())})"
