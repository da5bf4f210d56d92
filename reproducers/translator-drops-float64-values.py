# The translator does not know fp64_values, which the legacy executor reads.
# assign_value, output check, translated path, float64, cpu: raised RuntimeError: Error occured at:
# /paddle/paddle/fluid/ir_adaptor/translator/op_translator.cc:918 : Op ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_full.py::TestAssignValue::test[witness-translator-drops-float64-values]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    block = program.global_block()
    out = block.create_var(name="Out", dtype="float64")
    block.append_op(
        type="assign_value", inputs={}, outputs={"Out": [out]},
        attrs={"dtype": 6, "shape": [2, 2], "fp64_values": [0.1, -2.7, 1e-30, 3e+30]},
    )
    fetch = {"Out": out}
paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
feed = {}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
