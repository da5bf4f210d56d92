# If two activations follow a concat of convolutions, the pass that fuses them into the
# convolutions raises an internal error, and the model does not load. Paddle 2 silently drops the
# first activation.
# These calls go wrong on the path onednn.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import os
import tempfile
import numpy as np
import paddle

def part_of_the_model(x, w, v):
    a = paddle._C_ops.conv2d(x, w, [1, 1], [0, 0], "EXPLICIT", [1, 1], 1, "NCHW")
    b = paddle._C_ops.conv2d(x, v, [1, 1], [0, 0], "EXPLICIT", [1, 1], 1, "NCHW")
    c = paddle._C_ops.concat([a, b], 1)
    d = paddle._C_ops.relu(c)
    e = paddle._C_ops.tanh(d)
    return e

x_values = np.random.default_rng(0).uniform(-1, 1, [1, 1, 2, 2]).astype("float32")
w_values = np.random.default_rng(1).uniform(-1, 1, [1, 1, 1, 1]).astype("float32")
v_values = np.random.default_rng(2).uniform(-1, 1, [1, 1, 1, 1]).astype("float32")

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 1, 2, 2], "float32")
    w = paddle.static.data("w", [1, 1, 1, 1], "float32")
    v = paddle.static.data("v", [1, 1, 1, 1], "float32")
    e_out = part_of_the_model(x, w, v)
    fetch = {"e.out": e_out}
feed = [each for each in [x, w, v] if not each.use_empty()]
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
inputs = {"x": x_values, "w": w_values, "v": v_values}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
