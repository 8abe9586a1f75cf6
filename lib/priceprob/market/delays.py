"""Ours: outcomes that come late. A period is first forecast (*quoted*), and later *settled*."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from priceprob.errors import InputError
from priceprob.market.inputs import PENDING
from priceprob.validate import Floats, Ints, Mask, whole


class Turns(NamedTuple):
    """A block of a market's turns. In each it quotes one period, or settles it, or does both."""

    periods: Ints
    outcomes: Ints  # PENDING in a turn that settles nothing
    is_quote: Mask
    open_at_once: Ints | None = None
    """In a run with late outcomes: how many were awaited when this one came, or 1 in a quote."""


def due_periods(outcomes: Ints, lag: int = 0, times: Any = None, known: Any = None) -> Ints:
    """For each period, the first that may learn from its outcome. The options are `Market.run`'s.

    >>> due_periods(np.zeros(4, int), times=[1, 1, 2, 3], known=[1, 2, 2, 3])
    array([2, 3, 3, 4])
    """
    periods = len(outcomes)
    due = np.arange(1, periods + 1) + min(whole(lag, "lag"), periods)
    if times is not None or known is not None:
        times = np.asarray(times)
        if times.shape != (periods,) or not _never_after(times[:-1], times[1:]):
            raise InputError(
                f"times must give each of the {periods:,} periods a number or a date, oldest first"
            )
        known, came = times if known is None else np.asarray(known), outcomes != PENDING
        if known.shape != (periods,) or not _never_after(times[came], known[came]):
            raise InputError("known must give each outcome a time, and none before its event's")
        due[came] = np.maximum(due[came], np.searchsorted(times, known[came], side="right"))
    return due.clip(max=periods)


def schedule(forecasts: Floats, outcomes: Ints, due: Ints, length: int) -> Iterator[Turns]:
    """The turns of a run, in blocks of that `length`. With no outcome late, a period is one turn.

    Otherwise it is two: its quote, and its settlement just before its `due` period.

    >>> (turns,) = schedule(np.ones((3, 1, 1)), np.zeros(3, int), np.array([2, 3, 3]), length=6)
    >>> [f"{'quote' if q else 'settle'} {t}" for t, q in zip(turns.periods, turns.is_quote)]
    ['quote 0', 'quote 1', 'settle 0', 'quote 2', 'settle 1', 'settle 2']
    """
    periods, came = np.arange(len(due)), outcomes != PENDING
    columns = [periods, outcomes, np.ones(len(due), bool)]
    if (came & (due > periods + 1)).any():
        order = np.argsort(np.concatenate([periods, due - 0.5]), kind="stable")
        periods, is_quote = order % len(due), order < len(due)
        scored = came & ~np.isnan(forecasts[..., 0]).all(axis=1)
        opened, closed = scored.cumsum()[due - 1], np.searchsorted(np.sort(due[scored]), due)
        told = np.where(is_quote, PENDING, outcomes[periods])
        open_at_once = np.where(is_quote, 1, (opened - closed).clip(min=1)[periods])
        columns = [periods, told, is_quote, open_at_once]
    for start in range(0, len(periods), length):
        yield Turns(*(column[start : start + length] for column in columns))


def _never_after(earlier: Any, later: Any) -> bool:
    try:
        return earlier.dtype.kind not in "US" and bool((earlier <= later).all())
    except TypeError:
        return False
