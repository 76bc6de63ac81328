import pickle

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from tests.processes.support import agrees, close, number

R = sympy.Rational
KERNELS = {
    "exp(-(s - t)^2/2)": lambda s, t: mpmath.exp(-((s - t) ** 2) / 2),
    "exp(-abs(s - t))": lambda s, t: mpmath.exp(-abs(s - t)),
    "1/(1 + (s - t)^2)": lambda s, t: 1 / (1 + (s - t) ** 2),
    "min(s, t)": min,
}


def regression(kernel, noise, data, at):
    """The mean is t."""
    times, at = [mpmath.mpf(time.p) / time.q for time in data], mpmath.mpf(at.p) / at.q
    matrix = mpmath.matrix([[kernel(s, t) + noise * (s == t) for t in times] for s in times])
    shared = mpmath.matrix([kernel(s, at) for s in times])
    weights = mpmath.lu_solve(matrix, shared)
    mean = at + sum(w * (y - s) for w, y, s in zip(weights, data.values(), times))
    return mean, kernel(at, at) - sum(w * c for w, c in zip(weights, shared))


times = st.integers(1, 12).map(lambda k: R(k, 3))


@given(
    st.sampled_from(list(KERNELS)),
    st.sampled_from([0, 1]),
    st.dictionaries(times, st.integers(-3, 3), min_size=1, max_size=3),
    times,
)
def test_exact_regression_against_a_linear_solve(kernel, noise, data, at):
    law = sc.GaussianProcess("t", kernel, noise).at(at, given=data)
    with mpmath.workdps(40):
        mean, variance = regression(KERNELS[kernel], noise, data, at)
    assert not law.mean().has(sympy.Float) and close(law.mean(), mean) and close(law.variance(), variance)


@pytest.mark.parametrize(("kernel", "noise"), [("exp(-(s - t)^2/2)", 0), ("exp(-abs(s - t))", 1), ("min(s, t)", 0)])
def test_numeric_regression_has_every_digit_right(kernel, noise):
    data, at = {R(k, 4): k * k % 5 for k in range(1, 31)}, R(22, 7)
    law = sc.GaussianProcess("t", kernel, noise).numeric(25).at(at, given=data)
    with mpmath.workdps(90):
        for found, expected in zip((law.mean(), law.variance()), regression(KERNELS[kernel], noise, data, at)):
            assert abs(found / expected - 1) < 1e-24


def test_numeric_regression_finds_exact_zeros_and_low_ranks():
    smooth = sc.GaussianProcess(0, "exp(-(s - t)^2)").numeric(10)
    odd = {k: k for k in (-3, -2, -1, 1, 2, 3)}
    assert smooth.at(0, given=odd).mean().is_zero and smooth.at(2, given=odd).variance().is_zero
    line = sc.GaussianProcess(0, "1 + s t").numeric(10).at(50, given={k: 2 * k + 1 for k in range(20)})
    assert close(line.mean(), 101) and line.variance().is_zero
    assert close(sc.GaussianProcess(0, "cos(s - t)").at(3, given={0: 1, 1: "cos(1)"}).mean(), sympy.cos(3))


@settings(max_examples=10)
@given(st.dictionaries(times, st.integers(-3, 3), max_size=5), times, times)
def test_the_markov_shortcut_agrees_with_the_general_routine(data, s, t):
    pairs = [
        (sc.BrownianMotion(2, 3, 1), sc.GaussianProcess("1 + 2t", "3min(s, t)")),
        (sc.BrownianMotion().bridge(5, 10), sc.GaussianProcess("2t", "min(s, t) - s t/5")),
    ]
    for short, general in pairs:
        assert short.at(t, given=data).mean() == general.at(t, given=data).mean()
        assert short.covariance(s, t, given=data) == general.covariance(s, t, given=data)


def test_an_integral_against_quadrature():
    process = sc.GaussianProcess("t", "exp(-abs(s - t))").integrated()
    expected = mpmath.quad(lambda u: 2 - mpmath.exp(-u) - mpmath.exp(u - 3), [0, 1])
    assert close(process.covariance(3, 1), expected) and process.at(3).mean() == R(9, 2)


def test_parameters_hold_where_the_noise_vanishes():
    process = sc.GaussianProcess(0, "v exp(-(s - t)^2/l)", "w", assume="w >= 0")
    formula = process.at("x", given={0: 1, 1: 3}).variance()
    for point in ({"v": 2, "l": 3, "w": 0}, {"v": 1, "l": 1, "w": 2}):
        assert close(number(formula, x=-2, **point), process.subs(point).at(-2, given={0: 1, 1: 3}).variance())


def test_paths_and_the_band_follow_the_posterior():
    process, data = sc.GaussianProcess(0, "exp(-(s - t)^2/2)"), {0: 1, 2: 3}
    paths = [[value for _, value in process.simulate(2, seed, steps=2, given=data)] for seed in range(300)]
    law = process.at(1, given=data)
    assert agrees((path[1] for path in paths), law.mean()) and all(close(path[2], 3) for path in paths)
    ax = process.plot_band(0, 2, given=data)
    assert close(ax.lines[0].get_ydata()[60], law.mean())
    top = max(y for x, y in ax.collections[0].get_paths()[0].vertices if x == 1)
    assert close(top, law.mean() + 2 * law.std())


@pytest.mark.parametrize(
    "ask",
    [
        lambda: sc.GaussianProcess(0, "-1"),
        lambda: sc.GaussianProcess(0, "s"),
        lambda: sc.GaussianProcess(0, "s + t"),
        lambda: sc.GaussianProcess(0, "max(s, t)"),
        lambda: sc.GaussianProcess(0, "exp(-(s - t)^4)"),
        lambda: sc.GaussianProcess(0, "min(s, t) - s t").at(2),
        lambda: sc.GaussianProcess(0, "1 - abs(s - t)").covariance(0, 5),
        lambda: sc.GaussianProcess(0, "1 - abs(s - t)").numeric().at(1, given=dict.fromkeys(range(0, 30, 3), 0)),
    ],
)
def test_a_kernel_that_is_no_covariance(ask):
    with pytest.raises(sc.ModelError, match="no covariance"):
        ask()


def test_impossible_and_oversized_conditions():
    with pytest.raises(sc.NoAnswerError, match="can only be 3"):
        sc.GaussianProcess(0, "1 + s t").at(5, given={0: 1, 1: 2, 2: 4})
    with pytest.raises(sc.NoAnswerError, match="can only be 0"):
        sc.BrownianMotion().at(5, given={0: 1, 1: 2, 2: 4})
    with pytest.raises(sc.LimitError, match="numeric"):
        sc.GaussianProcess(0, "exp(-(s - t)^2)").at("1/2", given=dict.fromkeys(range(40), 1))


@pytest.mark.parametrize(
    "ask",
    [
        lambda: sc.BrownianMotion().combination({f"t{i}": 1 for i in range(7)}).cdf(1),
        lambda: sc.PoissonProcess(1).probability({f"t{i}": 1 for i in range(7)}),
        lambda: sc.PoissonProcess(1).arrival_time(10**5, given={(1, 2): 3}),
        lambda: sc.ExponentialClocks([f"a{i}" for i in range(8)]).sum().pdf(1),
        lambda: sc.PoissonProcess(10**9).simulate(1),
    ],
)
def test_what_would_take_too_long_is_refused(ask):
    with pytest.raises(sc.LimitError):
        ask()


MODELS = [
    lambda a: sc.PoissonProcess(f"{a}*(1 + t)"),
    lambda a: sc.PoissonProcess(1).thin(f"1/(1 + {a})") + sc.PoissonProcess(a),
    lambda a: sc.PoissonProcess(a).compound({1: "1/2", -2: "1/2"}),
    lambda a: sc.BernoulliProcess(f"1/(1 + {a})").thin("1/2"),
    lambda a: sc.BrownianMotion(a),
    lambda a: sc.BrownianMotion(variance=a).bridge(3).integrated(),
    lambda a: sc.BrownianMotion(a).geometric(),
    lambda a: sc.GaussianProcess(a, "exp(-(s - t)^2)"),
    lambda a: sc.PolyaUrn(a),
    lambda a: sc.IndependentProduct({2: "1/2", 3: "1/2"}, start=a),
]


@pytest.mark.parametrize("build", MODELS)
def test_what_every_process_does(build):
    model, there = build("a"), build(2)
    copy = pickle.loads(pickle.dumps(model))
    assert copy == model and repr(copy) == repr(model) and model._repr_latex_().startswith("$")
    mean = there.at(2).mean()
    assert close(copy.subs(a=2).at(2).mean(), mean) and close(
        pickle.loads(pickle.dumps(model.at(2))).subs(a=2).mean(), mean
    )
    assert close(there.numeric(20).at(2).mean(), mean) and there.numeric(20).at(2).mean().is_Float
    assert (
        there.simulate(3, seed=1) == there.simulate(3, seed=1) and len(there.plot_paths(3, count=2, seed=1).lines) == 2
    )


@pytest.mark.parametrize(("kernel", "variance"), [("min(s, t, 1)", R(7, 3)), ("max(0, 1 - abs(s - t))", R(5, 3))])
def test_the_integral_of_a_kernel_in_pieces(kernel, variance):
    process, middles = sc.GaussianProcess(0, kernel), [R(2 * k + 1, 8) for k in range(8)]
    assert process.integrated().at(2).variance() == variance
    assert abs(process.combination(dict.fromkeys(middles, R(1, 4))).variance() - variance) < 0.05


@pytest.mark.parametrize("kernel", ["exp(-a abs(s - t))", "1 + a abs(s - t)", "a^abs(s - t)", "s^a t^a + 1 - a"])
def test_no_parameter_gives_a_negative_variance(kernel):
    law = sc.GaussianProcess(0, kernel).at(2, given={1: 0})
    (a,), variance = law.variance().free_symbols, law.variance()
    inside = [value for value in map(R, ("-3", "-1/2", "1/3", "3/2", "5")) if law.assumptions.subs(a, value)]
    values = [x for value in inside if (x := variance.subs(a, value)) is not sympy.nan]
    assert values and all(x >= 0 for x in values)


def test_a_kernel_that_fails_for_all_its_parameters_is_refused():
    with pytest.raises(sc.ModelError, match="no covariance"):
        sc.GaussianProcess(0, "exp(a (s - t)^2)", assume="a > 0").at(1, given={0: 1})


def test_bounds_on_values_that_fix_each_other():
    line, slope = sc.GaussianProcess(0, "s t"), sc.BrownianMotion().at(1)
    assert close(line.probability({1: "> 1", 2: "> 1"}), slope.sf(1))
    assert close(line.probability({1: "> 1", 2: "< 3"}), slope.cdf("3/2") - slope.cdf(1))
    assert number(line.probability({1: "> 1", -1: "> 0"})) == 0


def test_a_tiny_variance_is_not_taken_for_zero():
    smooth, data = sc.GaussianProcess(0, "exp(-(s - t)^2/2)").numeric(8), dict.fromkeys(range(6), 0)
    near, nearer = (smooth.at(1 + R(1, 10**k), given=data).variance() for k in (20, 200))
    assert close(nearer / near * 10**360, 1, 1e-6)


def test_two_symbolic_times_fix_a_wave():
    with pytest.raises(sc.NoAnswerError, match="impossible"):
        sc.GaussianProcess(0, "cos(s - t)").at(5, given={0: 1, "a": 2, "b": 3})


def test_parameters_are_kept_to_where_the_kernel_is_valid():
    a = sympy.Symbol("a")
    assert sc.GaussianProcess(0, "exp(-abs(s - t)^a)").assumptions == (a > 0) & (a < 2)
    fractional = sc.GaussianProcess(0, "(abs(s)^(2a) + abs(t)^(2a) - abs(s - t)^(2a))/2")
    assert fractional.assumptions == (a > 0) & (a < 1)
    with pytest.raises(sc.ModelError, match="no covariance"):
        sc.GaussianProcess(0, "1 + a (s - t)^2")
    with pytest.raises(sc.ModelError, match="no covariance"):
        sc.GaussianProcess(0, "1 - abs(s - t)").geometric().covariance(0, 5)


def test_a_mean_with_a_pole_at_time_zero():
    process = sc.GaussianProcess("-1/t", "min(s, t)")
    assert close(number(process.at("t").cdf(0), t=4), mpmath.ncdf(R(1, 8)))
    with pytest.raises(sc.ModelError, match="finite integral"):
        process.integrated()
