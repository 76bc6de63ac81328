import itertools
import pickle
from xml.etree import ElementTree

import numpy
import pandas
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Interval, Rational

import symchain as sc
from tests.oracles import close

x = sympy.Symbol("x")


@st.composite
def tables(draw, rewards=(-2, -1, 0, 0, 1, 3)):
    size = draw(st.integers(1, 3))

    def law():
        targets = draw(st.lists(st.integers(0, size), min_size=1, max_size=2, unique=True))
        first = draw(st.sampled_from([Rational(1, 2), Rational(1, 3)])) if len(targets) > 1 else 1
        return dict(zip(targets, [first, 1 - first]))

    moves = {i: {a: law() for a in "ab"[: draw(st.sampled_from([1, 2, 2]))]} for i in range(size)} | {size: {}}
    return moves, {i: {a: draw(st.sampled_from(rewards)) for a in moves[i]} for i in moves}


def policies(moves):
    active = [i for i in moves if moves[i]]
    return [dict(zip(active, actions)) for actions in itertools.product(*map(moves.get, active))]


def worth(moves, rewards, discount, policy):
    P = sympy.Matrix([[moves[i][policy[i]].get(j, 0) if i in policy else 0 for j in moves] for i in moves])
    paid = sympy.Matrix([rewards[i][policy[i]] if i in policy else 0 for i in moves])
    return list((sympy.eye(P.rows) - discount * P).LUsolve(paid))


def best_worth(moves, rewards, discount):
    return [max(column) for column in zip(*(worth(moves, rewards, discount, p) for p in policies(moves)))]


def expectimax(moves, rewards, discount, i, steps):
    def q(a):
        later = sum(p * expectimax(moves, rewards, discount, j, steps - 1) for j, p in moves[i][a].items())
        return rewards[i][a] + discount * later

    return max(map(q, moves[i]), default=0) if steps else 0


@given(tables(), st.sampled_from([0, Rational(1, 2), Rational(9, 10)]))
def test_the_optimum_is_the_best_of_all_policies(table, discount):
    process, best = sc.MDP(*table, discount), best_worth(*table, discount)
    plan = process.solve()
    assert plan.values == best == process.policy_iteration()[-1].values == process.evaluate(plan)
    optimal = [policy for policy in policies(table[0]) if worth(*table, discount, policy) == best]
    assert plan.best_actions == {i: sorted({policy[i] for policy in optimal}) for i in plan.policy}
    assert process.greedy_policy(plan.values) == plan.policy
    assert [max(row.values(), default=0) for row in process.q_values().values()] == best
    assert close(process.numeric(20).solve().values, best, 18)


@settings(max_examples=settings().max_examples * 3)
@given(tables())
def test_without_a_discount_the_optimum_is_the_limit_of_discounted_ones(table):
    near = best_worth(*table, 1 - Rational(1, 10**9))
    process = sc.MDP(*table, 1)
    try:
        plan = process.solve()
    except sc.NoAnswerError:
        chains = [(process.chain(p), process.mean_rewards(p)) for p in policies(table[0])]
        swings = any(paid[i] for chain, paid in chains for members in chain.recurrent_classes() for i in members)
        assert max(map(abs, near)) > 10**6 or (
            swings and min(min(row.values(), default=0) for row in table[1].values()) < 0
        )
    else:
        assert close(plan.values, near, 5)
        assert process.evaluate(plan.policy) == plan.values


@given(tables(), st.sampled_from([Rational(2, 3), 1]))
def test_value_iteration_is_expectimax(table, discount):
    process = sc.MDP(*table, discount)
    expected = [[expectimax(*table, discount, i, steps) for i in table[0]] for steps in range(4)]
    assert process.value_table(3).tolist() == expected
    assert process.value_iteration(2, initial=expected[1]) == expected[3]
    assert [plan.values for plan in process.finite_horizon(3)] == expected[:0:-1]
    assert close(process.numeric(20).value_iteration(3), expected[3], 18)


@settings(max_examples=settings().max_examples // 2)
@given(tables(rewards=(-1, 0, 2, x, 1 - x)))
def test_symbolic_answers_are_those_at_each_point(table):
    process = sc.MDP(*table, "x")
    policy, steps = policies(table[0])[-1], process.value_iteration(3)
    for value in (Rational(1, 5), Rational(1, 2), Rational(9, 10)):
        there = pickle.loads(pickle.dumps(process)).subs(x=value)
        assert process.evaluate(policy).subs(x=value) == there.evaluate(policy)
        assert steps.subs(x=value) == there.value_iteration(3)
    if len(regions := process.policy_regions("x")) == 1:
        assert process.solve().values == process.evaluate(regions[0][1])
    else:
        with pytest.raises(sc.NoAnswerError, match="policy_regions"):
            process.solve()


@given(tables(rewards=(-1, 0, 2, 5, x, x)), st.sampled_from([x, Rational(1, 2), 1]))
def test_each_policy_is_optimal_on_its_interval_and_the_intervals_cover_the_rest(table, discount):
    process = sc.MDP(*table, discount)
    if not process.parameters:
        return
    try:
        regions = process.policy_regions("x")
    except sc.NoAnswerError:
        assert discount == 1
        return
    ends = {end for span, _ in regions for end in span.args[:2] if end.is_Rational}
    for value in {*ends, *(end + Rational(k, 1000) for end in ends for k in (-1, 1)), Rational(1, 3), Rational(-7, 3)}:
        if discount == x and not 0 < value < 1:
            continue
        there, holding = process.subs(x=value), [policy for span, policy in regions if span.contains(value)]
        assert all(there.evaluate(policy) == there.solve().values for policy in holding)
        if not holding:
            with pytest.raises(sc.NoAnswerError):
                there.solve()


def test_an_irrational_end_is_exact_and_an_admitted_one_is_closed():
    corridor = sc.models.gridworld("10 . . . . 1", discount="g", noise=0, assume="0 <= g < 1")
    spans = [span for span, _ in corridor.policy_regions("g")]
    tenth = Rational(1, 10)
    assert spans == [Interval(0, tenth), Interval(tenth, sympy.cbrt(tenth)), Interval.Ropen(sympy.cbrt(tenth), 1)]


def test_a_positive_living_reward_has_no_interval_without_a_discount():
    regions = sc.models.gridworld(living="r").policy_regions("r")
    assert (len(regions), regions[0][0].inf, regions[-1][0].sup) == (9, -sympy.oo, 0)


def test_waiting_for_ever_beats_ending_at_a_loss():
    process = sc.MDP({"s": {"pay": {"end": 1}, "wait": {"s": 1}}}, {"s": {"pay": -1}}, 1)
    assert (process.solve().policy, process.solve().values["s"]) == ({"s": "wait"}, 0)
    with pytest.raises(sc.NoAnswerError, match="could wait"):
        process.policy_iteration({"s": "pay"})
    with pytest.raises(sc.NoAnswerError):
        sc.MDP({"s": {"pay": {"end": 1}, "wait": {"s": 1}}}, {"s": {"pay": -1, "wait": "c"}}, 1).solve()


def test_a_random_policy_has_the_values_and_the_chain_of_the_mixture():
    process = sc.MDP({"s": {"go": {"s": 1}, "stop": {"end": 1}}}, {"s": {"go": 1}}, 1)
    policy = {"s": {"go": "p", "stop": "1 - p"}}
    assert sc.pretty(process.evaluate(policy)["s"]) == "p/(1 - p)"
    assert process.evaluate(policy, steps=2).subs(p="1/2")["s"] == Rational(3, 4)
    assert pickle.loads(pickle.dumps(process.chain(policy))).subs(p=1).absorbing_states() == ["s", "end"]
    assert process.evaluate({"s": "go"})["s"] == sympy.oo


@pytest.mark.parametrize(("living", "discount"), [(0, 1), ("-0.04", 1), (0, "0.9")])
def test_a_larger_grid_solves_bellmans_equation(living, discount):
    grid = sc.models.gridworld((6, 5), living, discount, walls=[(2, 2), (4, 3)], exits={(6, 5): 1, (5, 2): -1})
    plan = grid.solve()
    assert grid.value_iteration(1, initial=plan.values) == plan.values == grid.evaluate(plan)
    assert plan.values == grid.policy_iteration()[-1].values
    assert len(ElementTree.fromstring(grid.picture().svg()).findall("{*}rect")) == 30


def test_a_gridworld_is_the_same_however_it_is_given():
    listed = sc.models.gridworld((4, 3), walls=[(2, 2)], exits={(4, 3): 1, (4, 2): -1}, noise="e1")
    typed = sc.models.gridworld("...+1\n.#.-1\n....")
    assert pickle.loads(pickle.dumps(listed)).subs(e1=0.2) == sc.models.gridworld() == typed


LOOP = {"s": {"go": {"s": 1}}}


@pytest.mark.parametrize(
    ("ask", "kind", "words"),
    [
        (lambda: sc.MDP(LOOP, 1, "3/2"), sc.ModelError, "discount is 3/2"),
        (lambda: sc.MDP({"s": {"go": {"s": "1/2"}}}, 1, 0), sc.ModelError, "'go' in 's' sum to 1/2"),
        (lambda: sc.MDP({"s": {"go": "s"}}, 1, 0), sc.ModelError, "next: probability"),
        (lambda: sc.MDP(LOOP, {"t": 1}, 0), sc.ModelError, "no state 't'"),
        (lambda: sc.MDP(LOOP, {"s": {"run": 1}}, 0), sc.ModelError, "no action 'run'"),
        (lambda: sc.MDP(LOOP, 1, 0).evaluate({"s": "run"}), sc.ModelError, "no action 'run'"),
        (lambda: sc.MDP(LOOP, -1, 1).solve(), sc.NoAnswerError, "for ever"),
        (lambda: sc.models.gridworld(living=1).solve(), sc.NoAnswerError, "without end"),
        (lambda: sc.MDP(LOOP, "r", "g").policy_regions("g"), sc.ModelError, "values to r"),
        (lambda: sc.MDP(LOOP, 1, "0.9").value_iteration(10**9), sc.LimitError, "steps"),
        (lambda: sc.models.gridworld((10**5, 10**5)), sc.LimitError, "states"),
        (lambda: sc.models.gridworld(". .\n."), sc.ModelError, "same number"),
        (lambda: sc.models.gridworld((2, 2), walls=[(0, 0)]), sc.ModelError, "no square"),
    ],
)
def test_bad_input_names_its_cause(ask, kind, words):
    with pytest.raises(kind, match=words):
        ask()


GAME = {"s": {"go": {"s": "1/2", "end": "1/2"}, "stop": {"end": 1}}}


def test_a_numeric_model_keeps_actions_that_are_numbers():
    half = sympy.Rational(1, 2)
    process = sc.MDP({"s": {half: {"end": 1}}}, 3, 1).numeric(5)
    assert process.solve().policy["s"] is process.greedy_policy({})["s"] is half


def test_labelled_tables_give_rewards_and_policies():
    process = sc.MDP(GAME, pandas.DataFrame({"go": {"s": 1}, "stop": {"s": 3}}), 1)
    assert process.evaluate({"s": sc.Vector({"go": "1/2", "stop": "1/2"})})["s"] == sympy.Rational(8, 3)
    assert process.policy_iteration({"s": {"go": 1, "stop": 0}})[-1].policy == {"s": "stop"}


def test_a_layout_may_be_an_array_or_have_a_row_of_walls():
    assert sc.models.gridworld(numpy.array([[".", "1"]])) == sc.models.gridworld(". 1")
    assert sc.models.gridworld(".1\n##") == sc.models.gridworld(". 1\n# #")


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: sc.MDP(GAME, lambda state: 1, 1), "the action and the next state"),
        (lambda: sc.MDP(GAME, 0, 1).finite_horizon(2, {"end": 1}), "terminal state is worth 0"),
        (lambda: sc.MDP(GAME, 0, 1).policy_iteration({"s": {"go": "0.3"}}), "sum to 3/10"),
        (lambda: sc.models.gridworld([[".", None, 1]]), "open square or a wall"),
        (lambda: sc.models.gridworld(". . 1", living="r").solve(), "At r = .*without end. Narrow"),
    ],
)
def test_what_could_be_misread_is_refused(ask, words):
    with pytest.raises(sc.SymchainError, match=words):
        ask()


def test_nested_maxima_take_values_where_some_are_of_numbers_alone():
    moves = {"a": {"x": {"b": 1}, "y": {"end": 1}}, "b": {"x": {"end": 1}, "y": {"end": 1}}}
    process = sc.MDP(moves, {"a": {"x": -1, "y": "r"}, "b": {"x": 0, "y": 1}}, 1)
    assert [process.value_iteration(3).subs(r=r)["a"] for r in (-2, 2)] == [0, 2]
