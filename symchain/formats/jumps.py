"""A file of timed paths: a table with a column of times, one of states, and perhaps one that says whose row it is."""

import re
from collections.abc import Hashable, Iterable
from datetime import UTC, datetime, timedelta
from itertools import pairwise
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
_FIGURE = re.compile(r"[-+−]?[.,]?\d")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_PACKED_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
_TICKS_A_DAY = timedelta(days=1) // timedelta.resolution


def _number(text: str) -> Rational | None:
    return rational(text.replace(",", ".").replace("−", "-"))


def read_instant(text: str, where: str) -> Rational:
    """A number, or a date in days."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise ParseError(f"{where} is {text}, whose comma may mark decimals or thousands. Write it without one.")
    if (number := _number(text)) is not None:
        return number
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ParseError(f"{where} is {text!r:.40}. Give a number, or a date such as 2024-03-31 14:30.") from None
    passed = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    return Rational(passed // timedelta.resolution, _TICKS_A_DAY)


def _kind(text: str) -> str:
    if _number(text) is not None:
        return "a number"
    return "a date with a time zone" if datetime.fromisoformat(text).tzinfo else "a date without a time zone"


def _check_alike(times: list[str], until: str | None) -> None:
    """Each can be read alone, but together they must be on one scale."""
    kinds = {_kind(text): text for text in [*times, *filter(None, [until])]}
    if len(kinds) > 1:
        (kind, text), (other_kind, other), *_ = kinds.items()
        raise ParseError(f"The time {text} is {kind}, but {other} is {other_kind}. Write all times in one way.")
    if any("," in text for text in times) and (text := next(filter(_GROUPED.fullmatch, times), "")):
        raise ParseError(f"Other times have a decimal comma, so the point in {text} may mark thousands. Remove it.")
    if all(map(_PACKED_DATE.fullmatch, times)):
        raise ParseError(f"The time {times[0]} may be a date. Write it as in 2024-03-31, or add .0 if it is a number.")


def _is_in_order(times: Iterable[Rational]) -> bool:
    return len({a < b for a, b in pairwise(times) if a != b}) < 2


def _check_one_path(rows: list[tuple[Rational, list[str]]], spare: dict[int, str]) -> None:
    """Sorting must not shuffle together the paths that a column under an unknown heading keeps apart."""
    if _is_in_order(when for when, _ in rows):
        return
    for j, heading in spare.items():
        groups: dict[str, list[Rational]] = {}
        name = ""
        for when, row in rows:
            groups.setdefault(name := "".join(row[j : j + 1]) or name, []).append(when)
        if len(groups) < len(rows) and all(map(_is_in_order, groups.values())):
            raise ParseError(
                f"The times start again with the column {heading!r:.40}. If it says whose path a row is in, let it "
                "be the only one with a heading such as id. If not, sort the rows by time."
            )


def _place(wanted: str, headings: list[str]) -> int | None:
    if wanted.isdecimal():
        return int(wanted) - 1 if 0 < int(wanted) <= len(headings) else None
    return next((j for j, cell in enumerate(headings) if cell and letters_of(cell) == letters_of(wanted)), None)


def read_paths(cells: Cells, time: str, layout: Layout, until: str | None = None) -> list[Path]:
    """The `(time, state)` pairs of each subject, oldest first. `time` is a heading, or a number from 1.

    `until` is the end of the watch, which `read_instant` must have accepted.
    """
    filled = [place for place, line in enumerate(cells.lines) if sum(map(bool, line.cells)) > 1]
    lines = cells.lines[filled[0] : filled[-1] + 1] if filled else []  # without titles and notes
    tops = (place for place, line in enumerate(lines[:_MOST_LINES_ABOVE]) if _place(time, line.cells) is not None)
    if (top := next(tops, None)) is None:
        raise ParseError(f"There is no column {time!r:.40} beside one of states. Give its heading, or its number.")
    headings = lines[top].cells
    clock = _place(time, headings)
    assert clock is not None
    # A time without a state is no note.
    below = ((line, "".join(line.cells[clock : clock + 1])) for line in cells.lines[filled[-1] + 1 :])
    lines += [line for line, cell in below if _FIGURE.match(cell) and not re.search(r"[^\W\d]{2}", cell)]
    headed = not _FIGURE.match(headings[clock]) if layout.header is None else layout.header
    subject = next((j for j, cell in enumerate(headings) if headed and is_subject(cell)), None)
    others = [j for j, cell in enumerate(headings) if cell and j not in (clock, subject)]
    others = others if layout.column is None else [j for j in others if j == _place(layout.column, headings)]
    if len(others) != 1:
        names = listing(filter(None, headings), True)
        raise ParseError(f"The columns begin with {names}. Choose that of the states with --column.")

    records: dict[str, list[tuple[Rational, list[str]]]] = {}
    whose, times = "", []
    for number, row in lines[top + headed :]:
        when, state, name = (row[j] if j is not None and j < len(row) else "" for j in (clock, *others, subject))
        if any(row[len(headings) :]):
            raise ParseError(
                f"Line {number} has more cells than the first. If a time has a decimal comma, use a point."
            )
        if not state:
            raise ParseError(f"Line {number} has no state. Give it one, or remove the line.")
        records.setdefault(whose := name or whose, []).append((read_instant(when, f"The time in line {number}"), row))
        times.append(when)
    if not records:
        raise ParseError("The file has headings only. Add a row for the start, and one for each jump.")
    _check_alike(times, until)
    spare = {j: cell for j, cell in enumerate(headings) if j not in (clock, subject, *others)}
    for rows in records.values():
        _check_one_path(rows, spare)
    paths = [sorted(path, key=itemgetter(0)) for path in records.values()]
    named = Cells([Line(0, [row[others[0]] for _, row in path]) for path in paths], "")
    states = read_sequences(named, Layout(rows=True, ignore_case=layout.ignore_case))
    return [[(when, state) for (when, _), state in zip(*pair)] for pair in zip(paths, states)]
