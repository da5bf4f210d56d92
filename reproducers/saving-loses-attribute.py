# The saved model gives the result that the default of an attribute gives.
# fake_channel_wise_quantize_dequantize_abs_max, output check, predictor path, float32, cpu: wrong
# Out.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/quantization/test_fake_quantization.py::TestFakeChannelWiseQuantizeDequantizeAbsMax::test[witness-saving-loses-attribute]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 5], "float32")
    block = program.global_block()
    out = block.create_var(name="Out", dtype="float32")
    out_scale = block.create_var(name="OutScale", dtype="float32")
    block.append_op(
        type="fake_channel_wise_quantize_dequantize_abs_max", inputs={"X": [x]},
        outputs={"Out": [out], "OutScale": [out_scale]},
        attrs={"bit_length": 2, "quant_axis": 0, "round_type": 0},
    )
    fetch = {"Out": out, "OutScale": out_scale}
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
config.disable_mkldnn()
config.disable_glog_info()
predictor = paddle.inference.create_predictor(config)
inputs = {"X": np.array([[-0.5, 0.5, 0.25, 0.75, 1.0]], "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([[-0.0, 0.0, 0.0, 1.0, 1.0]], "float32")
np.testing.assert_allclose(results["Out"].copy_to_cpu(), expected, rtol=2.1e-05, atol=1.1e-05)
