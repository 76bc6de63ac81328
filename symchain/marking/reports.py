"""Marks as a document, as CSV and as data. What a student typed stays text in each."""

import csv
import io
from typing import Any

from symchain.marking.marks import Mark, Marks, Script
from symchain.render.blocks import Block, Heading, Line, Table
from symchain.render.documents import Document

_KINDS = ("exact", "rounded", "wrong", "unreadable", "undecided", "blank")
_MOST_QUESTIONS_IN_A_TABLE = 10
_LONGEST_ANSWER, _LONGEST_MESSAGE, _LONGEST_NAME = 120, 600, 40
_SLIPS = {
    "different": "another value",
    "equation": "breaks a defining equation",
    "right-eigenvector": "Pπ = π for πP = π",
    "order": "states in another order",
    "swapped": "parameters swapped",
    "reciprocal": "a rate for a mean",
    "only-at-half": "right only at 1/2",
    "cumulative": "the distribution function",
    "exists": "said not to exist",
    "no-answer": "a value where none exists",
    "shape": "wrong number of entries",
}


def _shown(text: str, most: int) -> str:
    """On one line, and with nothing that a terminal would act on."""
    text = " ".join(text[: 2 * most].split())
    text = text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)
    return text if len(text) <= most else f"{text[: most - 3]}..."


def _who(script: Script, marks: Marks) -> str:
    name = _shown(script.student, _LONGEST_NAME)
    return f"{name} (line {script.line})".strip() if not name or script.student.casefold() in marks.repeated else name


def _points(points: float | None) -> str:
    return "?" if points is None else f"{points:g}"


def _total(script: Script) -> str:
    return _points(script.total) + f" + {_points(script.pending)}?" * bool(script.pending)


def document(marks: Marks) -> Document:
    blocks: list[Block] = [Heading(f"{marks.title}: marks" if marks.title else "Marks", 1)]
    blocks += [Line(_shown(note, _LONGEST_MESSAGE)) for note in marks.notes]
    if undecided := sum(marks.counts(question)["undecided"] for question in marks.questions):
        blocks.append(Line(f"Answers to mark by hand, shown as ?: {undecided}."))
    for start in range(0, len(marks.questions), _MOST_QUESTIONS_IN_A_TABLE):
        some = marks.questions[start : start + _MOST_QUESTIONS_IN_A_TABLE]
        rows = [[_who(x, marks), *(_points(x.marks[name].points) for name in some), _total(x)] for x in marks.scripts]
        blocks.append(
            Table(["Student", *some, f"Total of {marks.scripts[0].out_of:g}"], rows, "l" + "r" * (len(some) + 1))
        )
    return Document([*blocks, *_by_question(marks), *_reasons(marks)])


def _by_question(marks: Marks) -> list[Block]:
    counts = [[name, *(str(marks.counts(name)[kind]) for kind in _KINDS)] for name in marks.questions]
    slips = [
        [
            name,
            str(slip.students),
            _SLIPS.get(slip.reason, slip.reason.replace("-", " ")),
            _shown(slip.example, _LONGEST_NAME),
        ]
        for name in marks.questions
        for slip in marks.slips(name)
    ]
    blocks: list[Block] = [Heading("Questions"), Table(["Question", *_KINDS], counts, "l" + "r" * len(_KINDS))]
    if slips:
        blocks += [Heading("Commonest slips"), Table(["Question", "Students", "Slip", "Such as"], slips, "lrlp")]
    return blocks


def _reasons(marks: Marks) -> list[Block]:
    blocks: list[Block] = []
    for script in marks.scripts:
        told = {name: x for name, x in script.marks.items() if not x.verdict.correct or x.verdict.remarks}
        if lines := [Line(f"{name}. {_reason(x)}") for name, x in told.items() if x.verdict.reason != "blank"]:
            blocks += [Heading(_who(script, marks), 3), *lines]
    return [Heading("Reasons"), *blocks] if blocks else []


def _reason(mark: Mark) -> str:
    answer, message = _shown(mark.answer, _LONGEST_ANSWER), _shown(mark.verdict.message, _LONGEST_MESSAGE)
    return f"“{answer}” is {mark.verdict.kind}. {message}"


def one_document(mark: Mark) -> Document:
    return Document([Line(f"{mark.verdict.kind}: {_shown(mark.verdict.message, 10 * _LONGEST_MESSAGE)}")])


def mark_facts(mark: Mark) -> dict[str, Any]:
    verdict = mark.verdict
    facts = {"answer": mark.answer, "points": mark.points, "out_of": mark.out_of, "correct": verdict.correct}
    facts |= {name: getattr(verdict, name) for name in ("kind", "reason", "message", "reading")}
    return facts | {"counterexample": verdict.counterexample and {s.name: x for s, x in verdict.counterexample.items()}}


def facts(marks: Marks) -> dict[str, Any]:
    students = [
        {"name": x.student, "id": x.identifier, "line": x.line, "total": x.total, "pending": x.pending}
        | {"out_of": x.out_of, "answers": {name: mark_facts(mark) for name, mark in x.marks.items()}}
        for x in marks.scripts
    ]
    questions = [
        {"name": name, "counts": {kind: marks.counts(name)[kind] for kind in _KINDS}}
        | {"slips": [slip._asdict() for slip in marks.slips(name)]}
        for name in marks.questions
    ]
    return {"title": marks.title, "notes": list(marks.notes), "students": students, "questions": questions}


def as_csv(marks: Marks) -> bytes:
    """A row for each student."""
    details = [f"{name} {what}" for name in marks.questions for what in ("answer", "verdict", "reason")]
    rows: list[list[Any]] = [["student", "id", "total", "pending", "out of", *marks.questions, *details]]
    for script in marks.scripts:
        points = ["" if mark.points is None else mark.points for mark in script.marks.values()]
        told = [text for x in script.marks.values() for text in (x.answer, x.verdict.kind, x.verdict.message)]
        rows.append([script.student, script.identifier, script.total, script.pending, script.out_of, *points, *told])
    return _csv(rows)


def one_csv(mark: Mark) -> bytes:
    row = [mark.answer, "" if mark.points is None else mark.points, mark.verdict.kind, mark.verdict.message]
    return _csv([["answer", "points", "verdict", "reason"], row])


def _csv(rows: list[list[Any]]) -> bytes:
    output = io.StringIO()
    csv.writer(output, quoting=csv.QUOTE_NONNUMERIC).writerows([list(map(_inert, row)) for row in rows])
    return output.getvalue().encode()


def _inert(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    if not isinstance(cell, str):
        return cell
    text = _shown(cell, 30_000)  # the most that a cell holds
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text
