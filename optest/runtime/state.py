"""Paddle's process-wide state: entering a mode, and putting everything back."""

import random
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import paddle
from paddle import pir_utils
from paddle.base import core, framework
from paddle.base.dygraph.tracer import Tracer

from optest.runtime import capabilities
from optest.runtime.places import to_place

_FLAGS = core.globals()
_PRIM_KINDS = ("fwd", "bwd", "eager")
_PRIM_SETTERS = [getattr(core, f"__set_{kind}_prim_enabled") for kind in _PRIM_KINDS]
_PROGRAM_NAMES = ("Program", "program_guard", "default_main_program", "default_startup_program")


@dataclass(frozen=True)
class State:
    flags: list[Any]  # in the order of `_flag_names`
    pir: bool
    tracer: Any  # None in static mode
    dynamic: bool  # whether `disable_static` is in force; a `dygraph.guard` does not count
    grad_enabled: bool
    prim: tuple[bool, ...]
    place: Any
    default_dtype: str
    generators: list[tuple[Any, Any]]
    programs: list[tuple[Any, Any, Any]]  # legacy and PIR: the module, its main and its startup one

    @classmethod
    def capture(cls) -> "State":
        return cls(
            flags=_flag_values(),
            pir=framework.global_var._use_pir_api_,
            tracer=framework._dygraph_tracer(),
            dynamic=_is_dynamic(),
            grad_enabled=grad_enabled(),
            prim=tuple(getattr(core, f"_is_{kind}_prim_enabled")() for kind in _PRIM_KINDS),
            place=framework._current_expected_place_(),
            default_dtype=paddle.get_default_dtype(),
            generators=[(generator, generator.get_state()) for generator in _generators()],
            programs=[
                (module, module.default_main_program(), module.default_startup_program())
                for module in (framework, paddle.pir.core)
            ],
        )

    def restore(self) -> None:
        if self.dynamic != _is_dynamic():
            (paddle.disable_static if self.dynamic else paddle.enable_static)()
        _use_pir(self.pir)
        if _flag_values() != self.flags:
            set_flags(dict(zip(_flag_names(), self.flags, strict=True)))
        _use_tracer(self.tracer, self.place)
        for module, main, startup in self.programs:
            module.switch_main_program(main)
            module.switch_startup_program(startup)
        _set_grad_enabled(self.grad_enabled)
        set_prim(*self.prim)
        paddle.set_default_dtype(self.default_dtype)
        for generator, state in self.generators:
            generator.set_state(state)


@contextmanager
def preserved() -> Iterator[None]:
    """Whatever happens inside, Paddle is left as it was found. Its warnings are dropped."""
    state = State.capture()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=r"paddle(\.|$)")
            yield
    finally:
        state.restore()


@contextmanager
def static_mode(place: str, *, pir: bool, flags: Mapping[str, Any]) -> Iterator[None]:
    """Build and run static programs. Meant for use inside `preserved`."""
    with _mode(None, place), using_pir(pir), without_stacks(), using_flags(flags):
        yield


@contextmanager
def executing(place: str, *, pir: bool, flags: Mapping[str, Any]) -> Iterator[None]:
    """A cheaper `static_mode`, to run an executor again. No program can be built in it."""
    with _mode(None, place), using_flags({"FLAGS_enable_pir_api": pir, **flags}):
        yield


@contextmanager
def using_flags(flags: Mapping[str, Any]) -> Iterator[None]:
    previous = set_flags(flags)
    try:
        yield
    finally:
        set_flags(previous)


@contextmanager
def without_stacks() -> Iterator[None]:
    """Paddle stores the Python stack in each operator that it builds, and reading it is slow."""
    limit, sys.tracebacklimit = getattr(sys, "tracebacklimit", None), 0
    try:
        yield
    finally:
        sys.tracebacklimit = limit


@contextmanager
def using_pir(pir: bool) -> Iterator[None]:
    was_pir = framework.global_var._use_pir_api_
    _use_pir(pir)
    try:
        yield
    finally:
        _use_pir(was_pir)


def eager_mode(place: str) -> AbstractContextManager[None]:
    """Run operators at once, with gradients on. Meant for use inside `preserved`."""
    return _mode(tracer(), place)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed Python's, NumPy's and Paddle's global generators, and put them back afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    paddle_states = [(generator, generator.get_state()) for generator in _generators()]
    random.seed(seed)
    np.random.seed(seed)
    seed_paddle(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        for generator, state in paddle_states:
            generator.set_state(state)


def start_afresh(static: bool) -> None:
    """Empty default programs, as in a new process."""
    framework.switch_main_program(framework.Program())
    framework.switch_startup_program(framework.Program())
    paddle.pir.core.switch_main_program(paddle.pir.Program())
    paddle.pir.core.switch_startup_program(paddle.pir.Program())
    if static:
        paddle.enable_static()


def set_prim(forward: bool = False, backward: bool = False, eager: bool = False) -> None:
    """Paddle's switches for decomposition."""
    for setter, enabled in zip(_PRIM_SETTERS, (forward, backward, eager), strict=True):
        setter(enabled)


def die_plainly() -> None:
    """Paddle's crash handler allocates memory, and so hangs if a kernel has corrupted the heap."""
    paddle.disable_signal_handler()


def seed_paddle(seed: int) -> None:
    for generator in _generators():
        generator.manual_seed(seed)


@cache
def tracer() -> Any:
    return Tracer()


@contextmanager
def _mode(new_tracer: Any, place: str) -> Iterator[None]:
    # Not `enable_static`: it cannot leave a `dygraph.guard` that the test has entered.
    old = framework._dygraph_tracer(), framework._current_expected_place_()
    _use_tracer(new_tracer, to_place(place))
    _set_grad_enabled(True)
    set_prim()
    try:
        with _without_tf32() if place.startswith("gpu:") else nullcontext():
            yield
    finally:
        _use_tracer(*old)


def _use_tracer(new_tracer: Any, place: Any) -> None:
    if framework._dygraph_tracer() is not new_tracer:  # to set it is slow
        framework.global_var._dygraph_tracer_ = new_tracer
    framework._set_expected_place(place)


@contextmanager
def _without_tf32() -> Iterator[None]:
    """With it, cuBLAS and cuDNN keep only 10 bits of a float32's fraction."""
    cublas, cudnn = core.get_cublas_switch(), core.get_cudnn_switch()
    core.set_cublas_switch(False)
    core.set_cudnn_switch(False)
    try:
        with using_flags({name: False for name in _flag_names() if name.endswith("_allow_tf32")}):
            yield
    finally:
        core.set_cublas_switch(cublas)
        core.set_cudnn_switch(cudnn)


def _is_dynamic() -> bool:
    return framework.global_var._functional_dygraph_context_manager is not None


def grad_enabled() -> bool:
    if capabilities.GLOBAL_GRAD_SWITCH:
        return bool(core._has_grad())
    return bool((framework._dygraph_tracer() or tracer())._has_grad)


def _set_grad_enabled(enabled: bool) -> None:
    if capabilities.GLOBAL_GRAD_SWITCH:
        core._set_has_grad(enabled)
    else:
        tracer()._has_grad = enabled


def _use_pir(pir: bool) -> None:
    if framework.global_var._use_pir_api_ == pir:
        return
    set_flags({"FLAGS_enable_pir_api": pir, "FLAGS_enable_pir_in_executor": pir})
    framework.global_var._use_pir_api_ = pir
    if capabilities.SWITCHES_IR_BOTH_WAYS:
        (pir_utils._switch_to_pir_ if pir else pir_utils._switch_to_old_ir_)()
        return
    # 2.6 has only IrGuard, which cannot leave PIR unless it was the one to enter.
    paddle.pir.register_paddle_dialect()
    source = paddle.pir.core if pir else framework
    for name in _PROGRAM_NAMES:
        setattr(paddle.static, name, getattr(source, name))
    paddle.base.Program, paddle.base.program_guard = source.Program, source.program_guard


def set_flags(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the old values of those that changed."""
    previous = {name: old for name, value in flags.items() if (old := _FLAGS[name]) != value}
    for name in previous:
        _FLAGS[name] = flags[name]
    return previous


def _flag_values() -> list[Any]:
    return list(map(_FLAGS.__getitem__, _flag_names()))


@cache
def _flag_names() -> list[str]:
    return [name for name in _FLAGS.keys() if _FLAGS.is_public(name)]  # noqa: SIM118


@cache
def _generators() -> list[Any]:
    generators = [core.default_cpu_generator()]
    if core.is_compiled_with_cuda():
        generators += map(core.default_cuda_generator, range(core.get_cuda_device_count()))
    if core.is_compiled_with_xpu():
        generators += map(core.default_xpu_generator, range(core.get_xpu_device_count()))
    for device in core.get_available_custom_device():
        generators.append(core.default_custom_device_generator(to_place(device)))
    return generators
