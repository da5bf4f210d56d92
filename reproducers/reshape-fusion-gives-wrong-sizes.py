# After operator_reshape_onednn_fuse_pass, the product gets sizes that do not fit.
# api.tensordot, output check, onednn path, float32, cpu: raised ValueError: InvalidArgumentError:
# In operator matmul, the [0] dimension of Input(X) must be equal to the [0] ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_contractions.py::TestTensordot::test[witness-reshape-fusion-gives-wrong-sizes]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2], "float32")
    y = paddle.static.data("y", [1], "float32")
    out = paddle.tensordot(x=x, y=y, axes=0)
    fetch = {"Out": out}
feed = [each for each in [x, y] if not each.use_empty()]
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
inputs = {"x": np.array([1.0, 2.0], "float32"), "y": np.array([4.0], "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
print(results["Out"].copy_to_cpu())
