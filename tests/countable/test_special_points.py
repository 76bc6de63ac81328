"""A symbolic answer, at a point, is the answer of the model built at that point: above all where cases meet."""

import itertools
import random

import pytest
import sympy
from hypothesis import settings

import symchain as sc
from tests.countable.points import at, close


def grid(**ranges):
    """A seeded sample, or every point with the long profile."""
    points = [dict(zip(ranges, values)) for values in itertools.product(*ranges.values())]
    return random.Random(1).sample(points, min(len(points), settings().max_examples // 5))


def value(question, point):
    """The question takes its parameters and its arguments from the point."""
    try:
        return question(**point)
    except sc.NoAnswerError:
        return None


def agree(question, **ranges):
    formula = question(**{name: sympy.Symbol(name) for name in ranges})
    checked = 0
    for point in grid(**ranges):
        try:
            expected = value(question, {name: sympy.Rational(x) for name, x in point.items()})
        except sc.ModelError:
            continue
        found, checked = at(formula, **point), checked + 1
        assert found in (sympy.nan, sympy.oo) if expected is None else close(found, expected), (point, formula)
    assert checked


P = ["1/3", "1/2", "3/4"]
WALKS = {
    "ruin": lambda p, k, N: sc.RandomWalk(p, lower=0, upper=N).hitting_probability(0, k, avoid=N),
    "duration": lambda p, k, N: sc.RandomWalk(p, lower=0, upper=N).mean_hitting_time([0, N], k),
    "unordered": lambda p, k, N: sc.RandomWalk(p).mean_hitting_time([2, N], k),
    "reflected": lambda p, k, N: sc.RandomWalk(p, lower=0).mean_hitting_time(N, k),
    "lazy": lambda p, k, N: sc.RandomWalk(p / 2, "1/4").hitting_probability(N, k),
    "barriers": lambda p, k, N: sc.RandomWalk(p, lower=0, upper=N).stationary_distribution().cdf(k),
    "position": lambda p, k, N: sc.RandomWalk(p).at(N, 1).pmf(k),
    "lazy position": lambda p, k, N: sc.RandomWalk(p, "1/4").at(N, 1).pmf(k),
    "position's cdf": lambda p, k, N: sc.RandomWalk(p).at(N, 1).cdf(k),
    "passage": lambda p, k, N: sc.RandomWalk(p).first_passage(N, 2).pmf(k),
    "Moran": lambda p, k, N: sc.RandomWalk(*[p * n * (N - n) / N**2] * 2, 0, N).mean_hitting_time([0, N], k),
    "Ehrenfest": lambda p, k, N: sc.RandomWalk(p * (1 - n / N), p * n / N, 0, N).mean_hitting_time(N, k),
    "run": lambda p, k, N: sc.SuccessRuns(p).mean_hitting_time(N, k),
    "run at a time": lambda p, k, N: sc.SuccessRuns(p).at(N, 1).pmf(k),
}
n = sympy.Symbol("n")


@pytest.mark.parametrize("name", WALKS)
def test_walks(name):
    agree(WALKS[name], p=P, k=[0, 1, 2, 4], N=[1, 2, 4])


MEASURES = "mean_time_in_system blocking_probability waiting_probability"


@pytest.mark.parametrize("measure", MEASURES.split())
def test_queues(measure):
    agree(lambda a, c: getattr(sc.Queue(a, 2, c), measure)(), a=[1, 4, 5], c=[1, 2, 3])
    agree(lambda a, c, K: getattr(sc.Queue(a, 2, c, K), measure)(), a=[1, 4], c=[1, 2], K=[1, 2, 4])
    agree(lambda c, M: getattr(sc.Queue(1, 2, c, population=M), measure)(), c=[1, 2], M=[2, 4])


def test_waiting_times():
    agree(lambda a, t: sc.Queue(a, 2, 2).time_in_system().sf(t), a=[1, 2, 4], t=[0, 1])
    agree(lambda a, K, t: sc.Queue(a, 2, 2, K).waiting_time().sf(t), a=[1, 4], K=[2, 3, 5], t=[0, 1])


def test_linear_growth():
    points = {"a": [1, 2, 3], "k": [0, 1, 3]}
    agree(lambda a, k, t: sc.BirthDeath(a * n, 2 * n).at(t, 2).pmf(k), t=[0, 1], **points)
    agree(lambda a, k, i: sc.BirthDeath(a * n, 2 * n).at(1, i).pmf(k), i=[0, 1, 2], **points)
    agree(lambda a, k, i: sc.BirthDeath(a * n + 1, 2 * n).at(1, i).pmf(k), i=[0, 2], **points)
    agree(lambda a, k: sc.BirthDeath(a * n, 2 * n).mean_hitting_time(0, k), **points)
    agree(lambda a, k: sc.BirthDeath(a * n + 1, 2 * n).stationary_distribution().sf(k), **points)
    agree(lambda a, k: sc.BirthDeath(n + a, n + 2).mean_return_time(k), **points)
    agree(lambda a, k: sc.BirthDeath(n + 2 * a, n + 1).extinction_probability(k), **points)


s = sympy.Symbol("s")
FAMILIES = {
    "binary": lambda p: sc.BranchingProcess({0: 1 - p, 2: p}),
    "geometric": lambda p: sc.BranchingProcess(pgf=p / (1 - (1 - p) * s)),
    "Poisson": lambda p: sc.BranchingProcess(pgf=sympy.exp(2 * p * (s - 1))),
    "quintic": lambda p: sc.BranchingProcess({0: 1 - 2 * p / 5, 5: 2 * p / 5}),
    "thinning": lambda p: sc.BranchingProcess([1 - p, p]),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_branching(name):
    family = FAMILIES[name]
    agree(lambda p, k: family(p).extinction_probability(k), p=P, k=[0, 1, 2])
    agree(lambda p, k: family(p).variance(k, 2), p=P, k=[0, 1, 3])
    agree(lambda p, k: family(p).total_progeny().pmf(k), p=P, k=[0, 1, 2, 6])
    agree(lambda p: family(p).total_progeny(2).variance(), p=P)
    if name in ("geometric", "thinning"):
        agree(lambda p, g, k: family(p).generation(g).pmf(k), p=P, g=[0, 1, 3], k=[0, 1, 2])


def test_a_threshold_may_lie_on_either_side_of_the_capacity():
    agree(lambda c, N: sc.BirthDeath(sympy.Max(c - n, 0), 2, N).mean_hitting_time(0, 1), c=[1, 2, 4], N=[1, 3])


def test_an_edge_that_the_assumptions_admit_is_answered_too():
    model = sc.BirthDeath("n + theta", "2n", assume="theta >= 0")
    assert [at(model.mean_hitting_time(2, 1), theta=x) for x in (0, 1)] == [
        model.subs(theta=x).mean_hitting_time(2, 1) for x in (0, 1)
    ]
    family = sc.BranchingProcess({0: "1 - p", 2: "p"}, assume="0 <= p <= 1")
    assert [at(family.extinction_probability(), p=x) for x in (0, 1)] == [1, 0]
    assert [at(family.variance("n"), p=0, n=x) for x in (0, 1)] == [0, 0]
    walk = sc.RandomWalk("p", assume="0 <= p <= 1")
    assert [at(walk.mean_hitting_time([0, 5], 2), p=x) for x in (0, 1)] == [2, 3]
