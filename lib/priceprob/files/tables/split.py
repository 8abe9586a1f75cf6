"""Split a text or a workbook into cells, each in the row where the user sees it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import batched, chain, islice, repeat, zip_longest
from typing import Any

import numpy as np

from priceprob.files.advice import to
from priceprob.files.file import MAX_BYTES, File, lines, pieces
from priceprob.files.labels import BLANK, MAX_SYMBOLS, check_length, fold
from priceprob.files.options import TableOptions
from priceprob.files.tables.table import BLOCK, JOIN, Table, row_name
from priceprob.files.tables.trim import first_row
from priceprob.files.tables.workbook import read_sheet

MAX_COLUMNS = 16_384
TOP = 100
"""How many rows down the header may be."""
UNSPLIT = "\x1f"
"""The separator of a table with a single column, whose commas belong to its cells."""
SEPARATORS = "\t;|,"
"""Where two fit equally well, the earlier wins, since it is the rarer inside a cell."""


def split(
    file: File, text: str | None, options: TableOptions, names: Sequence[str], ragged: bool = False
) -> Table:
    """Every row of `text`, or of the workbook if that is None.

    The columns that the user `names` help to choose the sheet and the separator. If the table is
    `ragged`, a row with one cell is no sign that it has a single column.
    """
    if text is None:
        return _stored(file, read_sheet(file, options.sheet, names), ",", {})
    separator, tall = options.sep, dict[int, int]()
    if hint := re.match(r'"?sep=([^"\n])"?(?=\n)', text):  # a line for Excel, which hides it
        text, separator = text[hint.end() :], separator or hint[1]
    separator = separator or _separator(text, names, ragged)
    if _has_row_names(text, separator):
        text = '""' + separator + text
    if '"' in text or separator == " ":
        return _stored(file, _quoted_rows(file, text, separator, tall), separator, tall)
    rows = map(str.split, chain.from_iterable(lines(text)), repeat(separator))
    return _stored(file, rows, separator, tall)


def _separator(text: str, names: Sequence[str], ragged: bool) -> str:
    """The one of SEPARATORS that fits the first rows best, or UNSPLIT for a single column."""
    wanted = set(map(fold, names))

    def fit(separator: str) -> tuple[bool, int, int]:
        """Whether it splits any row, how many `names` it finds, and how many rows share a width."""
        rows = _top(text[: 1 << 20], separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        found = max(len(wanted.intersection(map(fold, row))) for row in rows)
        return bool(widths), found, max(widths.values(), default=0)

    best = max(SEPARATORS, key=fit)
    top = _top(text, best)
    first, *below = top[first_row(top, names) :]
    has_columns = len(first) > 1 and (names or any(len(row) > 1 for row in below))
    return best if has_columns or ragged else UNSPLIT


def _has_row_names(text: str, separator: str) -> bool:
    """Whether R's write.table wrote this: each row has a quoted name, which has no heading."""
    header, *rows = _top(text, separator)
    if not (re.match('".*\n"', text) and {len(row) for row in rows} == {len(header) + 1}):
        return False
    return len({row[0] for row in rows}) == len(rows) and (len(header) > 1 or rows[0][0].isdigit())


def _reader(text: str, separator: str) -> Any:
    csv.field_size_limit(MAX_BYTES)
    ended = chain.from_iterable(map(io.StringIO, pieces(text)))
    padded = separator == " " or f'{separator} "' in text[:10_000]
    return csv.reader(ended, delimiter=separator, skipinitialspace=padded, strict=True)


def _top(text: str, separator: str) -> list[list[str]]:
    """The first rows, as far as they can be read."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(_reader(text, separator), TOP))
    return rows or [[]]


def _quoted_rows(
    file: File, text: str, separator: str, tall: dict[int, int]
) -> Iterator[list[str]]:
    """The rows of `text`. Each that runs over several lines is entered in `tall`; but if those
    lines look like whole rows themselves, stop at the stray quote."""
    reader, row, ahead = _reader(text, separator), -1, 1  # lines are `ahead` of rows
    try:
        for row, cells in enumerate(reader):
            if reader.line_num > row + ahead:
                own = separator.join(cells).split("\n")
                whole = sum(line.count(separator) == len(cells) - 1 for line in own)
                opens_alone = any(cell[:1] in ("\n", separator) for cell in cells if "\n" in cell)
                if 2 * whole > len(own) and (opens_alone or len(own) > 2):
                    raise file.error(
                        f'a stray quote (") takes {len(own):,} lines, which look like rows, into '
                        'one cell. Delete it, or write a cell that is one quote as """".',
                        at=row_name(row, tall),
                    )
                tall[row], ahead = len(own) - 1, reader.line_num - row
            yield cells
    except csv.Error as error:
        advice = 'Put a cell that holds a " in quotes, and double that ".'
        at = row_name(row + 1, tall)
        raise file.error(f"its quotes do not pair up ({error}). {advice}", at=at) from None
    if tall:
        file.notes.append(f"A quoted cell in row {min(tall) + 1} runs over several lines.")


def _stored(file: File, rows: Iterator[list[str]], separator: str, tall: dict[int, int]) -> Table:
    """All the `rows` as a Table, in which each that is not blank counts as data."""
    top, blocks = list(islice(rows, TOP)), list[list[str]]()
    widths, cells = [np.empty(0, np.int16)], 0
    for block in batched(chain(top, rows), BLOCK, strict=False):
        lengths = np.fromiter(map(len, block), np.int32, len(block))
        if (width := int(lengths.max())) > MAX_COLUMNS:
            way = to("read each line as a sequence", rows=True, unit="word")
            raise file.error(f"{width:,} columns are over the limit of {MAX_COLUMNS:,}.", way)
        cells += width * len(block)  # once stored, even an empty one takes a byte
        check_length(file, max(len(blocks) * BLOCK, cells * MAX_SYMBOLS // MAX_BYTES))
        columns = list(zip_longest(*block, fillvalue="")) or [("",) * len(block)]
        if not all(map(str.strip, columns[0])):
            lengths[[not "".join(row).strip(BLANK) for row in block]] = 0
        blocks.append(list(map(JOIN.join, columns)))
        widths.append(lengths.astype(np.int16))
    if not (every := np.concatenate(widths)).any():
        raise file.error("every cell is empty.")
    return Table(file, separator, top, blocks, every, tall, np.flatnonzero(every).astype(np.int32))
