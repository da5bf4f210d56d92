"""The values that nobody thinks of, in the shapes of the first sample."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import ml_dtypes
import numpy as np

from optest.dtypes import FLOAT64, Array, DType, epsilon, is_inexact
from optest.engine.compare import outside
from optest.engine.tolerance import OutputTolerance, magnitudes
from optest.generate.further_checks import OF_VALUES
from optest.records import Edge
from optest.runtime.kernels import registered_dtypes
from optest.spec.drawing import EVERYWHERE, Fill, Placeholder, ordinary
from optest.spec.reference import arrays_in, evaluate
from optest.spec.samples import attrs_of, with_arguments
from optest.spec.specification import Item, Refused, Specification


def special_values(spec: Specification) -> Iterator[Item]:
    for edge, fill in _special_fills(spec).items() if is_inexact(spec.main_dtype) else ():
        aim = "output" if edge in ("inf", "nan") else "output and gradient"
        yield spec.item(edge, spec.first, "", fill=fill, aim=aim, further_checks=OF_VALUES)


def special_values_in_other_dtypes(spec: Specification) -> Iterator[Item]:
    """There is no agreed arithmetic of complex infinities."""
    others = [each for each in map(np.dtype, spec.dtypes) if each != spec.main_dtype]
    for main, dtype in product(special_values(spec), filter(is_inexact, others)):
        fill = partial(_filled_with_whole_zeros, main.fill)
        item = Item(main.edge, dtype.name, main.sample, dtype, aim=main.aim, fill=fill)
        if item.edge == "large" and _is_spoilt_by_outliers(spec):
            continue
        if item.edge in ("large", "ties") and cancels(spec, item):
            continue
        if dtype.kind != "c" or item.edge == "nan":
            yield item
        elif item.edge != "inf" and _is_finite(spec, item):
            has_no_slope = item.edge == "zeros" and branches_at_zero(spec)
            yield replace(item, aim="output") if has_no_slope else item


def _is_finite(spec: Specification, item: Item) -> bool:
    results = spec.try_reference(item)
    return isinstance(results, Refused) or all(np.isfinite(a).all() for a in arrays_in(results))


def branches_at_zero(spec: Specification) -> bool:
    """Where the real domain ends at zero, the complex function has no slope there."""
    return any(0 in spec.rules.domain_of(s.name) for s in spec.rules.data_slots(spec.first))


def is_unfair(spec: Specification, item: Item) -> bool:
    """Whether a right kernel may fail on the item's values, for want of digits or of range."""
    if not (data := spec.rules.data_slots(item.sample)):
        return False
    is_a_curve = len(data) == 1 and is_elementwise(spec)
    return (
        _is_spoilt_by_outliers(spec)
        or (item.dtype.kind == "c" and not _is_finite(spec, item))
        or not _has_a_reference(spec, item)
        or (not is_a_curve and (cancels(spec, item) or _overflows(spec, item)))
    )


def _is_spoilt_by_outliers(spec: Specification) -> bool:
    """They would undo what `prepare` makes, such as a good condition."""
    is_prepared = (spec.rules.is_prepared(s.name) for s in spec.rules.data_slots(spec.first))
    return any(is_prepared) and not is_elementwise(spec)


def cancels(spec: Specification, item: Item) -> bool:
    """Whether the reference's own formula loses most of its digits in float32."""
    for single, double in spec.in_both_precisions(item):
        allowed = OutputTolerance().allowed(double)
        if (outside(single, double, allowed, equal_nan=True) & np.isfinite(single)).any():
            return True
    return False


def _special_fills(spec: Specification) -> dict[Edge, Fill]:
    domain = spec.rules.domain
    intervals = [*domain.values(), EVERYWHERE] if isinstance(domain, Mapping) else [domain]
    has_zero = any(low <= 0 <= high for low, high in intervals)
    is_unbounded = not np.isfinite(intervals).all()
    fills: dict[Edge, Fill | bool] = {
        "zeros": has_zero and partial(_with, [0.0]),
        "ties": tied,
        "large": is_unbounded and _large,
        "inf": is_unbounded and partial(_with, [-np.inf, np.inf]),
        "nan": partial(_with, [np.nan]),
    }
    has_data = spec.rules.data_slots(spec.first)
    return {edge: fill for edge, fill in fills.items() if callable(fill) and has_data}


def limits_of_inputs(spec: Specification) -> Iterator[Item]:
    """An elementwise operator gets many extreme values. Any other gets one, so that a sum fits."""
    data = spec.rules.data_slots(spec.first)
    if not data or _is_spoilt_by_outliers(spec):
        return
    gets_many = is_elementwise(spec)
    is_a_curve = gets_many and len(data) == 1  # any such function has a safe formula
    for dtype in (each for each in map(np.dtype, spec.dtypes) if each.kind not in "bc"):
        for name, values in limits_of(dtype, gets_many).items():
            fill = partial(_with if gets_many else _in_the_first, values)
            label = "-".join(filter(None, (name, dtype.name)))
            item = Item("limits", label, spec.first, dtype, aim="output", fill=fill, is_random=True)
            if _has_a_reference(spec, item) and (is_a_curve or not _overflows(spec, item)):
                yield item


def sign_of_zero(spec: Specification) -> Iterator[Item]:
    if spec.main_dtype.kind == "f" and "zeros" in _special_fills(spec):
        fill = partial(_with, [-0.0, 0.0])
        item = spec.item("limits", spec.first, "negative-zero", fill=fill, aim="sign of zero")
        item = replace(item, is_random=True)  # other values could let the order of terms decide
        results = spec.try_reference(item)
        arrays = () if isinstance(results, Refused) else arrays_in(results)
        if is_elementwise(spec) or any((each == 0).any() for each in arrays):
            yield item


def limits_of_attributes(spec: Specification) -> Iterator[Item]:
    for name in spec.rules.takes.numbers:
        sample = next((each for each in spec.samples if name in attrs_of(each)), spec.first)
        for dtype in spec.dtypes_among("int32", "int64", "float16", "float32", "float64"):
            for value in _ends(dtype):
                label = f"{dtype.name}-{name}={value:.3g}"
                varied = with_arguments(sample, {name: value})
                yield Item("limits", label, varied, dtype, aim="output")


def integer_gradients(spec: Specification) -> Iterator[Item]:
    with_gradient = registered_dtypes(f"{spec.op_type}_grad") if spec.op_type else ()
    for dtype in map(np.dtype, spec.dtypes if spec.rules.data_slots(spec.first) else ()):
        if dtype.name in with_gradient and not is_inexact(dtype):
            yield Item("integer-gradient", dtype.name, spec.first, dtype, aim="integer gradient")


def _ends(dtype: DType) -> list[Any]:
    if is_inexact(dtype):
        info = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
        return [float(info.max), float(info.smallest_normal)]
    return [np.iinfo(dtype).min, np.iinfo(dtype).max]


def limits_of(dtype: DType, is_elementwise: bool) -> dict[str, list[Any]]:
    if not is_inexact(dtype):
        low, high = _ends(dtype)
        # The one value has more digits than a float of its width.
        return {"": [low, high, high - 1] if is_elementwise else [high // 16]}
    top, tiny = _ends(dtype)
    # Where the input, its square and its exponential are about to overflow, or just have.
    large = [0.88 * top, 2 * np.sqrt(top), 0.99 * np.log(top), 1.01 * np.log(top)]
    large += [4 / np.sqrt(epsilon(dtype)), 4 / epsilon(dtype)]  # these swallow a 1
    small = [2 * tiny, np.sqrt(tiny) / 2]
    if not is_elementwise:
        return {"large": large[:1]}
    return {"large": [*large, *np.negative(large)], "small": [*small, *np.negative(small)]}


def _has_a_reference(spec: Specification, item: Item) -> bool:
    """In float64 the reference has no room to spare. Nor has Paddle's float32 for an integer."""
    results = spec.try_reference(item, overflow="raise" if item.dtype == FLOAT64 else "ignore")
    if isinstance(results, Refused):
        return False
    return is_inexact(item.dtype) or not any(is_inexact(each.dtype) for each in arrays_in(results))


def _overflows(spec: Specification, item: Item) -> bool:
    """Whether a value on the way to the result leaves float32, as the squares in a norm do."""
    return any(
        outside(single, double, 1e-2 * magnitudes(double) + 1e-3, equal_nan=True).any()
        for single, double in spec.in_both_precisions(item)
    )


def is_elementwise(spec: Specification) -> bool:
    """Whether a change of the first input's elements, from the middle on, shows only there."""
    if not (data := spec.rules.data_slots(spec.first)):
        return False
    item = spec.item("sample", spec.first)
    slot, before = data[0], spec.try_reference(item)
    if isinstance(before, Refused) or slot.member is not None:
        return False
    inputs = dict(spec.inputs_of(item))
    (array,) = arrays_in({slot.name: inputs[slot.name]})
    is_moved = np.arange(array.size).reshape(array.shape) % 7 == 3
    array[is_moved] = array[is_moved][::-1]
    try:
        after = evaluate(spec.reference, inputs, spec.rules.attrs(spec.first, item.dtype))
    except ValueError:  # it is no longer what `prepare` made of it
        return False
    return all(
        old.shape == new.shape == array.shape
        and np.array_equal(old[~is_moved], new[~is_moved], equal_nan=True)
        for old, new in zip(arrays_in(before), arrays_in(after), strict=True)
    )


def _with(specials: Sequence[Any], tensor: Placeholder) -> Array:
    return planted(specials, ordinary(tensor), tensor)


def planted(specials: Sequence[Any], values: Array, tensor: Placeholder) -> Array:
    """Those inside the domain, each at a place that all inputs share, and at one of its own."""
    inside = [
        each for each in specials if not each < tensor.domain[0] and not each > tensor.domain[1]
    ]
    shared = np.linspace(0, values.size - 1, len(inside) + 2).astype(int)[1:-1]
    for places in (tensor.rng.integers(values.size or 1, size=len(inside)), shared):
        values.flat[places[: values.size]] = np.array(inside[: values.size], values.dtype)
    return values


def _filled_with_whole_zeros(fill: Fill, tensor: Placeholder) -> Array:
    return with_whole_zeros(fill(tensor), tensor)


def with_whole_zeros(values: Array, tensor: Placeholder) -> Array:
    """A complex zero is zero in both parts. The rest of the imaginary axis is often a cut."""
    if tensor.dtype.kind != "c":
        return values
    return np.asarray(values + 1j * tensor.rng.normal(size=tensor.shape) * (values != 0))


def _in_the_first(specials: Sequence[Any], tensor: Placeholder) -> Array:
    values, (special,) = ordinary(tensor), specials
    if tensor.is_first and values.size and tensor.domain[0] < special < tensor.domain[1]:
        values.flat[values.size // 2] = special
    return values


def tied(tensor: Placeholder) -> Array:
    same_for_all = replace(tensor, rng=np.random.default_rng(0), shape=(4,))
    return np.asarray(tensor.rng.choice(ordinary(same_for_all), tensor.shape))


def _large(tensor: Placeholder) -> Array:
    """Past 710, where `exp` overflows in float64."""
    ends = [end for end in tensor.domain if np.isinf(end)]
    return _with([np.sign(end) * tensor.rng.uniform(800, 2000) for end in ends], tensor)
