# Saving the model drops a write to part of a tensor, so the predictor gives other values.
# api.multi_label_margin_loss, output check, predictor path, float32, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestMultiLabelMarginLoss::test[witness-saving-drops-in-place-write]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("input", [1, 1], "float32")
    label = paddle.static.data("label", [1, 1], "int64")
    out = paddle.nn.functional.multi_label_margin_loss(input=input, label=label)
    fetch = {"Out": out}
feed = [each for each in [input, label] if not each.use_empty()]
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
inputs = {"input": np.array([[1.0]], "float32"), "label": np.array([[0]])}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array(0.0, "float32")
np.testing.assert_allclose(results["Out"].copy_to_cpu(), expected, rtol=0, atol=0)
