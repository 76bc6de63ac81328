"""The equations and tables that all derivations for a decision process use."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import sympy

from symchain.algebra.fields import Element
from symchain.applications.decisions.choices import Choice, Choices, is_finite
from symchain.render.blocks import Line
from symchain.render.formulas import equation, plus, times
from symchain.render.names import Name, name, state, words
from symchain.solutions.applications.figures import Figures, conclude_table, stated
from symchain.solutions.chains.phrases import some
from symchain.solutions.derivation import Work, named_row
from symchain.solutions.systems import System, abridged, eliminate, is_small

MOST_STATES = 14
_MOST_ACTIONS_TABULATED = 8
Q_RULE = r"r(s, a) + \gamma \sum_{s'} p(s' \mid s, a)\, %s(s')"


def of_state(stem: str, label: Hashable) -> Name:
    return name(stem + ("#0" if isinstance(label, tuple) else "(#0)"), label)


class Page:
    def __init__(self, work: Work, choices: Choices) -> None:
        self.work, self.choices, self.labels, self.value = work, choices, choices.states.labels, choices.frame.value
        work.region = choices.region
        entries = (x for row in choices.rows[:100] for choice in row for x in (*choice.law.values(), choice.reward))
        self.figures = Figures(map(self.value, (*entries, choices.discount)))
        self.active = [i for i, row in enumerate(choices.rows) if row]

    def number(self, element: Element) -> Any:
        return self.figures.exact(self.value(element))

    def unknown(self, stem: str, values: Sequence[Element], i: int) -> Name:
        return self.work.let(of_state(stem, self.labels[i]), self.value(values[i]))

    def backup(self, choice: Choice, later: Callable[[int], Any]) -> Any:
        """The reward of an action, and what comes after it."""
        onward = plus(*(times(self.number(x), later(j)) for j, x in choice.law.items()))
        return plus(self.number(choice.reward), times(self.number(self.choices.discount), onward))

    def substituted(self, stem: str, values: Sequence[Element]) -> Callable[[int], Any]:
        return lambda j: self.figures.put(self.work, of_state(stem, self.labels[j]), self.value(values[j]))

    def discount(self) -> None:
        self.work.add(*words("Here $r(s, a)$ is the mean reward of the step, and the discount is "))
        self.work.add(stated(self.work, "gamma", self.value(self.choices.discount), self.figures), ".")

    def evaluation(self, taken: Sequence[Choice | None], values: Sequence[Element], checked: bool = False) -> None:
        """Bellman's equations for one policy, after an open sentence. `checked` shows the values in any case."""
        work, choices, stem = self.work, self.choices, "V"
        kernel = choices.kernel(taken)
        endless = [i for i, x in enumerate(values) if not is_finite(x)]
        still = [
            i for i, x in enumerate(taken) if not x or (choices.undiscounted and i in kernel.home and i not in endless)
        ]
        rest = sorted(set(range(len(taken))).difference(endless, still))
        zeros = set(still)
        if still:
            work.add(" Nothing more is paid from ", *some(kernel, still), ", so there ", name(f"{stem} = 0"), ".")
        if endless:
            work.add(
                " From ", *some(kernel, endless), " the chain may enter a closed class whose mean reward is not 0, "
            )
            work.add("so there the total is infinite.")
        if not rest:
            return

        def later(j: int) -> Any:
            return 0 if j in zeros else self.unknown(stem, values, j)

        def bellman(i: int) -> Any:
            return equation(later(i), self.backup(taken[i] or choices.rows[i][0], later))

        work.add(" Conditioning on the first step,")
        work.define(*(i if i is ... else bellman(i) for i in abridged(rest)))
        if choices.undiscounted:
            work.add("The chain is sure to leave these states for good, so the equations have exactly one solution.")
        else:
            work.add(*words(r"As $\gamma < 1$, these have exactly one solution."))
        system: System = {
            later(i): {1: self.value(choice.reward)}
            | {
                later(j): self.value(choices.discount * x)
                for j, x in choice.law.items()
                if j not in zeros and choices.discount
            }
            for i in rest[:20]
            if (choice := taken[i])
        }
        if is_small(system):
            eliminate(work, system)
        elif checked:
            work.add(" Elimination gives")
            work.show(
                *(
                    i if i is ... else equation(later(i), *self.figures.ending(self.value(values[i])))
                    for i in abridged(rest)
                )
            )

    def q_table(
        self, values: Sequence[Element], best: Sequence[Sequence[int]] | None, stem: str = "V", worked: bool = True
    ) -> None:
        """The Q-values: worked out for the first states that have a choice, and in a table if there are more."""
        work, rows = self.work, self.choices.rows
        q_values, later = self.choices.q_values(values), self.substituted(stem, values)
        open_states = [i for i in self.active if len(rows[i]) > 1 or best is None] or self.active
        pairs = [(i, a) for i in open_states[:MOST_STATES] for a in range(len(rows[i]))]

        def line(i: int, a: int) -> Any:
            q = self.value(q_values[i][a])
            quantity = work.let(name("Q" + stem[1:] + "(#0, #1)", self.labels[i], rows[i][a].action), q)
            return equation(quantity, self.backup(rows[i][a], later), *self.figures.ending(q))

        if worked and pairs:
            work.show(
                *(line(*pair) for pair in (pairs if len(pairs) <= 10 else pairs[: min(len(rows[pairs[0][0]]), 6)]))
            )
            if len(pairs) <= 10:
                return
            shown = (self.value(q_values[i][a]) for i, a in pairs)
            work.add(f"In the same way, the Q-values{self.figures.caption(shown)} are these.")
        actions = list(dict.fromkeys(rows[i][a].action for i, a in pairs))[:_MOST_ACTIONS_TABULATED]

        def cells(i: int) -> list[Any]:
            by_action = {choice.action: self.figures.cell(self.value(q)) for choice, q in zip(rows[i], q_values[i])}
            winners = (
                [] if best is None else [Line(*[x for a in best[i] for x in (", ", state(rows[i][a].action))][1:])]
            )
            return [state(self.labels[i]), *(by_action.get(action, "") for action in actions), *winners]

        header = ["state", *map(state, actions), *["best"] * (best is not None)]
        work.table(
            header, list(map(cells, open_states[:MOST_STATES])), "l" + "r" * len(actions) + "l" * (best is not None)
        )
        if len(open_states) > MOST_STATES:
            work.add(f"The table shows the first {MOST_STATES} of {len(open_states):,} states.")

    def policy_table(self, header: Sequence[Any], policies: Sequence[Any], values: Sequence[sympy.Expr] = ()) -> None:
        """A column for each policy, over the states that have a choice."""
        shown = [i for i in self.active if len(self.choices.rows[i]) > 1 or values][: 3 * MOST_STATES] or self.active[
            :1
        ]
        rows = [
            [state(self.labels[i]), *(state(policy[self.labels[i]]) for policy in policies)]
            + ([self.figures.cell(values[i])] if values else [])
            for i in shown
        ]
        self.work.table(["state", *header], rows)

    def conclude(self, stem: str, vector: Any, lead: Any = "Hence") -> None:
        names = [self.work.let(of_state(stem, label), vector[label]) for label in self.labels[:200]]
        self.work.unknowns |= dict(zip(self.labels, names))
        conclude_table(self.work, named_row(names, name(stem)), vector, lead)
