"""The terms of a model: what each one's table is indexed by, and its prior probability."""

from math import comb, log
from typing import Any, NamedTuple

import numpy as np

from priceprob.markov.effects.timeline import Timeline
from priceprob.validate import Ints

VARIANCES = {0.02: 0.35, 0.12: 0.2, 0.6: 0.2, 2.0: 0.15, 6.0: 0.1}
"""The variances that the entries of a table may have before any data, and their priors."""
FINER = dict.fromkeys(sorted([*VARIANCES, 0.03, 0.05, 0.08, 0.2, 0.3, 0.4, 0.9, 1.3, 3, 4]), 1 / 15)
"""A finer grid for the groups. With many sequences a coarse one fits so ill that a drift wins."""
WINDOWS = tuple(2**i for i in range(4, 21))
"""The numbers of steps in which a drift may forget its past."""
MOST_ENTRIES = 2**22
"""The size of the largest table."""


class Form(NamedTuple):
    """A form of term: its `kind` of effect, the `weight` that its terms share, and its name."""

    kind: str
    weight: float
    wording: str
    settings: tuple[int, ...] = ()
    variances: dict[float, float] = VARIANCES


FORMS = {
    "memory": Form("memory", 0.5, "{last}"),
    "repeat": Form("memory", 0.4, "repeating {last}"),
    "lag": Form("lag", 0.05, "the symbol {lag:,} back"),
    "groups": Form("groups", 0.1, "which sequence it is", variances=FINER),
    "types": Form("groups", 0.02, "the type of sequence", (2, 3, 4, 6, 8)),
    "waves": Form("waves", 0.9, "the position", (1, 2, 3, 2**30)),
    "cycle": Form("cycle", 0.1, "a cycle of {length}"),
    "drift": Form("drift", 0.1, "drift", WINDOWS),
    "own drift": Form("drift", 0.05, "{own}drift", WINDOWS),
    "changes": Form("drift", 0.15, "sudden changes"),
    "given": Form("given", 0.1, "'{name}'"),
}


class Term(NamedTuple):
    """A table of logits, of one of the `FORMS`, that looks `lag` symbols back.

    A *cause* is any kind but memory and lag; its `lag` splits its rows by context. `setting` is its
    window, period, name or the like. `cost` is −ln of that one's prior, if its form lists none.
    """

    form: str
    lag: int = 0
    setting: Any = None
    cost: float = 0.0
    variance: float = 0.6

    @property
    def kind(self) -> str:
        return FORMS[self.form].kind

    @property
    def is_cause(self) -> bool:
        return self.kind not in ("memory", "lag")

    @property
    def depth(self) -> int:
        """The length of the contexts by which the table is split."""
        return 0 if self.form == "lag" else self.lag

    @property
    def identity(self) -> tuple:
        """What two terms of one model may not share. Periods that round alike count as one."""
        return self.form, self.lag, round(self.setting[0]) if self.form == "cycle" else self.setting

    def keys(self, line: Timeline) -> Ints:
        """The row of each step of `line`, before the split by context, or −1 if there is none."""
        name = self.form, self.lag - self.depth, self.setting
        if name not in line.cache:
            line.cache[name] = self._keys(line).astype(np.int32, copy=False)
        return line.cache[name]

    def _keys(self, line: Timeline) -> Ints:
        match self.form:
            case "lag":
                return line.classes[line.label(self.lag)]
            case "groups" | "own drift":
                return line.who
            case "waves":  # the positions from `setting` on share a row
                return line.position.clip(max=self.setting)
            case "cycle":
                period, phases, by_clock = self.setting
                time = line.time if by_clock else line.position
                passed = np.floor(time * (phases / period) + 1e-6).astype(np.int64)
                return (passed - passed[line.by_time[0]]) % phases
            case "changes":  # `setting` has the times at which the stretches begin
                return np.searchsorted(self.setting, line.time, side="right")
            case "given":
                return np.append(line.given[self.setting], -1)[line.index]
        return line.context(0)

    def rows(self, line: Timeline) -> Ints:
        """The row of each step, or −1 where the term does not apply, as its past is missing."""
        keys, contexts = self.keys(line), line.context(self.depth)
        return np.where((keys < 0) | (contexts < 0), -1, keys * line.m**self.depth + contexts)

    def size(self, line: Timeline) -> int:
        """The number of rows in the table."""
        return int(self.keys(line).max(initial=0) + 1) * line.m**self.depth

    @property
    def log_weight(self) -> float:
        """ln of its prior weight: its form's, times the priors of its lag, setting and variance."""
        form, k = FORMS[self.form], self.lag
        share = 0.75 * 0.25**k if self.is_cause else 0.75 / comb(k + 3, 4)  # each sums to 1
        share = 1 / (k * (k - 1)) if self.form == "lag" else share
        share *= form.variances[self.variance] / (len(form.settings) or 1)
        return log(form.weight * share) - self.cost


Model = frozenset[Term]
"""The terms that are added to the base rates. With "types", it is a mixture of chains instead."""


def log_prior(model: Model) -> float:
    """A model's prior is the product of its terms' weights w, over e^Σw.

    Over all the sets of terms, the products sum to Π(1 + w), which is less than e^Σw.
    """
    return sum(term.log_weight for term in sorted(model)) - sum(f.weight for f in FORMS.values())


def order_of(model: Model) -> int:
    """How far back the model looks."""
    return max((term.lag for term in model), default=0)


def depth_of(model: Model) -> int:
    """The length of the model's longest contexts."""
    return max((term.depth for term in model), default=0)


def types_of(model: Model) -> int:
    """How many chains the model mixes, or 0 if it is a sum of terms."""
    return sum(term.setting for term in model if term.form == "types")


def is_feasible(line: Timeline, model: Model) -> bool:
    """Whether the model's terms all differ, and their tables are small enough to learn."""
    if len({term.identity for term in model}) < len(model):
        return False
    if types_of(model):  # it counts each word in each sequence
        return int(line.who.max() + 1) * (line.m + 1) ** order_of(model) * line.m <= MOST_ENTRIES
    rows = max((term.size(line) for term in model), default=1)
    return rows <= max(len(line), line.m) + 1 and rows * line.m <= MOST_ENTRIES
