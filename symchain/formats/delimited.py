"""A table to and from the cells of a CSV file, a workbook, or what a program prints in columns."""

import csv
import io
import re
from functools import partial
from itertools import chain
from typing import Any

from symchain.errors import ParseError
from symchain.formats import encoding, workbooks
from symchain.formats.cells import Cells, Line, is_date, rejoined, split_text
from symchain.formats.layouts import from_lines
from symchain.formats.table import Table

_MOST_STATES_AS_MATRIX = 200
_PLAIN = re.compile(r"[0-9]*(?:[./][0-9]+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,. '\u00a0\u202f])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")  # 1,200.5 or 1.200,5
_DECIMAL_COMMA = re.compile(r"(?<![\w.,])(\d*),(?=\d+(?![.,\d]))")
# MATLAB prints a name, perhaps a common factor, and a wide matrix in bands.
_NAME = re.compile(r"^\s*\w+ =[ \t]*$", re.MULTILINE)
_CONSOLE = re.compile(r"^(?:(?:>{1,3}|julia>) ?[A-Za-z][\w.$()]*|\d+×\d+ [A-Za-z].*:)[ \t]*$", re.MULTILINE)
_ARROW = re.compile(r"^[ \t]*(\w+)[ \t]*(?:-+>|→)[ \t]*(\w+)(?:[ \t]*[:=,][ \t]*|[ \t]+)(\S.*)$", re.MULTILINE)
_TITLE = re.compile(r"^(?:table|homework|exercise|problem) \d|\b(?:matrix|chain|probabilities)$", re.IGNORECASE)
_FACTOR = re.compile(r"^[ \t]*(1\.0+e[-+]\d+) \*[ \t]*$", re.MULTILINE)
_BAND = re.compile(r"^\s*Columns? \d+(?: through \d+| and \d+)?:?\s*$", re.MULTILINE)
# NumPy writes its header as the last comment above the rows.
_HEADER = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)*)[ \t]*# (?=[^:\n]*\n[ \t]*[^#\s])")
_COMMENT = re.compile(r"^[ \t]*#(?: .*)?$", re.MULTILINE)


def read(text: str) -> Table:
    lines, notes = encoding.split_notes(re.split(r"\r\n?|\n", text))
    text = "\n".join(lines)
    if "Column" in text and _BAND.search(text):
        raise ParseError("The matrix is printed in bands of columns. Save it whole, as with MATLAB's writematrix.")
    text = _HEADER.sub(r"\1", text)
    factor = _FACTOR.search(text) if "*" in text else None
    for cue, pattern in (("*", _FACTOR), ("=", _NAME), ("#", _COMMENT), (">", _CONSOLE), ("×", _CONSOLE)):
        text = pattern.sub(lambda found: "\n" * found[0].count("\n"), text) if cue in text else text
    if all(_ARROW.fullmatch(line) for line in text.split("\n") if line.strip()):  # a -> b: 1/2
        text = _ARROW.sub(r"\1\t\2\t\3", text)
    return encoding.with_notes(from_cells(split_text(text), factor[1] if factor else ""), notes)


def read_workbook(content: bytes) -> Table:
    lines = workbooks.read(content).lines
    rest, notes = encoding.split_notes(" ".join(line.cells).strip() for line in lines)
    return encoding.with_notes(from_cells(Cells([line for line, text in zip(lines, rest) if text], "")), notes)


def from_cells(cells: Cells, factor: str = "") -> Table:
    lines = cells.lines
    if re.search(r"[(\[{]", "".join(chain.from_iterable(line.cells for line in lines))):
        lines = [Line(line.number, rejoined(line.cells, cells.separator)) for line in lines]
    if cells.separator == " " and len(lines) > 2 and _TITLE.search(" ".join(lines[0].cells)):
        if {line.cells[0] for line in lines[1:] if not line.cells[0].isdigit()}.isdisjoint(lines[0].cells):
            lines = lines[1:]  # its words might be as many as the states
    return from_lines(lines, partial(_entry, cells.separator, factor))


def _entry(separator: str, factor: str, line: Line, cell: str) -> str:
    """A dash is an empty cell. A comma that did not separate cells, or a function's arguments, marks decimals."""
    if not _PLAIN.fullmatch(cell):
        if is_date(cell):
            raise ParseError(
                f"Line {line.number} has the date {cell}. A spreadsheet turns a fraction such as 1/2 into a date: "
                "type =1/2, or format the cells as text and type it again."
            )
        if separator != ";" and _THOUSANDS.fullmatch(cell):
            raise ParseError(
                f"The comma in {cell}, on line {line.number}, may mark decimals or thousands. Use a point, or neither."
            )
        if grouped := _GROUPED.fullmatch(cell):
            cell = cell.replace(grouped[1], "")
        cell = "" if cell in ("-", "–", "—") else cell.removeprefix("=")
        cell = cell if re.search(r"\w\(", cell) else _DECIMAL_COMMA.sub(r"\1.", cell)
    return f"{factor}*({cell})" if factor and cell else cell


def _rows(table: Table) -> list[list[str]]:
    names, rows = [encoding.state_to_cell(state) for state in table.states.labels], encoding.entry_texts(table)
    if len(names) <= _MOST_STATES_AS_MATRIX:
        body = [[name, *(row.get(j, "0") for j in range(len(names)))] for name, row in zip(names, rows)]
        return [["from\\to", *names], *body]
    moves = [[names[i], names[j], value] for i, row in enumerate(rows) for j, value in (row or {i: "0"}).items()]
    return [["from", "to", "rate" if table.clock == "continuous" else "probability"], *moves]


def write(table: Table, delimiter: str = ",") -> str:
    output, rows = io.StringIO(), _rows(table)
    output.writelines(f"# {note}\n" for note in encoding.all_notes(table))
    mistakable = any(re.search("[;|]", row[0]) for row in rows)  # for separators
    quoting: Any = csv.QUOTE_ALL if mistakable else csv.QUOTE_MINIMAL
    csv.writer(output, delimiter=delimiter, lineterminator="\n", quoting=quoting).writerows(rows)
    return output.getvalue()


def write_workbook(table: Table) -> bytes:
    return workbooks.write([*([f"# {note}"] for note in encoding.all_notes(table)), *_rows(table)])
