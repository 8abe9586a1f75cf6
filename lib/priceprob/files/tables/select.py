"""Select the rows that the user wants, and sort them into groups."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from priceprob.files.labels import Tokens, fold, merge_spellings
from priceprob.files.options import parse_condition
from priceprob.files.tables.table import Table
from priceprob.files.tables.workbook import refuse_uncalculated
from priceprob.files.wording import counted, listed, quoted
from priceprob.validate import Ints


def select(
    table: Table, needed: Collection[int], where: Sequence[str], keep_case: bool = False
) -> Table:
    """The rows that meet the conditions `where`. Each row must reach the `needed` columns."""
    notes, start = table.file.notes, table.rows[0] if table.header is None else table.header
    if above := ["".join(table.row(row)).strip() for row in range(start) if table.widths[row]]:
        notes.append(f"Skipped as a title, above row {start + 1}: {listed(above, 3)}.")
    _refuse_slipped_cells(table, max(needed, default=0))
    empty = np.count_nonzero(table.widths[table.rows[0] : table.rows[-1]] == 0)
    if empty and len(table.used) > 1:
        notes.append(f"Skipped {counted(int(empty), 'empty row')}.")
    table = _matching(table, where, keep_case) if where else table
    refuse_uncalculated(table, needed)
    return table


def _refuse_slipped_cells(table: Table, last_needed: int) -> None:
    separator, widths = quoted(table.separator), table.widths[table.rows]
    for column in range(table.width, widths.max()):
        cause = f"the row has more cells than the header's {table.width}."
        advice = f"Put quotes round a cell that holds a {separator}, or mend the header."
        table.refuse(table.filled(column), None, f"{cause} {advice}")
    reaches = widths > last_needed
    has_later = np.logical_or.accumulate(reaches[::-1])[::-1]  # the last rows may be yet to come
    cause = f"the row ends before column {table.title(last_needed)}, so its cells may have slipped."
    table.refuse(has_later & ~reaches, None, f"{cause} Keep the {separator} of each empty cell.")


def _matching(table: Table, where: Sequence[str], keep_case: bool) -> Table:
    """The rows that meet the conditions. A column may equal any one of the values given for it."""
    values: dict[tuple[int, bool], set[str]] = defaultdict(set)
    for name, equal, value in map(parse_condition, where):
        values[table.find(name), equal].add(fold(value, keep_case))
    kept = np.ones(len(table.rows), bool)
    for (column, equal), wanted in values.items():
        refuse_uncalculated(table, [column])
        cells = table.tokens(column)
        if unseen := sorted(wanted - {fold(label, keep_case) for label in cells.seen}):
            raise cells.error(
                f"no cell is {quoted(unseen[0])}. It has {listed([*cells.seen], 12)}."
            )
        spellings = {label for label in cells.labels if fold(label, keep_case) in wanted}
        kept &= cells.matching(spellings.__contains__) == equal
    if not kept.any():
        raise table.error(f"no row meets all of {listed(where)}.")
    table.file.notes.append(f"Kept {kept.sum():,} of {len(kept):,} rows, where {listed(where)}.")
    return table.take(kept)


def groups_in(table: Table, names: Sequence[str], what: str, keep_case: bool = False) -> Tokens:
    """Each row's group: one for each combination of cells in the columns `names`, in their order.

    With no column, all the rows are one group. A message calls a group a `what`.
    """
    groups = Tokens(table.file, [""], np.zeros(len(table.rows), np.int8))
    for i, column in enumerate(map(table.find, names)):
        cells = replace(table.tokens(column), missing=())
        empty = ~cells.matching(fold)
        table.refuse(empty, column, f"the {what} is empty. Fill it in on every row.")
        own = merge_spellings(cells, keep_case=keep_case)
        if i > 0:
            _, firsts, codes, _ = np.unique_all(paired(groups.codes, own.codes))
            both = zip(groups.spelt(firsts), own.spelt(firsts), strict=True)
            own = Tokens(table.file, list(map(", ".join, both)), codes)
        groups = own
    return groups


def paired(first: Ints, second: Ints) -> Ints:
    """One code for each pair of codes, which sorts by the first and then by the second."""
    return first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second


def distinct(codes: np.ndarray) -> int:
    return len(np.unique(codes))
