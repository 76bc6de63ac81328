"""Chains on the integers, branching processes and their laws. Each row says what its size counts."""

import sympy

import symchain as sc

n = sympy.Symbol("n")


def rate(source):
    return sympy.Rational(source.randint(80, 97), 100)


def servers(source, size):
    return sc.Queue(rate(source) * size, 1, size)


def places(source, size):
    return sc.Queue(5 * rate(source), 1, 5, 5 + size)


def machines(source, size):
    return sc.Queue(rate(source) / 10, 1, 1 + size // 10, population=size)


def crowded(source, size):
    return sc.BirthDeath(n**2 + source.randint(1, 9), 2 * n**2 + 3, size)


def stepped(source, size):
    return sc.BirthDeath(sympy.Piecewise(*((rate(source), n < k) for k in range(1, size)), (rate(source), True)), 1)


def periodic(source, size):
    return sc.BirthDeath(rate(source) + sympy.Mod(n, size), size + 1)


def sized(make):
    """The model with the size, for a question that grows while the model does not."""
    return lambda source, size: (make(source), size)


def walk(source):
    return sc.RandomWalk(rate(source) / 3, "1/3")


def linear(source):
    return sc.BirthDeath(rate(source) * n + 1, n)


def logistic(source):
    return sc.BirthDeath(2 * rate(source) * n, n + n**2 / 10)


def runs(source):
    return sc.SuccessRuns((n + 1) / (n + source.randint(3, 9)))


def offspring(source, size):
    weights = [source.randint(1, 9) for _ in range(size + 1)]
    return sc.BranchingProcess([sympy.Rational(weight, sum(weights)) for weight in weights])


def family(source):
    return offspring(source, 2)


def types(source, size):
    def children(*kinds):
        return tuple(kinds.count(kind) for kind in range(size))

    def law(kind, p):
        return {children(): 1 - p, children((kind + 1) % size, source.randrange(size)): p}

    return sc.MultiTypeBranchingProcess([law(kind, rate(source)) for kind in range(size)])


def both(ask):
    return lambda pair: ask(*pair)


QUERIES = {
    "a queue's measures, by servers": (200, servers, lambda queue: [queue.mean_wait(), queue.mean_busy_period()]),
    "the same in numbers": (1000, servers, lambda queue: queue.numeric(30).mean_wait()),
    "a queue's measures, by population": (100, machines, sc.Queue.mean_wait),
    "a queue's measures in symbols, by servers": (
        10,
        lambda _, size: sc.Queue("lambda", "mu", size, 3 * size),
        sc.Queue.mean_wait,
    ),
    "`waiting_time`, by places": (50, places, lambda queue: queue.numeric(30).waiting_time().sf(1)),
    "its median": (10, places, lambda queue: queue.numeric(10).time_in_system().median()),
    "a worked solution, by servers": (20, servers, lambda queue: sc.explain(queue.mean_wait).latex()),
    "`stationary_distribution`, by capacity": (100, crowded, lambda model: model.stationary_distribution().variance()),
    "the same, by cases in a rate": (5, stepped, lambda model: model.stationary_distribution().mean()),
    "the same, by the period of a rate": (3, periodic, lambda model: model.stationary_distribution().mean()),
    "`hitting_probability`, by capacity": (100, crowded, lambda x: x.hitting_probability(0, 3, avoid=x.capacity)),
    "`mean_hitting_time`, by capacity": (100, crowded, lambda x: x.mean_hitting_time([0, x.capacity], 3)),
    "ruin in p, by states": (
        100,
        sized(lambda _: sc.RandomWalk("p")),
        both(lambda model, size: model.mean_hitting_time([0, size], size // 3)),
    ),
    "a series, by digits": (100, sized(logistic), both(lambda x, size: x.numeric(size).mean_hitting_time(0, 5))),
    "linear `at`, by start": (100, sized(linear), both(lambda x, size: x.numeric(30).at(1, size).cdf(size))),
    "its moments, by order": (4, sized(linear), both(lambda model, size: model.at("t", 1).moment(size))),
    "numeric `at`, by capacity": (50, places, lambda queue: queue.numeric(30).at(1, 0).mean()),
    "M/M/1 `at`, by time": (
        20,
        sized(lambda source: sc.Queue(rate(source), 1).numeric(30)),
        both(lambda queue, size: queue.at(size, 0).mean()),
    ),
    "a walk's `at`, by steps": (100, sized(walk), both(lambda model, size: model.at(size, 0).cdf(0))),
    "`first_passage`, by steps": (50, sized(walk), both(lambda model, size: model.first_passage(-3, 0).cdf(size))),
    "a run's `at`, by steps": (30, sized(runs), both(lambda model, size: model.at(size, 0).mean())),
    "`truncated`, by states": (500, sized(logistic), both(sc.BirthDeath.truncated)),
    "`simulate`, by steps": (50_000, sized(walk), both(lambda model, size: model.simulate(size, 0, seed=1))),
    "extinction, by offspring": (20, offspring, sc.BranchingProcess.extinction_probability),
    "the same in numbers, by offspring": (50, offspring, lambda model: model.numeric(30).extinction_probability()),
    "numeric `generation`, by generations": (
        50,
        sized(family),
        both(lambda model, size: model.numeric(30).generation(size).cdf(50)),
    ),
    "`total_progeny`, by individuals": (30, sized(family), both(lambda model, size: model.total_progeny().cdf(size))),
    "several types: `classify`, by types": (4, types, sc.MultiTypeBranchingProcess.classify),
    "several types: `growth_rate`": (4, types, sc.MultiTypeBranchingProcess.growth_rate),
    "several types: `mean`": (4, types, lambda model: model.mean(10, start=0)),
    "several types: numeric extinction": (4, types, lambda model: model.numeric(30).extinction_probability()),
}
