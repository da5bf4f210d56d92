"""What each file of Paddle's tree is for."""

import re
from enum import Enum, auto
from functools import cache

CPP = (".h", ".hpp", ".cuh", ".cc", ".cpp", ".cu", ".kps", ".xpu")
HEADERS = (".h", ".hpp", ".cuh")
PYTHON_RULES = (
    "python/paddle/decomposition/rules.py",
    "python/paddle/incubate/autograd/composite_rules.py",
)


class Area(Enum):
    NOT_RUN = auto()  # by any case: tests, docs, tools, and what needs several processes
    DEFINITIONS = auto()  # YAML, with an entry for each operator
    DEVICE_LIST = auto()  # C++, with an entry for each operator
    RULES = auto()  # that decompose an operator into others
    OPERATORS = auto()  # C++ that runs only for the operators that use it
    PASSES = auto()
    FRAMEWORK = auto()  # C++ that may run for any operator
    FUNCTIONS = auto()  # Python that runs only if it is called
    OTHER = auto()  # such as the build's files


_CPP = rf".*(?:{'|'.join(map(re.escape, CPP))})"
_AREAS = {  # the first that fits
    Area.NOT_RUN: r"""
        (test|tools|doc|r|security|ci|\.github)/.* | \.[^/]*(?<!\.gitmodules) | LICENSE
      | .*\.(md|rst|pyi|png|jpg) | .*(\.(pyc|orig|rej|swp)|~)
      | paddle/(scripts|testing)/.* | .*/tests?/.* | .*_test(er)?\.c[cu]
      | (paddle/fluid|paddle/phi/core|python/paddle|paddle/fluid/pir/dialect)/distributed/.*
      | paddle/phi/infermeta/spmd_rules/.* | paddle/fluid/(inference|pir/transforms)/tensorrt/.*
      | paddle/fluid/(imperative/reducer|pybind/(distributed_py|process_group)|.*/tensorrt_).*
      | python/paddle/(tensorrt|hapi|dataset|onnx|vision/(models|datasets|transforms))/.*
    """,
    Area.DEFINITIONS: r"""
        paddle/(phi/(ops|api)/yaml|fluid/(pir/dialect/operator/ir|primitive))/.*\.yaml
    """,
    Area.DEVICE_LIST: r"paddle/phi/backends/xpu/xpu\d_op_list\.cc",
    Area.RULES: r"""
        paddle/fluid/primitive/(composite|decomp_rule/\w+|rule/vjp)/(composite|details)\.h
      | paddle/fluid/prim/api/composite_backward/.*\.h
    """,
    Area.OPERATORS: rf"""
        paddle/(phi/(kernels|infermeta|ops/compat)|fluid/operators(?!/controlflow/(feed|fetch)))/{_CPP}
      | paddle/fluid/pir/dialect/operator/interface/infer_symbolic_shape/{_CPP}
      | paddle/phi/backends/onednn/(matmul_utils|onednn_reuse){_CPP}
      | paddle/fluid/framework/ir/xpu/\w+_utils{_CPP}
    """,
    Area.PASSES: r"paddle/fluid/(pir/transforms|framework/ir)/.*_pass\.(cc|h)",
    Area.FRAMEWORK: rf"paddle/{_CPP}",
    Area.FUNCTIONS: rf"""
        {"|".join(PYTHON_RULES)} | python/paddle/(
            (tensor|nn(?!/layer/layers)|sparse|geometric|vision|audio|text|metric|optimizer|distribution|quantization
            |static/nn|incubate/(nn|tensor|operators|layers|optimizer))/.*
          | __init__|fft|signal|linalg|incubate/__init__
        )\.py
    """,
}
_PATTERNS = {area: re.compile(pattern, re.X) for area, pattern in _AREAS.items()}
_BACKENDS = {
    "xpu": re.compile(r"/xpu/|_xpu\.|^XPU$"),
    "gpu": re.compile(r"/(gpu|gpudnn|kps|cutlass)/|\.cu$|^GPU(DNN)?$"),
    "onednn": re.compile(r"/(onednn|mkldnn)/|^OneDNN$"),
    "cpu": re.compile(r"/cpu/|^CPU$"),
}


@cache
def area_of(file: str) -> Area:
    return next((area for area, each in _PATTERNS.items() if each.fullmatch(file)), Area.OTHER)


@cache
def backend_of(name: str) -> str:
    """Of a file, or of a registration's second argument. "" for code that backends share."""
    if name.endswith(HEADERS):
        return ""
    return next((backend for backend, each in _BACKENDS.items() if each.search(name)), "")
