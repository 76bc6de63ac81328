"""The arguments of queries: starts and rewards."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy

from symchain.algebra import numbers
from symchain.algebra.fields import Element
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.chains.callables import require_arguments
from symchain.chains.cells import Cells
from symchain.chains.kernel import Kernel, Law
from symchain.chains.reading import joined
from symchain.chains.validation import rounded_law
from symchain.errors import ModelError, NoAnswerError
from symchain.modelling.inference import positive_region
from symchain.render.labels import quoted
from symchain.render.printers import as_text
from symchain.results import Vector
from symchain.results.domain import restricted


def by_state(kernel: Kernel, values: Any, what: str) -> dict[int, Any]:
    """Values given as a mapping from states, or as a list in state order."""
    if isinstance(values, Vector) and values.condition is not True:
        if restricted(values.condition, kernel.exact.region) is not True:
            raise NoAnswerError(
                f"The vector given as {what} exists only if {as_text(values.condition)}. Assume that, or call subs."
            )
    if hasattr(values, "items"):
        return kernel.states.keyed(values)
    if isinstance(values, sympy.MatrixBase) and 1 in values.shape:
        values = list(values)
    if isinstance(values, str | set | frozenset) or not isinstance(values, Iterable):
        raise ModelError(f"Give {what} as a mapping from states to values, or as a list in the order of the states.")
    values = list(values)
    if len(values) != kernel.size:
        raise ModelError(f"There are {len(values)} values in {what}, for {kernel.size} states. Give one for each.")
    return dict(enumerate(values))


def per_state(kernel: Kernel, values: Any, what: str) -> dict[int, Any]:
    """The same, or given as a function of the state."""
    if callable(values) and not isinstance(values, sympy.Basic):
        require_arguments(values, 1, f"A function for {what} takes one argument, the state.")
        values = list(map(values, kernel.states.labels))
    return by_state(kernel, values, what)


def is_one_state(kernel: Kernel, start: Any) -> bool:
    """Whether a start is meant as a state, and not as a law."""
    return (
        start in kernel.states or isinstance(start, str | tuple) or not isinstance(start, Iterable | sympy.MatrixBase)
    )


def _cells(kernel: Kernel, given: Mapping[int, Any], what: str) -> Cells:
    cells = Cells([given], lambda _, j: f"{what} at {quoted(kernel.states.labels[j])}")
    cells.parse((), kernel.exact.region.symbols)
    return cells


def read_reward(kernel: Kernel, reward: Any, what: str = "the reward") -> tuple[Kernel, Law]:
    """A function of the state, a mapping (0 where it is silent) or a list; and the kernel in a field that holds it."""
    region, (values,), _ = _cells(kernel, per_state(kernel, reward, what), what).elements(kernel.exact.region)
    return kernel.adopted(region, values)


def read_start(kernel: Kernel, start: Any) -> tuple[Kernel, Law]:
    """A state or a law, as a law; and the kernel on the region where that law is valid."""
    if isinstance(start, sympy.Basic) and hasattr(start, "pspace"):
        start = finite_density(start)
    if is_one_state(kernel, start):
        return kernel, {kernel.states.position(start): kernel.field.one}
    what = "the starting law"
    given = by_state(kernel, start, what)
    cells = _cells(kernel, given, what)
    # An earlier answer is known to be a law, but only on its own region.
    is_answer = isinstance(start, Vector) and bool(start._domain.region.conditions)
    region, (law,), formulas = cells.elements(_within(kernel, start) if is_answer else kernel.exact.region)
    for i, weight in law.items():
        if not isinstance(cells.rows[0][i], numbers.Rational):
            continue
        if region.sign(weight) == Sign.NEGATIVE:
            raise ModelError(f"T{cells.where(0, i)[1:]} is {given[i]}. A probability cannot be negative.")
    total = region.field.sum(law.values())
    if not region.is_zero(total - 1):
        if (mended := rounded_law(given, law, total, region)) is None:
            raise ModelError(
                f"The starting law sums to {as_text(region.field.expression(total))}, not 1. Correct it. "
                "(A list is a law in the order of the states, not a choice of states.)"
            )
        law = mended
    if not is_answer:
        region, _ = positive_region(region, formulas, lambda formula: f"T{cells.where(*formula.place)[1:]}", region)
    return kernel.adopted(region, law)


def _within(kernel: Kernel, answer: Vector) -> Region:
    own = kernel.exact.region
    region = joined(own, answer._domain.region)
    if any(region.applied(symbol) != own.applied(symbol) for symbol in own.symbols):
        raise ModelError(f"The starting law holds for {as_text(answer.assumptions)}. Let the chain assume that too.")
    return region


def finite_density(variable: Any) -> Mapping[Any, Any]:
    from sympy.stats import density  # already loaded by whoever made the variable

    if not variable.pspace.is_Finite:
        raise ModelError(f"{variable} takes infinitely many values, so it is no law on the states of this chain.")
    law = density(variable)
    return dict(getattr(law, "dict", law))


def mixed(kernel: Kernel, law: Law, value: Callable[[int], Element]) -> Element:
    """The mean under a law of values that may be infinite."""
    values = {i: value(i) for i in law}
    if unbounded := [x for x in values.values() if isinstance(x, sympy.Expr)]:
        if all(Sign.ZERO in kernel.region.sign(law[i]) for i, x in values.items() if isinstance(x, sympy.Expr)):
            raise NoAnswerError(
                "The mean is infinite unless a starting probability vanishes, which the assumptions admit. "
                "Make the inequality strict, and use subs to ask about that edge."
            )
        return sympy.Add(*unbounded)
    if len(law) == 1:
        return next(iter(values.values()))
    return kernel.field.sum(law[i] * x for i, x in values.items())
