# The passes of oneDNN fuse a transpose with a squeeze before it, or with a reshape or an
# unsqueeze after it. The fused operator declares the shape of a plain transpose, so a later
# operator that takes a list of tensors keeps the model from loading.
# These calls go wrong on the path onednn, and not without squeeze_transpose_onednn_fuse_pass.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import os
import tempfile
import numpy as np
import paddle

def part_of_the_model(x, y):
    a = paddle._C_ops.squeeze(x, [1])
    b = paddle._C_ops.transpose(a, [1, 0])
    c = paddle._C_ops.add_n([b, y])
    return c

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 1, 3]).astype("float32")
y_values = np.random.default_rng(1).uniform(-1, 1, [3, 2]).astype("float32")

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 1, 3], "float32")
    y = paddle.static.data("y", [3, 2], "float32")
    c_out = part_of_the_model(x, y)
    fetch = {"c.out": c_out}
feed = [each for each in [x, y] if not each.use_empty()]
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
inputs = {"x": x_values, "y": y_values}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
