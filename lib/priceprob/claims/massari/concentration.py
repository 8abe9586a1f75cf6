"""Proposition 4: SNNL parts from Bayes for as long as the posterior stays undecided."""

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari.assumptions import Economy
from priceprob.claims.massari.economies import (
    HALF,
    THIRD,
    A,
    B,
    coin,
    crra,
    cubic,
    positives,
    spell,
)
from priceprob.claims.massari.unknown import GAMMA
from priceprob.market import exact
from priceprob.market.beliefs import IID, Markov, paths
from priceprob.market.exact import Number

PROP_4 = Claim(
    "massari.prop-4",
    "When the market leaves Bayes behind",
    "(i) On each path where Bayes' posterior does not concentrate on one belief, ln(SNNL/BMA) "
    "tends to +∞ if every γⁱ > 1, and to −∞ if every γⁱ < 1. (ii) On each path where it "
    "concentrates exponentially fast, ln(SNNL/BMA) is bounded if every γⁱ > 1.",
    depends=("massari.lemma-2", "massari.lemma-3", "massari.lemma-4"),
    erratum="erratum-prop-4",
)


QUIET = Economy(
    [Markov([[HALF, HALF], [p, 1 - p]], start=[HALF, HALF]) for p in (THIRD, 1 - THIRD)],
    [crra(GAMMA)] * 2,
    coin(sp.Symbol("odds", positive=True)),
    histories=[(), (A,), (B,)],
)


@PROP_4.counterexample(
    "i",
    "Wherever the posterior does not concentrate, ln(SNNL/BMA) diverges.",
    evidence="symbolic",
    covers="a counterexample for every date, prior and γ > 0",
    foil=foil("The posterior stays undecided on bbb… too.", state=B),
    breaks=QUIET.breaking(CRRA={"utilities": [cubic] * 2}) | {"undecided": {"state": B}},
)
def undecided_without_gain(steps: Steps, economy: Economy = QUIET, state: int = A) -> None:
    beliefs, prior = economy.beliefs, economy.shares
    steps.note("Two Markov beliefs are fair, except after b: then P(a) is 1/3 or 2/3.")
    economy.meets_a0_to_a5(steps, event=(B, B))
    gamma, _ = economy.meets_crra(steps)
    steps.equal(
        [p(history) for p in beliefs for history in paths(2, 3)],
        [p(history[-1:]) for p in beliefs for history in paths(2, 3)],
        "both forecasts depend on the last state alone, so two dates stand for all",
    )
    q, starts = exact.crra_prices(beliefs, prior, gamma), [(state,), (state, state)]
    with steps.hypothesis("undecided"):
        for path in starts:
            posterior = exact.posterior(beliefs, prior, path)
            steps.equal(posterior, prior, f"after {spell(path)} the posterior is the prior")
    with steps.contradiction():
        for path in starts:
            bayes = sp.factor(exact.bma(beliefs, prior, path))
            steps.equal(exact.snnl(q, path, 2), bayes, f"on {spell(path)}, SNNL = BMA = {bayes}")


def shortfall(steps: Steps, distinct: int) -> None:
    """The steps that give 1 − R at γ = 2, for any shares and two coins, which may be `distinct`."""
    u, x, z = sp.symbols("u x z", positive=True)
    rows, shares = [coin(u**2), coin((u + distinct * x) ** 2)], coin(z)
    total = exact.price_sum(exact.crra_prices([IID(row) for row in rows], shares, 2), (), 2)
    overlap = sum(sp.sqrt(p * r) for p, r in zip(*rows, strict=True))
    steps.equal(1 - total, 2 * sp.prod(shares) * (1 - overlap), "1 − R = 2·c¹·c²·(1 − Σ √(p¹·p²))")
    steps.less(overlap**2, 1, "the last factor is a positive constant, since the beliefs differ")


@PROP_4.part(
    "repair",
    "(i) holds if the beliefs are i.i.d. and distinct, with every γⁱ > 0.",
    proof="proof-prop-4-repair",
    covers="sympy checks it at γ = 2, for any two distinct coins and any shares",
    foil=foil("(i) holds for any i.i.d. beliefs, distinct or not.", distinct=0),
)
def undecided_gains(steps: Steps, distinct: int = 1) -> None:
    shortfall(steps, distinct)
    steps.note("If the posterior does not concentrate, c¹·c² does not tend to 0: Σ ln R = −∞.")


@PROP_4.part(
    "ii",
    "Where the posterior concentrates exponentially fast, ln(SNNL/BMA) is bounded.",
    proof="proof-massari-prop-4-ii",
    covers="sympy checks its two identities, for every γ and any forecasts of two traders",
    foil=foil("q(s|)/β = p¹(s|)·c / (c after s)^γ, with no γ above the line.", power=1),
)
def decided_is_bounded(steps: Steps, power: Number = GAMMA) -> None:
    p, shares = positives("p", 2), coin(sp.Symbol("odds", positive=True))
    after, price = exact.shares(p, shares, GAMMA), exact.price(p, shares, GAMMA)
    steps.equal(
        price * after[0] ** GAMMA,
        p[0] * shares[0] ** power,
        f"q(s|)/β = p¹(s|)·c^{power} / (c after s)^γ, where c is trader 1's share",
    )
    steps.note("A share is at most 1. Summing over states, c^γ ≤ R ≤ 1.")
    leading, trailing = exact.shares(p, [HALF, HALF], GAMMA)
    steps.equal(trailing / leading, (p[1] / p[0]) ** (1 / GAMMA), "(1 − c)/c = (p²/p¹)^(1/γ)")
    steps.note("So 1 − c falls exponentially too, and Σ ln R converges.")
