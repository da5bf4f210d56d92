# When the first operand has fewer elements, oneDNN swaps the two, and divides the wrong way.
# fused_elementwise_div, output check, onednn path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_fused_arithmetic.py::TestFusedDivide::test[witness-onednn-divide-swaps-operands]

import contextlib
import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1], "float32")
        y = paddle.static.data("Y", [2], "float32")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float32")
        block.append_op(
            type="fused_elementwise_div", inputs={"X": [x], "Y": [y]}, outputs={"Out": [out]},
            attrs={},
        )
        fetch = {"Out": out}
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
config.enable_onednn()
config.enable_new_ir()
config.enable_new_executor()
config.disable_glog_info()
predictor = paddle.inference.create_predictor(config)
inputs = {"X": np.array([[1.0]], "float32"), "Y": np.array([2.0, 4.0], "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([[0.5, 0.25]], "float32")
np.testing.assert_allclose(results["Out"].copy_to_cpu(), expected, rtol=1.6e-05, atol=1.1e-06)
