"""A paper as a document or as data: its questions, its answers, or its worked solutions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal

import sympy

from symchain.chains import ContinuousChain, MarkovChain
from symchain.display import as_blocks, as_part
from symchain.errors import ModelError
from symchain.render.diagrams import Diagram
from symchain.render.documents import Block, Display, Document, Figure, Heading, Line, PageBreak
from symchain.render.formulas import equation
from symchain.render.names import name
from symchain.sheets.joining import Joiner
from symchain.sheets.keys import located
from symchain.sheets.paper import Paper, Problem, Question
from symchain.solutions.derivation import roughly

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
            if part == "matrix" and isinstance(model, MarkovChain | ContinuousChain):
                letter = name("P" if isinstance(model, MarkovChain) else "Q")
                yield Display([equation(letter, model.matrix.grid(whole=True))])
            elif part == "matrix":
                yield from as_blocks(model)
            elif hasattr(model, "diagram"):
                yield Figure(_unmarked(model.diagram()))
            else:
                raise ModelError(f'A {type(model).__name__} has no diagram. Take that out of "show".')


def _answer(question: Question) -> list[Block]:
    value = question.answer
    if question.refusal is not None:
        return [Line(f"Answer: {str(question.refusal).partition('. ')[0].rstrip('.')}.")]
    if isinstance(value, Document) and value.blocks and isinstance(first := value.blocks[0], Line):
        return [Line("Answer: ", *first), *value.blocks[1:]]
    if rough := roughly(value, always=True):
        line = equation(as_part(value), *rough)
        return [Line("Answer: ", line)] if isinstance(value, sympy.Expr) else [Line("Answer:"), Display([line])]
    blocks = as_blocks(value, "Answer: ")
    if getattr(value, "free_symbols", None) and (bounds := question.assumptions) is not sympy.true:
        blocks += [Line(*blocks.pop(), ", for ", bounds) if isinstance(blocks[-1], Line) else Line("for ", bounds)]  # type: ignore[misc]
    return blocks


def _question(question: Question, depth: Depth, joiner: Joiner) -> Iterator[Block]:
    answer = _answer(question)  # for a handout too: what cannot be answered should not be handed out
    yield Heading(f"Question {question.name} ({_points(question.points)})", level=3)
    yield from question.wording or [Line(question.request)] * bool(question.request)
    if depth == "steps" and question.solution:
        yield Heading("Solution", level=4)
        yield from question.solution
        yield from answer * (getattr(question.answer, "blocks", None) != question.solution)
    elif depth == "steps" and question.derivations:
        yield from (Heading("Solution", level=4), *joiner.solution(question))
        yield from answer * (question.derivation is None)
    elif depth != "questions":
        yield from answer


def _numerals(blocks: Iterable[Block], decimals: bool) -> Sequence[Block]:
    page = Document(list(blocks))
    return (page.in_decimals() if decimals else page).blocks


def _problem(problem: Problem, depth: Depth) -> list[Block]:
    blocks, joiner = [*problem.wording, *_numerals(_shown(problem), problem.decimals)], Joiner()
    for question in problem.questions:
        blocks += _numerals(_question(question, depth, joiner), question.decimals)
    return blocks


def document(papers: Sequence[Paper], depth: Depth = "answers") -> Document:
    """Each paper starts a new page."""
    blocks: list[Block] = []
    written_out = cache(partial(_problem, depth=depth))  # students who drew the same values share a problem
    for paper in papers:
        blocks += [PageBreak()] * bool(blocks)
        title = ": ".join(filter(None, [paper.title, paper.student]))
        blocks += [*[Heading(title, level=1)] * bool(title), *paper.wording]
        for problem in paper.problems:
            if len(paper.problems) > 1 or problem.title:
                blocks.append(Heading(". ".join(filter(None, [f"Problem {problem.name}", problem.title]))))
            blocks += written_out(problem)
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
            steps = [step for derivation in question.derivations for step in derivation.steps]
            entry["steps"] = [x.text() for x in ([Document(question.solution)] if question.solution else steps)]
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
