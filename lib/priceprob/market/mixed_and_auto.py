"""Ours: Bayes' average of several markets, which is a market at γ = 1 with them as its traders.

The rules averaged are its *members*. With outcomes on time, its loss exceeds no member's by more
than ln(1 / that member's prior weight).
"""

from itertools import cycle

import numpy as np

from priceprob.logspace import log_sum, quietly
from priceprob.market.delays import Turns
from priceprob.market.trading import Exchange
from priceprob.validate import Floats, Ints

MIXED = (1.0, 2.0, 4.0, 8.0, 16.0)
"""The values of γ whose markets `gamma="mixed"` averages."""

STAKES = (1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 64)
TAXES = (0.1, 0.01, 0.001)
TAXED_GAMMAS = (1.0, 2.0, 4.0)
SHARPENINGS = {1.0: 0.4, 0.8: 0.2, 1.25: 0.2, 1.6: 0.2}
"""In `auto`, each member also enters as p^a, rescaled. Here are the powers a, with weights."""

CAUTION = 1 / 2
"""The part of all weight that `auto` moves to the plain average, when outcomes will come late."""


class Average:
    """The rule "mixed" or "auto", for traders with this `prior`. It trades as an `Exchange` does.

    The members of "mixed" are Massari's markets. "auto" adds those with a stake and those with a
    tax, the plain average and the log pool, and sharpens each. There, a market in which nobody
    with a share trades gives the plain average.
    """

    def __init__(self, prior: Floats, rule: str) -> None:
        self.prior, self._auto = prior, rule == "auto"
        self.markets = [Exchange(prior, gamma) for gamma in MIXED]
        members, sharpenings = len(MIXED), {1.0: 1.0}
        if self._auto:
            self.markets += [Exchange(prior, 1, stake=stake) for stake in STAKES]
            self.markets += [Exchange(prior, g, tax=tax) for g in TAXED_GAMMAS for tax in TAXES]
            members, sharpenings = len(self.markets) + 2, SHARPENINGS  # with the two pools
        self._powers = np.array(list(sharpenings))
        self._bayes = Exchange(np.repeat(list(sharpenings.values()), members) / members, gamma=1)
        self._open: dict[int, Floats] = {}  # what the members said in each period not yet settled
        self.ruined_at = self.markets[-1].ruined_at  # who is ruined in the last is so in all
        self.width = max(len(prior), self._bayes.width)

    def shares(self, turns: Ints | None = None) -> Floats:
        """As for an `Exchange`: the members' shares, averaged by weight. A pool's are the prior."""
        members = [market.shares(turns) for market in self.markets]
        members += [self.prior, self.prior] if self._auto else []
        weights = self._bayes.shares(turns).T[..., None]  # the members recur for each power
        return np.asarray(sum(w * shares for w, shares in zip(weights, cycle(members))))

    @quietly()
    def trade(self, logs: Floats, turns: Turns, history: bool = False) -> tuple[Floats, Floats]:
        """Let each market trade, and then let Bayes' rule weigh what the members said.

        A late outcome scores each member on the forecast that it gave at the time. The loss is
        divided by the number of periods that were open at once, as they may share one shock.
        """
        quotes = np.flatnonzero(turns.is_quote)
        members = [m.trade(logs, turns, history)[0].take(quotes, axis=0) for m in self.markets]
        if self._auto:
            plain, log_pool = pools(logs[quotes], self.prior)
            members = [np.where(np.isnan(m), plain, m) for m in (*members, plain, log_pool)]
        said = _sharpened(members, self._powers)
        if turns.open_at_once is None:
            return self._bayes.trade(said, turns, history)

        if self._auto and turns.periods[0] == 0 and turns.is_quote[0]:  # the run's first turn
            cautious = (1 - CAUTION) * self._bayes.shares()
            cautious[len(self.markets)] += CAUTION  # the plain average
            self._bayes = Exchange(cautious, gamma=1)
        given, periods = np.empty((len(logs), *said.shape[1:])), turns.periods.tolist()
        given[quotes] = said
        self._open |= {periods[turn]: given[turn].copy() for turn in quotes.tolist()}
        for turn in np.flatnonzero(~turns.is_quote).tolist():
            given[turn] = self._open.pop(periods[turn])
        given /= turns.open_at_once[:, None, None]
        return self._bayes.trade(given, turns, history)


@quietly()
def pools(logs: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """ln of the plain average and of the log pool, from ln p as (periods, traders, states).

    Each is a weighted mean over the traders who are not NaN. The log pool is the geometric one,
    rescaled, or the plain one where that is 0 for every state.
    """
    absent = np.isnan(logs)
    total = (~absent[..., 0] @ weights)[:, None]
    plain = np.log(weights @ np.where(absent, 0.0, np.exp(logs)) / total)
    pool = np.asfortranarray(weights @ np.where(absent, 0.0, logs) / total)
    np.copyto(pool, plain, where=np.isneginf(pool).all(axis=1, keepdims=True))
    return plain, pool - log_sum(pool, keepdims=True)


def _sharpened(members: list[Floats], powers: Floats) -> Floats:
    """ln(p^a / Σ p^a) from each ln p, as (turns, powers × members, states)."""
    by_state = np.array([member.T for member in members])  # NumPy likes a long last axis
    logs = np.concatenate([power * by_state for power in powers])
    logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
    return np.moveaxis(logs, -1, 0).copy()
