"""What a model assumes is enough for it to be valid; and answers at the edges of convergence and of size."""

import itertools

import mpmath
import pytest
import sympy

import symchain as sc
from tests.countable.points import at, close

GRID = [sympy.Rational(x) for x in ("-3", "-1/2", "1/8", "1/2", "3", "20", "25", "30")]


def admitted(model):
    symbols = model.parameters
    points = (dict(zip(symbols, values)) for values in itertools.product(GRID, repeat=len(symbols)))
    found = [point for point in points if model.assumptions.xreplace(point)]
    assert found
    return found


@pytest.mark.parametrize("rate", ["n**2 - 10*n + a", "a*n**2 - 10*n + 20", "n**2 - a*n + b", "n**3 + a*n**2 + b"])
def test_a_rate_is_positive_wherever_it_is_assumed_to_be(rate):
    for point in admitted(sc.BirthDeath(rate, "n")):
        assert min(map(sympy.Poly(sympy.sympify(rate).xreplace(point), sympy.Symbol("n")), range(30))) > 0


@pytest.mark.parametrize(
    "pgf",
    [
        "(1 - a + a*s**5)*exp(s - 1)",
        "(1 + a*s**5)/((1 + a)*(2 - s))",
        "exp(a*(s - 1) + b*(s**6 - 1))",
        "1 - a*(1 - s)**b",
        "1 - a + a*log(1 - s/2)/log(1/2)",
    ],
)
def test_a_generating_function_has_no_negative_coefficient_where_it_is_assumed(pgf):
    for point in admitted(sc.BranchingProcess(pgf=pgf))[:4]:
        function = sympy.lambdify("s", sympy.sympify(pgf).xreplace(point), "mpmath")
        assert min(mpmath.taylor(function, 0, 9)) > -1e-12


def test_a_late_negative_coefficient():
    with pytest.raises(sc.ModelError, match=r"s\^50"):
        sc.BranchingProcess(pgf="(2 - s^50)/(2 - s)")


def test_a_root_of_a_square_at_one():
    """The number of steps up before a walk first falls below its start."""
    process = sc.BranchingProcess(pgf="(1 - sqrt(1 - 4p*(1 - p)*s))/(2(1 - p)*s)", assume="p > 1/2")
    assert at(process.mean(), p="2/3") == (sc.RandomWalk("1/3").mean_hitting_time(0, 1) - 1) / 2


def test_explosion_by_a_drift_that_is_small_beside_the_rates():
    """The steps take about 1/(birth - death), which is summable, although n/birth is not."""
    assert sc.BirthDeath("n^2 + n^(3/2) + 1", "n^2").explodes() is True
    assert sc.BirthDeath("(n + 1)^2", "n^2").explodes() is False


def test_mean_times_given_a_hit():
    """Given that it dies out, a linear process is that with its rates swapped."""
    time = sc.BirthDeath("n*lambda", "n*mu").mean_hitting_time(0, 2, given_hit=True)
    assert close(at(time, lam=3, mu=1), sc.BirthDeath("n", "3n").mean_hitting_time(0, 2))
    assert at(time, lam=1, mu=1) is sympy.oo
    walk, start = sc.RandomWalk("0 if n == 0 else 1/3", "0 if n == 0 else 1/2", lower=0), {0: "1/4", 1: "1/4", 3: "1/2"}
    assert walk.mean_hitting_time(5, start, True) == walk.truncated(5).mean_hitting_time(5, start, True)
    chances, alive = [], 1.0
    for n in range(2, 60):
        chances.append(alive / 2 ** (n + 1))
        alive -= chances[-1]
    mean = sum(k * p for k, p in enumerate(chances, 1)) / sum(chances)
    assert close(sc.SuccessRuns("1 - 1/2^(n + 1)").numeric(12).mean_hitting_time(0, 2, given_hit=True), mean, 10)


def test_huge_bounds_in_a_numeric_model():
    queue = sc.Queue(10**9 + 1, 10**9, capacity=10**9).numeric(20)
    with mpmath.workdps(60):
        rho, K = mpmath.mpf(10**9 + 1) / 10**9, 10**9
        number = rho / (1 - rho) - (K + 1) * rho ** (K + 1) / (1 - rho ** (K + 1))
        ruin = (1 - (mpmath.mpf(51) / 49) ** 5) / (1 - (mpmath.mpf(51) / 49) ** K)
        assert close(queue.mean_number(), number, 18)
        assert close(queue.stationary_distribution().mean(), number, 18)
        assert close(sc.RandomWalk("0.49").numeric(20).hitting_probability(K, 5, avoid=0) / ruin, 1, 18)
