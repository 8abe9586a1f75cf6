"""Long tables, in which an event has a row for each forecaster, state or revision."""

from dataclasses import replace

import numpy as np

from priceprob.files.advice import Unclear, to
from priceprob.files.forecasts.events import Events
from priceprob.files.forecasts.probabilities import summing_to_one
from priceprob.files.labels import MISSING, fold, merge_spellings
from priceprob.files.options import Columns
from priceprob.files.tables.select import distinct, groups_in, paired
from priceprob.files.tables.table import Table
from priceprob.files.times.columns import TimeColumn
from priceprob.files.wording import counted
from priceprob.markov import GAP
from priceprob.validate import Ints

MOST_CELLS = 100_000_000
"""The limit on questions × forecasters × states."""
SPARSEST = 1000
"""In a large table, at least one in this many pairs of a question and a forecaster has a row."""


def gather(by_row: Events, times: list[TimeColumn], options: Columns) -> Events:
    """Merge the events `by_row` into one for each question, in order of first appearance."""
    table = by_row.table
    _, firsts, asked, _ = np.unique_all(groups_in(table, options.question, "question").codes)
    firsts, events = np.unique_inverse(firsts[asked])
    who = groups_in(table, [options.forecaster] if options.forecaster else [], "forecaster")
    shape = (len(firsts), len(who.labels), *by_row.forecasts.shape[1:])
    _refuse_size(table, shape)
    outcomes = _settled(table, events, by_row.outcomes, options)
    answers, states = paired(events, who.codes), np.zeros(len(events), np.int8)
    if options.state:
        column = table.find(options.state)
        states = merge_spellings(table.tokens(column), known=by_row.states).codes
        table.refuse_cell(~np.isin(states, range(shape[-1])), column, "is not among the states.")
    kept = _one_of_each(by_row, paired(answers, states), times, options)
    heads, values = kept, by_row.forecasts[kept]
    if options.state:  # put the rows of each answer side by side
        _, first, answer, _ = np.unique_all(answers[kept])
        heads, values = kept[first], np.full((len(first), *shape[2:]), np.nan)
        values[answer, :, states[kept]] = by_row.forecasts[kept, :, 0]
        for i, (name, own) in enumerate(by_row.columns.items()):
            values[:, i] = summing_to_one(table.take(heads), name, own, values[:, i], options.odds)
    forecasts = np.full(shape, np.nan)
    forecasts[events[heads], who.codes[heads]] = values
    return replace(
        by_row,
        names=who.labels if options.forecaster else by_row.names,
        forecasts=forecasts.reshape(len(firsts), -1, len(by_row.states)),
        outcomes=outcomes,
        row_numbers=by_row.row_numbers[firsts],
        table=table.take(kept),
        event_in_row=events[kept],
        described_by=list(map(table.find, options.question)),
    )


def _refuse_size(table: Table, shape: tuple[int, ...]) -> None:
    pairs, said = shape[0] * shape[1], f"{shape[0]:,} questions by {shape[1]:,} forecasters"
    if np.prod(shape) > MOST_CELLS:
        raise table.error(f"{said} by {shape[-1]} states are over the limit of {MOST_CELLS:,}.")
    if pairs > SPARSEST * max(len(table.rows), 1000):
        cause = f"{said} have only {len(table.rows):,} rows, so hardly any two can be compared."
        raise table.error(f"{cause} The limit is one row for each {SPARSEST:,} pairs.")


def _settled(table: Table, events: Ints, outcomes: Ints, options: Columns) -> Ints:
    """Each event's outcome, on which those of its rows that give one must agree."""
    settled, known = np.full(events.max() + 1, GAP, outcomes.dtype), outcomes != GAP
    settled[events[known][::-1]] = outcomes[known][::-1]
    cause = "is not the outcome that an earlier row gives to the same question. Correct it."
    way = to("tell the questions apart by one more column", question=...)
    for column in table.find_each(options.outcome):
        table.refuse_cell(known & (outcomes != settled[events]), column, cause, way)
    return settled


def _one_of_each(by_row: Events, keys: Ints, times: list[TimeColumn], options: Columns) -> Ints:
    """The index of one row for each of the `keys`: the only one, or the first or last in time."""
    table, stamps = by_row.table, [time for time in times if time.sure]
    places = np.arange(len(keys))[:: -1 if options.newest_first else 1]
    order = np.lexsort((places, *(time.of(table) for time in stamps[::-1]), keys))
    if not (again := np.diff(keys[order]) == 0).any():
        return np.arange(len(keys))
    if options.keep is None:
        raise _answered_twice(by_row, keys, np.sort(order[again.argmax() :][:2]), stamps)
    has_earlier, has_later = np.append(False, again), np.append(again, False)
    for time in stamps:
        time.refuse_unreadable(table.take(np.sort(order[has_earlier | has_later])))
    by = " and ".join(table.title(time.column) for time in stamps) or "its place in the table"
    note = f"Kept the {options.keep} version of each forecast, by {by}"
    table.file.notes.append(f"{note}, and left out {counted(int(again.sum()), 'row')}.")
    return np.sort(order[~has_later if options.keep == "last" else ~has_earlier])


def _answered_twice(by_row: Events, keys: Ints, both: Ints, stamps: list[TimeColumn]) -> Unclear:
    """The error for two rows with the same key. The ways on depend on what tells them apart."""
    table, ways, earlier = by_row.table, [], by_row.place(both[0])
    differing = {i for i in by_row.described_by if len(set(table.cells(i, both))) > 1}
    codes = {i: table.codes(i) for i in differing - {time.column for time in stamps}}
    if len(codes) < len(differing) or not differing:
        ways.append(to("keep the last of a forecast's revisions", keep="last"))
    if few := [i for i in sorted(codes) if 2 * codes[i].max() < len(keys)]:
        # Take the column that parts the most such rows, with the fewest values.
        i = min(few, key=lambda i: (-distinct(paired(keys, codes[i])), codes[i].max()))
        condition = f"{table.name(i)}={table.cells(i, both)[0]}"
        ways.append(to(f"keep the rows with one {table.title(i)}", where=[condition]))
    cause = f"this forecast was given already, in {earlier}. Delete one of the two."
    return table.error(cause, *ways, index=both[1])


def refuse_state_rows(table: Table, data: set[int], options: Columns) -> None:
    """Stop if a forecast has several rows, told apart by a column that lists the outcomes."""
    outcomes = {fold(cell) for i in table.find_each(options.outcome) for cell in table.sample(i)}
    outcomes -= {*MISSING, *map(fold, options.missing)}
    if not outcomes or (outcomes <= {"0", "1"} and not options.states):  # many columns hold 0 and 1
        return
    asking = table.find_each(*options.question, options.forecaster)
    answers = distinct(table.hashes(asking))
    for i in table.others(data | asking) if answers < len(table.rows) else ():
        lists_them = outcomes <= table.tokens(i).tally().keys()
        if lists_them and distinct(table.hashes({*asking, i})) > answers:
            cause = f"each forecast has several rows, and {table.title(i)} lists the outcomes."
            raise table.error(cause, to("read a row for each state", state=table.name(i)))


def refuse_long(by_row: Events) -> None:
    """Stop if a table that was not said to be long has columns like questions and forecasters.

    The rows of a question share their outcome, and differ in their forecaster.
    """
    table, known = by_row.table, by_row.outcomes != GAP
    if distinct(outcomes := by_row.outcomes[known]) < 2:
        return
    codes = {i: table.codes(i) for i in by_row.described_by[:30]}
    codes = {i: own for i, own in codes.items() if 2 <= own.max() + 1 <= len(own) / 1.5}
    for question, asked in sorted(codes.items(), key=lambda item: -item[1].max()):
        if asked.max() < 2 or distinct(paired(asked[known], outcomes)) > distinct(asked[known]):
            continue
        pairs = {i: distinct(paired(asked, own)) for i, own in codes.items() if i != question}
        who = max(pairs, key=pairs.__getitem__, default=None)
        if who is not None and _is_survey(asked, codes[who], pairs[who]):
            raise table.error(
                f"this looks like a long table: rows with the same {table.title(question)} "
                f"have the same outcome, and differ in {table.title(who)}.",
                to("score each", question=[table.name(question)], forecaster=table.name(who)),
            )


def _is_survey(asked: Ints, who: Ints, pairs: int) -> bool:
    """Whether the codes `asked` and `who`, in this many distinct `pairs`, look like a survey.

    With no pair twice, they do if 60% of all pairs occur, or if chance would have repeated five.
    """
    rows, questions = len(asked), asked.max() + 1
    if pairs < rows:  # each may answer several times, as for several horizons
        together = np.count_nonzero(np.diff(asked)) < rows / 2
        return bool(together and questions >= 5 and pairs >= 2 * questions)
    alike = [(counts * (counts - 1)).sum() / 2 for counts in map(np.bincount, (asked, who))]
    clashes_by_chance = alike[0] * alike[1] / (rows * (rows - 1) / 2)
    return bool(rows >= 0.6 * questions * (who.max() + 1) or clashes_by_chance >= 5)
