"""The source that a runner prints does what the runner does, on every path and in every variant.

The engine runs a few operators through all of `PATHS` and `CHECKS`. Each run that it makes is then
made twice more: by the runner, and by its script. Both must ask the same of Paddle, and return the
same bits.
"""

import re
import runpy
import sys
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import wraps

import numpy as np
import paddle
import pytest
from paddle.base import core

from optest.case import Api, Case, Value, parse_slots
from optest.dtypes import BFLOAT16, FLOAT32, is_inexact, to_bits
from optest.engine import run as engine
from optest.engine.checks import CHECKS, Check
from optest.engine.checks.plain import compared_values, run
from optest.engine.checks.requests import GradientRequest, OutputRequest
from optest.engine.paths import path_names
from optest.engine.paths.eager import EagerRunner
from optest.engine.paths.runner import Runner
from optest.engine.plan import Plan, Switches
from optest.errors import NotSupported
from optest.records import FINITE_DIFFERENCES, Problem
from optest.repro.drafts import Style, Writer
from optest.repro.own_code import OwnCode
from optest.runtime import jit
from optest.runtime.kernels import kernel_name
from optest.runtime.state import preserved, using_flags
from optest.runtime.tensors import is_paddle_dtype, read_dtype
from optest.script import NoScript, label_of, mapping
from optest.settings import Settings
from tests.support.harness import PADDLE_3, runner_of

INT32 = np.dtype("int32")
ONLY_MOVE_DATA = re.compile(r"(pd_op\.)?(feed|fetch|fetch_v2)$")
# By the function of the check and the path: what this wheel cannot run for any operator.
NEVER_RUNS = (
    {("reused_buffers", "legacy")}
    if PADDLE_3
    else {("bytecode", "jit"), ("legacy_format", "predictor"), ("legacy_format", "onednn")}
    | {("known_sizes", "pir"), ("unknown_sizes", "pir"), ("third", "pir"), ("third", "eager")}
)


def product_and_sum(x, y):
    return x * y, x + y


def case_of(op_type, inputs, outputs, attrs=None, **more):
    slots = parse_slots(inputs, "inputs"), parse_slots(outputs, "outputs")
    return Case(op_type, *slots, attrs or {}, seed=5, **more)


def values(dtype, seed=0):
    """Their products are exact in bfloat16."""
    return (np.random.default_rng(seed).integers(4, 16, (4, 4)) / 4).astype(dtype)


def scale_case(dtype):
    x = values(dtype)
    other_batch = {"X": Value(x[:2])}
    return case_of("scale", {"X": x}, {"Out": x + x}, {"scale": 2.0}, other_batch=other_batch)


def doubled(x, out=None):
    return paddle.assign(x * 2, out)


def cases(dtype):
    x, y = values(dtype), values(dtype, seed=1)
    yield scale_case(dtype)
    yield case_of("elementwise_mul", {"X": x, "Y": y}, {"Out": x * y})
    if dtype == FLOAT32:
        image, filters, product = (each.reshape(4, 4, 1, 1) for each in (x, y, x @ y.T))
        yield case_of(
            "conv2d", {"Input": image, "Filter": filters}, {"Output": product}, {"is_test": True}
        )
        yield case_of("silu", {"X": x}, {"Out": x / (1 + np.exp(-x))})
        yield case_of("split", {"X": x}, {"Out": [x[:2], x[2:]]}, {"num": 2, "axis": 0})
        yield case_of("tanh", {"X": (x, [[1, 3]])}, {"Out": (np.tanh(x), [[1, 3]])})
        yield case_of("", {"x": x, "y": y}, {"a": x * y, "b": x + y}, api=Api(product_and_sum))
        yield case_of("", {"x": x}, {"Out": x * 2}, api=Api(doubled))
        inputs, sizes = (
            {"input": x, "weight": y, "bias": y[0]},
            {"in_features": 4, "out_features": 4},
        )
        yield case_of("", inputs, {"Out": x @ y + y[0]}, sizes, api=Api(paddle.nn.Linear))


def runs_of(case, monkeypatch):
    """Each run that the engine makes, with the entries of `CHECKS` that passed on each path."""
    runs, passed = {}, set()

    def noting(check):
        def checked(plain, paths):
            records = list(check.run(plain, paths))
            passed.update((check, each.path) for each in records if each.status == "passed")
            return records

        return replace(check, run=checked) if check.run else check

    def observe(about_to_run):
        case, record = about_to_run.case, about_to_run.record
        is_for_differences = record.check != "output" and not case.backward and not case.variant
        if case.variant != FINITE_DIFFERENCES and not is_for_differences and not case.without_pass:
            dtypes = {each.array.dtype for each in case.inputs.values.values()}
            key = record.check, record.variant, record.path, bool(case.backward), case.reuse_buffers
            if np.dtype("float64") not in dtypes:
                runs.setdefault((*key, *dtypes), about_to_run)

    requests = {"output": OutputRequest()}
    if case.inputs.inexact:
        requests["grad"] = GradientRequest(case.inputs.inexact, list(case.outputs.values))
    with monkeypatch.context() as patch:
        patch.setattr(engine, "CHECKS", list(map(noting, CHECKS)))
        for name, request in requests.items():
            switches = Switches({"check_grad3": True} if case.op_type == "tanh" else {})
            plan = Plan(switches, Settings(paths=tuple(path_names())), observe=observe)
            plain = next(check for check in CHECKS if check.name == name)
            for each in engine.run_checks(case, replace(plan, request=request)):
                if (each.check, each.variant, each.status) == (name, "", "passed"):
                    passed.add((plain, each.path))
    return list(runs.values()), passed


def described(thing):
    """As plain data that can be compared."""
    if isinstance(thing, list | tuple):
        return list(map(described, thing))
    if isinstance(thing, np.ndarray):
        return thing.shape, to_bits(thing).dtype.name, thing.tobytes()
    if isinstance(thing, core.eager.Tensor):
        return described(thing.numpy(False)), thing.get_strides(), thing.stop_gradient
    if isinstance(thing, core.ProgramDesc):
        block = thing.block(0)
        return [
            (op.type(), [block.find_var(name.encode()).shape() for name in op.input_arg_names()])
            for op in map(block.op, range(block.op_size()))
            if not ONLY_MOVE_DATA.match(op.type())
        ]
    if hasattr(thing, "desc"):
        return described(thing.desc)
    if hasattr(thing, "global_block"):
        ops = (op for op in thing.global_block().ops if not ONLY_MOVE_DATA.match(op.name()))
        return [
            (op.name(), [str(each.type()) for each in op.results() if each.initialized()])
            for op in sorted(ops, key=lambda op: op.name() != "pd_op.data")  # Paddle moves them up
        ]
    return read_dtype(thing) if is_paddle_dtype(thing) else thing


@contextmanager
def what_paddle_is_asked(monkeypatch, about_to_run):
    """Afterwards, the list has the eager calls, the programs, the predictors and the kernels."""
    asked, case = [], about_to_run.case

    def spy(owner, name, describe):
        real = getattr(owner, name)

        @wraps(real, updated=())
        def noting(*arguments, **keywords):
            if (description := describe(*arguments, **keywords)) is not None:
                asked.append((name, description))
            return real(*arguments, **keywords)

        patch.setattr(owner, name, noting)

    def program_and_flags(jobs, programs):
        is_pir = core.globals()["FLAGS_enable_pir_in_executor"]
        reuses_buffers = is_pir and core.globals()["FLAGS_pir_apply_inplace_pass"]
        return described(programs["default"]), reuses_buffers

    def configuration(config):
        rows = (re.sub(r"[-+\s]+|/.*/", "", row) for row in config.summary().splitlines())
        return [row for row in rows if "log" not in row], PADDLE_3 and config.new_ir_enabled()

    with monkeypatch.context() as patch, preserved(), jit.forgetting_programs():
        spy(core, "Plan", program_and_flags)
        spy(paddle.jit, "to_static", lambda function, full_graph, **_: full_graph)
        spy(paddle.static, "save_inference_model", lambda *_, program, **__: described(program))
        spy(paddle.inference, "create_predictor", configuration)
        spy(paddle.inference.Tensor, "copy_from_cpu", lambda handle, array: described(array))
        if case.op_type and type(about_to_run.runner) is EagerRunner:
            for name in {kernel_name(case.op_type) + end for end in ("", "_")}:
                if hasattr(paddle._C_ops, name):
                    spy(paddle._C_ops, name, lambda *arguments: described(arguments))
        core.clear_low_precision_op_list()
        # Paddle counts the kernels without a lock. A script starts with an empty scope.
        flags = {"FLAGS_low_precision_op_list": 1, "FLAGS_new_executor_serial_run": True}
        with using_flags(flags), paddle.static.scope_guard(core.Scope()):
            yield asked
        kernels = core.get_low_precision_op_list()
        for initialiser in ("full_", "uniform_random"):  # the runner also makes a layer to look at
            kernels.pop(initialiser, None)
        asked.append(("kernels", kernels))


def all_that_it_shows(result):
    """For each problem that the result could have, what a script must return to show it."""
    for name, value in {**result.outputs, **compared_values(result)}.items():
        yield Problem("values", name), value.array
    for name, value in result.outputs.items() if not result.gradients else ():
        yield Problem("LoD", name), value.lod
    for name, value in result.inputs.items():
        yield Problem("mutated input", name), value.array
    for name, (shape, dtype) in result.declared.items():
        yield Problem("declared shape", name), shape
        yield from [(Problem("declared dtype", name), dtype)] * (dtype is not None)
    for (kind, name), inferred in result.inferred.items():
        yield Problem(kind, name), np.array(inferred.values)
    for name, overwrite in list(result.overwritten.items())[:1]:
        yield Problem("storage", evidence=name), overwrite.shares_storage
        yield Problem("version", evidence=name), overwrite.version_raised


def first_difference(got, expected):
    if type(got) is type(expected) and isinstance(got, list | tuple) and len(got) == len(expected):
        return first_difference(*next(p for p in zip(got, expected, strict=True) if p[0] != p[1]))
    return f"the script has {got}, and the runner {expected}"


def script_of(failure):
    """The exact draft. It leaves the results in `found`."""
    writer = Writer(failure, OwnCode(sys.modules[__name__], "", "", None), Style())
    return writer.text([*writer.run(), f"found = {mapping(writer.script.found)}"])


def differences(about_to_run, monkeypatch, file):
    """How the script departs from the runner. Raises `NotSupported` if there is no such run."""
    if missing := about_to_run.runner.missing(about_to_run.case):
        raise NotSupported(missing)
    try:
        with what_paddle_is_asked(monkeypatch, about_to_run) as by_the_runner:
            result = run(about_to_run.runner, about_to_run.case)
    except (RuntimeError, SystemError, ValueError) as error:  # Paddle's, as for a lacking kernel
        file.write_text(script_of(about_to_run))
        with pytest.raises(type(error)), what_paddle_is_asked(monkeypatch, about_to_run):
            runpy.run_path(str(file))
        return []
    shown = list(all_that_it_shows(result))
    failure = replace(about_to_run, result=result, problems=tuple(each for each, _ in shown))
    with what_paddle_is_asked(monkeypatch, about_to_run) as by_the_script:
        file.write_text(script_of(failure))  # `to_static` reads the file
        found = runpy.run_path(str(file))["found"]
    pairs = {"what Paddle is asked": (by_the_script, by_the_runner)}
    for problem, expected in shown:
        label = problem.tensor if problem.kind == "values" else label_of(problem)
        pairs[label] = described(found.get(label)), described(expected)
    return [f"{label}: {first_difference(a, b)}" for label, (a, b) in pairs.items() if a != b]


def compare_all(cases, monkeypatch, folder):
    """The differences, the entries of `CHECKS` that have passed, and the runs that were made."""
    found, passed, compared = [], set(), set()
    for case in cases:
        runs, also_passed = runs_of(case, monkeypatch)
        passed, variants = passed | also_passed, {}
        for number, each in enumerate(runs):
            key = each.record.check, each.record.variant, each.record.path
            file = folder / f"{case.name.replace('.', '_')}_{number}.py"
            with suppress(NotSupported):
                found += (f"{file}: {key}: {what}" for what in differences(each, monkeypatch, file))
                compared.add(key)
                # This holds even for a variant that no result and no call shows.
                code = script_of(each).partition("\nimport ")[2]
                if (other := variants.setdefault((each.record.path, code), key)) != key:
                    found.append(f"{file}: {key} has no source of its own, only that of {other}")
    return found, passed, compared


def test_source_does_what_the_runner_does_in_every_entry_of_the_tables(monkeypatch, tmp_path):
    found, passed, _ = compare_all(cases(FLOAT32), monkeypatch, tmp_path)
    assert not found, "\n".join(found)
    wanted = {(check, p.name) for check in CHECKS if check.name != "refusal" for p in check.paths()}
    not_run = {(getattr(each.run, "__name__", each.name), path) for each, path in wanted - passed}
    assert not_run == NEVER_RUNS, "add a case that these checks pass on"


@pytest.mark.parametrize("dtype", [BFLOAT16, INT32], ids=str)
def test_source_does_what_the_runner_does_in_other_dtypes(dtype, monkeypatch, tmp_path):
    found, _, compared = compare_all(cases(dtype), monkeypatch, tmp_path)
    assert not found, "\n".join(found)
    assert {"legacy", "translated", "pir", "eager"} <= {path for _, _, path in compared}
    assert (("grad2", "", "eager") in compared) == is_inexact(dtype)


def ignoring(**fields):
    """A fault in a source: it takes no notice of these fields of the case."""

    def plant(monkeypatch, runner):
        real = runner.source
        monkeypatch.setattr(runner, "source", lambda r, c, s: real(r, replace(c, **fields), s))

    return plant


@pytest.mark.parametrize(
    ("path", "plant", "said"),
    [
        ("eager", ignoring(views=False), "'views', 'eager'): what Paddle is asked"),
        ("eager", ignoring(second_call=False), "second call', 'eager'): what Paddle is asked"),
        ("eager", ignoring(attrs={"scale": 3.0}), "('grad', '', 'eager'): gradient of X"),
        ("pir", ignoring(declared_shapes={}), "sizes', 'pir'): declared shape of Out"),
        ("translated", ignoring(reuse_buffers=None), "pass', 'translated'): what Paddle is asked"),
        ("predictor", ignoring(declared_shapes={}), "batch', 'predictor'): what Paddle is asked"),
    ],
)
def test_a_source_that_departs_from_its_runner_is_found(path, plant, said, monkeypatch, tmp_path):
    monkeypatch.setattr(sys.modules[__name__], "path_names", lambda: [path])
    plant(monkeypatch, type(runner_of(path)))
    assert said in "\n".join(compare_all([scale_case(FLOAT32)], monkeypatch, tmp_path)[0])


def test_a_new_variant_needs_a_source(monkeypatch, tmp_path):
    def unwritten(plain, paths):
        return plain.repeat(replace(plain.case, variant="new"), paths)

    check = Check("output", "second call", "output", "check_new", unwritten)
    monkeypatch.setattr(sys.modules[__name__], "CHECKS", [*CHECKS, check])
    (found,) = compare_all([scale_case(INT32)], monkeypatch, tmp_path)[0]
    assert "('output', 'new', 'eager') has no source of its own" in found


def test_a_new_path_needs_a_source(monkeypatch, tmp_path):
    monkeypatch.setattr(EagerRunner, "source", Runner.source)
    with pytest.raises(NoScript):
        compare_all([scale_case(INT32)], monkeypatch, tmp_path)
