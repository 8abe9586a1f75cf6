"""From labels as read to `Sequences`, if those labels behave like symbols."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from priceprob.files import labels
from priceprob.files.advice import to
from priceprob.files.labels import Tokens, is_number, merge_spellings, number
from priceprob.files.options import Layout
from priceprob.files.sequences.units import IN_UNITS, joining_mark
from priceprob.files.times.dates import moments
from priceprob.files.wording import counted, listed, quoted, visible
from priceprob.markov import GAP, MAX_LABELS, Symbols
from priceprob.markov.mistakes import are_measurements
from priceprob.validate import Ints

NONE = "(blank)"
"""The label of an empty cell, where the user says that it is one."""


@dataclass(frozen=True)
class Sequences:
    """What a file of sequences holds."""

    name: str
    symbols: Symbols = field(repr=False)
    """One GAP stands for each missing value, and one between sequences."""
    counts: Ints
    """How often each symbol occurs."""
    sequences: int
    """How many sequences have any symbol."""
    gaps: int
    notes: list[str]
    names: Sequence[str] = field(repr=False)
    """What the user calls the sequence at each of `symbols.starts`."""
    by: Sequence[str] | None = field(repr=False)
    """The class of each sequence, if a column of classes was named."""
    given: dict[str, Symbols] = field(repr=False)
    """For each column to allow for, its label beside each of `symbols.codes`."""
    locate: Callable[[int], str] | None = None
    """Where the table has its nth symbol or gap, such as a date and a row; None for a text."""
    times: np.ndarray | None = None
    """The number or the datetime64 of each of `symbols.codes`, if the table tells the time."""
    time_column: str = ""

    def __str__(self) -> str:
        each, rest = divmod(self.symbols.size, self.sequences)
        if self.sequences > 1 and not rest and len(set(np.diff(self.symbols.starts))) == 1:
            return f"{self.sequences:,} sequences of {counted(each, 'symbol')}"
        return f"{counted(self.symbols.size, 'symbol')} in {counted(self.sequences, 'sequence')}"

    @property
    def alphabet(self) -> list[str]:
        return [str(label) for label in self.symbols.alphabet]

    def place(self, position: int) -> str:
        """Where `symbols.codes[position]` is, by the user's own date or row number."""
        sequence = int(np.searchsorted(self.symbols.starts, position, side="right")) - 1
        if self.locate:  # which does not count the GAP between sequences
            return self.locate(min(position, len(self.symbols.codes) - 1) - sequence)
        spot = f"symbol {position - self.symbols.starts[sequence] + 1:,}"
        return f"{spot} of {visible(self.names[sequence])}" if self.sequences > 1 else spot


def as_sequences(
    tokens: Tokens, layout: Layout, names: list[str], by: list[str], given: dict[str, Tokens]
) -> Sequences:
    """The `tokens` as symbols, with a GAP between each two sequences.

    Each sequence has one of `names`, and a class in `by` unless that is empty. Each of the `given`
    columns has a cell beside each token.
    """
    file, tokens = tokens.file, _in_alphabet(tokens, layout)
    counts = np.zeros(len(tokens.labels) + 1, np.int64)  # the last is for GAP, which is -1
    np.add.at(counts, tokens.codes, 1)
    counts, gaps = counts[:-1], int(counts[-1])
    if not counts.any():
        raise tokens.error("there are no symbols to read.")
    if gaps:
        first = tokens.place(int(tokens.codes.argmin()))
        file.notes.append(f"Nothing is counted across a gap. The first is at {first}.")
    kept = np.flatnonzero(np.diff(tokens.starts, append=len(tokens.codes)))
    starts, by = tokens.starts[kept], by and [by[i] for i in kept.tolist()]
    sequences = int(np.logical_or.reduceat(tokens.codes != GAP, starts).sum())
    if 1 < sequences == counts.sum():
        cause = f"each of the {sequences:,} sequences has one symbol, so nothing follows anything."
        raise tokens.error(f"{cause} Check what you have said a sequence is, and a symbol.")
    if len(set(by)) == 1:
        raise file.error(f"there is only one class, {quoted(by[0])}, and nothing to compare it to.")
    lone = [tokens.labels[i] for i in np.flatnonzero(counts == 1)]
    if 0 < len(lone) <= 3 and counts.sum() > 10 * len(counts):
        file.notes.append(f"Seen only once: {listed(lone)}.")

    def with_gaps(merged: Tokens) -> Symbols:
        codes = np.insert(merged.codes, starts[1:], GAP)
        return Symbols(codes, merged.labels or [NONE], starts + np.arange(len(starts)))

    beside = {}
    for name, column in given.items():
        _refuse_measurements(column)
        beside[name] = with_gaps(merge_spellings(column, layout.missing, layout.keep_case))
    name = f"{file.name}, {tokens.source}" if tokens.source else file.name
    names, symbols = [names[i] for i in kept.tolist()], with_gaps(tokens)
    return Sequences(name, symbols, counts, sequences, gaps, file.notes, names, by or None, beside)


def _in_alphabet(tokens: Tokens, layout: Layout) -> Tokens:
    """`tokens`, with the alphabet as their labels, and GAP for each missing value.

    Unless the user listed the alphabet, stop at labels that are unlike symbols.
    """
    blanks = [NONE] if layout.blank == "label" else []
    if blanks:
        padding = "" if layout.unit == "char" else labels.BLANK  # a space is a character too
        tokens = replace(tokens, labels=[x if x.strip(padding) else NONE for x in tokens.labels])
    if layout.alphabet is not None:
        known = labels.split_names(layout.alphabet, "the alphabet", layout.keep_case)
        known += [blank for blank in blanks if blank not in known]
        merged = merge_spellings(tokens, layout.missing, layout.keep_case, known)
        return labels.among(merged, known, "is not in the alphabet. Correct it, or add it.")
    _refuse_measurements(tokens)
    if tokens.source and layout.unit is None:
        _refuse_whole_sequences(tokens)
    missing = list(layout.missing)
    if not {"N", "n"} & {*missing, *(tokens.missing or ())} and _n_is_a_gap(tokens):
        missing += ["N", "n"]
    merged = merge_spellings(tokens, missing, layout.keep_case)
    if len(merged.labels) > MAX_LABELS:
        raise tokens.error(labels.TOO_MANY_LABELS)
    return merged


def _refuse_measurements(tokens: Tokens) -> None:
    some = list(tokens.seen)[:: len(tokens.seen) // 1000 + 1]
    numbers = [number(label.replace("%", "")) for label in some if is_number(label)]
    if len(numbers) > 0.8 * len(some) and are_measurements(numbers, len(tokens.codes)):
        raise tokens.error(
            f"these {len(tokens.seen):,} different numbers, such as {listed(some, 3)}, look like "
            "continuous measurements. Put them into a few classes first (low, middle, high).",
            to("read them as symbols", alphabet=...),
        )


def _refuse_whole_sequences(tokens: Tokens) -> None:
    """Stop at a column whose cells never recur, or repeat within themselves, as a > b > a does."""
    some = list(tokens.seen)[:: len(tokens.seen) // 1000 + 1]
    mark = joining_mark("\n".join(some), by_line=True)
    parts = [[part.strip() for part in label.split(mark)] for label in some]
    repeating = sum(len(own) > max(len(set(own)), 2) for own in parts)
    if repeating >= max(len(some) / 4, 2) and np.isnan(moments(some)).all():
        ways = to("read it as one", unit="word"), to("read it as a single symbol", unit="line")
        raise tokens.error(f"each cell looks like a whole sequence: {listed(some, 2)}.", *ways)
    if len(tokens.seen) == len(tokens.codes) and len("".join(some)) >= (30 if some[1:] else 5):
        cause = f"no label comes twice, as with dates or ids: {listed(some, 2)}."
        raise tokens.error(f"{cause} Choose another column, unless each is a sequence.", *IN_UNITS)


def _n_is_a_gap(tokens: Tokens) -> bool:
    """Whether the labels are DNA whose rarest letter is N, the unknown base. If unsure, stop."""
    counts = tokens.tally()
    if not (counts["n"] and counts.keys() <= {*"acgtun"} and len(counts) > 2 + bool(tokens.source)):
        return False
    if len(counts) > 3 and counts["n"] == min(counts.values()):
        return True
    raise tokens.error(
        f"'N' is {counts['n'] / counts.total():.0%} of the symbols, but may be DNA's unknown base.",
        to("read it as a symbol", alphabet=",".join(sorted(counts)).upper()),
        to("read it as a gap", missing=["N"]),
    )
