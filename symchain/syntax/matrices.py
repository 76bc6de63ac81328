"""A typed matrix to the texts of its cells: `[.6 .4; .7 .3]`, nested lists, lines, or a LaTeX environment."""

import math
import re
from collections.abc import Iterable
from itertools import accumulate, repeat

from symchain import limits
from symchain.errors import ParseError
from symchain.syntax.tokens import unreadable

TIMES = r"(?:\s|[*×·]|\\times|\\cdot){0,20}"
"""What may stand between a factor and a bracket."""

_ENVIRONMENT = re.compile(
    r"\\begin\{(?:(?:[pbBvV]?|p?small)matrix\*?|(?:array|tabular)\}\s*\{[^{}]*)\}"
    r"(?P<body>.*?)\\end\{(?!d?cases)[^{}]*\}",
    re.DOTALL,
)
_FORMULA_BOUNDARY = re.compile(r"\$|\\[\[\]]|=|\\(?:begin|end|label)\{[^{}]*\}|\n\s*\n")
_DECORATION = re.compile(
    r"\\(?:left|right)[()\[\].]|\\(?:centering|caption\{[^{}]*\})|^\s*\[[htbp!H]+\]"
    r"|\\(?:displaystyle|times|cdot|[,;! ])|[*×·]\s*$|[.,;]\s*$"
)
_ASSIGNMENT = re.compile(r"^\s*\w+\s*=")
_WRAPPER = re.compile(r"(?:\w+\.)?(?:Matrix|matrix|array)\((.*)\)", re.DOTALL)
_SCALED = re.compile(r"([^\[\]{};,\n]+?)[\s*×·]*(\[.*\])", re.DOTALL)
_DIVIDED = re.compile(r"(\[.*\])\s*\.?/\s*([\w.]+|\([^\[\]]*\))", re.DOTALL)
_BORDERED = re.compile(r"\\k?bordermatrix\s*\{")
_LATEX_PIECE = re.compile(r"(\\begin\b|\\end\b|\\\\(?:\[[^\]]*\])?|\\cr\b|\\&|&)")
_ROW_GAP = re.compile(r"[;\n]")
_LIST_GAP = re.compile(r"[;\n]|(?<=[\]}])\s*,?\s*(?=[\[{])")
# A space separates cells unless it touches an operator. As in MATLAB, "a -b" is two cells and "a - b" is one.
_CELL_GAP = re.compile(r"(?<![-+−*/^·×\s])\s+(?![*/^·×%\s]|[-+−]\s)")
_DEPTH_CHANGE = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def split_matrix(text: str) -> tuple[list[list[str]], str]:
    """The rows, and the factor written before the matrix, if any."""
    if bordered := _BORDERED.search(text):
        depths = _depths(text[bordered.end() - 1 :])
        end = bordered.end() + (depths.index(0, 1) if 0 in depths[1:] else len(depths)) - 2
        body = text[bordered.end() : end].replace("~", "")
        text = rf"{text[: bordered.start()]}\begin{{matrix}}{body}\end{{matrix}}{text[end + 1 :]}"
    if "\\begin" in text:
        return _split_latex(text)
    text, factor = _ASSIGNMENT.sub("", text).strip().removesuffix(";"), ""
    if wrapped := _WRAPPER.fullmatch(text):
        text = wrapped[1].strip()
    elif scaled := _SCALED.fullmatch(text):
        factor, text = scaled.groups()
    elif divided := _DIVIDED.fullmatch(text):
        text, factor = divided[1], f"1/{divided[2]}"
    body = unbracketed(text)
    rows = (
        row.strip().strip(",") for row in split_outside(body, _LIST_GAP if body.startswith(("[", "{")) else _ROW_GAP)
    )
    return [split_cells(unbracketed(row)) for row in rows if row], checked_factor(factor)


def _split_latex(text: str) -> tuple[list[list[str]], str]:
    found = list(_ENVIRONMENT.finditer(text))
    if len(found) != 1:
        raise ParseError(
            rf"There are {len(found)} matrices in this LaTeX. Give one, as \begin{{pmatrix}}...\end{{pmatrix}}."
        )
    before = _DECORATION.sub("", _FORMULA_BOUNDARY.split(text[: found[0].start()])[-1]).strip()
    after = _DECORATION.sub("", _FORMULA_BOUNDARY.split(text[found[0].end() :])[0]).strip()
    if after:
        raise ParseError(
            f"Cannot apply '{after:.40}' to the matrix. Give the matrix itself; by_column=True transposes."
        )
    body = re.sub(r"\\(?:hline|toprule|midrule|bottomrule)|(?<![\\\d])%.*", "", found[0]["body"])
    rows = [[cell.strip() for cell in row] for row in latex_rows(body) if len(row) > 1 or row[0].strip()]
    return rows, checked_factor(before)


def latex_rows(body: str) -> list[list[str]]:
    """The cells of an environment. Those of one inside it, such as cases, stay together."""
    rows, depth = [[""]], 0
    for piece in _LATEX_PIECE.split(body):
        depth += (piece == r"\begin") - (piece == r"\end")
        if not depth and (piece.startswith("\\\\") or piece == r"\cr"):
            rows.append([""])
        elif not depth and piece == "&":
            rows[-1].append("")
        else:
            rows[-1][-1] += piece
    return rows


def is_sum(text: str) -> bool:
    return len(split_outside(text, re.compile("(?<=.)[-+]"))) > 1


def checked_factor(factor: str) -> str:
    if is_sum(factor):
        raise ParseError(f"Cannot apply '{factor:.40}' to the matrix. Only a factor, such as 1/4, may stand before it.")
    return factor


def scaled(cells: Iterable[str], factor: str) -> list[str]:
    return [f"({factor})*({cell})" if factor else cell for cell in cells]


def split_cells(row: str, commas: bool = True) -> list[str]:
    """The cells of one row, which are separated by commas or, where there are none, by spaces."""
    cells = split_outside(row, re.compile(",")) if commas else [row]
    if len(cells) == 1:
        cells = split_outside(row.strip(), _CELL_GAP)
    return [cell.strip().strip("'\"") for cell in cells]


def unbracketed(text: str) -> str:
    """The text without one pair of brackets that encloses all of it."""
    text = text.strip()
    enclosed = text[:1] in _CLOSERS and text[-1] == _CLOSERS[text[0]] and all(_depths(text)[1:-1])
    return text[1:-1].strip() if enclosed else text


def _depths(text: str) -> list[int]:
    """How many brackets are open before each character, and at the end."""
    if "\\begin" in text:  # an environment is one more pair
        text = text.replace("\\begin", "(begin").replace("\\end", ")end")
    return [0, *accumulate(map(_DEPTH_CHANGE.get, text, repeat(0)))]


def split_outside(text: str, separator: re.Pattern[str], most: float = math.inf) -> list[str]:
    """Split at the separators that are outside all brackets."""
    depths, start = _depths(text), 0
    parts: list[str] = []
    limits.check("nesting", max(depths), "The depth of brackets and powers")
    if depths[-1] or min(depths) < 0:
        place = depths.index(-1) - 1 if min(depths) < 0 else len(depths) - 1 - depths[::-1].index(0)
        raise unreadable(text, place, f"the brackets do not match at character {place + 1}. Close each that is opened")
    for match in separator.finditer(text):
        if not depths[match.start()] and len(parts) < most:
            parts.append(text[start : match.start()])
            start = match.end()
    return [*parts, text[start:]]
