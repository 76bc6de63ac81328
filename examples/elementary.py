"""Elementary probability is SymPy's job. symchain checks and typesets its answers, and the two exchange laws."""

import sympy
from sympy.stats import E, Exponential, P

import symchain as sc

# Bayes' rule: a share p of people are ill, and a test is right 9 times in 10.
p = sympy.Symbol("p")
right = sympy.Rational(9, 10)
ill = sympy.factor(right * p / (right * p + (1 - right) * (1 - p)))
print("P(ill | positive) =", sc.latex(ill))
for answer in ("0.9p/(0.9p + 0.1(1 - p))", "0.9p"):
    print(f"  {answer}:", sc.check(answer, ill, assume="0 < p < 1").kind)

# A SymPy variable goes wherever a law does.
claim = Exponential("claim", sympy.Rational(1, 500))
large = P(claim > 1000)
print("P(claim > 1000) =", sc.pretty(large), "for which 0.135 is", sc.check("0.135", large).kind)
spread = sc.PoissonProcess(3).compound(claim).at(12).std()
print("A year's claims have the standard deviation", sc.pretty(spread))

# And a symchain law becomes a SymPy variable.
third = sc.PoissonProcess(3).arrival_time(3).to_sympy("T")
discounted = E(sympy.exp(-third / 10))
print("Paying 1 at the third claim, discounted at the rate 1/10, is worth", sc.pretty(discounted))
