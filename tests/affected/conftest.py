"""A small checkout of Paddle under git, written for these tests."""

import subprocess

import pytest

from optest.cli import main

K = "paddle/phi/kernels"
YAML = "paddle/phi/ops/yaml"


def entry(name, kernel="", meta="SameInferMeta", more=""):
    return (
        f"- op : {name}\n  args : (Tensor x)\n  output : Tensor\n"
        f"  infer_meta :\n    func : {meta}\n  kernel :\n    func : {kernel or name}\n{more}\n"
    )


def backward(name, how):
    return (
        f"- backward_op : {name}_grad\n  forward : {name} (Tensor x) -> Tensor(out)\n"
        f"  args : (Tensor out_grad)\n  output : Tensor(x_grad)\n  {how}\n\n"
    )


def kernel(name, function, body, *includes, backend="CPU"):
    lines = [f'#include "{K}/{each}"' for each in includes]
    lines += ["namespace phi {", "template <typename T, typename Context>"]
    lines += [f"void {function}(const Context& ctx, Dims dims = {{}}) {{", f"  {body}", "}", "}"]
    lines += [f"PD_REGISTER_KERNEL({name}, {backend}, ALL_LAYOUT, phi::{function}, float) {{}}\n"]
    return "\n".join(lines)


PLAIN = ["fold_up", "pile", "spin", "lone", "wave", "ripple", "mirror", "soften", "blur", "assign"]
FILES = {
    f"{YAML}/ops.yaml": "".join(map(entry, PLAIN))
    + entry("det", "determinant", "DetInferMeta")
    + entry("step_", "step", "StepInferMeta")
    + entry("cumsum")
    + entry("multiply"),
    f"{YAML}/fused_ops.yaml": entry("spun_pile"),
    f"{YAML}/backward.yaml": backward("spin", "kernel : {func : spin_grad}")
    + backward("mirror", "invoke : wave(out_grad)")
    + backward("blur", "kernel : {func : ripple_grad}"),
    f"{YAML}/sparse_ops.yaml": entry("lone", "lone_coo{sparse_coo -> sparse_coo}, lone_csr"),
    f"{YAML}/op_compat.yaml": "- op : pile (pile_v2)\n  inputs : {x : X}\n",
    f"{K}/funcs/folding.h": """\
#pragma once
namespace phi::funcs {
#ifdef __NVCC__
inline int Inner(int n) {
#else
inline int Inner(long n) {
#endif
  Say("a brace } and // no comment");  // nor is this a brace: {
  return n + 100;
}
inline void LAUNCH_BOUNDS(n) Fold(int n) { return Inner(n); }
template <typename T> struct Twist { T operator()(T x); };
template <typename T> struct WaveFunctor { T Of(T x) { return x + 200; } };
template <typename T> struct RippleFunctor { T Of(T x) { return x + 300; } };
}
""",
    f"{K}/funcs/folding.cc": f"""\
#include "{K}/funcs/folding.h"
namespace phi {{
namespace funcs {{
template <typename T>
T Twist<T>::operator()(T x) {{ return x + 400; }}
}}
}}
""",
    f"{K}/funcs/twist_impl.h": "namespace phi::funcs {\nvoid Twist<int>::Back() { Go(450); }\n}\n",
    f"{K}/funcs/traits.h": "template <> struct NumTraits<Half> { int digits = 500; };\n",
    f"{K}/funcs/pairs.h": "inline Pair operator+(Pair a, Pair b) { return 510; }\nvoid Lonely();\n",
    f"{K}/funcs/unused.h": "inline int Unused() { return 550; }\n",
    f"{K}/funcs/define.h": "#define DEFINE_BLUR(n) \\\n  void n##Kernel() { n##Helper(); }\n",
    f"{K}/fold_up_kernel.h": "namespace phi {\ntemplate <class T>\nvoid FoldUpKernel(Dims);\n}\n",
    f"{K}/cpu/fold_up_kernel.cc": kernel(
        "fold_up_raw", "FoldUpKernel", "funcs::Fold(600);", "funcs/folding.h"
    ),
    f"{K}/xpu/fold_up_kernel.cc": kernel("fold_up", "FoldUpKernel", "Go(700);", backend="XPU"),
    f"{K}/cpu/pile_kernel.cc": kernel(
        "pile", "PileKernel", "FoldUpKernel<T>(); a + b;", "fold_up_kernel.h", "funcs/pairs.h"
    ),
    f"{K}/cpu/spin_grad_kernel.cc": kernel(
        "spin_grad", "SpinGradKernel", "funcs::Twist<T>()(1);", "funcs/folding.h"
    ),
    f"{K}/cpu/lone_kernel.cc": kernel(
        "lone", "LoneKernel", "Fold(800); Lonely();", "funcs/traits.h", "funcs/pairs.h"
    ),
    f"{K}/cpu/waves_kernel.cc": f"""\
#include "{K}/funcs/folding.h"
#define DEFINE_KERNEL(name) \\
  template <typename T> void name##Kernel() {{ funcs::name##Functor<T>().Of(900); }}
DEFINE_KERNEL(Wave)
DEFINE_KERNEL(Ripple)
#define REGISTER(name, function) PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, function##Kernel) {{}}
REGISTER(wave, Wave)
REGISTER(ripple, Ripple)
""",
    f"{K}/cpu/blur_kernel.cc": f"""\
#include "{K}/funcs/define.h"
void BlurHelper() {{ Go(950); }}
DEFINE_BLUR(Blur)
PD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, BlurKernel, float) {{}}
""",
    f"{K}/cpu/ripple_grad_kernel.cc": kernel("ripple_grad", "RippleGradKernel", "Go(1000);"),
    f"{K}/cpu/determinant_kernel.cc": kernel("determinant", "DetKernel", "Go(1100);"),
    f"{K}/cpu/cumsum_kernel.cc": kernel("cumsum", "CumsumKernel", "Go(1200);"),
    f"{K}/cpu/multiply_kernel.cc": kernel("multiply", "MultiplyKernel", "Go(1250);"),
    f"{K}/cpu/assign_kernel.cc": kernel("assign", "AssignKernel", "Go(1300);"),
    f"{K}/cpu/step_with_rate_kernel.cc": kernel("step_with_rate", "StepKernel", "Go(1350);"),
    f"{K}/sparse/cpu/lone_kernel.cc": kernel("lone_coo_grad", "LoneCooGradKernel", "Go(1400);"),
    f"{K}/fusion/cpu/spun_pile_kernel.cc": kernel("spun_pile", "SpunPileKernel", "Go(1450);"),
    f"{K}/funcs/copy.h": "inline void CopyAll() { Go(1500); }\n",
    "paddle/phi/core/transform.cc": f'#include "{K}/funcs/copy.h"\nint Move = CopyAll(1550);',
    "paddle/phi/infermeta/unary.cc": """\
static void CheckSquare() { Go(1600); }
void DetInferMeta() { CheckSquare(); }
void StepInferMeta() { Go(1700); }
""",
    "paddle/phi/backends/xpu/xpu2_op_list.cc": """\
XPUOpMap& get_kl2_ops() {
  static XPUOpMap kernels{
      {"pile_v2_grad", XPUKernelSet({1800})},
      {"lone", XPUKernelSet({FLOAT32})},
  };
  return Filtered(kernels, 1850);
}
""",
    "paddle/fluid/operators/pile_op.cc": """\
void PileOp::InferShape() const { Go(1900); }
REGISTER_OPERATOR(pile_v2, ops::PileOp);
""",
    "paddle/fluid/operators/ops_signature/step_sig.cc": """\
KernelSignature StepMapping() { return KernelSignature("step_with_rate", {"X"}); }
PD_REGISTER_ARG_MAPPING_FN(step, phi::StepMapping);
""",
    "paddle/fluid/pir/dialect/operator/ir/manual_op.cc": "void FoldUpOp::Build() { Go(2000); }\n",
    "paddle/fluid/pir/dialect/operator/interface/infer_symbolic_shape/unary.cc": (
        "bool DetOpInferSymbolicShape() { return 2100; }\n"
    ),
    "paddle/fluid/primitive/composite/composite.h": """\
template <typename T> Tensor halved(const Tensor& x) { return det<T>(x, 2200); }
template <typename T> Tensor soften_decomp(const Tensor& x) { return halved<T>(x); }
template <typename T> Tensor blur_decomp(const Tensor& x) { return x * x; }
""",
    "paddle/fluid/pir/transforms/general/spun_pile_fuse_pass.cc": """\
class Pattern : public paddle::drr::DrrPatternBase {
  void Run() { Op(dialect::SpinOp::name()); Op("pd_op.pile"); Op("pd_op.spun_pile", 2300); }
};
""",
    "paddle/fluid/pir/transforms/general/dead_code_pass.cc": "void Erase() { LoneOp(2400); }\n",
    "python/paddle/__init__.py": "from .tensor.math import cumulative_trapezoid, lone\n",
    "python/paddle/tensor/math.py": '''\
from paddle import _C_ops


def _checked(x):
    return x or 2500


@decorated(
    2600
)
def lone(x):
    """Not this:
def wave(x): _C_ops.wave(x)
    """
    return _C_ops.lone(_checked(x))


def running_sum(x):
    return _C_ops.cumsum(x)


def looked_up(x):
    return getattr(_C_ops, 'pile')(x, 2650)


def cumulative_trapezoid(x):
    return x.running_sum(2700)
''',
    "python/paddle/decomposition/rules.py": "@register_decomp('pd_op.det')\ndef f(x):\n    2800\n",
    "python/paddle/base/executor.py": "LIMIT = 2900\n",
    "cmake/flags.cmake": "set(LEVEL 3000)\n",
    "test/legacy_test/test_lone_op.py": "SIZE = 3100\n",
    "README.md": "3200\n",
    ".gitignore": "generated_*\n",
}


class Checkout:
    def __init__(self, root, captured):
        self.root, self.captured = root, captured
        for name, text in FILES.items():
            self.write(name, text)
        self.git("init", "--initial-branch=develop")
        self.commit()

    def git(self, *arguments):
        who = ["-c", "user.name=optest", "-c", "user.email=optest@example.invalid"]
        subprocess.run(["git", *who, *arguments], cwd=self.root, check=True, capture_output=True)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--message=A change")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def edit(self, old, new=None):
        """In the one file that has this text. A number marks a place, and gets another value."""
        old, new = (old, new) if isinstance(old, str) else (f"{old}", "1")
        (name,) = [name for name, text in FILES.items() if old in self.marks(text, old)]
        self.write(name, (self.root / name).read_text().replace(old, new))

    @staticmethod
    def marks(text, old):
        return "".join(c if c.isdigit() else " " for c in text).split() if old.isdigit() else text

    def ask(self, *arguments):
        """The exit status, the output, and the notes."""
        status = main(["affected", "--source", str(self.root), *map(str, arguments)])
        return status, *(each.decode() for each in self.captured.readouterr())

    def chosen(self, *arguments):
        status, output, notes = self.ask(*(arguments or ["--since=develop"]))
        assert status == 0, notes
        return "everything" if "Every operator" in notes else " ".join(output.split())


@pytest.fixture
def checkout(tmp_path, capsysbinary):
    return Checkout(tmp_path / "my Paddle", capsysbinary)
