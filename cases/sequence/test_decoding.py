"""viterbi_decode, crf_decoding, ctc_align and beam_search."""

from itertools import groupby

import numpy as np

from optest import Input, OpSweep, Sample

from .rows import joined, ragged, sequences

NO_ONE_BEST = {
    "ties": "several candidates are the best",
    "inf": "the candidates of an infinite score tie",
    "nan": "NaN has no rank",
}


def best_path(emissions, transitions, start=0, stop=0):
    """The best score, and its path. `transitions[i, j]` is the score of tag j after tag i."""
    scores, paths = start + emissions[0], np.arange(emissions.shape[1])[:, None]
    for row in emissions[1:]:
        moves = scores[:, None] + transitions
        scores, paths = moves.max(0) + row, np.c_[paths[moves.argmax(0)], np.arange(len(row))]
    return (scores + stop).max(), paths[(scores + stop).argmax()]


def within_the_steps(emissions):
    def prepare(inputs, **attrs):
        lengths = inputs.get("Length")
        return (
            {} if lengths is None else {"Length": np.minimum(lengths, inputs[emissions].shape[1])}
        )

    return prepare


def tagging(lengths, with_ends, transitions=(4, 4)):
    tensors = {"Input": (len(lengths), 5, 4), "Transition": transitions}
    return tensors | {"Length": np.array(lengths), "include_bos_eos_tag": with_ends}


class TestViterbiDecode(OpSweep):
    """With `include_bos_eos_tag`, the last tag is the start, and the one before it the stop."""

    op_type = "viterbi_decode"
    takes = {"Input": "batch steps tags", "Transition": "tags tags", "steps": range(1, 65)}
    takes |= {"Length": Input("batch", dtype="int64"), "include_bos_eos_tag": [False, True]}
    scores = np.sin(np.arange(16.0) ** 2).reshape(4, 4)
    stop = np.array([0, 0, 1, 0])
    samples = [
        Sample(tagging([5, 1, 3], False), name="lengths-differ"),
        Sample(tagging([2, 3], False), name="all-shorter-than-the-padding"),
        Sample(tagging([5, 1, 3], True, scores + scores.T), name="symmetric-transitions"),
        # Leaving the stop tag is unlike reaching it.
        Sample(
            tagging([5, 1, 3], True, scores + 3 * stop - 9 * stop[:, None]), name="start-and-stop"
        ),
    ]
    domain = {"Length": (0, np.inf)}
    prepare = within_the_steps("Input")
    no_gradient = ["Scores"]
    undefined = NO_ONE_BEST

    def reference(emissions, transitions, lengths, include_bos_eos_tag):
        if (lengths < 0).any():
            raise ValueError("a length is not negative")
        ends = (transitions[-1], transitions[:, -2]) if include_bos_eos_tag else ()
        pairs = zip(emissions, lengths, strict=True)
        best = [best_path(rows[:n], transitions, *ends) for rows, n in pairs]
        paths = [np.pad(path, (0, max(lengths) - len(path))) for _, path in best]
        return np.array([score for score, _ in best]), np.stack(paths)


class TestCrfDecoding(OpSweep):
    """The first two rows of Transition score the start and the stop. With Label, it marks hits."""

    op_type = "crf_decoding"
    takes = {"Emission": "rows tags", "Transition": "tags+2 tags"}
    packed = {"Emission": ragged([5, 1, 3], 4), "Transition": (6, 4)}
    padded = {
        "Emission": (3, 5, 4),
        "Transition": (6, 4),
        "Label": None,
        "Length": np.array([5, 1, 3]),
    }
    takes |= {"Label": Input("rows 1", dtype="int64")}
    samples = [
        packed,
        Sample(packed | {"Label": (np.arange(9)[:, None] % 4, [[5, 1, 3]])}, name="labels"),
        Sample(padded, name="padded"),
        Sample(padded | {"Label": np.arange(15).reshape(3, 5) % 4}, name="padded-labels"),
        # Vector code serves float32 from 8 or 16 tags on.
        Sample({"Emission": ragged([5, 1, 3], 19), "Transition": (21, 19)}, dtype="float32"),
    ]
    refuses = [packed | {"Transition": (4, 4)}]
    undefined = NO_ONE_BEST

    def reference(emissions, transitions, labels=None, lengths=None):
        def tags(rows):
            return best_path(rows, transitions[2:], *transitions[:2])[1]

        if lengths is None:
            found, lod = joined([tags(rows)[:, None] for rows in sequences(emissions)])
            return found if labels is None else np.int64(found == labels[0]), lod
        found = np.full(emissions.shape[:2], -1)
        for at, length in enumerate(lengths):
            found[at, :length] = tags(emissions[at, :length])
        return found.clip(0) if labels is None else np.int64(found == labels)


class TestCtcAlign(OpSweep):
    op_type = "ctc_align"
    takes = {"Input": "batch steps", "InputLength": Input("batch 1")}
    takes |= {"blank": range(3), "merge_repeated": [True, False], "padding_value": range(-1, 9)}
    padded = {"Input": (3, 9), "InputLength": (3, 1)}
    samples = [
        padded,
        padded | {"blank": 2, "merge_repeated": False, "padding_value": -1},
        {"Input": (np.array([[1, 1, 0, 1, 2, 2, 2, 0, 0, 3]]).T, [[6, 2, 2]])},
        {
            "Input": (np.array([[1, 1, 0, 1, 2, 2]]).T, [[4, 2]]),
            "blank": 2,
            "merge_repeated": False,
        },
    ]
    domain = {"Input": (-1, 3), "InputLength": (-1, np.inf)}
    not_compared = {"OutputLength": "the LoD of the result holds the lengths"}

    def prepare(inputs, **attrs):
        lengths = inputs.get("InputLength")
        return {} if lengths is None else {"InputLength": lengths.clip(0, inputs["Input"].shape[1])}

    def reference(tokens, lengths=None, blank=0, merge_repeated=True, padding_value=0):
        def aligned(row):
            kept = [token for token, _ in groupby(row)] if merge_repeated else row
            return np.array([token for token in kept if token != blank], row.dtype)

        if lengths is None:
            if tokens[0].shape[1] != 1:
                raise NotImplementedError("with a LoD, each row is one token")
            return joined([aligned(rows[:, 0])[:, None] for rows in sequences(tokens)])
        out, counts = np.full_like(tokens, padding_value), np.zeros_like(lengths)
        for at, (row, (length,)) in enumerate(zip(tokens, lengths, strict=True)):
            kept = aligned(row[:length])
            out[at, : len(kept)], counts[at] = kept, len(kept)
        return out, counts


class TestBeamSearch(OpSweep):
    """Each source keeps its best continuations, by prefix. A prefix that has ended only repeats.

    Its kernels read every score as float32, so the other samples and the edges are in float32.
    """

    op_type = "beam_search"
    lod = [[2, 3], [1] * 5]
    takes = {
        "scores": "prefixes words",
        "ids": Input("prefixes words", dtype="int64", optional=True),
    }
    takes |= {"beam_size": range(1, 6), "words": range(1, 65)}
    first = {"pre_ids": np.array([[1, 2, 3, 4, 5]]).T, "pre_scores": (5, 1)}
    first |= {
        "ids": ((5, 3), lod),
        "scores": ((5, 3), lod),
        "level": 0,
        "beam_size": 2,
        "end_id": 0,
    }
    samples = [
        Sample(first, name="accumulated", dtype="float32"),
        Sample(
            first | {"is_accumulated": False, "beam_size": 3}, name="probabilities", dtype="float32"
        ),
        Sample(first | {"end_id": 4, "beam_size": 5}, name="a-prefix-has-ended", dtype="float32"),
        Sample(first, name="float64"),
    ]
    domain = {"scores": (0, 9), "pre_scores": (0, 9), "ids": (5, np.inf)}
    no_gradient = ["selected_scores"]
    returns = {"parent_idx": "int32"}
    undefined = NO_ONE_BEST

    def reference(last, so_far, ids, scores, level, beam_size, end_id, is_accumulated=True):
        scores, lod = scores
        ids = np.indices(scores.shape)[1] if ids is None else ids[0]
        scores = scores if is_accumulated else so_far + np.log(scores)

        def continuations(prefix):
            if last[prefix, 0] == end_id:
                return [(so_far[prefix, 0], prefix, end_id)]
            return [
                (score, prefix, id) for score, id in zip(scores[prefix], ids[prefix], strict=True)
            ]

        kept = []
        for prefixes in sequences((np.arange(len(scores)), [lod[level]])):
            best = sorted((each for at in prefixes for each in continuations(at)), reverse=True)
            best = sorted(best[:beam_size], key=lambda each: each[1])
            if best and all(last[prefix, 0] == end_id for _, prefix, _ in best):
                raise NotImplementedError("a source whose prefixes have all ended is dropped")
            kept += best
        totals, parents, words = map(np.array, zip(*kept, strict=True))
        lod = [lod[level], np.bincount(parents, minlength=len(scores)).tolist()]
        return (words[:, None], lod), (totals[:, None], lod), parents


class TestBeamSearchAtTheInnerLevel(TestBeamSearch):
    """At the level 1, each inner sequence has a beam of its own."""

    lod = [[2], [2, 3]]
    tensors = dict.fromkeys(["ids", "scores"], ((5, 3), lod))
    samples = [Sample(TestBeamSearch.first | tensors | {"level": 1}, "inner-level", "float32")]
    dtypes, edges = ["float32"], False
