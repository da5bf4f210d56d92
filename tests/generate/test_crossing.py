"""Crossed items find a fault that needs two features at once, which no other item has."""

import numpy as np
import paddle
import pytest

from optest import Input, Sample
from optest.defects import read_lists
from optest.engine.plan import Plan
from optest.generate.crossing import MAX_ELEMENTS, MAX_RANK, Crossing
from optest.generate.near_misses import judged_again
from optest.records import Mismatch, Problem, Record
from optest.settings import Settings
from optest.spec.samples import attrs_of, shape_of, tensors_of
from tests.support.harness import wrong_if
from tests.support.sweeps import failing, items, sweep

pytestmark = pytest.mark.same_on_every_wheel


def scaled(x, bias=None, twice=False):
    return x * (1 + twice) + (0 if bias is None else bias)


def case(function=scaled, **changes):
    attributes = {
        "takes": {"x": "*batch n", "bias": Input("n", optional=True), "twice": [False, True]},
        "samples": [{"x": (3, 4), "bias": (4,), "twice": False}],
        "switches": {"check_pir": False},
    }
    return sweep(python_api=function, reference=scaled, **attributes | changes)


def drawn(cls):
    crossing = Crossing(cls.specification())
    return [crossing.item(name) for name in crossing.names("standard")]


TRIGGERS = {
    "dtype and attribute": lambda x, bias, twice: twice and x.dtype == paddle.float32,
    "absent input and attribute": lambda x, bias, twice: twice and bias is None,
    "rank and dtype": lambda x, bias, twice: x.ndim > 2 and x.dtype == paddle.float32,
}


@pytest.mark.parametrize("name", TRIGGERS)
def test_fault_of_two_features_fails_only_a_crossed_item(name):
    wrong = wrong_if(TRIGGERS[name], scaled)
    cls = case(lambda x, bias=None, twice=False: wrong(x, bias, twice))
    assert (failing(cls), bool(failing(cls, crossed=True))) == (set(), True)


def test_sound_operator_passes():
    assert (len(items(case(), crossed=True)), failing(case(), crossed=True)) == (16, set())


def test_each_pair_of_dtype_attribute_and_optional_input_is_drawn():
    calls = [
        (each.dtype.name, attrs_of(each.sample)["twice"], len(tensors_of(each.sample)))
        for each in drawn(case())
    ]
    for one, other in [(0, 1), (0, 2), (1, 2)]:
        assert len({(each[one], each[other]) for each in calls}) == 4
    assert {each.frozen for each in drawn(case())} == {(), ("x",), ("bias",)}


def test_no_tensor_has_more_axes_than_most_kernels_take():
    ranks = {len(shape_of(t)) for each in drawn(case()) for t in tensors_of(each.sample).values()}
    assert max(ranks) == MAX_RANK


def test_no_call_is_large():
    sizes = [
        sum(np.prod(shape_of(t)) for t in tensors_of(e.sample).values()) for e in drawn(case())
    ]
    assert MAX_ELEMENTS / 8 < max(sizes) <= MAX_ELEMENTS


def test_a_name_that_is_a_tensor_in_one_sample_is_never_left_out():
    samples = [{"x": (3, 4), "y": 2.0}, {"x": (3, 4), "y": (4,)}]
    cls = sweep(python_api=lambda x, y: x * y, reference=lambda x, y: x * y, samples=samples)
    assert all("y" in each.sample.arguments for each in drawn(cls))


@pytest.mark.parametrize("edges", [False, "full"])
def test_a_sweep_without_edges_has_none(edges):
    assert not items(case(edges=edges), crossed=True)


def test_they_are_the_same_each_time():
    first, again = ([repr(each.sample) for each in drawn(case())] for _ in range(2))
    assert first == again and len(set(first)) > len(first) / 2
    assert np.dtype("float32") in {each.dtype for each in drawn(case())}


def test_argument_of_a_newer_paddle_is_no_mistake_in_another_sample():
    newer = Sample({"x": (3, 4), "twice": True}, since="99.0")
    cls = case(lambda x, bias=None: scaled(x, bias), samples=[{"x": (3, 4), "bias": (4,)}, newer])
    borrowing = [each for each in drawn(cls) if {"bias", "twice"} <= each.sample.arguments.keys()]
    assert {each.sample.since for each in borrowing} == {"99.0"}
    assert failing(cls, crossed=True) == set()


def peak(x, smallest=False):
    return x.argmin(-1) if smallest else x.argmax(-1)


def peaks(function):
    samples = [{"x": (3, 9), "smallest": False}, {"x": (3, 9), "smallest": True}]
    attributes = {"takes": {"x": "m n"}, "samples": samples, "switches": {"check_pir": False}}
    attributes |= {"dtypes": ["float64"], "no_gradient": ["x"]}
    return sweep(python_api=function, **attributes | {"reference": peak})


def by_numpy(function):
    return lambda x, smallest: paddle.to_tensor(function(x.numpy(), smallest))


def from_the_end_if(trigger):
    def wrong(x, smallest):
        from_the_end = x.shape[-1] - 1 - peak(x[..., ::-1], smallest)
        return from_the_end if trigger(x, smallest) else peak(x, smallest)

    return wrong


FAULTS = {
    "crossed-ties-2": from_the_end_if(lambda x, smallest: smallest),
    "crossed-ties-long": from_the_end_if(lambda x, smallest: x.shape[-1] > 128),
    "crossed-nan-2": lambda x, smallest: peak(np.nan_to_num(x) if smallest else x, smallest),
    "crossed-hairs": lambda x, smallest: peak(x.astype("float32"), smallest),
}


@pytest.mark.parametrize("item", FAULTS)
def test_special_values_reach_every_mode_a_long_axis_and_the_last_digits(item):
    cls = peaks(by_numpy(FAULTS[item]))
    assert (failing(cls), item in failing(cls, crossed=True)) == (set(), True)


def test_sound_search_passes_them():
    assert failing(peaks(by_numpy(peak)), crossed=True) == set()


@pytest.mark.parametrize(("rest", "fails"), [(1e-10, False), (1e-6, True)])
def test_a_tiny_rest_where_a_gradient_is_zero_is_no_failure_though_it_comes_with_any_values(
    rest, fails
):
    def function(x):
        if not x.stop_gradient:
            x.register_hook(lambda gradient: gradient + rest)
        return x * 0

    attributes = {"edges": False, "dtypes": ["float64"], "switches": {"check_pir": False}}
    cls = sweep(python_api=function, reference=np.zeros_like, samples=[{"x": (3, 4)}], **attributes)
    assert bool(failing(cls)) == fails


def test_a_sample_that_does_not_have_the_declared_form_is_crossed_too():
    wrong = wrong_if(lambda x, bias, twice: twice and bias is not None and bias.ndim == 2, scaled)
    samples = [*case().samples, {"x": (3, 4), "bias": (3, 1), "twice": False}]
    cls = case(lambda x, bias=None, twice=False: wrong(x, bias, twice), samples=samples)
    assert (failing(cls), bool(failing(cls, crossed=True))) == (set(), True)


@pytest.mark.parametrize(("size", "fails"), [(1e-40, False), (1e-30, True)])
def test_only_a_subnormal_result_may_be_flushed_to_zero(size, fails):
    attributes = {"edges": False, "dtypes": ["float32"], "no_gradient": ["x"]}
    attributes |= {"samples": [{"x": (3, 4)}], "reference": lambda x: x * size}
    assert bool(failing(sweep(python_api=lambda x: x * 0, **attributes))) == fails


@pytest.mark.parametrize(("is_listed", "status"), [(True, "unchecked"), (False, "failed")])
def test_a_near_miss_beside_a_listed_problem_is_one_too(tmp_path, is_listed, status):
    rule = '[[defect]]\nreason = "a"\nop = "tanh"\ncheck = "output"\nkind = "dtype"\n'
    (tmp_path / "known_failures.toml").write_text(rule * is_listed)
    near = Mismatch(1, 9, False, 0, 2e-3, 2e-3, (0,), "1.002", "1.0", "1e-3")
    problems = Problem("dtype", "Out"), Problem("values", "Out", mismatch=near)
    record = Record.of(op="tanh", check="output", path="eager").with_problems(problems)
    plan = Plan(settings=Settings(read_lists(tmp_path)))
    assert [each.status for each in judged_again([record], lambda _: [], plan)] == [status]
