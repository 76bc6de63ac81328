"""What the other columns of a table of observations say: whose each row is, and in which order they come."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import Any

from symchain.formats.looks import letters_of

_SUBJECT = re.compile(r"(?:subject|patient|person|participant|individual|customer|user|session|run|sequence)(?:id)?|id")
_TIME = re.compile(r"t|time(?:stamp)?|step|period|day|week|month|year")
_ISO = re.compile(r"\d{4}-\d\d(?:-\d\d.*)?")
_DATE_FORMATS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%d-%b-%y", "%b %d, %Y")


def is_subject(heading: str) -> bool:
    return _SUBJECT.fullmatch(letters_of(heading)) is not None


def sequences(cells: list[str], others: Sequence[Sequence[str]]) -> list[list[str]]:
    """The cells for each subject, oldest first. The `others` are whole columns, so each may start with a heading."""
    headed = [(x[-len(cells) - 1] if len(x) > len(cells) else "", x[-len(cells) :]) for x in others if cells]
    subjects = next((x for name, x in headed if is_subject(name) and len(set(x)) < len(x)), None)
    groups: dict[str, list[int]] = {} if subjects else {"": list(range(len(cells)))}
    subject = ""
    for place, name in enumerate(subjects or ()):
        groups.setdefault(subject := name or subject, []).append(place)
    clocks = [(name, x) for name, x in headed if x is not subjects]
    return [[cells[place] for place in _in_order(places, clocks)] for places in groups.values()]


def _in_order(places: list[int], clocks: Sequence[tuple[str, Sequence[str]]]) -> list[int]:
    """Numbers in no order are left so, since the days of a month start again."""
    for heading, column in clocks:
        backwards = False
        for times in _readings(heading, [column[place] for place in places]):
            if all(a <= b for a, b in pairwise(times)):
                if times[0] < times[-1]:
                    return places
            elif isinstance(times[0], str) and len(set(times)) == len(times):
                return [place for _, place in sorted(zip(times, places))]
            else:
                backwards |= all(a >= b for a, b in pairwise(times))
        if backwards:
            return places[::-1]
    return places


def _readings(heading: str, cells: list[str]) -> Iterator[list[Any]]:
    """Each way in which the cells can be times."""
    if all(map(_ISO.fullmatch, cells)):
        yield cells
    if _TIME.fullmatch(letters_of(heading)):
        with suppress(ValueError):
            yield list(map(float, cells))
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            yield [datetime.strptime(cell, form) for cell in cells]
