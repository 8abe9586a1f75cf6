"""Sequences in FASTA, and in plain text less its comments and title."""

import re
from dataclasses import replace

import numpy as np

from priceprob.files.advice import to
from priceprob.files.file import File
from priceprob.files.labels import check_length, is_number
from priceprob.files.options import Layout
from priceprob.files.sequences import units
from priceprob.files.sequences.symbols import Sequences, as_sequences
from priceprob.files.sequences.units import SAMPLE
from priceprob.files.tables.header import are_new, ask_about_header
from priceprob.files.wording import counted, listed, quoted

TABLES = (".csv", ".tsv", ".tab", ".xlsx")
_COMMENT = re.compile(r"^(?:#|%|//)(?=.* ).*\n?", re.MULTILINE)
_UNITS = {"char": r"[^\W_]", "word": r"[^\W_]+", "line": r"\S.*"}


def read_text(file: File, text: str, layout: Layout) -> Sequences | None:
    """The symbols of FASTA or plain text, or None if the text is a table after all."""
    is_fasta = re.match(r"\s*([;#].*\n\s*)*>.*\n\s*([A-Za-z*>;-]|$)", text)
    if is_fasta and file.suffix not in TABLES and layout.unit in (None, "char"):
        return _fasta(file, text, layout)
    if _is_table(file, text, layout):
        return None
    text, comments = _without_comments(text, keep_lines=layout.rows)
    if layout.header:
        text = re.sub(r"\S.*", "", text, count=1)
    if layout.header is not False and layout.unit:
        _refuse_title(file, text, layout)
    if (tokens := units.cut(file, text, layout)) is None:
        lines = text[:SAMPLE].strip().split("\n")
        if layout.rows or len(set(lines)) <= len(lines) / 2:
            return None  # cells, or lines that recur as the labels of a column do
        ways = *units.IN_UNITS, to("read it as lines", unit="line"), to("read a table", column=...)
        raise file.error(f"say what a symbol is. The first line is {quoted(lines[0])}.", *ways)
    if comments:
        file.notes.append(f"Skipped {counted(len(comments), 'comment')}: {listed(comments, 2)}.")
    first = 1 + text.count("\n", 0, len(text) - len(text.lstrip()))
    names = [f"line {first + i}" for i in range(len(tokens.starts))]
    return as_sequences(tokens, layout, names, by=[], given={})


def _is_table(file: File, text: str, layout: Layout) -> bool:
    """Whether `text` must be read as a table, though no column of it was named.

    It must if its suffix says so, if it has a few cells a line, or if a word heads short labels.
    """
    top, named = text[:SAMPLE].strip(), file.suffix in TABLES
    first, *rest = top.split("\n")
    cells = [cell for cell in units.WORD.findall(top) if cell != "NA"]
    are_letters = units.are_characters(cells) and len(set(cells)) < len(cells)  # as a,b,a is
    if not rest and named and not (layout.unit or layout.rows or are_letters):
        if "\n" in text.strip():  # below a very long header
            return True
        raise file.error("there is a header, but no row of data below it.", *units.IN_UNITS)
    if layout.unit or not rest:
        return bool(rest) and named and layout.unit == "line" and not layout.rows
    has_cells = any(mark in top for mark in ",;\t|")
    if layout.header or layout.rows:
        return has_cells or bool(layout.header)
    is_one_column = first.isalpha() and first not in rest and max(map(len, rest)) <= 2
    return named or is_one_column or (has_cells and len(first) < units.WRAPPED and are_letters)


def _without_comments(text: str, keep_lines: bool) -> tuple[str, list[str]]:
    """`text` less its comments, and those. If half their words recur in it, none is taken out."""
    if not any(mark in text for mark in ("#", "%", "//")):
        return text, []
    comments = [comment.strip() for comment in _COMMENT.findall(text)]
    rest = _COMMENT.sub("\n" if keep_lines else "", text)
    said = set(re.findall(r"[^\W\d]+", " ".join(comments[:1000])))
    elsewhere = set(re.findall(r"\w+", rest[: 16 * SAMPLE]))
    return (rest, comments) if elsewhere and are_new(said, elsewhere) else (text, [])


def _refuse_title(file: File, text: str, layout: Layout) -> None:
    """Stop if the first line may be a title, or the last a note: its symbols are in no other."""
    find, recur = re.compile(_UNITS[layout.unit or ""]).findall, 2 if layout.unit == "line" else 10

    def stands_apart(line: str, rest: str) -> bool:
        own, others = set(find(line.lower())), find(rest.lower())
        they_recur = len(others) >= recur * len(set(others)) > 0
        return layout.alphabet is None and they_recur and are_new(own, set(others))

    first, _, below = text[:SAMPLE].strip().partition("\n")
    above, _, last = text[-SAMPLE:].rstrip().rpartition("\n")
    is_title = stands_apart(first, below) and len(first) < len(below) and not is_number(first)
    if is_title and layout.header:
        raise file.error(f"{quoted(first)} looks like a second header. Delete it.")
    may_head_table = file.suffix in TABLES and below and first not in below.split("\n")
    if is_title or (may_head_table and not layout.header):
        raise ask_about_header(file, [first])
    is_phrase = layout.unit != "line" and len(set(last.split())) == len(last.split()) > 1
    if is_phrase and stands_apart(last, above):
        cause = f"the last line, {quoted(last)}, looks like a note. Delete it."
        raise file.error(cause, to("read it as symbols", alphabet=...))


def _fasta(file: File, text: str, layout: Layout) -> Sequences:
    """The records of a FASTA file. In DNA and RNA, any letter but a base is a gap."""
    titles = re.findall(r"(?m)^[ \t]*>[ \t]*(\S*)", text)
    at_least = sum(map(text.count, "ACGT")) - 100 * len(titles)  # so as to refuse early
    check_length(file, at_least)
    bare = re.sub(r"(?m)^[ \t]*(?:(>)|[;#]).*", r"\1", text)
    if odd := re.search(r"[^A-Za-z\s*.-](?<!^>)", bare, re.MULTILINE):
        line = bare.count("\n", 0, odd.start()) + 1
        raise file.error(f"{odd[0]!r} is no letter of a FASTA sequence.", at=f"line {line}")
    tokens = units.characters(file, bare, " \t\n>", ">")
    letters, starts = tokens.tally(), tokens.starts[1:]
    bases = sum(letters[x] for x in "acgtun")
    gaps = "NRYSWKMBDHVX"
    if bases < 0.75 * sum(letters[x] for x in letters if x.isalpha()) or letters.keys() & "efilpq":
        file.notes.append("Read as protein: N is a letter, and X is a gap.")
        gaps = "X"
    tokens = replace(tokens, starts=starts, missing={*gaps, *gaps.lower(), *"-.*"})
    tokens = replace(tokens, place=lambda at: f"record {np.searchsorted(starts, at, 'right')}")
    names = [title or f"record {i + 1}" for i, title in enumerate(titles)]
    return as_sequences(tokens, layout, names, by=[], given={})
