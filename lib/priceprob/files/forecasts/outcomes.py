"""The states, and which of them happened."""

import numpy as np

from priceprob.files.advice import Unclear, to
from priceprob.files.forecasts.events import Events
from priceprob.files.labels import among, fold, merge_spellings, split_names
from priceprob.files.options import Columns
from priceprob.files.tables.select import groups_in
from priceprob.files.tables.table import Table
from priceprob.files.wording import listed, quoted
from priceprob.markov import GAP
from priceprob.validate import Ints

YES = ("1", "true", "yes", "y", "t")
NO = ("0", "false", "no", "n", "f")


def read_outcomes(table: Table, widest: int, options: Columns) -> tuple[list[str], Ints]:
    """The states, and each row's outcome or GAP. The `widest` forecast has that many columns."""
    if options.outcome is None:  # the winner comes first
        losers = [f"loser {i}" for i in range(1, widest)] if widest > 2 else ["loser"]
        return ["winner", *losers], np.zeros(len(table.rows), np.int8)
    tokens = table.tokens(table.find(options.outcome))
    if options.states is None and options.state is None:
        ways = [to("name the outcomes", states=...)]
        if len(tokens.tally()) > widest > 1:  # as the winners' names would be
            ways.append(to("read the first columns as the winners'", "outcome", winner_first=True))
        cause = "is not 0/1, true/false or yes/no. Correct it, or empty it if it is not known."
        merged = merge_spellings(tokens, options.missing, known=NO + YES)
        codes = among(merged, NO + YES, cause, *ways).codes
        pair = max(codes[np.argmax(codes != GAP)], 0) % len(NO)
        return [NO[pair], YES[pair]], codes // len(NO)
    if options.states is not None:
        states = split_names(options.states, "the states")
    else:
        states = list(dict.fromkeys(groups_in(table, [options.state or ""], "state").spelt()))
    if len(states) < 2:
        raise Unclear("there must be at least two states, such as win,lose.")
    cause = f"is not among the states, {listed(states, 20)}. Correct it, or add it."
    merged = merge_spellings(tokens, options.missing, known=states)
    return states, among(merged, states, cause).codes


def lone_state(states: list[str], options: Columns) -> int:
    """Which of two `states` a lone forecast column gives the probability of."""
    keys = [fold(state) for state in states]
    named = "winner" if options.winner_first else options.event
    if named is not None and fold(named) in keys:
        return keys.index(fold(named))
    if named is None and set(keys) & set(YES) and set(keys) & set(NO):
        return int(keys[1] in YES)
    ways = [to(f"make it {quoted(state)}", event=state) for state in states]
    raise Unclear("say which state a lone forecast column is the probability of.", ways)


def refuse_winners(events: Events, options: Columns) -> None:
    """Stop if 20 outcomes or more are all the state of the forecasters' first columns.

    Those are then the winners' columns, and whoever overstates them most would seem the best.
    """
    table, first, settled = events.table, events.shown[0], events.outcomes[events.outcomes != GAP]
    if len(settled) < 20 or (settled != first).any():
        return
    dropped = [name for name in ("outcome", "states", "event") if getattr(options, name)]
    way = to("read the winner first", *dropped, winner_first=True)
    if options.odds and 1 in map(len, events.columns.values()):
        stems = [name[:-1] for name in table.names] + [None]  # B365W is followed by B365L
        pairs = [
            f"{stems[i]}={table.name(i)},{table.name(i + 1)}" if stems[i] == stems[i + 1] else ...
            for i, *_ in events.columns.values()
        ]
        way = way.then(to("each loser", "forecast", forecast=... if ... in pairs else pairs))
    raise table.error(
        f"all {len(settled):,} outcomes are {quoted(events.states[first])}, as when the winner is "
        "always listed first. Then a forecaster gains by overstating that.",
        way,
        to("go on if they truly came out so", winner_first=False),
    )
