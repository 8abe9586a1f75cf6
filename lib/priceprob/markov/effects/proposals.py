"""Which terms are worth a trial, to judge by a model's residuals.

A poor choice can only lower the evidence, since a model that is not tried counts as 0.
"""

from collections.abc import Iterator
from math import log

import numpy as np

from priceprob.markov.effects.logit import learn_logit
from priceprob.markov.effects.terms import FORMS, WINDOWS, Model, Term, depth_of, is_feasible
from priceprob.markov.effects.timeline import Timeline
from priceprob.validate import Floats, Ints

LABELS = 3
"""Lags and periods are sought in this many of the commonest labels."""
MOST_LAG = 1000
MOST_PERIOD = 10_080
"""The longest whole period: a week of minutes."""
MOST_SPAN = 2**17
"""Periods are sought in this many steps from the start."""
MOST_SPLIT = 32
"""A cause may change how the contexts act while there are no more of them than this."""


def propose(line: Timeline, model: Model, cuts: list[Term]) -> list[Term]:
    """The best new term of each form and lag, best first. `cuts` are "changes" terms to try too."""
    p = np.ascontiguousarray(learn_logit(line, model, keep=True).forecasts[:-1].T)
    residuals = (line.x == np.arange(line.m)[:, None]) - p
    curves = p * (1 - p) * line.m / (line.m - 1)
    taken = {(term.form, term.lag, term.setting) for term in model}
    promises = [
        _promise(line, term, residuals, curves)
        for term in [*_candidates(line, model, residuals), *cuts]
        if (term.form, term.lag, term.setting) not in taken and is_feasible(line, Model([term]))
    ]
    best: dict[tuple[str, int], Term] = {}
    for _, term in sorted(promises, reverse=True):
        best.setdefault((term.form, term.lag), term)
    return list(best.values())


def split_depth(line: Timeline, depth: int) -> int:
    """The longest contexts, up to `depth`, by which a cause may be split."""
    return max(k for k in range(depth + 1) if line.m**k <= MOST_SPLIT)


def _candidates(line: Timeline, model: Model, residuals: Floats) -> Iterator[Term]:
    depth, length = depth_of(model), int(line.position[:-1].max()) + 1
    commonest = line.classes[line.commonest[: min(LABELS, line.m - 1)]]
    yield from (Term("memory", k) for k in range(1, min(depth + 4, length)))
    yield from (Term("lag", lag) for lag in _lags(line, residuals, commonest, length))

    causes = [Term("given", 0, name, log(len(line.given))) for name in line.given]
    causes += [term for term in sorted(model) if term.form == "cycle"]
    for period, phases in line.clock.calendar.items() if line.clock else ():
        if 2 <= period <= np.ptp(line.time[:-1]):
            causes.append(Term("cycle", 0, (period, min(phases, int(period)), True), log(3 / 0.1)))
    causes += _cycles(line.time[:-1], residuals[commonest], by_clock=True)
    if uneven := np.ptp((line.time - line.position)[:-1]) > 1e-6:
        causes += _cycles(line.position[:-1], residuals[commonest], by_clock=False)
    causes += [Term("drift", 0, w) for w in WINDOWS[::2] if w < np.ptp(line.time[:-1])]
    if (panel := line.who[-2] > 0) or uneven:
        causes += [Term("own drift", 0, window) for window in WINDOWS[::2] if window < length]
    if panel:
        causes += [Term("groups"), *(Term("waves", 0, k) for k in FORMS["waves"].settings)]
    for k in range(split_depth(line, max(depth, 1)) + 1):
        yield from (cause._replace(lag=k) for cause in causes)


def _promise(line: Timeline, term: Term, residuals: Floats, curves: Floats) -> tuple[float, Term]:
    """The estimated gain in ln(prior × evidence) from `term`; and `term` at its best variance.

    An entry of variance v, whose steps' residuals sum to g and curvatures to h, gains
    [g²v / (1 + hv) − ln(1 + hv)] / 2. A drift counts as a new entry in each window.
    """
    rows = term.rows(line)[:-1].astype(np.int64) + 1
    if term.form.endswith("drift"):
        time = line.position if term.form == "own drift" else line.time - line.time.min()
        rows += (rows > 0) * (time[:-1] / term.setting).astype(np.int64) * rows.max()
        if rows.max() > len(line):
            rows = np.unique(np.append(rows, 0), return_inverse=True)[1][:-1]
    g, h = (np.array([np.bincount(rows, row)[1:] for row in x]) for x in (residuals, curves))
    free, variances = (line.m - 1) / line.m, FORMS[term.form].variances
    gain, v = max(((g * g * v / (1 + h * v) - free * np.log1p(h * v)).sum(), v) for v in variances)
    term = term._replace(variance=v)
    return gain / 2 + term.log_weight, term


def _lags(line: Timeline, residuals: Floats, labels: Ints, length: int) -> list[int]:
    """The two lags at which the residuals follow the labels most closely."""
    places = np.cumsum(np.diff(line.position[:-1], prepend=0).clip(1, 100))
    size, follows = 1 << int(places[-1] + MOST_LAG).bit_length(), 0
    for label in labels:
        hits = line.x == label
        now = np.fft.rfft(np.bincount(places, residuals[label]), size)
        then = np.fft.rfft(np.bincount(places, hits - hits.mean()), size)
        follows += np.fft.irfft(now * then.conj())[2 : min(length, MOST_LAG, places[-1])] ** 2
    return (2 + np.argsort(-follows, kind="stable")[:2]).tolist()


def _cycles(time: Floats | Ints, residuals: Floats, by_clock: bool) -> Iterator[Term]:
    """The two best whole periods, with a phase a step; and the strongest wave, with 16 phases.

    By clock, and again by rows, the whole periods share 0.3 of the cycles' prior, and the waves
    0.15. The calendar's three cycles have the rest.
    """
    early = time < time.min() + MOST_SPAN
    ticks = (np.floor(time[early] + 1e-6) - np.floor(time.min())).astype(int)
    span = int(ticks.max()) + 1
    size = 4 << span.bit_length()
    spectra = (np.fft.rfft(np.bincount(ticks, row[early]), size) for row in residuals)
    power = np.sum([np.abs(spectrum) ** 2 for spectrum in spectra], axis=0)

    # F is the variance between a period's phases, over its value by chance. The squares of the
    # phases' totals add up to the products of the residuals at lags 0, ±p, ±2p, …
    products, squares = np.fft.irfft(power)[:span], np.square(residuals[:, early]).sum() + 1e-9
    periods = np.arange(2, min(span // 2, MOST_PERIOD) + 1)
    between = -products[0] + 2 * np.array([np.add.reduce(products[::p]) for p in periods.tolist()])
    f = np.maximum(between / squares * periods / (periods - 1), 1)
    gains = (periods - 1) * (f - 1 - np.log(f)) / 2 - 2 * np.log(periods)
    for p in periods[np.argsort(-gains, kind="stable")[:2]].tolist():
        yield Term("cycle", 0, (p, p, by_clock), log(p * (p - 1) / 0.3))

    slowest = 3 * size // span  # a wave that comes round fewer than three times is a drift
    if slowest < size // 2:
        period = size / (slowest + int(power[slowest:].argmax()))
        yield Term("cycle", 0, (period, 16, by_clock), log(size / 2 / 0.15))
