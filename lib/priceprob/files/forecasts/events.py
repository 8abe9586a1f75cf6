"""What a table of forecasts holds."""

from dataclasses import dataclass, field, replace

import numpy as np

from priceprob.files.tables.table import Table
from priceprob.files.wording import counted
from priceprob.validate import Floats, Ints


@dataclass(frozen=True)
class Events:
    """Events with their forecasts and outcomes. Once they are fully read, the oldest is first."""

    name: str
    notes: list[str]
    names: list[str]
    states: list[str]
    forecasts: Floats = field(repr=False)
    """Shape (events, forecasters, states); NaN where a forecaster gave none."""
    outcomes: Ints = field(repr=False)
    """GAP where there is no outcome yet."""
    row_numbers: Ints = field(repr=False)
    """Each event's first row, as a spreadsheet numbers it."""
    winner_first: bool
    """Whether the first state is, by definition, whatever happened."""
    shown: list[int]
    """The states whose probabilities the user gave, and so wants back."""
    event: str
    """What a lone forecast column gives the probability of, in words."""
    table: Table = field(repr=False)
    event_in_row: Ints = field(repr=False)
    """The event in each of `table.rows`, so that results can be written beside it."""
    described_by: list[int]
    """The columns that may say which event a row is."""
    columns: dict[str, list[int]]
    """The columns of forecasts, under the names that the user gave them."""
    times: Ints | None = None
    """The rank of each event's time, if a column tells it."""
    known: Ints | None = None
    """The rank, among the `times`, of when each outcome became known, if a column tells that."""
    time_column: str = ""
    known_column: str = ""
    left_out: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        events, forecasters, _ = self.forecasts.shape
        return f"{counted(events, 'event')} and {counted(forecasters, 'forecaster')}"

    def take(self, order: Ints) -> Events:
        """The same events in another `order`."""
        moved = {x: getattr(self, x)[order] for x in ("forecasts", "outcomes", "row_numbers")}
        return replace(self, **moved, event_in_row=np.argsort(order)[self.event_in_row])

    def place(self, event: int) -> str:
        return f"row {self.row_numbers[event]}"

    def labels(self, events: Ints) -> dict[str, list[str]]:
        """Cells that tell these `events` apart, under their headings.

        They are those of the first three columns that vary, here or in the latest events, and of
        any other column that parts two events which are still alike.
        """
        numbers = np.append(self.row_numbers[events], self.row_numbers[-20:])
        table = replace(self.table, rows=numbers - 1)
        chosen, parted = dict[str, list[str]](), 0
        for column in self.described_by:
            cells = table.cells(column)
            own = cells[: len(events)]
            apart = len(set(zip(*chosen.values(), own, strict=True)))
            if any(own) and len(set(cells)) > 1 and (len(chosen) < 3 or apart > parted):
                chosen[table.name(column)], parted = own, apart
        return chosen
