"""Radner's counts (15): how often each context is followed by each symbol.

This is the way to count when the order is bounded: give each word a number, and tally the numbers.
`context_evidence` has the way for all orders at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from priceprob.compiling import compiled
from priceprob.errors import InputError
from priceprob.markov.alphabets import Labels
from priceprob.markov.dirichlet import log_evidence
from priceprob.markov.label_extraction import GAP
from priceprob.markov.suffixes import word_numbers
from priceprob.markov.symbols import Alphabet, Symbols, encode
from priceprob.validate import Floats, Ints, Mask, positive, whole

MAX_CELLS = 2**27
"""The most entries in a full table of words: a gigabyte of floats."""
MAX_ORDER = 10_000
"""The highest order at which words are counted. The evidence needs no counts, and has no limit."""
MAX_SPELT = 2**31
"""The most entries in `Counts.words`: distinct words × their length."""
LONE = -1
"""What `numbered_contexts` gives, in place of a number, to a context that occurs only once."""


@dataclass(frozen=True, eq=False)
class Counts:
    """The counts N[h, j] of equation (15) that are not zero, sorted by h and then j.

    Row i of `words` is a context h and then a symbol j, and `n[i]` is how often it occurs.
    """

    words: Ints
    n: Ints
    alphabet: Labels

    @property
    def m(self) -> int:
        return len(self.alphabet)

    @property
    def order(self) -> int:
        return self.words.shape[1] - 1

    @cached_property
    def rows(self) -> Ints:
        """For each word, the place of its context in `contexts`."""
        changes = np.zeros(len(self.n), np.int32)
        changes[1:] = (self.words[1:, :-1] != self.words[:-1, :-1]).any(axis=1)
        return np.cumsum(changes, out=changes)

    @property
    def contexts(self) -> Ints:
        """The contexts that something followed, one to a row, oldest symbol first."""
        return self.words[np.flatnonzero(np.diff(self.rows, prepend=-1)), :-1]

    @cached_property
    def totals(self) -> Ints:
        """N[h] for each of `contexts`, equation (16)."""
        return np.bincount(self.rows, self.n).astype(np.int64)

    def table(self, rows: Ints | None = None) -> Ints:
        """N[h, j] for each of `contexts`, or for those at the places `rows`."""
        every = np.arange(len(self.totals))
        try:
            rows = every if rows is None else every[rows].reshape(len(rows))
        except IndexError, TypeError, ValueError:
            raise InputError(f"rows must list places among {len(every):,} contexts") from None
        refuse_cells(len(rows) * self.m, f"{len(rows):,} contexts on {self.m:,} symbols")
        place = np.full(len(self.totals), -1)
        place[rows] = np.arange(len(rows))
        table = np.zeros((len(rows) + 1, self.m), np.int64)
        table[place[self.rows], self.words[:, -1]] = self.n
        return table[:-1]

    def dense(self) -> Ints:
        """N[h, j] for all m^k contexts, in the order of a `MarkovChain`'s rows."""
        table = np.zeros(cells(self.m, self.order + 1), np.int64)
        table[number(self.words, self.m)] = self.n
        return table.reshape(-1, self.m)

    def alpha(self, concentration: float) -> Floats:
        """The parameters of each row's Dirichlet posterior, N[h, j] + concentration."""
        return self.dense().astype(float) + positive(concentration, "concentration")

    @property
    def has_data(self) -> Mask:
        """For each of the m^k contexts, whether anything followed it."""
        return self.dense().sum(axis=1) > 0

    def log_evidence(self, concentration: float) -> float:
        """ln ∫ Π q^N dμ in nats, when each row q is Dirichlet(concentration) under μ."""
        return log_evidence(self.n, self.totals, self.m, positive(concentration, "concentration"))

    def max_log_likelihood(self) -> float:
        """Σ N[h, j] ln(N[h, j] / N[h]) in nats, the largest value of ln Π q^N."""
        shared = (self.totals > 1)[self.rows]  # a context seen once is fitted exactly
        n = self.n[shared]
        return float(np.sum(n * np.log(n / self.totals[self.rows[shared]])))


def count(sequence: Any, order: int, alphabet: Alphabet | None = None) -> Counts:
    """The counts (15) at this order. No word bridges a gap.

    >>> import priceprob as pp
    >>> pp.markov.count(["a", "b", None, "b", "a", "a"], order=1).dense().tolist()
    [[1, 1], [1, 0]]
    """
    data, length = encode(sequence, alphabet), whole(order, "order", most=MAX_ORDER) + 1
    if worth_a_table(data, length):
        table = word_table(data.codes, data.m, length)
        seen = np.flatnonzero(table)
        return Counts(spell(seen, data.m, length), table[seen].astype(np.int64), data.alphabet)
    places = np.flatnonzero(data.skipping(length - 1)[length - 1 :] != GAP)
    numbers = word_numbers(data.codes, data.m, length)[places]
    _, firsts, n = np.unique(numbers, return_index=True, return_counts=True)
    if len(n) * length > MAX_SPELT:
        raise InputError(
            f"{len(n):,} different words of length {length:,} would pass the limit of "
            f"{MAX_SPELT:,} symbols: lower the order"
        )
    padded = np.pad(data.codes, (0, length))
    return Counts(sliding_window_view(padded, length)[places[firsts]], n, data.alphabet)


def worth_a_table(data: Symbols, length: int) -> bool:
    """Whether the words of this length are few enough, for these data, to list them all."""
    return length < 32 and data.m**length <= _room(data)


def _room(data: Symbols) -> int:
    """How many entries a table may have: a few for each symbol of the data."""
    return min(max(8 * len(data.codes), 2**14), MAX_CELLS)


@compiled
def word_table(codes: Ints, m: int, length: int) -> Ints:
    """Equation (15): how often each of the m^length words occurs, by its `number`."""
    table, oldest_digit = np.zeros(m**length, np.int32), m ** (length - 1)
    word = known = 0  # the number of the latest symbols, and how many of them it holds
    for t in range(len(codes)):
        if codes[t] == GAP:
            word = known = 0
            continue
        word, known = word * m + int(codes[t]), known + 1
        if known >= length:
            table[word] += 1
            word -= int(codes[t - length + 1]) * oldest_digit
    return table


def numbered_contexts(data: Symbols) -> Iterator[tuple[Ints, int]]:
    """For the orders 0, 1, 2, …: a number for each symbol's context, and a bound on the numbers.

    Equal contexts get equal numbers. A past shorter than the order is a context of its own. When
    a table with a row for each number would be too large, only the contexts that occur twice
    keep one, and the rest are `LONE`.
    """
    numbers, bound, (starts, _) = np.zeros(len(data.codes), np.int64), 1, data.spans
    while True:
        yield numbers, bound
        # A context is the symbol before, appended to that symbol's context at the order below.
        longer = np.where(numbers == LONE, LONE, numbers * data.m + data.codes + 1)
        numbers, bound = np.roll(longer, 1), bound * data.m + 1
        numbers[starts] = 0
        if bound * data.m > _room(data):
            distinct, places, times = np.unique(numbers, return_inverse=True, return_counts=True)
            repeated = (times > 1) & (distinct != LONE)
            renumbered = np.where(repeated, np.cumsum(repeated, dtype=np.int64) - 1, LONE)
            numbers, bound = renumbered[places], int(repeated.sum()) + 1


def openings(data: Symbols, longest: int) -> Iterator[tuple[int, Ints, Mask]]:
    """The prefixes of the unbroken sequences, for each length from 1 to `longest`.

    Yields the length; the `number` of that prefix of each sequence that is so long; and whether it
    is that sequence's last prefix. Numbers past `MAX_CELLS` are replaced by ranks, so they still
    tell prefixes apart, but only their last digit is a symbol.
    """
    starts, lengths = data.spans
    words, lengths = np.zeros(len(starts), np.int64), lengths.clip(max=longest)
    for length in range(1, lengths.max(initial=0) + 1):
        going = lengths >= length
        starts, lengths, words = starts[going], lengths[going], words[going]
        if words.max() > MAX_CELLS:
            words[:] = np.unique(words, return_inverse=True)[1]
        words = words * data.m + data.codes[starts + length - 1]
        yield length, words, lengths == length


def number(words: Ints, m: int) -> Ints:
    """Each word read as a number in base m: the newest symbol is the last digit."""
    return words @ m ** np.arange(words.shape[-1])[::-1]


def spell(numbers: Ints | int, m: int, length: int) -> Ints:
    """The words with these numbers: the inverse of `number`."""
    return np.asarray(numbers)[..., None] // m ** np.arange(length)[::-1] % m


def cells(m: int, length: int) -> int:
    """m^length, the number of words, or an error if they are too many to list."""
    refuse_cells(m ** min(length, 64), f"all the words of length {length:,} on {m:,} symbols")
    return int(m**length)


def refuse_cells(size: int, what: str) -> None:
    if size > MAX_CELLS:
        raise InputError(f"a table of {what} would pass the limit of {MAX_CELLS:,} entries")
