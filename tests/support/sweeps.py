"""Make a sweep, and list or run its items."""

import unittest

from optest import OpSweep


def sweep(base=OpSweep, **attributes):
    return type("Case", (base,), attributes)


def items(cls):
    return {name[5:-1] for name in unittest.TestLoader().getTestCaseNames(cls)}


def failing(cls):
    result = unittest.TestResult()
    unittest.TestLoader().loadTestsFromTestCase(cls).run(result)
    assert not result.errors, result.errors[0][1]
    return {test._testMethodName[5:-1] for test, _ in result.failures}
