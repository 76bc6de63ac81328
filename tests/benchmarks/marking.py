"""Marking a class, beside `sympy.simplify(answer - key) == 0` on the same answers.

Run as a module, it times the whole of `symchain check` on 500 students and 20 questions.
"""

import csv
import random
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import sympy
import tomli_w

import symchain as sc
from tests.benchmarks.timing import Comparison, timed

REWRITINGS = [
    lambda x: x,
    sympy.together,
    sympy.factor_terms,
    lambda x: 1 - sympy.together(1 - x),
    lambda x: sympy.Mul(*(sympy.expand(part) ** sign for part, sign in zip(x.as_numer_denom(), (1, -1)))),
    sympy.expand_mul,
]


def problem(source):
    """A model and five questions, as a sheet gives them. Two have numbers for answers."""
    a, b, c = (f"{source.randint(1, 4)}/{source.randint(5, 9)}" for _ in range(3))
    if source.random() < 0.5:
        model = {"matrix": [["1 - p", "p", 0], [f"(1 - {a})*(1 - p)", a, f"(1 - {a})*p"], [0, b, f"1 - {b}"]]}
        in_time = {"ask": "distribution", "time": "n", "start": 0, "entry": 1, "set": {"p": c}}
    else:
        model = {"model": "ContinuousChain", "matrix": [["-p", "p", 0], [a, f"-{a} - p", "p"], [0, b, f"-{b}"]]}
        in_time = {"ask": "distribution", "time": "t", "start": 0, "entry": 1, "set": {"p": b}}
    questions = [
        {"ask": "mean_hitting_time", "target": 2, "start": 0},
        {"ask": "mean_return_time", "state": 1},
        in_time,
        {"ask": "stationary_distribution", "set": {"p": c}},
        {"ask": "hitting_probability", "target": 2, "start": 1, "avoid": 0, "set": {"p": c}},
    ]
    return model | {"question": questions}


def slipped(source, key):
    """With one number changed, as in a slip of arithmetic."""
    numbers = sorted(
        key.atoms(sympy.Rational) - {sympy.S.NegativeOne, sympy.S.Half} - {x.exp for x in key.atoms(sympy.Pow)}
    )
    old = source.choice(numbers or [sympy.S.One])
    return key.xreplace({old: old + sympy.Rational(source.randint(1, 30), old.q)})


def typed(source, key):
    if isinstance(key, sc.Vector):
        entries = key.tolist() if source.random() < 0.7 else source.sample(key.tolist(), len(key))
        return f"({', '.join(typed(source, x) if source.random() < 0.3 else str(x) for x in entries)})"
    value = key if source.random() < 0.6 else slipped(source, key)
    if value.is_number and source.random() < 0.5:
        return f"{float(value):.{source.randint(2, 4)}g}"
    return str(source.choice(REWRITINGS)(value))


def write_sheet(source, folder, problems):
    path = Path(folder, "sheet.toml")
    path.write_text(tomli_w.dumps({"problem": [problem(source) for _ in range(problems)]}))
    return sc.read_sheet(path).paper().questions


def symbolic_answers(source, problems, students):
    """No two are the same text, so that nothing is gained by remembering one."""
    with tempfile.TemporaryDirectory() as folder:
        questions = [x for x in write_sheet(source, folder, problems) if x.answer.free_symbols]
    return [(x.answer, x.assumptions, sorted({typed(source, x.answer) for _ in range(students)})) for x in questions]


def with_symchain(questions):
    return timed(lambda: sum(sc.check(text, key, region).correct for key, region, texts in questions for text in texts))


def with_simplify(questions):
    """SymPy is given the answers already parsed."""
    pairs = [(sympy.parse_expr(text), key) for key, _, texts in questions for text in texts]
    return timed(lambda: sum(sympy.simplify(answer - key) == 0 for answer, key in pairs))


COMPARISONS = [
    Comparison(
        "checking distinct symbolic answers",
        partial(symbolic_answers, problems=2, students=80),
        partial(symbolic_answers, problems=1, students=4),
        {"symchain": [with_symchain], "SymPy": [with_simplify]},
        goal=10,
    )
]


def time_a_class(students=500, problems=4):
    source = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        questions = write_sheet(source, folder, problems)
        rows = [[f"Student {i}", *(typed(source, x.answer) for x in questions)] for i in range(students)]
        with Path(folder, "answers.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["name", *(x.name for x in questions)], *rows])
        began = time.perf_counter()
        command = [sys.executable, "-m", "symchain", "check", "sheet.toml", "answers.csv", "-o", "marks.csv"]
        subprocess.run(command, cwd=folder, check=True)
    seconds, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    distinct = len({(j, text) for row in rows for j, text in enumerate(row[1:])})
    print(
        f"{students} students, {len(questions)} questions, {distinct:,} different answers: "
        f"{seconds:.1f} s, and {usage.ru_utime + usage.ru_stime:.1f} s of CPU time"
    )


if __name__ == "__main__":
    time_a_class()
