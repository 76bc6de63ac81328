"""Answers with the words, names and layouts that students put round them. Model-labelled."""

import pytest
import sympy

import symchain as sc
from tests.checking.table import RETRY, SPLIT, THREE, WEATHER, group

WALK, MOTION = sc.RandomWalk("p"), sc.BrownianMotion()
WAIT = sc.PoissonProcess("lambda").arrival_time(1)
FAIR = sc.models.gamblers_ruin(4, "1/2")
MACHINE = sc.MDP({"good": {"run": {"bad": 1}}, "bad": {"run": {"bad": 1}, "fix": {"good": 1}}}, {"good": 1}, "1/2")
HIDDEN = sc.HiddenMarkovModel(THREE, {1: {"a": 1}, 2: {"b": 1}, 3: {"c": 1}}, [1, 0, 0])

TABLE = [
    *group(
        WEATHER.stationary_distribution(),
        exact="""
        π(D)=2/3 π(R)=1/3 ¦ pi1=2/3 pi2=1/3 ¦ pi_r = 1/3, pi_d = 2/3 ¦ x=2/3, y=1/3 ¦ dry: 2/3 rainy: 1/3
        1/3 for rainy, 2/3 for dry ¦ V2(dry) = 2/3, V2(rainy) = 1/3 ¦ (2/3, 1/3) because πP = π
        """,
        rounded="67% dry, 33% rainy ¦ [1] 0.6666667 0.3333333 ¦ (0.667, 0.333) (3 d.p.)",
        wrong="pi_r = 2/3, pi_d = 1/3 ¦ pi2=2/3 pi1=1/3 ¦ 33% dry, 67% rainy ¦ x=1/3, y=2/3",
        unreadable="y=2/3, x=1/3",
    ),
    *group(
        sc.explain(FAIR.hitting_probability, 4),
        exact="h_i = i/4 ¦ h_i = i/4 for i = 1, 2, 3 ¦ i/4, 0 < i < 4 ¦ "
        "k/4 for k = 0, 1, ..., 4 ¦ (1/4, 1/2, 3/4) ¦ 1: 1/4 2: 1/2 3: 3/4",
        wrong="h_i = 1 - i/4 ¦ i/4 for i = 1, 2 ¦ i/5 ¦ (3/4, 1/2, 1/4) ¦ (1/4, 1/2)",
    ),
    *group(sc.explain(FAIR.mean_hitting_time, {0, 4}), exact="m_i = i(4 - i) ¦ (3, 4, 3)", wrong="i(5 - i)"),
    *group(
        WEATHER.transition_matrix("n"),
        exact=r"""
        1/3[2 1; 2 1] + ((1/4)^n/3)[1 -1; -2 2] ¦ [1 1; 1 -2][1 0; 0 4^-n][2/3 1/3; 1/3 -1/3]
        \frac13\begin{pmatrix}2&1\\2&1\end{pmatrix} - \frac{4^{-n}}{3}\begin{pmatrix}-1&1\\2&-2\end{pmatrix}
        """,
        wrong="1/3[2 1; 2 1] - ((1/4)^n/3)[1 -1; -2 2] ¦ [2/3 1/3; 1/3 -1/3][1 0; 0 4^-n][1 1; 1 -2]",
        unreadable="[1 1; 1 -2][1 0; 0 4^-n][1 1; 1 -2]^-1 ¦ [1 1; 1 -2] + [1 0 0; 0 1 0]",
    ),
    *group(
        WEATHER,
        exact="""
        .75 .25 / .5 .5 ¦ row 1: 3/4, 1/4; row 2: 1/2, 1/2 ¦ P11 = 3/4, P12 = 1/4, P21 = 1/2, P22 = 1/2
        P(dry,dry) = 3/4, P(rainy,dry) = 1/2, P(dry,rainy) = 1/4, P(rainy,rainy) = 1/2 ¦ 3 / 4 1 / 4; 1 / 2 1 / 2
        """,
        wrong="p_00 = 3/4, p_10 = 1/4, p_01 = 1/2, p_11 = 1/2 ¦ .75 .5 / .25 .5",
    ),
    *group(HIDDEN.filter("a"), exact="1: 1, 2: 0, 3: 0"),
    *group(HIDDEN.viterbi("abc"), exact="1-2-3 ¦ 1, then 2, then 3", wrong="1-3 ¦ 1-3-2"),
    *group(MACHINE.solve(), exact="run if good, fix if bad ¦ Fix when bad and run when good", wrong="always run"),
    *group({"good": "run", "bad": "run"}, exact="always run"),
    *group(
        "2/3",
        exact="""
        2/3 of an hour ¦ 2/3 hour = 40 minutes ¦ 2/3 hours (40 min) ¦ 0.6 recurring ¦ 2 out of 3 ¦ 2/3 cars
        it takes 2/3 days on average ¦ 0.67 (2/3) ¦ 2/3 since 1 - 1/3 = 2/3 ¦ probability 2/3
        """,
        rounded="0.667h ¦ 0.67 hr ¦ 0.67 (67%) ¦ 67% or 0.67 ¦ there is a 67% chance",
        wrong="41 minutes ¦ 2/3 hours = 50 mins ¦ 0.5 (2/3)",
        undecided="40 minutes",
        unreadable="2/3 or 1 ¦ 2/3 hundreds ¦ 2/3 million ¦ 2/3 plus",
    ),
    *group("2h", exact="2h ¦ 2 h", wrong="2"),
    *group("1/3", exact="0.5 (2/3)"),
    *group("1/16", unreadable="0.25 (1/4)"),
    *group(["2/3", "1/3"], exact="pi0 = 2 pi1 = 2/3, pi1 = 1/3", wrong="pi0 = 3 pi1 = 3/4, pi1 = 1/4"),
    *group(sc.PoissonProcess(1).arrival_time(1), exact="exp(1) ¦ exp(0 - x)"),
    *group("18e^(-6)", exact="18 x e^-6"),
    *group(MOTION.maximum(4).sf(1), exact="2P(Z>0.5) ¦ 2(1 - Ф(0.5))"),
    *group(WALK.hitting_probability(0, 1), exact="1 ∧ (1-p)/p"),
    *group(sympy.oo, exact="diverges"),
    *group(
        sc.Queue("lambda", "mu").mean_number(),
        exact="ρ/(1-ρ) where ρ = λ/μ < 1",
        wrong="ρ/(1-ρ) where ρ = λ/μ > 1 ¦ ρ/(1-ρ) where ρ = λ/μ < 1/2",
    ),
    *group(sc.explain(THREE.period), exact="aperiodic ¦ period 1 ¦ 1 (aperiodic)", wrong="periodic with period 2"),
    *group(sc.explain(sc.models.ehrenfest(3).period), exact="2 (periodic) ¦ period 2", wrong="aperiodic"),
    *group(
        sc.explain(THREE.is_irreducible),
        exact="yes, there is only one class ¦ Yes since p12 > 0 and p21 > 0 ¦ yes: 1->2->3->2->1",
        wrong="no, because p13 < 1",
    ),
    *group(
        WALK.classify(),
        exact="""
        null recurrent if p=1/2, else transient ¦ transient unless p=1/2, when it is null recurrent
        if p=1/2 null recurrent, otherwise transient ¦ transient, but null if p=0.5
        """,
        wrong="transient if p=1/2, else null recurrent ¦ null recurrent if p=1/2, else positive recurrent",
    ),
    *group({"supercritical": True}, exact="super critical", wrong="sub critical"),
    *group(
        MOTION.at(4),
        exact="N(0, sd=2) ¦ N(var=4, mean=0) ¦ normal with mean 0 and standard deviation 2 ¦ N(μ=0, σ²=4)",
        wrong="N(0, sd=4) ¦ N(0, σ=4) ¦ N(var=0.5, mean=4)",
        unreadable="N(mean=0, mean=4) ¦ N(0, precision=4)",
    ),
    *group(
        WAIT,
        exact="exp(λ) ¦ Exp(mean=1/λ) ¦ Gamma(rate=λ, shape=1) ¦ Gamma(1, scale=1/λ) ¦ exponential, rate λ",
        wrong="Exp(mean=λ) ¦ Gamma(1, scale=λ) ¦ P(T < t) = λe^(-λt)",
    ),
    *group(
        RETRY.first_passage("done", "try"),
        exact="P(T≥n) = (1-p)^(n-1) ¦ P(T<n) = 1 - (1-p)^(n-1) ¦ geometric with success probability p",
        wrong="P(T≥n) = p(1-p)^(n-1) ¦ P(T<n) = p(1-p)^(n-1) ¦ P(T≥n) = (1-p)^n",
    ),
]


@pytest.mark.parametrize(("text", "key", "options", "kind"), TABLE, ids=[row[0][:40] for row in TABLE])
def test_typed_answer(text, key, options, kind):
    verdict = sc.check(text, key, **options)
    assert verdict.kind == kind, verdict


TWO_STEPS = sc.explain(WEATHER.transition_matrix, 2, entry=("dry", "rainy"))
SWITCH = sc.ContinuousChain({0: {1: 1}, 1: {0: 3}})


@pytest.mark.parametrize(
    ("text", "key", "reason"),
    [
        ("5/8", TWO_STEPS, "transposed"),
        ("1/4", TWO_STEPS, "off-by-one"),
        ("3/8", TWO_STEPS, "wrong-start"),
        ("11/16", TWO_STEPS, "complement"),
        ("1/2", sc.explain(SWITCH.stationary_distribution, entry=0), "jump-chain"),
        ("4/9", sc.explain(THREE.stationary_distribution, entry=1), "order"),
        ("3", sc.explain(FAIR.mean_hitting_time, {0, 4}, entry=2), "wrong-start"),
        ("1/4", sc.explain(FAIR.mean_hitting_time, {0, 4}, entry=2), "reciprocal"),
        ("1", sc.explain(SPLIT.hitting_probability, 4, entry=3), "different"),
        ("(1-p)/p", WALK.hitting_probability(0, 1), "missing-case"),
        ("e^(-λt)", WAIT, "not-normalised"),
        ("1 - e^(-λt)", WAIT, "cumulative"),
        ("p(1-p)^n", RETRY.first_passage("done", "try"), "off-by-one"),
    ],
)
def test_the_slip_is_named(text, key, reason):
    assert sc.check(text, key).reason == reason


def test_a_hint_keeps_back_where_a_formula_holds():
    key = sc.Queue("lambda", "mu").mean_number()
    assert "λ < μ" in sc.check("λ/(μ - λ)", key).message
    assert "λ < μ" not in sc.check("λ/(μ - λ)", key, hint=True).message


def test_a_step_may_have_words_round_it():
    key = sc.explain(FAIR.mean_hitting_time, {0, 4}, start=2)
    assert sc.check_steps(["k_2 = 1 + k_1 because k_1 = k_3", "Therefore k_2 = 4 steps"], key).kind == "exact"


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("{0}, {4} closed; {1, 2, 3} open", True),
        ("{0}, {1, 2, 3} (transient), {4}", True),
        ("{0}, {4} transient; {1, 2, 3} recurrent", False),
        ("{0} (closed), {1, 2, 3} (closed), {4} (closed)", False),
    ],
)
def test_the_kind_beside_a_class_must_be_true(answer, correct):
    assert sc.check(answer, sc.explain(sc.models.gamblers_ruin(4, "p").communicating_classes)).correct == correct


def test_endless_nines_are_the_next_number():
    assert [sc.check(answer, "1/2").correct for answer in ("0.4999...", "0.4999")] == [True, False]
