"""The equations that define an answer, and the first that a wrong one breaks."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sympy

from symchain.chains import ContinuousChain, MarkovChain
from symchain.checking.points import Point, at, is_undefined
from symchain.checking.shapes import Entries, Rows, Shape
from symchain.render.formulas import Equation, Formula, equation, plus, times, value_of
from symchain.render.names import Letter, Name
from symchain.solutions import Derivation

_FIRST_STEP_LETTERS = {"fundamental_matrix": "N", "absorption_probabilities": "B", "mean_first_passage_times": "m"}
_LAWS = ("distribution", "transition_matrix", "limiting_distribution", "limiting_matrix", "time_average_matrix", "")


class System(NamedTuple):
    equations: Sequence[tuple[Equation, sympy.Expr, sympy.Expr]]
    """Each with its first and last side."""
    stand_ins: Sequence[sympy.Symbol | None]
    """The symbol, in those sides, for each value of the key. Any other unknown has its true value."""


def system_of(shape: Shape, solution: Derivation | None) -> System:
    """The derivation's own if it names every entry; else those of a first step, or that a law sums to 1."""
    places = _places(shape)
    if solution and solution.equations and (any(place in solution.unknowns for place in places)):
        return _in_stand_ins(solution.equations, [solution.unknowns.get(place) for place in places], solution.values)
    if not isinstance(shape, Rows | Entries) or len(places) != len(shape.values()):
        return System([], [])
    query = solution.query if solution else ""
    letter = Letter(_FIRST_STEP_LETTERS.get(query, "x"))
    names = {place: letter.at(*place) if isinstance(shape, Rows) else letter[place] for place in places}
    values = dict(zip(names.values(), shape.values()))
    equations: Iterator[Equation] = iter(())
    if solution and query in _FIRST_STEP_LETTERS and not any(value.has(sympy.oo) for value in values.values()):
        equations = _first_steps(solution.model, names, values, query == "mean_first_passage_times")
    elif query in _LAWS:
        equations = _totals(names, isinstance(shape, Rows))
    return _in_stand_ins(equations, list(names.values()), values)


def _places(shape: Shape) -> list[Any]:
    if isinstance(shape, Rows):
        return [(i, j) for i in shape.rows.labels for j in shape.columns.labels]
    return shape.states.labels if isinstance(shape, Entries) else [None]


def _first_steps(
    model: MarkovChain | ContinuousChain, names: Mapping[Any, Name], values: Mapping[Name, Any], stops: bool
) -> Iterator[Equation]:
    """An entry is what the first step earns, and the mean of its column after that step."""
    steps = (model.jump_chain() if isinstance(model, ContinuousChain) else model).matrix
    for (i, j), name in names.items():
        onward = [(x, names[k, j]) for k, x in steps.row(i).items() if (k, j) in names and not (stops and k == j)]
        earned = sympy.factor(values[name] - sum(x * values[other] for x, other in onward))
        yield equation(name, plus(earned, *(times(x, other) for x, other in onward)))


def _totals(names: Mapping[Any, Name], by_row: bool) -> Iterator[Equation]:
    """Each is tried on the key too, so one that does not apply is passed over."""
    rows: dict[Hashable, list[Name]] = {}
    for place, name in names.items():
        rows.setdefault(place[0] if by_row else None, []).append(name)
    for total in (1, 0) if by_row else (1,):
        yield from (equation(plus(*row), total) for row in rows.values() if len(row) > 1)


def _in_stand_ins(equations: Iterable[Equation], names: Sequence[Name | None], values: Mapping[Any, Any]) -> System:
    stand_ins = [None if name is None else sympy.Dummy() for name in names]
    known = {**values, **{name: x for name, x in zip(names, stand_ins) if name is not None}}
    found = []
    for stated in equations:
        if set(stated.relations) == {"="}:
            left, right = (value_of(side, known) for side in (stated.sides[0], stated.sides[-1]))
            if not (left.is_Matrix or right.is_Matrix) and sympy.Tuple(left, right).free_symbols & set(stand_ins):
                found.append((stated, left, right))
    return System(found, stand_ins)


def sides_at(left: sympy.Expr, right: sympy.Expr, point: Point) -> tuple[sympy.Expr, sympy.Expr] | None:
    """None unless both are numbers there."""
    left, right = at(left, point), at(right, point)
    return (left, right) if left.is_number and right.is_number and not is_undefined(left - right) else None


def gives_away(stated: Equation) -> bool:
    """Whether it names an unknown only once, as k = 1/λ does."""
    return sum(map(_mentions, stated.sides)) < 2


def _mentions(part: Any) -> int:
    if isinstance(part, Formula):
        return sum(map(_mentions, part.parts))
    return len(part.atoms(Name)) if isinstance(part, sympy.Basic) else 0
