"""Events in time order, from a table: each one's outcome, and each forecaster's probabilities.

`columns` finds the forecasters, and `outcomes` and `probabilities` make an event of each row. If
several rows belong to one event, `long` gathers them. Then `timing` puts the events in order.
"""

from dataclasses import replace
from itertools import compress

import numpy as np

from priceprob.files.advice import read_or_advise
from priceprob.files.file import File
from priceprob.files.forecasts import long
from priceprob.files.forecasts.columns import check_states, read_columns
from priceprob.files.forecasts.events import Events
from priceprob.files.forecasts.outcomes import lone_state, read_outcomes, refuse_winners
from priceprob.files.forecasts.probabilities import fill_in_forecasts
from priceprob.files.forecasts.timing import in_time_order
from priceprob.files.options import Columns
from priceprob.files.times.columns import find_times
from priceprob.files.wording import listed, quoted


def read_forecasts(file: File, options: Columns) -> Events:
    """Read `file` as the command `priceprob combine` does."""
    return read_or_advise(lambda options: _read(replace(file, notes=[]), options), options)


def _read(file: File, options: Columns) -> Events:
    table, forecasters = read_columns(file, options)
    data = table.find_each(options.outcome, options.state).union(*forecasters.values())
    if options.question and not options.state:
        long.refuse_state_rows(table, data, options)
    states, outcomes = read_outcomes(table, max(map(len, forecasters.values())), options)
    lone = [len(own) == 1 and not options.state for own in forecasters.values()]
    target = lone_state(states, options) if any(lone) and len(states) == 2 else 0
    outcome = table.title(table.find(options.outcome)) if options.outcome else "the outcome"
    events = Events(
        name=file.name,
        notes=file.notes,
        names=list(forecasters),
        states=states,
        forecasts=np.empty((len(outcomes), len(forecasters), len(states))),
        outcomes=outcomes,
        row_numbers=table.rows + 1,
        winner_first=bool(options.winner_first),
        shown=[target] if all(lone) and options.outcome else list(range(len(states))),
        event=f"{outcome} is {quoted(states[target])}",
        table=table,
        event_in_row=np.arange(len(outcomes)),
        described_by=table.others(data),
        columns=forecasters,
    )
    if not options.state:
        check_states(events, options)
    fill_in_forecasts(events, target, options)
    data |= table.find_each(options.forecaster, options.known)
    times = find_times(table, options.time, data)
    if options.question:
        events = long.gather(events, times, options)
    elif len(forecasters) == 1 and not options.wide:
        long.refuse_long(events)
    if options.winner_first is None and not options.state:
        refuse_winners(events, options)
    events = in_time_order(events, times, options)

    silent = np.isnan(events.forecasts[:, :, 0]).all(axis=0)
    left_out, names = list(compress(events.names, silent)), list(compress(events.names, ~silent))
    if not names:
        raise file.error(f"there are no forecasts at all in {listed(left_out)}.")
    if not left_out:
        return events
    file.notes.append(f"Left out, having no forecasts at all: {listed(left_out, 50)}.")
    return replace(events, names=names, forecasts=events.forecasts[:, ~silent], left_out=left_out)
