"""The record that a check writes as it goes, and the assertions that can stop it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NoReturn

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from priceprob.claims.comparison import Comparison
from priceprob.claims.expressions import UNKNOWNS, Ranges, Refuted, Undecided, exactly
from priceprob.claims.model import Verdict, worst
from priceprob.errors import InputError


class Steps:
    """A derivation, a line for each step. `rng` is the only source of chance that a check has.

    `verdict` is what the steps so far show, and `hypotheses` names those that they have met.
    `held` has the text of each step that held, and `evidence` their kinds, which is "unseen" for
    `require`. `failed` has the text of the step that did not, and the reason if one is known.
    """

    def __init__(self, seed: int) -> None:
        self.lines: list[str] = []
        self.rng = np.random.default_rng(seed)
        self.verdict: Verdict = "holds"
        self.hypotheses: set[str] = set()
        self.heading = ""
        self.held: list[str] = []
        self.evidence: set[str] = set()
        self.failed: tuple[str, ...] = ()

    def note(self, text: str) -> None:
        """Say something that is not itself checked: a set-up, or a step argued in words."""
        self.lines.append(f"  {text}")

    def require(self, holds: Any, text: str) -> None:
        """Assert `text`, which is true if `holds` is. None, sympy's "unknown", is undecided."""
        if holds is None:
            self._stop(Undecided(), text, "Not decided: its condition is None")
        if not (isinstance(holds, bool | np.bool_) or holds is sp.true or holds is sp.false):
            raise InputError(
                f"require takes True or False, but it was given a {type(holds).__name__}. "
                "Use all(…) for many conditions, and equal, at_most or less for symbols"
            )
        if not holds:
            self._stop(Refuted(), text)
        self._hold(text, "unseen")

    def equal(self, ours: Any, claimed: Any, text: str, where: Ranges | None = None) -> None:
        """Assert an identity between two exact expressions, or two lists of them."""
        self._compare(ours, "=", claimed, text, where)

    def at_most(self, low: Any, high: Any, text: str, where: Ranges | None = None) -> None:
        """Assert low ≤ high, for all values that the symbols' assumptions and `where` allow.

        `where={c: (0, 1)}` keeps c in that open interval. Either side may be a list.
        """
        self._compare(low, "≤", high, text, where)

    def less(self, low: Any, high: Any, text: str, where: Ranges | None = None) -> None:
        """Assert low < high, as `at_most` does low ≤ high."""
        self._compare(low, "<", high, text, where)

    def close(self, ours: ArrayLike, claimed: ArrayLike, text: str, within: float = 1e-9) -> None:
        """Assert that two numbers, or arrays, differ by `within` at most."""
        gaps = np.abs(np.subtract(ours, claimed))
        if np.size(gaps) == 0:
            raise InputError("there is nothing to compare in an empty array")
        if not np.all(gaps <= within):
            self._stop(Refuted(), text, f"It is off by {float(np.max(gaps)):.3g}")
        self._hold(text, "numerical")

    def beside(self, name: str, ours: Any, paper: Any, *, misprint: bool = False) -> None:
        """Print our exact value beside the paper's. They must agree, or differ if `misprint`."""
        text = f"{name} = {ours} (paper: {paper}{', a misprint' if misprint else ''})"
        self._compare(ours, "≠" if misprint else "=", paper, text, None)
        self.verdict = worst([self.verdict, "misprinted" if misprint else "holds"])

    @contextmanager
    def hypothesis(self, name: str) -> Iterator[None]:
        """The steps in this `with` block show that a counterexample meets the hypothesis `name`."""
        with self._block(name, "holds"):
            yield
        self.hypotheses.add(name)

    def contradiction(self) -> AbstractContextManager[None]:
        """The steps in this `with` block show that the statement's conclusion fails."""
        return self._block("Against the statement", "false-as-stated")

    def misprint(self) -> AbstractContextManager[None]:
        """The steps in this `with` block show that a printed value or formula is wrong."""
        return self._block("Against the print", "misprinted")

    @contextmanager
    def _block(self, heading: str, shows: Verdict) -> Iterator[None]:
        start, self.heading = len(self.held), heading
        yield
        if len(self.held) == start:
            self._stop(Undecided(), "nothing is asserted")
        self.verdict, self.heading = worst([self.verdict, shows]), ""

    def _write(self, mark: str, text: str) -> None:
        self.lines.append(f"{mark} {self.heading}: {text}" if self.heading else f"{mark} {text}")

    def _compare(self, left: Any, relation: str, right: Any, text: str, where: Any) -> None:
        pairs = [(exactly(a), exactly(b)) for a, b in _pairs(left, right)]
        try:
            for a, b in pairs:
                Comparison(a, relation, b, where or {}).decide()
        except Refuted as failure:
            self._stop(failure, text, f"It fails: {failure}")
        except Undecided as doubt:
            self._stop(doubt, text, f"Not decided: {doubt}")
        self._hold(text, "symbolic" if sp.Tuple(*pairs).has(*UNKNOWNS) else "exact")

    def _hold(self, text: str, evidence: str) -> None:
        self.held.append(text)
        self.evidence.add(evidence)
        self._write("✓", text)

    def _stop(self, failure: Exception, text: str, why: str = "") -> NoReturn:
        self.failed = text, why
        self._write("✗", f"{text}. {why}" if why else text)
        raise failure from None


def _pairs(left: Any, right: Any) -> list[tuple[Any, Any]]:
    """The two sides, entry by entry. A single value is compared with each entry of a list."""
    sides = [np.array(side, dtype=object) for side in (left, right)]
    if 0 in (side.size for side in sides):
        raise InputError("there is nothing to compare in an empty list")
    if len(shapes := [side.shape for side in sides if side.ndim]) == 2 and shapes[0] != shapes[1]:
        raise InputError(f"the sides have different shapes, {shapes[0]} and {shapes[1]}")
    return list(np.broadcast(*sides))
