"""What a grid of cells holds: a matrix, with or without labels, or a list of edges, perhaps under a title."""

import math
import re
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from symchain.algebra.numbers import rational
from symchain.errors import ParseError
from symchain.formats.encoding import state_from_cell
from symchain.formats.table import Table, from_mapping, named_states
from symchain.render.labels import listing

_NUMBER = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+|\s*/\s*\d+)?\s*%?")
_ARITHMETIC = re.compile(r"[\d\w)]\s*[+*^]\s*[\w(]|^\d+\s*[-−/]|^[-−]")
_TOTALS = {"total", "totals", "sum", "all", "row sum", "row total"}
_MOST_TITLE_LINES = 12
_EDGE_COLUMNS = (
    {"from", "source", "src", "state", "current", "origin", "start", "i", "fromstate", "currentstate"},
    {"to", "target", "dst", "dest", "destination", "next", "end", "j", "tostate", "nextstate"},
    {"probability", "prob", "p", "rate", "weight", "value", "count", "transitionprobability"},
)


class Line(NamedTuple):
    number: int
    cells: list[str]


def from_grid(lines: Sequence[Line], value: Callable[[str], str]) -> Table:
    lines = [line for line in lines if any(line.cells)]
    while len(lines) > 1 and _is_footnote(lines[-1], lines[-2]):
        lines = lines[:-1]
    faults: list[ParseError] = []
    for skipped in range(min(len(lines), _MOST_TITLE_LINES + 1)):
        try:
            return _Layout(_without_margins(_trimmed(lines[skipped:])), value).table()
        except _Misfit as fault:
            faults.append(ParseError(str(fault)))
        if not _is_title(lines[skipped]):
            break
    # The fault to report is that of the first reading which does not start with a one-cell title.
    titles = next((place for place, line in enumerate(lines) if sum(map(bool, line.cells)) > 1), 0)
    raise (
        faults[min(titles, len(faults) - 1)]
        if faults
        else ParseError("The file has no cells. It should hold a matrix.")
    )


class _Misfit(Exception):
    """The lines are no matrix, though they may be one once a title is skipped."""


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_value(cell: str) -> bool:
    return _is_number(cell) or _ARITHMETIC.search(cell) is not None


def _is_fractional(cell: str) -> bool:
    return _is_number(cell) and not cell.lstrip("-").isdigit()


def _could_be_name(cell: str) -> bool:
    """Anything may name a state, even 0-5 or A+, but for what is plainly an entry: 0.5, 1/2 or 1 - p."""
    return not _is_fractional(cell) and not re.match(r"1\s*[-−]\s*[^\d\s]", cell)


def _are_names(cells: Sequence[str]) -> bool:
    """Whole numbers are names too, unless they could be a row of a chain."""
    if all(re.fullmatch(r"-?\d{1,18}", cell) for cell in cells):
        return sum(map(int, cells)) != 1 or list(cells) == ["0", "1"]
    return all(map(_could_be_name, cells))


def _is_prose(cell: str) -> bool:
    return re.search(r"[^\W\d_]{2,}[:,.]? +[^\W_]", cell) is not None


def _is_title(line: Line) -> bool:
    cells = [cell for cell in line.cells if cell]
    if len(cells) == 1:
        return _is_prose(cells[0]) or not _is_value(cells[0])
    return not _is_value(cells[0]) and (_is_prose(" ".join(cells[:2])) or not any(map(_is_value, cells)))


def _is_footnote(line: Line, above: Line) -> bool:
    return line.number > above.number + 1 and sum(map(bool, line.cells)) == 1 and _is_prose("".join(line.cells))


def _trimmed(lines: Sequence[Line]) -> list[Line]:
    """Without the columns that are empty throughout, unless the matrix needs them to be square."""
    used = [j for line in lines for j, cell in enumerate(line.cells) if cell]
    first, last = min(used), max(used)
    gaps = set(range(first, last)).difference(used)
    if gaps and (len(set(used)) >= len(lines) or not any(map(_is_value, lines[0].cells))):
        return _trimmed([Line(line.number, [c for j, c in enumerate(line.cells) if j not in gaps]) for line in lines])
    if max(len(line.cells) for line in lines) == len(lines) and last - first + 1 < len(lines):
        return list(lines)  # square as it stands: a state that is never entered has an empty column
    return [Line(line.number, line.cells[first : last + 1]) for line in lines]


def _without_margins(lines: list[Line]) -> list[Line]:
    """A table under a header of words, with its names first and without totals, remarks, units and empty columns."""
    head, body = lines[0].cells, lines[1:]
    named = [name.casefold() for name in head]
    if any(map(_is_value, head)) or any(len(line.cells) != len(head) for line in body) or not body:
        return lines
    columns = list(zip(*(line.cells for line in body)))
    first = max(range(len(head)), key=lambda j: len({cell.casefold() for cell in columns[j] if cell} & set(named)))
    names = {cell.casefold() for cell in columns[first]}

    def matters(name: str, cells: Sequence[str], across: Collection[str]) -> bool:
        if name.casefold() in _TOTALS:
            return name.casefold() in across and not _has_margin_sums(body, head.index(name) if name in head else -1)
        return (bool(name) and name.casefold() in across) or any(map(_is_number, cells))

    kept = [j for j in range(len(head)) if j != first and matters(head[j], columns[j], names)]
    rows = [line for line in body if matters(line.cells[first], [line.cells[j] for j in kept], named)]
    if len(kept) < 2 or {named[j] for j in kept} != {line.cells[first].casefold() for line in rows}:
        return lines
    if not any(_is_number(line.cells[j]) for line in rows for j in kept):
        return lines  # the words may all be parameters
    return [Line(line.number, [line.cells[j] for j in (first, *kept)]) for line in (lines[0], *rows)]


def _has_margin_sums(lines: Sequence[Line], column: int) -> bool:
    """Whether in each line this column is the sum of the other numbers, so that "Total" is no state."""
    for line in lines:
        sizes = [
            float(rational(cell.replace(",", ".").rstrip("% ")) or 0) if _is_number(cell) else 0 for cell in line.cells
        ]
        if line.cells[column] and not math.isclose(sum(sizes), 2 * sizes[column], rel_tol=0.01):
            return False
    return True


class _Layout:
    def __init__(self, lines: list[Line], value: Callable[[str], str]) -> None:
        self.lines, self.value = lines, value
        self.head, self.body = lines[0].cells, lines[1:]
        self.width = max(len(line.cells) for line in lines)

    def table(self) -> Table:
        head, height, width = self.head, len(self.lines), self.width
        if (columns := self._edge_columns()) is not None:
            return self._edges(self.body, columns)
        if height == width > 1 and len(head) == width - 1:  # R leaves out the corner
            head = ["", *head]
        if height == width == len(head) > 1 and self._has_both_labels(head):
            table = self._labelled(head[1:])
            return table.transposed() if re.fullmatch(r"to\W+from", head[0], re.IGNORECASE) else table
        if height == width and not self._has_named_ends():
            return self._matrix(self.lines, None)
        if height == width + 1 and all(head) and len(set(head)) == width and _are_names(head):
            return self._matrix(self.body, head)
        names = [line.cells[0] for line in self.lines]
        if height == width - 1 and len(set(names)) == height and _are_names(names):
            return self._matrix([Line(line.number, line.cells[1:]) for line in self.lines], names)
        if self._has_ends():
            return self._edges(self.lines, (0, 1, 2))
        common = max({len(line.cells) for line in self.lines}, key=[len(line.cells) for line in self.lines].count)
        self._require_width(self.lines, common)
        raise _Misfit(
            f"The table from line {self.lines[0].number} has {height} rows and {width} columns. Give a square matrix, "
            "with or without the states' names along its sides, or the columns from, to and probability."
        )

    def _has_both_labels(self, head: list[str]) -> bool:
        corner, columns, rows = head[0], head[1:], [line.cells[0] for line in self.body]
        inside = [cell for line in self.body for cell in line.cells[1:] if cell]
        if _is_value(corner) or not inside or not all(rows) or not all(columns):
            return False
        if any(_is_fractional(name) for name in columns):
            return bool(corner) and set(rows) == set(columns)
        if corner and any(re.search(rf"(?<!\w){re.escape(corner)}(?!\w)", cell) for cell in inside):
            return False  # a parameter, not a caption
        return set(rows) == set(columns) or (_are_names(columns) and _are_names(rows) and not self._has_named_ends())

    def _labelled(self, columns: list[str]) -> Table:
        rows = [line.cells[0] for line in self.body]
        body = [Line(line.number, line.cells[1:]) for line in self.body]
        for plain in (str, str.casefold, lambda name: re.sub(r"[\W_]+", "", name.casefold())):
            keys = [plain(name) for name in rows]
            if len(set(keys)) == len(keys) and sorted(keys) == sorted(map(plain, columns)):
                places = dict(zip(keys, range(len(keys))))
                return self._matrix(body, rows, [places[plain(name)] for name in columns])
        if _is_numbering(columns) or _is_numbering(rows):
            return self._matrix(body, rows if _is_numbering(columns) else columns)
        named_states(rows, len(rows)), named_states(columns, len(columns))
        only_rows, only_columns = (
            [a for a in one if a not in other] for one, other in ((rows, columns), (columns, rows))
        )
        raise ParseError(
            f"The rows name {listing(only_rows, True)} where the columns name {listing(only_columns, True)}. "
            "Use the same names on both sides."
        )

    def _require_width(self, lines: Sequence[Line], width: int) -> None:
        for line in lines:
            if len(line.cells) != width:
                raise _Misfit(
                    f"Line {line.number} has {len(line.cells)} cells where {width} are expected. "
                    "Give each row an entry for every state, and write decimals with a point."
                )

    def _matrix(self, lines: Sequence[Line], names: list[str] | None, order: Sequence[int] | None = None) -> Table:
        if any(len(line.cells) != len(lines) for line in lines):
            self._require_width(self.lines[len(self.lines) - len(lines) :], self.width)
        places = order or range(len(lines))
        rows = [{j: self.value(cell) for j, cell in zip(places, line.cells) if cell} for line in lines]
        return Table(named_states(names and _states(names), len(rows)), rows)

    def _edge_columns(self) -> tuple[int, ...] | None:
        keys = [re.sub(r"[\W_]+", "", cell.casefold()) for cell in self.head]
        found = [[j for j, key in enumerate(keys) if key in names] for names in _EDGE_COLUMNS]
        if not all(len(places) == 1 for places in found) or set(self.head[1:]) == {line.cells[0] for line in self.body}:
            return None
        return tuple(places[0] for places in found)

    def _has_ends(self) -> bool:
        """Whether each line could be two states and a value."""
        return all(
            len(line.cells) == 3 and all(line.cells) and all(map(_could_be_name, line.cells[:2])) for line in self.lines
        )

    def _has_named_ends(self) -> bool:
        """Whether the lines are edges between states with words for names, even if they are square."""
        if not self._has_ends() or not all(_is_number(line.cells[2]) for line in self.lines):
            return False
        sources, targets = ({line.cells[j] for line in self.lines} for j in (0, 1))
        return len(sources) > 1 and targets <= sources and not any(map(_is_number, sources))

    def _edges(self, lines: Sequence[Line], columns: tuple[int, ...]) -> Table:
        mapping: dict[Hashable, dict[Hashable, str]] = {}
        for line in lines:
            source, target, value = (line.cells[j] if j < len(line.cells) else "" for j in columns)
            if source.casefold() in _TOTALS and not target:
                continue
            if not (source and target and value) or len(line.cells) > max(len(self.head), 3):
                raise ParseError(f"Line {line.number} should give a state, the next state and a value. Correct it.")
            row = mapping.setdefault(state_from_cell(source), {})
            if (state := state_from_cell(target)) in row:
                raise ParseError(f"Line {line.number} repeats the move from {source} to {target}. Keep one.")
            row[state] = self.value(value)
        table = from_mapping(mapping)
        return replace(table, clock="continuous") if "rate" in map(str.casefold, self.head) else table


def _states(names: list[str]) -> list[Hashable]:
    return [state_from_cell(name) for name in names]


def _is_numbering(names: list[str]) -> bool:
    """Whether these are the names that pandas or R give when there are none: 0, 1, ... or V1, V2, ..."""
    bare = [re.sub(r"^[VX]|^\[,?|,?\]$", "", name) for name in names]
    return any(bare == [str(first + place) for place in range(len(names))] for first in (0, 1))
