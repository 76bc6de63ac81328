"""Excel workbooks, to and from lines of text cells."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from typing import Any

from symchain import limits
from symchain.errors import LimitError, ParseError
from symchain.formats.cells import Cells, DateCell, Line

_ARITHMETIC = re.compile(r"=[-+*/\d. ()]+")


def read(content: bytes) -> Cells:
    """The sheet that the workbook opens on or, if that has under two columns, the first that has more."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check("file_bytes", sum(part.file_size for part in archive.infolist()), "The unpacked workbook")
        return Cells(_lines(content), "")
    except LimitError:
        raise
    except Exception:  # openpyxl lets through whatever a damaged part causes
        raise ParseError("The file is not an Excel workbook, or is damaged. Save it again as .xlsx or CSV.") from None


def _lines(content: bytes) -> list[Line]:
    import openpyxl

    typed = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    narrow: list[Line] = []
    for sheet in sorted(
        typed.worksheets, key=lambda sheet: (sheet.sheet_state != "visible", sheet is not typed.active)
    ):
        rows = values = _values(sheet)
        if any(_is_formula(cell) for row in rows for cell in row):
            values = _values(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[sheet.title])
        lines = [Line(number, list(map(_text, *pair))) for number, pair in enumerate(zip(rows, values), 1)]
        if lines := [line for line in lines if any(line.cells)]:
            width = max(line.width for line in lines)
            limits.check("transitions", width * len(lines), "The number of cells in the sheet")
            lines = [Line(number, (cells + [""] * width)[:width]) for number, cells in lines]
            if any(sum(map(bool, line.cells)) > 1 for line in lines):
                return lines
            narrow = narrow or lines
    return narrow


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
