import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, eye

import symchain as sc
from symchain.algebra import balls
from symchain.algebra.linear import Laplacian
from symchain.chains.approximation import on_balls
from tests.chains.test_equations import QUESTIONS
from tests.oracles import close, expm, flat
from tests.strategies import matrices

TINY = Rational(1, 10**20)


@st.composite
def nearly_decomposable(draw):
    first, second = draw(matrices(most=5)), draw(st.permutations(range(5)))
    leak = sympy.Matrix(first.rows, first.rows, lambda i, j: int(j == second[i] % first.rows))
    return draw(st.sampled_from([first, (1 - TINY) * first + TINY * leak]))


@given(nearly_decomposable(), st.sampled_from([3, 15, 60]))
def test_every_digit_is_that_of_the_exact_answer(P, digits):
    for chain in (sc.MarkovChain(P), sc.ContinuousChain(P - eye(P.rows))):
        numeric = chain.numeric(digits)
        extra = [lambda c: c.first_passage(0, P.rows - 1).variance(), lambda c: c.return_probability(0)]
        for question in [*QUESTIONS[:11], *extra, *(QUESTIONS[11:12] if isinstance(chain, sc.MarkovChain) else [])]:
            found, exact = flat(question(numeric)), flat(question(chain))
            assert all(x.is_Float or not x.is_finite for x in found)
            assert close([Rational(x) if x.is_Float else x for x in found], exact, digits, floor=0)
        assert numeric.is_reversible() == chain.is_reversible()


@pytest.mark.parametrize("time", ["1e-25", 1, "1e15"])
def test_a_stiff_generator_keeps_its_smallest_entries(time):
    chain = sc.ContinuousChain({0: {1: 10**6, 2: TINY}, 1: {0: 10**6}, 2: {3: TINY}, 3: {2: 1}})
    expected = expm(chain.matrix.to_sympy() * Rational(time), 400)
    assert close(chain.numeric(30).transition_matrix(time), expected, 29, floor=0)


def test_what_is_exactly_zero_or_tied_is_settled_exactly():
    chain = sc.MarkovChain([["1/3", "2/3"], ["1/3", "2/3"]]).numeric(10)
    assert chain.distance_to_stationarity(1).is_zero
    assert chain.long_run_average([2, -1]).is_zero
    assert chain.mixing_time("2/3") == 0
    assert close(
        sc.ContinuousChain({0: {1: 10**9}}).numeric(20).distribution(1, 0)[0], sympy.exp(-(10**9)).evalf(25), 19, 0
    )


def test_powers_too_large_to_hold_and_irrational_entries():
    chain = sc.MarkovChain([["1 - 1e-12/e", "1e-12/e"], [0, 1]])
    expected = sympy.exp(10**12 * sympy.log(1 - sympy.exp(-1) / 10**12)).evalf(40)
    assert close(chain.numeric(30).distribution(10**12, 0)[0], expected, 29)


def test_derived_and_stored_chains_stay_numeric():
    chain = sc.models.ehrenfest(3).numeric(12)
    for twin in (chain.reversed(), pickle.loads(pickle.dumps(chain)), pickle.loads(pickle.dumps(chain.reversed()))):
        assert str(twin.mean_return_time(1)) == "2.66666666667"
    assert str(chain.long_run_average(lambda i: "c" if i else 0)) == "0.875*c"


def test_refusals():
    with pytest.raises(sc.ModelError, match="subs"):
        sc.models.gamblers_ruin(3, "p").numeric()
    with pytest.raises(sc.LimitError, match="precision_bits"):
        sc.models.ehrenfest(3).numeric(10**9)


def test_threads_share_no_precision_and_leave_none_changed():
    before = flint.ctx.prec, mpmath.mp.prec
    chain = sc.ContinuousChain([[-1, 1, 0], [0, -2, 2], [3, 0, -3]])
    with ThreadPoolExecutor(4) as pool:
        times = list(pool.map(lambda digits: chain.numeric(digits).mixing_time(), [10, 80, 20, 60] * 2))
    assert [close(time, times[1], digits - 1) for time, digits in zip(times, [10, 80, 20, 60])] == [True] * 4
    assert (flint.ctx.prec, mpmath.mp.prec) == before


@pytest.mark.parametrize("leak", [1, Rational(1, 10**6), TINY])
def test_a_large_sparse_solve_is_refined_from_floats_to_every_digit(leak):
    source, size = random.Random(1), 230
    rates = {
        i: {j: source.randint(1, 9) for j in source.sample(range(i % 2, size, 2), 3) if j != i} for i in range(size)
    }
    chain = sc.ContinuousChain({i: row | {(i + 1) % size: leak} for i, row in rates.items()})
    with balls.precision(256):
        kernel = on_balls(chain._kernel, 30)
        weights, total = Laplacian(kernel.field, kernel.moves, kernel.totals, "lifting").balance(range(size))
        for i in range(0, size, 7):
            assert (weights[i] / total).overlaps(flint.arb(chain._kernel.law(0)[i]))
            assert (weights[i] / total).rel_accuracy_bits() > 120


def test_a_time_put_into_a_numeric_formula_keeps_its_digits():
    stiff = sc.ContinuousChain({0: {1: 1e9, 2: 1e-9}, 1: {0: 1e9}, 2: {3: 1e-20}, 3: {2: 1, 0: 1e-15}})
    expected = expm(stiff.matrix.to_sympy() / 10**12, 200)[0, 3]
    assert close(stiff.numeric(20).transition_matrix("t").subs(t="1e-12")[0, 3], expected, 19, floor=0)
    slow = sc.MarkovChain([[1 - TINY, TINY], [0, 1]]).numeric(15)
    assert close(slow.transition_matrix("n").subs(n=10**20)[0, 0], sympy.exp(-1).evalf(20), 14)


def test_a_parameter_that_takes_no_part_does_not_stop_a_search():
    chain = sc.MarkovChain([["1/2", "1/2", 0], [0, 1, 0], ["p", "1 - p", 0]])
    assert chain.first_passage(1, 0).quantile("9/10") == 4
