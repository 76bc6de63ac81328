"""A teacher's wording. It is plain text, but for drawn values in braces and simple mathematics between dollar signs."""

import re
from collections.abc import Mapping
from typing import Any

from symchain.algebra.values import read_values
from symchain.errors import SymchainError
from symchain.render.blocks import Line
from symchain.render.formulas import verbatim, written
from symchain.render.labels import SIGNS, words_latex
from symchain.render.names import COMMANDS, TOKEN, Label, filled
from symchain.syntax.names import GREEK

# As in Pandoc, a dollar sign opens only before a non-space and closes only after one, so prices stay text.
_MATHS = re.compile(r"(?<![\\$])\$(?=\S)([^$]*[^$\s\\])\$(?![\d$])")
_OTHER_MARKS = re.compile(r"\$\$([^$]+)\$\$|\\[(\[]([^$]+?)\\[)\]]")
_PLACE = re.compile(r"\{([^{}\s]+)\}")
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
            if tokens[-1:] in (["_"], ["^"], ["'"]):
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


def _mathematics(source: str, values: Mapping[str, Any]) -> Any:
    """None if it is not the simple LaTeX that is accepted."""
    source = _PLACE.sub(lambda x: f"{{{written(shown_value(values[x[1]]), True)}}}" if x[1] in values else x[0], source)
    source = re.sub(r"\\[dt]frac(?![a-z])", r"\\frac", source).replace(r"\operatorname", r"\mathrm")
    tokens = TOKEN.findall(source)[::-1]
    try:
        latex = _group(tokens, 0)
    except _Unreadable:
        return None
    return None if tokens else verbatim(re.sub(" +", " ", filled(source, (), latex=False)), latex)


def _words(text: str, values: Mapping[str, Any]) -> list[Any]:
    parts = _PLACE.split(text.replace(r"\$", "$"))
    return [
        part if not place % 2 else shown_value(values[part]) if part in values else f"{{{part}}}"
        for place, part in enumerate(parts)
    ]


def paragraphs(text: str, values: Mapping[str, Any]) -> list[Line]:
    lines = []
    for paragraph in filter(None, (" ".join(part.split()) for part in re.split(r"\n\s*\n", text))):
        parts: list[Any] = []
        for place, piece in enumerate(
            _MATHS.split(_OTHER_MARKS.sub(lambda x: f"${(x[1] or x[2]).strip()}$", paragraph))
        ):
            mathematics = _mathematics(piece, values) if place % 2 else None
            parts += [mathematics] if mathematics else _words(f"${piece}$" if place % 2 else piece, values)
        lines.append(Line(*parts))
    return lines
