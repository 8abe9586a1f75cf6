"""The parts of an economy as unknowns, so that a step about them holds for every economy."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp

from priceprob.claims.massari.economies import Utility, marginals, positives, spell
from priceprob.market import exact
from priceprob.market.beliefs import Belief, Path
from priceprob.market.exact import Measure, Number

BETA, GAMMA = sp.symbols("β γ", positive=True)
T, INDEX, COUNT = sp.symbols("t i n", integer=True, positive=True)


def distribution(name: str, count: int) -> list[Number]:
    """Symbols that sum to 1."""
    free = positives(name, count - 1)
    return [*free, 1 - sum(free)]


def beliefs(traders: int) -> list[Belief]:
    """Beliefs on two states, with a fresh distribution, in symbols, after each history."""

    def belief(i: int) -> Belief:
        return lambda history: distribution(f"p{i}_{spell(history)}", 2)

    return [belief(i) for i in range(traders)]


def utilities(traders: int) -> list[Utility]:
    """An unknown positive function fⁱ = 1/uⁱ′ for each trader."""
    return [sp.Function(f"f{i}", positive=True) for i in range(traders)]


def shares(traders: int, path: Path) -> list[Number]:
    """Symbols for the consumption shares after `path`."""
    return positives(f"c_{spell(path)}", traders)


def weights(traders: int, path: Path) -> list[Number]:
    """fⁱ(cⁱ) for those utilities and shares. Their sum, F, is the denominator of (6)."""
    return [f(c) for f, c in zip(utilities(traders), shares(traders, path), strict=True)]


def optimal_likelihoods(traders: int, path: Path) -> list[Number]:
    """The likelihoods at which those shares are each trader's best, at the path's `price`."""
    now, opening = weights(traders, path), weights(traders, ())
    return [price(path) / BETA ** len(path) * f / f0 for f, f0 in zip(now, opening, strict=True)]


def price(path: Path) -> Number:
    """An unknown positive price for each path, in units of the good at date 0."""
    return sp.Symbol(f"q_{spell(path)}", positive=True) if path else sp.S.One


def prices(beliefs: Sequence[Belief]) -> Measure:
    """The prices (6), with those utilities, and with `shares` standing for the equilibrium's."""
    n = len(beliefs)

    def q(path: Path) -> Number:
        p, slopes = exact.likelihoods(beliefs, path), marginals(utilities(n))
        return exact.general_price(p, shares(n, ()), shares(n, path), slopes, BETA, len(path))

    return q


def each(name: str) -> Number:
    """A positive number for each trader, or each state, however many there are."""
    return sp.IndexedBase(name, positive=True)[INDEX]


def summed(term: Number) -> Number:
    """The sum of `term` over all n of them, split up, with common factors taken outside."""
    pieces = sp.Add.make_args(sp.expand(term))
    return sum(sp.factor_terms(sp.Sum(piece, (INDEX, 1, COUNT))) for piece in pieces)


def turns_at_one(step: Callable, sides: Sequence[Number], text: str, where: Any = ()) -> None:
    """Take the `step` that puts two `sides` in order if γ > 1, and in the other order if γ < 1."""
    step(*sides, f"for every γ > 1, {text}", dict(where) | {GAMMA: (1, sp.oo)})
    step(*sides[::-1], "for every γ < 1 it is the other way about", dict(where) | {GAMMA: (0, 1)})
