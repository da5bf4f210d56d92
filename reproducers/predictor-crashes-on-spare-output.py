# The predictor crashes on this operator, which has outputs that the model does not fetch.
# nanmedian, output check, predictor path, float32, cpu: the process dies or hangs. It shows only in
# some runs, so a run that passes proves nothing.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/reductions/test_statistics.py::TestNanmedian::test[witness-saving-drops-needed-output]

import faulthandler
import os
import tempfile
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
folder = tempfile.TemporaryDirectory()
model = f"{folder.name}/model"
paddle.enable_static()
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
config.disable_mkldnn()
config.disable_glog_info()
predictor = paddle.inference.create_predictor(config)
inputs = {"X": np.array([1.0], "float32")}
for name in predictor.get_input_names():
    predictor.get_input_handle(name).copy_from_cpu(inputs[name])
predictor.run()
results = dict(zip(fetch, map(predictor.get_output_handle, predictor.get_output_names())))
print(results["Out"].copy_to_cpu())
