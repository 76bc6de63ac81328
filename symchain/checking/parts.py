"""A region cut into parts on each of which some formulas have no cases, and sample points of a part."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import sympy

from symchain.algebra import numbers
from symchain.algebra.conditions import Condition
from symchain.algebra.equalities import Unsolved
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.caching import cached_property
from symchain.checking.points import Point, at, holds, satisfied
from symchain.errors import LimitError

CASED = (*PIECEWISE, sympy.KroneckerDelta, sympy.Heaviside, sympy.Mod, sympy.floor, sympy.ceiling)

_MOST_POINTS, _MOST_DRAWS, _MOST_PARTS, _LONGEST_CYCLE = 32, 600, 400, 12
_FRACTIONS = [sympy.Rational(*pair) for pair in ((1, 3), (1, 4), (1, 5), (2, 7), (1, 6), (3, 10), (1, 8), (2, 9))]
_WHOLE = [sympy.Integer(k) for k in (2, 3, 5, 4, 7, 6, 9, 8)]
_STEPS = (2, 3, 1, 4, 0, 5, 6, 7, 8, 9, 10, 11, 12, 15, 20)


@dataclass(frozen=True, eq=False)
class Part:
    region: Region
    counts: frozenset[sympy.Symbol]
    """The symbols that take whole values."""
    large: frozenset[sympy.Symbol] = frozenset()
    """Those for which a whole number is the more natural example."""
    substituted: dict[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    """The counts of the whole region in those of this part, such as n = 3, or 2n + 1 for the odd ones."""
    fixed: frozenset[sympy.Symbol] = frozenset()
    """The symbols that an equation gives here, but not on the whole region."""
    zeros: tuple[sympy.Expr, ...] = ()
    """What vanishes on it, but could not be solved for."""

    @property
    def isolated(self) -> bool:
        return bool(self.fixed or self.zeros)

    def _within(self, region: Region) -> Part:
        return replace(self, region=region, fixed=self.fixed.union(region.solved.keys() - self.region.solved.keys()))

    def without_cases(self, values: Sequence[Any]) -> Iterator[tuple[Part, list[Any]]]:
        """Each part, with the formulas or truth values that hold there."""
        pending = [(self, [_in_cases(self.region.applied(value)) for value in values])]
        for done in count():
            if not pending:
                return
            if done > _MOST_PARTS:
                raise LimitError(f"The answer has over {_MOST_PARTS} cases. Give fewer.")
            part, values = pending.pop()
            if (cuts := part._cut(values)) is None:
                yield part, values
            else:
                pending += cuts[::-1]

    def _cut(self, values: list[Any]) -> list[tuple[Part, list[Any]]] | None:
        whole = sympy.Tuple(*values)
        if cycle := self._cycle(whole):
            return self._residues(values, *cycle)
        relation = _first_relation(whole)
        if relation is None:
            return None
        return [
            (part, [at(value.xreplace({relation: satisfied(sign, relation.rel_op)}), given) for value in values])
            for part, sign, given in self._by_sign(relation.lhs - relation.rhs)
        ]

    def _cycle(self, whole: Any) -> tuple[sympy.Symbol, int] | None:
        """A count and the period with which a remainder, a floor or a sign in a condition depends on it."""
        for atom in sorted(whole.atoms(sympy.Mod, sympy.floor, sympy.ceiling), key=str):
            ratio = sympy.expand_mul(atom.args[0] / atom.args[1]) if isinstance(atom, sympy.Mod) else atom.args[0]
            for symbol in sorted(ratio.free_symbols & self.counts, key=str):
                if (slope := ratio.coeff(symbol)).is_Rational and 1 < slope.q <= _LONGEST_CYCLE:
                    return symbol, slope.q
        for relation in whole.atoms(sympy.core.relational.Relational):
            for power in relation.atoms(sympy.Pow):
                if power.base.is_negative and power.exp.as_independent(*self.counts, as_Add=True)[1] in self.counts:
                    return min(power.exp.free_symbols, key=str), 2
        return None

    def _residues(self, values: list[Any], symbol: sympy.Symbol, period: int) -> list[tuple[Part, list[Any]]]:
        whole = {s: sympy.Dummy(integer=True, nonnegative=True) for s in self.counts}
        back, found = {dummy: s for s, dummy in whole.items()}, []
        for residue in range(period):
            change = {symbol: period * symbol + residue}
            conditions = [*(c.replaced(change) for c in self.region.conditions), Condition(symbol, ">=")]
            if (region := Region().including(self.region.symbols).where(*conditions)) is not None:
                changed = [value.xreplace(change).xreplace(whole).xreplace(back) for value in values]
                earlier = {count: value.xreplace(change) for count, value in self.substituted.items()}
                found.append((replace(self, region=region, substituted=change | earlier), changed))
        return found

    @cached_property
    def _known_cuts(self) -> dict[sympy.Expr, list[tuple[Part, Sign, Point]]]:
        return {}

    def _by_sign(self, difference: sympy.Expr) -> list[tuple[Part, Sign, Point]]:
        """The parts on which a value has one sign, each with what is then to be substituted."""
        if difference not in self._known_cuts:
            self._known_cuts[difference] = list(self._signed(self.region.applied(difference)))
        return self._known_cuts[difference]

    def _signed(self, difference: sympy.Expr) -> Iterator[tuple[Part, Sign, Point]]:
        signs = Sign.ZERO if self._is_multiple(difference) else self.region.sign_of(difference)
        if len(signs) == 1:
            yield self, signs, {}
            return
        gap = sympy.S.Zero
        if difference.free_symbols <= self.counts and (steps := _in_whole_steps(difference)) is not None:
            difference, gap = steps, sympy.S.One
            if len(difference.free_symbols) == 1 and (listed := self._listed(difference)) is not None:
                yield from listed
                return
        for sign, side in ((Sign.NEGATIVE, -difference), (Sign.POSITIVE, difference)):
            if sign in signs:
                yield from self._narrowed(Condition(side - gap, ">=" if gap else ">"), sign)
        if Sign.ZERO in signs:
            yield from self._narrowed(Condition(difference, "=="), Sign.ZERO)

    def _narrowed(self, condition: Condition, sign: Sign) -> Iterator[tuple[Part, Sign, Point]]:
        try:
            regions = [self.region.where(condition)]
        except Unsolved:
            wider = self.region.including([condition.left])
            regions = list(wider.oracle.zero_set(wider.element(condition.left).numerator))
            if None in regions or sign != Sign.ZERO:
                yield replace(self, zeros=(*self.zeros, condition.left)), sign, {}
                return
        for region in filter(None, regions):
            yield self._within(region), sign, region.solved

    def _is_multiple(self, difference: sympy.Expr) -> bool:
        region = self.region.including([difference, *self.zeros]) if self.zeros else self.region
        return any(not region.element(difference).numerator % region.element(zero).numerator for zero in self.zeros)

    def _listed(self, difference: sympy.Expr) -> list[tuple[Part, Sign, Point]] | None:
        """A count against a number: each value up to that number, and then the rest."""
        (symbol,) = difference.free_symbols
        slope = difference.coeff(symbol)
        last = math.floor(symbol - difference / slope)
        if last > _MOST_PARTS // 4 or not self.region.decides(Condition(symbol, ">=")):
            return None
        found: list[tuple[Part, Sign, Point]] = []
        for value in map(sympy.Integer, range(last + 1)):
            if (region := self.region.where(Condition(symbol, "==", value))) is not None:
                found.append((self._within(region), Sign.of(difference.xreplace({symbol: value})), region.solved))
        return found + list(self._narrowed(Condition(symbol - last - 1, ">="), Sign.of(slope)))

    def original(self, point: Point) -> Point:
        """A point of the part in the symbols of the whole region."""
        return {**point, **{symbol: at(value, point) for symbol, value in self.substituted.items()}}

    def sample(self, most: int = _MOST_POINTS) -> list[Point]:
        """Distinct points that are checked to lie in the part. The first are the plainest."""
        if not self.zeros and most not in self._samples:
            found: list[Point] = []
            for draw in self._draws():
                point = {**draw, **{s: at(value, draw) for s, value in self.region.solved.items()}}
                if point not in found and self._contains(point):
                    found.append(point)
                if len(found) == most or not draw:
                    break
            self._samples[most] = found
        return self._samples.get(most, [])

    @cached_property
    def _samples(self) -> dict[int, list[Point]]:
        return {}

    def _contains(self, point: Point) -> bool:
        if not all(point[symbol].is_Integer for symbol in self.counts & point.keys()):
            return False
        return all(holds(at(c.left, point), c.relation) is sympy.true for c in self.region.remaining if c.symbols)

    def _draws(self) -> Iterator[Point]:
        free = [symbol for symbol in self.region.symbols if symbol not in self.region.solved]
        source = random.Random(0)
        yield {s: (_WHOLE if s in self.large | self.counts else _FRACTIONS)[i % 8] for i, s in _ranked(free, self)}
        for turn in range(_MOST_DRAWS):
            if turn % 2 and turn > 60:
                yield self._near_the_middle(free, source, 10 * turn if turn < 200 else 0)
            else:
                yield {symbol: self._drawn(symbol, source, turn) for symbol in free}

    def _drawn(self, symbol: sympy.Symbol, source: random.Random, turn: int) -> sympy.Expr:
        if symbol in self.counts:
            return sympy.Integer(_STEPS[turn % 15] if len(self.counts) == 1 else source.choice(_STEPS[: 8 + turn]))
        below = source.randint(2, 4 + turn)
        if turn < 30 and symbol in self.large:
            return sympy.Rational(source.randint(1, 6), 1 if turn < 5 else source.randint(1, 4))
        scale = 1 if turn < 12 else source.choice((1, 1, 1, 4, 12, -1, -4))
        return sympy.Rational(scale * source.randint(1, below - 1), below)

    def _near_the_middle(self, free: list[sympy.Symbol], source: random.Random, below: int) -> Point:
        """For a region too small to hit by chance: a step of random length from the sign oracle's own point.

        `below` bounds the denominators, unless it is 0.
        """
        generators = self.region.field.generators
        middle = {g.expression: numbers.to_sympy(self.region.oracle.point[i]) for i, g in enumerate(generators)}
        scale = 10 ** source.randint(1, 7)
        point = {s: middle.get(s, sympy.S.One) * (1 + sympy.Rational(source.randint(-9, 9), scale)) for s in free}
        point = {s: value.limit_denominator(below) for s, value in point.items()} if below else point
        return point | {s: sympy.ceiling(point[s]) + source.randint(0, 2) for s in self.counts & point.keys()}


def _ranked(symbols: list[sympy.Symbol], part: Part) -> Iterator[tuple[int, sympy.Symbol]]:
    for is_whole in (True, False):
        yield from enumerate(s for s in symbols if (s in part.large | part.counts) == is_whole)


def _in_whole_steps(difference: sympy.Expr) -> sympy.Expr | None:
    """A positive multiple with whole coefficients, if the value is linear."""
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(sympy.expand_mul(difference))]
    if all(number.is_Rational and (rest.is_Symbol or rest == 1) for number, rest in terms):
        return sympy.expand_mul(difference * math.lcm(*(number.q for number, _ in terms)))
    return None


def has_cases(value: Any) -> bool:
    return _is_cased(value) or any(map(has_cases, value.args))


def _is_cased(node: Any) -> bool:
    if node.is_Atom or node.is_Add or node.is_Mul or node.is_Pow:
        return bool(node.is_Pow and node.base is sympy.S.Zero)
    return isinstance(node, CASED)


def _in_cases(value: Any) -> Any:
    """With a Piecewise for each Min, Abs, delta and the like."""

    def cases(atom: sympy.Expr) -> sympy.Expr:
        if atom.is_Pow:
            return sympy.Piecewise((1, sympy.Eq(atom.exp, 0)), (0, True))
        if isinstance(atom, sympy.Abs):
            return sympy.Piecewise((atom.args[0], atom.args[0] >= 0), (-atom.args[0], True))
        return atom.rewrite(sympy.Piecewise, deep=False)

    kept = (sympy.Piecewise, sympy.Mod, sympy.floor, sympy.ceiling)
    return value.replace(lambda node: _is_cased(node) and not isinstance(node, kept) and not node.has(sympy.I), cases)


def _first_relation(value: Any) -> Any:
    """The relation to settle next: one in the first condition, since a later case may be undefined where that holds."""
    if isinstance(value, sympy.Sum | sympy.Product | sympy.Integral):
        inner = _first_relation(value.function)
        return inner if inner is not None and not inner.has(*value.variables) else None
    inside = value.args[0].args[1:] if value.is_Piecewise else value.args
    inner = next((found for part in inside if (found := _first_relation(part)) is not None), None)
    return value if inner is None and value.is_Relational else inner
