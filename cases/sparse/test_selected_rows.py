"""Dense operators on selected rows, which is how the gradient of an embedding is stored."""

import numpy as np
from numpy.linalg import norm

from optest import Input, OpSweep, Sample, selected_rows

from ..nn import test_embedding as embedding
from ..optimizers import test_adagrad as adagrad
from ..optimizers import test_adam as adam
from ..optimizers import test_sgd as sgd
from ..optimizers.steps import RATE, alike, updating_the_master, with_master
from .twins import on_stored, values_of

ROWS = selected_rows((7, 3))


class Rows(OpSweep):
    takes = {"X": "rows *width"}
    samples = [{"X": ROWS}]
    no_gradient, edges = ["X"], "full"


class OfEachRow(Rows):
    undefined = {"sparse-repeated": "it is for rows that have been merged"}


class TestScaleRows(OfEachRow):
    op_type = "scale"
    samples = [{"X": ROWS, "scale": 2.0, "bias": 3.0}]
    reference = on_stored(lambda x, scale, bias: x.dtype.type(scale) * x + x.dtype.type(bias))


class TestSqrtRows(OfEachRow):
    op_type = "sqrt"
    domain = (0, np.inf)
    reference = on_stored(np.sqrt)


class TestSquareRows(OfEachRow):
    op_type = "square"
    reference = on_stored(np.square)


class Finiteness(OfEachRow):
    samples = [{"X": ROWS}, {"X": selected_rows(np.array([[0, 0], [np.nan, 1], [-np.inf, 0]]))}]


class TestIsfiniteRows(Finiteness):
    op_type = "isfinite_v2"
    reference = on_stored(np.isfinite)


class TestIsinfRows(Finiteness):
    op_type = "isinf_v2"
    reference = on_stored(np.isinf)


class TestIsnanRows(Finiteness):
    op_type = "isnan_v2"
    reference = on_stored(np.isnan)


class TestAssignRows(Rows):
    op_type = "assign"
    reference = on_stored(np.asarray)


class TestShareRows(Rows):
    op_type = "share_data"
    reference = on_stored(np.asarray)


class TestMultiplyRows(OfEachRow):
    op_type = "elementwise_mul"
    samples, no_gradient = [{"X": ROWS, "Y": (1,)}], ["X", "Y"]

    def reference(x, y):
        return x.like(x * y, x.stored)


class TestClipRows(Rows):
    op_type = "clip"
    samples = [{"X": ROWS, "min": -1.0, "max": 1.0}]
    reference = on_stored(lambda x, min, max: np.clip(x, min, max).astype(x.dtype))


class TestClipRowsByNorm(Rows):
    op_type = "clip_by_norm"
    samples = [{"X": ROWS, "max_norm": 0.5}]
    reference = on_stored(lambda x, max_norm: x * max_norm / np.maximum(norm(x), max_norm))


class TestDgcClipRowsByNorm(Rows):
    op_type = "dgc_clip_by_norm"
    samples = [{"X": ROWS, "current_step": np.ones(1), "max_norm": 0.5, "rampup_begin_step": 0.0}]
    no_gradient = ["Out"]

    def reference(x, step, max_norm, rampup_begin_step):
        return TestClipRowsByNorm.reference(x, max_norm=max_norm)


class TestAddRows(Rows):
    op_type = "sum"
    samples, edges = [{"X": [ROWS, ROWS]}], True

    def reference(terms):
        return terms[0].like(sum(terms), np.any([each.stored for each in terms], 0))


class TestMergeRows(Rows):
    op_type = "merge_selected_rows"
    edges = True
    reference = on_stored(np.asarray)


class TestValuesOfRows(Rows):
    op_type = "get_tensor_from_selected_rows"
    reference = values_of


class TestShapeOfRows(Rows):
    op_type = "shape"
    takes, samples = {"Input": "rows *width"}, [{"Input": ROWS}]

    def reference(x):
        return np.array(values_of(x).shape, np.int32)


class TestEmbeddingOfRows(OpSweep):
    op_type = "lookup_table_v2"
    takes = {"Ids": Input("*ids", below="rows"), "W": "rows width"}
    samples = [{"Ids": (2, 3), "W": selected_rows((7, 15), stored="all", order="unsorted")}]
    edges = False  # each id must be among the rows
    reference = embedding.look_up


def with_sparse_gradient(dense):
    """The first sample of an optimiser's dense case."""
    first = dense.samples[0].arguments
    return [first | {"Grad": selected_rows(first["Grad"])}]


class Step:
    """An absent row is a gradient of zero, so the dense reference serves.

    Each class names its operator again, since `optest run OP` chooses files by their text.
    """

    refuses, edges = (), "full"


class TestSgdOfRows(Step, sgd.TestSgd):
    op_type = "sgd"
    takes = alike("Param", "Grad")
    samples, edges = with_sparse_gradient(sgd.TestSgd), True


class TestMomentumOfRows(Step, sgd.TestMomentum):
    op_type = "momentum"
    samples = with_sparse_gradient(sgd.TestMomentum)


class TestAdamOfRows(Step, adam.TestAdam):
    op_type = "adam"
    samples = with_sparse_gradient(adam.TestAdam)


class TestAdamWOfRows(Step, adam.TestAdamW):
    op_type = "adamw"
    samples = with_sparse_gradient(adam.TestAdamW)


def lazily(dense):
    """The moments of an absent row do not decay, and the row takes no step."""

    def reference(param, grad, rate, first, second, *others, lazy_mode, **attrs):
        outputs = dense.reference(param, grad, rate, first, second, *others, **attrs)
        before = {"ParamOut": param, "Moment1Out": first, "Moment2Out": second}
        return outputs | {
            name: np.where(grad.stored, outputs[name], x) for name, x in before.items()
        }

    return reference


class TestLazyAdam(adam.TestAdam):
    op_type = "adam"
    samples = [Sample(TestAdamOfRows.samples[0] | {"lazy_mode": True}, "step")]
    refuses, dtypes, edges = (), ["float64"], False
    reference = lazily(adam.TestAdam)


class TestLazyAdamW(adam.TestAdamW):
    """It is not said whether an absent row decays, so none does here."""

    op_type = "adamw"
    samples = [
        Sample(TestAdamWOfRows.samples[0] | {"lazy_mode": True, "with_decay": False}, "step")
    ]
    refuses, dtypes, edges = (), ["float64"], False
    reference = lazily(adam.TestAdamW)


class TestLambOfRows(Step, adam.TestLamb):
    op_type = "lamb"
    samples = with_sparse_gradient(adam.TestLamb)


class TestAdagradOfRows(Step, adagrad.TestAdagrad):
    op_type = "adagrad"
    samples = with_sparse_gradient(adagrad.TestAdagrad)
    undefined = {"nan": "it need not read the moment of an absent row"}


class TestRmsPropOfRows(Step, adagrad.TestRmsProp):
    op_type = "rmsprop"
    samples = with_sparse_gradient(adagrad.TestRmsProp)


class TestSparseMomentum(sgd.WithVelocity):
    """Its tensors are dense, and `Index` says which rows the gradient has."""

    op_type = "sparse_momentum"
    takes = {"Param": "n m", "Grad": "k m", "Velocity": "n m", "Index": Input("k", below="n")}
    samples = [
        {"Param": (5, 7), "Grad": (4, 7), "Velocity": (5, 7), "Index": (4,)}
        | {"LearningRate": RATE, "mu": 0.75, "axis": 0}
    ]
    columns = {"Grad": (5, 3), "Index": np.array([6, 1, 6]), "axis": 1, "mu": 0.5}
    columns |= {"use_nesterov": True, "rescale_grad": 0.5, **sgd.DECAY}
    samples += [Sample(samples[0] | columns, "columns-with-nesterov-and-decay")]
    edges = False

    def reference(param, rows, velocity, index, rate, axis, **attrs):
        np.add.at(grad := np.zeros_like(param), (*[slice(None)] * axis, index), rows)
        return sgd.momentum(param, grad, rate, velocity, **attrs)


class TestSparseMomentumWithMaster(TestSparseMomentum):
    samples, dtypes = [with_master(TestSparseMomentum.samples[0])], ["float32"]
    updates_inputs = TestSparseMomentum.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestSparseMomentum.reference)
