"""A parse tree to a SymPy expression. Sizes are checked before anything is computed."""

import math
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any

import sympy

from symchain import limits
from symchain.syntax.parser import NESTING, Node, kind_of
from symchain.syntax.tokens import number


class Meaningless(Exception):
    """The text follows the grammar but has no value; the argument says why."""


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """base**exponent, unless that is too large to hold."""
    if exponent.is_Integer and base.is_Symbol:
        limits.check("exponent", abs(exponent.p), "An exponent")
    elif exponent.is_Rational and base not in (0, 1, -1):
        size = abs(exponent.p) // exponent.q
        if not base.is_Rational:
            limits.check("exponent", size, "An exponent")
        bits = max((max(abs(atom.p), atom.q).bit_length() for atom in base.atoms(sympy.Rational)), default=0)
        limits.check("number_bits", bits * size, "The number of bits in a power")
        if exponent.q > 1 and (number := base.as_independent(sympy.Symbol, as_Add=False)[0]) != 1:
            # SymPy tries to factor a number under a root, and raises its primes to almost the root's index.
            index = exponent.q * math.lcm(*(part.exp.q for part in number.atoms(sympy.Pow) if part.exp.is_Rational))
            limits.check("exponent", max(bits, bits * index // 100), "The size of a root")
    elif not exponent.is_Rational:
        limits.check("exponent", _magnitude(exponent), "An exponent")
    return base**exponent


def _magnitude(value: sympy.Expr) -> float:
    """The size of a constant, which bounds a tower of them one floor at a time. It is 0 for a formula."""
    if value.is_Rational:
        return abs(value.p) // value.q
    is_plain = value.is_number and not value.has(sympy.Sum, sympy.Product, sympy.Integral)  # those may never end
    size = abs(value.evalf(3)) if is_plain else None
    return float(size) if isinstance(size, sympy.Float) else 0


def counting(function: Callable[..., sympy.Expr]) -> Callable[..., sympy.Expr]:
    """The function, for arguments that are small enough to multiply out."""

    def bounded(*arguments: sympy.Expr) -> sympy.Expr:
        surd = any(argument.is_number and not argument.is_Number for argument in arguments)  # SymPy expands in it
        for argument in arguments:
            limits.check("nesting" if surd else "exponent", _magnitude(argument), "The argument of a factorial")
        return function(*arguments)

    return bounded


def _exp(exponent: sympy.Expr) -> sympy.Expr:
    if not (exponent.is_Rational and exponent.p < 0):
        limits.check("exponent", _magnitude(exponent), "An exponent")
    for term in sympy.Add.make_args(exponent):
        coefficient, rest = term.as_coeff_Mul()
        if isinstance(rest, sympy.log):  # SymPy turns exp(c*log(x)) into x**c at once
            power(rest.args[0], coefficient)
    return sympy.exp(exponent)


RELATIONS = {"<": sympy.Lt, ">": sympy.Gt, "<=": sympy.Le, ">=": sympy.Ge, "=": sympy.Eq, "!=": sympy.Ne}
CONSTANTS = {
    "e": sympy.E,
    "pi": sympy.pi,
    **dict.fromkeys(("oo", "inf", "Inf", "infinity", "Infinity"), sympy.oo),
    **dict.fromkeys(("True", "true"), sympy.true),
}
# name: (function, fewest arguments, most arguments)
Functions = dict[str, tuple[Callable[..., Any], int, float]]
FUNCTIONS: Functions = {
    **{name: (getattr(sympy, name), 1, 1) for name in ("sin", "cos", "tan", "tanh", "erf", "floor", "ceiling")},
    "sqrt": (lambda x: power(x, sympy.S.Half), 1, 1),
    "cbrt": (lambda x: power(x, sympy.Rational(1, 3)), 1, 1),
    "sinh": (counting(sympy.sinh), 1, 1),
    "cosh": (counting(sympy.cosh), 1, 1),
    "exp": (_exp, 1, 1),
    "abs": (sympy.Abs, 1, 1),
    "ln": (sympy.log, 1, 1),
    "log": (sympy.log, 1, 2),
    "min": (sympy.Min, 2, float("inf")),
    "max": (sympy.Max, 2, float("inf")),
    "mod": (sympy.Mod, 2, 2),
    "factorial": (counting(sympy.factorial), 1, 1),
    "binomial": (counting(sympy.binomial), 2, 2),
    "eq": (lambda a, b: sympy.Eq(a, b, evaluate=False), 2, 2),
    "ne": (lambda a, b: sympy.Ne(a, b, evaluate=False), 2, 2),
    "piecewise": (sympy.Piecewise, 1, float("inf")),
}


class Builder:
    """Each method is named for the grammar rule whose children it receives."""

    functions = FUNCTIONS

    def __init__(self, lookup: Callable[[str], sympy.Basic]) -> None:
        self._lookup = lookup
        self._depth = 0

    def build(self, node: Node) -> Any:
        kind = kind_of(node)
        if kind == "NUMBER":
            return sympy.Rational(*number(node).as_integer_ratio())
        if kind == "NAME":
            return self._lookup(str(node))
        nests = kind in NESTING
        self._depth += nests
        limits.check("nesting", self._depth, "The depth of brackets and powers")
        result = getattr(self, f"_{kind}")(*node.children)
        self._depth -= nests
        if isinstance(result, sympy.Expr) and (result is sympy.zoo or result is sympy.nan):
            raise Meaningless("it divides by zero, or is undefined")
        return result

    def _value(self, node: Node) -> sympy.Expr:
        return as_value(self.build(node))

    def _items(self, *items: Node) -> list[Any]:
        built = [(self.build(item), kind_of(item)) for item in items]
        return [part for item, kind in built for part in (item if kind == "both" and type(item) is list else [item])]

    def _group(self, _open: Node, items: Node, _close: Node) -> Any:
        built = self.build(items)
        return built[0] if len(built) == 1 else built

    def _either(self, *parts: Node) -> Any:
        built = [self.build(part) for part in parts]
        if all(isinstance(part, sympy.Expr) for part in built):
            raise Meaningless("it offers several values. Give one")
        return sympy.Or(*map(as_condition, built))

    def _both(self, *parts: Node) -> Any:
        """ "And" joins conditions, but only separates values, as between two cases."""
        built = self._items(*parts)
        return sympy.And(*built) if all(map(_is_condition, built)) else built

    def _relation(self, *parts: Node) -> Any:
        sides = [self._value(part) for part in parts[::2]]
        links = [RELATIONS[sign](a, b, evaluate=False) for sign, a, b in zip(parts[1::2], sides, sides[1:])]
        return links[0] if len(links) == 1 else sympy.And(*links)

    def _sum(self, *parts: Node) -> sympy.Expr:
        terms, negative = [], False
        for part in parts:
            if kind_of(part) == "SIGN":
                negative ^= part == "-"
            else:
                terms.append(-self._value(part) if negative else self._value(part))
                negative = False
        return sympy.Add(*terms)

    def _term(self, *parts: Node) -> sympy.Expr:
        factors, dividing = [], False
        for part in parts:
            kind = kind_of(part)
            if kind in ("TIMES", "OVER"):
                dividing = kind == "OVER"
            elif kind == "SIGN":
                factors.append(-1 if part == "-" else 1)
            else:
                factors.append(_reciprocal(self._value(part)) if dividing else self._value(part))
        return sympy.Mul(*factors)

    def _product(self, *factors: Node) -> sympy.Expr:
        return sympy.Mul(*map(self._value, factors))

    def _power(self, base: Node, _caret: Node, *signed: Node) -> sympy.Expr:
        value, exponent = self._value(base), self._sum(*signed)
        return _exp(exponent) if value is sympy.E else power(value, exponent)

    def _suffixed(self, atom: Node, *suffixes: Node) -> sympy.Expr:
        if len(suffixes) > 1:
            raise Meaningless(f"{''.join(suffixes)!r} has no meaning here")
        return self._value(atom) / 100 if suffixes[0] == "%" else FUNCTIONS["factorial"][0](self._value(atom))

    def _paired(self, name: Node, upper: Node, lower: Node) -> sympy.Expr:
        a, b = self._value(upper), self._value(lower)
        return a * _reciprocal(b) if name == "frac" else FUNCTIONS["binomial"][0](a, b)

    def _infix(self, _open: Node, upper: Node, sign: Node, lower: Node, _close: Node) -> sympy.Expr:
        return self._paired("frac" if sign == r"\over" else "binom", upper, lower)

    def _ranging(self, *_: Node) -> sympy.Expr:
        raise Meaningless("a sum or product over a range cannot stand here. Write it out")

    def _root(self, _sign: Node, *parts: Node) -> sympy.Expr:
        index = self._value(parts[0]) if len(parts) == 2 else sympy.Integer(2)
        return power(self._value(parts[-1]), _reciprocal(index))

    def _call(self, name: Node, *parts: Node) -> Any:
        function, fewest, most = self.functions[name.lower()]
        built = self.build(parts[-1])
        arguments = built if isinstance(built, list) else [built]
        if not fewest <= len(arguments) <= most:
            raise Meaningless(f"{name} does not take {len(arguments)} argument{'s' * (len(arguments) > 1)}")
        if function is sympy.Piecewise:
            if len(arguments) == 2 and isinstance(arguments[0], sympy.Expr) and _is_condition(arguments[1]):
                arguments = [arguments]  # the brackets of a lone pair are those of the call
            if isinstance(arguments[-1], sympy.Expr):
                arguments = [*arguments[:-1], [arguments[-1], sympy.true]]
            if not all(isinstance(case, list) and len(case) == 2 for case in arguments):
                raise Meaningless("Piecewise takes (value, condition) pairs")
            return _piecewise((as_value(value), as_condition(condition)) for value, condition in arguments)
        try:
            result = self._applied(function, arguments)
        except (ValueError, TypeError, ZeroDivisionError):
            raise Meaningless(f"{name} is not defined there") from None
        if len(parts) == 1:
            return result
        exponent = self._value(parts[1])
        if not (exponent.is_Integer and exponent > 0):
            raise Meaningless(f"a power written on {name} itself must be a positive whole number")
        return power(as_value(result), exponent)

    def _applied(self, function: Callable[..., Any], arguments: list[Any]) -> Any:
        return function(*map(as_value, arguments))


def _reciprocal(value: sympy.Expr) -> sympy.Expr:
    if value == 0:
        raise Meaningless("it divides by zero")
    return sympy.Pow(value, -1)


def _is_condition(built: Any) -> bool:
    return not isinstance(built, list | sympy.Expr)


def _piecewise(cases: Iterable[tuple[sympy.Expr, Any]]) -> sympy.Expr:
    try:
        return sympy.Piecewise(*cases)
    except (TypeError, ValueError):
        raise Meaningless("its conditions compare what is not a real number") from None


def _cases(items: list[Any]) -> sympy.Expr:
    """Values that are each followed, or each preceded, by their conditions. A last one without any is "otherwise"."""
    runs = [list(run) for _, run in groupby(items, _is_condition)]
    leading = _is_condition(items[0])
    values, conditions = [value for run in runs[leading::2] for value in run], runs[not leading :: 2]
    if not 0 <= len(values) - len(conditions) <= 1 or any(len(run) > 1 for run in runs[leading:-1:2]):
        raise Meaningless("each case needs one value and its condition, as in 1 if p < 1/2; 0 otherwise")
    return _piecewise(zip(map(as_value, values), [*(sympy.And(*run) for run in conditions), sympy.true]))


def as_value(built: Any) -> sympy.Expr:
    if isinstance(built, list):
        if any(map(_is_condition, built)):
            return _cases(built)
        raise Meaningless("a comma stands inside a value. A decimal takes a point, and a range is 0 < a < 1")
    if not isinstance(built, sympy.Expr):
        raise Meaningless("a condition stands where a value is needed")
    return built


def as_condition(built: Any) -> Any:
    if isinstance(built, list) and all(map(_is_condition, built)):
        return sympy.And(*built)
    if not _is_condition(built):
        raise Meaningless("a value stands where a condition, such as p < 1/2, is needed")
    return built
