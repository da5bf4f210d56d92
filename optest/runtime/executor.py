"""Run a static program on Paddle's native executor.

`paddle.static.Executor` wraps the same one. It copies a program twice and hashes it on every run,
which costs more than most operators do, and it frees the scope before the executor that uses it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import paddle
from paddle.base import core, executor, framework

from optest.case import Case, Value, Values
from optest.dtypes import Array, to_bits
from optest.runtime import capabilities
from optest.runtime.capabilities import pir_op_has
from optest.runtime.definitions import definition, is_custom
from optest.runtime.fallback import lowering_to_device, require_on_device
from optest.runtime.places import to_place
from optest.runtime.programs import Graph
from optest.runtime.sparse_parts import fill_rows, parts_in_program, parts_of_rows
from optest.runtime.state import seed_paddle, using_flags
from optest.runtime.tensors import fed_parts, from_dense, from_parts, stored_arrays, to_dense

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
    if case.formats and case.backward:
        return "a legacy program has no gradient of a sparse tensor"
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
        self._feed_names = list(self._feeds(case.inputs.values))
        is_new = graph.fetches is None
        if graph.fetches is None:
            require_on_device(graph.program, case.place)
            graph.fetches = {name: _fetched(graph, each) for name, each in graph.wanted.items()}
        # An API may return one value twice, and each is fetched once.
        targets = list({id(t): t for each in graph.fetches.values() for t in each}.values())
        columns = {id(target): column for column, target in enumerate(targets)}
        self._columns = {n: [columns[id(t)] for t in each] for n, each in graph.fetches.items()}
        if is_new and graph.is_legacy:
            graph.program = _with_legacy_io(graph.program, self._feed_names, targets)
        elif is_new:
            _add_pir_fetches(graph.program, targets)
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
        self._put_rows_in_scope(case.inputs.values)  # PIR's executor looks for them at once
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
        place = self._graph.case.place
        fed = {name: to_dense(value, place) for name, value in self._feeds(inputs).items()}
        self._put_rows_in_scope(inputs)
        for column, (name, tensor) in enumerate(fed.items()):
            core.set_feed_variable(self._scope, tensor, name if self._is_pir else "feed", column)
        seed_paddle(self._graph.case.seed)
        fetched = self._executor.run(self._feed_names, False)._move_to_list()
        columns = self._columns.items()
        return {name: self._result(name, [fetched[c] for c in each]) for name, each in columns}, fed

    def input_afterwards(self, name: str, fed: dict[str, Any]) -> Value:
        value = self._graph.case.inputs.values[name]
        if value.format != "coo":
            return self._result(name, [] if value.sparsity else [fed[name]])
        indices, values = (np.array(fed[each]) for each in fed_parts(name, value))
        return from_parts("coo", indices, values, value.array.shape)

    def _feeds(self, inputs: Values) -> dict[str, Value]:
        values = {name: inputs[name] for name in self._graph.inputs} | self._graph.feeds
        return {n: v for name, each in values.items() for n, v in fed_parts(name, each).items()}

    def _result(self, name: str, fetched: list[Any]) -> Value:
        if len(fetched) == 1:
            return from_dense(fetched[0])
        if fetched:
            indices, values, dense = fetched
            return from_parts("coo", np.array(indices), np.array(values), dense.shape())
        return from_parts(*parts_of_rows(self._rows_in_scope(name)))

    def _put_rows_in_scope(self, inputs: Values) -> None:
        for name, value in inputs.items():
            if value.format == "selected_rows":
                (rows, values), place = stored_arrays(value), to_place(self._graph.case.place)
                selected = self._rows_in_scope(name)
                fill_rows(selected, rows.tolist(), to_bits(values), len(value.array), place)

    def _rows_in_scope(self, name: str) -> Any:
        return self._scope.var(name).get_selected_rows()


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


def _fetched(graph: Graph, result: Any) -> list[Any]:
    """The dense tensors that hold a result."""
    if not graph.case.formats:
        return [result]
    if not graph.is_legacy:
        with paddle.pir.core.program_guard(graph.program):
            return parts_in_program(result) if result.is_sparse_coo_tensor_type() else [result]
    if result.type == core.VarDesc.VarType.SELECTED_ROWS:
        return []
    return parts_in_program(result) if result.type == core.VarDesc.VarType.SPARSE_COO else [result]


def _with_legacy_io(program: Any, feed_names: list[str], targets: list[Any]) -> Any:
    if capabilities.LEGACY_TYPE_PROMOTION:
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
    return program


def _describe(op: Any, op_type: str, source: str, destination: str, column: int) -> None:
    op.set_type(op_type)
    op.set_input("X", [source])
    op.set_output("Out", [destination])
    op._set_attr("col", column)
    op.check_attrs()


def _add_pir_fetches(program: Any, targets: list[Any]) -> None:
    with paddle.pir.core.program_guard(program):
        for column, target in enumerate(targets):
            paddle._pir_ops.fetch(target, f"fetch{column}", column).persistable = True
