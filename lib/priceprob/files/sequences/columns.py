"""Sequences that run down a column of a table."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from priceprob.files.advice import to
from priceprob.files.labels import MAX_SPELLINGS, Tokens
from priceprob.files.options import Layout
from priceprob.files.sequences.symbols import Sequences, as_sequences
from priceprob.files.sequences.units import ask_about_blank
from priceprob.files.tables.header import refuse_heading_again
from priceprob.files.tables.select import groups_in
from priceprob.files.tables.table import Table
from priceprob.files.tables.trim import refuse_remarks
from priceprob.files.times.columns import TimeColumn, find_times
from priceprob.files.times.dates import DAY
from priceprob.files.times.ordering import refuse_panel, sound_times, time_order
from priceprob.files.wording import counted, listed, visible
from priceprob.validate import Ints


def choose_column(table: Table, layout: Layout) -> int:
    """The column that was named, or else the only one that has no other job."""
    naming = table if layout.header is False else table.headed()
    if layout.column is not None:
        return naming.find(layout.column)
    taken = naming.find_each(*layout.describing)
    others = [i for i in naming.used if i not in taken]
    if len(others) == 2 and others[0] == 0 and not naming.names[0] and naming.names[1]:
        del others[0]  # the index that pandas and R write
    if len(others) == 1:
        return others[0]
    ways = [to("read down one of them", column=...)]
    labels = [set(table.sample(i)) - {""} for i in others[:100]]
    if 2 * sum(a.isdisjoint(b) for a, b in pairwise(labels)) < len(labels):  # neighbours are alike
        ways.append(to("read each row as a sequence", rows=True))
    if len(set(first := table.row(table.rows[0]))) < len(first) - first.count(""):  # no header
        ways.append(to("read all the cells as one", unit="word"))
    raise table.error(f"say where the sequence is. The columns are {listed(first, 40)}.", *ways)


def down_column(table: Table, column: int, layout: Layout) -> Sequences:
    """One sequence, or one for each group, whose rows need not be next to each other."""
    describing = table.find_each(*layout.group, layout.by, *layout.given)
    if column in describing:
        raise table.error("one column cannot hold both the symbols and what describes them.")
    if len(table.used) == 1 and not layout.where and layout.blank != "skip":
        table = _with_empty_lines(table, layout.blank)
    tokens = table.tokens(column, MAX_SPELLINGS)
    if layout.alphabet is None:
        refuse_remarks(table, column, tokens)
        if len(table.used) == 1 and table.header is not None:
            refuse_heading_again(table, tokens, table.row(table.header)[column])
    groups = groups_in(table, layout.group, "group", layout.keep_case)
    times = find_times(table, layout.time, {column, *table.find_each(*layout.group)})
    if layout.time is not None:
        times[0].refuse_unreadable(table)
    if layout.newest_first is not False:
        refuse_panel(table, times, groups.codes, {column, *describing})
    order = time_order(table, times, groups.codes, layout.newest_first, layout.time is not None)
    table, groups = table.take(order), replace(groups, codes=groups.codes[order])

    starts, names, by = _sequences(table, groups, layout)
    place = partial(table.place, column)
    tokens = replace(tokens, codes=tokens.codes[order], starts=starts, place=place)
    given = {table.name(i): table.tokens(i, MAX_SPELLINGS) for i in map(table.find, layout.given)}
    found = as_sequences(tokens, layout, names, by, given)
    time, rows = _main_time(table, times, groups.codes), table.rows
    if time is None:
        return replace(found, locate=lambda at: f"row {rows[at] + 1:,}")
    date, moments = table.archived(time.column), _moments(table, time, groups.codes)
    return replace(
        found,
        locate=lambda at: f"{visible(date(rows[at]).strip() or 'no date')} (row {rows[at] + 1:,})",
        times=np.insert(moments, starts[1:], moments[starts[1:]]),
        time_column=table.name(time.column),
    )


def _with_empty_lines(table: Table, blank: str | None) -> Table:
    """A single column, with the empty lines inside it as rows of data, if the user says so."""
    empty = table.rows[0] + np.flatnonzero(table.widths[table.rows[0] : table.rows[-1]] == 0)
    if len(empty) and blank is None:
        raise ask_about_blank(table.file, empty[0])
    return replace(table, rows=np.insert(table.rows, np.searchsorted(table.rows, empty), empty))


def _sequences(table: Table, groups: Tokens, layout: Layout) -> tuple[Ints, list[str], list[str]]:
    """The start, name and class of each sequence. One begins where its group or class changes."""
    begins = np.append(True, np.diff(groups.codes) != 0)
    if layout.by is None:
        return np.flatnonzero(begins), groups.spelt(begins), []
    classes = groups_in(table, [layout.by], "class", layout.keep_case)
    changes = np.append(False, np.diff(classes.codes) != 0) & ~begins
    if 3 * changes.sum() > len(changes):
        raise classes.error(
            "the class changes from row to row, so it would leave no sequence to learn from.",
            to("allow for it at each symbol", "by", given=[layout.by]),
            to("read the rows of each class as a sequence", group=[layout.by]),
        )
    if changes.any():
        table.file.notes.append("Began a new sequence at each change of class.")
    starts = np.flatnonzero(begins | changes)
    return starts, (groups if layout.group else classes).spelt(starts), classes.spelt(starts)


def _main_time(table: Table, times: list[TimeColumn], groups: Ints) -> TimeColumn | None:
    """Of the `times` that never fall, the one that rises most often, with dates before numbers.

    One that is not `sure` counts only if it rises at every row.
    """
    rises, every_row = sound_times(table, times, groups), np.count_nonzero(np.diff(groups) == 0)
    fit = [time for time in rises if time.sure or rises[time] == every_row]
    return max(fit, key=lambda time: (time.dated, rises[time]), default=None)


def _moments(table: Table, time: TimeColumn, groups: Ints) -> np.ndarray:
    """Each row's number or datetime64. If there is about a row a day, note the days with none."""
    if not time.dated:
        return time.filled_in(table, groups)
    days = (time.steps(table, groups)[np.diff(groups) == 0] / DAY).round()
    absent = int((days[days > 1] - 1).sum())
    if absent and 2 * np.count_nonzero(days == 1) > len(days):
        said = f"There is no row for {counted(absent, 'day')}"
        table.file.notes.append(f"{said}. The rows on either side are read as neighbours.")
    return (time.filled_in(table, groups) * 1e6).round().astype(np.int64).view("datetime64[us]")
