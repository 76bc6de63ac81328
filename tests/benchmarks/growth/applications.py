"""MCMC, PageRank, decisions, hidden states, fitting and the named models."""

import symchain as sc
from tests.benchmarks.applications import observations, web
from tests.benchmarks.growth.finite import chain, continuous, numeric, position, reversible
from tests.benchmarks.workloads import neighbours, weighted

LETTERS = "ACGT"


def number(_source, size):
    return size


def weighed(weight):
    return lambda source, size: (reversible(source, size), [weight(source) for _ in range(size)])


def table(source, size):
    """Weights on triples, of which two coordinates are bits."""
    return {(i // 4, i // 2 % 2, i % 2): source.randint(1, 9) for i in range(size)}


def actions(source, size):
    moves = {i: {a: weighted(source, neighbours(source, i, size, 1)) for a in "ab"} for i in range(size)}
    return moves, {i: {a: source.randint(-9, 9) for a in "ab"} for i in range(size)}


def decisions(discount):
    return lambda source, size: sc.MDP(*actions(source, size), discount)


def maze(_source, size):
    """Five rows."""
    return sc.models.gridworld((max(size // 5, 2), 5), "-0.04", exits={(1, 1): 1, (2, 3): -1})


def hidden(states, digits=None):
    def make(source, length):
        rows = [weighted(source, range(states)) for _ in range(states)]
        model = sc.HiddenMarkovModel(dict(enumerate(rows)), [weighted(source, LETTERS) for _ in rows], 0)
        return model.numeric(digits) if digits else model, observations(source, length)

    return make


def hidden_in_p(source, length):
    emissions = [dict(zip(LETTERS, ["p/2", "p/2", "(1 - p)/2", "(1 - p)/2"])), weighted(source, LETTERS)]
    return sc.HiddenMarkovModel("[.7 .3; .4 .6]", emissions, 0), observations(source, length)


def on_data(name, *more):
    return lambda pair: getattr(pair[0], name)(pair[1], *more)


def visits(source, size):
    return chain(source, size).simulate(100 * size, 0, seed=1)


def timed_path(source, jumps):
    return continuous(source, 5).simulate(jumps / 10, 0, seed=1)


def word(source, size):
    return "".join(source.choices("HT", k=size))


def walk(steps):
    return sc.metropolis_sampler(lambda n: [n - 1, n + 1], lambda n: 2.0 ** -abs(n), 0, steps, seed=1).move_rate


def sweep(steps):
    return sc.gibbs_sampler(lambda x: 1 + sum(x), [0, 1], (0,) * 20, steps, seed=1).move_rate


def fitted(sequence):
    return repr(sc.fit(sequence).summary())


QUERIES = {
    "`metropolis_hastings` and its stationary law, states": (
        1000,
        weighed(lambda source: source.randint(1, 99)),
        lambda pair: sc.metropolis_hastings(*pair).stationary_distribution(),
    ),
    "`metropolis_hastings` in w, a mean, states": (
        100,
        weighed(lambda source: source.choice([1, 2, "w"])),
        lambda pair: sc.metropolis_hastings(*pair).long_run_average(position),
    ),
    "`gibbs` and its stationary law, states": (100, table, lambda x: sc.gibbs(x).stationary_distribution()),
    "`metropolis_sampler`, steps": (10_000, number, walk),
    "`gibbs_sampler`, steps": (10_000, number, sweep),
    "`pagerank`, exact, pages": (100, web, sc.pagerank),
    "`pagerank` in d, pages": (10, web, lambda links: sc.pagerank(links, "d")),
    "`pagerank` to 20 digits, pages": (5000, web, lambda links: sc.pagerank(links, digits=20)),
    "building an `MDP`, states": (1000, actions, lambda tables: sc.MDP(*tables, "0.9")),
    "`MDP.solve`, states": (100, decisions("0.9"), lambda m: m.solve().values),
    "`MDP.policy_iteration`, states": (50, decisions("0.9"), lambda m: m.policy_iteration()[-1].values),
    "`MDP.finite_horizon`, 20 steps, states": (100, decisions("0.9"), lambda m: m.finite_horizon(20)[0].values),
    "`MDP.policy_regions`, states": (4, decisions("g"), lambda m: m.policy_regions("g")),
    "numeric `value_iteration`, 100 steps, states": (100, numeric(decisions("0.9")), lambda m: m.value_iteration(100)),
    "`gridworld`, solved and drawn, squares": (50, maze, lambda m: repr(m.picture())),
    "`likelihood`, 5 hidden states, observations": (300, hidden(5), on_data("likelihood")),
    "`smooth`, 5 hidden states, observations": (100, hidden(5), on_data("smooth")),
    "`smooth` in p, observations": (6, hidden_in_p, on_data("smooth")),
    "`viterbi`, 5 hidden states, observations": (3000, hidden(5), on_data("viterbi")),
    "`baum_welch`, one exact step, observations": (50, hidden(3), on_data("baum_welch")),
    "numeric `smooth`, 2 hidden states, observations": (10_000, hidden(2, 15), on_data("smooth")),
    "numeric `baum_welch`, 10 steps, observations": (1000, hidden(3, 15), on_data("baum_welch", 10)),
    "`fit` and its summary, observations": (100_000, observations, fitted),
    "`fit` and its summary, states": (50, visits, fitted),
    "`compare_orders` to 3, observations": (100_000, observations, lambda x: repr(sc.compare_orders(x, 3))),
    "`fit_generator`, jumps": (10_000, timed_path, lambda path: sc.fit_generator(path).rates),
    "`patterns`, the mean wait, letters": (200, word, lambda w: sc.models.patterns(w, "HT").mean_hitting_time(w, "")),
    "`moran` in r, fixation, N": (20, number, lambda N: sc.models.moran(N, "r").hitting_probability(N, 1)),
    "`wright_fisher`, absorption time, N": (10, number, lambda N: sc.models.wright_fisher(N).mean_absorption_time(1)),
    "`ehrenfest`, stationary law, N": (200, number, lambda N: sc.models.ehrenfest(N).stationary_distribution()),
    "`coupon_collector`, mean time, N": (500, number, lambda N: sc.models.coupon_collector(N).mean_absorption_time(0)),
}
