"""The answer of `priceprob order`, as plain data."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from priceprob.errors import InputError
from priceprob.files.sequences import Sequences
from priceprob.markov.counts import count
from priceprob.markov.criteria import Criteria
from priceprob.markov.dirichlet import Transitions, summarise
from priceprob.markov.effects.changes import Change
from priceprob.markov.effects.comparison import compare, compare_steady
from priceprob.markov.effects.profiles import Profile, profile_of
from priceprob.markov.effects.summaries import Effect, OddsRatio
from priceprob.markov.explanations import Explanation, explain
from priceprob.markov.orders import OrderPosterior, order_posterior
from priceprob.markov.trees import ContextTree, context_tree

LEVEL = 0.95
MOST_CELLS = 20_000
"""How many transitions the JSON lists: those of the commonest contexts."""
MOST_WRITTEN = 5_000_000
"""How many transitions --out writes."""
MOST_ORDERS = 1000
"""How far the JSON's list of orders follows --max-order."""


@dataclass(frozen=True)
class OrderAnswer:
    data: Sequences
    posterior: OrderPosterior
    """Radner's."""
    explanation: Explanation | None
    """None if Radner's posterior alone was asked for."""
    last: int
    """The highest order listed."""
    criteria: dict[int, Criteria | None]
    """For the orders in the printed table. None where the words are too long to count."""
    chain_order: int
    transitions: Transitions | None
    """None, likewise, if the words are too long to count."""
    changes: list[Change]
    log_bayes_factor: float | None
    """For the classes of --by having different chains."""

    @property
    def belief(self) -> Explanation | OrderPosterior:
        """What gives the order and its probability, the transitions and the forecast."""
        return self.explanation or self.posterior

    @property
    def causes(self) -> tuple[str, ...]:
        return self.explanation.causes if self.explanation else ("steady",)

    @property
    def classes(self) -> list[str]:
        return list(dict.fromkeys(self.data.by or ()))

    @cached_property
    def profiles(self) -> list[tuple[Effect, Profile]]:
        """The largest effect of each cause, with the counts behind it."""
        found, largest = self.explanation, dict[object, tuple[Effect, Profile]]()
        for effect in found.effects if found else []:
            cause = effect.kind, effect.name, round(effect.period or 0)
            if found and effect.term and effect.term.is_cause and cause not in largest:
                largest[cause] = effect, profile_of(found.search.line, effect.term)
        return list(largest.values())

    @cached_property
    def odds_ratio(self) -> OddsRatio | None:
        """None where one factor would mislead: if the memory varies, or is of far lags alone."""
        found = self.explanation
        if not found or len(found.alphabet) == 1:
            return None
        with_a_lag = {effect.kind for effect in found.effects if effect.lag} - {"lag"}
        return found.odds_ratio(LEVEL) if not found.order or with_a_lag == {"memory"} else None

    @cached_property
    def tree(self) -> ContextTree | None:
        """The most probable tree that is no deeper than the answer's order."""
        found = self.explanation
        if found and found.tree.depth > found.order:
            return context_tree(found.steady.data, max_depth=found.order)
        return found.tree if found else None

    def to_json(self) -> dict[str, Any]:
        belief, found, rows = self.belief, self.explanation, self.transitions
        by = {"groups": self.classes, "log_bayes_factor": self.log_bayes_factor}
        return {
            "symbols": self.data.symbols.size,
            "sequences": self.data.sequences,
            "gaps": self.data.gaps,
            "alphabet": self.data.alphabet,
            "order": belief.order,
            "kind": self.causes[0],
            "causes": self.causes,
            "effects": [_effect_json(effect) for effect in found.effects] if found else [],
            "odds_ratio": self.odds_ratio and self.odds_ratio._asdict(),
            "log_evidence": found.log_evidence if found else self.posterior.log_marginal,
            "period": found.period if found else None,
            "periods": found.periods if found else [],
            "changes": [change.position for change in self.changes],
            "contexts": self.tree.contexts if self.tree else [],
            "copies": self.copies(),
            "by": by if self.classes else None,
            "orders": [self._order_json(k) for k in range(self.last + 1)],
            "tail_posterior": belief.probability_above(self.last),
            "chain_order": self.chain_order,
            "contexts_seen": rows and rows.seen,
            "transitions": _transitions_json(rows) if rows else [],
            "next": belief.forecast().tolist(),
            "notes": self.data.notes,
        }

    def _order_json(self, k: int) -> dict[str, Any]:
        criteria = self.criteria.get(k)
        return {
            "k": k,
            "log_evidence": self.posterior.log_evidence(k),
            "posterior": self.belief.probability(k),
            "log_likelihood": criteria and criteria.log_likelihood,
            "aic": self.usual[k].aic if k in self.usual else None,
            "bic": self.usual[k].bic if k in self.usual else None,
        }

    @cached_property
    def usual(self) -> dict[int, Criteria]:
        """The `criteria` whose AIC and BIC mean something: no more parameters than symbols."""
        most = self.posterior.symbols
        return {k: c for k, c in self.criteria.items() if c and c.parameters <= most}

    def copies(self) -> list[list[str]]:
        """The names in each set of sequences that counted once."""
        copies = self.explanation.copies if self.explanation else []
        return [[self.data.names[i] for i in same] for same in copies]

    def table(self) -> Iterator[list[Any]]:
        """A header, and then a row for each label after each context that has data."""
        most = MOST_WRITTEN // len(self.data.alphabet)
        if not self.transitions or self.transitions.seen > most:
            raise InputError(
                f"the chain of order {self.chain_order:,} is too large for --out, which writes "
                f"up to {MOST_WRITTEN:,} transitions. Name a lower order with --chain."
            )
        rows = self.belief.transitions(self.chain_order, LEVEL)
        yield ["context", "next", "count", "probability", "lower", "upper"]
        for i, context in enumerate(rows.contexts):
            before = " > ".join(map(str, context))
            columns = (x[i].tolist() for x in (rows.counts, rows.mean, rows.lower, rows.upper))
            for cells in zip(self.data.alphabet, *columns, strict=True):
                yield [before, *cells]


def answer_order(
    data: Sequences, max_order: int | None = None, chain: int | None = None, steady: bool = False
) -> OrderAnswer:
    """The effects and the order, or with `steady` Radner's posterior alone.

    The transitions are at the order `chain`, or else by the best model's own contexts.
    """
    symbols = data.symbols
    found = (
        None if steady else explain(symbols, None, max_order, times=data.times, given=data.given)
    )
    posterior = found.steady if found else order_posterior(symbols, max_order=max_order)
    belief = found or posterior
    best, chain_order = belief.order, found.chain_order if found else posterior.order
    last = max(best, posterior.order) + 2
    last = last if max_order is None else min(max_order, max(last, MOST_ORDERS))
    shown = [k for k in range(last + 1) if k < 3 or last <= 12 or best - 5 <= k <= best + 2]
    criteria: dict[int, Criteria | None] = dict.fromkeys(shown)
    with suppress(InputError):  # the answer stands, though the words of its order are too long
        for k in shown:
            criteria[k] = posterior.criteria(k)
    countable = chain is not None or chain_order < best or criteria[best] is not None
    chain_order = chain_order if chain is None else chain
    factor = None
    if data.by and found:
        factor = compare(found.search, best, data.by)
    elif data.by:
        factor = compare_steady(symbols, data.by, max_order)
    return OrderAnswer(
        data=data,
        posterior=posterior,
        explanation=found,
        last=last,
        criteria=criteria,
        chain_order=chain_order,
        transitions=_transitions(posterior, found, chain_order) if countable else None,
        changes=found.changes() if found and "drift" in found.causes else [],
        log_bayes_factor=factor,
    )


def commonest(rows: Transitions, most: int) -> list[int]:
    """The rows with most data, in their own order."""
    return sorted(np.argsort(-rows.counts.sum(axis=1), kind="stable")[:most].tolist())


def _transitions(posterior: OrderPosterior, found: Explanation | None, k: int) -> Transitions:
    """The rows of the commonest contexts. If they are few, those with no data come too."""
    m = len(posterior.alphabet)
    most = max(MOST_CELLS // m, 16)
    rows = posterior.transitions(k, LEVEL, most)
    if rows.seen < m**k <= most:
        contexts = list(product(posterior.alphabet, repeat=k))
        rows = summarise(contexts, count(posterior.data, k).dense(), level=LEVEL)
    return found.restated(rows, LEVEL) if found else rows


def _effect_json(effect: Effect) -> dict[str, Any]:
    return {field.name: getattr(effect, field.name) for field in fields(effect) if field.repr}


def _transitions_json(rows: Transitions) -> list[dict[str, Any]]:
    return [
        {
            "context": context,
            "has_data": bool(rows.counts[i].any()),
            "counts": rows.counts[i].tolist(),
            "mean": rows.mean[i].tolist(),
            "lower": rows.lower[i].tolist(),
            "upper": rows.upper[i].tolist(),
        }
        for i, context in enumerate(rows.contexts)
    ]
