"""Rows of transitions, each with a Dirichlet(a, …, a) prior: their evidence and posterior."""

from collections.abc import Hashable
from dataclasses import dataclass
from math import log, log1p

import numpy as np

from priceprob.compiling import compiled
from priceprob.errors import InputError
from priceprob.validate import Floats, Ints, positive

Rising = tuple[float, Floats]


def rising(a: float, most: int = 1023) -> Rising:
    """What `log_rising` needs for the rising factorials of a: a, and its values up to `most`."""
    return a, np.append(0.0, np.cumsum(np.log1p(np.arange(most) / a)))


@compiled
def log_rising(n: int, tabulated: Rising) -> float:
    """ln[a(a + 1)…(a + n − 1) / aⁿ], from the table and past its end by Stirling's series.

    A difference of two values of ln Γ would lose its digits when a is large.
    """
    a, table = tabulated
    last = len(table) - 1
    if n <= last:
        return table[np.uint64(n)]
    b, more = a + last, n - last
    stirling = (a + n - 0.5) * log1p(more / b) - more + (1 / (a + n) - 1 / b) / 12
    return table[last] + stirling + more * log1p(last / a)


def log_evidence(n: Ints, totals: Ints, m: int, a: float) -> float:
    """ln ∫ Π qⁿ dμ in nats, for the counts `n` of rows of m entries that have these `totals`."""
    log_z = -int(totals.sum()) * log(m)
    for counts, tabulated, sign in (n, rising(a), 1), (totals, rising(m * a), -1):
        values, times = np.unique(counts, return_counts=True)
        log_z += sign * float(times @ [log_rising(value, tabulated) for value in values.tolist()])
    return log_z


def draw_rows(alpha: Floats, batch: int, rng: np.random.Generator) -> Floats:
    """`batch` tables whose row h is Dirichlet(alpha[h]), in logs so that none underflows."""
    shape = (batch, *alpha.shape)
    logs = np.log(rng.standard_gamma(alpha + 1, shape)) - rng.standard_exponential(shape) / alpha
    rows = np.exp(np.maximum(logs - logs.max(axis=2, keepdims=True), -300))
    return rows / rows.sum(axis=2, keepdims=True)


@dataclass(frozen=True, eq=False)
class Transitions:
    """A row for each of `contexts`, oldest label first, and a column for each label.

    `mean` is the posterior mean, between the ends `lower` and `upper` of its credible interval.
    Of the m^k contexts, `seen` have data; the row of any other is the prior's.
    """

    contexts: list[tuple[Hashable, ...]]
    counts: Ints
    mean: Floats
    lower: Floats
    upper: Floats
    seen: int


def summarise(
    contexts: list[tuple[Hashable, ...]],
    counts: Ints,
    a: float = 0.5,
    level: float = 0.95,
    seen: int | None = None,
) -> Transitions:
    """The posterior Dirichlet(counts[h] + a) of each context's row."""
    alpha = counts.astype(float) + a
    mean = alpha / alpha.sum(axis=1, keepdims=True)
    seen = int(counts.any(axis=1).sum()) if seen is None else seen
    return Transitions(contexts, counts, mean, *beta_interval(alpha, level), seen)


def beta_interval(alpha: Floats, level: float) -> tuple[Floats, Floats]:
    """The equal-tailed interval of each entry of Dirichlet(alpha[h]) rows, which is Beta."""
    from scipy.special import betaincinv

    rest = alpha.sum(axis=1, keepdims=True) - alpha
    pairs, where = np.unique(alpha + 1j * rest, return_inverse=True)  # most entries are alike
    ends = np.where(pairs.imag > 0, betaincinv(pairs.real, pairs.imag, tails(level)[:, None]), 1)
    return ends[0][where], ends[1][where]


def tails(level: float) -> Floats:
    """The two quantiles that bound an equal-tailed interval of probability `level`."""
    level = positive(level, "level")
    if level >= 1:
        raise InputError(f"level must lie between 0 and 1, such as 0.95, not {level!r}")
    return np.array([1 - level, 1 + level]) / 2
