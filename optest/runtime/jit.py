"""Call a function under `paddle.jit.to_static`, and make sure that it has not run eagerly."""

import gc
import inspect
import os
import shutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import paddle
from paddle.base import core

from optest.errors import NotSupported
from optest.runtime.autograd import pylayer_of
from optest.runtime.capabilities import PARAMETER_RECORDER, SAVES_PIR
from optest.runtime.executor import watching_kernels
from optest.runtime.state import without_stacks
from optest.runtime.tensors import is_absent, is_tensor

Function = Callable[..., Any]


def source_folder() -> str:
    """Paddle writes there what it has converted, in a folder for each process."""
    return os.path.expanduser("~/.cache/paddle/to_static_tmp")


def remove_the_files_of(pid: int) -> None:
    shutil.rmtree(os.path.join(source_folder(), str(pid)), ignore_errors=True)


def load_the_translator() -> None:
    """Paddle imports SOT at its first use, which takes as long as several items."""
    if SAVES_PIR:
        import_module("paddle.jit.sot")


def as_full_graph(function: Function) -> Function:
    def call(*arguments: Any, **keywords: Any) -> Any:
        compiled = paddle.jit.to_static(_call, full_graph=True)
        results = compiled(*_traceable(function, arguments), keywords)
        if not len(compiled.program_cache):
            raise NotSupported("to_static is switched off, and has run the function eagerly")
        return results

    return call


def by_bytecode(function: Function) -> Function:
    """SOT runs eagerly whatever it cannot translate, and does not say so."""
    from paddle.jit.sot.utils import min_graph_size_guard

    def call(*arguments: Any, **keywords: Any) -> Any:
        compiled = paddle.jit.to_static(_call, full_graph=False)
        traceable = _traceable(function, arguments)
        with min_graph_size_guard(0), watching_kernels() as ran:  # or it skips small graphs
            results = compiled(*traceable, keywords)
        if eager := sorted(name for name in ran if "." not in name):
            raise NotSupported(f"SOT has fallen back to eager for {', '.join(eager)}")
        if not ran:
            raise NotSupported("SOT has run no kernel in a graph")
        return results

    return call


@contextmanager
def forgetting_programs() -> Iterator[None]:
    """Paddle keeps what it compiles for ever, and finds it by ids that Python uses again.

    And while the garbage of one compilation is not collected, any later program may crash.
    """
    if recorder := sys.modules.get(PARAMETER_RECORDER):
        recorder._global_inplace_map.params_dict.clear()  # any program's `x[i] = y` is in there
    was_collecting = gc.isenabled()
    gc.disable()  # so all that it leaves is in the youngest generation, which is cheap to collect
    try:
        with without_stacks(), _without_collections():
            yield
    except Exception as error:
        traceback.clear_frames(error.__traceback__)
        raise
    finally:
        core.clear_executor_cache()
        if "paddle.jit.sot" in sys.modules:
            from paddle.jit.sot.opcode_translator.executor import executor_cache
            from paddle.jit.sot.symbolic import compile_cache, statement_ir

            executor_cache.OpcodeExecutorCache().clear()
            compile_cache.CompileSIRCache().clear()
            statement_ir.StatementIRFactory().clear()
        gc.collect(0)
        if was_collecting:
            gc.enable()


@contextmanager
def _without_collections() -> Iterator[None]:
    """SOT would go through the whole heap after each frame, which takes longer than all else."""
    collect, gc.collect = gc.collect, lambda generation=2: 0
    try:
        yield
    finally:
        gc.collect = collect


def _traceable(function: Function, given: tuple[Any, ...]) -> tuple[Function, tuple[Any, ...]]:
    """An entry of `_C_ops` has neither source nor bytecode, and serves both modes as it is."""

    def entry(*arguments: Any, **keywords: Any) -> Any:
        return paddle.utils.map_structure(_unless_absent, function(*arguments, **keywords))

    if layer := pylayer_of(function):
        return apply_pylayer, (layer, *given)
    return unconverted(entry) if inspect.isbuiltin(function) else function, given


def apply_pylayer(layer, *arguments, **keywords):  # type: ignore
    """`to_static` converts a PyLayer where the source names its class."""
    return layer.apply(*arguments, **keywords)


def unconverted(function: Function) -> Function:
    """`to_static` calls it as it is, and does not rewrite its source."""
    marker = getattr(paddle.jit, "marker", None)
    marked: Function = marker.unified(function) if marker else paddle.jit.not_to_static(function)
    return marked


def _call(function: Function, arguments: Any, keywords: Any) -> Any:
    """It is no closure, since Paddle 2 loses the variables of one."""
    return function(*arguments, **keywords)


def _unless_absent(result: Any) -> Any:
    return None if is_tensor(result) and is_absent(result) else result
