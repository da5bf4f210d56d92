# The pass takes any vector that is added to a convolution for the bias of the channels, although it
# broadcasts along another axis.
# api.conv_transposed_plus, output check, onednn path, float32, cpu: wrong Out. The model has w and
# y as weights.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/fusion/test_after_convolution.py::TestConvTransposedPlus::test[witness-conv-bias-fusion-takes-any-vector]

import os
import tempfile
import numpy as np
import paddle
import paddle.nn.functional as F

def conv_transposed_plus(x, w, y, **attrs):
    return F.conv2d_transpose(x, w, **attrs) + y

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 3, 2, 2], "float32")
    w = paddle.static.create_parameter([3, 4, 3, 3], "float32", "w", default_initializer=paddle.nn.initializer.Constant())
    y = paddle.static.create_parameter([4], "float32", "y", default_initializer=paddle.nn.initializer.Constant())
    out = conv_transposed_plus(x=x, w=w, y=y)
    fetch = {"Out": out}
paddle.static.global_scope().var("w").get_tensor().set(np.resize(np.array([4.5, 1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0], "float32"), [3, 4, 3, 3]), paddle.CPUPlace())
paddle.static.global_scope().var("y").get_tensor().set(np.array([3.0, 0.5, 5.0, 1.5], "float32"), paddle.CPUPlace())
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
inputs = {
    "x": np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0], "float32").reshape([1, 3, 2, 2]),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([
    14.25, 68.75, 78.75, 60.5, 56.5, 180.5, 170.75, 142.5, 65.0, 180.25, 118.25, 109.5,
    44.75, 93.5, 74.25, 42.0, 18.0, 68.75, 50.75, 46.5, 56.25, 181.5, 152.0, 126.5, 68.5,
    194.5, 185.0, 117.0, 31.75, 126.25, 122.25, 45.5, 24.5, 77.75, 67.5, 25.5, 48.25,
    165.25, 166.25, 72.5, 47.0, 139.25, 186.0, 102.0, 29.25, 117.25, 118.75, 69.0, 23.25,
    74.25, 85.25, 68.0, 49.0, 166.25, 208.0, 150.0, 34.25, 113.75, 169.75, 134.5, 17.0,
    69.75, 77.0, 76.0,
], "float32").reshape([1, 4, 4, 4])
np.testing.assert_allclose(results["Out"].copy_to_cpu(), expected, rtol=1.4e-05, atol=0.00074)
