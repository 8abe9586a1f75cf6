"""Theorem 1: how SNNL fares against Bayes in the long run."""

from collections.abc import Callable
from functools import cache, partial

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies, staircase, unknown
from priceprob.claims.massari.assumptions import Economy
from priceprob.claims.massari.economies import HALF, THIRD, A, B, coin, crra, cubic, positives
from priceprob.claims.massari.unknown import BETA, GAMMA, T, turns_at_one
from priceprob.market import exact
from priceprob.market.beliefs import IID, Path, paths
from priceprob.market.exact import Number, Numbers

THM_1 = Claim(
    "massari.thm-1",
    "SNNL against Bayes",
    "Under A0–A5, ln(BMA/SNNL) stays bounded almost surely if some trader knows the truth. With "
    "CRRA traders: (i) if every γⁱ > 1 it is bounded above on every path, and tends to −∞ under "
    "some truth; (ii) if every γⁱ = 1 it is bounded on every path; (iii) if every γⁱ < 1 it is "
    "bounded below on every path, and tends to +∞ under some truth.",
    depends=(
        "massari.lemma-2",
        "massari.lemma-3",
        "massari.lemma-4",
        "massari.prop-4",
        "ours.smooth-utility",
        "ours.three-traders",
        "ours.two-traders",
    ),
    erratum="erratum-thm-1",
)


@THM_1.part(
    "one-sided",
    "ln(BMA/SNNL) is Σ ln R plus a bounded term. So it is bounded above on every path if every "
    "γⁱ ≥ 1, and below if every γⁱ ≤ 1.",
    proof="proof-one-sided",
    covers="sympy checks the identity for any utilities of three traders, over three dates",
    foil=foil("ln(BMA/SNNL) is a bounded term less Σ ln R.", sign=-1),
)
def decomposition(steps: Steps, sign: int = 1) -> None:
    steps.note("Write f = 1/u′ and Fₜ = Σ fⁱ(cₜⁱ). Give BMA the prior fⁱ(c₀ⁱ)/F₀.")
    steps.note("Take any prices and shares, and the likelihoods at which those are optimal.")
    path = (A, B, B)
    first, last = unknown.weights(3, ()), unknown.weights(3, path)
    bma = exact.price(unknown.optimal_likelihoods(3, path), [w / sum(first) for w in first], 1)
    product = sp.prod(exact.price_sum(unknown.price, path[:t], 2, BETA) for t in range(3))
    ratio = bma / exact.snnl(unknown.price, path, 2)
    steps.equal(ratio, sum(last) / sum(first) * product**sign, "BMA/SNNL = (Fₜ/F₀)·∏ R")
    steps.note("Lemma 4 bounds Fₜ/F₀, and Lemma 3 gives each ln R its sign.")


STAGES = 3
STAIRCASE = staircase.economy(STAGES)


@THM_1.counterexample(
    "knows-the-truth",
    "A0–A5 are enough to keep ln(BMA/SNNL) bounded almost surely if some trader knows the truth.",
    proof="proof-three-traders",
    covers=f"fractions check the economy for {STAGES} stages, and sympy the cost of every stage",
    foil=foil("SNNL falls behind if the wobble fades as 4⁻ᵏ.", d=lambda k: HALF ** (2 * k + 2)),
    breaks=STAIRCASE.breaking(informed={"truth": IID([THIRD / 2, 1 - THIRD / 2])})
    | {"A1": {"d": lambda k: HALF**k}},
)
def staircase_drifts(
    steps: Steps,
    economy: Economy | None = None,
    d: staircase.ByStage = staircase.wobble,
    leave: staircase.ByStage = staircase.leaving,
) -> None:
    economy, stages = economy or staircase.economy(STAGES, d, leave), range(1, STAGES + 1)
    economy.meets_a0_to_a4(steps)
    beliefs, (*inside, outside) = economy.beliefs, economy.histories
    likelihoods = cache(lambda path: exact.likelihoods(beliefs, path))
    with steps.hypothesis("A5"):
        starts = [likelihoods(staircase.route((k + 1, 0))) for k in stages]
        eighths = [sp.Rational(1, 8**k) for k in stages]
        steps.equal([p[1] / p[0] for p in starts], eighths, "each stage divides p²/p¹ by 8")
        steps.require(beliefs[0](outside) != beliefs[1](outside), "off the staircase they differ")
    with steps.hypothesis("informed"):
        truth = economy.truth or beliefs[0]
        same = all(truth(history) == beliefs[0](history) for history in economy.histories)
        steps.require(same, "trader 1's belief is the truth")

    def shares(path: Path) -> Numbers:
        return staircase.at(staircase.locate(path), d).shares

    @cache
    def q(path: Path) -> Number:
        marginals = economies.marginals(economy.utilities)
        return exact.general_price(likelihoods(path), economy.shares, shares(path), marginals)

    steps.equal([sum(shares(path)) for path in inside], 1, f"all {len(inside)} nodes clear")
    prices = [
        f(economy.shares[i]) * likelihoods(path)[i] / f(shares(path)[i]) / q(path)
        for i, f in enumerate(economy.utilities)
        for path in inside
    ]
    steps.equal(prices, 1, "and at each, every trader is at an optimum")
    with steps.contradiction():
        for k in stages:
            first, *walk, last = map(staircase.route, staircase.stage(k))
            steps.equal(
                [p for h in walk for p in (*truth(h), max(exact.snnl_next(q, h, 2)))],
                [HALF, HALF, coin(1 + d(k))[A]] * len(walk),
                f"inside stage {k} the truth is fair, and SNNL has odds of 1 + d = {1 + d(k)}",
            )
            steps.equal([truth(first)[B], truth(last)[B]], leave(k), f"{leave(k)} of paths leave")
        staircase.drift(steps, d, leave)


ODDS = 2 + sp.Symbol("x", nonnegative=True)
ZEALOTS = Economy([IID(coin(ODDS)), IID(coin(1 / ODDS))], [crra(GAMMA)] * 2, [HALF, HALF])
"""One date of two opposite beliefs, whose odds are 2 or more."""


@THM_1.counterexample(
    "i-and-iii",
    "A0–A5 are enough for some truth to send ln(BMA/SNNL) to −∞ if γ > 1, and to +∞ if γ < 1.",
    proof="proof-soaring-odds",
    covers="sympy checks every path and date, at γ = 2 and γ = 1/2",
    foil=foil("With odds of 2^t, each date outweighs all before it.", odds=lambda t: 2**t),
    breaks=ZEALOTS.breaking(CRRA={"utilities": [cubic] * 2}),
)
def bounded_on_every_path(
    steps: Steps, economy: Economy = ZEALOTS, odds: Callable = economies.soaring_odds
) -> None:
    (u, z), k = sp.symbols("u z", positive=True), sp.Symbol("k", integer=True, positive=True)
    steps.note(f"At date t one trader puts odds {odds(T)} on a, and the other the same odds on b.")
    bits = sp.expand_log(sp.log(odds(T))) / sp.log(2)
    steps.at_most(1, bits, "those odds are always 2 or more")
    economy.meets_a0_to_a5(steps)
    economy.meets_crra(steps)
    lead = sp.expand(bits - sp.summation(bits.subs(T, k), (k, 1, T - 1)))
    steps.at_most(T, lead, f"each date outweighs all before it: |log₂(p¹/p²)| ≥ {lead} ≥ t")
    steps.note("So the trailer's likelihood is z² times the leader's, with z ≤ 2^(−t/2).")
    beliefs = economies.opposite_odds(lambda t: u**2)
    patient, bold = (
        economies.prices_after([1, z**2], beliefs, economy.shares, g) for g in (2, HALF)
    )
    steps.less(1 - 2 * z, exact.price_sum(patient, (), 2), "γ = 2: R > 1 − 2z, whatever the odds")
    steps.less(
        [r**2 for r in exact.next_prices(bold, (), 2)],
        [exact.bma(beliefs, [1, z**2], (s,)) ** 2 for s in (A, B)],
        "γ = 1/2: each q(s|)/β < p¹(s|) + z²·p²(s|), so R < 1 + z²",
    )
    steps.note("Lemma 3 bounds R on its other side, by 1.")
    with steps.contradiction():
        series = sp.summation(2 ** (-k / 2), (k, 1, sp.oo))
        steps.less(series, 3, f"Σ z ≤ {float(series):.3f}, so Σ ln R is always bounded")


@THM_1.misprint(
    "ii",
    "With log utility ln(BMA/SNNL) is bounded on every path. Our copy prints γ < 1 for γ = 1.",
    evidence="symbolic",
    covers="any beliefs and any two priors, two traders, two states, t = 2",
    foil=foil("SNNL is BMA at γ = 2.", gamma=2),
)
def log_is_bayes(steps: Steps, gamma: Number = 1) -> None:
    def gap(beliefs: list, prior: Numbers, gamma: Number) -> Number:
        snnl = partial(exact.snnl, exact.crra_prices(beliefs, prior, gamma), states=2)
        return exact.log_ratio(snnl, beliefs, prior, (A, B))

    with steps.misprint():
        printed = gap(*exact.example_1(), HALF)
        steps.less(0, printed, f"at γ = 1/2 each ab adds {float(printed):.3f} to ln(BMA/SNNL)")
    anyone = unknown.beliefs(2), coin(sp.Symbol("odds", positive=True))
    steps.equal(sp.exp(gap(*anyone, gamma)), 1, f"at γ = {gamma} it adds 0 for any beliefs")
    p, w, v = positives("p", 2), positives("w", 2), positives("v", 2)
    most = (w[0] / v[0] + w[1] / v[1]) * exact.price(p, v, 1)
    steps.less(exact.price(p, w, 1), most, "a prior w gives at most Σ wⁱ/vⁱ times what v does")


ODDS_9_16 = coin(sp.Rational(9, 16))
"""A coin whose square roots are fractions."""


@THM_1.part(
    "iid",
    "If a trader knows the truth and all beliefs are i.i.d., then ln(BMA/SNNL) is bounded almost "
    "surely, whatever the utilities.",
    proof="proof-iid-truth",
    covers="sympy checks the drift for two coins, and the bound on R at γ = 2",
    foil=foil("The walk drifts down under a fair coin too, which neither believes.", truth=HALF),
)
def iid_truth(steps: Steps, truth: Number = ODDS_9_16[A]) -> None:
    beliefs, prior = [IID(ODDS_9_16), IID(ODDS_9_16[::-1])], [HALF, HALF]
    z, step = sp.Symbol("z", positive=True), ODDS_9_16[B] / ODDS_9_16[A]
    steps.note("Trader 1 gives state a 9/25, and trader 2 gives it 16/25. Write K = ln(16/9).")
    moves = [wrong / right for right, wrong in zip(*(p(()) for p in beliefs), strict=True)]
    drift = sp.expand_log(truth * sp.log(moves[A]) + (1 - truth) * sp.log(moves[B]))
    steps.less(drift, 0, f"x = ln(p²/p¹) moves by ±K, and its mean move is {float(drift):.4f} < 0")

    def level(ratio: Number) -> Number:
        return exact.price([1, ratio], prior, 2)

    total = exact.price_sum(economies.prices_after([1, z**2], beliefs, prior, 2), (), 2)
    span = level(z**2 * step) / level(z**2 / step)
    steps.less([total, 1], [span, total * span], "|ln R| < ψ(x + K) − ψ(x − K), for every x")


def taking_turns(history: Path) -> Numbers:
    """The truth that follows one of Example 1's traders until that one is strictly the likelier."""
    beliefs, turn = exact.example_1()[0], 0
    for t in range(len(history) + 1):
        so_far = exact.likelihoods(beliefs, history[:t])
        if so_far[turn] > so_far[1 - turn]:
            turn = 1 - turn
    return beliefs[turn](history)


@THM_1.part(
    "repair",
    "(i) and (iii) hold if the beliefs are i.i.d. and distinct.",
    proof="proof-thm-1-repair",
    covers="code checks the proof's truth for Example 1's traders, over four dates, and every γ",
    foil=foil("The lead always shrinks if the truth is trader 1's.", truth=IID([THIRD, 2 * THIRD])),
)
def repair(steps: Steps, truth: Callable[[Path], Numbers] = taking_turns) -> None:
    beliefs, prior = exact.example_1()
    said = {history: truth(history) for t in range(5) for history in paths(2, t)}
    steps.less(0, [p for row in said.values() for p in row], "the truth has no zero: it meets A2")
    outwards = [
        (row[A] - row[B]) * sp.sign(history.count(A) - history.count(B))
        for history, row in said.items()
        if history.count(A) != history.count(B)
    ]
    steps.equal(outwards, -THIRD, "whoever leads, the lead shrinks by 1/3 of a toss on average")
    steps.note("So the traders are level again and again.")
    level = exact.price_sum(exact.crra_prices(beliefs, prior, GAMMA), (), 2)
    turns_at_one(steps.less, [level, 1], "each time R is the same number below 1")
