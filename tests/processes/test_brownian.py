import itertools
import math
import pickle
import random

import mpmath
import pytest
import sympy

import symchain as sc
from tests.processes.support import agrees, assert_consistent, close, number

R, oo, inf = sympy.Rational, sympy.oo, mpmath.inf
DRIFTS = ["-1/2", 0, "3/4"]


def motion(drift):
    return sc.BrownianMotion(drift, variance=2, start=1)


@pytest.mark.parametrize("drift", DRIFTS)
def test_laws_against_quadrature(drift):
    x = motion(drift)
    assert_consistent(x.at(2), [-30, 1, 30], 2, s=0.5)
    assert_consistent(x.maximum(2), [1, 5, 30], 2, s=0.5)
    assert_consistent(x.minimum(2), [-30, -3, 1], 0, s=0.5)
    assert_consistent(x.first_passage(3), [0, 2, 20, inf], 2, s=-0.5)
    assert_consistent(x.bridge(2, 3).maximum(), [3, 5, 20], 4, s=0.5)
    assert_consistent(x.bridge(2, 3).minimum(), [-20, -1, 1], 0, s=0.5)
    assert_consistent(x.geometric().at("1/10"), [0, 3, 30, 600], 2, s=None if drift else -0.5)
    assert_consistent(x.geometric().minimum("1/2"), [0, 1, mpmath.e], 2)


@pytest.mark.parametrize("drift", DRIFTS)
def test_a_later_maximum_averages_over_the_value_at_its_start(drift):
    x, mu, level = motion(drift), number(drift), 2
    law, w = x.maximum(3, since=1), sympy.Symbol("w")
    below = sympy.lambdify(w, sc.BrownianMotion(drift, 2).maximum(2).cdf(w), "mpmath")
    expected = mpmath.quad(lambda y: mpmath.npdf(y, 1 + mu, 2**0.5) * below(level - y), [-20, 0, level])
    step = R(1, 10**6)
    assert close(law.cdf(level), expected)
    assert close(law.pdf(level), (law.cdf(level + step) - law.cdf(level - step)) / (2 * step), 1e-8)
    assert close(law.mean(), x.maximum(2).mean() + mu) and close(law.variance(), x.maximum(2).variance() + 2)


def test_the_maximum_over_all_time():
    x = motion("-1/2")
    assert close(x.maximum(oo).sf(3), x.maximum(4000).sf(3)) and x.maximum(oo).sf(3) == x.hitting_probability(3)
    assert_consistent(x.maximum(oo, since=1), [-20, 0, 20, 150], 2)
    assert motion(0).maximum(oo).sf(100) == 1


@pytest.mark.parametrize("drift", DRIFTS)
def test_exits_solve_their_boundary_value_problems(drift):
    x, s = sympy.Symbol("x"), R(1, 10)
    process = sc.BrownianMotion(drift, 2, x, assume="-1 < x < 2")
    law = process.first_passage([-1, 2])
    chance, mean = process.hitting_probability(2, avoid=-1), process.mean_hitting_time([2, -1, 5])
    for u, source, ends in [
        (chance, 0, (0, 1)),
        (mean, 1, (0, 0)),
        (law.moment(2), 2 * mean, (0, 0)),
        (law.mgf(s), s * law.mgf(s), (1, 1)),
        (law.mgf(-s), -s * law.mgf(-s), (1, 1)),
    ]:
        assert abs((u.diff(x, 2) + R(drift) * u.diff(x) + source).subs(x, R(1, 3)).evalf()) < 1e-12
        assert all(abs(u.subs(x, end).evalf() - value) < 1e-12 for end, value in zip((-1, 2), ends))
    law, step = law.subs(x=0), R(1, 10**6)
    assert close(law.sf(R(1, 100)), 1) and law.mgf(5) is oo
    assert close(law.pdf(1), (law.cdf(1 + step) - law.cdf(1 - step)) / (2 * step), 1e-8)
    near = sc.BrownianMotion(drift, 2)
    assert close(near.first_passage([-1, 30]).cdf(1), near.first_passage(-1).cdf(1))


@pytest.mark.parametrize(
    "ask",
    [
        lambda x, a, b: x.hitting_probability(a, avoid=b),
        lambda x, a, b: x.mean_hitting_time([a, b]),
        lambda x, a, _: x.hitting_probability(a),
        lambda x, a, _: x.first_passage(a).cdf(2),
        lambda x, *_: x.maximum(2).mean(),
    ],
)
def test_symbolic_levels_and_drift_hold_in_every_case(ask):
    formula = ask(motion("mu"), "a", "b")
    for drift, (a, b) in itertools.product(DRIFTS, [(2, -1), (-1, 2), (3, 2), (2, 3), (1, 2), (2, 1)]):
        assert close(number(formula, mu=drift, a=a, b=b), ask(motion(drift), a, b))


@pytest.mark.parametrize(("s", "t"), [(0, 2), (1, 1), (1, 3), (3, 1)])
def test_symbolic_times_hold_in_every_order(s, t):
    x = motion("3/4")
    for ask in (
        lambda s, t: x.at(s, given={t: 5}).mean(),
        lambda s, t: x.at(s, given={t: 5}).variance(),
        lambda s, t: x.at(4, given={t: 5}).variance(),
        lambda s, t: x.combination({s: 2, 4: -1, f"{t}*1": 1}).variance(),
        lambda s, t: x.integrated().covariance(s, t),
        lambda s, t: x.geometric().covariance(s, t),
        lambda s, t: x.bridge(4).covariance(s, t),
    ):
        assert close(number(ask("s", "t"), s=s, t=t), ask(s, t))


def test_time_zero():
    x = motion("3/4")
    for law in (x.at(0), x.at("t").subs(t=0), x.maximum(0), x.maximum("t").subs(t=0), x.at(2, given={2: 1})):
        assert (law.mean(), law.variance(), law.cdf(1), law.cdf("0.99")) == (1, 0, 1, 0)
    assert x.first_passage(2).cdf(0) == 0 and x.first_passage(1).cdf(0) == 1


@pytest.mark.parametrize("drift", ["-1/2", 0])
def test_extremes_against_simulation(drift):
    """Between two points of a path the maximum is that of a bridge, which is drawn exactly."""
    x, source = motion(drift), random.Random(1)
    paths = [[value for _, value in x.simulate(3, seed, steps=3)] for seed in range(2000)]
    peaks = [
        [(a + b + math.sqrt((b - a) ** 2 - 4 * math.log(source.random()))) / 2 for a, b in itertools.pairwise(path)]
        for path in paths
    ]
    assert agrees(map(max, peaks), x.maximum(3).mean())
    assert agrees((max(own[1:]) > 2 for own in peaks), x.maximum(3, since=1).sf(2))
    assert agrees((own[0] > 2 for own in peaks), x.first_passage(2).cdf(1))
    assert agrees((0 < path[1] < 2 and path[3] > 1 for path in paths), x.probability({1: (0, 2), 3: "> 1"}))


def test_derived_processes_against_simulation():
    x = motion("3/4")
    for process in (
        x.bridge(2, 5),
        x.integrated(),
        x.bridge(2, 5).integrated(),
        sc.BrownianMotion(0, "1/10").geometric(),
    ):
        paths = [[value for _, value in process.simulate(2, seed, steps=4)] for seed in range(400)]
        means = [number(process.at(time).mean()) for time in ("1/2", "3/2")]
        assert agrees((path[3] for path in paths), means[1])
        assert agrees(((path[1] - means[0]) * (path[3] - means[1]) for path in paths), process.covariance("1/2", "3/2"))


def test_bounds_at_two_times_against_quadrature():
    x = motion("3/4")
    joint = mpmath.quad(lambda y: mpmath.npdf(y, 1.75, 2**0.5) * mpmath.ncdf(2, y + 1.5, 2), [1, 20])
    assert close(x.probability({3: "<= 2"}, given={1: "> 1"}), joint / x.at(1).sf(1))
    assert x.probability({3: "<= 2"}, given={1: 1}) == x.at(3, given={1: 1}).cdf(2)


def test_a_far_tail_keeps_its_digits():
    with mpmath.workdps(30):
        assert abs(sc.BrownianMotion().numeric(20).at(1).sf(30) / mpmath.ncdf(-30) - 1) < 1e-19


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (lambda w: w.at(4).cdf(3) - w.at(4).cdf(1), "Φ(3/2) - Φ(1/2)"),
        (lambda w: w.at(4).cdf(-1), "1 - Φ(1/2)"),
        (lambda w: w.maximum("t").sf("a"), "2(1 - Φ(a/√t))"),
        (lambda w: w.at(1).quantile("0.95"), "Φ⁻¹(19/20)"),
    ],
)
def test_normal_probabilities_print_with_phi(value, text):
    assert sc.pretty(value(sc.BrownianMotion())) == text


def test_printed_answers_are_accepted_by_the_checker():
    x = sc.BrownianMotion("mu", "sigma^2", assume="a, b, t > 0")
    answers = [x.at("t").pdf("y"), x.at("t").sf("a"), x.maximum("t").sf("a"), x.first_passage("a").pdf("t")]
    answers += [x.hitting_probability("a", avoid="-b"), motion(1).maximum(2).mean(), motion(1).geometric().at(1).cdf(5)]
    for answer in answers:
        for printed in (sc.pretty(answer), sc.latex(answer)):
            assert sc.check(printed, answer, assume=x.assumptions).kind == "exact", printed


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: sc.BrownianMotion(variance=-1), "negative"),
        (lambda: sc.BrownianMotion(variance=0), "must be positive"),
        (lambda: sc.BrownianMotion(drift="2t"), "cannot vary"),
        (lambda: motion(0).at(-1), "negative"),
        (lambda: motion(0).maximum(1, since=2), "later"),
        (lambda: motion(0).bridge().at(2), "ends at time 1"),
        (lambda: motion(0).hitting_probability(2, avoid=2), "both"),
        (lambda: motion(0).geometric().at(2, given={1: -1}), "always positive"),
        (lambda: motion(0).probability({1: 0}), "probability zero"),
        (lambda: motion(0).at(2, given={1: "> 0"}), "call probability"),
        (lambda: motion(0).combination({}), "empty"),
    ],
)
def test_bad_input(ask, message):
    with pytest.raises(sc.ModelError, match=message):
        ask()


def test_an_admitted_time_zero_has_its_case():
    w = sc.BrownianMotion(assume="0 <= s <= t")
    assert [number(w.at("t").cdf("x"), t=0, x=x) for x in (-1, 0, 1)] == [0, 1, 1]
    assert number(w.probability({"t": "> 0"}), t=0) == number(w.first_passage(1).cdf("t"), t=0) == 0
    assert number(w.maximum("t").sf(0), t=0) == 0
    assert close(number(w.maximum("t", since="s").sf(1), s=0, t=2), w.maximum(2).sf(1))


def test_a_new_time_is_positive_but_a_law_may_go_to_zero():
    law = pickle.loads(pickle.dumps(sc.BrownianMotion("m").at("t")))
    assert sc.pretty(law.assumptions) == "t > 0"
    assert sc.pretty(law.subs(m=0).cdf("x")) == "Φ(x/√t)"
    assert law.subs(t=0).cdf(0) == 1


def test_signs_at_three_times():
    source = random.Random(1)
    paths = [list(itertools.accumulate(source.gauss() for _ in range(3))) for _ in range(20_000)]
    found = sc.BrownianMotion().probability({1: "> 0", 2: "< 0", 3: "> 0"})
    assert agrees((a > 0 > b and c > 0 for a, b, c in paths), found)
    with pytest.raises(sc.NoClosedFormError):
        sc.BrownianMotion().probability({1: "> 1", 2: "< 0", 3: "> 0"})


def test_the_highest_price_over_a_later_window():
    x = sc.BrownianMotion("1/4")
    law = x.geometric().maximum(2, since=1)
    assert close(law.sf(3), x.maximum(2, since=1).sf(sympy.log(3)))
    assert close(law.mean(), x.geometric().at(1).mean() * x.geometric().maximum(1).mean())


def test_a_formula_has_no_false_value_where_the_variance_vanishes():
    motion = sc.BrownianMotion()
    assert motion.probability({"t": "> 0"}).subs("t", 0) == 0
    assert motion.at("t", given={1: 0}).cdf(0).subs("t", 1) == 1
    assert motion.maximum("t").sf(0).subs("t", 0) == 0
    assert not motion.at("t").cdf("x").has(sympy.Piecewise)


def test_the_extreme_after_a_symbolic_time():
    law, there = sc.BrownianMotion("m").minimum(oo, since="s"), sc.BrownianMotion(2).minimum(oo, since=3)
    for question in (lambda x: x.mean(), lambda x: x.variance(), lambda x: x.cdf(5)):
        assert close(number(question(law), m=2, s=3), question(there))


def test_no_case_of_a_probability_is_false_at_time_zero():
    W = sc.BrownianMotion()
    assert number(W.probability({"s": "> 0"}, given={"t": "< 0"}), s=0, t=1) == 0
    assert number(sc.BrownianMotion(1, assume="t >= 0").maximum("t").mean(), t=0) == 0
    assert close(number(W.geometric().at("t").mgf(2), t=0), sympy.exp(2))
    assert close(number(sc.BrownianMotion(1).maximum("t", since="s").cdf(0), s=1, t=1), mpmath.ncdf(-1))


def test_infinite_bounds_and_a_price_that_falls_to_nothing():
    W = sc.BrownianMotion()
    assert [W.probability({1: bound}) for bound in ((oo, 3), (0, -oo), (-oo, oo), "> oo")] == [0, 0, 1, 0]
    assert W.geometric().minimum(oo).cdf(0) == 1


def test_bounds_on_a_price():
    price = sc.BrownianMotion("1/20", "1/25", "ln(100)").geometric()
    assert close(price.probability({2: (0, 120)}, given={1: 110}), price.at(2, given={1: 110}).cdf(120))
    paths = (price.simulate(3, seed, steps=3, given={1: 110}) for seed in range(2000))
    chance = price.probability({2: "> 120", 3: (100, 130)}, given={1: 110})
    assert agrees((path[2][1] > 120 and 100 < path[3][1] < 130 for path in paths), chance)
