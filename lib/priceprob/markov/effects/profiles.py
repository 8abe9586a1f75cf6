"""How often the commonest labels came in each cell of a cause, as counted."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from priceprob.markov.effects.terms import Term
from priceprob.markov.effects.timeline import Timeline
from priceprob.validate import Floats, Ints

MOST_LABELS = 4
MOST_STRETCHES = 80


class Profile(NamedTuple):
    """A row for each cell that has symbols: a stretch, sequence, position, phase or given label.

    A cell has its number, and the position of its `first` symbol. `shares` has a column for each
    of `labels`, and a last for repeats of the symbol before: NaN if no symbol has one before it.
    """

    labels: list[int]
    cells: Ints
    first: Ints
    shares: Floats


def profile_of(line: Timeline, term: Term) -> Profile:
    """A cell for each key of `term`; but for a drift, equal stretches, unless it is by sequence."""
    keys = term.keys(line)[:-1]
    if term.kind == "drift" and (term.form != "own drift" or not keys.any()):
        keys = np.argsort(line.by_time) * min(MOST_STRETCHES, isqrt(len(line))) // len(line)
    steps = line.by_time[keys[line.by_time] >= 0]
    return profile(line, steps, keys[steps])


def profile(line: Timeline, steps: Ints, keys: Ints) -> Profile:
    """The profile of these `steps`, in the cells that their `keys` name."""
    labels = [1] if line.m == 2 else sorted(line.commonest[:MOST_LABELS].tolist())
    cells, firsts, keys = np.unique(keys, return_index=True, return_inverse=True)
    now, before = line.label(0, steps), line.label(1, steps)
    shares = [np.bincount(keys, now == label) / np.bincount(keys) for label in labels]
    with_past = np.bincount(keys, before >= 0)
    repeats = np.bincount(keys, now == before) / np.where(with_past, with_past, np.nan)
    return Profile(labels, cells, line.index[steps[firsts]], np.column_stack([*shares, repeats]))
