"""A witness is written and read back as the same call, and bad text is refused."""

from dataclasses import replace

import numpy as np
import pytest

from optest.engine.plan import Plan
from optest.generate.expansion import Expansion
from optest.generate.running import check_item, why_undefined
from optest.generate.witness import read, with_values, written
from optest.settings import Settings
from optest.spec.reference import each_array
from optest.spec.registry import Registry
from optest.spec.samples import Sample, tensors_of, with_arguments

OPERATORS = "gather silu add_n cast cholesky sequence_pool softshrink mean_all det multiply"
OPERATORS += " triplet_margin_with_distance_loss set_value layer_norm where"


def spec_of(operator, name):
    return next(each.spec for each in Registry().entries(operator) if each.name == name)


def call_of(spec, item):
    """All that a run takes from the item."""

    def bits(array):
        return array.shape, array.dtype.name, array.astype(complex).astype(str).tolist()

    # The storage of a sparse input is equal only to itself.
    inputs = [(name, repr(each_array(bits, each))) for name, each in spec.inputs_of(item).items()]
    limits = sorted(item.sample.no_gradient), item.sample.since
    return (
        inputs,
        spec.rules.attrs(item.sample, item.dtype),
        item.dtype,
        item.aim,
        item.twice,
        limits,
    )


@pytest.mark.parametrize("operator", OPERATORS.split())
def test_every_item_is_read_back_as_the_same_call(operator):
    specs = Registry().find(operator)
    assert specs
    for spec in specs:
        for item in Expansion(spec).to("full").values():
            text = written(spec, item)
            again = read(spec, text)
            assert '"' not in text and "\n" not in text
            if item.edge in ("nan", "inf") and why_undefined(spec, item):
                item = with_values(spec, item)
            if "resize(" in text:  # it was too long to spell out
                arrays = (tensors_of(Sample(spec.inputs_of(each))) for each in (item, again))
                for ours, theirs in zip(*(each.values() for each in arrays), strict=True):
                    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
                    np.testing.assert_equal(*([a.real.min(), a.real.max()] for a in (ours, theirs)))
            else:
                assert call_of(spec, again) == call_of(spec, item), text


@pytest.mark.parametrize(
    "arguments",
    [
        "X=(1, 2), item=dict(dtype='float32', aim='refusal', no_gradient=('X',), since='3.0')",
        "X=array([-100.0, nan, -inf, -0.0]), item=dict(dtype='bfloat16')",
        "X=array([1+2j, complex(nan, -0.0)], 'complex64')",
        "X=full((5000,), 0.1)",
        "X=resize(array([1, 2], 'int32'), (5, 4))",
        "X=[(drawn((3,), 'int32'), [[1, 2]]), full((0, 2), 0.0)]",
        "X=[slice(None, 2, -1), Ellipsis, None, dtype('int8'), 'it\\x27s']",
    ],
)
def test_text_is_written_as_it_was_read(arguments):
    spec, text = spec_of("silu", "TestSilu"), f"TestSilu({arguments})"
    assert written(spec, read(spec, text)) == text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("TestRelu(X=(2,))", "does not start with `TestSilu"),
        ("TestSilu(X=(2,)", "never closed"),
        ("TestSilu((2,))", "each argument has a name"),
        ("TestSilu(x=(2,))", "no argument x"),
        ("TestSilu(X=open('file'))", "no function open"),
        ("TestSilu(X=array([1]).T)", r"no \.T"),
        ("TestSilu(X=two)", "two"),
        ("TestSilu(X=array(['a']))", "holds numbers"),
        ("TestSilu(X=array([300], 'int8'))", "int8 does not hold"),
        ("TestSilu(X=(-1,))", "no shape"),
        ("TestSilu(X=(0, 10**12))", "more than 1,000,000"),
        ("TestSilu(X=full((10**6, 10**6), 1.0))", "more than 1,000,000"),
        ("TestSilu(X=[(2,) for each in [1]])", "`for`"),
        ("TestSilu(X=sample(99))", "out of range"),
        ("TestSilu(X=(2,), item=dict(dtype='float33'))", "no dtype float33"),
        ("TestSilu(X=(2,), item=dict(aim='speed'))", "speed"),
        ("TestSilu(X=(2,), item=dict(seed=1))", "unknown field `seed`"),
        ("TestSilu(X=(2,), item=dict(twice=('X', 'Y')))", "'Y', which is no input"),
    ],
)
def test_bad_text_is_refused(text, said):
    with pytest.raises(ValueError, match=said):
        read(spec_of("silu", "TestSilu"), text)


def test_function_that_no_sample_has_cannot_be_written():
    spec = spec_of("silu", "TestSilu")
    with pytest.raises(ValueError, match="f cannot be written"):
        written(spec, spec.item("sample", with_arguments(Sample({}), {"f": print})))


def checked(spec, text):
    plan = Plan(settings=Settings(paths=("eager",)))
    records = check_item(spec, read(spec, text), plan, lambda record: None)
    return {(each.check, each.variant): each.status for each in records if each.path == "eager"}


def test_backward_pass_has_to_survive_a_stated_nan():
    text = "TestSilu(X=array([nan]), item=dict(aim='output'))"
    assert checked(spec_of("silu", "TestSilu"), text)["grad", "not finite"] == "unchecked"


def test_reference_gets_no_nan_where_that_is_not_defined():
    def reference(x):
        assert np.isfinite(x).all()
        return x

    spec = replace(spec_of("silu", "TestSilu"), reference=reference, undefined={"nan": "why"})
    assert checked(spec, "TestSilu(X=array([nan, 2.0]))")["output", ""] == "unchecked"


def test_input_that_is_left_out_cannot_shift_the_others():
    with pytest.raises(ValueError, match="give the inputs as X, Scale, Bias"):
        read(spec_of("layer_norm", "TestLayerNorm"), "TestLayerNorm(X=(2, 3), Bias=(3,))")
