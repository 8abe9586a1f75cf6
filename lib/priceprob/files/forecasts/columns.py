"""A table's rows of data, and which of its columns belong to which forecaster."""

import re

from priceprob.files.advice import Unclear, to
from priceprob.files.file import File
from priceprob.files.forecasts.events import Events
from priceprob.files.labels import fold, is_number
from priceprob.files.options import Columns
from priceprob.files.tables.header import find_header
from priceprob.files.tables.select import select
from priceprob.files.tables.split import split
from priceprob.files.tables.table import Table
from priceprob.files.tables.trim import trim
from priceprob.files.wording import counted, listed, quoted


def read_columns(file: File, options: Columns) -> tuple[Table, dict[str, list[int]]]:
    """The rows of data, and each forecaster's name and columns."""
    _check_options(options)
    others = options.forecaster, options.state, options.known
    named = options.named(options.outcome, *options.question, *others)
    parts = [part for spec in options.forecast for part in (spec, *re.split("[=,:]", spec)) if part]
    table = split(file, file.text(options.encoding), options, named + parts)
    table = find_header(trim(table, named + parts), named + parts, said=True, column=None)
    taken, outcome = table.find_each(*named), table.find_each(options.outcome)
    is_headed, forecasters = any(map(table.called, named or parts)), dict[str, list[int]]()
    for name, own in (one for spec in options.forecast for one in _named_in(spec, table, taken)):
        if not is_headed and any(is_number(table.names[i]) for i in own):
            raise file.error("the table needs a header row that names its columns.")
        if len(set(own) - outcome) < len(own):
            raise Unclear(f"the forecast {quoted(name)} repeats a column, or names the outcome.")
        if name in forecasters:
            way = to("give each a name", "forecast", forecast=...)
            raise Unclear(f"two forecasters are called {quoted(name)}.", [way])
        if (options.forecaster and forecasters) or (options.state and len(own) > 1):
            raise Unclear("in a long table, each row has one forecast. Name only one.")
        forecasters[name] = own
    if not forecasters:
        raise file.error(f"{listed(options.forecast)} names no column that is free for forecasts.")
    return select(table, taken.union(*forecasters.values()), options.where), forecasters


def _check_options(options: Columns) -> None:
    if options.odds and (options.percent or options.percent_in):
        raise Unclear("forecasts are either odds or percentages, not both.")
    needless = [name for name in ("outcome", "states", "event", "state") if getattr(options, name)]
    if options.winner_first and needless:
        way = to("read it so", *needless)
        raise Unclear("where the winner comes first, the columns tell what happened.", [way])
    if options.outcome is None and not options.winner_first:
        raise Unclear("say what happened.", [to("name its column", outcome=...)])
    if bool(options.question) != bool(options.forecaster or options.state or options.keep):
        way = to("read it", forecaster=...) if options.question else to("read it", question=...)
        raise Unclear("a long table has a column of questions, and one of forecasters.", [way])


def _named_in(spec: str, table: Table, taken: set[int]) -> list[tuple[str, list[int]]]:
    """One forecaster for NAME=C1,C2,…, or one for each column of a range or a glob."""
    name, _, listing = ("", "", spec) if table.called(spec) else spec.rpartition("=")
    parts = [listing] if table.called(listing) else listing.split(",")
    own = []
    for part in parts:
        found = table.find_all(part)
        own += [i for i in found if i not in taken or len(found) == 1]
    each = [(table.names[i] or str(i + 1), [i]) for i in own]
    return [(name.strip() or ",".join(dict(each)), own)] if name.strip() or parts[1:] else each


def check_states(events: Events, options: Columns) -> None:
    """Stop unless each forecaster has a column for each state, in the order of its headings.

    With two states one column is enough, except for odds with `winner_first`.
    """
    table, forecasters, states = events.table, events.columns, events.states
    one_is_enough = len(states) == 2 and not (options.winner_first and options.odds)
    ordered = {name: _in_order_of(states, own, table) for name, own in forecasters.items()}
    for name, own in forecasters.items():
        has = f"the forecast {quoted(name)} has {counted(len(own), 'column')}"
        if len(own) > 1 and options.states is None and not options.winner_first:
            way = to("name the states in that order", states=...)
            raise Unclear(f"{has}. For several forecasters, give each by itself.", [way])
        if len(own) != len(states) and not (len(own) == 1 and one_is_enough):
            way = to("name a column for each", "forecast", forecast=...)
            raise Unclear(f"{has} for {len(states)} states.", [way])
        if own != ordered[name] and any(table.names[i] in ",".join(options.forecast) for i in own):
            specs = [f"{who}={','.join(map(table.name, ordered[who]))}" for who in ordered]
            cause = f"{has}, headed in another order than the states. If you mean it, give numbers."
            raise table.error(cause, to("match them", "forecast", forecast=specs))


def _in_order_of(states: list[str], columns: list[int], table: Table) -> list[int]:
    """`columns` in the order of `states`, if their headings have the states' initials."""
    headings = [fold(table.names[i]) for i in columns]
    while all(headings) and len({heading[0] for heading in headings}) == 1:
        headings = [heading[1:] for heading in headings]  # b365h and b365a differ in h and a
    initials, wanted = ([fold(word)[:1] for word in words] for words in (headings, states))
    if not (sorted(initials) == sorted(set(wanted)) == sorted(wanted)) or initials[0].isdigit():
        return columns
    return [columns[initials.index(initial)] for initial in wanted]
