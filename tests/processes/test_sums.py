import itertools
import math
from collections import Counter

import mpmath
import pytest
import sympy
import sympy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from tests.processes.support import agrees, assert_consistent, close, number

R = sympy.Rational


def convolved(count, term):
    total, power = Counter(), {0: 1}
    for weight in count:
        total.update({value: weight * chance for value, chance in power.items()})
        grown = Counter()
        for (a, p), (b, q) in itertools.product(power.items(), term.items()):
            grown[a + b] += p * q
        power = grown
    return total


def laws(values):
    weights = st.dictionaries(st.sampled_from(values), st.integers(1, 3), min_size=1, max_size=3)
    return weights.map(lambda table: {key: R(x, sum(table.values())) for key, x in table.items()})


TERMS = laws([-2, -1, 0, 1, 2, 4, R(1, 2)])


@given(laws(range(4)), TERMS, st.sampled_from([-2, 0, 1, R(3, 2), 4]))
def test_a_random_sum_against_convolution(count, term, x):
    law, table = sc.random_sum(count, term), convolved([count.get(n, 0) for n in range(4)], term)
    assert law.pmf(x) == table[x] and law.cdf(x) == sum(p for value, p in table.items() if value <= x)
    assert [law.moment(j) for j in (1, 2, 3)] == [sum(p * value**j for value, p in table.items()) for j in (1, 2, 3)]


@settings(max_examples=12)
@given(st.one_of(TERMS, st.just({1: R(1, 3), -1: R(2, 3)})), st.sampled_from([-1, 0, R(3, 2), 4]))
def test_a_compound_process_against_convolution(jump, x):
    law = sc.PoissonProcess("1/2").compound(jump).at(3, since=1)
    floats = {float(key): float(p) for key, p in jump.items()}
    table = convolved([math.exp(-1) / math.factorial(n) for n in range(18)], floats)
    assert close(law.pmf(x), table[float(x)]) and close(law.cdf(x), sum(p for v, p in table.items() if v <= x))
    assert close(law.variance() + law.mean() ** 2, sum(p * v * v for v, p in table.items()))
    assert close(law.mgf("1/10"), sum(p * math.exp(v / 10) for v, p in table.items()))


def test_a_geometric_sum_of_exponential_times_is_exponential():
    p, mu, x = sympy.symbols("p mu x")
    law = sc.random_sum(sympy.stats.Geometric("N", p), sympy.stats.Exponential("Y", mu))
    assert (law.pdf(x), law.sf(x)) == (mu * p * sympy.exp(-mu * p * x), sympy.exp(-mu * p * x))


@pytest.mark.parametrize(
    "jump",
    [sympy.stats.Exponential("Y", 2), sympy.stats.Normal("Y", 1, 2), sympy.stats.Gamma("Y", 2, R(1, 2))],
    ids=["exponential", "normal", "gamma"],
)
def test_continuous_jumps_against_simulation(jump):
    process = sc.PoissonProcess(2).compound(jump)
    law, totals = process.at(1), [process.simulate(1, seed)[-1][1] for seed in range(1000)]
    assert agrees(totals, law.mean()) and agrees((x * x for x in totals), law.moment(2))
    assert agrees((x <= 1 for x in totals), law.cdf(1)) and agrees((x <= 0 for x in totals), law.cdf(0))
    step = R(1, 10**6)
    assert close(law.pdf(1), (law.cdf(1 + step) - law.cdf(1 - step)) / (2 * step), 1e-8)


def test_a_series_is_not_cut_off_before_its_hump():
    law = sc.PoissonProcess(300).compound(sympy.stats.Normal("Y", 1, 1)).at(1)
    terms = (
        mpmath.exp(-300) * mpmath.mpf(300) ** n / mpmath.factorial(n) * mpmath.ncdf(310, n, n**0.5)
        for n in range(1, 600)
    )
    assert close(law.cdf(310), sum(terms))


def test_values_that_are_not_whole_are_never_taken_for_whole():
    halves = sc.PoissonProcess(1).compound({"1/2": "1/2", 1: "1/2"}).at(1)
    assert halves._values(sympy.S.Zero, R(2)) == [R(k, 2) for k in range(5)]
    nested = sc.random_sum([0, 1], halves)
    assert nested.variance() == halves.variance()
    with pytest.raises(sc.NoClosedFormError):
        nested.pmf("1/2")
    with pytest.raises(sc.ModelError, match="whole"):
        halves.to_sympy()


def test_other_laws_of_a_jump():
    process, t = sc.PoissonProcess(3), sympy.Symbol("t")
    assert process.compound(sympy.stats.Uniform("Y", 0, 1)).covariance(t, 2 * t) == t
    assert process.compound(sympy.stats.LogNormal("Y", 0, 1)).at(t).variance() == 3 * t * sympy.exp(2)
    batches = process.compound(sympy.stats.Geometric("Y", R(1, 2)))
    assert agrees((batches.simulate(1, seed)[-1][1] == 3 for seed in range(1000)), batches.at(1).pmf(3))
    assert process.compound({1: "1/2", 2: "1/2"}).at(0).pmf(0) == 1
    with pytest.raises(sc.NoClosedFormError, match="moments"):
        process.compound(sympy.stats.Pareto("Y", 1, 3)).at(1).cdf(1)
    with pytest.raises(sc.ModelError, match="whole number"):
        sc.random_sum(sympy.stats.Exponential("Y", 1), [0, 1])


@pytest.mark.parametrize("rates", [[2], [1, 2], [1, 1, 3], [2, 2, 1, 1, 1]])
def test_clocks_against_quadrature(rates):
    clocks = sc.ExponentialClocks(rates)
    for law in (clocks.minimum(), clocks.maximum(), clocks.sum(), clocks.arrival_time((len(rates) + 1) // 2)):
        assert_consistent(law, [0, 3, mpmath.inf], 1, s=0.25)
    assert sum(clocks.arrival_time(k + 1).mean() for k in range(len(rates))) == sum(R(1, rate) for rate in rates)


@pytest.mark.parametrize("rates", [(1, 1, 1), (1, 1, 2), (1, 2, 1), (2, 1, 1), (1, 2, 3)])
def test_symbolic_clocks_hold_at_equal_rates(rates):
    clocks, point = sc.ExponentialClocks(["a", "b", "c"]), dict(zip("abc", rates))
    for ask in (lambda c: c.sum().pdf(1), lambda c: c.sum().sf(2), lambda c: c.maximum().mean()):
        assert close(number(ask(clocks), **point), ask(clocks.subs(point)))


def test_clocks_against_simulation():
    clocks = sc.ExponentialClocks({"a": 1, "b": 2, "c": 3})
    runs = [clocks.simulate(100, seed) for seed in range(1000)]
    assert agrees((run[0][1] == "b" for run in runs), clocks.winner()["b"])
    assert agrees(([x for _, x in run if x != "b"] == ["c", "a"] for run in runs), clocks.order_probability(["c", "a"]))
    assert agrees((run[1][0] for run in runs), clocks.arrival_time(2).mean())


@pytest.mark.parametrize("balls", [(1, 1, 1), (2, 3, 2), (3, 1, 0)])
def test_an_urn_against_enumeration(balls):
    urn, (red, _, added) = sc.PolyaUrn(*balls), balls
    table = Counter()
    for colours in itertools.product("RB", repeat=4):
        table[colours.count("R")] += urn.probability(colours)
    assert sum(table.values()) == 1 and [urn.draws(4).pmf(k) for k in range(5)] == [table[k] for k in range(5)]
    assert urn.at(4).moment(3) == sum(p * (red + added * k) ** 3 for k, p in table.items())
    assert urn.at(4).cdf(red + 3) == sum(p for k, p in table.items() if added * k <= 3)
    assert close(number(urn.draws("n").pmf("k"), n=4, k=1), table[1]) and urn.limit().moment(4) == table[4]
    assert agrees((urn.simulate(5, seed)[-1] for seed in range(500)), urn.at(4).mean())


def test_a_product_against_enumeration():
    stock = sc.IndependentProduct({2: "1/3", "1/2": "2/3"}, start=4)
    law = stock.at(3)
    assert [law.pmf(x) for x in ("1/2", 2, 3, 8)] == [R(8, 27), R(12, 27), 0, R(6, 27)]
    assert (law.cdf(2), law.median(), law.mean()) == (R(20, 27), 2, 4)
    assert (
        stock.at("n").subs(n=3).variance()
        == law.variance()
        == sum(law.pmf(x) * x * x for x in (R(1, 2), 2, 8, 32)) - 16
    )
    assert agrees((math.log(stock.simulate(11, seed)[-1] / 4) / 10 for seed in range(300)), stock.growth_rate())


def test_a_fraction_after_two_whole_terms_refines_the_lattice():
    assert sc.random_sum({2: 1}, {-2: "1/3", -1: "1/3", "1/2": "1/3"}).pmf(-2) == R(1, 9)


@pytest.mark.parametrize(
    "term",
    [
        sc.Queue(1, 3).waiting_time(),
        sc.random_sum(sc.Queue(1, 3).stationary_distribution(), sympy.stats.Exponential("Y", 2)),
    ],
)
def test_an_exponential_density_with_an_atom_is_no_exponential_law(term):
    twice = sc.random_sum({2: 1}, term)
    assert (twice.mean(), twice.variance()) == (2 * term.mean(), 2 * term.variance())
    assert sc.PoissonProcess(3).compound(term).at(1).mean() == 3 * term.mean()
    assert sc.IndependentProduct(term).growth_rate() == -sympy.oo


def test_infinite_moments_matter_only_where_they_enter():
    count = sympy.stats.Zeta("N", 3)
    assert sc.random_sum(count, {1: "1/2", -1: "1/2"}).variance() == sympy.zeta(2) / sympy.zeta(3)
    law, t = sc.PoissonProcess(1).compound(sympy.stats.Exponential("Y", 2)).at("t"), sympy.Symbol("t")
    assert [law.mgf(3).subs(t, time) for time in (0, 1)] == [1, sympy.oo] and number(law.cdf(1), t=0) == 1
    with pytest.raises(sc.NoAnswerError, match="lacks"):
        sc.IndependentProduct(sympy.stats.Cauchy("Y", 0, 1)).at(2).mean()


def test_a_count_that_is_itself_a_sum_or_has_cases():
    assert sc.random_sum(sc.PoissonProcess(1).at("s", given={1: 1}), {2: 1}).mean() == 2 * sympy.Symbol("s")
    with pytest.raises(sc.ModelError, match="whole number"):
        sc.random_sum(sc.random_sum({1: "1/2", 2: "1/2"}, {"1/2": "1/2", 1: "1/2"}), {1: 1})


def test_sums_of_uniform_and_erlang_terms_and_lognormal_products():
    uniform, tries = sympy.stats.Uniform("Y", 0, 2), sympy.stats.Geometric("N", R(1, 2))
    assert_consistent(sc.random_sum({1: "1/3", 3: "2/3"}, uniform), [0, 2, 4, 6], 3, s=-1)
    erlang = sc.random_sum(tries, sympy.stats.Gamma("Y", 2, 1))
    assert_consistent(erlang, [0, 10, mpmath.inf], 3, s=-1)
    assert not erlang.cdf("x").has(sympy.Sum)
    process = sc.PoissonProcess(3).compound(uniform)
    totals = [process.simulate(1, seed)[-1][1] for seed in range(1000)]
    assert all(agrees((total <= x for total in totals), process.at(1).cdf(x)) for x in (1, 5))
    price = sc.IndependentProduct(sympy.stats.LogNormal("Y", 1, 2), start=3)
    assert close(price.at(4).cdf(5), mpmath.ncdf(mpmath.log(R(5, 3)), 4, 4)) and price.growth_rate() == 1


def test_negative_terms_make_a_generating_function_diverge_below_one():
    law = sc.random_sum(sympy.stats.Geometric("N", R(1, 2)), {1: "1/2", -1: "1/2"})
    assert (law.pgf("1/10"), law.pgf("1/2")) == (sympy.oo, R(5, 3))
