# self_attention_fuse_pass fuses a function that differs from attention in an axis or a permutation.
# The pass needs AVX-512.
# api.self_attention, output check, onednn path, float32, cpu: wrong Out. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/fusion/test_around_matmul.py::TestSelfAttention::test[witness-self-attention-fusion-ignores-axes]

import os
import tempfile
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB
import paddle.nn.functional as F

def self_attention(x, order=(0, 1, 2), axis=-1):
    parts = x.transpose([2, 0, 3, 1, 4])
    query, key, value = parts[order[0]], parts[order[1]], parts[order[2]]
    weights = F.softmax(paddle.matmul(query, key.transpose([0, 1, 3, 2])), axis)
    return paddle.matmul(weights, value).transpose([0, 2, 1, 3])

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 2, 3, 1, 1], "float32")
    out = self_attention(x=x, axis=2)
    fetch = {"Out": out}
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
inputs = {"x": np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0], "float32").reshape([1, 2, 3, 1, 1])}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([[[[1.416652]], [[7.5833483]]]], "float32")
np.testing.assert_allclose(results["Out"].copy_to_cpu(), expected, rtol=1.3e-05, atol=1.1e-05)
