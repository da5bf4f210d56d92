"""What `import op_test` gives under `--optest-compat`: Paddle's names, on optest's engine."""

from optest.compat.helpers import *  # noqa: F403
from optest.compat.op_test import OpTest as OpTest
