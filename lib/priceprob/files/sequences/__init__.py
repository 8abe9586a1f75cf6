"""Sequences of symbols from a file.

A table's labels run down a column (`columns`) or along its rows (`rows`); those of FASTA and plain
text are cut by `text`. Whichever finds them, `symbols` checks them and makes the alphabet.
"""

from dataclasses import replace

from priceprob.files.advice import read_or_advise
from priceprob.files.file import File
from priceprob.files.labels import fold
from priceprob.files.options import Layout
from priceprob.files.sequences.columns import choose_column, down_column
from priceprob.files.sequences.rows import along_rows, in_cells
from priceprob.files.sequences.symbols import Sequences
from priceprob.files.sequences.text import read_text
from priceprob.files.tables.header import find_header
from priceprob.files.tables.select import select
from priceprob.files.tables.split import split
from priceprob.files.tables.trim import trim


def read_sequences(file: File, layout: Layout) -> Sequences:
    """Read `file` as the command `priceprob order` does."""
    return read_or_advise(lambda layout: _read(replace(file, notes=[]), layout), layout)


def _read(file: File, layout: Layout) -> Sequences:
    text, names = file.text(layout.encoding), layout.describing
    is_table = layout.column or names or layout.sep or layout.newest_first
    if text is not None and not is_table and (found := read_text(file, text, layout)):
        return found
    wanted, by_rows = layout.column or "", layout.rows and not layout.unit
    table = split(file, text, layout, [wanted, *names] if wanted else names, ragged=by_rows)
    del text
    headings = (fold(cell) for row in table.top for cell in row)
    is_range = ":" in wanted and not layout.unit and fold(wanted) not in headings
    names = [*filter(None, wanted.split(":") if is_range else [wanted]), *names]
    if by_rows or is_range:
        table = trim(table, names, ragged=True)
        table = find_header(table, names, layout.header, column=None)
        return along_rows(select(table, [], layout.where, layout.keep_case), layout)
    table = trim(table, names)
    column = choose_column(table, layout)
    table = find_header(table, names, layout.header, column)
    table = select(table, [column, *map(table.find, names)], layout.where, layout.keep_case)
    read = in_cells if layout.unit in ("char", "word") else down_column
    return read(table, column, layout)
