"""Propositions 1 to 5: the weak* topology. The book has the proofs; code checks their estimates."""

from collections.abc import Callable, Sequence
from fractions import Fraction as F
from functools import partial
from itertools import combinations

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.claims.radner.cases import binary, coin, law
from priceprob.markov import Mixture, exact, projection, weak_distance
from priceprob.markov.exact import Number, Word

PROP_1 = Claim(
    "radner.prop-1",
    "Finitely many dates are enough",
    "Every continuous function of a path is a uniform limit of functions, from one countable "
    "set, that each depend on finitely many dates.",
    erratum="errata-radner-slips",
)
PROP_2 = Claim(
    "radner.prop-2",
    "Weak* convergence by cylinders",
    "Processes converge weak* exactly when the probability of each finite word converges.",
    depends=("radner.prop-1",),
)
PROP_3 = Claim(
    "radner.prop-3",
    "A base for the weak* topology",
    "The sets of processes that hold finitely many expectations, each of a function of finitely "
    "many dates, within open limits are a base for the weak* topology.",
    depends=("radner.prop-1",),
)
PROP_4 = Claim(
    "radner.prop-4",
    "Convergence to a point mass",
    "If the mass of every neighbourhood of a process tends to one, the measures converge weak* "
    "to the point mass at that process.",
)
PROP_5 = Claim(
    "radner.prop-5",
    "Markov chains are dense",
    "Every stationary process is a weak* limit of stationary Markov chains of finite order.",
    depends=("radner.prop-2",),
)


@PROP_1.part(
    "density",
    "Setting every symbol after date n to 0 moves a continuous function by little, on all paths.",
    proof="proof-radner-prop-1",
    covers="code checks how far a path moves, for every alphabet and date, and one function",
    foil=foil("φₙ barely moves the discontinuous “a 2 occurs”.", f=lambda x: int(2 in x)),
)
def density(
    steps: Steps, f: Callable[[Word], Number] = lambda x: exact.metric(x, (1, 0, 2, 1, 2))
) -> None:
    steps.note("φₙ(x) is x with every symbol after date n set to 0. Dates count from 0 here.")
    m, date, t = sp.symbols("m n t", integer=True, positive=True)
    tail = (m - 1) * sp.summation(sp.S.Half**t, (t, date + 1, sp.oo))
    steps.equal(tail, (m - 1) / 2**date, "on m letters, φₙ moves a path by at most (m − 1)2⁻ⁿ")
    steps.equal(exact.metric((0, 1, 2), (2, 2, 1)), F(11, 4), "by (1), σ(012, 221) = 2¾")
    steps.note("Now take 3 letters and 5 dates, and let f be the distance from one fixed path.")
    paths = exact.words(3, 5)
    value = {x: f(x) for x in paths}
    for n in range(4):
        cut = {x: exact.truncated(x, n) for x in paths}
        moved = max(exact.metric(x, cut[x]) for x in paths)
        error = max(abs(value[x] - value[cut[x]]) for x in paths)
        steps.equal(moved, F(2, 2**n) - F(2, 2**4), f"φ{n} moves a path by at most {moved}")
        steps.at_most(error, moved, f"and f by at most {error}")
    steps.note("Rounding the finitely many values of f ∘ φₙ to fractions gives a countable set.")


@PROP_1.part(
    "dimension",
    "On m letters, the functions of dates 0 to n form a space of dimension mⁿ⁺¹.",
    evidence="exact",
    covers="2 and 3 letters, n ≤ 2",
    foil=foil("The dimension is (n + 1)m, as our copy prints.", size=lambda m, n: (n + 1) * m),
)
def dimension(steps: Steps, size: Callable[[int, int], int] = lambda m, n: m ** (n + 1)) -> None:
    steps.note("The indicators of the words of n + 1 symbols span the space.")
    for m in (2, 3):
        paths = exact.words(m, 3)
        spans = [[[int(x[:n] == w) for x in paths] for w in exact.words(m, n)] for n in (1, 2, 3)]
        ranks = [sp.Matrix(rows).to_DM().rank() for rows in spans]
        steps.equal(ranks, [size(m, n) for n in range(3)], f"on {m} letters the ranks are {ranks}")


@PROP_2.part(
    "cylinders",
    "As the probabilities of words converge, so does the mean of a continuous function.",
    proof="proof-radner-prop-2",
    covers="code checks its estimate, for one sequence of chains and one function of 5 dates",
    foil=foil("The mean of f is off by no more than single symbols are.", length=1),
)
def cylinders(steps: Steps, length: int = 5) -> None:
    steps.note("f is the distance from a path to its shift. The limit is a fair coin.")
    steps.note("The n-th chain repeats its last symbol with probability ½ + 1/n.")
    mean = partial(exact.mean, g=lambda x: exact.metric(x[:-1], x[1:]), m=2, n=5)
    fair = law(coin(F(1, 2)))
    for n in (4, 40, 400):
        chain = law(binary(F(1, 2) - F(1, n), F(1, 2) + F(1, n)))
        words = sum(abs(chain(w) - fair(w)) for w in exact.words(2, length))
        gap = abs(mean(chain) - mean(fair))
        text = f"n = {n}: the words are off by {float(words):.4f}, the mean by {float(gap):.4f}"
        steps.at_most([gap, words], [words, F(8, n)], text)


@PROP_2.part(
    "parameters",
    "The words determine a chain's row wherever its context has positive probability, and only "
    "there. So weak* and Euclidean convergence agree at an irreducible chain, but not everywhere.",
    evidence="symbolic",
    covers="every positive chain of order 1 on 3 letters; one chain with a context never seen",
    foil=foil("A row that the chain does use can be changed unseen too.", context=(1, 0)),
)
def parameters(steps: Steps, context: Word = (1, 1)) -> None:
    Q, s = cases.general_chain(3, 1)
    found, start = exact.projection(law((Q, s)), 3, 1)
    steps.equal(
        [q for h in Q for q in (*found[h], start[h])],
        [q for h in Q for q in (*Q[h], s[h])],
        "s[h] = p(h) and Q[h][j] = p(hj)/p(h), which are continuous in p where p(h) > 0",
    )
    Q, s = exact.embed(cases.LONE_ONES, 2)
    r, words = sp.Symbol("r"), exact.words(2, 5)
    steps.equal(
        [exact.cylinder(({**Q, context: [1 - r, r]}, s), w) for w in words],
        [exact.cylinder((Q, s), w) for w in words],
        f"if no two ones are ever adjacent, any row after {context} gives the same words",
        where={r: (0, 1)},
    )


@PROP_3.part(
    "base",
    "Limits on finitely many words confine a process to a small weak* ball, and conversely.",
    proof="proof-radner-prop-3",
    covers="code checks the book's distance, for all pairs of five chains, to depth 5",
    foil=foil("Processes that agree on the words of one length are at distance 0.", rest=0),
)
def base(steps: Steps, rest: int = 1) -> None:
    steps.note("d = Σ 2⁻ⁿ TVₙ, where TVₙ is the total variation on the words of n symbols.")
    rows = [(F(1, 2),), (F(1, 3),), (F(1, 4), F(3, 4)), (F(1, 5), F(1, 2)), (F(1, 2), F(0))]
    pairs = list(combinations([binary(*ones) for ones in rows], 2))
    d = [exact.weak_distance(law(p), law(q), 2, 5) for p, q in pairs]
    for n in (1, 2, 3):
        words = exact.words(2, n)
        tv = [sum(abs(law(p)(w) - law(q)(w)) for w in words) / 2 for p, q in pairs]
        steps.at_most([t / 2**n for t in tv], d, f"n = {n}: 2⁻ⁿ TVₙ ≤ d for all {len(d)} pairs")
        steps.at_most(d, [t + F(rest, 2**n) for t in tv], "and d ≤ TVₙ + 2⁻ⁿ")
    numerical = [weak_distance(cases.to_floats(p), cases.to_floats(q), 5) for p, q in pairs]
    steps.close(numerical, np.array(d, float), "the book's figures use this same d")


@PROP_4.part(
    "point-mass",
    "When every neighbourhood gains all the mass, the mean of a continuous f tends to f there.",
    proof="proof-radner-prop-4",
    covers="code checks its estimate, for posteriors on nine coins and one function",
    foil=foil("The mean converges if one ball gains all the mass.", radii=[F(1, 4)], share=F(2, 5)),
)
def point_mass(steps: Steps, radii: Sequence[F] = (F(1, 4), F(1, 20)), share: F = F(1, 2)) -> None:
    steps.note("The point is the fair coin, and f is the probability of two ones running.")
    biases = [F(i, 10) for i in range(1, 10)]
    coins = [coin(p) for p in biases]
    data = [cases.tosses(int(share * T), T) for T in (10, 100, 1000)]
    measures = [exact.posterior(coins, [F(1, 9)] * 9, x) for x in data]
    for radius in radii:
        near = [abs(p - F(1, 2)) < radius for p in biases]
        masses = [np.dot(psi, near) for psi in measures]
        steps.require(
            masses == sorted(masses) and 1 - F(1, 10**6) < masses[-1] <= 1,
            f"the mass within {radius} of it rises: {_listed(masses)}",
        )
    f = [exact.cylinder(theta, (1, 1)) for theta in coins]
    means = [np.dot(psi, f) for psi in measures]
    for epsilon in (F(1, 5), F(1, 20)):
        far = [abs(value - F(1, 4)) >= epsilon for value in f]
        steps.at_most(
            [abs(mean - F(1, 4)) for mean in means],
            [epsilon + 2 * max(f) * np.dot(psi, far) for psi in measures],
            f"ε = {epsilon}: the mean of f misses ¼ by at most ε + 2‖f‖ times the mass outside B",
        )
    steps.require(abs(means[-1] - F(1, 4)) < 1e-6, f"the mean of f goes to ¼: {_listed(means)}")


@PROP_5.part(
    "density",
    "The chain θ(k, p) is stationary, and agrees with p on all words of k + 1 symbols. So its "
    "weak* distance from p is at most 2⁻ᵏ⁻¹.",
    proof="proof-radner-prop-5",
    covers="code checks its construction, to order 2, for a random choice between two chains",
    foil=foil("θ(k, p) agrees with p on the words of k + 2 symbols too.", beyond=2),
)
def markov_approximation(steps: Steps, beyond: int = 1) -> None:
    die = cases.started({(): [F(1, 2), F(1, 3), F(1, 6)]})
    rotation = cases.started(cases.ROTATION)
    p = cases.mixture(die, rotation)
    steps.require(exact.is_stationary(p, 3, 3), "p, a mixture of a die and a chain, is stationary")
    others = [law(cases.DRIFTING), lambda w: p(w) / 2, lambda w: 2 * p(w)]
    found = [exact.is_stationary(other, m, 2) for other, m in zip(others, (2, 3, 3), strict=True)]
    steps.require(not any(found), "a chain that always opens with 0 is not, nor are p/2 and 2p")
    distances = []
    for k in range(3):
        Q, s = exact.projection(p, 3, k)
        steps.require(exact.stationary(Q) == s, f"θ({k}, p) is stationary")
        gaps = [exact.cylinder((Q, s), w) - p(w) for w in exact.words(3, k + beyond)]
        steps.equal(gaps, 0, f"and agrees with p on the words of length {k + beyond}")
        distances.append(exact.weak_distance(law((Q, s)), p, 3, 4))
    steps.less([*distances[1:], 0], distances, f"the distances fall: {_listed(distances)}")
    steps.at_most(distances, [F(1, 2), F(1, 4), F(1, 8)], "each is below its 2⁻ᵏ⁻¹")
    source = Mixture([cases.to_floats(die), cases.to_floats(rotation)])
    numerical = [weak_distance(projection(source, k), source, 4) for k in range(3)]
    steps.close(numerical, np.array(distances, float), "the numerical projection gives the same")


def _listed(values: Sequence[Number]) -> str:
    return ", ".join(f"{float(value):.4f}" for value in values)
