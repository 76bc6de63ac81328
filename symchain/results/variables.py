"""From a random variable of `sympy.stats` to a recipe, and back. Only its definition is used, never its algorithms."""

from typing import Any

import sympy
import sympy.stats

from symchain.algebra.cases import Case
from symchain.algebra.terms import at
from symchain.errors import ModelError
from symchain.render.printers import as_text
from symchain.results import named
from symchain.results.distribution import Distribution
from symchain.results.laws import Formulas, Recipe, X

_PROBABILITIES = {"p"}
_POSITIVE = {"lamda", "rate", "std", "r", "alpha", "beta", "k", "theta", "n", "mu1", "mu2", "sigma", "nu", "xm"}


def definition(variable: sympy.Expr) -> Any:
    """A mapping, or else (recipe, whether it is discrete, the values that must be positive)."""
    sources = sympy.stats.rv.random_symbols(variable)
    if all(isinstance(source.pspace, sympy.stats.frv.FinitePSpace) for source in sources):
        if not any(getattr(source.pspace.distribution, "is_symbolic", False) for source in sources):
            return dict(sympy.stats.density(variable).dict if variable.is_Atom else sympy.stats.density(variable))
    law, shift = getattr(sources[0].pspace, "distribution", None), variable - sources[0]
    discrete = not sources[0].pspace.is_Continuous
    if law is None or sympy.stats.rv.random_symbols(shift) or (discrete and not shift.is_Integer):
        raise ModelError(f"Cannot read the law of {variable}. Give one random variable, perhaps plus a whole number.")
    parameters = dict(zip(getattr(law, "_argnames", ()), law.args))
    positive = [value for name, value in parameters.items() if name in _POSITIVE | _PROBABILITIES]
    positive += [1 - value for name, value in parameters.items() if name in _PROBABILITIES]
    kind = type(law).__name__.removesuffix("Distribution")
    if kind == "Poisson":
        recipe = Recipe(named.poisson, law.lamda)
    elif kind == "Geometric":
        recipe, shift = Recipe(named.negative_binomial, 1, law.p), shift + 1
    elif kind == "Binomial" and (law.succ, law.fail) == (1, 0):
        recipe = Recipe(named.binomial, law.n, law.p)
    elif kind in ("Exponential", "Gamma") and not shift:
        recipe = Recipe(named.gamma, *((1, law.rate) if kind == "Exponential" else (law.k, 1 / law.theta)))
    elif isinstance(law.set, sympy.Interval | sympy.Range) or law.set in (sympy.Naturals, sympy.Naturals0):
        low, high, density = law.set.inf, law.set.sup, law.pdf(X)
        if kind == "Uniform":
            low, high, density = law.left, law.right, 1 / (law.right - law.left)
            positive.append(high - low)
        return Recipe(named.from_density, at(density, X, X - shift), low + shift, high + shift), discrete, positive
    else:
        raise ModelError(f"Cannot read the law of {variable}. Give it as a mapping from values to probabilities.")
    return Recipe(moved, recipe, shift) if shift else recipe, discrete, positive


def moved(case: Case, recipe: Recipe, shift: sympy.Expr) -> Formulas:
    return named.shifted(case, recipe.formulas(case), shift)


def as_variable(law: Distribution, name: str) -> sympy.Expr:
    x, (low, high) = sympy.Symbol(name), law._support()
    if law.condition is not True:
        raise ModelError(f"This law exists only if {as_text(law.condition)}. Assume that in its model.")
    if law.cdf(sympy.oo) != 1 or (not law.discrete and low.is_finite and law.cdf(low) != 0):
        raise ModelError("sympy.stats has no law with mass at infinity, or with both an atom and a density.")
    if not law.discrete:
        return sympy.stats.ContinuousRV(x, law.pdf(x), sympy.Interval(low, high))
    if low.is_Integer and high.is_Integer:
        return sympy.stats.FiniteRV(name, {k: law.pmf(k) for k in range(low, high + 1)})
    return sympy.stats.DiscreteRV(x, law.pmf(x), sympy.Naturals0 if low.is_nonnegative else sympy.Integers)
