"""Is this row a note? Titles, comments and footnotes are skipped; totals and remarks stop us."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from priceprob.files.advice import to
from priceprob.files.labels import BLANK, MISSING, Tokens, fold, has_digit, is_number
from priceprob.files.tables.table import Table
from priceprob.files.wording import counted, listed, quoted

_COMMENT = r"# (?<![^#\0]# )"
"""A cell that begins with one # or more, and then a space. It must be alone in its row."""
_TOTAL = re.compile(
    r"(?i)(grand )?(totals?|sum|mean|average)\b(:.*|[\W\d]*|\t.*)|(source|notes?):.*\t.*"
)
_FOOTNOTE = re.compile(r"(?i)```|(\*|(source|notes?):)[^\t]+|[^\t ]+( [^\t ]+){3,}")
"""These two match a row's cells, joined by tabs. Four words alone in a row are a footnote."""


def trim(table: Table, names: Sequence[str], ragged: bool = False) -> Table:
    """`table` less its title, comments and footnotes. The user `names` some of its columns.

    It is as wide as its first row or, if it is `ragged`, as its longest.
    """
    top, first = table.top, first_row(table.top, names)
    if ragged:  # then a short row is a title only if its cells occur nowhere below
        below = {fold(cell) for row in top[first:] for cell in row} - {""}
        first = next((i for i in range(first) if below.intersection(map(fold, top[i]))), first)
    table = table.take(table.rows >= first)
    table = replace(table, width=int(table.widths[table.rows if ragged else table.rows[0]].max()))
    cells = enumerate(table.row(table.rows[0]))
    used = [i for i, cell in cells if cell.strip(BLANK) or table.filled(i).any()]
    return _without_footnotes(_without_comments(replace(table, used=used)))


def first_row(top: list[list[str]], names: Sequence[str]) -> int:
    """The first of the `top` rows that is no title.

    That is the one with most of `names`, unless a lone name recurs below as a label does; or else
    the first with over half the usual number of cells filled.
    """
    sizes = [sum(bool(cell.strip(BLANK)) for cell in cells) for cells in top]
    usual = np.median([size for size in sizes if size] or [0])
    heads_index = [len(cells) == 2 and not cells[0] for cells in top]  # as pandas heads a Series
    filled = (i for i, size in enumerate(sizes) if size and (size > usual / 2 or heads_index[i]))
    full = next(filled, 0)
    wanted = {fold(name) for name in names if not name.isdecimal()}
    if not wanted and full == 1 and len(top[0]) == 1 and all(map(is_number, top[1])):
        return 0  # a single column with decimal commas
    hits = [len(wanted.intersection(map(fold, cells))) for cells in top]
    best = hits.index(max(hits))
    is_label = best > full and hits.count(max(hits)) > 1 and len(wanted) == 1 < len(top[best])
    return full if hits[best] == hits[full] or is_label else best


def _without_comments(table: Table) -> Table:
    comments = table.matches(0, _COMMENT) & (table.rows > table.rows[0])  # that may be the header
    for column in range(1, table.width if comments.any() else 0):
        comments &= ~table.filled(column)
    if not 0 < comments.sum() < len(comments) / 2:
        return table
    said = table.cells(0, comments)
    table.file.notes.append(f"Skipped {counted(len(said), 'comment')}: {listed(said, 2)}.")
    return table.take(~comments)


def _without_footnotes(table: Table) -> Table:
    """`table` less its footnotes. A total is an error, as is a footnote that might be a label."""
    body = table.take(slice(1, None))
    columns = map(body.sample, range(min(int(table.widths.max()), 20)))
    texts = ["\t".join(cells).strip("\t") for cells in zip(*columns, strict=True)]
    like = [bool(_TOTAL.fullmatch(text) or _FOOTNOTE.fullmatch(text)) for text in texts]
    first = like.index(True) if any(like) else 0
    if first == 0 or not all(like[first:]):  # there is none, or the data look like that too
        return table
    foot = texts[first:]
    said = listed([text.replace("\t", " ") for text in foot], 3)
    if len(table.used) == 1 or any(map(_TOTAL.fullmatch, foot)):
        cause = f"{said} looks like a total or a footnote. Delete it or, if it is data, reword it."
        raise table.error(cause, index=-len(foot))
    table.file.notes.append(f"Skipped as a footnote, from {table.place(None, -len(foot))}: {said}.")
    return table.take(slice(-len(foot)))


def refuse_remarks(table: Table, column: int, tokens: Tokens) -> None:
    """Stop at a remark at either end of a `column` of symbols, whose cells are `tokens`.

    A remark occurs only once. It is wordier than any symbol, or its row lacks the dates or
    numbers that all the other rows have.
    """
    counts = tokens.tally()
    if 3 * len(counts) > 2 * counts.total():  # then to occur once is nothing strange
        return
    for end, inwards in ((-1, -1), (0, 1)):
        labels = map(fold, tokens.spelt(slice(end, end + 9 * inwards, inwards)))
        lone = list(takewhile(lambda label: counts[label] == 1, labels))
        if not lone or len(table.rows) < len(lone) + 3:
            continue
        words = {label: len(re.findall(r"[^\s()]+|[()]", label)) for label in counts}
        longest = max(map(words.__getitem__, counts.keys() - lone), default=0)
        is_remark = any(" " in label and words[label] > longest + 1 for label in lone)
        for other in table.others([column]):
            cells = table.sample(other)[::inwards]
            if all(map(has_digit, cells[len(lone) :])) and not has_digit(cells[0]):
                lacks_id = end == -1 and other == table.used[0]
                is_remark |= lacks_id or cells[0].lower() not in MISSING
        if is_remark:
            label, way = tokens.labels[tokens.codes[end]], to("read it as a symbol", alphabet=...)
            cause = f"{quoted(label)} looks like a note, not data. Delete this row."
            raise tokens.error(cause, way, label=label)
