"""Lemma 4 and Theorem 2: NNL is never far from Bayes."""

from collections.abc import Callable

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies
from priceprob.claims.massari.economies import A, B, coin
from priceprob.claims.massari.unknown import each, summed
from priceprob.market import exact
from priceprob.market.exact import Number

LEMMA_4 = Claim(
    "massari.lemma-4",
    "The price's denominator is bounded",
    "Under A0–A4, F = Σ 1/uⁱ′(cₜⁱ), the denominator of the price in Lemma 2, stays between two "
    "positive constants at every date and on every path.",
)


@LEMMA_4.part(
    "bounds",
    "With n traders, min 1/uⁱ′(1/n) ≤ F ≤ Σ 1/uⁱ′(1), whatever the shares.",
    evidence="symbolic",
    proof="proof-massari-lemma-4",
    covers="any utilities, shares and number of traders, by induction on that number",
    foil=foil("Some share is always 1, so that F ≥ min 1/uⁱ′(1).", share=lambda n: 1),
)
def denominator(steps: Steps, share: Callable[[Number], Number] = lambda n: 1 / n) -> None:
    k, n, held, c, before, own, bound, top = sp.symbols("k n s c F f b f1", positive=True)
    small = {held: (0, k * share(n)), c: (0, share(n))}
    steps.less(held + c, (k + 1) * share(n), "k + 1 shares below 1/n sum to under (k + 1)/n", small)
    steps.at_most(n * share(n), 1, "so n of them would sum to under 1: by A3, one is 1/n or more")
    steps.note("By A1 each f = 1/u′ rises from 0. Let k traders have the sum F, and add one.")
    marginals = economies.marginals([lambda c: before, lambda c: own])
    total = before / exact.general_price([1, 0], [1, 1], [held, c], marginals)
    steps.less([before, own], total, "the sum is at least each term, and so at least one fⁱ(1/n)")
    below = {before: (0, bound), own: (0, top)}
    steps.less(total, bound + top, "no share is above 1, so its bound grows by just f(1)", below)


THM_2 = Claim(
    "massari.thm-2",
    "NNL is never far from Bayes",
    "Under A0–A4, ln(BMA/NNL) is bounded above and below on every path.",
    depends=("massari.lemma-2", "massari.lemma-4"),
)


@THM_2.part(
    "bounded",
    "If a ≤ F ≤ b as in Lemma 4, then NNL/BMA lies between a/b and b/a, where BMA has the prior "
    "proportional to 1/uⁱ′(c₀ⁱ).",
    evidence="symbolic",
    proof="proof-massari-thm-2",
    covers="any utilities and beliefs, and any number of traders and of paths",
    foil=foil("NNL/BMA stays below halfway from 1 to b/a.", ceiling=lambda ratio: (1 + ratio) / 2),
)
def universal(steps: Steps, ceiling: Callable[[Number], Number] = lambda ratio: ratio) -> None:
    price, odds, a, b, x, y = sp.symbols("q odds a b x y", positive=True)
    bma = summed(exact.price([price * each("f") / each("f0")], [each("f0")], 1))
    steps.equal(bma / summed(each("f")), price, "with any number at an optimum, q ∝ BMA/F")
    bayes, ranges = coin(odds), {b: (a, sp.oo), x: (a, b), y: (a, b)}
    q = economies.one_period([bayes[A] / x, bayes[B] / y])
    merged = 1 / (q((A,)) + q((B,)))
    steps.less([a, merged], [merged, b], "two paths, merged, have an F between a and b", ranges)
    steps.note("So merge all the paths but one.")
    ratio = sp.cancel(exact.nnl(q, (A,), 2) / bayes[A])
    steps.less([a / b, ratio], [ratio, ceiling(b / a)], "on that one a/b < NNL/BMA < b/a", ranges)
