"""What the winning model says: its effects, its transitions and an odds ratio."""

from dataclasses import dataclass, field, replace
from math import exp, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from priceprob.logspace import normalised
from priceprob.markov.dirichlet import Transitions, tails
from priceprob.markov.effects.logit import learn_logit
from priceprob.markov.effects.search import Search
from priceprob.markov.effects.terms import FORMS, Model, Term, depth_of, is_feasible, types_of
from priceprob.markov.effects.timeline import Timeline

MOST_MEASURED = 2**20
"""An odds ratio, or a difference of classes, is measured on this many symbols × labels."""


@dataclass(frozen=True)
class Effect:
    """One thing that helps to predict the next symbol.

    Its `kind` is "memory", "lag", "groups", "waves", "cycle", "drift" or "given". Memory is of
    the last `lag` symbols, and a lag is of that one symbol alone. Any other kind with a `lag`
    changes how so many symbols act. Without it the log evidence would be lower by `nats`, which
    is this `share` of the loss that there would then be.

    A given column has a `name`. A cycle has a `period` in the data's usual steps, and if it
    follows dates, a `length` in a `unit` such as "day". A drift may be each sequence's `own`.
    """

    kind: str
    lag: int
    nats: float
    share: float
    name: str | None = None
    period: float | None = None
    length: float | None = None
    unit: str | None = None
    own: bool = False
    term: Term | None = field(default=None, repr=False)

    def __str__(self) -> str:
        last = "the last symbol" if self.lag == 1 else f"the last {self.lag:,} symbols"
        length = round(self.length or self.period or 0, 2)
        unit = f" {self.unit}{'' if length == 1 else 's'}" if self.unit else ""
        about = "about " if self.period and self.period % 1 else ""
        own, span = "each sequence's own " if self.own else "", f"{about}{length:,g}{unit}"
        wording = FORMS[self.term.form if self.term else self.kind].wording
        name = wording.format(last=last, lag=self.lag, name=self.name, length=span, own=own)
        return f"{name}, with {last}" if self.lag and self.term and self.term.is_cause else name


def effect_of(term: Term, model: Model, search: Search) -> Effect:
    """The effect of one `term` of the `model`."""
    without, clock = search.score(model - {term}).log_evidence, search.line.clock
    nats = search.score(model).log_evidence - without
    own = term.form == "own drift" and bool(search.line.who.any())
    effect = Effect(term.kind, term.lag, nats, nats / -without, own=own, term=term)
    if term.form == "cycle":
        period, _, by_clock = term.setting
        if clock and clock.unit and by_clock:
            effect = replace(effect, length=period * clock.step, unit=clock.unit)
        return replace(effect, period=int(period) if period % 1 == 0 else period)
    return replace(effect, name=term.setting) if term.form == "given" else effect


def transitions_of(search: Search, model: Model, rows: Transitions, level: float) -> Transitions:
    """`rows`, with the chances and intervals of `model`, fitted to contexts as long as theirs."""
    line, k = search.line, len(rows.contexts[0])
    terms = [Term("memory", k)] if k else []
    terms += [term._replace(lag=k) for term in sorted(model) if term.depth > k and term.is_cause]
    terms += [term for term in model if term.depth <= k]
    refitted = Model({term.identity: term for term in terms}.values())
    is_other = k != depth_of(model) and is_feasible(line, refitted)
    fit, rare = search.learn(refitted if is_other else model)
    place = {label: code for code, label in enumerate(line.data.alphabet)}
    pasts = np.array([[*map(place.__getitem__, h[::-1]), -1] for h in rows.contexts])
    chances, variance = fit.typical(line.classes[pasts])
    mean = rare.chances(chances, pasts[:, 0])
    factor = np.exp(_z(level) * np.sqrt(variance[:, line.classes[:-1]] + rare.variances))
    lower, upper = (mean / (mean + (1 - mean) * f) for f in (factor, 1 / factor))
    return replace(rows, mean=mean, lower=lower, upper=upper)


def by_leaves(leaves: Transitions, rows: Transitions) -> Transitions:
    """`rows`, in which each context has the chances of the tree's leaf that is its suffix."""
    place = {context: i for i, context in enumerate(leaves.contexts)}
    own = [next(place[h[i:]] for i in range(len(h)) if h[i:] in place) for h in rows.contexts]
    return replace(rows, mean=leaves.mean[own], lower=leaves.lower[own], upper=leaves.upper[own])


class OddsRatio(NamedTuple):
    """odds(a : b | a came last) / odds(a : b | b came last), with its interval."""

    estimate: float
    lower: float
    upper: float


def odds_ratio_of(line: Timeline, model: Model, level: float) -> OddsRatio:
    """The posterior of one odds ratio for all pairs of labels, with the causes of `model`.

    Independent Gaussian beliefs understate the variance of correlated effects. So the evidence is
    found with the ratio fixed at each point of a grid, which narrows until it resolves the peak.
    """
    line, causes = line.sample(MOST_MEASURED // line.m), [t for t in model if t.is_cause]
    causes = [Term("groups", variance=6.0)] if types_of(model) else causes

    def log_joint(log_ratio: float) -> float:  # the prior's standard deviation is 4
        fixed = Term("repeat", 1, log_ratio / 2, variance=0.0)
        model = Model([fixed, *(cause._replace(lag=0) for cause in causes)])
        return learn_logit(line, model).log_evidence - log_ratio**2 / 32

    centre, spacing = 0.0, 4.0
    while True:
        grid = centre + spacing * np.arange(-3, 4)
        weights = normalised(np.array([log_joint(point) for point in grid]))
        centre = float(weights @ grid)
        error = sqrt(weights @ (grid - centre) ** 2)
        if weights.argmax() in (0, len(grid) - 1):  # the peak lies further out
            continue
        if error > spacing / 2:
            return OddsRatio(*(exp(centre + side * _z(level) * error) for side in (0, -1, 1)))
        spacing /= 2.5


def _z(level: float) -> float:
    """How many standard deviations an interval of this probability reaches from its centre."""
    return NormalDist().inv_cdf(tails(level)[1])
