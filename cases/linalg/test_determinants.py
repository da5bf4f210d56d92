"""det and slogdet."""

import numpy as np

from optest import OpSweep, Sample

from .matrices import ELIMINATION, fixed, invertible, normal

# Elimination meets an exact zero in the first two, and exchanges rows once in the last.
SINGULAR_AND_NOT = np.array([[[1.0, 2], [2, 4]], [[0, 0], [0, 0]], [[0, 2], [3, 1]]])
HUGE = 1e10 * invertible(normal(fixed(), (5, 5)))


def of_logarithm(x):
    return [
        {x: (3, 6, 6)},
        {x: (4, 4)},
        Sample({x: SINGULAR_AND_NOT}, "singular", no_gradient=[x]),
        Sample({x: HUGE}, "determinant-beyond-float32", "float32", no_gradient=[x]),
    ]


class OfInvertible(OpSweep):
    takes = {"Input": "*batch n n"}
    prepare = {"Input": invertible}
    refuses = [{"Input": (3, 4)}]
    undefined = ELIMINATION


class TestDeterminant(OfInvertible):
    op_type = "determinant"
    samples = [
        {"Input": (3, 6, 6)},
        {"Input": (5, 5)},
        Sample({"Input": SINGULAR_AND_NOT}, "singular"),
    ]

    def reference(x):
        return np.linalg.det(x)


class TestSlogdet(OfInvertible):
    op_type = "slogdeterminant"
    samples = of_logarithm("Input")
    undefined = {**ELIMINATION, "nan": "NaN has no sign"}

    def reference(x):
        return np.stack(np.linalg.slogdet(x))


class TestSlogdetWithTwoOutputs(OpSweep):
    op_type = "slogdet_v2"
    takes = {"x": "*batch n n"}
    prepare = {"x": invertible}
    samples = of_logarithm("x")
    refuses = [{"x": (3, 4)}]
    undefined = TestSlogdet.undefined

    def reference(x):
        return tuple(np.linalg.slogdet(x))
