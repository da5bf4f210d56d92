"""Save a program for inference, and serve it with `paddle.inference`."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from paddle.base import core

from optest.case import Case, Value, Values
from optest.dtypes import from_bits, to_bits
from optest.errors import NotSupported
from optest.runtime import capabilities
from optest.runtime.definitions import definition
from optest.runtime.kernels import asks_for_onednn, onednn_dtypes
from optest.runtime.native_output import reading_the_log
from optest.runtime.programs import Graph
from optest.runtime.state import seed_paddle
from optest.runtime.tensors import lengths_of, to_dense

HANDLE_DTYPES = {"bool", "uint8", "int8", "int32", "int64", "float16", "float32", "float64"}
# Paddle's log names each pass as it starts, and then says how often it has matched.
_PASS = re.compile(r"Running P?IR pass \[(\w+)\](?:(?:(?!Running).)*?detected \[?([1-9]))?", re.S)
_OUR_OWN = re.compile(r"save_infer_model/scale")  # Paddle 2 puts a `scale` behind each output
_NEEDED = ("replace_fetch_with_shadow_output_pass", "remove_shadow_feed_pass")
_CONSTANTS = ("full", "full_int_array")  # they stand for attributes, and are folded away
_CONVERSION = "pd_op.onednn_to_paddle_layout"  # it follows an operator of oneDNN, and no other
PLACEMENT = ("onednn_placement_pass", "mkldnn_placement_pass")

Passes = dict[str, bool]  # whether each has matched, in the order of the pipeline


def require_servable(graph: Graph) -> None:
    """This is the one place that knows what inference may change."""
    require_handles(graph.case, graph.outputs)
    if _returns_an_input(graph):
        raise NotSupported("an output is an input itself, which a saved model cannot say")
    if graph.is_legacy and not graph.inputs:
        raise NotSupported("a model in the legacy format needs an input")
    if training := next(_in_training(graph), None):
        raise NotSupported(f"{training} is in training mode, and saving puts it in inference mode")


def require_handles(case: Case, outputs: Iterable[str]) -> None:
    dtypes = {each.array.dtype.name for each in case.inputs.values.values()}
    dtypes |= {case.outputs.values[name].array.dtype.name for name in outputs}
    if others := sorted(dtypes - HANDLE_DTYPES):
        raise NotSupported(f"the predictor takes and gives no {others[0]}")


def require_onednn_operator(graph: Graph) -> None:
    """Of a PIR program. To ask costs less than to build the predictor that would say so."""
    names = (name.partition(".")[2].removesuffix("_") for name in graph.op_names())
    if not any(onednn_dtypes(name) for name in names if name not in _CONSTANTS):
        raise NotSupported("no operator of the program has a oneDNN kernel")


def save(graph: Graph, folder: Path) -> Path:
    """Returns the model's file. Its constants go into a file beside it."""
    case, scope = graph.case, core.Scope()
    for name in case.constants:
        tensor = scope.var(name).get_tensor()
        tensor._share_data_with(to_dense(case.inputs.values[name], "cpu"))
    for each in graph.program.list_vars() if graph.is_legacy else ():
        each.desc.set_dtype(each.desc.dtype())  # a spare output has none, and the file needs one
    try:
        with paddle.static.scope_guard(scope):
            paddle.static.save_inference_model(
                str(folder / "model"),
                _feeds(graph),
                list(graph.outputs.values()),
                paddle.static.Executor(paddle.CPUPlace()),
                program=graph.program,
                clip_extra=not asks_for_onednn(case),  # the attributes of oneDNN are "extra"
            )
    finally:
        scope._remove_from_pool()
    return folder / ("model.pdmodel" if graph.is_legacy else "model.json")


def suspects(passes: Passes) -> list[str]:
    """Those that have matched, and the last to run, which may have raised.

    Without the placement no oneDNN kernel runs, which cures the most and says the least.
    """
    names = dict.fromkeys([*filter(passes.get, passes), *list(passes)[-1:], "inplace_pass"])
    return sorted((name for name in names if name not in _NEEDED), key=PLACEMENT.__contains__)


class Predictor:
    """`passes` is filled in even if one of them raises."""

    def __init__(self, model: Path, case: Case, onednn: bool, passes: Passes) -> None:
        config, weights = paddle.inference.Config(), model.with_suffix(".pdiparams")
        config.set_prog_file(str(model))
        if weights.exists():
            config.set_params_file(str(weights))
        getattr(config, f"{'enable' if onednn else 'disable'}_{capabilities.ONEDNN}")()
        if capabilities.SAVES_PIR:  # which a model in the legacy format does not get by itself
            config.enable_new_ir()
            config.enable_new_executor()
        for name in case.without_pass.split():
            config.delete_pass(name)
        with reading_the_log(partial(_note_passes, passes)):
            self._native = paddle.inference.create_predictor(config)
        self._seed = case.seed
        self.onednn_operators: list[str] = []  # those that have run on oneDNN
        self._native.register_output_hook(_watcher(self.onednn_operators))

    def run(self, inputs: Values) -> list[Value]:
        native = self._native
        for name in native.get_input_names():
            handle, value = native.get_input_handle(name), inputs[name]
            handle.copy_from_cpu(np.asarray(to_bits(value.array), order="C"))
            if value.lod:
                handle.set_lod([np.cumsum([0, *level]).tolist() for level in value.lod])
        seed_paddle(self._seed)
        native.run()
        handles = map(native.get_output_handle, native.get_output_names())
        return [Value(from_bits(each.copy_to_cpu()), lengths_of(each)) for each in handles]


def _watcher(ran: list[str]) -> Any:
    """A closure, since a method would keep the predictor alive from within C++."""
    chosen: list[str] = []

    def watch(operator: str, output: str, tensor: Any) -> None:
        is_pir = capabilities.SAVES_PIR
        if operator.startswith("onednn_op.") if is_pir else not _OUR_OWN.match(output):
            chosen.append(operator)
            # An operator keeps its name when it falls back to Paddle's own kernel.
            ran.extend([operator] * (str(tensor.layout) == "ONEDNN"))
        elif operator.startswith(_CONVERSION) and not chosen:
            ran.append(operator)  # the hook does not hear of one that returns a list, as `split`

    return watch


def _note_passes(passes: Passes, log: str) -> None:
    for name, matches in _PASS.findall(log):
        passes[name] = passes.get(name, False) or bool(matches)


def _returns_an_input(graph: Graph) -> bool:
    if graph.is_legacy:
        return not graph.inputs.keys().isdisjoint(graph.outputs)
    return any(a.is_same(b) for a in graph.outputs.values() for b in graph.inputs.values())


def _in_training(graph: Graph) -> Iterator[str]:
    """Saving sets `is_test`: dropout then drops nothing, and batch norm uses its running mean."""
    if graph.is_legacy:
        known = definition(graph.case.op_type)
        defaults = known.defaults if known else {}
        if "is_test" in defaults and not graph.case.attrs.get("is_test", defaults["is_test"]):
            yield graph.case.op_type
        return
    for op in graph.program.global_block().ops:
        if op.has_attr("is_test") and not op.attrs()["is_test"]:
            yield op.name().partition(".")[2]


def _feeds(graph: Graph) -> list[Any]:
    """Saving refuses one that no output depends on."""
    fed = [each for name, each in graph.inputs.items() if name not in graph.case.constants]
    if graph.is_legacy:
        return fed
    needed, left = set(), [each.get_defining_op() for each in graph.outputs.values()]
    while left:
        if (op := left.pop()) is not None and op.id() not in needed:
            needed.add(op.id())
            operands = filter(lambda each: each.initialized(), op.operands_source())
            left += (each.get_defining_op() for each in operands)
    return [each for each in fed if each.get_defining_op().id() in needed]
