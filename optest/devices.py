"""What is known of a device before any operator runs on it. `engine/device.py` finds it out."""

from typing import Literal

import msgspec

# What optest itself does on a device, around the operator.
Helper = Literal["feed", "fetch", "copy", "fill", "view", "write"]
_HELPERS: dict[Helper, str] = {
    "feed": "moving a tensor to the device and back",
    "fetch": "fetching a program's result (memcpy_d2h)",
    "copy": "copying a tensor (assign, assign_raw)",
    "fill": "filling a tensor (full, full_like)",
    "view": "reading a view (contiguous)",
    "write": "writing to a view (strided_copy)",
}
# The suite's cases of them, by `op_type`.
OPERATORS: dict[Helper, tuple[str, ...]] = {
    "copy": ("assign",),
    "fill": ("fill_constant", "fill_any_like"),
    "view": ("contiguous",),
    "write": ("strided_copy",),
}


class DeviceFault(msgspec.Struct, frozen=True):
    """A helper that is broken on a device."""

    helper: Helper
    paths: tuple[str, ...]
    symptom: str

    @property
    def is_fatal(self) -> bool:
        """Nothing at all can be checked on those paths."""
        return self.helper in ("feed", "fetch")

    @property
    def headline(self) -> str:
        return f"the device is broken at {_HELPERS[self.helper]}"

    def __str__(self) -> str:
        lost = "No operator was checked there" if self.is_fatal else "Checks that need it are off"
        return f"{self.headline}, on {', '.join(self.paths)}: {self.symptom.rstrip('.')}. {lost}."


class Device(msgspec.Struct, frozen=True):
    """What a first look at a place has shown. The defaults are the CPU's."""

    faults: tuple[DeviceFault, ...] = ()
    survives_a_fork: bool = True  # a real driver seldom does
