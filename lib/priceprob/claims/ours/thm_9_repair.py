"""Theorem 9 under stronger hypotheses. The book has the proof; its steps are checked here."""

from collections.abc import Callable
from fractions import Fraction as F
from itertools import product
from math import comb

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.markov import MarkovChain, OrderPrior, exact, order_posterior
from priceprob.markov.impostors import impostor_mass

REPAIR = Claim(
    "ours.thm-9-repair",
    "Theorem 9 for steep weights",
    "Let the true chain have no zeros, let the prior at its order have a density bounded below "
    "near it, and let the weights αₖ be positive and fall faster than every geometric sequence. "
    "Then almost surely the posterior mass of every weak* neighbourhood of the truth tends to one.",
    depends=("radner.prop-2", "radner.prop-3", "radner.prop-4"),
)


def poisson(k: sp.Expr) -> sp.Expr:
    """The default weight of order k."""
    return sp.exp(-sp.S.Half) / (2**k * sp.factorial(k))


@REPAIR.part(
    "consistency",
    "Weights that fall faster than every geometric sequence leave the orders above any multiple "
    "of ln T less than any power of T. So even the prior that refutes Theorem 9 is cured by them.",
    proof="proof-thm-9-repair",
    covers="code checks the hypothesis on the weights, and tries them on 3 paths of 20,000 tosses",
    foil=foil(
        "The conclusion holds for the impostors' own weights, 1/((k + 1)(k + 2)).",
        prior=OrderPrior.telescoping,
        alpha=lambda k: 1 / ((k + 1) * (k + 2)),
    ),
)
def consistency(
    steps: Steps,
    prior: Callable[..., OrderPrior] = OrderPrior.poisson,
    alpha: Callable[[sp.Expr], sp.Expr] = poisson,
) -> None:
    k, B = sp.Symbol("k", integer=True, nonnegative=True), sp.Symbol("B", positive=True)
    weights = prior(fair_die=0)
    logs = np.log([float(alpha(sp.Integer(i))) for i in range(51)])
    steps.close(weights.log_weights(0, 51), logs, f"the library's weights are αₖ = {alpha(k)}")
    steps.note("The truth is a fair coin, and μₖ is mostly the impostor of order k.")
    most = max(impostor_mass(x, weights).upper for x in steps.rng.integers(2, size=(3, 20_000)))
    steps.require(most < 0.25, f"the impostors keep less than ¼ of the mass: at most {most:.1e}")
    ratio = sp.combsimp(B * alpha(k + 1) / alpha(k))
    text = f"for every B, the terms αₖBᵏ have the ratio {ratio}, which tends to 0"
    steps.equal(sp.limit(ratio, k, sp.oo), 0, text)
    steps.note("So the weights above K sum to at most C·B⁻ᴷ, a power of T as high as we like.")


@REPAIR.part(
    "ball",
    "Under the default prior on all orders, a small weak* ball about the truth gains all the mass.",
    evidence="simulated",
    covers="three chains, 100,000 symbols; by the normal approximation a run fails by chance less "
    "than once in a million",
    foil=foil("The true order needs no weight: orders 0 and 1 will do.", weights=[0.5, 0.5]),
)
def ball(steps: Steps, weights: list[float] | None = None) -> None:
    truths = {
        "a fair coin": MarkovChain([[0.5, 0.5]]),
        "a chain of order 2": MarkovChain([[0.9, 0.1], [0.1, 0.9], [0.1, 0.9], [0.9, 0.1]]),
        "a chain on 3 letters": cases.to_floats(cases.started(cases.ROTATION)),
    }
    for name, truth in truths.items():
        x = truth.simulate(100_000, steps.rng)
        psi = order_posterior(x, range(truth.m), order_prior=weights)
        mass = psi.weak_mass(truth, radius=0.03, depth=4, draws=300, seed=steps.rng).value
        steps.require(mass > 0.99, f"{name}: the posterior has {mass:.3f} within 0.03 of it")


@REPAIR.part(
    "default-prior",
    "The default prior, with Poisson weights and Dirichlet(½) rows, meets the hypotheses.",
    evidence="numerical",
    covers="rows on 2 letters; the main part checks the weights",
    foil=foil("A Dirichlet(2) row too has a density of 2/π or more.", concentration=F(2)),
)
def default_prior(steps: Steps, concentration: F = F(1, 2)) -> None:
    q, a = sp.Symbol("q", positive=True), sp.sympify(concentration)
    density = (q * (1 - q)) ** (a - 1) * sp.gamma(2 * a) / sp.gamma(a) ** 2
    steps.at_most(2 / sp.pi, density, f"a row's density, {density}, is at least 2/π", {q: (0, 1)})
    x, prior = [0, 1, 1, 0, 1], OrderPrior.poisson()
    ours = order_posterior(x, concentration=float(a), order_prior=prior)
    steps.require(
        ours.log_marginal == order_posterior(x).log_marginal and prior.fair_die < 1,
        "with Poisson weights this is the default prior, and its order 0 is partly Dirichlet",
    )


@REPAIR.part(
    "denominator",
    "Step 1: on every path, a chain within 1/T of the truth keeps a fixed share of its likelihood.",
    evidence="exact",
    covers="one truth of order 1, the corners of the box, T = 10, 100 and 400, the worst paths",
    foil=foil("A chain within 1/10 of the truth keeps a fixed share.", width=lambda T: F(1, 10)),
)
def denominator(steps: Steps, width: Callable[[int], F] = lambda T: F(1, T)) -> None:
    ones, b = (F(1, 4), F(2, 3)), F(1, 4)
    truth = cases.binary(*ones)
    steps.note("Here b = ¼. The worst path repeats one cycle: zeros, ones, or the two in turn.")
    for T in (10, 100, 400):
        box = [cases.binary(*row) for row in product(*[(p - width(T), p + width(T)) for p in ones])]
        paths = [(cycle * T)[:T] for cycle in [(0,), (1,), (0, 1), (1, 0)]]
        least = cases.least_ratio(box, truth, paths)
        bound = b / 2 * (1 - 1 / (b * T)) ** T
        steps.at_most(bound, least, f"T = {T}: it keeps {float(least):.2g} ≥ (b/2)(1 − 1/(bT))ᵀ")


@REPAIR.part(
    "wrong-rows",
    "Step 3: n successors tell a row from one that is δ away, but for a chance of 2 exp(−nδ²/2).",
    evidence="exact",
    covers="2 letters, δ = 1/5, three rows, n = 50 and 150",
    foil=foil("The chance is at most 2 exp(−2nδ²), as if the margin were δ.", exponent=F(2)),
)
def wrong_rows(steps: Steps, exponent: F = F(1, 2)) -> None:
    delta = F(1, 5)
    steps.note("The test errs only if a frequency is δ/2 or more from its row's probability.")
    for n in (50, 150):
        chance = max(
            sum(
                comb(n, a) * exact.likelihood(cases.coin(q), cases.tosses(a, n))
                for a in range(n + 1)
                if abs(F(a, n) - q) >= delta / 2
            )
            for q in (F(3, 10), F(1, 2), F(9, 10))
        )
        bound = 2 * sp.exp(-exponent * n * delta**2)
        steps.at_most(chance, bound, f"n = {n}: {float(chance):.4f} is below {float(bound):.4f}")


@REPAIR.part(
    "coupling",
    "Step 4: if every entry is within δ of the truth's, a word of length ℓ is off by at most "
    "(r + ℓ)mδ/2 + (1 − b)ʳ for each r, whatever the chain's order. Here the truth has order 1.",
    evidence="exact",
    covers="one truth; every chain of order 1 or 2 with each entry off by δ; ℓ = 1 and 3",
    foil=foil("A word is off by at most ℓmδ/2: errors do not build up.", build_up=False),
)
def coupling(steps: Steps, build_up: bool = True) -> None:
    b, delta = F(1, 10), F(1, 1000)
    truth = cases.binary(b, 1 - b)
    steps.note("The truth repeats its last symbol with probability 9/10, and δ = 1/1000.")
    run_in = min(r * delta + (1 - b) ** r for r in range(100)) if build_up else 0
    for K in (1, 2):
        Q, _ = exact.embed(truth, K)
        corners = product(*[(one - delta, one + delta) for _, one in Q.values()])
        chains = [cases.law(cases.binary(*ones)) for ones in corners]
        for length in (1, 3):
            words, most = exact.words(2, length), length * delta + run_in
            gap = max(abs(p(w) - exact.cylinder(truth, w)) for p in chains for w in words)
            steps.at_most(gap, most, f"order {K}, ℓ = {length}: it is off by {float(gap):.4f}")
