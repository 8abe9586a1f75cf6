"""`combine` and `Market`, our way in to Massari's market: forecasts in, and prices out.

The equations are in `trading.py`. This module checks the input, and feeds it to them in blocks.
"""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priceprob.errors import InputError
from priceprob.logspace import quietly
from priceprob.market import inputs
from priceprob.market.delays import Turns, due_periods, schedule
from priceprob.market.inputs import PENDING, Gamma
from priceprob.market.mixed_and_auto import Average
from priceprob.market.results import Combination, largest
from priceprob.market.scores import log_losses
from priceprob.market.trading import Exchange
from priceprob.validate import Floats, Ints, check_labels, real, whole

_CELLS = 120_000  # probabilities in a block: memory then stays flat, and the work stays in cache


def combine(
    forecasts: Any,
    outcomes: Any,
    gamma: Gamma = 2,
    prior: Any = None,
    *,
    floor: float | None = None,
    stake: float = 1,
    tax: float = 0,
    pending: bool = False,
    history: bool = False,
    lag: int = 0,
    times: ArrayLike | None = None,
    known: ArrayLike | None = None,
) -> Combination:
    """Let forecasters trade, and read each period's forecast off the prices.

    By (5), p(s) ∝ (Σ cⁱ·pⁱ(s)^(1/γ))^γ, and by (10) each share cⁱ then grows in proportion to
    pⁱ(outcome)^(1/γ). For one good forecast with nothing to choose, pass `gamma="auto"`.

    `forecasts` is (periods, traders, states), and `outcomes` numbers the states from 0. A
    DataFrame will do too: a column of chances of state 1 for each trader, or columns on two
    levels, (trader, state). `prior` is equal shares by default; a Series or a dict is matched to
    the columns by name. `Market` has the rules of trade, and `Market.run` the options.

    >>> import priceprob as pp
    >>> forecasts = [[[2 / 3, 1 / 3], [1 / 3, 2 / 3]]] * 4
    >>> pp.combine(forecasts, [0, 1, 0, 1], gamma=2)
    <gamma=2: log loss 2.893838 on 4 periods; shares {0: 0.5, 1: 0.5}>
    """
    array, names = inputs.forecast_array(forecasts, outcomes)
    shares = inputs.checked_prior(prior, array.shape[1], names)
    market = Market(shares, gamma, floor=floor, stake=stake, tax=tax)
    result = market.run(
        array, outcomes, pending=pending, history=history, lag=lag, times=times, known=known
    )
    return replace(result, names=names or inputs.prior_names(prior))


class Market:
    """Traders with `prior` shares and relative risk aversion `gamma`, who bet on their forecasts.

    γ = 1 is Bayes, and γ = 0 is the limit in which likelihoods alone count (SNML). "mixed" is the
    Bayesian average of the markets in `MIXED`, and trails none of them by more than ln 5. "auto"
    adds markets whose traders stake only a fraction or pay a tax, the plain average and the log
    pool, and trails none of these by more than 4 nats. Both bounds need each outcome to be known
    before the next forecast. Traders are known by their position in `prior`. If that is a Series
    or a dict, a DataFrame of forecasts must name them in its order. A γ above 10⁶ counts as 10⁶.

    - Each trader bets the fraction `stake` of its share. Then the fraction `tax` of every share is
      collected, and handed back in proportion to `prior`. Massari's traders bet all, untaxed.
    - A trader who gives probability 0 to what happens is ruined, unless there is a `floor`, a
      smaller stake or a tax, as there is in "auto".
    - A trader whose forecast is all NaN sits the period out, and keeps its share.
    - If all who trade give the outcome probability 0, the loss is infinite and the shares stay.
    - If nobody with a share trades, the forecast is NaN and the period is unscored.

    To carry on later, keep the `Market`, which can be pickled, or run again on the longer table.
    A new market with its `shares` as the prior would forecast differently: "mixed" and "auto" also
    keep a weight for each rule that they average, and γ = 0 how far each trader trails.

    >>> import priceprob as pp
    >>> market = pp.Market([0.5, 0.5], gamma=1)
    >>> forecasts = [[1, 0], [0.5, 0.5]]
    >>> market.predict(forecasts)
    array([0.75, 0.25])
    >>> round(market.update(forecasts, outcome=1), 6), market.shares
    (1.386294, array([0., 1.]))
    """

    def __init__(
        self,
        prior: Any,
        gamma: Gamma = 2,
        *,
        floor: float | None = None,
        stake: float = 1,
        tax: float = 0,
    ) -> None:
        if isinstance(gamma, str) and gamma not in ("auto", "mixed"):
            raise InputError(f"gamma must be a number, 'auto' or 'mixed', not {gamma!r}")
        if floor is not None and not 0 <= real(floor) < 1:
            raise InputError(f"floor must be a small probability, not {floor!r}")
        if not (0 <= real(stake) <= 1 and 0 <= real(tax) <= 1):
            raise InputError(f"stake and tax must be from 0 to 1, not {stake!r} and {tax!r}")
        if (stake, tax) != (1, 0) and not real(gamma) >= 1:
            raise InputError(f"a stake or a tax needs a gamma of 1 or more, not {gamma!r}")
        shares = inputs.checked_prior(prior)
        self._exchange: Any  # an Exchange, or an Average, which trades as one does
        if isinstance(gamma, str):
            self._exchange, self._rule = Average(shares, gamma), f"gamma={gamma!r}"
        else:
            gamma = inputs.checked_gamma(gamma)
            self._exchange = Exchange(shares, gamma, real(stake), real(tax))
            self._rule = f"gamma={gamma:g}"
            if (stake, tax) != (1, 0):
                self._rule += f", stake={real(stake):g}, tax={real(tax):g}"
        self._floor, self._traders = real(floor or 0), len(shares)
        self._names = inputs.prior_names(prior)
        self._last: tuple[Any, Any] = None, None
        self._turn = Turns(np.zeros(1, np.int64), np.zeros(1, np.int64), np.ones(1, bool))

    def __repr__(self) -> str:
        return f"<Market with {self._rule}; shares {largest(self.shares, self._names)}>"

    def __copy__(self) -> Market:
        return deepcopy(self)  # else trade in one would move the shares of the other

    @property
    def shares(self) -> Floats:
        """The consumption shares now."""
        return self._exchange.shares()

    def predict(self, forecasts: ArrayLike) -> Floats:
        """The market's probability for each state, given forecasts as (traders, states)."""
        self._turn.outcomes[0] = PENDING
        said, _ = self._exchange.trade(self._one_period(forecasts), self._turn)
        return np.exp(said[0])

    def update(self, forecasts: ArrayLike, outcome: int) -> float:
        """Settle the bets on `outcome`, and return the period's loss in nats."""
        logs = self._one_period(forecasts)
        states = logs.shape[2]
        state = outcome if isinstance(outcome, (int, np.integer, np.bool_)) else real(outcome)
        if not (0 <= state < states and state % 1 == 0):
            raise InputError(f"outcome must be a state from 0 to {states - 1}, not {outcome!r}")
        self._turn.outcomes[0] = state = int(state)
        said, _ = self._exchange.trade(logs, self._turn)
        return 0.0 - said.item(state)

    def run(
        self,
        forecasts: Any,
        outcomes: Any,
        *,
        pending: bool = False,
        history: bool = False,
        lag: int = 0,
        times: ArrayLike | None = None,
        known: ArrayLike | None = None,
    ) -> Combination:
        """Predict and update over many periods, from where the market stands.

        With `pending`, an outcome of −1, NaN or None is still to come: its period gets a forecast,
        but is not scored and moves no share. With `history`, the result keeps the path of the
        shares and of ln R. After an error, the market stands where it did.

        The `lag` periods after each one are forecast without its outcome. With `times`, a period
        learns only from outcomes that were `known` strictly before its own time; `known` defaults
        to `times`. By the end of the run, every outcome is settled.

        If any outcome is late, "mixed" and "auto" score each member on the forecast that it gave,
        and divide its loss by the number of periods that were open at once. "auto" also starts by
        moving half of its weight to the plain average.
        """
        array, names = inputs.forecast_array(forecasts, outcomes)
        self._check_names(names)
        table, (periods, _, states) = (array, outcomes, lag, times, known), array.shape
        result = self.stream([table], periods, states, pending=pending, history=history)
        return replace(result, names=names or self._names)

    @quietly()
    def stream(
        self,
        blocks: Iterable[tuple[Any, ...]],
        periods: int,
        states: int,
        *,
        pending: bool = False,
        history: bool = False,
        screen: bool = True,
    ) -> Combination:
        """`run`, on (forecasts, outcomes) that come a block at a time, `periods` in all.

        No block is kept. `screen=False` is for forecasts that a program has made, as arrays of
        floats that are sure to sum to 1. After its outcomes, a block may give the `lag`, `times`
        and `known` that apply within it.
        """
        periods, states = whole(periods, "periods"), whole(states, "states", least=1)
        exchange, done = deepcopy(self._exchange), 0  # the market moves only if no error comes
        logs, outcomes = np.empty((periods, states)), np.empty(periods, np.int64)
        share_path = np.empty((periods + 1, self._traders) if history else (0, 0))
        log_price_sums = np.empty(periods if history else 0)
        length = max(_CELLS // (exchange.width * states), 1)
        for forecasts, came, *timing in blocks:
            array, _ = inputs.forecast_array(forecasts, came)
            if array.shape[2] != states or done + len(array) > periods:
                raise InputError(f"the blocks must hold {periods} periods of {states} states")
            came = inputs.outcome_array(came, len(array), states, pending)
            outcomes[done : done + len(came)] = came
            for turns in schedule(array, came, due_periods(came, *timing), length):
                given = self._logs(array[turns.periods], done + turns.periods, screen)
                turns = turns._replace(periods=done + turns.periods)
                said, log_sums = exchange.trade(given, turns, history)
                quotes = np.flatnonzero(turns.is_quote)
                rows = turns.periods[quotes]
                logs[rows] = said.take(quotes, axis=0)
                if history:
                    share_path[rows] = exchange.shares(quotes)
                    log_price_sums[rows] = log_sums[quotes]
            done += len(array)
        if done != periods:
            raise InputError(f"the blocks must hold {periods} periods in all, not {done}")
        if history:
            share_path[-1] = exchange.shares()
        ruined = np.flatnonzero(exchange.ruined_at != self._exchange.ruined_at)
        self._exchange, losses = exchange, log_losses(logs, outcomes)
        return Combination(
            self._rule,
            np.exp(logs, out=logs),
            losses,
            exchange.shares(),
            pending=int(np.count_nonzero(outcomes == PENDING)),
            ruined={int(i): int(exchange.ruined_at[i]) for i in ruined},
            share_path=share_path if history else None,
            log_price_sums=log_price_sums if history and isinstance(exchange, Exchange) else None,
        )

    def _logs(self, array: Floats, periods: Ints, screen: bool = True) -> Floats:
        """ln of the forecasts for these `periods`, checked and floored."""
        if array.ndim != 3 or array.shape[1] != self._traders or not array.shape[2]:
            raise InputError(
                f"a period's forecasts must have the shape ({self._traders} traders, states), "
                f"not {array.shape[1:]}"
            )
        logs = inputs.checked_logs(array, periods) if screen else np.log(array)
        return np.log(inputs.floored(np.exp(logs), self._floor)) if self._floor else logs

    def _one_period(self, forecasts: Any) -> Floats:
        """`_logs` of one period's forecasts. A DataFrame's labels must agree with their places."""
        array = inputs.numbers(forecasts, "forecasts")
        if array is not forecasts and hasattr(forecasts, "iloc") and array.ndim == 2:
            self._check_names(list(forecasts.index))
            check_labels("the states' columns", forecasts.columns)
        key = array.tobytes(), array.dtype, array.shape
        if key != self._last[0]:  # `update` is mostly given what `predict` has just had
            self._last = key, self._logs(array[None], self._turn.periods)
        return self._last[1]

    def _check_names(self, names: list[Any] | None) -> None:
        if names and self._names and names != self._names:
            raise InputError(f"the forecasts must name the traders in order, {self._names}")
