"""The only package that knows Paddle's internals and how its versions differ."""

import warnings
from importlib.util import find_spec

from optest.errors import PADDLE_MISSING

if find_spec("paddle") is None:
    raise ModuleNotFoundError(PADDLE_MISSING, name="paddle")

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Paddle's import warns about ccache and deprecated APIs
    import paddle  # noqa: F401
