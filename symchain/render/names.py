"""Named quantities, such as h with a state for its index, or P(X₂ = 1). One LaTeX template gives every notation."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import sympy
from sympy.core.symbol import Str

from symchain.render.labels import SIGNS, label_latex, label_text

_SIGN_OF = {command: sign for sign, command in reversed(SIGNS.items()) if command.startswith("\\")}
_MORE_COMMANDS = (  # noqa: SIM905
    "emptyset subset setminus equiv propto forall exists Rightarrow Leftrightarrow mapsto langle rangle varepsilon "
    "varphi prime sim colon"
).split()
WORDS = {
    **_SIGN_OF,
    **{rf"\{word}": word for word in "lim min max ln log exp det gcd sup inf cos sin arg".split()},  # noqa: SIM905
    **dict.fromkeys([r"\left", r"\right", r"\,", r"\!", r"\big", r"\limits", r"\displaystyle"], ""),
    **dict.fromkeys([r"\dots", r"\ldots", r"\cdots", r"\vdots"], "…"),
    **dict.fromkeys([r"\quad", r"\qquad", r"\ ", r"\;"], " "),
    r"\sum": "Σ",
    r"\prod": "Π",
    r"\int": "∫",
    r"\mid": "|",
    r"\notin": "∉",
    r"\leq": "≤",
    r"\geq": "≥",
    r"\neq": "≠",
    r"\{": "｛",
    r"\}": "｝",
    r"\|": "‖",
    r"\wedge": "∧",
    r"\ell": "ℓ",
    r"\top": "T",
    r"\ast": "*",
    r"\%": "%",
    r"\lceil": "⌈",
    r"\rceil": "⌉",
    r"\lfloor": "⌊",
    r"\rfloor": "⌋",
    r"\subseteq": "⊆",
    r"\rightarrow": "→",
    r"\Pr": "Pr",
    **{f"\\{word}": sign for word, sign in zip(_MORE_COMMANDS, "∅⊂∖≡∝∀∃⇒⇔↦⟨⟩εφ′∼:")},
}
"""The commands without an argument that a template may use, with their plain text."""

_UNARY = {"hat": "{}\u0302", "tilde": "{}\u0303", "bar": "{}\u0304", "sqrt": "√({})"}
_UNARY |= dict.fromkeys(["text", "mathrm", "mathbf", "mathbb", "mathcal", "mathit", "operatorname"], "{}")
_BINARY = {"frac": "{}/{}", "binom": "C({}, {})"}
COMMANDS = {*WORDS, *(rf"\{command}" for command in (*_UNARY, *_BINARY))}
_SMALL = {
    "_": dict(zip("0123456789+-=()ijkmnt", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₘₙₜ")),
    "^": dict(zip("0123456789+-()ijkmnT*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱʲᵏᵐⁿᵀ*")),
}
TOKEN = re.compile(r"\\[A-Za-z]+|\\.|#\d|.", re.DOTALL)


def filled(template: str, parts: Sequence[str], latex: bool) -> str:
    """The template with the parts, already in this notation, for #0, #1 and so on."""
    if not latex:
        return _plain(TOKEN.findall(template)[::-1], parts).translate({ord("｛"): "{", ord("｝"): "}"})
    text = re.sub(r"#(\d)", lambda place: parts[int(place[1])], template)
    if any(r"\frac" in part for part in parts) and (call := re.fullmatch(r"([^()]*)\(([^()]*)\)", template)):
        return filled(call[1], parts, True) + rf"\left({filled(call[2], parts, True)}\right)"
    return text


def _plain(tokens: list[str], parts: Sequence[str]) -> str:
    """The text up to the end of a group. The tokens are a stack."""
    text = ""
    while tokens and tokens[-1] != "}":
        token, piece = tokens[-1], _item(tokens, parts)
        if token == r"\frac" and (re.search(r"[\w)/]$", text) or _is_operand(tokens, r"\s*[\w(#Σ∫Π√^!]")):
            piece = f"({piece})"
        elif token in _SMALL and re.search(r"[_^]\w+$", piece) and _is_operand(tokens, r"[\w#]"):
            piece += " "
        text += piece.removeprefix(" ") if text.endswith(" ") else piece
    del tokens[-1:]
    return text


def _is_operand(tokens: list[str], pattern: str) -> bool:
    """Whether what comes next begins so, and would run into the text before it."""
    ahead = "".join(WORDS.get(token, "x" if token[0] == "\\" else token) for token in tokens[:-4:-1] if token != "{")
    return tokens[-1:] != ["_"] and bool(re.match(pattern, ahead))


def _item(tokens: list[str], parts: Sequence[str]) -> str:
    token = tokens.pop() if tokens else ""
    if token == "{":
        return _plain(tokens, parts)
    if token in _SMALL:
        index = _item(tokens, parts)
        if all(character in _SMALL[token] for character in index.replace(" ", "")):
            return "".join(_SMALL[token].get(character, "") for character in index)
        if token == "_":
            return token + index if re.fullmatch(r"[\w∅∞*]+|\([^()]*\)", index) else f"[{index}]"
        return token + index if _is_one_piece(index) or index == "∞" else f"^({index})"
    if token[1:] in _UNARY:
        return _UNARY[token[1:]].format(_item(tokens, parts))
    if token[1:] in _BINARY:
        sides = [_item(tokens, parts) for _ in range(2)]
        return _BINARY[token[1:]].format(*(x if token != r"\frac" or _is_one_piece(x) else f"({x})" for x in sides))
    return parts[int(token[1])] if re.fullmatch(r"#\d", token) else WORDS.get(token, token)


def _is_one_piece(text: str) -> bool:
    return bool(
        re.fullmatch(
            r"[\d.]+|[^\W\d](?:[\u0300-\u036f\u1d40-\u1d6a\u2070-\u209c²³¹ⱼ′]|_\w+|\([^()]*\))*|\([^()]*\)",
            text.strip(),
        )
    )


class Label(sympy.Atom):
    """A state, or any other text of the user's, inside an expression."""

    label: Hashable

    def __new__(cls, label: Hashable) -> Label:
        atom = super().__new__(cls)
        atom.label = label
        return atom

    def __getnewargs__(self) -> tuple[Hashable]:
        return (self.label,)

    def _hashable_content(self) -> tuple[str, ...]:
        return (repr(sorted(map(repr, self.label)) if isinstance(self.label, frozenset) else self.label),)

    def _sympystr(self, _: Any) -> str:
        return label_text(self.label)

    _unicode = _sympystr

    def _latex(self, _: Any) -> str:
        return label_latex(self.label)


def state(label: Any) -> sympy.Basic:
    """A label as mathematics. A set or list of them is shown in braces, and a SymPy expression stays as it is."""
    if isinstance(label, sympy.Basic):
        return label
    return (
        sympy.Integer(label)
        if type(label) is int
        else Label(frozenset(label) if isinstance(label, set | list) else label)
    )


class Name(sympy.Expr):
    """A template and its indices. It is an opaque SymPy expression, so it can stand in sums and be substituted for."""

    is_commutative = True
    is_number = False

    @property
    def template(self) -> str:
        return self.args[0].name

    @property
    def indices(self) -> tuple[Any, ...]:
        return self.args[1:]

    @property
    def is_compact(self) -> bool:
        """Whether a power of it needs no brackets."""
        return not re.search(r"[ ^]", re.sub(r"_\{[^{}]*\}|\(.*\)", "", self.template))

    def written(self, show: Callable[[Any], str], latex: bool) -> str:
        return filled(self.template, list(map(show, self.indices)), latex)

    def _eval_evalf(self, prec: int) -> None:
        return None


def name(template: str, *indices: Any) -> Name:
    r"""A quantity from a LaTeX template, with #0, #1, ... for states or expressions. The template is never user text.

    >>> sc.pretty(name(r"P(X_{#0} = #1 \mid X_0 = #2)", 2, "dry", "R&D"))
    'P(X₂ = dry | X₀ = R&D)'
    """
    return Name(Str(template), *map(state, indices))


def words(sentence: str, *indices: Any) -> list[Any]:
    """The parts of a sentence with templates between dollar signs. The sentence is never user text."""
    return [name(piece, *indices) if place % 2 else piece for place, piece in enumerate(sentence.split("$")) if piece]


class Letter:
    """A family of names: `h[state]`, or `p.at(i, j)` for two indices."""

    def __init__(self, stem: str) -> None:
        self.stem, self.whole = stem, name(stem)

    def __getitem__(self, index: Any) -> Name:
        return name(self.stem + "_{#0}", index)

    def at(self, first: Any, second: Any) -> Name:
        return name(self.stem + pair(first, second), first, second)


def pair(first: Any, second: Any) -> str:
    """The subscript for two indices, which need a comma unless each is one character."""
    return "_{#0#1}" if len(label_text(first)) == len(label_text(second)) == 1 else "_{#0,#1}"
