"""rnn: layers of LSTM, GRU or plain cells over a padded batch."""

import numpy as np
import paddle
from scipy.special import expit

from optest import Input, OpSweep, Sample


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


def rectified(from_input, from_hidden, _):
    return [np.maximum(from_input + from_hidden, 0)]


# Each with its numbers of gates and of states.
CELLS = {
    "LSTM": (lstm, 4, 2),
    "GRU": (gru, 3, 1),
    "RNN_TANH": (elman, 1, 1),
    "RNN_RELU": (rectified, 1, 1),
}
STEPS, BATCH, FEATURES, HIDDEN = 5, 4, 6, 3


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
    x,
    pre_state,
    weight_list,
    sequence_length=None,
    *,
    mode,
    is_bidirec,
    input_size,
    hidden_size,
    num_layers,
    dropout_prob=0.0,
    is_test=False,
    seed=0,
):
    """The function has an input for the dropout state, which the legacy operator lacks."""
    tensors = x, pre_state, weight_list, sequence_length, paddle.zeros([1], "uint8")
    sizes = input_size, hidden_size, num_layers
    return paddle._C_ops.rnn(*tensors, dropout_prob, is_bidirec, *sizes, mode, seed, is_test)


def network(mode, layers=1, directions=1, lengths=None, features=FEATURES, hidden=HIDDEN, **attrs):
    """The weights go by layer and then by direction, and all the biases come after them."""
    _, gates, states = CELLS[mode]
    widths = [features] * directions + [directions * hidden] * directions * (layers - 1)
    weights = [(gates * hidden, size) for width in widths for size in (width, hidden)]
    return {
        "Input": (STEPS, BATCH, features),
        "PreState": [(layers * directions, BATCH, hidden)] * states,
        "WeightList": weights + [(gates * hidden,)] * len(weights),
        "SequenceLength": lengths,
        "mode": mode,
        "is_bidirec": directions == 2,
        "input_size": features,
        "hidden_size": hidden,
        "num_layers": layers,
        **attrs,
    }


class TestRnn(OpSweep):
    op_type = "rnn"
    python_api = call_rnn
    python_out_sig = ["Out", "DropoutState", "State"]
    takes = {
        "Input": f"steps batch {FEATURES}",
        "PreState": f"runs batch {HIDDEN}",
        "SequenceLength": Input("batch", "int32", optional=True),
        "runs": lambda num_layers, is_bidirec: [num_layers * (1 + is_bidirec)],
    }
    lengths = np.array([5, 2, 4, 1], np.int32)
    samples = [
        Sample(network("LSTM"), name="lstm"),
        Sample(network("GRU", lengths=lengths), name="gru-with-lengths"),
        Sample(network("RNN_TANH", 1, 2, lengths), name="tanh-both-ways-with-lengths"),
        Sample(network("LSTM", 2, 2), name="lstm-two-layers-both-ways"),
        Sample(network("GRU", 2, 2), name="gru-two-layers-both-ways"),
        Sample(network("RNN_RELU", 3), name="relu-three-layers"),
        Sample(network("RNN_TANH", 2, dropout_prob=1.0), name="everything-dropped"),
        Sample(
            network("LSTM", 2, 2, lengths, dropout_prob=0.5, is_test=True),
            name="inference",
            no_gradient=["Out", "State"],
        ),
        Sample(network("GRU", features=2, hidden=5), name="other-sizes"),
    ]
    domain, valid = {"WeightList": (-1, 1), "PreState": (-2, 2)}, {}
    not_compared = {"Reserve": "it is a workspace, whose layout the kernel chooses"}
    no_check_set = ["DropoutState"]

    def reference(x, states, parameters, lengths, mode, is_bidirec, num_layers, **attrs):
        if attrs.get("dropout_prob", 0) < 0 or (lengths is not None and (lengths < 0).any()):
            raise ValueError("a probability and a length are not negative")
        if not len(x) or any(each.shape[1] != x.shape[1] for each in states):
            raise ValueError("it needs a step, and a state for each sequence")
        _, gates, count = CELLS[mode]
        if len(parameters[0]) != gates * attrs["hidden_size"] or len(states) != count:
            raise ValueError("the weights or the states are those of another cell")
        if 0 < attrs.get("dropout_prob", 0) < 1 and not attrs.get("is_test"):
            raise NotImplementedError("what is dropped is random")
        ends = np.full(x.shape[1], len(x)) if lengths is None else lengths
        if (ends > len(x)).any():
            raise ValueError("no sequence is longer than the input")
        pairs = list(zip(parameters[::2], parameters[1::2], strict=True))
        weights, biases, last = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :], []
        for layer in range(num_layers):
            if layer and attrs.get("dropout_prob") == 1 and not attrs.get("is_test"):
                x = np.zeros_like(x)
            outs = []
            for backwards in range(1 + is_bidirec):
                run = len(last)
                first = [each[run] for each in states]
                out, final = scan(
                    CELLS[mode][0], x, first, weights[run], biases[run], ends, backwards
                )
                outs.append(out)
                last.append(final)
            x = np.concatenate(outs, axis=2)
        state = list(np.stack(last, axis=1))
        return {"Out": x, "State": state, "DropoutState": np.zeros(1, np.uint8)}


class TestRnnWithItsOwnSeed(TestRnn):
    samples = [Sample(network("RNN_TANH", 2, dropout_prob=1.0, seed=7), name="everything-dropped")]
    dtypes, edges = ["float64"], False
