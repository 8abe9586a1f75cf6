"""Lemma 7: for independent symbols, the posterior finds the truth."""

from collections.abc import Callable
from fractions import Fraction as F

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.markov import exact
from priceprob.markov.exact import Number

LEMMA_7 = Claim(
    "radner.lemma-7",
    "Consistency for independent symbols",
    "If the symbols are independent, with one law that gives each a positive probability, then "
    "almost surely the posterior of any prior with full support converges to the point mass at it.",
    depends=("radner.prop-4",),
    erratum="errata-radner-slips",
)


@LEMMA_7.part(
    "consistency",
    "Laws far from the truth lose likelihood at a fixed rate, and those near enough at half of it.",
    proof="proof-radner-lemma-7",
    covers="code checks the likelihood ratio on 3 letters, and how fast a wrong coin must lose",
    foil=foil("A law at the distance v loses at least 3v² a symbol.", constant=3),
)
def consistency(steps: Steps, constant: int = 2) -> None:
    truth, rival = sp.symbols("p:3", positive=True), sp.symbols("q:3", positive=True)
    x = (0, 1, 1, 2, 1, 0)
    seen = exact.frequencies(x, 3, 0)[()]
    true, other = (exact.likelihood(({(): row}, {(): 1}), x) for row in (truth, rival))
    steps.equal(
        sp.expand_log(sp.log(other / true)) / len(x),
        exact.divergence(seen, truth) - exact.divergence(seen, rival),
        "with frequencies F, ln Λ / T = KL(F‖q′) − KL(F‖q)",
    )
    f, q, epsilon = sp.symbols("f q epsilon", positive=True)
    loss = exact.divergence([1 - f, f], [1 - q, q])
    coins = {f: (0, 1), q: (0, 1)}
    steps.at_most(constant * (f - q) ** 2, loss, "for coins, KL(f‖q) ≥ 2(f − q)²", coins)
    eta = epsilon**2 / 8
    steps.at_most(4 * eta, constant * (epsilon / 2) ** 2, "so a law ε/2 from F loses 4η = 4·ε²/8")


@LEMMA_7.part(
    "dirichlet",
    "On every sample the posterior gathers at the frequencies, which tend to the truth.",
    evidence="exact",
    covers="two Dirichlet priors on 3 letters; every count of one letter, for T = 1, 5 and 25",
    foil=foil("The mean square distance falls as fast as 1/T².", power=2),
)
def dirichlet(steps: Steps, power: int = 1) -> None:
    steps.note("q is a letter's probability, and F its frequency. Moments are ratios of evidence.")
    for a in (F(1, 2), F(1)):
        for T in (1, 5, 25):
            squares = []
            for ones in range(T + 1):
                x, f = cases.tosses(ones, T), F(ones, T)
                Z, first, second = (exact.evidence([x + (1,) * n], 3, 0, a) for n in range(3))
                squares.append((second - 2 * f * first) / Z + f**2)
            text = f"Dirichlet({a}), T = {T}: 0 ≤ E(q − F)² ≤ {float(max(squares)):.4f} ≤ 1/T"
            steps.at_most([0, max(squares)], [min(squares), F(1, T**power)], text)
    steps.note("Chebyshev's inequality and the strong law of large numbers do the rest.")


@LEMMA_7.part(
    "maximum",
    "G(y, z) = Σ yᵢ ln zᵢ is largest in z at z = y, and only there: Radner's (26).",
    evidence="symbolic",
    covers="all positive y and z on 3 letters, and two cases with a zero",
    foil=foil("G(z, y) is largest in z at z = y.", G=lambda y, z: exact.G(z, y)),
)
def maximum(steps: Steps, G: Callable[..., Number] = lambda y, z: exact.G(y, z)) -> None:
    y, z, u = sp.symbols("y:3", positive=True), sp.symbols("z:3", positive=True), sp.Symbol("u")
    phi = u - 1 - sp.log(u)
    steps.equal(
        G(y, y) - G(y, z) + sum(z) - sum(y),
        sum(a * phi.subs(u, b / a) for a, b in zip(y, z, strict=True)),
        "as Σ y = Σ z, G(y, y) − G(y, z) = Σ yᵢ φ(zᵢ/yᵢ), where φ(u) = u − 1 − ln u",
    )
    steps.less(0, phi, "φ is positive below u = 1", {u: (0, 1)})
    steps.less(0, phi, "and above it", {u: (1, sp.oo)})
    steps.equal(G([1, 0], [1, 0]), 0, "with 0 ln 0 = 0, a sure thing has G(y, y) = 0")
    steps.equal(1 / G([F(1, 2)] * 2, [1, 0]), 0, "G is infinite if z rules out a letter")


@LEMMA_7.part(
    "bound",
    "With frequencies near the truth, the posterior odds on B are above ρ exp(δT), where "
    "ρ = μ(A)/(1 − μ(B)). This is Radner's (33), with the smaller set A in ρ.",
    evidence="exact",
    covers="a prior on three coins, T = 30, 60 and 120, every count within T/30 of T/2",
    foil=foil("(33) holds with ρ = μ(B)/(1 − μ(B)), as our copy prints.", on_top="B"),
)
def bound(steps: Steps, on_top: str = "A") -> None:
    biases = [F(21, 100), F(22, 100), F(1, 2)]
    prior = [F(5000, 10_000), F(4999, 10_000), F(1, 10_000)]
    rows, truth, growth = [[1 - p, p] for p in biases], [F(1, 2)] * 2, F(21, 20)
    delta = sp.log(growth)
    steps.note("The truth is a fair coin, and δ = ln(21/20). The prior gives it very little;")
    steps.note("the rest is on the coin 0.22, just inside B, and the coin 0.21, just outside.")
    sets = {
        name: [i for i, q in enumerate(rows) if exact.divergence(truth, q) < width * delta]
        for name, width in [("A", 1), ("B", 4)]
    }
    mu = {name: sum(prior[i] for i in members) for name, members in sets.items()}
    steps.require(0 < mu["A"] < mu["B"] < 1, f"by (28), μ(A) = {mu['A']} and μ(B) = {mu['B']}")
    ends = [[F(14, 30), F(16, 30)], [F(16, 30), F(14, 30)]]
    changes = [abs(exact.G(f, q) - exact.G(truth, q)) for f in ends for q in rows]
    steps.less(changes, delta, "(29) holds for these coins when the frequency is within 1/30 of ½")
    for T in (30, 60, 120):
        samples = [cases.tosses(n, T) for n in range(14 * T // 30, 16 * T // 30 + 1)]
        posteriors = [exact.posterior([*map(cases.coin, biases)], prior, x) for x in samples]
        least = min(sum(psi[i] for i in sets["B"]) for psi in posteriors)
        odds = mu[on_top] / (1 - mu["B"]) * growth**T
        floor = odds / (1 + odds)
        steps.less(floor, least, f"T = {T}: ψ(B) ≥ {float(least):.4f} > {float(floor):.4f}")


@LEMMA_7.part(
    "boundary",
    "Radner's estimate (29) holds away from the edge of the simplex. That is enough, as G(f, q) "
    "is concave in q, and so only falls further beyond B.",
    evidence="symbolic",
    covers="2 letters, every truth and every frequency",
    foil=foil("(29) holds right up to the edge of the simplex, as the proof says.", edge=0),
)
def boundary(steps: Steps, edge: Number = F(1, 100)) -> None:
    p, q, eta = sp.symbols("p q eta", positive=True)
    change = exact.G([1 - p - eta, p + eta], [1 - q, q]) - exact.G([1 - p, p], [1 - q, q])
    slope = sp.log(q) - sp.log(1 - q)
    steps.equal(change, eta * slope, "moving the frequency by η changes G by η ln(q/(1 − q))")
    steepest = sp.limit(-slope, q, sp.sympify(edge))
    steps.less(0, 1 / steepest, f"for q in [{edge}, {1 - edge}] that is at most η·{steepest}")
    curvature = exact.G([1 - p, p], [1 - q, q]).diff(q, 2)
    steps.less(curvature, 0, "G is concave in q", {p: (0, 1), q: (0, 1)})
