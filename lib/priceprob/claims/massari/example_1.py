"""Example 1: two coins, and three paths on which γ = 0, 1 and 2 race against Bayes."""

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies
from priceprob.claims.massari.economies import HALF, THIRD, A, B
from priceprob.claims.massari.unknown import GAMMA, turns_at_one
from priceprob.market import exact
from priceprob.market.exact import Number

EXAMPLE_1 = Claim(
    "massari.example-1",
    "Two coins, three paths",
    "Two traders with equal shares give state a the chances 1/3 and 2/3. On abab…, and on tosses "
    "of a fair coin, SNNL beats Bayes without bound at γ = 2 and trails it without bound at "
    "γ = 0. On aaa… each stays within a constant factor of Bayes.",
    depends=("massari.prop-3", "massari.cor-2", "massari.lemma-3", "massari.prop-4"),
    erratum="erratum-example-1",
)

BELIEFS, PRIOR = exact.example_1()


def price_sum_at_lead(lead: Number, gamma: Number) -> Number:
    """R, when the second trader's likelihood is `lead` times the first's."""
    return exact.price_sum(economies.prices_after([1, lead], BELIEFS, PRIOR, gamma), (), 2)


def gains_by_lead(count: int) -> np.ndarray:
    """−ln R at γ = 2, when one state has been seen 0, 1, …, count − 1 times more than the other."""
    lead = sp.Symbol("lead", positive=True)
    total = sp.lambdify(lead, price_sum_at_lead(lead, 2), "math")
    return -np.log([total(2.0**d) for d in range(count)])


@EXAMPLE_1.misprint(
    "cases-a-and-b",
    "On abab…, BMA/SNNL is (4/3)^(t/2), 1 and (17/18)^(t/2) at even t for γ = 0, 1 and 2. On aaa… "
    "it is bounded. Our copy prints 2/3 for one forecast that is 5/9.",
    evidence="symbolic",
    covers="every t, by induction",
    foil=foil("At γ = 1 the forecast at even t is 2/3, as printed.", misprinted=()),
)
def cases_a_and_b(steps: Steps, misprinted: tuple[int, ...] = (1,)) -> None:
    level, x, z = sp.symbols("L x z", positive=True)
    steps.note("Case a. Suppose that after some pairs ab both likelihoods are L, as at t = 0.")
    pair = exact.likelihoods(BELIEFS, (A, B))
    steps.equal(pair, [2 * THIRD**2] * 2, "one more pair makes both (2/9)·L: so they always tie")
    cases = {0: ("2/3", "4/3"), 1: ("2/3", "1"), 2: ("9/17", "17/18")}
    for gamma, (paper, factor) in cases.items():
        q = economies.prices_after([level, level], BELIEFS, PRIOR, gamma)
        odd, even = (sp.simplify(exact.snnl_next(q, past, 2)[A]) for past in [(), (A,)])
        steps.beside(f"γ = {gamma}, odd t: SNNL(a|)", odd, "1/2")
        steps.beside(f"γ = {gamma}, even t: SNNL(a|)", even, paper, misprint=gamma in misprinted)
        ratio = exact.bma(BELIEFS, PRIOR, (A, B)) / exact.snnl(q, (A, B), 2)
        steps.equal(ratio, factor, f"so each pair multiplies BMA/SNNL by {factor}")

    steps.note("Case b. Each a doubles the second trader's lead, which is 2ᵗ at date t.")
    steps.equal(exact.likelihoods(BELIEFS, (A,)), [THIRD, 2 * THIRD], "a has likelihoods 1/3, 2/3")
    q = economies.prices_after([level, (2 + x) * level], BELIEFS, PRIOR, 0)
    forecast = exact.snnl_next(q, (), 2)[A]
    steps.equal(forecast, 2 * THIRD, "γ = 0: with a lead of 2 or more, SNNL(a|) = 2/3")
    steps.note("So SNNL = (1/2)·(2/3)ᵗ⁻¹, as in the paper, and BMA/SNNL = (2/3)·(1 + 2⁻ᵗ).")
    steps.equal(price_sum_at_lead(x, 1), 1, "γ = 1: R = 1 at any lead, and SNNL is BMA")
    shortfall = (2 - 4 * sp.sqrt(2) / 3) * z / (1 + z) ** 2
    steps.equal(1 - price_sum_at_lead(z**-2, 2), shortfall, f"γ = 2: 1 − R = {shortfall}")
    steps.less(shortfall, z, "which is less than z = 2^(−t/2)")
    ratio = exact.price([z**2, 1], PRIOR, 1) / exact.price([z**2, 1], PRIOR, 2)
    steps.equal(ratio, 2 - 4 * z / (1 + z) ** 2, "βᵗ·BMA/q = 2 − 4z/(1 + z)²")
    steps.note("That lies in [1, 2], and ∏ R converges. BMA/SNNL is their product.")


@EXAMPLE_1.part(
    "every-gamma",
    "On abab…, SNNL beats Bayes without bound for every γ > 1, and trails it without bound for "
    "every γ < 1.",
    evidence="symbolic",
    covers="every γ > 0, and every t by the induction of case a",
    foil=foil("On abab…, every γ > 1 trails Bayes, and every γ < 1 beats it.", sign=-1),
)
def every_gamma(steps: Steps, sign: int = 1) -> None:
    q = exact.crra_prices(BELIEFS, PRIOR, GAMMA)
    odd, even = (exact.snnl_next(q, past, 2)[A] for past in [(), (A,)])
    steps.equal(odd, HALF, "at odd t every γ forecasts 1/2, as Bayes does")
    steps.less(HALF, even, "at even t every γ leans to a, and b comes")
    bayes = exact.bma_next(BELIEFS, PRIOR, (A,))[A]
    turns_at_one(steps.less, [even, bayes][::sign], f"it leans less than Bayes' {bayes}")


@EXAMPLE_1.misprint(
    "interval",
    "On aaa… at γ = 2, a product in the paper's working converges, but to more than 1. Its "
    "appendix puts it in an interval below 1.",
    evidence="numerical",
    covers="the appendix's formula in symbols, for every γ and t; its product to 200 terms",
    foil=foil("The product's limit is below 1, as in the appendix.", side=-1),
)
def interval(steps: Steps, side: int = 1) -> None:
    behind = sp.Symbol("h", positive=True)
    high, low, z = (2 * THIRD) ** (1 / GAMMA), THIRD ** (1 / GAMMA), behind ** (1 / GAMMA)
    steps.equal(
        price_sum_at_lead(1 / behind, GAMMA),
        ((high + low * z) ** GAMMA + (low + high * z) ** GAMMA) / (1 + z) ** GAMMA,
        "the appendix's formula for R is right, with h = (1/2)^(τ−1)",
    )
    limit = np.exp(gains_by_lead(200).sum())
    steps.note("Both ends of its interval are exp(−a positive sum), so both are below 1.")
    with steps.misprint():
        word = "above" if side > 0 else "below"
        steps.require(side * (limit - 1) > 0, f"exp(−Σ ln R) → {limit:.5f}, which is {word} 1")


@EXAMPLE_1.part(
    "case-c",
    "On tosses of a fair coin, γ = 2 gains on Bayes without bound and γ = 0 loses without bound.",
    proof="proof-massari-example-1",
    covers="sympy checks the sum of prices at every lead, and for every γ",
    foil=foil("R < 1 at a tie if γ = 1.", patient=1),
)
def case_c(steps: Steps, patient: int = 2) -> None:
    z, c = sp.symbols("z c", positive=True)
    hasty, slow = (sp.expand(price_sum_at_lead(1, gamma)) for gamma in (0, patient))
    steps.less([slow, 1], [1, hasty], f"at a tie R = {slow} if γ = {patient}, and {hasty} if γ = 0")
    total = exact.price_sum(exact.crra_prices(BELIEFS, [c, 1 - c], GAMMA), (), 2)
    turns_at_one(steps.less, [total, 1], "R < 1 whatever the shares", {c: (0, 1)})
    steps.equal(price_sum_at_lead(2 + z, 0), 1, "γ = 0: R = 1 at every other lead")
    steps.note("A fair walk ties infinitely often.")


@EXAMPLE_1.part(
    "rate",
    "On tosses of a fair coin the mean gain at γ = 2 grows like √t, which the paper does not say.",
    evidence="numerical",
    covers="the mean, from the law of the walk, t ≤ 4,096",
    foil=foil("The mean gain grows like t, as in case a.", power=1),
)
def rate(steps: Steps, power: Number = HALF) -> None:
    by_lead = gains_by_lead(200)
    both_sides = np.concatenate([by_lead[:0:-1], by_lead])
    law, gains = np.pad(np.ones(1), 199), []
    for _ in range(4096):
        gains.append(law @ both_sides)
        law = np.convolve(law, [0.5, 0, 0.5], "same")
    early, late = sum(gains[256:1024]), sum(gains[1024:])
    text = f"dates 257 to 1,024 add {early:.2f} to the mean gain, the next 3,072 add {late:.2f}"
    steps.close(np.log(late / early) / np.log(4), float(power), f"{text}, like t^({power})", 0.02)
