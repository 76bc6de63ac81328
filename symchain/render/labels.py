"""State labels in each notation. A label is the user's text and stays text."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from itertools import islice

from symchain.syntax.names import GREEK_NAMES

_LATEX = {
    **{character: f"\\{character}" for character in "%&_#${}"},
    **{letter: f"$\\{name}$" for letter, name in GREEK_NAMES.items()},
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "∅": r"$\varnothing$",
    "[": "{[}",
}
_MOST_LISTED = 12


def label_text(label: Hashable) -> str:
    if isinstance(label, frozenset):
        return "{" + listing(sorted(label, key=_natural)) + "}"
    if isinstance(label, tuple):
        return "(" + ", ".join(map(label_text, label)) + "," * (len(label) == 1) + ")"
    text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(label))
    return text or "∅"


def quoted(label: Hashable) -> str:
    """A label inside a message."""
    text = repr(str(label)) if isinstance(label, str) else label_text(label)
    return text if len(text) <= 60 else f"{text[:57]}..."


def listing(labels: Iterable[Hashable], quote: bool = False) -> str:
    """The first few labels."""
    shown = [quoted(label) if quote else label_text(label) for label in islice(labels, _MOST_LISTED + 1)]
    return ", ".join(shown if len(shown) <= _MOST_LISTED else [*shown[:-1], "..."])


def _natural(label: Hashable) -> tuple[int, float, str]:
    return (0, label, "") if isinstance(label, int) else (1, 0, str(label))


def escape_latex(text: str) -> str:
    """Text for LaTeX's text mode. What pdflatex has no glyph for is shown by its code point."""
    return "".join(_LATEX.get(c) or (c if ord(c) < 0x100 else _foreign(c)) for c in text)


def _foreign(character: str) -> str:
    letter = unicodedata.normalize("NFKD", character)[0]
    return letter if letter.isascii() and letter.isalnum() else f"[U+{ord(character):04X}]"


def label_latex(label: Hashable) -> str:
    """The label for maths mode."""
    text = label_text(label)
    if text == "∅":
        return r"\varnothing"
    return text if re.fullmatch(r"-?\d+|\((?:-?\d+(?:, )?)*\)", text) else rf"\text{{{escape_latex(text)}}}"


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$#~&!])", r"\\\1", text)
