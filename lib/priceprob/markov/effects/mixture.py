"""The learner for sequences that come in a few types, such as movers and stayers.

Gaussian effects suit people who are spread smoothly about an average. Where they are not, a long
context is a better clue to a person's type, and would pass for memory.
"""

import numpy as np

from priceprob.logspace import log_sum, normalised
from priceprob.markov.effects.logit import Fit
from priceprob.markov.effects.timeline import Timeline
from priceprob.validate import Floats, Ints

GROWTH = 1.2
"""The types are fitted again whenever the sequences have grown by this factor."""
ROUNDS = 4
"""How many steps of expectation–maximisation each fit takes."""


def learn_mixture(line: Timeline, order: int, types: int) -> Fit:
    """Score each sequence by a mixture of chains that was fitted to earlier sequences alone.

    Type i has the weight `shares[i]`, and the chances `rows[i, context]`. Contexts are numbers in
    base m + 1, whose digit 0 is a missing symbol.
    """
    m, n, size = line.m, int(line.who.max()) + 1, (line.m + 1) ** order
    digits = (line.classes[line.label(lag + 1)] + np.int64(1) for lag in range(order))
    contexts = line.context(0) + sum(digit * (m + 1) ** i for i, digit in enumerate(digits))
    words = (line.who * np.int64(size) + contexts)[:-1] * m + line.x
    counts = np.bincount(words, minlength=n * size * m).reshape(n, -1).astype(float)
    prior = np.random.default_rng(0).uniform(0.25, 0.75, (types, size, m))  # so the types can part
    alpha, shares = prior, np.full(types, 1 / types)

    def log_joint(counts: Floats) -> Floats:
        logs = np.log(alpha / alpha.sum(axis=2, keepdims=True))
        return np.log(shares) + counts @ logs.reshape(types, -1).T

    done, log_evidence = 0, 0.0
    while done < n:
        start, done = done, min(int(done * GROWTH) + 1, n)
        log_evidence += float(log_sum(log_joint(counts[start:done])).sum())
        for _ in range(ROUNDS):
            members = normalised(log_joint(counts[:done]))
            alpha = prior + (members.T @ counts[:done]).reshape(prior.shape)
            shares = (members.sum(axis=0) + 1) / (done + types)
    totals = alpha.sum(axis=2, keepdims=True)
    rows, own_type = alpha / totals, normalised(log_joint(counts[line.who[-1]]))

    def typical(pasts: Ints) -> tuple[Floats, Floats]:
        own = (pasts[:, :order] + 1) @ (m + 1) ** np.arange(order)
        p = np.tensordot(shares, rows, 1)[own]
        variance = np.tensordot(shares**2, rows * (1 - rows) / (totals + 1), 1)[own]
        return p, variance / (p * (1 - p)) ** 2

    return Fit(log_evidence, own_type[None] @ rows[:, contexts[-1]], typical)
