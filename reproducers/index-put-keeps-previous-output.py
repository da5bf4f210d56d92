# In a predictor's second call, the elements that are not indexed are not those of the input.
# index_put, output check, predictor path, float32, cpu: wrong out. The program declares some sizes
# as -1. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestIndexPut::test[witness-index-put-keeps-previous-output]

import os
import tempfile
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [-1, 3], "float32")
    indices0 = paddle.static.data("indices0", [2], "int64")
    value = paddle.static.data("value", [2, 3], "float32")
    out = paddle.index_put(x, [indices0], value)
    fetch = {"out": out}
feed = [each for each in [x, indices0, value] if not each.use_empty()]
executor = paddle.static.Executor(paddle.CPUPlace())
paddle.static.save_inference_model(model, feed, [*fetch.values()], executor, program=program)
paddle.disable_static()
config = paddle.inference.Config()
config.set_prog_file(model + ".json")
if os.path.exists(model + ".pdiparams"):
    config.set_params_file(model + ".pdiparams")
config.disable_onednn()
config.enable_new_ir()
config.enable_new_executor()
config.disable_glog_info()
predictor = paddle.inference.create_predictor(config)
inputs = {
    "x": np.array([
        0.12573022, -0.13210486, 0.64042264, 0.104900114, -0.5356694, 0.36159506, 1.304,
        0.94708097, -0.70373523, -1.2654215, -0.62327445, 0.04132598, -2.3250308, -0.21879166,
        -1.245911,
    ], "float32").reshape([5, 3]),
    "indices0": np.array([4, 3]),
    "value": np.array([-0.31630015, 0.41163054, 1.0425134, -0.12853466, 1.3664634, -0.6651947], "float32").reshape([2, 3]),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()  # another batch size comes first
inputs = {
    "x": np.array([
        0.3089139, 0.93527824, 0.737963, -0.89816576, -0.49738878, 0.35008687, -1.0405319,
        0.86112654, 0.8339995, -0.5916629, -0.6978698, 0.058723867,
    ], "float32").reshape([4, 3]),
    "indices0": np.array([3, 1]),
    "value": np.array([-0.51972973, 0.13100657, 1.3321966, 0.087285645, -0.77823436, -0.15884669], "float32").reshape([2, 3]),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([
    0.3089139, 0.93527824, 0.737963, 0.087285645, -0.77823436, -0.15884669, -1.0405319,
    0.86112654, 0.8339995, -0.51972973, 0.13100657, 1.3321966,
], "float32").reshape([4, 3])
np.testing.assert_allclose(results["out"].copy_to_cpu(), expected, rtol=1.6e-05, atol=5.8e-06)
