"""Forecasters' columns, of probabilities, percentages or odds, as probabilities."""

from collections.abc import Sequence

import numpy as np

from priceprob.files.advice import Way, to
from priceprob.files.forecasts.events import Events
from priceprob.files.labels import fold, number
from priceprob.files.options import Columns
from priceprob.files.tables.table import Table
from priceprob.files.wording import counted, listed, quoted
from priceprob.validate import TOLERANCE, Floats, Mask

ROUNDING = 0.005
"""How far each probability may be off, when a row's should sum to 1: half of 1%."""
_THOUSANDS = r"(?<!\d)[1-9]\d{0,2},\d{3}(?![\d%])"


def fill_in_forecasts(events: Events, target: int, options: Columns) -> None:
    """Read each row's probabilities into `events.forecasts`. A lone column is for the state
    `target`; with `options.state`, it is kept there until `long.gather` places it."""
    table, forecasts, doubtful = events.table, events.forecasts, []
    in_percent = {i for pattern in options.percent_in for i in table.find_all(pattern)}
    for i, (name, own) in enumerate(events.columns.items()):
        values = _numbers(table, own, options.missing)
        percent = not in_percent.isdisjoint(own) if in_percent else options.percent
        signed = np.stack([table.matches(column, "%") for column in own], 1) & ~np.isnan(values)
        happened = (events.outcomes == target) & (len(own) == 1 and not options.state)
        if percent and not in_percent and _are_fractions(np.where(signed, 0, values), happened):
            doubtful.append(name)
            continue
        if options.odds:
            values = 1 / _decimal_odds(table, name, own, np.where(signed, 0, values))
        else:
            for at, column in enumerate(own):
                values[:, at] = _chances(table, column, values[:, at], signed[:, at], percent)
        if len(own) == 1:
            forecasts[:, i] = np.where(np.arange(len(events.states)) == target, values, 1 - values)
        else:
            forecasts[:, i] = summing_to_one(table, name, own, values, options.odds)
    if doubtful:
        sure = [table.name(own[0]) for name, own in events.columns.items() if name not in doubtful]
        raise table.error(
            f"the forecasts of {listed(doubtful)} are never above 1, or often below it where the "
            "event happened. Some or all of them look like probabilities, not percentages.",
            to("read them so", percent_in=sure) if sure else to("read them so", "percent"),
            to("read them as percentages", percent_in=["*"]),
        )
    if options.odds:
        table.file.notes.append("Took 1/odds. The margin stays in unless each state has its odds.")


def _are_fractions(percentages: Floats, happened: Mask) -> bool:
    """Whether no percentage is above 1, or the events of those below 1 often `happened`."""
    low = (percentages[:, 0] > 0) & (percentages[:, 0] < 1)
    are_all_low = 0 < np.nanmax(percentages, initial=0) <= 1
    return bool(are_all_low or (low & happened).sum() >= max(low.sum() / 10, 5))


def _refuse(table: Table, wrong: Mask, column: int, message: str, ways: Sequence[Way] = ()) -> None:
    """Stop at the first `wrong` cell. With no other `ways`, offer to read it as no forecast."""
    if wrong.any():
        mark = table.cells(column, [int(wrong.argmax())])[0].strip()
        ways = ways or [to("read it as no forecast", missing=[mark])]
        table.refuse_cell(wrong, column, message, *ways)


def _numbers(table: Table, own: list[int], missing: Sequence[str]) -> Floats:
    """The columns `own`, with NaN all along a row that has a `missing` word or number."""
    values, words = np.stack([table.numbers(i) for i in own], axis=1), set(map(fold, missing))
    for column, unread in zip(own, np.isinf(values).T, strict=True):
        strange = np.array([fold(cell) not in words for cell in table.cells(column, unread)])
        _refuse(table.take(unread), strange, column, "is not a number. Correct it.")
        if table.matches(column, r",\d").any() and table.matches(column, r"\.\d").any():
            cause = "is among decimal points, so its comma may mark thousands. Take the comma out."
            table.refuse_cell(table.matches(column, _THOUSANDS), column, cause)
    values[(np.isinf(values) | np.isin(values, list(map(number, missing)))).any(axis=1)] = np.nan
    return values


def _decimal_odds(table: Table, name: str, own: list[int], odds: Floats) -> Floats:
    """American `odds` made decimal: +140 is what 100 wins, and −160 is the stake that wins 100."""
    plus = np.stack([table.matches(i, r"\+(?<![eE]\+)") for i in own], axis=1) & (odds > 0)
    if (plus | (odds < 0)).any() and not (np.abs(odds) < 100).any():
        table.file.notes.append(f"Read {quoted(name)} as American odds, such as -160 and +140.")
        return 1 + np.where(odds > 0, odds / 100, -100 / odds)
    for column, prices, signed in zip(own, odds.T, plus.T, strict=True):
        cause = "is American odds, among others that are not. Write it as decimal odds."
        table.refuse_cell(signed & (prices >= 100), column, cause)
        ways = [] if (prices > 1).any() else [to("read probabilities", "odds")]
        _refuse(table, prices < 1, column, "is not decimal odds, which are 1 or more.", ways)
    return odds


def _chances(table: Table, column: int, values: Floats, signed: Mask, percent: bool) -> Floats:
    """One column's `values` as probabilities. Those `signed` with % are divided by 100 already."""
    ways = [] if (np.abs(values) < 100).any() else [to("read American odds", odds=True)]
    _refuse(table, values < 0, column, "is below 0, so not a probability.", ways)
    if percent:
        values = np.where(signed, values, values / 100)
    over = values > 1
    table.refuse_cell(over & (signed | percent), column, "is too high: no percentage may pass 100.")
    is_slip = over.sum() < (values < 1).sum() / 3  # and not another scale
    ways = [] if is_slip else [to("read percentages", percent=True), to("read odds", odds=True)]
    _refuse(table, over, column, "is not a probability, which lies between 0 and 1.", ways)
    if signed.any() and not percent:
        cause = "is among percentages, so it may mean 1% or 100%. Write which."
        table.refuse_cell(~signed & (values == 1), column, cause)
    return values


def summing_to_one(table: Table, name: str, own: list[int], values: Floats, odds: bool) -> Floats:
    """A forecaster's `values` for the states, scaled to sum to 1 if they nearly do or are odds."""
    absent, totals = np.isnan(values), values.sum(axis=1)
    for state, lacking in enumerate(absent.T & ~absent.all(axis=1)):
        cause = f"{quoted(name)} has only part of a forecast. Fill in every state, or none."
        table.refuse(lacking, own[state % len(own)], cause)
    if odds:
        cause = "and the rest of its row are not decimal odds: their inverses sum to under a half."
        table.refuse_cell(totals < 0.5, own[0], cause)
        return values / totals[:, None]
    wrong = np.abs(totals - 1) > min(ROUNDING * values.shape[1], 0.05) + TOLERANCE
    cause = f"the probabilities of {quoted(name)} sum to {totals[wrong.argmax()]:.6g}"
    table.refuse(wrong, own[0], f"{cause}, further from 1 than rounding explains. Correct them.")
    if rounded := int(np.count_nonzero(np.abs(totals - 1) > TOLERANCE)):
        said = f"{counted(rounded, 'rounded forecast')} of {quoted(name)}"
        table.file.notes.append(f"Scaled {said} to sum to 1.")
    return values / totals[:, None]
