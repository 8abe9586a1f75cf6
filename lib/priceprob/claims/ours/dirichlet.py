"""Theorem 9 for the Dirichlet(½) prior. The book has the proof; its steps are checked here."""

from collections.abc import Callable
from fractions import Fraction as F
from itertools import combinations, product

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.markov import MarkovChain, OrderPrior, exact, order_posterior
from priceprob.markov.exact import Number, Theta, Word

DIRICHLET = Claim(
    "ours.thm-9-dirichlet",
    "Theorem 9 for the Dirichlet(½) prior",
    "Give each order any positive weight, and Dirichlet(½) rows. Then for every irreducible "
    "chain, almost surely, the posterior mass of each weak* neighbourhood of it tends to one. "
    "With the stationary start and a fair die as the truth, we prove it only if the prior has an "
    "atom there.",
    depends=("radner.prop-3", "ours.no-traps"),
)


def forecasts(x: Word, k: int) -> list[F]:
    """What the Dirichlet(½) prior of order k forecasts after the binary data x."""
    return [exact.evidence([(*x, j)], 2, k) / exact.evidence([x], 2, k) for j in (0, 1)]


@DIRICHLET.part(
    "high-orders",
    "An order's evidence, over the true likelihood, is held down by how far its forecasts are from "
    "the truth's. At a high order each of a great many new contexts costs it a fixed amount.",
    proof="proof-dirichlet",
    covers="code checks the martingale of step 3 on every path of 7 symbols, for a truth with a "
    "zero; the other parts check other steps",
    foil=foil(
        "A new context is costly under a fair coin too.", truth=cases.binary(F(1, 2), F(1, 2))
    ),
)
def high_orders(steps: Steps, truth: Theta = cases.LONE_ONES) -> None:
    Q, _ = truth
    p, T = cases.law(truth), 7
    steps.note("The truth tosses a fair coin after a zero, and gives a zero after a one.")

    def affinity(x: Word, k: int) -> float:
        return float(np.sqrt(np.array(Q[x[-1:]], float) * np.array(forecasts(x, k), float)).sum())

    for k in (2, 3):
        mean = 0.0
        for x in cases.possible(truth, [T]):
            ratio = 2**k * exact.evidence([x], 2, k) / (p(x) / p(x[:k]))
            mean += p(x) * ratio**0.5 / np.prod([affinity(x[:t], k) for t in range(k, T)])
        steps.close(mean, 1, f"order {k}: the mean of √(z/p) / Π ρ is 1")
    first = affinity((0, 0, 1), 3)
    steps.require(first < 0.99, f"a new context that ends in a one has ρ = {first:.3f}, below 1")
    found = [sum(p((*w, 1)) > 0 for w in exact.words(2, K - 1)) for K in range(2, 10)]
    text = f"the allowed words that end in a one at least double every two letters: {found}"
    steps.at_most([2 * count for count in found[:-2]], found[2:], text)


@DIRICHLET.part(
    "total-score",
    "Step 1: a matrix that is at least (1 − 1/T) times the true one keeps a quarter of the "
    "likelihood of T steps, zeros or not.",
    evidence="exact",
    covers="a truth with a zero, the corners of that set, every path of 2 to 8 steps",
    foil=foil("A matrix at least half the true one keeps a quarter.", room=lambda T: F(1, 2)),
)
def total_score(steps: Steps, room: Callable[[int], F] = lambda T: F(1, T)) -> None:
    Q, s = cases.LONE_ONES
    for T in (2, 5, 8):
        floors = [(1 - room(T)) * one for _, one in Q.values()]
        corners = product(*[(one, one + room(T)) for one in floors])
        chains = [(cases.matrix(*ones), s) for ones in corners]
        least = cases.least_ratio(chains, (Q, s), cases.possible((Q, s), [T + 1]))
        steps.at_most(F(1, 4), least, f"T = {T}: it keeps at least {float(least):.3f}")


@DIRICHLET.part(
    "forbidden",
    "Step 2: a context that the truth never writes has little stationary mass, if it is seldom "
    "entered and not too hard to leave.",
    evidence="symbolic",
    covers="every chain of order 2 on 2 letters, and the context 11",
    foil=foil(
        "A context entered with probability η has a mass of η or less.", allowance=lambda leave: 1
    ),
)
def forbidden(steps: Steps, allowance: Callable[[Number], Number] = lambda leave: leave) -> None:
    a, b, eta, leave = entries = sp.symbols("a b eta e", positive=True)
    steps.note("The chain enters 11 from 01 with probability η, and leaves it with probability e.")
    s = exact.stationary(cases.matrix(a, eta, b, 1 - leave))
    steps.equal(s[1, 1] * leave, s[0, 1] * eta, "it leaves as often as it enters")
    chances = dict.fromkeys(entries, (0, 1))
    steps.at_most(s[1, 1] * allowance(leave), eta, "so the mass of 11 is at most η/e", chances)


@DIRICHLET.part(
    "triples",
    "Step 5: under the fair die, three contexts are equal with probability m⁻²ᵏ, unless they "
    "overlap. So once mᵏ is above T^1.9, it is unlikely that any context occurs three times.",
    evidence="exact",
    covers="order 3 on every binary path of 10 symbols; the exponents for every T",
    foil=foil("The chance of a triple can be summed once mᵏ is above T^1.4.", power=F(14, 10)),
)
def triples(steps: Steps, power: F = F(19, 10)) -> None:
    k, paths = 3, exact.words(2, 10)
    apart = [(a, b, c) for a, b, c in combinations(range(8), 3) if max(b - a, c - b) >= k]
    shared = [sum(x[a : a + k] == x[b : b + k] == x[c : c + k] for x in paths) for a, b, c in apart]
    steps.equal(shared, len(paths) // 4**k, f"so it is for each of {len(apart)} triples of dates")
    steps.less([3 - 2 * power, 1 - power], 0, "T³m⁻²ᵏ and Tm⁻ᵏ are negative powers of T")
    steps.less(0, 2 - power, "below that order, T²/mᵏ contexts are met twice: a positive power")
    steps.less(1 / power, F(9, 10), "above it, T·m^(−0.9k) tends to 0")


@DIRICHLET.part(
    "slow-weights",
    "Under the weights 1/((k + 1)(k + 2)), the high orders die out for a truth with a zero.",
    evidence="simulated",
    covers="5 paths of 1,000 symbols, with the uniform start; none of 100 seeds failed",
    foil=foil("The high orders die out for a fair die too.", rows=[[0.25] * 4]),
)
def slow_weights(steps: Steps, rows: ArrayLike = ((0.5, 0.5), (1.0, 0.0))) -> None:
    truth, prior = MarkovChain(rows), OrderPrior.telescoping()
    paths = [truth.simulate(1000, steps.rng) for _ in range(5)]
    most = max(order_posterior(x, order_prior=prior).probability_above(6) for x in paths)
    steps.require(most < 0.001, f"the orders above 6 keep less than 0.001: at most {most:.0e}")


DIRICHLET.open_part(
    "die",
    "It also holds with the stationary start, when the truth is the fair die and the prior gives "
    "it no mass.",
)
