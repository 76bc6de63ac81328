"""Exact roots of polynomials that have no tidy radical form, and sums over them.

SymPy's `RootSum` differentiates wrongly in a parameter and hangs on large powers, and its `CRootOf` refuses parameters
and takes seconds to evaluate a complex root. These classes hold only coefficients, and evaluate through FLINT.
"""

from __future__ import annotations

import pickle
from contextlib import suppress
from functools import lru_cache
from typing import Any, ClassVar

import flint
import sympy

from symchain.algebra import balls, univariate
from symchain.algebra.balls import BALLS, Imprecise, ball
from symchain.algebra.decimals import decimal
from symchain.algebra.fields import Element, Field, field_of
from symchain.algebra.functions import irreducible_factors, variables, whole
from symchain.algebra.linear import Values
from symchain.algebra.powers import advanced
from symchain.algebra.regions import Region
from symchain.algebra.textbook import textbook, tidy
from symchain.errors import LimitError

_MOST_TERMS_TO_FACTOR = 8
_MOST_BITS_BEFORE_EXACT = 4_096
_MOST_BITS_WRITTEN_OUT = 100_000  # a longer fraction says less than the sum, which is as exact


class Evaluated(sympy.Expr):
    """An expression that evaluates itself as a ball, for `evalf` and `lambdify` alike."""

    is_commutative = True

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def _eval_evalf(self, bits: int) -> sympy.Expr:
        """Not by `decimal`, whose test for zero would come back here."""
        return None if self.free_symbols else self._float(bits * 302 // 1000 + 2, _MOST_BITS_BEFORE_EXACT + 16 * bits)

    def _float(self, digits: int, most_bits: int) -> sympy.Expr | None:
        for bits in balls.rising_precisions(digits, most_bits):
            with balls.precision(bits), suppress(Imprecise):
                return balls.to_float(self.ball(), digits)
        return None

    def _pythoncode(self, printer: Any, digits: str = "0") -> str:
        symbols = sorted(self.free_symbols, key=str)
        call = printer._module_format(f"{__name__}.evaluate_packed")
        return f"{call}({pickle.dumps((self, symbols))!r}, {digits}, {', '.join(map(printer._print, symbols))})"

    _lambdacode = _numpycode = _scipycode = _pythoncode

    def _mpmathcode(self, printer: Any) -> str:
        return self._pythoncode(printer, f"{printer._module_format('mpmath.mp')}.dps")

    @property
    def root_variable(self) -> sympy.Symbol:
        taken = {symbol.name for symbol in self.free_symbols}
        return sympy.Symbol(next(name for name in ("x", "r", "z", "w", "xi", "x_0") if name not in taken))


_unpacked = lru_cache(maxsize=256)(pickle.loads)


def evaluate_packed(packed: bytes, digits: int, *values: Any) -> Any:
    """What `lambdify` calls: mpmath numbers if `digits` are given, else floats or arrays of them."""
    expression, symbols = _unpacked(packed)
    if any(getattr(value, "ndim", 0) for value in values):
        import numpy

        kind = float if expression.is_real else complex
        return numpy.vectorize(lambda *point: evaluate_packed(packed, 0, *point), otypes=[kind])(*values)
    point = {s: sympy.Rational(sympy.Float(v) if hasattr(v, "_mpf_") else float(v)) for s, v in zip(symbols, values)}
    parts, wanted = [part.xreplace(point) for part in expression.args], digits + 2 if digits else 17
    result = expression.func(*parts, evaluate=False)._float(wanted, _MOST_BITS_BEFORE_EXACT)  # quicker than exactly
    result = decimal(expression.func(*parts), wanted) if result is None else result
    return result._to_mpmath(4 * digits) if digits else float(result) if result.is_real else complex(result)


def _polynomial(coefficients: Any, x: sympy.Symbol) -> sympy.Expr:
    return sympy.Add(*(c * x**power for power, c in enumerate(coefficients)))


class Root(Evaluated):
    """`Root(coefficients, k)` is root k, from 0, by falling real and then imaginary part. Coefficients rise."""

    def __new__(cls, coefficients: Any, place: int, evaluate: bool = True) -> Root:
        return sympy.Expr.__new__(cls, sympy.Tuple(*coefficients), sympy.Integer(place))

    def ball(self) -> Any:
        return balls.roots(tuple(self.args[0]))[self.args[1]]

    def parts(self) -> tuple[sympy.Expr, int]:
        """The polynomial and the place, for printing."""
        return _polynomial(self.args[0], self.root_variable), int(self.args[1])

    def _sympystr(self, printer: Any) -> str:
        return "Root({}, {})".format(*map(printer._print, self.parts()))

    def _latex(self, printer: Any) -> str:
        polynomial, place = self.parts()
        return rf"\operatorname{{root}}_{{{place}}}\left({printer._print(polynomial)}\right)"


class RootSum(Evaluated):
    """The sum of the residues of top(x)/(f(x) rest(x)) times a growth, over the roots of f.

    At a simple root that is top/(f' rest) times the growth. Being residues, the sum stays right where roots merge.
    """

    discrete: ClassVar[bool]
    is_real = True

    def __new__(cls, top: Any, f: Any, rest: Any, time: Any, evaluate: bool | None = None) -> sympy.Expr:
        time = sympy.sympify(time, strict=True)
        total = sympy.Expr.__new__(cls, sympy.Tuple(*top), sympy.Tuple(*f), sympy.Tuple(*rest), time)
        if evaluate is None:
            evaluate = sympy.core.parameters.global_parameters.evaluate
        if evaluate and time.is_Integer and (time >= 0 if cls.discrete else time == 0):
            lead = total.args[1][-1]  # each step multiplies the denominator by it
            if not lead.is_Integer or time * (abs(lead.p).bit_length() - 1) <= _MOST_BITS_WRITTEN_OUT:
                with suppress(LimitError):
                    return total._exactly(int(time))
        return total._at_infinity() if time.is_infinite or time is sympy.nan else total

    def _at_infinity(self) -> sympy.Expr:
        """Every eigenvalue of a generator but 0 decays. One of a transition matrix may go round the unit circle."""
        _, f, _, time = self.args
        if time is not sympy.oo or (self.discrete and f.free_symbols):
            return sympy.nan
        with balls.precision(_MOST_BITS_BEFORE_EXACT):
            return sympy.S.Zero if not self.discrete or all(abs(x) < 1 for x in balls.roots(tuple(f))) else sympy.nan

    def _eval_nseries(self, x: sympy.Symbol, n: int, logx: Any, cdir: int = 0) -> sympy.Expr:
        """Taylor's series, since the sum is analytic wherever it is finite."""
        terms, derivative = [], self
        for power in range(n):
            terms.append(derivative.subs(x, 0) * x**power / sympy.factorial(power))
            derivative = derivative.diff(x)
        if sympy.Add(*terms).has(sympy.nan, sympy.Derivative):
            raise sympy.PoleError(f"This sum over roots has no power series in {x}.")
        return sympy.Add(*terms, sympy.Order(x**n, x))

    def _companion(self) -> tuple[Field, list[Values], Values]:
        """Multiplication by x modulo f, as a matrix; and top/rest modulo f, whose last coefficient is the sum at 0."""
        top, f, rest = ([c.xreplace(_exact_floats(c)) for c in part] for part in self.args[:3])
        field = field_of([*top, *f, *rest])
        top, f, rest = ([field.element(c) for c in part] for part in (top, f, rest))
        _, state = univariate.divided(univariate.multiplied(top, univariate.inverse(univariate.trimmed(rest), f)), f)
        degree = len(f) - 1
        rows = [*({i: field.one} for i in range(1, degree)), {i: -c / f[-1] for i, c in enumerate(f[:-1]) if c}]
        return field, rows, {i: c / f[-1] for i, c in enumerate(state)}

    def _exactly(self, steps: int) -> sympy.Expr:
        if any(c.has(sympy.nan, sympy.zoo) for part in self.args[:3] for c in part):
            return sympy.nan
        try:
            field, rows, state = self._companion()
        except ZeroDivisionError:
            return sympy.nan
        (state,) = advanced([state], rows, steps, field)
        return tidy(Region(), field.expression(state.get(len(rows) - 1, field.zero)))

    def ball(self) -> Any:
        time = self.args[3]
        with suppress(Imprecise):
            terms = [weight * self._growth(root, time) for root, weight in _residues(*self.args[:3], flint.ctx.prec)]
            total: Any = sum(terms).real
            if total.is_finite() or (all(c.is_Rational for c in self.args[1]) and self._has_simple_roots()):
                return flint.acb(total)
        # Some roots coincide. The companion matrix does not mind.
        field, rows, state = self._companion()
        matrix, vector = (
            [[_in_balls(field, row.get(j)) for j in range(len(rows))] for row in m] for m in (rows, [state])
        )
        if self.discrete and not (time.is_Integer and time >= 0):
            raise Imprecise
        grown = BALLS.matrix(matrix) ** int(time) if self.discrete else balls.exponential(matrix, time)
        return flint.acb((BALLS.matrix(vector) * grown)[0, len(rows) - 1])

    def _growth(self, root: Any, time: sympy.Expr) -> Any:
        if not self.discrete:
            return (root * ball(time)).exp()
        return root ** (int(time) if time.is_Integer else ball(time))

    def decimal(self, digits: int) -> sympy.Expr:
        """With only the time left open, and simple roots: the terms written out in floats."""
        top, f, rest, time = self.args
        if not all(c.is_number for c in (*top, *f, *rest)) or not self._has_simple_roots():
            return self
        terms = []
        for place in range(len(f) - 1):
            root = Root(f, place)
            below = univariate.multiplied(univariate.derivative(f), rest)
            weight = sympy.Mul(
                _polynomial(top, root), sympy.Pow(_polynomial(below, root), -1, evaluate=False), evaluate=False
            )
            (a, b), (c, d) = (decimal(value, digits + 5).as_real_imag() for value in (root, weight))
            size, angle = (sympy.sqrt(a * a + b * b), sympy.atan2(b, a)) if self.discrete else (a, b)
            if b.is_zero:
                terms.append(decimal(c, digits) * self._rate(decimal(a, digits), time))
            elif b > 0:
                size, angle, c, d = (decimal(value, digits) for value in (size, angle, 2 * c, 2 * d))
                terms.append(self._rate(size, time) * (c * sympy.cos(angle * time) - d * sympy.sin(angle * time)))
        return sympy.Add(*terms)

    def _rate(self, root: sympy.Expr, time: sympy.Expr) -> sympy.Expr:
        return root**time if self.discrete else sympy.exp(root * time)

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        top, f, rest, time = self.args
        if self.discrete and time.has(symbol):
            return None
        total = sympy.S.Zero if self.discrete else time.diff(symbol) * self.func((0, *top), f, rest, time)
        if any(part.has(symbol) for part in (top, f, rest)):
            changes = [[c.diff(symbol) for c in part] for part in (top, f, rest)]
            region = Region().including(c for part in (top, f, rest, *changes) for c in part)
            n, g, h, dn, dg, dh = ([region.element(c) for c in part] for part in (top, f, rest, *changes))
            times, plus = univariate.multiplied, univariate.added
            parts = (
                plus(times(dn, times(g, h)), times(n, plus(times(dg, h), times(g, dh))), -1),
                times(g, g),
                times(h, h),
            )
            total += self.func(*([textbook(region, region.field.zero + c) for c in part] for part in parts), time)
        return total

    def _has_simple_roots(self) -> bool:
        return _is_squarefree(self.args[1])

    def parts(self) -> tuple[sympy.Symbol, sympy.Expr, sympy.Expr, bool]:
        """The variable, the polynomial, the summand, and whether the residue of that is still to be taken."""
        x, simple = self.root_variable, self._has_simple_roots() and not _has_factors_that_may_meet(self.args[1])
        top, f, rest = (_polynomial(part, x) for part in self.args[:3])
        weight = sympy.Mul(_factored(top), 1 / _factored(rest), 1 / _factored(f.diff(x) if simple else f))
        return x, f, weight * self._rate(x, self.args[3]), not simple

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> sympy.Expr:
        """`rewrite(sympy.RootSum)` gives SymPy's own class, for simple roots."""
        if rule is not sympy.RootSum or self.parts()[3]:
            return None
        x, f, summand, _ = self.parts()
        return sympy.RootSum(sympy.Poly(f, x), sympy.Lambda(x, summand), auto=False)

    def _sympystr(self, printer: Any) -> str:
        x, f, summand, residue = self.parts()
        return f"{'ResidueSum' if residue else 'RootSum'}({printer._print(f)}, Lambda({x}, {printer._print(summand)}))"

    def _latex(self, printer: Any) -> str:
        x, f, summand, residue = self.parts()
        variable, polynomial, term = map(printer._print, (x, f, summand))
        return rf"\sum_{{{variable}:\ {polynomial} = 0}} " + r"\operatorname{Res} " * residue + term


class PowerSum(RootSum):
    """The growth is x**time."""

    discrete = True


class ExponentialSum(RootSum):
    """The growth is exp(x*time)."""

    discrete = False


@lru_cache(maxsize=256)
def _is_squarefree(coefficients: sympy.Tuple) -> bool:
    f = _polynomial(coefficients, x := sympy.Dummy())
    region = Region().including([f])
    polynomial = region.element(f).numerator
    if region.field.is_in_symbols:
        return all(count == 1 for _, count in polynomial.factor_squarefree()[1])
    (place,) = variables(region.element(x).numerator)  # roots may coincide through a relation such as sqrt(2)**2 = 2
    return not region.is_zero(whole(polynomial.discriminant(place)))


@lru_cache(maxsize=256)
def _has_factors_that_may_meet(coefficients: sympy.Tuple) -> bool:
    """Factors with parameters share one sum only because their roots may coincide, where f' would vanish."""
    if not coefficients.free_symbols:
        return False
    f = _polynomial(coefficients, x := sympy.Dummy())
    field = field_of([f])
    (place,) = variables(field.element(x).numerator)
    return sum(place in variables(factor) for factor in irreducible_factors(field.element(f).numerator)) > 1


def _exact_floats(value: sympy.Expr) -> dict[sympy.Expr, sympy.Expr]:
    return {number: sympy.Rational(number) for number in value.atoms(sympy.Float)}


def _in_balls(field: Field, element: Element | None) -> Element:
    return BALLS.zero if element is None else BALLS.element(field.expression(element))


def _factored(polynomial: sympy.Expr) -> sympy.Expr:
    return tidy(Region(), polynomial) if len(polynomial.args) <= _MOST_TERMS_TO_FACTOR else polynomial


@lru_cache(maxsize=256)
def _residues(top: sympy.Tuple, f: sympy.Tuple, rest: sympy.Tuple, _bits: int) -> list[tuple[Any, Any]]:
    """Each root with its weight, which is not finite at a repeated one."""
    above, whole, other = (flint.acb_poly(list(map(ball, part))) for part in (top, f, rest))
    slope = whole.derivative()
    return [(root, above(root) / (slope(root) * other(root))) for root in balls.roots(tuple(f))]
