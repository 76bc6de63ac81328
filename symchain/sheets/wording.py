"""A teacher's wording. It is plain text, but for drawn values in braces and simple mathematics between dollar signs."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

import sympy

from symchain.algebra.values import read_values
from symchain.errors import ParseError, SymchainError
from symchain.render.blocks import Line
from symchain.render.formulas import verbatim, written
from symchain.render.labels import SIGNS, words_latex
from symchain.render.names import COMMANDS, TOKEN, Label, filled
from symchain.render.rewriting import in_decimals
from symchain.sheets.drawn import at, has_decimals
from symchain.syntax.names import GREEK

# As in Pandoc, a dollar sign opens only before a non-space and closes only after one, so prices stay text.
_MATHS = re.compile(r"(?<![\\$])\$(?=\S)([^$]*[^$\s\\])\$(?![\d$])")
_OTHER_MARKS = re.compile(r"\$\$([^$]+)\$\$|\\[(\[]([^$]+?)\\[)\]]")
_PLACE = re.compile(r"\{([^{}]+)\}")
_BREAK = re.compile(
    r"\n\s*\n|\n(?=\s*(?:\(?(?:[a-z]|[ivx]+|\d+)\)|[-*•]|\d\.) )"
)  # an empty line, or an item of a list
_LOST_BACKSLASH = re.compile(
    r"[\f\x08]|\t(?:imes|heta|o\b|au\b|ext|ilde|frac)|\r(?:ho|ight|angle)|\$\S[^$\n]*\n(?:u|e|eq|otin)\b|\$\nu\b"
)
_ARGUMENTS = {"_": 1, "^": 1, r"\frac": 2, r"\binom": 2}
_ARGUMENTS |= {
    rf"\{word}": 1 for word in ("hat", "tilde", "bar", "sqrt", "mathrm", "mathbf", "mathbb", "mathcal", "mathit")
}
_UNSAFE = {r"\left", r"\right", r"\big", r"\limits", r"\displaystyle", r"\operatorname", r"\text"}
_MOST_DEPTH = 20


def shown_value(value: Any) -> Any:
    """A drawn value as mathematics if it is a number or a formula, and else as text."""
    try:
        (number,) = read_values([value], infinite=True)
    except SymchainError:
        return Label(str(value))
    if isinstance(value, float) or re.fullmatch(r"[\d.]+%?", str(value)):  # as the teacher typed it
        return verbatim(str(value), str(value).replace("%", r"\%"))
    return Label(value) if number.is_Symbol and len(number.name) > 1 and number.name not in GREEK else number


class _Unreadable(Exception):
    pass


def _group(tokens: list[str], depth: int) -> str:
    """Safe LaTeX up to a closing brace. Only listed commands pass, each with its arguments."""
    text, scripts = "", ""
    while tokens and tokens[-1] != "}":
        token = tokens[-1]
        scripts = scripts + token if token in "_^'" else scripts if token == " " else ""
        if scripts.count("_") > 1 or scripts.count("^") > 1 or "^'" in scripts.replace("_", "") or "'_'" in scripts:
            raise _Unreadable
        text += _item(tokens, depth)
    return text


def _item(tokens: list[str], depth: int) -> str:
    token = tokens.pop() if tokens else "}"
    if depth > _MOST_DEPTH:
        raise _Unreadable
    if token == "{":
        inside = _group(tokens, depth + 1)
        if not tokens:
            raise _Unreadable
        return "{" + inside + tokens.pop()
    if token in _ARGUMENTS:
        arguments = []
        for _ in range(_ARGUMENTS[token]):
            while tokens[-1:] == [" "]:
                tokens.pop()
            if tokens[-1:] in (["_"], ["^"], ["'"], ["["]):
                raise _Unreadable
            arguments.append("{" + _item(tokens, depth + 1) + "}")
        return token + "".join(arguments)
    if token == r"\text" and tokens[-1:] == ["{"] and "}" in tokens:
        words = "".join(iter(tokens.pop, "}"))[1:]
        if re.fullmatch(r"[A-Za-z0-9 .,'-]*", words):
            return words_latex(words) or "{}"
    if token in (r"\left", r"\right"):
        return "{}"
    if token in COMMANDS - _UNSAFE:
        return token + " " * token[-1].isalpha()
    if re.fullmatch(r"[A-Za-z0-9 +\-*/=<>|(),.;:!'\[\]]", token):
        return token
    if token in SIGNS and not token.isascii():
        return f"{{{SIGNS[token]}}}"
    raise _Unreadable


def _value(inside: str, values: Mapping[str, Any]) -> Any:
    """What a name in braces stands for, or a formula in such names; None if it is neither."""
    if inside in values:
        return shown_value(values[inside])
    names = set(re.findall(r"[^\W\d]\w*", inside))
    if not names or not names <= values.keys() or not re.search(r"[-+*/^\d]", inside):
        return None
    try:
        value = at(read_values([inside], sympy.symbols(sorted(names)))[0], values)
    except SymchainError:
        return None
    return in_decimals(value) if has_decimals([values[name] for name in names]) else value


def _placed(found: re.Match[str], values: Mapping[str, Any]) -> str:
    """A value inside mathematics, with the brackets or the dot that its neighbours call for."""
    before, after = found.string[: found.start()].rstrip(), found.string[found.end() :].lstrip()
    is_argument = re.search(
        r"(?:[_^]|\\(?:frac|binom)(?:\{(?:[^{}]|\{[^{}]*\})*\})?|\\(?:sqrt|hat|bar|tilde))$", before
    )
    if re.search(r"\\(?:text|math\w+)$", before) or (value := _value(found[1], values)) is None:
        return found[0]
    if is_argument:  # LaTeX's own braces, unless they hold a name that stands nowhere else
        elsewhere = re.search(rf"(?<![\\A-Za-z]){re.escape(found[1])}(?![A-Za-z])", f"{before} {after}")
        return found[0] if elsewhere or found[1] not in values else f"{{{written(value, True)}}}"
    latex = written(value, True)
    plain = re.fullmatch(r"[\d.]+|\\?[A-Za-z]+|\\text\{.*\}", latex)
    beside = re.search(r"[\w})]$", re.sub(r"\\[A-Za-z]+$", "\\\\", before))
    loose = isinstance(value, sympy.Add) or latex[0] == "-"
    gripped = after[:1] in ("^", "!") or before.endswith("/")
    if not plain and (gripped or (loose and (before[-1:] not in "=<>(," or after[:1] not in "=<>),"))):
        return f"({latex})"
    dot = r"\cdot " * bool(beside and re.match(r"[\d.]|\\frac", latex))
    return dot + (latex if latex.startswith(r"\frac") else f"{{{latex}}}") + r"\cdot " * after[:1].isdigit()


def _mathematics(source: str, values: Mapping[str, Any]) -> Any:
    """None if it is not the simple LaTeX that is accepted."""
    source = re.sub(r"\\[dt]frac(?![a-z])", r"\\frac", source).replace(r"\operatorname", r"\mathrm")
    source = _PLACE.sub(lambda found: _placed(found, values), source)
    tokens = TOKEN.findall(source)[::-1]
    try:
        latex = _group(tokens, 0)
    except _Unreadable:
        return None
    return None if tokens else verbatim(re.sub(" +", " ", filled(source, (), latex=False)), latex)


def _words(text: str, values: Mapping[str, Any]) -> Iterator[Any]:
    for place, part in enumerate(_PLACE.split(text.replace(r"\$", "$"))):
        if not place % 2:
            yield part
        elif (value := _value(part, values)) is not None:
            yield value
        elif close := get_close_matches(part, values, n=1, cutoff=0.75):
            raise ParseError(f"The wording has {{{part}}}, which has no value. Did you mean {{{close[0]}}}?")
        else:
            yield f"{{{part}}}"


def paragraphs(text: str, values: Mapping[str, Any]) -> list[Line]:
    if _LOST_BACKSLASH.search(text):
        raise ParseError(
            "The wording has a backslash inside double quotes, which TOML drops. Use single quotes: '...'."
        )
    lines = []
    for paragraph in filter(None, (" ".join(part.split()) for part in _BREAK.split(text))):
        parts: list[Any] = []
        marked = _OTHER_MARKS.sub(lambda found: f"${(found[1] or found[2]).strip()}$", paragraph)
        for place, piece in enumerate(_MATHS.split(marked)):
            mathematics = _mathematics(piece, values) if place % 2 else None
            parts += [mathematics] if mathematics else _words(f"${piece}$" if place % 2 else piece, values)
        lines.append(Line(*parts))
    return lines
