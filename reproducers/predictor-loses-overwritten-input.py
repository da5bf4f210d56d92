# If assign overwrites an input of a model, the predictor lists that input, but raises when it is
# fed.
# api.assign, output check, predictor path, float64, cpu: raised RuntimeError: (PreconditionNotMet)
# The variable named output is not found in the scope of the executor. ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_copies.py::TestPublicAssignToATensor::test[witness-predictor-loses-overwritten-input]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1], "float64")
    output = paddle.static.data("output", [1], "float64")
    output_new = paddle.utils.flatten(paddle.assign(x=x, output=output))[0]
    fetch = {"output": output_new}
feed = [each for each in [x, output] if not each.use_empty()]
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
inputs = {"x": np.array([1.0]), "output": np.array([2.0])}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
print(results["output"].copy_to_cpu())
