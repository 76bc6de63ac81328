"""What lines of cells hold: a matrix, with or without its states' names, or a list of moves."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from symchain.errors import ParseError, SymchainError
from symchain.formats import edgelists, margins
from symchain.formats.cells import Line
from symchain.formats.edgelists import Entry
from symchain.formats.encoding import state_from_cell
from symchain.formats.looks import are_names, is_fractional, is_number, is_numbering, is_value, letters_of, size_of
from symchain.formats.table import Table, named_states
from symchain.render.labels import listing

_MOST_TITLE_LINES, _MOST_LINES_REREAD = 12, 60
_ROUNDING = 0.02


class _Misfit(ParseError):
    """The lines are no matrix, though they may be one once a title is skipped."""


def from_lines(lines: Sequence[Line], entry: Entry) -> Table:
    """`entry` gives the text of a value from that of its cell."""
    if not lines:
        raise ParseError("The file has no cells. It should hold a matrix.")
    lines, faults = margins.without_captions(margins.without_footnotes(lines)), []
    for skipped, line in enumerate(lines[: _MOST_TITLE_LINES + 1]):
        if len(lines) > skipped + 2 and margins.is_plainly_title(line):
            continue
        try:
            return _likeliest(lines[skipped:], entry)
        except _Misfit as fault:
            faults.append(fault)
        if not margins.is_title(line):
            break
    raise ParseError(str(faults[0]) if faults else "The file starts with many lines of words. It should hold a matrix.")


def _likeliest(lines: Sequence[Line], entry: Entry) -> Table:
    """The usual reading, unless its rows are not those of a chain and another reading's are.

    A separator at the end of each line, or three moves, can make lines square by chance.
    """
    usual: Table | _Misfit
    try:
        inner = margins.without_margins(margins.trimmed(lines))
        if (moves := edgelists.under_header(inner, entry)) is not None:
            return moves
        usual = _table(inner, entry)
    except _Misfit as fault:
        usual = fault
    if len(lines) <= _MOST_LINES_REREAD and (isinstance(usual, _Misfit) or not _has_laws(usual)):
        for read in _other_readings(lines):
            with suppress(SymchainError):
                if (table := read(entry)) is not None and _has_laws(table) and not _could_be_counts(lines):
                    return table
    if isinstance(usual, _Misfit):
        raise usual
    return usual


def _other_readings(lines: Sequence[Line]) -> Iterator[Callable[[Entry], Table | None]]:
    used = max(line.width for line in lines)
    for width in range(used, min(len(line.cells) for line in lines) + 1):
        cut = [Line(line.number, line.cells[:width]) for line in lines]
        if abs(width - len(lines)) <= 1:
            yield partial(_square, cut)
        if width == 3:
            yield partial(edgelists.without_header, cut)


def _has_laws(table: Table) -> bool:
    """Whether each row of numbers sums to 1, or to 0 with a sign, and no row of formulas is just names."""
    for row in table.rows:
        if all(map(is_number, cells := row.values())):
            total = sum(map(size_of, cells))
            if abs(total - 1) > _ROUNDING and (abs(total) > _ROUNDING or not any(x[0] in "-−" for x in cells)):
                return False
        elif not any(re.search(r"[-−/]\s*[^\d\s]", cell) for cell in cells):
            return False
    return True


def _could_be_counts(lines: Sequence[Line]) -> bool:
    return all(cell.isdecimal() for line in lines for cell in line.cells if cell)


def _table(lines: list[Line], entry: Entry) -> Table:
    if not edgelists.has_named_ends(lines) and (table := _square(lines, entry)) is not None:
        return table
    if (table := edgelists.without_header(lines, entry)) is not None:
        return table
    widths = Counter(len(line.cells) for line in lines)
    _require_width(lines, widths.most_common(1)[0][0])
    raise _Misfit(
        f"The table from line {lines[0].number} has {len(lines)} rows and {max(widths)} columns. Give a square matrix, "
        "with or without the states' names along its sides, or the columns from, to and probability."
    )


def _square(lines: list[Line], entry: Entry) -> Table | None:
    """A matrix with names on both sides, on neither, along the top, or down the side."""
    height, width = len(lines), max(len(line.cells) for line in lines)
    head, names = lines[0].cells, [line.cells[0] for line in lines]
    if height == width > 1 and len(head) == width - 1:  # R leaves out the corner
        head = ["", *head]
    if height == width == len(head) > 1 and _has_both_labels(head, lines[1:]):
        _require_width(lines[1:], width)
        table = _labelled(head[1:], lines[1:], entry)
        words = re.split(r"\s*[^\w\s]+\s*", head[0]) if head[0] else []
        words = words or [name.split()[0] for name in (names[1], head[1]) if " " in name]  # to a, and from a
        return table.transposed() if len(words) == 2 and edgelists.is_backwards(*words) else table
    if height == width:
        _require_width(lines, width)
        return _matrix(lines, None, entry)
    if height == width + 1 and all(head) and len(set(head)) == width and are_names(head):
        _require_width(lines, width)
        return _matrix(lines[1:], None if head[0][0] in "VXC[" and is_numbering(head) else head, entry)
    if height == width - 1 and all(names) and len(set(names)) == height and are_names(names):
        _require_width(lines, width)
        return _matrix(_without_names(lines), names, entry)
    return None


def _has_both_labels(head: list[str], body: Sequence[Line]) -> bool:
    corner, columns, rows = head[0], head[1:], [line.cells[0] for line in body]
    inside = [cell for line in body for cell in line.cells[1:] if cell]
    if is_value(corner) or not inside or not all(rows) or not all(columns):
        return False
    if any(map(is_fractional, columns)):
        return bool(corner) and set(rows) == set(columns)
    if corner and re.search(rf"(?<!\w){re.escape(corner)}(?!\w)", " ".join(inside)):
        return False  # a parameter, not a caption
    return set(rows) == set(columns) or (are_names(columns) and are_names(rows))


def _labelled(columns: list[str], lines: Sequence[Line], entry: Entry) -> Table:
    """Names are matched exactly if they can be, and else more loosely so long as they stay distinct."""
    rows, body = [line.cells[0] for line in lines], _without_names(lines)
    rows, columns = _without_direction(rows), _without_direction(columns)
    if rows[0] == "[1,]" and is_numbering(rows):  # as R prints them
        rows = [name.strip("[,]") for name in rows]
    for plain in (str, str.casefold, letters_of, _without_r_prefix):
        places = {plain(name): place for place, name in enumerate(rows)}
        if len(places) == len(rows) and sorted(places) == sorted(map(plain, columns)):
            return _matrix(body, rows, entry, [places[plain(name)] for name in columns])
    if is_numbering(columns) or is_numbering(rows):
        return _matrix(body, rows if is_numbering(columns) else columns, entry)
    for side in (rows, columns):
        named_states(side, len(side))  # a name that is repeated is the likelier cause
    only_rows, only_columns = [x for x in rows if x not in columns], [x for x in columns if x not in rows]
    raise ParseError(
        f"The rows name {listing(only_rows, True)} where the columns name {listing(only_columns, True)}. "
        "Use the same names on both sides."
    )


def _without_direction(names: list[str]) -> list[str]:
    bare = [re.sub(r"^(?:from|to)[ :]+(?=\S)", "", name, flags=re.IGNORECASE) for name in names]
    return names if set(bare) & set(names) else bare


def _without_r_prefix(name: str) -> str:
    """R puts an X before a column's name that starts with a digit."""
    return letters_of(re.sub(r"^X(?=\d)", "", name))


def _without_names(lines: Sequence[Line]) -> list[Line]:
    return [Line(line.number, line.cells[1:]) for line in lines]


def _require_width(lines: Sequence[Line], width: int) -> None:
    for line in lines:
        if len(line.cells) != width:
            raise _Misfit(
                f"Line {line.number} has {len(line.cells)} cells where {width} are expected. "
                "Give each row an entry for every state, and write decimals with a point."
            )


def _matrix(lines: Sequence[Line], names: list[str] | None, entry: Entry, order: Sequence[int] | None = None) -> Table:
    places = order or range(len(lines))
    rows = [{j: text for j, cell in zip(places, line.cells) if cell and (text := entry(line, cell))} for line in lines]
    return Table(named_states(names and list(map(state_from_cell, names)), len(rows)), rows)
