"""A chapter's parameters: their defaults, their ranges, and the values that a rerun gives them.

Each is a line of the cell tagged `parameters`. Its comment may begin with its range:

    T = 100_000  # [30_000, 300_000] the length of each path
"""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from priceprob.errors import InputError, did_you_mean
from priceprob.publish import BuildError
from priceprob.publish.laboratory import literal
from priceprob.publish.source import Document, where

NUMBER = r"-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?"
RANGE = re.compile(rf"# *(\[{NUMBER}, *{NUMBER}\])")
SEEDS = (0, 2**64 - 1)
"""The range of `seed`, which is the same in every chapter."""


@dataclass(frozen=True)
class Parameter:
    """`ends` are the least and the greatest value allowed. If both are whole, so is each value."""

    default: Any
    ends: tuple[float, float] | None
    code: str  # `name = literal`, as the page has it

    def read(self, text: str, what: str) -> Any:
        """The value that the user means by `text`. `what` names the parameter in a refusal.

        With no range, that is any literal or else the text itself, for the page to judge.
        """
        value: Any = text if isinstance(self.default, str) else literal(text)
        if isinstance(self.default, bool):
            value = literal(text.capitalize())
        if self.ends is None:
            return value
        low, high = self.ends
        whole = all(isinstance(number, int) for number in (low, high, self.default))
        if type(value) not in (int, float) or not low <= value <= high or (whole and value % 1):
            kind = "a whole number" if whole else "a number"
            raise InputError(f"{what} takes {kind} from {low:,} to {high:,}, not {text}.")
        return int(value) if whole else value


def declared(page: Document) -> dict[str, Parameter]:
    """The parameters of a page, by name."""
    found: dict[str, Parameter] = {}
    for cell in page.cells("parameters"):
        try:
            found |= dict(_parameter(cell.source, line) for line in ast.parse(cell.source).body)
        except SyntaxError, ValueError:
            rule = "each line of the parameters cell must be `name = literal`, within its range"
            raise BuildError(f"{where(page.name, cell.metadata)}: {rule}") from None
    return found


def assign(given: Sequence[Sequence[str]], pages: Sequence[Document]) -> dict[str, dict[str, Any]]:
    """For each page, the parameters that the pairs of a name and a text move from the defaults."""
    taken = {page.name: declared(page) for page in pages}
    changed: dict[str, dict[str, Any]] = {name: {} for name in taken}
    for name, text in {pair[0]: pair[1] for pair in given}.items():
        takers = [page for page in taken if name in taken[page]]
        if not takers:
            known = sorted({key for parameters in taken.values() for key in parameters})
            hint = did_you_mean(name, known) or f" There is: {', '.join(known) or 'none'}."
            scope = f"chapter {pages[0].name}" if len(pages) == 1 else "these chapters"
            raise InputError(f"no parameter {name!r} in {scope}.{hint}")
        for page in takers:
            value = taken[page][name].read(text, f"{name} in chapter {page}")
            if value != taken[page][name].default:
                changed[page][name] = value
    return changed


def with_values(page: Document, code: str, values: Mapping[str, Any]) -> str:
    """The `code` of the page's parameters cell, with `values` in the place of the defaults."""
    for name, value in values.items():
        new = f"{value:_}" if type(value) is int else ast.unparse(ast.Constant(value))
        if old := re.search("^" + re.escape(declared(page)[name].code), code, re.M):
            code = f"{code[: old.start()]}{name} = {new}{code[old.end() :]}"
    return code


def _parameter(code: str, statement: ast.stmt) -> tuple[str, Parameter]:
    """The name and the parameter that one `statement` of `code` declares, or `ValueError`."""
    match statement:
        case ast.Assign([ast.Name(name)], value, col_offset=0, end_lineno=int(last)):
            default, stated = ast.literal_eval(value), RANGE.search(code.split("\n")[last - 1])
        case _:
            raise ValueError
    ends = SEEDS if name == "seed" else None
    if stated and type(default) in (int, float):
        low, high = ends = tuple(ast.literal_eval(stated[1]))
        if not low <= default <= high:
            raise ValueError
    return name, Parameter(default, ends, str(ast.get_source_segment(code, statement)))
