"""Text to tokens. Plain, Unicode and LaTeX spellings of one thing become one token here."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from symchain import limits
from symchain.errors import ParseError
from symchain.syntax.names import GREEK, GREEK_NAMES, SUBSCRIPTS, VARIANTS, spelling


class Token(NamedTuple):
    kind: str
    text: str
    position: int


def _spellings(kind: str, text: str, *others: str) -> dict[str, tuple[str, str]]:
    return dict.fromkeys((text, *others), (kind, text))


_SIGNS = {
    **_spellings("SIGN", "+"),
    **_spellings("SIGN", "-", "−", "–"),
    **_spellings("TIMES", "*", "·", "⋅", "×", "∗", r"\cdot", r"\times", r"\ast"),
    **_spellings("OVER", "/", "÷", "⁄", "∕", r"\div"),
    **_spellings("POWER", "^", "**"),
    **_spellings("SUFFIX", "!"),
    **_spellings("SUFFIX", "%", r"\%"),
    **_spellings("RELATION", "<", r"\lt"),
    **_spellings("RELATION", ">", r"\gt"),
    **_spellings("RELATION", "<=", "≤", "⩽", r"\le", r"\leq", r"\leqslant"),
    **_spellings("RELATION", ">=", "≥", "⩾", r"\ge", r"\geq", r"\geqslant"),
    **_spellings("RELATION", "=", "=="),
    **_spellings("RELATION", "!=", "≠", r"\ne", r"\neq"),
    **_spellings("_AND", "and", "&", "&&", "∧", r"\land", r"\wedge"),
    **_spellings("_OR", "or", "∨", r"\lor", r"\vee"),
    **_spellings("_COMMA", ",", ";"),
    **_spellings("OPEN", "("),
    **_spellings("OPEN", "["),
    **_spellings("OPEN", "{", r"\{"),
    **_spellings("CLOSE", ")"),
    **_spellings("CLOSE", "]"),
    **_spellings("CLOSE", "}", r"\}"),
    **_spellings("BAR", "|", r"\vert", r"\lvert", r"\rvert"),
    **_spellings("PAIRED", "frac", r"\frac", r"\dfrac", r"\tfrac", r"\cfrac", r"\nicefrac"),
    **_spellings("PAIRED", "binom", r"\binom", r"\dbinom", r"\tbinom"),
    **_spellings("ROOT", r"\sqrt"),
    "√": ("NAME", "sqrt"),
    "∞": ("NAME", "oo"),
    r"\infty": ("NAME", "oo"),
}
del _SIGNS["frac"], _SIGNS["binom"]  # without a backslash these are ordinary names
_LATEX_FUNCTIONS = {"exp", "ln", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max"}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"
_RAISED = str.maketrans(_SUPERSCRIPTS, "0123456789+-n")
_VULGAR = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
_INDEX = rf"(?:_\{{[A-Za-z0-9, ]+\}}|[{SUBSCRIPTS}]+)"
_TOKEN = re.compile(
    rf"""
    (?P<skip>[\s$~\u200b\ufeff]+|\\[,;:! ()\[\]]
        |\\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle|textstyle|boxed)(?![A-Za-z]))
    |(?P<vulgar>[0-9]*[{_VULGAR}])
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |\\(?:text|mathrm|mathit|operatorname)\s*\{{\s*(?P<word>[A-Za-z](?:[A-Za-z0-9]|\\?_)*)\s*\}}(?P<index>_[0-9]|{_INDEX})?
    |(?P<greek>\\(?:{"|".join([*GREEK, *VARIANTS])})(?![A-Za-z])(?:_[A-Za-z0-9]|{_INDEX})?
        |[{"".join(GREEK_NAMES)}](?:_?[0-9]+|_[A-Za-z]+|{_INDEX})?)
    |(?P<command>\\[A-Za-z]+|\\[%{{}}])
    |(?P<name>[A-Za-z](?:_?[A-Za-z0-9])*{_INDEX}?)
    |(?P<raised>[{_SUPERSCRIPTS}]+)
    |(?P<sign>\*\*|[<>=!]=|&&|.)
    """,
    re.VERBOSE | re.DOTALL,
)


def unreadable(text: str, position: int, cause: str) -> ParseError:
    """The error for a text, quoting the part around the fault."""
    start = max(0, position - 30) if len(text) > 60 else 0
    shown = "..." * bool(start) + text[start : start + 60] + "..." * (len(text) > start + 60)
    return ParseError(f"Cannot read '{' '.join(shown.split())}': {cause}.")


def number(text: str) -> Fraction:
    """The exact value of a NUMBER token. `Decimal` reads digits of any length, unlike `int`."""
    if text[-1] in _VULGAR:
        return number(text[:-1] or "0") + Fraction(unicodedata.numeric(text[-1])).limit_denominator(10)
    limits.check("exponent", abs(Decimal(text.lower().partition("e")[2] or 0)), f"The exponent of {text[:40]}")  # type: ignore[arg-type]
    return Fraction(Decimal(text))


@lru_cache(maxsize=4096)
def tokenize(text: str) -> tuple[Token, ...]:
    limits.check("text_length", len(text), f"A text of {len(text):,} characters")
    return tuple(_paired_bars(list(_scan(text))))


def _scan(text: str) -> Iterator[Token]:
    position = depth = 0
    owed: list[int] = []  # the bracket depth of each LaTeX argument still to come
    while match := _TOKEN.match(text, position):
        if owed and owed[-1] == depth and (match["number"] or match["name"]):
            match = _TOKEN.match(text, position, position + 1) or match  # \frac12 and \frac pq take one character each
        for token in _tokens(match):
            yield token
            depth += (token.kind == "OPEN") - (token.kind == "CLOSE")
            if token.kind in ("PAIRED", "ROOT"):
                owed += [depth] * (2 if token.kind == "PAIRED" else 1)
            elif owed and owed[-1] == depth and token.text != "]":
                owed.pop()
        position = match.end()


def _tokens(match: re.Match[str]) -> list[Token]:
    found, position = match[0], match.start()
    if match["word"]:
        found = match["word"] + (match["index"] or "")
    if match["skip"]:
        return []
    if found in _SIGNS:
        return [Token(*_SIGNS[found], position)]
    if match["number"] or match["vulgar"]:
        return [Token("NUMBER", found, position)]
    if match["raised"]:
        return [token._replace(position=position) for token in _scan(f"^({found.translate(_RAISED)})")]
    if match["command"] and found[1:] not in _LATEX_FUNCTIONS:
        raise unreadable(match.string, position, f"the LaTeX command {found} is not supported")
    if match["sign"]:
        raise unreadable(match.string, position, f"{found!r} (character {position + 1}) has no meaning in a formula")
    return [Token("WORD" if match["word"] else "NAME", spelling(found), position)]


def _paired_bars(tokens: list[Token]) -> Iterator[Token]:
    """Turn |x| into abs(x): a bar closes if one is open and a value has just ended."""
    bars, after_value = 0, False
    for token in tokens:
        if token.kind == "BAR":
            closes = bars > 0 and after_value
            bars += -1 if closes else 1
            if not closes:
                yield token._replace(kind="NAME", text="abs")
            token = token._replace(kind="CLOSE" if closes else "OPEN")
        after_value = token.kind in ("NUMBER", "NAME", "WORD", "CLOSE", "SUFFIX")
        yield token
