"""Compile the C++ of tests/support/native, once for each source and Paddle."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import paddle
import pytest
from filelock import FileLock

NATIVE = Path(__file__).with_name("native")
PADDLE = Path(paddle.__file__).parent
SETUP = """
from paddle.utils.cpp_extension import CppExtension, setup
setup(name="planted_ops", ext_modules=CppExtension(["planted_ops.cc"], extra_compile_args=["-O0"]))
"""


def need_program(name):
    if not (found := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on the PATH")
    return found


def built(config, source, build):
    """The folder in which `build(folder)` has run on a copy of the source."""
    need_program("g++")
    key = hashlib.sha256((NATIVE / source).read_bytes() + str(PADDLE).encode()).hexdigest()[:12]
    folder = config.cache.mkdir(f"{source}-{paddle.__version__}-{key}")
    with FileLock(folder / "lock"):
        if not (folder / "done").exists():
            shutil.copy(NATIVE / source, folder)
            done = subprocess.run(build(folder), cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            (folder / "done").touch()
    return folder


def as_plug_in(folder):
    options = ["-std=c++17", "-shared", "-fPIC", "-w", "-DPADDLE_WITH_CUSTOM_DEVICE"]
    options += [f"-I{PADDLE}/include", f"-I{PADDLE}/include/third_party"]
    libraries = [f"-L{PADDLE}/base", f"-L{PADDLE}/libs", "-l:libpaddle.so", "-lphi_core"]
    libraries.append(f"-Wl,-rpath,{PADDLE}/base:{PADDLE}/libs")
    return ["g++", *options, "toy_npu.cc", "-o", "libtoy_npu.so", *libraries]


def as_package(folder):
    (folder / "setup.py").write_text(SETUP)
    target = ["--install-lib=site", "--single-version-externally-managed", "--record=files"]
    return [sys.executable, "setup.py", "install", *target]
