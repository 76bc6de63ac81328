"""Which symbol each typed name means, given everything else in the model."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import sympy

from symchain.errors import ModelError, SymchainError
from symchain.syntax.expressions import CONSTANTS, FUNCTIONS, Builder, Meaningless, as_condition, as_value
from symchain.syntax.names import GREEK, name_key
from symchain.syntax.parser import parse
from symchain.syntax.tokens import Token, tokenize, unreadable

# What programs write for a missing value. Taken as a parameter, it would hide the gap.
_MISSING = {"nan", "NaN", "NAN", "NA", "None", "null", "NULL", "False", "false", "TRUE", "FALSE"}
PIECE = re.compile(rf"(?:{'|'.join(sorted(GREEK, key=len, reverse=True))}|[A-Za-z])(?:_?[0-9]+)?")
_NAME = r"\s*\\?[^\W\d][\w{}]*\s*"
_SHARED_BOUNDS = re.compile(rf"(\s*[-\d./]+\s*[<≤]=?)?((?:{_NAME},)+{_NAME})([<>≤≥]=?\s*[-\d./]+\s*)")


class Scope:
    """Reads the values and conditions of one model, so that a name means one symbol throughout.

    `context` is every text and SymPy object that will be read. `declared` symbols, and those in the SymPy objects,
    win over constants, functions and the splitting of `pq` into a product.
    """

    def __init__(self, context: Iterable[object] = (), declared: Iterable[sympy.Symbol] = ()) -> None:
        self._declared = {name_key(symbol.name): symbol for symbol in declared}
        brought: dict[str, sympy.Symbol] = {}
        self._spellings: dict[str, str] = {}
        self._uncalled: set[str] = set()
        for item in context:
            if isinstance(item, str):
                self._note_names(item)
            elif isinstance(item, sympy.Basic):
                for symbol in item.free_symbols:
                    if not symbol.is_Symbol:
                        raise ModelError(f"{symbol} is not a plain symbol. Use sympy.Symbol for a parameter.")
                    key = name_key(symbol.name)
                    if key not in self._declared and brought.setdefault(key, symbol) != symbol:
                        raise ModelError(
                            f"Two different SymPy symbols are both called {symbol.name}. Create it once and reuse it."
                        )
        self._declared |= brought

    def value(self, item: str | sympy.Basic) -> sympy.Expr:
        if not isinstance(item, str):
            return self._adopt(item)
        built = self._build(item)
        try:
            return as_value(built[0] if len(built) == 1 else list(built))
        except Meaningless as fault:
            raise unreadable(item, 0, str(fault)) from None

    def conditions(self, item: str | sympy.Basic) -> list[Any]:
        """The conditions that `item` lists. In `0 < p, q < 1` and `a, b > 0` the bounds apply to each name."""
        if not isinstance(item, str):
            return [self._adopt(item)]
        try:
            return [as_condition(built) for built in self._build(separate_bounds(item))]
        except Meaningless as fault:
            raise unreadable(item, 0, str(fault)) from None

    def _note_names(self, text: str) -> None:
        try:
            tokens = tokenize(text)
        except SymchainError:
            return  # reported when this text is read, where its cell is known
        for token, following in with_following(tokens):
            if token.kind in ("NAME", "WORD"):
                if following != "(":
                    self._uncalled.add(token.text)
                key = name_key(token.text)
                if key not in self._spellings or token.text == key:
                    self._spellings[key] = token.text

    def _adopt(self, item: sympy.Basic) -> sympy.Basic:
        twins = {symbol: self._declared.get(name_key(symbol.name), symbol) for symbol in item.free_symbols}
        return item.xreplace({symbol: twin for symbol, twin in twins.items() if twin != symbol})

    def _build(self, text: str) -> tuple[Any, ...]:
        if text.strip().casefold() == "n/a" and "a" not in self._declared:
            raise unreadable(text, 0, "it marks a missing value. Put a number in its place, or write n/(a)")
        tokens = tuple(self._resolve(text))
        meanings = tuple({token.text: self._meaning(token.text) for token in tokens if token.kind == "NAME"}.items())
        return _built(text, tokens, meanings)

    def _meaning(self, name: str) -> sympy.Basic:
        key = name_key(name)
        if key in self._declared:
            return self._declared[key]
        return CONSTANTS[name] if name in CONSTANTS else sympy.Symbol(self._spellings.get(key, name))

    def _resolve(self, text: str) -> Iterator[Token]:
        for token, following in with_following(tokenize(text)):
            name = token.text
            if token.kind not in ("NAME", "WORD"):
                yield token
            elif name_key(name) in self._declared or name in CONSTANTS:
                yield token._replace(kind="NAME")
            elif name in _MISSING:
                raise unreadable(text, token.position, f"{name} marks a missing value. Put a number in its place")
            elif name.lower() in FUNCTIONS and (following in ("(", "{") or name.lower() not in ("eq", "ne")):
                yield token._replace(kind="FUNCTION")
            elif token.kind == "NAME" and (pieces := self._pieces(name, following)):
                yield from (token._replace(text=piece) for piece in pieces)
            elif following == "(" and token.kind == "NAME" and not self._is_parameter(name):
                cause = f"{name} is not a known function. If it is a parameter, write {name}*(...)"
                raise unreadable(text, token.position, cause)
            else:
                yield token._replace(kind="NAME")

    def _is_parameter(self, name: str) -> bool:
        return name in self._uncalled or PIECE.fullmatch(name) is not None or "_" in name

    def _pieces(self, name: str, following: str) -> list[str] | None:
        """The factors of a run such as `pq` or `p_1p_2`, if each is a name in its own right."""
        pieces = PIECE.findall(name)
        if len(pieces) < 2 or "".join(pieces) != name:
            return None
        needed = pieces[:-1] if pieces[-1] == "e" and following == "^" else pieces
        keys = [name_key(piece) for piece in needed]
        return pieces if all(key in self._spellings or key in self._declared for key in keys) else None


def separate_bounds(text: str) -> str:
    if not (shared := _SHARED_BOUNDS.fullmatch(text)):
        return text
    lower, names, upper = shared.groups("")
    return ", ".join(f"{lower}{name}{upper}" for name in names.split(","))


def with_following(tokens: tuple[Token, ...]) -> Iterator[tuple[Token, str]]:
    return zip(tokens, [*(token.text for token in tokens[1:]), ""])


@lru_cache(maxsize=4096)
def _built(text: str, tokens: tuple[Token, ...], meanings: tuple[tuple[str, sympy.Basic], ...]) -> tuple[Any, ...]:
    try:
        return tuple(Builder(dict(meanings).__getitem__).build(parse(text, tokens)))
    except Meaningless as fault:
        raise unreadable(text, 0, str(fault)) from None
