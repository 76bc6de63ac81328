"""A law carried forward in time: by powers or a numeric exponential for a given time, and else in closed form."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

import sympy

from symchain import limits
from symchain.algebra import balls
from symchain.algebra.fields import Element
from symchain.algebra.powers import advanced, dense
from symchain.algebra.spectral import closed_form
from symchain.algebra.uniformization import top_rate, uniformized
from symchain.algebra.values import read_values
from symchain.chains.approximation import BallKernel
from symchain.chains.kernel import Kernel, Law
from symchain.errors import ModelError
from symchain.render.printers import as_text
from symchain.results.distribution import check_variable
from symchain.results.domain import Domain
from symchain.results.rounding import NeedsExact

_MOST_STEPS_IN_FRACTIONS = 10  # a longer way is quicker from the start, in whole numbers


def read_times(kernel: Kernel, times: Iterable[Any]) -> list[sympy.Expr]:
    exact, given = kernel.exact, list(times)
    values = read_values(given, exact.region.symbols, infinite=True)
    for value, typed in zip(values, given):
        if value.is_infinite:
            raise ModelError(
                "A time must be finite. For the long run see limiting_matrix() or limiting_distribution()."
            )
        if isinstance(typed, bool):
            raise ModelError(f"A time must be a number or a symbol, not {typed}.")
        check_variable(value, exact.parameters, exact.discrete)
        if not (value.is_Rational and value >= 0):
            if (
                value.is_negative
                or Domain(exact.region).ranging(value.free_symbols).region.sign_of(value).direction < 0
            ):
                raise ModelError(f"A time cannot be negative, but this one is {as_text(value)}.")
    return values


def read_time(kernel: Kernel, time: Any) -> sympy.Expr:
    return read_times(kernel, [time])[0]


def domain_in_time(kernel: Kernel, *times: sympy.Expr) -> Domain:
    """The domain of closed forms at these times."""
    return Domain(kernel.region, in_field=False).at_times(times, whole=kernel.discrete)


def is_direct(kernel: Kernel, time: sympy.Expr) -> bool:
    """Whether the law at this time lies in the kernel's own field, and needs no closed form."""
    if isinstance(kernel, BallKernel) and not time.is_number:
        raise NeedsExact
    return bool(time.is_Integer and (kernel.discrete or time == 0)) or isinstance(kernel, BallKernel)


def evolved(kernel: Kernel, laws: Sequence[Law], time: sympy.Expr) -> list[Law]:
    """The laws at a time for which `is_direct` holds."""
    if kernel.discrete or time == 0:
        return _resumed(kernel, laws, int(time))
    assert isinstance(kernel, BallKernel)
    if time not in kernel.exponentials and _is_few_steps(kernel, len(laws), time):
        return [
            uniformized(kernel.moves, kernel.totals, law, kernel.field.element(time)) if law else {} for law in laws
        ]
    if time not in kernel.exponentials:
        kernel.exponentials.clear()
        kernel.exponentials[time] = balls.exponential(dense(kernel.rows, kernel.size), time)
    rows = (kernel.field.matrix(dense(laws, kernel.size)) * kernel.exponentials[time]).tolist()
    return [{j: row[j] for j in kernel.laplacian.graph.descendants(law)} for law, row in zip(laws, rows)]


def _resumed(kernel: Kernel, laws: Sequence[Law], steps: int) -> list[Law]:
    """A search or a table asks about many times. The last answer is kept, with the one that it went on from."""
    is_exact = kernel is kernel.exact
    key = [{i: mass if is_exact else (mass.mid(), mass.rad()) for i, mass in law.items()} for law in laws]
    least = steps - _MOST_STEPS_IN_FRACTIONS if is_exact else 0
    earlier = [stage for known, stage in vars(kernel).get("stages", ()) if known == key and least <= stage[0] <= steps]
    done, laws = max(earlier, key=itemgetter(0), default=(0, laws))
    later = advanced(laws, kernel.rows, steps - done, kernel.field)
    vars(kernel)["stages"] = [(key, (done, laws)), (key, (steps, later))]
    return later


def _is_few_steps(kernel: Kernel, laws: int, time: sympy.Expr) -> bool:
    """Whether uniformisation is less work than a dense exponential: some thirty products, each 40 times as quick.

    If both are too much, it refuses.
    """
    jumps = float(top_rate(kernel.totals) * kernel.field.element(time))
    steps = jumps + (jumps * balls.working_bits()) ** 0.5 + balls.working_bits() / 4
    sparse, whole = laws * steps * sum(len(row) + 2 for row in kernel.moves), kernel.size**3 / 2
    limits.check("exponential_work", min(sparse, whole), "The work for exp(Qt)", "Take an earlier time, or the limit")
    return jumps > 0 and sparse < whole


def deviations(kernel: Kernel, laws: Sequence[Law], time: sympy.Expr) -> list[list[Element]]:
    """The laws at a time less the stationary law, in balls, however little is left.

    The difference moves alike under a matrix from which the limit's eigenvalue is taken out, and there nothing cancels.
    """
    field, states, stationary = kernel.field, range(kernel.size), kernel.law(0)
    pull = field.one if kernel.discrete else 2 * top_rate(kernel.totals)
    rows = [[kernel.entry(i, j) - pull * stationary[j] for j in states] for i in states]
    starts = [[law.get(j, field.zero) - stationary[j] for j in states] for law in laws]
    if kernel.discrete:
        return dense(
            advanced([dict(enumerate(x)) for x in starts], [dict(enumerate(x)) for x in rows], int(time), field),
            kernel.size,
        )
    return (field.matrix(starts) * balls.exponential(rows, time)).tolist()


def closed_law(kernel: Kernel, law: Law, time: sympy.Expr) -> Callable[[int], sympy.Expr]:
    """The probability of each state, in closed form and on demand."""
    source = cache(lambda: kernel.resolvent.source(law))
    return cache(lambda j: closed_form(source().transform({j: kernel.field.one}), time))


def mean_at(kernel: Kernel, law: Law, values: Law, time: sympy.Expr) -> Element:
    """The mean at a time of a function of the state: an element if `is_direct`, and else a closed form."""
    if not is_direct(kernel, time):
        return closed_form(kernel.resolvent.source(law).transform(values), time)
    (later,) = evolved(kernel, [law], time)
    return kernel.field.sum(mass * values[i] for i, mass in later.items() if i in values)
