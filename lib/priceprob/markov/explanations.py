"""What predicts the next symbol? Radner's chains, the trees and a model of effects compete."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import exp, inf, log
from typing import Any

import numpy as np

from priceprob.errors import InputError
from priceprob.logspace import log_sum
from priceprob.markov.dirichlet import Transitions
from priceprob.markov.effects import summaries
from priceprob.markov.effects.changes import Change, find_changes
from priceprob.markov.effects.copies import find_copies, once, subset
from priceprob.markov.effects.proposals import split_depth
from priceprob.markov.effects.search import Search, search
from priceprob.markov.effects.summaries import Effect, OddsRatio
from priceprob.markov.effects.terms import Model, depth_of, order_of
from priceprob.markov.effects.timeline import timeline
from priceprob.markov.orders import OrderPosterior
from priceprob.markov.symbols import Alphabet, encode
from priceprob.markov.trees import ContextTree, orders_and_tree
from priceprob.validate import Floats, whole

PRIOR = {"steady": 0.25, "tree": 0.05, "effects": 0.7}
LEAST_SHARE = 1e-12
"""A chain or tree with less of the posterior than this is left out of the forecast."""
STEADY = frozenset(["steady"])
MOST_ORDER = 6
"""The highest order at which changes are sought."""


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """What `explain` returns. Its probabilities are among the explanations that were tried.

    `log_evidence` is ln of the probability of the data, over all of them. `steady` is Radner's
    posterior, `tree` the mixture of context trees, and `search` has the models of effects.
    `copies` lists the sets of sequences, numbered from 0, that were counted once: `steady.data`
    has the last of each.
    """

    log_evidence: float
    steady: OrderPosterior
    tree: ContextTree
    search: Search
    copies: list[tuple[int, ...]]
    _radner: float  # the posterior of Radner's mixture, then of the trees, and of each model
    _trees: float
    _models: dict[Model, float]

    @property
    def alphabet(self) -> tuple[Hashable, ...]:
        """The labels, in the order of `forecast`."""
        return self.steady.alphabet

    @cached_property
    def order(self) -> int:
        """The most probable order: the furthest lag, or the depth of the most probable tree."""
        orders = {self.steady.order, self.tree.depth, *map(order_of, self._models)}
        return max(sorted(orders), key=self.probability)

    @cached_property
    def effects(self) -> list[Effect]:
        """The terms of the best model, the largest first. A steady chain or tree is one memory."""
        if self._best is None:
            tree, steady, k = self.tree.log_evidence, self.steady.log_evidence, self.order
            nats = (tree if self._kinds == {"tree"} else steady(k)) - steady(0)
            return [Effect("memory", k, nats, nats / -steady(0))] if k else []
        found = (summaries.effect_of(term, self._best, self.search) for term in sorted(self._best))
        return sorted(found, key=lambda effect: -effect.nats)

    @property
    def causes(self) -> tuple[str, ...]:
        """The kinds of effect besides memory and lags, largest first; else "steady" or "tree"."""
        return self._ranked(self._kinds)

    @property
    def kind(self) -> str:
        """One of "steady", "tree", "drift", "groups", "waves", "cycle" and "given"."""
        return self.causes[0]

    @property
    def periods(self) -> tuple[float, ...]:
        """The period of each cycle among the `effects`, in the data's usual steps."""
        return tuple(dict.fromkeys(effect.period for effect in self.effects if effect.period))

    @property
    def period(self) -> float | None:
        """The first of `periods`, if there is one."""
        return next(iter(self.periods), None)

    @property
    def chain_order(self) -> int:
        """The length of the best model's longest contexts."""
        return self.order if self._best is None else depth_of(self._best)

    def shares(self, k: int) -> dict[tuple[str, ...], float]:
        """The posterior probability of order k together with each set of `causes`."""
        return {self._ranked(kinds): share for kinds, share in self._shares(k).items()}

    def probability(self, k: int) -> float:
        """The posterior probability of order k, over all the kinds."""
        return min(sum(self._shares(whole(k, "k")).values()), 1.0)

    def probability_above(self, k: int) -> float:
        """The posterior probability of all the orders above k."""
        above = self._radner * self.steady.probability_above(k)
        above += sum(share for model, share in self._models.items() if order_of(model) > k)
        return min(above + (self._trees if self.tree.depth > k else 0), 1.0)

    @property
    def probability_steady(self) -> float:
        """The posterior probability that no cause is at work."""
        return max(1 - sum(p for model, p in self._models.items() if _kinds(model) != STEADY), 0)

    def forecast(self) -> Floats:
        """The probability that each of `alphabet` comes next, over all the explanations.

        It continues the last sequence, one usual step later.
        """
        total = np.zeros(len(self.alphabet))
        for model, share in self._models.items():
            total += share * self.search.score(model).forecast
        for share, rival in (self._radner, self.steady), (self._trees, self.tree):
            if share > LEAST_SHARE:
                total += share * rival.forecast()
        return total / total.sum()

    def transitions(self, k: int | None = None, level: float = 0.95) -> Transitions:
        """The best model's chances after each context of length k, by default `chain_order`.

        They are for a typical sequence at the latest time, with lags, cycles and given columns at
        their average. The counts are as counted.
        """
        rows = self.steady.transitions(self.chain_order if k is None else k, level)
        return self.restated(rows, level)

    def restated(self, rows: Transitions, level: float = 0.95) -> Transitions:
        """`rows` of a steady chain, with the best model's chances and intervals in their place."""
        if not rows.contexts:
            return rows
        k = len(rows.contexts[0])
        if self._kinds == {"tree"} and k == self.order:
            return summaries.by_leaves(self.tree.transitions(level), rows)
        if self._best is None or (self._kinds == STEADY and k != self.chain_order):
            return rows
        return summaries.transitions_of(self.search, self._best, rows, level)

    def odds_ratio(self, level: float = 0.95) -> OddsRatio:
        """By what factor a head multiplies the odds of a head next, the causes allowed for.

        With more labels it is one factor for every pair. Where no memory was found, its interval
        says how much could have been missed.
        """
        if len(self.alphabet) < 2 or not self.steady.symbols:
            raise InputError("an odds ratio needs some symbols, and two labels or more")
        return summaries.odds_ratio_of(self.search.line, self._best or Model(), level)

    def changes(self, order: int | None = None) -> list[Change]:
        """`change_points`, each with its gain. They are each sequence's own, unless the largest
        drift is shared.
        """
        line = self.search.line
        order = split_depth(line, self.chain_order) if order is None else order
        own = next((effect.own for effect in self.effects if effect.kind == "drift"), True)
        found = find_changes(line, whole(order, "order", most=MOST_ORDER), own)
        return sorted(found, key=lambda change: change.position)

    @cached_property
    def _kinds(self) -> frozenset[str]:
        """The most probable set of causes at the most probable order."""
        shares = self._shares(self.order)
        return max(shares, key=shares.__getitem__)

    @cached_property
    def _best(self) -> Model | None:
        """The best model of effects of that order and those causes, unless a chain or tree wins."""
        alike = [m for m in self._models if (order_of(m), _kinds(m)) == (self.order, self._kinds)]
        if 2 * sum(map(self._models.__getitem__, alike)) <= self._shares(self.order)[self._kinds]:
            return None
        return self.search.best(*alike)

    def _shares(self, k: int) -> dict[frozenset[str], float]:
        shares = defaultdict(float, {STEADY: self._radner * self.steady.probability(k)})
        if k == self.tree.depth:  # a tree of depth 0 or 1 is a chain
            shares[frozenset(["tree"]) if k > 1 else STEADY] += self._trees
        for model, share in self._models.items():
            if order_of(model) == k:
                shares[_kinds(model)] += share
        return shares

    def _ranked(self, kinds: frozenset[str]) -> tuple[str, ...]:
        ranked = [effect.kind for effect in self.effects] if len(kinds) > 1 else []
        return tuple(kind for kind in dict.fromkeys([*ranked, *sorted(kinds)]) if kind in kinds)

    def __repr__(self) -> str:
        chance = self.probability(self.order)
        said = "over 99%" if chance > 0.99 else f"{chance:.0%}"
        lines = [f"{effect.nats:9,.1f} nats  {effect}" for effect in self.effects]
        return "\n".join([*lines, f"Order {self.order}: {said} among the explanations tried"])


def _kinds(model: Model) -> frozenset[str]:
    return frozenset(term.kind for term in model if term.is_cause) or STEADY


def explain(
    sequence: Any,
    alphabet: Alphabet | None = None,
    max_order: int | None = None,
    *,
    times: Any = None,
    given: Mapping[str, Any] | None = None,
) -> Explanation:
    """What helps to predict the next symbol, and by how much?

    Radner's chains of every order meet the context trees, and a model in which any number of
    effects add up: memory, single lags, differences between the sequences (groups) or positions
    (waves), cycles, drift, and `given` columns. The posterior is proportional to prior × evidence.
    Long sequences that are exact copies count once.

    `sequence` is one sequence or many, as `encode` describes. `times` is shaped like it, and holds
    numbers or dates. `given` maps a name to labels shaped like it, each known before its symbol.
    Memory follows the rows, and a cycle follows the rows or the times.

    The evidence sums to at most 1 over all data, for sequences taken in any order fixed
    beforehand. They are taken in a shuffle of their sorted order, so the caller's does not matter.

    >>> import numpy as np
    >>> import priceprob as pp
    >>> tosses = np.random.default_rng(1).random(2000) < np.repeat([0.3, 0.7], 1000)
    >>> pp.order_posterior(tosses).order
    4
    >>> found = pp.explain(tosses)
    >>> found.order, [(effect.kind, round(effect.nats)) for effect in found.effects]
    (0, [('drift', 166)])
    """
    data = encode(sequence, alphabet)
    max_order = None if max_order is None else whole(max_order, "max_order")
    copies = find_copies(data)
    kept = once(data, copies)
    steady, tree = orders_and_tree(subset(data, kept), max_order)
    line = timeline(data, kept, times, {} if given is None else given)
    found = search(line, inf if max_order is None else max_order, steady.order)
    joints = np.array([
        log(PRIOR["steady"]) + steady.log_marginal,
        log(PRIOR["tree"]) + tree.log_evidence,
        *(log(PRIOR["effects"]) + score.log_joint for score in found.tried.values()),
    ])  # fmt: skip
    total = float(log_sum(joints))
    radner, trees, *models = (exp(joint - total) for joint in joints)
    shares = dict(zip(found.tried, models, strict=True))
    return Explanation(total, steady, tree, found, copies, radner, trees, shares)


def change_points(sequence: Any, order: int | None = None) -> list[int]:
    """The positions, from 0, at which a new chain of this order takes over.

    By default the order is `explain`'s `chain_order`, as far as it has at most 32 contexts.
    Positions count the gaps too, and one between each two sequences, which is never a change. A
    change that the sequences share is placed in the first that has it. A change must pay ln 200
    nats of evidence, or ln(200·n) if n sequences are searched one by one. Two closer than 1/200
    of the data may be found as one. A gradual drift comes out as a staircase.

    >>> import priceprob as pp
    >>> pp.change_points("aaba" * 50 + "bbab" * 25, order=0)
    [198]
    """
    return [change.position for change in explain(sequence).changes(order)]
