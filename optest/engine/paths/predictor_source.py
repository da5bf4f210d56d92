"""What `predictor.py` does, as source."""

from collections.abc import Iterator

from optest.case import Case
from optest.engine.paths.static_source import in_static_mode
from optest.runtime import capabilities
from optest.runtime.kernels import asks_for_onednn
from optest.runtime.source import Source
from optest.script import Script, mapping, quoted

SERVE = """inputs = {}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name]){}
predictor.run()"""
WITH_LODS = """
    if name in (lods := {}):
        predictor.get_input_handle(name).set_lod(lods[name])"""


def predictor_source(case: Case, script: Script, saves_pir: bool, onednn: bool) -> Iterator[str]:
    script.modules |= {"os", "tempfile"}
    source = Source(script, case, "pir" if saves_pir else "legacy", wants_every_output=True)
    yield 'folder = tempfile.TemporaryDirectory()\nmodel = f"{folder.name}/model"'
    yield from in_static_mode(source, _saving(source), then=_serving(source, onednn))


def _saving(source: Source) -> Iterator[str]:
    case, script = source.case, source.script
    for name in sorted(case.constants):
        tensor = f"paddle.static.global_scope().var({quoted(name)}).get_tensor()"
        yield f"{tensor}.set({source.array(name)}, paddle.CPUPlace())"
    fed = (name for name in case.inputs.values if name not in case.constants)
    if source.mode == "pir":
        yield f"feed = [each for each in {script.variables(fed)} if not each.use_empty()]"
    else:
        yield f"feed = {script.variables(fed)}"
        yield "for each in program.list_vars():  # the file needs a dtype for each"
        yield "    each.desc.set_dtype(each.desc.dtype())"
    yield "executor = paddle.static.Executor(paddle.CPUPlace())"
    options = "program=program" + ", clip_extra=False" * asks_for_onednn(case)
    yield f"paddle.static.save_inference_model(model, feed, [*fetch.values()], executor, {options})"


def _serving(source: Source, onednn: bool) -> Iterator[str]:
    case, script = source.case, source.script
    yield "config = paddle.inference.Config()"
    yield f"config.set_prog_file(model + {quoted('.json' if source.mode == 'pir' else '.pdmodel')})"
    yield 'if os.path.exists(model + ".pdiparams"):'
    yield '    config.set_params_file(model + ".pdiparams")'
    yield f"config.{'enable' if onednn else 'disable'}_{capabilities.ONEDNN}()"
    if capabilities.SAVES_PIR:
        yield from ("config.enable_new_ir()", "config.enable_new_executor()")
    yield from (f"config.delete_pass({quoted(name)})" for name in case.without_pass.split())
    yield "config.disable_glog_info()"
    yield "predictor = paddle.inference.create_predictor(config)"
    lods = {
        name: [[sum(level[:end]) for end in range(len(level) + 1)] for level in value.lod]
        for name, value in case.inputs.values.items()
        if value.lod
    }
    if case.other_batch and case.declared_shapes:
        other = mapping({name: script.array(each.array) for name, each in case.other_batch.items()})
        yield SERVE.format(other, "") + "  # another batch size comes first"
    yield from source.seeding()
    fed = mapping({n: source.array(n) for n in case.inputs.values if n not in case.constants})
    yield SERVE.format(fed, WITH_LODS.format(source.literal(lods)) if lods else "")
    handles = "map(predictor.get_output_handle, predictor.get_output_names())"
    yield f"results = dict(zip(fetch, {handles}))"
    found = {name: f"results[{quoted(name)}].copy_to_cpu()" for name in source.outputs}
    script.found = found | source.observations({"LoD": "results[{name}]"})
