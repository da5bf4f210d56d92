"""For kernels that are compiled for one instruction set, and die on a processor without it."""

from pathlib import Path

import pytest

CPU_INFO = Path("/proc/cpuinfo")  # Paddle 2 has no function that tells
FLAGS = CPU_INFO.read_text().split() if CPU_INFO.exists() else []

needs_avx512 = pytest.mark.skipif("avx512f" not in FLAGS, reason="the kernel needs AVX-512")
