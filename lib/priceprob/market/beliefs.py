"""What a trader believes: any function from the history so far to the next state's probabilities.

States are numbered from 0, and a history or a path is a tuple of them. Probabilities may be
floats, `Fraction`s or sympy expressions, so the exact and the numerical forms share these.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from priceprob.errors import InputError

Path = tuple[int, ...]
Belief = Callable[[Path], Sequence[Any]]


@dataclass(frozen=True)
class IID:
    """The belief that states are independent draws with these `probabilities`.

    >>> from priceprob.market import IID
    >>> IID([0.25, 0.75])((0, 1, 1))
    [0.25, 0.75]
    """

    probabilities: Sequence[Any]

    def __post_init__(self) -> None:
        _check(self.probabilities, "probabilities")

    def __call__(self, history: Path) -> Sequence[Any]:
        return self.probabilities


@dataclass(frozen=True)
class Markov:
    """The belief that the first state follows `start`, and the one after s, `transitions[s]`.

    >>> from priceprob.market import Markov
    >>> Markov([[0.9, 0.1], [0.3, 0.7]], start=[0.5, 0.5])((0, 1))
    [0.3, 0.7]
    """

    transitions: Sequence[Sequence[Any]]
    start: Sequence[Any]

    def __post_init__(self) -> None:
        _check(self.start, "start")
        for state, row in enumerate(self.transitions):
            _check(row, f"transitions[{state}]")
        states = len(self.start)
        if [len(row) for row in self.transitions] != [states] * states:
            raise InputError(f"transitions must be {states} by {states}, to match start")

    def __call__(self, history: Path) -> Sequence[Any]:
        return self.transitions[history[-1]] if history else self.start


def paths(states: int, t: int) -> Iterator[Path]:
    """Sᵗ, every path of length `t`, in dictionary order.

    >>> from priceprob.market import paths
    >>> list(paths(2, 2))
    [(0, 0), (0, 1), (1, 0), (1, 1)]
    """
    return product(range(states), repeat=t)


def _check(probabilities: Sequence[Any], name: str) -> None:
    """Numbers must make a distribution. Symbols are taken on trust."""
    if hasattr(probabilities, "axes"):  # pandas, and so NumPy, which the exact forms do without
        from priceprob.validate import check_labels

        check_labels(name, *probabilities.axes)
    try:
        if any(getattr(p, "free_symbols", None) for p in probabilities):
            return
        chances = [float(p) for p in probabilities]
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must list a probability for each state: {error}") from None
    if not (all(p >= 0 for p in chances) and abs(sum(chances) - 1) <= 1e-6):
        raise InputError(f"{name} must be 0 or more and sum to 1, not be {chances}")
