"""The law of the time until a set of states is first reached."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Iterator
from typing import Any, Self

import sympy
from sympy.functions.combinatorial.numbers import stirling

from symchain import limits
from symchain.algebra.conditions import Condition
from symchain.algebra.eigenvalues import slowest
from symchain.algebra.extremes import negated
from symchain.algebra.fields import Element
from symchain.algebra.linear import weighted_sum
from symchain.algebra.regions import Region
from symchain.algebra.resolvents import Transform, X
from symchain.algebra.roots import Root
from symchain.algebra.sharing import mapped
from symchain.algebra.signs import Sign
from symchain.algebra.spectral import closed_form
from symchain.algebra.textbook import textbook, tidy
from symchain.caching import cached_property
from symchain.chains.approximation import on_balls
from symchain.chains.arguments import mixed, read_start
from symchain.chains.base import ChainBase
from symchain.chains.evolution import is_direct, mean_at
from symchain.chains.hitting import gathered, probabilities
from symchain.chains.kernel import Kernel, Law
from symchain.chains.thresholds import Falling
from symchain.errors import NoAnswerError
from symchain.modelling import query
from symchain.results import Index
from symchain.results.distribution import Distribution
from symchain.results.domain import Domain, restricted
from symchain.results.rounding import NeedsExact

HIT, LOST = 0, 1


def passage_time(kernel: Kernel, target: Collection[int], law: Law) -> PassageTime:
    """Only the states between the start and the target are kept. Those that cannot lead to it become one."""
    hopeful = kernel.laplacian.graph.ancestors(target)

    def node(i: int) -> Hashable:
        return "hit" if i in target else i if i in hopeful else "lost"

    def step(state: Any) -> Iterator[tuple[Hashable, Element]]:
        if isinstance(state, int):
            yield from ((node(j), weight) for j, weight in kernel.moves[state].items())

    between = kernel.explored(["hit", "lost", *map(node, law)], step)
    return PassageTime(between, weighted_sum((w, {between.states.position(node(i)): 1}) for i, w in law.items()))


class PassageTime(Distribution):
    """The time at which a chain is absorbed in state `HIT`: a phase-type law, defective if `LOST` can be reached."""

    def __init__(self, kernel: Kernel, law: Law) -> None:
        self._kernel, self._law = kernel, law
        self.discrete = kernel.discrete
        self._domain = Domain(kernel.exact.region)

    @property
    def _rows(self) -> list[dict[int, sympy.Expr]]:
        """The moves of each state, and last the starting law."""
        return mapped(self._kernel.value, (*self._kernel.moves, self._law))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self._kernel.region, self._rows, self.discrete), {"_digits": self._digits}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PassageTime):
            return NotImplemented
        if (self.discrete, self.assumptions) != (other.discrete, other.assumptions):
            return False
        return self._rows == other._rows or bool(self._generating(X) == other._generating(X))

    def __hash__(self) -> int:
        return hash((self.discrete, self.assumptions))

    def _substituted(self, domain: Domain, substitute: Callable[[sympy.Expr], sympy.Expr]) -> Self:
        law = _rebuilt(domain.region, mapped(substitute, self._rows), self.discrete)
        return law if self._digits is None else law.numeric(self._digits)

    def _parameters(self) -> set[sympy.Symbol]:
        return self._kernel.exact.parameters | self._kernel.exact.symbols_in(self._law.values())

    def _on_balls(self) -> Self:
        if self._parameters() or self._digits is None:
            raise NeedsExact
        return type(self)(*on_balls(self._kernel, self._digits).adopted(self._kernel.region, self._law))

    def _exactly(self, work: Callable[[], sympy.Expr]) -> sympy.Expr:
        if self._kernel is not self._kernel.exact:
            raise NeedsExact
        return work()

    @property
    def _arrivals(self) -> Law:
        return {i: row[HIT] for i, row in enumerate(self._kernel.moves) if HIT in row}

    @cached_property
    def _transform(self) -> Transform:
        """That of the mass function or the density."""
        later = self._kernel.resolvent.source(self._law).transform(self._arrivals)
        return later.after(self._law.get(HIT, self._kernel.field.zero)) if self.discrete else later

    def _density(self, x: sympy.Expr) -> sympy.Expr:
        kernel = self._kernel
        if not is_direct(kernel, x):
            return closed_form(self._transform, x)
        if self.discrete and x == 0:
            return self._below(x)
        return kernel.value(mean_at(kernel, self._law, self._arrivals, x - int(self.discrete)))

    def _below(self, x: sympy.Expr) -> sympy.Expr:
        return self._kernel.value(mean_at(self._kernel, self._law, {HIT: self._kernel.field.one}, x))

    def _above(self, x: sympy.Expr) -> sympy.Expr:
        return self._kernel.value(self._waiting(self._kernel, x))

    def _waiting(self, kernel: Kernel, time: sympy.Expr) -> Element:
        law = self._law if kernel is self._kernel else kernel.adopted(self._kernel.region, self._law)[1]
        return mean_at(kernel, law, dict.fromkeys(range(1, kernel.size), kernel.field.one), time)

    def _mass(self) -> sympy.Expr:
        kernel = self._kernel
        return kernel.value(mixed(kernel, self._law, probabilities(kernel, {HIT}, wanted=self._law.keys())))

    def _raw_moments(self, order: int) -> list[Element] | None:
        """E[T^k] for k up to the order, from N^k 1; None if T may be infinite.

        k! N^k 1 is the k-th moment in continuous time, and the mean of T(T + 1)...(T + k - 1) in discrete time.
        """
        kernel = self._kernel
        limits.check("moment_order", order, "The order of the moment")
        if order and (LOST in self._law or any(LOST in row for row in kernel.moves)):
            if LOST in self._law:
                mixed(kernel, self._law, lambda i: sympy.oo if i == LOST else kernel.field.zero)
            return None
        values, rising = dict.fromkeys(range(2, kernel.size), kernel.field.one), [kernel.field.one]
        for count in range(1, order + 1):
            total = gathered(kernel, values, {HIT, LOST})
            values = {i: total(i) for i in values}
            rising.append(mixed(kernel, self._law, total) * math.factorial(count))
        if not self.discrete:
            return rising
        return [
            kernel.field.sum(rising[j] * ((-1) ** (k - j) * int(stirling(k, j))) for j in range(k + 1))
            for k in range(order + 1)
        ]

    def _moment(self, order: int) -> sympy.Expr:
        moments = self._raw_moments(order)
        return sympy.oo if moments is None else self._kernel.value(moments[order])

    def _variance(self) -> sympy.Expr:
        moments = self._raw_moments(2)
        return sympy.oo if moments is None else self._kernel.value(moments[2] - moments[1] * moments[1])

    def _generating(self, x: sympy.Expr) -> sympy.Expr:
        """The mean of x**-T, or of exp(-x T)."""
        space, value = self._transform.space, self._transform.value
        value = value * space.x if self.discrete else value + space.lifted(self._law.get(HIT, self._kernel.field.zero))
        if x is sympy.zoo:
            return self._below(sympy.S.Zero)
        formula = textbook(space.region, value).xreplace({X: x})
        return formula if formula.has(sympy.zoo, sympy.nan) else tidy(space.base, formula)

    def _decay(self) -> sympy.Expr | None:
        """The rate of the slowest term of the law; None if its support is bounded."""
        space = self._transform.space
        poles = [f for f, _ in self._transform.poles if f != space.x.numerator]
        return slowest(space, poles, self.discrete) if poles else None

    def _may_lose_a_move(self) -> bool:
        region, rows = self._kernel.region, (*self._kernel.moves, self._law)
        is_weak = any(condition.relation == ">=" for condition in region.remaining)
        return is_weak and any(Sign.ZERO in region.sign(x) for row in rows for j, x in row.items() if j != LOST)

    def _converging(self, value: sympy.Expr, condition: Condition) -> sympy.Expr:
        holds = condition.to_sympy()
        if not holds.has(Root) or not condition.difference.free_symbols:  # nothing is known of a root with parameters
            holds = restricted(holds, self._kernel.region)
        if holds is not True and self._may_lose_a_move():
            raise _on_an_edge("Where the generating function converges")
        return sympy.Piecewise((value, holds), (sympy.oo, True))

    def _pgf(self, z: sympy.Expr) -> sympy.Expr:
        if not z.is_number or abs(z) <= 1 or (rate := self._decay()) is None:
            return self._generating(1 / z)
        if z > 0:
            return self._converging(self._generating(1 / z), Condition(1 / z, ">", rate))
        if not self._kernel.region.decides(Condition(-1 / z, ">", rate)):
            raise NoAnswerError(f"The series may not converge at z = {z}. It does for |z| ≤ 1.")
        return self._generating(1 / z)

    def _mgf(self, s: sympy.Expr) -> sympy.Expr:
        value = self._generating(1 / sympy.exp(s) if self.discrete else -s)
        if self.discrete and s.free_symbols:  # in exp(s), as the books have it
            z = sympy.Dummy("z")
            value = self._generating(1 / z).xreplace({z: sympy.exp(s)})
        if (rate := self._decay()) is None or self._kernel.region.sign_of(s) in Sign.NONPOSITIVE:
            return value
        if self.discrete:
            return self._converging(value, Condition(sympy.S.One, ">", rate * sympy.exp(s)))
        return self._converging(value, Condition(negated(rate), ">", s))

    def _quantile(self, level: sympy.Expr) -> sympy.Expr:
        kernel = self._kernel
        falling = Falling(kernel, self._waiting, "quantile")
        spare = kernel.region.sign_of(self._mass() - level)
        if spare == Sign.ZERO:  # the level is reached only if no mass is late: a path without a cycle is short
            late = kernel.region.sign_of(falling.exactly(kernel.size if self.discrete else 0) - 1 + level)
            if late == Sign.NONNEGATIVE:
                raise _on_an_edge("Whether the time is bounded")
            spare = spare if late == Sign.ZERO else Sign.NEGATIVE
        if spare == Sign.NEGATIVE:
            return sympy.oo
        return falling.first_time(1 - level, self._digits, symbolic=bool(self._parameters()))


def _on_an_edge(what: str) -> NoAnswerError:
    return NoAnswerError(
        f"{what} may change where a transition vanishes, which the assumptions admit. Narrow them, or call subs."
    )


def _rebuilt(region: Region, rows: list[dict[int, sympy.Expr]], discrete: bool) -> Any:
    region = region.including(value for row in rows for value in row.values())
    *moves, law = ({j: x for j, value in row.items() if not region.is_zero(x := region.element(value))} for row in rows)
    return passage_time(Kernel(Index(range(len(moves))), region, moves, discrete), {HIT}, law)


class Passage(ChainBase):
    @query
    def first_passage(self, target: Any, start: Any) -> Distribution:
        """The law of the time until `target`: 0 from inside it, and defective if it can be missed.

        >>> wait = MarkovChain([["1 - p", "p"], [0, 1]]).first_passage(1, start=0)
        >>> sc.pretty(wait.pmf("k")), wait.variance()
        ('{0 if k = 0; p·(1 - p)^(k - 1) otherwise}', (1 - p)/p**2)
        """
        kernel, law = read_start(self._kernel, start)
        return passage_time(kernel, kernel.states.positions(target), law)
