"""The stepwise search: add, drop, swap or retune one term while prior × evidence rises."""

from collections.abc import Iterable, Iterator
from itertools import count
from math import inf, log
from typing import NamedTuple

import numpy as np

from priceprob.markov.effects import terms
from priceprob.markov.effects.changes import find_changes
from priceprob.markov.effects.logit import Fit, learn_logit
from priceprob.markov.effects.mixture import learn_mixture
from priceprob.markov.effects.proposals import propose, split_depth
from priceprob.markov.effects.rare_labels import RareLabels
from priceprob.markov.effects.terms import FORMS, Model, Term, depth_of, order_of, types_of
from priceprob.markov.effects.timeline import Timeline
from priceprob.validate import Floats

HOPEFUL = 3
"""How many of the most promising terms are tried at each move; twice as many before stopping."""
CLOSE = 4
"""An order is in the running while its best model is within this many nats of the leader."""
SAMPLE = 2**18
"""The terms are chosen on a sample of about SAMPLE / min(labels, 8) symbols."""
WORK = 10**8
"""The models that are then tried on the whole data have about this many symbols × labels in all."""
FEWEST_SEQUENCES = 16
"""Types are not sought among fewer sequences than this."""


class Score(NamedTuple):
    """A model's ln(prior × evidence), its log evidence, and its forecast of the symbol to come."""

    log_joint: float
    log_evidence: float
    forecast: Floats


class Search:
    """The models that have been `tried` on a timeline, of orders up to `max_order`."""

    def __init__(self, line: Timeline, max_order: float = inf) -> None:
        self.line, self.max_order = line, max_order
        self.tried: dict[Model, Score] = {}
        self._rare = RareLabels(line, repeats=False), RareLabels(line, repeats=True)

    def learn(self, model: Model) -> tuple[Fit, RareLabels]:
        """The model's fit to the classes, and to the labels within them."""
        line, types = self.line, types_of(model)
        fit = learn_mixture(line, order_of(model), types) if types else learn_logit(line, model)
        return fit, self._rare[any(term.form == "repeat" for term in model)]

    def score(self, model: Model) -> Score:
        """Try `model`, unless that has been done."""
        if model not in self.tried:
            fit, rare = self.learn(model)
            evidence = fit.log_evidence + rare.log_evidence
            forecast = rare.chances(fit.forecasts, self.line.label(1, np.array([-1])))[0]
            self.tried[model] = Score(evidence + terms.log_prior(model), evidence, forecast)
        return self.tried[model]

    def best(self, *models: Model) -> Model:
        """The first with the highest prior × evidence, of those that are allowed and feasible."""
        allowed = (m for m in models if order_of(m) <= self.max_order)
        possible = (m for m in allowed if m in self.tried or terms.is_feasible(self.line, m))
        return max(possible, key=lambda model: self.score(model).log_joint)

    def behind(self, model: Model) -> float:
        """How many nats `model` trails the best that has been tried."""
        return self.score(self.best(*self.tried)).log_joint - self.score(model).log_joint

    def climb(self, model: Model, cuts: list[Term], highest: float = inf) -> Model:
        """Improve `model`, adding terms of lag ≤ `highest`, till it stalls or trails hopelessly."""
        hopeful = [term for term in propose(self.line, model, cuts) if term.lag <= highest]
        better = self.best(model, *(model | {term} for term in hopeful[:HOPEFUL]))
        if better == model:
            more = hopeful[: 2 * HOPEFUL] + (_more_memory(model) if highest else [])
            swaps = (model - {old} | {new} for old in sorted(model) for new in hopeful[:2])
            better = self.best(model, *(model | {term} for term in more), *swaps)
        for term in sorted(better - model or better):
            better = self.tune(better, term)
        gain = self.behind(model) - self.behind(better)
        hopeless = self.behind(better) > 10 * (gain + 2)
        return better if better == model or hopeless else self.climb(better, cuts, highest)

    def tune(self, model: Model, term: Term) -> Model:
        """`model` with `term` dropped, or altered for as long as that helps."""
        better = self.best(model, *neighbours(model, [term]))
        return self.tune(better, *better - model) if better - model else better

    def close_rivals(self) -> Iterator[Model]:
        """The best sum of terms at each order that is in the running, and its neighbours.

        An order's posterior sums the models that were tried, so each needs as many as the leader.
        """
        sums = [model for model in self.tried if not types_of(model)]
        for k in sorted(set(map(order_of, sums))):
            rival = self.best(*(model for model in sums if order_of(model) == k))
            if self.behind(rival) < CLOSE:
                yield from (rival, *neighbours(rival, rival))

    def mix_types(self) -> Model:
        """The best mixture of chains, found by raising its order while that helps."""
        best = Model()
        for k in count() if self.line.who.max() >= FEWEST_SEQUENCES - 1 else ():
            memory = Model([Term("memory", k)] if k else [])
            mixtures = (memory | {Term("types", 0, n)} for n in FORMS["types"].settings)
            best = self.best(best, *mixtures)
            if order_of(best) < k:
                break
        return best


def search(line: Timeline, max_order: float, steady_order: int) -> Search:
    """Try the promising models: first the causes alone, and then with memory.

    Long data are searched on a sample. If that finds only memory, of `steady_order` or more, the
    result has no model tried: Radner's chains and the trees cover that case, and are quicker.
    """
    full = Search(line, max_order)
    if len(line) < 2 or line.m < 2:
        return full
    sample = line.sample(SAMPLE // min(line.m, 8))
    part = full if sample is line else Search(sample, max_order)
    cuts = [term for k in range(split_depth(sample, 2) + 1) for term in _cuts(sample, k)]
    part.best(Model(), *(Model([term]) for term in cuts))
    causes, mixture = part.climb(Model(), cuts, highest=0), part.mix_types()
    model = part.climb(causes, cuts)
    while (rival := part.best(model, *part.close_rivals())) != model:
        model = part.climb(rival, cuts)
    plain = all(term.form == "memory" for term in part.best(model, mixture))
    if part is not full and not (plain and order_of(model) >= steady_order):
        # A sample blurs a sudden change, and may miss a short stretch.
        blurred = {term for term in model if term.form == "changes"}
        k = depth_of(Model(blurred)) if blurred else split_depth(line, min(depth_of(model), 2))
        model = full.best(model, model - blurred | set(_cuts(line, k)))
        others = [*(model | {term} for term in _more_memory(model)), *neighbours(model, model)]
        full.best(model, *others[: WORK // (len(line) * line.m)])
        full.mix_types()
    return full


def neighbours(model: Model, own: Iterable[Term]) -> Iterator[Model]:
    """The models one change away: one of the terms `own` is dropped, or moved a notch."""
    for term in sorted(own):
        form = FORMS[term.form]
        others = [term._replace(variance=v) for v in _beside(list(form.variances), term.variance)]
        others += [term._replace(setting=s) for s in _beside(list(form.settings), term.setting)]
        if term.depth > (0 if term.is_cause else 1):
            others.append(term._replace(lag=term.lag - 1))
        if term.identity == ("memory", 1, None):  # its diagonal alone
            others.append(term._replace(form="repeat"))
        if term.form == "own drift":  # the same table, held still
            others.append(Term("groups", term.lag, variance=term.variance))
        yield model - {term}
        yield from (model - {term} | {other} for other in others)


def _beside[T](values: list[T], value: T) -> list[T]:
    return [other for i, other in enumerate(values) if abs(i - values.index(value)) == 1]


def _more_memory(model: Model) -> list[Term]:
    """Terms of faint memory, which are always tried so that the next order has a posterior."""
    longer = Term("memory", depth_of(model) + 1, variance=0.02)
    return [longer, Term("repeat", 1, variance=0.02), Term("repeat", 1, variance=0.12)]


def _cuts(line: Timeline, order: int) -> list[Term]:
    """The term for the best sudden changes at this order, if there are any.

    Over all the sets of cuts, the prior (2 × steps)^−cuts sums to less than 1.
    """
    times = tuple(change.time for change in find_changes(line, order))
    return [Term("changes", order, times, len(times) * log(2 * len(line)))] if times else []
