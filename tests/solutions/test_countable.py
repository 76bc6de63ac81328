"""Every equation in a worked solution for an infinite chain is true, on each side of its cases."""

import pickle

import pytest

import symchain as sc
from symchain.render.documents import Document
from tests.solutions.truth import assert_fits, assert_true, needs_tex

ruin = sc.RandomWalk("p", assume="0 < k < N")
reflected = sc.RandomWalk("p", lower=0)
immigration = sc.BirthDeath("n*lambda + theta", "n*mu")
linear = sc.BirthDeath("n*lambda", "n*mu")
shop = sc.Queue(6, 4, servers=2, capacity=5)
binary = sc.BranchingProcess({0: "1 - p", 2: "p"})
cells = sc.MultiTypeBranchingProcess({"A": {(0, 0): "1/4", (1, 1): "3/4"}, "B": {(0, 0): "1/2", (1, 0): "1/2"}})
ages = sc.MultiTypeBranchingProcess(pgf=["s2", "1 - p + p*s1^2"])
QUESTIONS = [
    (immigration.at, "t", 0),
    (sc.BirthDeath("lambda*(3 - n)", "mu*n", capacity=3).at, 2, 0),
    (sc.RandomWalk("p").at, "N", 0),
    (sc.RandomWalk("1/4", "1/2").at, 2, 1),
    (sc.RandomWalk("p").first_passage, 1, 0),
    (sc.SuccessRuns("p").at, "N", 0),
    (sc.Queue("lambda", "mu").waiting_time,),
    (shop.time_in_system,),
    (binary.total_progeny,),
    (sc.BranchingProcess(["1/4"] * 4).total_progeny, 2),
    (cells.classify,),
    (cells.extinction_probability,),
    (cells.mean, 3, "A"),
    (ages.growth_rate,),
    (ages.extinction_probability, [2, 1]),
    (sc.BirthDeath("2*3^n", "3^n").stationary_distribution,),
    (reflected.classify,),
    (immigration.classify,),
    (sc.RandomWalk("1/3").classify,),
    (linear.classify, 1),
    (reflected.stationary_distribution,),
    (immigration.stationary_distribution,),
    (sc.BirthDeath("n + 1", "n + 3").stationary_distribution,),
    (sc.Queue("lambda", "mu", capacity="N").stationary_distribution,),
    (sc.Queue(3, 2).stationary_distribution,),
    (ruin.hitting_probability, "N", "k", 0),
    (sc.RandomWalk("2/5").hitting_probability, 0, 3, 8),
    (linear.extinction_probability, "k"),
    (ruin.mean_hitting_time, [0, "N"], "k"),
    (sc.Queue("lambda", "mu").mean_hitting_time, 0, "k"),
    (sc.BirthDeath(2, "n").mean_hitting_time, 3, 0),
    (sc.RandomWalk("2/3").mean_hitting_time, 0, 5, True),
    (sc.BirthDeath("2n", "n").mean_hitting_time, 0, 2, True),
    (sc.RandomWalk("1/2 if n > 0 else 0", "1/2", 0).mean_hitting_time, 6, 2, True),
    (sc.Queue(1, 2).at, 1, 2),
    (sc.RandomWalk("p").return_probability, 0),
    (shop.mean_return_time, 2),
    (shop.mean_wait,),
    (shop.waiting_probability,),
    (sc.Queue("lambda", "mu", servers="k").waiting_probability,),
    (sc.Queue("lambda", "mu").mean_time_in_system,),
    (sc.Queue(1, 2, servers=2, capacity=2, population=4).blocking_probability,),
    (sc.Queue("lambda", "mu", servers=2).utilisation,),
    (sc.SuccessRuns("(n + 1)/(n + 1 + theta)").classify,),
    (sc.SuccessRuns("1/(n + 2)").stationary_distribution,),
    (sc.SuccessRuns("p").mean_return_time, 3),
    (sc.SuccessRuns("p").mean_hitting_time, 4, 1),
    (binary.classify,),
    (binary.mean, "k", 3),
    (binary.variance, "k"),
    (binary.extinction_probability,),
    (sc.BranchingProcess(["1/8", "3/8", "3/8", "1/8"]).extinction_probability, 3),
    (sc.BranchingProcess(["1/4", "1/4", "1/2"]).extinction_probability, 1, 3),
    (sc.BranchingProcess(pgf="exp(2(s - 1))").extinction_probability,),
    (sc.BranchingProcess(pgf="exp(s^2 - 1)").numeric(10).extinction_probability,),
]
POINTS = [
    {"p": "1/3", "lambda": 1, "mu": 2, "theta": 3, "k": 2, "N": 5, "t": 1},
    {"p": "1/2", "lambda": 2, "mu": 2, "theta": 1, "k": 1, "N": 3, "t": 2},
    {"p": "2/3", "lambda": 5, "mu": 2, "theta": "1/2", "k": 2, "N": 4, "t": "1/3"},
]


@pytest.fixture(scope="module")
def solutions():
    return [sc.explain(*question) for question in QUESTIONS]


@pytest.mark.parametrize("place", range(len(QUESTIONS)), ids=[question[0].__name__ for question in QUESTIONS])
def test_every_equation_is_true(solutions, place):
    solution = solutions[place]
    assert all(assert_true(solution, **point) for point in POINTS[: 3 if solution.region.symbols else 1])
    assert pickle.loads(pickle.dumps(solution)).text() == solution.text()


@needs_tex
def test_they_fit_the_page(solutions):
    assert_fits(Document([block for solution in solutions for block in solution.blocks]))


def test_states_in_no_known_order_are_refused():
    with pytest.raises(sc.ModelError, match="assume="):
        sc.explain(sc.RandomWalk("p").hitting_probability, "N", "k", avoid=0)
