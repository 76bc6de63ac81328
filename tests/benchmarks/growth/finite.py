"""Finite chains. The size is the number of states."""

import pickle

import symchain as sc
from tests.benchmarks.workloads import neighbours, weighted


def rows(source, size):
    """Sparse, rational, irreducible and aperiodic."""
    return {i: weighted(source, [i, *neighbours(source, i, size, 1)]) for i in range(size)}


def chain(source, size):
    return sc.MarkovChain(rows(source, size))


def absorbing(source, size):
    """One transient class, from which the last two states can be reached."""
    inner = size - 2
    leaks = {i: weighted(source, [(i + 1) % inner, end]) for i, end in ((0, inner), (inner // 2, inner + 1))}
    return sc.MarkovChain(rows(source, inner) | leaks | {end: {end: 1} for end in (inner, inner + 1)})


def reversible(source, size):
    edges = [(i, j, source.randint(1, 9)) for i in range(size) for j in (i, *neighbours(source, i, size, 1))]
    return sc.MarkovChain.from_graph(edges)


def cycle(_source, size):
    return sc.MarkovChain.from_graph([(i, (i + 1) % size) for i in range(size)])


def continuous(source, size):
    return sc.ContinuousChain(
        {i: {j: source.randint(1, 9) for j in neighbours(source, i, size, 1)} for i in range(size)}
    )


def ruin(_source, size):
    return sc.models.gamblers_ruin(size - 1, "p")


def numeric(make):
    return lambda source, size: make(source, size).numeric(30)


def position(state):
    return state


QUERIES = {
    "building from a mapping": (1000, rows, sc.MarkovChain),
    "pickling": (1000, chain, lambda c: pickle.loads(pickle.dumps(c))),
    "classes and period": (1000, chain, lambda c: (c.communicating_classes(), c.period(), c.cyclic_classes())),
    "`reversibility`": (1000, reversible, lambda c: c.reversibility().law),
    "`is_doubly_stochastic`": (1000, chain, lambda c: c.is_doubly_stochastic()),
    "`simulate`, 100 steps a state": (1000, chain, lambda c: c.simulate(100 * len(c), 0, seed=1)),
    "`subs`": (1000, ruin, lambda c: c.subs(p="1/3")),
    "`make_absorbing`": (1000, chain, lambda c: c.make_absorbing(0)),
    "`coarsest_lumping` and `lump`": (1000, cycle, lambda c: c.lump(c.coarsest_lumping(lambda i: i == 0))),
    "`merge`, `split` and `lazy`": (100, chain, lambda c: c.merge({0, 1, 2}, "m").split("m", "ab").lazy()),
    "`product` with itself": (20, chain, lambda c: c.product(c)),
    "`jump_chain` and `uniformized`": (1000, continuous, lambda c: (c.jump_chain(), c.uniformized())),
    "`forward_equations`, one start": (100, continuous, lambda c: repr(c.forward_equations(0))),
    "`stationary_distribution`": (200, chain, lambda c: c.stationary_distribution()),
    "`limiting_distribution`": (200, absorbing, lambda c: c.limiting_distribution(0)),
    "`reversed`": (200, chain, lambda c: c.reversed()),
    "`entropy_rate`": (200, chain, lambda c: c.entropy_rate()),
    "`long_run_average`": (200, chain, lambda c: c.long_run_average(position)),
    "`asymptotic_variance`": (200, chain, lambda c: c.asymptotic_variance(position)),
    "`hitting_probability`, all starts": (200, absorbing, lambda c: c.hitting_probability(len(c) - 1)),
    "`mean_hitting_time`, all starts": (200, chain, lambda c: c.mean_hitting_time(1)),
    "`mean_hitting_time`, given a hit": (200, absorbing, lambda c: c.mean_hitting_time(len(c) - 1, 0, given_hit=True)),
    "`absorption_probabilities`": (200, absorbing, lambda c: c.absorption_probabilities()),
    "`return_probability`": (200, absorbing, lambda c: c.return_probability(0)),
    "`expected_reward`, 100 steps": (200, chain, lambda c: c.expected_reward(position, steps=100)),
    "`distribution`, 100 steps": (200, chain, lambda c: c.distribution(100, 0)),
    "`probability`, given the future": (200, chain, lambda c: c.probability({50: 1}, {100: 0}, 0)),
    "`first_passage`, variance": (200, chain, lambda c: c.first_passage(1, 0).variance()),
    "`first_passage`, median": (20, chain, lambda c: c.first_passage(1, 2).quantile("1/2")),
    "`first_passage`, pmf in k": (10, chain, lambda c: c.first_passage(1, 2).pmf("k")),
    "`fundamental_matrix`": (20, absorbing, lambda c: c.fundamental_matrix()),
    "`time_average_matrix`": (20, absorbing, lambda c: c.time_average_matrix()),
    "`mean_first_passage_times`": (20, chain, lambda c: c.mean_first_passage_times()),
    "`group_inverse`": (20, chain, lambda c: c.group_inverse()),
    "`kemeny_constant`": (20, chain, lambda c: c.kemeny_constant()),
    "`censored`, to half the states": (20, chain, lambda c: c.censored(range(len(c) // 2))),
    "`transition_matrix`, 100 steps": (10, chain, lambda c: c.transition_matrix(100)),
    "`distribution`, in n": (10, chain, lambda c: c.distribution("n", 0)),
    "`distribution`, in t": (10, continuous, lambda c: c.distribution("t", 0)),
    "`eigenvalues`": (10, chain, lambda c: c.eigenvalues()),
    "`spectral_gap`": (10, chain, lambda c: c.spectral_gap()),
    "`spectral_bound`": (10, reversible, lambda c: c.spectral_bound("n")),
    "`distance_to_stationarity`, 20 steps": (10, chain, lambda c: c.distance_to_stationarity(20)),
    "`mixing_time`": (30, chain, lambda c: c.mixing_time()),
    "`mean_meeting_time`": (6, chain, lambda c: c.mean_meeting_time(0, 1)),
    "`coupling_bound`, 20 steps": (4, chain, lambda c: c.coupling_bound(20)),
    "`mean_cover_time`, a cycle": (4, cycle, lambda c: c.mean_cover_time(0)),
    "`mean_absorption_time` in p, all starts": (10, ruin, lambda c: c.mean_absorption_time()),
    "`first_passage` in p, variance": (10, ruin, lambda c: c.first_passage({0, len(c) - 1}, 1).variance()),
    "`distribution` in p and n": (3, ruin, lambda c: c.distribution("n", 1)),
    "`fundamental_matrix` in p": (4, ruin, lambda c: c.fundamental_matrix()),
    "`summary`, as text": (20, chain, lambda c: repr(c.summary())),
    "numeric `stationary_distribution`": (500, numeric(chain), lambda c: c.stationary_distribution()),
    "numeric `mean_hitting_time`": (500, numeric(chain), lambda c: c.mean_hitting_time(1)),
    "numeric `distribution`, t = 1": (200, numeric(continuous), lambda c: c.distribution(1, 0)),
    "numeric `transition_matrix`, t = 1": (10, numeric(continuous), lambda c: c.transition_matrix(1)),
    "numeric `eigenvalues`": (10, numeric(chain), lambda c: c.eigenvalues()),
    "numeric `mixing_time`, continuous": (5, numeric(continuous), lambda c: c.mixing_time()),
}
