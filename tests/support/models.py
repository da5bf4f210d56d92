"""Small saved models and programs."""

from contextlib import contextmanager

import numpy as np
import paddle

from optest.program import Program, Ref, Step
from optest.runtime import c_ops, capabilities
from optest.runtime.state import preserved, static_mode

LEGACY_ONLY = not capabilities.SAVES_PIR


def drawn(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype("float32")


class Builder:
    """Writes a `Program`: `b.relu(b.input(x))`, with the arguments of `paddle._C_ops`."""

    def __init__(self):
        self.steps, self.tensors, self.weights = [], {}, set()

    def input(self, array):
        self.tensors[name := f"t{len(self.tensors)}"] = np.asarray(array)
        return Ref(name)

    def weight(self, array):
        self.weights.add((ref := self.input(array)).name)
        return ref

    def __getattr__(self, op):
        def call(*arguments):
            names = [each.name for each in c_ops.prototype(op).parameters]
            result, where = f"{op}_{len(self.steps)}", f"operator {len(self.steps)}"
            given = dict(zip(names, arguments, strict=True))
            self.steps.append(Step(op, given, {result: (0,)}, where))
            return Ref(result)

        return call

    def program(self, *outputs):
        labels = {f"output {at}": each.name for at, each in enumerate(outputs)}
        return Program(self.steps, self.tensors, labels, frozenset(self.weights))


class Saver:
    """Inside `saving`. Its models are built with Paddle's public functions."""

    def __init__(self):
        self.inputs, self.outputs, self.scope = [], [], paddle.static.Scope()

    def input(self, name, shape, dtype="float32"):
        self.inputs.append(paddle.static.data(name, shape, dtype))
        return self.inputs[-1]

    def weight(self, name, array):
        self.scope.var(name).get_tensor().set(array, paddle.CPUPlace())
        zeros = paddle.nn.initializer.Constant()
        return paddle.static.create_parameter(
            array.shape, array.dtype.name, name, default_initializer=zeros
        )


@contextmanager
def saving(prefix, legacy=LEGACY_ONLY):
    static = paddle.static
    with preserved(), static_mode("cpu", pir=not legacy, flags={}):
        with static.program_guard(program := static.Program(), static.Program()):
            yield (model := Saver())
        with static.scope_guard(model.scope):
            executor = static.Executor(paddle.CPUPlace())
            static.save_inference_model(
                str(prefix), model.inputs, model.outputs, executor, program=program
            )
