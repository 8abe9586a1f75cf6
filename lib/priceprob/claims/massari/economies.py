"""What the checks build their economies from.

A utility u enters only through f = 1/u′, so f(c) = c is log utility and f(c) = c^γ is CRRA.
"""

from collections.abc import Callable, Sequence

import sympy as sp

from priceprob.market import exact
from priceprob.market.beliefs import Belief, Path
from priceprob.market.exact import Measure, Number, Numbers

Utility = Callable[[Number], Number]

A, B = 0, 1
HALF, THIRD = sp.Rational(1, 2), sp.Rational(1, 3)
C = sp.Symbol("c", positive=True)


def spell(path: Path) -> str:
    """A path in the paper's letters.

    >>> spell((A, A, B))
    'aab'
    """
    return "".join("abc"[state] for state in path)


def positives(name: str, count: int) -> list[Number]:
    """Positive symbols: name1, name2 and so on."""
    return list(sp.symbols(f"{name}1:{count + 1}", positive=True))


def crra(gamma: Number) -> Utility:
    """1/u′ = c^γ, for constant relative risk aversion."""
    return lambda c: c ** sp.sympify(gamma)


def cubic(c: Number) -> Number:
    """1/u′ for a utility that is not log, but has f(c) + f(1 − c) = 1 as log has."""
    return 2 * c - 3 * c**2 + 2 * c**3


def marginals(utilities: Sequence[Utility]) -> list[Utility]:
    """Each trader's u′ = 1/f, which is infinite at 0 by A1."""
    return [lambda c, f=f: sp.oo if c == 0 else 1 / f(c) for f in utilities]  # type: ignore[misc]


def one_period(prices: Numbers) -> Measure:
    """The price function that has these `prices` for the states of date 1."""
    return lambda path: prices[path[0]] if path else 1


def prices_after(
    likelihoods: Numbers, beliefs: Sequence[Belief], prior: Numbers, gamma: Number, beta: Number = 1
) -> Measure:
    """The prices (11) of what may follow a history that has these `likelihoods`."""

    def q(rest: Path) -> Number:
        later = [x * exact.likelihood(p, rest) for x, p in zip(likelihoods, beliefs, strict=True)]
        return exact.price(later, prior, gamma, beta, len(rest))

    return q


def coin(odds: Number) -> list[Number]:
    """The probabilities of a and b, when a has these `odds`."""
    return [odds / (1 + odds), 1 / (1 + odds)]


def opposite_odds(odds: Callable[[int], Number]) -> list[Belief]:
    """Two beliefs. At date t one puts `odds(t)` on a, and the other the same odds on b."""
    return [
        lambda history: coin(odds(len(history) + 1)),
        lambda history: coin(odds(len(history) + 1))[::-1],
    ]


def soaring_odds(t: Number) -> Number:
    """2^(3^t): odds that grow so fast that each date outweighs all the dates before it."""
    return sp.Integer(2) ** 3**t
