"""The compact form: which items it makes, and that they have teeth."""

import numpy as np
import paddle
import pytest

from optest.errors import CaseError
from tests.support.harness import with_gradient_of
from tests.support.sweeps import failing, items, sweep

VALUES = {"zeros", "ties", "large", "nan", "inf"}


def test_items_cover_registered_dtypes_and_edges():
    cls = sweep(
        op_type="elementwise_max", reference=np.maximum, samples=[{"X": (2, 3), "Y": (2, 3)}]
    )
    assert items(cls) >= VALUES | {"2x3-2x3", "float32", "int32", "int64", "0-D", "broadcast"}
    assert items(cls) >= {"0-size-0x3-0x3", "0-size-2x0-2x0", "size-1-1x3-1x3"}
    assert "complex64" not in items(cls)


def test_edges_that_the_reference_or_the_domain_refuses_are_left_out():
    def reference(x, axis):
        return np.log(x).max(axis)

    samples = [{"x": (2, 3), "axis": 1}]
    made = items(sweep(python_api=print, reference=reference, samples=samples, domain=(1, 2)))
    assert made >= {"negative-axes-2x3-axis=-1", "0-size-0x3-axis=1", "ties", "nan"}
    assert not made & {"0-D", "0-size-2x0-axis=1", "zeros", "large", "inf"}


def test_negative_axis_of_an_operator_that_adds_one():
    cls = sweep(op_type="stack", reference=np.stack, samples=[{"X": [(2,), (2,)], "axis": 0}])
    assert "negative-axes-2,2-axis=-2" in items(cls)


def test_subclass_has_its_own_items_only():
    parent = sweep(op_type="tanh", reference=np.tanh, samples=[{"X": (7,)}])
    assert "7" not in items(sweep(parent, samples=[{"X": (2,)}]))


def naive_softplus(x):
    return paddle.log(1 + paddle.exp(x))


@pytest.mark.parametrize(
    ("function", "reference", "wrong"),
    [
        (paddle.tanh, np.tanh, set()),
        (naive_softplus, lambda x: np.logaddexp(x, 0), {"large"}),
        (lambda x: x * x / x, lambda x: x, {"zeros", "inf"}),
        (lambda x: x * 1 if x.ndim else x.reshape([1]), np.array, {"0-D"}),
    ],
    ids=["sound", "overflow", "zero by zero", "0-D becomes 1-D"],
)
def test_fault_at_an_edge_fails_that_item(function, reference, wrong):
    cls = sweep(
        python_api=function,
        reference=reference,
        samples=[{"x": (3, 4)}],
        switches={"check_pir": False},
    )
    assert {name for name in failing(cls) if not name.startswith("limits")} == wrong


def test_failed_further_check_does_not_hide_the_gradient():
    def tanh(x):
        strided = paddle.in_dynamic_mode() and not x.is_contiguous()
        return with_gradient_of(paddle.sin, paddle.sinh if strided else paddle.tanh)(x)

    cls = sweep(python_api=tanh, reference=np.tanh, samples=[{"x": (3,)}])
    ((_, message),) = cls("test[3]").run().failures
    assert "output check (views) failed" in message
    assert "grad check failed" in message


def test_sweep_that_expects_only_nan_is_a_mistake():
    cls = sweep(op_type="acosh", reference=np.arccosh, samples=[{"X": (3,)}], domain=(0, 1))
    assert "gives only NaN" in cls("test[3]").run().errors[0][1]


def test_edge_that_the_reference_refuses_leaves_a_record():
    cls = sweep(op_type="reduce_max", reference=lambda x: x.max(0), samples=[{"X": (3,)}])
    (test := cls("test[3]")).run()
    dropped = {each.variant: each.reason for each in test._running.records if each.dropped_edge}
    assert "ValueError: zero-size array" in dropped["0-size-0"]


def test_undefined_item_is_skipped_with_its_reason():
    cls = sweep(op_type="tanh", reference=np.sin, samples=[{"X": (2,)}], undefined={"nan": "why"})
    assert cls("test[nan]").run().skipped[0][1].startswith("nothing was compared: not defined: why")


def test_prepared_fixed_and_constant_inputs():
    def scaled_root(x, scale):
        return paddle.sqrt(x) * scale.detach()

    attributes = {
        "python_api": scaled_root,
        "reference": lambda x, scale: np.sqrt(x) * scale,
        "samples": [{"x": (3,), "scale": np.array([0.5, 2, 3])}],
        "prepare": {"x": np.exp},
        "switches": {"check_pir": False},
        "edges": False,
    }
    assert failing(sweep(**attributes)) == items(sweep(**attributes)) == {"3-3", "float32"}
    assert not failing(sweep(**attributes, no_gradient=["scale"]))


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"op_type": "tanh", "reference": np.tanh}, "sets no samples"),
        ({"reference": np.tanh, "samples": [{}]}, "neither op_type nor python_api"),
        (
            {"op_type": "tanh", "reference": np.tanh, "samples": [{}], "dtypes": ["flaot32"]},
            "'float32'",
        ),
    ],
)
def test_incomplete_case_is_an_error(attributes, message):
    with pytest.raises(CaseError, match=message):
        sweep(**attributes)
