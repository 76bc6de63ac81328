"""A class's file with a row for each answer or for each question, turned into one with a row for each student."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import zip_longest

from symchain.formats.cells import Line
from symchain.formats.looks import letters_of, tidy_name
from symchain.marking.columns import name_columns, question_columns
from symchain.sheets.paper import Question

_STEMS, _ENDINGS = ("question", "q", "problem", "exercise", "item", "part"), ("", "id", "no", "number", "name", "title")
_QUESTIONS = {stem + ending for stem in _STEMS for ending in (*_ENDINGS, "text")}
_ANSWERS = ("studentanswer", "studentresponse", "submittedanswer", "answer", "response", "answertext", "submission")


def unstacked(lines: Sequence[Line], questions: Sequence[Question], chosen: str | None, separator: str) -> list[Line]:
    """Nothing unless the first line has a column of questions and one of answers.

    A second answer to a question starts another row for its student, and an empty name is the one above it.
    """
    head = lines[0].cells
    keys = list(map(letters_of, head))
    asking = [j for j, key in enumerate(keys) if key in _QUESTIONS]
    answer = next((keys.index(key) for key in _ANSWERS if key in keys), None)
    if answer is None or not asking:
        return []
    others = [j for j in range(len(head)) if j not in (*asking, answer)]
    body = [Line(number, cells + [""] * (len(head) - len(cells))) for number, cells in lines[1:] if cells != head]
    if not (labels := _labels(body, asking, questions)):
        return []
    names, identifiers = name_columns([head[j] for j in others], chosen)
    telling = [*names, *identifiers] or list(range(len(others))[:1])
    telling = [j for j in telling if len({x.cells[others[j]] for x in body}) < len(body)] or telling  # no row's own id
    places = {label: len(others) + place for place, label in enumerate(dict.fromkeys(labels))}
    rows: dict[tuple[tuple[str, ...], int], Line] = {}
    attempts: Counter[tuple[tuple[str, ...], str]] = Counter()
    who: tuple[str, ...] = ()
    for (number, cells), label in zip(body, labels):
        own = [cells[j] for j in others]
        named = tuple(tidy_name(own[j]).casefold() for j in telling)
        who = named if any(named) else who
        attempts[who, label] += 1
        key = who, attempts[who, label]
        if key not in rows:
            rows[key] = Line(number, (rows[who, 1].cells[: len(own)] if key[1] > 1 else own) + [""] * len(places))
        if answer == len(head) - 1:  # so whatever follows is the rest of an answer that was not put in quotes
            rows[key].cells[places[label]] = (
                separator.join(filter(None, cells[answer:])) if separator else cells[answer]
            )
        else:
            rows[key].cells[places[label]] = cells[answer]
            rows[key].cells.extend(filter(None, cells[len(head) :]))
    return [Line(lines[0].number, [*(head[j] for j in others), *places]), *rows.values()]


def turned(lines: Sequence[Line], questions: Sequence[Question]) -> list[Line]:
    """Nothing unless the questions go down the first column, under a corner that is empty or says so."""
    corner, *labels = (line.cells[0] for line in lines[: 2 * len(questions) + 2])
    if letters_of(corner) not in ("", *_QUESTIONS) or question_columns(lines[0].cells, questions):
        return []
    if not labels or len(lines) > len(labels) + 1 or 2 * len(question_columns(labels, questions)) <= len(labels):
        return []
    head, *rows = map(list, zip_longest(*(line.cells for line in lines), fillvalue=""))
    return [Line(lines[0].number, cells) for cells in (["name", *head[1:]], *rows)]


def _labels(body: Sequence[Line], columns: list[int], questions: Sequence[Question]) -> list[str]:
    """Each row's question, from the column that names most of them, or from all: Problem 1, Part a."""

    @cache
    def spelt(label: str) -> str:
        return next(iter(question_columns([label], questions)), label)

    def found(labels: list[str]) -> int:
        return len(question_columns(list(dict.fromkeys(labels)), questions))

    choices = [*([j] for j in columns), *[columns] * (len(columns) > 1)]
    readings = [[spelt(" ".join(line.cells[j] for j in choice).strip()) for line in body] for choice in choices]
    return max(filter(found, readings), key=found, default=[])
