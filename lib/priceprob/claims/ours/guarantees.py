"""What a patient market can lose, at most, on any path of any length."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari.economies import A, B, positives
from priceprob.claims.massari.unknown import GAMMA
from priceprob.market import IID, MIXED, combine, exact
from priceprob.market.exact import Number
from priceprob.validate import Floats

ROUNDING = 1e-9


def is_tight(steps: Steps, slack: Sequence[float], within: float = 0.05) -> None:
    """The steps that show a bound kept, with this `slack`, and nearly met in the hard case."""
    steps.require(min(slack) > -ROUNDING, f"the least slack in any market is {min(slack):.3f}")
    steps.require(slack[0] < within, f"the hard case comes within {slack[0]:.3f} nats of the bound")


def trials(steps: Steps) -> Iterator[tuple[Floats, np.ndarray, Floats, float]]:
    """Forecasts, outcomes, prior and γ ≥ 1: one hard case, then 100 random ones.

    In the hard case a trader with 1% of the market is right, and the other is sure and wrong.
    """
    yield np.array([[[1.0, 0.0], [0.0, 1.0]]]), np.array([A]), np.array([0.01, 0.99]), 3.0
    for _ in range(100):
        traders, states = steps.rng.integers(2, 6, size=2)
        forecasts = steps.rng.dirichlet(np.full(states, 0.5), (50, traders))
        prior = steps.rng.dirichlet(np.ones(traders))
        yield forecasts, steps.rng.integers(states, size=50), prior, 1 + steps.rng.exponential(2)


BAYES_BOUND = Claim(
    "ours.bayes-bound",
    "A patient market's lag behind Bayes",
    "With identical CRRA and γ ≥ 1, ln(BMA/SNNL) ≤ (γ − 1)·ln(1/min c₀ⁱ) on every path and at "
    "every date, where BMA has the same prior c₀.",
    depends=("massari.prop-2", "massari.lemma-3"),
)


@BAYES_BOUND.part(
    "proof",
    "BMA is at most (1/min c₀ⁱ)^(γ−1) times q/βᵗ, and SNNL is at least q/βᵗ.",
    proof="proof-guarantees",
    covers="any number of traders; sympy checks the identity for three, and each term's bound",
    foil=foil("The lag is at most (γ − 1)·ln(1/min c₀ⁱ) for γ < 1 too.", gammas=(0, 1)),
)
def bayes_proof(steps: Steps, gammas: tuple[Number, Number] = (1, sp.oo)) -> None:
    likelihoods, prior = positives("p", 3), positives("c0_", 3)
    shares = exact.shares(likelihoods, prior, GAMMA)
    steps.equal(
        exact.price(likelihoods, prior, 1) / exact.price(likelihoods, prior, GAMMA),
        sum(c * (c / c0) ** (GAMMA - 1) for c, c0 in zip(shares, prior, strict=True)),
        "βᵗ·BMA/q = Σ cⁱ·(cⁱ/c₀ⁱ)^(γ−1), an average over the present shares cⁱ",
    )
    growth = sp.Symbol("growth", positive=True)
    slope = sp.diff(growth ** (GAMMA - 1), growth)
    steps.less(0, slope, "each term rises with cⁱ/c₀ⁱ, which is at most 1/min c₀", {GAMMA: gammas})
    steps.note("SNNL = (q/βᵗ)/∏ R by its definition, and R ≤ 1 by Lemma 3.")


@BAYES_BOUND.part(
    "trials",
    "`combine` keeps the bound, and can all but reach it.",
    evidence="numerical",
    covers="one hard case and 100 random markets; only rounding could fail a true bound",
    foil=foil("The bound is (γ − 1)·ln n for n traders, whatever the prior.", share=np.mean),
)
def bayes_trials(steps: Steps, share: Callable[[Floats], float] = np.min) -> None:
    slack = []
    for forecasts, outcomes, prior, gamma in trials(steps):
        ours, bayes = (combine(forecasts, outcomes, g, prior).losses.cumsum() for g in (gamma, 1))
        slack.append(-(gamma - 1) * np.log(share(prior)) - (ours - bayes).max())
    is_tight(steps, slack)


REGRET_BOUND = Claim(
    "ours.regret-bound",
    "A patient market's regret",
    "With identical CRRA and γ ≥ 1, ln(pⁱ/SNNL) ≤ γ·ln(1/c₀ⁱ) for each trader i, on every path "
    "and at every date.",
    depends=("massari.prop-2", "massari.lemma-3"),
)


@REGRET_BOUND.part(
    "proof",
    "pⁱ is at most (1/c₀ⁱ)^γ times q/βᵗ, and SNNL is at least q/βᵗ.",
    proof="proof-guarantees",
    covers="any number of traders; sympy checks the identity for three",
    foil=foil("βᵗ·pⁱ/q = cⁱ/c₀ⁱ for every γ, as it is for Bayes.", power=1),
)
def regret_proof(steps: Steps, power: Number = GAMMA) -> None:
    likelihoods, prior = positives("p", 3), positives("c0_", 3)
    shares, q = exact.shares(likelihoods, prior, GAMMA), exact.price(likelihoods, prior, GAMMA)
    steps.equal(
        [p / q for p in likelihoods],
        [(c / c0) ** power for c, c0 in zip(shares, prior, strict=True)],
        f"βᵗ·pⁱ/q = (cⁱ/c₀ⁱ)^{power}, where cⁱ is trader i's present share",
    )
    steps.less(shares, 1, "and each share is below 1")
    steps.note("SNNL = (q/βᵗ)/∏ R by its definition, and R ≤ 1 by Lemma 3.")


@REGRET_BOUND.part(
    "trials",
    "`combine` keeps the bound, and can all but reach it.",
    evidence="numerical",
    covers="one hard case and 100 random markets; only rounding could fail a true bound",
    foil=foil("Bayes' bound, ln(1/c₀ⁱ), holds for every γ ≥ 1.", power=0),
)
def regret_trials(steps: Steps, power: int = 1) -> None:
    slack = []
    for forecasts, outcomes, prior, gamma in trials(steps):
        loss = combine(forecasts, outcomes, gamma, prior).losses.cumsum()
        with np.errstate(divide="ignore"):
            own = -np.log(forecasts[np.arange(len(outcomes)), :, outcomes]).cumsum(axis=0)
        slack.append((-(gamma**power) * np.log(prior) - (loss[:, None] - own)).min())
    is_tight(steps, slack)


MIXED_BOUND = Claim(
    "ours.mixed",
    "The mixed market needs no hindsight",
    'gamma="mixed", the Bayesian average of the markets with γ = 1, 2, 4, 8 and 16, never trails '
    "the best of the five, Bayes included, by more than ln 5.",
    depends=("massari.cor-1", "massari.prop-3"),
)


@MIXED_BOUND.part(
    "proof",
    "A Bayesian average of five rules gives each path at least a fifth of what each of them does.",
    proof="proof-mixed",
    covers="any five rules and any path; sympy checks a path of two dates",
    foil=foil("The average gives each path at least a quarter of what each rule does.", fraction=4),
)
def mixed_proof(steps: Steps, fraction: int = 5) -> None:
    rules = [IID(positives(f"p{gamma}_", 2)) for gamma in MIXED]
    prior, path = [sp.Rational(1, len(rules))] * len(rules), (A, B)
    mixed = exact.likelihood(partial(exact.bma_next, rules, prior), path)
    average = exact.bma(rules, prior, path)
    steps.equal(mixed, average, "Bayes' forecasts multiply to the average")
    own = exact.likelihoods(rules, path)
    steps.less(own, fraction * average, "which exceeds a fifth of each rule's probability")


@MIXED_BOUND.part(
    "trials",
    "`combine` keeps the bound, and can all but reach it.",
    evidence="numerical",
    covers="3,000 dates of Example 1's case a, and 20 random markets; only rounding could fail "
    "a true bound",
    foil=foil("The mixed market never trails by more than ln 4.", markets=4),
)
def mixed_trials(steps: Steps, markets: int = 5) -> None:
    alternating = np.tile([[1 / 3, 2 / 3], [2 / 3, 1 / 3]], (3000, 1, 1)), np.tile([A, B], 1500)
    lags = []
    for forecasts, outcomes, prior, _ in [(*alternating, None, 1), *list(trials(steps))[-20:]]:
        best = np.min([combine(forecasts, outcomes, g, prior).losses.cumsum() for g in MIXED], 0)
        lags.append((combine(forecasts, outcomes, "mixed", prior).losses.cumsum() - best).max())
    is_tight(steps, np.log(markets) - np.array(lags), within=0.001)
