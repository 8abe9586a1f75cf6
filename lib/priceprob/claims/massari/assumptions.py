"""Massari's assumptions A0–A5: the steps that check each of them, and ways to break each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice, pairwise
from typing import Any

import sympy as sp

from priceprob.claims import Steps
from priceprob.claims.massari.economies import A, C, Utility, spell
from priceprob.claims.massari.unknown import BETA
from priceprob.market import exact
from priceprob.market.beliefs import IID, Belief, Path
from priceprob.market.exact import Number, Numbers

APART = sp.Rational(1, 20)


@dataclass(frozen=True)
class Polyline:
    """The function whose graph joins these `corners`, taken in this order, by straight lines."""

    corners: Sequence[tuple[Number, Number]]

    def __call__(self, c: Number) -> Number:
        (x, y), (right, top) = next(edge for edge in pairwise(self.corners) if c <= edge[1][0])
        return y + (c - x) * (top - y) / (right - x)


@dataclass(frozen=True)
class Economy:
    """Traders on two states. Each utility is given by f = 1/u′, and the truth is by default p¹.

    `histories` has one history of each kind, so that they show every forecast that is ever made.
    """

    beliefs: Any  # a list, unless A0 is broken
    utilities: Sequence[Utility]
    shares: Numbers
    histories: Sequence[Path] = ((),)
    discounts: Iterable[Number] = (BETA,)
    truth: Belief | None = None

    @property
    def gammas(self) -> list[Number]:
        """Each trader's relative risk aversion at the share c, which is c·f′(c)/f(c)."""
        return [sp.cancel(sp.powsimp(C * f(C).diff(C) / f(C))) for f in self.utilities]

    def meets_a0_to_a4(self, steps: Steps) -> None:
        with steps.hypothesis("A0"):
            traders = len(list(islice(self.beliefs, len(self.shares) + 1)))
            steps.equal(traders, len(self.shares), "the traders are finitely many")
        with steps.hypothesis("A1"):
            steps.equal([f(sp.S.Zero) for f in self.utilities], 0, "each 1/u′ is 0 at 0")
            rises = [rise for f in self.utilities for rise in _rises(f)]
            steps.less(0, rises, "and rises, so u is concave and increasing, with u′(0) = ∞")
        with steps.hypothesis("A2"):
            laws = [self.truth or self.beliefs[0], *self.beliefs]
            rows = dict.fromkeys(tuple(p(h)) for p in laws for h in self.histories)
            steps.less(0, [p for row in rows for p in row], "no belief, nor the truth, has a zero")
            steps.equal([sum(row) for row in rows], 1, "and every forecast sums to 1")
        with steps.hypothesis("A3"):
            steps.less(0, list(self.shares), "the opening shares are positive")
            steps.equal(sum(self.shares), 1, "and sum to 1")
        with steps.hypothesis("A4"):
            steps.equal(list(self.discounts), BETA, "all traders discount by the same β")

    def meets_a0_to_a5(self, steps: Steps, event: Path = (A,)) -> None:
        """Two beliefs are orthogonal if, from every history, they differ about the same `event`."""
        self.meets_a0_to_a4(steps)
        with steps.hypothesis("A5"):
            first, second, *_ = self.beliefs
            gaps = [_chance(first, h, event) - _chance(second, h, event) for h in self.histories]
            text = f"two beliefs always differ by over {APART} on whether {spell(event)} comes next"
            steps.less(APART**2, [gap**2 for gap in gaps], f"{text}, so they are orthogonal")

    def meets_crra(self, steps: Steps) -> list[Number]:
        """Each trader's γ, once it is shown not to depend on c."""
        with steps.hypothesis("CRRA"):
            slopes = [gamma.diff(C) for gamma in self.gammas]
            steps.equal(slopes, 0, f"the risk aversions are constant: {self.gammas}")
        return self.gammas

    def breaking(self, **others: dict[str, Any]) -> dict[str, dict[str, Any]]:
        """For each of A0–A5, and of the `others`, the economy with the changes that break it."""
        traders = len(self.shares)
        changes: dict[str, dict[str, Any]] = {
            "A0": {"beliefs": cycle(self.beliefs)},
            "A1": {"utilities": [lambda c: c * (1 - c), *self.utilities[1:]]},
            "A2": {"truth": IID([1, 0])},
            "A3": {"shares": [1] * traders},
            "A4": {"discounts": [BETA] + [BETA / 2] * (traders - 1)},
            "A5": {"beliefs": [self.beliefs[0]] * traders},
            **others,
        }
        return {name: {"economy": replace(self, **change)} for name, change in changes.items()}


def _chance(belief: Belief, history: Path, rest: Path) -> Number:
    return exact.likelihood(lambda later: belief((*history, *later)), rest)


def _rises(f: Utility) -> list[Number]:
    """The quantities that are all positive if f rises."""
    if isinstance(f, Polyline):
        return [gap for (x, y), (right, top) in pairwise(f.corners) for gap in (right - x, top - y)]
    return [f(C).diff(C)]
