"""A square matrix with its state names, as given and not yet checked."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal

import sympy

from symchain import limits
from symchain.algebra import numbers
from symchain.algebra.linear import transpose
from symchain.algebra.values import read_values
from symchain.errors import ModelError
from symchain.render.labels import quoted
from symchain.results.index import Index

Clock = Literal["discrete", "continuous"]


@dataclass(frozen=True)
class Table:
    states: Index
    rows: Sequence[Mapping[int, Any]]
    """The cells by position. Those left out are zero."""
    assume: Sequence[Any] = ()
    parameters: Sequence[sympy.Symbol] = ()
    """Names that are declared to be parameters."""
    labels: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """Named sets of states, by position."""
    clock: Clock | None = None
    normalize: bool = False
    rewards: Mapping[str, Mapping[int, Any]] = field(default_factory=dict)
    """Named rewards for each step or unit of time, by position."""

    def __post_init__(self) -> None:
        if not self.rows:
            raise ModelError("The matrix is empty. A chain needs at least one state.")
        check_size(len(self.rows), sum(map(len, self.rows)))
        for name, members in self.labels.items():
            if not isinstance(members, list) or not all(type(i) is int and 0 <= i < len(self.rows) for i in members):
                raise ModelError(f"The label {name!r} must list positions of states, counted from 0.")
        for name, paid in self.rewards.items():
            if not all(0 <= i < len(self.rows) for i in paid):
                raise ModelError(f"The reward {name!r} must be given by positions of states, counted from 0.")

    def transposed(self) -> "Table":
        return replace(self, rows=transpose(self.rows, len(self.rows)))


def check_size(states: int, transitions: int) -> None:
    limits.check("states", states, "The number of states")
    limits.check("transitions", transitions, "The number of entries")


def named_states(states: Iterable[Hashable] | None, count: int) -> Index:
    if states is None:
        return Index(range(count))
    index = listed_states(states)
    if len(index) != count:
        raise ModelError(f"There are {len(index)} state names for {count} rows. Give one name for each row.")
    return index


def listed_states(states: Any) -> Index:
    if isinstance(states, set | frozenset) or not isinstance(states, Iterable):
        raise ModelError("states= takes the names in the order of the rows, such as a list.")
    return Index.checked(states.tolist() if hasattr(states, "tolist") else states)


def from_rows(rows: Sequence[Any], states: Iterable[Hashable] | None = None) -> Table:
    index = named_states(states, len(rows))
    for label, row in zip(index.labels, rows):
        if isinstance(row, str | Mapping | set) or not hasattr(row, "__len__"):
            raise ModelError(f"The row of state {quoted(label)} is {row!r:.40}. Give each row as a list of entries.")
        if len(row) != len(rows):
            raise ModelError(
                f"The row of state {quoted(label)} has {len(row)} entries, but there are {len(rows)} rows. "
                "The matrix must be square: put 0 where there is no transition."
            )
    return Table(index, [dict(enumerate(row)) for row in rows])


def from_mapping(mapping: Mapping[Any, Any], states: Iterable[Hashable] | None = None) -> Table:
    """From `{from: {to: value}}`. Unless `states` are given they are the keys, and then the other targets as met."""
    for label, row in mapping.items():
        if not hasattr(row, "items"):
            raise ModelError(f"The row of state {quoted(label)} is {row!r:.40}. Give a mapping from states to values.")
    met = chain(mapping, *(row.keys() for row in mapping.values()))
    index = Index(dict.fromkeys(met)) if states is None else listed_states(states)
    rows: list[dict[int, Any]] = [{} for _ in index.labels]
    for label, row in mapping.items():
        rows[index.position(label)] = index.keyed(row)
    return Table(index, rows)


def collected(pairs: Iterable[tuple[Hashable, Any]]) -> dict[Hashable, Any]:
    """The pairs as a mapping, in which the values of a repeated key are added."""
    groups: dict[Hashable, list[Any]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return {key: values[0] if len(values) == 1 else _total(values) for key, values in groups.items()}


def _total(values: list[Any]) -> Any:
    if all(isinstance(value, str) or numbers.rational(value) is not None for value in values):
        # Text stays text until the whole model is known, since that decides how its names are read.
        return " + ".join(f"({value if isinstance(value, str) else numbers.rational(value)})" for value in values)
    return sympy.Add(*read_values(values))
