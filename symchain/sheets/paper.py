"""One student's version of a sheet: its problems with their values drawn, and the answers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import sympy

from symchain.algebra.values import read_values
from symchain.errors import ModelError, NoAnswerError, ParseError
from symchain.render.blocks import Line
from symchain.results import Matrix, Vector
from symchain.sheets.calls import Call, as_state, label, model_call, question_call, with_values
from symchain.sheets.keys import expected, keyed, located, taken
from symchain.sheets.wording import paragraphs
from symchain.solutions import Derivation, NoDerivation, explain
from symchain.syntax import name_key

TEXT_NAMES = {"wording": "text", "questions": "question", "problems": "problem", "marks": "points"}
PROBLEM_KEYS = ("title", "text", "name", "show", "vary", "set", "digits", "question")
QUESTION_KEYS = ("text", "name", "points", "then", "entry", "set", "answer", "significant", "tolerance")


def _at(subject: Any, values: Mapping[str, Any], strictly: bool = False) -> Any:
    """A model or result with those of the values that are its parameters."""
    symbols = getattr(subject, "parameters", None) or getattr(subject, "free_symbols", ())
    names = {name_key(symbol.name): symbol for symbol in symbols}
    used = {name: value for name, value in values.items() if strictly or name_key(name) in names}
    if isinstance(subject, sympy.Basic):
        used = {name: value for name, value in used.items() if name_key(name) in names}
        return subject.xreplace(
            dict(zip((names[name_key(name)] for name in used), read_values(used.values(), symbols)))
        )
    return subject.subs(used) if used else subject


def _named_alone(table: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """An argument that is just the name of a drawn value is that value, as in N = "N"."""
    return {
        key: values.get(x, x) if isinstance(x, str) and key not in ("ask", "model") else x
        for key, x in with_values(dict(table), values).items()
    }


class Problem:
    """A model with its wording and questions."""

    def __init__(self, number: int, table: Mapping[str, Any], values: Mapping[str, Any], folder: Path) -> None:
        self._table, self.values, self.folder = dict(table), values, folder
        own = taken(self._table, PROBLEM_KEYS, TEXT_NAMES)
        self.name = str(own.get("name", number))
        self.title: str = expected(own.get("title", ""), str, "title", 'title = "Two heads"')
        self.wording: list[Line] = paragraphs(expected(own.get("text", ""), str, "text", 'text = "A coin ..."'), values)
        show = own.get("show", [])
        self.show = list(
            keyed(dict.fromkeys(map(str, show if isinstance(show, list) else [show])), ["matrix", "diagram"])
        )
        self._digits = own.get("digits")
        tables = own.get("question", [])
        tables = expected([tables] if isinstance(tables, dict) else tables, list, "question", "[[problem.question]]")
        if not tables:
            raise ParseError("It has no question. Add one under a line [[problem.question]].")
        self.questions = [
            Question(
                self,
                self.name + _letters(place) * (len(tables) > 1),
                expected(x, dict, "question", "[[problem.question]]"),
            )
            for place, x in enumerate(tables)
        ]

    @cached_property
    def call(self) -> Call | None:
        """What builds the model; None for a problem that gives all its own answers."""
        with located(f"Problem {self.name}"):
            return (
                model_call(_named_alone(self._table, self.values), self.folder, PROBLEM_KEYS) if self._table else None
            )

    @cached_property
    def model(self) -> Any:
        call = self.call
        with located(f"Problem {self.name}"):
            if call is None:
                raise ParseError(
                    'It has no model. Add one, as in model = "MarkovChain" with matrix = "[0.6 0.4; 0.7 0.3]".'
                )
            return _at(call(), self.values)

    def rounded(self, subject: Any) -> Any:
        if self._digits is None:
            return subject
        return subject.numeric(self._digits) if hasattr(subject, "numeric") else subject.evalf(self._digits)


def _unquoted(value: Any) -> Any:
    return float(value) if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,9}(\.[0-9]+)?\s*", value) else value


def _letters(place: int) -> str:
    return _letters(place // 26 - 1) * (place >= 26) + chr(ord("a") + place % 26) if place >= 0 else ""


class Question:
    """`answer` is None where the right answer is that there is none; `refusal` then says why."""

    def __init__(self, problem: Problem, name: str, table: Mapping[str, Any]) -> None:
        self.problem, self._table = problem, dict(table)
        with located(f"Question {name}"):
            self._own = own = taken(self._table, QUESTION_KEYS, TEXT_NAMES)
            self.name = str(own.get("name", name))
            self.values = expected(own.get("set", {}), dict, "set", 'set = {p = "1/2"}')
            self.values = _named_alone(self.values, problem.values)
            self.wording = paragraphs(
                expected(own.get("text", ""), str, "text", 'text = "Find ..."'), {**problem.values, **self.values}
            )
            self.points: int | float = expected(_unquoted(own.get("points", 1)), int | float, "points", "points = 2")
            if not 0 <= self.points < float("inf"):
                raise ParseError(f"It has {self.points} points. Give 0 or more.")
        self.settings = {key: own[key] for key in ("significant", "tolerance") if key in own}
        """For the checker."""
        self.ask = str(next((value for key, value in table.items() if key.lower() == "ask"), ""))

    @cached_property
    def _solved(self) -> tuple[list[Call], Any, NoAnswerError | None]:
        if "answer" in self._own:
            with located(f"Question {self.name}"):
                keyed(self._table, QUESTION_KEYS)
                given = with_values(self._own["answer"], self.problem.values)
                return (
                    [],
                    given if isinstance(given, bool) else _given(given, {**self.problem.values, **self.values}),
                    None,
                )
        subject, calls = self.problem.model, []
        if not hasattr(subject, "parameters"):  # a ranking or a fit, which is itself an answer
            calls += [self.problem.call] if self.problem.call else []
        with located(f"Question {self.name}"):
            subject = self.problem.rounded(_at(subject, self.values, strictly=True))
            for table in self._asked(needed=not calls):
                calls.append(
                    question_call(subject, _named_alone(table, self.problem.values), self.problem.folder, QUESTION_KEYS)
                )
                try:
                    subject = calls[-1]()
                except NoAnswerError as refusal:
                    return calls, None, refusal
            return calls, self._entry(subject), None

    def _asked(self, needed: bool) -> Iterator[Mapping[str, Any]]:
        if self.ask:
            yield self._table
        else:
            if len(self._table) == 1 or not needed:
                keyed(self._table, [*QUESTION_KEYS, "ask"])  # the one stray key may be "ask" mistyped
            if needed:
                raise ParseError(
                    'It does not say what to work out. Add a line such as ask = "stationary_distribution".'
                )
        then = self._own.get("then", [])
        for table in then if isinstance(then, list) else [then]:
            yield expected({"ask": table} if isinstance(table, str) else table, dict, "then", 'then = "mean"')

    def _entry(self, whole: Any) -> Any:
        if "entry" not in self._own:
            return whole
        entry = _named_alone({"entry": self._own["entry"]}, self.problem.values)["entry"]
        entry = [label(x) if isinstance(x, str) else x for x in (entry if isinstance(entry, list) else [entry])]
        if isinstance(whole, Matrix):
            if len(entry) not in (1, 2):
                raise ParseError('An entry of a matrix is a row and a column, as in entry = ["dry", "rainy"].')
            whole, entry = whole.row(as_state(entry[0], whole.rows)), entry[1:]
        if isinstance(whole, Vector):
            state = as_state(entry if len(entry) > 1 else entry[0], whole.keys()) if entry else None
            return whole if not entry else whole.select(state) if isinstance(state, list) else whole[state]
        for key in entry:
            try:
                whole = whole[key]
            except (KeyError, IndexError, TypeError):
                raise ModelError(f"The answer has no entry {key!r}. Remove it, to see the whole answer.") from None
        return whole

    @property
    def answer(self) -> Any:
        return self._solved[1]

    @property
    def refusal(self) -> NoAnswerError | None:
        return self._solved[2]

    @property
    def assumptions(self) -> Any:
        """The region on which the answer holds."""
        subjects = (getattr(call.function, "__self__", None) or [*call.leading, None][0] for call in self._solved[0])
        return next((x.assumptions for x in subjects if x is not None and hasattr(x, "assumptions")), sympy.true)

    @cached_property
    def derivations(self) -> list[Derivation]:
        """One for each call on the way to the answer that has one."""
        found = []
        for function, leading, arguments in self._solved[0]:
            with located(f"Question {self.name}"):
                try:
                    found.append(explain(function, *leading, **arguments))
                except (NoDerivation, NoAnswerError):
                    continue
        return found

    @property
    def derivation(self) -> Derivation | None:
        """That which ends in the answer itself, if there is one."""
        calls = self._solved[0]
        last = self.derivations[-1] if self.derivations else None
        direct = last is not None and last.query == calls[-1].function.__name__ and "entry" not in self._own
        return last if direct else None


def _given(answer: Any, values: Mapping[str, Any]) -> Any:
    """An answer that the teacher typed: a formula, or a list or a table of them."""
    if isinstance(answer, list | dict):
        entries: dict[Any, Any] = (
            dict(enumerate(answer)) if isinstance(answer, list) else {label(key): x for key, x in answer.items()}
        )
        return _at(Vector(entries), values)
    return _at(read_values([answer], infinite=True)[0], values)


@dataclass(frozen=True)
class Paper:
    title: str
    wording: Sequence[Line]
    student: str | None
    problems: Sequence[Problem]

    @property
    def questions(self) -> list[Question]:
        return [question for problem in self.problems for question in problem.questions]
