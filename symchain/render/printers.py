"""An expression in textbook form: as Unicode text, as ASCII that reads back, or as LaTeX."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise
from typing import Any, ClassVar

import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from symchain.algebra.numbers import digits
from symchain.render import layout
from symchain.render.labels import words_latex
from symchain.render.names import filled
from symchain.render.normal import in_phi
from symchain.syntax.names import GREEK, SUBSCRIPTS, spelling

_LOWERED = str.maketrans("0123456789", SUBSCRIPTS)
_RAISED = str.maketrans("0123456789n", "⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ")
_NAME = re.compile(r"([A-Za-z]+)(?:_?([0-9]+)|_([A-Za-z0-9_]+))?")


class _Textbook:
    """What the notations share. It comes before a SymPy printer, which handles everything else."""

    relations: ClassVar[dict[str, str]]
    settings: ClassVar[dict[str, Any]] = {}
    conjunction: str
    disjunction: str
    times: str
    ratio: str

    def __init__(self, variable: sympy.Symbol = None) -> None:
        """`variable` is that of the polynomial whose roots are meant, within a root or a sum over roots."""
        super().__init__({"full_prec": True} | self.settings)  # type: ignore[call-arg]
        self.variable = variable

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def side(self, factors: list[sympy.Expr], texts: list[str]) -> str:
        raise NotImplementedError

    def fraction(self, parts: layout.Product) -> str:
        raise NotImplementedError

    def raised(self, base: sympy.Expr, exponent: sympy.Expr) -> str:
        raise NotImplementedError

    def factors(self, factors: list[sympy.Expr], bare: bool = False) -> str:
        """One side of a fraction; `bare` leaves the brackets off a lone sum."""
        texts = [self.terms(factor) if factor.is_Add else self._print(factor) for factor in factors]
        if bare and len(factors) == 1:
            return texts[0]
        # What follows a sum or an integral must not seem to be inside it.
        loose = [layout.is_compound(f) or (isinstance(f, layout.RANGING) and f is not factors[-1]) for f in factors]
        return self.side(factors, [self.bracketed(text) if wrap else text for wrap, text in zip(loose, texts)])

    def terms(self, total: sympy.Expr) -> str:
        first, *rest = map(self._print, layout.ordered_terms(total, self.variable))
        return first + "".join(f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in rest)

    def base(self, base: sympy.Expr) -> str:
        plain = (
            base.is_Symbol or base.is_NumberSymbol or (base.is_Integer and base.p >= 0) or isinstance(base, sympy.Abs)
        )
        plain = plain or isinstance(base, sympy.sin | sympy.cos | sympy.tan | sympy.log | sympy.binomial)
        plain = plain or getattr(base, "is_compact", False)
        return self._print(base) if plain else self.bracketed(self._print(base))

    def _print_Add(self, total: sympy.Expr, order: object = None) -> str:
        return self.terms(total) if layout.content(total) == 1 else self._print_Mul(total)

    def _print_Mul(self, expression: sympy.Expr) -> str:
        parts, late = layout.trailing(layout.product(expression))
        text = self.fraction(parts) if parts.below else self.factors(parts.above)
        return "-" * parts.negative + text + (self.times + self.factors(late) if late else "")

    def _print_Name(self, name: Any) -> str:
        return name.written(self._print, isinstance(self, LatexPrinter))

    def _print_Derivative(self, derivative: sympy.Expr) -> str:
        function = derivative.expr
        if isinstance(function, AppliedUndef) and derivative.variables == function.args[:1] == function.args:
            return f"{self.function_name(function.func.__name__)}'({self._print(function.args[0])})"
        return super()._print_Derivative(derivative)  # type: ignore[misc]

    def _print_AppliedUndef(self, call: sympy.Expr) -> str:
        return f"{self.function_name(call.func.__name__)}({', '.join(map(self._print, call.args))})"

    def function_name(self, name: str) -> str:
        return name

    def _print(self, expression: Any, **options: Any) -> str:
        if options or not isinstance(expression, sympy.Basic):
            return super()._print(expression, **options)  # type: ignore[misc]
        kind: type = type(self)
        return _printed(kind, self.variable, expression)

    def fresh(self, expression: sympy.Basic) -> str:
        return super()._print(expression)  # type: ignore[misc]

    def _print_Pow(self, power: sympy.Expr, rational: bool = False) -> str:
        if power.exp.is_Rational and power.exp.p < 0:
            return self._print_Mul(power)
        if power.base.is_Integer and power.base.p > 0 and power.exp.is_Mul and layout.is_negative(power.exp):
            return self.raised(1 / power.base, -power.exp)
        return self.raised(power.base, power.exp)

    def _print_Integer(self, number: sympy.Integer) -> str:
        return digits(number.p)

    def _print_Rational(self, number: sympy.Rational) -> str:
        return "-" * (number.p < 0) + self.ratio.format(digits(abs(number.p)), digits(number.q))

    def _print_Relational(self, relation: Any) -> str:
        return self._chain([relation.lhs, relation.rel_op, relation.rhs])

    def _chain(self, parts: list[Any]) -> str:
        if len(parts) == 1 and isinstance(parts[0], sympy.Or):
            return self.bracketed(self._print(parts[0]))
        return " ".join(self.relations.get(p, p) if isinstance(p, str) else self._print(p) for p in parts)

    def _print_And(self, condition: Any) -> str:
        return self.conjunction.join(map(self._chain, layout.chains(condition)))

    def _print_Or(self, condition: Any) -> str:
        texts = [(self._print(part), part) for part in condition.args]
        return self.disjunction.join(self.bracketed(text) if self.conjunction in text else text for text, _ in texts)


class _Ascii(_Textbook, StrPrinter):
    relations: ClassVar[dict[str, str]] = {"==": "="}
    conjunction, disjunction = " and ", " or "
    times, ratio = "*", "{}/{}"

    def side(self, factors: list[sympy.Expr], texts: list[str]) -> str:
        return "*".join(texts)

    def fraction(self, parts: layout.Product) -> str:
        below = self.factors(parts.below)
        above = self.factors(parts.above)
        above = self.bracketed(above) if isinstance(parts.above[-1], layout.RANGING) else above
        alone = len(parts.below) == 1 and not isinstance(parts.below[0], layout.RANGING)
        return f"{above}/{below if alone else self.bracketed(below)}"

    def raised(self, base: sympy.Expr, exponent: sympy.Expr) -> str:
        return f"sqrt({self._print(base)})" if exponent == sympy.S.Half else f"{self.base(base)}^{self.base(exponent)}"

    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "exp(1)"

    def _print_Function(self, call: sympy.Expr) -> str:
        return f"{call.func.__name__}({', '.join(map(self._print, call.args))})"


class _Unicode(_Ascii):
    relations: ClassVar[dict[str, str]] = {"==": "=", "<=": "≤", ">=": "≥", "!=": "≠"}
    times = "·"
    printmethod = "_unicode"  # so that root sums come to the methods below

    def function_name(self, name: str) -> str:
        stem, *indices = name.split("_")
        if all(len(index) == 1 and index.isdigit() for index in indices):
            return stem + "".join(indices).translate(_LOWERED)
        return f"{stem}[{', '.join(indices)}]"

    def _print_PowerSum(self, total: Any) -> str:
        x, f, summand, residue = total.parts()
        return f"Σ[{self._print(x)}: {self._print(f)} = 0] {'Res ' * residue}{self._print(summand)}"

    _print_ExponentialSum = _print_PowerSum

    def _print_Root(self, root: Any) -> str:
        polynomial, place = root.parts()
        return f"root{str(place).translate(_LOWERED)}({self._print(polynomial)})"

    def _print_Float(self, number: sympy.Float) -> str:
        return "0" if number.is_zero else StrPrinter({"full_prec": True}).doprint(number)

    def side(self, factors: list[sympy.Expr], texts: list[str]) -> str:
        """Factors stand side by side, with a dot only where they would run together."""
        joined = texts[0]
        for left, right, text in zip(factors, factors[1:], texts[1:]):
            tight = self._is_compact(left) and (self._is_compact(right) or (left.is_Integer and text[0] in "√e"))
            joined += text if tight and not text[0].isdigit() else f"·{text}"
        return joined

    def _is_compact(self, factor: sympy.Expr) -> bool:
        base, exponent = (factor, sympy.S.One) if factor is sympy.I else factor.as_base_exp()
        if not exponent.is_Integer or base is sympy.E:
            return False
        return base.is_Add or base.is_Integer or len(self._print(base).rstrip(SUBSCRIPTS)) == 1

    def raised(self, base: sympy.Expr, exponent: sympy.Expr) -> str:
        if exponent == sympy.S.Half:
            return f"√{self.base(base)}"
        text = self._print(exponent)
        return self.base(base) + (
            text.translate(_RAISED) if text.isdigit() or text == "n" else f"^{self.base(exponent)}"
        )

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        if not (parts := _NAME.fullmatch(spelling(symbol.name))):
            return symbol.name
        stem, number, word = parts.groups("")
        return GREEK.get(stem, stem) + number.translate(_LOWERED) + f"_{word}" * bool(word)

    _print_Dummy = _print_Symbol

    def _print_exp(self, call: sympy.Expr) -> str:
        return f"e^{self.base(call.exp)}"

    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "e"

    def _print_Pi(self, _: sympy.Expr) -> str:
        return "π"

    def _print_Infinity(self, _: sympy.Expr) -> str:
        return "∞"

    def _print_NegativeInfinity(self, _: sympy.Expr) -> str:
        return "-∞"

    def _print_NaN(self, _: sympy.Expr) -> str:
        return "undefined"

    def _print_Abs(self, call: sympy.Expr) -> str:
        return f"|{self._print(call.args[0])}|"

    def _print_ImaginaryUnit(self, _: sympy.Expr) -> str:
        return "i"

    def _print_ceiling(self, call: sympy.Expr) -> str:
        return f"⌈{self._print(call.args[0])}⌉"

    def _print_floor(self, call: sympy.Expr) -> str:
        return f"⌊{self._print(call.args[0])}⌋"

    def _print_factorial(self, call: sympy.Expr) -> str:
        return f"{self.base(call.args[0])}!"

    def _print_binomial(self, call: sympy.Expr) -> str:
        return "C({}, {})".format(*map(self._print, call.args))

    def _print_besseli(self, call: sympy.Expr) -> str:
        return filled("I_{#0}(#1)", list(map(self._print, call.args)), latex=False)

    def _print_LambertW(self, call: sympy.Expr) -> str:
        return f"W({self._print(call.args[0])})" if len(call.args) == 1 else self._print_Function(call)

    def _print_Sum(self, total: sympy.Expr) -> str:
        sign = "Σ" if isinstance(total, sympy.Sum) else "Π" if isinstance(total, sympy.Product) else "∫"
        if any(len(limit) != 3 for limit in total.limits):
            return str(total)
        ranges = ("{}[{} = {}..{}] ".format(sign, *map(self._print, limit)) for limit in reversed(total.limits))
        return "".join(ranges) + self.factors([total.function], bare=not total.function.is_Add)

    _print_Product = _print_Integral = _print_Sum

    def _print_MinMaxBase(self, call: sympy.Expr) -> str:
        return f"{call.func.__name__.lower()}({', '.join(sorted(map(self._print, call.args)))})"

    _print_Min = _print_Max = _print_MinMaxBase

    def _print_log(self, call: sympy.Expr) -> str:
        return f"ln({self._print(call.args[0])})"

    def _print_Piecewise(self, cases: sympy.Expr) -> str:
        lines = (
            f"{self._print(value)} {'otherwise' if condition is sympy.true else 'if ' + self._print(condition)}"
            for value, condition in cases.args
        )
        return "{" + "; ".join(lines) + "}"


class _Latex(_Textbook, LatexPrinter):
    relations: ClassVar[dict[str, str]] = {"==": "=", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
    conjunction, disjunction = r",\ ", r" \text{ or } "
    times, ratio = r"\,", r"\frac{{{}}}{{{}}}"
    settings: ClassVar[dict[str, Any]] = {"ln_notation": True}

    def function_name(self, name: str) -> str:
        if not re.fullmatch("[A-Za-z0-9]+(_[A-Za-z0-9]+)*", name):
            return words_latex(name)
        stem, *indices = name.split("_")
        if all(len(index) == 1 for index in indices):
            return f"{stem}_{{{''.join(indices)}}}" if indices else stem
        return stem + "_{" + ",".join(rf"\mathrm{{{index}}}" for index in indices) + "}"

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)" if r"\frac" in text or r"\begin" in text or r"\sum" in text else f"({text})"

    def side(self, factors: list[sympy.Expr], texts: list[str]) -> str:
        joined = texts[0]
        for left, text in pairwise(texts):
            wordy = left.startswith(r"\mathit") or text.startswith(r"\mathit")
            joined += (r" \cdot " if text[0].isdigit() else r"\," if wordy else " ") + text
        return joined

    def fraction(self, parts: layout.Product) -> str:
        return rf"\frac{{{self.factors(parts.above, bare=True)}}}{{{self.factors(parts.below, bare=True)}}}"

    def raised(self, base: sympy.Expr, exponent: sympy.Expr) -> str:
        if exponent.is_Rational and exponent.p == 1 < exponent.q:
            return rf"\sqrt{f'[{exponent.q}]' * (exponent.q > 2)}{{{self._print(base)}}}"
        return f"{self.base(base)}^{{{self._print(exponent)}}}"

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "") -> str:
        if not (parts := _NAME.fullmatch(spelling(symbol.name))):
            return words_latex(symbol.name)
        stem, number, word = parts.groups("")
        index = number or word.replace("_", ",")
        head = f"\\{stem}" if stem in GREEK else stem if len(stem) == 1 else rf"\mathit{{{stem}}}"
        return f"{head}_{{{index}}}" if index else head

    _print_Dummy = _print_Symbol

    def fresh(self, expression: sympy.Basic) -> str:
        """SymPy's NaN prints itself, before any method here is tried."""
        return r"\text{undefined}" if expression is sympy.nan else super().fresh(expression)

    def _print_factorial(self, call: sympy.Expr, exp: object = None) -> str:
        return f"{self.base(call.args[0])}!"

    def _print_Piecewise(self, cases: sympy.Expr) -> str:
        lines = (
            rf"\displaystyle {self._print(value)} & "
            + (r"\text{otherwise}" if condition is sympy.true else rf"\text{{if }} {self._print(condition)}")
            for value, condition in cases.args
        )
        gap = (
            r" \\[2ex] "
            if cases.has(sympy.Pow) or cases.atoms(sympy.Rational) - cases.atoms(sympy.Integer)
            else r" \\ "
        )
        return rf"\begin{{cases}} {gap.join(lines)} \end{{cases}}"


@lru_cache(maxsize=64)
def _printer(kind: type, variable: sympy.Symbol) -> _Textbook:
    return kind(variable)


@lru_cache(maxsize=16384, typed=True)
def _printed(kind: type, variable: sympy.Symbol, expression: sympy.Basic) -> str:
    """Terms recur within an answer, and fitting a page prints each part several times."""
    own = expression.poly.gen if isinstance(expression, sympy.CRootOf) else variable
    return _printer(kind, getattr(expression, "root_variable", own)).fresh(expression)


@lru_cache(maxsize=4096, typed=True)
def _whole(kind: type, expression: sympy.Basic) -> str:
    return _printed(kind, None, in_phi(expression))


def _shown(kind: type, value: Any) -> str:
    return _whole(kind, value) if isinstance(value, sympy.Basic) else _printer(kind, None)._print(value)


def as_text(expression: Any) -> str:
    """For people: `p²(2 - p)/(1 - p + p²)`."""
    return _shown(_Unicode, expression)


def as_ascii(expression: Any) -> str:
    """For files: `p^2*(2 - p)/(1 - p + p^2)`."""
    return _printer(_Ascii, None)._print(expression)


def as_latex(expression: Any) -> str:
    return _shown(_Latex, expression)
