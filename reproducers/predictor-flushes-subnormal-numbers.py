# The predictor turns a subnormal result into 0, so the next number after 0 is 0.
# nextafter, output check, predictor path, float64, cpu: wrong out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_binary_functions.py::TestNextafter::test[witness-predictor-flushes-subnormal-numbers]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1], "float64")
    y = paddle.static.data("y", [1], "float64")
    block = program.global_block()
    out = block.create_var(name="out", dtype="float64")
    block.append_op(
        type="nextafter", inputs={"x": [x], "y": [y]}, outputs={"out": [out]}, attrs={},
    )
    fetch = {"out": out}
feed = [x, y]
for each in program.list_vars():  # the file needs a dtype for each
    each.desc.set_dtype(each.desc.dtype())
executor = paddle.static.Executor(paddle.CPUPlace())
paddle.static.save_inference_model(model, feed, [*fetch.values()], executor, program=program)
paddle.disable_static()
config = paddle.inference.Config()
config.set_prog_file(model + ".pdmodel")
if os.path.exists(model + ".pdiparams"):
    config.set_params_file(model + ".pdiparams")
config.disable_mkldnn()
config.disable_glog_info()
predictor = paddle.inference.create_predictor(config)
inputs = {"x": np.array([0.0]), "y": np.array([1.0])}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([5e-324])
np.testing.assert_allclose(results["out"].copy_to_cpu(), expected, rtol=0, atol=0)
