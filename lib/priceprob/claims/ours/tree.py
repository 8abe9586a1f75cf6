"""The mixture over all context trees, of any depth, is a finite recursion."""

from collections.abc import Callable, Iterator
from fractions import Fraction as F
from itertools import product
from math import log, prod

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.markov import context_tree, exact
from priceprob.markov.exact import Number, Word

TREE = Claim(
    "ours.tree",
    "All trees in a finite recursion",
    "Under the prior on context trees, with no greatest depth, the evidence of T symbols is a "
    "recursion over fewer than T contexts: those whose symbols do not all have the same next "
    "older letter. A stretch of L contexts with the same symbols, and so the same evidence Z, "
    "has the weight (1 − s)Z + sP, where s = (1 − β)^L and P is the product of the weights below.",
)

TERNARY: list[Word] = [(0, 1, 2) * 4, (2, 2, 0, 1, 2, 2, 0, 1, 2, 0), (1,) * 6]


def leaf_chance(m: int) -> F:
    """β, the prior chance that a context is not split."""
    return 1 - F(1, 2 ** (m - 1))


def closed_form(x: Word, m: int, extra: int = 0) -> tuple[Number, int]:
    """The evidence of all trees, and how many stretches it took. Each is `extra` too long."""
    stretches = 0

    def weight(dates: list[int], length: int) -> Number:
        nonlocal stretches
        Z = exact.evidence([[x[t] for t in dates]], m, 0)
        if len(dates) < 2:
            return Z
        stretches, last = stretches + 1, length
        while min(dates) > last and len({x[t - last - 1] for t in dates}) == 1:
            last += 1
        older = [[t for t in dates if t > last and x[t - last - 1] == i] for i in range(m)]
        below = prod(weight(group, last + 1) for group in older) * F(1, m) ** (last in dates)
        s = (1 - leaf_chance(m)) ** (last - length + 1 + extra)
        return (1 - s) * Z + s * below

    return weight(list(range(len(x))), 0), stretches


@TREE.part(
    "closed",
    "The finite recursion gives the evidence of all trees, in fewer than T stretches.",
    proof="proof-tree",
    covers="code checks every binary sequence of 2 to 6 symbols, and three on 3 or 4 letters",
    foil=foil("The chance of passing a stretch is (1 − β)^(L − 1).", extra=-1),
)
def closed(steps: Steps, extra: int = 0) -> None:
    steps.note("A cut-off at depth T changes nothing: no symbol has a context that long.")
    cases = [(2, exact.words(2, T), f"all sequences of {T} bits") for T in range(2, 7)]
    cases += [(m, TERNARY, f"three sequences on {m} letters") for m in (3, 4)]
    for m, sequences, name in cases:
        weights, stretches = zip(*(closed_form(x, m, extra) for x in sequences), strict=True)
        plain = [exact.tree_evidence([x], m, len(x)) for x in sequences]
        steps.equal(weights, plain, f"{name}: it equals the plain recursion")
        steps.less(stretches, [*map(len, sequences)], f"in {max(stretches)} stretches at most")


@TREE.part(
    "stretch",
    "A stretch of L contexts has the weight (1 − s)Z + sP, with s = (1 − β)^L.",
    evidence="symbolic",
    covers="every L, by induction, and every β, Z and P",
    foil=foil("A stretch has the weight (1 − s)Z + sP with s = β^L.", passing=lambda beta: beta),
)
def stretch(steps: Steps, passing: Callable[[sp.Expr], sp.Expr] = lambda beta: 1 - beta) -> None:
    beta, Z, P, s = sp.symbols("beta Z P s", positive=True)

    def weight(s: sp.Expr) -> sp.Expr:
        return (1 - s) * Z + s * P

    steps.equal(weight(passing(beta)), beta * Z + (1 - beta) * P, "at L = 1 it is the recursion")
    longer = beta * Z + (1 - beta) * weight(s)
    steps.equal(weight(passing(beta) * s), longer, "one more context on top multiplies s by 1 − β")


def trees(m: int, depth: int, h: Word = ()) -> Iterator[tuple[F, list[Word]]]:
    """The prior and the leaves of each tree below h that stops by `depth`."""
    if len(h) == depth:
        yield F(1), [h]
        return
    yield leaf_chance(m), [h]
    for parts in product(*(list(trees(m, depth, (i, *h))) for i in range(m))):
        prior = (1 - leaf_chance(m)) * prod(chance for chance, _ in parts)
        yield prior, [leaf for _, leaves in parts for leaf in leaves]


@TREE.part(
    "mixture",
    "The plain recursion is the sum, over all trees, of the prior times the evidence.",
    evidence="exact",
    covers="the 26 binary trees of depth 3 or less, on every sequence of 5 symbols",
    foil=foil("A symbol whose past is too short to reach a leaf can be left out.", short=F(1)),
)
def mixture(steps: Steps, short: F = F(1, 2)) -> None:
    def evidence(leaves: list[Word], x: Word) -> Number:
        cells = [[x[t] for t in range(len(h), len(x)) if x[t - len(h) : t] == h] for h in leaves]
        unplaced = len(x) - sum(map(len, cells))
        return short**unplaced * prod(exact.evidence([cell], 2, 0) for cell in cells)

    every = list(trees(2, 3))
    steps.equal(sum(prior for prior, _ in every), 1, f"the priors of {len(every)} trees sum to 1")
    paths = exact.words(2, 5)
    sums = [sum(prior * evidence(leaves, x) for prior, leaves in every) for x in paths]
    steps.equal(sums, [exact.tree_evidence([x], 2, 3) for x in paths], "the two agree on all 32")
    steps.equal(sum(sums), 1, "and the evidences of those sequences sum to 1")
    shared = exact.evidence([(0,), (0,)], 2, 0)
    steps.equal(exact.tree_evidence([(0,), (0,)], 2, 3), shared, "two sequences share one opening")


@TREE.part(
    "library",
    "The library's evidence, at any depth, is that of the finite recursion.",
    evidence="numerical",
    covers="three sequences on 3 letters, and one of 100 bits with long repeats",
    foil=foil("Trees of depth 3 or less are enough.", max_depth=3),
)
def library(steps: Steps, max_depth: int | None = None) -> None:
    for m, x in [*((3, x) for x in TERNARY), (2, ((0,) * 6 + (1,) * 4) * 10)]:
        plain, fast = log(closed_form(x, m)[0]), context_tree(x, range(m), max_depth).log_evidence
        steps.close(fast, plain, f"{len(x)} symbols on {m} letters: both give {plain:.6f} nats")
