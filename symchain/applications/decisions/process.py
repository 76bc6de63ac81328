"""The Markov decision process, and the questions that it answers."""

from collections import deque
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Self

import sympy

from symchain.algebra.fields import Element
from symchain.algebra.signs import Sign
from symchain.algebra.values import read_count
from symchain.applications.decisions import regions
from symchain.applications.decisions.choices import Choices, Policy, is_finite
from symchain.applications.decisions.iteration import iterated
from symchain.applications.decisions.optimum import (
    Round,
    concluded,
    first_policy,
    greedy,
    is_sound_start,
    optimum,
    rounds,
)
from symchain.applications.decisions.reading import read_actions, read_policy, read_process, read_state_values
from symchain.applications.decisions.results import Plan
from symchain.chains import MarkovChain
from symchain.chains.approximation import on_balls
from symchain.chains.base import Origin
from symchain.errors import ModelError, NoAnswerError, NoClosedFormError, SymchainError
from symchain.modelling import Specified, heavy_query, query
from symchain.render.grids import columns_text
from symchain.render.labels import label_latex, label_text, listing, words_latex
from symchain.render.printers import as_latex, as_text
from symchain.results import Index, Matrix, Vector
from symchain.results.domain import Domain
from symchain.results.labelled import MOST_ROWS_SHOWN
from symchain.results.rounding import NeedsExact

_HEADER = ("state", "action", "mean reward", "next state")


class _Actions(dict[Hashable, Hashable]):
    """A mapping to labels, which a numeric model does not round even if they are SymPy numbers."""


def named(choices: Choices, policy: Policy) -> dict[Hashable, Hashable]:
    return _Actions((state, row[a].action) for state, row, a in zip(choices.states.labels, choices.rows, policy) if row)


def _named_lists(choices: Choices, places: Sequence[Sequence[int]]) -> dict[Hashable, list[Hashable]]:
    rows = zip(choices.states.labels, choices.rows, places)
    return {state: [row[a].action for a in actions] for state, row, actions in rows if row}


def _vector(choices: Choices, values: Sequence[Element]) -> Vector:
    vector = choices.frame.vector(values.__getitem__)
    return vector if all(map(is_finite, values)) else vector.as_written()


class MDP(Specified):
    """A Markov decision process: `transitions` is `{state: {action: {next: probability}}}`.

    `rewards` is `{state: r}`, paid on leaving the state, `{state: {action: r}}`, `{state: {action: {next: r}}}`, one
    value for every step, or a function of `(state, action, next)`. A state without actions is terminal, and has the
    value 0. The discount may be 1 where values are finite.

    >>> moves = {"in": {"stay": {"in": "2/3", "out": "1/3"}, "quit": {"out": 1}}}
    >>> game = MDP(moves, {"in": {"stay": 4, "quit": 10}}, discount=1)
    >>> game.solve().policy, game.solve().values["in"]
    ({'in': 'stay'}, 12)
    """

    def __init__(self, transitions: Any, rewards: Any, discount: Any, assume: Any = None) -> None:
        self._choices, given, reading = read_process(transitions, rewards, discount, assume)
        self._specify(given, reading.assumed, reading.region, reading.edges)

    def _on_balls(self, digits: int) -> Self:
        exact, frame = self._choices, on_balls(self._choices.frame, digits)
        choices = exact.converted(frame.region, lambda x: frame.adopted(exact.region, {0: x})[1][0])
        vars(choices)["frame"] = frame
        return self._with(_choices=choices, _exact=exact)

    def _plan(self, choices: Choices, policy: Policy, values: Sequence[Element], best: Sequence[Sequence[int]]) -> Plan:
        return Plan(named(choices, policy), _vector(choices, values), _named_lists(choices, best))

    @property
    def states(self) -> list[Hashable]:
        """The keys of `transitions`, and then the states that are only moved to."""
        return list(self._choices.states.labels)

    @property
    def discount(self) -> sympy.Expr:
        """The factor by which a reward loses worth for each step that it is delayed."""
        return self._choices.frame.value(self._choices.discount)

    def actions(self, state: Any) -> list[Hashable]:
        """Those that are open in a state.

        >>> sc.models.gridworld().actions((1, 1))
        ['N', 'E', 'S', 'W']
        """
        return [choice.action for choice in self._choices.rows[self._choices.states.position(state)]]

    @query
    def evaluate(self, policy: Any, steps: int | None = None) -> Vector:
        """The mean discounted total from each state under a policy, for ever or within so many `steps`.

        `policy` is `{state: action}`, `{state: {action: probability}}` or a function of the state.

        >>> MDP({"s": {"go": {"s": 1}}}, 3, "g").evaluate({"s": "go"})["s"]
        3/(1 - g)
        """
        choices, taken, _ = read_policy(self._choices, policy)
        if steps is not None:
            return self._with(_choices=choices.restricted(taken), _edges=()).value_iteration(steps)
        values = choices.evaluated(taken)
        if unsettled := [state for state, x in zip(choices.states.labels, values) if x is sympy.nan]:
            raise NoAnswerError(
                f"From {listing(unsettled, True)} this policy may go on for ever, with gains and losses that never "
                "settle. Use a discount below 1, or give steps."
            )
        return _vector(choices, values)

    def _from(self, initial: Any) -> tuple[Choices, Sequence[Element]]:
        if not hasattr(self, "_exact"):
            return read_state_values(self._choices, initial)
        if initial is not None:
            raise NeedsExact
        return self._choices, [self._choices.region.field.zero] * len(self._choices.rows)

    @heavy_query
    def value_iteration(self, steps: int, initial: Any = None) -> Vector:
        """V_k, the best mean total over k steps, from V_0 = 0 or from the values `initial`.

        >>> sc.models.gridworld(discount="0.9").value_iteration(2)[3, 3]
        18/25
        """
        choices, values = self._from(initial)
        return _vector(choices, deque(iterated(choices, values, read_count(steps, "The number of steps")), 1)[0])

    @heavy_query
    def value_table(self, steps: int, initial: Any = None) -> Matrix:
        """The steps of value iteration, with V_k in row k.

        >>> MDP({"s": {"go": {"s": 1}}}, 1, "1/2").value_table(3).column("s").tolist()
        [0, 1, 3/2, 7/4]
        """
        choices, values = self._from(initial)
        table = list(iterated(choices, values, read_count(steps, "The number of steps")))
        domain, value = Domain(choices.region, in_field=False), choices.frame.value
        return Matrix(Index(range(len(table))), choices.states, lambda k, i: value(table[k][i]), domain)

    def _q_values(self, values: Any) -> tuple[Choices, list[list[Element]]]:
        if values is None:
            return self._choices, optimum(self._choices)[0].q_values
        choices, read = read_state_values(self._choices, values)
        return choices, choices.q_values(read)

    @query
    def q_values(self, values: Any = None) -> dict[Hashable, dict[Hashable, sympy.Expr]]:
        """`{state: {action: q}}`: the worth of one action, if the next state is worth `values`, or else its optimum.

        >>> MDP({"s": {"go": {"s": 1}, "stop": {"end": 1}}}, 1, "1/2").q_values()["s"]
        {'go': 2, 'stop': 1}
        """
        choices, q_values = self._q_values(values)
        return {
            state: {choice.action: choices.frame.value(q) for choice, q in zip(row, options)}
            for state, row, options in zip(choices.states.labels, choices.rows, q_values)
        }

    @query
    def best_actions(self, values: Any = None) -> dict[Hashable, list[Hashable]]:
        """For each state, all the actions with the largest of the `q_values`.

        >>> MDP({"s": {"go": {"s": 1}, "stop": {"end": 1}}}, 1, "1/2").best_actions({"s": 0})
        {'s': ['go', 'stop']}
        """
        choices, q_values = self._q_values(values)
        return _named_lists(choices, greedy(choices, q_values))

    @query
    def greedy_policy(self, values: Any) -> dict[Hashable, Hashable]:
        """Policy extraction: the first of the `best_actions` in each state.

        >>> MDP({"s": {"go": {"s": 1}, "stop": {"end": 1}}}, 1, "1/2").greedy_policy({"end": 5})
        {'s': 'stop'}
        """
        return _Actions((state, actions[0]) for state, actions in self.best_actions(values).items())

    @query
    def solve(self) -> Plan:
        """An optimal `.policy`, its `.values`, and in `.best_actions` all that are tied.

        >>> sc.models.gridworld(living="-0.04").solve().values[1, 1]
        4119/5840
        """
        (policy, values, _), best = optimum(self._choices)
        return self._plan(self._choices, policy, values, best)

    def _rounds(self, policy: Any) -> list[Round]:
        choices = self._choices
        start = first_policy(choices) if policy is None else read_actions(choices, policy)
        values = choices.evaluated(choices.taken(start))
        found = list(rounds(choices, start, values)) if all(map(is_finite, values)) else []
        if not found or not is_sound_start(choices, found[-1].values):
            raise NoAnswerError(
                "With discount 1, policy iteration does not reach the optimum from this policy, which "
                f"{'ends at a loss where it could wait at none' if found else 'has infinite values'}. Leave it out."
            )
        concluded(choices, found[-1])
        return found

    @query
    def policy_iteration(self, policy: Any = None) -> list[Plan]:
        """Each policy on the way from this one to an optimal one, with its values. An action that ties is kept.

        >>> rounds = MDP({"s": {"stop": {"end": 1}, "go": {"s": 1}}}, 1, "1/2").policy_iteration()
        >>> [(plan.policy["s"], plan.values["s"]) for plan in rounds]
        [('stop', 1), ('go', 2)]
        """
        choices = self._choices
        return [self._plan(choices, at, values, greedy(choices, q)) for at, values, q in self._rounds(policy)]

    @query
    def finite_horizon(self, steps: int, final: Any = None) -> list[Plan]:
        """The best plan at each of the times 0 to `steps` - 1, if the state at the end is worth `final`, or nothing.

        >>> wait = MDP({"s": {"sell": {"end": 1}, "wait": {"s": 1}}}, {"s": {"sell": 5, "wait": 1}}, 1)
        >>> [plan.policy["s"] for plan in wait.finite_horizon(3)]
        ['wait', 'wait', 'sell']
        """
        choices, values = read_state_values(self._choices, final)
        count, plans = read_count(steps, "The number of steps"), []
        ends = [state for state, row, x in zip(choices.states.labels, choices.rows, values) if x and not row]
        if ends and count > 1:
            raise ModelError(
                f"A terminal state is worth 0, but final gives a value to {listing(ends, True)}. "
                "Pay that as a reward on entering, or add an action that stays there."
            )
        for later in islice(iterated(choices, values, count), count):
            best = greedy(choices, q_values := choices.q_values(later))
            policy = [min(actions, default=0) for actions in best]
            now = [options[a] if options else choices.region.field.zero for options, a in zip(q_values, policy)]
            plans.append(self._plan(choices, policy, now, best))
        return plans[::-1]

    def policy_regions(self, parameter: Any) -> list[tuple[sympy.Set, dict[Hashable, Hashable]]]:
        """Pairs of an interval of the one parameter and the policy that is optimal on it, in rising order.

        Neighbours share the end at which both are optimal. Where the values are infinite there is no interval. A
        single point at which neither neighbour is optimal stands as a `FiniteSet`.

        >>> wait = MDP({"s": {"sell": {"end": 1}, "wait": {"s": 1}}}, {"s": {"sell": 5, "wait": 1}}, "g")
        >>> wait.policy_regions("g")
        [(Interval.Lopen(0, 4/5), {'s': 'sell'}), (Interval.Ropen(4/5, 1), {'s': 'wait'})]
        """
        symbol, choices = self._region.parameter(parameter), self._choices
        if symbol in choices.region.solved:
            tied = as_text(choices.region.solved[symbol])
            raise ModelError(f"The assumptions make {symbol} equal to {tied}. Ask about the parameter in that instead.")
        if [generator.expression for generator in choices.region.field.generators] != [symbol]:
            if others := [x for x in self.parameters if x != symbol]:
                raise ModelError(f"Only one parameter may vary. Call subs to give values to {listing(others)}.")
            raise NoClosedFormError(
                f"The intervals need entries that are rational functions of {symbol}, with fractions for coefficients. "
                "Give a name to what varies, and round other constants."
            )

        def optimal_at(value: sympy.Expr, policy: Policy | None) -> Policy | None:
            try:
                plan = (there := self.subs({symbol: value})).solve()
            except SymchainError:
                return None
            with suppress(NoAnswerError):
                gaps = zip(plan.values, there.evaluate(named(choices, policy))) if policy else None
                if gaps and all(x.is_finite and there._region.sign_of(x - y) == Sign.ZERO for y, x in gaps if x != y):
                    return policy
            return read_actions(choices, plan)

        return [(span, named(choices, policy)) for span, policy in regions.policy_regions(choices, optimal_at)]

    def chain(self, policy: Any) -> MarkovChain:
        """The Markov chain of the states under a policy. A terminal state absorbs.

        >>> grid = sc.models.gridworld(living="-0.04")
        >>> grid.chain(grid.solve()).hitting_probability((4, 3), start=(1, 1))
        72/73
        """
        choices, taken, reading = read_policy(self._choices, policy)
        rows = enumerate(zip(choices.states.labels, choices.rows))
        given = {state: {row[a].action: x for a, x in reading.values(i).items()} for i, (state, row) in rows}
        return MarkovChain._made(choices.kernel(taken), Origin(MDP.chain, (self, given)), self._edges, self._digits)

    @query
    def mean_rewards(self, policy: Any) -> Vector:
        """The mean reward of one step from each state, as the rewards of `chain(policy)`.

        >>> MDP({"s": {"go": {"s": "1/4", "end": "3/4"}}}, {"s": {"go": {"end": 8}}}, 1).mean_rewards({}).tolist()
        [6, 0]
        """
        choices, taken, _ = read_policy(self._choices, policy)
        return _vector(choices, [choice.reward if choice else choices.region.field.zero for choice in taken])

    def _lines(self, label: Any, value: Any, joint: str) -> list[list[str]]:
        choices = self._choices
        labels, out = choices.states.labels, choices.frame.value
        pairs = ((state, choice) for state, row in zip(labels, choices.rows) for choice in row)
        return [
            [
                label(state),
                label(action),
                value(out(reward)),
                joint.join(f"{label(labels[j])}: {value(out(x))}" for j, x in law.items()),
            ]
            for state, (action, law, reward) in islice(pairs, MOST_ROWS_SHOWN)
        ] + [["..."] * 4] * (sum(map(len, choices.rows)) > MOST_ROWS_SHOWN)

    def __repr__(self) -> str:
        head = f"MDP on {len(self.states):,} states with discount {as_text(self.discount)}{self._scope_note()}"
        return "\n".join([head, *columns_text(_HEADER, self._lines(label_text, as_text, ", "), "llrl")])

    def latex(self) -> str:
        """The table of actions, for maths mode."""
        lines = [" & ".join(line) + r" \\[2pt]" for line in self._lines(label_latex, as_latex, r",\quad ")]
        header = " & ".join(map(words_latex, _HEADER)) + r" \\ \hline"
        discount = rf"\qquad \text{{discount }} {as_latex(self.discount)}"
        return "\n".join([r"\begin{array}{llcl}", header, *lines, rf"\end{{array}} {discount}"])
