"""Whatever is given as a key, in the few shapes that the checker knows."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import is_dataclass
from itertools import islice
from typing import Any

import sympy

from symchain.algebra.values import exact
from symchain.applications.decisions.results import Plan
from symchain.applications.hidden.results import Decoding
from symchain.chains.base import ChainBase
from symchain.chains.reversibility import Reversibility
from symchain.checking.given import plain
from symchain.checking.kinds import Classification
from symchain.checking.laws import Law
from symchain.checking.records import Record
from symchain.checking.roots import with_roots
from symchain.checking.shapes import (
    KINDS,
    AnyOf,
    Claim,
    Entries,
    Labels,
    Listing,
    Period,
    Rows,
    Shape,
    Value,
)
from symchain.checking.states import States
from symchain.checking.unordered import Unordered
from symchain.errors import ModelError, ParseError
from symchain.formats.encoding import state_from_cell
from symchain.render.names import Name
from symchain.results import Distribution, Matrix, Vector
from symchain.syntax import Scope, outlines, split_matrix
from symchain.syntax.answers import Vocabulary
from symchain.syntax.expressions import CONSTANTS
from symchain.syntax.matrices import scaled
from symchain.syntax.scope import PIECE
from symchain.syntax.tokens import tokenize

_NOT_PARAMETERS = {"e", "pi", "Phi", "C", "W", "I"}
_MAIN_FIELDS = ("value", "chain", "matrix")  # what a record with several parts is mainly asked for
_MOST_TIES = 500


class Uncheckable(ModelError):
    """The key is of a sort that no typed answer can be compared with."""


class Reader:
    """Finds the shape of a key. The model's states and the name of the query settle what a bare list is."""

    def __init__(self, symbols: tuple[sympy.Symbol, ...], assumed: list[Any], states: Any, query: str) -> None:
        self._symbols, self._assumed, self._query = symbols, assumed, query
        self._states = None if states is None else States(states)
        self.noise = sympy.S.Zero

    def shape(self, key: Any) -> Shape:
        if isinstance(key, ChainBase):
            key = key.matrix
        if isinstance(key, Vector):
            return Entries(States(key.keys()), [Value(self._exact(value)) for value in key])
        if isinstance(key, Matrix):
            return Rows(States(key.rows), States(key.columns), [list(map(self._exact, row)) for row in key])
        if isinstance(key, Distribution):
            return Law(key)
        if isinstance(key, sympy.MatrixBase) and 1 in key.shape:
            key = list(key)
        key = plain(key)
        if isinstance(key, Mapping):
            return self._mapping(key)
        if isinstance(key, Decoding):
            paths = list(islice(key.paths(), _MOST_TIES))
            states = States(key._states)
            best = AnyOf([Labels(path, states) for path in paths], complete=len(paths) == key.count)
            return Record({"path": best, "probability": self.shape(key.probability), "count": None})
        if isinstance(key, Plan):
            actions = States({action for best in key.best_actions.values() for action in best}, complete=False)
            ties = [AnyOf([Labels(x, actions) for x in key.best_actions[state]]) for state in key.policy]
            policy = Entries(States(key.policy), ties)
            return Record({"policy": policy, "values": self.shape(key.values), "best_actions": None})
        if isinstance(key, Reversibility):
            law = None if key.law is None else self.shape(key.law)
            return Record({"holds": Claim(sympy.sympify(key.holds, strict=True), "reversible"), "law": law})
        for name in _MAIN_FIELDS if is_dataclass(key) else ():
            if getattr(key, name, None) is not None:
                return self.shape(getattr(key, name))
        if isinstance(key, frozenset) and not (key and all(isinstance(part, frozenset) for part in key)):
            return Unordered(list(map(self.shape, key))) if any(map(_is_formula, key)) else self._labels(key)
        if isinstance(key, list | tuple | frozenset):
            return self._list(list(key))
        return self._text(key) if isinstance(key, str) else self._single(key)

    def _single(self, key: Any) -> Shape:
        if isinstance(key, sympy.Basic) and key.has(sympy.Derivative, Name):
            raise Uncheckable("An answer cannot be checked against an equation in unknowns. Give its solution.")
        if isinstance(key, bool | sympy.logic.boolalg.Boolean) and not isinstance(key, sympy.Symbol):
            quality = self._query.removeprefix("is_").replace("_", " ") * self._query.startswith("is_")
            return Claim(exact(sympy.sympify(key, strict=True)), quality)
        if self._query == "period":
            return Period(sympy.sympify(key, strict=True))
        if isinstance(key, float):
            return Value(self._exact(sympy.Float(key)))
        if isinstance(key, sympy.Expr):
            return Value(self._exact(key))
        if not hasattr(key, "as_integer_ratio") and not hasattr(key, "_mpf_"):
            raise Uncheckable(f"An answer cannot be checked against {type(key).__name__}. Give one of its values.")
        return Value(
            self._exact(sympy.sympify(key, strict=True))
            if hasattr(key, "_mpf_")
            else sympy.Rational(*key.as_integer_ratio())
        )

    def _exact(self, value: sympy.Expr) -> sympy.Expr:
        """Also notes how precise the floats are, unless they are short decimals or small fractions."""
        for number in () if value.is_Rational else value.atoms(sympy.Float):
            if number._prec != 53 or exact(number).q > 10**6:
                self.noise = max(self.noise, sympy.Rational(16 if number._prec >= 53 else 4, 2**number._prec))
        return value if value.is_Rational else exact(value)

    def _labels(self, key: Any) -> Labels:
        members = [x for part in key for x in (part if isinstance(part, frozenset) else [part])]
        states = self._states or States(dict.fromkeys(members), complete=False)
        return Labels(key, states, self._query.partition("_")[0])

    def _mapping(self, key: Mapping[Hashable, Any]) -> Shape:
        if key and key.keys() <= KINDS:
            return Classification({str(kind): sympy.sympify(holds, strict=True) for kind, holds in key.items()})
        if key and all(isinstance(root, sympy.Expr) and type(times) is int for root, times in key.items()):
            return Unordered(list(map(self.shape, key)), list(key.values()))
        if key and all(isinstance(x, str) and _is_word(x) for x in key.values()):
            actions = States(dict.fromkeys(key.values()), complete=False)
            return Entries(States(key), [Labels(action, actions) for action in key.values()])
        rows = [plain(row) for row in key.values()]
        if rows and all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
            return self._rows(States(key), States(rows[0]), [[row[j] for j in rows[0]] for row in rows])
        return Entries(States(key), self._together(list(key.values())))

    def _list(self, key: list[Any]) -> Shape:
        key = [frozenset(part) if isinstance(part, set) else part for part in key]
        if self._query == "solve_for" or (
            key and all(isinstance(part, Vector) for part in key) and self._query not in ("filter", "smooth")
        ):
            return Unordered(self._together(key))
        if not key or self._query.endswith("_states"):
            return self._labels(frozenset(key))
        if all(isinstance(part, frozenset) for part in key):
            return self._labels(key)
        places = States(range(len(key)))
        if all(isinstance(row, list | tuple | Vector) and len(row) == len(key[0]) for row in key):
            columns = States(key[0].keys() if isinstance(key[0], Vector) else range(len(key[0])))
            return self._rows(places, columns, key)
        if all(type(part) is int or (isinstance(part, str) and (part.isalpha() or not part)) for part in key):
            words = any(isinstance(part, str) and (_is_word(part) or part.isupper()) for part in key)
            ordered = self._labels(key) if words else Entries(places, self._together(key))
            return Listing(ordered, self._labels(frozenset(key))) if len(set(key)) == len(key) else ordered
        return Entries(places, self._together(key))

    def _rows(self, rows: States, columns: States, table: list[Any]) -> Shape:
        cells = iter(self._together([cell for row in table for cell in row]))
        return Rows(rows, columns, [[next(cells).values()[0] for _ in row] for row in table])

    def _together(self, parts: list[Any]) -> list[Shape]:
        """A name in one entry counts in all."""
        self._assumed = [*self._assumed, *(part for part in parts if isinstance(part, str | sympy.Expr))]
        scope = Scope(self._assumed, self._symbols)
        return [self._formula(part, scope) if isinstance(part, str) else self.shape(part) for part in parts]

    def _text(self, text: str) -> Shape:
        text = outlines.unwrapped(text)
        if text.lower() in ("yes", "no", "true", "false"):
            return self._single(text.lower() in ("yes", "true"))
        if text in KINDS:
            return self._mapping({text: True})
        if self._states and text in self._states.labels:
            return Labels(text, self._states)
        named = " ".join(map(str, [*self._assumed, *self._symbols]))
        if text and all(_is_word(word) and word not in named and word not in CONSTANTS for word in text.split()):
            return Labels(text, States([text], complete=False))
        try:
            return self._formula(text, Scope([text, *self._assumed], self._symbols))
        except ParseError:
            if (structure := _structure(text)) is None:
                raise
        return self.shape(structure)

    def _formula(self, text: str, scope: Scope) -> Shape:
        """As a model reads it or, if it has what only an answer may have, as an answer."""
        names = {token.text for token in tokenize(text) if token.kind == "NAME" and PIECE.fullmatch(token.text)}
        vocabulary = Vocabulary([*map(sympy.Symbol, names - _NOT_PARAMETERS), *self._symbols])
        try:
            if "Phi" not in names:
                return Value(scope.value(text))
        except ParseError:
            if vocabulary.read(text).doubts:
                raise
        reading = vocabulary.read(text)
        try:
            return Value(with_roots(reading.value, frozenset(self._symbols)))
        except ParseError:
            return self._single(reading.condition)


def _structure(text: str) -> Any:
    """A key that is typed as a list by state, as sets, or as a vector or matrix; None if it is none of those."""
    pairs = [outlines.assigned(item) for item in outlines.items(outlines.opened(text))]
    if pairs and all(len(sides) == 2 for sides in pairs):
        return {state_from_cell(name.strip("'\"")): value.strip("'\"") for name, value in pairs}
    if text.startswith("{"):
        groups = outlines.items(text if outlines.opened(text) == text else outlines.opened(text))
        if not groups or not all(group.startswith("{") for group in groups):
            return frozenset(map(state_from_cell, groups))
        return [frozenset(map(state_from_cell, outlines.items(outlines.opened(group)))) for group in groups]
    rows, factor = split_matrix(text)
    cells = [scaled(row, factor or "1") for row in rows]
    if sum(map(len, rows)) < 2:
        return None
    return [cell for row in cells for cell in row] if 1 in (len(rows), len(rows[0])) else cells


def _is_formula(member: Any) -> bool:
    return isinstance(member, sympy.Expr) or (
        isinstance(member, str) and re.search(r"\d[/.]\d|sqrt", member) is not None
    )


def _is_word(text: str) -> bool:
    return not text or (text.isalpha() and len(text) > 2 and not PIECE.fullmatch(text) and text != "inf")
