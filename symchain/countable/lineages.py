"""The criticality and the extinction probabilities of a multi-type branching process, in one case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.fixedpoints import FixedPoint, eliminated, least_root, real_root
from symchain.algebra.forms import neat
from symchain.algebra.generating import derivative_at
from symchain.algebra.graphs import Graph
from symchain.algebra.powerseries import is_polynomial
from symchain.algebra.searches import searched
from symchain.algebra.signs import Sign
from symchain.algebra.terms import factors_in, is_rational
from symchain.algebra.values import is_undefined
from symchain.caching import cached_property
from symchain.errors import NoClosedFormError
from symchain.render.printers import as_text

_ZERO, _ONE = sympy.S.Zero, sympy.S.One


def monomials(pgf: sympy.Expr, variables: Sequence[sympy.Symbol]) -> dict[tuple[int, ...], sympy.Expr] | None:
    """The law, if it has finitely many outcomes."""
    return dict(sympy.Poly(pgf, *variables).terms()) if all(is_polynomial(pgf, s) for s in variables) else None


def value_of(case: Case, pgf: sympy.Expr, values: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    """The generating function with these values put in. It is continuous, so that 0/0 stands for a limit."""
    if not is_undefined(plain := pgf.xreplace(values)):
        zeros = (power for power in plain.atoms(sympy.Pow) if power.base == 0)
        return plain.xreplace({power: _ZERO for power in zeros if case.signs(power.exp) == Sign.POSITIVE})
    letters = {s: sympy.Dummy() for s in values}
    found = pgf.xreplace(letters)
    for s, x in values.items():
        if is_undefined(there := found.xreplace({letters[s]: x})):
            side = sympy.Symbol("-" if x == 1 else "+")
            there = searched(case.region, sympy.limit, found, letters[s], x, side)
        if there is None or is_undefined(there) or there.has(sympy.Limit, sympy.AccumBounds):
            raise NoClosedFormError(
                f"Cannot find the value of {as_text(pgf)} at {s} = {as_text(x)}. Write it so that it is defined there."
            )
        found = there
    return found


@dataclass(frozen=True)
class Lineages:
    case: Case
    functions: tuple[sympy.Expr, ...]
    variables: tuple[sympy.Symbol, ...]

    @staticmethod
    @lru_cache(maxsize=32)
    def of(case: Case, functions: tuple[sympy.Expr, ...], variables: tuple[sympy.Symbol, ...]) -> "Lineages":
        """The entries of one answer share it."""
        return Lineages(case, tuple(map(case.applied, functions)), variables)

    def mean(self, i: int, j: int) -> sympy.Expr:
        if (s := self.variables[j]) not in self.functions[i].free_symbols:
            return _ZERO
        marginal = value_of(self.case, self.functions[i], {other: _ONE for other in self.variables if other != s})
        return derivative_at(self.case, marginal, s, 1)

    @cached_property
    def means(self) -> list[list[sympy.Expr]]:
        return [[self.mean(i, j) for j in range(len(self.variables))] for i in range(len(self.variables))]

    @cached_property
    def graph(self) -> Graph:
        return Graph([[j for j, mean in enumerate(row) if not self.case.is_zero(mean)] for row in self.means])

    def criticality(self) -> int:
        """The sign of the growth rate less 1."""
        found = -1
        for block in self.graph.components():
            if (found := max(found, self._criticality(block))) > 0:
                break
        return found

    def _criticality(self, block: Sequence[int]) -> int:
        """An irreducible M is subcritical just if I - M has positive pivots, and critical if only the last is zero."""
        if any(self.means[i][j] is sympy.oo for i in block for j in block):
            return 1
        rows = [[int(i == j) - self.means[i][j] for j in sorted(block)] for i in sorted(block)]
        while len(rows) > 1:
            top, *rest = rows
            if not self.case.holds(top[0], ">"):
                return 1
            rows = [[neat(self.case.region, x - row[0] * y / top[0]) for x, y in zip(row[1:], top[1:])] for row in rest]
        return -self.case.sign(rows[0][0])

    def growth_rate(self) -> sympy.Expr:
        return self.case.greatest(*map(self._growth_rate, self.graph.components()))

    def _growth_rate(self, block: Sequence[int]) -> sympy.Expr:
        matrix, x = sympy.Matrix([[self.means[i][j] for j in block] for i in block]), sympy.Dummy("x")
        if matrix.has(sympy.oo):
            return sympy.oo
        roots = []
        for parts, _ in factors_in(sympy.Poly(matrix.charpoly().all_coeffs(), x).as_expr(), x)[1]:
            if len(parts) == 2:
                roots.append(-parts[0] / parts[1])
            elif all(part.is_Rational for part in parts):
                roots += real_root(parts, -1)
            elif len(parts) == 3 == len(block) + 1:
                c, b, _ = (part / parts[2] for part in parts)
                roots.append((sympy.sqrt(neat(self.case.region, b * b - 4 * c)) - b) / 2)
            else:
                raise NoClosedFormError("The growth rate has no formula in the parameters. Call classify or subs.")
        return self.case.greatest(*roots)

    @cached_property
    def _open(self) -> tuple[dict[sympy.Symbol, sympy.Expr], "Lineages"]:
        """The extinction probabilities that are 0 or 1, and the process with the first kind put in."""
        case, immortal = self.case, set(self.variables)
        while True:
            probe = {s: _ZERO if s in immortal else sympy.S.Half for s in self.variables}
            own = zip(self.variables, self.functions)
            left = {s for s, g in own if s in immortal and case.is_zero(value_of(case, g, probe))}
            if left == immortal:
                break
            immortal = left
        known = dict.fromkeys(immortal, _ZERO)
        rest = Lineages(case, tuple(value_of(case, g, known) for g in self.functions), self.variables)
        for block in self.graph.components():
            children = {self.variables[j] for j in self.graph.descendants(block) - set(block)}
            doomed = all(known.get(s) == 1 for s in children) and not any(self.variables[i] in immortal for i in block)
            if doomed and self._criticality(block) <= 0:
                known |= {self.variables[i]: _ONE for i in block}
        return known, rest

    def extinction(self, i: int, numeric: bool) -> sympy.Expr:
        known, rest = self._open
        if self.variables[i] in known:
            return known[self.variables[i]]
        settled = [j for j, s in enumerate(self.variables) if s in known]
        members = sorted(rest.graph.descendants([i], stop=settled))
        ignored = {s: known.get(s, _ONE) for j, s in enumerate(self.variables) if j not in members}
        functions, unknowns = (
            [value_of(self.case, self.functions[j], ignored) for j in members],
            [self.variables[j] for j in members],
        )
        if numeric:
            return FixedPoint(functions, unknowns, members.index(i))
        found = _solved(self.case, dict(zip(unknowns, functions)), self.variables[i])
        if found is None:
            found = eliminated(self.case, functions, unknowns, members.index(i))
        if found is None:
            raise NoClosedFormError(
                "No closed form was found for the least solution of s = G(s). "
                "Give the parameters values, if there are any, and call numeric() on the model."
            )
        return found


def _solved(case: Case, system: dict[sympy.Symbol, sympy.Expr], wanted: sympy.Symbol) -> sympy.Expr | None:
    """By putting one equation into the others, for as long as there is one that gives its own unknown."""
    own = system[wanted]
    for s, g in system.items():
        if s == wanted:
            continue
        if g.has(s) and not g.has(*(other for other in system if other != s)):
            g = _solved(case, {s: g}, s)
        elif g.has(s) and is_polynomial(g, s) and not g.diff(s).has(s):
            g = g.xreplace({s: _ZERO}) / (1 - g.diff(s))
        if g is not None and not g.has(s, sympy.CRootOf, FixedPoint):
            return _solved(case, {x: value_of(case, f, {s: g}) for x, f in system.items() if x != s}, wanted)
    if len(system) > 1:
        return None
    if not own.has(wanted):
        return own
    root = least_root(case, own, wanted)
    return (
        FixedPoint([own], [wanted])
        if root is None and is_rational(own, wanted) and own.free_symbols - {wanted}
        else root
    )
