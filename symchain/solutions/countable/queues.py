"""The measures of a queue, from its stationary law and Little's law."""

from collections.abc import Callable
from typing import Any, cast

import sympy

from symchain.algebra.cases import by_cases
from symchain.algebra.conditions import Condition
from symchain.algebra.terms import at, varies
from symchain.countable import Queue
from symchain.countable.waiting import Steady
from symchain.render.formulas import equation, minus, over, plus, times
from symchain.render.names import Letter, Name, name
from symchain.results.laws import Law, X
from symchain.solutions.chains.phrases import PI, unused
from symchain.solutions.countable.neighbours import letters, steady_state
from symchain.solutions.countable.phrases import Page, narrowed, provided
from symchain.solutions.derivation import Work
from symchain.solutions.registry import explains

NUMBER, LENGTH, TIME, WAIT = name("L"), name("L_q"), name("W"), name("W_q")
ADMITTED, BUSY = name(r"\bar{\lambda}"), name(r"\bar{B}")


class _Measures:
    """Each method shows one measure where the queue is stable, and gives its name."""

    def __init__(self, work: Work, queue: Queue) -> None:
        self.work, self.queue, self.page = work, queue, Page(work, queue._case)
        self.law = None if work.refusal else cast(Law, queue.stationary_distribution())
        steady_state(self.page, queue, self.law)
        if self.law is None:
            work.deny("So the queue is unstable: it has no steady state, and nothing can be measured in one.")
            return
        self.stable = provided(self.law.condition)
        self.case = narrowed(queue._case, self.law.condition)
        self.n, self.top, self.servers = self.page.n, queue.capacity, queue.servers
        work.add(
            "So ", equation(PI[0], self._value(lambda steady: steady.law.density(sympy.S.Zero)), note=self.stable), "."
        )

    def _value(self, measure: Callable[[Steady], sympy.Expr]) -> sympy.Expr:
        return by_cases(self.case, lambda part: measure(self.queue._steady(part)))

    def total(self, low: Any, high: Any, term: Any) -> Name:
        return name(r"\sum_{#0 = #1}^{#2} #3", self.n, low, high, term)

    def show(self, quantity: Name, working: Any, measure: Callable[[Steady], sympy.Expr]) -> Name:
        value = self.work.let(quantity, self._value(measure))
        if isinstance(working, Name):
            self.work.let(working, value)
        self.work.show(equation(quantity, working, self.work.values[quantity], note=self.stable))
        return quantity

    def _opening(self, words: str) -> list[Any]:
        """With the sum that a geometric tail needs."""
        if self.servers is sympy.oo or varies(sympy.Tuple(*self.queue._queue_parts), X) or self.top is not sympy.oo:
            return [words.capitalize()]
        return ["As ", name(r"\sum_j j x^j = x/(1 - x)^2"), f", {words}"]

    def number(self) -> Name:
        self.work.say(*self._opening("the mean number in the system is"))
        return self.show(NUMBER, self.total(0, self.top, name("#0 #1", self.n, PI[self.n])), Steady.number)

    def length(self) -> Name:
        if self.servers is sympy.oo:
            self.work.say("There is a server for everyone, so ", equation(self.work.let(LENGTH, sympy.S.Zero), 0), ".")
            return LENGTH
        self.work.say("Those beyond the first ", self.servers, " wait. ", *self._opening("their mean number is"))
        term = name("(#0) #1", self.n - self.servers, PI[self.n])
        return self.show(LENGTH, self.total(self.servers, self.top, term), lambda steady: steady.queue_length)

    def admitted(self) -> Any:
        queue = self.queue
        if varies(queue._parts[0], X):
            self.work.say("Customers are admitted at the mean rate")
            working = self.total(0, self.top - 1, name("#0 #1", letters(queue)[0][self.n], PI[self.n]))
        elif self.top is sympy.oo:
            return queue.arrival
        else:
            self.work.say("Poisson arrivals see time averages, so the share ", PI[self.top], " of them is lost. ")
            self.work.add("The rest come at the rate")
            working = times(queue.arrival, minus(1, PI[self.top]))
        return self.show(ADMITTED, working, lambda steady: steady.throughput)

    def busy(self) -> Any:
        if varies(self.queue._queue_parts[1], X):
            self.work.say("The mean number in service is")
            term = name(r"\min(#0, #1) #2", self.n, self.servers, PI[self.n])
            return self.show(BUSY, self.total(0, self.top, term), lambda steady: steady.busy)
        rate = self.admitted()
        self.work.say("By Little's law for the servers alone, the mean number in service is")
        return self.show(BUSY, over(rate, self.queue.service), lambda steady: steady.busy)

    def conclude(self, quantity: Name, *working: Any, lead: str = "Hence") -> None:
        work = self.work
        work.values.pop(quantity, None)
        if not self.stable:
            return work.conclude(quantity, *working, lead=lead)
        value = by_cases(self.case, lambda part: part.resolved(work.result))
        work.conclude(quantity, *working, lead=lead, result=value, note=self.stable)
        work.let(quantity, work.result)
        infinite = any(x is sympy.oo for x, _ in self.page.lines(work.result))
        work.add(
            " Otherwise the queue is unstable, and ", "the mean is infinite." if infinite else "has no steady state."
        )


def _explained(query: Any) -> Callable[[Callable[[_Measures], None]], None]:
    def register(steps: Callable[[_Measures], None]) -> None:
        @explains(query)
        def explain(work: Work, queue: Queue) -> None:
            if (measures := _Measures(work, queue)).law is not None:
                steps(measures)

    return register


@_explained(Queue.mean_number)
def _mean_number(q: _Measures) -> None:
    q.conclude(q.number())


@_explained(Queue.mean_queue_length)
def _mean_queue_length(q: _Measures) -> None:
    q.conclude(q.length())


@_explained(Queue.mean_time_in_system)
def _mean_time_in_system(q: _Measures) -> None:
    q.conclude(TIME, over(q.number(), q.admitted()), lead="By Little's law,")


@_explained(Queue.mean_wait)
def _mean_wait(q: _Measures) -> None:
    q.conclude(WAIT, over(q.length(), q.admitted()), lead="By Little's law,")


@_explained(Queue.throughput)
def _throughput(q: _Measures) -> None:
    if q.admitted() != ADMITTED:
        q.work.add(" Every customer is admitted.")
    q.conclude(ADMITTED)


@_explained(Queue.mean_busy_servers)
def _mean_busy_servers(q: _Measures) -> None:
    q.conclude(q.busy())


@_explained(Queue.utilisation)
def _utilisation(q: _Measures) -> None:
    q.conclude(name("U"), over(q.busy(), q.servers), lead="The share of that for one server is")


@_explained(Queue.blocking_probability)
def _blocking_probability(q: _Measures) -> None:
    blocked, arrival = name(r"P(\text{blocked})"), q.queue._parts[0]
    if q.top is sympy.oo:
        q.work.add(" There is room for everyone.")
        q.conclude(blocked)
    elif varies(arrival, X):
        lost = times(at(arrival, X, q.top), PI[q.top])
        q.conclude(blocked, over(lost, plus(q.admitted(), lost)), lead="Those who find it full are the share")
    else:
        q.conclude(blocked, PI[q.top], lead="Poisson arrivals see time averages, so they find it full with probability")


@_explained(Queue.waiting_probability)
def _waiting_probability(q: _Measures) -> None:
    waits = name(r"P(\text{wait})")
    if q.servers in (sympy.oo, q.top):
        q.work.add(" Whoever is admitted finds a free server.")
        return q.conclude(waits)
    if q.top is sympy.oo and not varies(q.queue._parts[0], X):
        q.work.say("Poisson arrivals see time averages, so they find every server busy with probability")
        return q.conclude(q.show(waits, q.total(q.servers, q.top, PI[q.n]), Steady.delayed))
    rate, delayed = q.admitted(), name(r"\lambda_w")
    q.work.say("Of these, those who find every server busy come at the rate")
    term = name("#0 #1", letters(q.queue)[0][q.n], PI[q.n])
    q.show(delayed, q.total(q.servers, q.top - 1, term), lambda steady: steady.delayed() * steady.throughput)
    q.conclude(waits, over(delayed, rate))


def _delay(q: _Measures) -> sympy.Symbol:
    """Up to the law of the wait, as a mixture of Erlang laws."""
    work, queue, n, t = q.work, q.queue, q.n, unused(q.work, "tux")
    steady, found = queue._steady(q.case), Letter("a")
    if q.servers in (sympy.oo, q.top):
        work.say("Whoever is admitted finds a free server, and does not wait.")
        return t
    if steady.is_plain:
        work.say("Poisson arrivals see time averages: they find ", n, " customers with probability ", PI[n], ". ")
        found = PI
    else:
        rate = q.admitted()
        work.say("An admitted customer finds ", n, " others with probability ")
        work.add(name("#0 = #1 #2/#3", found[n], letters(queue)[0][n], PI[n], rate), ". ")
    work.add("If ", name(r"#0 \ge #1", n, q.servers), ", the customer waits for ", n - q.servers + 1, " departures. ")
    work.add("As service is memoryless, these are a Poisson process with rate ", steady.pace, ". So")
    j, mean = sympy.Symbol("j" if n.name != "j" else "l"), steady.pace * t
    tail = name(
        r"#0 \sum_{#1 = 0}^{#2} #3", found[n], j, n - q.servers, sympy.exp(-mean) * mean**j / sympy.factorial(j)
    )
    work.show(name("P(T_q > #0) = #1", t, q.total(q.servers, q.top - 1, tail)))
    if steady.is_plain:
        work.add("From ", PI[q.servers], " on, the terms are geometric. Summing over ", n, " first leaves an ")
        work.add(
            "exponential series, so a wait that is not 0 is exponential with rate ", steady.pace - steady.arrival, "."
        )
    return t


def _conclude_tail(q: _Measures, template: str, t: sympy.Symbol) -> None:
    case = q.case.assuming(Condition(t, ">="))
    tail = by_cases(case, lambda part: q.work.result.within(part).above(t))
    q.work.conclude(name(template, t), result=tail, note=q.stable)
    q.work.unknowns.clear()


@_explained(Queue.waiting_time)
def _waiting_time(q: _Measures) -> None:
    _conclude_tail(q, "P(T_q > #0)", _delay(q))


@_explained(Queue.time_in_system)
def _time_in_system(q: _Measures) -> None:
    t = _delay(q)
    service, u = q.queue.service, unused(q.work, "uvy")
    q.work.say("The service that follows the wait ", name("T_q"), " is independent of it, and exponential with rate ")
    q.work.add(service, ". Conditioning on its length,")
    density = service * sympy.exp(-service * u)
    rule = r"P(T > #0) = #1 + \int_0^{#0} #2 P(T_q > #0 - #3) \, d#3"
    q.work.show(name(rule, t, sympy.exp(-service * t), density, u))
    _conclude_tail(q, "P(T > #0)", t)
