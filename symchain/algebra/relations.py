"""Conditions as answers: where in a region something holds, in the fewest words."""

from collections.abc import Iterator, Sequence
from typing import Any

import sympy

from symchain.algebra.conditions import Condition
from symchain.algebra.fields import Element, RationalFunctions
from symchain.algebra.functions import Polynomial, factored, irreducible_factors, variables, whole
from symchain.algebra.oracle import real_roots
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import textbook

Truth = Any  # a bool, or a SymPy condition where the parameters decide
_MOST_CONDITIONS_TO_PRUNE = 12


def truth(condition: Any) -> Truth:
    return bool(condition) if condition in (sympy.true, sympy.false) else condition


def all_zero(region: Region, elements: Sequence[Element]) -> Truth:
    """The condition under which every element is zero."""
    alternatives = (sympy.And(*(c.to_sympy() for c in equations)) for equations in solutions(region, elements))
    return truth(sympy.Or(*alternatives))


def solutions(region: Region, elements: Sequence[Element], subject: sympy.Symbol = None) -> Iterator[list[Condition]]:
    """The alternative sets of equations under which every element is zero, solved for `subject` where they can be."""
    elements = [element for element in elements if not region.is_zero(element)]
    field = region.field
    if not elements:
        yield []
    if not elements or not isinstance(field, RationalFunctions):
        return
    numerators = sorted((field.reduced(element).numerator for element in elements), key=len)
    if any(Sign.ZERO not in region.sign(whole(numerator)) for numerator in numerators[:20]):
        return
    for factor in filter(region.oracle.may_vanish, irreducible_factors(numerators[0])):
        rest = [field.polynomial(numerator) for numerator in numerators[1:] if numerator % factor]
        equations = region.oracle.equations(factor, subject)
        if equations is None:
            yield [balanced(region, part, "==") for part in (factor, *(n for n in numerators[1:] if n % factor))]
        for equation in equations or ():
            if (face := region.where(equation)) is not None:
                face = face.including(rest)
                shown = equation if len(variables(factor)) == 1 or subject else balanced(region, factor, "==")
                for more in solutions(face, [face.element(value) for value in rest], subject):
                    yield _settled([shown, *more], equation)


def _settled(equations: list[Condition], first: Condition) -> list[Condition]:
    """The first equation with the later ones put in: p = 1/3 and q = 1/3, rather than p = q and q = 1/3."""
    numbers = {c.left: c.right for c in equations[1:] if c.left.is_Symbol and c.right.is_number}
    value = first.right.xreplace(numbers)
    return [Condition(first.left, "==", value), *equations[1:]] if value.is_number else equations


def balanced(region: Region, polynomial: Polynomial, relation: str) -> Condition:
    """`polynomial relation 0`, with its negative terms moved to the right and a lone parameter isolated."""
    field = region.field
    assert isinstance(field, RationalFunctions)
    sides = [
        field.ring.from_dict({m: abs(c) for m, c in polynomial.terms() if (c > 0) == sign}) for sign in (True, False)
    ]
    left, right = map(whole, sides)
    if len(variables(polynomial)) == 1 and polynomial.total_degree() == 1:
        if not all(sides):
            rising = polynomial.leading_coefficient() > 0
            lone = field.variables[variables(polynomial)[0]]
            rest = lone - whole(polynomial) / polynomial.leading_coefficient()
            left, right = (lone, rest) if rising else (rest, lone)
        else:
            left, right = (side / abs(polynomial.leading_coefficient()) for side in (left, right))
    return _without_exponential(Condition(field.expression(left), relation, field.expression(right)))


def _without_exponential(condition: Condition) -> Condition:
    """exp(-beta) < 1 as beta > 0."""
    sides = condition.left, condition.right
    for direction, (power, bound) in ((1, sides), (-1, sides[::-1])):
        if isinstance(power, sympy.exp) and bound.is_Rational and bound > 0:
            scale, rest = power.exp.as_coeff_Mul()
            ends = (rest, sympy.log(bound) / scale)[:: direction if scale > 0 else -direction]
            return Condition(ends[0], condition.relation, ends[1])
    return condition


def comparison(region: Region, element: Element, relation: str) -> Truth:
    """The condition `element relation 0`, where the relation is ">", ">=", "==" or "!=", without what always holds."""
    decided = region.sign(element).satisfies(relation)
    if decided is not None:
        return decided
    if relation in ("==", "!="):
        zero = all_zero(region, [element])
        return zero if relation == "==" else truth(sympy.Not(zero))
    field = region.field
    assert isinstance(field, RationalFunctions)
    element = field.reduced(element)
    scale, factors = factored(element.numerator * element.denominator)
    product, touching = field.ring.constant(1 if scale > 0 else -1), []
    for factor, count in factors:
        direction = 1 if count % 2 == 0 else region.sign(whole(factor)).direction
        product *= direction or factor
        if direction and not element.numerator % factor and region.oracle.may_vanish(factor):
            touching.append(all_zero(region, [whole(factor)]))
    main = _inequality(region, product, relation)
    return truth(sympy.Or(main, *touching) if relation == ">=" else sympy.And(main, *map(sympy.Not, touching)))


def _inequality(region: Region, polynomial: Polynomial, relation: str) -> Any:
    field = region.field
    assert isinstance(field, RationalFunctions)
    used = field.used(whole(polynomial))
    if not used:
        return sympy.true if polynomial.leading_coefficient() > 0 else sympy.false
    if len(used) > 1 or not used[0].expression.is_Symbol or polynomial.total_degree() == 1:
        if len(irreducible_factors(polynomial)) > 1:
            return Condition(textbook(region, whole(polynomial)), relation).to_sympy()
        return balanced(region, polynomial, relation).to_sympy()
    x, roots = used[0].expression, real_roots(polynomial)
    ends = [None, *roots, None]
    spans = []
    for place in range(len(roots) + 1):  # the roots are simple, so the sign alternates
        if (polynomial.leading_coefficient() > 0) == ((len(roots) - place) % 2 == 0):
            low, high = ends[place : place + 2]
            sides = [Condition(x, relation, low)] * (low is not None) + [Condition(high, relation, x)] * (
                high is not None
            )
            if region.where(*sides) is not None:
                spans.append(sympy.And(*(side.to_sympy() for side in sides if not region.decides(side))))
    return sympy.Or(*spans)


def describe(region: Region) -> Any:
    """The region as a SymPy conjunction, without the conditions that follow from the others."""
    equations = [c for c in region.conditions if c.relation == "==" and c.symbols]
    conditions = _pruned(list(dict.fromkeys(_simple_conditions(region))))
    return sympy.And(*(condition.to_sympy() for condition in (*conditions, *equations)))


def _simple_conditions(region: Region) -> Iterator[Condition]:
    """The conditions, with one such as p(1 - p) > 0 split into its factors where each keeps its sign."""
    field = region.field
    for condition in region.remaining:
        if not isinstance(field, RationalFunctions) or not condition.symbols:
            continue
        element = field.reduced(field.element(condition.left))
        scale, factors = factored(element.numerator * element.denominator)
        unsettled = field.ring.constant(1 if scale > 0 else -1)
        for factor, count in factors:
            relation = ">=" if region.oracle.may_vanish(factor) else ">"
            if direction := region.sign(whole(factor)).direction:
                yield balanced(region, direction * factor, relation)
                unsettled *= direction**count
            elif count % 2 and condition.relation != "!=":
                unsettled *= factor
            elif relation == ">":
                yield balanced(region, factor, "!=")
        if not unsettled.is_constant():
            yield Condition(textbook(region, whole(unsettled)), condition.relation)


def _pruned(conditions: list[Condition]) -> list[Condition]:
    """Without those that the rest imply; the longest are tried first."""
    kept = list(conditions)
    for condition in sorted(conditions, key=lambda c: -sympy.count_ops(c.difference)):
        near = [c for c in kept if c is not condition and c.symbols & condition.symbols]
        near = [c for c in kept if c is not condition and any(c.symbols & other.symbols for other in near)]
        if not condition.symbols <= set().union(*(c.symbols for c in near)):
            continue
        if condition.difference.is_Symbol and not any(c.left == condition.left for c in near):
            continue  # p > 0 is worth saying, unless a chain such as 0 < s < p says it
        near.sort(key=lambda c: sympy.count_ops(c.difference))
        if Region().narrowed(near[:_MOST_CONDITIONS_TO_PRUNE]).decides(condition):
            kept.remove(condition)
    return kept
