"""A delimited file or a workbook as lines of text cells, whatever they stand for."""

import csv
import io
import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from symchain.errors import ParseError
from symchain.syntax import split_cells

_FIELD_LIMIT = threading.Lock()  # the csv module has one limit for the whole process
_END = "\x1e"
_ENCLOSED = re.compile(r'"[^"]*"|\([^()\n]*\)|\[\d+,\]|\[,\d+\]')
_SPACED_DECIMALS = re.compile(r"\d,\d+%? +[-\d]|\d +-?\d+,\d")
_MONTH = "(?i:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_DATE = re.compile(rf"\d\d?[-. ]+{_MONTH}|{_MONTH}[-. ]\d\d?|\d{{4}}-\d\d-\d\d.*|\d\d?([./])\d\d?\1(?:19|20)\d\d")
_MARKDOWN = re.compile(r"^[-|: ]*$|(?<![^| ])\*\*([^*|\n]+)\*\*(?= *\|)", re.MULTILINE)  # a rule, or a name in bold
_PREAMBLE = re.compile(r"^[ \t]*(?:sep=.|```\w*)[ \t]*$", re.MULTILINE)


class Line(NamedTuple):
    number: int
    """Counted from 1, as an editor or a spreadsheet shows it."""
    cells: list[str]
    """Equal lines may share the list, so it is never changed."""

    @property
    def width(self) -> int:
        """Up to the last cell that is not empty."""
        return max((j + 1 for j, cell in enumerate(self.cells) if cell), default=0)


class Cells(NamedTuple):
    lines: list[Line]
    """Those that are not empty, with each cell stripped."""
    separator: str
    """A space where blanks separate the cells, and empty for a workbook."""


class DateCell(str):
    """A cell that a spreadsheet holds as a date or a time. It may have been typed as a fraction."""


def is_date(cell: str) -> bool:
    """Whether the cell is a date, or what a spreadsheet writes for one."""
    return isinstance(cell, DateCell) or _DATE.fullmatch(cell) is not None


def split_text(text: str, spaces: bool = True) -> Cells:
    """The cells of delimited text. Without a separator, blanks separate them, or else each line is one cell."""
    text = _PREAMBLE.sub("", re.sub(r"\r\n?", "\n", text))
    mark = _separator(text)
    if mark is None:
        rows = _spaced(text) if spaces else _delimited(text, "\t")
    else:
        rows = _delimited(_MARKDOWN.sub(r"\1", text) if mark == "|" else text, mark)
    stripped = lru_cache(1024)(lambda *row: list(map(str.strip, row)))  # a long file of observations repeats its lines
    return Cells([Line(number, cells) for number, row in rows if any(cells := stripped(*row))], mark or " ")


def _separator(text: str) -> str | None:
    """The mark that most lines have outside quotes and brackets."""
    sample = [
        line.strip(" ") for line in _ENCLOSED.sub("x", text).strip("\n").rsplit("\n", 2000)[-2000:] if line.strip()
    ][-200:]
    spaced = [line for line in sample if _SPACED_DECIMALS.search(line) and not re.search(r"[;|\t]|,\D|\D,|,$", line)]
    if 2 * len(spaced) >= len(sample) and not any(re.search(r",\d+,", line) for line in spaced):
        return None  # the commas mark decimals
    counts = {mark: sum(mark in line for line in sample) for mark in "\t;,|"}
    mark = max(counts, key=counts.__getitem__)
    return mark if sample and 2 * counts[mark] >= len(sample) else None


def _delimited(text: str, mark: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=mark, skipinitialspace=True)
    number = 1
    last: tuple[int, list[str]] = (0, [])
    with _FIELD_LIMIT:
        usual = csv.field_size_limit(max(csv.field_size_limit(), len(text) + 3))
        try:
            for row in reader:
                yield last
                last, number = (number, row), reader.line_num + 1
        finally:
            csv.field_size_limit(usual)
    if last[1] != [_END]:
        raise ParseError(f"A quotation mark on line {last[0]} is never closed. Close it, or remove it.")


def _spaced(text: str) -> Iterator[tuple[int, list[str]]]:
    def cells(line: str) -> list[str]:
        try:
            return split_cells(line, commas=False)
        except ParseError:
            return [line]

    return enumerate(map(cells, text.split("\n")), 1)


def rejoined(cells: list[str], separator: str) -> list[str]:
    """Undo a split inside brackets, as of Min(1, w) when it was typed without quotes."""
    if not separator.strip() or not re.search(r"[(\[{]", "".join(cells)):
        return cells
    joined: list[str] = []
    for cell in cells:
        if joined and is_open(joined[-1]) and not joined[-1].startswith("'") and '"' not in joined[-1]:
            joined[-1] += f"{separator} {cell}"
        else:
            joined.append(cell)
    return cells if is_open(joined[-1]) else joined


def is_open(cell: str) -> bool:
    return sum(map(cell.count, "([{")) > sum(map(cell.count, ")]}"))
