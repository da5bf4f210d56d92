# The predictor returns other elements than those of a view that is not contiguous.
# set, output check, predictor path, float32, cpu: wrong out. It shows only in some runs, so a run
# that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_views.py::TestSet::test[witness-predictor-ignores-strides-of-view]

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
    x = paddle.static.data("x", [1], "float32")
    source = paddle.static.data("source", [4, 5], "float32")
    out = paddle._C_ops.set(x, source, [5, 4], [1, 5], 0)
    fetch = {"out": out}
feed = [each for each in [x, source] if not each.use_empty()]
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
    "x": np.array([1.0], "float32"),
    "source": np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5], "float32"), [4, 5]),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([
    1.0, 5.0, 3.5, 4.0, 2.0, 1.5, 8.0, 3.0, 4.0, 7.0, 4.5, 0.5, 3.0, 2.5, 1.0, 5.0, 0.5,
    6.0, 2.0, 1.5,
], "float32").reshape([5, 4])
np.testing.assert_allclose(results["out"].copy_to_cpu(), expected, rtol=1.4e-05, atol=2.9e-05)
