"""Lemma 3: risk aversion decides on which side of 1 the next-period prices sum."""

from dataclasses import replace

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies, unknown
from priceprob.claims.massari.assumptions import Economy
from priceprob.claims.massari.economies import HALF, THIRD, A, B, crra, cubic, positives
from priceprob.claims.massari.unknown import BETA, GAMMA, each, summed, turns_at_one
from priceprob.market import exact
from priceprob.market.beliefs import IID
from priceprob.market.exact import Number

LEMMA_3 = Claim(
    "massari.lemma-3",
    "Risk aversion and the sum of prices",
    "Let R be the sum of next-period prices over β, with CRRA traders. If every γⁱ ≥ 1 then R ≤ 1, "
    "and if every γⁱ ≤ 1 then R ≥ 1. Equality holds only if one trader has everything, or all "
    "have log utility, or all have the same beliefs.",
    depends=("massari.lemma-2",),
    erratum="erratum-lemma-3",
)


def gap(p: Number, r: Number, a: Number) -> Number:
    """The arithmetic mean of p and r, with weights a and 1 − a, less the geometric mean."""
    return a * p + (1 - a) * r - p**a * r ** (1 - a)


@LEMMA_3.part(
    "inequalities",
    "R ≤ 1 if every γⁱ ≥ 1, and R ≥ 1 if every γⁱ ≤ 1.",
    evidence="symbolic",
    proof="proof-massari-lemma-3",
    covers="any γⁱ, shares and positive forecasts, and any number of traders and of states",
    foil=foil("R ≥ 1 if every γⁱ ≥ 1, and R ≤ 1 if every γⁱ ≤ 1.", sign=-1),
)
def inequalities(steps: Steps, sign: int = 1) -> None:
    p, r, c, total = sp.symbols("p r c R", positive=True)
    steps.note("Take one trader and one state. Write a = 1/γ and r = q(s|)/β.")
    demand = c * (p / r) ** (1 / GAMMA)
    price = exact.general_price([p], [c], [demand], economies.marginals([crra(GAMMA)]), BETA, 1)
    steps.equal(price, BETA * r, "the share c becomes c·(p/r)ᵃ, which costs c·pᵃ·r¹⁻ᵃ")
    text = "0 ≤ G = a·p + (1 − a)·r − pᵃ·r¹⁻ᵃ"
    turns_at_one(steps.at_most, [0, gap(p, r, 1 / GAMMA)][::sign], text)
    steps.equal(gap(p, r, 1), 0, "at γ = 1, G = 0")
    a = sp.Symbol("a", positive=True)
    steps.equal(
        summed(gap(each("p"), each("r"), a)) + summed(each("p") ** a * each("r") ** (1 - a)),
        a * summed(each("p")) + (1 - a) * summed(each("r")),
        "over any number of states, Σ G = a + (1 − a)·R − D, where D = Σ pᵃ·r¹⁻ᵃ",
    )
    a, c, D = each("a"), each("c"), each("D")
    steps.equal(
        summed(c * (a + (1 - a) * total - D)),
        summed(c * a) * (1 - total) + (total * summed(c) - summed(c * D)),
        "over any number of traders, Σ cⁱ·Σ G = (Σ cⁱaⁱ)·(1 − R) + (R·Σ cⁱ − Σ cⁱDⁱ)",
    )
    steps.note("The last bracket is the cost of the supply less that of the demand, which is 0.")
    rate = exact.risk_free_rate(unknown.price, (A, B), 3)
    inverse = BETA * exact.price_sum(unknown.price, (A, B), 3, BETA)
    steps.equal(rate * inverse, 1, "in economic terms, the risk-free rate is 1/(βR)")


@LEMMA_3.part(
    "appendix",
    "The steps of Massari's own proof of the inequalities are sound.",
    evidence="symbolic",
    covers="any γⁱ, shares, forecasts and prices; two traders, two states",
    foil=foil("In his (12) the product below the line leaves out no trader.", leaves_out=False),
)
def appendix(steps: Steps, leaves_out: bool = True) -> None:
    a, shares, snnl = positives("a", 2), positives("φ", 2), positives("n", 2)
    forecasts, total = [positives("p", 2), positives("r", 2)], sp.Symbol("R", positive=True)
    steps.note("Write aⁱ = 1/γⁱ. Next-period prices over β are R·n, where n is SNNL's forecast.")
    spent = sum(
        total * n * c * (p / (total * n)) ** power
        for c, power, row in zip(shares, a, forecasts, strict=True)
        for p, n in zip(row, snnl, strict=True)
    )
    means = [
        sum(p**power * n ** (1 - power) for p, n in zip(row, snnl, strict=True))
        for power, row in zip(a, forecasts, strict=True)
    ]
    powers = [total ** (1 - x) for x in a]
    below = powers[::-1] if leaves_out else [sp.prod(powers)] * 2
    steps.equal(
        spent,
        sum(shares[i] * means[i] * sp.prod(powers) / below[i] for i in range(2)),
        "(12): what the traders demand, which must cost R, costs Σ φⁱ·R^(1−aⁱ)·Σ pⁱ^aⁱ·n^(1−aⁱ)",
    )
    steps.note("The first part's sign of G gives (13), and (14): Rényi's divergence is ≥ 0.")


MODERATE = Economy([*exact.example_1()[0], IID([HALF, HALF])], [*map(crra, (1, 1, 2))], [THIRD] * 3)


@LEMMA_3.counterexample(
    "equality",
    "R = 1 only if one trader has everything, or all have log utility, or all agree.",
    evidence="exact",
    covers="a counterexample at date 1, for every β",
    foil=foil(
        "The prices are still β/2 if the log traders' shares differ.",
        economy=replace(MODERATE, shares=[HALF, THIRD / 2, THIRD]),
    ),
    breaks=MODERATE.breaking(
        CRRA={"utilities": [cubic] * 3},
        patient={"utilities": [sp.sqrt, *MODERATE.utilities[1:]]},
    ),
)
def equality(steps: Steps, economy: Economy = MODERATE) -> None:
    steps.note("Two log traders give state a 1/3 and 2/3. A third, with γ = 2, gives it 1/2.")
    economy.meets_a0_to_a5(steps)
    gammas = economy.meets_crra(steps)
    with steps.hypothesis("patient"):
        steps.at_most(1, gammas, "every γⁱ ≥ 1")
    prior, marginals, prices = economy.shares, economies.marginals(economy.utilities), []
    for s in (A, B):
        p = exact.likelihoods(economy.beliefs, (s,))
        shares = [c * (x / HALF) ** (1 / g) for c, x, g in zip(prior, p, gammas, strict=True)]
        steps.equal(sum(shares), 1, f"at the price β/2 the demands for {'ab'[s]}, {shares}, clear")
        prices.append(exact.general_price(p, prior, shares, marginals, BETA, 1))
    steps.equal(prices, BETA / 2, "and Lemma 2 gives back those prices")
    with steps.contradiction():
        steps.equal(exact.price_sum(economies.one_period(prices), (), 2, BETA), 1, "R = 1")
        forecasts = {tuple(p(())) for p in economy.beliefs}
        steps.require(
            max(prior) < 1 and len(forecasts) > 1 and set(gammas) != {1},
            "yet nobody has everything, the traders disagree, and one is not log",
        )


@LEMMA_3.part(
    "repair",
    "With every γⁱ on one side of 1, R = 1 exactly when each trader who has a share, and whose "
    "utility is not log, forecasts q(s | σᵗ)/β for every state s.",
    proof="proof-massari-lemma-3",
    covers="sympy checks the case of equality for every γ ≠ 1",
    foil=foil("If R = 1, then the log traders too forecast q/β.", exempt=()),
)
def repair(steps: Steps, exempt: tuple[int, ...] = (1,)) -> None:
    traders = zip(MODERATE.beliefs, MODERATE.gammas, strict=True)
    bound = [belief(())[A] for belief, gamma in traders if gamma not in exempt]
    steps.equal(bound, HALF, "in the counterexample, each trader whom this binds forecasts q/β = ½")
    x, r = sp.symbols("x r", positive=True)
    steps.note("By the first part, 1 − R is a sum of terms cⁱ·G of one sign, so each must vanish.")
    g = gap(x, 1, 1 / GAMMA)
    steps.equal([gap(x * r, r, 1 / GAMMA), g.subs(x, 1)], [r * g, 0], "G = r·g(p/r), with g(1) = 0")
    for side, ends in {"below": (0, 1), "above": (1, sp.oo)}.items():
        turns_at_one(steps.less, [0, g], f"0 < g {side} 1", {x: ends})
