"""With many labels, the commonest carry the effects. This learns which of the rest comes."""

from math import comb, log

import numpy as np

from priceprob.markov.dirichlet import log_evidence
from priceprob.markov.effects.timeline import MOST_CLASSES, Timeline
from priceprob.validate import Floats, Ints


class RareLabels:
    """The law of a label given its class: its share of the class, under a Dirichlet(½) prior.

    With `repeats`, a rare label after a rare one is the same again with the chance `repeat`.
    `log_evidence` pays for the choice of the rare labels. `variances` are those of ln `shares`.
    """

    def __init__(self, line: Timeline, repeats: bool) -> None:
        m, self.classes = line.data.m, line.classes
        self.rare = rare = (line.classes == MOST_CLASSES - 1) & (m > MOST_CLASSES)
        self.shares, self.variances = np.ones(m), np.zeros(m)
        self.log_evidence = self.repeat = 0.0
        if not rare.any():
            return
        now, before = line.label(0)[:-1], line.label(1)[:-1]
        both = rare[now] & rare[before] & repeats
        again = np.bincount((now == before)[both], minlength=2)
        counts = np.bincount(now[~both | (now != before)], minlength=m)[rare[:-1]]
        self.shares[rare[:-1]] = (counts + 0.5) / (counts + 0.5).sum()
        self.variances[rare[:-1]] = 1 / (counts + 0.5)
        self.repeat = repeats * (again[1] + 0.5) / (again.sum() + 1)
        each = (log_evidence(n, n.sum(keepdims=True), len(n), 0.5) for n in (counts, again))
        self.log_evidence = sum(each) - log(comb(m, len(counts)))

    def chances(self, of_classes: Floats, before: Ints) -> Floats:
        """Rows of chances for the labels, from the classes' and the label `before` each row."""
        repeat = self.repeat * np.outer(self.rare[before], self.rare[:-1])
        same = before[:, None] == np.arange(len(self.shares))
        return of_classes[:, self.classes[:-1]] * ((1 - repeat) * self.shares + repeat * same)
