import itertools
import math
import pickle
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from symchain.algebra.quadrature import Area
from tests.processes.support import agrees, assert_consistent, close, number

R, oo = sympy.Rational, sympy.oo
RUSH = "Piecewise((1 + t, t <= 1), (1/2, t <= 3), (2, True))"
spans = st.tuples(st.integers(0, 4), st.integers(0, 4)).map(lambda ends: tuple(sorted(ends)))
events = st.dictionaries(spans, st.integers(0, 2), max_size=3)


def outcomes(chance):
    """The counts in the four unit cells, where 3 stands for more than any window asks."""
    for counts in itertools.product(range(4), repeat=4):
        weights = (chance(i, n) if n < 3 else 1 - sum(chance(i, j) for j in range(3)) for i, n in enumerate(counts))
        yield counts, math.prod(weights)


def enumerated(chance, *conditions):
    windows = [item for condition in conditions for item in condition.items()]
    return sum(p for counts, p in outcomes(chance) if all(sum(counts[a:b]) == n for (a, b), n in windows))


def rush_cell(i, n):
    mean = [1.5, 0.5, 0.5, 2][i]
    return math.exp(-mean) * mean**n / math.factorial(n)


def trial(_, n):
    return [Fraction(2, 3), Fraction(1, 3), 0][n]


@given(events, events, spans, st.integers(0, 2))
@pytest.mark.parametrize(
    ("process", "cell"),
    [(sc.PoissonProcess(RUSH), rush_cell), (sc.BernoulliProcess("1/3"), trial)],
    ids=["poisson", "bernoulli"],
)
def test_windows_against_enumeration(process, cell, event, condition, window, count):
    assert close(process.probability(event), float(enumerated(cell, event)))
    if not (whole := enumerated(cell, condition)):
        with pytest.raises(sc.NoAnswerError, match="probability zero"):
            process.probability(event, given=condition)
        return
    assert close(process.probability(event, given=condition), float(enumerated(cell, event, condition) / whole))
    expected = enumerated(cell, {window: count}, condition) / whole
    assert close(process.count(*window, given=condition).pmf(count), float(expected))


@settings(max_examples=12)
@given(events, st.integers(1, 3), st.integers(1, 4))
@pytest.mark.parametrize(
    ("process", "cell"),
    [(sc.PoissonProcess(RUSH), rush_cell), (sc.BernoulliProcess("1/3"), trial)],
    ids=["poisson", "bernoulli"],
)
def test_an_arrival_is_late_just_if_the_count_is_short(process, cell, condition, k, time):
    if whole := enumerated(cell, condition):
        short = sum(enumerated(cell, {(0, time): n}, condition) for n in range(k))
        assert close(process.arrival_time(k, given=condition).sf(time), float(short / whole))


def test_bounds_and_sets_of_counts():
    process = sc.PoissonProcess(RUSH)
    expected = sum(p for c, p in outcomes(rush_cell) if c[0] + c[1] >= 2 and c[1] + c[2] in (0, 2) and c[3] < 2)
    assert close(process.probability({2: ">= 2", (1, 3): {0, 2}, (3, 4): "< 2"}), expected)
    assert close(process.probability({2: "> 1"}), process.at(2).sf(1))


@pytest.mark.parametrize(
    ("rate", "k", "condition", "cuts"),
    [
        (2, 3, None, [0, 2, mpmath.inf]),
        (2, 2, {(0, 3): 4}, [0, 3]),
        (2, 2, {(2, 5): 3}, [0, 2, 5]),
        (1, 3, {(1, 3): 1, (2, 4): 1}, [0, 1, 2, 3, 4, mpmath.inf]),
        (lambda t: 3 * t**2, 2, None, [0, 1, 5]),
        ("2exp(-t)", 1, None, [0, 2, mpmath.inf]),
        ("Piecewise((1, t < 2), (3, True))", 2, None, [0, 2, mpmath.inf]),
        ("2t", 1, {(0, 2): 2}, [0, 2]),
    ],
)
def test_arrival_times_against_quadrature(rate, k, condition, cuts):
    law = sc.PoissonProcess(rate).arrival_time(k, given=condition)
    assert_consistent(law, cuts, 2.5 if cuts[-1] > 2 else 1.5, s=0.25 if isinstance(rate, int) else None)


def test_a_bernoulli_time_given_counts_has_the_mean_of_its_probabilities():
    law = sc.BernoulliProcess("3/4").arrival_time(3, given={(1, 4): 1})
    assert close(law.mean(), sum(n * law.pmf(n) for n in range(30)))


@pytest.mark.parametrize(("s", "t"), [(0, 0), (0, 2), (1, 1), (1, 3), (3, 1), (2, 0)])
def test_symbolic_times_hold_in_every_order(s, t):
    process = sc.PoissonProcess("lambda")
    there = process.subs({"lambda": "3/2"})
    point = {"s": s, "t": t, "lambda": "3/2"}
    assert close(number(process.covariance("s", "t"), **point), there.covariance(s, t))
    assert close(number(process.probability({"s": 1, (0, "t"): 1}), **point), there.probability({s: 1, (0, t): 1}))
    assert close(number(process.probability({"s": 0, (0, "t"): 2}), **point), there.probability({s: 0, (0, t): 2}))
    assert close(
        number(sc.PoissonProcess(RUSH).covariance("s", "t"), **point), sc.PoissonProcess(RUSH).at(min(s, t)).mean()
    )


@pytest.mark.parametrize(("m", "n"), [(0, 0), (1, 3), (3, 1), (2, 2)])
def test_symbolic_counts_hold_at_numbers(m, n):
    process, trials = sc.PoissonProcess(2), sc.BernoulliProcess("1/3")
    for ask in (
        lambda m, n: process.probability({(1, 4): m, (3, 5): n}),
        lambda m, n: process.probability({1: m}, given={3: n}),
        lambda m, n: process.count(0, 3, given={1: m}).pmf(n),
        lambda m, n: process.arrival_time(m + 1, given={2: n}).mean(),
        lambda m, n: trials.arrival_time(m + 1).pmf(n),
        lambda m, n: process.race(sc.PoissonProcess(3), m + 1, n + 1),
    ):
        assert close(number(ask(*sympy.symbols("m n")), m=m, n=n), ask(m, n))


def test_a_race_against_first_steps_and_quadrature():
    def wins(mine, theirs):
        return (
            1 if not mine else 0 if not theirs else R(2, 5) * wins(mine - 1, theirs) + R(3, 5) * wins(mine, theirs - 1)
        )

    assert sc.PoissonProcess(2).race(sc.PoissonProcess(3), 3, 4) == wins(3, 4)
    assert sc.PoissonProcess("2t").race(sc.PoissonProcess("3t"), 3, 4) == wins(3, 4)
    expected = mpmath.quad(lambda t: 2 * t * mpmath.exp(-t * t - t) * (1 + t), [0, 8])
    assert close(sc.PoissonProcess("2t").race(sc.PoissonProcess(1), theirs=2), expected)
    assert close(sc.PoissonProcess("max(0, 1 - t)").race(sc.PoissonProcess(0)), 1 - math.exp(-0.5))


def test_an_integral_without_a_closed_form_stays_exact():
    law = sc.PoissonProcess("exp(sin(t))").count(0, 3)
    assert law.mean().has(sympy.Integral) and law.mean().doit() == law.mean()
    with mpmath.workdps(40):
        mean = mpmath.quad(lambda t: mpmath.exp(mpmath.sin(t)), [0, 3])
        assert abs(law.numeric(30).pmf(1) - mean * mpmath.exp(-mean)) < 1e-30
    assert close(sc.PoissonProcess("abs(sin(t))").at(7).mean(), 5 - math.cos(7))


def test_an_infinite_integral_is_not_cut_off_where_the_rate_touches_zero():
    u = sympy.Symbol("u")
    area = Area.over((1 + sympy.cos(sympy.pi * u)) * sympy.exp(-u), u, sympy.S.Zero, oo)
    assert close(area, 1 + 1 / (1 + math.pi**2))


def test_the_example_sheet_is_marked():
    paper = sc.read_sheet(Path(__file__).parents[2] / "examples" / "poisson_brownian.toml").paper()
    typed = ["5e^(-2)", "8e^(-6)", "0.4", "20/27", "40", "1 - Phi(1/sqrt(3))", "0.778", "e/(1 + e)", "p = 1/3", "21"]
    for answer, question in zip(typed, paper.questions, strict=True):
        assert sc.check(answer, question.answer, assume=question.assumptions).correct and question.derivations, answer


def test_simulation():
    process = sc.PoissonProcess(RUSH)
    paths = [[time for time, _ in process.simulate(4, seed)[1:]] for seed in range(700)]
    assert agrees(map(len, paths), process.at(4).mean())
    assert agrees((len(path) > 1 and path[1] <= 0.8 for path in paths), process.arrival_time(2).cdf(0.8))
    trials = sc.BernoulliProcess("1/3")
    assert agrees((trials.simulate(7, seed)[-1] == 2 for seed in range(1000)), trials.at(6).pmf(2))
    assert process.simulate(4, 1) == process.simulate(4, 1) and trials.simulate(0) == []


def test_streams_with_a_shared_source_are_never_taken_for_independent():
    whole, other = sc.PoissonProcess("a"), sc.PoissonProcess("a")
    kept, dropped = whole.split("p")
    copy = pickle.loads(pickle.dumps(kept))
    for first, second in [
        (whole, whole),
        (whole, whole.thin("1/2")),
        (whole.thin("1/2"), whole.thin("1/2")),
        (whole + other, other),
        (kept, whole.split("p")[1]),
        (kept, copy),
        (whole, whole.subs(a=2)),
    ]:
        for join in (first.merge, first.race):
            with pytest.raises(sc.ModelError, match="share a source"):
                join(second)
    assert (copy + dropped.thin(1)).rate == whole.rate and sum([whole, other]).rate == 2 * whole.rate
    assert kept.subs(p=0).at(1).pmf(0) == 1 and kept.subs(p=1).rate == whole.rate
    assert {key: part.rate for key, part in sc.PoissonProcess(6).split({"x": "1/3", "y": "2/3"}).items()} == {
        "x": 2,
        "y": 4,
    }


def test_a_rate_that_may_be_zero():
    mean = sc.PoissonProcess("a", assume="a >= 0").arrival_time(1).mean()
    assert (number(mean, a=0), number(mean, a=2)) == (math.inf, 0.5)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: sc.PoissonProcess(-1), "negative"),
        (lambda: sc.PoissonProcess(lambda t: 1 if t < 2 else 3), "Write a formula"),
        (lambda: sc.PoissonProcess("1 - t"), "negative at t = 2"),
        (lambda: sc.PoissonProcess("(t - 50)(t - 51)"), "negative at t = 101/2"),
        (lambda: sc.PoissonProcess("sin(t)"), "negative"),
        (lambda: sc.PoissonProcess("1/t").at(1), "infinite integral"),
        (lambda: sc.PoissonProcess("Piecewise((1, t < 1), (2, t < 2))").at(3), "not defined"),
        (lambda: sc.PoissonProcess(1).count(3, 1), "Swap"),
        (lambda: sc.PoissonProcess(1).at(-1), "negative"),
        (lambda: sc.PoissonProcess(1).thin("3/2"), "more than 1"),
        (lambda: sc.PoissonProcess(1).thin("t"), "negative"),
        (lambda: sc.PoissonProcess(1).split(["1/2", "1/3"]), "sum to 1"),
        (lambda: sc.PoissonProcess(1).arrival_time(0), "1 or more"),
        (lambda: sc.PoissonProcess(1).probability({1: "1/2"}), "whole number"),
        (lambda: sc.PoissonProcess(1).probability([1, 2]), "mapping"),
        (lambda: sc.PoissonProcess(1).at(1, given={2: ">= 1"}), "exact counts"),
        (lambda: sc.PoissonProcess(1) + 2, "another PoissonProcess"),
        (lambda: sc.PoissonProcess("a").simulate(1), "give values to a"),
        (lambda: sc.BernoulliProcess(2), "more than 1"),
        (lambda: sc.BernoulliProcess("1/2").at("1/2"), "whole number"),
    ],
)
def test_bad_input(ask, message):
    with pytest.raises(sc.ModelError, match=message):
        ask()


def test_the_variance_of_successes_given_their_total():
    tosses = sc.BernoulliProcess("p")
    law = tosses.count(0, 3, given={10: 4})
    assert law.variance() == sum((k - law.mean()) ** 2 * law.pmf(k) for k in range(4)) == R(14, 25)
    first = tosses.count(0, 1, given={"n": 1}).variance()
    assert [number(first, n=n) for n in (1, 2, 4)] == [0, 1 / 4, 3 / 16]


@pytest.mark.parametrize("rate", ["ln(t + 9/10)", "5000 - sqrt(t)", "sqrt(1 - t)", "1 - 2 exp(-10^4 (t - 9.1)^2)"])
def test_a_rate_that_fails_only_early_late_or_briefly_is_refused(rate):
    with pytest.raises(sc.ModelError, match=r"negative|not real"):
        sc.PoissonProcess(rate)


def test_a_parabola_for_a_rate_stays_above_zero():
    assert sc.pretty(sc.PoissonProcess("a t^2 - t + 1").assumptions) == "a > 1/4"


def test_a_long_path_keeps_the_rhythm_of_its_rate():
    times = [time for time, _ in sc.PoissonProcess("1 + sin(2 pi t)").simulate(4000, seed=1)[1:]]
    assert agrees((time % 1 < 0.5 for time in times), R(1, 2) + 1 / sympy.pi)
    assert abs(len(times) - 4000) < 4 * 4000**0.5


def test_rates_with_steps_or_with_a_tangent_in_their_integral():
    assert close(sc.PoissonProcess("floor(t) + 1").at(3).mean(), 6)
    mean = sc.PoissonProcess("1/(2 + cos(t))").at("t").mean()
    assert close(mean.subs("t", sympy.pi), sympy.pi / sympy.sqrt(3))


@pytest.mark.parametrize(("rate", "error"), [("exp(t)", sc.LimitError), ("1/t", sc.ModelError)])
def test_a_path_with_too_many_arrivals_is_refused(rate, error):
    with pytest.raises(error):
        sc.PoissonProcess(rate).simulate(100, seed=1)


def test_a_growing_rate_with_waves_never_dies_away():
    assert sc.PoissonProcess("(1 + t) exp(sin(t))").arrival_time(1).cdf(oo) == 1


def test_a_case_of_the_rate_does_not_restrict_the_others():
    assert number(sc.PoissonProcess("abs(t - a)").at(3).mean(), a="1/2") == 3.25
    with pytest.raises(sc.ModelError):
        sc.PoissonProcess("a exp(-t) - b exp(-2t)").at("1/10").subs(a=1, b=2)


@pytest.mark.parametrize(
    "rate", ["1/((t + a)(t + b))", "t exp(-a t) sin(b t + 1)^2", "sin(a t)^2 cos(b t)^2", "t^3 exp(a t - b t^2)"]
)
def test_mean_counts_where_parameters_meet(rate):
    process = sc.PoissonProcess(rate, assume="a, b > 0")
    mean, height = process.count(1, "u").mean(), sympy.lambdify(sympy.symbols("a b t"), process.rate, "mpmath")
    assert not mean.has(sympy.Integral)
    for a in (1, 2):
        assert close(number(mean, a=a, b=2, u=3), mpmath.quad(lambda t, a=a: height(a, 2, t), [1, 2, 3]))


def test_arrivals_that_may_never_come():
    assert sc.BernoulliProcess(0).arrival_time(1, given={2: 0}).cdf(oo) == 0
    assert sc.PoissonProcess("exp(-a t)", assume="a > 0").arrival_time("k").variance() == oo
    assert sc.PoissonProcess("1/ln(2 + t)").arrival_time(1).cdf(oo) == 1


def test_many_windows_apart():
    chance = sc.PoissonProcess(2).probability({(k, k + 1): ">= 1" for k in range(40)}, given={(0, 1): "< 2"})
    assert close(chance, (1 - sympy.exp(-2)) ** 39 * R(2, 3))
