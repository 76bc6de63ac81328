import itertools
import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st

import symchain as sc
from tests.strategies import at, matrices

w = sympy.Symbol("w")


def hastings(Q, weights):
    def move(i, j):
        if i == j or not Q[i, j]:
            return 0
        return min(Q[i, j], weights[j] * Q[j, i] / weights[i]) if weights[i] else Q[i, j]

    P = sympy.Matrix(Q.rows, Q.rows, move)
    return P + sympy.diag(*(1 - sum(P.row(i)) for i in range(P.rows)))


@given(matrices(most=5), st.data())
def test_metropolis_is_its_definition_and_in_detailed_balance(Q, data):
    weights = data.draw(st.lists(st.integers(0, 4), min_size=Q.rows, max_size=Q.rows).filter(any))
    chain = sc.metropolis_hastings(sc.MarkovChain(Q), weights)
    P = chain.matrix.to_sympy()
    assert hastings(Q, weights) == P
    assert (sympy.diag(*weights) * P).is_symmetric()
    assert chain.stationary_distributions() == sc.MarkovChain(P).stationary_distributions()


@given(matrices(irreducible=True, most=3), st.lists(st.sampled_from([1, 2, w, w**2]), min_size=3, max_size=3))
@example(sympy.Matrix([[0, 1, 0], [0, 0, 1], [1, 0, 0]]), [1, 1, w])
def test_a_symbolic_target_is_right_on_both_sides_of_each_minimum(Q, weights):
    Q, weights = (Q + Q**2) / 2, [sympy.sympify(x) for x in weights[: Q.rows]]
    chain = sc.metropolis_hastings(Q, weights)
    for value in map(sympy.Rational, ("1/3", "1", "2", "7")):
        expected = hastings(Q, [x.subs(w, value) for x in weights]).tolist()
        assert at(chain.matrix, {w: value}) == expected
        assert pickle.loads(pickle.dumps(chain)).subs(dict.fromkeys(chain.parameters, value)).matrix == expected


def test_a_chain_that_is_periodic_at_one_weight_is_not_called_aperiodic():
    chain = sc.metropolis_hastings([[0, 1], [1, 0]], [1, "w"])
    with pytest.raises(sc.NoAnswerError):
        chain.is_aperiodic()
    assert (chain.subs(w=1).period(), chain.subs(w=2).period()) == (2, 1)


@given(st.dictionaries(st.tuples(*[st.integers(0, 2)] * 3), st.integers(1, 4), min_size=1, max_size=14))
def test_gibbs_is_the_mean_or_the_product_of_its_updates(weights):
    states = list(weights)

    def update(k):
        def entry(x, y):
            line = [z for z in states if z[:k] + z[k + 1 :] == x[:k] + x[k + 1 :]]
            return sympy.Rational(weights[y], sum(map(weights.get, line))) if y in line else 0

        return sympy.Matrix([[entry(x, y) for y in states] for x in states])

    A, B, C = map(update, range(3))
    P = sc.gibbs(weights).matrix.to_sympy()
    assert P == (A + B + C) / 3
    assert (sympy.diag(*weights.values()) * P).is_symmetric()
    swept = sc.gibbs(weights, scan="systematic")
    assert swept.matrix.to_sympy() == A * B * C
    assert swept.communicating_classes() == sc.MarkovChain(A * B * C, states).communicating_classes()


def test_the_ising_ring_has_the_correlation_of_its_transfer_matrix():
    chain = sc.gibbs(sc.models.ising([(k, (k + 1) % 4) for k in range(4)], "beta"))
    (beta,) = chain.parameters
    t = Fraction(3, 5)  # tanh(log 2)
    assert chain.long_run_average(lambda x: x[0] * x[1]).subs(beta, sympy.log(2)) == (t + t**3) / (1 + t**4)
    assert chain.subs(beta=0).stationary_distribution().tolist() == [Fraction(1, 16)] * 16


def test_a_sampler_of_permutations_agrees_with_their_enumeration():
    def allowed(x):
        return sum(j * v for j, v in enumerate(x, 1)) > 48

    def swaps(x):
        pairs = itertools.combinations(range(5), 2)
        moved = (tuple(x[j] if k == i else x[i] if k == j else x[k] for k in range(5)) for i, j in pairs)
        return list(filter(allowed, moved))

    everyone = list(filter(allowed, itertools.permutations(range(1, 6))))
    run = sc.metropolis_sampler(swaps, allowed, (1, 2, 3, 4, 5), 20_000, seed=3)
    estimate = run.mean(lambda x: x[-1])
    assert abs(estimate.value - sum(x[-1] for x in everyone) / len(everyone)) < 4 * estimate.standard_error < 0.1
    assert run[:50] == sc.metropolis_sampler(swaps, allowed, (1, 2, 3, 4, 5), 50, seed=3)[:]


def test_the_gibbs_sampler_agrees_with_the_exact_kernel():
    weights = {x: 1 + 3 * x[0] * x[1] + x[2] for x in itertools.product((0, 1), repeat=3)}
    estimate = sc.gibbs_sampler(weights, [0, 1], (0, 0, 0), 10_000, seed=2).mean(sum)
    assert abs(estimate.value - sc.gibbs(weights).long_run_average(sum)) < 4 * estimate.standard_error < 0.1


@pytest.mark.parametrize(
    ("ask", "kind", "words"),
    [
        (lambda: sc.metropolis_hastings([[0, 1], [1, 0]], [1, -1]), sc.ModelError, "negative"),
        (lambda: sc.metropolis_hastings([[0, 1], [1, 0]], [0, 0]), sc.ModelError, "Every weight"),
        (lambda: sc.gibbs({1: 1, 2: 1}), sc.ModelError, "tuple"),
        (lambda: sc.metropolis_sampler(lambda n: [n + 1], lambda n: 0, 0, 9), sc.ModelError, "weight 0"),
        (lambda: sc.models.ising([(k, k + 1) for k in range(40)], 1), sc.LimitError, "gibbs_sampler"),
    ],
)
def test_bad_input_names_its_cause(ask, kind, words):
    with pytest.raises(kind, match=words):
        ask()


def test_a_sampler_names_a_bad_candidate_or_weight():
    with pytest.raises(sc.ModelError, match="hashable"):
        sc.metropolis_sampler(lambda n: [{n}], lambda n: 1, 0, 5)
    with pytest.raises(sc.ModelError, match="weight of 0 is None"):
        sc.metropolis_sampler(lambda n: [n + 1], lambda n: None, 0, 5)
