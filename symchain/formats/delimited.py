"""CSV and its relatives: from text to a grid of cells, and from a table to text."""

import csv
import io
import re
from functools import partial
from typing import Any

from symchain.errors import ParseError
from symchain.formats import encoding
from symchain.formats.layouts import Line, from_grid
from symchain.formats.table import Table
from symchain.syntax import split_cells

_MOST_STATES_AS_MATRIX = 200
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(?:[eE][-+]?\d+)?\s*%?")


def read(text: str) -> Table:
    lines, notes = encoding.split_notes(re.split(r"\r\n?|\n", text))
    lines = [re.sub(r"^\s*(?:# |sep=.\s*$|```\w*\s*$)", "", line) for line in lines]
    mark, grid = _grid(lines)
    cells = [Line(number, [cell.strip() for cell in row]) for number, row in grid]
    return encoding.with_notes(from_grid(cells, partial(_as_value, mark)), notes)


def _as_value(separator: str, cell: str) -> str:
    """A comma that did not separate cells is a decimal comma."""
    if separator != ";" and _THOUSANDS.fullmatch(cell):
        raise ParseError(f"The comma in {cell} may mark decimals or thousands. Write it with a point, or with neither.")
    return cell.replace(",", ".") if "," in cell and _DECIMAL_COMMA.fullmatch(cell) else cell


def _grid(lines: list[str]) -> tuple[str, list[tuple[int, list[str]]]]:
    """The separator that most lines have outside quotes and brackets, and the rows with their line numbers."""
    sample = [re.sub(r'"[^"]*"|\([^()]*\)', "", line) for line in lines if line.strip()][-200:]
    counts = {mark: sum(mark in line.strip(" ") for line in sample) for mark in "\t;,|"}
    mark = max(counts, key=counts.__getitem__)
    if 2 * counts[mark] < len(sample) or not sample:
        return " ", [(number, _spaced(line)) for number, line in enumerate(lines, 1)]
    if mark == "|":  # a Markdown table
        lines = ["" if re.fullmatch(r"[-|: ]*", line) else line for line in lines]
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    try:
        return mark, [(reader.line_num, _rejoined(row, mark)) for row in reader]
    except csv.Error as error:
        raise ParseError(f"Line {reader.line_num} cannot be read: {error}. Save long entries as JSON.") from None


def _spaced(line: str) -> list[str]:
    try:
        return split_cells(line, commas=False)
    except ParseError:
        return [line]


def _rejoined(row: list[str], mark: str) -> list[str]:
    """Undo a split inside the brackets of a formula, such as Min(1, w), that was typed without quotes."""
    cells: list[str] = []
    for cell in row:
        if cells and "(" in cells[-1] and cells[-1].count("(") > cells[-1].count(")"):
            cells[-1] += mark + cell
        else:
            cells.append(cell)
    return row if (cells and cells[-1].count("(") > cells[-1].count(")")) or "'" in "".join(row) else cells


def write(table: Table, delimiter: str = ",") -> str:
    notes = encoding.notes(table)
    if any(len(symbol.name) > 1 or symbol.name == "e" for symbol in table.parameters):
        notes.append(f"parameters: {' '.join(symbol.name for symbol in table.parameters)}")
    if table.clock == "continuous":
        notes.append("clock: continuous")
    for name, members in table.labels.items():
        notes.append(f"label {encoding.state_to_cell(name)}: {' '.join(map(str, members)) or 'none'}")
    output = io.StringIO()
    output.writelines(f"# {note}\n" for note in notes)
    names, rows = [encoding.state_to_cell(state) for state in table.states.labels], encoding.entry_texts(table)
    quoting: Any = (
        csv.QUOTE_ALL if re.search("[;|]", "".join(names)) else csv.QUOTE_MINIMAL
    )  # or they pass for separators
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n", quoting=quoting)
    if len(names) <= _MOST_STATES_AS_MATRIX:
        writer.writerow(["from\\to", *names])
        writer.writerows([name, *(row.get(j, "0") for j in range(len(names)))] for name, row in zip(names, rows))
    else:
        writer.writerow(["from", "to", "rate" if table.clock == "continuous" else "probability"])
        writer.writerows(
            [names[i], names[j], value] for i, row in enumerate(rows) for j, value in (row or {i: "0"}).items()
        )
    return output.getvalue()
