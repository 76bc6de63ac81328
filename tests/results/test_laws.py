"""Laws as users give them, against their definitions."""

import pytest
import sympy
import sympy.stats

import symchain as sc
from symchain.algebra.regions import Region
from symchain.results.given import law_context, law_on, parsed_law
from symchain.syntax import Scope
from tests.countable.points import at, close

THIRD = sympy.Rational(1, 3)


def read(given):
    return law_on(Region(), parsed_law(given, Scope(law_context(given))))


@pytest.mark.parametrize(
    ("given", "pmf"),
    [
        ([0.5, 0, "1/2"], lambda k: k in (0, 2) and sympy.S.Half),
        ({-1: 1 / 3, 4: 2 / 3}, lambda k: {-1: THIRD, 4: 2 * THIRD}.get(k, 0)),
        (sympy.stats.Poisson("X", 2), lambda k: k >= 0 and 2**k * sympy.exp(-2) / sympy.factorial(k)),
        (sympy.stats.Geometric("X", 2 * THIRD) + 2, lambda k: k >= 3 and 2 * THIRD ** (k - 2)),
    ],
)
def test_each_question_follows_from_the_mass_function(given, pmf):
    law, masses = read(given), {k: sympy.sympify(pmf(k) or 0) for k in range(-2, 70)}
    assert all(close(law.pmf(k), masses[k]) and close(at(law.pmf("k"), k=abs(k)), masses[abs(k)]) for k in range(-2, 6))
    assert close(law.cdf("7/2"), sum(p for k, p in masses.items() if k <= 3))
    assert close(law.moment(3), sum(k**3 * p for k, p in masses.items()))
    assert close(law.mgf(-1), sum(sympy.exp(-k) * p for k, p in masses.items()))
    assert law.cdf(law.median() - 1) < sympy.S.Half <= law.cdf(law.median())


def test_a_law_goes_back_to_sympy():
    variable = sc.RandomWalk("1/3").at(2, 0).to_sympy()
    assert sympy.stats.E(variable) == -2 * THIRD
    assert read(variable).pmf(2) == THIRD**2


def test_a_huge_count_is_refused_when_exact_and_answered_when_numeric():
    law = sc.RandomWalk("1/2").at(2 * 10**12, 0)
    with pytest.raises(sc.LimitError, match="numeric"):
        law.pmf(0)
    assert close(law.numeric(15).pmf(0), 1 / sympy.sqrt(sympy.pi * 10**12), 12)  # Stirling's formula


def test_a_quantile_inside_an_atom_at_zero():
    law = sc.PoissonProcess(1).compound(sympy.stats.Normal("Y", 0, 1)).numeric(6).at(1)
    assert float(law.quantile("0.4")) == 0
