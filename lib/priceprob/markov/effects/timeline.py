"""The symbols of all the sequences in one order, with all that is known before each."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from priceprob.errors import InputError
from priceprob.markov.effects.clock import Clock, read_clock
from priceprob.markov.symbols import Symbols, encode
from priceprob.validate import Ints, Mask

MOST_CLASSES = 32
"""With more labels than this, the rarest share the last *class*. Any other label is a class."""
BLOCK = 256
"""How many symbols a sample takes in a row."""


class Timeline:
    """The symbols at `index` in `data.codes`, each a *step*; the last step is the symbol to come.

    A step has the number of its sequence (`who`), its `position` there, its `time`, and its class
    `x`, which is one of `m`. `classes` has each label's class, and then −1, for a gap.
    `commonest` has the labels, from the commonest to the rarest.
    """

    def __init__(self, data: Symbols, clock: Clock | None, given: dict[str, Ints], index: Ints):
        self.data, self.clock, self.given, self.index = data, clock, given, index
        sequence = np.searchsorted(data.starts, index, side="right") - 1
        self.position = (index - data.starts[sequence]).astype(np.int32)
        self.who = np.cumsum(np.diff(sequence, prepend=sequence[0]) != 0, dtype=np.int32)
        self.who[-1] = self.who[np.argmax(sequence == sequence[-1])]
        self.time = clock.ticks[index] if clock else self.position.astype(float)
        counts = np.bincount(data.codes[data.codes >= 0], minlength=data.m)
        self.commonest = np.argsort(-counts, kind="stable")
        classes = np.arange(data.m) if data.m <= MOST_CLASSES else pooled(counts, MOST_CLASSES)
        self.classes, self.m = np.append(classes, -1).astype(np.int8), min(data.m, MOST_CLASSES)
        self.x = self.classes[data.codes[index[:-1]]]
        self.cache: dict[tuple, Ints] = {}  # of the terms' keys
        self._contexts = [np.zeros(len(index), np.int32)]

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def by_time(self) -> Ints:
        """The steps that have a symbol, in the order in which they are learnt."""
        return np.argsort(self.time[:-1], kind="stable")

    def label(self, lag: int, steps: Ints | slice = slice(None)) -> Ints:
        """The code of the label `lag` positions before each step, or −1 if there is none."""
        labels = self.data.codes.take(self.index[steps] - lag, mode="clip")
        return np.where(self.position[steps] < lag, -1, labels)

    def context(self, k: int) -> Ints:
        """The last k classes as a number in base m, the newest lowest; or −1 if one is missing."""
        for lag in range(len(self._contexts), k + 1):
            newer, oldest = self._contexts[-1], self.classes[self.label(lag)].astype(np.int32)
            known = (newer >= 0) & (oldest >= 0)
            self._contexts.append(np.where(known, newer + oldest * self.m ** (lag - 1), -1))
        return self._contexts[k]

    def sample(self, size: int) -> Timeline:
        """About `size` of the steps: half from the start, and half in blocks spread evenly."""
        if len(self) <= 1.5 * size:
            return self
        kept = np.arange(len(self) + 1) % (2 * BLOCK * len(self) // size) < BLOCK
        kept[: size // 2] = kept[-1] = True
        return Timeline(self.data, self.clock, self.given, self.index[kept])


def timeline(data: Symbols, kept: Mask, times: Any, given: Mapping[str, Any]) -> Timeline:
    """The steps of the sequences that are `kept`, with the `times` and `given` of `explain`."""
    if not isinstance(given, Mapping):
        raise InputError("given must map each name to its labels, such as {'server': [...]}")
    given = {name: _given_codes(name, labels, data) for name, labels in given.items()}
    clock = None if times is None or not data.size else read_clock(times, data)
    columns = [data.codes, *given.values(), *([clock.ticks] if clock else [])]
    spans = map(np.arange, data.starts[kept], (data.starts + data.lengths)[kept], strict=True)
    index = np.concatenate(shuffled(list(spans), columns), dtype=np.int32)
    index = np.append(index[data.codes[index] >= 0], np.int32(len(data.codes)))
    return Timeline(data, clock, given, index)


def _given_codes(name: str, labels: Any, data: Symbols) -> Ints:
    try:
        column = encode(labels)
    except InputError as error:
        way = "For an alphabet, pass pp.markov.encode(labels, alphabet)"
        raise InputError(f"given[{name!r}]: {error}. {way}") from None
    if not np.array_equal(column.lengths, data.lengths):
        raise InputError(f"given[{name!r}] must be shaped like sequence")
    return column.codes


def shuffled(spans: list[Ints], columns: list[np.ndarray]) -> list[Ints]:
    """Each sequence's indices, sorted by content and then shuffled, to lose the caller's order."""
    spans = sorted(spans, key=lambda span: [column[span].tobytes() for column in columns])
    return [spans[i] for i in np.random.default_rng(0).permutation(len(spans))]


def pooled(counts: Ints, most: int) -> Ints:
    """The rank of each count, from 0 for the largest. All but `most` − 1 share the last rank."""
    return np.argsort(np.argsort(-counts, kind="stable")).clip(max=most - 1)
