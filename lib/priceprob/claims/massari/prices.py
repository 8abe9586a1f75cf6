"""Lemmas 1 and 2, Propositions 2 and 3: equilibrium prices, and the two ways to normalise them."""

from functools import partial

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies, unknown
from priceprob.claims.massari.economies import HALF, THIRD, A, B, C, crra, cubic, positives
from priceprob.claims.massari.unknown import BETA, GAMMA, T, each, summed, turns_at_one
from priceprob.market import equilibrium, exact
from priceprob.market.beliefs import IID, paths
from priceprob.market.exact import Number

LEMMA_1 = Claim(
    "massari.lemma-1",
    "SNNL is NNL's last step",
    "SNNL's forecast for date t is what NNL with horizon t implies about its last state: "
    "SNNL(s|σ) = NNL(σ, s) / Σ NNL(σ, ŝ).",
)


@LEMMA_1.part(
    "identity",
    "The two sides agree for any positive prices, in equilibrium or not.",
    evidence="symbolic",
    proof="proof-massari-lemma-1",
    covers="any positive prices, any number of states and any date",
    foil=foil("SNNL(s|σ) = NNL(σ, s) / NNL(σ), as in the chain rule.", chain_rule=True),
)
def last_step(steps: Steps, chain_rule: bool = False) -> None:
    q = unknown.price
    steps.note("Each path has its own price, an unknown positive number. Take the history ab.")
    after = [q((A, B, s)) for s in range(3)]
    steps.beside("q(a|ab)", exact.next_prices(q, (A, B), 3)[A], after[A] / q((A, B)))
    steps.beside("SNNL(a|ab)", exact.snnl_next(q, (A, B), 3)[A].factor(), after[A] / sum(after))
    steps.note("NNL divides all prices of one length by one total, which a ratio cancels.")
    for history in [(), (B,), (A, B)]:
        nnl = [exact.nnl(q, (*history, s), 3) for s in range(3)]
        divisor = exact.nnl(q, history, 3) if chain_rule else sum(nnl)
        text = f"σ = “{economies.spell(history)}”: SNNL(s|σ) = NNL(σ, s) / Σ NNL(σ, ŝ) for each s"
        steps.equal(exact.snnl_next(q, history, 3), [p / divisor for p in nnl], text)
    steps.note("In general let σ have the price Q, and all paths one date longer the total Z.")
    after, (before, total) = each("q"), sp.symbols("Q Z", positive=True)
    steps.equal(
        after / before / summed(after / before),
        after / total / summed(after / total),
        "with any number of states, (q/Q) / Σ (q/Q) = (q/Z) / Σ (q/Z)",
    )


LEMMA_2 = Claim(
    "massari.lemma-2",
    "Equilibrium prices for any utility",
    "Under A0–A4 the price of a path is q(σᵗ) = βᵗ·Σ pⁱ(σᵗ)/uⁱ′(c₀ⁱ) ÷ Σ 1/uⁱ′(cₜⁱ).",
)


@LEMMA_2.part(
    "formula",
    "The formula, Massari's (6), follows from the traders' first-order conditions.",
    evidence="symbolic",
    proof="proof-massari-lemma-2",
    covers="any utilities, likelihoods and date, and any number of traders",
    foil=foil(
        "q = βᵗ·Σ pⁱ/uⁱ′(cₜⁱ) ÷ Σ 1/uⁱ′(c₀ⁱ), with the two shares exchanged.", exchanged=True
    ),
)
def general_formula(steps: Steps, exchanged: bool = False) -> None:
    p, q, c, multiplier, endowment = sp.symbols("p q c λ e", positive=True)
    u, f = sp.Function("u"), sp.Function("f", positive=True)
    lagrangian = BETA**T * p * u(c) - multiplier * q * (c - endowment)
    steps.note("A path adds βᵗ·p·u(c) − λ·q·(c − e) to a trader's Lagrangian. Write f = 1/u′.")
    condition = lagrangian.diff(c).subs(u(c).diff(c), 1 / f(c))
    steps.equal(condition, BETA**T * p / f(c) - multiplier * q, "(7): βᵗ·p·u′(c) = λ·q")
    at_start = condition.subs({T: 0, p: 1, q: 1, multiplier: 1 / f(c)})
    steps.equal(at_start, 0, "at date 0, where p = q = 1, that gives λ = u′(c₀)")
    (likelihood,) = sp.solve(condition.subs({multiplier: 1 / each("f0"), f(c): each("f")}), p)
    anyone = BETA**T * summed(likelihood * each("f0")) / summed(each("f"))
    steps.equal(anyone, q, "(6): βᵗ·Σ pⁱ·fⁱ(c₀ⁱ) ÷ Σ fⁱ(cⁱ) is q, for any number of traders")

    path, marginals = (A, B), economies.marginals(unknown.utilities(3))
    prior, shares = unknown.shares(3, ()), unknown.shares(3, path)
    first, now = (shares, prior) if exchanged else (prior, shares)
    price = partial(
        exact.general_price, unknown.optimal_likelihoods(3, path), first, now, marginals
    )
    steps.equal(price(BETA, 2), unknown.price(path), "the library's (6) gives it back for three")
    steps.equal(price(t=2), unknown.price(path) / BETA**2, "with no discounting it gives q/βᵗ")
    steps.equal(exact.general_price([1] * 3, prior, prior, marginals, BETA), 1, "and 1 at date 0")


@LEMMA_2.part(
    "solver",
    "Where there is no closed form, the prices that clear the market still meet the formula.",
    evidence="numerical",
    covers="three traders with three utilities, 200 random histories, to 9 digits",
    foil=foil("The denominator of (6) is 1, as it is for log utility.", power=0),
)
def solved_prices(steps: Steps, power: int = 1) -> None:
    utilities: list[economies.Utility] = [np.sqrt, lambda c: c**3, cubic]
    steps.note("The traders have γ = 1/2, γ = 3 and 1/u′(c) = 2c − 3c² + 2c³.")
    prior, logs = np.array([0.5, 0.3, 0.2]), -steps.rng.exponential(3, (200, 3))
    found = equilibrium(logs, [lambda c, f=f: 1 / f(c) for f in utilities], prior)
    steps.close(found.shares.sum(axis=1), 1, "the solver's shares clear the market")
    above = np.exp(logs) @ [f(c) for f, c in zip(utilities, prior, strict=True)]
    below = sum(f(c) for f, c in zip(utilities, found.shares.T, strict=True))
    steps.close(found.log_price, np.log(above / below**power), "and its prices are those of (6)")


PROP_2 = Claim(
    "massari.prop-2",
    "NNL in closed form",
    "If all traders have CRRA utility with the same γ, then NNL(σᵗ) is proportional to "
    "(Σ c₀ⁱ·pⁱ(σᵗ)^(1/γ))^γ.",
    depends=("massari.lemma-2",),
)


@PROP_2.part(
    "closed-form",
    "Massari's shares (10) and prices (11) are the equilibrium, and normalising gives his (4).",
    evidence="symbolic",
    proof="proof-massari-prop-2",
    covers="every γ > 0, date and prior, any beliefs and any number of traders",
    foil=foil("(10) and (11) are the equilibrium at a risk aversion of 1/γ.", aversion=1 / GAMMA),
)
def nnl_closed_form(steps: Steps, aversion: Number = GAMMA) -> None:
    prior, likelihoods = positives("c0_", 3), positives("p", 3)
    shares = exact.shares(likelihoods, prior, GAMMA)
    q = exact.price(likelihoods, prior, GAMMA, BETA, T)
    steps.equal(sum(shares), 1, "(10): the shares cⁱ ∝ c₀ⁱ·pⁱ^(1/γ) sum to 1, so markets clear")
    u = exact.crra_utility(C, aversion)
    steps.equal(
        [u.subs(C, 1), u.diff(C)], [0, C**-aversion], "Definition 4 has u(1) = 0, u′ = c^(−γ)"
    )
    steps.equal(sp.limit(u, GAMMA, 1), exact.crra_utility(C, 1), "and tends to ln c as γ → 1")
    steps.equal(
        [BETA**T * p * c**-aversion for p, c in zip(likelihoods, shares, strict=True)],
        [c0**-aversion * q for c0 in prior],
        "(8): at the prices (11), βᵗ·p·u′(c) = u′(c₀)·q for each trader",
    )
    ratio = (likelihoods[0] / likelihoods[1]) ** (1 / GAMMA) * prior[0] / prior[1]
    steps.equal(shares[0] / shares[1], ratio, "(9): c¹/c² = (p¹/p²)^(1/γ)·c₀¹/c₀²")
    marginals = economies.marginals([crra(GAMMA)] * 3)
    general = exact.general_price(likelihoods, prior, shares, marginals, BETA, T)
    steps.equal(general, q, "(11): these are the prices of Lemma 2, for u′(c) = c^(−γ)")

    today = exact.price([1, 1, 1], unknown.distribution("c", 3), GAMMA, BETA)
    steps.equal(today, 1, "they are in units of the good at date 0, whose price is 1")
    steps.equal(exact.price(likelihoods, prior, GAMMA, t=T), q / BETA**T, "β only scales them")

    beliefs = unknown.beliefs(3)
    prices = exact.crra_prices(beliefs, prior, GAMMA, BETA)
    steps.equal(
        [exact.nnl(prices, path, 2) for path in paths(2, 2)],
        [exact.crra_nnl(beliefs, prior, GAMMA, path) for path in paths(2, 2)],
        "(4): normalising cancels βᵗ and leaves the closed form, on each path of length 2",
    )

    steps.note("With any number of traders, write S = Σ c₀ⁱ·pⁱ^(1/γ), and q = βᵗ·S^γ.")
    term, total = each("c0") * each("p") ** (1 / GAMMA), sp.Symbol("S", positive=True)
    steps.equal(summed(term / total), summed(term) / total, "the shares c₀ⁱ·pⁱ^(1/γ)/S sum to S/S")
    worth = each("p") * (term / total / each("c0")) ** -aversion
    steps.equal(worth, total**GAMMA, "and each is its trader's optimum")


PROP_3 = Claim(
    "massari.prop-3",
    "SNNL in closed form",
    "If all traders have CRRA utility with the same γ, then SNNL(s|σ) is proportional to "
    "(Σ cⁱ·pⁱ(s|σ)^(1/γ))^γ, where cⁱ ∝ c₀ⁱ·pⁱ(σ)^(1/γ) are the consumption shares.",
    depends=("massari.prop-2",),
)


@PROP_3.part(
    "closed-form",
    "Normalising the next-period prices gives the formula, Massari's (5).",
    evidence="symbolic",
    proof="proof-massari-prop-2",
    covers="every γ > 0, prior and history, any positive forecasts and any number of traders",
    foil=foil("The weights cⁱ in (5) are Bayes' posterior.", updating=1),
)
def snnl_closed_form(steps: Steps, updating: Number = GAMMA) -> None:
    prior, so_far = positives("c0_", 2), positives("L", 2)
    forecasts = [positives("p", 3), positives("r", 3)]
    steps.note("The history matters only through the traders' likelihoods so far, L¹ and L².")
    q = economies.prices_after(so_far, [IID(row) for row in forecasts], prior, GAMMA, BETA)
    shares = exact.shares(so_far, prior, updating)
    steps.equal(
        exact.next_prices(q, (), 3),
        [BETA * exact.norm(column, shares, GAMMA) for column in zip(*forecasts, strict=True)],
        f"by (11), q(s|) = β·(Σ cⁱ·pⁱ(s|)^(1/γ))^γ, with cⁱ ∝ c₀ⁱ·Lⁱ^(1/{updating})",
    )
    closed_form = exact.crra_snnl_next(forecasts, shares, GAMMA)
    steps.equal(exact.snnl_next(q, (), 3), closed_form, "(5): normalising them cancels β")

    steps.note("With any number of traders, write S = Σ c₀ⁱ·Lⁱ^(1/γ), so that q = βᵗ·S^γ.")
    total, power = sp.Symbol("S", positive=True), 1 / GAMMA
    share = each("c0") * each("L") ** (1 / updating) / total
    steps.equal(
        summed(each("c0") * (each("L") * each("p")) ** power) / total,
        summed(share * each("p") ** power),
        "a state multiplies S by Σ cⁱ·pⁱ(s|)^(1/γ)",
    )


@PROP_3.part(
    "reaction",
    "Shares react to evidence less than Bayes' posterior if γ > 1, and more if γ < 1 (footnote 8).",
    evidence="symbolic",
    covers="every γ > 0, any shares and any evidence, for each pair of traders",
    foil=foil("Shares move more slowly for γ < 1, as the introduction has it.", sign=-1),
)
def reaction(steps: Steps, sign: int = 1) -> None:
    prior, evidence = positives("c", 2), sp.Symbol("ℓ", positive=True)
    after = exact.shares([sp.exp(evidence), 1], prior, GAMMA)
    move = sp.expand_log(sp.log(after[0] / after[1] * prior[1] / prior[0]))
    steps.equal(move, evidence / GAMMA, "a log-likelihood ratio ℓ moves ln(c¹/c²) by ℓ/γ")
    turns_at_one(steps.less, [move, evidence][::sign], "that is less than Bayes' ℓ")
    before, seen = [THIRD, 2 * THIRD], [sp.Rational(1, 9), sp.Rational(4, 9)]
    moves = {gamma: (before, exact.shares(seen, before, gamma), seen) for gamma in (HALF, 1, 2)}
    under = [gamma for gamma, move in moves.items() if exact.under_reacts(*move)]
    over = [gamma for gamma, move in moves.items() if exact.over_reacts(*move)]
    text = f"by Definition 5, γ in {under} under-reacts, and γ in {over} over-reacts"
    steps.equal([under, over], [[1, 2], [HALF, 1]], text)
