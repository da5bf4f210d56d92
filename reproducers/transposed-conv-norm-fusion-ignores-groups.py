# The pass that folds batch norm into a transposed convolution ignores the groups, and raises.
# api.conv_norm, output check, onednn path, float32, cpu: raised ValueError: (InvalidArgument)
# Broadcast dimension mismatch. Operands could not be broadcast together with the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/fusion/test_after_convolution.py::TestConvNorm::test[witness-transposed-conv-norm-fusion-ignores-groups]

import os
import tempfile
import numpy as np
import paddle
import paddle.nn.functional as F

def conv_norm(x, w, mean, variance, gamma, beta, y=None, transposed=False, epsilon=2**-16, **attrs):
    between = (F.conv2d_transpose if transposed else F.conv2d)(x, w, **attrs)
    between = between if y is None else between + y
    layout = attrs.get("data_format", "NCHW")
    return F.batch_norm(between, mean, variance, gamma, beta, epsilon=epsilon, data_format=layout)

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 2, 2, 2], "float32")
    w = paddle.static.data("w", [2, 2, 1, 1], "float32")
    mean = paddle.static.data("mean", [4], "float32")
    variance = paddle.static.data("variance", [4], "float32")
    gamma = paddle.static.data("gamma", [4], "float32")
    beta = paddle.static.data("beta", [4], "float32")
    out = conv_norm(x=x, w=w, mean=mean, variance=variance, gamma=gamma, beta=beta, transposed=True, groups=2)
    fetch = {"Out": out}
feed = [each for each in [x, w, mean, variance, gamma, beta] if not each.use_empty()]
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
    "x": np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0], "float32").reshape([1, 2, 2, 2]),
    "w": np.array([[[[2.5]], [[6.0]]], [[[3.5]], [[8.0]]]], "float32"),
    "mean": np.array([4.5, 1.0, 2.0, 4.0], "float32"),
    "variance": np.array([0.6, 0.9, 0.7, 0.75], "float32"),
    "gamma": np.array([7.0, 2.5, 6.0, 3.5], "float32"),
    "beta": np.array([8.0, 4.5, 1.0, 2.0], "float32"),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
print(results["Out"].copy_to_cpu())
