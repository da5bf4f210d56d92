# The oneDNN kernel does not count a negative axis from the end. The later parts have wrong values,
# or the process dies. paddle.split hides this.
# split, output check, onednn path, float32, cpu: wrong Out1 and Out2. It shows only in some runs,
# so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_split.py::TestSplit::test[witness-onednn-split-with-negative-axis]

import os
import tempfile
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.seed(3407767863)
paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [6, 1], "float32")
        results = paddle.utils.flatten(paddle._C_ops.split(x, [1, 3, 2], -2))
        out0, out1, out2 = results[0], results[1], results[2]
        fetch = {"Out0": out0, "Out1": out1, "Out2": out2}
    feed = [each for each in [x] if not each.use_empty()]
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model(model, feed, [*fetch.values()], executor, program=program)
paddle.disable_static()
config = paddle.inference.Config()
config.set_prog_file(model + ".json")
if os.path.exists(model + ".pdiparams"):
    config.set_params_file(model + ".pdiparams")
config.enable_onednn()
config.enable_new_ir()
config.enable_new_executor()
config.disable_glog_info()
predictor = paddle.inference.create_predictor(config)
paddle.seed(3407767863)
inputs = {"X": np.array([[-1.0], [2.0], [-4.0], [3.0], [-0.5], [5.0]], "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([[2.0], [-4.0], [3.0]], "float32")
np.testing.assert_allclose(results["Out1"].copy_to_cpu(), expected, rtol=1.8e-05, atol=1.5e-05)
expected = np.array([[-0.5], [5.0]], "float32")
np.testing.assert_allclose(results["Out2"].copy_to_cpu(), expected, rtol=1.2e-05, atol=4.2e-06)
