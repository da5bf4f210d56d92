# The symbolic shape rule takes the rank of each input for its number of elements.
# coalesce_tensor, symbolic check, pir path, float64, cpu: FusedOutput: inferred [4], but it is [8].
# Paddle infers its symbolic shapes.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_copies.py::TestCoalesceAligned::test[witness-symbolic-coalesced-size-counts-axes]

import os
import re
import tempfile
import numpy as np
import paddle

def formulas(value, part="shape"):
    """What Paddle infers. Python can read that only in the log of a comparison that has failed."""
    inferred, stderr = analysis.get_shape_or_data_for_var(value), os.dup(2)
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), 2)
        inferred.is_equal([0] * 99, [])
        os.dup2(stderr, 2)
        log.seek(0)
        return re.search(part + " actual:(.*)", log.read())[1]


def evaluated(text):
    """A symbol that is no size of an input gives NaN."""
    functions = {
        "Add": lambda *terms: sum(terms),
        "Mul": lambda *terms: np.prod(terms),
        "Div": lambda top, bottom: np.trunc(np.divide(top, bottom)),
        "Max": lambda *terms: np.max(terms),
        "Min": lambda *terms: np.min(terms),
        "Broadcast": lambda *terms: np.max(terms) if all(terms) else 0,
    }
    symbols = dict.fromkeys(re.findall(r"S\d+", text), np.nan) | sizes
    return np.array(eval(text, symbols | functions))

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input0 = paddle.static.data("Input0", [5], "float64")
    fused_output = paddle.utils.flatten(paddle._C_ops.coalesce_tensor([input0], paddle.pir.core.convert_np_dtype_to_dtype_("float64"), False, True, False, 1.5, True, 32, -1, [], []))[1]
    fetch = {"FusedOutput": fused_output}
analysis = paddle.base.libpaddle.pir.get_shape_constraint_ir_analysis(program)
sizes = {}  # the real size that each symbol stands for
print([formulas(each) for each in fetch.values()])
got, expected = evaluated(formulas(fused_output, "shape")), [8]
assert len(got) == len(expected) and all(np.isnan(got) | (got == expected)), f"got {got}, expected {expected}"
