import itertools
import math
import pickle
from collections import Counter

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

import symchain as sc
from tests.oracles import close
from tests.strategies import POINTS, at, matrices, p, q

H = sc.HiddenMarkovModel
UMBRELLA = H([["0.7", "0.3"], ["0.2", "0.8"]], [{"U": "0.9", "N": "0.1"}, {"U": "0.1", "N": "0.9"}], ["1/2", "1/2"])


def laws(size):
    counts = st.lists(st.sampled_from([0, 1, 1, 2]), min_size=size, max_size=size).filter(any)
    return counts.map(lambda row: [Rational(n, sum(row)) for n in row])


@st.composite
def problems(draw, symbolic=False, most=3, longest=4):
    P = draw(matrices(symbolic, most=most))
    emission = laws(2) | st.just([q, 1 - q]) if symbolic else laws(2)
    obs = draw(st.lists(st.sampled_from([0, 1, 0, 1, None]), min_size=1, max_size=longest))
    return P, [draw(emission) for _ in range(P.rows)], draw(laws(P.rows)), obs


def all_paths(P, E, first, obs):
    rows = P.tolist()
    return {
        path: first[path[0]]
        * math.prod(rows[i][j] for i, j in itertools.pairwise(path))
        * math.prod(E[i][y] for i, y in zip(path, obs) if y is not None)
        for path in itertools.product(range(P.rows), repeat=len(obs))
    }


def marginal(paths, time, size):
    return [sum(x for path, x in paths.items() if path[time] == i) / sum(paths.values()) for i in range(size)]


@given(problems() | problems(most=6, longest=3))
def test_every_query_is_a_sum_or_a_maximum_over_all_paths(problem):
    P, E, first, obs = problem
    model, paths, size = H(P, E, first), all_paths(*problem), P.rows
    assert model.likelihood(obs) == sum(paths.values())
    assert close(model.numeric().likelihood(obs), sum(paths.values()))
    if not any(paths.values()):
        for ask in (model.filter, model.smooth, model.viterbi, model.predict, model.baum_welch, model.numeric().filter):
            with pytest.raises(sc.NoAnswerError, match="impossible"):
                ask(obs)
        return
    smoothed = [marginal(paths, t, size) for t in range(len(obs))]
    assert model.smooth(obs).tolist() == smoothed
    assert close(model.numeric().smooth(obs), smoothed)
    assert model.filter(obs) == [marginal(all_paths(P, E, first, obs[: t + 1]), t, size) for t in range(len(obs))]
    assert all(
        a.dot(b) == sum(paths.values())
        for a, b in zip(*(map(sympy.Matrix, f(obs).tolist()) for f in (model.forward, model.backward)))
    )
    assert model.predict(obs, 2).to_sympy() == sympy.Matrix([smoothed[-1]]) * P * P
    assert model.predict_emission(obs)[0] == model.likelihood([*obs, 0]) / model.likelihood(obs)
    found, top = model.viterbi(obs), max(paths.values())
    best = [list(path) for path, x in paths.items() if x == top]
    assert (found.probability, found.count, sorted(found.paths())) == (top, len(best), best)
    assert model.joint_probability(found.path, obs) == top


@given(problems())
def test_a_step_of_baum_welch_takes_the_expected_counts_over_all_paths(problem):
    P, E, first, obs = problem
    if not any((paths := all_paths(*problem)).values()):
        return
    moves, emitted = Counter(), Counter()
    for path, x in paths.items():
        for pair in itertools.pairwise(path):
            moves[pair] += x
        for pair in zip(path, obs):
            emitted[pair] += x

    def shares(counts, old):
        rows = [[counts[i, j] for j in range(len(row))] for i, row in enumerate(old)]
        return [[n / sum(row) for n in row] if any(row) else before for row, before in zip(rows, old)]

    model = H(P, E, first)
    new = model.baum_welch(obs, 1)
    assert (new.chain.matrix, new.emissions) == (shares(moves, P.tolist()), shares(emitted, E))
    assert new.initial == marginal(paths, 0, P.rows)
    assert model.baum_welch([obs, obs], 1) == new
    twice = model.baum_welch(obs, 2)
    assert model.likelihood(obs) <= new.likelihood(obs) <= twice.likelihood(obs)
    assert close(model.numeric().baum_welch(obs, 2).emissions, twice.emissions)


@settings(max_examples=settings().max_examples // 2)
@given(problems(symbolic=True, longest=3))
def test_symbolic_answers_are_those_at_each_point(problem):
    *tables, obs = problem
    model = H(*tables)
    if model.likelihood(obs) == 0:
        return
    try:
        decoded = model.viterbi(obs)
    except sc.NoAnswerError as refusal:
        decoded = None
        assert "depends on" in str(refusal)
    for point in POINTS:
        there = pickle.loads(pickle.dumps(model)).subs({x: point[x] for x in model.parameters})
        for name in ("likelihood", "smooth", "predict"):
            assert at(getattr(model, name)(obs), point) == at(getattr(there, name)(obs), {})
        assert at(model.long_run_emissions(), point) == there.long_run_emissions().tolist()
        assert decoded is None or there.joint_probability(decoded.path, obs) == there.viterbi(obs).probability


def test_a_symbolic_path_is_found_although_a_losing_state_is_undecided():
    half = ["1/2", "1/2"]
    model = H([[1 - p, p], [p, 1 - p]], [[1 - q, q], [q, 1 - q]], half, assume=["p < 1/2", "q < 1/2"])
    assert model.viterbi([0] * 5).path == [0] * 5
    assert model.predict([0], "n").subs(n=3) == model.predict([0], 3)


def test_long_runs_agree_with_mpmath_and_do_not_underflow():
    obs = UMBRELLA.simulate(3000, seed=1).observations
    with mpmath.workdps(50):
        P, alpha = mpmath.matrix([[7, 3], [2, 8]]) / 10, mpmath.matrix([[1, 1]]) / 2
        E = {"U": mpmath.diag([9, 1]) / 10, "N": mpmath.diag([1, 9]) / 10}
        for time, y in enumerate(obs):
            alpha = (alpha * P if time else alpha) * E[y]
        expected = sympy.Float(sum(alpha), 50)
    assert close([UMBRELLA.numeric().likelihood(obs), UMBRELLA.likelihood(obs)], [expected] * 2, floor=0)
    assert close(UMBRELLA.numeric().log_likelihood(obs), sympy.log(expected))
    found = UMBRELLA.viterbi(obs)
    assert close(UMBRELLA.numeric().viterbi(obs).probability, found.probability, floor=0)
    for time in range(0, 3000, 300):
        assert UMBRELLA.joint_probability([x ^ (t == time) for t, x in enumerate(found.path)], obs) <= found.probability
    assert abs(obs.count("U") / 3000 - UMBRELLA.long_run_emissions()["U"]) < 0.05


def test_an_equation_on_the_model_holds_for_its_chain_too():
    model = H([["1 - a", "a"], ["b", "1 - b"]], [["q", "1 - q"], [1, 0]], 0)
    tied = H(model.chain, model.emissions, 0, assume="a = b").subs(a="1/3")
    assert pickle.loads(pickle.dumps(tied.chain)).matrix[1, 0] == Rational(1, 3)


def test_irrational_emissions_are_decoded_exactly():
    model = H(UMBRELLA.chain, [["exp(-1)", "1 - exp(-1)"], ["exp(-2)", "1 - exp(-2)"]], ["1/2", "1/2"])
    obs = [0, 1, 1, 0, 0, 1]
    paths = all_paths(model.chain.matrix.to_sympy(), model.emissions.tolist(), model.initial.tolist(), obs)
    assert tuple(model.numeric().viterbi(obs).path) == max(paths, key=lambda path: paths[path].evalf())


def test_paths_that_differ_beyond_the_reach_of_floats_do_not_tie():
    tiny, half = Rational(1, 10**60), Rational(1, 2)
    model = H(sympy.eye(2), [[half, half], [half + tiny, half - tiny]], [half, half]).numeric(5)
    assert [(found.path[0], found.count) for found in map(model.viterbi, ([0, 1], [0, 1, 0]))] == [(0, 1), (1, 1)]


def test_laws_over_time_index_as_a_list_does():
    laws = UMBRELLA.filter("U N U")
    assert (laws[-1], laws[1:], laws[1, 0]) == (list(laws)[2], list(laws)[1:], laws[1][0])


@pytest.mark.parametrize(
    ("ask", "kind", "words"),
    [
        (lambda: UMBRELLA.filter("UXN"), sc.ModelError, "time 1 is 'X'"),
        (lambda: UMBRELLA.filter([]), sc.ModelError, "no observations"),
        (lambda: H([[1]], {}, 0), sc.ModelError, "no emissions"),
        (lambda: H([[1]], [{"a": "1/2"}], 0), sc.ModelError, "sum to 1/2"),
        (lambda: H([[1]], [{"a": 1}], "lost"), sc.ModelError, "lost"),
        (lambda: UMBRELLA.smooth("UN" * 100_000), sc.LimitError, "numeric"),
        (lambda: UMBRELLA.baum_welch("UUNUNNNU" * 3, 20), sc.LimitError, "numeric"),
    ],
)
def test_bad_input_names_its_cause(ask, kind, words):
    with pytest.raises(kind, match=words):
        ask()


@pytest.mark.parametrize("length", [1, 2, 333, 1_501])
def test_a_step_on_a_long_sequence_has_the_counts_of_the_two_passes(length):
    model = H([["0.5", "0.5", 0], [0, "0.7", "0.3"], ["0.4", 0, "0.6"]], [[1, 0], ["0.2", "0.8"], ["0.6", "0.4"]], 1)
    obs = [None if t % 500 == 7 else y for t, y in enumerate(model.simulate(length, seed=1).observations)]
    model = model.numeric(12)
    P, E, gamma = (table.to_numpy() for table in (model.chain.matrix, model.emissions, model.smooth(obs)))
    filtered, moves = model.filter(obs).to_numpy(), 0 * P
    for now, later in zip(filtered, gamma[1:]):
        moves += now[:, None] * P * later / (now @ P + 1e-300)
    emitted = gamma.T @ [[y == 0, y == 1] for y in obs]
    new = model.baum_welch(obs)
    for found, counts, old in ((new.chain.matrix, moves, P), (new.emissions, emitted, E)):
        for row, own, before in zip(found.to_numpy(), counts, old):
            assert row == pytest.approx(own / own.sum() if own.any() else before)


def test_long_fractions_are_in_lowest_terms_in_any_order_of_reading():
    rare = Rational(1, 3**300)
    model = H(
        [[rare, 1 - rare, 0], ["1/6", "1/2", "1/3"], [0, "2/7", "5/7"]], [["1/4", "3/4"], ["2/5", "3/5"], [1, 0]], 1
    )
    obs = [0, 1, 1, 0, 0] * 14
    for ask in (model.smooth, model.filter):
        by_row, laws = ask(obs).tolist(), ask(obs)
        by_column = zip(*(laws.column(i).tolist() for i in range(3)))
        assert [[(x.p, x.q) for x in row] for row in by_row] == [[(x.p, x.q) for x in row] for row in by_column]
        assert by_row[-1][0].q.bit_length() > 20_000


def test_text_stands_for_sequences_paths_and_emissions():
    assert UMBRELLA.baum_welch(["UUN", "NN"]) == UMBRELLA.baum_welch([list("UUN"), list("NN")])
    assert UMBRELLA.joint_probability("01", "UN") == Rational(1, 2) * Rational(9, 10) ** 2 * Rational(3, 10)
    assert H(UMBRELLA.chain, "[.5 .5; .1 .9]", 1).likelihood([1]) == Rational(9, 10)


def test_a_time_counts_from_either_end():
    laws = UMBRELLA.smooth("UUN")
    assert laws[-1, 0] == laws[2][0]
    with pytest.raises(sc.ModelError, match="no time 3"):
        laws[3]


def test_a_symbolic_estimate_keeps_the_region_and_agrees_with_numbers():
    model = H([["1/4", "3/4"], ["p", "1 - p"]], [["1/2", "1/2"], ["1/5", "4/5"]], ["2/3", "1/3"])
    obs = [0, 1, 1, 0, 0, 0, 1] * 3
    new = pickle.loads(pickle.dumps(model.baum_welch(obs)))
    assert new.assumptions == model.assumptions
    assert new.subs(p="1/3") == model.subs(p="1/3").baum_welch(obs)
    assert new.chain.matrix.subs(p="1/3") == new.subs(p="1/3").chain.matrix
    with pytest.raises(sc.LimitError, match="fewer steps"):
        model.baum_welch(obs, 2)
