# The passes of oneDNN fuse a matmul with the transpose, the reshape and the addition after it, as
# at the end of attention. The summand is then added to the product before that is transposed, and
# a small one is read beyond its end.
# These calls go wrong on the path onednn, and not without matmul_transpose_reshape_fuse_pass.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import os
import tempfile
import numpy as np
import paddle

def part_of_the_model(x, y, z):
    a = paddle._C_ops.matmul(x, y, False, False)
    b = paddle._C_ops.transpose(a, [0, 2, 1, 3])
    c = paddle._C_ops.reshape(b, [0, 0, 4])
    d = paddle._C_ops.add(c, z)
    return d

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 2, 3, 2]).astype("float32")
y_values = np.random.default_rng(1).uniform(-1, 1, [2, 2, 2, 2]).astype("float32")
z_values = np.random.default_rng(2).uniform(-1, 1, [2, 3, 4]).astype("float32")

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 2, 3, 2], "float32")
    y = paddle.static.data("y", [2, 2, 2, 2], "float32")
    z = paddle.static.data("z", [2, 3, 4], "float32")
    d_out = part_of_the_model(x, y, z)
    fetch = {"d.out": d_out}
feed = [each for each in [x, y, z] if not each.use_empty()]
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
inputs = {"x": x_values, "y": y_values, "z": z_values}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
got = results["d.out"].copy_to_cpu()
expected = part_of_the_model(*map(paddle.to_tensor, [x_values, y_values, z_values])).numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=7.6e-05)
