"""State labels in each notation. A label is the user's text and stays text."""

import re
from collections.abc import Hashable, Iterable
from itertools import groupby, islice
from unicodedata import normalize

from symchain.syntax.names import GREEK_NAMES, SUBSCRIPTS

_COMMANDS = (  # noqa: SIM905
    "le ge ne approx infty times cdot to leftarrow uparrow downarrow leftrightarrow in sum prod surd pm varnothing "
    "partial cup cap circ bullet"
).split()
# Maths mode has each of these in pdflatex, MathJax, KaTeX and MathML alike, which text mode does not.
SIGNS = {
    **{letter: f"\\{name}" for letter, name in GREEK_NAMES.items()},
    **{sign: f"\\{command}" for sign, command in zip("≤≥≠≈∞×·→←↑↓↔∈∑∏√±∅∂∪∩∘•", _COMMANDS)},
    **{character: f"^{{{plain}}}" for character, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ⁺⁻°", [*"0123456789n+-", r"\circ"])},
    **{character: f"_{{{plain}}}" for character, plain in zip(SUBSCRIPTS, "0123456789")},
    **{character: character for character in "<>|"},
    "−": "-",
    "\\": r"\backslash",
    "~": r"\sim",
    "^": r"\wedge",
}
_RESERVED = "%&_#${}"
_IN_TEXT = {
    **{character: f"${command}$" for character, command in SIGNS.items()},
    **{character: f"\\{character}" for character in _RESERVED},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
    "`": "{`}",
    '"': "''",
}
_IN_MATHS = {
    **{character: f"{{{command}}}" for character, command in SIGNS.items()},
    **{character: f"\\{character}" for character in _RESERVED},
    "[": "{[}",
    "`": r"\text{‘}",
    '"': r"\text{”}",
}
# Latin letters and punctuation, less those that the default fonts of pdflatex lack.
_TYPESET = re.compile("(?![ĄąĘęĮįŲųĐđÐðÞþŊŋĦħĸĿŀŉŦŧſ«»])[ -~\xa0-ſ–—‘’“”…€]")
_SPECIAL = re.compile("[^A-Za-z0-9 .,:;()]")
_LIGATURE = re.compile("-(?=-)")  # TeX would make a dash of the spins "+--"
_MOST_LISTED = 12


def label_text(label: Hashable) -> str:
    if isinstance(label, frozenset):
        return "{" + listing(sorted(label, key=natural_order)) + "}"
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


def natural_order(label: Hashable) -> tuple[int, float, str]:
    """For the members of a set: numbers by size, and then the rest by their text."""
    return (0, label, "") if isinstance(label, int) else (1, 0, str(label))


def escape_latex(text: str) -> str:
    """Text for LaTeX's text mode."""
    text = re.sub(r'(?<![^\s(])"(?=\w)', "“", normalize("NFC", text))
    return _LIGATURE.sub("-{}", _SPECIAL.sub(lambda found: _IN_TEXT.get(found[0]) or _glyph(found[0]), text))


def _glyph(character: str) -> str:
    """What pdflatex cannot set is shown by its code point, which `with_glyphs` undoes."""
    return character if _TYPESET.match(character) else " " if character.isspace() else f"(U+{ord(character):04X})"


def with_glyphs(latex: str) -> str:
    """LaTeX for a browser, which has every letter."""
    return re.sub(r"\(U\+(10[0-9A-F]{4}|[0-9A-F]{4,5})\)", _letter, latex)


def _letter(code: re.Match[str]) -> str:
    character = chr(int(code[1], 16))
    return character if character.isprintable() and not character.isascii() else code[0]


def words_latex(text: str) -> str:
    """Text for maths mode."""
    runs = ((special, "".join(run)) for special, run in groupby(normalize("NFC", text), _IN_MATHS.__contains__))
    latex = "".join(
        "".join(map(_IN_MATHS.__getitem__, run)) if special else rf"\text{{{''.join(map(_glyph, run))}}}"
        for special, run in runs
    )
    return _LIGATURE.sub(r"-}\\text{", latex)


def label_latex(label: Hashable) -> str:
    """The label for maths mode."""
    text = label_text(label)
    return text if re.fullmatch(r"-?[0-9]+|\((?:-?[0-9]+, )*-?[0-9]+\)", text) else words_latex(text)
