"""How far a chain is from its stationary law, in total variation, and when it is near enough."""

from collections.abc import Collection, Sequence
from functools import reduce
from typing import Any

import sympy

from symchain.algebra.extremes import absolute, largest
from symchain.algebra.fields import Element
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.spectral import later_cases, with_first_values
from symchain.algebra.textbook import tidy
from symchain.algebra.values import read_values
from symchain.chains.arguments import read_start
from symchain.chains.evolution import deviations, domain_in_time, evolved, is_direct, read_time
from symchain.chains.kernel import Kernel, Law
from symchain.chains.longrun import LongRun, only_law, phase_masses
from symchain.chains.thresholds import Falling
from symchain.errors import ModelError, NoAnswerError
from symchain.modelling import heavy_query, query
from symchain.render.printers import as_text

_LONGEST_SEARCH_AT_THE_LIMIT = 1_000


def half_sum(region: Region, differences: Sequence[sympy.Expr], times: Collection[sympy.Symbol] = ()) -> sympy.Expr:
    """Half the sum of the absolute values. A sum in time loses its bars if its terms agree in sign."""
    gathered: dict[sympy.Expr, sympy.Expr] = {}
    seen: dict[frozenset[sympy.Expr], sympy.Expr] = {}
    for difference in differences:
        terms = sympy.Add.make_args(difference) if times else [difference]
        sizes = [absolute(region, term) for term in terms]
        if len(terms) > 1 and sizes not in (list(terms), [-term for term in terms]):
            sizes = (
                sympy.Add.make_args(absolute(region, difference))
                if difference.is_number
                else [sympy.Abs(difference, evaluate=False)]
            )
        for size in sizes:
            scale, shape = size.as_independent(*times, sympy.Abs, sympy.exp, as_Add=False)
            shape = shape.xreplace({bar: seen.setdefault(_unsigned(bar), bar) for bar in shape.atoms(sympy.Abs)})
            gathered[shape] = gathered.get(shape, 0) + scale / 2
    return sympy.Add(*(_tidied(region, scale) * shape for shape, scale in gathered.items()))


def _unsigned(bar: sympy.Abs) -> frozenset[sympy.Expr]:
    """What |a - b| and |b - a| have in common."""
    return frozenset((bar.args[0], -bar.args[0]))


def _tidied(region: Region, scale: sympy.Expr) -> sympy.Expr:
    return scale if scale.has(sympy.exp, sympy.cos, sympy.sin, sympy.Tuple, sympy.Piecewise) else tidy(region, scale)


def _starts(kernel: Kernel, start: Any) -> tuple[Kernel, list[Law]]:
    only_law(kernel, "The stationary law is not unique", "Build the chain of one class")
    if start is None:
        return kernel, [{i: kernel.field.one} for i in range(kernel.size)]
    kernel, law = read_start(kernel, start)
    return kernel, [law]


def distance(kernel: Kernel, laws: Sequence[Law], time: sympy.Expr) -> Element:
    """From the worst of these starts: an element of a field of numbers, or else a formula."""
    stationary, zero, states = kernel.law(0), kernel.field.zero, range(kernel.size)
    if not is_direct(kernel, time):
        return _closed_distance(kernel, laws, time)
    rows = [[law.get(j, zero) - stationary[j] for j in states] for law in evolved(kernel, laws, time)]
    if kernel is not kernel.exact and all(0 in entry for row in rows for entry in row):
        rows = deviations(kernel, laws, time)
    if kernel.field.generators:
        return largest(kernel.region, (half_sum(kernel.region, list(map(kernel.value, row))) for row in rows))
    sums = (kernel.field.sum(map(abs, row)) / 2 for row in rows)
    return reduce(lambda a, b: (a + b + abs(a - b)) / 2, sums)  # the maximum, also of balls that overlap


def _closed_distance(kernel: Kernel, laws: Sequence[Law], time: sympy.Expr) -> sympy.Expr:
    one, stationary = kernel.field.one, kernel.law(0)
    sources = [kernel.resolvent.source(law) for law in laws]
    # Whatever is still transient is all in excess. With one recurrent state, that is the whole distance.
    lingering, recurrent = dict.fromkeys(kernel.transient, one), kernel.closed[0] if len(kernel.home) > 1 else []
    rows = [
        [source.transform(lingering), *(source.transform({j: one}).less_constant(stationary[j]) for j in recurrent)]
        for source in sources
    ]
    delay = max(transform.delay for row in rows for transform in row)
    first = [kernel.value(distance(kernel, laws, sympy.Integer(step))) for step in range(delay)]
    region = domain_in_time(kernel, time).region
    formulas = ([with_first_values([], later_cases(x, x.delay), time) for x in row] for row in rows)
    distances = [left / 2 + half_sum(region, row, time.free_symbols) if row else left for left, *row in formulas]
    worst = largest(region, [value for value in distances if value != 0] or distances)
    return with_first_values(first, [(worst, True)], time)


def _last_distance(kernel: Kernel, laws: Sequence[Law]) -> sympy.Expr:
    """The limit of the distance, which is not zero if the mass goes round a periodic class unevenly."""
    rows = (phase_masses(kernel, law, 0) for law in laws)
    uneven = ([kernel.value(mass - kernel.field.one / len(masses)) for mass in masses] for masses in rows)
    return largest(kernel.region, (half_sum(kernel.region, row) for row in uneven))


class Mixing(LongRun):
    def distance_to_stationarity(self, time: Any, start: Any = None) -> sympy.Expr:
        """The total variation distance from the stationary law at `time`; without a start, from the worst one.

        >>> sc.pretty(MarkovChain([["1 - p", "p"], ["q", "1 - q"]]).distance_to_stationarity("n", start=0))
        'p/(p + q)·|1 - p - q|ⁿ'
        """
        if self._edges:  # the formula holds on an edge if the stationary law does, which is far easier to check
            self.stationary_distribution()
        return self._with(_edges=())._distance(time, start)

    @heavy_query
    def _distance(self, time: Any, start: Any) -> sympy.Expr:
        kernel, laws = _starts(self._kernel, start)
        return kernel.value(distance(kernel, laws, read_time(kernel, time)))

    @query
    def mixing_time(self, epsilon: Any = "1/4", start: Any = None) -> sympy.Expr:
        """The first time at which the distance to stationarity is at most `epsilon`.

        >>> MarkovChain([["9/10", "1/10"], ["1/5", "4/5"]]).mixing_time("1/100")
        12
        """
        kernel, laws = _starts(self._kernel, start)
        (level,) = read_values([epsilon], kernel.region.symbols)
        if kernel.region.sign_of(level) in Sign.NONPOSITIVE:
            raise ModelError(f"epsilon is {as_text(level)}. It must be positive.")

        def at(there: Kernel, time: sympy.Expr) -> Element:
            return distance(there, [there.adopted(kernel.region, law)[1] for law in laws], time)

        falling, last = Falling(kernel, at, "mixing time"), _last_distance(kernel, laws)
        if last != 0 and (room := kernel.region.sign_of(level - last)) != Sign.POSITIVE:
            if room != Sign.ZERO or kernel.parameters or not falling.is_down(_LONGEST_SEARCH_AT_THE_LIMIT, level):
                raise NoAnswerError(
                    f"The chain is periodic, and its distance to stationarity falls only to {as_text(last)}. "
                    "A lazy chain, (I + P)/2, does mix."
                )
        found = falling.first_time(
            level, self._digits, symbolic=any(map(kernel.symbols_in, (law.values() for law in laws)))
        )
        return int(found) if self._digits is not None and found.is_Integer else found
