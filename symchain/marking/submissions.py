"""A class's answers, from a file with a row for each student or for each answer."""

import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from symchain.errors import ParseError
from symchain.formats.cells import Line, rejoined
from symchain.formats.paths import read_cells
from symchain.marking.columns import name_columns, question_columns
from symchain.marking.stacked import turned, unstacked
from symchain.render.labels import listing, quoted
from symchain.sheets.paper import Question

_MOST_TITLE_LINES = 12
_NOT_STUDENTS = ("overall average", "points possible", "total", "average")
_WHEN = re.compile("time|date|submitted", re.IGNORECASE)
_MARKUP = re.compile(r"</?(?:p|div|span|strong|em)(?: [^<>]*)?>|<br ?/?>|<Unanswered>")
_SCRIPT = re.compile(r"<(su[pb])>(.*?)</\1>")


class Submission(NamedTuple):
    student: str
    identifier: str
    line: int
    answers: Mapping[str, str]
    misaligned: bool
    """Whether the line has more cells than the header, so that an answer may stand in the wrong column."""


class Submissions(NamedTuple):
    rows: list[Submission]
    questions: list[str]
    """Those that have a column."""
    notes: list[str]
    from_workbook: bool


def read_submissions(path: str | PathLike[str], questions: Sequence[Question], name_column: str | None) -> Submissions:
    lines, separator = read_cells(path, spaces=False, alike=True)
    if not lines:
        raise ParseError(f"{Path(path).name} is empty. It should have a row for each student.")
    for place in range(min(len(lines), _MOST_TITLE_LINES)):
        if by_student := unstacked(lines[place:], questions, name_column, separator) or turned(
            lines[place:], questions
        ):
            lines = by_student
            break
    place, columns = _header(lines, questions)
    head, body = lines[place].cells, lines[place + 1 :]
    if body[1:] and body[1].cells[0].startswith('{"ImportId"'):  # Qualtrics has two more lines of headings
        body = body[2:]
    names, identifiers = _who_columns(head, body, name_column)
    spare = [j for j in range(len(head)) if j not in columns.values()]
    names = names or sorted(spare, key=lambda j: _WHEN.search(head[j]) is not None)[:1]
    rows, width = [], max(len(head), mode([len(line.cells) for line in body] or [0]))
    for number, cells in body:
        cells = rejoined(cells, separator) if len(cells) > len(head) or any(cells[lines[place].width :]) else cells
        # One empty cell too many is a blank last answer that was pushed along, unless that is how the lines end.
        extra = any(cells[len(head) :]) or (len(cells) == width + 1 and bool(cells[-2]))
        cells = cells + [""] * len(head)
        student, identifier = (" ".join(" ".join(cells[j] for j in part).split()) for part in (names, identifiers))
        answers = {name: _without_markup(cells[j]) for name, j in columns.items()}
        if cells[: len(head)] != head and student.casefold() not in _NOT_STUDENTS:
            if student or identifier or any(answers.values()):
                rows.append(Submission(student or identifier, identifier, number, answers, extra))
    if not rows:
        raise ParseError(f"{Path(path).name} has a header and no students. It should have a row for each.")
    unused = [
        heading for j, heading in enumerate(head) if heading and j not in {*columns.values(), *names, *identifiers}
    ]
    notes = [f"Columns that were not used: {listing(unused, quote=True)}."] * bool(unused)
    if missing := [question.name for question in questions if question.name not in columns]:
        notes.append(f"No column was found for {listing(missing)}, which the totals leave out.")
    return Submissions(rows, list(columns), [*notes, *_repeats(rows)], not separator)


def _who_columns(head: list[str], body: Sequence[Line], chosen: str | None) -> tuple[list[int], list[int]]:
    """A form that does not record who answers has its own columns for that, which say nothing."""
    filled = {j for line in body for j, cell in enumerate(line.cells) if cell not in ("", "anonymous")}
    found = name_columns([heading * (j in filled) for j, heading in enumerate(head)], None)
    return found if chosen is None and found[0] else name_columns(head, chosen)


def _header(lines: Sequence[Line], questions: Sequence[Question]) -> tuple[int, dict[str, int]]:
    """The first line that names a question, unless it is a title above a line that names more."""
    for place, line in enumerate(lines[:_MOST_TITLE_LINES]):
        alone = sum(map(bool, line.cells)) == 1 and any(sum(map(bool, x.cells)) > 1 for x in lines[place + 1 :])
        if not alone and (columns := question_columns(line.cells, questions)):
            return place, columns
        if not alone and name_columns(line.cells, None)[0] and len(line.cells) > 1:
            break  # a student's answers must not pass for the header
    raise ParseError(
        f"No column is named after a question. The questions are {listing(question.name for question in questions)}, "
        f"and line {line.number} has {listing(filter(None, line.cells), quote=True)}. Rename the columns."
    )


def _without_markup(cell: str) -> str:
    """As a course site's editor saves an answer."""
    text = _SCRIPT.sub(lambda found: f"{'^' if found[1] == 'sup' else '_'}{{{found[2]}}}", _MARKUP.sub(" ", cell))
    return html.unescape(text).strip() if text != cell or re.search(r"&(?:lt|gt|amp|nbsp);", cell) else cell


def _repeats(rows: Sequence[Submission]) -> list[str]:
    """Namesakes and second attempts cannot be told apart, so no row is dropped."""
    counts = Counter(row.student.casefold() for row in rows if row.student)
    found: dict[str, list[Submission]] = {}
    for row in rows:
        if counts[row.student.casefold()] > 1:
            found.setdefault(row.student.casefold(), []).append(row)
    return [
        f"{quoted(same[0].student)} is on lines {listing(row.line for row in same)}. Each is marked."
        for same in found.values()
    ]
