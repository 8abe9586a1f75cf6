"""Priors αₖ on the order, in logs, each with the sum of its tail."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil, lgamma, log, log1p
from typing import Any

import numpy as np

from priceprob.errors import InputError
from priceprob.logspace import log_sum, quietly
from priceprob.markov.counts import MAX_CELLS
from priceprob.validate import Floats, floats, positive, real, whole

MAX_LISTED = 2**21
"""The most orders whose weights are written out one by one."""


@dataclass(frozen=True)
class OrderPrior:
    """The weights αₖ of Section 3.2, up to a constant factor.

    `log_weights(a, b)` is ln αₖ for a ≤ k < b, and `log_tail(a)` is ln Σ αₖ over all k ≥ a.
    The weights never rise after the order `peak`. `fair_die` is the share of order 0's mass
    that sits on the uniform i.i.d. process; the rest is Dirichlet.
    """

    log_weights: Callable[[int, int], Floats]
    log_tail: Callable[[int], float]
    peak: int = 0
    fair_die: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= real(self.fair_die) < 1:
            raise InputError(f"fair_die must be at least 0 and below 1, not {self.fair_die!r}")

    @classmethod
    def poisson(cls, mean: float = 0.5, fair_die: float = 0.5) -> OrderPrior:
        """αₖ = e^(−mean) meanᵏ / k!, which falls faster than any geometric sequence.

        This is the default. Very high orders fit uniform noise at no cost, so a slower prior
        finds memory in it; the fair die lets order 0 fit it at no cost too.
        """
        if positive(mean, "mean") > MAX_LISTED:
            raise InputError(f"mean is {mean!r}, and the limit is {MAX_LISTED:,}")
        mean = real(mean)
        return cls(partial(_poisson, mean), partial(_poisson_tail, mean), ceil(mean), fair_die)

    @classmethod
    def geometric(cls, ratio: float = 0.5, fair_die: float = 0.0) -> OrderPrior:
        """αₖ = (1 − ratio) ratioᵏ."""
        if positive(ratio, "ratio") >= 1:
            raise InputError(f"ratio must be below 1, not {ratio!r}")
        return cls(partial(_geometric, ratio), partial(_geometric_tail, ratio), fair_die=fair_die)

    @classmethod
    def telescoping(cls, fair_die: float = 0.0) -> OrderPrior:
        """αₖ = 1 / ((k + 1)(k + 2)), whose tail from k is 1 / (k + 1)."""
        return cls(_telescoping, _telescoping_tail, fair_die=fair_die)


# These are not closures, so that a posterior can be pickled.


def _poisson(mean: float, a: int, b: int) -> Floats:
    steps = np.arange(a, b, dtype=float).clip(min=1)
    np.log(np.divide(mean, steps, out=steps), out=steps)
    steps[:1] = a * log(mean) - mean - lgamma(a + 1)
    return np.cumsum(steps, out=steps)


def _poisson_tail(mean: float, a: int) -> float:
    """Past twice the mean, each term is under half the last, so 60 more of them are enough."""
    return log_sum(_poisson(mean, a, a + ceil(2 * mean) + 60))


def _geometric(ratio: float, a: int, b: int) -> Floats:
    return log1p(-ratio) + np.arange(a, b, dtype=float) * log(ratio)


def _geometric_tail(ratio: float, a: int) -> float:
    return a * log(ratio)


def _telescoping(a: int, b: int) -> Floats:
    k = np.arange(a, b, dtype=float)
    return -np.log((k + 1) * (k + 2))


def _telescoping_tail(a: int) -> float:
    return -log(a + 1)


@dataclass(frozen=True, eq=False)
class _Listed:
    """The `weights` from order 0. Any later ones come from `more`, and sum to `rest`."""

    weights: Floats
    rest: float = 0.0
    more: Callable[[int], float] | None = None

    def terms(self, a: int, b: int) -> Floats:
        known = self.weights[a:b]
        if self.more is None:
            return np.pad(known, (0, max(b - a, 0) - len(known)))
        return np.append(known, _evaluate(self.more, a + len(known), b))

    @quietly()
    def log_weights(self, a: int, b: int) -> Floats:
        return np.log(self.terms(a, b))

    @quietly()
    def log_tail(self, a: int) -> float:
        passed = self.terms(len(self.weights), a).sum() if self.more else 0.0
        return float(np.log(max(self.weights[a:].sum() + self.rest - passed, 0)))


def as_order_prior(prior: Any, max_order: int | None) -> OrderPrior:
    """The argument `order_prior` (None, a list, a dict or a function), as an `OrderPrior`."""
    if prior is None:
        return OrderPrior.poisson()
    if isinstance(prior, OrderPrior):
        return prior
    if hasattr(prior, "keys"):
        given = {whole(k, "an order in order_prior", most=MAX_LISTED): w for k, w in prior.items()}
        prior = [given.get(k, 0) for k in range(max(given, default=0) + 1)]
    if not callable(prior):
        listed = _Listed(_checked(prior))
    elif max_order is None:
        listed = _series(prior)
    else:
        listed = _Listed(_evaluate(prior, 0, whole(max_order, "max_order", most=MAX_LISTED) + 1))
    rises = np.flatnonzero(np.diff(listed.weights) > 0)
    return OrderPrior(listed.log_weights, listed.log_tail, int(rises.max(initial=-1)) + 1)


def _series(weight: Callable[[int], float]) -> _Listed:
    """The weights from a function of k, whose sum is found to about ten digits.

    The terms are added in blocks that double in length. For a power law the blocks' sums fall
    geometrically, so Aitken's rule gives the rest; for anything steeper they soon vanish.
    A block that adds nothing, from k = 128 on, is taken as the end of the prior.
    """
    weights = _evaluate(weight, 0, 256)
    while len(weights) < MAX_LISTED:
        weights = np.append(weights, _evaluate(weight, len(weights), 2 * len(weights)))
        if (rest := _rest_of_series(weights)) is not None:
            return _Listed(weights, rest, weight if rest > 0 else None)
    raise InputError(
        "order_prior's weights sum too slowly, or not at all: "
        "give max_order, or an OrderPrior with its tail"
    )


def _rest_of_series(weights: Floats) -> float | None:
    """The sum of the terms after `weights`, extrapolated; None if that has not converged."""
    blocks = np.add.reduceat(weights, len(weights) >> np.arange(8, 0, -1))
    if blocks[-1] < 1e-30 * weights.sum():
        return 0.0
    if not (np.diff(blocks) < 0).all():
        return None
    sums = np.cumsum(blocks) - blocks.sum()
    with np.errstate(all="ignore"):
        for _ in range(3):
            steps = np.diff(sums)
            sums = sums[2:] - np.nan_to_num(steps[1:] ** 2 / np.diff(steps), posinf=0, neginf=0)
    settled = abs(sums[-1] - sums[-2]) <= 1e-10 * weights.sum()
    return max(float(sums[-1]), 0.0) if settled else None


def _evaluate(weight: Callable[[int], float], a: int, b: int) -> Floats:
    values = np.zeros(whole(max(b - a, 0), "the number of orders to weigh", most=MAX_CELLS))
    for k in range(a, b):
        try:
            values[k - a] = weight(k)
        except OverflowError:  # as in 0.5**k / factorial(k), long after it has vanished
            if values[: k - a][-1:].sum() > 1e-30:
                raise InputError(f"order_prior overflows at order {k}") from None
            break
        except ZeroDivisionError:
            raise InputError(f"order_prior divides by zero at order {k}") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"order_prior({k}) must give a number: {error}") from error
    return _checked(values)


def _checked(values: Any) -> Floats:
    weights = floats(values, "order_prior")
    if weights.ndim != 1 or not ((weights >= 0) & (weights < 1e300)).all():
        raise InputError("order_prior must give each order from 0 a finite weight, 0 or more")
    return weights
