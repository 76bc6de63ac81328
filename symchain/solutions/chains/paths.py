"""The probability of a path, by the Markov property; and rewards over a horizon."""

from itertools import pairwise, product
from math import prod
from typing import Any

import sympy

from symchain.chains import MarkovChain
from symchain.chains.arguments import read_reward
from symchain.chains.evolution import domain_in_time, read_time
from symchain.chains.kernel import Kernel, Law
from symchain.chains.paths import Events, read_events
from symchain.render.formulas import equation, over, plus, times
from symchain.render.names import name, pair, words
from symchain.solutions.chains.hitting import started, total_reward
from symchain.solutions.chains.phrases import goal, mixture, state_set
from symchain.solutions.derivation import Work, shown
from symchain.solutions.registry import explains

_MOST_PATHS = 12
_MOST_STEPS_SHOWN = 8


def _statement(kernel: Kernel, events: Events) -> Any:
    text = name("")
    for place, (time, states) in enumerate(events.items()):
        relation = "=" if len(states) == 1 else r"\in"
        text = name(f"#0{', ' * bool(place)}X_{{#1}} {relation} #2", text, time, goal(kernel, states))
    return text


def _chance(kernel: Kernel, events: Events, given: Events) -> Any:
    if given:
        return name(r"P(#0 \mid #1)", _statement(kernel, events), _statement(kernel, given))
    return name("P(#0)", _statement(kernel, events))


class _Paths:
    """Sums over the paths that an event allows."""

    def __init__(self, work: Work, chain: MarkovChain, kernel: Kernel, order: list[sympy.Expr]) -> None:
        self.work, self.chain, self.kernel, self.order = work, chain, kernel, order
        self.needed: dict[Any, sympy.Expr] = {}

    def _entry(self, i: int, j: int, gap: sympy.Expr) -> tuple[Any, sympy.Expr]:
        a, b = self.kernel.labels([i, j])
        tail = "" if self.kernel.discrete and gap == 1 else "^{(#2)}" if self.kernel.discrete else "(#2)"
        return name("p" + pair(a, b) + tail, a, b, gap), self.chain.distribution(gap, a)[b]

    def sides(self, law: Law, since: sympy.Expr, events: Events) -> list[Any] | None:
        """The sum by names and by values; None if there are too many paths to list."""
        later = [time for time in self.order if time in events and time != since]
        firsts = [i for i in sorted(law) if i in events.get(since, law)]
        if len(firsts) * prod(len(events[time]) for time in later) > _MOST_PATHS:
            return None
        gaps = [sympy.expand(b - a) for a, b in pairwise([since, *later])]
        named, valued = [], []
        for path in product(firsts, *(sorted(events[time]) for time in later)):
            entries = [self._entry(i, j, gap) for (i, j), gap in zip(pairwise(path), gaps)]
            self.work.values |= dict(entries)
            self.needed |= {x: value for (x, value), gap in zip(entries, gaps) if gap != 1 or not self.kernel.discrete}
            weight = self.kernel.value(law[path[0]])
            named.append(times(weight, *(x for x, _ in entries)))
            valued.append(times(weight, *(value for _, value in entries)))
        return [plus(*named), plus(*valued)]


@explains(MarkovChain.probability)
def probability(work: Work, chain: MarkovChain, event: Any, given: Any, start: Any) -> None:
    kernel, law = started(work, chain._kernel, start)
    wanted, known, both = (read_events(kernel, *groups) for groups in ([event], [given or {}], [event, given or {}]))
    region = domain_in_time(kernel, *both).region
    order = sorted(
        both,
        key=lambda time: sum(
            region.sign_of(time - other).direction > 0 or other == 0 for other in both if other != time
        ),
    )
    wanted, known = ({time: events[time] for time in order if time in events} for events in (wanted, known))
    subject, since = _chance(kernel, wanted, known), sympy.S.Zero
    if work.refusal is not None:
        work.say("The condition has ", name("#0 = 0", _chance(kernel, known, {})), " from this start.")
        work.deny("So no probability is defined given it.")
        return
    past = order[: next((k for k, time in enumerate(order) if both[time] != known.get(time)), len(order))]
    now = next((time for time in reversed(past) if len(known[time]) == 1), None)
    work.say(
        "By the Markov property, the probability of a path is the product of the transition probabilities along it"
    )
    entry, whole = ("p_{ij}^{(n)}", "P^n") if kernel.discrete else ("p_{ij}(t)", "e^{Qt}")
    work.add(*words(f", where ${entry}$ is an entry of ${whole}$. "))
    if now is not None and isinstance(work.result, sympy.Expr):
        if start is not None or now != order[0]:
            work.add("Given the state at time ", now, ", what came before is immaterial. ")
        law, since, later = dict.fromkeys(known[now], kernel.field.one), now, order[order.index(now) + 1 :]
        both, known = ({time: events[time] for time in later if time in events} for events in (both, known))
    paths = _Paths(work, chain, kernel, order)
    above = law and paths.sides(law, since, both)
    below = law and paths.sides(law, since, known) if known else None
    if known:
        work.add("A conditional probability is that of both events over that of the condition. ")
    if not above or (known and not below):
        work.conclude(
            subject, lead="Summing over the paths that are allowed" + (", from each start," if law is None else ",")
        )
        return
    if paths.needed:
        work.add("Here")
        work.show(*(equation(x, value) for x, value in paths.needed.items()))
    sides = [over(a, b) for a, b in zip(above, below)] if below else above
    work.conclude(subject, *sides[: 1 if not work.result.is_Rational and paths.needed else 2])


@explains(MarkovChain.expected_reward)
def expected_reward(work: Work, chain: MarkovChain, reward: Any, until: Any, start: Any, steps: Any) -> None:
    if steps is None:
        total_reward(work, chain, reward, until, start)
        return
    kernel, law = started(work, read_reward(chain._kernel, reward)[0], start)
    horizon, target = read_time(kernel, steps), set() if until is None else kernel.states.positions(until)
    stop = [", or until ", state_set(kernel, target), " is reached"] if target else []
    if kernel.discrete:
        work.say(*words("Let $v_i(n)$ be the mean total reward from state $i$ in $n$ steps"), *stop)
        work.add(
            *words(r". Then $v(0) = 0$ and, conditioning on the first step, $v_i(n) = r_i + \sum_j p_{ij} v_j(n - 1)$")
        )
    else:
        work.say(*words("Let $v_i(t)$ be the mean total reward from state $i$ up to time $t$"), *stop)
        work.add(
            ". It is the integral of the mean reward rate, ", name(r"v_i(t) = \int_0^t \sum_j p_{ij}(s) r_j \, ds")
        )
    work.add(", with nothing paid from the target on." if target else ".")

    def totals(time: Any) -> Any:
        return chain.expected_reward(reward, until, steps=time)

    work.let("v(#0)", totals)
    if kernel.discrete and horizon.is_Integer and 1 < horizon <= _MOST_STEPS_SHOWN and kernel.size <= 8:
        work.add(" Step by step,")
        work.show(*(equation(name("v(#0)", k), shown(totals(k))) for k in range(1, horizon + (law is not None))))
    elif not horizon.is_Integer or not kernel.discrete:
        work.add(" The transition probabilities are sums of terms from the eigenvalues, which are ")
        work.add("summed" if kernel.discrete else "integrated", " one by one.")
    if law is None:
        work.conclude(name("v(#0)", horizon))
        return
    names = {
        i: work.let(name("v_{#0}(#1)", kernel.states.labels[i], horizon), totals(horizon)[kernel.states.labels[i]])
        for i in law
    }
    work.conclude(*[names[min(law)]] if len(law) == 1 else [name("v"), mixture(kernel, law, names.__getitem__)])
