"""Rows that a LoD groups into sequences."""

import numpy as np

LENGTHS = [40, 1, 25, 34]
POOLS = {
    "AVERAGE": lambda rows: rows.mean(0),
    "SUM": lambda rows: rows.sum(0),
    "SQRT": lambda rows: rows.sum(0) / np.sqrt(len(rows)),
    "MAX": lambda rows: rows.max(0),
    "FIRST": lambda rows: rows[0],
    "LAST": lambda rows: rows[-1],
}


def ragged(lengths, *row):
    """A sample's tensor of sequences of these lengths, whose rows have the shape `row`."""
    return (sum(lengths), *row), [lengths]


def sequences(tensor):
    rows, lod = tensor
    if len(rows) != sum(lod[-1]):
        raise ValueError("the LoD does not add up to the rows")
    return np.split(rows, np.cumsum(lod[-1])[:-1])


def joined(parts):
    return np.concatenate(parts), [list(map(len, parts))]


def pooled(tensor, pooltype, pad_value=0.0):
    padding = np.full(tensor[0].shape[1:], pad_value)
    return np.array([POOLS[pooltype](rows) if len(rows) else padding for rows in sequences(tensor)])
