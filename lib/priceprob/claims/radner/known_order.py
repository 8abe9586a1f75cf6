"""Theorem 6: at a known order, the posterior finds the truth."""

from collections.abc import Callable
from fractions import Fraction as F

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.markov import Dirichlet, exact, posterior
from priceprob.markov.exact import Number, Rows

THM_6 = Claim(
    "radner.thm-6",
    "Consistency at a known order",
    "Let the prior lie on the chains of order k. If the true chain is in its support, and is "
    "irreducible at order k, then almost surely the posterior converges to the point mass at it.",
    depends=("radner.prop-2", "radner.prop-4", "radner.lemma-7"),
    erratum="errata-radner-slips",
)


@THM_6.part(
    "consistency",
    "A chain with one far row loses likelihood at a fixed rate, which is in proportion to the "
    "least stationary probability. Chains near enough to the truth lose more slowly.",
    proof="proof-radner-thm-6",
    covers="code checks the likelihood ratio, and how fast near and far chains lose, for a "
    "truth with a zero in its matrix",
    foil=foil("The rate does not depend on how rare the row's context is.", share=lambda s: 1),
)
def consistency(steps: Steps, share: Callable[[list[Number]], Number] = min) -> None:
    Q, s = truth = cases.binary(F(1, 9), F(0))
    x, T = ((0,) * 9 + (1,)) * 2 + (0,), 20
    steps.note("The truth gives a one with probability 1/9 after a zero, and never after a one.")
    steps.note(f"The data are {T} steps with just the true frequencies.")
    rival = cases.general_chain(2, 1)
    ratio = exact.likelihood(rival, x) / exact.likelihood(truth, x)
    claimed = rival[1][0,] / s[0,] * sp.exp(-T * cases.loss(truth, rival))
    steps.equal(ratio, claimed, "for every chain, Λ is s/s′ times exp(−Σ N[h] KL(F[h]‖q[h]))")
    for epsilon in (F(1, 2), F(1, 10)):
        far = [cases.binary(F(1, 9) + epsilon, F(0)), cases.binary(F(1, 9), epsilon)]
        steps.at_most(
            share(list(s.values())) * 2 * epsilon**2,
            [cases.loss(truth, chain) for chain in far],
            f"a row that is off by ε = {epsilon} costs 2σε² a symbol or more, whichever row it is",
        )
    keep = F(99, 100)
    near = cases.started({h: [keep * q + (1 - keep) / 2 for q in row] for h, row in Q.items()})
    kept = cases.least_ratio([near], truth, [x])
    steps.at_most(keep**T / 2, kept, f"a chain with Q ≥ {keep}·Q′ and no zero keeps Λ ≥ ½({keep})ᵀ")


@THM_6.part(
    "ball",
    "The posterior mass of a small ball about the truth rises to one.",
    evidence="simulated",
    covers="three chains, Dirichlet priors, the stationary start, 100,000 symbols; by the normal "
    "approximation a run fails by chance less than once in a million",
    foil=foil("The truth need not be in the support: a prior on order 0 will do.", support=0),
)
def ball(steps: Steps, support: int | None = None) -> None:
    truths = {
        "a chain of order 2": cases.binary(F(1, 5), F(3, 5), F(1, 2), F(7, 10)),
        "a chain on 3 letters": cases.started(cases.ROTATION),
        "a chain with a zero": cases.LONE_ONES,
    }
    for name, theta in truths.items():
        truth, prior = cases.to_floats(theta), Dirichlet(order=support)
        steps.require(truth.irreducible, f"{name} is irreducible")
        x = truth.simulate(100_000, steps.rng)
        psi = posterior(x, truth.order, prior, range(truth.m), "stationary", seed=steps.rng)
        mass = psi.ball_mass(truth, radius=0.05, seed=steps.rng).value
        steps.require(mass > 0.99, f"the posterior has {mass:.3f} within 0.05 of it")


@THM_6.part(
    "likelihood",
    "Radner's (16) to (18): the counts sum to T, the likelihood is s times a product of powers, "
    "and its logarithm is a sum of G over the rows, weighted by their counts.",
    evidence="symbolic",
    covers="every chain of order 0, 1 or 2 on 2 letters, or of order 1 on 3; every path with T = 3",
    foil=foil("In (18) every row has the same weight.", weight=lambda share, rows: F(1, rows)),
)
def likelihood(steps: Steps, weight: Callable = lambda share, rows: share, T: int = 3) -> None:
    for m, k in [(2, 0), (2, 1), (2, 2), (3, 1)]:
        Q, s = theta = cases.general_chain(m, k)
        paths, logs = exact.words(m, k + T), []
        for x in paths:
            N, frequencies = exact.counts(x, k), exact.frequencies(x, m, k)
            shares = {h: weight(F(sum(N[h, j] for j in range(m)), T), len(Q)) for h in frequencies}
            rows = sum(shares[h] * exact.G(row, Q[h]) for h, row in frequencies.items())
            logs.append(sp.log(s[x[:k]]) + T * rows)
        L = [exact.likelihood(theta, x) for x in paths]
        steps.note(f"Order {k} on {m} letters, where the last path has L = {L[-1]}.")
        steps.equal([exact.counts(x, k).total() for x in paths], T, "(16): the counts sum to T")
        steps.equal([*map(cases.law(theta), paths)], L, "(17): L is the probability of the path")
        steps.equal([*map(sp.exp, logs)], L, "(18): ln L / T = ln s / T + Σ (N[h]/T) G(F[h], Q[h])")


@THM_6.part(
    "rows",
    "A chain outside the neighbourhood B has some row that loses 4δ. In all it loses at least "
    "4δ times the least stationary probability, which is all that the proof needs.",
    evidence="exact",
    covers="one truth, and a rival that differs from it in each row in turn",
    foil=foil("A chain with one far row loses the whole 4δ.", share=lambda s: 1),
)
def rows(steps: Steps, share: Callable[[list[Number]], Number] = min) -> None:
    Q, s = truth = cases.binary(F(1, 3), F(1, 2))
    x = (0, 0, 0, 1, 1) * 4 + (0,)
    steps.require(exact.frequencies(x, 2, 1) == Q, "a path with T = 20 has the frequencies in (19)")
    far = [F(1, 10), F(9, 10)]
    for h in Q:
        rival = {**Q, h: far}, s
        ratio = exact.likelihood(truth, x) / exact.likelihood(rival, x)
        row, loss = exact.divergence(Q[h], far), cases.loss(truth, rival)
        steps.equal(sp.exp(20 * loss), ratio, f"on it a wrong row {h[0]} loses {loss:.3f} a symbol")
        bound = share(list(s.values())) * row
        steps.at_most(bound, loss, f"that is at least {bound:.3f}, where 4δ = {row:.3f}")


@THM_6.part(
    "embedding",
    "A chain written at a higher order is the same stationary process. It stays irreducible if "
    "it has no zeros; with a zero, Theorem 6 applies at its own order only.",
    evidence="exact",
    covers="three chains, each written one order higher",
    foil=foil("A chain with a zero stays irreducible at a higher order.", Q=cases.LONE_ONES[0]),
)
def embedding(steps: Steps, Q: Rows = cases.ROTATION) -> None:
    chains = {1: cases.started(Q), 2: cases.binary(F(1, 5), F(3, 5), F(1, 2), F(7, 10))}
    for k, theta in chains.items():
        higher, m = exact.embed(theta, k + 1), cases.to_floats(theta).m
        words = [w for n in range(k + 3) for w in exact.words(m, n)]
        changes = [exact.cylinder(higher, w) - exact.cylinder(theta, w) for w in words]
        steps.equal(changes, 0, f"at order {k + 1} a chain of order {k} has the same short words")
        steps.require(exact.is_stationary(cases.law(higher), m, k + 1), "it is still stationary")
        zeros = sum(q == 0 for row in theta[0].values() for q in row)
        steps.require(exact.is_irreducible(higher[0]), f"zeros: {zeros}, and it stays irreducible")
    own, above = cases.LONE_ONES[0], exact.embed(cases.LONE_ONES, 2)[0]
    steps.require(
        exact.is_irreducible(own) and not exact.is_irreducible(above),
        "a chain that never gives two ones running is irreducible at order 1, but not at order 2",
    )
