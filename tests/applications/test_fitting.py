import math
import pickle
from collections import Counter

import numpy
import pandas
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import stats

import symchain as sc

texts = st.text("abc", min_size=5, max_size=40)


def runs(text, length):
    return Counter(text[k : k + length] for k in range(len(text) - length + 1))


def log_likelihood(text, order, skip):
    counts = runs(text[skip - order :], order + 1)
    return sum(n * math.log(n / sum(m for v, m in counts.items() if v[:-1] == w[:-1])) for w, n in counts.items())


@given(texts, st.integers(0, 2))
def test_a_fit_has_the_observed_shares_and_their_likelihood(text, order):
    found = pickle.loads(pickle.dumps(sc.fit(text, order)))
    assert float(found.log_likelihood) == pytest.approx(log_likelihood(text, order, order))
    counted = {tuple(run): count for run, count in runs(text, order + 1).items()}
    assert sc.fit_counts(counted).log_likelihood == found.log_likelihood
    states = [text[k : k + order] if order == 1 else tuple(text[k : k + order]) for k in range(len(text) - order + 1)]
    assert found.never_left == ([states[-1]] if order and states.count(states[-1]) == 1 else [])
    P = found.stopped().matrix
    steps = zip(states, states[1:]) if order else zip(text, text)  # noqa: RUF007
    assert sum(math.log(P[step]) for step in steps) == pytest.approx(float(found.log_likelihood))


@given(texts, st.integers(0, 1), st.sampled_from(["pearson", "likelihood_ratio"]))
def test_a_test_of_order_adds_up_the_tests_of_independence(text, order, method):
    counts, statistic, dof = runs(text, order + 2), 0, 0
    for middle in {word[1:-1] for word in counts}:
        table = numpy.array([[counts[a + middle + b] for b in "abc"] for a in "abc"])
        table = table[table.any(1)][:, table.any(0)]
        part = stats.chi2_contingency(table, correction=False, lambda_=int(method == "pearson"))
        statistic, dof = statistic + part.statistic, dof + part.dof
    found = sc.fit(text, order).test(method)
    assert (float(found.statistic), found.dof) == (pytest.approx(statistic, abs=1e-9), dof)
    assert float(found.p_value) == pytest.approx(stats.chi2.sf(statistic, dof) if dof else 1)
    assert method != "pearson" or (found.residuals.to_numpy() ** 2).sum() == pytest.approx(statistic)


@given(texts)
def test_orders_are_compared_on_the_same_observations(text):
    found, size = sc.compare_orders(text, 2), len(set(text))
    bic = [(size - 1) * size**k * math.log(len(text) - 2) - 2 * log_likelihood(text, k, 2) for k in range(3)]
    assert list(found.bic.to_numpy()) == pytest.approx(bic)
    assert bic[found.best_by_bic] == pytest.approx(min(bic))


def test_no_transition_is_counted_across_sequences_or_gaps():
    expected = sc.fit_counts({"a": {"b": 2}, "b": {"a": 1}}).counts
    gapped = ["a", "b", None, "a", "b", "a"]
    forms = [
        [["a", "b"], ["a", "b", "a"]],
        gapped,
        pandas.Series(gapped),
        iter(gapped),
        [numpy.array(list("ab")), "aba"],
    ]
    assert [sc.fit(form).counts for form in forms] == [expected] * len(forms)


def test_a_state_never_left_is_reported_and_can_be_mended():
    found = sc.fit("AABAC", states="ABCD")
    with pytest.raises(sc.NoAnswerError, match="never leaves 'C', 'D'"):
        _ = found.chain
    assert found.probabilities["C", "A"] is sympy.nan
    assert found.stopped().absorbing_states() == ["C", "D"]
    assert sc.pretty(found.smoothed("a").matrix["B", "A"]) == "(1 + a)/(1 + 4a)"


def test_intervals_errors_and_the_plot_of_residuals():
    found = sc.fit_counts([[7, 13], [0, 5]])
    for cell, (k, n) in {(0, 0): (7, 20), (1, 0): (0, 5), (1, 1): (5, 5)}.items():
        expected = stats.binomtest(k, n).proportion_ci(0.9, "wilson")
        assert [float(end[cell]) for end in found.intervals("90%", digits=12)] == pytest.approx(list(expected))
        assert float(found.numeric().standard_errors()[cell]) == pytest.approx(math.sqrt(k * (n - k) / n**3))
    test = sc.fit_counts([[7, 13], [0, 5]], order=0).test()
    points = test.plot_residuals(Figure().subplots()).lines[-1]
    assert list(points.get_ydata()) == sorted(test.residuals.to_numpy().flat)


def test_a_generator_is_recovered_from_its_own_path():
    chain = sc.ContinuousChain([[-3, 2, 1], [1, -1, 0], [0, 4, -4]])
    found = sc.fit_generator(chain.simulate(600, 0, seed=1), until=600, states=range(3))
    assert sum(found.times) == 600
    lower, upper = (end.to_numpy() for end in found.intervals("0.999"))
    assert (lower <= chain.matrix.to_numpy()).all() and (chain.matrix.to_numpy() <= upper).all()


def test_a_short_path_has_exact_rates():
    found = sc.fit_generator([[(0, "a"), (1 / 3, "b"), (1, "a"), (2, "a")], [("0.5", "b"), (1.5, "a")]])
    assert found.chain == sc.ContinuousChain({"a": {"b": "3/4"}, "b": {"a": "6/5"}})
    assert float(found.log_likelihood) == pytest.approx(math.log(3 / 4) + 2 * math.log(6 / 5) - 3)


@pytest.mark.parametrize(
    ("ask", "kind", "words"),
    [
        (lambda: sc.fit([]), sc.ModelError, "no observations"),
        (lambda: sc.fit("ab", 2), sc.ModelError, "3 observations in a row"),
        (lambda: sc.fit("ab", -1), sc.ModelError, "whole number"),
        (lambda: sc.fit("abz", states="ab"), sc.ModelError, "'z'"),
        (lambda: sc.fit({"a", "b"}), sc.ModelError, "in order"),
        (lambda: sc.fit_counts([[1, 0.5], [1, 1]]), sc.ModelError, "whole number"),
        (lambda: sc.fit_counts({"AA": 2, "Aa": 1, "aa": 4}), sc.ModelError, "a state or a run"),
        (lambda: sc.fit_counts([[1, 2], [1, 1]]).test(), sc.NoAnswerError, "order=0"),
        (lambda: sc.fit("ab" * 50, 40).smoothed(), sc.LimitError, "states"),
        (lambda: sc.fit_generator([(1, "a"), (0, "b")]), sc.ModelError, "must rise"),
        (lambda: sc.fit_generator(["a", "b"]), sc.ModelError, "pairs"),
        (lambda: sc.fit_generator([(0, "a"), (1, "b")]).chain, sc.NoAnswerError, "never leaves 'b'"),
    ],
)
def test_bad_input_names_its_cause(ask, kind, words):
    with pytest.raises(kind, match=words):
        ask()


@pytest.mark.parametrize("point", [{"a": 3, "k": 2, "n": 7}, {"a": 1, "k": 5, "n": 6}])
def test_symbolic_counts_agree_with_numbers(point):
    def answers(found):
        tests = [found.test(method) for method in ("pearson", "likelihood_ratio")] if not found.order else []
        tables = [found.chain.matrix, found.standard_errors(), found.smoothed().matrix, *(x.residuals for x in tests)]
        scalars = [found.bic, *(x.statistic for x in tests), *(x.p_value for x in tests)]
        return [float(x.subs(point)) for x in [*scalars, *(x for table in tables for x in table.to_sympy())]]

    counts = [[point["a"], 4], [point["k"], point["n"] - point["k"]]]
    for order in (0, 1):
        symbolic = pickle.loads(pickle.dumps(sc.fit_counts([["a", 4], ["k", "n - k"]], order=order)))
        expected = pytest.approx(answers(sc.fit_counts(counts, order=order)))
        assert answers(symbolic) == expected
        assert answers(symbolic.subs(point)) == expected


def test_subs_fits_anew():
    found = sc.fit_counts([["a", 4], ["k", "n - k"]])
    assert found.subs(k=0, n=0).never_left == [1]
    for ask in (found.numeric, found.intervals, found.summary):
        with pytest.raises(sc.ModelError, match="Call subs"):
            ask()
    for point in ({"a": "1/2"}, {"k": 3, "n": 2}):
        with pytest.raises(sc.ModelError, match="count of"):
            found.subs(point)


def test_columns_and_cross_tables_are_read():
    values = list("AABABC")
    expected, frame = sc.fit(values).counts, pandas.DataFrame({"x": values})
    assert sc.fit(frame).counts == sc.fit(frame.to_numpy()).counts == expected
    assert sc.fit_counts(pandas.crosstab(pandas.Series(values[:-1]), pandas.Series(values[1:]))).counts == expected
    assert sc.fit_counts(frame["x"].value_counts()).counts == sc.fit(values, 0).counts


def test_histories_are_told_from_states():
    assert sc.fit_counts({("A", "A"): {"A": 1}, ("A", "B"): {"A": 2}}).order == 2
    assert sc.fit_counts({"AA": {"A": 1}, "AB": {"A": 2}}).order == 2
    assert sc.fit_counts({"dry": {"wet": 2}, "sunny": {"y": 1}}).order == 1


def test_a_fit_keeps_its_own_copy_and_its_digits():
    found = sc.fit([data := list("AABABBA")])
    data.clear()
    assert found.test().statistic == sc.fit("AABABBA").test().statistic
    assert found.numeric(20).intervals() == found.intervals(digits=20)


def test_the_interval_of_a_diagonal_rate_is_never_positive():
    lower, upper = sc.fit_generator([(0, "a"), (1, "b")], until=3, states="abc").intervals()
    assert (lower["b", "b"], upper["b", "b"]) == (-upper["b", "a"], 0.0)
    assert (lower["a", "a"], upper["a", "a"]) == (-upper["a", "b"], -lower["a", "b"])
    assert (lower["c", "c"], upper["c", "c"]) == (-sympy.oo, 0.0)


def test_a_table_with_its_times_second():
    table = pandas.DataFrame({"state": [1, 2, 3], "Time": [0, 1, 5]})
    assert sc.fit_generator(table) == sc.fit_generator([(0, 1), (1, 2), (5, 3)])


def test_a_symbolic_pseudocount_is_positive():
    assert sc.pretty(sc.fit("AAB").smoothed("c").assumptions) == "c > 0"
    with pytest.raises(sc.ModelError, match="positive"):
        sc.fit_counts([["a", 1], [1, 1]]).smoothed("-a")


@pytest.mark.parametrize("headings", [("state", "when"), ("stage", "Time (h)"), ("stage", "years")])
def test_headings_tell_rising_states_from_the_times(headings):
    table = pandas.DataFrame([(1, 0), (2, 3), (3, 7)], columns=headings)
    assert sc.fit_generator(table).times.to_dict() == {1: 3, 2: 4, 3: 0}
    with pytest.raises(sc.ModelError, match="no observations"):
        sc.fit_generator(pandas.DataFrame())
