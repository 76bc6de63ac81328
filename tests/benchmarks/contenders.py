"""Each program's way to an answer. A method gives its CPU seconds and the answer's value at the problem's point."""

import math
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import mpmath
import sympy
import sympy.stats

import symchain as sc
from symchain.algebra.numbers import rational, to_sympy
from symchain.algebra.values import read_values
from tests.benchmarks.timing import NotApplicable, seconds_allowed, timed

LINEAR = ("stationary", "time", "probability")


def require(holds):
    if not holds:
        raise NotApplicable


def at_point(expression, problem):
    values = {symbol: sympy.Rational(problem.point[symbol.name]) for symbol in expression.free_symbols}
    if problem.question not in LINEAR:
        return sympy.re(expression.xreplace(values).doit().evalf(50))
    known = {symbol: rational(value) for symbol, value in values.items()}

    def value(node):  # SymPy's own substitution takes minutes on the longest answers
        if node.is_Add or node.is_Mul:
            return (sum if node.is_Add else math.prod)(map(value, node.args))
        return value(node.base) ** int(node.exp) if node.is_Pow else known.get(node) or rational(node)

    return to_sympy(value(expression))


def symchain(problem):
    def work():
        if problem.file:
            chain = sc.read(problem.file)
            return chain.hitting_probability(chain.labels[problem.label], start=0)
        chain = (sc.ContinuousChain if problem.question == "exponential" else sc.MarkovChain)(
            dict(enumerate(problem.rows))
        )
        chain = chain.numeric(problem.digits) if problem.digits else chain
        if problem.question not in LINEAR:
            time = 1 if problem.digits else "n" if problem.question == "power" else "t"
            return chain.transition_matrix(time)[problem.start, problem.target]
        if problem.question == "stationary":
            return chain.stationary_distribution()[problem.start]
        ask = chain.mean_hitting_time if problem.question == "time" else chain.hitting_probability
        return ask(problem.target, start=problem.start)

    rational(2**200)  # FLINT sets up its pool of long integers once, which takes five times as long after a fork
    seconds, answer = timed(work)
    return seconds, at_point(answer, problem)


def linear_system(problem):
    """The textbook equations, as rows of text or fractions with the right-hand side last, and the unknown wanted."""
    require(problem.question in LINEAR and not problem.file)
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


def in_sympy(rows):
    texts = list({cell for row in rows for cell in row if isinstance(cell, str)})
    parsed = dict(zip(texts, read_values(texts)))
    return [[parsed[cell] if isinstance(cell, str) else cell for cell in row] for row in rows]


def square(problem):
    return in_sympy([[row.get(j, 0) for j in range(len(problem.rows))] for row in problem.rows])


def sympy_way(solve, problem):
    require(not problem.digits and not problem.textbook and (solve is by_domain or len(problem.rows) < 200))
    equations, wanted = linear_system(problem)
    rows = in_sympy(equations)
    seconds, answer = timed(lambda: solve(sympy.Matrix(rows), wanted))
    return seconds, at_point(answer, problem)


def sympy_in_time(problem):
    require(problem.question not in LINEAR and not problem.digits)
    rows, n, t = square(problem), sympy.Symbol("n", integer=True, positive=True), sympy.Symbol("t", positive=True)
    seconds, answer = timed(
        lambda: sympy.Matrix(rows) ** n if problem.question == "power" else (sympy.Matrix(rows) * t).exp()
    )
    return seconds, at_point(answer[problem.start, problem.target], problem)


def sympy_stats(problem):
    require(problem.textbook)
    rows = square(problem)

    def work():
        chain = sympy.stats.DiscreteMarkovChain("X", trans_probs=sympy.Matrix(rows))
        if problem.question == "stationary":
            return chain.stationary_distribution()[problem.start]
        return chain.absorbing_probabilities()[problem.start - 1, -1]

    seconds, answer = timed(work)
    return seconds, at_point(answer, problem)


def plain_mpmath(problem):
    require(problem.digits)
    mpmath.mp.dps = problem.digits
    rows, wanted = linear_system(problem) if problem.question in LINEAR else (square(problem), None)

    def work():
        matrix = mpmath.matrix(rows)
        if wanted is None:
            return mpmath.expm(matrix)[problem.start, problem.target]
        return mpmath.lu_solve(matrix[:, : len(rows)], matrix[:, len(rows)])[wanted]

    seconds, answer = timed(work)
    return seconds, sympy.Float(answer, problem.digits)


def by_lu(system, wanted):
    return sympy.cancel(system[:, :-1].LUsolve(system[:, -1])[wanted])


def by_domain(system, wanted):
    reduced, _ = system.to_DM().to_field().rref()
    return reduced[wanted, -1].to_sympy()


def pari(problem):
    require(not problem.digits and not problem.textbook and shutil.which("gp"))
    equations, wanted = linear_system(problem)
    matrix = ";".join(",".join(map(str, row[:-1])) for row in equations)
    side = ",".join(str(row[-1]) for row in equations)
    names, values = (",".join(map(str, part)) for part in (problem.point, problem.point.values()))
    script = (
        f"A=Mat([{matrix}]);b=[{side}]~;t=getabstime();"
        f'x=alarm({math.ceil(seconds_allowed())},matsolve(A,b)[{wanted + 1}]);if(type(x)=="t_ERROR",quit);'
        "t=getabstime()-t;if(t<20,t=getabstime();for(k=1,20,matsolve(A,b));t=(getabstime()-t)/20);"
        f"print(t*1.);print(substvec(x,[{names}],[{values}]))"
    )
    command = ["gp", "-q", "-f", "-s", "4000M", "-D", "nbthreads=1"]
    lines = subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout.split()
    if not lines:
        raise TimeoutError
    return float(lines[0]) / 1000, read_values(lines[1:])[0]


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
    require(problem.question in LINEAR and not problem.digits and not problem.textbook)
    # The default solver splits a model into components, and generated ones have only one.
    require(solver or problem.file or len(problem.rows) < 10)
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
    "PARI/GP": [pari],
    "Storm": [partial(storm, solver) for solver in (None, "ELIMINATION", "EIGEN")],
    "SymPy": [partial(sympy_way, by_domain), partial(sympy_way, by_lu), sympy_in_time, sympy_stats],
    "mpmath": [plain_mpmath],
}
