"""Tables written as CSV or TSV, with no cell that a spreadsheet would run."""

import codecs
import csv
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, starmap
from pathlib import Path

import numpy as np
import regex

from priceprob.files.forecasts import Events
from priceprob.files.wording import counted, quoted
from priceprob.validate import Floats

_MAY_RUN = regex.compile(r"\0\s*[-+=@]")
_RUNS = regex.compile(r"\s*(=\s*\S|[-+@].*[\p{L}\p{N}])", regex.DOTALL)
_AMOUNT = regex.compile(r"\s*[-+]\s?\p{Sc}?\s?[\d.,'’\s]+([eE][-+]?\d+)?[%\p{Sc}]?\s*")


def inert(cell: str) -> str:
    """`cell`, with an apostrophe before it if a spreadsheet would run it as a formula.

    >>> print(*map(inert, ["=1+1", "-2+3", "@SUM(A1)", "-1,234.50", "-£5", "-"]))
    '=1+1 '-2+3 '@SUM(A1) -1,234.50 -£5 -
    """
    return "'" + cell if _RUNS.match(cell) and not _AMOUNT.fullmatch(cell) else cell


def write_rows(
    rows: Iterable[Sequence[object]], path: Path, separator: str = ",", encoding: str = "utf-8"
) -> list[str]:
    """Write a table, with tabs if it is a .tsv, and return any note for the user."""
    changed, separator = list[str](), "\t" if path.suffix == ".tsv" else separator
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator="\n")
        for row in rows:
            cells = list(map(str, row))
            if _MAY_RUN.search("\0" + "\0".join(cells)):
                changed += [cell for cell in cells if inert(cell) != cell]
                cells = list(map(inert, cells))
            writer.writerow(cells)
    note = f"In the table that was written, a ' was put before {counted(len(changed), 'cell')} that"
    return [f"{note} would run as a formula, such as {quoted(changed[0])}."] if changed else []


def write_table(read: Events, added: Mapping[str, Floats], path: Path) -> list[str]:
    """Write every row of the user's table, titles too, with columns `added` for each event."""
    table, separator = read.table, ";" if read.table.separator == ";" else ","
    has_commas = any(table.matches(i, r",\d").any() for i in chain(*read.columns.values()))
    point = "," if has_commas and (separator == ";" or path.suffix == ".tsv") else "."

    def column(name: str, values: Floats) -> Iterator[str]:
        while table.called(name):
            name += "_new"
        in_row = np.full(len(table.widths), np.nan)
        in_row[table.rows] = values[read.event_in_row]
        for row, value in enumerate(map(float, in_row)):
            number = "" if math.isnan(value) else f"{value:.15g}".replace(".", point)
            yield name if row == table.header else number

    beyond = (i + 1 for i in range(table.widths.max()) if any(map(any, table.column(i))))
    own = [chain.from_iterable(table.column(i)) for i in range(max(table.width, *beyond))]
    rows = zip(*own, *starmap(column, added.items()), strict=True)
    for_excel = table.file.encoding != "utf-8" or table.file.data().startswith(codecs.BOM_UTF8)
    return write_rows(rows, path, separator, "utf-8-sig" if for_excel else "utf-8")
