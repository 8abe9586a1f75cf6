"""Decide an identity or an inequality: prove it, or confirm a counterexample, or give up."""

from collections.abc import Iterable
from contextlib import suppress

import sympy as sp

from priceprob.claims import algebra
from priceprob.claims.expressions import (
    SERIES,
    SIGNS,
    Counterexample,
    Ranges,
    Undecided,
    conditions,
    in_order,
    written_out,
)
from priceprob.claims.points import NoValue, Point, brief, points
from priceprob.claims.prover import Prover

FEW, MANY = 7, 150
"""How many points are tried before a proof is sought, and after none is found."""


class Comparison:
    """The claim that left =, ≠, ≤ or < right. `has_value` once both sides have one at some point.

    >>> x = sp.Symbol("x", positive=True)
    >>> Comparison(x**2, "<", x, {x: (0, 1)}).decide()
    >>> Comparison(x**2, "<", x, {}).decide()  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    priceprob.claims.expressions.Counterexample: at x = 2 the left side is 4 ...
    """

    def __init__(self, left: sp.Expr, relation: str, right: sp.Expr, where: Ranges) -> None:
        self.left, self.relation, self.right = written_out(left), relation, written_out(right)
        self.gap, self.ranges = self.right - self.left, in_order(where, left, right)
        self.prover, self.has_value = Prover(), False

    def decide(self) -> None:
        """Return if the claim is proved. Or else raise `Counterexample` or `Undecided`."""
        constants = self.left.is_number and self.right.is_number
        first = list(points(self.ranges, 1 if constants else FEW))
        self._search(first)
        if not self.has_value:
            self._search(points(self.ranges, MANY))
        if not self.has_value:
            raise Undecided("no values were found in the ranges at which both sides are real")
        obstacle = self._one_sided(first) if self.relation == "=" else self._undefined()
        if not obstacle and self._is_proved():
            return
        for values in self.prover.suggestions:
            self._search(points(self.ranges, 1, values))
        self._search(points(self.ranges, MANY))
        raise Undecided(obstacle or "no proof was found, and no values that break it")

    def _is_proved(self) -> bool:
        gap, ranges, proves = self.gap, self.ranges, self.prover.proves
        if gap.is_number and algebra.signs(gap) <= SIGNS[self.relation]:
            return True
        if self.relation != "=":
            return proves(gap, ranges, strictly=self.relation != "≤")
        if algebra.cancels(gap):
            return True
        self._search(points(ranges, 4 * FEW))  # a fault in sympy's simplify may show here
        return algebra.simplifies(algebra.unbounded(gap, ranges)) or (
            not self._undefined() and all(proves(side, ranges, False, 0) for side in (gap, -gap))
        )

    def _undefined(self) -> str:
        """Why an end of a range, or a side, may lack a value somewhere; or "" if none does."""
        earlier: dict[sp.Expr, tuple[sp.Expr, sp.Expr]] = {}
        for x, ends in self.ranges.items():
            finite = sp.Tuple(*(end for end in ends if end not in (sp.oo, -sp.oo)))
            if obstacle := self.prover.obstacle(conditions(finite), earlier):
                return obstacle
            earlier[x] = ends
        return self.prover.obstacle(conditions(sp.Tuple(self.left, self.right)), self.ranges)

    def _one_sided(self, candidates: Iterable[Point]) -> str:
        """At which of these points just one side lacks a value; or "" if at none."""
        for point in candidates:
            left, right = (point.has_value(side) is False for side in (self.left, self.right))
            if left != right:
                lacking = "left" if left else "right"
                return f"{_place(point)}the {lacking} side has no value. Give `where`"
        return ""

    def _search(self, candidates: Iterable[Point]) -> None:
        """Raise `Counterexample` at the first of these points that is sure to break the claim."""
        for point in candidates:
            with suppress(NoValue):
                sides = point(self.left), point(self.right)
                self.has_value = True
                if (sign := self._sign(point)) not in SIGNS[self.relation]:
                    left, right = map(brief, sides)
                    shown = f"the left side is {left} and the right side is {right}"
                    if sign == 0:
                        shown = f"the two are equal, at {left}"
                    elif left == right:
                        shown += f", but right − left is {brief(point(self.gap))}"
                    raise Counterexample(_place(point) + shown)

    def _sign(self, point: Point) -> int:
        """The sign of right − left. Intervals cannot show a tie, which breaks <; algebra can."""
        try:
            return point.sign(self.gap)
        except NoValue:
            tie = 0 not in SIGNS[self.relation] and not self.gap.has(*SERIES)
            if tie and algebra.simplifies(self.gap.xreplace(sp.sympify(point.unknowns))):
                return 0
            raise


def _place(point: Point) -> str:
    values = ", ".join(f"{x} = {point.unknowns[x]}" for x in sorted(point.unknowns, key=str))
    return f"at {values} " if values else ""
