"""Proposition 1 and Example 2: NNL's horizons disagree, except when they do not."""

from dataclasses import replace
from functools import partial

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies, unknown
from priceprob.claims.massari.assumptions import Economy
from priceprob.claims.massari.concentration import shortfall
from priceprob.claims.massari.economies import HALF, THIRD, A, B, C, coin, crra, cubic, positives
from priceprob.claims.massari.unknown import BETA, GAMMA, T, turns_at_one
from priceprob.market import exact
from priceprob.market.beliefs import IID, Belief, paths
from priceprob.market.exact import Number

PROP_1 = Claim(
    "massari.prop-1",
    "Only log utility makes NNL consistent",
    "Under A0–A5, NNL is time-consistent, Σ NNL(σ, s) = NNL(σ) after every history σ, if and only "
    "if all traders have log utility.",
    depends=("massari.lemma-2", "massari.lemma-3", "massari.prop-4", "massari.thm-1"),
    erratum="erratum-prop-1",
)


@PROP_1.part(
    "if",
    "NNL is time-consistent exactly when R depends on the date alone. Log utility makes R = 1.",
    proof="proof-massari-prop-1",
    covers="sympy checks it for any prices, and any beliefs of three log traders, on two states",
    foil=foil("R = 1 at γ = 2.", gamma=2),
)
def log_is_consistent(steps: Steps, gamma: Number = 1) -> None:
    q = unknown.price
    ratio = sum(exact.nnl(q, (A, B, s), 2) for s in (A, B)) / exact.nnl(q, (A, B), 2)
    before, after = (sum(map(q, paths(2, t))) for t in (2, 3))
    steps.equal(
        ratio,
        BETA * exact.price_sum(q, (A, B), 2, BETA) * before / after,
        "Σ NNL(σ, s) / NNL(σ) = β·R(σ)·Zₜ₋₁/Zₜ, where Zₜ sums the prices of all paths of length t",
    )
    beliefs = [IID(coin(odds)) for odds in positives("odds", 3)]
    prices = economies.prices_after(positives("L", 3), beliefs, positives("c", 3), gamma, BETA)
    total = exact.price_sum(prices, (), 2, BETA)
    steps.equal(total, 1, f"γ = {gamma}: R = 1 after any history, so the ratio is 1")


CUBIC = Economy(exact.example_1()[0], [cubic] * 2, coin(sp.Symbol("odds", positive=True)))


@PROP_1.counterexample(
    "only-if",
    "No economy without log utility has a time-consistent NNL.",
    evidence="symbolic",
    covers="a counterexample with i.i.d. beliefs, on every path and for every t, β and prior",
    foil=foil(
        "NNL is time-consistent at γ = 2, where 1/u′(c) = c².",
        economy=replace(CUBIC, utilities=[crra(2)] * 2),
    ),
    breaks=CUBIC.breaking(**{"not log": {"utilities": [crra(1)] * 2}}),
)
def cubic_is_consistent(steps: Steps, economy: Economy = CUBIC) -> None:
    (f, g), prior = economy.utilities, economy.shares
    steps.note(f"Two traders have Example 1's beliefs, and 1/u′ = f(c) = {f(C)}.")
    economy.meets_a0_to_a5(steps)
    with steps.hypothesis("not log"):
        steps.less(0, abs(f(HALF) - 2 * f(HALF / 2)), "f(½) ≠ 2·f(¼), so f(c)/c is not constant")
    steps.equal(f(C) + g(1 - C), 1, "f(c) + f(1 − c) = 1: the price's denominator is always 1")
    likelihoods, weights = positives("p", 2), [f(prior[0]), g(prior[1])]
    q = exact.general_price(likelihoods, prior, [C, 1 - C], economies.marginals([f, g]), BETA, T)
    bayes = exact.price(likelihoods, weights, 1, BETA, T)
    steps.equal(q, bayes, "so on every path q = βᵗ·Σ f(c₀ⁱ)·pⁱ, as if both traders were log")
    steps.note("So NNL is BMA, with the prior f(c₀).")
    nnl = partial(exact.crra_nnl, economy.beliefs, weights, 1)
    with steps.contradiction():
        steps.equal(nnl((A, A)) + nnl((A, B)), nnl((A,)), "NNL(aa) + NNL(ab) = NNL(a)")


LEAD = 1 + sp.Symbol("x", nonnegative=True)


def doubling(lead: Number) -> list[Belief]:
    """One date of two beliefs, when the first is `lead` times as likely as the second."""
    trailer = coin(1 - 1 / (2 * lead**2))
    return [IID([2 * trailer[A], trailer[B] / (2 * lead**2)]), IID(trailer)]


DOUBLING = Economy(doubling(LEAD), [crra(GAMMA)] * 2, [HALF, HALF])


@PROP_1.counterexample(
    "only-if-crra",
    "No economy with CRRA utility and a common γ ≠ 1 has a time-consistent NNL.",
    evidence="symbolic",
    covers="a counterexample on every path, for every t, β and γ > 0",
    foil=foil(
        "With unequal shares too, NNL is consistent here.",
        economy=replace(DOUBLING, shares=[THIRD, 2 * THIRD]),
    ),
    breaks=DOUBLING.breaking(
        CRRA={"utilities": [cubic] * 2},
        identical={"utilities": [crra(2), crra(3)]},
        **{"not log": {"utilities": [crra(1)] * 2}},
    ),
)
def doubling_is_consistent(steps: Steps, economy: Economy = DOUBLING) -> None:
    prior, p = economy.shares, sp.Symbol("p", positive=True)
    steps.note("At date t the leader's likelihood is K = 2ᵗ times the other's. It starts at 1.")
    steps.note("The trailer puts odds of 1 − 1/(2K²) on a, and the leader gives it twice as much.")
    economy.meets_a0_to_a5(steps)
    gamma, other = economy.meets_crra(steps)
    with steps.hypothesis("identical"):
        steps.equal(gamma, other, "the two are the same")
    with steps.hypothesis("not log"):
        steps.less(0, abs(gamma.subs(GAMMA, 2) - 1), "and need not be 1")
    leader, trailer = (belief(()) for belief in economy.beliefs)
    leads = [LEAD * leader[A] / trailer[A], trailer[B] / (LEAD * leader[B])]
    steps.equal(leads, 2 * LEAD, "a doubles the lead, and b hands a lead of 2K to the other trader")
    first, second = (exact.price(both, prior, gamma) for both in ([LEAD * p, p], [p, LEAD * p]))
    steps.equal(first, second, f"with shares {prior}, a path's price is the same whoever leads")
    scale = exact.price([LEAD, 1], prior, gamma) / (LEAD + 1)
    with steps.contradiction():
        text = "q is p¹ + p² times a function of t alone, so NNL is BMA, which is consistent"
        steps.equal(first, scale * (LEAD * p + p), text)


@PROP_1.part(
    "repair",
    "With CRRA utility, a common γ ≠ 1 and distinct i.i.d. beliefs, NNL is not time-consistent.",
    proof="proof-prop-1-repair",
    covers="sympy checks it at γ = 2, for any two distinct coins and any prior",
    foil=foil("R varies for any i.i.d. beliefs, distinct or not.", distinct=0),
)
def crra_is_inconsistent(steps: Steps, distinct: int = 1) -> None:
    shortfall(steps, distinct)
    steps.note("So R fixes c¹/c² up to inversion. That has three values at date 2, so R varies.")


EXAMPLE_2 = Claim(
    "massari.example-2",
    "An arbitrage against NNL",
    "With Example 1's traders and γ = 0, NNL gives aa 1/3, but gives aaa and aab only 2/10 and "
    "1/10. Whoever trades at all three prices can be made to lose 1/30 for sure.",
    depends=("massari.cor-1",),
)


@EXAMPLE_2.part(
    "arbitrage",
    "The three prices are as the paper says, and the arbitrage pays on every path.",
    evidence="symbolic",
    covers="two coins with opposite odds of any size, and any prior; the paper's odds are 2",
    foil=foil("Bayes, which is γ = 1, is open to this arbitrage.", gamma=1),
)
def arbitrage(steps: Steps, gamma: Number = 0) -> None:
    x, odds = sp.symbols("x odds", positive=True)
    beliefs = [IID(coin(1 + x)[::-1]), IID(coin(1 + x))]
    sold, bought = (A, A), [(A, A, A), (A, A, B)]
    nnl = {path: exact.crra_nnl(beliefs, coin(odds), gamma, path) for path in [sold, *bought]}
    steps.note("The traders put odds of 1 + x on opposite states. Sell a bet on aa; buy aaa, aab.")
    profit = sp.factor(nnl[sold] - sum(nnl[path] for path in bought))
    steps.less(0, profit, f"that brings in {profit} > 0")
    payouts = [(path in bought) - (path[:2] == sold) for path in paths(2, 3)]
    steps.equal(payouts, [0] * 8, "and on each of the 8 paths the three bets cancel")
    steps.note("The paper's traders have x = 1.")
    for path, paper in zip(nnl, ["1/3", "2/10", "1/10"], strict=True):
        steps.beside(f"NNL({economies.spell(path)})", nnl[path].subs(x, 1), paper)
    steps.beside("the sure profit", profit.subs(x, 1), "1/3 - 3/10")


@EXAMPLE_2.part(
    "every-gamma",
    "The same three bets are an arbitrage for every γ < 1, and their opposites for every γ > 1.",
    evidence="symbolic",
    covers="the paper's traders, and every γ > 0",
    foil=foil("Selling the bet on aa pays for γ > 1, and loses for γ < 1.", sign=-1),
)
def every_gamma(steps: Steps, sign: int = 1) -> None:
    steps.note("By symmetry, a path's price depends only on how many of its states are alike.")
    aa, ab, aaa, aab = (unknown.price(path) for path in [(A, A), (A, B), (A, A, A), (A, A, B)])
    alike = {(2, 1): aa, (2, 2): ab, (3, 1): aaa, (3, 2): aab}
    nnl = partial(exact.nnl, lambda path: alike[len(path), len(set(path))], states=2)
    profit = nnl((A, A)) - nnl((A, A, A)) - nnl((A, A, B))
    excess = 2 * aab * aa / ab - (aaa + aab)
    total = 2 * (aa + ab) * (aaa + 3 * aab) / ab
    steps.equal(profit, excess / total, "the profit has the sign of q(aa)·R(ab) − q(aaa) − q(aab)")
    q = exact.crra_prices(*exact.example_1(), GAMMA)
    steps.equal(
        (q((A, A)) * q((A, B, A)) / q((A, B))) ** (1 / GAMMA),
        exact.norm([q((A, A, A)), q((A, A, B))], [HALF, HALF], GAMMA) ** (1 / GAMMA),
        "q(aa)·R(ab) is twice the mean, with the power 1/γ, of q(aaa) and q(aab)",
    )
    u, apart = 2 ** (1 / GAMMA), q((A, A, A)) ** (1 / GAMMA) - q((A, A, B)) ** (1 / GAMMA)
    factors = (u - 1) ** 2 * (u + 1) / (2 * 27 ** (1 / GAMMA))
    steps.equal(apart, factors, "q(aaa) is the greater, as 2^(1/γ) is not 1")
    mean, plain = (exact.norm([aaa, aab], [HALF, HALF], gamma) for gamma in (GAMMA, 1))
    text = "that mean is below their plain mean, and the bets lose"
    turns_at_one(steps.less, [mean, plain][::sign], text, {aab: (0, aaa)})


@EXAMPLE_2.part(
    "cure",
    "Given the last date, backward induction turns NNL into forecasts that allow no arbitrage.",
    evidence="symbolic",
    covers="any positive prices, two states, last date 3",
    foil=foil("The forecasts for the last date 3 multiply to NNL at date 2.", length=2),
)
def cure(steps: Steps, length: int = 3) -> None:
    nnl = partial(exact.nnl, unknown.price, states=2)
    forecast = partial(exact.backward_induction, nnl, states=2, horizon=3)
    steps.equal(
        [exact.likelihood(forecast, path) for path in paths(2, length)],
        [nnl(path) for path in paths(2, length)],
        f"for any prices, the forecasts multiply to NNL on each path of length {length}",
    )
