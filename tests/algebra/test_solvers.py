import random
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import symchain as sc
from symchain.algebra.linear import NOTHING, Laplacian
from tests.strategies import POINTS, matrices

METHODS = ("auto", "sparse", "dense")


def every_method(kernel):
    return [Laplacian(kernel.field, kernel.moves, kernel.totals, method) for method in METHODS]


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
    assert right[0] == right[1] == right[2]
    for laplacian in every_method(kernel):
        assert {(j, i): x for (i, j), x in nonzero(laplacian.solve_left(stop, units)).items()} == right[0]
        row = nonzero({wanted: laplacian.solve(stop, units, [wanted])[wanted]})
        assert row == {cell: value for cell, value in right[0].items() if cell[0] == wanted}
    found = [kernel.field.expression(right[0].get((i, j), kernel.field.zero)) for i in free for j in free]
    assert [value.xreplace(POINTS[2]) for value in found] == list(inverse)


@pytest.mark.parametrize(("size", "degree"), [(40, 2), (150, 3), (30, 29)])
def test_every_method_balances_a_larger_chain(size, degree):
    source = random.Random(size)
    rows = {
        i: {j: source.randint(1, 9) for j in {(i + 1) % size, *source.sample(range(size), degree)}} for i in range(size)
    }
    kernel = sc.MarkovChain(rows, normalize=True)._kernel
    for laplacian in every_method(kernel):
        weights, total = laplacian.balance(range(size))
        law = [Fraction(int(weight), int(total)) for weight in weights]
        shares = {i: law[i] / sum(row.values()) for i, row in rows.items()}
        assert law == [sum(shares[i] * row.get(j, 0) for i, row in rows.items()) for j in range(size)]
        assert sum(law) == 1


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
