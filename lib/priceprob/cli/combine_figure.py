"""The picture of `priceprob combine`: the race and the calibration, or the forecasts to come."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from priceprob.cli.combine_results import CombineAnswer, Score
from priceprob.files.wording import quoted, shortened
from priceprob.market.scores import calibration
from priceprob.plots import style

ALT = (
    "The lead of the market and of each forecaster over the plain average, in time, and how often "
    "events happened against the probability given to them; or, with no outcomes, the forecasts."
)
MOST_POINTS = 1500
TRADERS = (0, 1, 2, 4)
"""The colours of the forecasters who are drawn: those with the largest gains."""


def draw(answer: CombineAnswer) -> Figure:
    names, market = shortened(answer.events.names, 16), answer.markets[answer.lead]
    # A label starts with a space, since matplotlib hides one that starts with "_".
    drawn = zip(answer.leaders(len(TRADERS)), TRADERS, strict=False)
    looks: dict[int, dict[str, Any]] = {i: style.trader(hue, " " + names[i]) for i, hue in drawn}
    if not answer.average.events:
        return _to_come(answer, looks)
    figure = Figure(figsize=(6.4, 6.6))
    race, dots = figure.subplots(2)
    settled = np.flatnonzero(answer.events.outcomes >= 0)
    steps = np.unique(np.linspace(0, len(settled), MOST_POINTS).round().astype(int))

    for i, look in looks.items():
        _race(race, answer, answer.forecasters[i], steps, linewidth=1, dashes=(3, 1), **look)
    _race(race, answer, market, steps, color=style.INK, label=" " + market.name)
    race.axhline(0, color=style.GREY, linewidth=0.8, zorder=0, label=" plain average")
    race.set(title="Lead over the plain average: higher is better", ylabel="log loss saved (nats)")
    race.set_xlabel("events so far")
    race.locator_params("x", integer=True)
    style.label_lines(race)

    _calibration(dots, answer, answer.average, color=style.GREY, markerfacecolor="none")
    _calibration(dots, answer, market, color=style.INK)
    dots.axline((0, 0), (1, 1), color=style.FAINT, zorder=0, label="_")
    dots.set(title="Calibration: on the diagonal, a forecast means what it says")
    dots.set(xlabel="probability given", ylabel="how often it happened")
    dots.set(xlim=(-0.02, 1.02), ylim=(-0.03, 1.03))
    dots.legend(loc="upper left")
    return figure


def _to_come(answer: CombineAnswer, looks: dict[int, dict[str, Any]]) -> Figure:
    """With nothing to score: each event's probability of the first state that is shown."""
    figure, events, state = Figure(figsize=(6.4, 3.3)), answer.events, answer.events.shown[0]
    ax, market = figure.subplots(), answer.markets[answer.lead]
    rows = events.row_numbers
    for i, look in looks.items():
        ax.plot(rows, answer.forecasters[i].probabilities[:, state], "o", ms=4, **look)
    ax.plot(rows, market.probabilities[:, state], "D", color=style.INK, label=market.name)
    ax.set(title="No outcomes yet: the forecasts", xlabel="row", ylim=(-0.03, 1.03))
    ax.set_ylabel(f"probability of {quoted(events.states[state])}")
    ax.locator_params("x", integer=True)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _race(ax: Axes, answer: CombineAnswer, score: Score, steps: np.ndarray, **look: Any) -> None:
    """The running gain over the plain average. It ends in a cross at an infinite loss."""
    settled = answer.events.outcomes >= 0
    with np.errstate(invalid="ignore"):
        gains = answer.average.losses[settled] - score.losses[settled]
    ahead = np.append(0, np.cumsum(np.where(np.isfinite(gains), gains, 0)))
    if score.first_infinite is not None:
        end = np.count_nonzero(settled[: score.first_infinite])
        steps = np.append(steps[steps < end], end)
        look |= {"label": look["label"] + " (said 0)", "marker": "x", "markevery": [-1]}
    ax.plot(steps, ahead[steps], markersize=8, **look)


def _calibration(ax: Axes, answer: CombineAnswer, score: Score, **look: Any) -> None:
    scored, states = ~np.isnan(score.losses), answer.events.shown
    said = score.probabilities[scored][:, states].ravel()
    came = (answer.events.outcomes[scored, None] == states).ravel()
    ax.plot(*calibration(said, came), marker="o", linewidth=1, label=score.name, **look)
