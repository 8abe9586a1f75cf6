"""Which columns of a table tell the time, and the time in each row."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from priceprob.files.labels import MISSING, is_number, number
from priceprob.files.tables.table import Table
from priceprob.files.times import dates
from priceprob.validate import Floats, Ints, Mask

NEARLY_ALL = 0.75
STAMPS = {"timestamp", "datetime", "date", "unixtime", "datum", "fecha"}
"""Words in a heading under which numbers are times."""
_COUNTS = [(2e4, 7e4, 25_569, dates.DAY), (5e8, 5e9, 0, 1), (5e11, 5e12, 0, 0.001)]
"""A spreadsheet's days, and Unix's seconds and milliseconds: the range in which such a count is
taken for a date, its value at the start of 1970, and its unit in seconds."""


@dataclass(frozen=True, eq=False)
class TimeColumn:
    """A column of times. A method's `groups` has the group of each of the table's rows of data."""

    column: int
    moments: Floats
    """For each row of the file, a number, or a date's seconds from 1970; NaN if it has neither."""
    sure: bool
    """Whether it is surely a time, and not perhaps a measurement, or cyclic like the hour."""
    dated: bool = False
    """Whether the times are dates, and not mere numbers."""
    has_days: bool = False
    """Whether they are full dates, and not years, seasons, quarters, months or weeks."""
    rival: Floats | None = None
    """The times with days and months exchanged, if the column can be read so as well."""

    def of(self, table: Table) -> Floats:
        return self.moments[table.rows]

    def filled_in(self, table: Table, groups: Ints) -> Floats:
        """The times, where a row with none takes that of the row before in its group, or after."""
        times = self.of(table)
        if 0 < len(lacking := np.flatnonzero(np.isnan(times))) < len(times):
            known = np.flatnonzero(~np.isnan(times))
            after = np.searchsorted(known, lacking)
            before, after = known.take(after - 1, mode="clip"), known.take(after, mode="clip")
            times[lacking] = times[np.where(groups[before] == groups[lacking], before, after)]
        return times

    def steps(self, table: Table, groups: Ints) -> Floats:
        """The time from each row to the next; 0 between groups."""
        return np.diff(self.filled_in(table, groups)) * (np.diff(groups) == 0)

    def turns(self, table: Table, groups: Ints | None = None) -> tuple[int, int]:
        """How often time rises, and how often it falls, from one row of a group to the next."""
        steps = self.steps(table, np.zeros_like(table.rows) if groups is None else groups)
        return int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))

    def refuse_unreadable(self, table: Table, needed: Mask | bool = True) -> None:
        """Stop unless the rows can be sorted by these times. Only those `needed` must have one."""
        times, advice = self.of(table), "Write it as a number, or as 2024-01-31 18:30."
        table.refuse_cell(np.isnan(times) & needed, self.column, f"is not a time. {advice}")
        if self.rival is not None and self.turns(table)[1]:
            rival = self.rival[table.rows]
            if (np.argsort(times, stable=True) != np.argsort(rival, stable=True)).any():
                cause = f"can be read in two ways, which sort unalike. {advice}"
                table.refuse_cell(np.abs(times - rival) > 0, self.column, cause)


def find_times(table: Table, named: str | None, data: Collection[int]) -> list[TimeColumn]:
    """The column that the user `named`; or else every column of times but those of the `data`."""
    if named is None:
        return [time for i in table.others(data) if (time := _times_in(table, i, named=False))]
    unread = TimeColumn(table.find(named), np.full(len(table.widths), np.nan), sure=True)
    return [replace(_times_in(table, unread.column, named=True) or unread, sure=True)]


def _times_in(table: Table, column: int, named: bool) -> TimeColumn | None:
    """The times in `column`, if it has any. If the user `named` it, any numbers will do."""
    sample = [cell for cell in table.sample(column) if cell.lower() not in MISSING]
    numbers = [number(cell) for cell in sample if is_number(cell)]
    if numbers and len(numbers) >= NEARLY_ALL * len(sample):
        return _numeric_times(table, column, numbers, named)
    if not (possible := _orders(sample)):
        return None
    spread = table.cells(column, slice(None, None, len(table.rows) // 100 + 1))
    orders = _orders(sample + spread) or possible  # a day over 12 rules out an order
    if len(orders) > 1:  # and so does one in another column
        beside = [cell for row in table.top for cell in row if dates.THREE_NUMBERS.match(cell)]
        orders = [order for order in _orders(sample + beside) if order in orders] or orders
    dated, has_days = any(map(dates.is_date, sample)), any(map(dates.has_day, sample))
    read = (dates.of_column(table.column(column), order) for order in orders)
    readings = [TimeColumn(column, moments, dated, dated, has_days) for moments in read]
    return _likeliest(readings, table) if len(readings) > 1 else readings[0]


def _likeliest(readings: list[TimeColumn], table: Table) -> TimeColumn:
    """The reading that reads the most rows, is most nearly in order, and leaps least far."""
    unread = [np.isnan(one.of(table)).sum() for one in readings]
    readings = [one for one, n in zip(readings, unread, strict=True) if n == min(unread)]

    def faults(one: TimeColumn) -> tuple[int, int, float]:
        rises, falls = one.turns(table)
        return min(rises, falls), falls, np.nanmax(np.diff(one.of(table)), initial=0)

    best, *rivals = sorted(readings, key=faults)
    return replace(best, rival=rivals[0].moments) if rivals else best


def _numeric_times(table: Table, column: int, some: list[float], named: bool) -> TimeColumn | None:
    """Numbers are times under a heading that says so, or if `some` all look like 20240131."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", table.names[column])}
    packed = all(dates.PACKED.fullmatch(f"{value:.15g}") for value in some)
    if not (named or packed or words & {*STAMPS, *dates.UNITS.split("|")}):
        return None
    times, least = np.full(len(table.widths), np.nan), min(some)
    times[table.rows] = table.numbers(column)
    times[np.isinf(times)] = np.nan
    sure = bool(words & STAMPS) or least > (1e7 if packed else 5e8)
    if packed and least > 1e5:
        return TimeColumn(column, dates.unpacked(times), sure, dated=True, has_days=least > 1e7)
    for low, high, epoch, unit in _COUNTS:
        if low < least <= max(some) < high:
            return TimeColumn(column, (times - epoch) * unit, sure, dated=True, has_days=True)
    return TimeColumn(column, times, sure)


def _orders(cells: list[str]) -> list[str]:
    """The orders of day, month and year that read the most `cells`, if that is nearly all.

    Of orders that give the same dates, only one is returned.
    """
    tried = {order: np.array(dates.moments(cells, order)) for order in dates.ORDERS}
    read = {order: np.count_nonzero(~np.isnan(times)) for order, times in tried.items()}
    if not cells or max(read.values()) < NEARLY_ALL * len(cells):
        return []
    best = {order: times for order, times in tried.items() if read[order] == max(read.values())}
    spans = {order: np.nanmax(times) - np.nanmin(times) for order, times in best.items()}
    if "ymd" in best and spans["ymd"] > min(spans.values()):  # it would read days as years
        del best["ymd"]
    return list({times.tobytes(): order for order, times in best.items()}.values())
