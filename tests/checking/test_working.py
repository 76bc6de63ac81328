"""Answers that come with their working, with other results, or with claims of their own. Model-labelled."""

import pytest

import symchain as sc
from tests.checking.table import DYING, LAZY, RETRY, SPLIT, THREE, TWO, WEATHER, group
from tests.checking.test_other_models import CHOICE, FAMILY, HIDDEN

FAIR = sc.models.gamblers_ruin(4, "1/2")
WAIT = sc.PoissonProcess(3).arrival_time(1)

TABLE = [
    *group(
        "2",
        exact="""
        λ/(μ - λ) = 2/(3 - 2) = 2 ¦ ρ/(1 - ρ) = 2 ¦ Lq/λ = 2 ¦ ρ = 2/3, L = ρ/(1 - ρ) ¦ 3x = 6 => x = 2 ¦ (a) 2 ¦ two
        2 by Little's law ¦ The mean number of jobs on day 3 is 2 ¦ £2 ¦ 2 customers/hour ¦ 2 per day ¦ (P^2)_{12} = 2
        """,
        wrong="λ/(μ - λ) = 3 ¦ λ/(μ - λ) = 1/3 = 2 ¦ 3x = 2 ¦ x = 2, so y = 3 ¦ L = 1, W = 3 ¦ 2/h ¦ three",
        undecided="L = 2, W = 1 ¦ W = 1, L = 2 ¦ s = 1 or s = 2 ¦ 120 per hour",
    ),
    *group("14/3", exact="14/3 ≈ 5 steps ¦ 4.6̅ ¦ 14/3, i.e. 4.67 ¦ 14/3 -> 4.67 ¦ 4 and 2/3", wrong="14/3 ≈ 4"),
    *group("1", exact=r"\sum_{k=1}^\infty 1/2^k", wrong=r"\sum_{k=0}^\infty 1/2^k"),
    *group("1250000", exact="1,250,000 ¦ 1 250 000 ¦ 1,250,000.0"),
    *group("5/4", exact="1{,}25", unreadable="1{,}250"),
    *group(
        sc.explain(FAIR.mean_hitting_time, {0, 4}, start=2),
        exact="m1 = 3, m2 = 4, m3 = 3 ¦ k_2 = 1 + k_1, k_1 = 3",
        wrong="m1 = 4, m2 = 3",
        undecided="m1 = 4, m3 = 4",
    ),
    *group(
        DYING,
        exact="""
        η = 1 for p ≤ 1/2 and η = (1-p)/p for p > 1/2 ¦ If p ≤ 1/2, η = 1. If p > 1/2, η = (1-p)/p.
        1 (p ≤ 1/2), (1-p)/p (p > 1/2) ¦ 1 if p ≤ 1/2⏎(1-p)/p if p > 1/2 ¦ x = 1 if p ≤ 1/2, otherwise x = (1-p)/p
        """,
        wrong="η = 1 for p > 1/2 and η = (1-p)/p for p ≤ 1/2 ¦ 1 if p > 1/2⏎(1-p)/p if p ≤ 1/2",
    ),
    *group(
        "p < 1/2",
        exact="The queue is stable when p < 1/2 ¦ p/(1 - p) < 1, so p < 1/2 ¦ ρ < 1, i.e. p < 1/2",
        wrong="stable when p > 1/2",
        undecided="transient if p < 1/2",
    ),
    *group(
        sc.explain(SPLIT.hitting_probability, 4),
        exact="h_1 = 0, h_2 = 0, so h_3 = 1/3",
        wrong="h_1 = 1, h_2 = 1, so h_3 = 1/3",
    ),
    *group(FAMILY.pgf("s"), exact="G(z) = (1 + z + 2z^2)/4", wrong="G(z) = (1 + 2z + z^2)/4"),
    *group(
        WEATHER.stationary_distribution(),
        exact="""
        rain: 1/3, dry: 2/3 ¦ dry - 2/3, rainy - 1/3 ¦ 1/3 (rainy), 2/3 (dry) ¦ (R, D) = (1/3, 2/3)
        (1/3, 2/3) in the order rainy, dry ¦ π1 = 2π2, so π = (2/3, 1/3) ¦ - dry: 2/3⏎- rainy: 1/3
        """,
        wrong="rain: 2/3, dry: 1/3 ¦ (R, D) = (2/3, 1/3) ¦ (2/3, 1/3) for (rainy, dry) ¦ uniform",
    ),
    *group(TWO.stationary_distribution(), exact="π0 = b/(a + b), π1 = 1 - π0", wrong="π0 = b/(a + b), π1 = π0"),
    *group(LAZY.stationary_distribution(), exact="uniform ¦ 1/3 each ¦ all 1/3"),
    *group(sc.models.ehrenfest(4).stationary_distribution(), exact="Binomial(4, 1/2)", wrong="Bin(3, 1/2)"),
    *group(sc.explain(SPLIT.stationary_distribution), exact="a(2/3, 1/3, 0, 0) + (1 - a)(0, 0, 0, 1), 0 ≤ a ≤ 1"),
    *group(
        WEATHER,
        exact="[3/4 1/2; 1/4 1/2]^T ¦ |3/4 1/4|⏎|1/2 1/2| ¦ (I - Q)^-1 = [3/4 1/4; 1/2 1/2] ¦ "
        "[1/2 1/2; 1/4 3/4] in the order rainy, dry",
        wrong="[[3/4, 1/4], [1/2, 1/2]]^T ¦ ((3/4, 1/4), (1/2, 1/2))' ¦ [3/4 1/4; 1/2 1/2] for (rainy, dry)",
    ),
    *group(WEATHER.eigenvalues(), exact="1 1/4 ¦ [1. 0.25]"),
    *group(LAZY.eigenvalues(), exact="1, (1 +- sqrt(3)i)/4", rounded="1, 0.25 + 0.433j, 0.25 - 0.433j"),
    *group(
        sc.explain(SPLIT.transient_states),
        exact="3 is transient; 1, 2, 4 are recurrent ¦ recurrent: 1, 2, 4, transient: 3 ¦ 3, because it leads to 4",
        wrong="3 is recurrent ¦ absorbing: 3",
    ),
    *group(
        sc.explain(SPLIT.recurrent_classes),
        exact="Recurrent: {1, 2}, {4}. Transient: {3} ¦ {1, 2} (closed), {3} (open), {4} (absorbing)",
        wrong="{1, 2} closed, {4} open",
    ),
    *group(sc.explain(SPLIT.communicating_classes), exact="There are 3 classes: {1, 2} - closed; {3} - open; {4}"),
    *group(
        sc.explain(THREE.is_reversible),
        exact="It is ¦ Yes, as it has no cycles",
        wrong="It isn't",
        unreadable="Yes, it is not reversible ¦ no comment",
    ),
    *group(
        WAIT,
        exact="3e^(-3t), t > 0 ¦ S(t) = e^(-3t) ¦ cdf: 1 - e^(-3t) ¦ EXP(3) ¦ Exp(rate 3)",
        wrong="3e^(-3t) for t < 0 ¦ 3e^(-3t), 0 < t < 1 ¦ cdf = 3e^(-3t)",
    ),
    *group(
        sc.PoissonProcess("lambda").arrival_time(1, given={(0, 2): 1}),
        exact="uniform on [0, 2] ¦ U[0, 2] ¦ P(S ≤ s) = s/2",
        wrong="1/2, s > 0 ¦ P(S ≤ s) = 1",
    ),
    *group(RETRY.first_passage("done", "try"), wrong="p(1 - p)^(n - 1) for n ≥ 3"),
    *group(
        sc.Queue(2, 3, servers=2).stationary_distribution(),
        exact="π_0 = 1/2, π_n = (1/3)^n for n ≥ 1 ¦ π0 = 1/2; πn = 2π0(1/3)^n",
        wrong="(1/3)^n ¦ π_0 = 1/3, π_n = (1/3)^n",
    ),
    *group(
        sc.Queue(2, 3, capacity=3).stationary_distribution(),
        exact="(27/65)(2/3)^n, n = 0, 1, 2, 3 ¦ π_0 = 27/65, π_n = (2/3)^n π_0",
        wrong="(27/65)(2/3)^n, n = 0, 1, 2",
    ),
    *group(FAMILY.generation(1), exact="0 w.p. 1/4, 1 w.p. 1/4, 2 w.p. 1/2 ¦ P(Z_1=0)=.25, P(Z_1=1)=.25, P(Z_1=2)=.5"),
    *group(
        HIDDEN.viterbi("aab"),
        rounded="HHL with probability 0.068 ¦ H, H, L (probability 0.068)",
        wrong="HHL with probability 1/2 ¦ H → L → L⏎joint probability 1701/25000",
    ),
    *group(
        CHOICE.solve(), wrong="state  value  action⏎s  1  stay⏎t  2  stay ¦ state  value  action⏎s  3  go⏎t  2  stay"
    ),
]


@pytest.mark.parametrize(("text", "key", "options", "kind"), TABLE, ids=[row[0][:40] for row in TABLE])
def test_typed_answer(text, key, options, kind):
    verdict = sc.check(text, key, **options)
    assert verdict.kind == kind, verdict


@pytest.mark.parametrize(
    ("text", "key"),
    [("1/1-p", "1/(1 - p)"), ("(1/2)^n-1", "2/2^n"), ("2/3^n", "(2/3)^n"), ("4.5e-3", "9/2*exp(-3)"), ("4·5", "9/2")],
)
def test_brackets_that_were_left_out_are_named(text, key):
    verdict = sc.check(text, key)
    assert (verdict.kind, verdict.reason) == ("wrong", "brackets")


def test_a_line_of_working_may_hold_several_steps():
    assert sc.check_steps(["m = 1 + (1 - p)m => pm = 1, so m = 1/p"], "1/p").kind == "exact"
    assert sc.check_steps(["m = 1 + (1 - p)m => pm = 2, so m = 1/p"], "1/p").kind == "wrong"


def test_a_formula_with_too_many_decimals_to_fit_is_not_called_wrong():
    answer = " + ".join(f"{1 / k:#.3g}e^(-{k}t)" for k in range(3, 23))
    key = " + ".join(f"exp(-{k}t)/{k}" for k in range(3, 23))
    assert sc.check(answer, key).kind == "undecided"


@pytest.mark.parametrize(
    "text",
    [
        "Ei(9^99)",
        "Sum(oo, (k, 0, oo))",
        "exp(acos(Sum(e, (k, 1, oo)) + e))",
        "besseli(1/3, (1 - p)^9999)",
        "1 if p^9999 < 1/2",
    ],
)
def test_a_short_answer_that_could_be_worked_on_for_ever_gets_a_verdict(text):
    assert not sc.check(text, "p").correct
