"""The flags that say how a file is read. Each fills the field of its name in `files`' options."""

import argparse
import shlex
from typing import Any

from priceprob.files.wording import visible

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
PLACEHOLDERS = {"alphabet": "A,B,…", "states": "A,B,…", "sep": "S", "encoding": "NAME"}
PLACEHOLDERS["forecast"] = "NAME=C1,C2,…"
REPEATED: dict[str, Any] = {"action": "append", "default": []}
EITHER = argparse.BooleanOptionalAction


def add_sequence_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags of `files.options.Layout`."""
    formats = "CSV, TSV, xlsx, FASTA or text, gzipped or not; - for stdin"
    parser.add_argument("file", metavar="FILE", help=formats)
    add = parser.add_argument_group("where the sequences are").add_argument
    add("--column", metavar="C", help="the column of symbols, or a range of them, A:B")
    add("--group", metavar="C", **REPEATED, help="a column naming each row's sequence (repeatable)")
    add("--by", metavar="C", help="a column that sorts the sequences into classes, to compare")
    add("--given", metavar="C", **REPEATED, help="a column to allow for (repeatable)")
    add("--rows", action="store_true", help="each row or line is a sequence")
    add("--unit", choices=["char", "word", "line"], help="what a symbol is, in text")
    add("--alphabet", metavar="A,B,...", help="every label, seen or not; any other is an error")
    add("--keep-case", action="store_true", help="labels that differ in case are different")
    add(
        "--blank",
        choices=["gap", "skip", "label"],
        help="what an empty line in a single column means; label covers empty cells too",
    )
    add("--header", action=EITHER, help="whether there is a header row")
    _add_table_arguments(parser)


def add_event_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags of `files.options.Columns`."""
    formats = "CSV, TSV or xlsx with an event in each row, oldest first"
    parser.add_argument("file", metavar="FILE", help=formats)
    add = parser.add_argument_group("where the forecasts are").add_argument
    add("--outcome", metavar="C", help="the column of what happened")
    forms = "a column, a range A:B, a glob p_*, or NAME=C1,C2,... for the states (repeatable)"
    add("--forecast", metavar="C", action="append", required=True, help=forms)
    add("--states", metavar="A,B,...", help="the outcomes, if not 0/1, true/false or yes/no")
    add("--event", metavar="A", help="which of two --states a lone forecast column speaks of")
    add("--winner-first", action=EITHER, help="whether each first column is for what happened")
    add("--odds", action="store_true", help="the forecasts are odds, decimal or American")
    add("--percent", action="store_true", help="the forecasts are percentages with no %% sign")
    add("--percent-in", metavar="C", **REPEATED, help="only this column is in percent (repeatable)")
    add = parser.add_argument_group("a long table, with a row for each forecast").add_argument
    add("--question", metavar="C", **REPEATED, help="a column that names the event (repeatable)")
    add("--forecaster", metavar="C", help="the column that names the forecaster")
    add("--state", metavar="C", help="the column of states, if each has a row of its own")
    add("--keep", choices=["first", "last"], help="which version of a revised forecast counts")
    add("--wide", action="store_true", help="each row is an event, though the table looks long")
    add = parser.add_argument_group("outcomes that come late").add_argument
    add("--known", metavar="C", help="the column that says when each outcome became known")
    add("--lag", metavar="N", type=int, help="how many later events are forecast before it is")
    _add_table_arguments(parser)


def _add_table_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("which rows, in what order").add_argument
    add("--where", metavar="C=VALUE", **REPEATED, help="rows to keep; or C!=VALUE (repeatable)")
    add("--time", metavar="C", help="sort the rows by this column of dates or numbers")
    add("--newest-first", action=EITHER, help="whether to read the table from the bottom up")
    add = parser.add_argument_group("how the file is written").add_argument
    add("--missing", metavar="X", **REPEATED, help="another mark for no value (repeatable)")
    add("--sep", metavar="S", type=separator, help="the separator: one character, tab or space")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="that of a text which is not UTF, such as gbk")


def flag(name: str, value: Any) -> str:
    """An option that `files` advises, as it would be typed.

    >>> flag("newest_first", False), flag("time", "due date"), flag("missing", "-1")
    ('--no-newest-first', "--time 'due date'", '--missing=-1')
    """
    word = "--" + name.replace("_", "-")
    if isinstance(value, list):
        return " ".join(flag(name, one) for one in value)
    if value is None or value is True:
        return word
    if value is False:
        return word.replace("--", "--no-")
    if value is ...:
        return f"{word} {PLACEHOLDERS.get(name, 'COLUMN')}"
    typed = shlex.quote(visible(value, 200))
    return f"{word}={typed}" if value.startswith("-") else f"{word} {typed}"


def separator(text: str) -> str:
    text = SEPARATORS.get(text, text)
    if len(text) != 1 or not text.isascii() or text in '"\r\n':
        raise argparse.ArgumentTypeError("it must be one ASCII character, 'tab' or 'space'")
    return text
