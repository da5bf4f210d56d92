# The pass that fuses an unsqueeze into the operator before it takes the axes for places in the
# result. If they do not ascend, the result has another shape, or the model raises.
# These calls go wrong on the path onednn, and not without operator_unsqueeze_onednn_fuse_pass.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import os
import tempfile
import numpy as np
import paddle

def part_of_the_model(x):
    a = paddle._C_ops.transpose(x, [1, 0])
    b = paddle._C_ops.unsqueeze(a, [2, 1])
    return b

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 3]).astype("float32")

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 3], "float32")
    b_out = part_of_the_model(x)
    fetch = {"b.out": b_out}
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
got = results["b.out"].copy_to_cpu()
expected = part_of_the_model(*map(paddle.to_tensor, [x_values])).numpy()
assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
