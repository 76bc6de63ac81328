"""Value iteration: the best total over a given number of steps."""

from collections.abc import Iterator, Sequence
from functools import reduce

import sympy

from symchain import limits
from symchain.algebra.balls import BALLS
from symchain.algebra.extremes import largest
from symchain.algebra.fields import RATIONALS, Element
from symchain.applications.decisions.choices import Choices, is_finite
from symchain.applications.decisions.optimum import best_places
from symchain.errors import NoClosedFormError

_MOST_TERMS_UNDER_MAXIMA = 20_000


def _maximum(choices: Choices, options: Sequence[Element]) -> Element:
    """An element or, where the parameters decide, SymPy's Max."""
    field = choices.region.field
    if not options:
        return field.zero
    if field is RATIONALS:
        return max(options)
    if field is BALLS:
        return reduce(lambda x, y: x.max(y), options)
    best = best_places(choices.region, options)
    return options[best[0]] if best else largest(choices.region, map(choices.frame.value, options))


def _written_maximum(options: Sequence[sympy.Expr]) -> sympy.Expr:
    """SymPy is slow to compare formulas. But it must compare numbers now, as no later `subs` would."""
    numbers = [x for x in options if x.is_number] if options else [sympy.S.Zero]
    rivals = {*(x for x in options if not x.is_number), *([sympy.Max(*numbers)] if numbers else [])}
    return rivals.pop() if len(rivals) == 1 else sympy.Max(*rivals, evaluate=False)


def _with_maxima(choices: Choices, values: list[sympy.Expr]) -> Iterator[list[sympy.Expr]]:
    """The further steps as nested formulas, since each comparison would split the region into ever more cases."""
    written = choices.converted(choices.region, choices.frame.value)
    sizes = [sympy.count_ops(value) + 1 for value in values]
    while True:
        sizes = [sum(sizes[j] for choice in row for j in choice.law) + 1 for row in choices.rows]
        if max(sizes) > _MOST_TERMS_UNDER_MAXIMA:
            raise NoClosedFormError(
                "The best actions depend on the parameters, and the nested maxima grow too long. "
                "Take fewer steps, or call subs."
            )
        values = list(map(_written_maximum, written.q_values(values)))
        yield values


def iterated(choices: Choices, values: Sequence[Element], steps: int) -> Iterator[Sequence[Element]]:
    """V_0, V_1, ... up to this many steps."""
    limits.check("iterations", steps, "The number of steps", "Call solve for the limit")
    field = choices.region.field
    yield values
    for done in range(1, steps + 1):
        values = [_maximum(choices, options) for options in choices.q_values(values)]
        yield values
        if not all(map(is_finite, values)):
            further = _with_maxima(choices, list(map(choices.frame.value, values)))
            yield from (next(further) for _ in range(done, steps))
            return
        if done >= 16 and done & (done - 1) == 0 and (bits := sum(map(field.bits, values))) > 64 * len(values):
            growth = (steps / done) ** (1 + len(field.generators))
            limits.check("answer_bits", bits * growth * steps, f"The size in bits of {steps:,} steps", "Use numeric()")
