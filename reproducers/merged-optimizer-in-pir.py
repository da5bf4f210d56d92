# In PIR the outputs are not tied to the inputs that they update. A step returns garbage, raises or
# crashes.
# merged_momentum, output check, pir path, float64, cpu: raised ValueError: InvalidArgumentError:
# Input(Param) and Output(ParamOut) must be the same Tensors. [Hint: Expected ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_sgd.py::TestMergedMomentum::test[witness-merged-optimizer-in-pir]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    param0 = paddle.static.data("Param0", [], "float64")
    grad0 = paddle.static.data("Grad0", [], "float64")
    learning_rate0 = paddle.static.data("LearningRate0", [1], "float64")
    velocity0 = paddle.static.data("Velocity0", [], "float64")
    param0_new = paddle.utils.flatten(paddle._C_ops.merged_momentum_([param0], [grad0], [velocity0], [learning_rate0], None, 0.75, False, [], [], False, 1.0))[0]
    fetch = {"Param0": param0_new}
feed = {
    "Param0": np.array(1.0), "Grad0": np.array(2.0), "LearningRate0": np.array([0.125]),
    "Velocity0": np.array(4.0),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Param0"]))
