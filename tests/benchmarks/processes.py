"""Poisson probabilities against sympy.stats, and regression against mpmath at the same number of digits."""

from functools import partial

import mpmath
import sympy
import sympy.stats

import symchain as sc
from tests.benchmarks.timing import Comparison, timed

DIGITS = 30


def counts(source, size):
    return source.randint(2, 9), size, size + source.randint(1, size)


def joint(problem):
    rate, first, second = problem
    return timed(lambda: sc.PoissonProcess(rate).probability({2: first, 5: second}).evalf(DIGITS))


def joint_by_sympy(problem):
    rate, first, second = problem

    def work():
        process = sympy.stats.PoissonProcess("N", rate)
        later = sympy.stats.P(sympy.Eq(process(5), second), sympy.Eq(process(2), first))
        return (sympy.stats.P(sympy.Eq(process(2), first)) * later).evalf(DIGITS)

    return timed(work)


def tail(problem):
    rate, _, count = problem
    return timed(lambda: sc.PoissonProcess(rate).at(5).sf(count).evalf(DIGITS))


def tail_by_sympy(problem):
    rate, _, count = problem
    return timed(lambda: sympy.stats.P(sympy.stats.PoissonProcess("N", rate)(5) > count).evalf(DIGITS))


def readings(source, size):
    return {sympy.Rational(k, 1000): source.randint(-9, 9) for k in source.sample(range(10_000), size)}


def regression(data):
    process = sc.GaussianProcess(0, "exp(-(s - t)^2/2)", noise="1/100")
    return timed(lambda: process.numeric(DIGITS).at(5, given=data).mean())


def regression_by_mpmath(data):
    def work():
        with mpmath.workdps(DIGITS + 10):
            times = [mpmath.mpf(time.p) / time.q for time in data]
            matrix = mpmath.matrix([[mpmath.exp(-((s - t) ** 2) / 2) for t in times] for s in times])
            weights = mpmath.cholesky_solve(matrix + mpmath.eye(len(data)) / 100, list(data.values()))
            return sympy.Float(sum(w * mpmath.exp(-((s - 5) ** 2) / 2) for w, s in zip(weights, times)), DIGITS)

    return timed(work)


COMPARISONS = [
    Comparison(
        name, partial(make, size=size), partial(make, size=tiny), {"symchain": [ours], peer: [theirs]}, tolerance=1e-25
    )
    for name, make, size, tiny, ours, peer, theirs in [
        ("Poisson counts at two times", counts, 10, 1, joint, "SymPy", joint_by_sympy),
        ("a Poisson tail", counts, 30, 1, tail, "SymPy", tail_by_sympy),
        (
            f"Gaussian regression to {DIGITS} digits, 300 points",
            readings,
            300,
            5,
            regression,
            "mpmath",
            regression_by_mpmath,
        ),
    ]
]
