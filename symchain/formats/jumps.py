"""A file of timed paths: a table with a column of times, one of states, and perhaps one that says whose row it is."""

import re
from collections.abc import Hashable
from datetime import UTC, datetime, timedelta
from operator import itemgetter

from symchain.algebra.numbers import Rational, rational
from symchain.errors import ParseError
from symchain.formats.cells import Cells, Line
from symchain.formats.looks import letters_of
from symchain.formats.observations import Layout, read_sequences
from symchain.formats.timelines import is_subject
from symchain.render.labels import listing

Path = list[tuple[Rational, Hashable]]
_MOST_LINES_ABOVE = 10
_TICKS_A_DAY = timedelta(days=1) // timedelta.resolution


def read_instant(text: str, where: str) -> Rational:
    """A number, or a date in days."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise ParseError(f"{where} is {text}, whose comma may mark decimals or thousands. Write it without one.")
    if (number := rational(text.replace(",", ".").replace("−", "-"))) is not None:
        return number
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ParseError(f"{where} is {text!r:.40}. Give a number, or a date such as 2024-03-31 14:30.") from None
    passed = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    return Rational(passed // timedelta.resolution, _TICKS_A_DAY)


def _place(wanted: str, headings: list[str]) -> int | None:
    if wanted.isdecimal():
        return int(wanted) - 1 if 0 < int(wanted) <= len(headings) else None
    return next((j for j, cell in enumerate(headings) if cell and letters_of(cell) == letters_of(wanted)), None)


def read_paths(cells: Cells, time: str, layout: Layout) -> list[Path]:
    """The `(time, state)` pairs of each subject, oldest first. `time` is a heading, or a number from 1."""
    filled = [place for place, line in enumerate(cells.lines) if sum(map(bool, line.cells)) > 1]
    lines = cells.lines[filled[0] : filled[-1] + 1] if filled else []  # without titles and notes
    tops = (place for place, line in enumerate(lines[:_MOST_LINES_ABOVE]) if _place(time, line.cells) is not None)
    if (top := next(tops, None)) is None:
        raise ParseError(f"There is no column {time!r:.40} beside one of states. Give its heading, or its number.")
    headings = lines[top].cells
    clock = _place(time, headings)
    assert clock is not None
    headed = not re.match(r"[-+−]?[.,]?\d", headings[clock]) if layout.header is None else layout.header
    subject = next((j for j, cell in enumerate(headings) if headed and is_subject(cell)), None)
    others = [j for j, cell in enumerate(headings) if cell and j not in (clock, subject)]
    others = others if layout.column is None else [j for j in others if j == _place(layout.column, headings)]
    if len(others) != 1:
        names = listing(filter(None, headings), True)
        raise ParseError(f"The columns begin with {names}. Choose that of the states with --column.")

    records: dict[str, list[tuple[Rational, str]]] = {}
    whose = ""
    for number, row in lines[top + headed :]:
        when, state, name = (row[j] if j is not None and j < len(row) else "" for j in (clock, *others, subject))
        if any(row[len(headings) :]):
            raise ParseError(
                f"Line {number} has more cells than the first. If a time has a decimal comma, use a point."
            )
        if not state:
            raise ParseError(f"Line {number} has no state. Give it one, or remove the line.")
        records.setdefault(whose := name or whose, []).append((read_instant(when, f"The time in line {number}"), state))
    if not records:
        raise ParseError("The file has headings only. Add a row for the start, and one for each jump.")
    paths = [sorted(path, key=itemgetter(0)) for path in records.values()]
    named = Cells([Line(0, [state for _, state in path]) for path in paths], "")
    states = read_sequences(named, Layout(rows=True, ignore_case=layout.ignore_case))
    return [[(when, state) for (when, _), state in zip(*pair)] for pair in zip(paths, states)]
