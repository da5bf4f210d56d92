import pytest

from tests.support.commands import optest_in
from tests.support.harness import PADDLE_3


@pytest.mark.skipif(not PADDLE_3, reason="Paddle 2 does not run this operator under to_static")
def test_fork_survives_if_an_executors_thread_is_the_first_to_use_blas(tmp_path):
    """This witness runs only under to_static, and its differences are then taken on PIR."""
    chosen = "-k", "witness-to-static-loses-keyword-defaults"
    ran = optest_in(tmp_path, "run", "rnn", "--optest-paths=all", "-n0", *chosen)
    assert "1 passed" in ran.stdout
