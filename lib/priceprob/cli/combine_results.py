"""How each forecaster, the two pools, the base rate and each market did on a table of events."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from priceprob.cli.page import finite
from priceprob.files.forecasts import Events
from priceprob.logspace import quietly
from priceprob.market import PENDING, Combination, combine, floored, scores
from priceprob.market.delays import due_periods
from priceprob.market.inputs import Gamma
from priceprob.market.mixed_and_auto import pools
from priceprob.validate import Floats, Ints

GAMMAS: tuple[Gamma, ...] = (0, 1, 2, "mixed", "auto")


@dataclass(frozen=True)
class Score:
    """A run of forecasts, scored on the events that have both a forecast and an outcome."""

    name: str
    probabilities: Floats
    losses: Floats
    """In nats, for each row; NaN where it is not scored."""
    events: int
    log_loss: float
    brier: float
    """The mean squared error: of one state's probability if there are two, else of all, summed."""

    @property
    def first_infinite(self) -> int | None:
        """The first event whose outcome was given probability 0."""
        return int(np.isinf(self.losses).argmax()) if np.isinf(self.log_loss) else None

    def loss_beside(self, other: Score) -> float:
        """The log loss on those events on which `other` is scored."""
        return float(self.losses.sum(where=~np.isnan(self.losses + other.losses)))

    def gain_over(self, other: Score) -> float:
        """The log loss saved against `other`, on the events on which both are scored."""
        return other.loss_beside(self) - self.loss_beside(other)

    def to_json(self) -> dict[str, Any]:
        log_loss, brier = finite(self.log_loss), finite(self.brier)
        return {"events": self.events, "log_loss": log_loss, "brier": brier}


@dataclass(frozen=True)
class CombineAnswer:
    events: Events
    floor: float | None
    lag: int | None
    due: Ints  # for each event, the first that learnt from its outcome
    forecasters: list[Score]
    average: Score
    log_pool: Score
    base_rate: Score
    markets: dict[Gamma, Score]
    runs: dict[Gamma, Combination]
    rerun: Callable[..., Combination]  # `combine` on these events, given a γ and another lag

    @property
    def lead(self) -> Gamma:
        """The market that speaks for the rest. It is chosen without a look at the losses."""
        preferred: list[Gamma] = ["auto", "mixed", *self.markets]
        return next(gamma for gamma in preferred if gamma in self.markets)

    @property
    def lead_name(self) -> str:
        if isinstance(self.lead, str):
            return f"the {self.lead} market"
        return f"the market with γ = {self.lead:g}"

    @property
    def settled(self) -> int:
        return len(self.events.outcomes) - len(self.pending)

    @cached_property
    def pending(self) -> np.ndarray:
        return np.flatnonzero(self.events.outcomes == PENDING)

    @property
    def unscored(self) -> int:
        """The events with an outcome on which, in some market, nobody with a share traded."""
        return max(run.unscored for run in self.runs.values())

    @cached_property
    def regulars(self) -> list[Score]:
        """The forecasters who gave at least half as many forecasts as the busiest."""
        busiest = max(forecaster.events for forecaster in self.forecasters)
        return [f for f in self.forecasters if f.events and 2 * f.events >= busiest]

    @property
    def assumes_timing(self) -> bool:
        """Whether the user has left unsaid when the outcomes became known."""
        return self.lag is None and self.events.known is None

    def leaders(self, most: int) -> list[int]:
        """All the forecasters, or the `most` with the largest gains, in their own order."""
        gains = np.array([forecaster.gain_over(self.average) for forecaster in self.forecasters])
        return sorted(np.argsort(-gains, kind="stable")[:most].tolist())

    @quietly()
    def significance(self, rival: Score, picked_from: int) -> scores.Verdict:
        """Whether the gap between the lead market and `rival` is more than luck."""

        def gains(lag: int) -> Floats:
            return rival.losses - self.rerun(self.lead, lag=lag).losses

        delayed = gains if self.assumes_timing else None
        gaps = rival.losses - self.markets[self.lead].losses
        return scores.significance(gaps, self.due, self.events.times, picked_from, delayed)

    def ruin(self, forecaster: int) -> int | None:
        """The event at which this forecaster's share fell to 0, if it did in any market."""
        events = (run.ruined[forecaster] for run in self.runs.values() if forecaster in run.ruined)
        return next(events, None)

    def regret(self, rule: Score) -> float:
        """The most by which `rule` trails any one forecaster, on that forecaster's events."""
        gaps = [f.gain_over(rule) for f in self.forecasters if f.events and f.log_loss < np.inf]
        return max(gaps, default=np.nan) if rule.log_loss < np.inf else np.inf

    def columns(self) -> dict[str, Floats]:
        """The combined forecasts, as columns to add to the user's table."""
        states, shown = self.events.states, self.events.shown
        rules = {"average": self.average} | {f"market_{g}": s for g, s in self.markets.items()}
        rules["log_pool"] = self.log_pool
        return {
            f"{name}_{states[state]}" if len(shown) > 1 else name: rule.probabilities[:, state]
            for name, rule in rules.items()
            for state in shown
        }

    def to_json(self) -> dict[str, Any]:
        def row(event: int | None) -> int | None:
            return None if event is None else int(self.events.row_numbers[event])

        def forecaster(index: int, score: Score) -> dict[str, Any]:
            beside = {str(g): finite(m.loss_beside(score)) for g, m in self.markets.items()}
            return {
                "name": score.name,
                **score.to_json(),
                "market_log_loss": beside,
                "infinite_at_row": row(score.first_infinite),
                "ruined_at_row": row(self.ruin(index)),
            }

        def rule(score: Score) -> dict[str, Any]:
            waiting = score.probabilities[self.pending]
            return {
                **score.to_json(),
                "regret": finite(self.regret(score)),
                "pending": np.where(np.isnan(waiting), np.array(None), waiting).tolist(),
            }

        return {
            "events": self.settled,
            "unscored": self.unscored,
            "states": self.events.states,
            "forecasters": [forecaster(i, score) for i, score in enumerate(self.forecasters)],
            "left_out": self.events.left_out,
            "average": rule(self.average),
            "log_pool": rule(self.log_pool),
            "base_rate": rule(self.base_rate),
            "lag": self.lag or 0,
            "time_column": self.events.time_column or None,
            "known_column": self.events.known_column or None,
            "rules": [
                {"gamma": gamma, **rule(score), "shares": self.runs[gamma].shares.tolist()}
                for gamma, score in self.markets.items()
            ],
            "pending_rows": self.events.row_numbers[self.pending].tolist(),
            "notes": self.events.notes,
        }


@quietly()
def answer_combine(
    events: Events,
    gammas: Iterable[Gamma] = GAMMAS,
    floor: float | None = None,
    lag: int | None = None,
) -> CombineAnswer:
    """Run a market for each γ, with equal shares. `lag` is None if the user gave none."""
    forecasts = floored(events.forecasts, floor) if floor else events.forecasts
    outcomes, equal, states = events.outcomes, np.ones(len(events.names)), len(events.states)
    timing: dict[str, Any] = {"lag": lag or 0, "times": events.times, "known": events.known}
    run = cache(partial(combine, forecasts, outcomes, pending=True, **timing))
    runs, due = {gamma: run(gamma) for gamma in gammas}, due_periods(outcomes, **timing)

    def score(name: str, said: Floats, losses: Floats | None = None) -> Score:
        losses = scores.log_losses(np.log(said), outcomes) if losses is None else losses
        scored, brier = np.count_nonzero(~np.isnan(losses)), scores.brier(said, outcomes)
        return Score(name, said, losses, int(scored), float(np.nansum(losses)), brier)

    average, log_pool = map(np.exp, pools(np.log(forecasts), equal))
    # Where the winner is listed first, a state's place in the row is not known in advance.
    rates = 1 / states if events.winner_first else scores.base_rate(outcomes, states, due)
    return CombineAnswer(
        events,
        floor,
        lag,
        due,
        forecasters=[score(name, forecasts[:, i]) for i, name in enumerate(events.names)],
        average=score("plain average", average),
        log_pool=score("log pool", log_pool),
        base_rate=score("base rate", np.where(np.isnan(average), np.nan, rates)),
        markets={g: score(_market_name(g), r.probabilities, r.losses) for g, r in runs.items()},
        runs=runs,
        rerun=run,
    )


def _market_name(gamma: Gamma) -> str:
    return f"market, {gamma}" if isinstance(gamma, str) else f"market, γ = {gamma:g}"
