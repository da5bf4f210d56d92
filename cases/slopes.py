"""Gradients of a NumPy reference, for kernels whose own differences are only as good as float32."""

import numpy as np

STEP = 1e-20  # an imaginary step cancels nothing, so it can be tiny


def gradients_of(reference, inputs):
    """A function for `user_defined_grads`. The reference has one output, and is analytic."""

    def gradient(which, cotangent):
        x = inputs[which]
        moves = 1j * STEP * np.eye(x.size).reshape(x.size, *x.shape)
        moved = (reference(*inputs[:which], x + move, *inputs[which + 1 :]) for move in moves)
        return np.reshape([np.sum(cotangent * y.imag) / STEP for y in moved], x.shape)

    return lambda cotangents, _: [gradient(i, cotangents[0]) for i in range(len(inputs))]
