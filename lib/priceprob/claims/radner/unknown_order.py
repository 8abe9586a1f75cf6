"""Theorem 9: two counterexamples, and each step of their proofs that code can check."""

from collections.abc import Callable
from fractions import Fraction as F
from math import comb, prod

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.markov import Dirichlet, OrderPrior, exact
from priceprob.markov.exact import Number, Theta
from priceprob.markov.impostors import impostor, impostor_mass, impostor_prior

THM_9 = Claim(
    "radner.thm-9",
    "Consistency at an unknown order",
    "Give each order k a positive weight αₖ, and a prior μₖ with full support on its chains. If "
    "the true chain is irreducible, then almost surely the posterior of Σ αₖ μₖ converges weak* "
    "to the point mass at it.",
    depends=("radner.thm-6", "ours.thm-9-repair", "ours.thm-9-dirichlet"),
    erratum="erratum-theorem-9",
)


Formula = Callable[[sp.Expr], sp.Expr]

FAIR = exact.embed(cases.coin(F(1, 2)), 1)

ALTERNATING = cases.binary(F(1), F(0))


def telescoping(n: sp.Expr) -> sp.Expr:
    """The sum of the weights αₖ = 1/((k + 1)(k + 2)) from order n on."""
    return 1 / (n + 1)


def exact_impostor(k: int) -> Theta:
    """The library's θₖ, with its start, each float read as the nearest short fraction."""
    contexts, laws = exact.words(2, k), [*impostor(k).transitions, impostor(k).start]
    *rows, start = ([F(x).limit_denominator() for x in row] for row in laws)
    return dict(zip(contexts, rows, strict=True)), dict(zip(contexts, start, strict=True))


def meet_hypotheses(steps: Steps, truth: Theta, tail: Formula, share: Number) -> None:
    """Check a truth, the weights with this `tail`, and the `share` of μₖ that is Dirichlet."""
    k = sp.Symbol("k", integer=True, nonnegative=True)
    with steps.hypothesis("an irreducible truth"):
        steps.require(exact.is_irreducible(truth[0]), "each letter can follow the other")
    with steps.hypothesis("positive weights"):
        weight = sp.factor(tail(k) - tail(k + 1))
        steps.less(0, weight, f"αₖ = {weight} is positive")
        steps.equal(tail(sp.S.Zero) - sp.limit(tail(k), k, sp.oo), 1, "the weights sum to one")
    with steps.hypothesis("full support"):
        steps.less(0, share, f"μₖ gives {share} to a Dirichlet prior, which has full support")


@THM_9.counterexample(
    "impostors",
    "The posterior converges to every irreducible truth that has no zeros, such as a fair coin.",
    breaks={
        "an irreducible truth": {"truth": cases.STUCK},
        "positive weights": {"tail": lambda n: sp.S.One},
        "full support": {"ratio": F(0)},
        "priors on stationary chains": {"chain": lambda k: cases.DRIFTING},
    },
    proof="proof-impostors",
    covers="code checks the hypotheses, our prior up to order 5, and the final limit",
    foil=foil("The odds on the truth tend to 0 with the weights 2⁻ᵏ⁻¹ too.", tail=lambda n: 2**-n),
)
def impostors(
    steps: Steps,
    truth: Theta = FAIR,
    tail: Formula = telescoping,
    ratio: F = F(1, 4),
    chain: Callable[[int], Theta] = exact_impostor,
) -> None:
    (j, k), orders = sp.symbols("j k", integer=True, positive=True), range(1, 6)
    steps.note("The truth is a fair coin. μₖ is partly Dirichlet, and the rest is the impostor θₖ.")
    share, chains = sp.sympify(ratio) ** k, [chain(order) for order in orders]
    meet_hypotheses(steps, truth, tail, share)
    with steps.hypothesis("priors on stationary chains"):
        stationary = [exact.is_stationary(cases.law(theta), 2, 5) for theta in chains]
        steps.require(all(stationary), "each θₖ is stationary")
    with steps.contradiction():
        ones = [exact.cylinder(theta, (1,)) for theta in chains]
        steps.less(ones, F(2, 5), "no impostor is in U, where a one has a probability above ⅖")
        steps.less(F(2, 5), exact.cylinder(truth, (1,)), "the truth is in U")
        kept = cases.least_ratio(chains, truth, [(1,) * 8])
        steps.less(F(1, 2), kept, "an impostor that is not yet exposed keeps half its likelihood")
        steps.note("For 16ʲ ≤ T < 16ʲ⁺¹ no run of zeros reaches 12(j + 1).")
        score = (1 - ratio) * tail(12 * (j + 1)) / 2
        steps.less(0, score, f"so the impostors score at least {score}")
        steps.note("The Dirichlet part of order k scores C·2ᵏ at most; those with 2ᵏ ≤ j², 1/j².")
        steps.less(2 * ratio, 1, f"its share is {share}, so the others sum to a geometric series")
        odds = (j**-2 + j ** (2 * sp.log(2 * ratio, 2))) / score
        limit = sp.limit(odds, j, sp.oo)
        steps.require(limit == 0, f"the odds on U, C·{odds}, tend to {limit}")
    library = [F(impostor_prior(order)[Dirichlet(0.5, order)]) for order in orders]
    steps.equal(library, [share.subs(k, order) for order in orders], "the library has this prior")


@THM_9.counterexample(
    "twin",
    "It converges to every irreducible truth that has a zero in its matrix.",
    breaks={
        "an irreducible truth": {"truth": cases.STUCK},
        "positive weights": {"tail": lambda n: sp.S.One},
        "full support": {"share": F(0)},
        "priors on stationary chains": {"elsewhere": cases.DRIFTING},
    },
    evidence="exact",
    covers="the truth that alternates, on every path of up to 8 symbols; the errata have every T",
    foil=foil("A truth that can give 11 has such a twin too.", truth=cases.binary(F(1), F(1, 10))),
)
def twin(
    steps: Steps,
    truth: Theta = ALTERNATING,
    tail: Formula = telescoping,
    share: F = F(1, 2),
    elsewhere: Theta = ({(): [F(0), F(1)]}, {(): 1}),
) -> None:
    steps.note("The truth alternates. Its twin is, by a fair toss, the truth or ones for ever.")
    steps.note("μ₂ is half Dirichlet and half the twin, and every other μₖ is Dirichlet.")
    meet_hypotheses(steps, truth, tail, share)
    Q, _ = exact.embed(truth, 2)
    either = cases.mixture(truth, elsewhere)
    other = {**Q, (1, 1): [0, 1]}, {h: either(h) for h in Q}
    with steps.hypothesis("priors on stationary chains"):
        text = f"the twin, of order 2, is stationary with {other[1][1, 1]} on the context 11"
        steps.require(exact.is_stationary(cases.law(other), 2, 2), text)
    with steps.contradiction():
        gap = exact.cylinder(other, (1, 1)) - exact.cylinder(truth, (1, 1))
        steps.equal(gap, F(1, 2), "the twin is far away: it gives 11 the probability ½, not 0")
        least = min(exact.likelihood(other, x) for x in cases.possible(truth, range(2, 9)))
        steps.equal(least, F(1, 4), "yet its likelihood is ¼ at every date")
    steps.note("The total likelihood is at most 1, so the twin's mass is α₂/8 or more for ever.")


@THM_9.part(
    "aperiodic-twin",
    "Convergence can fail even for a truth that tosses a coin after each zero: the data never rule "
    "out a certain chain that is far from it.",
    evidence="exact",
    covers="every possible path of 2 to 8 symbols",
    foil=foil("A fair coin has a twin, with half its likelihood on every path.", truth=FAIR),
)
def aperiodic_twin(steps: Steps, truth: Theta = cases.LONE_ONES) -> None:
    either, paths = cases.mixture(truth, cases.coin(F(1))), cases.possible(truth, range(2, 9))
    steps.require(exact.is_stationary(either, 2, 3), "the twin is stationary")
    ratios = [either(x) / exact.likelihood(truth, x) for x in paths]
    steps.equal(ratios, F(1, 2), f"on all {len(paths)} paths it has half the truth's likelihood")


@THM_9.part(
    "impostors-win",
    "On tosses of a fair coin, the counterexample's prior soon gives most mass to the impostors.",
    evidence="simulated",
    covers="the median of 7 paths of 100,000 tosses, with every order and the stationary start; "
    "a run fails by chance less than once in 1,000",
    foil=foil("The impostors win even when the prior has an atom at the truth.", fair_die=0.5),
)
def impostors_win(steps: Steps, fair_die: float = 0) -> None:
    alpha = OrderPrior.telescoping(fair_die)
    tails = np.exp([alpha.log_tail(n) for n in range(7)])
    steps.close(tails, [telescoping(n) for n in range(7)], "the library has the proof's weights")
    paths = steps.rng.integers(2, size=(7, 100_000))
    masses = [[impostor_mass(x[:T], alpha).lower for x in paths] for T in (100, None)]
    early, late = np.median(masses, axis=1)
    steps.require(late > 0.75, f"their mass is at least {early:.3f} at T = 100, {late:.3f} at 10⁵")


@THM_9.part(
    "impostor-law",
    "Each impostor's stationary probability of a one is ⅓ or less. Yet on data with no run of k "
    "zeros, θₖ keeps more than half the likelihood of a fair coin.",
    evidence="exact",
    covers="k ≤ 5 and every path of 7 symbols; the balance of the stationary law for every k",
    foil=foil("θₖ keeps over half the likelihood on data with a run of k zeros.", longer=1),
)
def impostor_law(steps: Steps, longer: int = 0) -> None:
    for k in range(1, 6):
        theta, c = exact_impostor(k), F(1, 2 ** (k + 1) - 1)
        (_, *others), one = theta[1].values(), exact.cylinder(theta, (1,))
        steps.equal(others, c, f"θ{k}: the stationary law is c = {c} on each word but the zeros")
        steps.require(one == 2 ** (k - 1) * c <= F(1, 3), f"so P(1) = 2ᵏ⁻¹c = {one}")
        paths = [x for x in exact.words(2, 7) if "0" * (k + longer) not in "".join(map(str, x))]
        least = min(2**7 * exact.likelihood(theta, x) for x in paths)
        steps.less(F(1, 2), least, f"its likelihood ratio on those data is at least {least}")
    n = 2 ** sp.Symbol("k", positive=True, integer=True)
    c = 1 / (2 * n - 1)
    steps.equal(
        [(n - 1) * c + n * c, n * c / (2 * n), n * c - sp.S.Half],
        [1, c / 2, c / 2],
        "for every k the law sums to 1, the zeros are left as often as entered, and 2ᵏc = ½ + c/2",
    )


@THM_9.part(
    "dirichlet-parts",
    "A Dirichlet part's evidence, over the true likelihood, keeps a mean of 1. A fair coin gives "
    "nearly even counts, which that prior finds unlikely. So the Dirichlet parts lose weight.",
    evidence="exact",
    covers="orders up to 2 on every path of 6 symbols, with a uniform start; n = 64 successors",
    foil=foil("The prior gives each count at most 1/(4√(ab)).", constant=4),
)
def dirichlet_parts(steps: Steps, constant: sp.Expr = sp.pi) -> None:
    for k in range(3):
        Z = {x: exact.evidence([x], 2, k) for T in range(7) for x in exact.words(2, T)}
        leaks = [Z[()] - 1, *(Z[x] - Z[*x, 0] - Z[*x, 1] for x in Z if len(x) < 6)]
        steps.equal(leaks, 0, f"order {k} has a law, so its ratio to the truth is a martingale")
        ratios = []
        for x in exact.words(2, 6):
            rows = [[x[t] for t in range(k, 6) if x[t - k : t] == h] for h in exact.words(2, k)]
            ratios.append(prod(exact.evidence([row], 2, 0) for row in rows) / Z[x])
        steps.equal(ratios, 2**k, "it is 2⁻ᵏ times the evidences for each context's successors")
    j, n = 2, 64
    steps.note("Now take j = 2, and the first n = 8ʲ successors of one context.")
    law = [comb(n, a) * exact.evidence([cases.tosses(a, n)], 2, 0) for a in range(n + 1)]
    formula = [F(comb(2 * a, a) * comb(2 * (n - a), n - a), 4**n) for a in range(n + 1)]
    steps.equal(law, formula, "a ones and b zeros have the probability C(2a, a) C(2b, b) / 4ⁿ")
    largest = max(law[a] ** 2 * a * (n - a) for a in range(n + 1))
    steps.at_most(largest * constant**2, 1, "that is at most 1/(π√(ab))")
    window, fair = range(n // 2 - 4**j, n // 2 + 4**j + 1), cases.coin(F(1, 2))
    steps.require(max(law[a] for a in window) <= F(1, n), "so within 4ʲ of n/2 it is at most 1/n")
    inside = sum(comb(n, a) * exact.likelihood(fair, cases.tosses(a, n)) for a in window)
    steps.require(1 - inside <= F(1, 2 ** (j + 2)), "the truth's chance to miss is at most 2⁻ʲ⁻²")
    i = sp.Symbol("j", positive=True)
    risk = i**2 * (1 + 3 * i**2) / 2**i
    steps.equal(
        sp.limit(sp.powsimp(risk.subs(i, i + 1) / risk), i, sp.oo),
        F(1, 2),
        "by the ratio test the chances j²(1 + 3j²) 2⁻ʲ have a finite sum, as Borel–Cantelli needs",
    )


@THM_9.part(
    "any-weights",
    "The impostors lose to the truth at rates that tend to 0, so any fixed wrong chain loses to "
    "some impostor. Hence no choice of the weights alone can save the theorem.",
    proof="proof-any-weights",
    covers="code checks the impostor's rate at every order, and that every biased row loses",
    foil=foil("The rate tends to 0 if traps are left at 2^(−2ᵏ).", leave=lambda k: 2 ** -(2**k)),
)
def any_weights(steps: Steps, leave: Formula = lambda k: 2 ** (-k - 1)) -> None:
    k, q = sp.Symbol("k", integer=True, positive=True), sp.Symbol("q", positive=True)
    row = exact.divergence([F(1, 2)] * 2, [1 - q, q])
    steps.equal(
        sp.exp(-2 * row),
        1 - (1 - 2 * q) ** 2,
        "a row q loses −½ ln(1 − (1 − 2q)²) to a fair coin, which is positive unless q = ½",
    )
    rate = row.subs(q, leave(k)) / 2**k
    limit = sp.limit(sp.expand_log(rate), k, sp.oo)
    steps.equal(limit, 0, "one row in 2ᵏ is biased, so θₖ loses 2⁻ᵏ of that, which tends to 0")
    for order in (1, 2, 3):
        loss = cases.loss(exact.embed(FAIR, order), exact_impostor(order))
        steps.equal(rate.subs(k, order), loss, f"the library's θ{order} loses that, {loss:.4f}")


@THM_9.part(
    "domination",
    "Radner's proof needs each order's evidence to be at most the weighted mean over the orders. "
    "An order of weight β can have nearly 1/β times that.",
    evidence="exact",
    covers="a fair coin and one impostor, on runs of zeros",
    foil=foil(
        "No order has more than the mean evidence, as the proof says.", ceiling=lambda beta: 1
    ),
)
def domination(steps: Steps, ceiling: Callable[[F], F] = lambda beta: 1 / beta) -> None:
    atoms = [cases.coin(F(1, 2)), exact_impostor(1)]
    beta = [F(9, 10), F(1, 10)]
    steps.note("Order 0 holds the truth, and order 1 an impostor with the weight β₁ = 1/10.")
    for T in (2, 10, 40):
        f = exact.posterior(atoms, beta, (0,) * T)[1] / beta[1]
        steps.at_most(f, ceiling(beta[1]), f"after {T} zeros it has {float(f):.5f} times the mean")
    steps.less(F(999, 1000) / beta[1], f, "that is within a thousandth of 1/β₁")
