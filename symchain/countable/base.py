"""What the chains on the integers share: their moves, finite parts of them, random paths and pictures."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import Any, ClassVar, Self

import sympy

from symchain import limits
from symchain.algebra.cases import Case, Open, by_cases, conditions_for
from symchain.algebra.decimals import decimal
from symchain.algebra.forms import neat
from symchain.algebra.huge import Letters, unwritten
from symchain.algebra.relations import Truth
from symchain.algebra.terms import at, pieces
from symchain.algebra.values import read_values
from symchain.caching import cached_property
from symchain.chains import ContinuousChain, MarkovChain
from symchain.chains.simulation import seeded
from symchain.countable.arguments import STATE, Definition, inner, read_states, read_time, several
from symchain.countable.drawing import chain_diagram
from symchain.countable.longrun import KINDS
from symchain.countable.rates import rate_at
from symchain.countable.sampling import plot_paths
from symchain.errors import ModelError, NoAnswerError, NoClosedFormError, require_numbers
from symchain.modelling import Specified, query
from symchain.render import plots
from symchain.render.diagrams import Diagram
from symchain.render.printers import as_latex, as_text
from symchain.results import Distribution, named
from symchain.results.given import law_context, law_on, parsed_law
from symchain.results.laws import Law, Recipe, X
from symchain.syntax import Scope

States = Sequence[sympy.Expr]


class CountableChain(Specified):
    """A chain whose states are whole numbers, and whose moves are formulas in the state n."""

    continuous: ClassVar[bool] = False
    _falls_far: ClassVar[bool] = False  # whether a move down can pass over a state
    _case: Case

    def _define(self, definition: Definition, **given: sympy.Expr) -> None:
        self._case = definition.case
        self._specify(given, definition.assumed, definition.case.region)

    @property
    @abstractmethod
    def support(self) -> tuple[sympy.Expr, sympy.Expr]:
        """The lowest and the highest state. Either may be infinite."""

    @property
    @abstractmethod
    def moves(self) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """Each next state with its rate or probability, as formulas in n. A move through a barrier has 0."""

    @abstractmethod
    def _facts(self) -> Mapping[str, sympy.Expr]:
        """What defines the model, by name."""

    def __repr__(self) -> str:
        facts = ", ".join(f"{name} = {as_text(value)}" for name, value in self._facts().items())
        return f"{type(self).__name__} with {facts}{self._scope_note()}"

    def latex(self) -> str:
        r"""The model's definition, for maths mode.

        >>> print(sc.SuccessRuns("p").latex())
        \text{advance} = p
        """
        return r",\quad ".join(rf"\text{{{name}}} = {as_latex(value)}" for name, value in self._facts().items())

    @cached_property
    def _symbols(self) -> set[sympy.Symbol]:
        return sympy.Tuple(*self._given.values()).free_symbols - {STATE}

    def _states(self, *groups: Any, case: Case | None = None) -> tuple[Case, list[list[sympy.Expr]]]:
        lists = list(map(several, groups))
        case, states = read_states(case or self._case, chain(*lists), self.support, self._symbols)
        return case, _regrouped(states, lists)

    def _state(self, given: Any, case: Case | None = None) -> tuple[Case, sympy.Expr]:
        if several(given) != [given] or isinstance(given, Mapping):
            raise ModelError(f"Give one state here, as a whole number or a symbol, not {given!r:.60}.")
        case, ((state,),) = self._states(given, case=case)
        return case, state

    def _time(self, given: Any) -> tuple[Case, sympy.Expr]:
        return read_time(self._case, given, self._symbols, not self.continuous)

    def _by_cases(self, case: Case, answer: Callable[..., sympy.Expr], *states: sympy.Expr) -> sympy.Expr:
        """`answer(model, case, *states)` by cases. In a numeric model, the states and bounds may be of any size."""

        def lettered(part: Case, letters: Letters) -> sympy.Expr:
            return answer(self._lettered(letters), part, *(letters.get(x, x) for x in states))

        huge = unwritten(case, [*states, *self.support], lettered, True) if self._digits else None
        return by_cases(case, lambda part: answer(self, part, *map(part.applied, states))) if huge is None else huge

    def _lettered(self, letters: Letters) -> Self:
        """The model with letters for its bounds."""
        return self

    @staticmethod
    def _start_law(start: Any, case: Case) -> tuple[Case, dict[sympy.Expr, sympy.Expr]]:
        """The case in which it is a law, and its chances. It has none if it is one state."""
        if start is None or isinstance(start, Distribution):
            raise ModelError("Give a start: a state, a symbol such as 'k', or a law as a mapping or a list.")
        if isinstance(start, Mapping | list):
            what = "The starting law"
            table = parsed_law(start, Scope(law_context(start, what), case.region.symbols), what)
            case = Case.of(law_on(case.region, table, what).case.region, case.whole)
            return case, {state: chance for state, chance in table.items() if chance != 0}
        if several(start) != [start]:
            raise ModelError("The start is one state, or a law given as a mapping or a list.")
        return case, {}

    def _law_at(self, time: Any, start: Any) -> Law:
        """The law at a time, from a state or as a mixture over a few."""
        case, time = self._time(time)
        case, chances = self._start_law(start, case)
        case, (states,) = self._states(list(chances) or [start], case=case)
        recipes = [self._recipe_at(case, time, state) for state in states]
        return Law(case, Recipe(named.mixed, sympy.Tuple(*zip(chances.values(), recipes))) if chances else recipes[0])

    @abstractmethod
    def _recipe_at(self, case: Case, time: sympy.Expr, start: sympy.Expr) -> Recipe: ...

    def _from_start(
        self,
        answer: Callable[..., sympy.Expr],
        start: Any,
        *groups: Any,
        weight: Callable[..., sympy.Expr] | None = None,
    ) -> sympy.Expr:
        """`answer(model, case, start, *groups)` by cases. The start is a state, or a law on a few.

        That law is conditioned on an event whose chance is `weight`, a function like `answer`.
        """
        case, chances = self._start_law(start, self._case)
        case, (starts, *others) = self._states(list(chances) or [start], *groups, case=case)
        if not others[0]:
            raise ModelError("The target is empty. Give a state, or a set of them.")
        if both := set(others[0]) & set(chain(*others[1:])):
            raise ModelError(f"{as_text(both.pop())} is both a target and to be avoided. Keep it in one.")

        def mixed(model: Self, part: Case, *states: sympy.Expr) -> sympy.Expr:
            firsts, *rest = _regrouped(states, [starts, *others])
            weights = [(x, p) for x, p in zip(firsts, list(chances.values()) or [sympy.S.One]) if not part.is_zero(p)]
            if weight is not None and len(weights) > 1:
                weights = [(x, w) for x, p in weights if not part.is_zero(w := p * weight(model, part, x, *rest))]
                weights = [(x, w / sum(w for _, w in weights)) for x, w in weights] or [(firsts[0], sympy.S.One)]
            values = [(p, answer(model, part, x, *rest)) for x, p in weights]
            return sympy.oo if any(value is sympy.oo for _, value in values) else sum(p * value for p, value in values)

        return self._by_cases(case, mixed, *chain(starts, *others))

    @staticmethod
    def _classified(case: Case, kind: Callable[[Case], str]) -> dict[str, Truth]:
        found = conditions_for(case, kind, whole=True)
        return {name: found[name] for name in KINDS if name in found}

    def _is_finite_and_irreducible(self) -> bool:
        """Whether that is plain to see."""
        return False

    def _stationary(self, recipe: Recipe) -> Law:
        try:
            law = Law(self._case, recipe)
            return law if self._is_finite_and_irreducible() else law.checked()
        except NoAnswerError as reason:
            if not str(reason).startswith("There is no"):
                raise
        kinds: dict[str, Truth] = {}
        with suppress(NoAnswerError):
            kinds = self.classify()
        listing = "; ".join(kind if where is True else f"{kind} if {as_text(where)}" for kind, where in kinds.items())
        verdict = f"the chain is {listing or 'not positive recurrent'}{self._scope_note()}"
        raise NoAnswerError(f"There is no stationary distribution: {verdict}. {self._why_unstable()}")

    @abstractmethod
    def classify(self, state: Any = None) -> dict[str, Truth]:
        """Which kinds the chain can be, each with its condition."""

    @abstractmethod
    def _why_unstable(self) -> str:
        """A sentence on why the chain is transient or null recurrent."""

    def _moves_from(self, state: int) -> dict[int, sympy.Expr]:
        """Without those that are zero. What the case leaves open stays in the formula."""
        found, here = {}, sympy.Integer(state)
        for following, ends, formulas in self._stretches:
            formula = formulas[bisect_left(ends, state)]
            try:
                weight = rate_at(self._case, formula, here)
            except Open:
                weight = at(formula, X, here)
            if (weight := weight if weight.is_Rational else neat(self._region, weight)) != 0:
                found[int(rate_at(self._case, following, here))] = weight
        return found

    @cached_property
    def _stretches(self) -> list[tuple[sympy.Expr, list[int], list[sympy.Expr]]]:
        """Each move with the last state of each formula but its last, if those are numbers. That saves time."""

        def cut(formula: sympy.Expr) -> tuple[list[int], list[sympy.Expr]]:
            with suppress(Open, NoClosedFormError):
                parts = list(pieces(self._case, formula, X, *self.support))
                if all(part.high.is_Integer for part in parts[:-1]):
                    return [int(part.high) for part in parts[:-1]], [part.formula for part in parts]
            return [], [formula]

        return [(following, *cut(formula)) for following, formula in self._inner_moves]

    @cached_property
    def _inner_moves(self) -> list[tuple[sympy.Expr, sympy.Expr]]:
        return [(inner(following), inner(weight)) for following, weight in self.moves]

    def _finite(self, low: int, high: int) -> Any:
        """The finite chain on these states. A move out of them is left out."""
        limits.check("rule_states", high - low + 1, "The number of states")
        rows: dict[int, dict[int, sympy.Expr]] = {}
        for i in range(low, high + 1):
            row = {j: x for j, x in self._moves_from(i).items() if low <= j <= high and j != i}
            rows[i] = row if self.continuous else {**row, i: 1 - sympy.Add(*row.values())}
        kind = ContinuousChain if self.continuous else MarkovChain
        return kind(rows, states=range(low, high + 1), assume=self._region.conditions)

    def _window(self, low: sympy.Expr, high: sympy.Expr, mend: str) -> tuple[int, int]:
        """The part of the support from `low` to `high`, which must have numbers for its ends."""
        try:
            ends = self._case.greatest(low, self.support[0]), self._case.least(high, self.support[1])
        except Open:
            ends = (sympy.nan, sympy.nan)
        if not all(end.is_Integer for end in ends):
            raise NoClosedFormError(mend)
        return int(ends[0]), int(ends[1])

    def _finite_law(self, time: sympy.Expr, start: sympy.Expr, span: Sequence[sympy.Expr]) -> Recipe:
        """The law at a time, from a finite chain that the process cannot leave by then."""
        mend = (
            "No formula is known for the law of this chain at that time. Give numbers for the start, the bounds and "
            f"{'the time and call numeric()' if self.continuous else 'the number of steps'}, or call truncated(N)."
        )
        low, high = self._window(*span, mend)  # type: ignore[call-arg]
        if not start.is_Integer:
            raise NoClosedFormError(mend)
        law = self._finite(low, high).distribution(time, int(start))
        return Recipe(named.listed, sympy.Tuple(*law.items()))

    @query
    def first_passage(self, target: Any, start: Any) -> Distribution:
        """The law of the first time at `target`, which is defective if that can be missed.

        Only finitely many states may lie on the way, unless the chain is a walk with equal steps.

        >>> sc.pretty(sc.RandomWalk("p").first_passage(1, start=0).pmf(5))
        '2p³(1 - p)²'
        >>> sc.SuccessRuns("1/2").first_passage(3, start=0).variance()
        142
        """
        case, (goals, (first,)) = self._states(target, self._state(start)[1])
        if len(goals) == 1 and (law := self._closed_passage(case, goals[0] - first)) is not None:
            return law
        mend = (
            "No formula is known for this law, unless the states are numbers and finitely many lie on the way. "
            "Ask hitting_probability or mean_hitting_time, or call truncated(N)."
        )
        if not all(state.is_Integer for state in (first, *goals)):
            raise NoClosedFormError(mend)
        low, high = (end if end.is_Integer else side * sympy.oo for end, side in zip(self._span(first), (-1, 1)))
        low = max([low, *(goal for goal in goals if goal <= first and not self._falls_far)])
        low, high = self._window(low, min([high, *(goal for goal in goals if goal >= first)]), mend)
        return self._finite(low, high).first_passage({int(goal) for goal in goals if low <= goal <= high}, int(first))

    def _span(self, start: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        """States that the chain never passes from `start`."""
        return self.support

    def _closed_passage(self, case: Case, shift: sympy.Expr) -> Law | None:
        """The law of the time to move by `shift`, if it has a formula."""
        return None

    def truncated(self, N: Any, lowest: Any = None) -> Any:
        """The finite chain on the states up to `N`, in which a move beyond it is left out.

        It starts at `lowest`: by default the model's lowest state, or -N if there is none.

        >>> sc.BirthDeath("lambda", "n*mu").truncated(2).matrix.tolist()
        [[-lambda, lambda, 0], [mu, -lambda - mu, lambda], [0, 2*mu, -2*mu]]
        """
        high, low = read_values([N, self.support[0] if lowest is None else lowest], infinite=True)
        low = -high if low is -sympy.oo else low
        if not (low.is_Integer and high.is_Integer and low <= high):
            raise ModelError(
                f"A finite chain needs whole numbers for its ends, not {as_text(low)} and {as_text(high)}."
            )
        try:
            finite = self._finite(*self._window(low, high, "A finite chain needs numbers for the bounds. Call subs."))
        except NoClosedFormError as error:
            raise ModelError(str(error)) from None
        return finite.numeric(self._digits) if self._digits else finite

    def simulate(self, length: Any, start: Any, seed: Any = None) -> list[Any]:
        """A random path of `length` states; in continuous time, `(time, state)` pairs up to time `length`.

        >>> sc.RandomWalk(1, 0, upper=2).simulate(5, start=0, seed=1)
        [0, 1, 2, 2, 2]
        """
        require_numbers(self.parameters, "A simulation")
        source, (_, first), (_, end) = seeded(seed), self._state(start), self._time(length)
        if not (first.is_number and end.is_number):
            raise ModelError("A simulation needs numbers for its start and its length.")

        @cache
        def exits(state: int) -> tuple[list[int], list[float]]:
            moves = self._moves_from(state)
            limits.check("rule_states", exits.cache_info().currsize, "The number of states on the path")
            return [*moves, state], list(
                accumulate(x.p / x.q if x.is_Rational else float(decimal(x, 17)) for x in moves.values())
            )

        state = int(first)
        if not self.continuous:
            limits.check("path_length", end, "The length of the path")
            path = [state]
            for _ in range(end - 1):
                following, bounds = exits(path[-1])
                path.append(source.choices(following, cum_weights=[*bounds, 1.0])[0])
            return path[:end]
        jumps, last = [(0.0, state)], float(end)
        while (bounds := exits(state)[1]) and (time := jumps[-1][0] + source.expovariate(bounds[-1])) <= last:
            state = source.choices(exits(state)[0][:-1], cum_weights=bounds)[0]
            jumps.append((time, state))
            limits.check("path_length", len(jumps), "The number of jumps")
        return jumps

    def plot_paths(
        self, until: Any, start: Any, count: int = 1, seed: Any = None, ax: plots.Axes | None = None
    ) -> plots.Axes:
        """Random paths from time 0 to `until`.

        >>> len(sc.Queue(1, 2).plot_paths(10, start=0, count=3, seed=1).lines)
        3
        """
        return plot_paths(self, self._time(until)[1], start, count, seed, ax)

    def diagram(self) -> Diagram:
        """The first states in a line, with … for those left out. It has `tikz()`, `svg()` and `dot()`.

        >>> print(sc.Queue("lambda", "mu", servers=2, capacity=3).diagram().text())
        0 → 1 [λ]
        1 → 0 [μ], 2 [λ]
        2 → 1 [2μ], 3 [λ]
        3 → 2 [2μ]
        """
        return chain_diagram(self._case, self._inner_moves, self.support, self.continuous)


def _regrouped(states: Sequence[sympy.Expr], groups: Sequence[Sequence[Any]]) -> list[list[sympy.Expr]]:
    return [list(states[first:last]) for first, last in pairwise(accumulate(map(len, groups), initial=0))]
