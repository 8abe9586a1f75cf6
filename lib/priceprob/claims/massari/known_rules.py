"""Corollaries 1 and 2: Bayes, NML and SNML are price probabilities."""

from collections.abc import Callable
from functools import partial

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies, unknown
from priceprob.claims.massari.economies import HALF, THIRD, A, B, coin, crra, positives
from priceprob.claims.massari.unknown import BETA, GAMMA
from priceprob.market import equilibrium, exact
from priceprob.market.beliefs import IID, Markov, paths
from priceprob.market.exact import Number

X, Y = sp.symbols("x y", positive=True)
CHAINS = [
    Markov([coin(4 * HALF), coin(THIRD)], start=coin(HALF)),
    Markov([coin(HALF / 2), coin(3 * HALF)], start=coin(5 * THIRD)),
]
"""Two beliefs with no symmetry, to which the order of the states matters."""


def limit_at_zero(expression: Number) -> Number:
    """The limit as γ falls to 0. sympy finds it once 1 + x and 1 + y are exponentials."""
    limit = sp.limit(expression.xreplace({x: sp.exp(x) - 1 for x in (X, Y)}), GAMMA, 0)
    return limit.xreplace({x: sp.log(1 + x) for x in (X, Y)})


EXACT_NML = Claim(
    "ours.exact-nml",
    "NML and SNML, with no limit taken",
    "For any beliefs that meet A2 and any opening shares, some economy that meets A0–A4 has "
    "NNL = NML and SNNL = SNML exactly.",
    depends=("massari.lemma-1", "massari.lemma-2"),
)


@EXACT_NML.part(
    "prices",
    "If every trader has 1/u′(c) = min(c, ε), with ε below every opening share, then "
    "q = βᵗ·max pⁱ.",
    proof="proof-exact-nml",
    covers="sympy checks the equilibrium for three traders, with one, two or three in the lead",
    foil=foil("Each leader gets more than ε, for any ε below 1.", limit=1),
)
def kinked(steps: Steps, limit: Number = THIRD) -> None:
    cap, best = sp.symbols("ε p", positive=True)
    ranges = {cap: (0, limit), X: (0, 1), Y: (0, 1)}
    steps.note("Three opening shares above ε make ε < 1/3. A trailer has x times the best pⁱ.")
    for behind in ([X, Y], [X], []):
        leaders = 3 - len(behind)
        trailing = [cap * x for x in behind]
        rest = (1 - sum(trailing, sp.S.Zero)) / leaders
        steps.less(
            [*trailing, cap],
            [*[cap] * len(behind), rest],
            f"{leaders} in the lead: trailers take ε·x < ε, and that leaves each leader over ε",
            ranges,
        )
        likelihoods = [best * x for x in behind] + [best] * leaders
        f = [*trailing, *[cap] * leaders]
        q = exact.general_price(likelihoods, [cap] * 3, f, economies.marginals([crra(1)] * 3))
        steps.equal(
            [q, *f],
            [best, *(cap * p / q for p in likelihoods)],
            "Lemma 2's price is then max pⁱ, and at that price each is at an optimum",
        )


@EXACT_NML.part(
    "solver",
    "The library's solver, given only that utility, finds those prices.",
    evidence="numerical",
    covers="four traders, 50 random histories, to 9 digits",
    foil=foil("q = βᵗ·max pⁱ if 1/u′ only nearly turns flat.", f=lambda c: c / (1 + 20 * c)),
)
def solved(steps: Steps, f: Callable[[Number], Number] = lambda c: np.minimum(c, 0.05)) -> None:
    logs = -steps.rng.exponential(3, (50, 4))
    found = equilibrium(logs, lambda c: 1 / f(c), [0.1, 0.2, 0.3, 0.4])
    steps.close(found.log_price, logs.max(axis=1), "each price is the greatest likelihood")


COR_1 = Claim(
    "massari.cor-1",
    "Bayes and NML are price probabilities",
    "NNL is Bayesian model averaging (BMA) at γ = 1, and tends to normalised maximum likelihood "
    "(NML) as γ falls to 0.",
    depends=("massari.prop-2", "ours.exact-nml"),
)


@COR_1.part(
    "bayes",
    "At γ = 1, NNL is BMA. So is SNNL, and the shares are Bayes' posterior.",
    evidence="symbolic",
    proof="proof-massari-cor-1",
    covers="any likelihoods, shares and number of traders; whole paths over two dates",
    foil=foil("At γ = 2, NNL is BMA.", gamma=2),
)
def bayes(steps: Steps, gamma: Number = 1) -> None:
    so_far, p, c = sp.symbols("q p c", positive=True)
    steps.note("By (11), any number of traders with the price q count as one, whose weight is 1.")
    joined = exact.price([so_far, p], [1, c], gamma)
    steps.equal(joined, so_far + c * p, "one more trader adds c₀·p to the price, as to BMA")
    beliefs, prior = unknown.beliefs(3), unknown.distribution("c", 3)
    q, every = exact.crra_prices(beliefs, prior, gamma, BETA), list(paths(2, 2))
    bma = [exact.bma(beliefs, prior, path) for path in every]
    steps.equal([q(path) / BETA**2 for path in every], bma, f"γ = {gamma}: q(σᵗ) = βᵗ·BMA(σᵗ)")
    steps.equal(sum(bma), 1, "so the denominator of (4) is 1")
    steps.equal([exact.crra_nnl(beliefs, prior, gamma, path) for path in every], bma, "NNL = BMA")
    shares = exact.shares(exact.likelihoods(beliefs, (A, B)), prior, gamma)
    steps.equal(shares, exact.posterior(beliefs, prior, (A, B)), "the shares are the posterior")
    forecast = exact.bma_next(beliefs, prior, (A, B))
    steps.equal(exact.snnl_next(q, (A, B), 2), forecast, "SNNL's forecast is Bayes' forecast, (1)")
    opening = exact.crra_snnl_next([belief(()) for belief in beliefs], prior, gamma)
    steps.equal(opening, exact.bma_next(beliefs, prior, ()), "and so is its closed form, (5)")


def greatest_in_the_limit(steps: Steps, kept: Callable[[Number], Number] = lambda c: 1) -> None:
    """The steps that take a price to max pⁱ, times `kept` of its holder's share, as γ → 0."""
    best, c = sp.symbols("m c", positive=True)
    rest, other = (best / (1 + x) for x in sp.symbols("x y", nonnegative=True))
    steps.note("Let the greatest likelihood be m, and its holder's share c. Merge all the others.")
    alone, price = exact.price([best], [c], GAMMA), exact.price([best, rest], [c, 1 - c], GAMMA)
    steps.equal(sp.limit(sp.powdenest(alone), GAMMA, 0), kept(c) * best, "c^γ·m → m as γ → 0")
    merged = exact.price([rest, other], [c, 1 - c], GAMMA)
    steps.at_most(merged, best, "two traders, merged, have a likelihood of m or less", {c: (0, 1)})
    steps.at_most([alone, price], [price, best], "so c^γ·m ≤ q ≤ m for any number", {c: (0, 1)})
    steps.equal(exact.price([best, rest], [c, 1 - c], 0), best, "and m is the price at γ = 0")


@COR_1.part(
    "nml",
    "As γ falls to 0, NNL tends to NML, whatever the prior.",
    evidence="symbolic",
    proof="proof-massari-cor-1",
    covers="any positive likelihoods and prior, and any number of traders",
    foil=foil("As γ falls to 0, a price tends to the greatest c₀ⁱ·pⁱ.", kept=lambda c: c),
)
def nml(steps: Steps, kept: Callable[[Number], Number] = lambda c: 1) -> None:
    greatest_in_the_limit(steps, kept)
    prior = positives("c", 3)
    for likelihoods in [[1 / (1 + X), 1, 1 / (1 + Y)], [1 / (1 + X), 1, 1]]:
        shares = [limit_at_zero(c) for c in exact.shares(likelihoods, prior, GAMMA)]
        text = f"with likelihoods {likelihoods} the shares → {shares}"
        steps.equal(exact.shares(likelihoods, prior, 0), shares, text)
    steps.note("NNL is a ratio of such prices, so its limit is the ratio of their limits.")
    steps.equal(
        [exact.crra_nnl(CHAINS, prior[:2], 0, path) for path in paths(2, 3)],
        [exact.nml(CHAINS, path) for path in paths(2, 3)],
        "at γ = 0, (4) is NML's own equation (2), on each path of length 3",
    )


@COR_1.part(
    "minimax",
    "NML has the same log-regret on every path, so no rule has a smaller worst case (Section 2.5).",
    proof="proof-massari-cor-1",
    covers="fractions check it for two Markov beliefs, over three dates",
    foil=foil("Bayes, with equal shares, has the same regret on every path.", gamma=1),
)
def minimax(steps: Steps, gamma: Number = 0) -> None:
    beliefs = [Markov([[1, 0], coin(odds)], coin(odds)) for odds in (HALF / 2, THIRD)]
    steps.note("Two Markov beliefs agree that b never follows a, so 4 paths of length 3 can occur.")
    rule, bayes = (partial(exact.crra_nnl, beliefs, [HALF, HALF], g) for g in (gamma, 1))
    best = {path: max(exact.likelihoods(beliefs, path)) for path in paths(2, 3)}
    total = sum(best.values())
    regrets = [exact.regret(rule, beliefs, path) for path in best if best[path]]
    steps.equal(regrets, [sp.log(total)] * 4, f"the regret is ln({total}) on each of them")
    steps.equal(exact.worst_regret(rule, beliefs, 3), sp.log(total), "so that is the worst case")
    steps.note("Any other distribution gives some path less, and so has a worse worst case.")
    worst = exact.worst_regret(bayes, beliefs, 3)
    steps.less([total, sp.exp(worst)], [sp.exp(worst), 2], f"Bayes' worst is {worst}, below ln 2")


COR_2 = Claim(
    "massari.cor-2",
    "SNML is a price probability",
    "As γ falls to 0, SNNL tends to sequential normalised maximum likelihood (SNML).",
    depends=("massari.lemma-1", "massari.cor-1"),
)


@COR_2.part(
    "snml",
    "The limit of SNNL's forecast is SNML's, whatever the prior.",
    evidence="symbolic",
    proof="proof-massari-cor-1",
    covers="any shares, history and positive forecasts, and any number of traders",
    foil=foil("As γ falls to 0, SNNL tends to trader 1's own forecast.", follows_leader=True),
)
def snml(steps: Steps, follows_leader: bool = False) -> None:
    a, b = sp.symbols("a b", positive=True)
    steps.note("Let a and b be the greatest likelihoods of (σ, a) and (σ, b). Trader 1 has a.")
    forecast = exact.snnl_next(economies.one_period([a, b]), (), 2)
    for who, (first, rest) in {"trader 1": (b, b / (1 + Y)), "another": (b / (1 + Y), b)}.items():
        beliefs = [IID([a, first]), IID([a / (1 + X), rest])]
        claimed = coin(a / first) if follows_leader else exact.snml_next(beliefs, ())
        steps.equal(forecast, claimed, f"if {who} has b, SNML(s|σ) is SNNL's at the prices a and b")
    greatest_in_the_limit(steps)
    q = exact.crra_prices(CHAINS, positives("c", 2), 0, BETA)
    steps.equal(
        [exact.snnl(q, path, 2) for path in paths(2, 3)],
        [exact.snml(CHAINS, path) for path in paths(2, 3)],
        "multiplying the forecasts along a path, SNNL at γ = 0 is SNML's own equation (3)",
    )


@COR_2.part(
    "not-the-leader",
    "SNML is not the rule that follows the leader, though Section 2.5 describes it so.",
    evidence="exact",
    covers="two coins, after one observation",
    foil=foil("SNML parts from the leader after bb too, when the lead is safe.", history=(B, B)),
)
def not_the_leader(steps: Steps, history: tuple[int, ...] = (B,)) -> None:
    beliefs = [IID(coin(sp.Rational(3, 2))), IID(coin(sp.Rational(1, 4)))]
    behind, ahead = exact.likelihoods(beliefs, history)
    steps.note("The traders give state a the probabilities 3/5 and 1/5.")
    steps.less(behind, ahead, f"the second leads, with likelihood {ahead} against {behind}")
    ours, leader = exact.snml_next(beliefs, history)[A], beliefs[1](history)[A]
    steps.less(leader, ours, f"SNML gives it {ours}, which is more than the leader's {leader}")
