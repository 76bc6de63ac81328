"""Printing, pictures, derivations and sheets. What is printed is worked out beforehand; a derivation is not."""

import tempfile
from pathlib import Path

import sympy

import symchain as sc
from symchain.display import as_blocks, as_json
from symchain.render.documents import Document
from symchain.sheets import pages
from tests.benchmarks.growth.finite import absorbing, chain, continuous, reversible, ruin
from tests.benchmarks.workloads import weighted

WEATHER = Path(__file__).parents[3] / "examples" / "weather.toml"


def polynomial(source, terms):
    p, q = sympy.symbols("p q")
    powers = source.sample([(i, j) for i in range(100) for j in range(100)], terms)
    return sympy.Add(*(source.randint(-999, 999) * p**i * q**j for i, j in powers))


def worked_out(make, query):
    def answer(source, size):
        found = query(make(source, size))
        found.tolist()
        return found

    return answer


def html(value):
    return Document(as_blocks(value)).html()


def explained(query, *arguments):
    return lambda model: sc.explain(getattr(model, query), *arguments).latex()


def decisions(source, size):
    moves = {i: {a: weighted(source, source.sample(range(size), 2)) for a in "ab"} for i in range(size)}
    return sc.MDP(moves, {i: {a: source.randint(0, 9) for a in "ab"} for i in range(size)}, "9/10")


def observed(source, length):
    emissions = {i: weighted(source, "xyz") for i in range(3)}
    return sc.HiddenMarkovModel(chain(source, 3), emissions, [1, 0, 0]), source.choices("xyz", k=length)


def links(source, size):
    return {i: source.sample(range(size), 2) for i in range(size)}


def walk(source, length):
    return chain(source, 4).simulate(length, 0, seed=1)


def weights(source, size):
    return reversible(source, size), [source.randint(1, 9) for _ in range(size)]


def long_sheet(source, problems):
    def problem():
        rows = [[source.randint(1, 9) for _ in range(3)] for _ in range(3)]
        asked = ['"stationary_distribution"', '"mean_hitting_time"\ntarget = 0', '"transition_matrix"\ntime = 2']
        return f"[[problem]]\nmatrix = {rows}\nnormalize = true\n" + "".join(
            f"[[problem.question]]\ntext = 'Find $x_n$.'\nask = {ask}\n" for ask in asked
        )

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "sheet.toml")).write_text("".join(problem() for _ in range(problems)))
        return [sc.read_sheet(path).paper()]


def class_papers(_source, students):
    sheet = sc.read_sheet(WEATHER)
    return [sheet.paper(f"student {k}") for k in range(students)]


def key(papers):
    return pages.document(papers, "steps").latex(document=True)


def in_p(_source, size):
    return sc.models.gamblers_ruin(size, "p").mean_absorption_time(size // 2)


passage_times = worked_out(chain, lambda c: c.mean_first_passage_times())
durations = worked_out(ruin, lambda c: c.mean_absorption_time())

QUERIES = {
    "`pretty`, terms of a polynomial": (300, polynomial, sc.pretty),
    "`latex`, terms of a polynomial": (300, polynomial, sc.latex),
    "`pretty`, rows of a rational matrix": (8, passage_times, sc.pretty),
    "`latex`, rows of a rational matrix": (8, passage_times, sc.latex),
    "HTML, rows of a rational matrix": (4, passage_times, html),
    "JSON, rows of a rational matrix": (8, passage_times, as_json),
    "`latex`, entries of a vector in p": (8, durations, sc.latex),
    "diagram as SVG, states": (6, chain, lambda c: c.diagram().svg()),
    "diagram as DOT, states": (1000, ruin, lambda c: c.diagram().dot()),
    "`plot`, degree of a formula": (10, in_p, lambda formula: sc.plot(formula, "p")),
    "`plot`, curves": (5, durations, lambda times: sc.plot(times, "p")),
    "derivation of classes, states": (100, absorbing, explained("communicating_classes")),
    "derivation of a stationary law, states": (5, chain, explained("stationary_distribution")),
    "derivation by detailed balance, states": (20, reversible, explained("stationary_distribution")),
    "derivation of hitting times, states": (5, chain, explained("mean_hitting_time", 0)),
    "derivation of absorption, states": (6, absorbing, explained("absorption_probabilities")),
    "derivation of ruin in p, states": (10, ruin, explained("mean_absorption_time", 3)),
    "derivation of Kemeny's constant, states": (5, chain, explained("kemeny_constant")),
    "derivation of a passage law, states": (3, chain, explained("first_passage", 0, 1)),
    "derivation of a law in t, states": (3, continuous, explained("distribution", "t", 0)),
    "derivation of a path's chance, states": (10, chain, explained("probability", {2: 1, 5: 2}, None, 0)),
    "derivation of a queue, servers": (3, lambda _, c: sc.Queue(1, 2, c), explained("mean_wait")),
    "derivation of a policy, states": (5, decisions, explained("solve")),
    "derivation of smoothing, observations": (10, observed, lambda x: sc.explain(x[0].smooth, x[1]).latex()),
    "derivation of Metropolis, states": (10, weights, lambda x: sc.explain(sc.metropolis_hastings, *x).latex()),
    "derivation of PageRank, pages": (10, links, lambda web: sc.explain(sc.pagerank, web).latex()),
    "derivation of a fit, observations": (1000, walk, lambda path: sc.explain(sc.fit, path).latex()),
    "a sheet's key, problems": (5, long_sheet, key),
    "a class's keys, students": (20, class_papers, key),
}
