"""Generating functions where a formula is 0/0, diverges, or has terms that vanish."""

import pytest
import sympy
from sympy import Rational, oo, sqrt

import symchain as sc
from symchain.algebra.atoms import numeric_sign
from symchain.algebra.signs import Sign
from symchain.algebra.unevaluated import OpenProduct, OpenSum

MultiType = sc.MultiTypeBranchingProcess
CATALAN = "(1 - sqrt(1 - s1*s2))/(s1*s2)"


@pytest.mark.parametrize("z", [-1, Rational(1, 10**70) - 1])
@pytest.mark.parametrize(("service", "start"), [(2, 0), (1, 1)])
def test_a_series_goes_on_past_a_term_that_vanishes(service, start, z):
    finite = sc.Queue(1, service).truncated(25).numeric(15).distribution(1, start)
    expected = sum(chance * (-1) ** k for k, chance in finite.items())
    assert abs(sc.Queue(1, service).numeric(12).at(1, start).pgf(z) - expected) < 1e-11


@pytest.mark.parametrize("kind", [OpenSum, OpenProduct])
def test_a_range_with_a_fraction_for_an_end_has_no_value(kind):
    k = sympy.Symbol("k")
    assert numeric_sign(kind.over(1 - 3**-k, k, sympy.S.One, Rational(7, 2))) == Sign.ANY


def test_a_law_that_needs_too_much_work_is_refused(monkeypatch):
    with pytest.raises(sc.LimitError, match="Bessel"):
        sc.Queue(1, 2).numeric(5).at(10**8, 0).pmf(0)
    with pytest.raises(sc.LimitError, match="capacity"):
        sc.Queue(1, 2, servers=2).numeric(5).at(1, 0).pmf(10**5)
    with pytest.raises(sc.LimitError, match="births"):
        sc.BirthDeath("1/(n + 1)", 0).at(1, 0).pmf(10**6)
    monkeypatch.setattr(sc.limits, "exponential_work", 10**7)
    with pytest.raises(sc.LimitError, match="states that matter"):
        sc.BirthDeath("n^2", "n^2").numeric(5).extinction_probability(by=1)


def test_a_point_given_by_the_parameters_is_a_value():
    law = sc.Queue("a", "b", assume="a < b").stationary_distribution()
    assert law.pgf("b/a") == law.pgf("2b/a") == sc.BranchingProcess(pgf="(1 - p)/(1 - p*s)").pgf("2/p") == oo
    with pytest.raises(sc.NoAnswerError, match="diverges"):
        law.pgf("-2b/a")
    assert sc.BranchingProcess({0: "1 - p", 2: "p"}).total_progeny().pgf("1 - 2p").subs("p", Rational(1, 2)) == 0
    assert sc.RandomWalk("p").at("m", 0).pgf("(1 - p)/p") == 1


def test_a_law_has_its_limits_after_subs():
    passage = sc.RandomWalk("p").first_passage(1, 0).subs(p="1/3")
    assert (passage.pgf(0), passage.pgf(1)) == (0, Rational(1, 2))
    uniform = sc.BranchingProcess(pgf="(1 - s^k)/(k(1 - s))").offspring.subs(k=3)
    assert (uniform.pgf(0), uniform.pgf(1)) == (Rational(1, 3), 1)


def test_at_zero_a_law_with_a_symbolic_count_gives_its_first_probability():
    chance = sc.RandomWalk("p").first_passage("k", 0).pgf(0)
    assert [chance.subs("k", k) for k in (-1, 0, 2)] == [0, 1, 0]


def test_a_walk_that_always_steps_down():
    walk = sc.RandomWalk(0, 1)
    assert [walk.at(4, 1).cdf(k) for k in (-4, -3, -1)] == [0, 1, 1]
    assert walk.at("m", {1: "1/4", 3: "3/4"}).pmf("j").subs({"m": 0, "j": 1}) == Rational(1, 4)


def test_no_successes_take_no_time_in_whichever_order_values_are_put_in():
    for law in (sc.RandomWalk(0, "p").first_passage(0, "k"), sc.BirthDeath("n", 0).at("t", "k")):
        assert law.pmf("j").subs("j", 0).subs("k", 0) == 1


def test_a_count_stays_whole_in_the_critical_case():
    queue = sc.Queue(1, "b if n < 3 else 2b", servers="c", capacity=3)
    point = {"b": Rational(1, 2), "c": 2}
    assert queue.stationary_distribution().pmf(0).subs(point) == queue.subs(point).stationary_distribution().pmf(0)


def test_several_types_with_a_removable_singularity():
    uniform = MultiType(pgf=["(1 - s2^3)/(3(1 - s2))", "(1 + s1^3)/2"])
    assert uniform.pgf([0, 1]).tolist() == [1, Rational(1, 2)]
    model = MultiType(pgf=[CATALAN, "(1 + s1)/2"])
    assert model.extinction_probability(by=2).tolist() == [4 - 2 * sqrt(3), Rational(3, 4)]
    assert abs(model.numeric(10).extinction_probability(0, by=2) - 4 + 2 * sqrt(3)) < 1e-9
    assert MultiType(pgf=[CATALAN, "s2"]).extinction_probability().tolist() == [Rational(1, 2), 0]
    with pytest.raises(sc.NoAnswerError, match="undefined"):
        model.pgf().subs(s1=0).tolist()


def test_a_joint_law_is_checked_beyond_its_marginals():
    with pytest.raises(sc.ModelError, match=r"\(1, 1\) is -1/9"):
        MultiType(pgf=["(s1 + s2)/2 + (s1 - s2)^2/(9(2 - s1))", "s1"])
    assert MultiType(pgf=["1 - (1 - s2)^a", "1"], assume="a < 1").mean_matrix().tolist() == [[0, oo], [0, 0]]


def test_no_ancestors_have_no_children_whatever_the_mean():
    mean = MultiType(pgf=["1 - sqrt(1 - s2)", "1"]).mean(1, ["k", 0])
    assert (mean.subs(k=0)[1], mean.subs(k=2)[1]) == (0, oo)


def test_one_type_is_asked_as_the_single_type_process_is():
    single, several = sc.BranchingProcess(pgf="(1 + 2s^2)/3"), MultiType(pgf=["(1 + 2s1^2)/3"])
    assert several.mean()[0, 0] == single.mean() == sc.explain(several.mean).result[0, 0]
    assert several.mean(2, [3])[0] == single.mean(2, 3)
    assert several.pgf(["1/2"], 2, [3]) == single.pgf("1/2", 2, 3)
    with pytest.raises(sc.ModelError, match="whole"):
        several.mean("n", 0).subs(n="1/2")


def test_a_passage_law_needs_only_the_states_in_reach():
    deaths, t = sc.BirthDeath(0, "2n"), sympy.Rational(1, 3)
    assert sympy.expand(deaths.first_passage(0, start=3).cdf(t) - (1 - sympy.exp(-2 * t)) ** 3) == 0
    assert deaths.first_passage(5, start=3).cdf(sympy.oo) == 0
