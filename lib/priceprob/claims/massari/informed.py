"""When a trader who knows the truth does keep SNNL level with Bayes."""

from collections.abc import Sequence
from itertools import pairwise

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies, staircase, unknown
from priceprob.claims.massari.economies import A, B, coin, positives
from priceprob.claims.massari.unknown import each, summed
from priceprob.market import exact
from priceprob.market.beliefs import IID
from priceprob.market.exact import Number

STAGES = 4
NODES = [staircase.at(node) for k in range(1, STAGES + 1) for node in staircase.stage(k)]
STAIRS = sorted({(node.shares[0], node.f[0]) for node in NODES})
"""Trader 1's share and f = 1/u′, at the nodes of the staircase economy."""

SMOOTH = Claim(
    "ours.smooth-utility",
    "A smooth utility is enough",
    "Under A0–A4, let one trader know the truth, and let that trader's marginal utility be "
    "Lipschitz on [ε, 1] for every ε > 0. Then ln(BMA/SNNL) converges almost surely.",
    depends=("massari.lemma-2", "massari.lemma-4"),
)


@SMOOTH.part(
    "welfare",
    "A weighted sum of the traders' utilities is bounded, and each date raises it by a multiple of "
    "the squared change in u′.",
    proof="proof-smooth-utility",
    covers="sympy checks the rise in a weighted sum of any utilities, and its bound at γ = 2",
    foil=foil("The staircase's first trader has |u″| ≤ 16.", f=dict(STAIRS).__getitem__),
)
def welfare(steps: Steps, f: economies.Utility = lambda c: c**2) -> None:
    shares = [c for c, _ in STAIRS]
    slopes = [(1 / f(c) - 1 / f(more)) / (more - c) for c, more in pairwise(shares)]
    steps.at_most(slopes, 16, "between the staircase's shares, which are in [½, 1], |u″| ≤ 16")

    steps.note("At an optimum λ·p·u′(ĉ) is the same q for all, where ĉ is the new share.")
    price, rise, move = sp.Symbol("q", positive=True), each("Δu"), each("ĉ") - each("c")
    mass, surplus = price / each("u′"), rise - each("u′") * move
    steps.equal(
        summed(mass * rise),
        summed(mass * surplus) + price * summed(move),
        "so on each path Σ λ·p·Δu = Σ λ·p·B + q·Σ Δc, where B = Δu − u′(ĉ)·Δc",
    )
    steps.note("The last sum is 0, since the market clears.")

    x, y, least = sp.symbols("x y ε", positive=True)
    before, after = least * (1 + x), least * (1 + y)
    gain = (
        exact.crra_utility(after, 2) - exact.crra_utility(before, 2) - (after - before) / after**2
    )
    bound = (after**-2 - before**-2) ** 2 / (2 * 2 / least**3)
    steps.at_most(bound, gain, "γ = 2: for any two shares above ε, B ≥ (Δu′)²/2K, with K = 2/ε³")


@SMOOTH.part(
    "noise",
    "If the squared changes in that trader's u′ have a finite sum, then ln(BMA/SNNL) converges.",
    proof="proof-quiet-trader",
    covers="sympy checks the martingale for any utilities and beliefs of two traders, and the "
    "bounds on the logarithm",
    foil=foil("SNNL/BMA = M/E[M], with the mean taken under the truth.", under_bma=False),
)
def noise(steps: Steps, under_bma: bool = True) -> None:
    beliefs = [IID(coin(odds)) for odds in positives("odds", 2)]
    steps.note("Write f = 1/u′ and M = 1/Σ fⁱ(cⁱ), and give BMA the prior fⁱ(c₀ⁱ).")
    after = [1 / sum(unknown.weights(2, (s,))) for s in (A, B)]
    bayes = exact.bma_next(beliefs, unknown.weights(2, ()), ())
    law = bayes if under_bma else beliefs[0](())
    mean = sum(p * m for p, m in zip(law, after, strict=True))
    snnl = exact.snnl_next(unknown.prices(beliefs), (), 2)
    steps.equal(snnl[A] / bayes[A], after[A] / mean, "SNNL(s|)/BMA(s|) = M/E[M] = 1 + ξ")
    x = sp.Symbol("x", positive=True)
    steps.at_most(sp.log(x), x - 1, "with x = 1 + ξ, ln(1 + ξ) ≤ ξ")
    steps.at_most(x * (x - 1) - (x - 1) ** 2, x * sp.log(x), "and ln(1 + ξ) ≥ ξ − ξ²/(1 + ξ)")


TWO_TRADERS = Claim(
    "ours.two-traders",
    "Two traders are safe",
    "Under A0–A4, if there are two traders and one knows the truth, then ln(BMA/SNNL) converges "
    "almost surely, whatever the utilities.",
    depends=("massari.lemma-2", "ours.smooth-utility"),
)


@TWO_TRADERS.part(
    "monotone",
    "The informed trader's ln u′ rises with the other's likelihood ratio L, and no faster than "
    "ln L. So its squared changes have a finite sum.",
    proof="proof-two-traders",
    covers="sympy checks the proof's inequalities; its first step is checked in fractions, for "
    "one economy",
    foil=foil(
        "With three traders too, z never rises with L.",
        states=[(node.ratio(1), node.f[0]) for node in NODES],
    ),
)
def monotone(
    steps: Steps,
    states: Sequence[tuple[Number, Number]] = tuple(((1 - c) / z, z) for c, z in STAIRS),
) -> None:
    steps.note("Let the staircase's first trader, with z = 1/u′, face one log trader.")
    ratios, z = zip(*sorted(states), strict=True)
    steps.at_most(z[1:], z[:-1], "as L rises, z never does")
    other = [ratio * f for ratio, f in zip(ratios, z, strict=True)]
    steps.at_most(other[:-1], other[1:], "and L·z never falls")

    low, x, y, total = sp.symbols("l x y D", positive=True)
    kink, high, L = low + x, low + x + y, sp.Symbol("L", positive=True)
    hinge = sp.Piecewise((1 - L / kink, kink > L), (0, True))

    def excess(old: Number, new: Number) -> Number:
        return hinge.subs(L, new) - hinge.subs(L, old) - hinge.diff(L).subs(L, old) * (new - old)

    steps.equal(
        [excess(low, high), excess(high, low), excess(high, high + x), excess(low, low / 2)],
        [high / kink - 1, 1 - low / kink, 0, 0],
        "a move to L′ lifts (1 − L/l)⁺ above its tangent by |1 − L′/l| if it crosses l, else by 0",
    )
    area = sp.integrate(1 - sp.exp(-y), (y, 0, total))
    steps.at_most(total**2 / (2 + 2 * total), area, "∫ (1 − e⁻ʸ) dy up to D is D²/(2 + 2D) or more")
