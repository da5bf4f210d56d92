"""For kernels that are compiled for one instruction set, and die on a processor without it."""

import unittest

from optest.runtime.inventory import cpu_abilities

needs_avx512 = unittest.skipIf("avx512" not in cpu_abilities(), "the kernel needs AVX-512")
