"""What every finite chain is, whatever is asked of it: how it is built, rebuilt, compared and stored."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial, wraps
from os import PathLike
from types import MappingProxyType
from typing import Any, ClassVar, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

import sympy

from symchain.algebra.conditions import as_list
from symchain.algebra.relations import describe
from symchain.algebra.signs import Sign
from symchain.algebra.values import read_digits
from symchain.chains.approximation import on_balls
from symchain.chains.edges import agrees, refusal
from symchain.chains.inference import Edge
from symchain.chains.kernel import Kernel
from symchain.chains.validation import validate
from symchain.errors import ModelError, NoAnswerError, SymchainError
from symchain.formats import objects, paths
from symchain.formats.table import Clock, Table
from symchain.render.printers import as_text
from symchain.results import Matrix
from symchain.results.domain import assignments
from symchain.results.rounding import approximated, rounded

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
Model = TypeVar("Model", bound="ChainBase")


class Origin(NamedTuple):
    """How a derived chain was made, so that `subs` can make it again from the changed parent."""

    parent: ChainBase
    method: str
    arguments: tuple[Any, ...]


Query = Callable[Concatenate[Model, Arguments], Answer]


def query(method: Query[Model, Arguments, Answer]) -> Query[Model, Arguments, Answer]:
    """Marks a question to a chain. It is answered exactly, and then rounded if the chain is numeric."""
    return _marked(method, on_balls_first=False)


def heavy_query(method: Query[Model, Arguments, Answer]) -> Query[Model, Arguments, Answer]:
    """Marks a question that a numeric chain first tries in ball arithmetic. It must compute in the kernel's field."""
    return _marked(method, on_balls_first=True)


def _marked(method: Any, on_balls_first: bool) -> Any:
    @wraps(method)
    def answered(chain: ChainBase, /, *args: Any, **kwargs: Any) -> Any:
        if chain._edges or chain._digits:  # the method may run several times, and an iterator can be read only once
            args = tuple(map(_reusable, args))
            kwargs = {name: _reusable(value) for name, value in kwargs.items()}
        if digits := chain._digits:
            exactly = partial(method, chain, *args, **kwargs)
            if not on_balls_first:
                return rounded(exactly(), digits)
            return approximated(
                lambda: method(chain._with(_kernel=on_balls(chain._kernel, digits)), *args, **kwargs), exactly, digits
            )
        answer = method(chain, *args, **kwargs)
        for edge in chain._edges:
            try:
                there = chain._on_edge(edge)
                same = agrees(answer, answered(there, *args, **kwargs), there._kernel.region)
            except SymchainError:
                same = False
            if not same:
                raise NoAnswerError(refusal(method.__name__, edge))
        return answer

    return answered


def _reusable(argument: Any) -> Any:
    return list(argument) if isinstance(argument, Iterator) else argument


class ChainBase:
    _clock: ClassVar[Clock]
    _kernel: Kernel
    _source: Table | Origin
    _edges: list[Edge]

    _digits: int | None = None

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

    def _with(self, **changes: Any) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), **changes)
        return twin

    def _derived(self, kind: type[Model], kernel: Kernel, method: str, *arguments: Any) -> Model:
        """The chain that `method` makes from this one. It inherits the region, and infers nothing from its entries."""
        chain = object.__new__(kind)
        chain._kernel, chain._source = kernel, Origin(self, method, arguments)
        chain._edges, chain._digits = self._edges, self._digits
        return chain

    def numeric(self, digits: int = 30) -> Self:
        """The same chain, answering in `sympy.Float`s that are right to this many digits.

        >>> ContinuousChain([[-1, 1, 0], [1, -3, 2], [0, 5, -5]]).numeric(10).mixing_time("1/100")
        2.488752921
        """
        if names := sorted(map(str, self._kernel.parameters)):
            raise ModelError(f"A numeric model needs numbers. Call subs to give values to {', '.join(names)}.")
        return self._with(_digits=read_digits(digits), _edges=[])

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
        matrix = self._kernel.matrix(self._kernel.entry)
        return matrix.evalf(self._digits) if self._digits else matrix.as_written()

    @property
    def parameters(self) -> list[sympy.Symbol]:
        """The symbols that have no value yet, by name."""
        region = self._kernel.region
        return [symbol for symbol in region.symbols if region.applied(symbol).free_symbols]

    @cached_property
    def assumptions(self) -> Any:
        """The region on which answers hold, as a SymPy condition.

        >>> sc.pretty(MarkovChain([["1 - p", "p"], [1, 0]]).assumptions)
        '0 < p < 1'
        """
        return describe(self._kernel.region)

    @cached_property
    def labels(self) -> Mapping[str, frozenset[Hashable]]:
        """The named sets of states that the chain's file gave it."""
        if isinstance(self._source, Origin):
            parent = self._source.parent
            return parent.labels if parent.states == self.states else MappingProxyType({})
        return MappingProxyType({name: frozenset(self._kernel.labels(at)) for name, at in self._source.labels.items()})

    def subs(self, *values: Any, **named: Any) -> Self:
        """The model built anew with values for parameters, matched by name. Its classes may differ.

        >>> MarkovChain([["1 - p", "p"], [1, 0]]).subs(p=0).absorbing_states()
        [0]
        """
        given = self._kernel.region.read_substitution(values, named)
        try:
            return self._rebuilt(given, ())._with(_digits=self._digits)
        except ModelError as error:
            raise ModelError(f"At {assignments(given)}: {error}") from None

    def _rebuilt(self, values: Mapping[sympy.Symbol, sympy.Expr], edge: Edge) -> Self:
        known: dict[int, Any] = {}

        def changed(value: Any) -> Any:
            if isinstance(value, sympy.Expr) and id(value) not in known:
                known[id(value)] = value.xreplace(values)
            return known.get(id(value), value)

        source = self._source
        if isinstance(source, Origin):
            return getattr(source.parent._rebuilt(values, edge), source.method)(*map(changed, source.arguments))
        for condition in source.assume:
            difference = condition.replaced(values).difference
            if difference.is_Rational and not Sign.of(difference).satisfies(condition.relation):
                raise ModelError(f"the assumption {as_text(condition.to_sympy())} fails. Build the model without it.")
        return self._from_table(
            replace(
                source,
                rows=[{j: changed(value) for j, value in row.items()} for row in source.rows],
                assume=[*(condition.replaced(values) for condition in source.assume), *edge],
                parameters=(),
            )
        )

    def _on_edge(self, edge: Edge) -> Self:
        known = vars(self).setdefault("_edge_models", {})
        if edge not in known:
            known[edge] = self._rebuilt({}, edge)
        return known[edge]

    def write(self, path: str | PathLike[str]) -> None:
        """Save the chain exactly, in the format that the ending names: .csv, .tsv, .json or .drn."""
        kernel, source = self._kernel, self._source
        known: dict[int, sympy.Expr] = {}
        rows = [
            {j: known.get(id(x)) or known.setdefault(id(x), kernel.value(x)) for j, x in sorted(row.items())}
            for row in kernel.rows
        ]
        inferred = isinstance(source, Table) and not source.normalize
        conditions = source.assume if inferred else kernel.region.conditions  # type: ignore[union-attr]
        labels = {name: sorted(kernel.states.positions(list(members))) for name, members in self.labels.items()}
        paths.write_table(Table(kernel.states, rows, conditions, kernel.region.symbols, labels, self._clock), path)

    def __reduce__(self) -> tuple[Any, ...]:
        source = self._source
        if isinstance(source, Origin):
            return getattr(source.parent, source.method), source.arguments, {"_digits": self._digits}
        return self._from_table, (source,), {"_digits": self._digits}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ChainBase):
            return NotImplemented
        if (self._clock, self.states, self.assumptions) != (other._clock, other.states, other.assumptions):
            return False
        mine, theirs = (
            [{j: kernel.value(x) for j, x in row.items()} for row in kernel.moves]
            for kernel in (self._kernel, other._kernel)
        )
        return mine == theirs

    def __hash__(self) -> int:
        return hash((self._clock, self._kernel.states.labels))

    def __len__(self) -> int:
        return self._kernel.size

    def __repr__(self) -> str:
        region = "" if self.assumptions is sympy.true else f", for {as_text(self.assumptions)}"
        region += f", to {self._digits} digits" if self._digits else ""
        return f"{type(self).__name__} on {len(self):,} state{'s' * (len(self) > 1)}{region}\n{self.matrix!r}"

    def latex(self) -> str:
        """The labelled matrix, for maths mode."""
        return self.matrix.latex()

    def _repr_latex_(self) -> str:
        return self.matrix._repr_latex_()
