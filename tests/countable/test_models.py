"""Boundary cases of the classification, queues by their definitions, refusals, and what every model can do."""

import pickle

import mpmath
import pytest
import sympy

import symchain as sc
from tests.countable.points import at, close

POSITIVE, NULL, TRANSIENT = "positive recurrent", "null recurrent", "transient"


@pytest.mark.parametrize(
    ("model", "kinds"),
    [
        (lambda: sc.BirthDeath("n + a", "n + 2"), {"1": POSITIVE, "2": NULL, "3": NULL, "7/2": TRANSIENT}),
        (lambda: sc.BirthDeath("(n + 1)^a", "(n + 1)^a"), {"-1": NULL, "1": NULL, "3/2": POSITIVE}),
        (lambda: sc.BirthDeath("a*2^n", "2^n"), {"1": POSITIVE, "3/2": TRANSIENT, "3": TRANSIENT}),
        (lambda: sc.RandomWalk("1/2 + a/(n + 2)", lower=0), {"-1/2": POSITIVE, "-1/4": NULL, "1/3": TRANSIENT}),
        (lambda: sc.RandomWalk("a", upper=0), {"1/3": TRANSIENT, "1/2": NULL, "2/3": POSITIVE}),
        (lambda: sc.SuccessRuns("1 - (n + 2)^(-a)"), {"1/2": POSITIVE, "1": NULL, "2": TRANSIENT}),
    ],
)  # fmt: skip
def test_classification_where_the_ratio_test_is_silent(model, kinds):
    found = (model := model()).classify()
    for a, kind in kinds.items():
        assert [name for name, condition in found.items() if at(condition, a=a)] == [kind]
        assert model.subs(a=a).classify() == {kind: True}


def test_explosion():
    rates = [("n^2", "n"), ("3*2^n", "2^n"), ("(n + 1)^3", "n^3"), ("2n", "n"), ("(n + 1)^2", "n^2"), ("n^2", "2n^2")]
    assert [sc.BirthDeath(*pair).explodes() for pair in rates] == [True] * 3 + [False] * 3


def test_a_series_that_falls_like_a_power_is_summed_rightly():
    with mpmath.workdps(40):
        total = mpmath.hyper([1j, -1j], [4], 1).real
    law = sc.BirthDeath("n^2 + 1", "n^2 + 3n").stationary_distribution()
    assert law.pmf(0).has(sympy.Sum) and close(law.pmf(0), 1 / sympy.Float(total, 40))


@pytest.mark.parametrize(
    "queue", [(3, 2, 2, 4), (2, 2, 1, 3), (1, 2, 2, None, 4), (1, 1, 2, 3, 5), ("3/(n + 1)", 1, 1, 3)]
)
def test_a_customer_s_times_are_those_of_a_chain_that_follows_them(queue):
    queue = sc.Queue(*queue)
    law, s, mu = queue.stationary_distribution(), int(queue.servers), queue.service
    flows = [queue.birth.subs("n", k) * law.pmf(k) for k in range(queue.capacity + 1)]
    found = [flow / sum(flows[:-1]) for flow in flows[:-1]]
    line = {k: {k - 1: s * mu} for k in range(1, queue.capacity + 1)}
    tagged = sc.ContinuousChain({**line, 0: {"gone": mu}})
    for ours, end in ((queue.waiting_time(), 0), (queue.time_in_system(), "gone")):
        times = [tagged.first_passage(end, max(k - s + 1, 0)) for k in range(len(found))]
        for question in (lambda x: x.sf("1/2"), lambda x: x.pdf(1), lambda x: x.moment(2), lambda x: x.mgf(-1)):
            assert close(question(ours), sum(p * question(time) for p, time in zip(found, times)))
    assert [queue.mean_wait(), queue.mean_time_in_system()] == [
        queue.waiting_time().mean(),
        queue.time_in_system().mean(),
    ]
    assert [queue.blocking_probability(), queue.waiting_probability()] == [flows[-1] / sum(flows), sum(found[s:])]
    assert queue.mean_number() == law.mean()
    assert queue.utilisation() == sum(min(k, s) * law.pmf(k) for k in range(queue.capacity + 1)) / s


@pytest.mark.parametrize("arrival", [1, 2, 3])
def test_an_endless_line_is_the_limit_of_long_ones(arrival):
    endless, long = (sc.Queue(sympy.Rational(arrival, 2), 1, 2, room).numeric(25) for room in (None, 200))
    assert close(endless.time_in_system().moment(2), long.time_in_system().moment(2), 18)
    short = sc.Queue(sympy.Rational(arrival, 2), 1, 2, 40).numeric(10)
    assert close(endless.time_in_system().sf(1), short.time_in_system().sf(1), 3)


def test_many_servers_against_erlang_s_recursion():
    with mpmath.workdps(40):
        blocked = mpmath.mpf(1)
        for k in range(1, 6001):
            blocked = 5900 * blocked / (k + 5900 * blocked)
    assert close(sc.Queue(5900, 1, 6000, 6000).numeric(25).blocking_probability(), sympy.Float(blocked, 40))


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda: sc.BirthDeath("3 - n", 1), sc.ModelError, "negative at n = 4"),
        (lambda: sc.BirthDeath("n(1 - n/K)", "n"), sc.ModelError, "largest state"),
        (lambda: sc.BirthDeath("1/n", 1), sc.ModelError, "undefined at n = 0"),
        (lambda: sc.BirthDeath(1, 1, capacity="n"), sc.ModelError, "is the state"),
        (lambda: sc.BirthDeath("1/2 + sin(n)", 3), sc.NoClosedFormError, "could not be decided"),
        (lambda: sc.BirthDeath("n", "n").classify(), sc.NoAnswerError, "state 0 is absorbing"),
        (lambda: sc.BirthDeath("n", "n").extinction_probability(-1), sc.ModelError, "no state -1"),
        (lambda: sc.Queue(1, 2, 2).at("t", 0), sc.NoClosedFormError, "truncated"),
        (lambda: sc.Queue(1, 2, servers=3, capacity=2), sc.ModelError, "counts those in service"),
        (lambda: sc.Queue(3, 2).mean_wait(), sc.NoAnswerError, "unstable"),
        (lambda: sc.RandomWalk("2/3", "1/2"), sc.ModelError, "7/6"),
        (lambda: sc.RandomWalk("n/5", "1/2", 0, 4), sc.ModelError, "over 1"),
        (lambda: sc.RandomWalk("p").stationary_distribution(), sc.NoAnswerError, "null recurrent if p = 1/2"),
        (lambda: sc.SuccessRuns("(n + 1)/3"), sc.ModelError, "failure"),
        (lambda: sc.BranchingProcess([0.333] * 3), sc.ModelError, "999/1000"),
        (lambda: sc.BranchingProcess(pgf="1/(1 - 2s)^2"), sc.ModelError, "singular"),
        (lambda: sc.BranchingProcess(pgf="exp(1 - s)"), sc.ModelError, "coefficient"),
        (lambda: sc.MultiTypeBranchingProcess([{(0, 0): 1}, {(1,): 1}]), sc.ModelError, "one count for each"),
    ],
)  # fmt: skip
def test_refusals_say_why(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()


def test_models_and_laws_pickle_and_substitute():
    queue, family = sc.Queue("a", 2, "c"), sc.BranchingProcess(pgf="exp(m(s - 1))")
    for item in (
        queue,
        family,
        queue.waiting_time(),
        family.generation(2),
        sc.MultiTypeBranchingProcess(pgf=["s2", "s1"]),
    ):
        assert pickle.loads(pickle.dumps(item)) == item
    assert queue.subs(a=3, c=2) == sc.Queue(3, 2, 2)
    assert queue.waiting_time().subs(a=3, c=2).mean() == sc.Queue(3, 2, 2).mean_wait()


def test_simulated_paths_spend_their_time_by_the_stationary_law():
    path = sc.RandomWalk("1/4", "1/2", lower=0).simulate(20_000, 0, seed=1)
    assert abs(path.count(0) / 20_000 - 0.5) < 0.03
    jumps = sc.Queue(1, 3).simulate(5_000, 0, seed=1)
    idle = sum(later - time for (time, state), (later, _) in zip(jumps, jumps[1:]) if state == 0)  # noqa: RUF007
    assert abs(idle / 5_000 - 2 / 3) < 0.03


def test_a_diagram_shows_the_states_at_which_the_rates_change():
    diagram = sc.Queue("a", "b", servers="c", capacity="K").diagram()
    assert list(diagram.states) == [0, 1, 2, "…", "c", sc.pretty("c + 1"), "…", "K - 1", "K"]
    assert "→ c [bc], … [a]" in diagram.text()


def test_the_cobweb_climbs_to_the_extinction_probability():
    *_, stairs, root = sc.BranchingProcess(["1/4", "1/4", "1/2"]).plot_cobweb(steps=2).lines
    assert [*stairs.get_xdata(), *root.get_xdata()] == [0, 0.25, 11 / 32, 0.5]
