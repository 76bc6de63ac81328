"""Answers derived from rates, against finite chains with the same rates."""

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from tests.countable.points import close

n = sympy.Symbol("n")
small = st.integers(1, 4)
fractions = st.builds(sympy.Rational, small, small)
TOP = 7
fewer = settings(max_examples=settings().max_examples // 3)


@st.composite
def patchy(draw, scale=1):
    """A rate in up to three stretches, which may be zero on one or at single states."""
    shapes = st.sampled_from([0, 1, 1, 1, n + 1, n + 1, 1 / (n + 2), n, (n - 3) ** 2])
    most = [1, TOP + 1, 1, TOP + 1, (TOP - 3) ** 2]
    parts = [draw(shapes) * draw(fractions) for _ in range(3)]
    if scale != 1:
        parts = [part * scale / (4 * max(most)) for part in parts]
    first, second = sorted(draw(st.integers(0, TOP)) for _ in range(2))
    return sympy.Piecewise((parts[0], n < first), (parts[1], n < second), (parts[2], True))


def outcome(question, *arguments):
    try:
        return question(*arguments)
    except sc.NoAnswerError:
        return None


states = st.integers(0, TOP)


@settings(max_examples=settings().max_examples * 2 // 3)
@given(st.data(), st.booleans(), st.sets(states, min_size=1, max_size=2), states, states)
def test_bounded_chains_with_any_pattern_of_zeros(data, continuous, targets, start, avoid):
    up, down = (data.draw(patchy(1 if continuous else sympy.S.Half)) for _ in range(2))
    model = sc.BirthDeath(up, down, TOP) if continuous else sc.RandomWalk(up, down, 0, TOP)
    rows = {i: {j: r.subs(n, i) for j, r in ((i + 1, up), (i - 1, down)) if 0 <= j <= TOP} for i in range(TOP + 1)}
    stays = {i: {**row, i: 1 - sum(row.values())} for i, row in rows.items()}
    chain = sc.ContinuousChain(rows, range(TOP + 1)) if continuous else sc.MarkovChain(stays, range(TOP + 1))
    assert model.truncated(TOP).matrix.tolist() == chain.matrix.tolist()
    taboo = {avoid} - targets
    assert model.hitting_probability(targets, start, taboo) == chain.hitting_probability(targets, start, taboo or None)
    assert model.mean_hitting_time(targets, start) == chain.mean_hitting_time(targets, start)
    given_hit = [outcome(x.mean_hitting_time, targets, start, True) for x in (model, chain)]
    assert given_hit[0] == given_hit[1]
    assert model.return_probability(start) == chain.return_probability(start)
    assert outcome(model.mean_return_time, start) == outcome(chain.mean_return_time, start)
    assert list(model.classify(start)) == ["transient" if start in chain.transient_states() else "positive recurrent"]
    law, vector = outcome(model.stationary_distribution), outcome(chain.stationary_distribution)
    assert (law and [law.pmf(k) for k in range(TOP + 1)]) == (vector and vector.tolist())


@st.composite
def stable_rates(draw):
    """Far out, deaths are at least twice as fast as births."""
    a, b, c = (draw(fractions) for _ in range(3))
    s = draw(small)
    return draw(
        st.sampled_from(
            [
                (a / (n + b), c),
                (a * n + b, (2 * a + c) * n),
                (a, b + c * (n - 1)),
                (a, (2 * a + b) * sympy.Min(n, s) / s),
                (a, b * sympy.Min(n, s) + c * sympy.Max(n - s, 0)),
                (a * (n + b), c * n**2),
                (a * (n + b) / (n + c), 2 * a + 1),
                (a / 2**n, b),
                (a, b * sympy.sqrt(n)),
                (a * (n**2 + b), 3 * a * (n**2 + c)),
            ]
        )
    )


@fewer
@given(stable_rates(), st.integers(1, 12), st.integers(0, 3))
def test_stable_rates_against_a_long_truncation(rates, start, k):
    model, size = sc.BirthDeath(*rates).numeric(25), 700
    birth, death = (sympy.lambdify(n, rate, "mpmath") for rate in rates)
    with mpmath.workdps(40):
        weights = [mpmath.mpf(1)]
        for i in range(size):
            weights.append(weights[-1] * birth(mpmath.mpf(i)) / death(mpmath.mpf(i + 1)))
        total = sum(weights)
        mean = sum(i * w for i, w in enumerate(weights)) / total
        variance = sum((i - mean) ** 2 * w for i, w in enumerate(weights)) / total
        descent = sum(sum(weights[j:]) / (weights[j] * death(mpmath.mpf(j))) for j in range(1, start + 1))
        expected = [weights[k] / total, mean, variance, sum(w / 2**i for i, w in enumerate(weights)) / total, descent]
    law = model.stationary_distribution()
    found = [law.pmf(k), law.mean(), law.variance(), law.pgf("1/2"), model.mean_hitting_time(0, start)]
    assert model.classify() == {"positive recurrent": True}
    assert all(close(a, sympy.Float(b, 40)) for a, b in zip(found, expected)), (found, expected)


@fewer
@given(stable_rates(), st.integers(1, 6))
def test_escape_against_a_far_barrier(rates, start):
    down, up = rates
    model = sc.BirthDeath(up.subs(n, n + 1), down).numeric(25)
    far = sc.BirthDeath(up.subs(n, n + 1), down, 400).numeric(25)
    assert model.classify() == {"transient": True}
    assert close(model.extinction_probability(start), far.hitting_probability(0, start, avoid=400))
    assert model.mean_hitting_time(0, start) is sympy.oo


@pytest.mark.parametrize(
    "advance", ["2/3", "1/(n + 2)", "(n + 1)/(2n + 5)", "1/2^n", "max(0, 1 - n/4)", "1/(n^2 + 2)", "min(n + 1, 3)/5"]
)
def test_success_runs_against_a_truncation(advance):
    runs = sc.SuccessRuns(advance).numeric(25)
    chain = runs.truncated(120)
    assert close(runs.stationary_distribution().pmf(2), chain.stationary_distribution()[2])
    assert close(runs.mean_return_time(1), chain.mean_return_time(1))
    assert close(runs.at(4, 1).pmf(2), chain.distribution(4, 1)[2])
    for target, start in ((3, 1), (0, 2), (2, 6), (7, 5)):
        assert close(runs.mean_hitting_time(target, start), chain.mean_hitting_time(target, start))
        assert close(runs.hitting_probability(target, start), chain.hitting_probability(target, start))


@pytest.mark.parametrize(
    ("birth", "death", "capacity"),
    [("n/4", "n", None), ("n/4 + 1/3", "n/2", None), (1, "2n", None), ("n/5", "n/5", None), (0, "3n", None),
     ("(n + 1)/8", 0, None), ("2(5 - n)", "3n", 5), (2, 3, 4), ("1/(n + 1)", 0, None), (0, "n^2", None)],
)  # fmt: skip
def test_the_law_at_a_time_against_a_matrix_exponential(birth, death, capacity):
    model = sc.BirthDeath(birth, death, capacity).numeric(25)
    vector = model.truncated(40).distribution("1/2", 2)
    law = model.at("1/2", 2)
    assert all(close(law.pmf(k), vector[k]) for k in range(5))
    assert close(law.cdf(3), sum(vector.tolist()[:4]))
    if birth != "1/(n + 1)":
        mean, second = (sum(k**power * p for k, p in vector.items()) for power in (1, 2))
        assert close(law.mean(), mean) and close(law.variance(), second - mean**2)


def test_long_sums_of_terms_with_cases():
    for walk in (sc.RandomWalk("1/2"), sc.RandomWalk("1/4", "1/3")):
        chain = walk.truncated(40)
        assert walk.first_passage(2, 0).cdf(36) == chain.make_absorbing(2).distribution(36, 0)[2]
        assert walk.at(36, 0).cdf(1) == sum(p for k, p in chain.distribution(36, 0).items() if k <= 1)


@fewer
@given(st.sampled_from([("1/3", None), ("1/4", "1/3"), ("2/5", 0), (0, "1/3"), (1, 0)]), st.integers(0, 7))
def test_free_walks_against_a_window(steps, count):
    walk = sc.RandomWalk(*steps)
    chain, law = walk.truncated(12), walk.at(count, 1)
    vector = chain.distribution(count, 1)
    assert [law.pmf(k) for k in chain.states] == vector.tolist()
    assert law.cdf(2) == sum(p for k, p in vector.items() if k <= 2)
    assert law.moment(3) == sum(k**3 * p for k, p in vector.items())
    for target in (3, -1):
        assert walk.first_passage(target, 1).pmf(count) == chain.first_passage(target, 1).pmf(count)
