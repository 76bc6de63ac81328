"""How far a chain is from its stationary law, in total variation, and when it is near enough."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache, partial, reduce
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.balls import Imprecise
from symchain.algebra.extremes import absolute, largest
from symchain.algebra.fields import RATIONALS, Element
from symchain.algebra.numbers import to_sympy
from symchain.algebra.regions import Region
from symchain.algebra.resolvents import TIME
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
_LEAST_STATES_FOR_FLOATS = 25  # fewer take less time than importing NumPy
_MOST_STATES_FOR_ONE_START = 1_000


def half_sum(region: Region, differences: Sequence[sympy.Expr], times: Collection[sympy.Symbol] = ()) -> sympy.Expr:
    """Half the sum of the absolute values. A sum in time loses its bars if its terms agree in sign."""
    if all(difference.is_Rational for difference in differences):
        return to_sympy(RATIONALS.sum(abs(RATIONALS.element(difference)) for difference in differences) / 2)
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
    limit = [stationary[j] for j in states]
    if kernel is not kernel.exact and any(0 in limit[j] for j in kernel.home):
        raise Imprecise
    rows = [[law.get(j, zero) - share for j, share in enumerate(limit)] for law in evolved(kernel, laws, time)]
    if kernel is not kernel.exact and all(0 in entry for row in rows for entry in row):
        rows = deviations(kernel, laws, time)
    if kernel.field.generators:
        return largest(kernel.region, (half_sum(kernel.region, list(map(kernel.value, row))) for row in rows))
    sums = (kernel.field.sum(map(abs, row)) / 2 for row in rows)
    return reduce(lambda a, b: (a + b + abs(a - b)) / 2, sums)  # the maximum, also of balls that overlap


def _in_floats(kernel: Kernel, laws: Sequence[Law]) -> Callable[[int], tuple[float, float]] | None:
    """Bounds on the distance. Nothing cancels in a product of stochastic matrices, so rounding errors only add."""
    is_sparse_work = len(laws) == 1 and kernel.size > _MOST_STATES_FOR_ONE_START
    if kernel.field.generators or not kernel.discrete or kernel.size < _LEAST_STATES_FOR_FLOATS or is_sparse_work:
        return None
    limits.check("transitions", kernel.size**2, "The number of entries in a power of the matrix", "Give a start")
    import numpy

    def array(rows: Sequence[Law]) -> Any:
        floats = numpy.zeros((len(rows), kernel.size))
        for i, row in enumerate(rows):
            floats[i, list(row)] = [int(x.p) / int(x.q) for x in row.values()]
        return floats

    @cache
    def square(times: int) -> Any:
        return square(times - 1) @ square(times - 1) if times else array(kernel.rows)

    @lru_cache(4)
    def later(steps: int) -> Any:
        last = steps & -steps
        return later(steps - last) @ square(last.bit_length() - 1) if steps else array(laws)

    limit = array([{j: kernel.law(0)[j] for j in kernel.home}])

    def bounds(steps: int) -> tuple[float, float]:
        if (ulps := 8 * (steps + 2) * (kernel.size + 2)) > 2**46:
            return -math.inf, math.inf
        middle = float(abs(later(steps) - limit).sum(axis=1).max()) / 2
        return middle - ulps / 2**53, middle + ulps / 2**53

    return bounds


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
    formulas = [[with_first_values([], later_cases(x, x.delay), TIME) for x in row] for row in rows]

    def worst(change: Callable[[sympy.Expr], sympy.Expr] = lambda formula: formula) -> sympy.Expr:
        timed = ([change(formula).xreplace({TIME: time}) for formula in row] for row in formulas)
        distances = [left / 2 + half_sum(region, row, time.free_symbols) if row else left for left, *row in timed]
        rivals = list(dict.fromkeys(value for value in distances if value != 0)) or distances
        is_hard = len(rivals) > 1 and any(_is_hard_to_compare(value, time) for value in rivals)
        return sympy.Max(*rivals, evaluate=False) if is_hard else largest(region, rivals)

    found = worst()
    if kernel.discrete and _is_hard_to_compare(found, time) and found.free_symbols <= time.free_symbols:
        # Terms that alternate often do so without changing the distance.
        is_plain = all(x.base.is_Rational and not x.exp.is_number for x in found.atoms(sympy.Pow))
        if is_plain and not found.has(sympy.Tuple, sympy.cos, sympy.sin):
            even, odd = (worst(partial(_at_parity, parity)) for parity in (0, 1))
            found = even if even == odd else found
    return with_first_values(first, [(found, True)], time)


def _at_parity(parity: int, formula: sympy.Expr) -> sympy.Expr:
    powers = (power for power in formula.atoms(sympy.Pow) if power.base.is_negative and power.exp.has(TIME))
    return formula.xreplace({x: (-1) ** x.exp.subs(TIME, parity) * (-x.base) ** x.exp for x in powers})


def _is_hard_to_compare(value: sympy.Expr, time: sympy.Expr) -> bool:
    """Bars round a sum in time, with parameters or with terms that alternate. A search for a proof would not end."""
    sums = sympy.Tuple(*(bar for bar in value.atoms(sympy.Abs) if bar.args[0].is_Add and bar.has(*time.free_symbols)))
    return bool(sums.free_symbols - time.free_symbols) or any(x.base.is_negative for x in sums.atoms(sympy.Pow))


def _last_distance(kernel: Kernel, laws: Sequence[Law]) -> sympy.Expr:
    """The limit of the distance, which is not zero if the mass goes round a periodic class unevenly."""
    worst = [laws[kernel.closed[0][0]]] if len(laws) > 1 else laws  # a recurrent state is all in one phase
    rows = (phase_masses(kernel, law, 0) for law in worst)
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

        falling, last = Falling(kernel, at, "mixing time", _in_floats(kernel, laws)), _last_distance(kernel, laws)
        symbolic = any(map(kernel.symbols_in, (law.values() for law in laws)))
        if last != 0 and (room := kernel.region.sign_of(level - last)) != Sign.POSITIVE:
            is_searchable = room == Sign.ZERO and not (kernel.parameters or symbolic or level.free_symbols)
            if not is_searchable or not falling.is_down(_LONGEST_SEARCH_AT_THE_LIMIT, level):
                raise NoAnswerError(
                    f"The chain is periodic, and its distance to stationarity falls only to {as_text(last)}. "
                    "A lazy chain, (I + P)/2, does mix."
                )
        found = falling.first_time(level, self._digits, symbolic)
        return int(found) if self._digits is not None and found.is_Integer else found
