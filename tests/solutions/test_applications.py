import pickle
from pathlib import Path

import pytest

import symchain as sc
from symchain.render.documents import Document, Heading
from tests.solutions.truth import assert_fits, assert_true, needs_tex

M, C, H = sc.MarkovChain, sc.ContinuousChain, sc.HiddenMarkovModel
POINT = {"p": "2/7", "q": "1/5", "d": "3/4", "g": "9/10", "w": "1/3", "beta": "1/2", "r": "-1/9", "a": "1/3"}
THREE = M([["1/2", "1/3", "1/6"], ["1/4", 0, "3/4"], ["1/5", "2/5", "2/5"]], states="abc")
RATES = C([[-1, 1, 0], [2, -5, 3], [0, 4, -4]])
URN = sc.models.ehrenfest(4)
CAR = {
    "cool": {"slow": {"cool": 1}, "fast": {"cool": "1/2", "warm": "1/2"}},
    "warm": {"slow": {"cool": "1/2", "warm": "1/2"}, "fast": {"R&D_$": 1}},
}
PAY = {"cool": {"slow": 1, "fast": 2}, "warm": {"slow": 1, "fast": -10}}
RACE, FREE = sc.MDP(CAR, PAY, "1/2"), sc.MDP(CAR, PAY, "g")
GRID = sc.models.gridworld(living="-0.04")
WEATHER = M({"rain": {"rain": "0.7", "sun": "0.3"}, "sun": {"rain": "0.2", "sun": "0.8"}})
UMBRELLA = H(WEATHER, {"rain": {"U": "0.9", "N": "0.1"}, "sun": {"U": "0.1", "N": "0.9"}}, ["0.5", "0.5"])
CHANNEL = H([["1 - p", "p"], ["p", "1 - p"]], [["1 - q", "q"], ["q", "1 - q"]], ["1/2", "1/2"], ["p < 1/2", "q < 1/2"])
BROKEN = H([["1/2", "1/2"], [0, 1]], [{"ok": 1}, {"bad": 1}], 0)
LINKS = {"a": ["b", "c"], "b": ["c"], "c": [], "d": ["a"]}
DATA = "AABABBBAABBAABAB"
QUESTIONS = [
    (URN.lump, lambda balls: abs(balls - 2)),
    (URN.is_lumpable, [[0], [1, 2, 3, 4]]),
    (URN.coarsest_lumping, [[2], [0, 1, 3, 4]]),
    (THREE.merge, {"b", "c"}, "z"),
    (RATES.merge, {1, 2}, "z"),
    (THREE.split, "b", "xy"),
    (THREE.censored, {"a", "b"}),
    (RATES.censored, {0, 2}),
    (URN.make_absorbing(0).censored, {3, 4}),
    (THREE.lazy, "a"),
    (THREE.make_absorbing, "c"),
    (WEATHER.product, WEATHER),
    (sc.metropolis_hastings, THREE, [1, 2, 5]),
    (sc.metropolis_hastings, WEATHER, [1, "w"]),
    (sc.metropolis_hastings, RATES, [0, 1, 2]),
    (sc.gibbs, {(0, 0): 1, (0, 1): 2, (1, 0): 3, (1, 1): 4}),
    (sc.gibbs, sc.models.ising([(0, 1)], "beta"), "systematic"),
    (sc.pagerank, {1: [2, 3], 2: [3], 3: [1], 4: [3]}),
    (sc.pagerank, LINKS, "d"),
    (sc.pagerank, LINKS, 1),
    (sc.pagerank, {0: [0], 1: [1]}, 1),
    (RACE.solve,),
    (RACE.policy_iteration, {"cool": "slow", "warm": "fast"}),
    (RACE.value_iteration, 2),
    (RACE.finite_horizon, 3),
    (RACE.q_values, {"cool": 2, "warm": 1}),
    (RACE.greedy_policy, {"cool": 2, "warm": 1}),
    (RACE.evaluate, {"cool": "fast", "warm": "slow"}, 3),
    (FREE.evaluate, {"cool": "fast", "warm": "slow"}),
    (FREE.solve,),
    (FREE.value_table, 2),
    (sc.MDP(CAR, PAY, 1).solve,),
    (sc.MDP(CAR, PAY, 1).evaluate, {"cool": "slow", "warm": "fast"}),
    (GRID.solve,),
    (sc.models.gridworld(discount="0.9").value_iteration, 4),
    (sc.models.gridworld(living="r", assume="r < 0").policy_regions, "r"),
    (sc.models.gridworld("10 . . . 1", discount="g", noise=0).policy_regions, "g"),
    *((getattr(UMBRELLA, name), "UUN") for name in ("likelihood", "filter", "smooth", "viterbi", "baum_welch")),
    (UMBRELLA.viterbi, "UUNUNNUUUN" * 3),
    (UMBRELLA.numeric(6).log_likelihood, ["U", None]),
    (UMBRELLA.backward, "UN"),
    (UMBRELLA.predict, "UN", 2),
    (UMBRELLA.predict_emission, "U"),
    (UMBRELLA.joint_probability, ["rain", "sun"], "UN"),
    (UMBRELLA.long_run_emissions,),
    (CHANNEL.likelihood, [0, 1]),
    (CHANNEL.viterbi, [0, 0, 0]),
    (BROKEN.filter, ["ok", "bad", "ok"]),
    (BROKEN.viterbi, ["bad"]),
    (BROKEN.baum_welch, [["ok", None], ["bad"]]),
    (sc.fit, DATA),
    (sc.fit, DATA, 0),
    (sc.fit, DATA + "C", 2),
    (sc.fit(DATA).standard_errors,),
    (sc.fit(DATA).test,),
    (sc.fit_counts([[30, 10], [12, 30]], order=0).test,),
    (sc.fit(DATA, 0).test, "likelihood_ratio"),
    (sc.fit_counts, [["p", 2], [1, "2p"]]),
    (sc.fit_counts([["p", 2], [1, "2p"]], order=0).test,),
    (sc.compare_orders, DATA),
    (sc.fit_generator, [(0, "up"), (3, "down"), (4, "up"), (9, "down")], 11),
]


@pytest.fixture(scope="module")
def solutions():
    return [sc.explain(*question) for question in QUESTIONS]


@pytest.mark.parametrize("place", range(len(QUESTIONS)), ids=[question[0].__name__ for question in QUESTIONS])
def test_every_equation_is_true(solutions, place):
    solution = solutions[place]
    assert_true(solution, **POINT)
    assert (solution.result is None) == (solution.refusal is not None)
    assert solution.text() and solution.markdown() and solution.html()
    assert pickle.loads(pickle.dumps(solution.steps))[-1].text() == solution.steps[-1].text()


@needs_tex
def test_every_solution_compiles_and_fits(solutions):
    assert_fits(Document([block for x in solutions for block in (Heading(x.query), *x.blocks)]))


def test_the_example_sheet_is_answered_and_explained():
    paper = sc.read_sheet(Path(__file__).parents[2] / "examples" / "applications.toml").paper()
    for question in paper.questions:
        assert question.answer is not None and question.derivations, question.name
    assert paper.questions[0].answer == sc.metropolis_hastings([["1/3"] * 3] * 3, [1, 2, 4]).matrix.row(2)
