"""LaTeX that was laid out for a page, put back on one line."""

import re

from symchain import limits
from symchain.syntax.matrices import latex_rows, split_matrix, split_outside

_ALIGNED = re.compile(r"\\begin\{(aligned|align\*?|equation\*?|gather\*?|split)\}(.*)\\end\{\1\}", re.DOTALL)
_PAIRS = re.compile(r"\\begin\{array\}\{rl\}(.*)\\end\{array\}", re.DOTALL)
_BREAK = re.compile(r"\\\\")
_INDENT = re.compile(r"^\s*&?\s*(?:\\q?quad\b\s*(?:\{\})?\s*)*")
_DEFINITION = re.compile(r"(\\?[A-Za-z]+_\{\d+\})\s*&?=(.*)", re.DOTALL)


def unfolded(text: str) -> str:
    """Lines are joined, names that follow "where" are written out, and the bands of a wide matrix become one."""
    if pairs := _PAIRS.fullmatch(text):
        return "; ".join(row.replace(": &", ":", 1).strip() for row in split_outside(pairs[1], _BREAK))
    if not (aligned := _ALIGNED.fullmatch(text)):
        return text
    body, _, tail = aligned[2].partition(r"\text{where}")
    definitions: list[str] = []
    for line in filter(None, _lines(tail)):
        if _DEFINITION.match(line) or not definitions:
            definitions.append(line)
        else:
            definitions[-1] = _joined([definitions[-1], line])
    text = _joined(_lines(body))
    for _ in definitions:  # one may use another
        for found in filter(None, map(_DEFINITION.match, definitions)):
            text = text.replace(found[1], f"{{({found[2]})}}")
            limits.check("text_length", len(text), "The answer, with its names written out,")
    return _one_matrix(text.split(r"\text{and}\quad")) if r"\text{and}\quad" in text else text


def _lines(body: str) -> list[str]:
    return [_INDENT.sub("", "".join(cells)).strip() for cells in latex_rows(body)]


def _joined(lines: list[str]) -> str:
    """A long number goes on without a gap."""
    return re.sub(r"(?<=\d)\0(?=\d)", "", "\0".join(lines)).replace("\0", " ").strip()


def _one_matrix(bands: list[str]) -> str:
    rows: dict[str, list[str]] = {}
    for band in bands:
        table, factor = split_matrix(band)
        for label, *cells in table:
            if label or not set(cells) <= set(rows.get(label, ())):  # the header is repeated for further rows
                rows.setdefault(label, []).extend(cells)
    body = r" \\ ".join(" & ".join([label, *cells]) for label, cells in rows.items())
    return rf"{factor}\begin{{matrix}}{body}\end{{matrix}}"
