"""Changes made to all the mathematics of a finished page."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import sympy

from symchain.algebra.decimals import decimal
from symchain.render.blocks import Block, Display, Figure, Line, Table
from symchain.render.diagrams import Diagram
from symchain.render.formulas import Equation, Formula, Over, Row, Times, Verbatim, equation
from symchain.render.grids import Grid
from symchain.render.names import TOKEN, Name, name

Change = Callable[[Any], Any]
_MOST_PLACES = 10


def rewritten(block: Block, change: Change) -> Block:
    """The block with `change` applied to each side of its equations, and to each lone part."""

    def part(item: Any) -> Any:
        if isinstance(item, Equation):
            rest = (x for relation, side in zip(item.relations, item.sides[1:]) for x in (relation, change(side)))
            changed = equation(change(item.sides[0]), *rest, note=list(map(part, item.note)))
            return changed.sides[0] if changed.sides[0] is changed.sides[-1] and not item.note else changed
        if isinstance(item, Line):
            return Line(*map(part, item))
        return item if item is ... or isinstance(item, str) else change(item)

    match block:
        case Display():
            return replace(block, items=list(map(part, block.items)))
        case Table():
            return replace(block, header=list(map(part, block.header)), rows=[list(map(part, x)) for x in block.rows])
        case Figure(Diagram() as diagram):
            return Figure(replace(diagram, arrows=[x._replace(weight=change(x.weight)) for x in diagram.arrows]))
    return part(block) if isinstance(block, Line | Grid) else block


def _ends(value: Any) -> bool:
    return isinstance(value, sympy.Rational) and 10**_MOST_PLACES % value.q == 0 and abs(value.p) < 10**20


def in_decimals(part: Any) -> Any:
    """With each fraction that is a short decimal written as one. Those inside a SymPy formula stay."""
    if isinstance(part, Grid):
        cells = [[cell / part.denominator for cell in row] for row in part.cells]
        if all(_ends(cell) for row in cells for cell in row):
            return replace(part, cells=[list(map(in_decimals, row)) for row in cells], denominator=sympy.S.One)
    elif isinstance(part, Times) and [type(factor) for factor in part.parts] == [Over, Row]:
        scale, entries = part.parts
        if all(isinstance(x, sympy.Rational) for x in (*scale.parts, *entries.parts)):
            values = [x * scale.value({}) for x in entries.parts]
            return in_decimals(entries.with_parts(values)) if all(map(_ends, values)) else part
    elif isinstance(part, Formula) and not isinstance(part, Verbatim):
        return part.with_parts(list(map(in_decimals, part.parts)))
    elif _ends(part) and not part.is_Integer:
        return decimal(part, len(str(abs(part * 10**_MOST_PLACES)).strip("0")))
    return part


def marked(template: str, letters: Collection[str]) -> str:
    """The template with a tilde on each of these letters."""
    tokens, depth, pieces = TOKEN.findall(template), 0, []
    for before, token in zip(["", *tokens], tokens):
        depth += (token == "{" and (depth > 0 or before in (r"\text", r"\mathrm", r"\operatorname"))) - (
            token == "}" and depth > 0
        )
        pieces.append(rf"{{\tilde{{{token}}}}}" if token in letters and not depth else token)
    return "".join(pieces)


def renamed(part: Any, letters: Collection[str]) -> Any:
    """With these letters marked in every name, so that they differ from the user's own symbols."""
    if isinstance(part, Name):
        return name(marked(part.template, letters), *(renamed(index, letters) for index in part.indices))
    if isinstance(part, Formula) and not isinstance(part, Verbatim):
        inner = tuple(renamed(x, letters) for x in part.parts)
        return replace(part, template=marked(part.template, letters), parts=inner)
    if isinstance(part, sympy.Basic):
        return part.xreplace({inner: renamed(inner, letters) for inner in part.atoms(Name)})
    return part


def names_in(part: Any) -> set[Name]:
    if isinstance(part, Equation | Formula):
        return {x for inner in (part.sides if isinstance(part, Equation) else part.parts) for x in names_in(inner)}
    return part.atoms(Name) if isinstance(part, sympy.Basic) else set()
