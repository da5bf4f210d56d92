"""Run a static program on Paddle's native executor.

`paddle.static.Executor` wraps the same one. It copies a program twice and hashes it on every run,
which costs more than most operators do, and it frees the scope before the executor that uses it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import paddle
from paddle.base import core, executor, framework

from optest.case import Case, Value, Values
from optest.dtypes import Array
from optest.runtime import capabilities
from optest.runtime.capabilities import pir_op_has
from optest.runtime.definitions import definition, is_custom
from optest.runtime.fallback import lowering_to_device, require_on_device
from optest.runtime.places import to_place
from optest.runtime.programs import Graph
from optest.runtime.state import seed_paddle, using_flags
from optest.runtime.tensors import from_dense, to_dense

_USE_PIR = "FLAGS_enable_pir_in_executor"


def executor_flags(place: str, *, pir: bool, reuse_buffers: bool) -> dict[str, bool]:
    # A pool of threads costs more than the operator. But a device's kernel may tell threads apart.
    is_serial = place == "cpu"
    return {
        _USE_PIR: pir,
        "FLAGS_pir_apply_inplace_pass": reuse_buffers,
        "FLAGS_new_executor_serial_run": is_serial,
        "FLAGS_enable_pir_in_executor_trace_run": is_serial,
    }


def missing_legacy_program(case: Case, *, translates: bool) -> str:
    """Why this Paddle cannot run the case as a legacy program, or ""."""
    if not case.op_type:
        return "" if case.operators else "the case names only a Python API"
    if definition(case.op_type) is None:
        return f"{case.op_type} has no legacy definition"
    if translates and is_custom(case.op_type) and not capabilities.CUSTOM_OPERATORS_IN_PIR:
        return "PIR of Paddle 2 has no custom operators"
    if translates or not case.reuse_buffers:
        return ""
    if not capabilities.LEGACY_IN_PLACE_PASS:
        return "the legacy executor has no in-place pass"
    return "" if core.has_infer_inplace(case.op_type) else f"{case.op_type} never reuses a buffer"


class Executable:
    """Runs one graph, many times. Build and call it in the graph's mode."""

    def __init__(self, graph: Graph, scope: Any = None) -> None:
        """`scope` has the weights of a saved model."""
        case = graph.case
        self._graph = graph
        self._is_pir = core.globals()[_USE_PIR]
        self._feed_names = [*graph.inputs, *graph.feeds]
        # An API may return one value twice, and each is fetched once.
        targets = list({id(target): target for target in graph.wanted.values()}.values())
        columns = {id(target): column for column, target in enumerate(targets)}
        self._columns = {name: columns[id(target)] for name, target in graph.wanted.items()}
        if not graph.has_fetches:
            require_on_device(graph.program, case.place)
            add_fetches = _with_legacy_io if graph.is_legacy else _with_pir_fetches
            graph.program, graph.has_fetches = add_fetches(graph, targets), True
        program = graph.program
        if graph.is_legacy and self._is_pir:
            program = paddle.pir.translate_to_pir(program.desc)
        elif graph.is_legacy:
            if case.reuse_buffers:
                kept = [*self._feed_names, *(target.name for target in targets)]
                executor._apply_inplace_addto_pass(program, True, False, kept)
            program = program.desc
        self.program = program
        native_place = core.Place()
        native_place.set_place(to_place(case.place))
        self._scope = scope or core.Scope()
        self._plan = core.Plan([core.Job("default")], {"default": program})
        with lowering_to_device(case.place, self._is_pir):
            self._executor = core.StandaloneExecutor(native_place, self._plan, self._scope)

    def __del__(self) -> None:
        self._executor = None  # its destructor uses the scope
        if scope := getattr(self, "_scope", None):
            scope._remove_from_pool()  # or Paddle keeps it and its tensors for ever

    def operators_with_a_twin(self) -> set[str] | None:
        """All that PIR's in-place pass does is to replace these. None for the legacy executor."""
        ops = self.program.global_block().ops if self._is_pir else None
        return ops and {name for op in ops if _has_twin(name := op.name())}

    def run(self, inputs: Values) -> tuple[dict[str, Value], dict[str, Any]]:
        """The fetched values, and the tensors that were fed, which the program shared."""
        values = {**inputs, **self._graph.feeds}
        fed = {name: to_dense(values[name], self._graph.case.place) for name in self._feed_names}
        for column, (name, tensor) in enumerate(fed.items()):
            core.set_feed_variable(self._scope, tensor, name if self._is_pir else "feed", column)
        seed_paddle(self._graph.case.seed)
        fetched = self._executor.run(self._feed_names, False)._move_to_list()
        return {name: from_dense(fetched[column]) for name, column in self._columns.items()}, fed


def run_bare(
    op: Any, scope: Any, place: str, inputs: Values, outputs: Sequence[str]
) -> list[Array]:
    """Run a legacy operator object on a scope, with no program around it."""
    for name, value in inputs.items():
        tensor, filled = scope.var(name).get_tensor(), to_dense(value, place)
        tensor._share_data_with(filled)
        tensor.set_lod(filled.lod())
    op.run(scope, to_place(place))
    return [from_dense(scope.find_var(name).get_tensor()).array for name in outputs]


@contextmanager
def watching_kernels() -> Iterator[set[str]]:
    """Afterwards, the set has the forward operators that PIR's executor has run. Paddle 3 only."""
    ran: set[str] = set()
    core.clear_low_precision_op_list()  # despite its name, it counts every dtype
    try:
        with using_flags({"FLAGS_low_precision_op_list": 1}):
            yield ran
    finally:
        ran.update(core.get_low_precision_op_list())


@cache
def _has_twin(pir_name: str) -> bool:
    dialect, _, name = pir_name.partition(".")
    is_built_in = dialect in ("pd_op", "builtin")
    return not is_built_in or (name != "full" and pir_op_has(f"{name}_"))


def _with_legacy_io(graph: Graph, targets: list[Any]) -> Any:
    program = graph.program
    if capabilities.LEGACY_TYPE_PROMOTION:
        program = framework.process_type_promotion(program)
    block = program.global_block().desc
    for name, kind in (("feed", "FEED_MINIBATCH"), ("fetch", "FETCH_LIST")):
        holder = block.var(name.encode())
        holder.set_type(getattr(core.VarDesc.VarType, kind))
        holder.set_persistable(True)
    for column, name in enumerate([*graph.inputs, *graph.feeds]):
        _describe(block._prepend_op(), "feed", "feed", name, column)
    for column, target in enumerate(targets):
        _describe(block.append_op(), "fetch_v2", target.name, "fetch", column)
    return program


def _describe(op: Any, op_type: str, source: str, destination: str, column: int) -> None:
    op.set_type(op_type)
    op.set_input("X", [source])
    op.set_output("Out", [destination])
    op._set_attr("col", column)
    op.check_attrs()


def _with_pir_fetches(graph: Graph, targets: list[Any]) -> Any:
    with paddle.pir.core.program_guard(graph.program):
        for column, target in enumerate(targets):
            paddle._pir_ops.fetch(target, f"fetch{column}", column).persistable = True
    return graph.program
