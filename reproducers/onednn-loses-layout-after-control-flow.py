# With oneDNN, the result of a branch or a loop whose body ran on oneDNN is not converted back. A
# later operator raises an internal error, crashes, or reads the elements in a wrong order.
# These calls go wrong on the path onednn, and not without onednn_placement_pass.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import os
import tempfile
import numpy as np
import paddle

def part_of_the_model(x, c):
    a = paddle.static.nn.cond(c, lambda: paddle._C_ops.tanh(x), lambda: paddle.assign(x))
    b = paddle._C_ops.sin(a)
    d = paddle._C_ops.transpose(b, [0, 3, 1, 2])
    return d

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 3, 4, 2]).astype("float32")
c_values = np.array([True])

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 3, 4, 2], "float32")
    c = paddle.static.data("c", [1], "bool")
    d_out = part_of_the_model(x=x, c=c)
    fetch = {"d.out": d_out}
feed = [each for each in [x, c] if not each.use_empty()]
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
inputs = {"x": x_values, "c": c_values}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
