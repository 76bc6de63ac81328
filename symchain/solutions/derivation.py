"""A worked solution, and the page on which one is written."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import sympy

from symchain.algebra.decimals import decimal
from symchain.algebra.regions import Region
from symchain.algebra.relations import describe
from symchain.errors import SymchainError
from symchain.render.blocks import Block, Display, Figure, Line, Picture, Table, mathematics
from symchain.render.documents import Document
from symchain.render.formulas import Equation, Known, equation, over, part_of, row, times
from symchain.render.measure import width
from symchain.render.names import Name
from symchain.results import Matrix, Vector

_MOST_ENTRIES_IN_A_ROW = 8
_MOST_ENTRIES_ROUNDED = 64
_WIDEST_CONCLUSION = 26.0


@dataclass(frozen=True, repr=False)
class Step(Document):
    """A sentence or two, with what they display."""

    finding: Line | None = None
    """What this step and its neighbours establish, where a later solution may just quote that."""

    @property
    def equations(self) -> list[Equation]:
        return [part for block in self.blocks for part in mathematics(block) if isinstance(part, Equation)]


@dataclass(frozen=True, repr=False)
class Derivation(Document):
    """The steps that lead to a query's answer, or that show why it has none.

    >>> solution = sc.explain(MarkovChain("[0 1; 1 0]").mean_hitting_time, 1, start=0)
    >>> solution.result, solution.steps[-1].equations
    (1, [k₀ = 1])
    >>> "<math" in solution.html()
    True
    """

    steps: Sequence[Step]
    result: Any
    """What the query itself gives; None if the answer does not exist."""
    refusal: SymchainError | None
    """Why it does not."""
    model: Any
    """None for a query that is a plain function."""
    query: str
    arguments: Mapping[str, Any]
    region: Region
    values: Known
    """What each name in the steps stands for."""
    equations: Sequence[Equation]
    """Those that define the answer."""
    unknowns: Mapping[Hashable, Name]
    """The answer's names in `equations`: by state for a `Vector`, by pair for a `Matrix`, and else under None."""
    entry: Any = None
    """The state, or row and column, to which the query's answer was narrowed."""

    @property
    def assumptions(self) -> Any:
        return describe(self.region)

    def __getstate__(self) -> dict[str, Any]:
        """A family of names is given by a function, which need not pickle."""
        return vars(self) | {"values": {key: x for key, x in self.values.items() if not isinstance(key, str)}}


@dataclass
class Work:
    """What a derivation writes on."""

    query: str
    result: Any
    refusal: SymchainError | None
    region: Region
    """Where the answer holds. A derivation may narrow it, as a starting law does."""
    digits: int | None = None
    entry: Any = None
    """The one state, or row and column, that is wanted. A derivation that works out only that sets this to None."""
    values: dict[Any, Any] = field(default_factory=dict)
    equations: list[Equation] = field(default_factory=list)
    unknowns: dict[Hashable, Name] = field(default_factory=dict)
    pages: list[list[Block]] = field(default_factory=list)
    findings: dict[int, Line] = field(default_factory=dict)

    @contextmanager
    def establishing(self, *finding: Any) -> Iterator[None]:
        """Marks the steps written within as the proof of this clause; with none, as restating what was given."""
        first = len(self.pages)
        yield
        self.findings = dict.fromkeys(range(first, len(self.pages)), Line(*finding)) | self.findings

    def say(self, *parts: Any) -> None:
        """Begin a step."""
        self.pages.append([Line(*parts)])

    def add(self, *parts: Any) -> None:
        """Go on with the step's sentence, or with a new one after a display."""
        blocks = self.pages[-1]
        if isinstance(last := blocks[-1], Line):
            blocks[-1] = Line(*last, *parts)
        else:
            blocks.append(Line(*parts))

    def show(self, *items: Any, end: str = ".") -> None:
        """Display equations, with `...` for those left out."""
        self.pages[-1].append(Display(items, end))

    def define(self, *items: Any, end: str = ".") -> None:
        """Display equations that determine the answer, and against which a wrong one can be tried."""
        self.equations += [item for item in items if isinstance(item, Equation)]
        self.show(*items, end=end)

    def answer(self, *items: Any) -> None:
        """Display the answer in a box."""
        self.pages[-1].append(Display(items, boxed=True))

    def table(self, header: Sequence[Any], rows: Sequence[Sequence[Any]], alignment: str = "") -> None:
        self.pages[-1].append(Table(header, rows, alignment))

    def figure(self, picture: Picture) -> None:
        self.pages[-1].append(Figure(picture))

    def let(self, quantity: Name | str, value: Any) -> Any:
        """Record a name's value, or a function of the indices for a whole template. Gives the name back."""
        self.values[quantity] = value
        return quantity

    def conclude(
        self, *sides: Any, lead: str | Sequence[Any] = "Hence", result: Any = None, note: Sequence[Any] = ()
    ) -> None:
        """End with `sides`, the first naming the answer, and then the answer itself or else `result`.

        With no `lead`, this ends the sentence that was begun.
        """
        result = self.result if result is None else result
        if isinstance(sides[0], Name):
            self.values.setdefault(sides[0], result)
            if isinstance(result, sympy.Expr):
                self.unknowns.setdefault(None, sides[0])
        if lead:
            self.say(*[lead] if isinstance(lead, str) else lead)
        exact = part_of(shown(result))
        ending = ["≈", result] if isinstance(result, sympy.Float) else [exact, *roughly(result, self.digits)]
        final = equation(*sides, *ending, note=note)
        if len(equation(*sides, exact).sides) > 2 and width(final.written(latex=True)) > _WIDEST_CONCLUSION:
            self.show(equation(*sides, note=note), end=",")
            self.add("that is,")
            final = equation(sides[0], *ending, note=note)
        self.answer(final)
        self.proviso(result, "and for " if note else "for ")

    def proviso(self, result: Any, lead: str = "for ") -> None:
        """Say where an answer holds."""
        condition = getattr(result, "condition", True)
        if condition is not True:
            self.add("if ", condition, ". Otherwise it does not exist.")
        elif (bounds := describe(self.region)) is not sympy.true:
            self.add(lead, bounds, ".")

    def deny(self, *parts: Any) -> None:
        """End with the sentence that says what does not exist."""
        self.say(*parts)


def roughly(result: Any, digits: int | None = None, always: bool = False) -> list[Any]:
    """The relation and the decimals that follow exact numbers, unless those are plain enough as they are."""
    values = list(result.to_sympy()) if isinstance(result, Vector | Matrix) else [result]
    if not all(isinstance(x, sympy.Expr) and x.is_number and (x.is_finite or x.has(sympy.Tuple)) for x in values):
        return []
    small = 10 if len(values) == 1 else 100
    bound = 2 if digits or (always and len(values) == 1) else small
    if len(values) > _MOST_ENTRIES_ROUNDED or all(x.is_Float or (x.is_Rational and x.q < bound) for x in values):
        return []
    if isinstance(result, sympy.Expr):
        return [*rounded_sides(result, digits or 4)]
    if not digits and all(x.is_Rational and 10**4 % x.q == 0 for x in values):
        return []
    decimals = result.evalf(digits or 4)
    return ["≈", decimals if always else shown(decimals)]


def rounded_sides(value: sympy.Expr, digits: int = 4) -> tuple[str, sympy.Expr]:
    """The relation and the decimal that follow an exact number."""
    for places in range(1, digits + 1) if value.is_Rational else ():
        if sympy.Rational(str(short := decimal(value, places))) == value and places >= len(str(abs(int(value)))):
            return "=", short
    return "≈", decimal(value, digits)


def shown(result: Any) -> Any:
    """A result as one side of an equation. A short vector is a row, with its common denominator in front."""
    if not isinstance(result, Vector) or not 1 < len(result) <= _MOST_ENTRIES_IN_A_ROW:
        return result
    grid = result.grid()
    return times(over(1, grid.denominator), row(*(cell for (cell,) in grid.cells)))


def named_row(names: Sequence[Name], whole: Name) -> Any:
    """What stands to the left of `shown`: the entries' names if that is a row, and else the vector's own."""
    return row(*names) if 1 < len(names) <= _MOST_ENTRIES_IN_A_ROW else whole


def listed(items: Sequence[Any], last: str = " and ") -> list[Any]:
    """Parts of a sentence: "a, b and c"."""
    joints = [*[", "] * (len(items) - 2), last][: len(items) - 1]
    return [part for item, joint in zip(items, [*joints, ""]) for part in (item, joint) if part != ""]
