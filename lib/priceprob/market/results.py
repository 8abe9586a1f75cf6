"""Ours: a prediction rule's run of periods: what it was given, what it said, and how it did."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from priceprob.errors import InputError
from priceprob.logspace import quietly
from priceprob.market import inputs
from priceprob.market.scores import log_losses
from priceprob.validate import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Combination:
    """The forecasts of a market or a rival rule, and their losses in nats."""

    rule: str
    """The rule in a few words, such as "gamma=2"."""
    probabilities: Floats
    """(periods, states), each made before its outcome. NaN where nobody with a share traded."""
    losses: Floats
    """(periods,): −ln of the probability given to the outcome. NaN if unscored or pending."""
    shares: Floats
    """(traders,): the shares after the last period. To carry on from there, see `Market`."""
    pending: int = 0
    """How many periods have no outcome yet."""
    ruined: dict[int, int] = field(default_factory=dict)
    """For each trader whose share fell to exactly 0, the period in which it did."""
    share_path: Floats | None = None
    """With `history=True`, (periods + 1, traders): the shares before each period, and last."""
    log_price_sums: Floats | None = None
    """With `history=True` and a single γ, (periods,): ln R, where R = Σ q(s|)/β."""
    names: list[Any] | None = None
    """The traders' names, if the forecasts or the prior gave them."""

    @property
    def log_loss(self) -> float:
        """The total loss over the scored periods."""
        return float(self.losses.sum(where=~np.isnan(self.losses)))

    @property
    def scored(self) -> int:
        """How many periods have both a forecast and an outcome."""
        return int(np.count_nonzero(~np.isnan(self.losses)))

    @property
    def unscored(self) -> int:
        """How many periods have an outcome but no forecast, as nobody with a share traded."""
        return len(self.losses) - self.scored - self.pending

    def __repr__(self) -> str:
        counts = {"unscored": self.unscored, "pending": self.pending, "ruined": len(self.ruined)}
        notes = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        periods = "1 period" if self.scored == 1 else f"{self.scored:,} periods"
        return (
            f"<{self.rule}: log loss {self.log_loss:.6f} on {periods}{notes}; "
            f"shares {largest(self.shares, self.names)}>"
        )


class Record:
    """Forecasts, outcomes and a prior as for `combine`, checked, with the traders' likelihoods.

    No forecast may be missing, and some trader must give the path a positive probability.
    """

    @quietly()
    def __init__(self, forecasts: Any, outcomes: Any, prior: Any = None) -> None:
        array, self.names = inputs.forecast_array(forecasts, outcomes)
        periods, traders, states = array.shape
        self.outcomes = inputs.outcome_array(outcomes, periods, states)
        self.logs = np.asfortranarray(inputs.checked_logs(array, np.arange(periods)))
        if np.isnan(self.logs).any():
            t, i, _ = np.argwhere(np.isnan(self.logs))[0]
            raise InputError(f"forecasts[{t}][{i}] is missing, and only combine allows that")
        self.log_chances = self.logs[np.arange(periods), :, self.outcomes]  # ln pⁱ(σₜ|), by period
        totals = np.vstack([np.zeros(traders), self.log_chances]).cumsum(axis=0)
        self.log_likelihoods = np.asfortranarray(totals)  # ln pⁱ(σᵗ), with a row for each t from 0
        if totals[-1].max() == -np.inf:
            t = totals[1:].max(axis=1).argmin()
            raise InputError(f"by outcomes[{t}], every trader has given the path probability 0")
        self.prior = inputs.checked_prior(prior, traders, self.names)

    def score(
        self, rule: str, log_forecasts: Floats, shares: Floats, log_price_sums: Floats | None = None
    ) -> Combination:
        """The result of a rule, from its log forecasts and its shares at each date from 0 to T."""
        lost = np.isneginf(self.log_chances)
        return Combination(
            rule,
            probabilities=np.exp(log_forecasts),
            losses=log_losses(log_forecasts, self.outcomes),
            shares=shares[-1],
            ruined={int(i): int(lost[:, i].argmax()) for i in np.flatnonzero(lost.any(axis=0))},
            share_path=shares,
            log_price_sums=log_price_sums,
            names=self.names,
        )


def largest(shares: Floats, names: list[Any] | None = None, most: int = 5) -> str:
    """The `most` largest shares, each after its trader's name or number.

    >>> largest(np.array([0.2, 0.5, 0.3]), most=2)
    '{1: 0.5, 2: 0.3, …}'
    """
    leaders = np.sort(np.argsort(-shares, kind="stable")[:most]).tolist()
    listed = [f"{names[i] if names else i!r}: {shares[i]:.3g}" for i in leaders]
    return "{" + ", ".join(listed + ["…"] * (len(shares) > most)) + "}"
