"""Tables with a sequence in each row: along its cells, or inside one of them."""

from collections import Counter
from dataclasses import replace
from itertools import chain, takewhile

import numpy as np

from priceprob.files.advice import to
from priceprob.files.labels import Tokens, check_length, fold, has_digit, numbered
from priceprob.files.options import Layout
from priceprob.files.sequences.symbols import Sequences, as_sequences
from priceprob.files.sequences.units import IN_UNITS, cut
from priceprob.files.tables.header import are_names
from priceprob.files.tables.select import groups_in
from priceprob.files.tables.table import Table
from priceprob.files.tables.workbook import refuse_uncalculated


def along_rows(table: Table, layout: Layout) -> Sequences:
    """A sequence along each row, less the empty cells at its end."""
    columns = _sequence_columns(table, layout)
    if len(columns) < 2:
        way = to("take that cell", column=table.name(columns[0] if columns else 0))
        raise table.error("there is only one cell in each row.", *map(way.then, IN_UNITS))
    refuse_uncalculated(table, columns)
    check_length(table.file, len(table.rows) * len(columns))
    cells = numbered(table.file, chain.from_iterable(map(table.column, columns)))
    cells = replace(cells, codes=cells.codes.reshape(len(columns), -1).T[table.rows])
    is_filled = cells.matching(lambda label: fold(label) or layout.blank == "label")
    kept = np.logical_or.accumulate(is_filled[:, ::-1], axis=1)[:, ::-1]
    starts = np.append(0, np.cumsum(kept.sum(axis=1))[:-1])

    def place(at: int) -> str:
        row = int(np.searchsorted(starts, at, side="right")) - 1
        return table.place(columns[min(at - starts[row], len(columns) - 1)], row)

    tokens = replace(cells, codes=cells.codes[kept], place=place, starts=starts)
    return replace(_one_to_a_row(table, tokens, layout), locate=place)


def in_cells(table: Table, column: int, layout: Layout) -> Sequences:
    """A sequence of characters or words in each cell of `column`."""
    table = table.take(table.filled(column))
    text = "\n".join(cell.replace("\n", " ") for cell in table.cells(column))
    tokens = cut(table.file, text, replace(layout, rows=True))
    assert tokens is not None  # since a unit was given
    table.file.notes.append("Read each cell as a sequence of its own.")
    return _one_to_a_row(table, replace(tokens, source=f"column {table.title(column)}"), layout)


def _one_to_a_row(table: Table, tokens: Tokens, layout: Layout) -> Sequences:
    """`tokens`, a sequence for each row, with each row's name, class and given columns."""
    if layout.newest_first or layout.time:
        cause = "only a sequence that runs down a column can be put in time order."
        raise table.error(f"{cause} A range of columns may run from right to left, as t9:t1 does.")
    ids = [table.cells(table.find(name)) for name in layout.group]
    names = list(map(", ".join, zip(*ids, strict=True))) or [f"row {r + 1}" for r in table.rows]
    by = groups_in(table, [layout.by], "class", layout.keep_case).spelt() if layout.by else []
    given, lengths = {}, np.diff(tokens.starts[: len(names)], append=len(tokens.codes))
    for column in map(table.find, layout.given):
        given[table.name(column)] = replace(table, rows=table.rows.repeat(lengths)).tokens(column)
    return as_sequences(tokens, layout, names, by, given)


def _sequence_columns(table: Table, layout: Layout) -> list[int]:
    """The columns to read: the range in `layout.column`, or else all from that column onwards.

    Ids at the start are left out. If any other column may be no part of the sequences, stop.
    """
    named = table.find_each(*layout.describing)
    asked = [0] if layout.column is None else table.find_all(layout.column)
    if len(asked) > 1:
        return [i for i in asked if i not in named]
    later = [i for i in table.others(named) if i >= asked[0]]
    filled = [i for i in later if any(table.sample(i)) or table.filled(i).any()]
    odd = _odd_columns(table, filled)
    if layout.column is not None:
        odd.pop(asked[0], None)
    plain = [i for i in filled if i not in odd] or filled or asked
    titles = ", ".join(map(table.title, odd))
    are_ids = all(odd.values()) or (table.header is not None and odd[max(odd)])
    if odd and not (are_ids and max(odd) < plain[0]):
        some, every = (f"{table.name(own[0])}:{table.name(own[-1])}" for own in (plain, filled))
        inside = [table.name(i) for i in odd if plain[0] < i < plain[-1]]
        ways = [to("leave that out", column=some, group=inside)]
        if table.header is None or all(has_digit(table.names[i]) for i in odd):
            ways.append(to("keep it", column=every))
        cause = f"what is in column {titles} may describe the rows, as ids or weights do."
        raise table.error(cause, *ways)
    if odd:
        table.file.notes.append(f"Left out column {titles}, as naming the rows.")
    return [i for i in range(plain[0], plain[-1] + 1) if i not in named]


def _odd_columns(table: Table, columns: list[int]) -> dict[int, bool]:
    """Those of `columns` that may hold no symbols, each with whether it surely holds ids.

    The symbols are the labels of the middle columns, which hold half of the filled cells. Where
    the headings are numbered, as t1 and t2 are, they decide what the labels leave in doubt.
    """
    cells = {i: list(map(fold, table.sample(i))) for i in columns}
    filled = [i for i in columns for cell in cells[i] if cell]  # the column of each filled cell
    middle = set(filled[(len(filled) + 1) // 4 : len(filled) - (len(filled) + 1) // 4])
    tallies = [table.tokens(i).tally() for i in middle]
    columns_with = Counter(chain.from_iterable(tallies))
    shared = {label for label, n in columns_with.items() if n > 1}
    all_have_rare = all(1 in map(own.get, own.keys() - shared) for own in tallies)
    are_numbered = 2 * sum(has_digit(table.names[i]) for i in columns) > len(columns)

    def holds_ids(i: int) -> bool | None:
        symbols = shared if i in middle else columns_with.keys()
        verdict = are_names(cells[i], symbols)
        if all_have_rare and not symbols.isdisjoint(cells[i]):
            verdict = False  # labels of its own are then nothing strange
        if verdict or fold(table.names[i]) == "id":
            return True
        if are_numbered:
            return False if has_digit(table.names[i]) else None
        is_symbol = len(set(cells[i])) == 1 or 2 * cells[i].count("") > len(cells[i])
        return False if is_symbol and table.header is None else verdict  # constant, or mostly empty

    verdicts = {i: holds_ids(i) for i in columns}
    odd = {i for i in columns if verdicts[i]}
    for inwards in (columns, columns[::-1]):  # a doubt counts only at either end
        odd.update(takewhile(lambda i: verdicts[i] is not False, inwards))
    return {i: bool(verdicts[i]) for i in sorted(odd)}
