"""Massari's equilibrium for any utilities that meet A1, from the first-order conditions (7).

We also allow what he assumes away: a discount factor for each trader, and an endowment that
changes with the date. Trader i then meets βᵢᵗ·pⁱ(σᵗ)·uᵢ′(cⁱ)/uᵢ′(c₀ⁱ) = q(σᵗ), and the consumptions
add up to the endowment.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priceprob.errors import InputError
from priceprob.logspace import log_sum, quietly
from priceprob.market.inputs import checked_gamma, checked_prior
from priceprob.market.results import Combination, Record
from priceprob.market.trading import shares_from
from priceprob.validate import Floats, floats, real

Utility = float | Callable[[Floats], Floats]
Utilities = Utility | Sequence[Utility]

_LEAST = -700.0  # ln of the least share that bisection tries; below it, demand is 0


@dataclass(frozen=True, eq=False)
class Equilibrium:
    """Prices and consumption after each of several histories."""

    log_price: Floats
    """ln(q(σᵗ)/βᵗ), or with `discounts` ln q(σᵗ). It is −∞ if nobody thought σᵗ possible."""
    shares: Floats
    """The fractions of the endowment, with traders along the last axis. NaN for such a history."""


@quietly()
def equilibrium(
    log_likelihoods: ArrayLike,
    utility: Utilities,
    prior: ArrayLike | None = None,
    *,
    discounts: ArrayLike | None = None,
    endowments: ArrayLike | None = None,
    t: ArrayLike | None = None,
) -> Equilibrium:
    """The price (6) and the shares at which each trader meets (7) and the market clears.

    `log_likelihoods` is ln pⁱ(σᵗ), with traders along the last axis and histories along the
    others. `utility` is the γ of CRRA, or a function that gives the *marginal* utility u′(c), not
    u(c), of an array of consumptions; a list has one for each trader. A single γ, 0 included, uses
    the closed forms (10) and (11).

    `discounts` has a β for each trader, and `endowments` the total at each date from 0. Either
    needs `t`, the date of the histories: one number, or one for each history.

    >>> import numpy as np
    >>> from priceprob.market import equilibrium
    >>> after = equilibrium(np.log([1 / 3, 2 / 3, 1 / 2]), utility=[1, 1, 2])
    >>> np.exp(after.log_price).round(6), after.shares.round(6)
    (np.float64(0.5), array([0.222222, 0.444444, 0.333333]))
    """
    given = floats(log_likelihoods, "log_likelihoods")
    if given.ndim == 0 or not given.shape[-1] or not (given < np.inf).all():
        raise InputError("log_likelihoods must hold a number or −inf for each trader")
    start = checked_prior(prior, given.shape[-1])
    log_discounts, totals = _dated(given.shape, t, discounts, endowments)
    logs = np.asfortranarray((given + log_discounts).reshape(-1, len(start)))
    best = logs.max(axis=1)
    possible = best > -np.inf
    logs = np.where(possible[:, None], logs - best[:, None], 0.0)
    if callable(utility) or np.iterable(utility):
        log_price, shares = _clear(logs.T, _traders(utility, start, totals), np.log(totals[1:]))
    else:
        gamma = checked_gamma(utility)
        standings = gamma * np.log(start) + logs
        shares = shares_from(standings, np.log(start), gamma)
        log_price = gamma * log_sum(standings / gamma) if gamma else np.zeros(len(logs))
        log_price -= gamma * np.log(totals[1:] / totals[0])
    shares[~possible] = np.nan
    return Equilibrium((best + log_price).reshape(given.shape[:-1]), shares.reshape(given.shape))


@quietly()
def general_market(
    forecasts: Any,
    outcomes: Any,
    utility: Utilities,
    prior: ArrayLike | None = None,
    *,
    discounts: ArrayLike | None = None,
    endowments: ArrayLike | None = None,
) -> Combination:
    """SNNL (Definition 3) for any utilities: as `combine` with `history=True`, but with no gaps.

    `utility` is as for `equilibrium`: a function is the marginal utility. `discounts` has a β for
    each trader, and `endowments` the total at each date from 0 to T. With `discounts`, the result's
    `log_price_sums` is ln Σ q(s|) itself, so give `risk_free_rate` a β of 1.

    >>> from priceprob.market import general_market
    >>> general_market([[[2 / 3, 1 / 3], [1 / 3, 2 / 3]]] * 4, [0, 1, 0, 1], utility=[1, 3])
    <general market: log loss 2.926118 on 4 periods; shares {0: 0.5, 1: 0.5}>
    """
    record = Record(forecasts, outcomes, prior)
    dates = np.arange(len(record.log_likelihoods))
    if endowments is not None and np.shape(endowments) != dates.shape:
        raise InputError(f"endowments must have {len(dates)} totals, for the dates from 0 to T")
    economy: dict[str, Any] = {"discounts": discounts, "endowments": endowments}
    next_logs = record.log_likelihoods[:-1, None] + record.logs.swapaxes(1, 2)  # ln pⁱ(σᵗ, s)
    now = equilibrium(record.log_likelihoods, utility, record.prior, t=dates, **economy)
    ahead = equilibrium(next_logs, utility, record.prior, t=dates[1:, None], **economy)
    log_prices = ahead.log_price - now.log_price[:-1, None]
    log_sums = log_sum(log_prices, keepdims=True)
    return record.score("general market", log_prices - log_sums, now.shares, log_sums[:, 0])


def risk_free_rate(log_price_sums: ArrayLike, beta: float) -> Floats:
    """The gross return on a sure unit next period, 1/(βR), from ln R (Section 4.3).

    >>> from priceprob.market import risk_free_rate
    >>> risk_free_rate([0.0], beta=0.8)  # log utility: R = 1
    array([1.25])
    """
    if not 0 < real(beta) <= 1:
        raise InputError(f"beta must be above 0 and at most 1, not {beta!r}")
    if log_price_sums is None:
        raise InputError("there is no ln R: run a market with a single gamma and history=True")
    return np.exp(-floats(log_price_sums, "log_price_sums")) / real(beta)


def _dated(shape: tuple[int, ...], t: Any, discounts: Any, endowments: Any) -> tuple[Any, Floats]:
    """ln βᵢᵗ for log likelihoods of this `shape`; and the endowments at 0 and at each history."""
    dates = np.asarray(0 if discounts is None and endowments is None else t)
    fits = all(n in (1, m) for n, m in zip(dates.shape[::-1], shape[-2::-1], strict=False))
    if not (dates.dtype.kind in "iu" and (dates >= 0).all() and dates.ndim < len(shape) and fits):
        raise InputError("t must give the histories' date, or each one's, in whole numbers from 0")
    betas = np.ones(shape[-1]) if discounts is None else floats(discounts, "discounts")
    if betas.shape != shape[-1:] or not ((betas > 0) & (betas <= 1)).all():
        raise InputError(f"discounts must be {shape[-1]} numbers above 0 and at most 1")
    last = dates.max(initial=0)
    totals = np.ones(last + 1) if endowments is None else floats(endowments, "endowments")
    if totals.ndim != 1 or len(totals) <= last or not np.isfinite(np.log(totals)).all():
        raise InputError(f"endowments must be positive totals for the dates 0 to {last}")
    each = np.broadcast_to(dates, shape[:-1])
    return dates[..., None] * np.log(betas), totals[np.append(0, each)]


@dataclass(frozen=True)
class _Trader:
    """Condition (7) reads u′(c)/u′(c₀) = q/(βᵗ·p). Call the log of either side the *markup*."""

    utility: Utility
    start: float  # c₀

    def markup(self, log_c: Floats) -> Floats:
        """ln(u′(c)/u′(c₀)), which falls as c rises."""
        if not callable(self.utility):
            return self.utility * (np.log(self.start) - log_c)
        with np.errstate(over="ignore"):
            return np.log(self.utility(np.exp(log_c)) / self.utility(np.array([self.start])))

    def demand(self, markup: Floats, log_total: Floats) -> Floats:
        """The share of the endowment exp(`log_total`) at which the trader has this `markup`."""
        if not callable(self.utility):
            return self.start * np.exp(-markup / self.utility - log_total)
        log_share, _ = _bisect(lambda x: self.markup(log_total + x) > markup, _LEAST, 0.0)
        return np.where(log_share > _LEAST, np.exp(log_share), 0.0)


def _traders(utility: Any, prior: Floats, totals: Floats) -> list[_Trader]:
    """The traders, each checked against A1 at consumptions up to the largest of the `totals`."""
    utilities = [utility] * len(prior) if callable(utility) else list(utility)
    if isinstance(utility, str) or len(utilities) != len(prior):
        raise InputError(
            f"utility must be a gamma, a function or {len(prior)} of them: {utility!r}"
        )
    traders = [
        _Trader(u if callable(u) else checked_gamma(u), c)
        for u, c in zip(utilities, prior * totals[0], strict=True)
    ]
    tried = np.sort(np.r_[1e-100, 1e-9, np.linspace(0.001, 1, 200) * totals.max()])
    for i, trader in enumerate(traders):
        markups = trader.markup(np.log(tried))
        falls = np.ndim(markups) == 1 and (markups[1:] <= markups[:-1] + 1e-12).all()
        if not (falls and markups[0] > min(markups[1] + 1e-8, 700) and markups[-1] > -np.inf):
            raise InputError(
                f"the utility of trader {i} breaks A1: give a gamma above 0, or a marginal utility "
                "that is positive, never rises, and grows without bound towards 0"
            )
    return traders


def _clear(logs: Floats, traders: list[_Trader], log_totals: Floats) -> tuple[Floats, Floats]:
    """The market-clearing log price and shares, for each column of log likelihoods in `logs`."""

    def demands(log_price: Floats) -> Floats:
        pairs = zip(traders, log_price - logs, strict=True)
        return np.array([who.demand(markup, log_totals) for who, markup in pairs])

    def top_bid(share: float) -> Floats:
        """The highest log price at which some trader wants this share."""
        return (logs + [who.markup(log_totals + np.log(share)) for who in traders]).max(axis=0)

    lowest = top_bid(1)
    bounds = lowest - 1e-14 * (1 + abs(lowest)), top_bid(1 / len(traders))
    low, high = _bisect(lambda log_price: demands(log_price).sum(axis=0) > 1, *bounds)
    # Demand jumps where a marginal utility is flat, so clear the market between the two ends.
    more, less = demands(low), demands(high)
    part = np.nan_to_num((more.sum(axis=0) - 1) / (more - less).sum(axis=0)).clip(0, 1)
    return low + part * (high - low), (more * (1 - part) + less * part).T


def _bisect(too_low: Callable[[Any], Any], low: Any, high: Any) -> tuple[Floats, Floats]:
    """Narrow each interval to where `too_low` turns false. Safe where u′ is flat or overflows."""
    for _ in range(60):
        middle = (low + high) / 2
        below = too_low(middle)
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return low, high
