"""The only package that knows Paddle's internals and how its versions differ."""

import os
import warnings
from importlib.util import find_spec

from optest.errors import PADDLE_MISSING

if find_spec("paddle") is None:
    raise ModuleNotFoundError(PADDLE_MISSING, name="paddle")

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Paddle's import warns about ccache and deprecated APIs
    import paddle

_THREADS = int(os.environ.get("OMP_NUM_THREADS", 1))  # as Paddle's import has left it


def _restart_openmp() -> None:
    """In a fork, OpenMP gives the main thread's number to the first thread that calls it.

    If that is an executor's, the main thread would crash in BLAS once the executor is gone.
    """
    paddle.base.core.set_num_threads(_THREADS)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_openmp)
