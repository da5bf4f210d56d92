# matmul_reshape_add_fuse_pass returns the product's shape, and not that of the reshape.
# api.flat_matmul_plus, output check, onednn path, float32, cpu: Out: shape is [4, 4], expected [1,
# 4, 4].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/fusion/test_around_matmul.py::TestFlatMatmulPlus::test[witness-matmul-reshape-add-fusion-stays-flat]

import os
import tempfile
import numpy as np
import paddle

def flat_matmul_plus(x, w, y):
    return paddle.matmul(x.reshape([-1, 6]), w.reshape([6, 4])).reshape([-1, 4, 4]) + y

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 12], "float32")
    w = paddle.static.data("w", [3, 8], "float32")
    y = paddle.static.data("y", [4], "float32")
    out = flat_matmul_plus(x=x, w=w, y=y)
    fetch = {"Out": out}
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
inputs = {
    "x": np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5], "float32"), [2, 12]),
    "w": np.resize(np.array([8.0, 4.5, 1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5], "float32"), [3, 8]),
    "y": np.array([6.0, 3.5, 8.0, 4.5], "float32"),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
got, expected = results["Out"].copy_to_cpu().shape, (1, 4, 4)
assert got == expected, f"got {got}, expected {expected}"
