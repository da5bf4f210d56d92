# With oneDNN, the predictor crashes on a convolution that leaky_relu follows, with or without a
# bias.
# api.conv_plus, output check, onednn path, float32, cpu: the process dies or hangs. The model has w
# and y as weights.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/fusion/test_after_convolution.py::TestConvPlus::test[witness-fused-leaky-relu-crashes]

import faulthandler
import os
import tempfile
import numpy as np
import paddle
import paddle.nn.functional as F

def and_also(result, between, two_users):
    """A result in between that has a second user must not be fused away."""
    return (result, between) if two_users else result

import scipy.special as special

ACTIVATIONS = {
    "none": (lambda x: x, lambda x: x),
    "relu": (F.relu, lambda x: np.maximum(x, 0)),
    "relu6": (F.relu6, lambda x: np.clip(x, 0, 6)),
    "abs": (paddle.abs, np.abs),
    "tanh": (paddle.tanh, np.tanh),
    "sigmoid": (F.sigmoid, special.expit),
    "swish": (F.swish, lambda x: x * special.expit(x)),
    "mish": (F.mish, lambda x: x * np.tanh(np.logaddexp(0, x))),
    "gelu": (F.gelu, lambda x: x * special.ndtr(x)),
    "gelu_tanh": (
        lambda x: F.gelu(x, approximate=True),
        lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))),
    ),
    "hardswish": (F.hardswish, lambda x: x * np.clip(x + 3, 0, 6) / 6),
    "hardsigmoid": (
        lambda x: F.hardsigmoid(x, 0.25, 0.375),
        lambda x: np.clip(x / 4 + 0.375, 0, 1),
    ),
    "leaky_relu": (lambda x: F.leaky_relu(x, 0.25), lambda x: np.where(x > 0, x, x / 4)),
    "clip": (lambda x: paddle.clip(x, -0.5, 0.75), lambda x: np.clip(x, -0.5, 0.75)),
}

IN_PADDLE = {name: pair[0] for name, pair in ACTIVATIONS.items()}

def conv_plus(x, w, y, activation="none", y_first=False, two_users=False, **attrs):
    between = (F.conv2d if x.ndim == 4 else F.conv3d)(x, w, **attrs)
    total = y + between if y_first else between + y
    return and_also(IN_PADDLE[activation](total), between, two_users)

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 1, 1, 1], "float32")
    w = paddle.static.create_parameter([1, 1, 1, 1], "float32", "w", default_initializer=paddle.nn.initializer.Constant())
    y = paddle.static.create_parameter([1, 1, 1, 1], "float32", "y", default_initializer=paddle.nn.initializer.Constant())
    out = conv_plus(x=x, w=w, y=y, activation="leaky_relu")
    fetch = {"Out": out}
paddle.static.global_scope().var("w").get_tensor().set(np.array([[[[4.0]]]], "float32"), paddle.CPUPlace())
paddle.static.global_scope().var("y").get_tensor().set(np.array([[[[3.0]]]], "float32"), paddle.CPUPlace())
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
inputs = {"x": np.array([[[[1.0]]], [[[2.0]]]], "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
print(results["Out"].copy_to_cpu())
