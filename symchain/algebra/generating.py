"""Values of a probability generating function: at 1, where it may be singular, and beyond, where it may diverge."""

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.powerseries import expansion
from symchain.algebra.searches import searched
from symchain.algebra.signs import Sign
from symchain.algebra.terms import at, factors_in, is_rational, polynomial, varies
from symchain.algebra.values import is_undefined
from symchain.errors import NoClosedFormError


def limit_at(case: Case, value: sympy.Expr, s: sympy.Symbol, point: sympy.Expr) -> sympy.Expr:
    """The value at the point, or its limit from below."""
    value = case.applied(value)
    if not any(case.is_zero(at(base, s, point)) for base in singular_parts(value, s).values()):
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
    slope = pgf
    for _ in range(order):
        slope = slope.diff(s)
    value = limit_at(case, slope, s, sympy.S.One)
    return (
        derivative_at(case, rest, s, order) if value is sympy.oo and (rest := _needed(case, pgf, s)) != pgf else value
    )


def taylor_at_one(case: Case, pgf: sympy.Expr, s: sympy.Symbol, order: int) -> list[sympy.Expr]:
    """E[binomial(X, j)] for j from 0 to `order`, perhaps `oo`."""
    pgf = case.applied(pgf)
    if order > 1 and not any(case.is_zero(at(base, s, 1)) for base in singular_parts(pgf, s).values()):
        return [_without_squares(case, part) for part in expansion(at(pgf, s, 1 + s), s, order + 1)]
    found = [limit_at(case, pgf, s, sympy.S.One)]
    for j in range(1, order + 1):
        found.append(sympy.oo if found[-1] is sympy.oo else derivative_at(case, pgf, s, j) / sympy.factorial(j))
    return found


def _needed(case: Case, pgf: sympy.Expr, s: sympy.Symbol) -> sympy.Expr:
    """Without powers 0. The sum of no copies of a count is finite, however heavy its tail is."""
    powers = (power for power in pgf.atoms(sympy.Pow) if varies(power.base, s) and power.exp.free_symbols)
    return pgf.xreplace({power: sympy.S.One for power in powers if case.is_zero(power.exp)})


def singular_parts(value: sympy.Expr, s: sympy.Symbol) -> dict[sympy.Expr, sympy.Expr]:
    """Each part that is not analytic everywhere, innermost first, with what is zero where it is not."""
    found = {}
    for part in sympy.postorder_traversal(value):
        if part.is_Pow and varies(part.base, s) and not (part.exp.is_Integer and part.exp > 0):
            found[part] = part.base
        elif isinstance(part, sympy.log | sympy.LambertW) and varies(part, s):
            found[part] = part.args[0] if isinstance(part, sympy.log) else 1 + sympy.E * part.args[0]
    return found


def value_at(case: Case, pgf: sympy.Expr, s: sympy.Symbol, z: sympy.Expr) -> sympy.Expr:
    """The sum of the series at z, which is not below -1: `oo` past its first singularity from 1 on."""
    parts = {} if z.is_number and z <= 1 else singular_parts(pgf, s)
    for part, base in parts.items():
        bounded = case.signs(part.exp) in Sign.NONNEGATIVE if part.is_Pow else z.is_number or part.func != sympy.log
        if bounded and part.is_Pow and case.is_whole(part.exp):
            continue
        for root in _zeros(case, base, s, z):
            passed = case.holds(root, ">=", 1) and case.holds(z, ">" if bounded or root == 1 else ">=", root)
            if passed and not _is_removable(case, pgf, part, s, root):
                return sympy.oo if (rest := _needed(case, pgf, s)) == pgf else value_at(case, rest, s, z)
    return limit_at(case, pgf, s, z) if z.is_number else at(pgf, s, z)


def _zeros(case: Case, base: sympy.Expr, s: sympy.Symbol, z: sympy.Expr) -> list[sympy.Expr]:
    """At least those from 1 to z."""
    if is_rational(base, s):
        factors = [parts for parts, count in factors_in(base, s)[1] if count > 0]
        if all(len(parts) == 2 for parts in factors):
            return [-a / b for a, b in factors if not case.is_zero(b)]
        if all(part.is_Rational for parts in factors for part in parts):
            return [root for parts in factors for root in sympy.real_roots(polynomial(parts, s))]
    if case.holds(z, "<=", 1):
        return []
    raise NoClosedFormError("Cannot tell how far beyond 1 this generating function converges. Ask for pgf('z').")


def _is_removable(case: Case, pgf: sympy.Expr, part: sympy.Expr, s: sympy.Symbol, root: sympy.Expr) -> bool:
    """Whether a pole is cancelled, as that of (1 - s**6)/(1 - s) is. What it multiplies must vanish for that."""
    if not (part.is_Pow and part.exp.is_Integer):
        return False
    y = sympy.Dummy("y")
    factor = at(pgf.xreplace({part: y}).diff(y), s, root)
    return (is_undefined(factor) or neat(case.region, factor) == 0) and limit_at(case, pgf, s, root) is not sympy.oo
