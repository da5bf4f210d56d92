# inplace_pass lets an operator overwrite the result of a oneDNN kernel that a later operator still
# reads.
# api.frexp, output check, onednn path, float32, cpu: wrong Out and Out1.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_exponentials.py::TestFrexp::test[witness-inplace-pass-overwrites-onednn-result]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [], "float32")
    results = paddle.utils.flatten(paddle.frexp(x=x))
    out, out1 = results[0], results[1]
    fetch = {"Out": out, "Out1": out1}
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
inputs = {"x": np.array(0.3, "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array(0.6, "float32")
np.testing.assert_allclose(results["Out"].copy_to_cpu(), expected, rtol=2.1e-05, atol=0)
expected = np.array(-1.0, "float32")
np.testing.assert_allclose(results["Out1"].copy_to_cpu(), expected, rtol=1.3e-05, atol=0)
