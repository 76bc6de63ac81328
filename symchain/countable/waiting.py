"""A queue in its steady state: what admitted customers find, and how long they wait."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import sympy

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.series import summed
from symchain.algebra.terms import at, pieces, varies
from symchain.algebra.unevaluated import OpenSum
from symchain.caching import cached_property
from symchain.countable.longrun import stationary
from symchain.errors import NoAnswerError, NoClosedFormError
from symchain.results import named
from symchain.results.laws import Formulas, InCase, Recipe, X

_ZERO, _ONE = sympy.S.Zero, sympy.S.One


@dataclass(frozen=True)
class Steady:
    """`arrival` is the whole rate and `service` that of one server, as formulas in `X`."""

    case: Case
    arrival: sympy.Expr
    service: sympy.Expr
    servers: sympy.Expr
    capacity: sympy.Expr

    @cached_property
    def law(self) -> InCase:
        death = self.service * sympy.Min(X, self.servers)
        return InCase(self.case, Recipe(stationary, self.arrival, death, 0, self.capacity).formulas(self.case), True)

    def mean(self, value: sympy.Expr, low: sympy.Expr = _ZERO, last: int = 0) -> sympy.Expr:
        """The mean of a formula in `X` over the states from `low` to the capacity + `last`."""
        given = self.law.given
        low, high = self.case.greatest(low, given.low), self.case.least(self.capacity + last, given.high)
        if low is sympy.oo or not self.case.at_most(low, high + 1):
            return _ZERO
        return neat(self.case.region, summed(self.case, value * self.law.formula(X), X, low, high))

    @cached_property
    def throughput(self) -> sympy.Expr:
        if varies(self.arrival, X):
            return self.mean(self.arrival, last=-1)
        return neat(self.case.region, self.arrival - self.lost)

    @property
    def admitted(self) -> sympy.Expr:
        """The throughput, for an average over customers."""
        if self.throughput == 0:
            raise NoAnswerError("In the long run nobody is admitted, so there is no average over customers.")
        return self.throughput

    @cached_property
    def lost(self) -> sympy.Expr:
        """The rate of the arrivals that find no room."""
        full = _ZERO if self.capacity is sympy.oo else self.case.resolved(at(self.arrival, X, self.capacity))
        return full if full == 0 else full * self.case.resolved(self.law.density(self.capacity))

    @cached_property
    def busy(self) -> sympy.Expr:
        if varies(self.service, X):
            return self.mean(sympy.Min(X, self.servers))
        return self.throughput / self.service

    @cached_property
    def queue_length(self) -> sympy.Expr:
        return _ZERO if self.servers is sympy.oo else self.mean(X - self.servers, self.servers)

    def number(self) -> sympy.Expr:
        return self.mean(X) if varies(self.arrival, X) else self.queue_length + self.busy

    def delayed(self, value: sympy.Expr = _ONE) -> sympy.Expr:
        """The mean over admitted customers of a formula in the number `X` that they find; 0 if they need not wait."""
        return self.mean(value * self.arrival, self.servers, last=-1) / self.admitted

    def unfinished(self, mean: sympy.Expr, weight: sympy.Expr = _ONE) -> sympy.Expr:
        """`delayed`, of the weight times the chance that a Poisson number with this mean is at most X - servers."""
        j = sympy.Dummy("j")
        if (tails := _tails(self, weight)) is not None:
            return sympy.exp(-mean) * sympy.Add(*(tail * mean**power for power, tail in enumerate(tails)))
        phases = OpenSum.over(mean**j / sympy.factorial(j), j, _ZERO, X - self.servers)
        return self.delayed(weight * sympy.exp(-mean) * phases)

    @property
    def pace(self) -> sympy.Expr:
        """The rate at which the line moves."""
        if varies(self.service, X):
            raise NoClosedFormError("No formula is known for this law when service depends on n. Ask for its mean.")
        return self.servers * self.service

    @property
    def is_plain(self) -> bool:
        return self.capacity is sympy.oo and not varies(self.arrival, X)


@lru_cache(maxsize=16)
def _tails(queue: Steady, weight: sympy.Expr) -> list[sympy.Expr] | None:
    """The weight of those who find at least j waiting, over j!, if these are fractions. The double sum is then one."""
    last, term = (
        queue.case.least(queue.capacity - 1, queue.law.given.high),
        weight * queue.arrival * queue.law.formula(X),
    )
    if not (last.is_Integer and queue.servers.is_Integer and term.free_symbols <= {X} and queue.throughput.is_Rational):
        return None
    limits.check("series_terms", 50 * (last - queue.servers), "Fifty times the number of places to wait")
    parts = pieces(queue.case, term, X, queue.case.greatest(queue.servers, queue.law.given.low), last)
    found = {n: at(formula, X, n) / queue.throughput for low, high, formula in parts for n in range(low, high + 1)}
    tails = list(accumulate(found.get(n, _ZERO) for n in reversed(range(queue.servers, last + 1))))
    return [tail / sympy.factorial(j) for j, tail in enumerate(reversed(tails))]


def _never(_: object) -> sympy.Expr:
    return _ZERO


def waiting_time(case: Case, *parts: sympy.Expr) -> Formulas:
    """A customer who finds n ≥ s waits for n - s + 1 departures, each at rate sμ."""
    queue = Steady(case, *parts)
    if (waits := neat(case.region, queue.delayed())) == 0:
        return Formulas(_never, high=_ZERO, above=_never, mgf=lambda _: _ONE, moment=_never, quantile=_never, atom=_ONE)
    pace, ahead = queue.pace, X - queue.servers
    if queue.is_plain:
        rate = neat(case.region, pace - queue.arrival)
        return Formulas(
            density=lambda t: waits * rate * sympy.exp(-rate * t),
            above=lambda t: waits * sympy.exp(-rate * t),
            mgf=lambda s: 1 - waits + waits * rate / (rate - s) if case.holds(s, "<", rate) else sympy.oo,
            moment=lambda order: waits * sympy.factorial(order) / rate**order,
            quantile=lambda level: (
                sympy.log(waits / (1 - level)) / rate if case.holds(level, ">", 1 - waits) else _ZERO
            ),
            atom=1 - waits,
        )
    return Formulas(
        density=lambda t: pace * sympy.exp(-pace * t) * queue.delayed((pace * t) ** ahead / sympy.factorial(ahead)),
        above=lambda t: queue.unfinished(pace * t),
        mgf=_while_below(case, pace, lambda s: 1 - waits + queue.delayed((pace / (pace - s)) ** (ahead + 1))),
        moment=lambda order: queue.delayed(sympy.rf(ahead + 1, order)) / pace**order,
        atom=1 - waits,
    )


def _while_below(case: Case, rate: sympy.Expr, mgf: Callable[[sympy.Expr], sympy.Expr]) -> Callable[..., sympy.Expr]:
    return lambda s: mgf(s) if case.holds(s, "<", rate) else sympy.oo


def time_in_system(case: Case, *parts: sympy.Expr) -> Formulas:
    """The wait W and then a service. Its density is μ·exp(-μt)·E[exp(μW); W ≤ t]."""
    queue = Steady(case, *parts)
    wait, waits = InCase(case, waiting_time(case, *parts), False), neat(case.region, queue.delayed())
    pace, service = queue.pace, queue.service
    if waits == 0:
        return named.gamma(case, _ONE, service)
    if queue.is_plain and case.holds(queue.servers, "==", 1):
        return named.gamma(case, _ONE, service - queue.arrival)

    def in_service(t: sympy.Expr) -> sympy.Expr:
        phases = X - queue.servers + 1
        if queue.is_plain:
            rate = pace - queue.arrival
            gap = rate - service
            started = waits * rate * (t if case.is_zero(gap) else (1 - sympy.exp(-gap * t)) / gap)
        elif case.is_zero(gap := pace - service):
            started = queue.delayed((pace * t) ** phases / sympy.factorial(phases))
        else:
            started = queue.delayed((pace / gap) ** phases) - queue.unfinished(gap * t, (pace / gap) ** phases)
        return sympy.exp(-service * t) * (1 - waits + started)

    def moment(order: int) -> sympy.Expr:
        return sum(sympy.ff(order, j) / service**j * wait.moment(order - j) for j in range(order + 1))

    def mgf(s: sympy.Expr) -> sympy.Expr:
        return sympy.oo if (before := wait.mgf(s)) is sympy.oo else before * service / (service - s)

    return Formulas(
        density=lambda t: service * in_service(t),
        above=lambda t: wait.above(t) + in_service(t),
        mgf=_while_below(case, service, mgf),
        moment=moment,
    )
