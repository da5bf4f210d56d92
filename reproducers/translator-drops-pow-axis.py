# Translation drops the axis attribute, which it keeps for add, subtract, multiply and divide.
# elementwise_pow, output check, translated path, float64, cpu: wrong Out, against legacy.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_arithmetic.py::TestPow::test[witness-translator-drops-pow-axis]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [2, 2, 2], "float64")
    y = paddle.static.data("Y", [2], "float64")
    block = program.global_block()
    out = block.create_var(name="Out", dtype="float64")
    block.append_op(
        type="elementwise_pow", inputs={"X": [x], "Y": [y]}, outputs={"Out": [out]},
        attrs={"axis": 1},
    )
    fetch = {"Out": out}
paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
feed = {
    "X": np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0]).reshape([2, 2, 2]),
    "Y": np.array([2.5, 6.0]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def for_comparison():
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [2, 2, 2], "float64")
        y = paddle.static.data("Y", [2], "float64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="elementwise_pow", inputs={"X": [x], "Y": [y]}, outputs={"Out": [out]},
            attrs={"axis": 1},
        )
        fetch = {"Out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "X": np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0]).reshape([2, 2, 2]),
        "Y": np.array([2.5, 6.0]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return {"Out": np.array(results["Out"])}

other = for_comparison()  # legacy
expected = other["Out"]
np.testing.assert_allclose(np.array(results["Out"]), expected, rtol=0, atol=0)
