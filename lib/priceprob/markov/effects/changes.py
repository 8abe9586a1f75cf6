"""The best way to cut the data into stretches, each with a chain of its own."""

from math import ceil, log
from typing import Any, NamedTuple

import numpy as np

from priceprob.markov.dirichlet import rising
from priceprob.markov.effects.profiles import profile
from priceprob.markov.effects.timeline import Timeline, pooled
from priceprob.validate import Floats, Ints

GRID = 200
MOST_WORDS = 512
"""The rarer contexts count as one, to keep the words to this many."""
MOST_SEQUENCES = 200
"""Changes of their own are sought in this many of the longest sequences."""


class Change(NamedTuple):
    """A stretch begins at `position` in the data's codes, and the cut gains `nats` of evidence.

    `time` is in usual steps. `before` and `after` are the `Profile`'s shares on each side.
    """

    position: int
    time: float
    nats: float
    before: Floats
    after: Floats


def find_changes(line: Timeline, order: int, own: bool = False) -> list[Change]:
    """The changes that all the sequences share, or else each one's `own`, in order of time."""
    parts = [line.by_time]
    if own:
        parts = np.split(np.arange(len(line)), np.flatnonzero(np.diff(line.who[:-1])) + 1)
        parts = sorted(parts, key=len, reverse=True)[:MOST_SEQUENCES]
    cost = log(GRID * len(parts))
    return [change for steps in parts for change in _best_cuts(line, order, steps, cost)]


def _best_cuts(line: Timeline, order: int, steps: Ints, cost: float) -> list[Change]:
    """The best cuts on a grid of `GRID` places, and then on ever finer grids around those.

    A cut pays `cost` nats, or half while its place is rough. It never parts steps with one time.
    """
    steps = steps[line.context(order)[steps] >= 0]
    time, size = line.time[steps], len(steps)
    _, _, contexts, counts = np.unique_all(line.context(order)[steps])
    words = pooled(counts, MOST_WORDS // line.m)[contexts] * line.m + line.x[steps]
    tables = rising(1 / 2, size)[1], rising(line.m / 2, size)[1]
    cuts, spacing = {}, ceil(size / GRID)
    wanted = np.arange(GRID) * spacing
    while spacing and len(wanted):
        edges = np.unique([0, *np.searchsorted(time, time.take(wanted, mode="clip")), size])
        cuts = _best_among(edges, words, line.m, tables, cost if spacing == 1 else cost / 2)
        spacing = ceil(spacing / 4) if spacing > 1 else 0
        wanted = np.add.outer(list(cuts), np.arange(-4, 5) * spacing).ravel()
    shares = profile(line, steps, np.searchsorted(list(cuts), np.arange(size), "right")).shares
    return [
        Change(int(line.index[steps[time == time[cut]]].min()), time[cut], nats, *shares[i : i + 2])
        for i, (cut, nats) in enumerate(cuts.items())
    ]


def _best_among(
    edges: Ints, words: Ints, m: int, tables: tuple[Floats, Floats], cost: float
) -> dict[int, float]:
    """The best of the `edges` at which to cut, by dynamic programming, and what each cut gains."""
    size, (for_word, for_row) = (words.max() // m + 1) * m, tables
    counts = [np.bincount(part, minlength=size) for part in np.split(words, edges[:-1])]
    before = np.cumsum(counts, axis=0).reshape(len(edges), -1, m)

    def evidence(start: int | slice, end: int) -> Any:
        """That of one steady chain between two edges, over a fair die's, in nats."""
        n = before[end] - before[start]
        return for_word[n].sum(axis=(-2, -1)) - for_row[n.sum(axis=-1)].sum(axis=-1)

    best, chosen = np.zeros(len(edges)), [[0]]  # for the words before each edge
    for end in range(1, len(edges)):
        totals = best[:end] + evidence(slice(end), end) - cost
        best[end] = totals.max()
        chosen.append([*chosen[totals.argmax()], end])
    triples = zip(chosen[-1], chosen[-1][1:], chosen[-1][2:], strict=False)
    return {
        edges[b]: float(evidence(a, b) + evidence(b, c) - evidence(a, c)) for a, b, c in triples
    }
