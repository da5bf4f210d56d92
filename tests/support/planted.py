"""Operators made of NumPy functions, so that any fault can be planted in one. They run eagerly."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np
import paddle

from optest.dtypes import from_bits, to_bits
from tests.support.harness import run

# A precision, and whether the operator also has wider kernels to take differences of.
PRECISIONS = {
    "float64": (np.float64, True),
    "float32": (np.float32, True),
    "float32 alone": (np.float32, False),
    "float16": (np.float16, True),
    "bfloat16": (ml_dtypes.bfloat16, True),
}


def wide(array):
    return array.astype(complex if array.dtype.kind == "c" else float)


@dataclass(frozen=True)
class Operator:
    """`backward` gets the cotangent and the inputs. Both work in float64, and are then rounded."""

    forward: object
    backward: object

    def function(self, dtype, has_wider_kernels):
        def tensor(array, like):
            return paddle.to_tensor(to_bits(np.asarray(array).astype(like.dtype)))

        class Layer(paddle.autograd.PyLayer):
            @staticmethod
            @np.errstate(all="ignore")
            def forward(context, *tensors):
                context.inputs = [from_bits(each.numpy()) for each in tensors]
                context.wanted = [not each.stop_gradient for each in tensors]
                assert has_wider_kernels or context.inputs[0].dtype == dtype
                return tensor(self.forward(*map(wide, context.inputs)), context.inputs[0])

            @staticmethod
            @np.errstate(all="ignore")
            def backward(context, cotangent):
                found = self.backward(
                    wide(from_bits(cotangent.numpy())), *map(wide, context.inputs)
                )
                found = found if isinstance(found, tuple) else (found,)
                triples = zip(found, context.inputs, context.wanted, strict=True)
                tensors = [tensor(each, like) if wanted else None for each, like, wanted in triples]
                return tensors[0] if len(tensors) == 1 else tuple(tensors)

        return lambda *tensors: Layer.apply(*tensors)


@np.errstate(all="ignore")
def check(operator, reference, inputs, precision, settings=None, **arguments):
    """Outputs, and then gradients if the operator has a backward."""
    dtype, has_wider_kernels = PRECISIONS[precision]
    if inputs[0].dtype.kind == "c":
        dtype = np.result_type(dtype, np.complex64)
    arrays = {f"x{number}": each.astype(dtype) for number, each in enumerate(inputs)}
    expected = np.asarray(reference(*map(wide, arrays.values()))).astype(dtype)

    def test(case):
        case.check_output(check_pir=False, check_views=False)
        if operator.backward:
            case.check_grad(list(arrays), "out", check_pir=False, check_views=False, **arguments)

    function = operator.function(dtype, has_wider_kernels)
    return run(test, settings, python_api=function, inputs=arrays, outputs={"out": expected})
