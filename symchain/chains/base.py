"""What every finite chain is, whatever is asked of it: how it is built, rebuilt, compared and stored."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import sympy

from symchain.algebra.conditions import Condition, as_list
from symchain.algebra.regions import Region
from symchain.algebra.sharing import by_identity, mapped
from symchain.algebra.values import put_in
from symchain.caching import cached_property
from symchain.chains.approximation import on_balls
from symchain.chains.kernel import Kernel
from symchain.chains.validation import validate
from symchain.formats import objects, paths
from symchain.formats.table import Clock, Table
from symchain.modelling import Model, query
from symchain.modelling.inference import Edge, assumed_at
from symchain.results import Matrix

AnyChain = TypeVar("AnyChain", bound="ChainBase")


class Origin(NamedTuple):
    """How a derived chain was made, so that `subs` can make it again from the changed arguments."""

    make: Callable[..., Any]
    arguments: tuple[Any, ...]
    assume: Sequence[Condition] | None = None
    """None unless `make` takes assumptions of its own."""
    labels: tuple[Any, ...] = ()
    """Further arguments that name states, and so stay as they are even if a state is a symbol."""

    @property
    def parent(self) -> Any:
        return self.arguments[0]

    @property
    def maker(self) -> Callable[..., Any]:
        return self.make if self.assume is None else partial(self.make, assume=self.assume)


def check_edges(model: Model, name: str, question: Callable[[Any], Any]) -> None:
    """For a method that makes a model, and so is no query: refuse it if this answer has another form on an edge."""
    question.__name__ = name
    if model._edges:
        query(question)(model)


class ChainBase(Model):
    _clock: ClassVar[Clock]
    _kernel: Kernel
    _source: Table | Origin

    def __init__(
        self,
        matrix: Any,
        states: Iterable[Hashable] | None = None,
        assume: Any = None,
        *,
        by_column: bool = False,
        normalize: bool = False,
    ) -> None:
        table = objects.tabulate(matrix, states)
        table = table.transposed() if by_column else table
        table = replace(table, assume=[*table.assume, *as_list(assume)], normalize=normalize or table.normalize)
        self._kernel, self._source, self._edges = validate(table, self._clock == "discrete")

    @classmethod
    def _from_table(cls, table: Table, assume: Any = None, normalize: bool = False) -> Self:
        return cls(table, assume=assume, normalize=normalize)

    def _derived(self, kind: type[AnyChain], kernel: Kernel, method: str, *labels: Any) -> AnyChain:
        """The chain that `method` makes from this one. It inherits the region, and infers nothing from its entries."""
        return kind._made(kernel, Origin(getattr(type(self), method), (self,), None, labels), self._edges, self._digits)

    @classmethod
    def _made(cls, kernel: Kernel, origin: Origin, edges: Sequence[Edge], digits: int | None = None) -> Self:
        chain = object.__new__(cls)
        chain._kernel, chain._source, chain._edges, chain._digits = kernel, origin, edges, digits
        return chain

    def _held_on_edges(self, name: str) -> Self:
        """This derived chain, unless its entries have another form on an edge that the assumptions admit."""
        check_edges(self, name, lambda chain: chain._kernel.matrix(chain._kernel.entry))
        return self

    @property
    def _region(self) -> Region:
        return self._kernel.region

    def _on_balls(self, digits: int) -> Self:
        return self._with(_kernel=on_balls(self._kernel, digits))

    def _unvalued(self) -> set[sympy.Symbol]:
        return self._kernel.parameters

    @classmethod
    def from_rule(cls, start: Any, step: Callable[[Any], Any], assume: Any = None, *, normalize: bool = False) -> Self:
        """The chain on the states reachable from `start`, where `step(state)` gives `{next: probability or rate}`.

        It may give `(next, value)` pairs instead, in which the values of a repeated state add up.

        >>> MarkovChain.from_rule(0, lambda i: {min(i + 1, 2): "p", max(i - 1, 0): "1 - p"}).states
        [0, 1, 2]
        """
        return cls._from_table(objects.explore(start, step), assume, normalize)

    @property
    def states(self) -> list[Hashable]:
        return list(self._kernel.states.labels)

    @property
    def matrix(self) -> Matrix:
        """The transition matrix P, or the generator Q."""
        kernel = self._kernel
        matrix = kernel.matrix(kernel.entry)
        matrix = matrix.evalf(self._digits) if self._digits else matrix.as_written()
        matrix._support = lambda: ((i, j) for i, row in enumerate(kernel.rows) for j in row)
        return matrix

    @cached_property
    def labels(self) -> Mapping[str, frozenset[Hashable]]:
        """The named sets of states that the chain's file gave it."""
        if isinstance(self._source, Origin):
            parent = self._source.parent
            same = isinstance(parent, ChainBase) and parent.states == self.states
            return parent.labels if same else MappingProxyType({})
        return MappingProxyType({name: frozenset(self._kernel.labels(at)) for name, at in self._source.labels.items()})

    def _rebuilt(self, values: Mapping[sympy.Symbol, sympy.Expr], edge: Edge) -> Self:
        once = by_identity(lambda formula: put_in(formula, values))

        def changed(value: Any) -> Any:
            return once(value) if isinstance(value, sympy.Expr) else value

        def argument(value: Any) -> Any:
            if type(value) is list:
                return list(map(argument, value))
            if type(value) is dict:
                return {key: argument(part) for key, part in value.items()}
            return value._rebuilt(values, edge) if isinstance(value, Model) else changed(value)

        source = self._source
        if isinstance(source, Origin):
            if source.assume is not None:
                source = source._replace(assume=[*assumed_at(source.assume, values), *edge])
            return source.maker(*map(argument, source.arguments), *source.labels)
        return self._from_table(
            replace(
                source,
                rows=[{j: changed(value) for j, value in row.items()} for row in source.rows],
                assume=[*assumed_at(source.assume, values), *edge],
                parameters=(),
                rewards={name: {i: changed(x) for i, x in paid.items()} for name, paid in source.rewards.items()},
            )
        )

    def write(self, path: str | PathLike[str]) -> None:
        """Save the chain exactly, in the format that the ending names: .csv, .tsv, .xlsx, .json, .toml, .tex or .drn.

        >>> sc.models.gamblers_ruin(3, "p").write("ruin.csv")
        >>> sc.read("ruin.csv").states
        [0, 1, 2, 3]
        """
        kernel, source = self._kernel, self._source
        rows = mapped(kernel.value, kernel.rows)
        conditions = source.assume if isinstance(source, Table) and not source.normalize else kernel.region.conditions
        labels = {name: sorted(kernel.states.positions(list(members))) for name, members in self.labels.items()}
        table = Table(kernel.states, rows, conditions, kernel.region.symbols, labels, self._clock)
        paths.write_table(replace(table, rewards=source.rewards if isinstance(source, Table) else {}), path)

    def __reduce__(self) -> tuple[Any, ...]:
        source = self._source
        if isinstance(source, Origin):
            return source.maker, source.arguments + source.labels, {"_digits": self._digits}
        return self._from_table, (source,), {"_digits": self._digits}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ChainBase):
            return NotImplemented
        if (self._clock, self.states, self.assumptions) != (other._clock, other.states, other.assumptions):
            return False
        mine, theirs = (mapped(kernel.value, kernel.moves) for kernel in (self._kernel, other._kernel))
        return mine == theirs

    def __hash__(self) -> int:
        return hash((self._clock, self._kernel.states.labels))

    def __len__(self) -> int:
        return self._kernel.size

    def __repr__(self) -> str:
        count = f"{len(self):,} state{'s' * (len(self) > 1)}"
        return f"{type(self).__name__} on {count}{self._scope_note()}\n{self.matrix!r}"

    def latex(self) -> str:
        """The labelled matrix, for maths mode."""
        return self.matrix.latex()

    def _repr_latex_(self) -> str:
        return self.matrix._repr_latex_()
