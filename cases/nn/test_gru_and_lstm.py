"""gru_unit, and gru, lstm and their fused forms, which run over sequences with LoD."""

import numpy as np
from scipy.special import expit

from optest import Input, OpSweep, Sample

# gru_unit gives them by number, in this order.
ACTIVATIONS = {
    "identity": lambda x: x,
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
}
LOD, BOTH = [[3, 1, 5]], [False, True]
SIZES = {"d": range(1, 64), "sequences": [3]}
STATE = "sequences d"
WEIGHTS = ["Weight", "WeightX", "WeightH", "Bias", "LSTMWeight", "LSTMBias"]
SMALL = dict.fromkeys([*WEIGHTS, "H0", "C0", "HiddenPrev"], (-1, 1))


def gru_step(x, hidden, weight, activation="tanh", gate_activation="sigmoid", origin_mode=False):
    # The weight's memory holds the two gates' matrix, and then the candidate's.
    width = hidden.shape[-1]
    of_gates, of_candidate = np.split(weight.reshape(3 * width**2), [2 * width**2])
    for_gates, for_candidate = np.split(x, [2 * width], axis=-1)
    gates = ACTIVATIONS[gate_activation](for_gates + hidden @ of_gates.reshape(width, -1))
    update, reset = np.split(gates, 2, axis=-1)
    candidate = ACTIVATIONS[activation](
        for_candidate + reset * hidden @ of_candidate.reshape(width, -1)
    )
    kept = update if origin_mode else 1 - update
    return np.hstack([gates, candidate]), reset * hidden, kept * hidden + (1 - kept) * candidate


def lstm_step(
    sums,
    cell,
    peepholes=(0, 0, 0),
    gate_activation="sigmoid",
    cell_activation="tanh",
    candidate_activation="tanh",
):
    gate, (candidate, enter, forget, leave) = ACTIVATIONS[gate_activation], sums
    entering = gate(enter + peepholes[0] * cell) * ACTIVATIONS[candidate_activation](candidate)
    cell = gate(forget + peepholes[1] * cell) * cell + entering
    return gate(leave + peepholes[2] * cell) * ACTIVATIONS[cell_activation](cell), cell


def over_sequences(step, lod, first_states, width, is_reverse=False):
    """`step` gets a row, the rows of its sequence, and the states. An absent state is 0."""
    (lengths,) = lod
    first = [np.zeros((len(lengths), width)) if each is None else each for each in first_states]
    results = np.zeros((len(first), sum(lengths), width))
    for end, length, *states in zip(np.cumsum(lengths), lengths, *first, strict=True):
        rows = range(end - length, end)
        for row in reversed(rows) if is_reverse else rows:
            results[:, row] = states = step(row, rows, *states)
    return [(each, lod) for each in results]


def gru(x, weight, bias, first, is_reverse=False, use_seq=True, is_test=False, **attrs):
    rows = x[0] if bias is None else x[0] + bias

    def step(row, _, hidden):
        return gru_step(rows[row], hidden, weight, **attrs)[2:]

    return {"Hidden": over_sequences(step, x[1], [first], len(weight), is_reverse)[0]}


def lstm(x, weight, bias, hidden=None, cell=None, use_peepholes=True, is_reverse=False, **attrs):
    """After the four gates' biases come the weights of the three peepholes."""
    parts = bias.reshape(7 if use_peepholes else 4, len(weight))
    peepholes = parts[4:] if use_peepholes else (0, 0, 0)
    activations = {name: each for name, each in attrs.items() if name.endswith("activation")}

    def step(row, _, hidden, cell):
        sums = (x[0][row] + hidden @ weight).reshape(4, -1) + parts[:4]
        return lstm_step(sums, cell, peepholes, **activations)

    states = over_sequences(step, x[1], [hidden, cell], len(weight), is_reverse)
    return dict(zip(["Hidden", "Cell"], states, strict=True))


class TestGruUnit(OpSweep):
    op_type = "gru_unit"
    takes = {
        "Input": "n 3*d",
        "HiddenPrev": "n d",
        "Weight": "d 3*d",
        "Bias": Input("1 3*d", optional=True),
        "d": SIZES["d"],
        "activation": [0, 1, 2, 3],
        "gate_activation": [0, 1, 2, 3],
        "origin_mode": BOTH,
    }
    plain = {"Input": (8, 15), "HiddenPrev": (8, 5), "Weight": (5, 15), "Bias": (1, 15)}
    samples = [
        Sample(plain, name="plain"),
        Sample({**plain, "Bias": None, "origin_mode": True, "activation": 1}, name="origin-mode"),
        Sample({**plain, "activation": 3, "gate_activation": 2}, name="other-activations"),
    ]
    domain = SMALL
    valid = {}
    no_gradient = ["Gate", "ResetHiddenPrev"]  # saved for the backward pass

    def reference(x, hidden, weight, bias, activation=2, gate_activation=1, origin_mode=False):
        names = list(ACTIVATIONS)
        x = x if bias is None else x + bias
        return gru_step(x, hidden, weight, names[activation], names[gate_activation], origin_mode)


def workspace(*names):
    return dict.fromkeys(names, "it is a workspace, whose layout the kernel chooses")


class Gru(OpSweep):
    domain = SMALL
    valid = {}
    shared = {
        "Bias": Input("1 3*d", optional=True),
        "H0": Input(STATE, optional=True),
        **SIZES,
        "activation": list(ACTIVATIONS),
        "is_reverse": BOTH,
        "origin_mode": BOTH,
    }
    others = {"activation": "relu", "gate_activation": "tanh"}


class TestGru(Gru):
    op_type = "gru"
    reference = gru
    takes = {"Input": "rows 3*d", "Weight": "d 3*d", **Gru.shared}
    plain = {"Input": ((9, 12), LOD), "Weight": (4, 12), "Bias": (1, 12), "H0": (3, 4)}
    samples = [
        Sample(plain, name="plain"),
        Sample({**plain, "is_reverse": True}, name="reversed"),
        Sample({**plain, "origin_mode": True}, name="origin-mode"),
        Sample({**plain, **Gru.others}, name="other-activations"),
    ]


class TestGruInInference(TestGru):
    samples = [Sample({**TestGru.plain, "is_test": True}, name="plain")]
    no_gradient, dtypes, edges = ["Hidden"], ["float64"], False

    def reference(*inputs, is_test, **attrs):
        return gru(*inputs, **attrs)


class TestFusionGru(Gru):
    op_type = "fusion_gru"
    takes = {"X": "rows m", "WeightX": "m 3*d", "WeightH": "d 3*d", **Gru.shared, "use_seq": BOTH}
    weights = {"WeightX": (5, 12), "WeightH": (4, 12), "Bias": (1, 12)}
    plain = {"X": ((9, 5), LOD), **weights, "H0": (3, 4)}
    samples = [
        Sample(plain, name="plain"),
        Sample({**plain, "use_seq": False}, name="batched"),
        Sample({**plain, "is_reverse": True}, name="reversed"),
        Sample({**plain, "is_reverse": True, "use_seq": False}, name="batched-reversed"),
        Sample({**plain, "origin_mode": True}, name="origin-mode"),
        Sample({**plain, **Gru.others}, name="other-activations"),
    ]
    no_gradient = ["Hidden"]
    not_compared = workspace("XX", "BatchedInput", "BatchedOut", "ReorderedH0")

    def reference(x, projection, *rest, **attrs):
        return gru((x[0] @ projection, x[1]), *rest, **attrs)


class Lstm(OpSweep):
    domain = SMALL
    valid = {}
    # The first states come together or not at all, so neither is optional by itself.
    shared = {"Bias": "1 7*d", "H0": STATE, "C0": STATE, **SIZES, "is_reverse": BOTH}
    others = {
        "gate_activation": "tanh",
        "cell_activation": "relu",
        "candidate_activation": "sigmoid",
    }


def lstm_samples(tensors, **options):
    plain = {**tensors, "Bias": (1, 21), "H0": (3, 3), "C0": (3, 3)}
    variants = {
        "plain": {},
        "from-zero": {"H0": None, "C0": None},
        "no-peepholes": {"Bias": (1, 12), "use_peepholes": False},
        "reversed": {"is_reverse": True},
        "other-activations": Lstm.others,
    }
    return [Sample({**plain, **each}, name=name, **options) for name, each in variants.items()]


def batched(samples):
    return [Sample({**s.arguments, "use_seq": False}, name=f"batched-{s.name}") for s in samples]


class TestLstm(Lstm):
    op_type = "lstm"
    reference = lstm
    takes = {"Input": "rows 4*d", "Weight": "d 4*d", **Lstm.shared}
    # The cells' cotangent has a sample of its own, so that a fault in it hides nothing else.
    samples = lstm_samples({"Input": ((9, 12), LOD), "Weight": (3, 12)}, no_gradient=["Cell"])
    samples += [Sample(samples[0].arguments, name="gradient-of-the-cells")]
    refuses = [Sample({**samples[0].arguments, "Bias": (1, 12)}, name="peepholes-without-weights")]


class TestLstmInInference(TestLstm):
    samples = [Sample({**TestLstm.samples[0].arguments, "is_test": True}, name="plain")]
    no_gradient, refuses, dtypes, edges = ["Hidden", "Cell"], (), ["float64"], False

    def reference(*inputs, is_test, **attrs):
        return lstm(*inputs, **attrs)


BATCHED = ["XX", "BatchedInput", "BatchedHidden", "BatchedCell", "ReorderedH0", "ReorderedC0"]


class TestFusionLstm(Lstm):
    op_type = "fusion_lstm"
    takes = {"X": "rows m", "WeightX": "m 4*d", "WeightH": "d 4*d", **Lstm.shared, "use_seq": BOTH}
    samples = lstm_samples({"X": ((9, 5), LOD), "WeightX": (5, 12), "WeightH": (3, 12)})
    samples += batched(samples[:4])
    no_gradient = ["Hidden", "Cell"]
    not_compared = workspace(*BATCHED, "CheckedCell")

    def reference(x, projection, *rest, **attrs):
        return lstm((x[0] @ projection, x[1]), *rest, **attrs)


class TestFusionLstmOnOneDnn(OpSweep):
    """No pass chooses that kernel."""

    op_type, dtypes, edges = "fusion_lstm", ["float32"], False
    samples = [Sample({**TestFusionLstm.samples[0].arguments, "use_mkldnn": True}, name="plain")]
    no_gradient = ["Hidden"]
    not_compared = TestFusionLstm.not_compared | {"Cell": "oneDNN gives no cell of each step"}

    def reference(*inputs, use_mkldnn):
        return {"Hidden": TestFusionLstm.reference(*inputs)["Hidden"]}


class TestFusedEmbeddingFcLstm(Lstm):
    op_type = "fused_embedding_fc_lstm"
    takes = {
        "Ids": Input("rows 1", below="words"),
        "Embeddings": "words 4*d",
        "WeightH": "d 4*d",
        **Lstm.shared,
        "use_seq": BOTH,
    }
    ids = np.array([5, 0, 2, 2, 1, 4, 0, 3, 5]).reshape(9, 1)
    samples = lstm_samples({"Ids": (ids, LOD), "Embeddings": (6, 12), "WeightH": (3, 12)})
    samples += batched(samples[:4])
    no_gradient = ["Hidden", "Cell"]
    not_compared = workspace(*BATCHED)

    def reference(ids, table, weight, bias, *states, **attrs):
        if (ids[0] < 0).any():
            raise IndexError("an id does not count from the end")
        bias[:, : weight.shape[1]] = 0  # the table already holds the gates' biases
        return lstm((table[ids[0][:, 0]], ids[1]), weight, bias, *states, **attrs)


class TestAttentionLstm(OpSweep):
    """At each step, the input is a mean of the whole sequence, weighted by the last cell."""

    op_type = "attention_lstm"
    number = Input("1 1", optional=True)
    takes = {
        "X": "rows m",
        "C0": STATE,
        "H0": Input(STATE, optional=True),
        "AttentionWeight": "m+d 1",
        **dict.fromkeys(["AttentionBias", "AttentionScalar", "AttentionScalarBias"], number),
        "LSTMWeight": "d+m 4*d",
        "LSTMBias": "1 4*d",
        **SIZES,
    }
    plain = {
        "X": ((9, 5), LOD),
        "C0": (3, 4),
        "H0": (3, 4),
        "AttentionWeight": (9, 1),
        "AttentionBias": (1, 1),
        "AttentionScalar": (1, 1),
        "AttentionScalarBias": (1, 1),
        "LSTMWeight": (9, 16),
        "LSTMBias": (1, 16),
    }
    samples = [
        Sample(plain, name="plain"),
        Sample({**plain, **Lstm.others}, name="other-activations"),
    ]
    domain = SMALL | {name: (-1, 1) for name in plain if name.startswith("Attention")}
    domain["AttentionScalar"] = (0.5, 2)  # a negative one would make most scores 0
    no_gradient = ["Hidden", "Cell"]
    not_compared = workspace("AttentionedX", "AttentionFCOut", "LSTMX", "LSTMOUT")

    def reference(x, cell, hidden, scorer, offset, factor, shift, weight, bias, **activations):
        def step(_, rows, hidden, cell):
            pairs = np.hstack([x[0][rows], np.tile(cell, (len(rows), 1))])
            scores = np.maximum(pairs @ scorer + (0 if offset is None else offset), 0)
            if factor is not None:
                scores = np.maximum(scores * factor + (0 if shift is None else shift), 0)
            shares = np.exp(scores - scores.max())
            mean = (shares / shares.sum() * x[0][rows]).sum(0)
            forget, enter, leave, candidate = (np.r_[hidden, mean] @ weight + bias).reshape(4, -1)
            return lstm_step((candidate, enter, forget, leave), cell, **activations)

        return tuple(over_sequences(step, x[1], [hidden, cell], cell.shape[1]))
