import pytest
import sympy

import symchain as sc
from tests.checking.table import COIN, MACHINE, RETRY, THREE, WEATHER

RUIN = sc.models.gamblers_ruin(4, "p")
BIASED = sc.models.gamblers_ruin(4, "2/5")
FAIR = RUIN.subs(p="1/2")
JUMPS = sc.ContinuousChain([[-1, 1, 0], [1, -3, 2], [0, 5, -5]])
LAW = sc.explain(THREE.stationary_distribution)
TIME = sc.explain(THREE.mean_hitting_time, 3, start=1)
TIMES = sc.explain(THREE.mean_hitting_time, 3)

SLIPS = [
    ("(2, 4, 3)", LAW, "not-normalised"),
    ("(1, 2, 1.5)", LAW, "not-normalised"),
    ("(1/3, 1/3, 1/3)", LAW, "right-eigenvector"),
    ("(0.33, 0.33, 0.33)", LAW, "right-eigenvector"),
    ("(1/3, 4/9, 2/9)", LAW, "order"),
    ("(0.44, 0.22, 0.33)", LAW, "order"),
    ("(1/4, 1/2, 1/4)", LAW, "equation"),
    ("[3/4 1/2; 1/4 1/2]", WEATHER, "transposed"),
    ("[1/2 1/2; 1/4 3/4]", WEATHER, "order"),
    ("(11/16, 5/8)", sc.explain(WEATHER.distribution, 2, "dry"), "transposed"),
    ("(43/64, 21/64)", sc.explain(WEATHER.distribution, 2, "dry"), "off-by-one"),
    ("(5/8, 3/8)", sc.explain(WEATHER.distribution, 2, "dry"), "wrong-start"),
    ("11/16", sc.explain(WEATHER.probability, {2: "rainy"}, start="dry"), "complement"),
    ("1/4", sc.explain(WEATHER.probability, {2: "rainy"}, start="dry"), "off-by-one"),
    ("2/3 + (1/4)^(n - 1)/3", WEATHER.distribution("n", "dry")["dry"], "off-by-one"),
    ("9", TIME, "off-by-one"),
    ("6", TIME, "wrong-start"),
    ("1/8", TIME, "reciprocal"),
    ("12", TIME, "equation"),
    ("(8, 5, 0)", TIMES, "equation"),
    ("[3/4 1/4; 1/2 1/4]", WEATHER, "equation"),
    ("[3/2 1 1/2; 1 2 1; 1/2 1 2]", sc.explain(FAIR.fundamental_matrix), "equation"),
    ("[3/4 1/4; 1/3 2/3; 1/4 3/4]", sc.explain(FAIR.absorption_probabilities), "equation"),
    ("[3/2 4; 5 3]", sc.explain(WEATHER.mean_first_passage_times), "equation"),
    ("1", sc.explain(sc.BranchingProcess({0: "1/4", 2: "3/4"}).extinction_probability), "wrong-root"),
    ("(1 - p)/p", sc.explain(RETRY.mean_hitting_time, "done", start="try"), "off-by-one"),
    ("(1-p)^3/(p^2 + (1-p)^2)", sc.explain(RUIN.hitting_probability, 4, start=1), "swapped"),
    ("27/65", sc.explain(BIASED.hitting_probability, 4, start=1), "swapped"),
    ("1/4", sc.explain(RUIN.hitting_probability, 4, start=1), "only-at-half"),
    ("1/4", sc.explain(BIASED.hitting_probability, 4, start=1), "only-at-half"),
    ("p", sc.explain(COIN.hitting_probability, "HH", start=""), "only-at-half"),
    ("(1/6, 1/2, 1/3)", sc.explain(JUMPS.stationary_distribution), "jump-chain"),
    ("λ", sc.explain(MACHINE.mean_hitting_time, "down", start="up"), "reciprocal"),
    ("2/9", sc.explain(THREE.mean_return_time, 1), "reciprocal"),
    ("(-1 - √5)/2", "(sqrt(5) - 1)/2", "wrong-root"),
]


@pytest.mark.parametrize(("answer", "key", "reason"), SLIPS, ids=[f"{row[2]} {row[0]}" for row in SLIPS])
def test_the_likely_slip_is_named(answer, key, reason):
    verdict = sc.check(answer, key)
    assert (verdict.kind, verdict.reason) == ("wrong", reason), verdict


def test_the_broken_equation_is_one_that_the_answer_breaks():
    message = sc.check("(8, 5, 0)", TIMES).message
    assert "k₁ = 1 + (1/2)·k₁ + (1/2)·k₂: the sides are 8 and 15/2" in message


@pytest.mark.parametrize(("answer", "key", "reason"), SLIPS, ids=[f"{row[2]} {row[0]}" for row in SLIPS])
def test_a_hint_names_the_slip_without_the_answer(answer, key, reason):
    verdict = sc.check(answer, key, hint=True)
    assert verdict.reason == reason
    for told in (verdict, *verdict.entries):
        assert "the answer is" not in told.message
        assert "should be" not in told.message
        assert "sides are" not in told.message


@pytest.mark.parametrize("answer", ["0.7", "0.66", "1", "5", "0.669", "1/3 = 2/3", "does not exist", "x"])
def test_a_hint_has_no_trace_of_the_key(answer):
    told = sc.check(answer, "2/3", hint=True).explanation
    assert "2/3" not in told
    assert "0.667" not in told


def test_a_hint_leaves_out_an_equation_that_is_the_answer():
    assert "1/λ" not in sc.check("7/9", sc.explain(MACHINE.expected_reward, {"up": 1}, "down", "up"), hint=True).message


def test_a_students_matrix_is_checked_against_the_model():
    assert sc.check("[1-p p; 0 1]", RETRY).kind == "exact"
    assert sc.check(sc.MarkovChain({"done": {"done": 1}, "try": {"try": "1 - p", "done": "p"}}), RETRY).correct
    assert sc.check(r"Q = \begin{pmatrix}-\lambda & \lambda \\ \mu & -\mu\end{pmatrix}", MACHINE).correct
    assert sc.check("[3/4 1/4; 1/2 1/4]", WEATHER).entry == ("rainy", "rainy")


STEPS = [
    (["k_1 = 1 + k_1/2 + k_2/2", "k_2 = 1 + k_1/4 + k_2/2", "k_1 = 2 + k_2", "k_1 = 8"], TIME, None),
    (["m1 = 1 + m1/2 + m2/2", "m2 = m1/4 + m2/2", "m1 = 4"], TIME, 2),
    (["h(1) = 2 + h(2)", "h(2) = 6", "E[T] = 2 + 6", "= 9"], TIME, 4),
    ("1. m_1 = 2 + m_2\n\n2. m_2 = 6", TIME, 3),
    (["x = 1 + x/2 + y/2", "y = 1 + x/4 + y/2", "x = 8"], TIME, None),
    (["x = 1 + x/2 + y/2", "y = x/4 + y/2", "x = 4"], TIME, 2),
    (["π₁ = π₁/2 + π₂/4", "π₂ = 2π₁", "π₁ + π₂ + π₃ = 1", "π₁ ≈ 0.22", "π = (2/9, 4/9, 1/3)"], LAW, None),
    (["π₁ = π₁/2 + π₂/2", "π = (1/3, 1/3, 1/3)"], LAW, 1),
    (["π₂ = 2π₁", "π = (1/4, 1/2, 1/4)"], LAW, 2),
    (["(1 - p^2)/(1 - p)", "= (1 - p)(1 + p)/(1 - p)", "= 1 + p"], None, None),
    (["(1 + p)^2", "= 1 + p^2", "= 1 + p·p"], None, 2),
    (["x + y = 1", "x = 2y", "y = 1/3", "x = 0.67"], None, None),
    (["x + y = 1", "x = 2y", "y = 1/2"], None, 3),
    (r"\begin{align*} m &= 1 + (1-p)m \\ m &= \frac{1}{p} \end{align*}", "1/p", None),
    (["1/2 + 1/3", "2/5"], "5/6", 2),
    (["1/2 + 1/3", "5/(6"], "5/6", 2),
]


@pytest.mark.parametrize(("steps", "key", "line"), STEPS, ids=range(len(STEPS)))
def test_the_first_false_line_is_found(steps, key, line):
    verdict = sc.check_steps(steps, key)
    assert (verdict.correct, verdict.line) == (line is None, line), verdict


def test_steps_use_the_assumptions():
    assert sc.check_steps(["p/(p + q)", "= p"], assume="p + q = 1").correct
    verdict = sc.check_steps(["p/(p + q)", "= p"])
    assert set(verdict.counterexample) == set(sympy.symbols("p q"))
