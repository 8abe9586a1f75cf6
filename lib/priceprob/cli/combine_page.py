"""The answer of `priceprob combine`, in words and tables."""

import numpy as np

from priceprob.cli.combine_results import CombineAnswer, Score
from priceprob.cli.page import Page, Section, figure
from priceprob.files.wording import counted, listed, quoted

MOST = 8
"""How many forecasters the table lists; the JSON has them all."""


def combine_page(answer: CombineAnswer) -> Page:
    to_come = [_to_come(answer)] if len(answer.pending) else []
    if not answer.average.events:
        return Page([_read(answer), *to_come])
    return Page([_read(answer), _verdict(answer), *to_come, _scores(answer)])


def _read(answer: CombineAnswer) -> Section:
    events = answer.events
    text = f"{events.name}: {counted(answer.settled, 'event')} with an outcome"
    if len(answer.pending):
        text += f", {len(answer.pending):,} with none yet"
    text += f", and {counted(len(events.names), 'forecaster')}. "
    if len(events.shown) == 1:
        text += f"Each forecast is the probability that {events.event}."
    else:
        text += f"The states are {listed(events.states, 12)}."
    notes = list(events.notes)
    if answer.lag:
        notes.append(f"Each outcome was withheld from the next {counted(answer.lag, 'event')}.")
    time, known = quoted(events.time_column), quoted(events.known_column)
    if events.known is not None:
        notes.append(f"An event learnt only from those whose {known} was before its own {time}.")
    elif events.times is not None and not np.diff(events.times).all():
        notes.append(f"Events with the same {time} did not learn from each other.")
    if answer.floor:
        notes.append(f"Every probability below {answer.floor:g} was raised to it before scoring.")
    if answer.unscored:
        events_lost = counted(answer.unscored, "event")
        notes.append(f"A market is not scored where nobody with a share forecast: {events_lost}.")
    return Section("What was read", text, notes=notes)


def _verdict(answer: CombineAnswer) -> Section:
    market, name = answer.markets[answer.lead], answer.lead_name.capitalize()
    if market.first_infinite is not None:
        place = answer.events.place(market.first_infinite)
        text = f"{name} has an infinite loss: in {place}, all who traded ruled out what happened."
        return Section("The answer", text, notes=_zeros(answer))
    margins = f"the plain average it is {_margin(answer, answer.average)}"
    if rivals := [f for f in answer.regulars if np.isfinite(f.log_loss)]:
        best = max(rivals, key=lambda f: f.gain_over(market))
        kind = "single" if len(answer.regulars) == len(answer.forecasters) else "regular"
        finite = "" if len(rivals) == len(answer.regulars) else " with a finite loss"
        margins += f"; and against the best {kind} forecaster{finite}, {quoted(best.name)}, "
        if best.events < market.events:
            margins += f"on that one's {counted(best.events, 'event')}, "
        margins += f"it is {_margin(answer, best, len(answer.regulars))}"
    step = "row" if answer.events.times is None else quoted(answer.events.time_column)
    assumed = f"If each outcome was known before the next {step}, then against"
    text = f"{name} has a log loss of {figure(market.log_loss, 2)}. "
    text += f"{assumed if answer.assumes_timing else 'Against'} {margins}."
    rules = {answer.lead_name: market, "the plain average": answer.average}
    rules["the log pool"] = answer.log_pool
    if beaten := [k for k, rule in rules.items() if 0 < answer.base_rate.gain_over(rule) < np.inf]:
        text += f" The base rate, which ignores the forecasts, beats {' and '.join(beaten)}."
    return Section("The answer", text, notes=_zeros(answer))


def _margin(answer: CombineAnswer, rival: Score, picked_from: int = 1) -> str:
    """How far the lead market is from `rival`, on the events that both forecast."""
    market, times = answer.markets[answer.lead], answer.events.times
    total = market.gain_over(rival)
    if abs(total) < 0.005:
        return "level"
    judgement = {
        "untested": "on too few separate events to say much",
        "chance": "which could well be chance",
        "fragile": "but most of that goes if outcomes came later: say when with --known or --lag",
        "significant": "which is unlikely to be chance",
    }[answer.significance(rival, picked_from)]
    if times is not None and np.ptp(times[~np.isnan(market.losses)]) == 0:
        judgement = "but with one date there is nothing to test"
    return f"{figure(abs(total), 2)} {'ahead' if total > 0 else 'behind'}, {judgement}"


def _zeros(answer: CombineAnswer, most: int = 3) -> list[str]:
    """What became of those who gave probability 0 to something that then happened."""
    notes = []
    for i, forecaster in enumerate(answer.forecasters):
        name, ruin = quoted(forecaster.name), answer.ruin(i)
        if ruin is not None:
            place = answer.events.place(ruin)
            notes.append(f"{name} was ruined in {place}: it gave probability 0 to what happened.")
        elif forecaster.first_infinite is not None:
            place = answer.events.place(forecaster.first_infinite)
            notes.append(f"{name} gave probability 0 to what happened in {place}, but has a share.")
    if len(notes) > most:
        notes[most:] = [f"{len(notes) - most:,} more gave an outcome probability 0."]
    if notes:
        advice = "Such a loss is infinite. To forgive it, set a floor, such as --floor 0.001."
        if answer.lead == "auto" and any(run.ruined for run in answer.runs.values()):
            advice += " Without one, a ruined forecaster recovers in the auto market alone."
        notes.append(advice)
    return notes


def _scores(answer: CombineAnswer) -> Section:
    def row(score: Score) -> list[str]:
        numbers = figure(score.log_loss, 4), figure(score.gain_over(answer.average), 2, "+")
        return [score.name, f"{score.events:,}", *numbers, figure(score.brier, 4)]

    lead = answer.markets[answer.lead]
    others = [market for market in answer.markets.values() if market is not lead]
    table = [["", "events", "log loss", "gain", "Brier"]]
    table += map(row, (lead, answer.average, answer.log_pool, answer.base_rate, *others))
    table += [[""] * 5, *(row(answer.forecasters[i]) for i in answer.leaders(MOST))]
    notes = [
        "Log loss adds up −ln of the probability given to what happened, and Brier is the mean "
        "squared error: lower is better. Gain is the log loss saved against the plain average, on "
        "the same events. The base rate forecasts from the earlier outcomes alone.",
        "In a market the forecasters bet, and prices are the forecast. γ = 1 is Bayes' rule, and a "
        "larger γ is slower to write anyone off. 'mixed' weighs γ = 1 to 16 by their records; "
        "'auto' also weighs smaller bets, taxes, the average and the log pool (a geometric mean).",
    ]
    if len(answer.forecasters) > MOST:
        notes.append(f"These {MOST} forecasters have the largest gains; --json lists all.")
    return Section("Scores", table=table, notes=notes, widest=24)


def _to_come(answer: CombineAnswer, most: int = 20) -> Section:
    events, market = answer.events, answer.markets[answer.lead]
    labels, lead = events.labels(answer.pending), market.name.removeprefix("market, ")
    if len(events.shown) == 1:
        text = (
            f"The probability that {events.event}, from {answer.lead_name} and the plain average."
        )
        columns = [(lead, market, events.shown[0]), ("average", answer.average, events.shown[0])]
    else:
        text = f"The probability of each state, from {answer.lead_name}."
        columns = [(events.states[state], market, state) for state in events.shown]
    table = [["row", *labels, *(heading for heading, _, _ in columns)]]
    for at, *cells in zip(answer.pending, *labels.values(), strict=True):
        chances = (figure(rule.probabilities[at, state], 4) for _, rule, state in columns)
        table.append([str(events.row_numbers[at]), *cells, *chances])
    if len(answer.pending) > most:
        text += " --out writes them all to a table."
    title, left = "Forecasts for the events with no outcome yet", range(1, len(labels) + 1)
    return Section(title, text, table, left=left, widest=24, most=most)
