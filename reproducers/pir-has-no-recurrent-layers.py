# In PIR, a recurrent layer appends a legacy operator, and fails.
# api.GRU, output check, pir path, float64, cpu: the process dies or hangs.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_layers.py::TestGruLayer::test[witness-pir-has-no-recurrent-layers]

import faulthandler
import numpy as np
import paddle

def layer_with(cls, options, tensors, training):
    """A new layer that has these tensors in the place of its parameters and buffers."""
    with paddle.base.framework._dygraph_guard(paddle.base.dygraph.tracer.Tracer()):
        layer = cls(**options)
        layer.train() if training else layer.eval()
        own = {**dict(layer.named_buffers()), **layer.state_dict()}
        arrays = {n: each.numpy() for n, each in layer.named_buffers() if n not in tensors}
        frozen = [n for n, each in layer.named_parameters() if each.stop_gradient and n in tensors]
    # A running statistic gets a copy to update.
    new = {id(own[n]): paddle.assign(t) if own[n].stop_gradient else t for n, t in tensors.items()}
    for name in frozen:
        new[id(own[name])].stop_gradient = True
    for name, array in {} if paddle.in_dynamic_mode() else arrays.items():
        wider = array.astype("int32") if array.dtype.kind == "u" else array  # `assign` needs it
        new[id(own[name])] = paddle.assign(wider).astype(array.dtype.name)
    for part in layer.sublayers(include_self=True):
        for holder in [vars(part), *vars(part).values()]:  # an RNN has its weights in a list too
            if isinstance(holder, dict | list):
                for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
                    old = holder[key]
                    if type(old) is tuple:
                        old = tuple(new.get(id(each), each) for each in old)
                    holder[key] = new.get(id(holder[key]), old)
    return layer

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        inputs_ = paddle.static.data("inputs", [3, 1, 9], "float64")
        weight_ih_l0 = paddle.static.data("weight_ih_l0", [9, 9], "float64")
        weight_hh_l0 = paddle.static.data("weight_hh_l0", [9, 3], "float64")
        bias_ih_l0 = paddle.static.data("bias_ih_l0", [9], "float64")
        bias_hh_l0 = paddle.static.data("bias_hh_l0", [9], "float64")
        results = paddle.utils.flatten(layer_with(paddle.nn.GRU, {"input_size": 9, "hidden_size": 3}, {
            "weight_ih_l0": weight_ih_l0, "weight_hh_l0": weight_hh_l0, "bias_ih_l0": bias_ih_l0,
            "bias_hh_l0": bias_hh_l0,
        }, True)(inputs=inputs_))
        out, out1 = results[0], results[1]
        fetch = {"Out": out, "Out1": out1}
    feed = {
        "inputs": np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [3, 1, 9]),
        "weight_ih_l0": np.resize(np.array([2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5, 1.0]), [9, 9]),
        "weight_hh_l0": np.resize(np.array([0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5, 1.0, 2.0, 4.0, 3.0]), [9, 3]),
        "bias_ih_l0": np.array([5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5, 1.0]),
        "bias_hh_l0": np.array([2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results["Out1"]))
