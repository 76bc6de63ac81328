"""Mathematics made to fit the page: sums are broken, long parts are named, and wide matrices are cut into bands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import sympy

from symchain.algebra.numbers import digits
from symchain.render import layout
from symchain.render.formulas import (
    RELATIONS,
    Equation,
    Formula,
    Plus,
    Row,
    Times,
    Verbatim,
    equation,
    is_sum,
    over,
    times,
    written,
)
from symchain.render.grids import Grid
from symchain.render.labels import label_latex
from symchain.render.measure import width
from symchain.render.names import Name, name

PAGE = 39.0
"""Ems in a line: an article at 11 points with margins of an inch, less a reserve for the error of `width`."""

_SHORTEST_NAMED = 7.0
_WIDEST_LEFT_SIDE = 14.0
_MOST_ROWS_IN_A_BAND = 30
_DIGITS_IN_A_GROUP = 10
_LETTERS = "ABCDFUW"
_ANGLE_LETTERS = (r"\theta", r"\varphi", r"\omega")
_ANGLES = (sympy.atan2, sympy.atan, sympy.acos)


class Aligned(NamedTuple):
    """One line of a display, either side of the point at which lines are aligned."""

    left: str
    right: str


def _width(part: Any) -> float:
    return width(written(part, latex=True))


class Fitter:
    """Names are kept for as long as it is, so a part that recurs in one solution is defined once."""

    def __init__(self, context: Callable[[], str], page: float = PAGE) -> None:
        """`context` gives all the LaTeX beside which the names will stand, so that they clash with nothing."""
        self.page, self._counts = page, Counter[str]()
        self._letter = cache(lambda letters: next((x for x in letters if f"{x}_" not in context()), r"\Xi"))
        self._names: dict[sympy.Expr, Name] = {}
        self._undefined: list[sympy.Expr] = []
        self._defining: sympy.Expr | None = None

    def lines(self, item: Any, indent: float | None = 0.0, after: str = "") -> list[Aligned]:
        """An equation or a lone part. `indent` is the width of the widest left side in its display."""
        item = self._without_repeats(item)
        if not isinstance(item, Equation):
            return [Aligned("", text) for text in _filled([self._pieces(item, self.page - 2), [after]], self.page)]
        first, *rest = item.sides
        left, groups = written(first, latex=True), []
        if width(left) > _WIDEST_LEFT_SIDE or indent is None:
            left, groups = "", [self._pieces(first, self.page - 2)]
        room = self.page - max(indent or 0, width(left))
        for relation, side in zip(item.relations, rest):
            head, *tail = self._pieces(side, room - 2.5)
            groups.append([f"{RELATIONS[relation]} {head}", *tail])
        first_line, *others = _filled([*groups, [after]], room)
        return [Aligned(left, first_line), *(Aligned("", text) for text in others)]

    def indent(self, items: Sequence[Any]) -> float | None:
        """None if a left side is too wide for the equations to be aligned at their signs."""
        widest = max((_width(item.sides[0]) for item in items if isinstance(item, Equation)), default=0.0)
        return widest if widest <= _WIDEST_LEFT_SIDE else None

    def definitions(self, end: str = "") -> list[Aligned]:
        """The lines that define the names given since the last call, with `end` after them."""
        lines = []
        while self._undefined:
            value = self._undefined.pop(0)
            self._defining = value
            lines += self.lines(equation(self._names[value], value))
        self._defining = None
        return [*lines[:-1], *(Aligned(left, right + end) for left, right in lines[-1:])]

    def _without_repeats(self, item: Any) -> Any:
        """A long root or angle gets a name if it recurs in what is too wide for a line, and keeps it from then on."""
        sides = list(item.sides) if isinstance(item, Equation) else [item]
        crowded = any(_width(side) > self.page - 5 for side in sides)
        found = Counter(piece for side in sides for piece in _kernels(side))
        for piece, count in found.items():
            wanted = piece in self._names or (crowded and count > 1 and _width(piece) >= _SHORTEST_NAMED)
            if wanted and piece != self._defining:
                sides = [_replaced(side, piece, self._name(piece)) for side in sides]
        return replace(item, sides=tuple(sides)) if isinstance(item, Equation) else sides[0]

    def _pieces(self, part: Any, room: float) -> list[str]:
        """The part in pieces that each fit, with the line free to break between them."""
        if width(text := written(part, latex=True)) <= room and not _is_tall(part):
            return [text]
        if isinstance(part, Grid):
            return self._bands(part, room)
        if isinstance(part, sympy.Integer):
            text = digits(part.p)
            return [
                f"\0{text[start : start + _DIGITS_IN_A_GROUP]}" for start in range(0, len(text), _DIGITS_IN_A_GROUP)
            ]
        if isinstance(part, sympy.Rational):
            part = times(-1 if part.p < 0 else 1, over(abs(part.p), part.q))
        if isinstance(part, sympy.Add):
            part = Plus("", sympy.Add, tuple(layout.ordered_terms(part)))
        if isinstance(part, Plus):
            terms = [
                piece for term in part.parts for piece in (layout.ordered_terms(term) if _is_bare_sum(term) else [term])
            ]
            return Plus("", sympy.Add, tuple(self._shortened(term, room - 1.3) for term in terms)).signed_terms(True)
        if isinstance(part, Times) and not any(isinstance(factor, Row) for factor in part.parts):
            factors = [self._shortened(factor, room - 2) for factor in part.parts]
            return Times("", sympy.Mul, tuple(factors)).joined_factors(latex=True)
        if isinstance(part, Row):
            *texts, last = (written(self._shortened(entry, room - 2), latex=True) for entry in part.parts)
            return [r"\Big(", *(rf"{text},\ " for text in texts), rf"{last}\Big)"]
        if isinstance(part, sympy.And | sympy.Or):
            joint = r",\ " if isinstance(part, sympy.And) else r" \text{ or } "
            texts = [written(self._shortened(side, room - 3), latex=True) for side in part.args]
            return [*(text + joint for text in texts[:-1]), texts[-1]]
        return [written(self._shortened(part, room), latex=True)]

    def _shortened(self, part: Any, room: float) -> Any:
        """The part with names for as many of its long pieces, widest first, as it takes to fit."""
        while _width(part) > room:
            sizes = {piece: _width(piece) for piece in _nameable(part)}
            longest = max(sizes, key=lambda piece: (piece in self._names, sizes[piece]), default=None)
            if longest is None or max(sizes.values()) < _SHORTEST_NAMED:
                break
            if sizes[longest] < _SHORTEST_NAMED:
                longest = max(sizes, key=sizes.__getitem__)
            part = _replaced(part, longest, self._name(longest))
        return part

    def _name(self, value: sympy.Expr) -> Name:
        if value not in self._names:
            letter = self._letter(_ANGLE_LETTERS if isinstance(value, _ANGLES) else _LETTERS)
            self._counts[letter] += 1
            self._names[value] = name(letter + "_{#0}", self._counts[letter])
            self._undefined.append(value)
        return self._names[value]

    def _bands(self, grid: Grid, room: float) -> list[str]:
        if _width(grid.scale) > room / 4:
            grid = replace(grid, denominator=self._name(grid.denominator))
        spare = room - (0 if grid.denominator == 1 else _width(grid.scale) + 1.3)
        spare -= max(width(label_latex(label)) for label in grid.rows) + 1
        count = len(grid.cells[0])
        allowed = max(spare / min(count, 2) - 1, _SHORTEST_NAMED)
        cells = [[self._name(x) if _width(x) > allowed else x for x in cells] for cells in grid.cells]
        bands, used = [[]], 0.0  # type: ignore[var-annotated]
        for j in range(count):
            label = 0.0 if grid.columns is None else width(label_latex(grid.columns[j]))
            size = 1 + max(label, *(_width(cells[j]) for cells in cells))
            if bands[-1] and used + size > spare:
                bands, used = [*bands, []], 0.0
            bands[-1].append(j)
            used += size
        pieces = []
        for top in range(0, len(cells), _MOST_ROWS_IN_A_BAND):
            rows = slice(top, top + _MOST_ROWS_IN_A_BAND)
            for band in bands:
                columns = None if grid.columns is None else [grid.columns[j] for j in band]
                block = [[line[j] for j in band] for line in cells[rows]]
                cut = grid.cut if rows.stop >= len(cells) else ""
                pieces.append(Grid(grid.rows[rows], columns, block, grid.denominator, cut).latex())
        return [pieces[0], *(rf"\text{{and}}\quad {piece}" for piece in pieces[1:])]


def _is_tall(part: Any) -> bool:
    return isinstance(part, Grid) and len(part.rows) > _MOST_ROWS_IN_A_BAND


def _is_bare_sum(term: Any) -> bool:
    return isinstance(term, sympy.Add) and is_sum(term)


def _nameable(part: Any) -> Iterator[sympy.Expr]:
    """The outermost sums and whole numbers, which unlike fractions and powers can be broken over lines."""
    if isinstance(part, Verbatim):
        return
    if isinstance(part, Formula):
        for inner in part.parts:
            yield from _nameable(inner)
    elif isinstance(part, Grid):
        yield from (cell for cells in part.cells for cell in cells if not isinstance(cell, Name))
    elif isinstance(part, sympy.Rational):
        yield from (sympy.Integer(abs(part.p)), sympy.Integer(part.q))
    elif isinstance(part, sympy.Add):
        yield part
    elif isinstance(part, sympy.Basic) and not (
        isinstance(part, Name | sympy.CRootOf) or hasattr(part, "root_variable")
    ):
        for inner in part.args:
            yield from _nameable(inner)


def _kernels(part: Any) -> Iterator[sympy.Expr]:
    """The angles, and the sums under roots, each as often as it occurs."""
    if isinstance(part, _ANGLES):
        yield part
    elif isinstance(part, sympy.Pow) and part.base.is_Add and part.exp.is_Rational and not part.exp.is_Integer:
        yield part.base
    elif isinstance(part, Grid):
        yield from (piece for cells in part.cells for cell in cells for piece in _kernels(cell))
    elif isinstance(part, Formula) and not isinstance(part, Verbatim):
        yield from (piece for inner in part.parts for piece in _kernels(inner))
    elif isinstance(part, sympy.Basic) and not isinstance(part, Name | sympy.CRootOf | sympy.Lambda):
        yield from (piece for inner in part.args for piece in _kernels(inner) if not hasattr(part, "bound_symbols"))


def _replaced(part: Any, piece: sympy.Expr, short: Name) -> Any:
    if isinstance(part, Verbatim):
        return part
    if isinstance(part, Formula):
        return part.with_parts([_replaced(inner, piece, short) for inner in part.parts])
    if isinstance(part, Grid):
        cells = [[_replaced(cell, piece, short) for cell in cells] for cells in part.cells]
        return replace(part, cells=cells, denominator=_replaced(part.denominator, piece, short))
    if not piece.is_Integer or part == piece:
        return part.xreplace({piece: short})

    def whole(number: int) -> Any:
        return short if number == piece.p else -short if number == -piece.p else sympy.Integer(number)

    return part.xreplace({x: whole(x.p) / whole(x.q) for x in part.atoms(sympy.Rational) if piece.p in (abs(x.p), x.q)})


def _filled(groups: Sequence[Sequence[str]], room: float) -> list[str]:
    """Lines of pieces. A group starts a new line unless it fits whole; a piece marked with NUL joins without a gap."""
    lines, used = [""], 0.0
    for group in groups:
        sizes = [width(piece.replace("\0", "")) for piece in group]
        if lines[-1] and used + sum(sizes) > room and sum(sizes) > 1:
            lines, used = [*lines, ""], 0.0
        for place, (piece, size) in enumerate(zip(group, sizes)):
            if place and used + size > room:
                lines, used = [*lines, r"\quad" + " {}" * (piece[0] in "+-") + " " * (piece[0] == "\0")], 1.0
            lines[-1] += piece[1:] if piece[:1] == "\0" else " " + piece.replace("\0", "")
            used += size
    return [line.strip() for line in lines]


def fitted(part: Any, page: float = PAGE) -> str:
    """One piece of LaTeX for maths mode. If it would run off the page, an `aligned` block of several lines."""
    fitter = Fitter(cache(lambda: written(part, latex=True)), page)
    lines = [line.right for line in fitter.lines(part)]
    if definitions := fitter.definitions():
        lines += [r"\text{where}", *(f"{left} {right}" if left else rf"\qquad {right}" for left, right in definitions)]
    return lines[0] if len(lines) == 1 else "\\begin{aligned}\n&" + " \\\\\n&".join(lines) + "\n\\end{aligned}"
