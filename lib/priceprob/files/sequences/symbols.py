"""From labels as read to `Sequences`, if those labels behave like symbols."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from priceprob.files.advice import to
from priceprob.files.file import File
from priceprob.files.labels import (
    BLANK,
    MAX_SPELLINGS,
    Expected,
    Tokens,
    check_length,
    is_number,
    merge_spellings,
    number,
    split_names,
    too_many_labels,
)
from priceprob.files.options import Layout
from priceprob.files.sequences.units import joining_mark
from priceprob.files.times.dates import moments
from priceprob.files.wording import counted, listed, quoted, visible
from priceprob.markov import GAP, MAX_LABELS, Symbols
from priceprob.markov.mistakes import are_measurements
from priceprob.validate import Ints

NONE = "(blank)"
"""The label of an empty cell, where the user says that it is one."""


@dataclass(frozen=True)
class Found:
    """What a reader found, before its labels are made into an alphabet."""

    tokens: Tokens
    names: Sequence[str]
    where: Callable[[int], str] | None = None
    """A token's place in the user's words, such as a date and row; None to count symbols."""
    by: Sequence[str] | None = None
    column: str = ""
    """The column that holds the symbols, if one does."""
    given: dict[str, Tokens] = field(default_factory=dict)
    """For each column to allow for, its cell beside each of the tokens."""
    times: np.ndarray | None = None
    time_column: str = ""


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
    names: Sequence[str] = field(repr=False)
    """What the user calls the sequence at each of `symbols.starts`."""
    by: Sequence[str] | None = field(repr=False)
    """The class of each sequence, if a column of classes was named."""
    where: Callable[[int], str] | None = field(repr=False)
    notes: list[str]
    times: np.ndarray | None = field(repr=False)
    """The number or the datetime64 of each of `symbols.codes`, if the table tells the time."""
    time_column: str
    given: dict[str, Symbols] = field(repr=False)
    """For each column to allow for, its label beside each of `symbols.codes`."""

    def __str__(self) -> str:
        each, rest = divmod(self.symbols.size, self.sequences)
        if self.sequences > 1 and not rest and len(set(np.diff(self.symbols.starts))) == 1:
            return f"{self.sequences:,} sequences of {counted(each, 'symbol')}"
        return f"{counted(self.symbols.size, 'symbol')} in {counted(self.sequences, 'sequence')}"

    @property
    def locate(self) -> Callable[[int], str] | None:
        return self.where

    @property
    def alphabet(self) -> list[str]:
        return [str(label) for label in self.symbols.alphabet]

    def place(self, position: int) -> str:
        """Where `symbols.codes[position]` is, by the user's own date or row number."""
        starts = self.symbols.starts
        sequence = int(np.searchsorted(starts, position, side="right")) - 1
        if self.where:  # which does not count the GAP between sequences
            return self.where(min(position, len(self.symbols.codes) - 1) - sequence)
        spot = f"symbol {position - starts[sequence] + 1:,}"
        return f"{spot} of {visible(self.names[sequence])}" if self.sequences > 1 else spot


def as_sequences(file: File, found: Found, layout: Layout) -> Sequences:
    """The labels that were `found`, as symbols, with a GAP between each two sequences."""
    tokens, place = found.tokens, found.column
    check_length(file, len(tokens.codes))
    alphabet, symbol = _alphabet(file, tokens, layout, place)
    known, occurrences, codes = symbol != GAP, tokens.counts(), symbol[tokens.codes]
    counts = np.bincount(symbol[known], occurrences[known], len(alphabet)).astype(np.int64)
    if not counts.any():
        raise file.error("there are no symbols to read.", at=place)
    if gaps := int(occurrences[~known].sum()):
        first = tokens.place(int(codes.argmin()))
        file.notes.append(f"Nothing is counted across a gap. The first is at {first}.")
    kept = np.flatnonzero(np.diff(tokens.starts, append=len(codes)))
    starts, by = tokens.starts[kept], found.by and [found.by[i] for i in kept.tolist()]
    sequences = int(np.logical_or.reduceat(codes != GAP, starts).sum())
    if 1 < sequences == counts.sum():
        cause = f"each of the {sequences:,} sequences has one symbol, so nothing follows anything."
        raise file.error(f"{cause} Check what you have said a sequence is, and a symbol.", at=place)
    if by and len(set(by)) < 2:
        raise file.error(f"there is only one class, {quoted(by[0])}, and nothing to compare it to.")
    lone = [alphabet[i] for i in np.flatnonzero(counts == 1)]
    if 0 < len(lone) <= 3 and counts.sum() > 10 * len(alphabet):
        file.notes.append(f"Seen only once: {listed(lone)}.")

    def parted(codes: Ints, alphabet: list[str]) -> Symbols:
        return Symbols(np.insert(codes, starts[1:], GAP), alphabet, starts + np.arange(len(kept)))

    given, times = {}, found.times
    for name, beside in found.given.items():
        _refuse_measurements(file, list(beside.seen()), len(beside.codes), f"column {quoted(name)}")
        labels, label = merge_spellings(file, beside, None, layout.missing, layout.keep_case)
        given[name] = parted(label[beside.codes], labels or [NONE])
    return Sequences(
        name=f"{file.name}, {place}" if place else file.name,
        symbols=parted(codes, alphabet),
        counts=counts,
        sequences=sequences,
        gaps=gaps,
        names=[found.names[i] for i in kept.tolist()],
        by=by,
        where=found.where,
        notes=file.notes,
        times=None if times is None else np.insert(times, starts[1:], times[starts[1:]]),
        time_column=found.time_column,
        given=given,
    )


def _alphabet(file: File, tokens: Tokens, layout: Layout, place: str) -> tuple[list[str], Ints]:
    """The alphabet, and the place in it of each of `tokens.labels`, or GAP.

    Unless the user listed the alphabet, stop at labels that are unlike symbols.
    """
    blanks = [NONE] if layout.blank == "label" else []
    if blanks:
        padding = "" if layout.unit == "char" else BLANK  # among characters, a space is a symbol
        tokens = replace(tokens, labels=[x if x.strip(padding) else NONE for x in tokens.labels])
    seen, expected, missing = tokens.seen(), None, list(layout.missing)
    if layout.alphabet is not None:
        labels = split_names(layout.alphabet, "the alphabet", layout.keep_case)
        stranger = "is not in the alphabet. Correct it, or add it."
        expected = Expected(list(dict.fromkeys(labels + blanks)), stranger)
    else:
        _refuse_measurements(file, list(seen), len(tokens.codes), place)
        if place and layout.unit is None:
            _refuse_whole_sequences(file, list(seen), len(tokens.codes), place)
        if not {"N", "n"} & {*missing, *(tokens.missing or ())} and _n_is_a_gap(file, seen, place):
            missing += ["N", "n"]
    alphabet, symbol = merge_spellings(file, tokens, expected, missing, layout.keep_case)
    if len(alphabet) > MAX_LABELS:
        raise too_many_labels(file, place)
    return alphabet, symbol


def _refuse_measurements(file: File, labels: list[str], total: int, place: str) -> None:
    some = labels[:: len(labels) // 1000 + 1]
    numbers = [number(label.replace("%", "")) for label in some if is_number(label)]
    if len(numbers) > 0.8 * len(some) and are_measurements(numbers, total):
        raise file.error(
            f"these {len(labels):,} different numbers, such as {listed(some, 3)}, look like "
            "continuous measurements, not symbols. Put them into a few classes first (low, middle, "
            "high).",
            to("read them as symbols", alphabet=...),
            at=place,
        )
    if len(labels) > MAX_SPELLINGS:
        raise too_many_labels(file, place)


def _refuse_whole_sequences(file: File, labels: list[str], total: int, place: str) -> None:
    """Stop at a column whose cells never recur, or repeat within themselves, as a > b > a does."""
    some = labels[:: len(labels) // 1000 + 1]
    mark = joining_mark("\n".join(some), rows=True)
    parts = [[part.strip() for part in label.split(mark)] for label in some]
    repeating = sum(len(own) > max(len(set(own)), 2) for own in parts)
    if repeating >= max(len(some) / 4, 2) and np.isnan(moments(some)).all():
        raise file.error(
            f"each cell looks like a whole sequence: {listed(some, 2)}.",
            to("read it as one", unit="word"),
            to("read it as a single symbol", unit="line"),
            at=place,
        )
    if len(labels) == total and sum(map(len, some)) >= (30 if total > 1 else 5):
        raise file.error(
            f"no label comes twice, as with dates or ids: {listed(some, 2)}. Choose a column of "
            "symbols.",
            to("read each cell as a sequence of characters", unit="char"),
            to("read it as a sequence of words", unit="word"),
            at=place,
        )


def _n_is_a_gap(file: File, seen: dict[str, int], place: str) -> bool:
    """Whether the labels are DNA whose rarest letter is N, the unknown base. If unsure, stop."""
    letters = {label.strip().upper() for label in seen} - {""}
    if "N" not in letters or not letters <= set("ACGTUN") or len(letters) <= (3 if place else 2):
        return False
    totals = {x: sum(n for label, n in seen.items() if label.strip().upper() == x) for x in letters}
    if len(letters) > 3 and totals["N"] == min(totals.values()):
        return True
    raise file.error(
        f"{quoted('N')} is {totals['N'] / sum(totals.values()):.0%} of the symbols, and may be one "
        "of them, or the unknown base of DNA.",
        to("read it as a symbol", alphabet=",".join(sorted(letters))),
        to("read it as a gap", missing=["N"]),
        at=place,
    )
