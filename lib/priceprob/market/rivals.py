"""Other authors' rules: those that Massari likens to his, and ML-Poly. Each averages forecasts.

They take forecasts and outcomes as `combine` does, but with no gaps, and return its kind of result,
with the weights in `share_path`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priceprob.errors import InputError
from priceprob.logspace import log_sum, quietly
from priceprob.market.results import Combination, Record
from priceprob.market.utilities import equilibrium
from priceprob.validate import Floats, positive

RATES = tuple(2.0**-k for k in range(9))
"""The learning rates from which Safe Bayes chooses: 1, ½, ¼, …, 1/256."""


@quietly()
def hedge(
    forecasts: Any, outcomes: Any, rate: float, prior: ArrayLike | None = None
) -> Combination:
    """Hedge on log loss: weights ∝ c₀ⁱ·pⁱ(σᵗ)^rate, the shares (10) of the market with γ = 1/rate.

    >>> from priceprob.market import hedge
    >>> hedge([[[0.9, 0.1], [0.1, 0.9]]] * 2, [0, 0], rate=0.5).probabilities
    array([[0.5, 0.5],
           [0.7, 0.3]])
    """
    record = Record(forecasts, outcomes, prior)
    log_weights = _tempered(record, rate)
    return _average(f"Hedge at rate {float(rate):g}", record, log_weights)


@quietly()
def follow_the_leader(forecasts: Any, outcomes: Any, prior: ArrayLike | None = None) -> Combination:
    """Copy the trader who has been likeliest so far. Tied leaders are averaged by `prior`.

    This is not SNML, which also asks who would lead after each outcome.

    >>> from priceprob.market import follow_the_leader
    >>> follow_the_leader([[[0.9, 0.1], [0.1, 0.9]]] * 2, [0, 0]).probabilities
    array([[0.5, 0.5],
           [0.9, 0.1]])
    """
    record = Record(forecasts, outcomes, prior)
    leaders = equilibrium(record.log_likelihoods, 0, record.prior).shares
    return _average("follow the leader", record, np.log(leaders))


@quietly()
def safe_bayes(
    forecasts: Any, outcomes: Any, prior: ArrayLike | None = None, rates: Sequence[float] = RATES
) -> Combination:
    """Hedge, at the rate that Grünwald's Safe Bayesian (2012) would choose from the past alone.

    This is the randomised variant: a rate is charged the expected log loss of a trader drawn from
    its weights, Σₜ Σᵢ wₜⁱ·(−ln pⁱ(σₜ|)). Before each period we take the rate charged least so far,
    or the largest of several, and forecast its weighted average. A period in which a trader is
    ruined would cost every rate infinitely much, so that trader's term is left out.

    >>> from priceprob.market import safe_bayes
    >>> safe_bayes([[[0.9, 0.1], [0.1, 0.9]]] * 4, [0, 1, 0, 1]).probabilities[:, 0].round(3)
    array([0.5  , 0.82 , 0.5  , 0.502])
    """
    if not len(rates):
        raise InputError("rates must hold at least one learning rate")
    record = Record(forecasts, outcomes, prior)
    losses = np.where(np.isinf(record.log_chances), 0.0, -record.log_chances)
    chosen = np.empty_like(record.log_likelihoods)
    least = np.full(len(chosen), np.inf)
    for rate in sorted(rates, reverse=True):
        log_weights = _tempered(record, rate)
        charge = np.r_[0.0, (np.exp(log_weights[:-1]) * losses).sum(axis=1).cumsum()]
        better = charge < least * (1 - 1e-12)  # by more than rounding
        chosen[better], least[better] = log_weights[better], charge[better]
    return _average("Safe Bayes", record, chosen)


@quietly()
def ml_poly(forecasts: Any, outcomes: Any) -> Combination:
    """ML-Poly (Gaillard, Stoltz and van Erven, 2014), on the gradient of the log loss.

    A period's regret against trader i is rⁱ = pⁱ(σₜ|)/p(σₜ|) − 1, where p is the rule's forecast.
    Its weight is ∝ max(Σ rⁱ, 0) / (B + Σ rⁱ²), and equal if that is 0 for all. As in the R package
    opera, B is the largest r² so far. If the rule itself gives the outcome 0, no weight moves.

    >>> from priceprob.market import ml_poly
    >>> ml_poly([[[0.9, 0.1], [0.1, 0.9]]] * 2, [0, 0]).probabilities
    array([[0.5, 0.5],
           [0.9, 0.1]])
    """
    record = Record(forecasts, outcomes)
    weights = np.tile(record.prior, (len(record.outcomes) + 1, 1))
    regrets, squares, largest = 0.0, 0.0, 0.0
    for t, gave in enumerate(np.exp(record.log_chances)):
        said = weights[t] @ gave
        regret = gave / said - 1 if said > 0 else np.zeros_like(gave)
        regrets, squares = regrets + regret, squares + regret**2
        largest = max(largest, (regret**2).max())
        if regrets.max() > 0:
            scores = regrets.clip(min=0) / (largest + squares)
            weights[t + 1] = scores / scores.sum()
    return _average("ML-Poly", record, np.log(weights))


def _tempered(record: Record, rate: float) -> Floats:
    """ln of the weights ∝ c₀ⁱ·pⁱ(σᵗ)^rate, before each period and after the last."""
    logs = record.log_likelihoods
    log_weights = positive(rate, "a learning rate") * (logs - logs.max(axis=1, keepdims=True))
    log_weights += np.log(record.prior)
    return log_weights - log_sum(log_weights, keepdims=True)


def _average(rule: str, record: Record, log_weights: Floats) -> Combination:
    log_forecasts = log_sum(log_weights[:-1, :, None] + record.logs, axis=1)
    return record.score(rule, log_forecasts, np.exp(log_weights))
