"""A policy with its values."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from symchain.applications.reports import Report, legible
from symchain.render.blocks import Block, Line, Table
from symchain.render.labels import label_text, listing
from symchain.results import Vector
from symchain.results.labelled import MOST_ROWS_SHOWN


@dataclass(frozen=True, repr=False)
class Plan(Report):
    """What to do in each state that has actions, and what that is worth.

    >>> sc.MDP({"s": {"stop": {"end": 1}, "quit": {"end": 1}}}, {"s": 3}, 1).solve()
    state  value  action  best actions
    s          3  stop    stop, quit
    end        0
    """

    policy: dict[Hashable, Hashable] = field(hash=False)
    values: Vector
    best_actions: dict[Hashable, list[Hashable]] = field(hash=False)
    """All those with the largest Q-value."""

    def _blocks(self) -> list[Block]:
        states = self.values.keys()
        others = any(actions != [self.policy[state]] for state, actions in self.best_actions.items())
        rows = [
            [
                label_text(state),
                Line(*legible(self.values[state])),
                label_text(self.policy[state]) if state in self.policy else "",
                *[listing(self.best_actions.get(state, ()))] * others,
            ]
            for state in states[:MOST_ROWS_SHOWN]
        ]
        table = Table(["state", "value", "action", *["best actions"] * others], rows, "lrl" + "l" * others)
        return [table, *[Line(f"... ({len(states):,} states in all)")] * (len(states) > len(rows))]
