"""One student's version of a sheet: its problems, with their values drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symchain.caching import cached_property
from symchain.errors import ParseError
from symchain.render.blocks import Line
from symchain.sheets.calls import Call, model_call
from symchain.sheets.drawn import Values, at, check_used, filled_table, has_decimals
from symchain.sheets.keys import TEXT_NAMES, expected, keyed, located, taken
from symchain.sheets.question import Question
from symchain.sheets.wording import paragraphs

__all__ = ["PROBLEM_KEYS", "Paper", "Problem", "Question"]

PROBLEM_KEYS = ("title", "text", "name", "show", "vary", "set", "digits", "decimals", "question")


class Problem:
    """A model with its wording and questions. `shared` values are the whole sheet's, which it need not use."""

    def __init__(self, number: int, table: Mapping[str, Any], shared: Values, values: Values, folder: Path) -> None:
        self._table, self._own_values, self.values, self.folder = dict(table), values, {**shared, **values}, folder
        own = taken(self._table, PROBLEM_KEYS, TEXT_NAMES)
        self._mentions = repr([self._table, own.get("text"), own.get("question")])
        self.name = str(own.get("name", number))
        self.title: str = expected(own.get("title", ""), str, "title", 'title = "Two heads"')
        self.wording = paragraphs(expected(own.get("text", ""), str, "text", 'text = "A coin ..."'), self.values)
        show = show if isinstance(show := own.get("show", []), list) else [show]
        self.show = list(keyed(dict.fromkeys(map(str, show)), ["matrix", "diagram"]))
        self.digits = own.get("digits")
        typed = has_decimals([self._table, self.values])
        self.decimals: bool = expected(own.get("decimals", typed), bool, "decimals", "decimals = true")
        tables = own.get("question", [])
        tables = expected([tables] if isinstance(tables, dict) else tables, list, "question", "[[problem.question]]")
        if not tables:
            raise ParseError("It has no question. Add one under a line [[problem.question]].")
        names = [self.name + _letters(place) * (len(tables) > 1) for place in range(len(tables))]
        self.questions = [
            Question(self, name, expected(x, dict, "question", "[[problem.question]]"))
            for name, x in zip(names, tables)
        ]

    @property
    def has_model(self) -> bool:
        """A problem that gives all its own answers needs none."""
        return bool(self._table)

    def built(self, values: Values) -> tuple[Call, Any]:
        """The call that makes the model, and the model before its parameters get their values."""
        with located(f"Problem {self.name}"):
            if not self.has_model:
                raise ParseError('It has no model. Add one, as in matrix = "[0.6 0.4; 0.7 0.3]".')
            call = model_call(filled_table(self._table, values), self.folder, PROBLEM_KEYS)
            general = call()
            check_used(self._own_values, self._mentions, getattr(general, "parameters", ()))
            return call, general

    @cached_property
    def general(self) -> tuple[Call, Any]:
        return self.built(self.values)

    @cached_property
    def model(self) -> Any:
        _, general = self.general
        with located(f"Problem {self.name}"):
            return at(general, self.values)


def _letters(place: int) -> str:
    return _letters(place // 26 - 1) * (place >= 26) + chr(ord("a") + place % 26) if place >= 0 else ""


@dataclass(frozen=True)
class Paper:
    title: str
    wording: Sequence[Line]
    student: str | None
    problems: Sequence[Problem]

    @property
    def questions(self) -> list[Question]:
        return [question for problem in self.problems for question in problem.questions]
