"""Tell a fault of the machine, such as a full disk, from a defect of Paddle."""

import os
import tempfile
from collections.abc import Iterable

from optest.errors import MachineFault

SPARE_BYTES = 1 << 20  # for a program and its logs


def blame_a_system_call(error: BaseException | None) -> None:
    """Paddle raises OSError for its own reasons too. Only the system's errors have a number."""
    while error:
        if isinstance(error, OSError) and error.errno:
            raise MachineFault(str(error)) from error
        error = error.__cause__ or error.__context__


def require_room(folders: Iterable[str], size: int) -> None:
    """C++ ignores a write that fails, and the failure then comes later, in other words."""
    for folder in folders:
        try:
            os.makedirs(folder, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder) as file:
                file.write(bytes(size + SPARE_BYTES))
        except OSError as error:
            raise MachineFault(f"cannot write in {folder}: {error.strerror}") from None
