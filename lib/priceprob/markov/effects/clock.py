"""The caller's times, counted in the data's usual steps."""

import warnings
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from priceprob.errors import InputError
from priceprob.markov.symbols import Symbols
from priceprob.validate import Floats

DAY = 86_400
SECONDS = {1: "second", 60: "minute", 3600: "hour", DAY: "day", 7 * DAY: "week"}
MONTHS = {1: "month", 3: "quarter", 12: "year"}
CALENDAR = {DAY: 24, 7 * DAY: 7, 365.2425 * DAY: 12}


class Clock(NamedTuple):
    """`ticks` has the time of each of the data's codes, and of the next symbol, in usual steps.

    A usual step is `step` of the `unit`, which is None for plain numbers. `calendar` has the
    lengths of the day, the week and the year in steps, each with its number of phases.
    """

    ticks: Floats
    step: float
    unit: str | None
    calendar: dict[float, int]


def read_clock(times: Any, data: Symbols) -> Clock:
    """The clock of `times`: numbers or dates, one for each entry of the sequences."""
    try:
        counts = values = _aligned(times, data)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"times must be numbers or dates, shaped like sequence: {error}") from None
    if not np.isfinite(values[data.codes >= 0]).all():
        raise InputError("times must have a time for each symbol; only a gap may have none")
    units: dict[int, Any] = {1: None}
    calendar: dict[float, int] = {}
    if values.dtype.kind == "M":
        counts = (values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        units, calendar = SECONDS, CALENDAR
        if _usual_step(counts, data) > 29 * DAY:  # months are of unequal length
            months = values.astype("datetime64[M]") - np.datetime64(0, "M")
            counts, units, calendar = months / np.timedelta64(1, "M"), MONTHS, {12: 12}
    step, last = _usual_step(counts, data), np.flatnonzero(np.isfinite(counts))[-1]
    size = max((size for size in units if size <= step), default=1)
    ticks = np.append(counts / step, counts[last] / step + len(counts) - last)
    return Clock(ticks, step / size, units[size], {n / step: k for n, k in calendar.items()})


def _usual_step(times: Floats, data: Symbols) -> float:
    """The median time between two entries of a sequence, ties aside."""
    known = np.flatnonzero(np.isfinite(times))
    steps = np.diff(times[known])[np.diff(np.searchsorted(data.starts, known, "right")) == 0]
    if (steps < 0).any():
        raise InputError("times must not fall within a sequence; sort its rows by time")
    return float(np.quantile(steps[steps > 0], 0.5, method="lower")) if steps.any() else 1.0


def _aligned(times: Any, data: Symbols) -> Any:
    """Floats or dates, one for each of `data.codes`; NaN or NaT at the gap between sequences."""
    rows, lengths = np.asarray(times) if hasattr(times, "shape") else times, list(data.lengths)
    if len(lengths) > 1 and [np.size(row) for row in rows[: len(lengths) + 1]] == lengths:
        rows = np.concatenate([row for row in rows if np.size(row)])
        rows = np.insert(rows, np.cumsum(lengths[:-1]), rows[0])
    values = _numbers_or_dates(np.ravel(rows))
    if len(values) != len(data.codes):
        raise ValueError("there must be one for each entry")
    values[data.starts[1:] - 1] = None
    return values


def _numbers_or_dates(values: Any) -> Any:
    if values.dtype.kind == "m":
        values = np.datetime64(0, "s") + values
    if values.dtype.kind != "M":
        with suppress(TypeError, ValueError):
            return values.astype(float)
    with warnings.catch_warnings(action="ignore"):  # that a time zone becomes UTC
        return values.astype("datetime64[us]")
