"""The chains and processes that several checks share, in the forms that `exact` takes."""

from collections.abc import Iterable, Sequence
from fractions import Fraction as F
from functools import partial

import sympy as sp

from priceprob.markov import MarkovChain, exact
from priceprob.markov.exact import Number, Process, Rows, Theta, Word

ROTATION: Rows = {
    (0,): [F(1, 5), F(7, 10), F(1, 10)],
    (1,): [F(1, 10), F(3, 10), F(3, 5)],
    (2,): [F(1, 2), F(1, 10), F(2, 5)],
}
"""A chain on three letters that looks different when it is run backwards."""

STUCK: Theta = ({(0,): [F(1), F(0)], (1,): [F(0), F(1)]}, {(0,): F(1, 2), (1,): F(1, 2)})
"""Zeros for ever or ones for ever, by a fair toss: stationary, but not irreducible."""

DRIFTING: Theta = ({(0,): [F(1, 2), F(1, 2)], (1,): [F(1, 4), F(3, 4)]}, {(0,): F(1), (1,): F(0)})
"""A chain that always opens with a zero, and so is not stationary."""


def coin(p: Number) -> Theta:
    """Independent tosses that give a one with probability p."""
    return {(): [1 - p, p]}, {(): 1}


def matrix(*ones: Number) -> Rows:
    """The matrix on two letters that gives a one with these probabilities, by row."""
    contexts = exact.words(2, len(ones).bit_length() - 1)
    return {h: [1 - p, p] for h, p in zip(contexts, ones, strict=True)}


def binary(*ones: Number) -> Theta:
    """The stationary chain with that `matrix`."""
    return started(matrix(*ones))


def started(Q: Rows) -> Theta:
    """θ = (Q, s), where s is the stationary law of a matrix of fractions."""
    return Q, {h: F(p) for h, p in exact.stationary(Q).items()}


def general_chain(m: int, k: int) -> Theta:
    """A chain whose every entry is a positive symbol of its own."""
    names = {h: "".join(map(str, h)) for h in exact.words(m, k)}
    Q = {h: sp.symbols(f"q{name}_:{m}", positive=True) for h, name in names.items()}
    return Q, {h: sp.Symbol(f"s{name}", positive=True) for h, name in names.items()}


def law(theta: Theta) -> Process:
    """A chain as a process: the probability of each cylinder."""
    return partial(exact.cylinder, theta)


def mixture(first: Theta, second: Theta) -> Process:
    """One of two chains, chosen once for all time by a fair toss."""
    return lambda word: (exact.cylinder(first, word) + exact.cylinder(second, word)) / 2


def moves(Q: Rows) -> sp.Matrix:
    """The square matrix of a chain of order 1 or more, from each context to the next."""
    return sp.Matrix([[Q[h][g[-1]] if g[:-1] == h[1:] else 0 for g in Q] for h in Q])


def has_order(p: Process, m: int, k: int) -> bool:
    """Whether p agrees with its projection on order k, on the words of k + 3 symbols."""
    theta = exact.projection(p, m, k)
    return all(exact.cylinder(theta, w) == p(w) for w in exact.words(m, k + 3))


def loss(truth: Theta, rival: Theta) -> Number:
    """The limit of ln[L(truth) / L(rival)] / T, by equations (18) and (19)."""
    (Q, s), (R, _) = truth, rival
    return sum(s[h] * exact.divergence(Q[h], R[h]) for h in Q)


def least_ratio(chains: Sequence[Theta], truth: Theta, paths: Sequence[Word]) -> Number:
    """The least that any of these chains keeps of the truth's likelihood, on any of these paths."""
    return min(exact.likelihood(c, x) / exact.likelihood(truth, x) for c in chains for x in paths)


def tosses(ones: int, total: int) -> Word:
    """A word of `total` symbols, of which so many are ones and the rest zeros."""
    return (1,) * ones + (0,) * (total - ones)


def possible(theta: Theta, lengths: Iterable[int]) -> list[Word]:
    """The binary words of these lengths to which the chain gives a positive probability."""
    return [x for n in lengths for x in exact.words(2, n) if exact.cylinder(theta, x)]


def to_floats(theta: Theta) -> MarkovChain:
    """An exact chain in the library's numerical form."""
    Q, s = theta
    return MarkovChain([list(row) for row in Q.values()], list(s.values()))


LONE_ONES = binary(F(1, 2), F(0))
"""An irreducible chain with a zero: a one is always followed by a zero."""
