"""How much of a random chain's stationary law a few contexts can hold.

A context is a vertex, and a word one letter longer is an edge from `e[:-1]` to `e[1:]`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction as F
from itertools import combinations

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.markov import exact
from priceprob.markov.exact import Word
from priceprob.markov.stationary import stationary_laws

REVERSAL = Claim(
    "ours.reversal",
    "A lemma on stationary laws",
    "Let a chain of order k on m letters have independent Dirichlet rows, with weights of ½ or "
    "more that balance at each context, and row sums up to A. Let k rolls of a die, started from "
    "the law ν, use no edge more than u times on average. Then Π s[h]^ν[h] ≤ 2λA·m⁻ᵏ, but for a "
    "chance of exp(2/u²)·λ^(−1/(8u)).",
)

NO_TRAPS = Claim(
    "ours.no-traps",
    "Random chains have no traps",
    "If no context of order k has been used more than twice, then, but for an exponentially small "
    "chance, a chain from the Dirichlet posterior gives no context a stationary probability above "
    "m^(−0.9k). So over any stretch of moderate length it behaves like a fair die.",
    depends=("ours.reversal",),
)

DATA: Word = (0, 0, 1, 0, 1, 1, 1, 1)
"""A short sequence that opens with the context 00 and ends with 11."""


def uses(starts: Sequence[Word], m: int, rolls: int) -> dict[Word, F]:
    """The mean number of times that a die's rolls use each edge, from one of `starts` at random."""
    k, mean = len(starts[0]), defaultdict[Word, F](F)
    for start in starts:
        for i in range(1, rolls + 1):
            for letters in exact.words(m, i):
                mean[(start + letters)[-k - 1 :]] += F(1, len(starts) * m**i)
    return mean


def posterior_weights(x: Word, k: int) -> dict[Word, F]:
    """Each edge's count in the binary sequence x, plus ½."""
    N = exact.counts(x, k)
    return {e: N[e[:-1], e[-1]] + F(1, 2) for e in exact.words(2, k + 1)}


def is_generic(h: Word, depth: int) -> bool:
    """Whether what is left of h after `depth` more letters has no period of `depth` or less."""
    rest = h[depth:]
    return all(rest[period:] != rest[:-period] for period in range(1, depth + 1))


@REVERSAL.part(
    "bound",
    "Along k rolls of a die, the logarithms of the forward and backward steps telescope to the "
    "stationary law, and no edge counts for much.",
    proof="proof-reversal",
    covers="code checks the telescoping on 2 and 3 letters, and every constant",
    foil=foil("One roll fewer is enough to reach a uniform context.", short=1),
)
def bound(steps: Steps, short: int = 0) -> None:
    starts: Sequence[Word]
    for m, starts in ((2, [(0, 0, 0, 0)]), (2, [(0, 1, 0), (1, 1, 0)]), (3, [(2, 2)])):
        k = len(starts[0])
        f = {h: sp.Symbol("f" + "".join(map(str, h))) for h in exact.words(m, k)}
        u = uses(starts, m, k - short)
        steps.equal(
            sum(mean * (f[e[:-1]] - f[e[1:]]) for e, mean in u.items()),
            sum(f[h] for h in starts) / len(starts) - sum(f.values()) / m**k,
            f"m = {m}, k = {k}: Σ u[e](f(tail) − f(head)) = Σ ν f − the average of f, for every f",
        )
        squares = sum(mean**2 for mean in u.values())
        steps.require(max(u.values()) < 1 and squares <= 3, f"each u[e] < 1; Σ u[e]² = {squares}")
    n = sp.Symbol("n", integer=True, positive=True)
    total = sp.summation((2 * n - 1) / 2**n, (n, 1, sp.oo))
    steps.equal(total, 3, "in general Σ u[e]² is at most Σ (2n − 1)/2ⁿ = 3")
    steps.less(-sp.digamma(1), sp.log(2), "−ψ(1) < ln 2")
    steps.less(sp.trigamma(sp.Rational(1, 4)), 18, "ψ′(¼) < 18")
    steps.less(9 * total / 4**2, 2, "so with v = u[e]/(4u), the exponent 9 Σ v² is below 2/u²")


@REVERSAL.part(
    "balancing",
    "A posterior's weights balance once a path leads from the data's last context to their first.",
    evidence="exact",
    covers="every binary sequence of 3 to 7 symbols, at order 2",
    foil=foil("A posterior's weights balance as they are.", closed=False),
)
def balancing(steps: Steps, closed: bool = True) -> None:
    for T in range(3, 8):
        excess = []
        for x in exact.words(2, T):
            A = posterior_weights(x + x[:2] if closed else x, 2)
            excess += [sum(A[*h, j] - A[j, *h] for j in (0, 1)) for h in exact.words(2, 2)]
        steps.equal(excess, 0, f"T = {T}: the weight into each context is the weight out")


@REVERSAL.part(
    "reversed",
    "When the weights balance, the reversed chain has Dirichlet rows with the same weights. This "
    "is Sabot's theorem, which the proof cites.",
    evidence="simulated",
    covers="two moments of each entry at order 2, in 40,000 chains; by Hoeffding's inequality a "
    "run fails by chance less than once in a million",
    foil=foil("The reversed rows are Dirichlet even if the weights do not balance.", x=DATA),
)
def reversed_rows(steps: Steps, x: Word = (*DATA, 0, 0)) -> None:
    A = np.array(list(posterior_weights(x, 2).values()), float).reshape(4, 2)
    gammas = steps.rng.gamma(A, size=(40_000, 4, 2))
    Q = gammas / gammas.sum(axis=2, keepdims=True)
    flow = (stationary_laws(Q)[:, :, None] * Q).reshape(-1, 2, 4)  # by oldest letter, and head
    backward, into = flow / flow.sum(axis=1, keepdims=True), A.reshape(2, 4)
    mean = into / into.sum(axis=0)
    square = mean * (into + 1) / (into.sum(axis=0) + 1)
    steps.close(backward.mean(axis=0), mean, "each entry has the Dirichlet mean", within=0.015)
    steps.close((backward**2).mean(axis=0), square, "and the mean square", within=0.015)


@NO_TRAPS.part(
    "no-traps",
    "Nearly every context heads a tree, a fan in that tree spreads the die's rolls thinly, and the "
    "chances that are left can be summed over all contexts.",
    proof="proof-no-traps",
    covers="code checks the trees of depth 3 at order 9, one fan of four, and every exponent",
    foil=foil("Every context heads a tree.", generic=lambda h, depth: True),
)
def no_traps(steps: Steps, generic: Callable[[Word, int], bool] = is_generic) -> None:
    contexts, strings = exact.words(2, 9), [w for n in range(4) for w in exact.words(2, n)]
    heads = [h for h in contexts if generic(h, 3)]
    fewest = min(len({(h + w)[-9:] for w in strings}) for h in heads)
    steps.equal(fewest, len(strings), f"all {len(heads)} generic contexts of 9 letters head a tree")
    steps.require(
        all(generic((*h, 0, 0, 0, 1)[-9:], 3) for h in contexts),
        "three zeros and a one make any context generic",
    )
    h = (0,) * 29 + (1,)
    fan = [(h + (0,) * depth + (1,))[-30:] for depth in range(4)]
    most = max(uses(fan, 2, 4).values())
    steps.require(
        generic(h, 12) and most + F(1, 2**4) <= F(2, 4),
        f"from a fan of M = 4, the first M rolls use an edge {most} times, so u ≤ 2/M",
    )
    steps.note("The rest are exponents of mᵏ, with x = m^(−k/50), y = m^(−Rk) and u = 2/M.")
    R, x = sp.Symbol("R", positive=True), -sp.Rational(1, 50)
    M = 800 * (R + 2)
    steps.less(1 + x * M / 2, 0, "over all contexts, the chance of M weak side branches vanishes")
    steps.at_most(1 + x * M / 16 + R, -1, "so does the posterior chance of a heavy fan")
    steps.less(-1 - 3 * x, -F(9, 10), "and then every context has less than m^(−0.9k)")


@NO_TRAPS.part(
    "like-a-die",
    "From a uniform start, a chain from the prior is a die until a context repeats. Two dates "
    "share their context with probability m⁻ᵏ, even if they overlap.",
    evidence="exact",
    covers="order 3, and every binary path of 8 symbols",
    foil=foil("A chain from the prior is a die on every path.", repeats=8),
)
def like_a_die(steps: Steps, repeats: int = 1) -> None:
    k, n = 3, 8
    paths = exact.words(2, n)
    contexts = {x: [x[t - k : t] for t in range(k, n)] for x in paths}
    fresh = [x for x in paths if max(Counter(contexts[x]).values()) <= repeats]
    chances = [exact.evidence([x], 2, k) for x in fresh]
    steps.equal(chances, F(1, 2**n), f"each of the {len(fresh)} paths with no repeat has 2⁻⁸")
    shared = [
        F(sum(contexts[x][i] == contexts[x][j] for x in paths), len(paths))
        for i, j in combinations(range(n - k), 2)
    ]
    steps.equal(shared, F(1, 2**k), "under the die, any two dates share a context once in 8")
