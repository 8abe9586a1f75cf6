"""Ours: the checks on the forecasts, outcomes, priors and γ that the prediction rules are given."""

from math import inf, isnan, log
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from priceprob.compiling import compiled
from priceprob.errors import InputError
from priceprob.validate import TOLERANCE, Floats, Ints, check_labels, distributions, floats, real

Gamma = float | Literal["mixed", "auto"]

PENDING = -1
"""The outcome of a period that is still to come. It needs `pending=True`."""


def binary(chances: ArrayLike) -> Floats:
    """Two-state forecasts from the chances of state 1. NaN, for no forecast, stays NaN.

    >>> from priceprob.market import binary
    >>> binary([[0.75, 0.5]])  # one period, two traders
    array([[[0.25, 0.75],
            [0.5 , 0.5 ]]])
    """
    ones = floats(chances, "chances")
    wrong = (ones < 0) | (ones > 1)
    if wrong.any():
        at = np.argwhere(wrong)[0].tolist()
        raise InputError(f"the chance at {at} must be from 0 to 1, not {ones[tuple(at)]:g}")
    return np.stack([1 - ones, ones], axis=-1)


def checked_gamma(gamma: Any) -> float:
    """γ as a float. Below 10⁻¹² it counts as 0, and above 10⁶ as 10⁶, or rounding would rule."""
    if not 0 <= real(gamma) < np.inf:
        raise InputError(f"gamma must be a finite number, 0 or more, not {gamma!r}")
    return min(real(gamma), 1e6) if real(gamma) >= 1e-12 else 0.0


def checked_prior(prior: Any, traders: int | None = None, names: list[Any] | None = None) -> Floats:
    """Positive shares that sum to 1. None means equal shares for that many `traders`.

    A Series or a dict is matched to the traders' `names`, which are its own unless given.
    """
    if hasattr(prior, "keys") and (names := names or prior_names(prior)):
        if len(prior) != len(names) or set(prior.keys()) != set(names):
            raise InputError(f"prior must name the traders, {names}")
        prior = [prior[name] for name in names]
    if prior is None and traders:
        return np.full(traders, 1 / traders)
    shares = distributions(prior, "prior", ndim=1)
    if not shares.all():
        raise InputError(f"prior[{shares.argmin()}] is 0, but every share must be positive")
    if traders not in (None, len(shares)):
        raise InputError(f"prior has {len(shares)} shares, but there are {traders} traders")
    return shares


def prior_names(prior: Any) -> list[Any] | None:
    """The keys of a Series or a dict, sorted if they are 0, 1, …; None for any other prior."""
    if not hasattr(prior, "keys"):
        return None
    names = list(prior.keys())
    return sorted(names) if set(names) == set(range(len(names))) else names


def forecast_array(forecasts: Any, outcomes: Any) -> tuple[Floats, list[Any] | None]:
    """`forecasts` as (periods, traders, states), and the traders' names if it is a DataFrame.

    That has a column for each trader, with its chances of state 1, or else columns on two levels,
    (trader, state). Rows are matched to `outcomes` by position, so pandas labels that say otherwise
    are refused. `checked_logs` checks the values.
    """
    labelled = hasattr(forecasts, "iloc") and hasattr(outcomes, "iloc")
    if labelled and not forecasts.index.equals(outcomes.index):
        raise InputError("forecasts and outcomes must have the same index, in the same order")
    array, names = numbers(forecasts, "forecasts"), None
    if hasattr(forecasts, "columns"):
        array, names = _from_frame(array, forecasts)
    if array.ndim != 3 or 0 in array.shape[1:]:
        hint = " For chances of state 1, use priceprob.market.binary." if array.ndim == 2 else ""
        raise InputError(
            f"forecasts must have the shape (periods, traders, states), not {array.shape}.{hint}"
        )
    return array, names


def outcome_array(outcomes: Any, periods: int, states: int, pending: bool = False) -> Ints:
    """`outcomes` as state numbers. With `pending`, −1, NaN and None all become `PENDING`."""
    values = numbers(outcomes, "outcomes")
    if values.shape != (periods,):
        raise InputError(f"outcomes must have the shape {(periods,)}, not {values.shape}")
    if pending:
        values = np.where(np.isnan(values), np.int64(PENDING), values)
    valid = np.isin(values, range(PENDING if pending else 0, states))
    if not valid.all():
        t = valid.argmin()
        missing = values[t] == PENDING or np.isnan(values[t])
        hint = ". If it is still to come, pass pending=True" if missing else ""
        raise InputError(
            f"outcomes[{t}] must be a state from 0 to {states - 1}, not {values[t]:g}{hint}"
        )
    return np.require(values, np.int64, ["C", "W"])


def checked_logs(forecasts: Floats, periods: Ints) -> Floats:
    """ln of `forecasts`, each rescaled to sum to exactly 1, or all NaN. Any other is refused.

    `periods` numbers the rows, for messages.
    """
    block = np.array(forecasts, float, order="C")
    for t, i in _take_logs(block):
        distributions(forecasts[t, i], f"forecasts[{periods[t]}][{i}]", ndim=1)  # says why not
    return block


@compiled
def _take_logs(block: Floats) -> list[tuple[int, int]]:
    """Rescale each forecast and take its ln, in place. Returns the places of the faulty ones."""
    (periods, traders, states), faulty = block.shape, []
    for t in range(periods):
        for i in range(traders):
            total, valid, missing = 0.0, True, True
            for s in range(states):
                total += block[t, i, s]
                valid &= block[t, i, s] >= 0
                missing &= isnan(block[t, i, s])
            if not (missing or (valid and abs(total - 1) <= TOLERANCE)):
                faulty.append((t, i))
            if valid:
                for s in range(states):
                    block[t, i, s] = log(block[t, i, s] / total) if block[t, i, s] else -inf
    return faulty


def floored(forecasts: ArrayLike, floor: float) -> Floats:
    """Raise each probability to `floor`, at the cost of the others in proportion to their excess.

    >>> from priceprob.market import floored
    >>> floored([[0, 1], [0.3, 0.7]], 0.01)
    array([[0.01, 0.99],
           [0.3 , 0.7 ]])
    """
    array = floats(forecasts, "forecasts")
    if array.ndim == 0:
        raise InputError("forecasts must list a probability for each state")
    spare = 1 - real(floor) * array.shape[-1]
    if not 0 < spare <= 1:
        raise InputError(f"floor must be at least 0 and below 1/{array.shape[-1]}, not {floor!r}")
    excess = (array - real(floor)).clip(0, 1)
    return real(floor) + excess * (spare / np.einsum("...s->...", excess))[..., None]


def numbers(values: Any, name: str) -> NDArray[Any]:
    """As `floats`, but an array of integers or of narrower floats stays as it is."""
    is_numeric = type(values) is np.ndarray and values.dtype.kind in "fi"
    return values if is_numeric else floats(values, name)


def _from_frame(table: Floats, frame: Any) -> tuple[Floats, list[Any]]:
    columns = frame.columns
    if getattr(columns, "nlevels", 1) == 1:
        if len(columns) > 1 and len(table) > 1 and np.allclose(table.sum(axis=1), 1):
            raise InputError(
                "every row of forecasts sums to 1, so its columns may be states and not traders. "
                "If they are traders, pass priceprob.market.binary(forecasts)"
            )
        import narwhals

        return binary(table), narwhals.from_native(frame).columns
    traders, states = columns.unique(0), columns.unique(1)
    if list(columns) != [(trader, state) for trader in traders for state in states]:
        raise InputError("the columns must be (trader, state), each trader's states in one order")
    check_labels("the states' columns", states)
    return table.reshape(len(table), len(traders), len(states)), list(traders)
