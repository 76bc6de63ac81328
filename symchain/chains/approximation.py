"""A kernel over balls, on which the same algorithms give `numeric()` its answers."""

from __future__ import annotations

from typing import Any

import sympy

from symchain.algebra import balls
from symchain.algebra.balls import BALLS
from symchain.algebra.fields import Element, Field, RationalFunctions
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.caching import cached_property
from symchain.chains.kernel import Kernel, Law
from symchain.results.rounding import NeedsExact


class _BallRegion(Region):
    """A point: every parameter has its value. Only an exact ball is zero."""

    def __init__(self) -> None:
        super().__init__()
        self.field = BALLS

    def is_zero(self, element: Element) -> bool:
        if 0 in element and not element.is_zero():
            raise NeedsExact
        return bool(element.is_zero())

    def sign(self, element: Element) -> Sign:
        return Sign.ZERO if self.is_zero(element) else Sign.of(element)


def _ball(field: Field, element: Element) -> Element:
    return BALLS.element(field.expression(element) if field.generators else element)


class BallKernel(Kernel):
    """Valid at the precision at which it was made. What is zero is taken from the exact kernel."""

    def __init__(self, exact: Kernel, digits: int) -> None:
        moves, totals = exact.converted(lambda element: _ball(exact.field, element))
        super().__init__(exact.states, _BallRegion(), moves, exact.discrete, totals)
        self.exact = exact
        self.digits = digits
        vars(self.laplacian)["graph"] = exact.laplacian.graph

    def row(self, i: int) -> Law:
        row = self.exact.row(i)
        return self.moves[i] | {i: _ball(self.exact.field, row[i])} if i in row else self.moves[i]

    def adopted(self, region: Region, values: Law) -> tuple[Kernel, Law]:
        field = region.field
        if isinstance(field, RationalFunctions) and not all(
            g.is_constant for x in values.values() for g in field.used(x)
        ):
            raise NeedsExact
        return self, {i: _ball(region.field, value) for i, value in values.items()}

    def _outgoing(self, element: Element) -> sympy.Expr:
        return balls.to_float(element, self.digits)

    @cached_property
    def exponentials(self) -> dict[sympy.Expr, Any]:
        return {}


def on_balls(kernel: Kernel, digits: int) -> BallKernel:
    """The kernel at the working precision."""
    known, key = vars(kernel).setdefault("_on_balls", {}), (balls.working_bits(), digits)
    if key not in known:
        known[key] = BallKernel(kernel, digits)
    return known[key]
