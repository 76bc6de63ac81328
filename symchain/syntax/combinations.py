"""A sum or product of typed matrices, such as UDV or A + rⁿB, as the texts of its cells."""

import re
from functools import reduce

from symchain import limits
from symchain.errors import ParseError
from symchain.syntax.matrices import TIMES, checked_factor, scaled, split_matrix

Rows = list[list[str]]

_ROW = r"\[[^\[\]]*\]"
_MATRIX = re.compile(
    rf"(\[[^\[\];]*;[^\[\]]*\]|\[\s*{_ROW}(?:[\s,]*{_ROW})+\s*\]|\\begin\{{[pb]matrix\}}.*?\\end\{{[pb]matrix\}})",
    re.DOTALL,
)
_BEFORE = re.compile(rf"\s*([-+−]?){TIMES}+(.*?){TIMES}", re.DOTALL)


def multiplied_out(text: str) -> Rows | None:
    """None unless the text has several matrices."""
    *parts, after = _MATRIX.split(text)
    if len(parts) < 4:
        return None
    if after.strip() or any(re.match(r"\s*[\^'⁻/]", between) for between in parts[2::2]):
        raise ParseError("Only a factor may stand before each matrix, and nothing after it. Write out its entries.")
    terms: list[list[Rows]] = []
    for before, matrix in zip(parts[::2], parts[1::2]):
        sign, factor = _BEFORE.fullmatch(before).groups()  # type: ignore[union-attr]
        if sign or not terms:
            terms.append([])
        factor = checked_factor(factor) if sign in "+" else f"-({checked_factor(factor) or 1})"
        terms[-1].append([scaled(row, factor) for row in split_matrix(matrix)[0]])
    return reduce(_sum, (reduce(_product, factors) for factors in terms))


def _require_fit(fits: bool) -> None:
    if not fits:
        raise ParseError("The sizes of the matrices do not fit together. Check their rows and columns.")


def _sum(first: Rows, second: Rows) -> Rows:
    _require_fit(list(map(len, first)) == list(map(len, second)))
    return [[f"({a}) + ({b})" for a, b in zip(*rows)] for rows in zip(first, second)]


def _product(first: Rows, second: Rows) -> Rows:
    _require_fit({len(row) for row in first} == {len(second)} and len(set(map(len, second))) == 1)
    length = len(second) * sum(len(cell) + 4 for row in (*first, *second) for cell in row)
    limits.check("text_length", length, "The product of the matrices, written out,")
    return [[" + ".join(f"({a})*({b})" for a, b in zip(row, column)) for column in zip(*second)] for row in first]
