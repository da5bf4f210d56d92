import json

import pytest
from hypothesis import settings

from tests.support.builds import as_plug_in, built
from tests.support.harness import PADDLE_3
from tests.support.runs import Command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# These are about pytest, xdist, files and reports. They take minutes, so CI runs them once.
SAME_ON_EVERY_WHEEL = {"accept", "changed_failures", "engine", "install", "page", "plugin"}
SAME_ON_EVERY_WHEEL |= {"pull_requests", "run", "selection", "survival"}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem.removeprefix("test_") in SAME_ON_EVERY_WHEEL:
            item.add_marker(pytest.mark.same_on_every_wheel)


class Project:
    """A user's folder, and pytest run on it in a process of its own."""

    def __init__(self, pytester):
        self.pytester = pytester
        self.path = pytester.path

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def pytest(self, *arguments):
        self.pytester.chdir()
        return self.pytester.runpytest_subprocess(*arguments, timeout=240)

    def results(self, kind=None, file=".optest/results.jsonl"):
        lines = map(json.loads, (self.path / file).read_text().splitlines())
        return [line for line in lines if kind in (None, line["type"])]


@pytest.fixture
def project(pytester):
    return Project(pytester)


@pytest.fixture
def optest(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)
    return Command(tmp_path, capsysbinary)


@pytest.fixture
def device(pytestconfig, monkeypatch):
    if not PADDLE_3:
        pytest.skip("the plug-in is written against the headers of Paddle 3.3")
    monkeypatch.setenv("CUSTOM_DEVICE_ROOT", str(built(pytestconfig, "toy_npu.cc", as_plug_in)))
