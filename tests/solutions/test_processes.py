import inspect
import pickle

import pytest
import sympy
import sympy.stats

import symchain as sc
from symchain.render.documents import Document, Heading
from tests.solutions.truth import assert_fits, assert_true, needs_tex

POINT = {"lambda": "3/2", "mu": "5/7", "p": "3/5", "q": "1/4", "sigma": "4/3", "a": "1/2", "b": "5/4", "theta": "1/3"}
POINT |= {"s": "1/3", "t": "3/4", "x": "2", "y": "3/2", "n": "5", "k": "2", "N": "6", "c": "2", "r": "3"}
N, RUSH = sc.PoissonProcess("lambda"), sc.PoissonProcess("Piecewise((5 + 5t, t <= 3), (20, True))")
ORDERED, TRIALS = sc.PoissonProcess("lambda", assume="0 < s < t"), sc.BernoulliProcess("p")
W, X = sc.BrownianMotion(assume="0 < s < t"), sc.BrownianMotion("mu", "sigma^2", assume="a, b > 0")
PRICE, BATCHES = sc.BrownianMotion("1/20", "1/25", "ln(100)").geometric(), N.compound({1: "p", 2: "1 - p"})
SMOOTH, CLOCKS = sc.GaussianProcess("t", "exp(-(s - t)^2/2)", noise=1), sc.ExponentialClocks({"bus": "a", "R&D": "b"})
WALK, RUIN, URN = sc.RandomWalk("p"), sc.models.gamblers_ruin(4, "p"), sc.PolyaUrn(2, 1)
STOCK, MACHINE = sc.IndependentProduct({2: "p", "1/2": "1 - p"}, 4), sc.ContinuousChain([[-1, 1], [2, -2]])
QUESTIONS = [
    (N.count, 1, 3),
    (N.at, "t"),
    (RUSH.count, 2, 6),
    (ORDERED.count, 0, "s", {(0, "t"): "n"}),
    (N.count, 3, 5, {(1, 4): 2}),
    (N.count, 0, 1, {(0, 2): 1, (0, 3): 0}),
    (N.probability, {(1, 4): 2, (3, 5): 3}),
    (ORDERED.probability, {(0, "s"): 1}, {(0, "t"): 3}),
    (N.probability, {1: ">= 2"}, {2: ">= 1"}),
    (N.probability, {"s": 1, "t": 2}),
    (N.covariance, "s", "t"),
    (N.arrival_time, 3),
    (sc.PoissonProcess("2t").arrival_time, 1),
    (N.arrival_time, 2, {(2, 5): 3}),
    (N.race, sc.PoissonProcess("mu"), 2, 3),
    (N.race, sc.PoissonProcess("mu")),
    (sc.PoissonProcess("exp(-t)").race, sc.PoissonProcess("exp(-t)")),
    (N.merge, sc.PoissonProcess(2)),
    (N.thin, "p"),
    (N.split, "p"),
    (N.compound, [0, "1/2", "1/2"]),
    (BATCHES.at, "t"),
    (BATCHES.covariance, 1, 2),
    (sc.random_sum, sympy.stats.Geometric("N", sympy.Rational(1, 3)), sympy.stats.Exponential("Y", 2)),
    (TRIALS.count, 2, 5),
    (TRIALS.probability, {(0, 3): 1, (2, 5): 2}),
    (TRIALS.arrival_time, 2),
    (TRIALS.covariance, 2, 5),
    (TRIALS.merge, sc.BernoulliProcess("q")),
    (TRIALS.thin, "q"),
    *((getattr(CLOCKS, query),) for query in ("minimum", "maximum", "sum", "winner")),
    (sc.ExponentialClocks([1, 1, 2]).arrival_time, 2),
    (sc.ExponentialClocks([1, 2, 3]).order_probability, [2, 0, 1]),
    (X.at, "t"),
    (W.at, "s", {"t": "x"}),
    (W.at, 3, {1: 7, 2: 1, 5: 4, 6: -9}),
    (W.at, 1, {0: 1}),
    (W.combination, {"s": 1, "t": 1}),
    (sc.BrownianMotion().combination, {"s": 2, "t": -1}),
    (W.covariance, "t", "s"),
    (W.probability, {2: "> 0"}, {1: "> 0"}),
    (W.probability, {4: (1, 3)}),
    (W.maximum, "t"),
    (X.maximum, "t"),
    (sc.BrownianMotion(1, 2, 3).minimum, 2),
    (sc.BrownianMotion(-1).maximum, sympy.oo),
    (W.maximum, 3, 1),
    (X.first_passage, "a"),
    (W.first_passage, -2),
    (W.first_passage, [-1, 2]),
    (X.hitting_probability, "a", "-b"),
    (sc.BrownianMotion(-1).hitting_probability, 2),
    (W.mean_hitting_time, [-1, 2]),
    (X.mean_hitting_time, ["a", "-b"]),
    (W.mean_hitting_time, 1),
    (X.bridge, 2, 1),
    (W.bridge().maximum,),
    (W.bridge().minimum,),
    (W.integrated,),
    (X.geometric,),
    (PRICE.at, 2, {1: 110}),
    (PRICE.covariance, 1, 2),
    (PRICE.probability, {2: "> 120"}, {1: 110}),
    (PRICE.maximum, 1),
    (PRICE.minimum, 1),
    (PRICE.first_passage, 120),
    (PRICE.hitting_probability, 120, 80),
    (PRICE.mean_hitting_time, 120),
    (SMOOTH.at, 1, {0: 5, 2: 4}),
    (SMOOTH.covariance, 1, 2, {0: 5}),
    (SMOOTH.numeric(8).at, "1/2", dict.fromkeys(range(20), 1)),
    (URN.probability, "RRB"),
    (URN.draws, "n"),
    (URN.at, 3),
    (URN.limit,),
    (STOCK.at, "n"),
    (STOCK.growth_rate,),
    (sc.is_martingale, WALK, "x"),
    (sc.is_martingale, WALK, "((1 - p)/p)^x"),
    (sc.is_martingale, W, "x^3 - 3t x"),
    (sc.is_martingale, W, "abs(x)"),
    (sc.is_martingale, N, "x^2 - lambda t"),
    (sc.is_martingale, URN, "x/(n + 3)"),
    (sc.is_martingale, STOCK, "x"),
    (sc.is_martingale, RUIN, "x"),
    (sc.is_martingale, W.integrated(), "x"),
    (sc.is_martingale, sc.BranchingProcess(["1/4", "1/4", "1/2"]), "x/(5/4)^n"),
    (sc.martingale_drift, sc.Queue("lambda", "mu"), "x"),
    (sc.martingale_drift, MACHINE, "x exp(t)"),
    (sc.doob_martingale, RUIN, "x", 2),
    (sc.doob_martingale, RUIN, "x"),
    (sc.doob_martingale, MACHINE, [0, 1], 2),
    (sc.optional_stopping, sc.RandomWalk("1/2"), "x^2 - n", 0, {-2, 3}),
    (sc.optional_stopping, sc.RandomWalk("1/2"), "x", 0, {1}),
    (sc.optional_stopping, sc.RandomWalk("1/2"), "2^x (4/5)^n", 0, {-1, 1}),
    (sc.optional_stopping, WALK, "((1 - p)/p)^x", "k", {0, "N"}),
    (sc.optional_stopping, sc.BrownianMotion(-1), "exp(2x)", 0, {"a"}),
]


@pytest.fixture(scope="module")
def solutions():
    return {}


def solved(solutions, place):
    if place not in solutions:
        solutions[place] = sc.explain(*QUESTIONS[place])
    return solutions[place]


@pytest.mark.parametrize("place", range(len(QUESTIONS)), ids=[question[0].__name__ for question in QUESTIONS])
def test_every_equation_shown_is_true(solutions, place):
    solution = solved(solutions, place)
    assert_true(solution, **POINT)
    assert "#" not in solution.text() and "\\" not in solution.text()
    assert pickle.loads(pickle.dumps(solution)).latex() == solution.latex()


def test_every_query_has_a_solution_here():
    models = [N, TRIALS, BATCHES, CLOCKS, W, W.bridge(), PRICE, SMOOTH, URN, STOCK]
    methods = (method for model in models for _, method in inspect.getmembers(type(model), inspect.isfunction))
    queries = {method for method in methods if hasattr(method, "__wrapped__")}
    assert not queries - {getattr(question[0], "__func__", None) for question in QUESTIONS}


def test_the_theorem_is_named():
    assert "reflection principle" in sc.explain(W.maximum, "t").text()
    assert "not enough" in sc.explain(sc.optional_stopping, W, "x", 0, {1}).text()


@needs_tex
def test_the_pages_fit(solutions):
    pages = (
        [Heading(f"{place} {QUESTIONS[place][0].__name__}"), *solved(solutions, place).blocks]
        for place in range(len(QUESTIONS))
    )
    assert_fits(Document([block for page in pages for block in page]))
