"""Each query at a usual size and at ten times that.

An area is a module with `QUERIES = {name: (size, make, ask)}`. `make(source, size)` builds the input from a seeded
`random.Random`, outside the time. `ask(input)` is timed, with the turning of its whole answer into SymPy.
"""

import pkgutil
import random
from importlib import import_module

from tests.benchmarks.timing import run, timed

LIMIT_SECONDS = 30
WARMING_SIZE = 6
AREAS = [module.name for module in pkgutil.iter_modules(__path__)]


def queries(area):
    return import_module(f"{__name__}.{area}").QUERIES


def runs(area, name, seed):
    size = queries(area)[name][0]
    warming = (area, name, seed + 1, min(size, WARMING_SIZE))
    return [run(_seconds, (area, name, seed, count), warming, LIMIT_SECONDS) for count in (size, 10 * size)]


def _seconds(problem):
    area, name, seed, size = problem
    _, make, ask = queries(area)[name]
    model = make(random.Random(seed), size)

    def work():
        answer = ask(model)
        return answer.tolist() if hasattr(answer, "tolist") else answer

    return timed(work)[0], 0
