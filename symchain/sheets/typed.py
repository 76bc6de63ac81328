"""An answer that the teacher typed."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import sympy

from symchain.algebra.conditions import read_conditions
from symchain.algebra.values import read_values
from symchain.checking.absence import denial
from symchain.checking.shapes import KINDS
from symchain.errors import NoAnswerError, ParseError
from symchain.render.documents import Document
from symchain.results import Index, Matrix, Vector
from symchain.sheets.calls import as_state, label
from symchain.sheets.drawn import Values, at, with_values
from symchain.sheets.wording import paragraphs
from symchain.syntax import Scope, split_matrix
from symchain.syntax.names import GREEK

_YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}


def typed_answer(answer: Any, values: Values, states: Sequence[Hashable], parameters: Sequence[sympy.Symbol]) -> Any:
    """Words come back as a `Document`. Words that say that there is no answer are raised, as a query would."""
    if isinstance(answer, str) and (said := " ".join(re.split(r"[\s-]+", answer.strip(" .").lower()))):
        if said in _YES_OR_NO:
            return _YES_OR_NO[said]
        if said in KINDS:
            return {said: True}
        if denial(answer):
            raise NoAnswerError(answer)
        if answer in states or _is_prose(answer, {*values, *map(str, parameters)}):
            return frozenset([answer]) if answer in states else Document(paragraphs(answer, values))
    answer = with_values(answer, values)
    if isinstance(answer, bool):
        return answer
    if isinstance(answer, dict):
        return at(Vector({as_state(label(key), states): x for key, x in answer.items()}), values)
    return at(_listed(answer, states) if isinstance(answer, list) else _formula(answer, states), values)


def _is_prose(text: str, names: set[str]) -> bool:
    """Whether it has a word: two letters or more that are no command, function, Greek letter or parameter."""
    found = set(re.findall(r"(?<![\\\w{])[^\W\d_]{2,}(?![\w(])", text)) - names - {*GREEK, "pi", "oo", "inf", "and"}
    return "$" in text or any(not set(word) <= names for word in found)


def _formula(answer: Any, states: Sequence[Hashable]) -> Any:
    if isinstance(answer, str) and re.search(r"[<>≤≥=]|\\[lg]e", answer):
        return sympy.And(*(part.to_sympy() for part in read_conditions(answer, Scope([answer]))))
    try:
        return read_values([answer], infinite=True)[0]
    except ParseError:
        rows, factor = split_matrix(str(answer))
        if sum(map(len, rows)) < 2:
            raise
    cells = [[f"({factor or 1})*({cell})" for cell in row] for row in rows]
    return _listed(cells[0] if len(cells) == 1 else cells, states)


def _listed(entries: list[Any], states: Sequence[Hashable]) -> Any:
    """A set of states, a list of such sets, or a vector or matrix, labelled by the states if it has their size."""

    def members(items: Any) -> frozenset[Hashable] | None:
        found = [as_state(label(x) if isinstance(x, str) else x, states) for x in items]
        known = all(isinstance(x, Hashable) and not isinstance(x, float) and x in states for x in found)
        return frozenset(found) if known and len(set(found)) == len(found) else None

    def labels(count: int) -> Sequence[Hashable]:
        return states if count == len(states) else range(1, count + 1)

    if not entries or not all(isinstance(row, list) for row in entries):
        words = any(isinstance(x, str) for x in entries)
        if (chosen := members(entries)) is not None and (len(entries) != len(states) or words):
            return chosen
        return Vector(dict(zip(labels(len(entries)), entries)))
    if members([x for row in entries for x in row]) is not None:
        return list(map(members, entries))
    if len(set(map(len, entries))) > 1:
        raise ParseError("The rows of the answer differ in length, and are not classes of states. Fill in each row.")
    flat = Vector({(i, j): x for i, row in enumerate(entries) for j, x in enumerate(row)})
    return Matrix(Index(labels(len(entries))), Index(labels(len(entries[0]))), lambda *place: flat[place], flat._domain)
