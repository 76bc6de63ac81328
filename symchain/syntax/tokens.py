"""Text to tokens. Plain, Unicode and LaTeX spellings of one thing become one token here."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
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
    **_spellings("SIGN", "-", "−", "–", "—", "‐", "‑"),
    **_spellings("TIMES", "*", "·", "⋅", "∙", "•", "×", "∗", r"\cdot", r"\times", r"\ast"),
    **_spellings("OVER", "/", "÷", "⁄", "∕", r"\div"),
    **_spellings("POWER", "^", "**"),
    **_spellings("SUFFIX", "!"),
    **_spellings("SUFFIX", "%", r"\%"),
    **_spellings("RELATION", "<", r"\lt"),
    **_spellings("RELATION", ">", r"\gt"),
    **_spellings("RELATION", "<=", "≤", "⩽", r"\le", r"\leq", r"\leqslant"),
    **_spellings("RELATION", ">=", "≥", "⩾", r"\ge", r"\geq", r"\geqslant"),
    **_spellings("RELATION", "=", "=="),
    **_spellings("RELATION", "!=", "≠", "<>", "/=", r"\ne", r"\neq"),
    **_spellings("_AND", "and", "&", "&&", "∧", r"\land", r"\wedge"),
    **_spellings("_OR", "or", "∨", r"\lor", r"\vee"),
    **_spellings("_COMMA", ",", ";"),
    **dict.fromkeys("if for when whenever provided then else otherwise elsewhere : ..".split(), ("_COMMA", "if")),  # noqa: SIM905
    **_spellings("INFIX", r"\over"),
    **_spellings("INFIX", r"\choose"),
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
    r"\lbrace": ("OPEN", "{"),
    r"\rbrace": ("CLOSE", "}"),
    "√": ("NAME", "sqrt"),
    "∛": ("NAME", "cbrt"),
    "∞": ("NAME", "oo"),
    r"\infty": ("NAME", "oo"),
}
del _SIGNS["frac"], _SIGNS["binom"]  # without a backslash these are ordinary names
_RANGES = {"Σ": "Sum", "∑": "Sum", r"\sum": "Sum", "∫": "Integral"}
_BRACKETED = {
    **dict.fromkeys(("⌊", r"\lfloor"), (("NAME", "floor"), ("OPEN", "("))),
    **dict.fromkeys(("⌈", r"\lceil"), (("NAME", "ceiling"), ("OPEN", "("))),
    **dict.fromkeys(("⌋", r"\rfloor", "⌉", r"\rceil"), (("CLOSE", ")"),)),
}
_LATEX_FUNCTIONS = re.compile(r"\\(?:exp|ln|log|(?:arc)?(?:sin|cos|tan)|sinh|cosh|tanh|coth|min|max|erfc?)")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱʲᵏᵐᵗˣᴺ"
_RAISED = str.maketrans(_SUPERSCRIPTS, "0123456789+-()nijkmtxN")
_STYLED = re.compile("[\U0001d400-\U0001d7ff\uff01-\uff5eℎⅇⅈ]")  # as pasted from an equation editor
_PROSE = re.compile(r"(\\(?:text(?:rm|normal|it)?|mbox)\s*\{)((?:[^{}]|\{[^{}]*\})*)\}")
_WORD = r"[A-Za-z](?:[A-Za-z0-9]|\\?_)*"
_VULGAR = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
_INDEX = rf"(?:_\{{[A-Za-z0-9, ]+\}}|[{SUBSCRIPTS}]+)"
_TOKEN = re.compile(
    rf"""
    (?P<begin>(?:\\left\s*\\\{{\s*)?\\begin\{{(?:d?cases\*?|array\}}\s*\{{[^{{}}]*)\}})
    |(?P<end>\\end\{{(?:d?cases\*?|array)\}})
    |(?P<row>\\\\(?:\[[0-9.]+[a-z]+\])?)
    |(?P<skip>[\s$~\u200b\ufeff\u2061\u2062]+|\\[,;:! ()\[\]]|\\(?:left|right)\.
        |\\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle|textstyle|boxed|mathbf|boldsymbol)(?![A-Za-z]))
    |(?P<ranging>\\sum|\\prod|[∑∏]|∫(?=\[)|[ΣΠ](?=_?[\[{{(][^\]}})]*[=:]))(?:\s*\\limits)?\s*_?
    |(?P<either>(?<=\)\ )\|(?=\ (?:\(|Eq|Ne)))
    |(?P<vulgar>[0-9]*[{_VULGAR}])
    |(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |\\(?:text|mathrm|mathit|operatorname)\s*\{{\s*(?P<word>{_WORD})\s*\}}(?P<index>_[0-9]|{_INDEX})?
    |(?P<greek>\\(?:{"|".join([*GREEK, *VARIANTS, "log"])})(?![A-Za-z])(?:_[A-Za-z0-9]|{_INDEX})?
        |[{"".join(GREEK_NAMES)}](?:_?[0-9]+|_[A-Za-z]+|{_INDEX})?)
    |(?P<command>\\[A-Za-z]+|\\[%{{}}])
    |(?P<name>[A-Za-z](?:_?[A-Za-z0-9])*{_INDEX}?)
    |(?P<raised>[{_SUPERSCRIPTS}]+)
    |(?P<sign>\*\*|[<>=!/]=|<>|&&|\.\.|.)
    """,
    re.VERBOSE | re.DOTALL,
)


class Unreadable(ParseError):
    """A fault at a known place in a text."""

    text = ""
    position = 0


def unreadable(text: str, position: int, cause: str) -> Unreadable:
    """The error for a text, quoting the part around the fault."""
    start = max(0, position - 30) if len(text) > 60 else 0
    shown = "..." * bool(start) + text[start : start + 60] + "..." * (len(text) > start + 60)
    error = Unreadable(f"Cannot read '{' '.join(shown.split())}': {cause}.")
    error.text, error.position = text, position
    return error


def number(text: str) -> Fraction:
    """The exact value of a NUMBER token. `Decimal` reads digits of any length, unlike `int`."""
    if text[-1] in _VULGAR:
        return number(text[:-1] or "0") + Fraction(unicodedata.numeric(text[-1])).limit_denominator(10)
    limits.check("exponent", abs(Decimal(text.lower().partition("e")[2] or 0)), f"The exponent of {text[:40]}")  # type: ignore[arg-type]
    return Fraction(Decimal(text))


@lru_cache(maxsize=4096)
def tokenize(text: str) -> tuple[Token, ...]:
    limits.check("text_length", len(text), f"A text of {len(text):,} characters")
    return tuple(_paired_bars(_single_separators(list(_scan(_PROSE.sub(_unwrapped, plain_letters(text)))))))


def plain_letters(text: str) -> str:
    return text if text.isascii() else _STYLED.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)


def _unwrapped(prose: re.Match[str]) -> str:
    """LaTeX's text mode, unless it holds one name. Blanks keep every character in its place."""
    return prose[0] if re.fullmatch(rf"\s*{_WORD}\s*", prose[2]) else f"{' ' * len(prose[1])}{prose[2]} "


def _single_separators(tokens: list[Token]) -> list[Token]:
    """Cases are a list of values and conditions, so ", if" is one separator and a final "otherwise" is none."""
    kept: list[Token] = []
    for separates, group in groupby(enumerate(tokens), lambda pair: pair[1].kind == "_COMMA"):
        places, run = zip(*group)
        if not separates or all(token.text == "," for token in run):
            kept += run
        elif kept and kept[-1].kind != "OPEN" and places[-1] + 1 < len(tokens):
            kept += run[:1] * (tokens[places[-1] + 1].kind != "CLOSE")
    return kept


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
    if match["begin"]:
        return [Token("OPEN", "{", position)]
    if match["end"]:
        return [Token("_COMMA", "if", position), Token("CLOSE", "}", position)]
    if match["row"] or (found == "&" and "\\begin" in match.string):
        return [Token("_COMMA", "if", position)]
    if match["ranging"]:
        return [Token("RANGING", _RANGES.get(match["ranging"], "Product"), position)]
    if match["either"]:
        return [Token("_OR", "or", position)]
    if found in _BRACKETED:
        return [Token(*part, position) for part in _BRACKETED[found]]
    if found in _SIGNS:
        return [Token(*_SIGNS[found], position)]
    if match["number"] or match["vulgar"]:
        return [Token("NUMBER", found, position)]
    if match["raised"]:
        return [token._replace(position=position) for token in _scan(f"^({found.translate(_RAISED)})")]
    if match["command"] and not _LATEX_FUNCTIONS.fullmatch(found):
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
