import pickle
from decimal import Decimal
from fractions import Fraction

import numpy
import pandas
import pytest
import sympy

import symchain as sc
from tests.checking.table import COIN, SPLIT, TABLE, TWO, WEATHER


def test_the_table_is_large_and_has_many_near_misses():
    assert len(TABLE) >= 300
    assert sum(kind == "wrong" for *_, kind in TABLE) >= 100


@pytest.mark.parametrize(("text", "key", "options", "kind"), TABLE, ids=[row[0][:40] for row in TABLE])
def test_typed_answer(text, key, options, kind):
    verdict = sc.check(text, key, **options)
    assert verdict.kind == kind, verdict
    assert verdict.correct == bool(verdict) == (kind in ("exact", "rounded"))
    assert verdict.reading or kind == "unreadable"
    assert (verdict.counterexample is not None) == (kind == "wrong")


def test_a_witness_lies_in_the_region_and_shows_both_values():
    key = sc.explain(COIN.hitting_probability, "HH", start="")
    verdict = sc.check("2p/(2 + p)", key)
    assert verdict.counterexample == {sympy.Symbol("p"): sympy.Rational(1, 3)}
    assert "At p = 1/3 yours is 2/7, and the answer is 5/21" in verdict.message
    (value,) = sc.check("p", "1 - p", assume="0.9 < p < 0.91").counterexample.values()
    assert 0.9 < value < 0.91


def test_a_tiny_difference_is_shown():
    assert "they differ by about 1.0e-40" in sc.check("p + 10^-40", "p").message


def test_a_wrong_entry_is_named():
    verdict = sc.check("[11/16 5/16; 5/8 1/8]", WEATHER.transition_matrix(2))
    assert verdict.entry == ("rainy", "rainy")
    assert [entry.correct for entry in verdict.entries] == [True, True, True, False]


@pytest.mark.parametrize(("text", "place"), [("1/3 + # 2", 6), ("x = 1/3 + # 2", 10), ("$1 + )$", 5), ("(1 + 2", 6)])
def test_unreadable_points_at_the_place(text, place):
    assert sc.check(text, "1/3").position == place


def test_a_formula_that_leaves_out_a_special_case_gets_a_remark():
    verdict = sc.check("(1 - 4p^2)/(1 - 2p)", "1 + 2p")
    assert verdict.kind == "exact"
    assert "p = 1/2" in verdict.message


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (Fraction(2, 3), "exact"),
        (2 / 3, "exact"),
        (sympy.Rational(2, 3), "exact"),
        (0.67, "rounded"),
        (numpy.float64(0.667), "rounded"),
        (sympy.Float(0.67), "rounded"),
        (Decimal("0.670"), "wrong"),
        (Fraction(67, 100), "wrong"),
        (1, "wrong"),
        (None, "unreadable"),
        (object(), "unreadable"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_answer_need_not_be_text(answer, kind):
    assert sc.check(answer, Fraction(2, 3)).kind == kind


def test_containers_as_answers_and_keys():
    law = WEATHER.stationary_distribution()
    forms = [law, law.to_dict(), law.tolist(), tuple(law), law.to_numpy(), law.to_sympy(), law.to_pandas()[::-1]]
    for form in forms:
        assert sc.check(form, law).correct
        assert (
            sc.check(
                form,
                ["1/3", "2/3"] if not isinstance(form, dict | sc.Vector | pandas.Series) else {"dry": 0, "rainy": 1},
            ).kind
            == "wrong"
        )
    for key in forms[:-1]:
        assert sc.check("(0.67, 0.33)", key).kind == "rounded"
    square = WEATHER.transition_matrix(2)
    for form in (square, square.to_dict(), square.tolist(), square.to_numpy(), square.to_sympy(), square.to_pandas()):
        assert sc.check(form, square).kind == sc.check("[11 5; 10 6]/16", form).kind == "exact"
    assert sc.check([{4}, {2, 1}], SPLIT.recurrent_classes()).correct


def test_a_key_in_floats_is_trusted_to_its_digits():
    key = sc.ContinuousChain([[-1, 1], [2, -2]]).numeric(12).distribution(1, 0)[0]
    assert sc.check("2/3 + e^(-3)/3", key).kind == "rounded"
    assert sc.check("2/3 + e^(-3)/3 + 1e-9", key).kind == "wrong"


def test_the_callers_own_symbols_are_matched_by_name():
    x = sympy.Symbol("x", positive=True)
    assert sc.check("sqrt(x^2)", x).kind == sc.check(sympy.Symbol("x"), x).kind == "exact"


def test_a_bare_list_may_be_a_set_or_a_vector():
    assert [sc.check(text, [1, 2]).kind for text in ("{2, 1}", "(2, 1)", "2, 1")] == ["exact", "wrong", "undecided"]


@pytest.mark.parametrize("options", [{"significant": 0}, {"tolerance": 2}, {"assume": "p >"}, {"tolerance": "p"}])
def test_a_bad_setting_is_an_error_not_a_verdict(options):
    with pytest.raises(sc.SymchainError):
        sc.check("1", "1", **options)


def test_a_verdict_pickles():
    verdict = sc.check("(a, b)", TWO.stationary_distribution())
    assert pickle.loads(pickle.dumps(verdict)) == verdict
