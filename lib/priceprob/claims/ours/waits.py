"""How the dates t(k) of Theorem 10 grow. The book has the proofs; their steps are checked here."""

from collections.abc import Callable
from fractions import Fraction as F

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.claims.radner.revision import chance_confident
from priceprob.markov import exact
from priceprob.markov.exact import Number, Rows, Word

LOWER = Claim(
    "ours.wait-lower",
    "A lower bound on the wait",
    "For a symmetric Dirichlet prior on m letters, and ε ≤ ½, the least date that serves in "
    "Theorem 10 is at least c·m²ᵏ/δ² − mᵏ, where c depends only on m and the concentration.",
    depends=("radner.thm-10",),
)

ESTIMATE = Claim(
    "ours.wait-estimate",
    "One good estimate is enough",
    "If an estimate made at date t misses the chain by δ/2 or more with probability at most ε²/2, "
    "then t serves as the date in Theorem 10.",
    depends=("radner.thm-10",),
)

UPPER = Claim(
    "ours.wait-upper",
    "An upper bound on the wait",
    "For a symmetric Dirichlet prior, k ≥ 1, and δ and ε up to ½, the least date that serves in "
    "Theorem 10 is at most Cᵏ/(εᶜδ²), where C depends only on the alphabet and the concentration.",
    depends=("ours.wait-estimate",),
)


def greatest_likelihood(x: Word, k: int) -> Number:
    """The most that a matrix of order k can give to the binary data x, after their opening."""
    return exact.likelihood((exact.frequencies(x, 2, k), {x[:k]: 1}), x)


def hitting_times(P: sp.Matrix) -> sp.Matrix:
    """H[i, j], the mean number of steps from i to j, which is 0 if they are the same."""
    H = sp.zeros(P.rows)
    for j in range(P.rows):
        others = [i for i in range(P.rows) if i != j]
        times = (sp.eye(len(others)) - P[others, others]).LUsolve(sp.ones(len(others), 1))
        for i, time in zip(others, times, strict=True):
            H[i, j] = time
    return H


@LOWER.part(
    "volumes",
    "T symbols can tell apart only about (T/mᵏ)^(f/2) chains with f free entries, and the prior "
    "is spread over about (f/δ²)^(f/2) balls.",
    proof="proof-wait-lower",
    covers="code checks the count of chains on 2 letters, the ball's volume, and the last step",
    foil=foil("A row's greatest likelihood is within a fixed factor of its evidence.", power=0),
)
def volumes(steps: Steps, power: int = 1) -> None:
    rows = [cases.tosses(ones, N) for N in range(1, 31) for ones in range(N + 1)]
    worst = max(
        (greatest_likelihood(x, 0) / exact.evidence([x], 2, 0)) ** 2 / (len(x) + 1) ** power
        for x in rows
    )
    steps.at_most(worst, sp.pi, "for N ≤ 30, a row's greatest likelihood is at most √(π(N + 1))·Z")
    for k in (0, 1, 2):
        total, f = sum(greatest_likelihood(x, k) for x in exact.words(2, 8)), 2**k
        most = f * (sp.pi * (1 + F(8, f))) ** F(f, 2)
        steps.at_most(total, most, f"order {k}, T = 8: Σ L̂ = {float(total):.1f} ≤ {most:.1f}")
    halves = [sp.Rational(f, 2) for f in (1, 2, 3, 8, 33)]
    steps.at_most(
        [sp.pi**z / sp.gamma(z + 1) for z in halves],
        [(sp.pi * sp.E / z) ** z for z in halves],
        "in 1, 2, 3, 8 and 33 dimensions, the unit ball's volume is at most (2πe/f)^(f/2)",
    )
    T, C, delta, contexts = sp.symbols("T C delta n", positive=True)
    (least,) = sp.solve(C * delta**2 / contexts * (1 + T / contexts) - 1, T)
    text = "with n = mᵏ, (Cδ²/n)(1 + T/n) reaches 1 only at T = n²/(Cδ²) − n"
    steps.equal(least, contexts**2 / (C * delta**2) - contexts, text)


@ESTIMATE.part(
    "martingale",
    "The posterior chance that an estimate has missed is a martingale, and so seldom grows large.",
    proof="proof-wait-estimate",
    covers="code checks the conclusion exactly, for a prior on two coins, up to date 40",
    foil=foil("A date serves if the estimate misses with probability ε.", allowed=lambda e: e),
)
def martingale(steps: Steps, allowed: Callable[[Number], Number] = lambda e: e**2 / 2) -> None:
    steps.note("The prior is even on the coins ¼ and ¾. The estimate is the likelier coin.")
    misses = {t: 1 - chance_confident(F(1, 2), range(t, t + 1)) for t in range(1, 30, 2)}
    for epsilon in (F(1, 4), F(1, 8)):
        t = min(t for t, miss in misses.items() if miss <= allowed(epsilon))
        sure = chance_confident(epsilon, range(t, 41))
        steps.at_most(
            1 - epsilon,
            sure,
            f"ε = {epsilon}: the estimate is good enough at date {t}, and from then on the "
            f"posterior is concentrated with probability {float(sure):.3f}",
        )
    e = sp.Symbol("epsilon", positive=True)
    either = allowed(e) / e + allowed(e)
    steps.at_most(either, e, "for any ε, a doubt or a miss has a chance within ε", {e: (0, 1)})


@UPPER.part(
    "hitting-times",
    "The mean times to get from one context to another bound how far an error in the matrix moves "
    "the stationary law.",
    proof="proof-wait-upper",
    covers="code checks the proof's main identity for all pairs of chains of order 1 on 2 letters "
    "and two larger pairs, and the choice of every constant",
    foil=foil("One step, in place of the hitting times, gives the error.", times=lambda P: P),
)
def hitting(steps: Steps, times: Callable[[sp.Matrix], sp.Matrix] = hitting_times) -> None:
    u, v, x, y = sp.symbols("u v x y", positive=True)
    turned = dict(zip(cases.ROTATION, reversed(list(cases.ROTATION.values())), strict=True))
    pairs: dict[str, list[Rows]] = {
        "any two of order 1": [cases.matrix(u, 1 - v), cases.matrix(x, 1 - y)],
        "two on 3 letters": [cases.ROTATION, turned],
        "two of order 2": [cases.matrix(*[F(i + n, 9) for i in range(4)]) for n in (1, 4)],
    }
    for name, (Q, estimate) in pairs.items():
        s, s_hat = exact.stationary(Q), exact.stationary(estimate)
        P = cases.moves(Q)
        moved = sp.Matrix([list(s_hat.values())]) * (cases.moves(estimate) - P) * times(P)
        steps.equal(list(moved), [1 - s_hat[h] / s[h] for h in Q], f"{name}: ŝ(Q̂ − Q)H = 1 − ŝ/s")
    m, k, a, kappa, L, delta, epsilon = sp.symbols("m k a kappa L delta epsilon", positive=True)
    rho = (epsilon**2 / (4 * (m**2 * kappa) ** k)) ** (2 / a)
    n = 32 * L**2 * m**k / (delta * epsilon) ** 2
    t = 16 * n * L * m**k / epsilon**2
    slow_chain = m ** (2 * k) * kappa**k * rho ** (a / 2)
    bad_rows = L**2 * (m**k / n) / (delta / 2) ** 2
    late_rows = m**k * 2 * n * L / t
    steps.equal(slow_chain + bad_rows + late_rows, epsilon**2 / 2, "the three chances sum to ε²/2")
    steps.equal(t, 512 * m ** (2 * k) * L**3 / (delta**2 * epsilon**4), "t = 512 m²ᵏL³/(δ²ε⁴)")


UPPER.open_part(
    "base",
    "The lower bound has the right base: with concentration ½, and δ and ε fixed and small, the "
    "k-th root of t(k) tends to m².",
)
