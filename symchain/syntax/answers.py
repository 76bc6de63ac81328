"""One formula or condition as a student types it. The key's symbols win, and an ambiguity gets a reading."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import combinations
from typing import Any

import sympy

from symchain.caching import cached_property
from symchain.syntax.echo import echo
from symchain.syntax.expressions import CONSTANTS, FUNCTIONS, Meaningless, as_condition, as_value
from symchain.syntax.names import GREEK, name_key
from symchain.syntax.parser import Node, parse_loosely
from symchain.syntax.phrases import in_symbols
from symchain.syntax.readings import Settler
from symchain.syntax.scope import PIECE, with_following
from symchain.syntax.special import ONLY_AS_SPELT, RESIDUE, SPECIAL, AnswerBuilder
from symchain.syntax.tokens import Token, tokenize, unreadable

_MOST_DOUBTS_TRIED = 3
_CONSTANTS = {
    **CONSTANTS,
    **dict.fromkeys(("infinite", "Infinite", "infty", "INF", "Inf"), sympy.oo),
    **dict.fromkeys(("nan", "NaN", "undefined"), sympy.nan),
    **dict.fromkeys(("False", "false"), sympy.false),
    "Pi": sympy.pi,
    "Res": RESIDUE,
}
_UNLESS_BOUND = {sympy.Symbol("i"): sympy.I, sympy.Symbol("I"): sympy.I, sympy.Symbol("E"): sympy.E}
_RUN_FUNCTIONS = ("sqrt", "exp", "ln", "log", "sinh", "cosh", "sin", "cos", "tan", "Phi", "min", "max")
_DELTA = re.compile(r"delta_?(?:(\d+)_?([A-Za-z])|([A-Za-z])_?(\d+))")
_PLACED_ROOT = re.compile(r"root_?(\d+)")
_LONE_NUMBER = re.compile(r"[-+]?#(?:%|\*#\^[-+({]*#[)}]?)?")


class Vocabulary:
    """The names that an answer may use."""

    def __init__(self, symbols: Iterable[sympy.Symbol], defined: dict[str, sympy.Expr] | None = None) -> None:
        self.symbols = tuple(symbols)
        self.defined = defined or {}
        self._known = {name_key(symbol.name): symbol for symbol in self.symbols} | self.defined

    def __contains__(self, name: object) -> bool:
        return name_key(str(name)) in self._known

    def defining(self, name: str, value: sympy.Expr) -> "Vocabulary":
        return Vocabulary(self.symbols, self.defined | {name_key(name): value})

    def meaning(self, name: str) -> sympy.Basic:
        key = name_key(name)
        return self._known[key] if key in self._known else _CONSTANTS[name] if name in _CONSTANTS else sympy.Symbol(key)

    @lru_cache(maxsize=4096)  # noqa: B019
    def read(self, text: str) -> "Reading":
        text = in_symbols(text, self)
        tokens = tuple(self._resolved(text))
        return Reading(self, text, tokens, parse_loosely(text, tokens))

    def _resolved(self, text: str) -> Iterator[Token]:
        tokens = tokenize(text)
        lone = {token.text for token in tokens if token.kind == "NAME" and PIECE.fullmatch(token.text)}
        for token, following in with_following(tokens):
            name = token.text
            if token.kind not in ("NAME", "WORD"):
                yield token
            elif name in self or name in _CONSTANTS:
                yield token._replace(kind="NAME")
            elif (root := _PLACED_ROOT.fullmatch(name)) and following == "(":
                yield token._replace(kind="FUNCTION", text=f"root{root[1]}")
            elif _is_function(name, following):
                yield token._replace(kind="FUNCTION")
            elif delta := _DELTA.fullmatch(name):
                call = self._resolved("KroneckerDelta({}, {})".format(*filter(None, delta.groups())))
                yield from (part._replace(position=token.position) for part in call)
            elif token.kind == "NAME" and (pieces := self._pieces(name, following, lone)):
                for place, (kind, piece) in enumerate(pieces):
                    yield Token(kind, piece, token.position + place)
            elif PIECE.fullmatch(name) or re.fullmatch(r"[A-Za-z]+_\w+", name):
                yield token._replace(kind="NAME")
            else:
                what = "a known function" if following == "(" else "mathematics, or a name in this question"
                raise unreadable(text, token.position, f"{name!r:.30} (character {token.position + 1}) is not {what}")

    def _pieces(self, name: str, following: str, lone: set[str]) -> list[tuple[str, str]] | None:
        """The factors of a run such as `npq`, `te`, `2psqrt` or `ln2`. A short run may have one unknown letter."""
        known = sorted({*self._known, *lone - {name}, "pi", "e"}, key=len, reverse=True)
        pieces: list[tuple[str, str]] = []
        rest, strangers = re.sub(r"_(?=\d)", "", name), 0
        while rest:
            function = next((f for f in _RUN_FUNCTIONS if rest.startswith(f)), "")
            symbol = next((k for k in known if rest.startswith(k)), "")
            digits = re.match(r"\d+", rest)
            if len(function) > len(symbol):
                pieces.append(("FUNCTION", function))
            elif symbol:
                pieces.append(("NAME", symbol))
            elif digits and pieces and (pieces[-1][0] == "FUNCTION" or (digits[0] == rest and following == "^")):
                pieces.append(("NUMBER", digits[0]))
            elif (piece := PIECE.match(rest)) and not strangers:
                strangers += piece[0] not in ("i", "I")
                pieces.append(("NAME", piece[0]))
            else:
                return None
            rest = rest[len(pieces[-1][1]) :]
        if len(pieces) < 2 or name in GREEK or ("_" in name.strip("_0123456789") and strangers):
            return None
        return None if strangers and (len(pieces) > 3 or (("NAME", "e") in pieces and following != "^")) else pieces


def _is_function(name: str, following: str) -> bool:
    key = name.lower()
    if key in FUNCTIONS:
        return following in ("(", "{", "[") or key not in ("eq", "ne")
    spelt = ONLY_AS_SPELT.get(key, name)
    called = following in ("(", "{", "[") or (following == "^" and len(key) > 2) or key.startswith("log")
    return key in SPECIAL and called and name in (spelt if isinstance(spelt, tuple) else (spelt,))


class Reading:
    """One way to read a text."""

    def __init__(
        self, vocabulary: Vocabulary, text: str, tokens: Sequence[Token], tree: Node, flipped: Sequence[int] = ()
    ) -> None:
        self._source = vocabulary, text, tokens, tree
        settler = Settler(text, flipped)
        self._tree = settler.settled(tree)
        self.doubts = settler.doubts
        self.echo = echo(self._tree)

    @cached_property
    def others(self) -> list["Reading"]:
        places = range(min(self.doubts, _MOST_DOUBTS_TRIED))
        return [Reading(*self._source, flipped) for count in places for flipped in combinations(places, count + 1)]

    def _built(self, finish: Callable[[Any], Any], numerals: dict[int, sympy.Expr]) -> Any:
        vocabulary, text, *_ = self._source
        try:
            items = AnswerBuilder(vocabulary.meaning, numerals).build(self._tree)
            built = finish(items[0] if len(items) == 1 else items)
            unbound = built.free_symbols & _UNLESS_BOUND.keys()
            constants = {symbol: _UNLESS_BOUND[symbol] for symbol in unbound if symbol.name not in vocabulary}
            return built.subs(constants) if constants else built
        except Meaningless as fault:
            raise unreadable(text, 0, str(fault)) from None
        except (TypeError, ValueError):
            raise unreadable(text, 0, "it compares or counts with what is not a real number") from None

    @cached_property
    def value(self) -> sympy.Expr:
        return self._built(as_value, {})

    @cached_property
    def condition(self) -> Any:
        return self._built(as_condition, {})

    @property
    def uses_definitions(self) -> bool:
        return bool(self._source[0].defined)

    def calls(self, name: str) -> bool:
        """Whether a bracket follows the name, as if it were a function."""
        return any(
            token.text == name and following == "(" for token, following in with_following(tuple(self._source[2]))
        )

    @cached_property
    def is_elementary(self) -> bool:
        """Whether it has no function but exponentials and square roots."""
        calls = (token.text for token in self._source[2] if token.kind in ("FUNCTION", "RANGING") or token.text == "!")
        return set(calls) <= {"exp", "sqrt"}

    @cached_property
    def is_lone_number(self) -> bool:
        """Whether the text is one number, perhaps as a percentage or times a power of ten."""
        tokens = self._source[2]
        shape = "".join("#" if token.kind == "NUMBER" else token.text for token in tokens)
        numbers = [token.text for token in tokens if token.kind == "NUMBER"]
        return _LONE_NUMBER.fullmatch(shape.strip("{}")) is not None and numbers[1:2] in ([], ["10"])

    @cached_property
    def decimals(self) -> list[tuple[int, Decimal]]:
        """The numbers that may have been rounded, with their positions. They keep their trailing zeros."""
        numbers = [token for token in self._source[2] if token.kind == "NUMBER" and token.text.isascii()]
        chosen = numbers[:1] if self.is_lone_number else [token for token in numbers if not token.text.isdigit()]
        return [(token.position, Decimal(token.text)) for token in chosen]

    def template(self, stand_ins: dict[int, sympy.Expr]) -> sympy.Expr:
        """The value with something else in place of the numbers at these positions."""
        return self._built(as_value, stand_ins)
