"""Is this row a header? It is if it has the names that the user gave, or labels that no data have.

A rare symbol can occur just once too. Where nothing else tells the two apart, we ask.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from priceprob.files.advice import Unclear, to
from priceprob.files.file import File
from priceprob.files.labels import MAX_SPELLINGS, MISSING, Tokens, fold, has_digit, is_number
from priceprob.files.tables.table import Table
from priceprob.files.wording import listed, quoted

AS_DATA = to("read it as data", header=False)
_shape = partial(re.compile(r"\d+").sub, "0")  # t1 and t12 are both t0


def find_header(table: Table, names: Sequence[str], said: bool | None, column: int | None) -> Table:
    """`table` with its header set, if it has one.

    The user `names` some columns, and may have `said` whether there is a header. If neither
    settles it, the labels do: those of one `column` of symbols or, if that is None, of all.
    """
    headed = table if said is False else table.headed()
    if said is not False and all(name.isdecimal() and int(name) <= table.width for name in names):
        if column is None:
            headed = headed if said or _heads_rows(table) else table
        elif not said and any(headed.find(name) != table.find(name) for name in names):
            raise ask_about_header(table.file, headed.names)
        else:
            headed = _headed_column(table, table.tokens(column, MAX_SPELLINGS), said)
        if (row := headed.header) is not None:
            table.file.notes.append(f"Read row {row + 1} as the header: {listed(headed.names, 3)}.")
    if not len(headed.rows):
        raise table.error("there is a header, but no row of data below it.")
    if len(table.used) > 1 and any(headed.names) and not all(map(is_number, headed.names)):
        _refuse_second_header(headed)
    return headed


def ask_about_header(file: File, cells: Sequence[str]) -> Unclear:
    ways = to("skip it as the header", header=True), AS_DATA
    return file.error(f"{listed(cells)} may be a header or data.", *ways, at="first row")


def are_names(labels: Sequence[str], symbols: Collection[str]) -> bool | None:
    """Whether a row's or a column's `labels` are headings or ids, not symbols; None if in doubt.

    Most of them must be absent from the `symbols` found elsewhere, and of another sort: more
    numerous, numbered as t1 and t2 are, words among numbers, or words among single characters.
    """
    own = [label for label in labels if label not in MISSING]
    if not (symbols and are_new(own, symbols)):
        return False
    names, shapes = {label for label in own if label not in symbols}, set(map(_shape, symbols))
    are_unlike = (
        len(names) > max(len(symbols), 4)
        or sum(has_digit(name) and _shape(name) not in shapes for name in names) > 1
        or (all(map(is_number, symbols)) and not any(map(is_number, names)))
        or max(map(len, symbols)) == 1 < min(map(len, names))
    )
    if are_unlike and 2 * len(names) > len(own):
        return True
    return None if names == set(own) else False


def are_new(labels: Collection[str], symbols: Collection[str]) -> bool:
    """Whether most of `labels` are not among the `symbols`."""
    return 2 * sum(label not in symbols for label in labels) > len(labels)


def _heads_rows(table: Table) -> bool:
    """Whether the first row is a header, where each row is a sequence."""
    if len(table.used) == 1:
        return False
    first = [fold(cell) for cell in table.row(table.rows[0]) if cell.strip()]
    below = table.take(slice(1, None))
    later = below.others([0])  # the first column may number the rows, as the headings do columns
    symbols = {fold(cell) for i in later for cell in below.sample(i)}.difference(MISSING)
    verdict = 2 * len(set(first)) > len(first) and are_names(first, symbols)
    steps = np.diff([int(label) for label in first if re.fullmatch(r"\d{1,9}", label)])
    counts_up = len(steps) > 1 and (steps == 1).all()  # as waves, ages and years do
    has_no_data = not symbols and len(set(first)) == len(first) > 3
    if verdict is None or (not verdict and (counts_up or has_no_data)):
        raise ask_about_header(table.file, table.row(table.rows[0]))
    return verdict


def _headed_column(table: Table, tokens: Tokens, said: bool | None) -> Table:
    """`table`, headed if its column of `tokens` begins with a name, perhaps below a title."""
    counts, top = tokens.tally(), tokens.spelt(slice(len(table.top)))
    few_are_lone = 20 * list(tokens.seen.values()).count(1) < len(tokens.codes)

    def is_name(at: int) -> bool | None:
        """Whether the cell `at` an index is a heading, since it is unique; None if in doubt."""
        if at == len(top) or tokens.seen[top[at]] > 1 or fold(top[at]) in MISSING:
            return False
        label, below = fold(top[at]), counts - Counter(map(fold, top[: at + 1]))
        if counts[label] > 1:  # in another spelling
            return None
        if is_number(label) and (any(map(is_number, below)) or not below):
            return None if label == "0" and few_are_lone else False  # pandas heads a Series with 0
        are_letters = all(len(one) == 1 and one.isalpha() for one in [label, *below])
        # c may be one of a and b, but x is not; and any letter may be a coin's other side
        if are_letters and (len(below) == 1 or any(abs(ord(label) - ord(x)) < 4 for x in below)):
            return None
        return True

    if not said and is_name(0) is None:
        raise ask_about_header(table.file, top[:1])
    if not said and not is_name(0):
        refuse_heading_again(table, tokens, top[0])
        table.file.notes.append(f"Read {quoted(top[0])} in {table.place(None, 0)} as data.")
        return table
    if len(table.used) > 1:
        return table.headed()
    at, empty_below = 0, np.diff(table.rows[: len(top)], append=0) > 1
    while (empty_below[at] or " " in top[at].strip()) and is_name(at + 1) is not False:
        at += 1  # the row above was a title
    stands_out = few_are_lone or _are_plain(counts.keys() - map(fold, top[: at + 1]))
    if is_name(at + 1) or (at > 0 and not (empty_below[at - 1] or stands_out)):
        doubted = top[: at + 1 + bool(is_name(at + 1))]
        ways = [to(f"take {quoted(name)}", column=name) for name in doubted[-3:]]
        cause = f"the header could be any of {listed(doubted, 3)}."
        raise table.error(cause, *ways, to("read them as data", header=False))
    return table.headed(at)


def _are_plain(labels: Collection[str]) -> bool:
    """Whether all are single characters or numbers, among which a word stands out."""
    return all(len(label) == 1 or is_number(label) for label in labels)


def _refuse_second_header(table: Table) -> None:
    """Stop at a row of units below the header, or at one that has its first few names again."""
    first, *below = (table.row(row) for row in table.rows[:6])
    numeric = [i for i in table.others(()) if below and all(is_number(row[i]) for row in below)]
    units = [first[i] for i in numeric if fold(first[i]) not in MISSING]
    if (len(units) > 1 or "".join(units).startswith(("(", "["))) and not any(map(is_number, first)):
        cause = f"{listed(units, 3)} look like units, or a second row of headings. Delete this row."
        raise table.error(cause, index=0)
    again, heading = np.ones(len(table.rows), bool), table.row(table.header or 0)
    for column in [i for i, name in enumerate(table.names) if name][:3]:
        if again.any():  # match the whole cell, which may begin with a byte-order mark
            name = re.escape(heading[column])
            again &= table.matches(column, rf"{name}(?<![^\0\ufeff]{name})(?![^\0])")
    table.refuse(again, None, "the header comes again. Delete this row.")


def refuse_heading_again(table: Table, tokens: Tokens, heading: str) -> None:
    """Stop if the `heading` of a single column, or its first label, may be a header that was
    pasted in again: it is far rarer than the other `tokens`, and never comes twice running."""
    key, others = fold(heading), tokens.tally()
    del others[key]
    if not others or is_number(key) or key in MISSING or heading not in tokens.labels:
        return
    places = np.flatnonzero(tokens.codes == tokens.labels.index(heading))
    is_unlike = len(key) > 1 and _are_plain(others)
    usual = others.total() if is_unlike else np.median(list(others.values()))
    again = places[1:] if table.header is None else places
    if len(again) and 5 * len(places) <= usual and (np.diff(places) > 1).all():
        way = AS_DATA if table.header is None else to("read it as a symbol", alphabet=...)
        cause = f"the header comes again. Delete this row, if {quoted(heading)} is a header."
        raise table.error(cause, way, index=int(again[0]))
