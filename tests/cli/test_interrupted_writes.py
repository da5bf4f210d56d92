"""A full disk or Ctrl-C in the middle of a command leaves the files as they were."""

import errno
from pathlib import Path

import pytest

from optest.defects import WHITE_LIST
from optest.errors import BadFile
from tests.support.runs import sound, wrong_values

FULL = OSError(errno.ENOSPC, "No space left on device")


def fail_in(patch, method, name, error):
    """Writing a file with `name` in its name creates it, and then fails."""
    original = getattr(Path, method)

    def write(path, *arguments, **keywords):
        if name not in path.name:
            return original(path, *arguments, **keywords)
        path.touch()
        raise error

    patch.setattr(Path, method, write)


@pytest.mark.parametrize("name", ["layer", "known_failures"])
@pytest.mark.parametrize(
    ("error", "status", "message"), [(FULL, 2, "No space"), (KeyboardInterrupt, 130, "interrupted")]
)
def test_accept_into_a_new_folder_can_be_tried_again(optest, name, error, status, message):
    optest.lists(WHITE_LIST, "relu")
    failed = wrong_values(status="failed", record={"variant": "views"})
    results = optest.results([*sound(), failed], lists="white_lists")
    accept = ["lists", "accept", results, "--lists=mine", "--reason=why"]
    with pytest.MonkeyPatch.context() as patch:
        fail_in(patch, "write_text", name, error)
        found, text = optest(*accept)
    assert (found, message in text, list(Path("mine").iterdir())) == (status, True, [])
    assert optest(*accept)[0] == 0
    assert {path.name for path in Path("mine").iterdir()} == {"known_failures.toml", "layer.toml"}


def test_results_that_cannot_be_sorted_leave_no_second_file(optest, monkeypatch):
    fail_in(monkeypatch, "write_bytes", "sorted", FULL)
    with pytest.raises(BadFile, match="No space"):
        optest.results(sound())
    assert [path.name for path in Path().iterdir()] == ["run.jsonl"]
