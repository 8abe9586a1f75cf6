"""Theorem 10: a decision-maker who revises the model slowly enough grows confident."""

from collections.abc import Sequence
from fractions import Fraction as F
from functools import cache, partial
from itertools import pairwise

import numpy as np

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.markov import Dirichlet, MarkovChain, Revision, exact

THM_10 = Claim(
    "radner.thm-10",
    "Revising the model slowly enough",
    "Let each prior μᵏ lie on the irreducible chains of order k. For any δₖ and εₖ there are dates "
    "t(k) such that, with probability 1 − εₖ when the truth is drawn from μᵏ, every posterior "
    "from t(k) on has a mass of 1 − εₖ or more within δₖ of the truth.",
    depends=("radner.thm-6",),
    erratum="errata-radner-slips",
)

COINS = (F(1, 4), F(3, 4))
"""A small prior for exact checks: each of these two biases has the weight ½."""


@cache
def psi(ones: int, T: int) -> list[F]:
    """The posterior on `COINS`, after T tosses of which so many are ones."""
    return exact.posterior([*map(cases.coin, COINS)], [F(1, 2)] * 2, cases.tosses(ones, T))


def chance_confident(epsilon: F, dates: range) -> F:
    """The chance that the true one of `COINS` has a posterior of 1 − ε at each of these dates."""
    coins, total = [cases.coin(p) for p in COINS], F(0)
    for truth, p in zip(coins, COINS, strict=True):
        alive = [F(1, 2)]  # the chance of each count of ones, with no failure so far
        for T in range(1, dates.stop):
            alive = [fewer * p + same * (1 - p) for fewer, same in pairwise([F(0), *alive, F(0)])]
            if T not in dates:
                continue
            for ones in range(T + 1):
                if exact.ball_mass(coins, psi(ones, T), truth, F(1, 2)) < 1 - epsilon:
                    alive[ones] = F(0)
        total += sum(alive)
    return total


@THM_10.part(
    "dates",
    "The chance that the posterior is concentrated at every date from t on rises to one with t.",
    proof="proof-radner-thm-10",
    covers="code computes that chance exactly, for a prior on two coins, up to date 40",
    foil=foil("The fourth date serves as t.", wait=4),
)
def dates(steps: Steps, wait: int = 20) -> None:
    epsilon = F(1, 10)
    steps.note("The prior is even on the coins ¼ and ¾, δ = ½ and ε = 1/10.")
    chances = [chance_confident(epsilon, range(t, 41)) for t in (2, 3, wait)]
    shown = ", ".join(f"{float(chance):.3f}" for chance in chances)
    steps.at_most(chances[:-1], chances[1:], f"from t = 2, 3 and {wait} the chances are {shown}")
    steps.at_most(1 - epsilon, chances[-1], f"so t = {wait} serves")
    truth, rival = cases.binary(F(1, 10), F(1, 10)), cases.binary(F(2, 5), F(3, 5))
    masses = [exact.ball_mass([rival], [1], truth, delta) for delta in (1, F(101, 100))]
    steps.equal(masses, [0, 1], "a chain whose (Q, s) is at distance 1 lies in wider balls only")
    coins = [cases.coin(p) for p in COINS]
    masses = [exact.ball_mass(coins, [F(1, 2)] * 2, coins[0], F(n, 100)) for n in (70, 71)]
    steps.equal(masses, [F(1, 2), 1], "the two coins are between 0.70 and 0.71 apart")


@THM_10.part(
    "revision",
    "Late enough dates t(k) exist. The probability is an average over the prior, so nothing is "
    "said of any one truth.",
    evidence="simulated",
    covers="orders 1 and 2, 30 truths each, at the first and last date of each model, with a "
    "uniform start; a run fails by chance less than once in 10,000",
    foil=foil("Any increasing dates serve as t(k).", times=(0, 20, 40, 80)),
)
def revision(steps: Steps, times: Sequence[int] = (0, 2000, 20_000, 40_000)) -> None:
    plan = Revision(times, concentration=2)
    steps.note("The priors mix Dirichlet(2) rows, so their chains are positive and irreducible.")
    for k, delta, epsilon in [(1, 0.2, 0.25), (2, 0.15, 0.2)]:
        weights = [plan.prior(k)[Dirichlet(2, order)] for order in range(k + 1)]
        confident = []
        for order in steps.rng.choice(k + 1, size=30, p=weights):
            truth = MarkovChain.random(2, order, concentration=2, seed=steps.rng)
            x = truth.simulate(times[k + 1] - 1, steps.rng)
            posteriors = [plan.posterior(x[:T], range(2)) for T in (times[k], len(x))]
            masses = [psi.ball_mass(truth, delta, 100, steps.rng).value for psi in posteriors]
            confident.append(min(masses) >= 1 - epsilon)
        steps.require(
            np.mean(confident) >= 1 - epsilon,
            f"t({k}) = {times[k]:,}, δ = {delta}, ε = {epsilon}: the posterior is that close for "
            f"{sum(confident)} of 30 truths",
        )


@THM_10.part(
    "extension",
    "The paper never defines a “consistent” extension of a prior. Ours keeps the old prior as "
    "half of the new; given that the old model holds, the posterior is then unchanged.",
    evidence="numerical",
    covers="orders 0 to 3, on one sequence",
    foil=foil("A revision leaves the old orders' posterior as it was.", conditioned=False),
)
def extension(steps: Steps, conditioned: bool = True) -> None:
    def model(k: int, x: Sequence[int]) -> np.ndarray:
        alpha = [F(1, 2**k), *(F(1, 2 ** (k - order)) for order in range(k))]
        return np.array(exact.order_posterior([x], 2, alpha), float)

    x, times = (0, 1, 1, 0, 1, 1, 0, 1, 0, 0, 1, 1), (0, 5, 8, 11)
    models = [partial(model, k) for k in range(4)]
    for T in (5, 7, 8, 12):
        new = exact.current_posterior(models, times, x[:T])
        library = list(Revision(times).posterior(x[:T]).weights.values())
        steps.require(len(library) == len(new), f"(42): at date {T} the order is {len(new) - 1}")
        steps.close(library, new, "the library's posterior is the definition's")
        kept, old = new[:-1] / (new[:-1].sum() if conditioned else 1), models[len(new) - 2](x[:T])
        steps.close(kept, old, f"and the old orders keep {old.round(3)}")
