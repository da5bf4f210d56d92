"""A large call is checked at smaller sizes that are like its own."""

import numpy as np
import pytest

from optest import Call, NotAccepted, Registry
from optest.observed import smaller

REGISTRY = Registry()


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape).astype("float32")


def cut(op, conditions=lambda call: frozenset(), **arguments):
    return REGISTRY.match(Call(op, arguments), lambda call: smaller.affordable(call, conditions))


def test_sizes_keep_their_ties_their_order_and_their_remainders():
    x, y = cut("matmul", x=normal(3, 301, 770), y=normal(770, 1027)).inputs.values()
    assert x.size + y.size <= smaller.LARGE_WITH_GRADIENT
    assert x.shape[0] == 3
    assert x.shape[1] < x.shape[2] == y.shape[0] < y.shape[1]
    assert [size % 8 for size in (*x.shape[1:], y.shape[1])] == [301 % 8, 770 % 8, 1027 % 8]


def test_a_small_call_stays_as_it_is():
    assert cut("tanh", x=(x := normal(10, 100))).inputs["X"] is x


def test_a_size_that_an_attribute_splits_stays():
    call = cut("reshape", x=normal(4, 512, 768), shape=[4, 512, 12, 64])
    assert call.inputs["X"].shape[1:] == (call.attrs["shape"][1], 768) < (512, 768)


def test_indices_stay_inside_their_axis():
    ids, table = cut(
        "embedding", x=np.arange(4000).reshape(8, 500), weight=normal(5000, 64)
    ).inputs.values()
    assert 0 < ids.max() < len(table) < 5000


def test_a_nan_outside_the_corner_is_kept():
    (x := normal(300, 300))[-1, -1] = np.nan
    assert np.isnan(small := cut("tanh", x=x).inputs["X"]).any()
    assert small.size < x.size


def test_a_large_result_of_small_inputs_is_made_smaller():
    assert cut("diag", x=normal(1000), offset=0, padding_value=0.0).inputs["X"].size < 100


def test_a_size_that_a_defect_needs_stays():
    def conditions(call):
        return frozenset(["long"] * (call.inputs["X"].shape[1] > 900))

    rows, columns = cut("tanh", conditions, x=normal(500, 1000)).inputs["X"].shape
    assert rows < 500
    assert columns == 1000


def test_a_huge_call_with_no_smaller_one_is_refused(monkeypatch):
    monkeypatch.setattr(smaller, "HUGE", 2**14)
    with pytest.raises(NotAccepted, match="too large"):
        cut("reshape", x=normal(300, 301), shape=[300 * 301])


def test_a_size_that_must_be_a_multiple_stays_one():
    call = cut(
        "weight_quantize", x=normal(128, 2080).astype("float16"), algo="weight_only_int8", arch=80
    )
    assert call.inputs["x"].size < 128 * 2080
    assert call.inputs["x"].shape[1] % 32 == 0
