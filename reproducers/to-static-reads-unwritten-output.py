# to_static reads the first element of an output that the kernel has not written, and raises.
# fake_quantize_range_abs_max, output check, jit path, float32, cpu: raised ValueError: ValueError:
# The truth value of an empty array is ambiguous. Use `array.size > 0` to check that an ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/quantization/test_fake_quantization.py::TestFakeQuantizeRangeAbsMax::test[witness-to-static-reads-unwritten-output]

import numpy as np
import paddle

def entry(function):
    @paddle.jit.marker.unified  # it serves both modes as it is
    def call(*arguments):
        results = paddle.utils.flatten(function(*arguments))
        return [each if getattr(each, "initialized", lambda: True)() else None for each in results]

    return call

def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph=True)
    return lambda *arguments, **keywords: static(function, arguments, keywords)

x = paddle.to_tensor(np.array([1.0], "float32"))
in_scale = paddle.to_tensor(np.array([0.75], "float32"))
iter = paddle.to_tensor(np.array([5]))
print(compiled(entry(paddle._C_ops.fake_quantize_range_abs_max))(x, in_scale, iter, 1, 8, True, 1))
