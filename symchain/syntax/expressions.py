"""A parse tree to a SymPy expression. Sizes are checked before anything is computed."""

from collections.abc import Callable
from typing import Any

import sympy

from symchain import limits
from symchain.syntax.parser import Node, kind_of
from symchain.syntax.tokens import number


class Meaningless(Exception):
    """The text follows the grammar but has no value; the argument says why."""


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """base**exponent, unless that is too large to hold."""
    if exponent.is_Rational and base not in (0, 1, -1):
        size = abs(exponent.p) // exponent.q
        if not base.is_Rational:
            limits.check("exponent", size, "An exponent")
        bits = max((max(abs(atom.p), atom.q).bit_length() for atom in base.atoms(sympy.Rational)), default=0)
        limits.check("number_bits", bits * size, "The number of bits in a power")
    return base**exponent


def _counting(function: Callable[..., sympy.Expr]) -> Callable[..., sympy.Expr]:
    def bounded(*arguments: sympy.Expr) -> sympy.Expr:
        for argument in arguments:
            if argument.is_Rational:
                limits.check("exponent", abs(argument.p) // argument.q, "The argument of a factorial")
        return function(*arguments)

    return bounded


def _exp(exponent: sympy.Expr) -> sympy.Expr:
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
    **dict.fromkeys(("True", "true", "otherwise"), sympy.true),
}
# name: (function, fewest arguments, most arguments)
FUNCTIONS: dict[str, tuple[Callable[..., Any], int, float]] = {
    **{
        name: (getattr(sympy, name), 1, 1)
        for name in ("sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "floor", "ceiling")
    },
    "exp": (_exp, 1, 1),
    "abs": (sympy.Abs, 1, 1),
    "ln": (sympy.log, 1, 1),
    "log": (sympy.log, 1, 2),
    "min": (sympy.Min, 2, float("inf")),
    "max": (sympy.Max, 2, float("inf")),
    "factorial": (_counting(sympy.factorial), 1, 1),
    "binomial": (_counting(sympy.binomial), 2, 2),
    "eq": (lambda a, b: sympy.Eq(a, b, evaluate=False), 2, 2),
    "ne": (lambda a, b: sympy.Ne(a, b, evaluate=False), 2, 2),
    "piecewise": (sympy.Piecewise, 1, float("inf")),
}


class Builder:
    """Each method is named for the grammar rule whose children it receives."""

    def __init__(self, lookup: Callable[[str], sympy.Basic]) -> None:
        self._lookup = lookup
        self._depth = 0

    def build(self, node: Node) -> Any:
        kind = kind_of(node)
        if kind == "NUMBER":
            return sympy.Rational(*number(node).as_integer_ratio())
        if kind == "NAME":
            return self._lookup(str(node))
        nests = kind in ("group", "power", "call", "root", "paired")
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
        return [self.build(item) for item in items]

    def _group(self, _open: Node, items: Node, _close: Node) -> Any:
        built = self.build(items)
        return built[0] if len(built) == 1 else built

    def _either(self, *parts: Node) -> Any:
        return sympy.Or(*(as_condition(self.build(part)) for part in parts))

    def _both(self, *parts: Node) -> Any:
        return sympy.And(*(as_condition(self.build(part)) for part in parts))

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

    def _root(self, _sign: Node, *parts: Node) -> sympy.Expr:
        index = self._value(parts[0]) if len(parts) == 2 else sympy.Integer(2)
        return power(self._value(parts[-1]), _reciprocal(index))

    def _call(self, name: Node, *parts: Node) -> Any:
        function, fewest, most = FUNCTIONS[name.lower()]
        built = self.build(parts[-1])
        arguments = built if isinstance(built, list) else [built]
        if not fewest <= len(arguments) <= most:
            raise Meaningless(f"{name} does not take {len(arguments)} argument{'s' * (len(arguments) > 1)}")
        if function is sympy.Piecewise:
            if not all(isinstance(case, list) and len(case) == 2 for case in arguments):
                raise Meaningless("Piecewise takes (value, condition) pairs")
            return function(*((as_value(value), as_condition(condition)) for value, condition in arguments))
        try:
            result = function(*map(as_value, arguments))
        except (ValueError, TypeError):
            raise Meaningless(f"{name} is not defined there") from None
        if len(parts) == 1:
            return result
        exponent = self._value(parts[1])
        if not (exponent.is_Integer and exponent > 0):
            raise Meaningless(f"a power written on {name} itself must be a positive whole number")
        return power(as_value(result), exponent)


def _reciprocal(value: sympy.Expr) -> sympy.Expr:
    if value == 0:
        raise Meaningless("it divides by zero")
    return sympy.Pow(value, -1)


def as_value(built: Any) -> sympy.Expr:
    if isinstance(built, list):
        raise Meaningless("a comma stands inside a value. A decimal takes a point, and a range is 0 < a < 1")
    if not isinstance(built, sympy.Expr):
        raise Meaningless("a condition stands where a value is needed")
    return built


def as_condition(built: Any) -> Any:
    if isinstance(built, list | sympy.Expr):
        raise Meaningless("a value stands where a condition, such as p < 1/2, is needed")
    return built
