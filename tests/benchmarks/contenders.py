"""Each program's way to an answer. A method gives its CPU seconds and the answer's value at the problem's point."""

import os
import resource
import subprocess
import tempfile
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

import sympy

import symchain as sc
from symchain.algebra.values import read_values


class NotApplicable(Exception):
    pass


def timed(work):
    began = time.process_time()
    answer = work()
    return time.process_time() - began, answer


def at_point(expression, problem):
    values = {symbol: sympy.Rational(problem.point[symbol.name]) for symbol in expression.free_symbols}
    return expression.xreplace(values)


def symchain(problem):
    def work():
        if problem.file:
            chain = sc.read(problem.file)
            return chain.hitting_probability(chain.labels[problem.label], start=0)
        chain = sc.MarkovChain(dict(enumerate(problem.rows)))
        if problem.question == "stationary":
            return chain.stationary_distribution()[problem.start]
        ask = chain.mean_hitting_time if problem.question == "time" else chain.hitting_probability
        return ask(problem.target, start=problem.start)

    seconds, answer = timed(work)
    return seconds, at_point(answer, problem)


def linear_system(problem):
    """The textbook equations, as rows of text or fractions with the right-hand side last, and the unknown wanted."""
    if problem.file:
        raise NotApplicable
    size, rows = len(problem.rows), problem.rows

    def less_one(value):
        return f"{value}-1" if isinstance(value, str) else value - 1

    if problem.question == "stationary":
        equations = [[rows[i].get(j, 0) for i in range(size)] + [0] for j in range(size)]
        for j, equation in enumerate(equations):
            equation[j] = less_one(equation[j])
        return [*equations[:-1], [1] * (size + 1)], problem.start
    free = [i for i, row in enumerate(rows) if i != problem.target and list(row) != [i]]
    sides = {i: -1 if problem.question == "time" else f"-({rows[i].get(problem.target, 0)})" for i in free}
    equations = [
        [less_one(rows[i].get(j, 0)) if i == j else rows[i].get(j, 0) for j in free] + [sides[i]] for i in free
    ]
    return equations, free.index(problem.start)


def sympy_way(solve, problem):
    equations, wanted = linear_system(problem)
    texts = list({cell for row in equations for cell in row if isinstance(cell, str)})
    parsed = dict(zip(texts, read_values(texts)))
    rows = [[parsed[cell] if isinstance(cell, str) else cell for cell in row] for row in equations]
    seconds, answer = timed(lambda: solve(sympy.Matrix(rows), wanted))
    return seconds, at_point(answer, problem)


def by_lu(system, wanted):
    return sympy.cancel(system[:, :-1].LUsolve(system[:, -1])[wanted])


def by_domain(system, wanted):
    reduced, _ = system.to_DM().to_field().rref()
    return reduced[wanted, -1].to_sympy()


def pari(problem):
    equations, wanted = linear_system(problem)
    matrix = ";".join(",".join(map(str, row[:-1])) for row in equations)
    side = ",".join(str(row[-1]) for row in equations)
    names, values = (",".join(map(str, part)) for part in (problem.point, problem.point.values()))
    script = (
        f"A=Mat([{matrix}]);b=[{side}]~;t=getabstime();x=matsolve(A,b)[{wanted + 1}];"
        f"print(getabstime()-t);print(substvec(x,[{names}],[{values}]))"
    )
    command = ["gp", "-q", "-f", "-s", "4000M", "-D", "nbthreads=1"]
    try:
        lines = subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout.split()
    except FileNotFoundError:
        raise NotApplicable from None
    return max(int(lines[0]), 0.5) / 1000, read_values(lines[1:])[0]


def storm_file(problem, folder):
    """The problem in DRN. A stationary probability is 1 over a return time, which Storm also has for parameters."""
    rows, start = list(problem.rows), problem.start
    goal = start if problem.question == "stationary" else problem.target
    if problem.question == "stationary":
        rows.append(rows[start])
        start = len(rows) - 1
    lines = ["@type: DTMC", "@parameters", " ".join(problem.parameters), "@reward_models", "steps"]
    lines += ["@nr_states", str(len(rows)), "@nr_choices", str(len(rows)), "@model"]
    for i, row in enumerate(rows):
        lines += [f"state {i} [1]" + " init" * (i == start) + " goal" * (i == goal), "\taction 0"]
        lines += [f"\t\t{j} : {row[j]}" for j in sorted(row)]
    path = Path(folder, "model.drn")
    path.write_text("\n".join(lines) + "\n")
    return str(path), start


def storm(solver, problem):
    try:
        import stormpy
    except ImportError:
        raise NotApplicable from None
    formula = 'P=? [F "goal"]' if problem.question == "probability" else 'R=? [F "goal"]'
    environment = stormpy.Environment()
    if solver:
        environment.solver().set_linear_equation_solver_type(getattr(stormpy.environments.EquationSolverType, solver))
    with tempfile.TemporaryDirectory() as folder:
        if problem.file:
            path, start = Path(folder, "model.drn"), 0
            text = Path(problem.file).read_text()
            path.write_text(text.replace(f'"{problem.label}"', "goal").replace(f" {problem.label}", " goal"))
        else:
            path, start = storm_file(problem, folder)

        def work():
            kind = stormpy.RationalFunction if problem.parameters else stormpy.Rational
            model = stormpy.build_model_from_drn[kind](str(path))
            (question,) = stormpy.parse_properties(formula)
            result = stormpy.model_checking(model, question, only_initial_states=True, environment=environment)[start]
            return str(result if problem.parameters else result.value)

        seconds, answer = timed(work)
    sc.limits.text_length = 10**9
    value = at_point(read_values([answer], map(sympy.Symbol, problem.parameters))[0], problem)
    return seconds, 1 / value if problem.question == "stationary" else value


METHODS = {
    "symchain": [symchain],
    "Storm": [partial(storm, solver) for solver in (None, "ELIMINATION", "EIGEN")],
    "PARI/GP": [pari],
    "SymPy": [partial(sympy_way, by_domain), partial(sympy_way, by_lu)],
}


def measure(method, problem, warm_up, report):
    """Run in a process of its own. A tiny problem first loads whatever is loaded lazily."""
    os.setsid()  # so that PARI can be ended with this process
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
    try:
        method(warm_up)
        seconds, value = method(problem)
        report.send((seconds, Fraction(int(value.p), int(value.q))))
    except NotApplicable:
        report.send("")
    except Exception:
        report.send("error")
