import random
from fractions import Fraction

import pytest
import sympy
from flint import fmpz
from hypothesis import given
from hypothesis import strategies as st

import symchain as sc
from symchain.algebra.lifting import lifted
from symchain.algebra.linear import NOTHING, Laplacian
from tests.strategies import POINTS, matrices

METHODS = ("auto", "sparse", "dense", "minors", "lifting", "interpolation")


def every_method(kernel, methods=METHODS):
    return [Laplacian(kernel.field, kernel.moves, kernel.totals, method) for method in methods]


def nonzero(values):
    return {(i, problem): value for i, row in values.items() for problem, value in row.items() if value}


@given(matrices() | matrices(symbolic=True), st.data())
def test_every_method_inverts_the_block_from_both_sides(P, data):
    kernel = sc.MarkovChain(P)._kernel
    stop = dict.fromkeys((members[0] for members in kernel.closed), NOTHING)
    free = [i for i in range(kernel.size) if i not in stop]
    units = {i: {i: kernel.field.one} for i in free}
    inverse = (sympy.eye(P.rows) - P).extract(free, free).xreplace(POINTS[2]).inv()
    wanted = data.draw(st.integers(0, kernel.size - 1))
    right = [nonzero(laplacian.solve(stop, units)) for laplacian in every_method(kernel)]
    assert all(found == right[0] for found in right)
    for laplacian in every_method(kernel):
        assert {(j, i): x for (i, j), x in nonzero(laplacian.solve_left(stop, units)).items()} == right[0]
        row = nonzero({wanted: laplacian.solve(stop, units, [wanted])[wanted]})
        assert row == {cell: value for cell, value in right[0].items() if cell[0] == wanted}
    found = [kernel.field.expression(right[0].get((i, j), kernel.field.zero)) for i in free for j in free]
    assert [value.xreplace(POINTS[2]) for value in found] == list(inverse)


@pytest.mark.parametrize(("size", "degree"), [(40, 2), (230, 2), (30, 29)])
def test_every_method_balances_a_larger_chain(size, degree):
    source = random.Random(size)
    rows = {
        i: {j: source.randint(1, 9) for j in {(i + 1) % size, *source.sample(range(size), degree)}} for i in range(size)
    }
    kernel = sc.MarkovChain(rows, normalize=True)._kernel
    for laplacian in every_method(kernel, ("auto", "sparse", "dense", "lifting")):
        weights, total = laplacian.balance(range(size))
        law = [Fraction(int(weight), int(total)) for weight in weights]
        shares = {i: law[i] / sum(row.values()) for i, row in rows.items()}
        assert law == [sum(shares[i] * row.get(j, 0) for i, row in rows.items()) for j in range(size)]
        assert sum(law) == 1


def scattered(entries, size, kind=sc.MarkovChain):
    source = random.Random(size)
    rows = {}
    for i in range(size):
        others = source.sample([j for j in range(size) if j not in (i, (i + 1) % size)], len(entries) - 1)
        rows[i] = dict(zip([(i + 1) % size, *others], source.sample(entries, len(entries))))
    return kind(rows)._kernel


@pytest.mark.parametrize(
    "kernel",
    [
        scattered(["p", "1 - p"], 70),
        scattered(["p^2/1000003", "2*p/3", "1 - p^2/1000003 - 2*p/3"], 35),
        scattered(["p/(1 + q)", "q/(1 + q)", "(1 - p)/(1 + q)"], 12),
        scattered(["p", "q", "r", "1 - p - q - r"], 8),
        scattered(["a", "2*b", "33554393*a"], 32, sc.ContinuousChain),
        scattered(["a", "b", "sqrt(2)"], 9, sc.ContinuousChain),
    ],
    ids=lambda kernel: str(kernel.size),
)
def test_interpolation_agrees_with_elimination(kernel):
    field, answers = kernel.field, []
    for laplacian in every_method(kernel, ("sparse", "interpolation")):
        weights, total = laplacian.balance(range(kernel.size))
        ones = {i: {0: field.one} for i in range(kernel.size)}
        mixed = laplacian.solve({0: {1: field.one}, 1: NOTHING}, ones, [2, 5])
        answers.append(([field.fraction(weights[i], total) for i in (0, 3, 7)], mixed[2], mixed[5]))
    assert answers[0] == answers[1]


@pytest.mark.parametrize(
    ("weight", "applies"),
    [
        (lambda source, i, j: 1, True),
        (lambda source, i, j: source.randint(1, 10**13), True),
        (lambda source, i, j: 10**7 if i // 120 == j // 120 else 1, True),
        (lambda source, i, j: source.randint(1, 10**25), False),
        (lambda source, i, j: 3 if j < i else 1, False),
    ],
    ids=["small denominator", "long entries", "nearly decomposable", "too long", "ill-conditioned"],
)
def test_lifting_is_exact_or_declines(weight, applies):
    source, size = random.Random(0), 240
    rows = [{j: weight(source, i, j) for j in (i - 2, i - 1, i + 1, i + 2) if 0 <= j <= size} for i in range(size)]
    system = [
        {j: fmpz(x) for j, x in row.items() if j < size} | {i: fmpz(-sum(row.values())), ~0: fmpz(1), ~1: fmpz(i % 3)}
        for i, row in enumerate(rows)
    ]
    for is_dense in (False, True):
        solution = lifted(system, is_dense)
        assert (solution is not None) == applies
        for side in (~0, ~1) if applies else ():
            x = {i: solution.numerators(i)[side] for i in range(size)} | {side: solution.denominator}
            assert [sum(entry * x.get(j, 0) for j, entry in row.items()) for row in system] == [0] * size


def test_equal_blocks_with_different_exits_keep_their_own_values():
    rows = {"win": {"win": 1}, "lose": {"lose": 1}}
    for level in range(30):
        onward = (level + 1, "a") if level < 29 else "win"
        rows[level, "a"] = {(level, "b"): "1/2", "lose": "1/2"}
        rows[level, "b"] = {(level, "a"): "1/2", onward: "1/2"}
    chances = sc.MarkovChain(rows).hitting_probability("win")
    assert [chances[level, "a"] for level in range(30)] == [sympy.Rational(1, 3) ** (30 - level) for level in range(30)]


def test_one_start_solves_only_what_it_reaches():
    kernel = sc.models.coupon_collector(50)._kernel
    assert set(kernel.laplacian.solve({50: {0: kernel.field.one}}, {}, [47])) == {47, 48, 49, 50}


def test_a_very_long_path_meets_no_recursion_limit():
    length = 30_000
    chain = sc.MarkovChain.from_rule(0, lambda i: {i: "1/2", i + 1: "1/2"} if i < length else {i: 1})
    assert chain.mean_absorption_time(0) == 2 * length


def test_lifting_finds_a_denominator_that_grows_from_entry_to_entry():
    size = 600
    chain = sc.MarkovChain({i: {0: "1/3", i + 1: "2/3"} for i in range(size - 1)} | {size - 1: {0: 1}})
    assert chain.mean_return_time(0) == 3 * (1 - sympy.Rational(2, 3) ** size)
