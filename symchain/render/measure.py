"""Roughly how much room a piece of LaTeX takes, in ems, without running TeX."""

import re
from functools import lru_cache

from symchain.render.names import TOKEN

_TOKEN = re.compile(f"[0-9]+|{TOKEN.pattern}", re.DOTALL)
_WIDTHS = {
    **dict.fromkeys(["+", "-", r"\times", r"\pm"], 1.22),
    **dict.fromkeys(["=", "<", ">", r"\le", r"\ge", r"\ne", r"\approx", r"\to", r"\in"], 1.34),
    **dict.fromkeys([r"\sum", r"\prod", r"\int", r"\ln", r"\lim", r"\cos", r"\sin", r"\cdots", r"\dots"], 1.5),
    **dict.fromkeys([r"\min", r"\max", r"\det", r"\gcd", r"\exp", r"\log"], 1.9),
    **dict.fromkeys([r"\left", r"\right", r"\,"], 0.2),
    **dict.fromkeys([" ", "\n", r"\displaystyle", r"\limits", r"\hline", r"\mathit", r"\mathrm", r"\boxed"], 0.0),
    **dict.fromkeys("()[]|,.!'ijlrt", 0.4),
    r"\quad": 1.0,
    r"\qquad": 2.0,
    r"\ ": 0.34,
    r"\cdot": 0.72,
    r"\sqrt": 1.0,
    r"\mid": 0.84,
    r"\infty": 1.0,
    **dict.fromkeys("mwMW", 0.95),
}


@lru_cache(maxsize=4096)
def width(latex: str) -> float:
    tokens = _TOKEN.findall(re.sub(r"\\\\\[[^\]]*\]", r"\\\\", latex))[::-1]
    return _table(tokens, 0.0)


def text_width(text: str) -> float:
    return sum(
        0.34 if c in " iljtfr.,()" else 0.8 if c.isupper() or c in "mw" or not c.isascii() else 0.52 for c in text
    )


def _table(tokens: list[str], padding: float) -> float:
    """Up to the end of a group or an environment. The tokens are a stack."""
    columns, place, cell = [0.0], 0, 0.0
    while True:
        token = tokens[-1] if tokens else "}"
        if token not in ("}", r"\end", "&", "\\\\"):
            cell += _item(tokens)
            continue
        del tokens[-1:]
        columns[place] = max(columns[place], cell)
        place, cell = place + 1 if token == "&" else 0, 0.0
        columns += [0.0] * (place == len(columns))
        if token in ("}", r"\end"):
            return sum(columns) + padding * len(columns)


def _argument(tokens: list[str]) -> str:
    text = ""
    while tokens and (token := tokens.pop()) != "}":
        text += token
    return text[1:]


def _item(tokens: list[str]) -> float:
    token = tokens.pop() if tokens else ""
    if token.isdigit():
        return 0.5 * len(token)
    if token == "{":
        return _table(tokens, 0.0)
    if token in ("_", "^"):
        size = _item(tokens)
        if tokens[-1:] in (["_"], ["^"]):
            tokens.pop()
            size = max(size, _item(tokens))
        return 0.72 * size + 0.05
    if token in (r"\frac", r"\binom"):
        return max(_item(tokens), _item(tokens)) + (0.25 if token == r"\frac" else 1.5)
    if token == r"\text":
        return text_width(_argument(tokens))
    if token == r"\begin":
        if _argument(tokens) == "array":
            _argument(tokens)
        size = _table(tokens, 1.0)
        _argument(tokens)
        return size
    return _WIDTHS.get(token, 0.76 if token.isupper() else 0.57)
