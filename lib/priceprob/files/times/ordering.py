"""The order in which rows are read. It changes every answer, so time may not run back unasked."""

import numpy as np

from priceprob.files.advice import to
from priceprob.files.tables.select import distinct, paired
from priceprob.files.tables.table import Table
from priceprob.files.times.columns import TimeColumn
from priceprob.validate import Ints

KEEP = to("keep the rows as they are if that column is not their time", newest_first=False)


def time_order(
    table: Table, times: list[TimeColumn], groups: Ints, newest_first: bool | None, sort: bool
) -> Ints:
    """The indices of the rows, group after group, and oldest first within each.

    If they are to `sort`, it is by the first of the `times`, and rows with no time come last.
    Otherwise they keep their order, which is checked unless the user said which way time runs.
    """
    order = np.arange(len(table.rows), dtype=np.int32)[:: -1 if newest_first else 1]
    if groups.any():
        order = order[np.argsort(groups[order], stable=True)]
    table, groups = table.take(order), groups[order]
    if sort:
        by_time = np.lexsort((times[0].of(table), groups))
        if newest_first is not False:
            _refuse_pasted_rows(table, times[0], groups)
            _refuse_doubled_rows(table.take(by_time), times[0], groups)
        return order[by_time]
    if newest_first is None:
        sound = list(sound_times(table, times, groups))
        for time in [time for time in times if time not in sound]:
            _refuse_disorder(table, time, groups, sound)
        if sound:
            _refuse_doubled_rows(table, sound[0], groups)
    return order


def sound_times(table: Table, times: list[TimeColumn], groups: Ints) -> dict[TimeColumn, int]:
    """Those of `times` that rise and never fall, with how often they rise."""
    turns = {time: time.turns(table, groups) for time in times}
    return {time: rises for time, (rises, falls) in turns.items() if rises and not falls}


def _refuse_disorder(table: Table, time: TimeColumn, groups: Ints, sound: list[TimeColumn]) -> None:
    """Stop if `time` runs backwards, or is out of order and the rows follow no `sound` time.

    A sound time explains the order only if sorting by this one would upset it. Years that are in
    order do not explain why the dates within them are not.
    """
    (rises, falls), name = time.turns(table, groups), table.name(time.column)
    if falls > 3 * rises and (time.sure or falls > 1):
        cause, ways = "time runs backwards", [to("sort the rows", time=name, newest_first=True)]
        ways += [] if rises else [to("read from the bottom up", newest_first=True)]
        ways += [] if time.sure else [KEEP]
    elif falls and (time.sure or _is_counter(table, time, groups)):
        cause, ways = "the rows are not in time order", [to("sort them", time=name), KEEP]
        resorted = table.take(np.lexsort((time.of(table), groups)))
        if any(other.turns(resorted, groups)[1] for other in sound):
            return
    else:
        return
    _refuse_pasted_rows(table, time, groups)
    is_early = np.append(False, time.steps(table, groups) < 0)
    table.refuse(is_early, time.column, f"{cause} here, and order changes the answer.", *ways)


def _is_counter(table: Table, time: TimeColumn, groups: Ints) -> bool:
    """Whether the times are whole numbers close together, of which no group has one twice."""
    known = ~np.isnan(time.of(table))
    values, codes = np.unique_inverse(time.of(table)[known])
    are_close = not (values % 1).any() and 2 * len(values) > values[-1] - values[0] + 1
    return are_close and distinct(paired(groups[known], codes)) == len(codes)


def _refuse_pasted_rows(table: Table, time: TimeColumn, groups: Ints) -> None:
    """Stop if, where time first falls, three rows or more repeat earlier ones, cell for cell."""
    if not (falls := time.steps(table, groups) < 0).any():
        return
    again, hashes = int(falls.argmax()) + 1, table.hashes(table.others(()))
    for earlier in np.flatnonzero(hashes[:again] == hashes[again])[:20]:
        most = min(again - earlier, len(hashes) - again)
        same = hashes[earlier : earlier + most] == hashes[again : again + most]
        if (length := int(np.append(same, False).argmin())) >= 3:
            copy, original = (table.rows[[i, i + length - 1]] + 1 for i in (again, earlier))
            cause = f"rows {copy[0]} to {copy[1]} repeat rows {original[0]} to {original[1]}"
            raise table.error(f"{cause}, times and all. Delete them.")


def _refuse_doubled_rows(table: Table, time: TimeColumn, groups: Ints) -> None:
    """Stop if each row that ties in time with the one before is a copy of it, beyond chance."""
    tied = (np.diff(time.of(table)) == 0) & (np.diff(groups) == 0)
    if not tied.any():
        return
    same = np.ones(len(tied), bool)
    for column in table.others([time.column]):
        same &= np.diff(table.hashes([column])) == 0
        if not same[tied].all():
            return
    chance = (same[~tied].sum() + 1) / ((~tied).sum() + 2)  # that a row repeats the one before
    if chance ** tied.sum() < 1e-3:
        copies = table.rows[1:][tied] + 1
        more = f" and {len(copies) - 5:,} more" if len(copies) > 5 else ""
        cause = f"rows {', '.join(map(str, copies[:5]))}{more} each repeat an earlier row"
        raise table.error(f"{cause}, time and all. Delete them.")


def refuse_panel(table: Table, times: list[TimeColumn], groups: Ints, data: set[int]) -> None:
    """Stop if rows share their times because another column holds several people or places.

    In such a column, no label has the same time twice, and either each label has most of the times
    or its rows are adjacent. Only the 10,000 earliest rows are examined.
    """
    others = table.others({*data, *(time.column for time in times)})
    if not (others and times):
        return
    time = max(times, key=lambda time: (time.sure, distinct(time.of(table)[:10_000])))
    early = np.sort(np.lexsort((time.of(table), groups))[:10_000])
    early = early[~np.isnan(time.of(table)[early])]
    moments = paired(groups[early], np.unique_inverse(time.of(table)[early])[1])
    if distinct(moments) >= 0.9 * len(early):
        return
    for column in others[:30]:
        people, who = np.unique_inverse(table.cells(column, early))
        could_be = 2 * len(people) <= len(early) and distinct(paired(moments, who)) == len(early)
        is_full = len(early) >= 0.6 * len(people) * distinct(moments)
        if could_be and (is_full or np.count_nonzero(np.diff(who)) < len(people)):
            raise table.error(
                f"each {table.title(column)} has a row for the same {table.title(time.column)}, "
                "so these look like several sequences, which would be mixed up.",
                to("read each as a sequence of its own", group=[table.name(column)]),
            )
