"""The tree of the contexts that occur in the data, with the evidence of each one's counts.

It is the suffix tree of the reversed data: a context's children reach one symbol further back. One
more child, of depth `FOREVER`, has the symbols that follow the context at a sequence's very start.
An order's evidence is a sum across this tree, and that of all context trees a recursion up it.
"""

from math import log
from typing import NamedTuple

import numpy as np

from priceprob.compiling import compiled
from priceprob.markov.counts import number, openings, spell, word_table, worth_a_table
from priceprob.markov.dirichlet import Rising, log_rising, rising
from priceprob.markov.label_extraction import GAP
from priceprob.markov.suffixes import FOREVER, SuffixArray, agreement_with_start, backwards
from priceprob.markov.symbols import Symbols
from priceprob.validate import Floats, Ints, Mask

Word = tuple[int, ...]


class Nodes(NamedTuple):
    """The tree, as a column for each field. The root is first, and parents precede children.

    A node stands for the contexts from one longer than its parent's depth, `above`, up to its
    own `depth`, which all have the same counts. `log_z` is ln ∫ Π (m qⱼ)^N[h, j] dq in nats,
    their evidence against the fair die's. That is 0 for a context seen once, which may be left
    out. `key` tells which context it is: `word` spells it.
    """

    depth: Ints
    above: Ints
    key: Ints
    log_z: Floats

    def rows(self, which: Mask) -> Nodes:
        return Nodes(self.depth[which], self.above[which], self.key[which], self.log_z[which])


class SortedContexts:
    """Every context, of any length. The first `skip` symbols of each sequence are not counted.

    Read backwards, the data have each symbol's context as a suffix. Once those are sorted, the
    symbols that share a context lie side by side. A key is where one such suffix starts.
    """

    def __init__(self, data: Symbols, skip: int) -> None:
        self.data, self.skip = data, skip

    def nodes(self, a: float) -> Nodes:
        m, (pasts, outcomes) = self.data.m, self._sorted()
        suffixes, shared = pasts.starts, pasts.common_prefixes()
        del pasts  # and its text, to save memory
        return _walk(suffixes, shared, outcomes, m, rising(a), rising(m * a))

    def parents(self, nodes: Nodes) -> Ints:
        return _climb(nodes.depth, nodes.above)

    def at_the_end(self, nodes: Nodes) -> Mask:
        """Which nodes are contexts of the next symbol, as the data end with them."""
        return agreement_with_start(backwards(self.data.codes))[nodes.key] >= nodes.depth

    def word(self, key: int, depth: int) -> Word:
        end = len(self.data.codes) - key
        return tuple(self.data.codes[end - depth : end].tolist())

    def counts(self, contexts: list[Word]) -> Ints:
        pasts, outcomes = self._sorted()
        found = (outcomes[pasts.starting_with(h[::-1])] for h in contexts)
        return np.array([np.bincount(x[x != GAP], minlength=self.data.m) for x in found])

    def _sorted(self) -> tuple[SuffixArray, Ints]:
        """The sorted pasts, and the symbol that follows each of them."""
        pasts = SuffixArray(backwards(self.data.codes), self.data.m)
        return pasts, np.roll(backwards(self.data.skipping(self.skip)), 1)[pasts.starts]


@compiled
def _walk(
    suffixes: Ints, shared: Ints, outcomes: Ints, m: int, each: Rising, total: Rising
) -> Nodes:
    """The tree, with a node for each context that occurs twice.

    The sorted `suffixes` are the pasts of the symbols `outcomes`, and `shared` is their LCP array.
    A context is a *run* of neighbours (an LCP interval), nested in those of shorter contexts. A run
    ends where `shared` falls below its depth. `each` is `rising(a)`, and `total` is `rising(ma)`.

    A stack has the counts of the runs that have not ended, as tallies: a symbol, its count, and
    the depth of its run. When a run ends, its tallies are added up, give its evidence, and pass
    to the run around it. Children end before their parents, so the nodes are written from the end.
    """
    size = len(suffixes)
    depths, aboves, keys = np.empty((3, size), np.int32)
    log_z = np.empty(size)
    tally_symbol, tally_count, tally_depth = np.empty((3, size), np.int32)
    counts = np.zeros(m + 1, np.int32)  # of one run, by symbol, and last for a gap
    height, node, with_previous = 0, size, -1
    for rank in range(size):
        with_next = shared[rank]
        depth = max(with_previous, with_next)  # of the innermost run that holds this past
        tally_symbol[height], tally_count[height], tally_depth[height] = outcomes[rank], 1, depth
        height, with_previous = height + 1, with_next
        while depth > with_next:
            top = height
            while height and tally_depth[height - 1] == depth:
                height -= 1
                counts[tally_symbol[height]] += tally_count[height]
            parent_depth = max(tally_depth[height - 1], with_next) if height else with_next
            seen, evidence = 0, 0.0
            for popped in range(height, top):
                j = tally_symbol[popped]
                n, counts[j] = counts[j], 0  # so a later tally of the same symbol finds 0
                if n > 0:
                    tally_symbol[height], tally_count[height] = j, n
                    tally_depth[height], height = parent_depth, height + 1
                if j != GAP:
                    seen, evidence = seen + n, evidence + log_rising(n, each)
            node -= 1
            depths[node], aboves[node], keys[node] = depth, parent_depth, suffixes[rank]
            log_z[node], depth = evidence - log_rising(seen, total), parent_depth
    return Nodes(depths[node:], aboves[node:], keys[node:], log_z[node:])


@compiled
def _climb(depth: Ints, above: Ints) -> Ints:
    """Each node's parent, which is the node before it or an ancestor of that."""
    parent = np.zeros_like(depth)
    for node in range(1, len(depth)):
        ancestor = node - 1
        while depth[ancestor] > above[node]:
            ancestor = parent[ancestor]
        parent[node] = ancestor
    return parent


class TabledContexts:
    """As `SortedContexts`, up to `max_depth`, from tables of all the words: quicker if small.

    `tables[k]` has the counts (15) at order k. Only the longest is counted. Each shorter one is
    the next summed over its oldest symbol, plus `openings[k]`: the counts of the symbols whose
    whole past has just k symbols. A node's key is the `number` of its context.
    """

    def __init__(self, data: Symbols, max_depth: int, skip: int) -> None:
        self.m = m = data.m
        self.ending = backwards(data.codes[max(len(data.codes) - max_depth, 0) :])
        self.openings = {
            length - 1: np.bincount(words.astype(np.intp), minlength=m**length).astype(np.int32)
            for length, words, _ in openings(data, max_depth)
            if length > skip
        }
        counted = data.skipping(max(skip - max_depth, 0))
        self.tables = {max_depth: word_table(counted, m, max_depth + 1)}
        for k in reversed(range(max_depth)):
            shorter = self.tables[k + 1].reshape(m, -1).sum(axis=0, dtype=np.int32)
            self.tables[k] = shorter + self.openings.get(k, 0)

    def nodes(self, a: float) -> Nodes:
        levels = [(k, k - 1, self.tables[k]) for k in sorted(self.tables)]
        levels += [(FOREVER, k, table) for k, table in self.openings.items()]
        each, total = rising(a), rising(self.m * a)
        found = []
        for depth, above, table in levels:
            key, log_z = _rows_with_data(table.reshape(-1, self.m), each, total)
            found.append((np.full_like(key, depth), np.full_like(key, above), key, log_z))
        return Nodes(*map(np.concatenate, zip(*found, strict=True)))

    def parents(self, nodes: Nodes) -> Ints:
        parent = np.zeros_like(nodes.depth)
        for k in range(len(self.tables) - 1):
            level, children = np.flatnonzero(nodes.depth == k), nodes.above == k
            places = np.searchsorted(nodes.key[level], nodes.key[children] % self.m**k)
            parent[children] = level[places]
        return parent

    def at_the_end(self, nodes: Nodes) -> Mask:
        known = int(np.argmax(self.ending == GAP))
        key = number(self.ending[:known][::-1], self.m)
        return (nodes.depth <= known) & (nodes.key == key % self.m ** nodes.depth.clip(max=known))

    def word(self, key: int, depth: int) -> Word:
        return tuple(spell(key, self.m, depth).tolist())

    def counts(self, contexts: list[Word]) -> Ints:
        rows = {k: table.reshape(-1, self.m) for k, table in self.tables.items()}
        return np.array([rows[len(h)][number(np.array(h, int), self.m)] for h in contexts], int)


@compiled
def _rows_with_data(rows: Ints, each: Rising, total: Rising) -> tuple[Ints, Floats]:
    """The indices of the rows of counts that have data, and their `log_z`. The root is kept."""
    kept, log_z, found = np.empty(len(rows), np.int32), np.empty(len(rows)), 0
    for h in range(len(rows)):
        seen, evidence = 0, 0.0
        for j in range(rows.shape[1]):
            seen, evidence = seen + int(rows[h, j]), evidence + log_rising(rows[h, j], each)
        if seen > 0 or len(rows) == 1:
            kept[found], log_z[found] = h, evidence - log_rising(seen, total)
            found += 1
    return kept[:found], log_z[:found]


Contexts = SortedContexts | TabledContexts


def contexts_of(data: Symbols, max_depth: int | None, skip: int = 0) -> Contexts:
    """The contexts of the data, at least as far back as `max_depth`."""
    if data.m == 1 or data.size == 0:  # no context can matter
        return TabledContexts(data, 0, skip)
    if max_depth is not None and worth_a_table(data, max_depth + 1):
        return TabledContexts(data, max_depth, skip)
    return SortedContexts(data, skip)


def log_evidences(data: Symbols, a: float, max_order: int | None = None) -> Floats:
    """ln ∫ L dμₖ in nats for k = 0, 1, …, as `exact.evidence` defines it.

    The array may stop short of `max_order`: its last entry then holds for all higher orders.
    """
    return evidence_by_order(data, contexts_of(data, max_order).nodes(a), max_order)


def evidence_by_order(data: Symbols, nodes: Nodes, max_order: int | None) -> Floats:
    """`log_evidences`, from the tree. A node counts at the orders `above` + 1 to its `depth`."""
    depth, above, _, log_z = nodes
    settled = int(depth.max(where=depth < FOREVER, initial=0)) + 1  # no context this long repeats
    top = settled if max_order is None else min(settled, max_order)
    # At first `sums` has each order's sum of `log_z`, less the next order's.
    sums = np.bincount(np.minimum(depth, top, dtype=np.intp), log_z, top + 1)
    sums -= np.bincount(np.minimum(above[1:], top, dtype=np.intp), log_z[1:], top + 1)
    sums[top] -= data.size * log(data.m)
    return np.cumsum(sums[::-1], out=sums[::-1])[::-1]
