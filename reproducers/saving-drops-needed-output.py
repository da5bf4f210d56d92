# The legacy format leaves out a second output, without which the operator raises.
# nanmedian, output check, predictor path, float32, cpu: raised ValueError: (InvalidArgument) Op
# nanmedian arg MedianIndex should be optional if it can be empty [Hint: ... The model is saved in
# the legacy format.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_statistics.py::TestNanmedian::test[witness-saving-drops-needed-output]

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
        x = paddle.static.data("X", [1], "float32")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float32")
        median_index_unstated0 = block.create_var(name="MedianIndex.unstated0")
        block.append_op(
            type="nanmedian", inputs={"X": [x]},
            outputs={"Out": [out], "MedianIndex": [median_index_unstated0]},
            attrs={"axis": [0], "keepdim": False},
        )
        fetch = {"Out": out}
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
config.disable_onednn()
config.enable_new_ir()
config.enable_new_executor()
config.disable_glog_info()
predictor = paddle.inference.create_predictor(config)
inputs = {"X": np.array([1.0], "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
print(results["Out"].copy_to_cpu())
