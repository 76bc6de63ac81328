"""A paper as a document or as data: its questions, its answers, or its worked solutions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, Literal

import sympy

from symchain.display import as_blocks
from symchain.errors import ModelError
from symchain.render.diagrams import Diagram
from symchain.render.documents import Block, Display, Document, Figure, Heading, Line, PageBreak
from symchain.render.formulas import equation
from symchain.sheets.keys import located
from symchain.sheets.paper import Paper, Problem, Question
from symchain.solutions.derivation import rounded_sides

Depth = Literal["questions", "answers", "steps"]


def _points(count: float) -> str:
    return f"{count:g} point{'s' * (count != 1)}"


def _unmarked(picture: Any) -> Any:
    """The classes may be just what is asked for."""
    return replace(picture, groups=()) if isinstance(picture, Diagram) else picture


def _shown(problem: Problem) -> Iterator[Block]:
    for part in problem.show:
        model = problem.model
        with located(f"Problem {problem.name}"):
            if part == "diagram" and not hasattr(model, "diagram"):
                raise ModelError(f'A {type(model).__name__} has no diagram. Take that out of "show".')
            yield from [Figure(_unmarked(model.diagram()))] if part == "diagram" else as_blocks(model)


def _answer(question: Question) -> list[Block]:
    value = question.answer
    if question.refusal is not None:
        return [Line(f"Answer: there is none. {str(question.refusal).partition('. ')[0].rstrip('.')}.")]
    if (
        isinstance(value, sympy.Expr)
        and value.is_number
        and value.is_finite
        and not (value.is_Integer or value.is_Float)
    ):
        return [Line("Answer: ", equation(value, *rounded_sides(value)))]
    blocks = as_blocks(value, "Answer: ")
    if getattr(value, "free_symbols", None) and (bounds := question.assumptions) is not sympy.true:
        last = blocks[-1]
        return (
            [*blocks[:-1], Line(*last, ", for ", bounds)] if isinstance(last, Line) else [*blocks, Line("for ", bounds)]
        )
    return blocks


def _solution(question: Question, found: dict[str, str]) -> Iterator[Block]:
    """What an earlier question on the same model has established is quoted. `found` tells which one that was."""
    steps = (step for derivation in question.derivations for step in derivation.steps)
    for finding, run in groupby(steps, lambda step: step.finding):
        source = question.name if finding is None else found.setdefault(f"{question.values}{finding}", question.name)
        if source == question.name:
            yield from (block for step in run for block in step.blocks)
        else:
            yield from (Line(f"As found for Question {source},"), Display([finding], "."))


def _question(question: Question, depth: Depth, found: dict[str, str]) -> Iterator[Block]:
    yield Heading(f"Question {question.name} ({_points(question.points)})", level=3)
    yield from question.wording or [Line(f"Find: {question.ask.replace('_', ' ')}.")] * bool(question.ask)
    if depth == "questions":
        question.answer  # noqa: B018 (a question that cannot be answered should not be handed out)
        return
    derivations = question.derivations if depth == "steps" else []
    if derivations:
        yield Heading("Solution", level=4)
        blocks = list(_solution(question, found))
        boxes = [place for place, block in enumerate(blocks) if isinstance(block, Display) and block.boxed]
        for place in boxes[: -1 if question.derivation else None]:  # only the answer itself stands in a box
            blocks[place] = replace(blocks[place], boxed=False)  # type: ignore[type-var, call-arg]
        yield from blocks
    if not derivations or question.derivation is None:
        yield from _answer(question)


def document(papers: Sequence[Paper], depth: Depth = "answers") -> Document:
    """Each paper starts a new page."""
    blocks: list[Block] = []
    for paper in papers:
        blocks += [PageBreak()] * bool(blocks)
        title = ": ".join(filter(None, [paper.title, paper.student]))
        blocks += [*[Heading(title, level=1)] * bool(title), *paper.wording]
        for problem in paper.problems:
            blocks += [Heading(". ".join(filter(None, [f"Problem {problem.name}", problem.title])))] * bool(
                len(paper.problems) > 1 or problem.title
            )
            blocks += [*problem.wording, *_shown(problem)]
            found: dict[str, str] = {}
            blocks += (block for question in problem.questions for block in _question(question, depth, found))
    return Document(blocks)


def facts(paper: Paper, depth: Depth = "answers") -> dict[str, Any]:
    def told(question: Question) -> dict[str, Any]:
        entry: dict[str, Any] = {
            "name": question.name,
            "text": Document(question.wording).text(),
            "points": question.points,
        }
        if depth != "questions":
            entry |= {"answer": question.answer, "assumptions": question.assumptions}
            entry |= {} if question.refusal is None else {"refusal": str(question.refusal)}
        if depth == "steps":
            entry["steps"] = [step.text() for derivation in question.derivations for step in derivation.steps]
        return entry

    problems = [
        {
            "name": problem.name,
            "title": problem.title,
            "text": Document(problem.wording).text(),
            "values": problem.values,
            "questions": list(map(told, problem.questions)),
        }
        for problem in paper.problems
    ]
    return {"title": paper.title, "student": paper.student, "problems": problems}
