"""Proposition 5 and Example 3: a market's forecast can lie outside all its traders' beliefs."""

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies, unknown
from priceprob.claims.massari.economies import HALF, THIRD, A, C, coin, crra, cubic, positives
from priceprob.claims.massari.unknown import GAMMA, turns_at_one
from priceprob.market import exact
from priceprob.market.beliefs import IID, Path
from priceprob.market.exact import Number, Numbers

PROP_5 = Claim(
    "massari.prop-5",
    "Only log utility forecasts convexly",
    "SNNL and NNL forecast within the convex hull of the beliefs, in every application, if and "
    "only if all traders have log utility. We read “every application” as allowing any number "
    "of traders.",
    depends=("massari.lemma-2", "massari.cor-1"),
    erratum="erratum-prop-5",
)


def revealing_sum(prior: Numbers, utilities: list[economies.Utility], common: Number) -> Number:
    """R, if all give state 0 the probability `common` and trader i gives the rest to state i."""
    traders, marginals = range(len(prior)), economies.marginals(utilities)

    def q(path: Path) -> Number:
        if path in [(), (A,)]:
            return exact.general_price([common ** len(path)] * len(prior), prior, prior, marginals)
        shares = [int(path == (i + 1,)) for i in traders]
        return exact.general_price([(1 - common) * c for c in shares], prior, shares, marginals)

    return exact.price_sum(q, (), len(prior) + 1)


@PROP_5.part(
    "any-number",
    "Log utility is convex. With three traders or more, no other utilities are.",
    proof="proof-massari-prop-5",
    covers="sympy checks its limit for any utilities and shares of three traders",
    foil=foil(
        "The cubic utility, which is convex with two traders, has R = 1 with three.", f=cubic
    ),
)
def only_log(steps: Steps, f: economies.Utility = lambda c: c) -> None:
    prior, utilities = positives("c", 3), unknown.utilities(3)
    common = sp.Symbol("p", positive=True)
    steps.note("If all give one state p, nobody trades on it, and SNNL gives it p/R.")
    steps.note("Convexity needs R = 1. Let each put nearly all the rest on a state of its own.")
    total = sum(f(c) / f(1) for f, c in zip(utilities, prior, strict=True))
    steps.equal(
        revealing_sum(prior, utilities, common),
        common + (1 - common) * total,
        "in the limit R = p + (1 − p)·Σ fⁱ(c₀ⁱ)/fⁱ(1), where f = 1/u′",
    )
    steps.note("So Σ fⁱ(cⁱ)/fⁱ(1) = 1 for all shares. With three, that makes each f linear: log.")
    passes = revealing_sum([c / sum(prior) for c in prior], [f] * 3, HALF)
    steps.equal(passes, 1, f"f(c) = {f(C)} has R = 1 for all shares of three traders")
    steps.note("With log utility both rules are BMA (Corollary 1), an average of the beliefs.")


@PROP_5.part(
    "appendix",
    "SNNL is Bayes' forecast under the prior 1/uⁱ′(c₀ⁱ), tilted state by state by Σ 1/uⁱ′(cⁱ).",
    evidence="symbolic",
    covers="any utilities, forecasts and shares; two traders, three states, date 1",
    foil=foil("SNNL is Bayes' forecast under that prior, with no tilt.", power=0),
)
def tilted_bayes(steps: Steps, power: int = 1) -> None:
    beliefs = [IID(positives(name, 3)) for name in "pr"]
    q, bayes = unknown.prices(beliefs), exact.bma_next(beliefs, unknown.weights(2, ()), ())
    F = [sum(unknown.weights(2, (s,))) for s in range(3)]
    forecast = exact.snnl_next(q, (), 3)[A]
    claimed = bayes[A] / sum(bayes[s] * (F[A] / F[s]) ** power for s in range(3))
    steps.equal(forecast, claimed, "SNNL(a) = BMA(a) / Σ BMA(s)·F(a)/F(s), with F = Σ 1/uⁱ′(cⁱ)")
    steps.equal(exact.nnl(q, (A,), 3), forecast, "at date 1, NNL is SNNL")


@PROP_5.part(
    "two-traders",
    "The reading matters: with the number of traders fixed at two, a utility that is not log is "
    "convex in every application.",
    evidence="symbolic",
    covers="any beliefs, prior and path of two traders",
    foil=foil("With two traders, the prices at γ = 2 are those of Bayes.", f=crra(2)),
)
def two_traders(steps: Steps, f: economies.Utility = cubic) -> None:
    likelihoods, prior, shares = positives("p", 2), *map(coin, positives("odds", 2))
    steps.equal(
        exact.general_price(likelihoods, prior, shares, economies.marginals([f, f])),
        exact.price(likelihoods, [f(c) for c in prior], 1),
        f"with 1/u′ = {f(C)}, prices are those of Bayes with the prior f(c₀)",
    )
    total = revealing_sum([THIRD] * 3, [f] * 3, HALF)
    steps.less(1, total, f"but three such traders can have R = {total}, and are not convex")


EXAMPLE_3 = Claim(
    "massari.example-3",
    "A forecast outside the beliefs",
    "Two traders with equal shares believe (0.2, 0.6, 0.2) and (0.2, 0.2, 0.6). Both give state a "
    "0.2, yet SNNL gives it 1/7 at γ = 0 and about 0.21 at γ = 2.",
    depends=("massari.prop-3", "massari.cor-2"),
)


@EXAMPLE_3.part(
    "values",
    "SNNL gives state a 1/7, 1/5 and about 0.21 at γ = 0, 1 and 2: less than the traders do for "
    "every γ < 1, and more for every γ > 1.",
    evidence="symbolic",
    covers="every γ > 0, and the limit at 0",
    foil=foil("SNNL gives state a the traders' 1/5 for every γ.", formula=sp.Rational(1, 5)),
)
def outside_the_hull(
    steps: Steps, formula: Number = 1 / (1 + 2 * ((1 + 3 ** (1 / GAMMA)) / 2) ** GAMMA)
) -> None:
    fifth = sp.Rational(1, 5)
    rows = [[fifth, 3 * fifth, fifth], [fifth, fifth, 3 * fifth]]

    def forecast(gamma: Number, prior: Numbers = (HALF, HALF)) -> list[Number]:
        return exact.snnl_next(exact.crra_prices([*map(IID, rows)], prior, gamma), (), 3)

    steps.equal(forecast(GAMMA)[A], formula, f"SNNL(a) = {formula}")
    turns_at_one(steps.less, [fifth, formula], "1/5 < SNNL(a)")
    steps.equal(1 / sp.limit(1 / formula, GAMMA, 0), forecast(0)[A], "its limit is the γ = 0 rule")
    steps.beside("γ = 0: SNNL(a)", forecast(0)[A], "1/7")
    steps.beside("γ = 1: SNNL(a)", forecast(1)[A], "1/5")
    value = sp.radsimp(sp.expand(forecast(2)[A])).expand()
    steps.equal(round(100 * value), 21, f"γ = 2: SNNL(a) = {value} (paper: about 0.21)")
    convex = [gamma for gamma in (0, 1, 2) if exact.is_convex(forecast(gamma), rows)]
    steps.equal(convex, [1], f"by Definition 7, of these three only γ in {convex} is convex")
    convex = [c for c in (THIRD, -THIRD) if exact.is_convex(forecast(1, [c, 1 - c]), rows)]
    steps.equal(convex, [THIRD], "so it is with unequal shares, but not with a negative one")
