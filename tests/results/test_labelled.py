import pickle

import numpy
import pytest
import sympy
from sympy import Rational

import symchain as sc

p, q = sympy.symbols("p q")
FROG = sc.MarkovChain([["1-p", "p"], ["q", "1-q"]], states=[5, 7])


def test_a_vector_is_like_a_series():
    law = FROG.subs(p="1/2", q="1/4").stationary_distribution()
    assert (law[5], sum(law), len(law), 7 in law, law.keys()) == (Rational(1, 3), 1, 2, True, [5, 7])
    assert dict(law) == law.to_dict() == law.to_pandas().to_dict() == {5: Rational(1, 3), 7: Rational(2, 3)}
    assert numpy.allclose(law.to_numpy(), [1 / 3, 2 / 3])
    assert str(law.evalf(5)[7]) == "0.66667"
    assert FROG.stationary_distribution().sum() == 1
    with pytest.raises(sc.ModelError, match="no state 0"):
        law[0]


def test_a_matrix_goes_by_label():
    matrix = FROG.matrix
    assert (matrix[5, 7], matrix.rows, matrix.column(5).tolist()) == (p, [5, 7], [1 - p, q])
    assert matrix.to_sympy() == sympy.Matrix([[1 - p, p], [q, 1 - q]])
    assert matrix.to_pandas().loc[7, 5] == matrix.to_numpy()[1, 0] == q


def test_the_common_denominator_is_drawn_out():
    law = FROG.stationary_distribution()
    assert str(law).split() == ["1/(p", "+", "q)", "×", "5", "q", "7", "p"]
    assert law.latex().startswith(r"\frac{1}{p + q}")


def test_a_large_result_prints_its_beginning():
    law = sc.models.ehrenfest(200).stationary_distribution()
    assert "201 entries in all" in repr(law)
    assert len(law.text().splitlines()) > 200


def test_subs_matches_by_name_and_all_at_once():
    own = sympy.Symbol("p", positive=True)
    law = sc.MarkovChain([[1 - own, own], ["q", "1-q"]]).stationary_distribution()
    for values in ({"p": "1/3"}, {p: Rational(1, 3)}, {own: 1 / 3}, [("p", "1/3")]):
        assert law.subs(values).subs("q", 0.5).tolist() == [Rational(3, 5), Rational(2, 5)]
    assert law.subs(p="q", q="p").tolist() == law.tolist()[::-1]
    with pytest.raises(sc.ModelError, match="no parameter called r"):
        law.subs(r=1)


@pytest.mark.parametrize("values", [{"p": 0}, {"p": 1}, {"p": 2}, {"p": "1 + x^2"}])
def test_subs_outside_the_region_is_refused(values):
    with pytest.raises(sc.ModelError, match="Call subs on the model"):
        sc.models.gamblers_ruin(3, "p").mean_hitting_time({0, 3}).subs(values)


def test_subs_follows_an_assumed_equation():
    law = sc.MarkovChain([["q", "p"], ["q", "p"]], assume="p + q = 1").stationary_distribution()
    assert law.subs(p="1/3").tolist() == law.subs(q="2/3").tolist() == [Rational(2, 3), Rational(1, 3)]
    with pytest.raises(sc.ModelError):
        law.subs(p="1/3", q="1/3")


def test_results_pickle_with_their_region():
    for result in (FROG.stationary_distribution(), FROG.group_inverse()):
        copy = pickle.loads(pickle.dumps(result))
        assert copy == result
        assert copy.subs(p="1/2") == result.subs(p="1/2")
        with pytest.raises(sc.ModelError):
            copy.subs(p=0)
