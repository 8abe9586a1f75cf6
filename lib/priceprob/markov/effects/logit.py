"""The learner of a sum of terms. Each entry of each table is a Gaussian belief.

It forecasts each symbol from those before it, and then takes one Newton step. So the product of
its forecasts is a probability of the data, and competes with Radner's evidence on equal terms.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from priceprob.compiling import compiled
from priceprob.logspace import normalised
from priceprob.markov.effects.terms import Model, Term
from priceprob.markov.effects.timeline import Timeline
from priceprob.validate import Floats, Ints

BASE = Term("memory", 0, variance=2.0)


class Fit(NamedTuple):
    """A model's log evidence for the classes, and `forecasts` that end with the next symbol's.

    `typical` takes rows of past classes, newest first. It gives the chance of each class after
    each row, and the variance of its log odds, for a typical sequence at its latest time.
    """

    log_evidence: float
    forecasts: Floats
    typical: Callable[[Ints], tuple[Floats, Floats]]


def learn_logit(line: Timeline, model: Model, keep: bool = False) -> Fit:
    """Run `model` through the data, and `keep` every forecast, or else the last alone.

    A "repeat" is a memory of order 1 with one number all down its diagonal, and zeros elsewhere.
    Its `setting`, if it has one, is that number's prior mean.
    """
    terms, m, sizes = [BASE, *sorted(model)], line.m, np.bincount(line.classes[:-1])
    edges = np.cumsum([0, *(term.size(line) for term in terms)])
    rows = np.array([term.rows(line) for term in terms])
    mean, variance = np.zeros((2, edges[-1], m))
    tables = dict(zip(terms, map(slice, edges[:-1], edges[1:], strict=True), strict=True))
    for term, table in tables.items():
        variance[table] = term.variance
        if term.form == "repeat":
            diagonal = np.diag(sizes == 1)  # a rare label after another is no repeat
            mean[table], variance[table] = diagonal * (term.setting or 0), diagonal * term.variance
    mean[0] = np.log(sizes)  # each label starts with the same chance
    priors = np.array([term.variance for term in terms])
    windows = np.array([float(t.setting) if t.form.endswith("drift") else 0.0 for t in terms])
    walks = np.array([term.form == "own drift" for term in terms])
    tied = np.array([(term.form == "repeat") * (sizes == 1).sum() for term in terms])
    forecasts = np.empty((len(line) + 1 if keep else 1, m))
    steps = np.append(line.by_time, len(line)), line.x, line.position, line.time
    layout = rows, edges, priors, windows, walks, tied
    log_evidence = _learn(steps, layout, mean, variance, forecasts)

    def typical(pasts: Ints) -> tuple[Floats, Floats]:
        """Lags, cycles and given columns are averaged over all steps, the rest over the latest."""
        latest = np.flatnonzero(np.diff(line.who[:-1], append=-1))
        logits, variances = np.zeros((2, len(pasts), m))
        for term, table in tables.items():
            keys = term.keys(line)[slice(-1) if term.kind in ("lag", "cycle", "given") else latest]
            counts = np.bincount(keys[keys >= 0], minlength=term.size(line) // m**term.depth)
            weights, shape = counts / len(keys), (-1, m**term.depth, m)
            own = pasts[:, : term.depth] @ m ** np.arange(term.depth)
            logits += np.tensordot(weights, mean[table].reshape(shape), 1)[own]
            variances += np.tensordot(weights**2, variance[table].reshape(shape), 1)[own]
        p = normalised(logits).clip(1e-12, 1 - 1e-12)
        return p, variances + (p**2 * variances) @ (1 - np.eye(m)) / (1 - p) ** 2

    return Fit(log_evidence, forecasts, typical)


@compiled
def _learn(
    steps: tuple[Ints, ...], terms: tuple, mean: Floats, variance: Floats, forecasts: Floats
) -> float:
    """The log probability of the symbols. It fills `forecasts`, and updates each entry's belief."""
    (by_time, x, position, time), (rows, first_rows, priors, windows, walks, tied) = steps, terms
    m, total = np.uint64(mean.shape[1]), 0.0  # unsigned indices are not checked for wrapping round
    seen = np.zeros(len(mean))  # when each row was last used
    logit, logit_var, p, slope, curve = np.empty((5, mean.shape[1]))
    for t in by_time:
        for y in range(m):
            logit[y] = logit_var[y] = 0.0
        for j in range(len(rows)):
            if rows[j, t] < 0:
                continue
            row = np.uint64(first_rows[j] + rows[j, t])
            if walks[j]:  # a sequence's own drift is a random walk from its start
                elapsed, seen[row] = position[t] - seen[row], position[t]
                for y in range(m):
                    variance[row, y] += priors[j] * min(elapsed / windows[j], 1.0)
            elif windows[j]:  # a shared one falls back towards its prior as time passes
                kept, seen[row] = math.exp(-abs(time[t] - seen[row]) / windows[j]), time[t]
                for y in range(m):
                    mean[row, y] *= kept
                    variance[row, y] = priors[j] + kept * kept * (variance[row, y] - priors[j])
            for y in range(m):
                logit[y] += mean[row, y]
                logit_var[y] += variance[row, y]

        # Averaging over the logits' variance flattens the forecast: MacKay's approximation.
        top = logit.argmax()
        scale, norm = 1 / math.sqrt(1 + math.pi / 4 * logit_var[top]), 0.0
        for y in range(m):
            p[y] = math.exp(scale * (logit[y] - logit[top]))
            norm += p[y]
        for y in range(m):
            p[y] /= norm
            forecasts[min(t, len(forecasts) - 1), y] = p[y]
        if t == len(x):
            break
        total += math.log(p[x[t]])

        # One Newton step for each logit, which its entries share in proportion to their variances.
        for y in range(m):
            curvature = p[y] * (1 - p[y]) * scale * scale * m / (m - 1)
            damping = 1 / (1 + curvature * logit_var[y])
            slope[y], curve[y] = ((y == x[t]) - p[y]) * scale * damping, curvature * damping
        for j in range(len(rows)):
            if rows[j, t] >= 0:
                row = np.uint64(first_rows[j] + rows[j, t])
                for y in range(m):
                    mean[row, y] += variance[row, y] * slope[y]
                    variance[row, y] -= variance[row, y] * variance[row, y] * curve[y]
                last, first = rows[j, t], first_rows[j]
                for y in range(tied[j] if last < tied[j] else 0):  # the rest of a repeat's diagonal
                    mean[first + y, y] = mean[row, last]
                    variance[first + y, y] = variance[row, last]
    return total
