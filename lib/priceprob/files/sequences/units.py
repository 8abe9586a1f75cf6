"""Cut a text into its units: characters, words, lines, or what stands between marks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import regex

from priceprob.files.advice import Unclear, to
from priceprob.files.file import File, lines, pieces
from priceprob.files.labels import Tokens, check_length, numbered
from priceprob.files.options import Layout
from priceprob.files.wording import quoted

SAMPLE = 1 << 16
"""How many characters are enough to tell what sort of text it is."""
WRAPPED = 30
"""Lines of one length, this long or longer, are one run of characters that was wrapped."""
END, EMPTY = "\0", "\x1a"
"""Characters that stand for the end of a sequence, and for an empty cell."""
IN_UNITS = to("read it as characters", unit="char"), to("read it as words", unit="word")
WORD = re.compile(r"[^\s,;|]+")
_PUNCTUATION = regex.compile(
    r"""^[\p{Ps}\p{Pi}"'_¿¡]+|[\p{Pe}\p{Pi}\p{Pf}\p{Terminal_Punctuation}"'_…]+$"""
)
_SPACED = re.compile(r"(?<=\S) +([^\w\s,]+|_+) +(?=\S)")
_TIGHT = re.compile(r"(?<=[^\W_])(?!\.\d)([^\w\s,;|]+|_+)(?=[^\W_])")


def cut(file: File, text: str, layout: Layout) -> Tokens | None:
    """`text` cut into the units that `layout` names, or that are evident. None if neither."""
    text, unit, by_line = unicodedata.normalize("NFC", text), layout.unit, layout.rows
    if unit == "line":
        if by_line:
            raise file.error("if each line is a sequence, then a line cannot be a symbol.")
        return _lines(file, text, layout.blank)
    body = text.strip()
    mark = joining_mark(body[:SAMPLE], by_line)
    if mark and unit == "char" and re.search(r"(?!NA)\w\w", body[:SAMPLE].replace(mark, " ")):
        mark = None  # it joins words, and characters were asked for
    if mark:
        file.notes.append(f"Read {quoted(mark)} as what parts the symbols.")
        end = [END] if by_line else []
        blocks = ([x for line in some for x in _parts(line, mark) + end] for some in lines(body))
        return _in_sequences(numbered(file, blocks), END, END)
    if unit == "word":
        return _words(file, body, by_line)
    tokens = _spaced_characters(file, text, layout) or _running_characters(file, body, layout)
    if tokens and file.encoding == "cp1252" and not layout.encoding:
        cause = "the text is not UTF-8, and its characters depend on its encoding, such as gbk."
        raise file.error(f"{cause} In Western Europe it is cp1252.", to("name that", encoding=...))
    if tokens and "\n" in body and not by_line and len(body.partition("\n")[0]) > 2:
        file.notes.append("Read the lines as one sequence.")
    return tokens


def _lines(file: File, text: str, blank: str | None) -> Tokens:
    """A symbol on each line. `blank` says what an empty line means."""
    tokens = numbered(file, lines(text.strip()))
    filled = tokens.matching(str.strip)
    if blank is None and not filled.all():
        above = text.count("\n", 0, len(text) - len(text.lstrip()))
        raise ask_about_blank(file, above + int(filled.argmin()))
    return replace(tokens, codes=tokens.codes[filled]) if blank == "skip" else tokens


def ask_about_blank(file: File, line: int) -> Unclear:
    return file.error(
        "this line is empty. In a single column that may be a missing value or mere spacing.",
        to("read it as missing", blank="gap"),
        to("skip it", blank="skip"),
        to("read it as a label of its own", blank="label"),
        at=f"line {line + 1}",
    )


def _cells(file: File, text: str, by_line: bool) -> Tokens:
    """What stands between white space, commas, semicolons and bars; a,,b has an empty cell."""
    text = text.replace(";", ",").replace("|", ",").replace("\n", f" {END} " if by_line else "\t")
    text = re.sub(", *(?=,)", f",{EMPTY}", text).replace(",", " ")
    tokens = _in_sequences(numbered(file, map(str.split, pieces(text, r"\s"))), END, END)
    return replace(tokens, labels=[label.replace(EMPTY, "") for label in tokens.labels])


def _words(file: File, text: str, by_line: bool) -> Tokens:
    """The `_cells` of a text, less the punctuation of a sentence."""
    text = re.sub("([,;|—«»])[\"'”’)]+(?!\\S)", r"\1\t", text)  # quotes that close after these
    tokens = _cells(file, re.sub("»[.:!?]*|[—«]", "\t", text), by_line)
    bare = [_PUNCTUATION.sub("", word) or word for word in tokens.labels]
    if bare != tokens.labels:
        file.notes.append("Quotes, brackets and stops at the ends of words were left out.")
    return replace(tokens, labels=bare)


def are_characters(cells: Collection[str]) -> bool:
    """Whether each of `cells` is a single character or a missing value."""
    return all(len(cell.strip()) <= 1 or cell.strip() == "NA" for cell in cells)


def _spaced_characters(file: File, text: str, layout: Layout) -> Tokens | None:
    """Single characters with separators, or one to a line; else None."""
    if not are_characters(WORD.findall(text[:SAMPLE])):
        return None
    if not layout.rows and are_characters(text[:SAMPLE].split("\n")):
        tokens = _lines(file, text, layout.blank)
    else:
        tokens = _cells(file, text.strip(), layout.rows)
    return tokens if are_characters(tokens.seen) else None


def _running_characters(file: File, body: str, layout: Layout) -> Tokens | None:
    """Every character but the lines' ends. With no unit, None unless they are one run: on one
    line, a sequence to a line, or wrapped at one width."""
    if any(pair in body for pair in (" \n", "\t\n", "\n ", "\n\t")):
        body = "\n".join(map(str.strip, body.split("\n")))
    width = body.find("\n")
    is_wrapped = width >= WRAPPED and body[width :: width + 1] == "\n" * body.count("\n")
    is_run = (layout.rows or width < 0 or is_wrapped) and not any(x in body for x in " \t\xa0,;|")
    if not (layout.unit or is_run):
        return None
    if " " in body or "\t" in body:
        body = re.sub(r"[^\S\n]+" if layout.rows else r"\s{2,}|[^\S ]", " ", body)
        file.notes.append("Each run of white space counts as one space.")
    return characters(file, body, "\n", "\n" if layout.rows else "")


def characters(file: File, text: str, drop: str, stop: str) -> Tokens:
    """The characters of `text`, less those in `drop`. Each `stop` begins a new sequence."""
    check_length(file, len(text) - sum(map(text.count, drop)))
    if text.isascii():
        tokens = Tokens(file, list(map(chr, range(128))), np.frombuffer(text.encode(), np.int8))
        return _in_sequences(tokens, drop, stop)
    graphemes = (regex.findall(r"\X", piece) for piece in pieces(text, r"\n|[ -~](?=[ -~])"))
    return _in_sequences(numbered(file, graphemes), drop, stop)


def _in_sequences(tokens: Tokens, drop: str, stop: str) -> Tokens:
    """`tokens`, less the characters in `drop`. Each `stop`, which is dropped, begins a sequence."""
    dropped = tokens.matching(lambda label: label in set(drop))
    stops = np.flatnonzero(tokens.matching(lambda label: label in set(stop)))
    starts = np.append(0, stops - np.searchsorted(np.flatnonzero(dropped), stops))
    return replace(tokens, codes=tokens.codes[~dropped], starts=starts, missing={"", "NA"})


def joining_mark(text: str, by_line: bool) -> str | None:
    """The mark, with no letter or digit, that fills every second place, as in a > b > a.

    The parts between marks must be better symbols than the text's words: short, and recurring
    unless they are few or the mark has spaces round it.

    >>> joining_mark("e-mail > paid search > e-mail > e-mail", False), joining_mark("a-b-a", False)
    ('>', '-')
    >>> joining_mark("e-mail web e-mail web", False) is None
    True
    """
    filled = list(filter(str.strip, text[:SAMPLE].split("\n")))
    for pattern, spaced in ((_SPACED, True), (_TIGHT, False)):
        for mark, _ in Counter(pattern.findall(text[:SAMPLE])).most_common(1):
            parts = [part for line in filled for part in _parts(line, mark)]
            are_many = len(parts) >= len(filled) * (1.1 if by_line or spaced else 2.5)
            are_labels = sum(not re.search(r"\w", part) for part in parts) <= len(parts) / 10
            length = sum(max(len(WORD.findall(part)), 1) for part in parts) / max(len(parts), 1)
            recur = 2 * len(set(parts)) <= len(parts)
            if length == 1:
                fit = spaced or recur or max(map(len, parts)) == 1
            else:
                are_fewer = len(set(parts)) <= len(set(WORD.findall(text[:SAMPLE])) - {mark})
                fit = length <= 3 and are_fewer and (recur or (spaced and len(parts) < 20))
            if are_many and are_labels and fit:
                return str(mark)
    return None


def _parts(line: str, mark: str) -> list[str]:
    """What stands between the marks in `line`, which may end with one."""
    line = line.strip().removesuffix(mark)
    return list(map(str.strip, line.split(mark))) if line else []
