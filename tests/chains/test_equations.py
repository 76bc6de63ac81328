"""Each query against the equations that define it, or against brute force, on random chains of every shape."""

import itertools
import math

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import eye, ones, oo

import symchain as sc
from tests.strategies import POINTS, at, matrices, reachable, subsets


def as_sympy(result):
    return sympy.Matrix(result.to_sympy())


def time_average(P):
    """The projection onto the kernel of I - P along its range."""
    right = sympy.Matrix.hstack(*(eye(P.rows) - P).nullspace())
    left = sympy.Matrix.hstack(*(eye(P.rows) - P).T.nullspace()).T
    return right * (left * right).inv() * left


def stopped(P, states):
    return sympy.Matrix(P.rows, P.rows, lambda i, j: int(i == j) if i in states else P[i, j])


@given(matrices())
def test_structure(P):
    chain, reach, size = sc.MarkovChain(P), reachable(P), P.rows
    classes = list(dict.fromkeys(frozenset(j for j in reach[i] if i in reach[j]) for i in range(size)))
    assert chain.communicating_classes() == classes
    assert chain.recurrent_classes() == [c for c in classes if reach[min(c)] == c]
    assert chain.transient_states() == [i for i in range(size) if any(i not in reach[j] for j in reach[i])]
    powers = [P**k for k in range(1, 3 * size + 1)]
    periods = [math.gcd(*(k for k, power in enumerate(powers, 1) if power[i, i])) for i in range(size)]
    assert chain.is_aperiodic() == (max(periods) == 1)
    assert chain.is_regular() == (0 not in P ** (size * size))
    assert chain.is_doubly_stochastic() == (ones(1, size) * P == ones(1, size))
    for i in (i for i in range(size) if periods[i]):
        cycle = chain.cyclic_classes(i)
        assert chain.period(i) == periods[i] == len(cycle)
        for here, following in zip(cycle, cycle[1:] + cycle[:1]):
            assert all(P[a, b] == 0 for a in here for b in frozenset().union(*cycle) - following)
    form = chain.canonical_form()
    assert as_sympy(form.matrix) == P.extract(form.states, form.states)
    assert (form.transient.rows, set(form.exits.columns)) == (chain.transient_states(), set(chain.recurrent_states()))


@given(matrices())
def test_long_run(P):
    chain, average, L = sc.MarkovChain(P), time_average(P), eye(P.rows) - P
    assert as_sympy(chain.time_average_matrix()) == average
    for law, members in zip(chain.stationary_distributions(), chain.recurrent_classes(), strict=True):
        assert as_sympy(law) == average[min(members), :] == as_sympy(law) * P
    assert as_sympy(chain.group_inverse()) == (L + average).inv() - average
    cycle = time_average(P**60)  # the limit along the multiples of every period
    for i in range(P.rows):
        if cycle[i, :] * P == cycle[i, :]:
            assert as_sympy(chain.limiting_distribution(i)) == average[i, :]
        else:
            with pytest.raises(sc.NoAnswerError, match="period"):
                chain.limiting_distribution(i)
        assert chain.long_run_average(lambda j: j * j, i) == sum(average[i, j] * j * j for j in range(P.rows))


@given(matrices())
def test_absorption(P):
    chain, reach = sc.MarkovChain(P), reachable(P)
    transient, average = chain.transient_states(), time_average(P)
    N = (eye(P.rows) - P).extract(transient, transient).inv()
    assert as_sympy(chain.fundamental_matrix()) == N
    assert chain.mean_absorption_time().tolist() == list(N * ones(len(transient), 1))
    ends = [[sum(average[i, j] for j in members) for members in chain.recurrent_classes()] for i in transient]
    assert chain.absorption_probabilities().tolist() == ends
    visits = chain.expected_visits()
    for i, j in itertools.product(range(P.rows), repeat=2):
        finite = N[transient.index(i), transient.index(j)] if {i, j} <= set(transient) else 0
        assert visits[i, j] == (oo if j not in transient and j in reach[i] else finite)
    for i in range(P.rows):
        assert chain.return_probability(i) == 1 - 1 / visits[i, i]


@given(matrices(), st.data())
def test_hitting(P, data):
    chain, size = sc.MarkovChain(P), P.rows
    target = data.draw(subsets(size))
    avoid = data.draw(subsets(size, least=0)) - target
    ends = time_average(stopped(P, target | avoid))
    assert chain.hitting_probability(target, avoid=avoid).tolist() == [
        sum(ends[i, j] for j in target) for i in range(size)
    ]
    chance, time = chain.hitting_probability(target), chain.mean_hitting_time(target)
    given_hit = chain.mean_hitting_time(target, given_hit=True)
    for i in range(size):
        onward = [j for j in range(size) if P[i, j]]
        assert time[i] == (0 if i in target else oo if chance[i] < 1 else 1 + sum(P[i, j] * time[j] for j in onward))
        assert (chain.hitting_probability(target, i), chain.mean_hitting_time(target, i)) == (chance[i], time[i])
        if chance[i] and i not in target:
            steps = sum(P[i, j] * chance[j] / chance[i] * given_hit[j] for j in onward if chance[j])
            assert given_hit[i] == 1 + steps == chain.mean_hitting_time(target, i, given_hit=True)
    uniform = [sympy.Rational(1, size)] * size
    assert chain.hitting_probability(target, uniform) == sum(chance) / size
    if any(chance):
        total = sum(chance[i] * given_hit[i] for i in range(size) if chance[i])
        assert chain.mean_hitting_time(target, uniform, given_hit=True) == total / sum(chance)


@given(matrices())
def test_mean_first_passage_times(P):
    chain = sc.MarkovChain(P)
    times = chain.mean_first_passage_times()
    for j in range(P.rows):
        to_j = chain.mean_hitting_time(j)
        for i in range(P.rows):
            assert times[i, j] == 1 + sum(P[i, k] * to_j[k] for k in range(P.rows) if P[i, k])
        assert chain.mean_return_time(j) == times[j, j]


@given(matrices(irreducible=True), st.data())
def test_irreducible_chains(P, data):
    chain, size = sc.MarkovChain(P), P.rows
    law, times = chain.stationary_distribution(), chain.mean_first_passage_times()
    assert {sum(law[j] * times[i, j] for j in range(size) if j != i) for i in range(size)} == {chain.kemeny_constant()}
    dual = sympy.Matrix(size, size, lambda i, j: law[j] * P[j, i] / law[i])
    assert as_sympy(chain.reversed().matrix) == dual
    assert chain.is_reversible() == (dual == P)
    entropy = -sum(law[i] * x * sympy.log(x) for i in range(size) for x in P[i, :] if x)
    assert abs((chain.entropy_rate() - entropy).evalf(30)) < 1e-25
    # The variance is the second derivative of the logarithm of the tilted matrix's leading eigenvalue.
    reward = [data.draw(st.integers(0, 2)) for _ in range(size)]
    x, z = sympy.symbols("x z")
    F = (P * sympy.diag(*(z**r for r in reward))).charpoly(x).as_expr()
    Fx, Fz, Fxx, Fxz, Fzz = (F.diff(*v).subs({x: 1, z: 1}) for v in ([x], [z], [x, x], [x, z], [z, z]))
    slope = -Fz / Fx
    assert chain.long_run_average(reward) == slope
    assert chain.asymptotic_variance(reward) == -(Fzz + 2 * Fxz * slope + Fxx * slope**2) / Fx + slope - slope**2


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(1, 4)), min_size=1), matrices())
def test_reversibility_gives_its_evidence(edges, P):
    walk = sc.MarkovChain.from_graph(edges)
    law, W = walk.reversibility().law, walk.matrix
    assert sum(law) == 1
    assert all(law[i] * W[i, j] == law[j] * W[j, i] for i in walk.states for j in walk.states)
    for chain in (
        sc.MarkovChain(P),
        sc.MarkovChain(P + P.T, normalize=True),
        sc.MarkovChain(P + 2 * P.T, normalize=True),
    ):
        found, M = chain.reversibility(), chain.matrix
        if found.one_way_edge:
            assert M[found.one_way_edge] > 0 == M[found.one_way_edge[::-1]]
        elif found.cycle:
            steps = list(zip(found.cycle, found.cycle[1:] + found.cycle[:1]))
            assert 0 < math.prod(M[a, b] for a, b in steps) != math.prod(M[b, a] for a, b in steps)
        else:
            assert all(found.law[i] * M[i, j] == found.law[j] * M[j, i] for i in M.rows for j in M.rows)
        assert bool(found) == (found.law is not None)


@given(matrices(), st.data())
def test_rewards(P, data):
    chain, size = sc.MarkovChain(P), P.rows
    target, steps = data.draw(subsets(size, least=0)), data.draw(st.sampled_from([0, 1, 3, 200]))
    reward = [data.draw(st.integers(0, 2)) for _ in range(size)]
    paid, S = sympy.Matrix([0 if i in target else r for i, r in enumerate(reward)]), stopped(P, target)
    total = sympy.zeros(size, 1)
    for _ in range(steps):
        total = paid + S * total
    assert chain.expected_reward(reward, until=target, steps=steps).tolist() == list(total)
    average = time_average(S)
    finite = (eye(size) - S + average).inv() * paid
    expected = [oo if rate else value for rate, value in zip(average * paid, finite)]
    assert chain.expected_reward(reward, until=target).tolist() == expected
    assert [chain.expected_reward(reward, target, i) for i in range(size)] == expected


@given(matrices(most=4), st.data())
def test_path_probabilities(P, data):
    chain, size = sc.MarkovChain(P), P.rows
    event, known = (data.draw(st.dictionaries(st.integers(0, 3), subsets(size), max_size=2)) for _ in range(2))

    def mass(start, *conditions):
        paths = ((start, *rest) for rest in itertools.product(range(size), repeat=3))
        fitting = (path for path in paths if all(path[t] in s for c in conditions for t, s in c.items()))
        return sum(math.prod(P[a, b] for a, b in itertools.pairwise(path)) for path in fitting)

    for i in range(size):
        if below := mass(i, known):
            assert chain.probability(event, known, i) == mass(i, event, known) / below
            everywhere = chain.probability(event, known)
            assert (everywhere[i] if isinstance(everywhere, sc.Vector) else everywhere) == mass(i, event, known) / below
        else:
            with pytest.raises(sc.NoAnswerError):
                chain.probability(event, known, i)


@given(matrices(), st.sampled_from([0, 1, 2, 7, 300]))
def test_powers(P, steps):
    chain = sc.MarkovChain(P)
    power = P.pow(steps, method="multiply")
    assert as_sympy(chain.transition_matrix(steps)) == power
    assert as_sympy(chain.distribution(steps, P.rows - 1)) == power[-1, :]


@given(matrices(most=4))
def test_cover_and_meeting_times(P):
    chain, size = sc.MarkovChain(P), P.rows
    for i in range(size):
        # The time of the last arrival, by inclusion and exclusion over the times of first arrivals.
        others = [j for j in range(size) if j != i]
        groups = [set(group) for count in range(1, size) for group in itertools.combinations(others, count)]
        times = [(len(group), chain.mean_hitting_time(group, i)) for group in groups]
        infinite = any(time == oo for _, time in times)
        assert chain.mean_cover_time(i) == (oo if infinite else sum((-1) ** (n + 1) * time for n, time in times))
    pairs = sc.MarkovChain(sympy.kronecker_product(P, P))
    together = pairs.mean_hitting_time({i * size + i for i in range(size)})
    assert [chain.mean_meeting_time(a, b) for a in range(size) for b in range(size)] == together.tolist()


QUESTIONS = [
    lambda c: c.stationary_distributions(),
    lambda c: c.time_average_matrix(),
    lambda c: c.fundamental_matrix(),
    lambda c: c.absorption_probabilities(),
    lambda c: c.expected_visits(),
    lambda c: c.group_inverse(),
    lambda c: c.mean_first_passage_times(),
    lambda c: c.hitting_probability(0),
    lambda c: c.mean_hitting_time(0, given_hit=True),
    lambda c: c.expected_reward(lambda i: i, until=0),
    lambda c: c.mean_cover_time(),
    lambda c: c.transition_matrix(3),
    lambda c: c.is_reversible(),
    lambda c: c.is_doubly_stochastic(),
]


@given(matrices(symbolic=True, most=5) | matrices(symbolic=True, irreducible=True, most=4))
def test_solving_then_substituting_is_substituting_then_solving(P):
    chain = sc.MarkovChain(P)
    answers = [question(chain) for question in QUESTIONS]
    for point in POINTS:
        values = {symbol: point[symbol] for symbol in chain.parameters}
        there = chain.subs(values)
        assert there == sc.MarkovChain(P.xreplace(point))
        for question, answer in zip(QUESTIONS, answers):
            assert at(answer, point) == at(question(there), {})
        assert answers[5].subs(values) == there.group_inverse()
