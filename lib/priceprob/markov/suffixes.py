"""Suffix arrays and longest common prefixes.

A text is an array of codes that ends with a gap. Gaps sort first.
"""

from bisect import bisect_left, bisect_right

import numpy as np

from priceprob.compiling import compiled
from priceprob.markov.label_extraction import GAP
from priceprob.validate import Ints

FOREVER = 2**30
"""The length given to a common prefix that runs up to a gap in both suffixes."""


def backwards(codes: Ints) -> Ints:
    """The `codes` reversed, as a text: each symbol is then followed by its context."""
    return np.append(codes[::-1], np.array(GAP, codes.dtype))


def word_numbers(text: Ints, m: int, length: int) -> Ints:
    """For each place, a number that sorts as the word of this length that starts there.

    It works by prefix doubling, so the passes grow as ln `length`.
    """
    numbers, bound, reached = text.astype(np.int64) + 1, m + 1, 1
    while reached < length:
        if bound**2 >= 2**63:  # ranks sort as the numbers do, and are smaller
            distinct, numbers = np.unique(numbers, return_inverse=True)
            numbers, bound = numbers.astype(np.int64), len(distinct)  # in a browser, from 32 bits
            if bound == len(text):  # no two words are alike, which settles their order
                break
        step = min(reached, length - reached)
        longer = numbers * bound
        longer[:-step] += numbers[step:]
        numbers, bound, reached = longer, bound**2, reached + step
    return numbers


class SuffixArray:
    """Where each suffix of a text on m symbols `starts`, in sorted order."""

    def __init__(self, text: Ints, m: int) -> None:
        self.text = text
        try:
            from pydivsufsort import divsufsort
        except ImportError:  # as in a browser
            self.starts = np.argsort(word_numbers(text, m, len(text))).astype(np.int32)
        else:
            self.starts = divsufsort((text + 1).astype(np.min_scalar_type(m)))

    def starting_with(self, word: tuple[int, ...]) -> slice:
        """Which of the sorted suffixes begin with the word."""

        def opening(start: int) -> tuple[int, ...]:
            return tuple(self.text[start : start + len(word)].tolist())

        first = bisect_left(self.starts, word, key=opening)
        return slice(first, bisect_right(self.starts, word, first, key=opening))

    def common_prefixes(self) -> Ints:
        """The LCP array: each suffix's common prefix length with the next; −1 for the last."""
        previous = np.empty_like(self.starts)  # for each suffix, the one that sorts just before it
        previous[self.starts[0]], previous[self.starts[1:]] = self.starts[0], self.starts[:-1]
        return np.append(_agreement_with(self.text, previous)[self.starts[1:]], np.int32(-1))


@compiled
def _agreement_with(text: Ints, previous: Ints) -> Ints:
    """The length of the common prefix of each suffix i and `previous[i]`, by Kasai's method.

    It falls by at most 1 from suffix i to suffix i + 1. So each comparison starts where the last
    one stopped, and the time is linear.
    """
    shared = np.empty_like(previous)
    length = 0
    for i, j in enumerate(previous):
        while text[i + length] == text[j + length] != GAP:
            length += 1
        shared[i] = FOREVER if text[i + length] == text[j + length] else length
        length = max(length - 1, 0)
    return shared


@compiled
def agreement_with_start(text: Ints) -> Ints:
    """The length of the common prefix of each suffix and the whole text (the Z algorithm)."""
    shared = np.zeros(len(text), np.int32)
    shared[0], left, right = FOREVER, 0, 0
    for i in range(1, len(text)):
        length = min(right - i, shared[i - left]) if i < right else 0
        while text[length] == text[i + length] != GAP:
            length += 1
        shared[i] = FOREVER if text[length] == text[i + length] else length
        if i + length > right:
            left, right = i, i + length
    return shared
