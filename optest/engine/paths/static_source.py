"""What `static.py` does, as source. It uses the public executor, and suits Paddle 2 and 3."""

from collections.abc import Iterator

from optest.case import Case, Value
from optest.records import gradient_label
from optest.runtime import capabilities, custom
from optest.runtime.definitions import legacy_attrs
from optest.runtime.programs import declared_shapes, legacy_slots
from optest.runtime.source import CONVERT_DTYPE, CORE, Source
from optest.script import NoScript, Script, indented, listed, mapping, quoted

_NEW_PROGRAM = "paddle.static.program_guard(program := paddle.static.Program())"
_GUARDS = {
    "pir": "paddle.pir_utils.IrGuard()",
    "legacy": 'getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)()',
}
_GRAD = {
    "pir": "ir_backward.grad({}, allow_unused=True)",
    "legacy": "paddle.static.gradients({}) or [None]",
}


def legacy_source(case: Case, script: Script, translates: bool) -> Iterator[str]:
    script.modules.add("contextlib")
    flags = {"FLAGS_enable_pir_in_executor": translates}
    if translates:
        flags["FLAGS_pir_apply_inplace_pass"] = bool(case.reuse_buffers)
    elif case.reuse_buffers:
        flags["FLAGS_new_executor_use_inplace"] = True
    return _function_body(Source(script, case, "legacy"), flags, decomposes=False)


def pir_source(case: Case, script: Script, decomposes: bool) -> Iterator[str]:
    if case.backward or case.first_order:
        script.needs("from paddle.autograd import ir_backward")
    is_set = case.reuse_buffers is not None
    flags = {"FLAGS_pir_apply_inplace_pass": bool(case.reuse_buffers)} if is_set else {}
    return _function_body(Source(script, case, "pir"), flags, decomposes)


def building(source: Source, decomposes: bool = False) -> Iterator[str]:
    """It ends within a `with`, and leaves the variables `program` and `fetch`."""
    yield "paddle.enable_static()"
    yield f"with {_GUARDS[source.mode]}:"
    yield from indented([f"with {_NEW_PROGRAM}:", *indented(_program(source, decomposes))])


def _function_body(source: Source, flags: dict[str, bool], decomposes: bool) -> Iterator[str]:
    yield from building(source, decomposes)
    if flags:
        yield from indented([f"paddle.set_flags({source.literal(flags)})"])
    yield from indented(_run(source))
    yield "paddle.disable_static()"
    yield "return found"


def _program(source: Source, decomposes: bool) -> Iterator[str]:
    case, script = source.case, source.script
    for name, shape in declared_shapes(case).items():
        yield _data(source, name, str(list(shape)), case.inputs.values[name])
    yield from (f"{script.variable(n)}.stop_gradient = False" for n in source.differentiable)
    leaves = {name: script.variable(name) for name in case.inputs.values}
    is_bare = source.mode == "legacy"
    overwritten = custom.overwritten_inputs(case) if is_bare else []
    for name in case.inputs.values if case.reuse_buffers else overwritten:
        variable, leaves[name] = leaves[name], script.variable(f"{name}.leaf")
        yield f"{leaves[name]}, {variable} = {variable}, paddle.assign({variable})"
        if name in overwritten and source.differentiable:
            yield f"{variable}.stop_gradient = False"

    lines, outputs = _append_op(source) if is_bare else source.call()
    yield from lines
    if is_bare and source.not_returned:
        raise NoScript("a legacy operator returns nothing that could be counted")
    if case.first_order:
        lines, outputs = source.first_order(_GRAD[source.mode], leaves)
        yield from lines
    if decomposes:
        yield from _decompose(source, outputs)
    keeps_outputs = not case.backward or case.backward.keep_outputs
    fetch = {name: source.output(name) for name in outputs if keeps_outputs}
    if not case.backward:
        yield f"fetch = {mapping(fetch)}"
        return
    for name, value in case.backward.cotangents.items():
        yield _data(source, f"{name}.cotangent", f"{source.output(name)}.shape", value, name)
    targets = listed(map(source.output, case.backward.cotangents))
    seeds = script.variables(f"{name}.cotangent" for name in case.backward.cotangents)
    wrt = listed(leaves[name] for name in case.backward.wrt)
    yield f"gradients = {_GRAD[source.mode].format(f'{targets}, {wrt}, {seeds}')}"
    fetch |= {gradient_label(name): f"gradients[{n}]" for n, name in enumerate(case.backward.wrt)}
    yield f"fetch = {mapping(fetch)}"
    if len(case.backward.wrt) > 1 or script.tensors_with("values"):  # an input may be unused
        yield "fetch = {name: each for name, each in fetch.items() if each is not None}"


def _data(source: Source, name: str, shape: str, value: Value, like: str = "") -> str:
    """A cotangent has the dtype that the program gives its output."""
    dtype = f"{source.output(like)}.dtype" if like else source.dtype(value.array.dtype)
    if name in source.case.constants:
        start = "default_initializer=paddle.nn.initializer.Constant()"
        weight = f"paddle.static.create_parameter({shape}, {dtype}, {quoted(name)}, {start})"
        return f"{source.script.variable(name)} = {weight}"
    lod = f", lod_level={len(value.lod)}" * bool(value.lod and source.mode == "legacy")
    data = f"paddle.static.data({quoted(name)}, {shape}, {dtype}{lod})"
    return f"{source.script.variable(name)} = {data}"


def _append_op(source: Source) -> tuple[list[str], list[str]]:
    case, script = source.operator, source.script
    inputs, outputs = legacy_slots(case)
    lines = ["block = program.global_block()"]
    for name in (name for names in outputs.values() for name in names):
        if name not in case.inputs.values:
            stated = case.outputs.values.get(name)
            dtype = f", dtype={source.dtype(stated.array.dtype)}" if stated else ""
            lines.append(f"{script.variable(name)} = block.create_var(name={quoted(name)}{dtype})")
    slots = (mapping({s: script.variables(each[s]) for s in each}) for each in (inputs, outputs))
    attrs = source.literal(legacy_attrs(case))
    arguments = "type={},\ninputs={},\noutputs={},\nattrs={},".format(
        quoted(case.op_type), *slots, attrs
    )
    lines += ["block.append_op(", *indented([arguments]), ")"]
    overwritten = custom.outputs_in_place(case)
    for name in source.wanted_outputs:
        if name in overwritten:
            copy = f"paddle.assign({script.variable(overwritten[name])})"
            lines.append(f"{source.output(name)} = {copy}")
        elif name in case.inputs.values:
            lines.append(f"{source.output(name)} = {script.variable(name)}")
    return lines, source.wanted_outputs


def _decompose(source: Source, outputs: list[str]) -> Iterator[str]:
    source.script.needs(CORE)
    if source.case.backward:
        yield "core._set_prim_backward_enabled(True)"
        if capabilities.SKIPS_SOME_BACKWARD_RULES:
            yield "core._clear_prim_vjp_skip_default_ops()"
    if not source.case.backward or source.case.forward_rule:
        variables = [source.output(name) for name in outputs]
        yield f"results = {listed(f'paddle.assign({each})' for each in variables)}"
        yield "core._set_prim_forward_enabled(True)"
        if capabilities.SKIPS_SOME_FORWARD_RULES:
            yield 'paddle.set_flags({"FLAGS_comp_skip_default_ops": False})'
        yield f"{listed(variables)} = paddle.decomposition.decompose(program, results)"
        yield "core._set_prim_forward_enabled(False)"


def _run(source: Source) -> Iterator[str]:
    case, script = source.case, source.script
    values = dict(case.inputs.values)
    arrays = {name: f"inputs[{quoted(name)}]" for name in values}
    for name, value in case.backward.cotangents.items() if case.backward else ():
        values[f"{name}.cotangent"] = value
        dtype = f"convert_dtype({script.variable(f'{name}.cotangent')}.dtype)"
        arrays[f"{name}.cotangent"] = f"cotangents[{quoted(name)}].astype({dtype})"
        script.needs(CONVERT_DTYPE)
    yield f"place = {source.place(case.place)}"
    mutated = script.tensors_with("mutated input")
    for name, value in values.items():
        if value.lod or name in mutated:
            lengths = [list(level) for level in value.lod]
            arrays[name] = f"paddle.base.create_lod_tensor({arrays[name]}, {lengths}, place)"
    yield f"feed = {mapping(arrays)}"
    yield "executor = paddle.static.Executor(place)"
    yield "results = executor.run(program, feed, list(fetch.values()), return_numpy=False)"
    yield "results = dict(zip(fetch, results))"
    yield "found = {name: np.array(tensor) for name, tensor in results.items()}"
    if source.not_returned:
        yield 'found["returned outputs"] = returned'
    for problem in script.problems:
        name = quoted(problem.tensor)
        if problem.kind == "mutated input":
            yield f"found[{quoted(f'{problem.tensor} after the run')}] = np.array(feed[{name}])"
        elif problem.kind in ("LoD", "unstated LoD"):
            lengths_of = f"[np.diff(level).tolist() for level in results[{name}].lod()]"
            yield f"found[{quoted(f'LoD of {problem.tensor}')}] = {lengths_of}"
        elif problem.kind in ("declared shape", "declared dtype"):
            label, what = quoted(f"{problem.kind} of {problem.tensor}"), problem.kind.split()[1]
            yield f"found[{label}] = fetch[{name}].{what}"
