"""The measured allowance of a whole program."""

import numpy as np
import pytest

from optest.programs.allowance import Spread


@pytest.mark.filterwarnings("error")
def test_a_change_near_the_largest_number_gives_no_warning():
    assert Spread(np.ones(2), np.full(2, np.finfo(float).max)).says_little()
