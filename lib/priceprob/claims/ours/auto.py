"""What the rule `auto` can lose, at most, against the pools and the markets that it averages."""

from typing import Any

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari.economies import positives
from priceprob.market import combine, exact, mixed_and_auto

AUTO = Claim(
    "ours.auto",
    "The rule auto is never far behind a standard pool",
    'If each outcome is known before the next forecast, the log loss of gamma="auto" exceeds that '
    "of the plain average, the log pool or any of its markets by less than 4, and that of any "
    "sharpened member by at most ln 105, on every path and at every date.",
    depends=("ours.mixed",),
)

MARKETS: list[dict[str, Any]] = [
    *({"gamma": gamma} for gamma in mixed_and_auto.MIXED),
    *({"gamma": 1, "stake": stake} for stake in mixed_and_auto.STAKES),
    *(
        {"gamma": g, "tax": tax}
        for g in mixed_and_auto.TAXED_GAMMAS
        for tax in mixed_and_auto.TAXES
    ),
]
POOLS: list[dict[str, Any]] = [{"gamma": 1, "stake": 0}, {"gamma": 1e6, "stake": 0}]
"""Where nobody bets, the price is the plain average at γ = 1, and the log pool for a huge γ."""


@AUTO.part(
    "proof",
    "Bayes' average gives a path at least each member's probability times its prior weight.",
    proof="proof-auto",
    covers="any members and path; sympy checks the step from one date to the next, and the weights",
    foil=foil("It trails no unsharpened member by more than 3.9.", bound=3.9),
)
def auto_proof(steps: Steps, bound: float = 4) -> None:
    weights, so_far, now = positives("w", 3), positives("P", 3), positives("p", 3)
    posterior = exact.shares(so_far, weights, 1)
    onward = [path * step for path, step in zip(so_far, now, strict=True)]
    steps.equal(
        exact.price(so_far, weights, 1) * exact.price(now, posterior, 1),
        exact.price(onward, weights, 1),
        "Σ w·P, times Bayes' next forecast, is Σ w·P a date later",
    )
    members = len(MARKETS) + len(POOLS)
    prior = {a: sp.nsimplify(w) / members for a, w in mixed_and_auto.SHARPENINGS.items()}
    steps.equal(members * sum(prior.values()), 1, f"the weights of {members} members sum to 1")
    steps.equal(min(prior.values()), sp.Rational(1, 105), "the least weight is 1/105")
    lag = sp.log(1 / prior[1.0])
    steps.require(lag < bound, f"an unsharpened member has {prior[1.0]}, and {lag} < {bound}")


@AUTO.part(
    "trials",
    "`combine` keeps the bound against every unsharpened member.",
    evidence="numerical",
    covers="3 random panels with gaps, and one in which one forecaster is right; only rounding "
    "could fail a true bound",
    foil=foil("It never trails by more than ln 5, as the mixed market does not.", bound=np.log(5)),
)
def auto_trials(steps: Steps, bound: float = 4.0) -> None:
    sure = np.tile([[0.99, 0.01], [0.01, 0.99]], (400, 1, 1))
    panels = [(sure, np.tile([0] * 99 + [1], 4))]
    for _ in range(3):
        forecasts = steps.rng.dirichlet(np.ones(3), (60, 4))
        forecasts[:, 1:][steps.rng.random((60, 3)) < 0.3] = np.nan
        panels.append((forecasts, steps.rng.integers(3, size=60)))
    lags = []
    for forecasts, outcomes in panels:
        own = combine(forecasts, outcomes, "auto").losses
        for rules in MARKETS + POOLS:
            lags.append((own - combine(forecasts, outcomes, **rules).losses).cumsum().max())
    steps.require(max(lags) < bound, f"the greatest lag is {max(lags):.3f}, below {bound:.3f}")


DATES = Claim(
    "ours.auto-dates",
    "On shared dates, auto is never far behind the plain average",
    "If some events share a date, and each outcome is known before the next date, then the mean "
    'log loss of gamma="auto" on each date, summed over the dates, exceeds that of the plain '
    "average by at most ln 2, on every path.",
    depends=("ours.auto",),
)


@DATES.part(
    "proof",
    "By Hölder's inequality, a date's mean loss is at most the fall in ln of the members' weight.",
    proof="proof-auto-dates",
    covers="any members, dates and path; sympy checks the step for two members and two events on "
    "a date, and the weight of the plain average",
    foil=foil("The step holds when each event's loss counts in full.", power=1),
)
def dates_proof(steps: Steps, power: Any = sp.S.Half) -> None:
    weights, first, second = positives("w", 2), positives("p", 2), positives("q", 2)
    both = [(p * q) ** power for p, q in zip(first, second, strict=True)]
    shares = [w / sum(weights) for w in weights]
    steps.at_most(
        exact.price(both, shares, 1) ** (1 / sp.sympify(power)),
        exact.price(first, shares, 1) * exact.price(second, shares, 1),
        f"Σ w·(p·q)^{power} ≤ (Σ w·p · Σ w·q)^{power}",
    )
    caution = sp.nsimplify(mixed_and_auto.CAUTION)
    steps.at_most(sp.S.Half, caution, "the plain average starts with at least half of the weight")


@DATES.part(
    "trials",
    "`combine` keeps the bound, on dates of unequal sizes.",
    evidence="numerical",
    covers="3 random panels with gaps, and one in which each date undoes the lesson of the last; "
    "only rounding could fail a true bound",
    foil=foil("The bound holds for the total loss, and not just for the means.", by_mean=False),
)
def dates_trials(steps: Steps, by_mean: bool = True) -> None:
    dates = np.repeat(np.arange(30), steps.rng.integers(1, 20, 30))
    panels = [(np.tile([[0.99, 0.01], [0.01, 0.99]], (len(dates), 1, 1)), dates % 2)]
    for _ in range(3):
        forecasts = steps.rng.dirichlet(np.ones(3), (len(dates), 4))
        forecasts[:, 1:][steps.rng.random((len(dates), 3)) < 0.3] = np.nan
        panels.append((forecasts, steps.rng.integers(3, size=30)[dates]))
    lags = []
    for forecasts, outcomes in panels:
        own = combine(forecasts, outcomes, "auto", times=dates).losses
        behind = np.bincount(dates, own - combine(forecasts, outcomes, **POOLS[0]).losses)
        lags.append((behind / np.bincount(dates) if by_mean else behind).cumsum().max())
    steps.require(max(lags) <= np.log(2), f"the greatest lag is {max(lags):.3f}, within ln 2")
