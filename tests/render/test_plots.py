import math

import pytest
from matplotlib.figure import Figure

import symchain as sc

WEATHER = sc.MarkovChain([["3/4", "1/4"], ["1/2", "1/2"]], states=["$dry", r"_rain $\x$"])


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.draw_without_rendering()  # fails if a label was taken for mathematics


def test_a_result_against_a_parameter_stays_in_its_region(ax):
    assert sc.plot(sc.models.gamblers_ruin(2, "p").hitting_probability(2), ax=ax) is ax
    xs, ys = ax.lines[1].get_data()
    assert 0 < min(xs) < max(xs) < 1
    assert list(ys) == pytest.approx(list(xs))


def test_a_pole_leaves_a_gap(ax):
    xs, ys = sc.plot("1/(1 - 2x)", ax=ax).lines[0].get_data()
    assert [x for x, y in zip(xs, ys) if math.isnan(y)] == [0.5]


def test_an_infinite_mean_leaves_a_gap(ax):
    xs, ys = sc.plot(sc.Queue("a", 1).mean_number(), "a", high=2, ax=ax).lines[0].get_data()
    assert all(math.isnan(y) == (x >= 1) for x, y in zip(xs, ys))


def test_a_law_over_time(ax):
    steps, dry = WEATHER.plot_distribution(6, "$dry", ax=ax).lines[0].get_data()
    assert list(dry) == pytest.approx([2 / 3 + 4.0**-n / 3 for n in steps])
    assert len(ax.get_legend().get_texts()) == 2


def test_the_distance_to_stationarity(ax):
    times, distances = sc.ContinuousChain([[-1, 1], [3, -3]]).plot_distance(2, ax=ax).lines[0].get_data()
    assert list(distances) == pytest.approx([0.75 * math.exp(-4 * t) for t in times], rel=1e-6)


def test_a_discrete_law_is_bars(ax):
    bars = sc.plot(WEATHER.first_passage(WEATHER.states[1], "$dry"), low=1, high=4, ax=ax).patches
    assert [bar.get_height() for bar in bars] == pytest.approx([0.25 * 0.75**k for k in range(4)])


def test_a_law_on_halves_loses_no_mass(ax):
    law = sc.PoissonProcess(1).compound({"1/2": "1/2", 1: "1/2"}).at(1)
    assert sum(bar.get_height() for bar in sc.plot(law, ax=ax).patches) > 0.99


def test_a_density_finds_its_own_range(ax):
    xs, ys = sc.plot(sc.ContinuousChain({0: {1: 2}}).first_passage(1, 0), ax=ax).lines[0].get_data()
    assert list(ys) == pytest.approx([2 * math.exp(-2 * x) for x in xs], rel=1e-6)
    assert 2 < max(xs) < 5


def test_paths_follow_the_moves(ax):
    lines = sc.models.ehrenfest(5).plot_paths(30, 0, count=3, seed=1, ax=ax).lines
    assert len(lines) == 3
    assert {abs(a - b) for line in lines for a, b in zip(line.get_ydata(), line.get_ydata()[1:])} == {1}


def test_other_parameters_need_values(ax):
    with pytest.raises(sc.ModelError, match="give values to q"):
        sc.plot("p + q", "p", ax=ax)


def test_a_derivation_is_plotted_only_where_it_holds(ax):
    chain = sc.MarkovChain([["1 - p", "p"], ["1/2", "1/2"]], assume="p < 1/2")
    xs, gaps = sc.plot(sc.explain(chain.spectral_gap), ax=ax).lines[0].get_data()
    assert 0 < min(xs) < max(xs) < 0.5
    assert list(gaps) == pytest.approx([x + 0.5 for x in xs])
    with pytest.raises(sc.ModelError, match="holds for no p"):
        sc.plot(chain.stationary_distribution(), low="3/4", ax=ax)


def test_a_limit_is_plotted_only_where_it_exists(ax):
    limit = sc.MarkovChain("[0 1; 1 0]").limiting_distribution(["p", "1 - p"])
    assert list(sc.plot(limit, "p", ax=ax).lines[0].get_xdata()) == [0.5]


def test_very_many_steps_are_thinned_and_still_alternate(ax):
    steps, values = sc.plot("(-1)^n", high=10**6, ax=ax).lines[0].get_data()
    assert len(steps) <= 1000
    assert set(values) == {1, -1}


def test_a_density_says_what_mass_it_leaves_at_zero(ax):
    assert "0.333" in sc.plot(sc.Queue(2, 3).waiting_time(), ax=ax).get_title()
