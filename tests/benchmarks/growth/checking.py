"""Verdicts and marking. Each key is new, so its preparation is in the time."""

import csv
import tempfile
from pathlib import Path

import sympy

import symchain as sc
from tests.benchmarks import marking
from tests.benchmarks.growth.finite import chain

p, n, t = sympy.symbols("p n t")


def expecting(kind):
    """Checks an (answer, key) pair. A fast refusal must not pass for a fast verdict."""

    def ask(pair):
        verdict = sc.check(*pair)
        assert verdict.kind == kind, verdict

    return ask


def fraction(source):
    return sympy.Rational(source.randint(1, 99), source.randint(100, 199))


def decimal(source, digits):
    key = sympy.sqrt(source.randint(2, 99) + sympy.S.Half)
    return str(key.evalf(digits + 20).round(digits)), key


def quotient(source, terms):
    top, bottom = (sum(source.randint(1, 9) * p**k for k in range(terms)) for _ in range(2))
    return f"({sympy.expand(top * (1 + p))})/({sympy.expand(bottom * (1 + p))})", top / bottom


def powers(source, terms):
    pairs = [(fraction(source), sympy.Rational(1, k + 2)) for k in range(terms)]
    return " + ".join(f"({a * x.q})/{x.q}^(n + 1)" for a, x in pairs), sum(a * x**n for a, x in pairs)


def exponentials(source, terms):
    weights = [fraction(source) for _ in range(terms)]
    text = " + ".join(f"{float(a):#.3g}e^(-{k}t)" for k, a in enumerate(weights, 1))
    return text, sum(a * sympy.exp(-k * t) for k, a in enumerate(weights, 1))


def cases(source, count):
    values = [source.randint(1, 99) for _ in range(count)]
    key = sympy.Piecewise(*((x * (1 + p), p < sympy.Rational(k, count)) for k, x in enumerate(values, 1)))
    return "; ".join(f"{x} + {x}p if p < {k}/{count}" for k, x in enumerate(values, 1)), key


def off(make):
    return lambda source, size: (lambda text, key: (text, key + p**2))(*make(source, size))


def vector(by_state):
    def make(source, size):
        key = {f"s{i}": fraction(source) for i in range(size)}
        return ", ".join(f"{state}: " * by_state + f"{float(x):#.3g}" for state, x in key.items()), key

    return make


def matrix(source, entries):
    key = chain(source, round(entries**0.5) + 2)
    rows = r" \\ ".join(" & ".join(map(sympy.latex, row)) for row in key.matrix)
    return rf"\begin{{pmatrix}}{rows}\end{{pmatrix}}", key


def classes(source, size):
    states = source.sample(range(size), size)
    groups = [set(states[start : start + 3]) for start in range(0, size, 3)]
    return ", ".join(map(str, groups[::-1])), list(map(frozenset, groups))


def path(source, size):
    key = source.choices(["dry", "rainy"], k=size)
    return " → ".join(key), key


def roots(source, size):
    values = [sympy.Rational(k, size + 1) for k in range(1, size + 1)]
    return ", ".join(map(str, source.sample(values, size))), dict.fromkeys(values, 1)


def slip(query, **arguments):
    """The answer for another chain, which no slip explains, so that all are tried."""

    def make(source, size):
        key, other = (sc.explain(getattr(chain(source, size), query), **arguments) for _ in range(2))
        return str(other.result.tolist() if isinstance(other.result, sc.Vector) else other.result), key

    return make


def steps(_source, lines):
    return ["m = 1 + (1 - p)m", *(f"{k}pm = {k}" for k in range(2, lines)), "m = 1/p"], "1/p"


def a_class(source, students, questions):
    """A sheet and its answers, in a folder that lasts as long as the first of these."""
    folder = tempfile.TemporaryDirectory()
    asked = marking.write_sheet(source, folder.name, max(1, questions // 5))
    rows = [[f"Student {i}", *(marking.typed(source, x.answer) for x in asked)] for i in range(students)]
    with Path(folder.name, "answers.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["name", *(x.name for x in asked)], *rows])
    return folder, Path(folder.name, "sheet.toml"), Path(folder.name, "answers.csv")


def marked(files):
    return sc.mark(sc.read_sheet(files[1]), files[2])


QUERIES = {
    "a decimal, by digits": (10, decimal, expecting("rounded")),
    "a right quotient, by terms": (10, quotient, expecting("exact")),
    "a wrong quotient, by terms": (10, off(quotient), expecting("wrong")),
    "powers in n, by terms": (5, powers, expecting("exact")),
    "rounded exponentials in t, by terms": (1, exponentials, expecting("rounded")),
    "cases in p, by cases": (4, cases, expecting("exact")),
    "a vector, by entries": (100, vector(False), expecting("rounded")),
    "a vector by state, by entries": (100, vector(True), expecting("rounded")),
    "a matrix in LaTeX, by entries": (100, matrix, expecting("exact")),
    "classes, by states": (100, classes, expecting("exact")),
    "a path, by steps": (100, path, expecting("exact")),
    "eigenvalues, by number": (10, roots, expecting("exact")),
    "a slip in a stationary law, by states": (4, slip("stationary_distribution"), expecting("wrong")),
    "a slip in a mean time, by states": (4, slip("mean_hitting_time", target=1, start=0), expecting("wrong")),
    "`check_steps`, by lines": (10, steps, lambda pair: sc.check_steps(*pair)),
    "`mark` 20 questions, by students": (50, lambda source, size: a_class(source, size, 20), marked),
    "`mark` 30 students, by questions": (10, lambda source, size: a_class(source, 30, size), marked),
}
