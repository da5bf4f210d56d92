import numpy as np
import paddle
from scipy.special import expit

from cases.nn.examples import Examples
from optest import OpTest


def lstm(from_input, from_hidden, _, cell):
    enter, forget, candidate, leave = np.split(from_input + from_hidden, 4, axis=1)
    cell = expit(forget) * cell + expit(enter) * np.tanh(candidate)
    return [expit(leave) * np.tanh(cell), cell]


def gru(from_input, from_hidden, hidden):
    x, h = np.split(from_input, 3, axis=1), np.split(from_hidden, 3, axis=1)
    reset, update = expit(x[0] + h[0]), expit(x[1] + h[1])
    return [update * hidden + (1 - update) * np.tanh(x[2] + reset * h[2])]


def elman(from_input, from_hidden, _):
    return [np.tanh(from_input + from_hidden)]


CELLS = {"LSTM": (lstm, 4, 2), "GRU": (gru, 3, 1), "RNN_TANH": (elman, 1, 1)}  # gates, states


def scan(cell, x, states, weights, biases, lengths, backwards):
    """One direction of one layer. Past a sequence's end, the state stays and the output is 0."""
    out = np.zeros((*x.shape[:2], states[0].shape[1]))
    for step in reversed(range(len(x))) if backwards else range(len(x)):
        new = cell(
            x[step] @ weights[0].T + biases[0], states[0] @ weights[1].T + biases[1], *states
        )
        running = (step < lengths)[:, None]
        states = [np.where(running, *pair) for pair in zip(new, states, strict=True)]
        out[step] = running * new[0]
    return out, states


def call_rnn(
    x, pre_state, weight_list, sequence_length=None, *, mode, is_bidirec, input_size, hidden_size
):
    """The function has an input for the dropout state, which the legacy operator lacks."""
    tensors = x, pre_state, weight_list, sequence_length, paddle.zeros([1], "uint8")
    return paddle._C_ops.rnn(*tensors, 0.0, is_bidirec, input_size, hidden_size, 1, mode, 0, False)


class TestRnn(OpTest):
    op_type = "rnn"
    python_api = call_rnn
    python_out_sig = ["Out", "DropoutState", "State"]
    steps, batch, features, hidden = 5, 4, 6, 3

    def layer(self, mode, directions=1, lengths=None):
        cell, gates, state_count = CELLS[mode]
        x = self.rng.normal(size=(self.steps, self.batch, self.features))
        states = self.rng.normal(size=(state_count, directions, self.batch, self.hidden))
        shapes = [(gates * self.hidden, width) for width in (self.features, self.hidden)]
        weights = [[self.rng.normal(0, 0.5, shape) for shape in shapes] for _ in range(directions)]
        biases = self.rng.normal(size=(directions, 2, gates * self.hidden))
        ends = np.full(self.batch, self.steps) if lengths is None else lengths
        runs = [
            scan(cell, x, states[:, way], weights[way], biases[way], ends, backwards=way == 1)
            for way in range(directions)
        ]
        self.inputs = {
            "Input": x,
            "PreState": list(states),
            "WeightList": [array for pair in (*weights, *biases) for array in pair],
            "SequenceLength": lengths,
        }
        sizes = {"input_size": self.features, "hidden_size": self.hidden}
        self.attrs = {"mode": mode, "is_bidirec": directions == 2, **sizes}
        self.outputs = {
            "Out": np.concatenate([out for out, _ in runs], axis=2),
            "State": list(np.stack([last for _, last in runs], axis=1)),
            "DropoutState": np.zeros(1, np.uint8),
        }
        self.check_output(no_check_set=["DropoutState"])
        self.check_grad(["Input", "PreState", "WeightList"], ["Out", "State"])

    def test_lstm(self):
        self.layer("LSTM")

    def test_gru_with_lengths(self):
        self.layer("GRU", lengths=np.array([5, 2, 4, 1], np.int32))

    def test_tanh_both_ways_with_lengths(self):
        self.layer("RNN_TANH", directions=2, lengths=np.array([5, 2, 4, 1], np.int32))


class TestGruUnit(Examples):
    op_type = "gru_unit"
    output_names = ["Gate", "ResetHiddenPrev", "Hidden"]
    no_gradient = ["Gate", "ResetHiddenPrev"]  # saved for the backward pass
    tensors = {"Input": (8, 15), "HiddenPrev": (8, 5), "Weight": (5, 15)}

    def reference(x, hidden, weight, bias=0.0, origin_mode=False, activation=2):
        # The weight's memory holds the two gates' matrix, and then the candidate's.
        width = hidden.shape[1]
        of_gates, of_candidate = (
            w.reshape(width, -1) for w in np.split(weight.ravel(), [2 * width**2])
        )
        for_gates, for_candidate = np.split(x + bias, [2 * width], axis=1)
        update, reset = np.split(expit(for_gates + hidden @ of_gates), 2, axis=1)
        candidate = {1: expit, 2: np.tanh}[activation](
            for_candidate + reset * hidden @ of_candidate
        )
        kept = update if origin_mode else 1 - update
        new = kept * hidden + (1 - kept) * candidate
        return np.hstack([update, reset, candidate]), reset * hidden, new

    def test_with_bias(self):
        self.check(**self.tensors, Bias=(1, 15))

    def test_origin_mode_with_a_sigmoid(self):
        self.check(**self.tensors, origin_mode=True, activation=1)
