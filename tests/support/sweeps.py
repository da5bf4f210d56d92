"""Make a sweep, and list or run its items."""

import unittest

from optest import OpSweep


def sweep(base=OpSweep, **attributes):
    return type("Case", (base,), attributes)


def items(cls, crossed=False):
    """The crossed items are apart, since they also find most faults that another kind finds."""
    names = {name[5:-1] for name in unittest.TestLoader().getTestCaseNames(cls)}
    return {name for name in names if name.startswith("crossed-") == crossed}


def failing(cls, crossed=False):
    result = unittest.TestResult()
    unittest.TestSuite(cls(f"test[{name}]") for name in sorted(items(cls, crossed))).run(result)
    assert not result.errors, result.errors[0][1]
    return {test._testMethodName[5:-1] for test, _ in result.failures}
