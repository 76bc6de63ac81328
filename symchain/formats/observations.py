"""A file of observations: one column of a table, or one line."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from decimal import Decimal
from itertools import islice, takewhile, zip_longest
from typing import NamedTuple

from symchain.errors import ParseError
from symchain.formats.cells import Cells, Line, split_text
from symchain.formats.looks import LEAST_LETTERS_IN_A_WORD, tidy_name
from symchain.formats.timelines import is_subject, sequences
from symchain.render.labels import listing, quoted

_GAPS = ("", "NA", "N/A", "n/a", "NaN", "nan", "?", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!")
_NUMBER = re.compile(r"[-+]?(?:\d*[.,]?\d+|\d+\.)(?:[eE][-+]\d\d)?")
_USUAL_HEADING = re.compile(
    r"(?:state|status|observation|obs|value|outcome|symbol|sequence|categor(?:y|ie)|weather|result|data)s?:?", re.I
)
_MOST_LINES_ABOVE = 10


class Layout(NamedTuple):
    """What the file alone may not tell. None leaves it to be worked out."""

    column: str | None = None
    """A heading, or a number from 1."""
    header: bool | None = None
    rows: bool = False
    """Each line is a sequence of its own."""
    letters: bool = False
    """Each character is an observation."""
    ignore_case: bool | None = None


def _filled(line: Line) -> list[str]:
    return [cell for cell in line.cells if cell]


def _body(lines: Sequence[Line]) -> Sequence[Line]:
    """Without titles and notes: lines that are unlike one long line, or fill one cell where the rows fill several."""
    wide = [place for place, line in enumerate(lines) if len(line.cells) > 1 and len(_filled(line)) > 1]
    if len(lines) <= _MOST_LINES_ABOVE:
        *others, longest = sorted(lines, key=lambda line: len(_filled(line)))
        rest = [cell for line in others for cell in _filled(line)]
        if len(_filled(longest)) > len(rest) + 1 and set(rest).isdisjoint(longest.cells):
            return [longest]
    if 2 * len(wide) <= len(lines):
        return lines
    return lines[wide[0] : wide[-1] + 1]


def _spaced(lines: Sequence[Line]) -> Sequence[Line]:
    """Blanks separate values, unless the lines repeat as they are: "light rain" is then one."""
    texts = [line.cells[0] for line in lines]
    if 2 * len(set(texts)) <= len(texts) or 2 * sum(" " in text for text in texts) < len(texts):
        return lines
    return [Line(line.number, line.cells[0].split()) for line in lines]


def _long_line(lines: Sequence[Line]) -> Sequence[Line]:
    """The one line of observations, if titles outnumber it and so hide its separator."""
    if len(lines) > _MOST_LINES_ABOVE:
        return []
    longest = max(lines, key=lambda line: len(line.cells[0]))
    if not re.search(r"([,;]).*\1.*\1", longest.cells[0]):
        return []
    parted = Line(longest.number, [cell for line in split_text(longest.cells[0], False).lines for cell in line.cells])
    return [parted] if _body([parted if line is longest else line for line in lines]) == [parted] else []


def _column(columns: dict[int, list[str]], wanted: str | None) -> tuple[int, list[str], bool | None]:
    """Its place, its cells, and whether the first is known to be a heading."""
    tops = listing((cells[0] for cells in columns.values()), True)
    if wanted is not None:
        for j, cells in columns.items():
            for place, cell in enumerate(cells[:_MOST_LINES_ABOVE]):
                if cell.casefold() == wanted.strip().casefold() and cells.count(cell) == 1 and not wanted.isdecimal():
                    return j, cells[place:], True
        if not wanted.isdecimal() or int(wanted) - 1 not in columns:
            raise ParseError(
                f"There is no column {wanted!r:.40}. They begin with {tops}: name one, or give its number."
            )
        chosen = [int(wanted) - 1]
    else:  # dates and row numbers never repeat, and the name of a site never changes
        chosen = [j for j, cells in columns.items() if 1 < len(set(cells[1:])) < len(cells) - 1] or list(columns)
        chosen = [j for j in chosen if not is_subject(columns[j][0])] or chosen
    if blank := [cells[0] for cells in columns.values() if len(cells) > 2 and not any(cells[1:])]:
        if len(chosen) > 1 and len(blank) == len(columns) - 1:
            raise ParseError(f"The column {quoted(blank[0])} is empty. Fill it, or choose another with --column.")
    if len(chosen) > 1:
        raise ParseError(
            f"The file has {len(columns)} columns, which begin with {tops}. Choose one with --column, or pass --rows "
            "if each line is a sequence."
        )
    numeric = [cells for cells in columns.values() if len(cells) > 2 and all(x[:1].isdigit() for x in cells[1:20])]
    known = len(columns) > 1 and bool(numeric)
    return chosen[0], columns[chosen[0]], any(not cells[0][:1].isdigit() for cells in numeric) if known else None


def _below_heading(cells: list[str], header: bool | None) -> list[str]:
    """A heading occurs only once; but so may the state in which the data starts."""
    if header is False:
        return cells
    counts = Counter(map(str.casefold, cells))
    lone = list(
        takewhile(lambda cell: counts[cell.casefold()] == 1, islice(cells, min(_MOST_LINES_ABOVE, len(cells) - 1)))
    )
    rest = set(cells[len(lone) :]).difference(_GAPS)
    shapes = [shape for shape in (_NUMBER, re.compile(".")) if all(map(shape.fullmatch, rest))]
    headings = [
        place
        for place, cell in enumerate(lone, 1)
        if _USUAL_HEADING.fullmatch(cell) or (shapes and not any(shape.fullmatch(cell) for shape in shapes))
    ]
    if headings or header:
        return cells[max(headings, default=1) :]
    if lone and not shapes and len(counts) < len(cells):
        raise ParseError(
            f"The first value, {quoted(lone[0])}, occurs only once, so it may be a heading or a state. "
            "Pass --header or --no-header, or name the heading with --column."
        )
    return cells


def _whole_number(text: str) -> int | None:
    """Codes such as 01 stay text."""
    if not _NUMBER.fullmatch(text) or re.match(r"[-+]?0\d", text) or re.search(r",\d{3}$", text) or len(text) > 18:
        return None
    number = Decimal(text.replace(",", "."))
    return int(number) if number == number.to_integral_value() else None


def _states(texts: Counter[str], ignore_case: bool | None) -> dict[str, Hashable]:
    """What each text stands for. Of the spellings of a word, the commonest is kept."""
    states: dict[str, Hashable] = dict.fromkeys(_GAPS)
    usual: dict[str, str] = {}
    for text in (text for text, _ in texts.most_common() if text not in _GAPS):
        plain = tidy_name(text)
        spelling = usual.setdefault(plain if ignore_case is False else plain.casefold(), text)
        if (whole := _whole_number(text)) is None and ignore_case is None and len(plain) < LEAST_LETTERS_IN_A_WORD:
            if spelling != text and spelling.casefold() == text.casefold():
                raise ParseError(
                    f"{quoted(spelling)} and {quoted(text)} may be one state. Pass --ignore-case or --match-case."
                )
        states[text] = spelling if whole is None else whole
    return states


def read_sequences(cells: Cells, layout: Layout) -> list[list[Hashable]]:
    """Whole numbers become ints, and a missing value None."""
    lines: Sequence[Line] = cells.lines
    if not lines:
        raise ParseError("The file is empty. It should hold a column or a line of observations.")
    if cells.separator == " " and not layout.letters:
        lines = (not layout.rows and _long_line(lines)) or _spaced(lines)
    lines = lines if layout.rows else _body(lines)
    if layout.rows or layout.letters:
        found = [_filled(line) for line in lines[bool(layout.header) :]]
        if layout.letters:
            found = [list("".join("".join(row).split())) for row in found]
            found = found if layout.rows else [[letter for row in found for letter in row]]
    elif len(lines) == 1 and len(_filled(lines[0])) == 1:
        found = [[] if _USUAL_HEADING.fullmatch(word := _filled(lines[0])[0]) else list(word)]
    elif len(lines) == 1:
        filled = [place for place, cell in enumerate(lines[0].cells) if cell]
        found = [_below_heading(lines[0].cells[filled[0] : filled[-1] + 1], layout.header)]
    else:
        columns = dict(enumerate(map(list, zip_longest(*(line.cells for line in lines), fillvalue=""))))
        columns = {j: column for j, column in columns.items() if any(column)}
        place, column, headed = _column(columns, layout.column)
        header = headed if layout.header is None else layout.header
        column = column[1:] if headed and layout.header is None else _below_heading(column, header)
        found = sequences(column, [other for j, other in columns.items() if j != place])
    texts = Counter(text for sequence in found for text in sequence)
    states = _states(texts, layout.ignore_case)
    if 1 < len(set(map(states.get, texts))) == texts.total():
        raise ParseError(
            f"No value occurs twice among {listing(texts, True)}, so these are hardly states. Choose another "
            "--column, or pass --letters if each character is an observation."
        )
    return [list(map(states.__getitem__, sequence)) for sequence in found]
