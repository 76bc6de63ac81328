"""Markovian queues."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.countable import waiting
from symchain.countable.arguments import STATE, Definition, inner
from symchain.countable.birthdeath import BirthDeath
from symchain.countable.neighbours import NeighbourChain
from symchain.countable.waiting import Steady
from symchain.errors import ModelError, NoAnswerError
from symchain.modelling import query
from symchain.render.printers import as_text
from symchain.results import Distribution
from symchain.results.laws import Law, Recipe, X


class Queue(BirthDeath):
    """Poisson arrivals at rate `arrival`, and `servers` who each serve at rate `service`, in order of arrival.

    `capacity` counts those in service too, and arrivals that find it reached are lost. With a finite `population`,
    `arrival` is the rate of each member who is not in the queue. The measures are those of the steady state. Where
    the parameters leave that open, a mean is `oo` and a probability `nan` if the queue is unstable.

    >>> Queue(6, 4, servers=2, capacity=5).mean_wait()
    603/5224
    """

    def __init__(
        self,
        arrival: Any,
        service: Any,
        servers: Any = 1,
        capacity: Any = None,
        population: Any = None,
        assume: Any = None,
    ) -> None:
        definition, one = Definition([arrival, service, servers, capacity, population], assume), sympy.S.One
        servers = definition.bound(servers, "The number of servers", sympy.oo, one)
        capacity = definition.bound(capacity, "The capacity", sympy.oo, one)
        population = definition.bound(population, "The population", sympy.oo, one)
        if servers is not sympy.oo:
            definition.require(
                capacity - servers,
                f"The capacity is {as_text(capacity)}, with {as_text(servers)} servers. It counts those in service "
                "too: add the servers to the places for waiting.",
            )
        arrival, service = (
            definition.formula(arrival, "The arrival rate"),
            definition.formula(service, "The service rate"),
        )
        if 0 in (arrival, service):
            raise ModelError("A queue needs positive rates of arrival and service. With a rate of 0, use BirthDeath.")
        for count in (servers, capacity):  # symbols are ordered as a textbook has them
            if count is not sympy.oo:
                with suppress(ModelError):
                    definition.require(population - count, "")
        birth = arrival if population is sympy.oo else arrival * (population - STATE)
        self._lay_out(
            definition, birth, service * sympy.Min(STATE, servers), 0, definition.case.least(capacity, population)
        )
        self._define(
            definition, arrival=arrival, service=service, servers=servers, capacity=capacity, population=population
        )

    @property
    def arrival(self) -> sympy.Expr:
        """The rate of arrivals: for each member outside, if the population is finite.

        >>> sc.Queue(1, 2).arrival
        1
        """
        return self._given["arrival"]

    @property
    def service(self) -> sympy.Expr:
        """The rate of one server.

        >>> sc.Queue(1, 2).service
        2
        """
        return self._given["service"]

    @property
    def servers(self) -> sympy.Expr:
        """The number of servers.

        >>> sc.Queue(1, 2, servers="oo").servers
        oo
        """
        return self._given["servers"]

    @property
    def population(self) -> sympy.Expr:
        """The number of possible customers.

        >>> sc.Queue(1, 2).population
        oo
        """
        return self._given["population"]

    def _facts(self) -> Mapping[str, sympy.Expr]:
        return {name: value for name, value in self._given.items() if value is not sympy.oo or name == "servers"}

    def _why_unstable(self) -> str:
        if STATE in sympy.Tuple(self.arrival, self.service).free_symbols:
            return super()._why_unstable()
        rates = f"{as_text(self.arrival)}, and the servers together work at {as_text(self.servers * self.service)}"
        return f"The queue is unstable: customers arrive at rate {rates}. Add servers or a capacity."

    @property
    def _queue_parts(self) -> tuple[sympy.Expr, ...]:
        return self._parts[0], inner(self.service), self.servers, self.capacity

    def _steady(self, case: Case) -> Steady:
        return Steady(case, *map(case.applied, self._queue_parts))

    def _measure(self, measure: Callable[[Steady], sympy.Expr], unstable: sympy.Expr) -> sympy.Expr:
        def answer(model: Queue, case: Case) -> sympy.Expr:
            queue = model._steady(case)
            try:
                _ = queue.law
            except NoAnswerError:
                return unstable
            return measure(queue)

        self.stationary_distribution()
        return self._by_cases(self._case, answer)

    @query
    def mean_number(self) -> sympy.Expr:
        """L, the mean number of customers waiting or in service.

        >>> sc.pretty(sc.Queue("lambda", "mu").mean_number())
        '{λ/(μ - λ) if λ < μ; ∞ otherwise}'
        """
        return self._measure(Steady.number, sympy.oo)

    @query
    def mean_queue_length(self) -> sympy.Expr:
        """Lq, the mean number waiting.

        >>> sc.Queue(2, 3).mean_queue_length()
        4/3
        """
        return self._measure(lambda queue: queue.queue_length, sympy.oo)

    @query
    def mean_time_in_system(self) -> sympy.Expr:
        """W, the mean time from an admitted customer's arrival to the end of their service.

        >>> sc.Queue("lambda", "mu", assume="lambda < mu").mean_time_in_system()
        1/(-lambda + mu)
        """

        def time(queue: Steady) -> sympy.Expr:
            if queue.service.has(X) or queue.servers == 1:
                return queue.number() / queue.admitted
            return queue.queue_length / queue.admitted + 1 / queue.service

        return self._measure(time, sympy.oo)

    @query
    def mean_wait(self) -> sympy.Expr:
        """Wq, the mean time from an admitted customer's arrival to the start of their service.

        >>> sc.Queue(2, 3).mean_wait()
        2/3
        """
        return self._measure(lambda queue: queue.queue_length / queue.admitted, sympy.oo)

    @query
    def throughput(self) -> sympy.Expr:
        """The rate at which customers are admitted, and so at which they leave.

        >>> sc.Queue(1, 1, capacity=3).throughput()
        3/4
        """
        return self._measure(lambda queue: queue.throughput, sympy.nan)

    @query
    def mean_busy_servers(self) -> sympy.Expr:
        """The mean number in service.

        >>> sc.Queue(3, 2, servers=2).mean_busy_servers()
        3/2
        """
        return self._measure(lambda queue: queue.busy, sympy.nan)

    @query
    def utilisation(self) -> sympy.Expr:
        """The share of the time for which a server is busy.

        >>> sc.Queue(3, 2, servers=2).utilisation()
        3/4
        """
        return self._measure(lambda queue: 0 if queue.servers is sympy.oo else queue.busy / queue.servers, sympy.nan)

    utilization = utilisation

    @query
    def blocking_probability(self) -> sympy.Expr:
        """The share of arrivals that find no room: Erlang's B with no waiting room, or Engset's for a population.

        >>> sc.Queue("a", 1, servers="c", capacity="c").blocking_probability()
        a**c/(factorial(c)*Sum(a**j/factorial(j), (j, 0, c)))
        """

        def share(queue: Steady) -> sympy.Expr:
            return queue.lost / (queue.lost + queue.admitted if queue.arrival.has(X) else queue.arrival)

        return self._measure(share, sympy.nan)

    @query
    def waiting_probability(self) -> sympy.Expr:
        """The share of admitted customers who find every server busy: Erlang's C, if there is always room.

        >>> sc.Queue(5, 2, servers=3).waiting_probability()
        125/178
        """
        return self._measure(Steady.delayed, sympy.nan)

    @query
    def mean_busy_period(self) -> sympy.Expr:
        """The mean time from an arrival at the empty system until it is empty again.

        >>> sc.Queue(2, 3).mean_busy_period()
        1
        """
        return self._from_start(NeighbourChain._time_to, 1, 0)

    @query
    def waiting_time(self) -> Distribution:
        """The law of an admitted customer's wait for service. Its `cdf(0)` is the chance of no wait.

        >>> sc.Queue(2, 3).waiting_time().sf("t")
        2*exp(-t)/3
        """
        self.stationary_distribution()
        return Law(self._case, Recipe(waiting.waiting_time, *self._queue_parts), discrete=False)

    @query
    def time_in_system(self) -> Distribution:
        """The law of an admitted customer's wait and service together.

        >>> sc.Queue(2, 3).time_in_system().sf("t")
        exp(-t)
        """
        self.stationary_distribution()
        return Law(self._case, Recipe(waiting.time_in_system, *self._queue_parts), discrete=False)
