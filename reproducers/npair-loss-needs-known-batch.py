# It repeats the labels by the declared batch size, and raises if that is unknown.
# api.npair_loss, output check, predictor path, float32, cpu: raised ValueError:
# InvalidArgumentError: All elements of the input 'repeat_times' for tile op must be positive ...
# The program declares some sizes as -1.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_margin_losses.py::TestNpairLoss::test[witness-npair-loss-needs-known-batch]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    anchor = paddle.static.data("anchor", [-1, 1], "float32")
    positive = paddle.static.data("positive", [-1, 1], "float32")
    labels = paddle.static.data("labels", [-1], "int64")
    out = paddle.nn.functional.npair_loss(anchor=anchor, positive=positive, labels=labels)
    fetch = {"Out": out}
feed = [each for each in [anchor, positive, labels] if not each.use_empty()]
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
    "anchor": np.array([[-1.612966], [0.5235728]], "float32"),
    "positive": np.array([[0.757688], [0.5380911]], "float32"), "labels": np.array([2, 1]),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()  # another batch size comes first
inputs = {
    "anchor": np.array([[1.0]], "float32"), "positive": np.array([[2.0]], "float32"),
    "labels": np.array([2]),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
print(results["Out"].copy_to_cpu())
