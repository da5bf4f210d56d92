# If the number of rows is unknown, the function refuses its own default padding_idx.
# api.embedding, output check, predictor path, float64, cpu: raised ValueError: padding_idx must be
# within [--1, -1). The program declares some sizes as -1.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_embedding.py::TestEmbeddingScaledByFrequency::test[witness-embedding-needs-known-rows]

import os
import tempfile
import numpy as np
import paddle

folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [2, 3], "int64")
    weight = paddle.static.data("weight", [-1, 1], "float64")
    out = paddle.nn.functional.embedding(x=x, weight=weight, scale_grad_by_freq=True)
    fetch = {"Out": out}
feed = [each for each in [x, weight] if not each.use_empty()]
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
    "x": np.array([[3, 0, 3], [11, 5, 3]]),
    "weight": np.array([
        -0.2064995095459154, 0.5186494193639747, -0.9704371142001356, -0.4720740082830441,
        0.15199369327905773, -0.005439804415022419, -0.20919174166836244, -0.24080899089977262,
        -1.145883987108869, 0.5816662453093675, -1.797985321875989, 0.47553260528567204,
        -1.1476878564827548,
    ]).reshape([13, 1]),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()  # another batch size comes first
inputs = {
    "x": np.array([[3, 0, 3], [11, 5, 3]]),
    "weight": np.array([
        -0.2064995095459154, 0.5186494193639747, -0.9704371142001356, -0.4720740082830441,
        0.15199369327905773, -0.005439804415022419, -0.20919174166836244, -0.24080899089977262,
        -1.145883987108869, 0.5816662453093675, -1.797985321875989, 0.47553260528567204,
    ]).reshape([12, 1]),
}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
print(results["Out"].copy_to_cpu())
