# The pass that fuses a squeeze into the transpose after it changes the shape of that input
# itself. Every other operator that reads the input then sees the squeezed shape.
# These calls go wrong on the path onednn, and not without squeeze_transpose_onednn_fuse_pass.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import os
import tempfile
import numpy as np
import paddle

def part_of_the_model(x):
    a = paddle._C_ops.tanh(x)
    b = paddle._C_ops.squeeze(a, [1])
    c = paddle._C_ops.transpose(b, [1, 0])
    d = paddle._C_ops.relu(a)
    return c, d

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 1, 3]).astype("float32")

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [2, 1, 3], "float32")
        results = paddle.utils.flatten(part_of_the_model(x))
        c_out, d_out = results[0], results[1]
        fetch = {"c.out": c_out, "d.out": d_out}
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
inputs = {"x": x_values}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
got = results["d.out"].copy_to_cpu()
expected = part_of_the_model(*map(paddle.to_tensor, [x_values]))[1].numpy()
assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
