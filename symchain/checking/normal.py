"""One spelling for powers, roots, logarithms, factorials and sums, so that the field sees what cancels."""

from typing import Any

import sympy

from symchain import limits
from symchain.algebra.fields import RationalFunctions, field_of
from symchain.algebra.functions import factored
from symchain.algebra.numbers import to_sympy
from symchain.algebra.signs import Sign
from symchain.checking.parts import Part
from symchain.checking.points import at
from symchain.syntax.expressions import power

_INDEX = sympy.Dummy("j")
_VARIABLE = sympy.Dummy("u")
_HALF = sympy.S.Half
_INVERSES = (sympy.acos, sympy.asin, sympy.atan, sympy.atan2)
_REWRITTEN: dict[Any, Any] = {
    sympy.erfc: lambda x: 1 - sympy.erf(x),
    sympy.sinh: lambda x: (sympy.exp(x) - sympy.exp(-x)) / 2,
    sympy.cosh: lambda x: (sympy.exp(x) + sympy.exp(-x)) / 2,
    sympy.tanh: lambda x: (sympy.exp(2 * x) - 1) / (sympy.exp(2 * x) + 1),
    sympy.coth: lambda x: (sympy.exp(2 * x) + 1) / (sympy.exp(2 * x) - 1),
    sympy.tan: lambda x: sympy.sin(x) / sympy.cos(x),
    sympy.factorial: lambda x: _gamma(x + 1),
    sympy.gamma: lambda x: _gamma(x),
    sympy.binomial: lambda n, k: _binomial(n, k),
    sympy.RisingFactorial: lambda x, k: _gamma(x + k) / _gamma(x),
    sympy.uppergamma: lambda a, x: _upper_gamma(a, x),
    sympy.lowergamma: lambda a, x: _gamma(a) - _upper_gamma(a, x),
    sympy.harmonic: lambda n, *order: _from_zero(1 / (_INDEX + 1) ** (order or [1])[0], n - 1),
}


def normal(value: Any, part: Part) -> Any:
    if isinstance(value, sympy.Sum):
        return _sum(value, part)
    if isinstance(value, sympy.Product | sympy.Integral):  # with one name for the variable
        kind = sympy.Product if isinstance(value, sympy.Product) else sympy.Integral
        return kind(*value.args).xreplace({value.variables[0]: _VARIABLE}) if _is_simple(value) else value
    if (
        not value.args
        or not isinstance(value, sympy.Expr)
        or hasattr(value, "ball")
        or isinstance(value, sympy.CRootOf)
    ):
        return value
    parts = [normal(argument, part) for argument in value.args]
    if value.is_Pow and not parts[1].is_Integer:
        return _power(parts[0], _spread(parts[1]), part)
    if value.func in _REWRITTEN:
        return _REWRITTEN[value.func](*map(_spread, parts))
    if isinstance(value, sympy.log):
        positive, rest = _positive_factors(parts[0], part)
        return sympy.log(rest) + sympy.Add(*(times * sympy.log(factor) for factor, times in positive))
    if isinstance(value, sympy.exp | sympy.cos | sympy.sin):
        return _wave(value.func(_spread(parts[0])))
    return value.func(*parts)


def _is_simple(total: sympy.Expr) -> bool:
    """Whether it has one variable, which is not also in its ends."""
    (variable, *ends), *others = total.limits
    return len(ends) == 2 and not others and not sympy.Tuple(*ends).has(variable) and not total.has(_VARIABLE)


def with_exponentials(value: sympy.Expr) -> sympy.Expr:
    """Cosines and sines in complex form."""
    return value.replace(
        lambda node: isinstance(node, sympy.cos | sympy.sin),
        lambda node: node.func(_INDEX).rewrite(sympy.exp).xreplace({_INDEX: node.args[0]}),
    )


def _wave(value: sympy.Expr) -> sympy.Expr:
    """A whole multiple of an angle such as acos(1/3) has an algebraic cosine."""
    if not value.has(*_INVERSES) or any(not term.as_coeff_Mul()[0].is_Integer for term in _angles(value)):
        return value
    if isinstance(value, sympy.exp):
        angle = sympy.Add(*_angles(value))
        value = sympy.exp(value.exp - angle) * (sympy.cos(angle / sympy.I) + sympy.I * sympy.sin(angle / sympy.I))
    return sympy.expand_trig(value)


def _angles(value: sympy.Expr) -> list[sympy.Expr]:
    terms = sympy.Add.make_args(value.args[0]) if isinstance(value, sympy.exp | sympy.cos | sympy.sin) else ()
    return [term for term in terms if any(isinstance(f, _INVERSES) for f in sympy.Mul.make_args(term))]


def _spread(value: sympy.Expr) -> sympy.Expr:
    """In lowest terms, with each term of the numerator over the denominator."""
    field = field_of([value])
    if not isinstance(field, RationalFunctions):
        return value
    element = field.reduced(field.element(value))
    scale, below = field.polynomial(element.denominator).as_content_primitive()
    return sympy.Add(*(term / scale / below for term in sympy.Add.make_args(field.polynomial(element.numerator))))


def _factors(value: sympy.Expr) -> tuple[sympy.Expr, list[tuple[sympy.Expr, int]]]:
    field = field_of([value])
    if not isinstance(field, RationalFunctions):
        return value, []
    element = field.reduced(field.element(value))
    (above, top), (below, bottom) = factored(element.numerator), factored(element.denominator)
    factors = [*top, *((factor, -times) for factor, times in bottom)]
    return to_sympy(above) / to_sympy(below), [(field.polynomial(factor), int(times)) for factor, times in factors]


def _positive_factors(value: sympy.Expr, part: Part) -> tuple[list[tuple[sympy.Expr, int]], sympy.Expr]:
    """Factors that are not negative on the part, with their multiplicities; and the product of the others."""
    number, factors = _factors(value)
    positive, rest = [(abs(number), 1)], sympy.sign(number)
    for factor, times in factors:
        is_real = not factor.has(sympy.I, _INDEX) and not any(
            hasattr(atom, "ball") for atom in factor.atoms(sympy.Expr)
        )
        if direction := (part.region.sign_of(factor) if is_real else Sign.ANY).direction:
            positive.append((direction * factor, times))
            rest *= direction ** abs(times)
        elif is_real and times % 2 == 0 and factor.is_polynomial():
            positive.append((sympy.Abs(factor), times))
        else:
            rest *= factor**times
    return positive, rest


def _power(base: sympy.Expr, exponent: sympy.Expr, part: Part) -> sympy.Expr:
    whole = {symbol: sympy.Dummy(integer=True) for symbol in (*part.counts, _INDEX)}
    if exponent.xreplace(whole).is_integer:
        number, factors = _factors(base)
        factors += [(abs(number), 1), (sympy.sign(number), 1)]
    else:
        factors, rest = _positive_factors(base, part)
        factors.append((rest, 1))
    return sympy.Mul(*(_raised(factor, sympy.expand_mul(times * exponent), whole) for factor, times in factors))


def _raised(base: sympy.Expr, exponent: sympy.Expr, whole: dict[sympy.Symbol, sympy.Dummy]) -> sympy.Expr:
    if base == -1:  # SymPy drops the even part of an exponent that it knows to be whole
        return (base ** exponent.xreplace(whole)).xreplace({dummy: symbol for symbol, dummy in whole.items()})
    inner, outer = base.as_base_exp()
    return (
        power(inner, sympy.expand_mul(outer * exponent))
        if inner.is_positive and not base.has(sympy.I)
        else power(base, exponent)
    )


def _shifted(value: sympy.Expr) -> tuple[sympy.Expr, int]:
    """The value as a part whose constant lies in (0, 1], and a whole number."""
    shift = int(sympy.ceiling(value.as_coeff_Add()[0])) - 1
    limits.check("nesting", abs(shift), "The number that is added inside a factorial")
    return value - shift, shift


def _gamma(value: sympy.Expr) -> sympy.Expr:
    if value.is_number:
        return sympy.gamma(value)
    if all(term.as_coeff_Mul()[0].is_even for term in sympy.Add.make_args(value.as_coeff_Add()[1])):
        halves = _gamma(value / 2) * _gamma(value / 2 + _HALF)  # Legendre's duplication formula
        return 2 ** (value - 1) * halves / sympy.sqrt(sympy.pi)
    base, shift = _shifted(value)
    return sympy.gamma(base) * sympy.rf(base, shift)


def _binomial(n: sympy.Expr, k: sympy.Expr) -> sympy.Expr:
    if n.is_negative:
        return (-1) ** k * _gamma(k - n) / (_gamma(k + 1) * _gamma(-n))
    return _gamma(n + 1) / (_gamma(k + 1) * _gamma(n - k + 1))


def _upper_gamma(order: sympy.Expr, x: sympy.Expr) -> sympy.Expr:
    shift = _shifted(order)[1]
    if order.is_number or not shift:
        return sympy.uppergamma(order, x)
    if shift > 0:
        return (order - 1) * _upper_gamma(order - 1, x) + x ** (order - 1) * sympy.exp(-x)
    return (_upper_gamma(order + 1, x) - x**order * sympy.exp(-x)) / order


def _sum(total: sympy.Sum, part: Part) -> sympy.Expr:
    if len(total.limits) > 1 or total.function.has(sympy.Sum) or not total.limits[0][1].is_Integer:
        return total
    index, low, high = total.limits[0]
    term = sympy.factor_terms(_spread(normal(at(total.function, {index: _INDEX + low}), part)))
    term = sympy.expand_power_exp(term)
    return sympy.Add(
        *(normal(x, part) if not x.has(sympy.Sum) else x for x in sympy.Add.make_args(_from_zero(term, high - low)))
    )


def _from_zero(term: sympy.Expr, last: sympy.Expr) -> sympy.Expr:
    """The sum up to an end without a constant, with the terms that this adds or drops and its own factor outside."""
    end, shift = (last, -1) if last is sympy.oo else _shifted(last)
    end, shift = end - 1, shift + 1
    outside, inside = term.as_independent(_INDEX, as_Add=False)
    extra = (at(term, {_INDEX: end + k}) for k in (range(1, shift + 1) if shift > 0 else range(shift + 1, 1)))
    return outside * sympy.Sum(inside, (_INDEX, 0, end)) + sympy.Add(*extra) * (1 if shift > 0 else -1)
