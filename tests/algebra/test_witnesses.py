import sympy

import symchain as sc
from symchain.algebra.signs import Sign
from symchain.algebra.witnesses import seen_signs

p, q, r = sympy.symbols("p q r")


def test_only_signs_that_are_taken_within_the_region_are_seen():
    region = sc.MarkovChain([[p, q, r]] * 3, assume=["p + q + r = 1", "p < q"])._region
    assert seen_signs(region, q - p) == seen_signs(region, 1 - p - q) == seen_signs(region, r) == Sign.POSITIVE
    assert seen_signs(region, sympy.sqrt(q) - 2 * r) == Sign.NONZERO
    assert seen_signs(region, sympy.sqrt(p - q)) == seen_signs(region, sympy.Symbol("z")) == Sign(0)
