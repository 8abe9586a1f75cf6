"""The cells of a file, with its columns found by name and its rows of data marked."""

import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import chain

import numpy as np

from priceprob.errors import did_you_mean
from priceprob.files.advice import Unclear, Way, to
from priceprob.files.file import File
from priceprob.files.labels import BLANK, MAX_SYMBOLS, Tokens, fold, number, numbered
from priceprob.files.wording import listed, quoted, visible
from priceprob.validate import Floats, Ints, Mask

BLOCK = 256
"""Rows stored together: so few that they are split before the garbage collector looks at them."""
JOIN = "\0"
"""What stands between the cells of a column in a block. No text has it."""


@dataclass(frozen=True)
class Table:
    """All the cells of a file. Each stage returns a copy in which fewer `rows` are data.

    A `row` counts the file's rows from 0, and an `index` counts along `rows`. The arrays that the
    methods return have an item for each index.
    """

    file: File
    separator: str
    top: list[list[str]] = field(repr=False)
    """The file's first rows, among which the header is sought."""
    blocks: list[list[str]] = field(repr=False)
    """For each BLOCK of rows, one string for each column that they reach. This spares memory."""
    widths: Ints
    """How many cells each row of the file has; 0 if they are all blank."""
    tall: dict[int, int]
    """How many line ends the cells of a row hold, for each row that has any."""
    rows: Ints
    """The rows of data, in the order in which they are to be read."""
    width: int = 0
    used: Sequence[int] = ()
    """The columns that have a name or any data."""
    header: int | None = None

    def take(self, chosen: Ints | Mask | slice) -> Table:
        return replace(self, rows=self.rows[chosen])

    def headed(self, index: int = 0) -> Table:
        """The table with its header at `index`, and so its data below that."""
        return replace(self, header=int(self.rows[index]), rows=self.rows[index + 1 :])

    @cached_property
    def names(self) -> list[str]:
        cells = [""] * self.width if self.header is None else self.row(self.header)
        return [cell.strip(BLANK) for cell in cells[: self.width]]

    def others(self, columns: Collection[int]) -> list[int]:
        """The used columns that some row of data reaches, other than `columns`."""
        reach = int(self.widths[self.rows].max(initial=0))
        return [i for i in self.used if i < reach and i not in columns]

    def called(self, name: str) -> list[int]:
        """The columns with this `name`, in any letter case."""
        return [i for i, own in enumerate(self.names) if fold(own) == fold(name)]

    def find(self, name: str) -> int:
        """The column called `name`, in any letter case, or with that number."""
        found = [i for i in self.called(name) if self.names[i] == name.strip()] or self.called(name)
        if len(found) > 1:
            cause = f"columns {found[0] + 1} and {found[1] + 1} are both called {quoted(name)}."
            raise self.error(f"{cause} Rename one, or give its number.")
        if found or (name.isdecimal() and 1 <= int(name) <= self.width):
            return found[0] if found else int(name) - 1
        has = listed(self.names, 40) if any(self.names) else f"columns 1 to {self.width}"
        hint = did_you_mean(name, map(visible, self.names))
        ways = (
            [to("split it into several columns", sep=...)]
            if self.width == 1 and self.names[0]
            else []
        )
        raise self.error(f"no column is called {quoted(name)}. It has {has}.{hint}", *ways)

    def find_each(self, *names: str | None) -> set[int]:
        return {self.find(name) for name in names if name is not None}

    def find_all(self, pattern: str) -> list[int]:
        """The column called `pattern`; or else those in a range, A:B, or that match, as p_*."""
        if self.called(pattern):
            return [self.find(pattern)]
        if colons := [i for i, character in enumerate(pattern) if character == ":"]:
            at = next((at for at in colons if self.called(pattern[:at])), colons[0])
            first = self.find(pattern[:at]) if at else 0
            last = self.find(pattern[at + 1 :]) if pattern[at + 1 :] else self.width - 1
            return list(range(first, last + 1) or range(first, last - 1, -1))
        like = [i for i, name in enumerate(self.names) if fnmatchcase(fold(name), fold(pattern))]
        return like or [self.find(pattern)]

    def name(self, column: int) -> str:
        """What to type for `column`: its name if that will find it, or else its number."""
        name = self.names[column]
        return name if name and self.called(name) == [column] else str(column + 1)

    def title(self, column: int) -> str:
        """What a sentence calls `column`."""
        return quoted(self.names[column]) if self.names[column] else str(column + 1)

    def _joined(self, column: int, block: int) -> str:
        """The cells of `column` in one block, with a JOIN between each two."""
        own = self.blocks[block]
        return own[column] if column < len(own) else JOIN * own[0].count(JOIN)

    def column(self, column: int) -> Iterator[list[str]]:
        """The cells of `column` in every row of the file, a block at a time."""
        return (self._joined(column, block).split(JOIN) for block in range(len(self.blocks)))

    def row(self, row: int) -> list[str]:
        block, at = divmod(row, BLOCK)
        columns = range(max(self.width, self.widths[row]))
        return [self._joined(column, block).split(JOIN, at + 1)[at] for column in columns]

    def cells(
        self, column: int, chosen: Ints | Mask | slice | list[int] = slice(None)
    ) -> list[str]:
        rows = self.rows[chosen]
        blocks = {i: self._joined(column, i).split(JOIN) for i in set((rows // BLOCK).tolist())}
        return [blocks[row // BLOCK][row % BLOCK] for row in rows.tolist()]

    def archived(self, column: int) -> Callable[[int], str]:
        """The cell of `column` in any row, from a zipped copy, so that the table may be freed."""
        kept = [zlib.compress(self._joined(column, i).encode(), 1) for i in range(len(self.blocks))]
        return lambda row: zlib.decompress(kept[row // BLOCK]).decode().split(JOIN)[row % BLOCK]

    def sample(self, column: int) -> list[str]:
        """The cells of `column` in the first and the last hundred rows of data, trimmed."""
        last = slice(max(100, len(self.rows) - 100), None)
        return [x.strip(BLANK) for x in self.cells(column, slice(100)) + self.cells(column, last)]

    def matches(self, column: int, pattern: str) -> Mask:
        """Where `pattern` is found in a cell. It is first sought in whole blocks, for speed."""
        search, found = re.compile(pattern).search, np.zeros((len(self.blocks), BLOCK), bool)
        for i, block in enumerate(self.blocks):
            if column < len(block) and search(block[column]):
                cells = block[column].split(JOIN)
                found[i, : len(cells)] = list(map(bool, map(search, cells)))
        return found.ravel()[self.rows]

    def filled(self, column: int) -> Mask:
        return self.matches(column, f"[^{BLANK}{JOIN}]")

    def numbers(self, column: int) -> Floats:
        """The `number` in each cell. Python would read 1_0 as 10, but it is no number."""
        blocks = (self._joined(column, block) for block in range(len(self.blocks)))
        plain = (cells.replace(",", ".").replace("_", "?").split(JOIN) for cells in blocks)
        return np.fromiter(map(number, chain.from_iterable(plain)), float)[self.rows]

    def hashes(self, columns: Collection[int]) -> Ints:
        """A number for each row, which is the same for rows with the same cells in `columns`."""
        cells = [chain.from_iterable(self.column(column)) for column in columns]
        return np.fromiter(map(hash, zip(*cells, strict=True)), np.int64)[self.rows]

    def codes(self, column: int) -> Ints:
        """A number from 0 up for each cell, the same for the same text."""
        return np.unique_inverse(self.hashes([column]))[1]

    def tokens(self, column: int, most: int = MAX_SYMBOLS) -> Tokens:
        """The cells of `column`, which may have `most` different labels."""
        every, place = numbered(self.file, self.column(column), most), partial(self.place, column)
        title = f"column {self.title(column)}"
        return Tokens(self.file, every.labels, every.codes[self.rows], place, title)

    def place(self, column: int | None, index: int) -> str:
        """Where the user finds a cell; or with no `column`, a row of data."""
        row = row_name(int(self.rows[index]), self.tall)
        return row if column is None else f"{row}, column {self.title(column)}"

    def error(self, message: str, *ways: Way, index: int | None = None) -> Unclear:
        """What is wrong with the table, or with one row of it, and the `ways` on."""
        return self.file.error(message, *ways, at="" if index is None else self.place(None, index))

    def refuse(self, wrong: Mask, column: int | None, message: str, *ways: Way) -> None:
        """Stop at the first row that is `wrong`, in one `column` or in all."""
        if wrong.any():
            raise self.file.error(message, *ways, at=self.place(column, int(wrong.argmax())))

    def refuse_cell(self, wrong: Mask, column: int, message: str, *ways: Way) -> None:
        """Stop at the first `wrong` cell of `column`: quote it, and go on with `message`."""
        if wrong.any():
            [cell] = self.cells(column, [int(wrong.argmax())])
            self.refuse(wrong, column, f"{quoted(cell)} {message}", *ways)


def row_name(row: int, tall: dict[int, int]) -> str:
    """The row as a spreadsheet numbers it, and as a text editor does if that differs."""
    extra = sum(lines for above, lines in tall.items() if above < row)
    return f"row {row + 1} (line {row + 1 + extra})" if extra else f"row {row + 1}"
