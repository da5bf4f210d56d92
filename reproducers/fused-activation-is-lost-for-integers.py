# elementwise_act_onednn_fuse_pass fuses abs into a product of integers, and the abs is then not
# applied.
# api.lcm, output check, onednn path, int64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_whole_quotients.py::TestLcm::test[witness-fused-activation-is-lost-for-integers]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 1], "int64")
    y = paddle.static.data("y", [], "int64")
    out = paddle.lcm(x=x, y=y)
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
inputs = {"x": np.array([[2]]), "y": np.array(-4)}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
expected = np.array([[4]])
np.testing.assert_array_equal(results["Out"].copy_to_cpu(), expected)
