"""The answer of `priceprob order`, in words and tables."""

from dataclasses import replace
from math import exp, log

import numpy as np

from priceprob.cli.order_formatting import Labels, decimals, percent
from priceprob.cli.order_results import LEVEL, OrderAnswer, commonest
from priceprob.cli.page import Page, Section, figure
from priceprob.files.wording import counted, listed, shortened
from priceprob.markov import GAP, ContextTree, Effect, Explanation, Transitions
from priceprob.markov.effects.profiles import Profile
from priceprob.markov.effects.summaries import OddsRatio

MOST_ROWS = 16
MOST_COPIES = 8
MOST_CHANGES = 8
HIDDEN_STATE = (
    "Drift cannot be told from a hidden state that moves slowly, as when volatility clusters. "
    "Either way, the recent past does help to predict: it shows where the chances now stand."
)


def order_page(answer: OrderAnswer) -> Page:
    if len(answer.data.alphabet) == 1:
        text = "With only one label there is nothing to predict, so the order is 0."
        return Page([_read(answer), Section("The answer", text)])
    page = Page([_read(answer)])
    if answer.explanation:
        page.append(_effects(answer, answer.explanation))
    page += [_verdict(answer), _orders(answer)]
    for effect, profile in answer.profiles:
        if effect.kind == "drift":
            page.append(_changes(answer, effect, profile))
        elif (effect.name or isinstance(effect.period, int)) and len(profile.cells) <= MOST_ROWS:
            page.append(_cells(answer, effect, profile))
    if answer.log_bayes_factor is not None:
        page.append(_classes(answer.classes, answer.log_bayes_factor))
    if answer.causes == ("tree",) and answer.tree:
        page.append(_contexts(answer, answer.tree))
    if answer.causes != ("tree",) or answer.chain_order != answer.belief.order:
        page.append(_chain(answer))
    return Page([*page, _next(answer)])


def _read(answer: OrderAnswer) -> Section:
    data = answer.data
    names, shown = shortened(data.alphabet, 60), np.argsort(-data.counts, kind="stable")[:12]
    tally = ", ".join(f"'{names[i]}' ({data.counts[i]:,})" for i in sorted(shown))
    gaps = counted(data.gaps, "gap") if data.gaps else "no gaps"
    text = (
        f"{data.name}: {counted(data.symbols.size, 'symbol')} in "
        f"{counted(data.sequences, 'sequence')}, with {gaps}. "
        f"The alphabet has {counted(len(data.alphabet), 'label')}"
        f"{': ' if len(data.alphabet) <= 12 else '; the commonest are '}{tally}."
    )
    return Section("What was read", text, notes=data.notes)


def _effects(answer: OrderAnswer, found: Explanation) -> Section:
    title, notes = "What helps to predict the next symbol", []
    if answer.odds_ratio:
        notes.append(_odds(answer, answer.odds_ratio))
    if "drift" in found.causes:
        notes.append(HIDDEN_STATE)
    if not found.effects:
        return Section(title, "Nothing that was tried, beyond how common each label is.", (), notes)
    rows = [
        [str(e), figure(e.nats, 1), f"{e.share:.{decimals(e.share, 3) - 2}%}"]
        for e in found.effects
    ]
    text = (
        "Each gain is the log evidence that the best model would lose without that effect, in "
        "nats, and as a share of the loss that there would then be."
    )
    return Section(title, text, [["effect", "nats", "of the loss"], *rows], notes)


def _odds(answer: OrderAnswer, odds: OddsRatio) -> str:
    ratio, low, high = (figure(x, 0 if x > 100 else decimals(min(x, 0.5))) for x in odds)
    claim = "of any two labels, the one that came last multiplies its odds against the other"
    if len(labels := shortened(answer.data.alphabet, 60)) == 2:
        claim = f"'{labels[1]}' multiplies the odds of '{labels[1]}' next"
    if answer.belief.order:
        allowed = "With the other effects allowed for" if answer.profiles else "On average"
        return f"{allowed}, {claim} by {ratio} ({LEVEL:.0%} interval {low} to {high})."
    return (
        f"No memory was found, but some could have been missed: {claim} by anything from {low} "
        f"to {high} ({LEVEL:.0%} interval), where 1 is no effect."
    )


def _verdict(answer: OrderAnswer) -> Section:
    belief, found, best = answer.belief, answer.explanation, answer.belief.order
    meaning = {
        0: "there is no sign that past symbols help to predict the next",
        1: "the last symbol helps to predict the next, and earlier ones add nothing clear",
    }.get(best, f"the last {best:,} symbols help to predict the next, and more add nothing clear")
    if answer.causes == ("tree",):
        meaning = f"up to {best:,} past symbols help to predict the next, but often fewer will do"
    elif found and best == 0:
        meaning = "no past symbol has a clear effect of its own"
    elif found and best > 1:
        meaning = f"the furthest symbol with a clear effect, however small, is {best:,} back"
    if best == answer.posterior.max_order:
        meaning = "it is the highest that --max-order allows, so the memory may be longer"
    chance, among = belief.probability(best), " among the explanations tried" if found else ""
    text = f"Order {best}, with probability {percent(chance)}{among}: {meaning}."
    if chance < 0.9:
        rival = max(set(range(answer.last + 1)) - {best}, key=belief.probability)
        text += f" That is not settled: order {rival} has {percent(belief.probability(rival))}."
    if found and answer.profiles:
        text += " " + _against_steady(found)
    title = "The order" if found else "The answer"
    return Section(title, text, notes=[*_copies(answer), *_too_few(answer)])


def _against_steady(found: Explanation) -> str:
    if found.probability_steady > 0.001:
        return f"That memory alone is at work has probability {percent(found.probability_steady)}."
    behind, order = found.log_evidence - found.steady.log_marginal, found.steady.order
    need = f"would need order {order:,}, and " if order > found.order else ""
    return f"One steady chain {need}predicts these data {behind:,.0f} nats worse."


def _copies(answer: OrderAnswer) -> list[str]:
    sets = answer.copies()
    notes = [f"Exact copies, counted once: {listed(names)}." for names in sets[:MOST_COPIES]]
    if len(sets) > len(notes):
        notes.append(f"There are {len(sets):,} such sets of copies; --json lists them all.")
    return notes


def _too_few(answer: OrderAnswer) -> list[str]:
    """A warning, if the data would not show each transition five times on average."""
    symbols, m, found = answer.posterior.symbols, len(answer.data.alphabet), answer.explanation
    best = found.chain_order if found else answer.posterior.order
    if symbols >= 5 * m ** (max(best, 1) + 1) or answer.causes == ("tree",):
        return []
    amount = f"{counted(symbols, 'symbol')} on {m:,} labels is too little"
    if best == 0:
        return [f"{amount} to show any memory but a very strong one."]
    return [
        f"{amount} to measure every transition at order {best:,}. The answer rests on the "
        "contexts that recur, and repeated passages alone can produce it."
    ]


def _orders(answer: OrderAnswer) -> Section:
    belief, posterior, usual = answer.belief, answer.posterior, answer.usual
    aic = min(usual, key=lambda k: usual[k].aic, default=None)
    bic = min(usual, key=lambda k: usual[k].bic, default=None)

    def marked(value: float, lowest: bool) -> str:
        return figure(value, 1) + (" *" if lowest else "  ")

    def chance(p: float) -> list[str]:
        return [f"{p:.4f}" if p < 0.9999 else ">0.9999", "█" * round(12 * p)]

    rows = []
    for k in answer.criteria:
        c, evidence = usual.get(k), figure(posterior.log_evidence(k), 3)
        scores = [marked(c.aic, k == aic), marked(c.bic, k == bic)] if c else ["", ""]
        rows.append([str(k), *chance(belief.probability(k)), evidence, *scores])
    if max(answer.criteria) != posterior.max_order:
        rows.append(["higher", *chance(belief.probability_above(max(answer.criteria))), "", "", ""])
    text = "The probability of each order, given the data."
    if answer.explanation:
        text = "The probability of each order, among the explanations tried."
    text += (
        " The last three columns score one steady chain: log evidence is in nats, and higher is "
        "better; * marks the lowest AIC and BIC"
    )
    text += (
        "." if len(usual) == len(answer.criteria) else ", which need more symbols than parameters."
    )
    header = ["order", "posterior", "", "log evidence", "AIC", "BIC"]
    return Section("How far back the memory goes", text, [header, *rows], left=[2])


def _changes(answer: OrderAnswer, effect: Effect, profile: Profile) -> Section:
    title, data = "Where the probabilities change", answer.data
    if not answer.changes:
        return Section(title, "They wander, and no single change stands out.")
    names = Labels(data.alphabet).columns(profile, effect.lag > 0)
    clearest = sorted(answer.changes, key=lambda change: -change.nats)[:MOST_CHANGES]
    rows = []
    for position, _, nats, before, after in sorted(clearest, key=lambda change: change.position):
        shares = [f"{figure(before[j], 2)}→{figure(after[j], 2)}" for j in range(len(names))]
        where = data.place(position)
        if effect.own and data.locate:  # else the place names its sequence
            own = int(np.searchsorted(data.symbols.starts, position, side="right")) - 1
            where = f"{data.names[own]}: {where}"
        rows.append([where, f"{nats:,.0f}", *shares])
    text = (
        f"{'Each sequence' if effect.own else 'The data'}, cut into steady stretches; a gradual "
        "drift shows as steps. Each cut has its evidence, in nats, and how often "
        f"{_these(effect)} before and after it."
    )
    notes = [f"These are the clearest of {len(answer.changes):,} changes; --json has all."]
    table = [["at", "nats", *names], *rows]
    return Section(title, text, table, notes if len(rows) < len(answer.changes) else ())


def _cells(answer: OrderAnswer, effect: Effect, profile: Profile) -> Section:
    """The labels' shares at each step of a cycle, or with each label of a given column."""
    data, names = answer.data, Labels(answer.data.alphabet).columns(profile, effect.lag > 0)
    if effect.name is None:
        heading, cells = "step, first at", [data.place(int(first)) for first in profile.first]
    else:
        heading, cells = effect.name, [data.given[effect.name].alphabet[i] for i in profile.cells]
    rows = [
        [str(cell), *(figure(p, decimals(p)) for p in shares[: len(names)])]
        for cell, shares in zip(cells, profile.shares, strict=True)
    ]
    text = f"How often {_these(effect)} as counted."
    return Section(f"By {replace(effect, lag=0)}", text, [[heading, *names], *rows])


def _these(effect: Effect) -> str:
    return "each label shown comes," + (" or a symbol repeats the last," if effect.lag else "")


def _classes(classes: list[str], log_bayes_factor: float) -> Section:
    nats = abs(log_bayes_factor)
    factor = f"{exp(nats):,.1f}" if nats < log(1e6) else f"10^{nats / log(10):,.0f}"
    side = "different chains" if log_bayes_factor > 0 else "the same chain"
    verdict = f"They follow {side}" if log_bayes_factor > 0 else "There is no sign of it"
    if nats < log(20):
        verdict = "That is not settled"
    text = (
        f"{verdict}: for {listed(classes)}, the Bayes factor is {factor} to 1 in favour "
        f"of {side} ({nats:,.1f} nats)."
    )
    return Section("Do the classes differ?", text)


def _contexts(answer: OrderAnswer, tree: ContextTree) -> Section:
    rows, table = _table(answer, tree.transitions(LEVEL))
    text = (
        f"The most probable tree has {len(tree.contexts):,} contexts, and probability "
        f"{percent(tree.probability)} among trees. Each reads from oldest to newest, and what came "
        f"before it does not matter. Next symbols have {LEVEL:.0%} credible intervals."
    )
    notes = []
    if rows < len(tree.contexts):
        notes.append("These are the commonest of the contexts; --json lists them all.")
    return Section("The contexts that matter", text, table, notes, left=[])


def _chain(answer: OrderAnswer) -> Section:
    rows, k = answer.transitions, answer.chain_order
    title = f"The chain of order {k:,}"
    if rows is None:
        return Section(title, "Its contexts are too long to list. --chain K shows a lower order.")
    shown, table = _table(answer, rows)
    text = f"The probability of each next symbol, with its {LEVEL:.0%} credible interval"
    typical = ", for a typical sequence at the latest time, with other effects at their average."
    text += typical if answer.profiles or k < answer.belief.order else "."
    if k > 1:
        text += " Contexts read from oldest to newest."
    notes = []
    if shown < rows.seen:
        notes.append(f"These are the commonest of the {rows.seen:,} contexts; --out lists all.")
    elif shown < len(answer.data.alphabet) ** k:
        notes.append("No other context has any data.")
    if not rows.counts[commonest(rows, MOST_ROWS)].any(axis=1).all():
        notes.append("A row with no data of its own rests on the prior.")
    return Section(title, text, table if shown else (), notes)


def _table(answer: OrderAnswer, rows: Transitions) -> tuple[int, list[list[str]]]:
    """How many contexts there is room for, and their table."""
    labels, shown = Labels(answer.data.alphabet), commonest(rows, MOST_ROWS)
    m = len(labels.short)
    full = m <= 6  # else there is room only for each context's two likeliest symbols
    table = [["after", "seen", *(labels.short if full else ["likeliest next", "then"])]]
    stacked = full and m * decimals(rows.mean[shown].min(initial=0.5)) > 6  # too wide for one line
    for i in shown:
        means, ranges = [], []
        for j in range(m) if full else np.argsort(-rows.mean[i], kind="stable")[:2]:
            style = f".{decimals(rows.mean[i, j])}f"
            mean = format(rows.mean[i, j], style)
            means.append(mean if full else f"{labels.short[j]} {mean}")
            ranges.append(f"{rows.lower[i, j]:{style}}–{rows.upper[i, j]:{style}}")
        seen = f"{rows.counts[i].sum():,}" if rows.counts[i].any() else "no data"
        start = [labels.context(rows.contexts[i]), seen]
        if stacked:
            table += [start + means, ["", "", *ranges]]
        else:
            table.append(start + [f"{p} ({r})" for p, r in zip(means, ranges, strict=True)])
    return len(shown), table


def _next(answer: OrderAnswer) -> Section:
    chances, data = answer.belief.forecast(), answer.data
    names, likeliest = shortened(data.alphabet, 60), np.argsort(-chances, kind="stable")[:6]
    parts = [(f"'{names[j]}'", chances[j]) for j in likeliest]
    if len(likeliest) < len(chances):
        parts.append(("any other", np.delete(chances, likeliest).sum()))
    listing = ", ".join(f"{name} {p:.{decimals(p, 3)}f}" for name, p in parts)
    if data.symbols.codes[-1] == GAP:
        when = "After the gap in which the data end"
    else:
        when = f"After the end of the {'last sequence' if data.sequences > 1 else 'sequence'}"
    over = "every explanation tried" if answer.explanation else "every order and a fair die"
    return Section("The next symbol", f"{when}, weighing {over}: {listing}.")
