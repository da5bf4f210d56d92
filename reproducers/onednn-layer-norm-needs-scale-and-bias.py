# The oneDNN kernel ignores the scale if there is no bias, and the bias if there is no scale.
# layer_norm, output check, onednn path, float32, cpu: wrong Y.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestLayerNorm::test[witness-onednn-layer-norm-needs-scale-and-bias]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 1, 2], "float32")
    scale = paddle.static.data("Scale", [2], "float32")
    y = paddle.nn.functional.layer_norm(x, [2], epsilon=0.0009765625, weight=scale)
    fetch = {"Y": y}
feed = [each for each in [x, scale] if not each.use_empty()]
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
inputs = {"X": np.array([[[1.0, 2.0]]], "float32"), "Scale": np.array([4.0, 3.0], "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([[[-3.9922104, 2.9941578]]], "float32")
np.testing.assert_allclose(results["Y"].copy_to_cpu(), expected, rtol=1.8e-05, atol=6.3e-06)
