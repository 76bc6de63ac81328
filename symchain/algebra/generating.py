"""Values of a probability generating function: at 1, where it may be singular, and beyond, where it may diverge."""

from collections.abc import Iterator

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import is_undefined, neat
from symchain.algebra.searches import searched
from symchain.algebra.terms import at, factors_in, is_rational, polynomial, varies
from symchain.errors import NoAnswerError, NoClosedFormError


def limit_at(case: Case, value: sympy.Expr, s: sympy.Symbol, point: sympy.Expr) -> sympy.Expr:
    """The value at the point, or its limit from below."""
    value = case.applied(value)
    if not any(case.is_zero(at(base, s, point)) for base in singular_parts(value, s)):
        if not is_undefined(there := at(value, s, point)):
            return neat(case.region, _without_squares(case, there))
    value = sympy.powsimp(value)
    for power in value.atoms(sympy.Pow):  # SymPy cannot be told the sign of an exponent such as a - 1
        if power.exp.free_symbols and varies(power.base, s) and at(power.base, s, point) == 0:
            size = sympy.Dummy(positive=True)
            value = value.xreplace({power: power.base ** (case.sign(power.exp) * size)})
    found = searched(case.region, lambda f: sympy.limit(f, s, point, "-" if point else "+"), value)
    unknown = found is None or found.has(sympy.Limit, sympy.nan, sympy.AccumBounds)
    if unknown or (found.atoms(sympy.Dummy) and not is_undefined(found)):
        raise NoClosedFormError(
            f"Cannot find the limit of the generating function at {point}. Give its parameters values."
        )
    return sympy.oo if is_undefined(found) else neat(case.region, found)


def _without_squares(case: Case, value: sympy.Expr) -> sympy.Expr:
    """|1 - 2p| for the root of 1 - 4p(1 - p), on the side that the case is on."""
    for root in value.atoms(sympy.Pow):
        if root.exp.is_Rational and root.exp.q == 2 and root.base.free_symbols and root.base.is_polynomial():
            scale, factors = sympy.sqf_list(root.base)
            if scale > 0 and not any(count % 2 for _, count in factors):
                side = sympy.Mul(sympy.sqrt(scale), *(factor ** (count // 2) for factor, count in factors))
                value = value.xreplace({root: case.greatest(side, -side) ** root.exp.p})
    return value


def derivative_at(case: Case, pgf: sympy.Expr, s: sympy.Symbol, order: int) -> sympy.Expr:
    """E[X(X - 1)...(X - order + 1)], perhaps `oo`."""
    for _ in range(order):
        pgf = pgf.diff(s)
    return limit_at(case, pgf, s, sympy.S.One)


def singular_parts(value: sympy.Expr, s: sympy.Symbol) -> Iterator[sympy.Expr]:
    """What is zero wherever the value is not analytic, innermost first."""
    for part in sympy.postorder_traversal(value):
        if part.is_Pow and varies(part.base, s) and not (part.exp.is_Integer and part.exp > 0):
            yield part.base
        elif isinstance(part, sympy.log) and varies(part, s):
            yield part.args[0]
        elif isinstance(part, sympy.LambertW) and varies(part, s):
            yield 1 + sympy.E * part.args[0]


def value_at(case: Case, pgf: sympy.Expr, s: sympy.Symbol, z: sympy.Expr) -> sympy.Expr:
    """The sum of the series at z: `oo` beyond its radius of convergence, which is its first singularity past 1."""
    reach = -z if z.is_number and z < 0 else z
    for base in singular_parts(pgf, s):
        if _is_passed(case, base, s, reach):
            if reach is z:
                return sympy.oo
            raise NoAnswerError(f"The series diverges at {z}. It converges for |z| ≤ 1.")
    return limit_at(case, pgf, s, z) if z.is_number else at(pgf, s, z)


def _is_passed(case: Case, base: sympy.Expr, s: sympy.Symbol, z: sympy.Expr) -> bool:
    """Whether the base has a zero from 1 on and before z, or at z if that is not 1."""
    if z.is_number and z <= 1:
        return False
    if is_rational(base, s):
        factors = [parts for parts, _ in factors_in(base, s)[1]]
        if all(len(parts) == 2 for parts in factors):
            roots = [-a / b for a, b in factors if not case.is_zero(b)]
        elif not sympy.Tuple(*factors).free_symbols:
            roots = [root for parts in factors for root in sympy.real_roots(polynomial(parts, s))]
        else:
            roots = None
        if roots is not None:
            return any(case.holds(r, ">=", 1) and case.holds(z, ">" if r == 1 else ">=", r) for r in roots)
    if case.holds(z, "<=", 1):
        return False
    raise NoClosedFormError("Cannot tell how far beyond 1 this generating function converges. Ask for pgf('z').")
