"""Every way in which the supported versions of Paddle differ. No other file asks for a version."""

import ctypes
from functools import cache
from pathlib import Path
from typing import Any

import paddle
from paddle import pir_utils
from paddle.base import core, executor, framework, libpaddle

from optest.versions import is_in_range

VERSION = str(paddle.__version__)
COMMIT = str(paddle.version.commit)
_IS_PADDLE_3 = is_in_range(VERSION, ">=3")

# A name that the newest Paddle lacks is a slip of the pen. An older one may just not have it yet.
IS_NEWEST = is_in_range(VERSION, ">=3.3")

# What Paddle 3 can do, and Paddle 2 cannot. There is nothing to ask about these.
CUSTOM_OPERATORS_IN_PIR = _IS_PADDLE_3
PIR_LISTS_THE_KERNELS_IT_RUNS = _IS_PADDLE_3
SAVES_PIR = _IS_PADDLE_3  # and `to_static` builds it
TRANSLATES_WITH_NAMES = _IS_PADDLE_3  # Paddle 2 has the function, and it raises on a list
COMPOSED_ORDERS_IN_PIR = _IS_PADDLE_3  # Paddle 2 crashes if any operand is a constant
LOD_IN_EAGER = _IS_PADDLE_3
EMPTY_TENSORS = _IS_PADDLE_3  # Paddle 2 takes one for a tensor that was never given a value
HARNESS_CONVERTS_DTYPES = _IS_PADDLE_3  # Paddle's own, in the arguments of a test's `python_api`
HARNESS_PREFERS_THE_GPU = _IS_PADDLE_3  # that of Paddle 2 runs each test on the CPU as well

SERVES_WITHOUT_WEIGHTS = not is_in_range(VERSION, "==3.0.*")

LEGACY_IN_PLACE_PASS = hasattr(executor, "_apply_inplace_addto_pass")
LEGACY_TYPE_PROMOTION = hasattr(framework, "process_type_promotion")
SWITCHES_IR_BOTH_WAYS = hasattr(pir_utils, "_switch_to_pir_")
GLOBAL_GRAD_SWITCH = hasattr(core, "_has_grad")  # otherwise it is reached through a tracer
ALL_FORWARD_RULES_IN_CPP = hasattr(core, "has_decomp_rule")
SKIPS_SOME_FORWARD_RULES = "FLAGS_comp_skip_default_ops" in core.globals()
SKIPS_SOME_BACKWARD_RULES = hasattr(core, "_clear_prim_vjp_skip_default_ops")
SYMBOLIC_SHAPES = hasattr(core.pir, "get_shape_constraint_ir_analysis")
DIVIDES_BY_A_NUMBER = hasattr(core.eager.ops, "div_scale")  # otherwise `x / 2` is `x * 0.5`
ONEDNN = "onednn" if hasattr(core.AnalysisConfig, "disable_onednn") else "mkldnn"  # in names

_TO_STATIC = "dy2static" if IS_NEWEST else "pir_dy2static"
PARAMETER_RECORDER = f"paddle.jit.{_TO_STATIC}.parameter_recorder"

_INCLUDE = Path(paddle.__file__).parent / "include" / "paddle"
EAGER_HEADER = _INCLUDE / "phi/api/include/api.h"
SPARSE_HEADER = _INCLUDE / "phi/api/include/sparse_api.h"
SPARSE_IN_PIR = hasattr(core.pir.ops, "sparse_values")
PIR_HEADER = _INCLUDE / "fluid/pir/dialect/operator/ir/pd_op.h"  # Paddle 2 does not ship it


def _renamed(*places: tuple[Any, str]) -> Any:
    """The first of them that exists: the newest name comes first."""
    return next(getattr(module, name) for module, name in places if hasattr(module, name))


DenseTensor = _renamed((core, "DenseTensor"), (core, "LoDTensor"))
# Paddle 3.3 wraps it in Python, to take other forms of arguments. That doubles its time.
init_tensor = _renamed((paddle, "original_init"), (core.eager.Tensor, "__init__"))
OpResult = _renamed((core.pir, "OpResult"), (core.pir, "Value"))
is_fake_value = _renamed((core.pir, "is_fake_value"), (core.pir, "is_fake_op_result"))
run_custom_op = _renamed((paddle._C_ops, "_run_custom_op"), (core.eager, "_run_custom_op"))
to_legacy_dtype = _renamed(
    (framework, "convert_np_dtype_to_proto_type"), (framework, "convert_np_dtype_to_dtype_")
)


def is_public_function(name: str) -> bool:
    """Paddle 3.3 made some entries of `_C_ops` the public functions, with their parameters."""
    home = getattr(getattr(paddle, name, None), "__module__", None) or ""
    return home.endswith("generated_tensor_methods_patch")


def pir_op_has(name: str, method: str = "9VerifySigEv") -> bool:
    """Ask the library about a PIR operator's class. Python's own queries need a built operator.

    `method` is a mangled C++ name. Every operator has the default one.
    """
    words = "".join(word.capitalize() for word in name.split("_"))
    cls = f"{words}{'_' * name.endswith('_')}Op"
    return hasattr(library(), f"_ZN6paddle7dialect{len(cls)}{cls}{method}")


def has_eager_node(stem: str) -> bool:
    """Ask the library for a node of the eager backward pass, such as that of `TanhDouble`."""
    classes = f"{stem}GradNode", f"{stem}GradNodeFinal"
    return any(hasattr(library(), f"_ZTV{len(each)}{each}") for each in classes)


@cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(libpaddle.__file__)
