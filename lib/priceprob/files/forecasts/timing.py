"""When each event was forecast, and when its outcome became known."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from priceprob.files.advice import to
from priceprob.files.forecasts.events import Events
from priceprob.files.options import Columns
from priceprob.files.tables.table import Table
from priceprob.files.times.columns import TimeColumn, find_times
from priceprob.files.times.dates import DAY
from priceprob.files.times.ordering import time_order
from priceprob.markov import GAP
from priceprob.validate import Floats


def in_time_order(events: Events, times: list[TimeColumn], options: Columns) -> Events:
    """`events`, oldest first, with their times if one of the table's columns tells them.

    A long table is sorted, by its dates or else by its questions if those are times. Any other is
    sorted only if the user names a column of times; otherwise its order is checked.
    """
    heads = replace(events.table, rows=events.row_numbers - 1)  # the first row of each event
    time = times[0] if options.time else _forecast_time(events.table, times, options)
    is_unordered = bool(options.question) and options.newest_first is None
    sort_by = time if options.time or options.known or is_unordered else None
    if is_unordered and not time and len(options.question) == 1:
        sort_by = next((own for own in times if own.column in events.described_by), None)
        if not times and (np.diff(events.event_in_row) < 0).any():  # questions are interleaved
            times = find_times(heads, options.question[0], ())  # so check their numbers' order
    if sort_by:
        times = [_latest(events, sort_by)]
    elif time:
        times = [time]
    order = time_order(heads, times, np.zeros_like(heads.rows), options.newest_first, bool(sort_by))
    events = events.take(order)
    return _with_times(events, heads.take(order), times[0], options) if time else events


def _with_times(events: Events, heads: Table, time: TimeColumn, options: Columns) -> Events:
    """`events`, whose first rows are `heads`, with when each was forecast and was known."""
    made = time.filled_in(heads, np.zeros_like(heads.rows))
    made[np.logical_and.accumulate(np.isnan(time.of(heads))[::-1])[::-1]] = np.inf  # undated, last
    events = replace(events, time_column=heads.name(time.column))
    if options.known is None:
        return replace(events, times=np.cumsum(np.append(False, made[1:] != made[:-1])))
    [resolved] = find_times(events.table, options.known, ())
    known = np.where(events.outcomes == GAP, np.inf, _day_end(_latest(events, resolved), heads))
    cause = f"is before the forecast was made, by {heads.title(time.column)}. Correct one of them."
    heads.refuse_cell(known < made, resolved.column, cause)
    ranks = np.unique_inverse([made, known])[1]
    return replace(events, times=ranks[0], known=ranks[1], known_column=heads.name(resolved.column))


def _latest(events: Events, time: TimeColumn) -> TimeColumn:
    """`time`, with the latest among each event's rows put in its first row."""
    time.refuse_unreadable(events.table, needed=events.outcomes[events.event_in_row] != GAP)
    latest = np.full(len(time.moments), np.nan)
    np.fmax.at(latest, events.row_numbers[events.event_in_row] - 1, time.of(events.table))
    return replace(time, moments=latest)


def _forecast_time(table: Table, times: list[TimeColumn], options: Columns) -> TimeColumn | None:
    """The column of full dates that tells when the forecasts were made, if none was named.

    None if there is a lag and no `known`. Stop if another column may be when the outcomes came.
    Of several, prefer one that is in order, and then the earliest, as the safest against leaks.
    """
    if options.lag is not None and options.known is None:
        return None
    dated = [time for time in times if time.has_days]
    if options.known is not None and not dated:
        way = to("name its column", time=...)
        raise table.error("when an outcome was known needs a time for each forecast too.", way)
    for made, due in permutations(dated if options.known is None else [], 2):
        is_later = due.of(table) > _day_end(made, table)
        is_earlier = _day_end(due, table) < made.of(table)
        if is_later.any() and not is_earlier.any():
            raise table.error(
                f"{table.title(due.column)} is never before {table.title(made.column)}, and is "
                "sometimes after it, so it may be when the outcomes came.",
                to("read it so", known=table.name(due.column)),
                to("say that each outcome was known by the next time in some column", time=...),
            )
    in_order = [time for time in dated if 0 in time.turns(table)] or dated
    return min(in_order, key=lambda time: np.nanmean(time.of(table)), default=None)


def _day_end(time: TimeColumn, table: Table) -> Floats:
    """The latest moment that each row's time may mean: a bare date lasts until its day ends."""
    times = time.of(table)
    return times + DAY - 0.001 if time.dated and not (times % DAY > 0).any() else times
