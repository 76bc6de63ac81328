"""Branching processes against their generating functions, iterated by hand."""

import mpmath
import pytest
import sympy
import sympy.stats
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import symchain as sc
from tests.countable.points import at, close

s = sympy.Symbol("s")
laws = (
    st.lists(st.integers(0, 4), min_size=2, max_size=7)
    .filter(any)
    .map(lambda w: [sympy.Rational(x, sum(w)) for x in w])
)


def iterated(step, start, rounds=1500):
    with mpmath.workdps(40):
        for _ in range(rounds):
            start = step(start)
        return start


@given(laws)
def test_extinction_is_the_limit_of_the_iterates(law):
    mean = sum(k * p for k, p in enumerate(law))
    assume(abs(mean - 1) > 0.1)
    limit = iterated(lambda x: sum(x**k * p.p / p.q for k, p in enumerate(law)), mpmath.mpf(0), 800)
    process = sc.BranchingProcess(law)
    assert list(process.classify()) == ["supercritical" if mean > 1 else "subcritical"]
    assert close(process.extinction_probability(2), sympy.Float(limit, 40) ** 2)
    assert close(process.numeric(25).extinction_probability(by=800), sympy.Float(limit, 40))


@settings(max_examples=12)
@given(laws, st.integers(0, 2), st.integers(0, 2))
def test_a_generation_has_the_composed_generating_function(law, n, start):
    g, composed = sympy.Poly(law[::-1], s), sympy.Poly(s, s)
    for _ in range(n):
        composed = g.compose(composed)
    expected = (composed**start).all_coeffs()[::-1]
    process = sc.BranchingProcess(law)
    found = process.generation(n, start)
    assert [found.pmf(k) for k in range(len(expected) + 1)] == [*expected, 0]
    assert close(process.numeric(25).generation(n, start).pmf(1), [*expected, 0][1])
    assert sympy.expand(process.pgf("s", n, start) - (composed**start).as_expr()) == 0
    mean, second = (sum(k**power * p for k, p in enumerate(expected)) for power in (1, 2))
    assert [process.mean(n, start), process.variance(n, start)] == [mean, second - mean**2]


@pytest.mark.parametrize("pgf", ["(2 + s + s^2)/4", "2/(3 - s)", "exp((s - 1)/3)", "(4 + s^3)/5"])
def test_total_progeny_solves_its_equation(pgf):
    process = sc.BranchingProcess(pgf=pgf)
    g, total = sympy.lambdify(s, process.pgf("s"), "mpmath"), process.total_progeny()
    with mpmath.workdps(40):
        series = sum(mpmath.mpf(total.pmf(k).evalf(40)) / 100**k for k in range(15))
        assert abs(series - g(series) / 100) < 1e-28
        third = mpmath.diff(lambda t: mpmath.findroot(lambda h: h - mpmath.exp(t) * g(h), 1), 0, 3)
    assert close(total.moment(3), sympy.Float(third, 40), 15)


def test_digits_are_right_near_criticality():
    for excess in ("1e-9", "1e-40"):
        with mpmath.workdps(200):
            m = 1 + mpmath.mpf(excess)
            expected = sympy.Float(-mpmath.lambertw(-m * mpmath.exp(-m)).real / m, 120)
        assert close(
            sc.BranchingProcess(pgf=f"exp((1 + {excess})(s - 1))").numeric(60).extinction_probability(), expected, 59
        )
        twins = sc.BranchingProcess(pgf=f"exp((1 + {excess})(s^2 - 1)/2)").numeric(60).extinction_probability()
        with mpmath.workdps(200):
            root = mpmath.findroot(lambda x: (mpmath.exp(m * (x * x - 1) / 2) - x) / (1 - x), 1 - 2 * (m - 1))  # noqa: B023
        assert close(twins, sympy.Float(root, 120), 59)


@pytest.mark.parametrize("pgf", ["1/sqrt(4 - 3s)", "1/3 + 2exp(3(s - 1))/3", "1 - sqrt(1 - s)/2", "(1/(3 - 2s))^3"])
def test_closed_roots_of_other_generating_functions(pgf):
    process = sc.BranchingProcess(pgf=pgf)
    limit = iterated(sympy.lambdify(s, process.pgf("s"), "mpmath"), mpmath.mpf(0), 400)
    assert close(process.extinction_probability(), sympy.Float(limit, 40))


def test_an_implicit_root_takes_floats():
    root = sc.BranchingProcess({0: "1 - p", 5: "p"}).extinction_probability()
    assert close(root.subs("p", 0.7), at(root, p="7/10"), 12) and at(root, p="7/10") < 1


def test_an_exact_law_that_is_too_long_points_to_numeric():
    process = sc.BranchingProcess(["1/4", "1/4", "1/2"])
    with pytest.raises(sc.LimitError, match="numeric"):
        process.generation(200)
    assert close(process.numeric(25).generation(200).pmf(0), "1/2")
    with pytest.raises(sc.NoClosedFormError, match="numeric"):
        sc.BranchingProcess(pgf="exp(s^2 - 1)").extinction_probability()


def test_every_way_to_give_a_law():
    p = sympy.Symbol("p")
    ways = [
        sc.BranchingProcess(sympy.stats.Binomial("Z", 2, p)),
        sc.BranchingProcess(["(1 - p)^2", "2p(1 - p)", "p^2"]),
        sc.BranchingProcess({2: p**2, 0: (1 - p) ** 2, 1: 2 * p * (1 - p)}),
        sc.BranchingProcess(pgf="(1 - p + p*s)^2"),
    ]
    assert {at(way.extinction_probability(), p="4/5") for way in ways} == {sympy.Rational(1, 16)}


outcomes = st.dictionaries(st.tuples(*[st.integers(0, 2)] * 2), st.integers(1, 3), min_size=1, max_size=3)


@settings(max_examples=settings().max_examples // 2)
@given(st.lists(outcomes, min_size=2, max_size=2))
def test_several_types_against_iteration(tables):
    tables = [{key: sympy.Rational(w, sum(table.values())) for key, w in table.items()} for table in tables]
    process = sc.MultiTypeBranchingProcess(tables)
    means = sympy.Matrix([[sum(key[j] * p for key, p in table.items()) for j in (0, 1)] for table in tables])
    growth = max(means.eigenvals(), key=lambda x: x.evalf())
    assert close(process.growth_rate(), growth)
    assert list(process.classify()) == [("subcritical", "critical", "supercritical")[1 + int(sympy.sign(growth - 1))]]
    assert process.mean_matrix(3).to_sympy() == means**3
    assert all(close(at(a, n=3), b) for a, b in zip(process.mean("n", 1), (means**3)[1, :]))

    def step(x):
        return [sum(x[0] ** a * x[1] ** b * p.p / p.q for (a, b), p in table.items()) for table in tables]

    early, late = (iterated(step, [mpmath.mpf(0)] * 2, rounds) for rounds in (300, 600))
    for exact, number, a, b in zip(
        process.extinction_probability(), process.numeric(25).extinction_probability(), early, late
    ):
        assert close(exact, number)
        assert -1e-20 <= number - sympy.Float(b, 40) <= 3 * sympy.Float(b - a, 40) + 1e-20  # slow when critical


def test_simulated_generations_have_the_right_moments():
    process = sc.BranchingProcess(pgf="exp(3(s - 1)/2)")
    sizes = [process.simulate(3, 400, seed=seed)[-1] for seed in range(150)]
    assert abs(sum(sizes) / 150 - process.mean(2, 400)) < 4 * sympy.sqrt(process.variance(2, 400) / 150)
    assert 0.6 < sum((x - 900) ** 2 for x in sizes) / 150 / process.variance(2, 400) < 1.5
    assert process.simulate(20, seed=1) == process.simulate(20, seed=1)
