"""The rows of one sheet of a workbook, as text."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from priceprob.files.advice import to
from priceprob.files.file import MAX_BYTES, File
from priceprob.files.labels import fold
from priceprob.files.tables.table import Table
from priceprob.files.wording import listed, quoted

UNCALCULATED = "#UNCALCULATED!"
"""What a formula reads as, if it has no value yet."""
_PREFIX = re.compile(rb"(?<=[</])\w+:(?=(?:c|f|v|si)\b)")  # the x: of a tag such as <x:c>
_FILLED = re.compile(rb'<c\b[^>]*? r="([A-Z]+)(\d+)"[^>]*(?<!/)>')  # a cell's column and row
_SHARED = re.compile(rb' t="s"[^>]*>\s*<v>(\d+)')  # the number of a cell's shared string
_FORMULA = re.compile(
    rb"<c\b(?P<attributes>[^>]*)(?<!/)>\s*<f[^>]*(?:/>|>[^<]*</f>)\s*"
    rb"(?:<v>(?P<value>[^<]*)</v>|<v ?/>)?\s*</c>"
)
_REFUSED = "#REFUSED!"
_STAND_IN = f'<sheetData><row><c t="str"><v>{_REFUSED}%s</v></c></row></sheetData>'
"""What replaces a sheet too large to load, so that it stops us only if it is asked for."""


def read_sheet(file: File, sheet: str | None, columns: Sequence[str]) -> Iterator[list[str]]:
    """The sheet named `sheet`, or else the only one with data, or the only one with `columns`."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_vetted(file)))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if sheet is not None:
            shown = [name for name in book.sheet_names if fold(name) == fold(sheet)]
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
        sheets = {s.name: s.to_python(False, preserve_errors=True) for s in loaded if s.height}
    except (CalamineError, BadZipFile) as error:
        advice = "Save it as xlsx or, if it is a zip archive, unpack it."
        raise file.error(f"not a workbook that can be read ({error}). {advice}") from None
    if not sheets:
        cause = "the sheet is empty." if shown else f"there is no sheet {quoted(sheet or '')}."
        raise file.error(f"{cause} It has {listed(book.sheet_names)}.")
    faults = {name: str(rows[0][0]).partition(_REFUSED)[2] for name, rows in sheets.items()}
    ways = [to(f"read {quoted(name)}", sheet=name) for name in sheets if not faults[name]][:20]
    if refused := next(filter(faults.get, sheets), None):
        raise file.error(faults[refused], *ways, at=f"sheet {quoted(refused)}")
    wanted = set(map(fold, columns))
    fitting = [n for n in sheets if wanted & {fold(str(c)) for row in sheets[n][:50] for c in row}]
    name, *rivals = fitting or sheets
    if rivals:
        raise file.error("several sheets have data.", *ways)
    if len(book.sheet_names) > 1:
        file.notes.append(f"Read the sheet {quoted(name)}.")
    return (list(map(_shown, row)) for row in sheets[name])


def refuse_uncalculated(table: Table, columns: Iterable[int]) -> None:
    """Stop if one of `columns` has a formula with no value."""
    cause = "this formula was never calculated, as when a script writes a workbook."
    advice = "Open the workbook in a spreadsheet, recalculate it, and save it."
    for column in columns:
        table.refuse(table.matches(column, UNCALCULATED), column, f"{cause} {advice}")


def _shown(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _vetted(file: File) -> bytes:
    """The workbook, less any sheet too large to load, and with uncalculated formulas marked."""
    if not (data := file.data()).startswith(b"PK"):  # the old xls format
        return data
    with ZipFile(io.BytesIO(data)) as book:
        file.check_size(sum(part.file_size for part in book.infolist()))
        parts = {name: book.read(name) for name in book.namelist()}
    if _cells_repeated(parts.get("content.xml", b"")) > 2_000_000:
        raise file.error("its repeated rows and columns are too many. Save it as xlsx or CSV.")
    scripted = b'fullCalcOnLoad="1"' in parts.get("xl/workbook.xml", b"")
    strings = re.split(rb"<si\b", _PREFIX.sub(b"", parts.get("xl/sharedStrings.xml", b"")))[1:]
    lengths = {b"%d" % i: len(string) for i, string in enumerate(strings)}
    vetted = io.BytesIO()
    with ZipFile(vetted, "w") as book:
        for name, part in parts.items():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                part = part if b"<sheetData" in part else _PREFIX.sub(b"", part)
                fault = _too_large(part, lengths)
                part = (_STAND_IN % fault).encode() if fault else _marked(part, scripted)
            book.writestr(name, part)
    return vetted.getvalue()


def _marked(sheet: bytes, scripted: bool) -> bytes:
    """`sheet`, with UNCALCULATED in each formula that has no value.

    If the workbook is `scripted` and every formula's value is 0, none of them has a true one.
    """
    all_zero = scripted and all(f["value"] in (None, b"", b"0") for f in _FORMULA.finditer(sheet))

    def mark(formula: re.Match[bytes]) -> bytes:
        if all_zero or not (formula["value"] or b't="str"' in formula["attributes"]):
            untyped = re.sub(rb' t="\w+"', b"", formula["attributes"])
            return b'<c%b t="str"><v>%b</v></c>' % (untyped, UNCALCULATED.encode())
        return formula[0]

    return _FORMULA.sub(mark, sheet)


def _too_large(sheet: bytes, lengths: dict[bytes, int]) -> str | None:
    """Why a sheet would fill the memory, if it would. It loads as a full rectangle, and each cell
    gets its own copy of a shared string. Those have these `lengths`, by their numbers."""
    if sum(lengths.get(found[1], 0) for found in _SHARED.finditer(sheet)) > MAX_BYTES:
        return f"its cells are over the limit of {MAX_BYTES:,} bytes."
    lowest, cells = {b"A": 1}, 0
    for found in _FILLED.finditer(sheet):
        lowest[found[1]] = int(found[2])
        cells += 1
    right = max(lowest, key=lambda letters: (len(letters), letters))
    width = sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(right)))
    height = max(lowest.values())
    if width * height <= 2_000_000 + 20 * cells:
        return None
    return (
        f"it has only {cells:,} cells, but they reach column {right.decode()} and row {height}. "
        "Delete the stray cells (Ctrl+End finds them), or save the table as CSV."
    )


def _cells_repeated(content: bytes) -> int:
    """How many cells an OpenDocument file would load, less 20 for each value written in it."""
    extra = 0
    for sheet in re.split(rb"<table:table[ >]", content)[1:]:
        row = column = height = width = 0
        for kind, attributes in re.findall(rb"<table:table-(row|cell)\b([^>]*)>", sheet):
            repeats = int([*re.findall(rb'-repeated="(\d{1,18})', attributes), 1][0])
            row, column = (row + repeats, 0) if kind == b"row" else (row, column + repeats)
            if b"value" in attributes:
                height, width, extra = row, max(width, column), extra - 20
        extra += height * width
    return extra
