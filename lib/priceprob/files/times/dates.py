"""Dates and times of day, in any common spelling, as seconds from 1970."""

import math
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import repeat

import numpy as np
import regex
from dateutil.parser import parser, parserinfo

from priceprob.files.labels import is_number, number
from priceprob.validate import Floats

DAY = 86_400
UNITS = "time|t|ts|at|when|year|season|quarter|month|week|day|hour|period|step|resolved"
"""Words in a heading whose numbers may be times, but may also be measurements or cyclic."""
ORDERS = ("dmy", "mdy", "ymd")
"""The ways to read 01/02/03."""
PACKED = re.compile(r"(1[5-9]|20)\d\d((0[1-9]|1[0-2])([0-3]\d(\d{4}|\d{6})?)?)?")
"""A year, perhaps with its month, day and time, as one number."""

_TIME_OF_DAY = re.compile(
    r"[T:]?(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([AaPp]\.?[Mm]\.?)?"
    r"\s*([A-Z]{1,4}\b)?\s*(?:([-+])(\d\d):?(\d\d)?(?!\d))?"
)
_ZONES = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
_ZONES |= {"BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "AEST": 10, "AEDT": 11}
"""Hours ahead of UTC. Any other name counts as UTC."""
THREE_NUMBERS = re.compile(r"(?:[^\W\d]+\W+)?(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)")
_YEAR_AND_PART = regex.compile(
    r"(?i)(?P<year>\d{4})\W?(?P<unit>[QWMHS])(?P<part>\d\d?)"
    r"|(?P<unit>[QWH])(?:eek )?(?P<part>\d\d?)\W+(?P<year>\d{4})"
    r"|(?P<year>(?:19|20)\d\d)[-/–](?!0[1-9]$|1[0-2]$)(?P<part>\d{2,4})"
)
"""2020Q1, Q1 2020, the day 2020-123 or the season 2019/20; but not the month 2020-12."""
_COUNTED = re.compile(rf"(?i)(?:{UNITS}|wave|round)[ _](\d+)")
_MONTH_AND_NUMBER = re.compile(r"([^\W\d]+)\W{0,2}(\d\d)")
_ZEROS = str.maketrans("123456789", "000000000")


class _Months(parserinfo):
    """The months in English, German, French, Spanish, Italian, Portuguese and Dutch."""

    JUMP = [*parserinfo.JUMP, "de"]  # noqa: RUF012
    MONTHS = [  # noqa: RUF012
        tuple(names.split())
        for names in (
            "jan january januar janvier janv enero ene gennaio gen janeiro januari",
            "feb february februar février févr febrero febbraio fevereiro fev februari",
            "mar march märz mär mrz mars marzo março maart mrt",
            "apr april avril avr abril abr aprile",
            "may mai mayo maggio mag maio mei",
            "jun june juni juin junio giugno giu junho",
            "jul july juli juillet juil julio luglio lug julho",
            "aug august août agosto ago augustus",
            "sep sept september septembre septiembre settembre set setembro",
            "oct october oktober okt octobre octubre ottobre ott outubro out",
            "nov november novembre noviembre novembro",
            "dec december dezember dez décembre déc diciembre dic dicembre dezembro",
        )
    ]


_MONTHS = _Months()


def of_column(blocks: Iterable[list[str]], order: str) -> Floats:
    """The `moments` of all the cells. NumPy reads a block of ISO dates of one length faster."""

    def of_block(cells: list[str]) -> Floats:
        with suppress(ValueError):
            if cells[0][4:5] == "-" and len(set(map(len, cells))) == 1 and has_day(cells[0]):
                return np.array(cells, "datetime64[us]").astype(float) / 1e6
        return np.array(moments(cells, order))

    with warnings.catch_warnings(action="ignore"):  # that time zones become UTC
        return np.concatenate(list(map(of_block, blocks)))


def moments(cells: list[str], order: str = "dmy") -> list[float]:
    """The seconds from 1970 to each date, time of day or both; NaN for a cell that is neither.

    A log has few days, times of day and shapes (its cells with 0 for each digit), so each of those
    is worked out once.

    >>> moments(["2 Jan 1970, 1:00 am", "01/02/70", "0:05", "1-5"], "mdy")
    [90000.0, 86400.0, 300.0, nan]
    """
    cells = list(map(str.strip, cells))
    shapes = "\0".join(cells).translate(_ZEROS).split("\0")
    spans = {shape: at.span() for shape in set(shapes) if (at := _TIME_OF_DAY.search(shape))}
    return [
        _day(cell[:start] + cell[end:], order) + _seconds(cell[start:end]) if cell else math.nan
        for cell, (start, end) in zip(cells, map(spans.get, shapes, repeat((0, 0))), strict=False)
    ]


def is_date(cell: str) -> bool:
    """Whether `cell` has a date. "18:30" and "week 3" have none."""
    return re.search(r"\d", _COUNTED.sub("", _TIME_OF_DAY.sub("", cell))) is not None


def has_day(cell: str) -> bool:
    """Whether a date has a day, a month and a year."""
    parts = re.findall(r"\d+|[^\W\d]{3,}", _TIME_OF_DAY.sub(" ", cell))
    return len(parts) > 2 and not _YEAR_AND_PART.fullmatch(cell)


def unpacked(numbers: Floats) -> Floats:
    """The seconds to each date that is written as one number.

    >>> unpacked(np.array([197002, 19700102, 197001020100]))
    array([2678400.,   86400.,   90000.])
    """
    valid = (numbers > 1e5) & (numbers < 1e14)
    rest = np.where(valid, numbers, 197001)
    rest = (rest * 100 ** (6 - np.log10(rest) // 2)).astype(np.int64)  # padded to 14 digits
    year, month, day, hour, minute, second = np.unravel_index(rest, (10_000, *[100] * 5))
    start = (12 * (year - 1970) + month - 1).astype("datetime64[M]").astype("datetime64[s]")
    seconds = start.astype(float) + DAY * (day.clip(1) - 1) + 3600 * hour + 60 * minute + second
    return np.where(valid, seconds, np.nan)


@lru_cache(1 << 17)
def _seconds(time: str) -> float:
    """The seconds from midnight UTC to a time of day."""
    if not (found := _TIME_OF_DAY.match(time)):
        return 0.0
    hour, minute, second, half, zone, sign, hours_ahead, minutes_ahead = found.groups("")
    hours = int(hour) % 12 + (12 if half[0] in "Pp" else 0) if half else int(hour)
    ahead = 60 * _ZONES.get(zone, 0)
    if sign:
        ahead = int(sign + "1") * (60 * int(hours_ahead) + int(minutes_ahead or 0))
    return 3600 * hours + 60 * (int(minute) - ahead) + number(second or "0")


@lru_cache(1 << 16)
def _day(text: str, order: str) -> float:
    """The seconds to the start of a day. dateutil reads all but the forms that it would misread."""
    if not text:  # the cell is a time of day alone
        return 0.0
    text = re.sub("[年月년월]", "-", text).strip(" ,-.[]日일")
    if found := _COUNTED.fullmatch(text):
        return int(found[1]) * DAY
    with suppress(ValueError, OverflowError):
        if found := THREE_NUMBERS.fullmatch(text):
            part = dict(zip(order, map(int, found.groups()), strict=True))
            return _midnight(part["y"], part["m"], part["d"])
        if (found := _MONTH_AND_NUMBER.fullmatch(text)) and order != "mdy":
            return _midnight(int(found[2]), _MONTHS.month(found[1]) or 0, 1)
        if counted := _YEAR_AND_PART.fullmatch(text):
            return _start_of(int(counted["year"]), (counted["unit"] or "").upper(), counted["part"])
        if _names_a_date(text):
            day = parser(_MONTHS).parse(text, datetime(2000, 1, 1), ignoretz=True)
            return day.replace(tzinfo=UTC).timestamp()
    return math.nan


def _midnight(year: int, month: int, day: int) -> float:
    """The seconds to the start of a date. A year of two digits is at most ten years ahead."""
    latest = date.today().year + 10
    year = year if year > 99 else latest - (latest - year) % 100
    return datetime(year, month, day, tzinfo=UTC).timestamp()


def _start_of(year: int, unit: str, part: str) -> float:
    """The seconds to a part of a year. With no `unit`, the part is a day or a season's end."""
    if unit == "W":  # the first week is that of 4 January
        return _midnight(year, 1, 4) + DAY * (7 * (int(part) - 1) - date(year, 1, 4).weekday())
    months = {"": 0, "M": 1, "Q": 3, "H": 6, "S": 6}[unit] * (int(part) - 1)
    return _midnight(year, months + 1, 1) + DAY * (int(part) - 1 if len(part) == 3 else 0)


def _names_a_date(text: str) -> bool:
    """Whether `text` has a month's name or a year. The parser would take "sun" or "2-1" too."""
    if len(text) > 40 or is_number(text):
        return False
    has_month = any(_MONTHS.month(word) for word in re.findall(r"[^\W\d]+", text))
    return has_month or re.search(r"\b(1[5-9]|2[01])\d\d(\b|\d{4}T)", text) is not None
