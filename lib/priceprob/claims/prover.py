"""The search for a proof that an expression is positive, by each method in turn."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction

import sympy as sp

from priceprob.claims import algebra
from priceprob.claims.expressions import SERIES, SIGNS, Ranges, Undecided, conditions
from priceprob.claims.points import NoValue, Point, points

EFFORT = 300
"""How many goals one step may try. One on which z3 gives up counts as a fifth of them."""
DEPTH = 4
"""How many times over a goal may give way to others."""
TRIES = 24
"""At how many points a goal must hold, before a proof of it is sought."""
SMOOTH = (sp.Symbol, sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, sp.sin, sp.cos)


class Prover:
    """The proofs of one step. `suggestions` are values from z3 that broke one of its goals."""

    def __init__(self) -> None:
        self.effort = EFFORT
        self.suggestions: list[dict[sp.Expr, Fraction]] = []

    def obstacle(self, needs: Iterable[tuple[sp.Expr, str]], ranges: Ranges) -> str:
        """The first of these `conditions` that cannot be proved, in words, or "" if all can."""
        for e, need in dict.fromkeys(needs):
            free = algebra.unbounded(e, ranges)
            if need == "real":
                if not (free.is_real or Point().has_value(e)):
                    return f"{e} is not known to be real. A symbol needs real=True, or a range"
            elif algebra.signs(free) - SIGNS[need] and not any(
                self.proves(side * e, ranges, need != "≥", DEPTH // 2) for side in SIGNS[need] - {0}
            ):
                return f"a side has a value only if {e} {need} 0, which was not proved"
        return ""

    def proves(self, goal: sp.Expr, ranges: Ranges, strictly: bool, depth: int = DEPTH) -> bool:
        """Whether `goal` is proved to have a value throughout the ranges that is > 0, or ≥ 0."""
        self.effort -= 1
        return (
            self.effort > 0
            and not _breaks(goal, points(ranges, TRIES), strictly)
            and not self.obstacle(conditions(goal), ranges)
            and any(self._attempts(goal, ranges, strictly, depth))
        )

    def _attempts(
        self, goal: sp.Expr, ranges: Ranges, strictly: bool, depth: int
    ) -> Iterator[bool]:
        """Whether each method proves the goal, the cheapest first."""
        yield algebra.by_signs(goal, ranges, strictly)
        if depth and goal.has(*SERIES):
            yield self.proves(algebra.unbounded(goal, ranges).doit(), {}, strictly, depth - 1)
        if depth and goal.has(sp.log):
            for bound in algebra.without_logs(goal, ranges):
                yield self.proves(bound, {}, strictly, 0)
        yield (answer := self._by_z3(goal, ranges, strictly)) is True
        if depth and answer is None:
            for ratio in algebra.log_ratios(goal, ranges):
                yield self.proves(ratio, ranges, strictly, depth - 1)
            yield self._by_slopes(goal, ranges, strictly, depth - 1)

    def _by_z3(self, goal: sp.Expr, ranges: Ranges, strictly: bool) -> bool | None:
        """Whether the goal holds, or None if z3 can neither prove it nor suggest where it fails."""
        from priceprob.claims.solver import Problem  # a page fetches z3 only now

        has_means = any(algebra.power_mean(p.base, p.exp, ranges) for p in goal.atoms(sp.Pow))
        for means in (True, False) if has_means else (False,):
            try:
                if (values := Problem(goal, ranges, strictly, means).solve()) is None:
                    return True
                if _breaks(goal, points(ranges, 1, values), strictly):
                    self.suggestions.append(values)
                    return False
            except Undecided:
                self.effort -= EFFORT // 5
        return None

    def _by_slopes(self, goal: sp.Expr, ranges: Ranges, strictly: bool, depth: int) -> bool:
        """In one symbol the goal falls to some anchor, where it holds, and rises from there."""
        symbols = sorted((x for x in goal.free_symbols if x.is_Symbol), key=sp.default_sort_key)
        for x in symbols:
            smooth = all(isinstance(e, SMOOTH) for e in sp.preorder_traversal(goal) if e.has(x))
            if not smooth or sp.Tuple(*ranges.values()).has(x):
                continue
            low, high, closed = algebra.span(x, ranges)
            others = {y: ends for y, ends in ranges.items() if y != x}
            if closed and not self.proves(goal.subs(x, low), others, strictly, depth):
                continue
            plain = (sp.S.Zero, sp.S.One, sp.S.Half)
            inner = [a for a in plain if not ((a - low) * (high - a)).is_extended_negative]
            anchors = [low, high, *(y for y in symbols if y != x), *inner]
            for anchor in dict.fromkeys(a for a in anchors if not a.is_infinite):
                if self._from_anchor(goal, x, (low, anchor, high), others, strictly, depth):
                    return True
        return False

    def _from_anchor(
        self,
        goal: sp.Expr,
        x: sp.Symbol,
        cuts: tuple[sp.Expr, sp.Expr, sp.Expr],
        ranges: Ranges,
        strictly: bool,
        depth: int,
    ) -> bool:
        """The goal must be continuous at the anchor, and smooth on each side as far as the end."""
        low, anchor, high = cuts
        self.effort -= 1
        if self.effort <= 0:
            return False
        pieces = []
        for side, ends in ((-1, (low, anchor)), (1, (anchor, high))):
            if ends[0] != ends[1]:
                t = sp.Dummy(positive=True) if ends[0].is_nonnegative else sp.Dummy(real=True)
                f = goal.subs(x, t)
                pieces.append((f, t, side * f.diff(t), {**ranges, t: ends}))
        if any(_breaks(slope, points(piece, TRIES), False) for _, _, slope, piece in pieces):
            return False
        r = sp.Dummy(real=True)
        continuous = ((e.subs(r, anchor), need) for e, need in conditions(goal.subs(x, r)))
        if self.obstacle(continuous, ranges):
            return False
        for f, t, _, piece in pieces:
            smooth = ((e, ">" if need == "≥" and e.has(t) else need) for e, need in conditions(f))
            if self.obstacle(smooth, piece):
                return False
        least = goal.subs(x, anchor)
        steep = strictly and len(pieces) == 1 and not self.proves(least, ranges, True, depth)
        return self.proves(least, ranges, strictly and not steep, depth) and all(
            self.proves(slope, piece, steep, depth) for _, _, slope, piece in pieces
        )


def _breaks(goal: sp.Expr, candidates: Iterable[Point], strictly: bool) -> bool:
    """Whether one of these points shows that there is no use in seeking a proof."""
    for point in candidates:
        with suppress(NoValue):
            if point.sign(goal) < strictly:
                return True
    return False
