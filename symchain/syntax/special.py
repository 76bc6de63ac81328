"""What an answer may hold and a model may not: special functions, sums over a range, and roots of polynomials."""

from collections.abc import Callable
from typing import Any

import sympy

from symchain import limits
from symchain.errors import LimitError
from symchain.syntax.expressions import (
    FUNCTIONS,
    Builder,
    Functions,
    Meaningless,
    as_condition,
    as_value,
    counting,
    power,
)
from symchain.syntax.parser import Node, kind_of

# Roots belong to the algebra, which comes later. These stand for them, with the polynomial first.
ROOT, REAL_ROOT = sympy.Function("Root"), sympy.Function("CRootOf")
ROOT_SUM, RESIDUE_SUM = sympy.Function("RootSum"), sympy.Function("ResidueSum")
RESIDUE = sympy.Symbol("Res")
_HIGHEST_INNER_DEGREE, _MOST_INNER_BITS = 400, 300
_WAVES, _STEEP = (sympy.sin, sympy.cos, sympy.tan), (sympy.erfi, sympy.Ei, sympy.hyper)


class _Unsummed:
    """SymPy would add up a divergent series for ever, even to learn its sign as it builds a formula round it."""

    def _eval_evalf(self, _bits: int) -> None:
        return None


class TypedSum(_Unsummed, sympy.Sum):
    pass


class TypedProduct(_Unsummed, sympy.Product):
    pass


_RANGED = {"Sum": TypedSum, "Product": TypedProduct, "Integral": sympy.Integral}


def normal_cdf(x: sympy.Expr) -> sympy.Expr:
    return (1 + sympy.erf(x / sympy.sqrt(2))) / 2


def _ranged(kind: Any) -> Callable[..., sympy.Expr]:
    def ranged(term: Any, *bounds: Any) -> sympy.Expr:
        ranges = [list(bounds)] if isinstance(bounds[0], sympy.Expr) else list(bounds)
        if not all(isinstance(part, list) and len(part) == 3 and as_value(part[0]).is_Symbol for part in ranges):
            raise Meaningless("a range needs its variable and two ends, as in Sum(p^k, (k, 0, n))")
        return kind(as_value(term), *(tuple(map(as_value, part)) for part in ranges))

    return ranged


def _bound(*parts: Any) -> list[Any]:
    return list(parts)


def _over_roots(kind: Any) -> Callable[..., sympy.Expr]:
    return lambda polynomial, function: kind(*map(as_value, (polynomial, *function)))


def _hypergeometric(above: Any, below: Any, z: Any) -> sympy.Expr:
    return sympy.hyper(*(list(map(as_value, x if isinstance(x, list) else [x])) for x in (above, below)), as_value(z))


_TAKE_LISTS: Functions = {
    **{name.lower(): (_ranged(kind), 2, 5) for name, kind in _RANGED.items()},
    "lambda": (_bound, 2, 2),
    "rootsum": (_over_roots(ROOT_SUM), 2, 2),
    "residuesum": (_over_roots(RESIDUE_SUM), 2, 2),
    "and": (lambda *parts: sympy.And(*map(as_condition, parts)), 1, 99),
    "or": (lambda *parts: sympy.Or(*map(as_condition, parts)), 1, 99),
    "not": (lambda part: sympy.Not(as_condition(part)), 1, 1),
    "hyper": (_hypergeometric, 3, 3),
}
_SAME = "erfc erfinv erfcinv asin acos atan cot coth sign re im".split()  # noqa: SIM905
_COUNTING = dict.fromkeys(("gamma", "harmonic", "erfi", "Ei"), 1)
_COUNTING |= dict.fromkeys(("lowergamma", "uppergamma", "besseli", "RisingFactorial"), 2)
SPECIAL: Functions = {
    **_TAKE_LISTS,
    **{name.lower(): (getattr(sympy, name), 1, 1) for name in _SAME},
    **{name.lower(): (counting(getattr(sympy, name)), count, count) for name, count in _COUNTING.items()},
    **{f"arc{name}": (getattr(sympy, f"a{name}"), 1, 1) for name in ("sin", "cos", "tan")},
    **dict.fromkeys(("c", "choose", "comb", "combin", "binom", "ncr"), FUNCTIONS["binomial"]),
    **dict.fromkeys(("w", "w0", "w_0", "lambertw"), (sympy.LambertW, 1, 2)),
    **dict.fromkeys(("phi", "pnorm", "normcdf"), (normal_cdf, 1, 1)),
    **dict.fromkeys(("delta", "kroneckerdelta"), (sympy.KroneckerDelta, 2, 2)),
    **{f"log{gap}{base}": (lambda x, b=base: sympy.log(x, b), 1, 1) for base in (2, 10) for gap in ("", "_")},
    "log_e": FUNCTIONS["ln"],
    "ceil": FUNCTIONS["ceiling"],
    **dict.fromkeys(("qnorm", "norminv"), (lambda p: sympy.sqrt(2) * sympy.erfinv(2 * p - 1), 1, 1)),
    "rational": (lambda a, b: a / b, 2, 2),
    "pow": (power, 2, 2),
    "atan2": (sympy.atan2, 2, 2),
    "zeta": (counting(sympy.zeta), 1, 2),
    "root": (ROOT, 2, 2),
    "crootof": (REAL_ROOT, 2, 2),
}
ONLY_AS_SPELT = {"c": "C", "w": "W", "phi": "Phi", "lambda": "Lambda", "gamma": ("gamma", "Gamma"), "delta": "delta"}


def _of_low_degree(value: Any) -> Any:
    """An argument or a condition may be multiplied out and factored, which nothing could interrupt."""
    degrees = (abs(x.exp) for x in value.atoms(sympy.Pow) if x.exp.is_Rational and x.base.free_symbols)
    if max(degrees, default=0) > _HIGHEST_INNER_DEGREE:
        raise LimitError(f"A power inside a function or a condition is over {_HIGHEST_INNER_DEGREE}. Simplify it.")
    return value


class AnswerBuilder(Builder):
    """`numerals` gives a stand-in for the number at each of some positions in the text."""

    functions = FUNCTIONS | SPECIAL

    def __init__(self, lookup: Callable[[str], sympy.Basic], numerals: dict[int, sympy.Expr]) -> None:
        super().__init__(lookup)
        self._numerals = numerals
        self._bits = 0

    def build(self, node: Node) -> Any:
        kind = kind_of(node)
        if kind == "NUMBER" and node.start_pos in self._numerals:
            return self._numerals[node.start_pos]
        built = super().build(node)
        if kind in ("NUMBER", "power", "call", "suffixed", "paired") and isinstance(built, sympy.Expr):
            if (number := built.as_coeff_Mul()[0]).is_Rational:
                self._bits += number.p.bit_length() + number.q.bit_length()
                limits.check("answer_length", self._bits // 10, "The number of digits in the answer")
        return built

    def _relation(self, *parts: Node) -> Any:
        """SymPy's Piecewise fails on a relation between numbers that is not worked out."""
        relation = _of_low_degree(super()._relation(*parts))
        return relation if relation.free_symbols else relation.doit()

    def _call(self, name: Node, *parts: Node) -> Any:
        if name.startswith("root") and name[4:].isdigit():  # the place is a subscript
            root = ROOT(self._value(parts[-1]), int(name[4:]))
            return power(root, self._value(parts[1])) if len(parts) > 1 else root
        return super()._call(name, *parts)

    def _applied(self, function: Callable[..., Any], arguments: list[Any]) -> Any:
        takes_lists = any(function is entry[0] for entry in _TAKE_LISTS.values())
        if takes_lists:
            return function(*arguments)
        values = sympy.Tuple(*map(as_value, arguments))
        if any(function is entry[0] for entry in SPECIAL.values()) or function in _WAVES:
            bits = max((max(abs(x.p), x.q).bit_length() for x in values.atoms(sympy.Rational)), default=0)
            if bits > _MOST_INNER_BITS or values.has(*_STEEP):
                raise LimitError("A special function has too large a number inside it. Simplify that.")
        return super()._applied(function, list(_of_low_degree(values)))

    def _ranging(self, *parts: Node) -> sympy.Expr:
        """Σ[k = 0..n], the same with the upper end raised, or Σ[x: f = 0] over the roots of f."""
        raised = parts[2] == "^"
        bounds = [*self.build(parts[1].children[1]), *([self.build(parts[3])] if raised else [])]
        term = self._sum(*parts[4 if raised else 2 :])
        match bounds:
            case [sympy.Eq(lhs=sympy.Symbol() as index, rhs=low), high]:
                return _RANGED[parts[0]](term, (index, low, as_value(high)))
            case [sympy.Symbol() as root, sympy.Eq(lhs=left, rhs=right)] if parts[0] == "Sum":
                return (RESIDUE_SUM if term.has(RESIDUE) else ROOT_SUM)(left - right, root, term.subs(RESIDUE, 1))
        raise Meaningless(r"a sum needs its variable and two ends, as in \sum_{k=0}^{n}")
