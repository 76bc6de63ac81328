"""A question of a sheet, with its answer and its worked solution."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from symchain.algebra.values import read_digits
from symchain.caching import cached_property
from symchain.errors import LimitError, ModelError, NoAnswerError, NoClosedFormError, ParseError
from symchain.render.documents import Document
from symchain.render.labels import label_text
from symchain.render.rewriting import names_in
from symchain.results import Distribution, Matrix, Vector
from symchain.sheets.calls import Call, as_state, label, question_call, states_of
from symchain.sheets.drawn import at, check_used, filled_table, has_decimals, with_values
from symchain.sheets.keys import TEXT_NAMES, expected, keyed, located, taken
from symchain.sheets.wording import paragraphs
from symchain.solutions import Derivation, NoDerivation, explain

if TYPE_CHECKING:
    from symchain.sheets.paper import Problem

_DIGITS_TO_MARK = 30
_KEYS = ("text", "name", "points", "then", "entry", "set", "digits", "answer", "solution", "significant", "tolerance")


class _Solved(NamedTuple):
    calls: list[Call]
    answer: Any = None
    refusal: NoAnswerError | None = None
    entry: Any = None
    """The state, or the row and column, if the answer is one entry of what the last call gives."""
    whole: bool = True


class Question:
    """`answer` is None where the right answer is that there is none; `refusal` then says why.

    An answer in words, which only the teacher can mark, is a `Document`.
    """

    def __init__(self, problem: Problem, name: str, table: Mapping[str, Any]) -> None:
        self.problem, self._given, self._table = problem, table, dict(table)
        with located(f"Question {name}"):
            self._own = own = taken(self._table, _KEYS, TEXT_NAMES)
            self.name = str(own.get("name", name))
            self._set = filled_table(expected(own.get("set", {}), dict, "set", 'set = {p = "1/2"}'), problem.values)
            self.values = {**problem.values, **self._set}
            self.wording = paragraphs(expected(own.get("text", ""), str, "text", 'text = "Find ..."'), self.values)
            self.solution = paragraphs(
                expected(own.get("solution", ""), str, "solution", 'solution = "..."'), self.values
            )
            """The teacher's own, which takes the place of the derivation."""
            self.points: int | float = expected(_unquoted(own.get("points", 1)), int | float, "points", "points = 2")
            if not 0 <= self.points < float("inf"):
                raise ParseError(f"It has {self.points} points. Give 0 or more.")
        self.settings = {key: own[key] for key in ("significant", "tolerance") if key in own}
        """For the checker."""
        self._digits = own.get("digits", problem.digits)
        self.ask = str(next((value for key, value in table.items() if key.lower() == "ask"), ""))
        self.decimals = problem.decimals or has_decimals(own.get("answer"))

    @property
    def request(self) -> str:
        """What is asked, for a question without wording."""
        then = self._own.get("then", [])
        tables = [self._table, *(then if isinstance(then, list) else [then])]
        steps = [_in_words(with_values(table, self.values)) for table in tables if table]
        steps += [f"the entry {_spelt(self._own['entry'])}"] if "entry" in self._own else []
        where = f", at {_spelt(self._set)[1:-1]}" * bool(self._set)
        return f"Find: {'; then '.join(steps)}{where}." * bool(steps)

    def unrounded(self) -> Question:
        """The question to mark against: without its `digits`, or with many more if there is no exact answer."""
        if self._digits is None:
            return self
        exact, precise = (Question(self.problem, self.name, self._given) for _ in range(2))
        exact._digits, precise._digits = None, max(read_digits(self._digits), _DIGITS_TO_MARK)
        with suppress(NoClosedFormError, LimitError):
            if not isinstance(exact.refusal, NoClosedFormError):
                return exact
        return precise

    @cached_property
    def _solved(self) -> _Solved:
        problem = self.problem
        if "answer" in self._own or (self.solution and not self._table):
            model = problem.general[1] if problem.has_model else None
            with located(f"Question {self.name}"):
                return self._typed(model)
        call, general = problem.built(self.values) if self._set else problem.general
        subject = None if self._set else problem.model
        with located(f"Question {self.name}"):
            used = repr([self._table, problem._table, self._own.get("text"), self._own.get("then")])
            check_used(self._set, used, getattr(general, "parameters", ()))
            subject = at(general, self.values) if subject is None else subject
            if (digits := self._digits) is not None:
                subject = subject.numeric(digits) if hasattr(subject, "numeric") else subject.evalf(digits)
            return self._asked_of(subject, [call])

    def _typed(self, model: Any) -> _Solved:
        from symchain.sheets.typed import typed_answer  # it loads the checker, which most sheets do not need

        if self.ask:
            raise ParseError('It has both "ask" and "answer". Keep one; "solution" can stand beside either.')
        keyed(self._table, _KEYS)
        if "answer" not in self._own:
            return _Solved([], Document(self.solution))
        try:
            parameters = getattr(model, "parameters", [])
            return _Solved([], typed_answer(self._own["answer"], self.values, states_of(model), parameters))
        except NoAnswerError as refusal:
            return _Solved([], refusal=refusal)

    def _asked_of(self, subject: Any, calls: list[Call]) -> _Solved:
        states = states_of(subject)
        entry = filled_table({"entry": self._own.get("entry", [])}, self.values, states)["entry"]
        entry = [label(x) if isinstance(x, str) else x for x in (entry if isinstance(entry, list) else [entry])]
        for table in self._tables(needed=hasattr(subject, "parameters")):  # a ranking or a fit is itself an answer
            table = filled_table(table, self.values, states_of(subject))
            calls.append(question_call(subject, table, self.problem.folder, _KEYS))
            try:
                subject = calls[-1]()
            except NoAnswerError as refusal:
                return _one_limit(calls, entry, refusal) if entry else _Solved(calls, refusal=refusal)
        if not entry:
            return _Solved(calls, subject)
        answer, place = _picked(subject, entry)
        return _Solved(calls, answer, entry=place, whole=False)

    def _tables(self, needed: bool) -> Iterator[Mapping[str, Any]]:
        if self.ask:
            yield self._table
        else:
            if len(self._table) == 1 or not needed:
                keyed(self._table, [*_KEYS, "ask"])  # the one stray key may be "ask" mistyped
            if needed:
                raise ParseError(
                    'It does not say what to work out. Add a line such as ask = "stationary_distribution", '
                    'or your own answer = "..." or solution = "...".'
                )
        then = self._own.get("then", [])
        for table in then if isinstance(then, list) else [then]:
            yield expected({"ask": table} if isinstance(table, str) else table, dict, "then", 'then = "mean"')

    @property
    def answer(self) -> Any:
        return self._solved.answer

    @property
    def refusal(self) -> NoAnswerError | None:
        return self._solved.refusal

    @property
    def assumptions(self) -> Any:
        """The region on which the answer holds."""
        subjects = (getattr(call.function, "__self__", None) or [*call.leading, None][0] for call in self._solved.calls)
        return next((x.assumptions for x in subjects if x is not None and hasattr(x, "assumptions")), sympy.true)

    @cached_property
    def _explained(self) -> list[Derivation | None]:
        calls, entry = self._solved.calls, self._solved.entry
        found: list[Derivation | None] = []
        for call in calls:
            with located(f"Question {self.name}"):
                wanted = inspect.isroutine(call.function) and not _is_known(call, self.answer, found)
                found.append(_derivation(call, entry if call is calls[-1] else None) if wanted else None)
        return found

    @property
    def derivations(self) -> list[Derivation]:
        """One for each call on the way to the answer that has one."""
        return [derivation for derivation in self._explained if derivation is not None]

    @property
    def derivation(self) -> Derivation | None:
        """That which ends in the answer itself, if there is one."""
        direct = self._solved.whole or self._solved.entry is not None
        return self._explained[-1] if direct and self._explained else None


def _in_words(table: Any) -> str:
    arguments = dict(table) if isinstance(table, dict) else {"ask": table}
    asked = str(taken(arguments, ["ask"]).get("ask", "")).replace("_", " ")
    return asked + f" ({_spelt(arguments)[1:-1]})" * bool(arguments)


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ((key, _spelt(part)) for key, part in value.items())
        return "{" + ", ".join(f"{key} {'= ' * (text[:1] not in '<>=')}{text}" for key, text in pairs) + "}"
    return f"[{', '.join(map(_spelt, value))}]" if isinstance(value, list) else label_text(value)


def _derivation(call: Call, entry: Any) -> Derivation | None:
    try:
        return explain(call.function, *call.leading, entry=entry, **call.arguments)
    except (NoDerivation, NoAnswerError):
        return None


def _is_known(call: Call, answer: Any, earlier: list[Derivation | None]) -> bool:
    """Whether the derivation of a law has already shown the mean or the variance that is now asked of it."""
    stem = {"mean": "E[", "variance": r"\operatorname{Var}"}.get(call.function.__name__)
    if not (stem and earlier and (before := earlier[-1]) and isinstance(before.result, Distribution)):
        return False
    shown = (side for step in before.steps for x in step.equations for side in names_in(x))
    return any(x.template.startswith(stem) and before.values.get(x) == answer for x in shown)


def _unquoted(value: Any) -> Any:
    return float(value) if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,9}(\.[0-9]+)?\s*", value) else value


def _picked(whole: Any, entry: list[Any]) -> tuple[Any, Any]:
    """A part of an answer and, if it is one entry of a vector or matrix, its place there."""
    if isinstance(whole, Matrix):
        if len(entry) > 2:
            raise ParseError('An entry of a matrix is a row and a column, as in entry = ["dry", "rainy"].')
        row = as_state(entry[0], whole.rows)
        answer, column = _picked(whole.row(row), entry[1:]) if entry[1:] else (whole.row(row), None)
        return answer, None if column is None else (row, column)
    if isinstance(whole, Vector):
        state = as_state(entry if len(entry) > 1 else entry[0], whole.keys())
        return (whole.select(state), None) if isinstance(state, list) else (whole[state], state)
    for key in entry:
        try:
            whole = whole[key]
        except (KeyError, IndexError, TypeError):
            raise ModelError(f"The answer has no entry {key!r}. Remove it, to see the whole answer.") from None
    return whole, None


def _one_limit(calls: list[Call], entry: list[Any], refusal: NoAnswerError) -> _Solved:
    """One entry of a limit may exist though the whole does not. Of any other refusal, nothing follows for an entry."""
    function, _, arguments = calls[-1]
    chain = getattr(function, "__self__", None)
    place = [*entry] if function.__name__ == "limiting_matrix" else [arguments.get("start"), *entry]
    if not function.__name__.startswith("limiting_") or len(place) != 2 or place[0] is None:
        raise ModelError(f'"entry" picks from an answer that does not exist. {refusal}')
    start, state = (as_state(x, states_of(chain)) for x in place)
    narrower = Call(chain.limiting_probability, (), {"state": state, "start": start})  # type: ignore[union-attr]
    try:
        return _Solved([*calls[:-1], narrower], narrower())
    except NoAnswerError as own:
        return _Solved([*calls[:-1], narrower], refusal=own)
