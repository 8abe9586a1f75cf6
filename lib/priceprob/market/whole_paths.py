"""Massari's probabilities of whole paths, in logs: NNL, the known mixtures, and their regret.

NNL and NML normalise over every path as long as the one in hand. For i.i.d. beliefs, paths with
the same counts are summed as one, so the work is polynomial in t; otherwise it is exponential.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priceprob.errors import InputError
from priceprob.logspace import log_sum, quietly
from priceprob.market.beliefs import IID, Belief, Markov, paths
from priceprob.market.inputs import checked_prior, outcome_array
from priceprob.market.results import Record
from priceprob.market.utilities import Utilities, equilibrium, general_market
from priceprob.validate import Floats, Ints, Mask, distributions, whole

MAX_HISTORY = 50_000
"""The longest path for a belief that is a plain function: each period hands it the whole past."""
MAX_VECTORS = 30_000_000
"""The limit on count vectors × (traders + states), for i.i.d. beliefs."""
MAX_PATHS = 2**21
"""The limit on paths × traders, for other beliefs."""

Beliefs = Sequence[Belief]


def forecasts_along(beliefs: Beliefs, path: Any) -> Floats:
    """What each belief forecasts before each state of `path`, as (periods, traders, states).

    >>> from priceprob.market import Markov, forecasts_along
    >>> forecasts_along([Markov([[0.9, 0.1], [0.3, 0.7]], start=[0.5, 0.5])], [1, 0])[:, 0]
    array([[0.5, 0.5],
           [0.3, 0.7]])
    """
    opening = _opening(beliefs)
    path = outcome_array(path, len(path), opening.shape[1])
    forecasts = np.tile(opening, (len(path), 1, 1))
    for i, belief in enumerate(beliefs):
        if isinstance(belief, Markov):
            forecasts[1:, i] = distributions(belief.transitions, "transitions", ndim=2)[path[:-1]]
        elif not isinstance(belief, IID) and len(path):
            if len(path) > MAX_HISTORY:
                raise InputError(
                    f"beliefs[{i}] is a plain function, so the path is limited to {MAX_HISTORY:,} "
                    "periods. For more, build the array of forecasts yourself"
                )
            states = tuple(path.tolist())
            said = [belief(states[:t]) for t in range(len(path))]
            forecasts[:, i] = distributions(said, f"the forecasts of beliefs[{i}]", ndim=2)
    return forecasts


def _opening(beliefs: Beliefs) -> Floats:
    """What each belief forecasts for the first period, as (traders, states)."""
    if not (np.iterable(beliefs) and all(map(callable, beliefs))):
        raise InputError("beliefs must be a list of IID(…), Markov(…) or functions of the history")
    return distributions([belief(()) for belief in beliefs], "beliefs", ndim=2)


def log_likelihoods(beliefs: Beliefs, path: Any) -> Floats:
    """ln pⁱ(σᵗ) for each trader i, on a path that one of them at least thinks possible."""
    return Record(forecasts_along(beliefs, path), path).log_likelihoods[-1]


def log_nnl(
    beliefs: Beliefs, path: Any, utility: Utilities, prior: ArrayLike | None = None
) -> float:
    """ln NNL(σᵗ) = ln(q(σᵗ) / Σ q(σ̂ᵗ)), Definition 2. `utility` is as for `equilibrium`.

    >>> import numpy as np
    >>> from priceprob.market import IID, log_nnl
    >>> beliefs = [IID([1 / 3, 2 / 3]), IID([2 / 3, 1 / 3])]
    >>> print(np.exp(log_nnl(beliefs, [0, 0, 0], utility=0)).round(12))  # Example 2
    0.2
    """
    everyone, log_sizes, _ = _classes(beliefs, len(path))
    total = log_sum(equilibrium(everyone, utility, prior).log_price + log_sizes)
    return float(equilibrium(log_likelihoods(beliefs, path), utility, prior).log_price - total)


def log_snnl(
    beliefs: Beliefs, path: Any, utility: Utilities, prior: ArrayLike | None = None
) -> float:
    """ln SNNL(σᵗ), Definition 3: the sum of the market's one-period log forecasts."""
    return -general_market(forecasts_along(beliefs, path), path, utility, prior).log_loss


def log_bma(beliefs: Beliefs, path: Any, prior: ArrayLike | None = None) -> float:
    """ln BMA(σᵗ) = ln Σ c₀ⁱ·pⁱ(σᵗ), equation (1)."""
    log_prior = np.log(checked_prior(prior, len(beliefs)))
    return float(log_sum(log_prior + log_likelihoods(beliefs, path)))


def log_nml(beliefs: Beliefs, path: Any) -> float:
    """ln NML(σᵗ) = ln(max pⁱ(σᵗ) / Σ max pⁱ(σ̂ᵗ)), equation (2)."""
    everyone, log_sizes, _ = _classes(beliefs, len(path))
    total = log_sum(everyone.max(axis=1) + log_sizes)
    return float(log_likelihoods(beliefs, path).max() - total)


def log_snml(beliefs: Beliefs, path: Any) -> float:
    """ln SNML(σᵗ), equation (3): each period's forecast is ∝ max pⁱ(σ^(t−1), s)."""
    record = Record(forecasts_along(beliefs, path), path)
    best = (record.log_likelihoods[:-1, :, None] + record.logs).max(axis=1)
    return float((best - log_sum(best, keepdims=True))[np.arange(len(best)), record.outcomes].sum())


def regret(log_probability: float, beliefs: Beliefs, path: Any) -> float:
    """Log-regret in nats (Section 2.5) of a rule that gave `path` this log probability.

    >>> from priceprob.market import IID, log_bma, regret
    >>> beliefs = [IID([1 / 3, 2 / 3]), IID([2 / 3, 1 / 3])]
    >>> round(regret(log_bma(beliefs, [0] * 100), beliefs, [0] * 100), 6)  # ln 2
    0.693147
    """
    return float(log_likelihoods(beliefs, path).max() - log_probability)


@quietly()
def worst_nnl_regret(
    beliefs: Beliefs, t: int, utility: Utilities, prior: ArrayLike | None = None
) -> float:
    """NNL's greatest log-regret on a path of length `t`, in nats: BMA's at γ = 1, NML's at 0."""
    everyone, log_sizes, _ = _classes(beliefs, whole(t, "t"))
    log_prices = equilibrium(everyone, utility, prior).log_price
    return float(np.nanmax(everyone.max(axis=1) - log_prices) + log_sum(log_prices + log_sizes))


@quietly()
def worst_snnl_regrets(
    beliefs: Beliefs, t: int, utility: Utilities, prior: ArrayLike | None = None
) -> Floats:
    """SNNL's greatest log-regret at each length from 1 to `t`, in nats: SNML's at γ = 0.

    Paths with the same likelihoods get the same forecasts, so only their greatest loss is kept.

    >>> from priceprob.market import IID, worst_snnl_regrets
    >>> worst_snnl_regrets([IID([1 / 3, 2 / 3]), IID([2 / 3, 1 / 3])], 4, utility=0).round(4)
    array([0.2877, 0.2877, 0.5754, 0.5754])
    """
    _check_size(beliefs, whole(t, "t"), every_length=True)
    worst, losses = [], np.zeros(1)
    for length in range(1, int(t) + 1):
        everyone, _, may_end_in = _classes(beliefs, length)
        # State s takes the shorter classes, in their order, to those that may end in s.
        successors = np.column_stack([np.flatnonzero(column) for column in may_end_in.T])
        log_prices = equilibrium(everyone, utility, prior).log_price[successors]
        onward = losses[:, None] + log_sum(log_prices, keepdims=True) - log_prices
        losses = np.full(len(everyone), -np.inf)
        np.fmax.at(losses, successors, onward)
        worst.append(np.nanmax(everyone.max(axis=1) + losses))
    return np.array(worst)


@quietly()
def _classes(beliefs: Beliefs, t: int) -> tuple[Floats, Floats, Mask]:
    """The paths of length `t` in classes: each one's log likelihoods, ln size and last states.

    For i.i.d. beliefs a class is the paths with the same counts. Otherwise it is a single path.
    """
    _check_size(beliefs, t)
    opening = _opening(beliefs)
    traders, states = opening.shape
    if _independent(beliefs):
        counts = np.array([[t]])
        for _ in range(states - 1):  # split the last count in two, in every way
            ways = counts[:, -1] + 1
            taken = np.arange(ways.sum()) - np.repeat(ways.cumsum() - ways, ways)
            counts = np.repeat(counts, ways, axis=0)
            counts = np.column_stack([counts[:, :-1], taken, counts[:, -1] - taken])
        log_factorials = np.fromiter(map(math.lgamma, range(1, t + 2)), float)
        log_sizes = log_factorials[t] - log_factorials[counts].sum(axis=1)
        return _of_counts(counts, opening), log_sizes, counts > 0
    everyone = np.zeros((1, traders))
    for length in range(t):
        said = [[belief(history) for belief in beliefs] for history in paths(states, length)]
        logs = np.log(distributions(said, f"the forecasts after {length} periods", ndim=3))
        everyone = (everyone[:, None] + logs.swapaxes(1, 2)).reshape(-1, traders)
    last_states = np.arange(len(everyone)) % states
    return everyone, np.zeros(len(everyone)), last_states[:, None] == np.arange(states)


def _independent(beliefs: Beliefs) -> bool:
    return all(isinstance(belief, IID) for belief in beliefs)


def _of_counts(counts: Ints, forecasts: Floats) -> Floats:
    """ln pⁱ = Σ nₛ·ln pⁱ(s) for each count vector, with 0·ln 0 = 0."""
    impossible = forecasts.T == 0
    logs = counts @ np.log(np.where(impossible, 1.0, forecasts.T))
    return np.where((counts > 0) @ impossible, -np.inf, logs)


def _check_size(beliefs: Beliefs, t: int, every_length: bool = False) -> None:
    """Refuse too many classes of paths of length `t`, or of `every_length` up to it."""
    traders, states = _opening(beliefs).shape
    if _independent(beliefs):
        size = math.comb(t + states - 1 + every_length, t) * (traders + states)
        limit, kind, unit = MAX_VECTORS, "count vectors", "(traders + states)"
    else:
        size = max(states, 2) ** min(t, 64) * traders
        limit, kind, unit = MAX_PATHS, "paths", "traders, unless every belief is an IID"
    if size > limit:
        raise InputError(f"t = {t:,} has too many {kind}: the limit is {limit:,} {kind} × {unit}")
