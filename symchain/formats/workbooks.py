"""Excel workbooks, to and from lines of text cells."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import Any

from symchain import limits
from symchain.errors import LimitError, ParseError
from symchain.formats.cells import Cells, DateCell, Line

_ARITHMETIC = re.compile(r"=[-+*/\d. ()]+")


def read(content: bytes, alike: bool = False) -> Cells:
    """The sheet that the workbook opens on or, if that has under two columns, the first that has more.

    With `alike`, the other sheets that have its header follow it.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check("file_bytes", sum(part.file_size for part in archive.infolist()), "The unpacked workbook")
        narrow: list[Line] = []
        for lines in (sheets := _sheets(content)):
            if table := _below_titles(lines):
                for other in map(_below_titles, sheets) if alike else ():
                    lines += other[1:] if other and other[0].cells == table[0].cells else []
                return Cells(lines, "")
            narrow = narrow or lines
        return Cells(narrow, "")
    except LimitError:
        raise
    except Exception:  # openpyxl lets through whatever a damaged part causes
        raise ParseError("The file is not an Excel workbook, or is damaged. Save it again as .xlsx or CSV.") from None


def _below_titles(lines: list[Line]) -> list[Line]:
    return list(dropwhile(lambda line: sum(map(bool, line.cells)) < 2, lines))


def _sheets(content: bytes) -> Iterator[list[Line]]:
    """Those that are shown and not empty, from the one that the workbook opens on."""
    import openpyxl

    typed = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    shown = [sheet for sheet in typed.worksheets if sheet.sheet_state == "visible"]
    for sheet in sorted(shown, key=lambda sheet: sheet is not typed.active):
        rows = values = _values(sheet)
        if any(_is_formula(cell) for row in rows for cell in row):
            values = _values(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[sheet.title])
        lines = [Line(number, list(map(_text, *pair))) for number, pair in enumerate(zip(rows, values), 1)]
        if lines := [line for line in lines if any(line.cells)]:
            width = max(line.width for line in lines)
            limits.check("transitions", width * len(lines), "The number of cells in the sheet")
            yield [Line(number, (cells + [""] * width)[:width]) for number, cells in lines]


def _values(sheet: Any) -> list[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs record them wrongly
    return list(sheet.values)


def _is_formula(cell: Any) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _text(typed: Any, value: Any) -> str:
    if isinstance(typed, str) and _is_formula(typed):
        if _ARITHMETIC.fullmatch(typed):
            return typed[1:].strip()  # =1/3 is exact, and its stored value is not
        value = typed if value is None or str(value).startswith("#") else value
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DateCell(str(value).removesuffix(" 00:00:00"))
    return "" if value is None else str(value).strip()


def write(rows: Iterable[Sequence[str]]) -> bytes:
    """Every cell is text, so that none becomes a date or a formula, and none is rounded."""
    import openpyxl

    book = openpyxl.Workbook()
    for i, row in enumerate(rows, 1):
        for j, text in enumerate(row, 1):
            cell = book.active.cell(i, j, text)
            cell.data_type, cell.number_format = "s", "@"
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()
