# With AVX-512, oneDNN misreads a transposed second operand of matmul if the shared size is 1.
# These calls go wrong on the path onednn, and not without onednn_placement_pass.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import os
import tempfile
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

def part_of_the_model(x, y):
    a = paddle._C_ops.matmul(x, y, False, True)
    return a

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 2, 1]).astype("float32")
y_values = np.random.default_rng(1).uniform(-1, 1, [2, 2, 1]).astype("float32")

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 2, 1], "float32")
    y = paddle.static.data("y", [2, 2, 1], "float32")
    a_out = part_of_the_model(x, y)
    fetch = {"a.out": a_out}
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
got = results["a.out"].copy_to_cpu()
expected = part_of_the_model(*map(paddle.to_tensor, [x_values, y_values])).numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=2.5e-05)
