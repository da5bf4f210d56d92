# The oneDNN kernel picks other pixels than Paddle's own.
# nearest_interp_v2, output check, onednn path, float32, cpu: wrong Out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestNearest::test[witness-onednn-nearest-picks-other-pixels]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 1, 1, 3], "float32")
    block = program.global_block()
    out = block.create_var(name="Out", dtype="float32")
    block.append_op(
        type="nearest_interp_v2", inputs={"X": [x]}, outputs={"Out": [out]},
        attrs={
            "interp_method": "nearest", "out_h": 8, "out_w": 4, "align_corners": False,
            "align_mode": 1,
        },
    )
    fetch = {"Out": out}
feed = [x]
for each in program.list_vars():  # the file needs a dtype for each
    each.desc.set_dtype(each.desc.dtype())
executor = paddle.static.Executor(paddle.CPUPlace())
paddle.static.save_inference_model(model, feed, [*fetch.values()], executor, program=program)
paddle.disable_static()
config = paddle.inference.Config()
config.set_prog_file(model + ".pdmodel")
if os.path.exists(model + ".pdiparams"):
    config.set_params_file(model + ".pdiparams")
config.enable_mkldnn()
config.disable_glog_info()
predictor = paddle.inference.create_predictor(config)
inputs = {"X": np.array([[[[1.0, 2.0, 4.0]]]], "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.resize(np.array([1.0, 1.0, 2.0, 4.0], "float32"), [1, 1, 8, 4])
np.testing.assert_allclose(results["Out"].copy_to_cpu(), expected, rtol=1.3e-05, atol=7.4e-06)
