# With oneDNN, a convolution reads its filter as if it were contiguous. If the filter is the
# result of another convolution, as in a dynamic one, the result is silently wrong.
# These calls go wrong on the path onednn, and not without onednn_placement_pass.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import os
import tempfile
import numpy as np
import paddle

def part_of_the_model(x, w, y):
    a = paddle._C_ops.conv2d(x, w, [1, 1], [0, 0], "EXPLICIT", [1, 1], 1, "NCHW")
    b = paddle._C_ops.conv2d(y, a, [1, 1], [0, 0], "EXPLICIT", [1, 1], 1, "NCHW")
    return b

x_values = np.random.default_rng(0).uniform(-1, 1, [1, 3, 3, 3]).astype("float32")
w_values = np.random.default_rng(1).uniform(-1, 1, [2, 3, 2, 2]).astype("float32")
y_values = np.random.default_rng(2).uniform(-1, 1, [1, 2, 2, 2]).astype("float32")

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 3, 3, 3], "float32")
    w = paddle.static.data("w", [2, 3, 2, 2], "float32")
    y = paddle.static.data("y", [1, 2, 2, 2], "float32")
    b_out = part_of_the_model(x, w, y)
    fetch = {"b.out": b_out}
feed = [each for each in [x, w, y] if not each.use_empty()]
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
inputs = {"x": x_values, "w": w_values, "y": y_values}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
got = results["b.out"].copy_to_cpu()
expected = part_of_the_model(*map(paddle.to_tensor, [x_values, w_values, y_values])).numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=0.00019)
