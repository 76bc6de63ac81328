"""Stationary laws, limits and time averages."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import sympy

from symchain.algebra.fields import Element
from symchain.algebra.linear import Values, weighted_sum
from symchain.algebra.relations import Truth, all_zero, comparison, solutions
from symchain.algebra.textbook import tidy
from symchain.chains.absorption import class_probabilities, final_classes
from symchain.chains.arguments import by_state, read_reward, read_start
from symchain.chains.base import ChainBase
from symchain.chains.kernel import Kernel, Law, StationaryLaw
from symchain.chains.structure import phases
from symchain.errors import ModelError, NoAnswerError
from symchain.modelling import heavy_query, query
from symchain.render.labels import listing
from symchain.render.printers import as_text
from symchain.results import Matrix, Vector


def closed_classes_text(kernel: Kernel) -> str:
    return listing(frozenset(kernel.labels(members)) for members in kernel.closed)


def only_law(kernel: Kernel, what: str, way_out: str) -> StationaryLaw:
    if len(kernel.closed) > 1:
        raise NoAnswerError(f"{what}: {closed_classes_text(kernel)} are separate recurrent classes. {way_out}.")
    return kernel.law(0)


def _averaged(kernel: Kernel, ends: Values, j: int) -> Element:
    """The long-run share of state j, given the probability of ending in each class."""
    place = kernel.home.get(j)
    return ends[place] * kernel.law(place)[j] if place is not None and place in ends else kernel.field.zero


def time_averages(kernel: Kernel) -> Matrix:
    ends = class_probabilities(kernel)
    return kernel.matrix(lambda i, j: _averaged(kernel, ends[i], j))


def _no_limit(kernel: Kernel, place: int) -> NoAnswerError:
    members = kernel.closed[place]
    return NoAnswerError(
        f"The limit does not exist: the class {{{listing(kernel.labels(members))}}} has period "
        f"{phases(kernel, members)[0]}. time_average_matrix() always exists."
    )


def _require_aperiodic(kernel: Kernel) -> None:
    for place, members in enumerate(kernel.closed):
        if phases(kernel, members)[0] > 1:
            raise _no_limit(kernel, place)


def phase_masses(kernel: Kernel, law: Law, place: int) -> list[Element]:
    """The masses that end up going round a class out of step with each other. A limit needs them to be equal."""
    period, phase = phases(kernel, kernel.closed[place])
    if period == 1:
        return [kernel.field.one]

    def node(i: int, time: int) -> Hashable:
        return (phase[i] - time) % period if i in phase else None if i in kernel.home else (i, time % period)

    def step(state: Any) -> Iterator[tuple[Hashable, Element]]:
        if isinstance(state, tuple):
            yield from ((node(j, state[1] + 1), weight) for j, weight in kernel.row(state[0]).items())

    clocked = kernel.explored([*range(period), *(node(i, 0) for i in law)], step)
    ends = final_classes(clocked, weighted_sum((w, {clocked.states.position(node(i, 0)): 1}) for i, w in law.items()))
    return [ends.get(offset, kernel.field.zero) for offset in range(period)]


def _is_even(kernel: Kernel, law: Law, places: Iterable[int]) -> Truth:
    """Where the mass goes round each of these classes evenly. If nowhere, there is no limit."""
    imbalances: list[Element] = []
    condition: Truth = True
    for place in places:
        first, *others = phase_masses(kernel, law, place)
        if others:
            imbalances += [mass - first for mass in others]
            if (condition := all_zero(kernel.region, imbalances)) is False:
                raise _no_limit(kernel, place)
    return condition


class LongRun(ChainBase):
    @heavy_query
    def stationary_distribution(self) -> Vector:
        """The law that one step leaves unchanged, if there is only one.

        >>> MarkovChain([["1 - p", "p"], ["q", "1 - q"]]).stationary_distribution().tolist()
        [q/(p + q), p/(p + q)]
        """
        law = only_law(self._kernel, "The stationary law is not unique", "Call stationary_distributions() for one each")
        return self._kernel.vector(law.__getitem__)

    @query
    def stationary_distributions(self) -> list[Vector]:
        """One stationary law for each recurrent class. Every other one is a mixture of these.

        >>> [law.tolist() for law in sc.models.gamblers_ruin(3, "p").stationary_distributions()]
        [[1, 0, 0, 0], [0, 0, 0, 1]]
        """
        kernel = self._kernel
        return [kernel.vector(lambda i, c=place: kernel.law(c)[i]) for place in range(len(kernel.closed))]  # type: ignore[misc]

    @heavy_query
    def limiting_distribution(self, start: Any = None) -> Vector:
        """The limit of the law at time n. Without a start it must be the same from every state.

        A periodic class has a limit only if its mass arrives evenly over the cycle. Where the parameters decide that,
        the result has a `condition`.

        >>> sc.models.gamblers_ruin(3, "1/2").limiting_distribution(start=1).tolist()
        [2/3, 0, 0, 1/3]
        """
        kernel = self._kernel
        if start is None:
            stationary = only_law(kernel, "The limit depends on the start", "Give a start")
            _require_aperiodic(kernel)
            return kernel.vector(stationary.__getitem__)
        kernel, law = read_start(kernel, start)
        ends = final_classes(kernel, law)
        return kernel.vector(lambda j: _averaged(kernel, ends, j), condition=_is_even(kernel, law, sorted(ends)))

    @heavy_query
    def limiting_probability(self, state: Any, start: Any) -> sympy.Expr:
        """The limit of the probability of `state`, which may exist although another class has none.

        Where the parameters decide whether it exists, it is `nan` in the other case.

        >>> chain = MarkovChain([[0, "p", "1 - p", 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])
        >>> chain.limiting_probability(1, start=0)
        p
        """
        kernel, law = read_start(self._kernel, start)
        j, ends = kernel.states.position(state), final_classes(kernel, law)
        if (place := kernel.home.get(j)) is None or place not in ends:
            return kernel.value(kernel.field.zero)
        if (condition := _is_even(kernel, law, [place])) is True:
            return kernel.value(_averaged(kernel, ends, j))
        return sympy.Piecewise((kernel.value(_averaged(kernel, ends, j)), condition), (sympy.nan, True))

    @heavy_query
    def limiting_matrix(self) -> Matrix:
        """The limit of P^n or exp(Qt), which exists unless a recurrent class is periodic.

        >>> MarkovChain([["1/2", "1/2"], ["1/4", "3/4"]]).limiting_matrix().tolist()
        [[1/3, 2/3], [1/3, 2/3]]
        """
        _require_aperiodic(self._kernel)
        return time_averages(self._kernel)

    @heavy_query
    def time_average_matrix(self) -> Matrix:
        """The long-run share of time in each state, from each start.

        >>> MarkovChain([[0, 1], [1, 0]]).time_average_matrix().tolist()
        [[1/2, 1/2], [1/2, 1/2]]
        """
        return time_averages(self._kernel)

    def solve_for(self, parameter: Any, stationary: Any) -> list[sympy.Expr]:
        """The values of a parameter, within the assumptions, at which the stationary law is `stationary`.

        A mapping may give some states only. A value may be a formula in the other parameters, which is `nan` where it
        would leave the assumptions.

        >>> MarkovChain([[0.5, 0.5], ["p", "1 - p"]]).solve_for("p", stationary={0: 0.2})
        [1/8]
        """
        symbol = self._kernel.region.parameter(parameter)
        given = by_state(self._kernel, stationary, "the stationary law")
        kernel, wanted = read_reward(self._kernel, stationary, "the stationary law")
        if len(given) == kernel.size:
            if not kernel.region.is_zero(kernel.field.sum(wanted.values()) - 1):
                raise ModelError("The stationary law must sum to 1. Correct it, or give some states only.")
            flows = weighted_sum((mass, kernel.moves[i] | {i: -kernel.totals[i]}) for i, mass in wanted.items())
            equations = list(flows.values())
        else:
            law = only_law(kernel, "The stationary law is not unique", "Give a value for every state")
            self.stationary_distribution()  # refuses if the formulas fail on an admitted edge
            equations = [law[i] - wanted.get(i, kernel.field.zero) for i in given]
        values = {_value_of(kernel, symbol, equations) for equations in solutions(kernel.region, equations, symbol)}
        return sorted(values, key=lambda value: (0, value.evalf()) if value.is_number else (1, str(value)))


def _value_of(kernel: Kernel, symbol: sympy.Symbol, equations: list[Any]) -> sympy.Expr:
    try:
        region = kernel.region.narrowed(equations)
    except ModelError:
        region = kernel.region
    fixed = region.solved.keys() - kernel.region.solved.keys()
    value = region.applied(symbol)
    if len(fixed) == len(equations) and value.is_number:
        return value
    if len(equations) == 1 and (equations[0].left == symbol or fixed == {symbol}):
        value = equations[0].right if equations[0].left == symbol else value
        bounds = [condition.replaced({symbol: value}) for condition in kernel.region.remaining]
        wider = kernel.region.including(bound.left for bound in bounds)
        valid = sympy.And(*(comparison(wider, wider.element(bound.left), bound.relation) for bound in bounds))
        return sympy.Piecewise((tidy(kernel.region, value), valid), (sympy.nan, True))
    if not equations:
        raise NoAnswerError(f"That law is stationary for every value of {symbol}.")
    found = " and ".join(as_text(equation.to_sympy()) for equation in equations)
    raise NoAnswerError(f"That law is stationary where {found}, which could not be solved for {symbol} alone.")
