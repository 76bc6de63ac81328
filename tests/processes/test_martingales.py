import itertools
import pickle

import pytest
import sympy
import sympy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from tests.processes.support import close, number

R = sympy.Rational
FAIR, WALK, W, N = sc.RandomWalk("1/2"), sc.RandomWalk("p"), sc.BrownianMotion(), sc.PoissonProcess("lambda")
FAMILY = sc.BranchingProcess(["1/4", "1/4", "1/2"])
PRICE = sc.BrownianMotion("mu", "sigma^2").geometric()


@pytest.mark.parametrize(
    ("process", "yes", "no"),
    [
        (FAIR, ["x^3 - 3n x", "exp(a x)/cosh(a)^n", "cos(a x)/cos(a)^n", "(-1)^(x + n)"], ["x^2", "abs(x)", "(-1)^x"]),
        (WALK, ["((1 - p)/p)^x", "(x - n(2p - 1))^2 - 4n p(1 - p)"], ["x^2"]),
        (sc.RandomWalk("3/5"), [lambda x, n: (2 / 3) ** x], [lambda x, n: x - n]),
        (sc.RandomWalk("1/2", lower=0), ["7"], ["x"]),
        (sc.SuccessRuns("1/2"), ["2^(x + 1) - n"], ["x"]),
        (sc.BirthDeath("a n", "b n"), ["x exp((b - a) t)", "(b/a)^x"], ["x^2"]),
        (sc.Queue("a", "b", servers=sympy.oo), ["(x - a/b) exp(b t)"], ["x - a t"]),
        (FAMILY, ["x/(5/4)^n", "2^(-x)", "(x^2 + 11x/5)/(25/16)^n"], ["x", "3^(-x)"]),
        (N, ["(x - lambda t)^2 - lambda t", "exp(a x - lambda t(exp(a) - 1))"], ["x", "x - t^2"]),
        (sc.PoissonProcess("min(t, 1)"), ["x - Piecewise((t^2/2, t < 1), (t - 1/2, True))"], ["x - t"]),
        (sc.PoissonProcess(1), ["x - t"], ["x - Piecewise((t, t < 1), (t + 1, True))"]),
        (N.compound(sympy.stats.Normal("Y", 0, 2)), ["x", "x^2 - 4lambda t"], ["x^2"]),
        (sc.BernoulliProcess("p"), ["x - n p"], ["x"]),
        (W, ["x^4 - 6t x^2 + 3t^2", "exp(t/2) cos(x)", "exp(x^2/(2 + 2t))/sqrt(1 + t)"], ["abs(x)", "t x", "exp(x^2)"]),
        (W.bridge(), ["x/(1 - t)"], ["x"]),
        (W.integrated(), ["3"], ["x"]),
        (sc.GaussianProcess(0, "exp(-abs(s - t))"), ["x exp(t)"], ["x"]),
        (PRICE, ["x^(-2mu/sigma^2)", "ln(x) - mu t"], ["ln(x)^2"]),
        (sc.PolyaUrn("r", "b", "c"), ["x/(r + b + c n)"], ["x"]),
        (sc.IndependentProduct(sympy.stats.Uniform("Y", 0, 1)), ["2^n x", "ln(x) + n"], ["x"]),
        (sc.models.wright_fisher(4), ["x", "x(4 - x)/(3/4)^n"], ["x^2"]),
        (sc.models.gamblers_ruin(40, "0.6"), [lambda x, n: (2 / 3) ** x], [list(range(41))]),
        (sc.ContinuousChain({"on": {"off": 1}, "off": {"on": 2}}), [{"on": "exp(3t)", "off": "-2exp(3t)"}], [[1, -2]]),
    ],
)
def test_known_martingales(process, yes, no):
    assert [sc.is_martingale(process, f) for f in (*yes, *no)] == [True] * len(yes) + [False] * len(no)


@pytest.mark.parametrize(
    ("process", "f", "grid"),
    [
        (WALK, "c^x", {"p": ["1/3", "1/2"], "c": [1, 2, 3]}),
        (WALK, "a x^2 + b x + c n", {"p": ["1/4", "1/2"], "a": [0, 1], "b": [0, 2], "c": [-1, 0, 1]}),
        (FAIR, "2^x - c^x", {"c": [1, 2, 3]}),
        (W, "exp(a x - c t)", {"a": [0, 2], "c": [0, 2]}),
        (W, "exp(c t) sin(a x)", {"a": [0, 2], "c": [0, 2]}),
        (PRICE, "x exp(-r t)", {"mu": [0, 1], "sigma": [2], "r": [2, 3]}),
    ],
)
def test_a_condition_agrees_with_the_verdict_at_each_point(process, f, grid):
    condition = sc.is_martingale(process, f)
    formula = sc.Vector({0: f})[0]
    for values in itertools.product(*grid.values()):
        point = {sympy.Symbol(key): R(value) for key, value in zip(grid, values)}
        own = {key: value for key, value in point.items() if key in process.parameters}
        assert bool(condition.subs(point)) == sc.is_martingale(process.subs(own), formula.subs(point)), point


@settings(max_examples=8)
@given(st.lists(st.integers(-2, 2), min_size=4, max_size=4), st.integers(0, 4), st.integers(0, 3))
def test_the_drift_is_the_mean_change_in_one_step(c, x, n):
    def f(x, n):
        return c[0] * x**2 + c[1] * x * n + c[2] * R(1, 2) ** x + c[3] * n**2

    steps = [
        (sc.RandomWalk("1/3", "1/2", lower=0, upper=4), {min(x + 1, 4): R(1, 3), max(x - 1, 0): R(1, 2)}),
        (sc.SuccessRuns("1/(n + 2)"), {x + 1: R(1, x + 2), 0: R(x + 1, x + 2)}),
        (FAMILY, {k: FAMILY.generation(1, start=x).pmf(k) for k in range(2 * x + 1)}),
    ]
    for process, moves in steps:
        expected = f(x, n + 1) - f(x, n) + sum(p * (f(y, n + 1) - f(x, n + 1)) for y, p in moves.items())
        assert close(number(sc.martingale_drift(process, f), x=x, n=n), expected)


def test_a_continuous_drift_is_the_rate_of_change_of_the_mean():
    t = sympy.Symbol("t")
    for process in (
        sc.PoissonProcess(3),
        sc.BrownianMotion(2, 3, 1),
        sc.BrownianMotion(1, 2).geometric(),
        W.bridge(2, 3),
    ):
        rate = process.at(t).moment(3).diff(t).subs(t, 0)
        assert close(number(sc.martingale_drift(process, "x^3"), x=process.at(0).mean(), t=0), rate)


def test_a_symbolic_range_may_be_too_short_for_a_drift():
    assert sc.is_martingale(FAIR, "x^2", horizon="N").subs("N", 0)
    assert not sc.is_martingale(FAIR, "x^2", horizon="N").subs("N", 1)


def test_a_local_martingale_is_not_called_a_martingale():
    for process, f in [(sc.BirthDeath("n^3", "n^3"), "x"), (W, "exp(-x^2/(2 - 2t))/sqrt(1 - t)")]:
        with pytest.raises(sc.NoClosedFormError, match="local martingale"):
            sc.is_martingale(process, f)


def test_a_function_that_only_seems_to_take_symbols_is_refused():
    chain = sc.models.gamblers_ruin(2, "1/2")
    for process, f in [(FAIR, lambda x, n: 1 if x == 0 else 0), (chain, lambda x, n: x + (n == 2))]:
        with pytest.raises(sc.ModelError, match="symbol"):
            sc.is_martingale(process, f)
    assert [sc.is_martingale(chain, lambda x, n: x + (n == 2), horizon=last) for last in (1, 2)] == [True, False]


def test_doob_martingale():
    chain = sc.MarkovChain("[1/2 1/2 0; 1/3 1/3 1/3; 0 0 1]")
    table = sc.doob_martingale(chain, "x^2", horizon=3)
    for n, x in itertools.product(range(4), chain.states):
        assert table[n, x] == sum(p * y * y for y, p in chain.distribution(3 - n, x).items())
    assert sc.is_martingale(chain, table) is True
    formulas = sc.doob_martingale(chain, lambda x: x * x, horizon="N")
    assert all(close(number(formulas[x], N=3, n=1), table[1, x]) for x in chain.states)
    ruin = sc.models.gamblers_ruin(3, "p")
    assert sc.doob_martingale(ruin, {0: 0, 1: 0, 2: 0, 3: 1}).tolist() == ruin.hitting_probability(3).tolist()
    machine = sc.ContinuousChain([[-1, 1], [2, -2]])
    assert sc.is_martingale(machine, sc.doob_martingale(machine, [0, 1], 2), horizon=2) is True


BIASED, DRIFTING = sc.RandomWalk("2/3"), sc.BrownianMotion(-1, 2)


@pytest.mark.parametrize(
    ("process", "f", "start", "stop", "words", "expected"),
    [
        (FAIR, "x", 0, {-2, 3}, "bounded until T", lambda: FAIR.hitting_probability(3, 0, avoid=-2)),
        (FAIR, "x^2 - n", 0, {-2, 3, 9}, "finite mean", lambda: FAIR.mean_hitting_time({-2, 3}, 0)),
        (FAIR, "2^x (4/5)^n", 0, 1, "bounded until T", lambda: FAIR.first_passage(1, 0).pgf("4/5")),
        (
            FAIR,
            "(2^x + 2^(-x))(4/5)^n",
            0,
            {-2, 2},
            "bounded",
            lambda: FAIR.truncated(2).first_passage({-2, 2}, 0).pgf("4/5"),
        ),
        (FAIR, "x^2 - n", 3, {0, 3}, "T is bounded", lambda: 0),
        (BIASED, "x - n/3", 0, {2}, "finite mean", lambda: BIASED.mean_hitting_time(2, 0)),
        (BIASED, "(x - n/3)^2 - 8n/9", 0, {1}, "dominated", lambda: BIASED.first_passage(1, 0).moment(2)),
        (BIASED, "2^(-x)", 3, {0}, "known limit", lambda: BIASED.hitting_probability(0, 3)),
        (sc.models.gamblers_ruin(5, "1/2"), "x^2 - n", 2, {0, 5}, "finite mean", lambda: 6),
        (sc.SuccessRuns("1/2"), "2^(x + 1) - n", 0, {3}, "finite mean", lambda: 14),
        (FAMILY, "2^(-x)", 3, {0}, "known limit", lambda: FAMILY.extinction_probability(3)),
        (sc.Queue(1, 3), "x + 2t", 3, {0}, "dominated", lambda: R(3, 2)),
        (
            sc.PoissonProcess("2t"),
            "x - t^2",
            0,
            {5},
            "dominated",
            lambda: sc.PoissonProcess("2t").arrival_time(5).moment(2),
        ),
        (W, "x^4 - 6t x^2 + 3t^2", 0, {-2, 2}, "dominated", lambda: W.first_passage([-2, 2]).moment(2)),
        (W, "exp(2x - 2t)", 0, {1}, "bounded until T", lambda: W.first_passage(1).mgf(-2)),
        (DRIFTING, "exp(x)", 0, {2}, "known limit", lambda: DRIFTING.hitting_probability(2)),
        (DRIFTING, "x + t", 0, {-2}, "dominated", lambda: 2),
        (DRIFTING.geometric(), "x", 1, {3, "1/2"}, "bounded until T", lambda: R(1, 5)),
    ],
)
def test_optional_stopping_finds_what_the_process_does(process, f, start, stop, words, expected):
    found = sc.optional_stopping(process, f, start, stop)
    assert words in found.sufficient_condition and close(found.value, expected())
    assert close(found.equation.lhs.xreplace({found.unknown: found.value, **found.known}), found.equation.rhs)
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)


@pytest.mark.parametrize("p", ["1/3", "1/2"])
def test_a_symbolic_stop_holds_for_the_fair_walk_too(p):
    found = sc.optional_stopping(WALK, "((1 - p)/p)^x", "k", {0, "N"})
    assert close(number(found.value, p=p, k=2, N=5), sc.models.gamblers_ruin(5, p).hitting_probability(5, 2))


def test_a_growing_positive_martingale_on_a_bounded_range():
    found = sc.optional_stopping(sc.RandomWalk("4/5"), "2^(-x) (5/4)^n", 0, {-1, 2})
    loop = 1 - R(5, 4) ** 2 * R(4, 5) * R(1, 5)  # out to 1 and back
    means = {-1: R(5, 4) * R(1, 5) / loop, 2: (R(5, 4) * R(4, 5)) ** 2 / loop}
    unknowns = {term.as_coeff_Mul()[1]: means[term.as_coeff_Mul()[1].indices[0]] for term in found.equation.lhs.args}
    assert "Fatou" in found.sufficient_condition and found.value is None
    assert found.equation.lhs.xreplace(unknowns) == found.equation.rhs


@pytest.mark.parametrize(
    ("process", "f", "start", "stop", "message"),
    [
        (FAIR, "x", 0, {1}, "not enough"),
        (FAIR, "x^2 - n", 0, {1}, "not enough"),
        (W, "x", 0, {1}, "not enough"),
        (W, "exp(-x - t/2)", 0, {1}, "not enough"),
        (BIASED, "2^(-x)", 0, {1}, "not enough"),
        (BIASED, "x - n/3", 0, {-1}, "may be infinite"),
        (sc.BranchingProcess(["1/2", 0, "1/2"]), "x", 1, {0}, "not enough"),
        (sc.BirthDeath("n", "2n"), "x exp(t)", 1, {0}, "not enough"),
        (sc.IndependentProduct({0: "1/2", 2: "1/2"}), "x", 1, {4}, "no condition"),
        (sc.models.gamblers_ruin(5, "1/2"), "x", 2, {5}, "may be infinite"),
        (WALK, "x - n(2p - 1)", 0, {1}, "only if p > 1/2"),
        (FAIR, "x^2", 0, {-2, 2}, "not a martingale"),
    ],
)
def test_optional_stopping_refuses(process, f, start, stop, message):
    with pytest.raises(sc.NoAnswerError, match=message):
        sc.optional_stopping(process, f, start, stop)


def test_a_cosine_may_be_stopped_within_its_first_arch_only():
    assert close(sc.optional_stopping(W, "exp(t/2) cos(x)", 0, {-1, 1}).value, W.first_passage([-1, 1]).mgf("1/2"))
    with pytest.raises(sc.NoAnswerError):
        sc.optional_stopping(W, "exp(t/2) cos(x)", 0, {-2, 2})


def test_a_negative_base_that_grows_is_not_bounded():
    coin, f = sc.MarkovChain([["1/2", "1/2"], [0, 1]]), ["a^n/(2 - a)", "a^(n - 1)"]
    assert number(sc.optional_stopping(coin, f, 0, {1}, assume="-1 < a < 0").value, a="-1/2") == -0.2
    with pytest.raises(sc.NoAnswerError, match="does not apply"):
        sc.optional_stopping(coin, f, 0, {1}, assume="a < -3")


def test_the_horizon_itself_counts():
    f = "exp(-x^2/(2(1 - t)))/sqrt(1 - t)"  # which ends at 0 almost surely
    assert sc.is_martingale(W, f, horizon="1/2") is True and sc.is_martingale(W, "x^2", horizon=0) is True
    with pytest.raises(sc.NoClosedFormError, match="local"):
        sc.is_martingale(W, f, horizon=1)
    with pytest.raises(sc.ModelError, match="too late"):
        sc.is_martingale(W.bridge(), "x/(1 - t)", horizon=2)


def test_a_corner_beyond_the_stop_and_a_drift_of_minus_infinity():
    assert sc.optional_stopping(W, "abs(x)", 1, {0, 3}).value == R(1, 3)
    claims = sc.PoissonProcess(1).compound(sympy.stats.Exponential("Y", 1))
    assert sc.martingale_drift(claims, "-exp(2x)") == -sympy.oo
