"""Corollary 8: where the posterior goes when the model's order is too low."""

from collections.abc import Callable, Sequence
from fractions import Fraction as F

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.markov import Mixture, Source, even_process, exact, posterior, projection
from priceprob.markov.exact import Number, Process, Theta

COR_8 = Claim(
    "radner.cor-8",
    "Learning with too little memory",
    "Let the truth P be stationary but not a chain of order k, and let its order-k transition "
    "matrix be irreducible. Then almost surely the posterior of a prior on the chains of order k "
    "converges to the point mass at θ(k, P), the chain with that matrix.",
    depends=("radner.prop-5", "radner.thm-6"),
    erratum="erratum-cor-8",
)


ECHO = cases.binary(F(1, 4), F(1, 4), F(3, 4), F(3, 4))
"""A chain of order 2 that repeats the symbol before last with probability ¾."""

TWO_COINS = (cases.coin(F(1, 3)), cases.coin(F(2, 3)))

BREAKS = {
    "a stationary truth": {"sources": [cases.DRIFTING] * 2},
    "an irreducible matrix": {"sources": [cases.STUCK] * 2},
    "a truth outside the model": {"sources": [cases.coin(F(1, 3))] * 2},
    "a prior on the model": {"atoms": [ECHO]},
}


def meet_hypotheses(steps: Steps, p: Process, atoms: Sequence[Theta]) -> Theta:
    """Check the hypotheses at k = 1, for the truth p and a prior on `atoms`. Gives θ(1, p)."""
    with steps.hypothesis("a stationary truth"):
        steps.require(exact.is_stationary(p, 2, 4), "a date later, each word is as likely")
    Q, s = theta = exact.projection(p, 2, 1)
    with steps.hypothesis("an irreducible matrix"):
        steps.require(
            exact.is_irreducible(Q) and exact.stationary(Q) == s,
            f"Q(1, P) has the diagonal {Q[0,][0]} and {Q[1,][1]}, and the stationary law s(1, P)",
        )
    with steps.hypothesis("a truth outside the model"):
        steps.require(not cases.has_order(p, 2, 1), "P and θ(1, P) differ on words of 4 symbols")
    with steps.hypothesis("a prior on the model"):
        laws = [cases.law(atom) for atom in atoms]
        steps.require(
            all(exact.is_stationary(law, 2, 2) and cases.has_order(law, 2, 1) for law in laws),
            "the prior lies on stationary chains of order 1",
        )
    return theta


@COR_8.counterexample(
    "counterexample",
    "The conclusion holds for every stationary truth, ergodic or not.",
    breaks=BREAKS,
    evidence="exact",
    covers="an equal mixture of two coins, at order 1; the limit is by Theorem 6",
    foil=foil("The posterior leaves θ(1, P) for an ergodic chain of order 2.", sources=[ECHO] * 2),
)
def counterexample(
    steps: Steps, sources: Sequence[Theta] = TWO_COINS, atoms: Sequence[Theta] = TWO_COINS
) -> None:
    steps.note("P picks one of two sources by a fair toss, and keeps it. They are the coins ⅓, ⅔.")
    theta = meet_hypotheses(steps, cases.mixture(*sources), atoms)
    steps.note("The prior gives a third to each coin, and a third to θ(1, P).")
    with steps.contradiction():
        for source in sources:
            loss = cases.loss(exact.projection(cases.law(source), 2, 1), theta)
            steps.less(0, loss, f"against the source in use, θ(1, P) loses {loss:.4f} a symbol")
        x = (0, 0, 0, 0, 1, 0, 0, 1, 1) * 20 + (0,)
        mass = exact.posterior([theta, *atoms], [F(1, 3)] * 3, x)[0]
        text = f"on {len(x)} symbols with the first coin's frequencies"
        steps.less(mass, F(1, 100), f"{text}, its mass is {float(mass):.1e}")
    steps.note("So it tends to 0, not 1. A prior with full support also goes to the coin in use.")


@COR_8.counterexample(
    "support",
    "The conclusion holds for every prior on the chains of order k, whatever its support.",
    breaks=BREAKS,
    evidence="exact",
    covers="an ergodic chain of order 2, and a prior on two coins, at order 1",
    foil=foil(
        "The posterior keeps away from θ(k, P) even if the prior is there.",
        atoms=[cases.coin(F(1, 2))],
    ),
)
def support(
    steps: Steps, sources: Sequence[Theta] = (ECHO, ECHO), atoms: Sequence[Theta] = TWO_COINS
) -> None:
    steps.note("P repeats the symbol before last with probability ¾.")
    steps.note("The prior, and so every posterior, lies on the coins ⅓ and ⅔.")
    theta = meet_hypotheses(steps, cases.mixture(*sources), atoms)
    gap = min(exact.weak_distance(cases.law(atom), cases.law(theta), 2, 2) for atom in atoms)
    with steps.contradiction():
        steps.less(0, gap, f"no posterior has any mass within {gap} of θ(1, P)")


@COR_8.part(
    "repair",
    "The conclusion holds if the truth is ergodic, and θ(k, P) is in the support of the prior.",
    proof="proof-radner-cor-8",
    covers="code checks that a chain of order 1 loses to θ(1, P) as it would if that were true",
    foil=foil("A chain of order 1 loses no more to P itself than to θ(1, P).", order=2),
)
def repair(steps: Steps, order: int = 1) -> None:
    p, rival = cases.law(ECHO), cases.general_chain(2, 1)
    best = exact.projection(p, 2, order)
    steps.note("P repeats the symbol before last with probability ¾. The rival is any chain.")

    def rate(theta: Theta) -> Number:
        Q, _ = exact.embed(theta, 2)
        return exact.mean(p, lambda w: sp.log(Q[w[:2]][w[2]]), 2, 3)

    steps.equal(
        rate(best) - rate(rival),
        cases.loss(exact.projection(p, 2, 1), rival),
        "on data with the frequencies of P, the rival loses Σ s′[h] KL(q′[h]‖q[h]) a symbol",
    )


@COR_8.part(
    "even-process",
    "On the even process, the posterior of a Dirichlet prior gathers at θ(k, P).",
    evidence="simulated",
    covers="the even process, k = 1 and 2, 100,000 symbols; by the normal approximation a run "
    "fails by chance less than once in a million",
    foil=foil(
        "With full support the posterior gathers at θ(k, P), even if P is not ergodic.",
        source=lambda: Mixture([*map(cases.to_floats, TWO_COINS)]),
    ),
)
def gathers(steps: Steps, source: Callable[[], Source] = even_process) -> None:
    steps.note("The even process is ergodic, and Markov at no order. The prior is Dirichlet(½).")
    truth = source()
    x = truth.simulate(100_000, steps.rng)
    for k in (1, 2):
        theta = projection(truth, k)
        steps.require(theta.irreducible, f"Q({k}, P) is irreducible")
        psi = posterior(x, k, alphabet=range(2), start="stationary", seed=steps.rng)
        mass = psi.ball_mass(theta, radius=0.05, seed=steps.rng).value
        steps.require(mass > 0.99, f"the posterior has {mass:.3f} within 0.05 of θ({k}, P)")
