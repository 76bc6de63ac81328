import pytest
import sympy
from hypothesis import given, settings

import symchain as sc
from symchain.syntax import Scope
from tests.syntax.texts import texts


@settings(max_examples=5 * settings().max_examples)
@given(texts)
def test_any_text_gives_a_value_or_one_of_our_errors(text):
    for read, kind in ((Scope([text]).value, sympy.Expr), (Scope([text]).conditions, list)):
        try:
            assert isinstance(read(text), kind)
        except sc.SymchainError as error:
            assert str(error)


HUGE = {
    "tower": "9^9^9^9",
    "tower of symbols": "(2p)^9^9^9",
    "power of a sum": "(1+p+q+r)^100000",
    "smaller power of a sum": "(1+p+q+r)^9000/(2+p)",
    "factorial": "100000000!",
    "factorial of a factorial": "(100!)!",
    "binomial": "binomial(10^9, 10^8)",
    "decimal exponent": "1e999999999",
    "negative exponent": "1e-999999999",
    "exponential": "exp(exp(exp(100)))",
    "root of a root": r"\sqrt[-19/2]{\sqrt[99999]{99999}}",
    "root of a long number": "sqrt(7^9999 + 2)",
    "brackets": "(" * 5000 + "p" + ")" * 5000,
    "powers": "p^" * 5000 + "p",
    "fractions": r"\frac{1}{1+" * 1000 + "p" + "}" * 1000,
    "length": "p+" * 600_000 + "p",
}


@pytest.mark.parametrize("text", HUGE.values(), ids=HUGE)
def test_what_is_too_large_is_refused(text):
    with pytest.raises(sc.LimitError, match=r"symchain\.limits\."):
        sc.MarkovChain([[text, f"1 - ({text})"], [1, 0]])
    assert sc.check(text, "p").kind in ("unreadable", "wrong")
