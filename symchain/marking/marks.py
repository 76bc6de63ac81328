"""A verdict and points for each student's answer to each question."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from os import PathLike
from typing import Any, NamedTuple

from symchain.caching import cached_property
from symchain.checking import Key, Verdict
from symchain.checking.batches import check_jobs
from symchain.checking.expected import Uncheckable
from symchain.checking.rounding import digits_of
from symchain.checking.verdicts import BLANK, is_blank
from symchain.errors import ParseError
from symchain.formats.cells import is_date
from symchain.marking.columns import question_columns
from symchain.marking.submissions import Submission, read_submissions
from symchain.render.labels import listing, quoted
from symchain.sheets import Sheet
from symchain.sheets.keys import located
from symchain.sheets.paper import Question
from symchain.sheets.sheet import student_key
from symchain.syntax.outlines import with_points

_DATE = Verdict("undecided", "date", "A spreadsheet has turned this into a date. It may have been a fraction.")
_MISALIGNED = Verdict("undecided", "misaligned", "The line has too many cells. Put an answer with a comma in quotes.")
_BY_HAND = Verdict("undecided", "by-hand", "An answer of this sort cannot be checked. Mark it by hand.")
_ZERO_DROPPED = "It is right if it was typed with a last 0, which a spreadsheet drops."
_COMMA = "It is right if its commas mark decimals. To accept those, give --decimal-comma."


class Mark(NamedTuple):
    answer: str
    verdict: Verdict
    out_of: float

    @property
    def points(self) -> float | None:
        """None while the verdict is undecided, which is never counted as wrong."""
        return None if self.verdict.kind == "undecided" else self.out_of * self.verdict.correct


class Script(NamedTuple):
    """One row of the file."""

    student: str
    identifier: str
    line: int
    marks: Mapping[str, Mark]

    @property
    def total(self) -> float:
        return _sum([mark.points or 0 for mark in self.marks.values()])

    @property
    def pending(self) -> float:
        """The points of the answers that are undecided."""
        return _sum([mark.out_of for mark in self.marks.values() if mark.points is None])

    @property
    def out_of(self) -> float:
        return _sum([mark.out_of for mark in self.marks.values()])


def _sum(points: list[float]) -> float:
    """As decimals, so that 0.1 and 0.2 make 0.3."""
    total = sum(Decimal(str(part)) for part in points)
    return int(total) if total == int(total) else float(total)


class CommonSlip(NamedTuple):
    reason: str
    students: int
    example: str
    """The answer that was given most often with this slip."""


@dataclass(frozen=True)
class Marks:
    title: str
    questions: Sequence[str]
    scripts: Sequence[Script]
    notes: Sequence[str]

    @cached_property
    def repeated(self) -> set[str]:
        """The names, with their case folded, that several rows have."""
        return {name for name, rows in Counter(x.student.casefold() for x in self.scripts).items() if rows > 1}

    def counts(self, question: str) -> Counter[str]:
        """How many answers are of each kind. Those that are blank count apart from the unreadable."""
        verdicts = (script.marks[question].verdict for script in self.scripts)
        return Counter("blank" if verdict.reason == "blank" else verdict.kind for verdict in verdicts)

    def slips(self, question: str, most: int = 3) -> list[CommonSlip]:
        """The commonest first. Answers with no named slip are grouped by their value."""
        groups: dict[tuple[str, Any], list[str]] = {}
        for answer, verdict, _ in (script.marks[question] for script in self.scripts):
            if verdict.kind == "wrong":
                values = tuple(entry.value for entry in verdict.entries or [verdict])
                value = verdict.reading if None in values else values
                groups.setdefault((verdict.reason, verdict.reason in ("different", "equation") and value), []).append(
                    answer
                )
        common = sorted(groups.items(), key=lambda group: -len(group[1]))[:most]
        return [CommonSlip(reason, len(x), Counter(x).most_common(1)[0][0]) for (reason, _), x in common]


def _key(question: Question, settings: Mapping[str, Any]) -> Key | None:
    """None for an answer, such as a diagram, that no text can be checked against."""
    settings = {**settings, **{str(name): value for name, value in question.settings.items()}}
    question = question.unrounded()
    if (solution := question.derivation) is not None:
        key = Key(solution, **settings)
    else:
        key = Key(question.refusal or question.answer, question.assumptions, **settings)
    with located(f"Question {question.name}"):
        try:
            return key.ready()
        except Uncheckable:
            return None


def _by_hand(answer: str) -> Verdict:
    return BLANK if is_blank(str(answer)) else _BY_HAND


def mark(
    sheet: Sheet,
    answers: str | PathLike[str],
    *,
    seed: Any = None,
    name_column: str | None = None,
    students: Iterable[str] | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> Marks:
    """Mark the class in a CSV or xlsx file. Each key is solved once, and each answer has a time limit.

    The settings are those of `check`; a question's own come first. `students` are the names for which papers were
    drawn, and any other is refused. `progress` is told how many answers are done, and of how many.

    >>> from pathlib import Path
    >>> _ = Path("sheet.toml").write_text("[[problem]]\\n[[problem.question]]\\nanswer = '1/3'")
    >>> _ = Path("answers.csv").write_text("name,Q1\\nAda,0.33\\nBen,2/3")
    >>> marks = mark(sc.read_sheet("sheet.toml"), "answers.csv")
    >>> [(script.student, script.total) for script in marks.scripts], marks.slips("1")[0].reason
    ([('Ada', 1), ('Ben', 0)], 'complement')
    """
    submissions = read_submissions(answers, sheet.paper().questions, name_column)
    if students is not None:
        _require_listed(submissions.rows, students)
    papers = [_questions(sheet, row, seed) for row in submissions.rows]
    asked = {paper[name]: None for paper in papers for name in submissions.questions}
    keys = {question: _key(question, settings) for question in asked}
    cells = [
        (row, keys[paper[name]], row.answers[name])
        for row, paper in zip(submissions.rows, papers)
        for name in submissions.questions
    ]
    settled = [
        _MISALIGNED if row.misaligned else _DATE if is_date(x) else None if key else _by_hand(x)
        for row, key, x in cells
    ]
    jobs = [(key, str(answer)) for (_, key, answer), verdict in zip(cells, settled) if key and verdict is None]
    checked = iter(check_jobs(jobs, executor, progress))
    verdicts = [next(checked) if verdict is None else verdict for verdict in settled]
    each = (
        _reconsidered(verdict, key, answer, submissions.from_workbook) if key else verdict
        for verdict, (_, key, answer) in zip(verdicts, cells)
    )
    scripts = [
        Script(*row[:3], {x: Mark(str(row.answers[x]), next(each), paper[x].points) for x in submissions.questions})
        for row, paper in zip(submissions.rows, papers)
    ]
    return Marks(sheet.title, submissions.questions, scripts, submissions.notes)


def _require_listed(rows: Sequence[Submission], students: Iterable[str]) -> None:
    listed = {student_key(name): name for name in students}
    for row in rows:
        if student_key(row.student) not in listed:
            near = get_close_matches(student_key(row.student), listed, n=1)
            mend = f"If it is {quoted(listed[near[0]])}, spell it so" if near else "Correct it, or add it to the list"
            raise ParseError(f"Line {row.line} has the name {quoted(row.student)}, which is not in the class. {mend}.")


def _questions(sheet: Sheet, row: Submission, seed: Any) -> dict[str, Question]:
    if sheet.varies and not row.student:
        raise ParseError(f"Line {row.line} has no name, and each student has a paper of their own. Add the name.")
    return {question.name: question for question in sheet.paper(row.student if sheet.varies else None, seed).questions}


def _reconsidered(verdict: Verdict, key: Key, answer: str, from_workbook: bool) -> Verdict:
    """Numbers that the way in which the file was saved may have spoilt. They are safe to check without a clock."""
    if from_workbook and verdict.reason == "too-few-digits" and re.fullmatch(r"-?\d*\.\d+", answer):
        if key.check(answer + "0" * (key.prepared[1].rules.digits - digits_of(Decimal(answer)))).correct:
            return replace(verdict, kind="undecided", reason="zero-dropped", explanation=_ZERO_DROPPED)
    if verdict.kind == "unreadable" and "," in answer and re.fullmatch(r"[-\d,;%()\[\] ]{3,500}", answer):
        if key.check(with_points(answer)).correct:
            return replace(verdict, kind="undecided", reason="decimal-comma", explanation=_COMMA)
    return verdict


def mark_one(
    sheet: Sheet, question: str, answer: str, student: str | None = None, seed: Any = None, **settings: Any
) -> Mark:
    """The mark for one answer to the question of this name."""
    questions = sheet.paper(student, seed).questions
    named = question_columns([question], questions)
    if not (found := [asked for asked in questions if asked.name in named]):
        raise ParseError(f"There is no question {question!r:.40}. They are {listing(x.name for x in questions)}.")
    key = _key(found[0], settings)
    return Mark(answer, check_jobs([(key, answer)])[0] if key else _by_hand(answer), found[0].points)
