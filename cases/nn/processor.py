"""For kernels that are compiled for one instruction set, and die on a processor without it."""

import unittest
from pathlib import Path

CPU_INFO = Path("/proc/cpuinfo")  # Paddle 2 has no function that tells
FLAGS = CPU_INFO.read_text().split() if CPU_INFO.exists() else []

needs_avx512 = unittest.skipIf("avx512f" not in FLAGS, "the kernel needs AVX-512")
