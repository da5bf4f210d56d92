"""What `static.py` does, as source. It uses the public executor, and suits Paddle 2 and 3."""

from collections.abc import Iterable, Iterator

from optest.case import Backward, Case, Value
from optest.records import gradient_label
from optest.runtime import capabilities, custom, sparse_parts, symbolic
from optest.runtime.programs import declared_shapes, legacy_kind, legacy_operators
from optest.runtime.source import CORE, Source, dtype_source, place_source
from optest.runtime.tensors import fed_parts
from optest.script import NoScript, Script, indented, label_of, listed, mapping, quoted, wrapped

_NEW_PROGRAM = "program_guard(program := paddle.static.Program(), paddle.static.Program())"
_GUARDS = {
    "pir": "paddle.pir_utils.IrGuard()",
    "legacy": 'getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)()',
}
_GRAD = {
    "pir": "ir_backward.grad({}, allow_unused=True)",
    "legacy": "paddle.static.gradients({}) or [None]",
}
_EXECUTE = """executor = paddle.static.Executor({place})
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))"""
_COO_PARTS = (".indices", ".values", "")
_IN_SCOPE = "paddle.static.global_scope().var({}).get_selected_rows()"
_OBSERVATIONS = {
    "mutated input": "np.array(feed[{name}])",
    "LoD": "results[{name}]",
    "declared shape": "fetch[{name}].shape",
    "declared dtype": "fetch[{name}].dtype",
}


def static_source(
    case: Case, script: Script, builds_pir: bool, runs_pir: bool, decomposes: bool = False
) -> Iterator[str]:
    source = Source(script, case, "pir" if builds_pir else "legacy")
    if case.symbolic:
        return in_static_mode(source, _infer(source), [])
    flags = {} if builds_pir else {"FLAGS_enable_pir_in_executor": runs_pir}
    if case.reuse_buffers is not None or runs_pir != builds_pir:
        in_place = "FLAGS_pir_apply_inplace_pass" if runs_pir else "FLAGS_new_executor_use_inplace"
        flags[in_place] = bool(case.reuse_buffers)
    return in_static_mode(source, _run(source, flags), [], decomposes)


def in_static_mode(
    source: Source, use: Iterable[str], then: Iterable[str], decomposes: bool = False
) -> Iterator[str]:
    """Build the variables `program` and `fetch`, `use` them, and `then` go on in dynamic mode."""
    script, is_legacy = source.script, source.mode == "legacy"
    if is_legacy and script.public:  # in Paddle 3, few of them can still build a legacy program
        raise NoScript("a public function does not stand for a legacy operator")
    yield from (*source.seeding(), "paddle.enable_static()")
    lines = [f"with paddle.static.{_NEW_PROGRAM}:", *indented(_program(source, decomposes)), *use]
    if script.is_plain and is_legacy != capabilities.SAVES_PIR:  # it is this Paddle's default
        yield from lines
    else:
        script.modules |= {"contextlib"} if is_legacy else set()
        yield from (f"with {_GUARDS[source.mode]}:", *indented(lines))
    yield from ("paddle.disable_static()", *then)


def _program(source: Source, decomposes: bool) -> Iterator[str]:
    case, script, is_legacy = source.case, source.script, source.mode == "legacy"
    if not is_legacy and (case.backward or case.first_order):
        script.needs("from paddle.autograd import ir_backward")
    for name, shape in declared_shapes(case).items():
        value = case.inputs.values[name]
        yield _data(source, name, f"{list(shape)}, {dtype_source(value.array.dtype)}", value)
    yield from (f"{script.variable(n)}.stop_gradient = False" for n in source.differentiable)
    overwritten = custom.overwritten_inputs(case) if is_legacy else []
    for name in case.inputs.values if case.reuse_buffers else overwritten:
        yield source.copy(name, "paddle.assign({})")
        if name in overwritten and source.differentiable:
            yield f"{script.variable(name)}.stop_gradient = False"
    yield from _append_op(source) if is_legacy else source.call_for_outputs()
    if case.first_order:
        yield source.first_order(_GRAD[source.mode])
    if decomposes:
        yield from _decompose(source)
    if case.backward:
        yield from _gradients(source, case.backward)
    else:
        yield f"fetch = {mapping({name: source.output(name) for name in source.outputs})}"
    yield from _sparse_fetches(source)


def _sparse_results(source: Source) -> dict[str, str]:
    """The format of each, by label."""
    case, backward = source.case, source.case.backward
    keeps_outputs = case.formats and (not backward or backward.keep_outputs)
    values = {name: case.outputs.values[name] for name in source.outputs if keeps_outputs}
    values |= {gradient_label(n): case.inputs.values[n] for n in (backward.wrt if backward else ())}
    return {label: each.format for label, each in values.items() if each.sparsity}


def _sparse_fetches(source: Source) -> Iterator[str]:
    for label, form in _sparse_results(source).items():
        if form == "coo":
            keys = ", ".join(f"fetch[{quoted(label + end)}]" for end in _COO_PARTS)
            yield f"{keys} = {source.helper(sparse_parts.parts_in_program)}(fetch[{quoted(label)}])"
        else:
            yield f"del fetch[{quoted(label)}]  # it stays in the scope"


def _gradients(source: Source, backward: Backward) -> Iterator[str]:
    for name, value in backward.cotangents.items():
        output = source.output(name)
        yield _data(source, f"{name}.cotangent", f"{output}.shape, {output}.dtype", value)
    targets = listed(map(source.output, backward.cotangents))
    seeds = source.script.variables(f"{name}.cotangent" for name in backward.cotangents)
    wrt = listed(map(source.leaf, backward.wrt))
    yield f"gradients = {_GRAD[source.mode].format(f'{targets}, {wrt}, {seeds}')}"
    prefix = "first " * bool(source.case.first_order)  # those outputs are gradients too
    fetch = {prefix + n: source.output(n) for n in source.outputs if backward.keep_outputs}
    fetch |= {gradient_label(name): f"gradients[{n}]" for n, name in enumerate(backward.wrt)}
    yield f"fetch = {mapping(fetch)}"
    may_be_unused = len(backward.wrt) > 1 or source.script.tensors_with("values")
    if may_be_unused and not (source.script.is_plain and source.compares):
        yield "fetch = {name: each for name, each in fetch.items() if each is not None}"


def _data(source: Source, name: str, shape_and_dtype: str, value: Value) -> str:
    """The line that declares an input, a weight or a cotangent."""
    variable = source.script.variable(name)
    if value.format == "selected_rows":
        arguments = f"name={quoted(name)}, shape={list(value.array.shape)}{_kind(source, value)}"
        dtype = dtype_source(value.array.dtype)
        return f"{variable} = program.global_block().create_var({arguments}, dtype={dtype})"
    if value.sparsity:
        indices, values = (
            f"paddle.static.data({quoted(n)}, {list(v.array.shape)}, {dtype_source(v.array.dtype)})"
            for n, v in fed_parts(name, value).items()
        )
        make = f"{variable} = {source.helper(sparse_parts.coo_in_program)}("
        return wrapped(make, [indices, values, str(list(value.array.shape))], ")")
    if name in source.case.constants:
        rest = f"{quoted(name)}, default_initializer=paddle.nn.initializer.Constant()"
        return f"{variable} = paddle.static.create_parameter({shape_and_dtype}, {rest})"
    lod = f", lod_level={len(value.lod)}" * bool(value.lod and source.mode == "legacy")
    return f"{variable} = paddle.static.data({quoted(name)}, {shape_and_dtype}{lod})"


def _kind(source: Source, value: Value | None) -> str:
    """More arguments for `create_var`."""
    if not (kind := legacy_kind(value) if value else {}):
        return ""
    source.script.needs(CORE)
    persistable = ", persistable=True" * ("persistable" in kind)
    return f", type=core.VarDesc.VarType.{kind['type'].name}{persistable}"


def _append_op(source: Source) -> Iterator[str]:
    if source.not_returned:
        raise NoScript("a legacy operator returns nothing that could be counted")
    case, script = source.operator, source.script
    yield "block = program.global_block()"
    for operator in legacy_operators(case):
        inputs, outputs = operator.inputs, operator.outputs
        for name in (n for names in outputs.values() for n in names if n not in case.inputs.values):
            stated = operator.dtypes.get(name)
            dtype = "" if stated is None else f", dtype={dtype_source(stated)}"
            dtype += _kind(source, case.outputs.values.get(name))
            yield f"{script.variable(name)} = block.create_var(name={quoted(name)}{dtype})"
        arguments = {
            "type": quoted(operator.op_type),
            "inputs": mapping({slot: script.variables(names) for slot, names in inputs.items()}),
            "outputs": mapping({slot: script.variables(names) for slot, names in outputs.items()}),
            "attrs": source.literal(operator.attrs),
        }
        yield wrapped("block.append_op(", (f"{k}={v}" for k, v in arguments.items()), ")")
    overwritten, source.outputs = custom.outputs_in_place(case), source.wanted_outputs
    for name in source.outputs:
        if name in overwritten:
            yield f"{source.output(name)} = paddle.assign({script.variable(overwritten[name])})"
        elif name in case.inputs.values:
            yield f"{source.output(name)} = {script.variable(name)}"


def _decompose(source: Source) -> Iterator[str]:
    source.script.needs(CORE)
    if source.case.backward:
        yield "core._set_prim_backward_enabled(True)"
        if capabilities.SKIPS_SOME_BACKWARD_RULES:
            yield "core._clear_prim_vjp_skip_default_ops()"
    if not source.case.backward or source.case.forward_rule:
        variables = [source.output(name) for name in source.outputs]
        yield f"results = {listed(f'paddle.assign({each})' for each in variables)}"
        yield "core._set_prim_forward_enabled(True)"
        if capabilities.SKIPS_SOME_FORWARD_RULES:
            yield 'paddle.set_flags({"FLAGS_comp_skip_default_ops": False})'
        yield f"{listed(variables)} = paddle.decomposition.decompose(program, results)"
        yield "core._set_prim_forward_enabled(False)"


def _run(source: Source, flags: dict[str, bool]) -> Iterator[str]:
    case, script = source.case, source.script
    if flags:
        yield f"paddle.set_flags({source.literal(flags)})"
    feed = {name: (source.array(name), each) for name, each in case.inputs.values.items()}
    for name, value in case.backward.cotangents.items() if case.backward else ():
        array = source.cotangent(name)
        if not script.is_plain:  # the program may declare another dtype than the right one
            script.needs("from paddle.base.data_feeder import convert_dtype")
            array += f".astype(convert_dtype({script.variable(f'{name}.cotangent')}.dtype))"
        feed[f"{name}.cotangent"] = array, value
    place = place_source(case.place)
    for name, (array, value) in list(feed.items()):
        if value.sparsity and name in script.tensors_with("mutated input"):
            raise NoScript("the script of a program cannot read a sparse input back")
        if value.format == "coo":
            feed[f"{name}.indices"] = source.indices(value)[0], value
        elif value.sparsity:
            del feed[name]
            rows = f"{_IN_SCOPE.format(quoted(name))}, {source.indices(value)[0]}.tolist()"
            fill = source.helper(sparse_parts.fill_rows)
            yield f"{fill}({rows}, {array}, {len(value.array)}, {place})"
    arrays = {
        name: f"paddle.base.create_lod_tensor({array}, {list(map(list, value.lod))}, {place})"
        if value.lod or name in script.tensors_with("mutated input")
        else array
        for name, (array, value) in feed.items()
    }
    yield from (f"feed = {mapping(arrays)}", _EXECUTE.format(place=place))
    script.found = _results(source) | source.observations(_OBSERVATIONS)


def _infer(source: Source) -> Iterator[str]:
    script, inputs = source.script, source.case.inputs.values
    is_vague = any(-1 in shape for shape in declared_shapes(source.case).values())
    script.modules |= {"os", "re", "tempfile"}
    script.needs(symbolic.SOURCE)
    yield "analysis = paddle.base.libpaddle.pir.get_shape_constraint_ir_analysis(program)"
    for name in symbolic.hidden_elements(source.case):
        variable = script.variable(name)
        yield "with paddle.static.program_guard(program):  # `data` raises for few integers"
        yield f"    twin = paddle.static.data({quoted(f'{name}.twin')}, {variable}.shape)"
        yield "twin = analysis.get_shape_or_data_for_var(twin)"
        yield f"analysis.set_shape_or_data_for_var({variable}, twin)"
    yield "sizes = {}  # the real size that each symbol stands for"
    for name, value in inputs.items() if is_vague else ():
        symbols = f're.findall(r"\\w+", formulas({script.variable(name)}))'
        yield f"sizes.update(zip({symbols}, {list(value.array.shape)}))"
    yield "print([formulas(each) for each in fetch.values()])"
    script.found = {}
    for problem in (each for each in script.problems if each.kind.startswith("symbolic")):
        name, part = problem.tensor, problem.kind.split()[1]
        variable = source.output(name) if name in source.outputs else script.variable(name)
        script.found[label_of(problem)] = f"evaluated(formulas({variable}, {quoted(part)}))"


def _results(source: Source) -> dict[str, str]:
    backward = source.case.backward
    keeps_outputs = not backward or (backward.keep_outputs and not source.case.first_order)
    found = {name: f"np.array(results[{quoted(name)}])" for name in source.outputs if keeps_outputs}
    for name in backward.wrt if backward else ():
        label = gradient_label(name)
        found[label] = f"np.array(results[{quoted(label)}])"
        if not (source.script.is_plain and source.compares):  # Paddle may leave it out
            found[label] = f"np.array(results.get({quoted(label)}, {source.zeros_like(name)}))"
    for label, form in _sparse_results(source).items():
        if form == "coo":
            indices, values, dense = (f"results[{quoted(label + end)}]" for end in _COO_PARTS)
            parts = f'("coo", np.array({indices}), np.array({values}), {dense}.shape())'
        else:
            read = source.helper(sparse_parts.parts_of_rows)
            parts = f"{read}({_IN_SCOPE.format(quoted(label))})"
        found |= source.of_parts(label, parts)
    return found
