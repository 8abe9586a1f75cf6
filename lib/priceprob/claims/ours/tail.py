"""The mixture over all orders is a finite sum."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction as F
from math import prod

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.radner import cases
from priceprob.markov import OrderPrior, exact, order_posterior
from priceprob.markov.exact import Number, Rows, Word

TAIL = Claim(
    "ours.tail",
    "All orders in a finite sum",
    "Let each chain draw its first symbols uniformly, and let L be the length of the longest word "
    "that occurs twice in the data with a symbol after it. Every order above L has the same "
    "Dirichlet evidence, which for one sequence of T symbols on m letters is m⁻ᵀ. So the mixture "
    "over all orders needs no cut-off.",
)

SEVERAL: list[Word] = [(0, 1, 2, 0, 1, 1), (0, 1, 2, 2), (0, 1, 0), (2,)]


def longest_repeat(sequences: Sequence[Word]) -> int:
    """The length of the longest word that is followed by a symbol in two places."""
    contexts = Counter(x[i:t] for x in sequences for t in range(len(x)) for i in range(t + 1))
    return max(len(h) for h, times in contexts.items() if times > 1)


@TAIL.part(
    "constant",
    "The evidence is the same at every order above L.",
    proof="proof-tail",
    covers="code checks every binary sequence of 2 to 6 symbols, and four sequences on 3 letters",
    foil=foil("The evidence is the same from order L itself.", above=0),
)
def constant(steps: Steps, above: int = 1) -> None:
    steps.note("Above L no full context is seen twice, and a symbol in a new context costs 1/m.")
    for T in range(2, 7):
        values = {
            exact.evidence([x], 2, k)
            for x in exact.words(2, T)
            for k in range(longest_repeat([x]) + above, T + 1)
        }
        steps.equal(sorted(values), F(1, 2**T), f"T = {T}: it is 1/{2**T} at each of those orders")
    L = longest_repeat(SEVERAL)
    first, *later = (exact.evidence(SEVERAL, 3, k) for k in range(L + above, 9))
    steps.equal(later, first, f"four sequences with shared openings and L = {L} have {first}")


@TAIL.part(
    "start",
    "The uniform start is needed. With the stationary start, order 1 gives the data 00, for which "
    "L = 0, more than ¼.",
    evidence="symbolic",
    covers="order 1 on two letters, with every symmetric Dirichlet prior",
    foil=foil("With the uniform start too, order 1 gives 00 more than ¼.", start=lambda Q: F(1, 2)),
)
def stationary_start(
    steps: Steps, start: Callable[[Rows], Number] = lambda Q: exact.stationary(Q)[0,]
) -> None:
    u, v = sp.symbols("u v", positive=True)
    steps.note("The chain leaves 0 with probability u, and 1 with probability v.")
    steps.note("The prior is unchanged if we swap u with v, or either with its complement.")
    alike = [(a, b) for a in (u, 1 - u) for b in (v, 1 - v)]
    alike += [(b, a) for a, b in alike]
    mean = sum(start(cases.matrix(a, 1 - b)) * (1 - a) for a, b in alike) / 8
    halves = dict.fromkeys((u, v), (0, F(1, 2)))
    steps.less(F(1, 4), mean, "if u and v are below ½, those eight chains average above ¼", halves)


@TAIL.part(
    "posterior",
    "The library's posterior over all orders is the plain definition's, with the orders above L "
    "counted as one.",
    evidence="numerical",
    covers="two data sets and two concentrations, with αₖ = 1/((k + 1)(k + 2))",
    foil=foil("The orders above L + 1 can be dropped.", tail=lambda n: F(1, (n + 1) * (n + 2))),
)
def posterior(steps: Steps, tail: Callable[[int], F] = lambda n: F(1, n + 1)) -> None:
    one: list[Word] = [(0, 0, 1) * 4 + (1, 0)]
    for sequences, m in [(one, 2), (SEVERAL, 3)]:
        L = longest_repeat(sequences)
        alpha = [*(F(1, (k + 1) * (k + 2)) for k in range(L + 1)), tail(L + 1)]
        for a in (F(1, 2), F(2)):
            plain = np.array(exact.order_posterior(sequences, m, alpha, a), float)
            data, prior = [list(x) for x in sequences], OrderPrior.telescoping()
            fast = order_posterior(data, concentration=float(a), order_prior=prior)
            steps.close(
                [*map(fast.probability, range(L + 1)), fast.probability_above(L)],
                plain,
                f"{m} letters, Dirichlet({a}): they agree, and the orders above {L} have "
                f"{plain[-1]:.4f}",
            )


@TAIL.part(
    "integral",
    "The evidence, a product of forecasts, is the likelihood integrated over the Dirichlet prior.",
    evidence="symbolic",
    covers="every concentration, order 1, every binary path of 4 symbols, with a uniform start",
    foil=foil("The evidence is the likelihood at the prior's mean.", moment=lambda a, n: a**n),
)
def integral(steps: Steps, moment: Callable[..., sp.Expr] = sp.rf) -> None:
    a = sp.Symbol("a", positive=True)
    steps.note("A Dirichlet row has E Π q[j]^N[j] = Π (a)_N[j] / (ma)_N, in rising factorials.")
    paths, integrals = exact.words(2, 4), []
    for x in paths:
        N = exact.counts(x, 1)
        top = prod(moment(a, n) for n in N.values())
        integrals.append(top / prod(moment(2 * a, N[h, 0] + N[h, 1]) for h in [(0,), (1,)]) / 2)
    text = f"the two agree on all 16 paths; on 1111 both are {sp.factor(integrals[-1])}"
    steps.equal([exact.evidence([x], 2, 1, a) for x in paths], integrals, text)
