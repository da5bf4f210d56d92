"""A check leaves Paddle as it found it."""

from contextlib import contextmanager, nullcontext

import paddle
import pytest
from paddle.base import core, framework

from tests.support.harness import FOUR_PATHS, run, tanh_case

FLAGS = ["FLAGS_enable_pir_api", "FLAGS_enable_pir_in_executor", "FLAGS_pir_apply_inplace_pass"]


def state():
    return (
        paddle.in_dynamic_mode(),
        framework.in_pir_mode(),
        paddle.static.Program,
        paddle.static.default_main_program(),
        paddle.in_dynamic_mode() and paddle.is_grad_enabled(),
        paddle.get_flags([*FLAGS, "FLAGS_check_nan_inf"]),
        paddle.get_device(),
        paddle.get_default_dtype(),
        core.default_cpu_generator().initial_seed(),
    )


@contextmanager
def static(guard=nullcontext):
    paddle.enable_static()
    with guard():
        yield
    paddle.disable_static()


def vandal(x):
    paddle.set_flags({"FLAGS_check_nan_inf": True})
    paddle.set_default_dtype("float64")
    paddle.seed(99)
    raise RuntimeError("half way")


@pytest.mark.parametrize("api", [paddle.tanh, vandal])
@pytest.mark.parametrize(
    "mode", [nullcontext, paddle.no_grad, static, lambda: static(paddle.pir_utils.IrGuard)]
)
def test_state_is_restored(mode, api):
    seen = []

    def test(case):
        with mode():
            for check in (case.check_output, lambda: case.check_grad(["X"], "Out")):
                before = state()
                with nullcontext() if api is paddle.tanh else pytest.raises(AssertionError):
                    check()
                seen.append(state() == before)

    outside = state()
    ran = run(test, python_api=api, **tanh_case())
    assert seen == [True, True]
    assert state() == outside
    assert ran.paths("passed", "grad") == (FOUR_PATHS if api is paddle.tanh else FOUR_PATHS[:2])


def test_paddles_random_stream_goes_on_across_a_check():
    draws = []

    def test(case):
        for check in (lambda: None, case.check_output):
            paddle.seed(5)
            paddle.rand([2])
            check()
            draws.append(paddle.rand([2]).tolist())

    run(test, **tanh_case())
    assert draws[0] == draws[1]
