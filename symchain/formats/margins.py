"""What stands round a table in a file: titles, footnotes, totals, remarks and empty columns."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from symchain.formats.cells import Line
from symchain.formats.looks import is_number, is_prose, is_value, size_of

TOTALS = {"total", "totals", "sum", "all", "row sum", "row total", "grand total"}


def is_title(line: Line) -> bool:
    first, *rest = filter(None, line.cells)
    if first.startswith(("#", "%")) or is_prose(first):
        return True
    return not is_value(first) and (not any(map(is_value, rest)) or is_prose(f"{first} {rest[0]}"))


def is_plainly_title(line: Line) -> bool:
    """Words alone on a line. One word further along could be a rate in a row that has no other."""
    first, *rest = filter(None, line.cells)
    return not rest and (is_prose(first) or (first == line.cells[0] and not is_value(first)))


def without_footnotes(lines: Sequence[Line]) -> Sequence[Line]:
    """Those are comments, and words that follow an empty line or stand alone under a wide table."""
    end = len(lines)
    while end > 1 and _is_footnote(lines[end - 1], lines[end - 2], lines[(end - 1) // 2]):
        end -= 1
    return lines[:end]


def _is_footnote(line: Line, above: Line, middle: Line) -> bool:
    cells = [cell for cell in line.cells if cell]
    if cells[0].startswith(("#", "%")) and len(line.cells) != len(middle.cells):
        return True
    if line.number > above.number + 1 and not any(map(is_number, cells[1:])):
        return is_prose(" ".join(cells)) and len(cells) != len(middle.cells)
    return len(cells) == 1 and re.search(r"[^\W\d_]: +\S|\w+ \w+ \w+ \w+", cells[0]) is not None


def without_captions(lines: Sequence[Line]) -> Sequence[Line]:
    """Without a line that says only "To", and a first column that says only "From". Swapped, they go in the corner."""
    if len(lines) > 3 and _is_caption("from", lines[0].cells) and _is_caption("to", (x.cells[0] for x in lines[1:])):
        head, *body = (Line(line.number, line.cells[1:]) for line in lines[1:])
        return [Line(head.number, ["to\\from", *head.cells[1:]]), *body]
    if len(lines) > 2 and _is_caption("to", lines[0].cells):
        lines = lines[1:]
    if len(lines) > 2 and _is_caption("from", (line.cells[0] for line in lines)):
        lines = [Line(line.number, line.cells[1:]) for line in lines if any(line.cells[1:])]
    return lines


def _is_caption(word: str, cells: Iterable[str]) -> bool:
    return [cell.casefold().rstrip(":") for cell in islice(filter(None, cells), 2)] in ([word], [f"{word} state"])


def trimmed(lines: Sequence[Line]) -> list[Line]:
    """Without the columns that are empty throughout, unless the matrix needs them to be square."""
    used = {j for line in lines for j, cell in enumerate(line.cells) if cell}
    first, last = min(used), max(used)
    gaps = set(range(first, last)) - used
    if gaps and (len(used) >= len(lines) or not any(map(is_value, lines[0].cells))):
        return trimmed([_columns(line, sorted(used)) for line in lines])
    if max(len(line.cells) for line in lines) == len(lines) and last - first + 1 < len(lines):
        return list(lines)  # square as it stands: a state that is never entered has an empty column
    return [Line(line.number, line.cells[first : last + 1]) for line in lines]


def _columns(line: Line, kept: Sequence[int]) -> Line:
    return Line(line.number, [line.cells[j] for j in kept if j < len(line.cells)])


def without_margins(lines: list[Line]) -> list[Line]:
    """A table under a header of words, with its names first and without totals, remarks and units."""
    head, body = [name.casefold() for name in lines[0].cells], lines[1:]
    if not body or any(len(line.cells) != len(head) for line in body):
        return lines
    columns = list(zip(*(line.cells for line in body)))
    numbered = any(map(is_value, head))
    if numbered and not TOTALS.intersection([*head, columns[0][-1].casefold()]):
        return lines
    across = set(head) - {""}
    first = 0 if numbered else max(range(len(head)), key=lambda j: len(across & {x.casefold() for x in columns[j]}))
    down = {cell.casefold() for cell in columns[first]} - {""}
    summed = any(name in TOTALS and _is_sum_of_the_rest(body, j, first) for j, name in enumerate(head))

    def matters(name: str, cells: Sequence[str], others: Collection[str]) -> bool:
        if name in TOTALS:
            return name in others and not summed
        return name in others or any(map(is_number, cells))

    kept = [j for j, name in enumerate(head) if j != first and matters(name, columns[j], down)]
    rows = [line for line in body if matters(line.cells[first].casefold(), [line.cells[j] for j in kept], across)]
    if len(kept) < 2 or {head[j] for j in kept} != {line.cells[first].casefold() for line in rows}:
        return lines
    if not any(is_number(line.cells[j]) for line in rows for j in kept):
        return lines  # the words may all be parameters
    return [_columns(line, [first, *kept]) for line in (lines[0], *rows)]


def _is_sum_of_the_rest(lines: Sequence[Line], column: int, names: int) -> bool:
    """If so in each line, "Total" is no state."""
    for line in lines:
        sizes = [size_of(cell) if j != names else 0 for j, cell in enumerate(line.cells)]
        if line.cells[column] and not math.isclose(sum(sizes), 2 * sizes[column], rel_tol=0.01):
            return False
    return True
