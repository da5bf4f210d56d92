"""Which further checks an item gets: only those whose result it can change."""

from optest.engine.plan import further_switches

# Every item gets the two that need no run of their own. `check_prim_pir` is a path's switch too.
ALL = tuple(sorted({*further_switches()} - {"check_meta", "check_symbol_infer", "check_prim_pir"}))


def _without(checks: tuple[str, ...], *needless: str) -> tuple[str, ...]:
    return tuple(each for each in checks if each not in needless)


# Only where inputs differ in size may the in-place pass pick another buffer.
OF_A_BROADCAST = _without(ALL, "check_inplace_view")
OF_A_SHAPE = _without(OF_A_BROADCAST, "check_inplace_pass")
# How a graph is built does not depend on the dtype or the values, nor layout on the values.
OF_A_DTYPE = _without(OF_A_SHAPE, "check_unknown_sizes", "check_tensor_attrs")
OF_VALUES = _without(
    OF_A_DTYPE, "check_views", "check_each_input", "check_second_call", "check_out_argument"
)
# A crossed item freezes some inputs itself.
OF_A_CROSSING = _without(
    OF_A_BROADCAST, "check_each_input", "check_second_call", "check_out_argument"
)
