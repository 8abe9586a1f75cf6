"""Do classes of sequences follow different chains?"""

from collections.abc import Hashable, Sequence

import numpy as np

from priceprob.logspace import log_sum
from priceprob.markov.effects.copies import subset
from priceprob.markov.effects.proposals import split_depth
from priceprob.markov.effects.search import Search, neighbours
from priceprob.markov.effects.summaries import MOST_MEASURED
from priceprob.markov.effects.terms import Model, Term, depth_of, is_feasible, types_of
from priceprob.markov.effects.timeline import Timeline
from priceprob.markov.orders import order_posterior
from priceprob.markov.symbols import Symbols, encode

DIFFERENCES = (0.12, 0.6, 2.0)
"""The variances of the classes' effects, if they have any."""


def compare(search: Search, order: int, classes: Sequence[Hashable]) -> float:
    """ln of the Bayes factor for adding each sequence's class to the best sum of terms.

    If no sum was tried, as on long steady data, that is memory of as much of this `order` as fits.
    Both sides may retune their terms for each sequence, so that unlike people do not pass for
    unlike classes. If classes average under two sequences each, the "groups" terms are left out.
    """
    line, codes = search.line, encode(classes).codes
    if line.m < 2:
        return 0.0
    memories = (Model([Term("memory", k)]) for k in range(order, 0, -1))
    steady = next((memory for memory in memories if is_feasible(line, memory)), Model())
    sums = [model for model in search.tried if not types_of(model)]
    model = search.best(*sums) if sums else steady
    if len(codes) < 2 * (codes.max() + 1):
        model = Model(term for term in model if term.form != "groups")
    name = "+".join([*line.given, ""])  # which no given column has
    given = line.given | {name: np.repeat(codes, line.data.lengths + 1)[:-1]}
    index = line.sample(MOST_MEASURED // line.m).index
    score = Search(Timeline(line.data, line.clock, given, index)).score
    alike = [model, *neighbours(model, (t for t in model if t.form in ("groups", "own drift")))]
    lags = range(split_depth(line, max(depth_of(model), 1)) + 1)
    terms = [Term("given", lag, name, variance=v) for lag in lags for v in DIFFERENCES]
    same = log_sum([score(other).log_joint for other in alike])
    apart = log_sum([score(other | {term}).log_joint for other in alike for term in terms])
    return float(apart - log_sum([term.log_weight for term in terms]) - same)


def compare_steady(data: Symbols, classes: Sequence[Hashable], max_order: int | None) -> float:
    """ln of Radner's evidence of each class alone, over that of all together."""
    codes = encode(classes).codes
    parts = [data, *(subset(data, codes == code) for code in np.unique(codes))]
    together, *each = (order_posterior(part, None, max_order).log_marginal for part in parts)
    return sum(each) - together
