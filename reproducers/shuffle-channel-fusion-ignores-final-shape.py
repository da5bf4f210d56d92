# shuffle_channel_detect_pass returns the input's shape, and not that of the last reshape.
# api.shuffle_channels, output check, onednn path, float32, cpu: Out: shape is [2, 12, 5, 3],
# expected [1, 12, 5, 6].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/fusion/test_other_pairs.py::TestShuffleChannels::test[witness-shuffle-channel-fusion-ignores-final-shape]

import os
import tempfile
import numpy as np
import paddle

def shuffle_channels(x, split, perm, shape):
    return x.reshape(split).transpose(perm).reshape(shape)

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 12, 5, 3], "float32")
    out = shuffle_channels(x=x, split=[-1, 3, 4, 5, 6], perm=[0, 2, 1, 3, 4], shape=[-1, 12, 5, 6])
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
inputs = {
    "x": np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5], "float32"), [2, 12, 5, 3]),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
got, expected = results["Out"].copy_to_cpu().shape, (1, 12, 5, 6)
assert got == expected, f"got {got}, expected {expected}"
