"""Run a static program on Paddle's native executor.

`paddle.static.Executor` wraps the same one. It copies a program twice and hashes it on every run,
which costs more than most operators do, and it frees the scope before the executor that uses it.
"""

from collections.abc import Mapping
from typing import Any

import paddle
from paddle.base import core, framework

from optest.case import Value, Values
from optest.runtime.places import to_place
from optest.runtime.programs import Graph
from optest.runtime.tensors import from_dense, to_dense

_USE_PIR = "FLAGS_enable_pir_in_executor"
LEGACY_EXECUTOR = {_USE_PIR: False}
PIR_EXECUTOR = {_USE_PIR: True}
# The legacy executor reuses no buffers, so neither may the one that is compared with it.
TRANSLATING_EXECUTOR = {**PIR_EXECUTOR, "FLAGS_pir_apply_inplace_pass": False}


class Runner:
    """Runs one graph, which it uses up, many times. Build and call it in the graph's mode."""

    def __init__(self, graph: Graph, fetch: Mapping[str, Any], place: str) -> None:
        self._graph = graph
        self._place = place
        self._is_pir = core.globals()[_USE_PIR]
        self._feed_names = [*graph.inputs, *graph.feeds]
        # An API may return one value twice, and each is fetched once.
        targets = list({id(target): target for target in fetch.values()}.values())
        columns = {id(target): column for column, target in enumerate(targets)}
        self._columns = {name: columns[id(target)] for name, target in fetch.items()}
        if isinstance(graph.program, framework.Program):
            program = _with_legacy_io(graph.program, self._feed_names, targets)
            program = paddle.pir.translate_to_pir(program) if self._is_pir else program
        else:
            program = _with_pir_fetches(graph.program, targets)
        native_place = core.Place()
        native_place.set_place(to_place(place))
        self._scope = core.Scope()
        self._plan = core.Plan([core.Job("default")], {"default": program})
        self._executor = core.StandaloneExecutor(native_place, self._plan, self._scope)

    def __del__(self) -> None:
        self._executor = None  # its destructor uses the scope

    def run(self, inputs: Values) -> tuple[dict[str, Value], dict[str, Any]]:
        """The fetched values, and the tensors that were fed, which the program shared."""
        values = {**inputs, **self._graph.feeds}
        fed = {name: to_dense(values[name], self._place) for name in self._feed_names}
        for column, (name, tensor) in enumerate(fed.items()):
            core.set_feed_variable(self._scope, tensor, name if self._is_pir else "feed", column)
        fetched = self._executor.run(self._feed_names, False)._move_to_list()
        return {name: from_dense(fetched[column]) for name, column in self._columns.items()}, fed


def _with_legacy_io(program: Any, feed_names: list[str], targets: list[Any]) -> Any:
    if hasattr(framework, "process_type_promotion"):
        program = framework.process_type_promotion(program)
    block = program.global_block().desc
    for name, kind in (("feed", "FEED_MINIBATCH"), ("fetch", "FETCH_LIST")):
        holder = block.var(name.encode())
        holder.set_type(getattr(core.VarDesc.VarType, kind))
        holder.set_persistable(True)
    for column, name in enumerate(feed_names):
        _describe(block._prepend_op(), "feed", "feed", name, column)
    for column, target in enumerate(targets):
        _describe(block.append_op(), "fetch_v2", target.name, "fetch", column)
    return program.desc


def _describe(op: Any, op_type: str, source: str, destination: str, column: int) -> None:
    op.set_type(op_type)
    op.set_input("X", [source])
    op.set_output("Out", [destination])
    op._set_attr("col", column)
    op.check_attrs()


def _with_pir_fetches(program: Any, targets: list[Any]) -> Any:
    with paddle.pir.core.program_guard(program):
        for column, target in enumerate(targets):
            paddle._pir_ops.fetch(target, f"fetch{column}", column).persistable = True
    return program
