# Under to_static, the backward pass raises if the kernel's function returns an output that has no
# gradient.
# einsum, grad check, jit path, float64, cpu: raised ValueError: (InvalidArgument) The input tensor
# Fake_var of RunProgram(Grad)Op should be initialized. [Hint: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_contractions.py::TestEinsum::test[witness-to-static-gradient-of-spare-output]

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

operands0 = paddle.to_tensor(np.array([[1.0]]), stop_gradient=False)
operands1 = paddle.to_tensor(np.array([[2.0]]), stop_gradient=False)
out = paddle.utils.flatten(compiled(entry(paddle._C_ops.einsum))([operands0, operands1], "ij,kl->ki"))[0]
out.backward(paddle.to_tensor(np.array([[1.0]])))
print(operands0.grad, operands1.grad)
