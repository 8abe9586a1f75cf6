"""Labels as people type them, made into the symbols of an alphabet.

The work here is on the distinct labels; the data are touched only through arrays of codes.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import count
from string import ascii_letters, digits

import numpy as np

from priceprob.errors import did_you_mean
from priceprob.files.advice import Unclear, Way, to
from priceprob.files.file import File
from priceprob.files.wording import counted, listed, quoted
from priceprob.markov import GAP, MAX_LABELS, MAX_SYMBOLS
from priceprob.markov.label_extraction import code_type
from priceprob.validate import Ints, Mask

MAX_SPELLINGS = 4 * MAX_LABELS
"""Past this many, labels are refused without a look at which of them merge."""
TOO_MANY_LABELS = (
    f"the different labels are over the limit of {MAX_LABELS:,}. If they are continuous "
    "measurements, put them into a few classes first."
)
BLANK = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff"
MISSING = ("", "na", "n/a", "#n/a", "nan", "<na>", "null")
"""What stands for a missing value in a table, in any letter case."""
_PLAIN = {ord(c) + 0xFEE0: c for c in ascii_letters + digits} | {0xFEFF: "", 0x200B: ""}
"""Full-width letters and digits become plain ones, and spaces of no width go."""
_FAILED = ("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!")


@dataclass(frozen=True)
class Tokens:
    """Data as read: item i is `labels[codes[i]]`, and `place(i)` says where it stands."""

    file: File
    labels: list[str]
    codes: Ints
    place: Callable[[int], str] = field(default=lambda at: f"symbol {at + 1:,}")
    source: str = ""
    """What a message calls the column that holds them, if one does."""
    starts: Ints = field(default_factory=lambda: np.zeros(1, np.int64))
    """Where each sequence begins. A sequence may be empty."""
    missing: Collection[str] | None = None
    """The exact labels that mean a missing value; None means those in MISSING."""

    @cached_property
    def seen(self) -> Counter[str]:
        """The labels that occur, as they are spelt, and how often."""
        counts, seen = np.zeros(len(self.labels), np.int64), Counter[str]()
        np.add.at(counts, self.codes, 1)
        for i in np.flatnonzero(counts).tolist():
            seen[self.labels[i]] += int(counts[i])
        return seen

    def tally(self) -> Counter[str]:
        """How often each label occurs, in any spelling. Missing values are left out."""
        folded = replace(self, labels=list(map(fold, self.labels))).seen
        return Counter({label: n for label, n in folded.items() if label not in MISSING})

    def spelt(self, chosen: Ints | Mask | slice = slice(None)) -> list[str]:
        return [self.labels[code] for code in self.codes[chosen].tolist()]

    def matching(self, holds: Callable[[str], object]) -> Mask:
        """For each item, whether `holds` is true of its label."""
        return np.array([bool(holds(label)) for label in self.labels], bool)[self.codes]

    def error(self, message: str, *ways: Way, label: str | None = None) -> Unclear:
        """What is wrong with these data, or with the first item that has `label`."""
        at = self.source if label is None else self.place(int(self.matching(label.__eq__).argmax()))
        return self.file.error(message, *ways, at=at)


def numbered(file: File, blocks: Iterable[list[str]], most: int = MAX_SPELLINGS) -> Tokens:
    """The items in `blocks`, each numbered among the distinct labels, which are `most` at most."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes, total = [np.empty(0, np.int8)], 0
    for block in blocks:
        check_length(file, total := total + len(block))
        found = np.fromiter(map(numbers.__getitem__, block), np.int32, len(block))
        codes.append(found.astype(np.min_scalar_type(-len(numbers) - 1)))
        if len(numbers) > most:
            raise file.error(TOO_MANY_LABELS)
    return Tokens(file, list(numbers), np.concatenate(codes))


def check_length(file: File, symbols: int) -> None:
    if symbols > MAX_SYMBOLS:
        raise file.error(f"it has more than {MAX_SYMBOLS:,} symbols, which is the limit.")


def is_number(label: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s?%?", label.strip()))


def has_digit(label: str) -> bool:
    return any(map(str.isdigit, label))


def number(cell: str) -> float:
    """The value of a cell: NaN if it is missing, and infinite if it is no number.

    >>> number("70 %"), number("−0,5"), number("N/A"), number("high")
    (0.7, -0.5, nan, inf)
    """
    try:
        return float(cell)
    except ValueError:
        return _spelt_number(cell)


@lru_cache(1 << 12)
def _spelt_number(cell: str) -> float:
    cell = cell.strip(BLANK).replace("−", "-").replace(",", ".")
    if not is_number(cell):
        return np.nan if cell.lower() in MISSING else np.inf
    return float(cell[:-1]) / 100 if cell.endswith("%") else float(cell)


@lru_cache(1 << 15)
def fold(label: str, keep_case: bool = False) -> str:
    """`label` in a standard form, which all the spellings of one symbol share.

    >>> tuple(map(fold, [" Light  Rain", "1.0", "0,5", "1.10", "1,000", "2e+00"]))
    ('light rain', '1', '0.5', '1.10', '1.000', '2')
    """
    label = " ".join(unicodedata.normalize("NFC", label).translate(_PLAIN).split())
    if re.fullmatch(r"-?\d(\.\d+)?[eE][-+]\d\d", label):  # as NumPy saves any number
        label = np.format_float_positional(float(label), trim="-")
    if parts := re.fullmatch(r"([-−]?\d+)(?:[.,](\d+))?", label):
        whole, part = parts[1].replace("−", "-"), parts[2] or ""
        return f"{whole}.{part}" if part.strip("0") or len(part) == 3 else whole
    return label if keep_case else label.casefold()


def split_names(text: str, what: str, keep_case: bool = False) -> list[str]:
    """The names in "A,B,…", which must differ."""
    names = [name if name == " " else name.strip() for name in text.split(",")]
    if "" in names or len({fold(name, keep_case) for name in names}) < len(names):
        raise Unclear(f"{what} must be different names between commas, not {quoted(text)}.")
    return names


def merge_spellings(
    tokens: Tokens, missing: Sequence[str] = (), keep_case: bool = False, known: Sequence[str] = ()
) -> Tokens:
    """`tokens` with one label for each symbol, and the code GAP for each missing value.

    The `known` labels come first, and are never missing. The others follow in their own order.
    """
    named = [fold(label, keep_case) for label in known]
    spellings = _spellings(tokens, set(named), missing, keep_case)
    if same := [" = ".join(map(quoted, own[:3])) for own in spellings.values() if len(own) > 1]:
        said = f"{counted(len(same), 'label')}: {'; '.join(same[:4])}{'; …' if same[4:] else '.'}"
        tokens.file.notes.append(f"Merged the spellings of {said}")
    others = sorted(spellings.keys() - named, key=_natural)
    labels = [*known, *(_shown(spellings[key][0], key) for key in others)]
    code = {label: i for i, key in enumerate(named + others) for label in spellings[key]}
    codes = np.array([code.get(label, GAP) for label in tokens.labels], code_type(len(labels)))
    return replace(tokens, labels=labels, codes=codes[tokens.codes])


def _spellings(
    tokens: Tokens, known: set[str], missing: Sequence[str], keep_case: bool
) -> dict[str, list[str]]:
    """For each symbol, the labels that spell it, commonest first. A `known` one is never a gap."""
    spellings, gaps = defaultdict[str, list[str]](list), []
    absent = {fold(mark, keep_case) for mark in missing}
    for label, _ in tokens.seen.most_common():
        key = fold(label, keep_case)
        is_gap = key.lower() in MISSING if tokens.missing is None else label in tokens.missing
        if key in known or key.removesuffix(".000") in known:  # 1.000 is 1, if 1 is known
            spellings[key if key in known else key.removesuffix(".000")].append(label)
        elif is_gap or key in absent:
            gaps.append(label)
        elif key.lower() in _FAILED:
            cause = f"{quoted(label)} is a formula that failed. Correct it."
            raise tokens.error(cause, to("read it as no value", missing=[label]), label=label)
        elif key.endswith(".") and key[:-1].isalpha() and key[:-1] in spellings:
            spellings[key[:-1]].append(label)  # a stray full stop after a commoner label
        else:
            spellings[key].append(label)
    if marks := list(filter(str.strip, gaps)):
        tokens.file.notes.append(f"Read as missing: {listed(marks)}.")
    return spellings


def _shown(commonest: str, key: str) -> str:
    """How a symbol is printed: a number plainly, and a word in its commonest spelling."""
    return key if is_number(key) and key[-1].isdigit() else commonest.strip() or " "


def _natural(key: str) -> tuple[float, str]:
    """Numbers in their order, then the other labels in theirs."""
    return (float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf, key)


def among(merged: Tokens, known: Sequence[str], message: str, *ways: Way) -> Tokens:
    """`merged`, if all its labels are `known`. Else quote the first other, and add `message`."""
    if not (strangers := merged.labels[len(known) :]):
        return merged
    label = merged.labels[merged.codes[np.argmax(merged.codes >= len(known))]]
    if len(strangers) <= 5 and np.isin(merged.codes, range(len(known))).any():
        ways += (to("read it as no value", missing=strangers),)
    raise merged.error(f"{quoted(label)} {message}{did_you_mean(label, known)}", *ways, label=label)
