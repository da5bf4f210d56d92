# An unknown size, -1, is checked as if it were real, and refused.
# api.nll_loss, meta check, pir path, float64, cpu: raised ValueError: (InvalidArgument) Input(X)
# tensor shape should match to Input(Label) tensor shape. [Hint: ... The program declares some sizes
# as -1.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_cross_entropy.py::TestNllLossFunction::test[witness-unknown-size-checked-as-known]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("input", [-1, 1, 1, 1], "float64")
    label = paddle.static.data("label", [1, 1, 1], "int64")
    out = paddle.nn.functional.nll_loss(input=input, label=label)
    fetch = {"Out": out}
feed = {"input": np.array([[[[1.0]]]]), "label": np.array([[[0]]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
