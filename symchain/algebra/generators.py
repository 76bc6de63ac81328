"""The generators of the smallest field that holds some expressions.

Whatever is not a rational function of the parameters becomes a variable of its own. Powers of one thing share a
generator, so that exp(-2*beta) is the square of exp(-beta), and sqrt(6) is sqrt(2) times sqrt(3).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import sympy
from flint import fmpz

from symchain.caching import cached_property

Power = tuple[sympy.Expr, sympy.Expr, sympy.Rational]  # (base, unit, multiple) is base**(multiple * unit)
PIECEWISE = (sympy.Min, sympy.Max, sympy.Abs, sympy.Piecewise, sympy.sign)
_SMALL_PRIME_BITS = 24


@dataclass(frozen=True)
class Generator:
    """base**(step * unit); every power of `base` in multiples of `unit` is a whole power of this."""

    base: sympy.Expr
    unit: sympy.Expr
    step: sympy.Rational

    @cached_property
    def expression(self) -> sympy.Expr:
        return self.base ** (self.step * self.unit)

    @cached_property
    def is_constant(self) -> bool:
        return not self.expression.free_symbols

    @property
    def is_root(self) -> bool:
        return self.unit == 1 and self.step.q > 1

    @cached_property
    def relation(self) -> tuple[int, sympy.Expr] | None:
        """(k, value): the k-th power of the generator is this value, in which its own degree is lower."""
        if self.is_root and is_arithmetic(self.base):
            return self.step.q, self.base
        if isinstance(self.expression, sympy.CRootOf):
            monic = self.expression.poly.monic()
            return monic.degree(), self.expression ** monic.degree() - monic.as_expr(self.expression)
        return None

    @cached_property
    def is_independent(self) -> bool:
        """Whether no relation but the stated one can tie it to other generators of which this holds."""
        if isinstance(self.base, sympy.log):
            return self.unit == 1 and bool(self.base.args[0].is_prime)
        is_monomial = all(factor.as_base_exp()[0].is_Symbol for factor in sympy.Mul.make_args(self.unit))
        plain_base = (
            self.base.is_Symbol or self.base in (sympy.E, sympy.pi) or (self.base.is_Integer and self.base.is_prime)
        )
        return bool(plain_base and (self.unit == 1 or is_monomial))


def is_arithmetic(expression: sympy.Expr) -> bool:
    return (
        expression.is_Rational
        or expression.is_Add
        or expression.is_Mul
        or (expression.is_Pow and expression.exp.is_Integer)
    )


def prime_powers(number: sympy.Rational) -> list[tuple[sympy.Integer, int]]:
    """A positive fraction as powers of primes; a large cofactor stays whole."""
    return [
        (sympy.Integer(int(prime)), sign * count)
        for part, sign in ((number.p, 1), (number.q, -1))
        for prime, count in (fmpz(part).factor_smooth(_SMALL_PRIME_BITS) if part.bit_length() < 2000 else [(part, 1)])
    ]


def expanded_logarithm(expression: sympy.Expr) -> sympy.Expr:
    """The logarithm of a fraction through those of primes; anything else unchanged."""
    if isinstance(expression, sympy.log) and expression.args[0].is_Rational:
        return sympy.Add(*(count * sympy.log(prime) for prime, count in prime_powers(expression.args[0])))
    return expression


@lru_cache(maxsize=4096)
def powers(leaf: sympy.Expr) -> tuple[Power, ...]:
    """The factors of something that is not a sum, a product or a whole power."""
    if leaf is not sympy.E and not isinstance(leaf, sympy.Pow | sympy.exp):
        return ((leaf, sympy.S.One, sympy.S.One),)
    base, exponent = leaf.as_base_exp()
    bases = prime_powers(base) if base.is_Rational and base > 0 else [(base, 1)]
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(sympy.expand_mul(exponent))]
    return tuple((part, unit, count * multiple) for part, count in bases for multiple, unit in terms)


def find_generators(expressions: Iterable[sympy.Expr]) -> tuple[Generator, ...]:
    multiples: dict[tuple[sympy.Expr, sympy.Expr], list[sympy.Rational]] = {}
    pending, seen = list(expressions), set()
    while pending:
        node = expanded_logarithm(pending.pop())
        if node in seen:
            continue
        seen.add(node)
        if is_arithmetic(node):
            pending += node.args
            continue
        for base, unit, multiple in powers(node):
            if unit == 1 and is_arithmetic(base):
                pending.append(base)
                if multiple.is_Integer:
                    continue
            multiples.setdefault((base, unit), []).append(multiple)
    generators = (Generator(base, unit, _step(base, unit, found)) for (base, unit), found in multiples.items())
    return tuple(
        sorted(generators, key=lambda g: (0, g.base.name) if g.expression.is_Symbol else (1, str(g.expression)))
    )


def _step(base: sympy.Expr, unit: sympy.Expr, multiples: list[sympy.Rational]) -> sympy.Rational:
    denominator = math.lcm(*(multiple.q for multiple in multiples))
    if unit == 1 and base is not sympy.E:
        return sympy.Rational(1, denominator)
    step = sympy.Rational(math.gcd(*(multiple.p for multiple in multiples)), denominator)
    return -step if max(multiples) < 0 else step  # answers then show exp(-beta), as it was typed
