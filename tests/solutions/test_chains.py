import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from symchain.render.documents import Document, Heading
from tests.solutions.truth import assert_fits, assert_true, needs_tex

M, C = sc.MarkovChain, sc.ContinuousChain
POINT = {"p": "2/7", "q": "1/5", "a": "1/3", "b": "1/4", "lambda": "3/2", "mu": "5/7", "c": "3", "s": "1/3"}
CHAINS = {
    "coin": sc.models.patterns(["HH", "TT"], {"H": "p", "T": "1 - p"}),
    "weather": M([["1 - a", "a"], ["b", "1 - b"]], states=["dry", "rainy"]),
    "oz": M("[1/2 1/4 1/4; 1/2 0 1/2; 1/4 1/4 1/2]", states="RNS"),
    "irreversible": M("[0 1 0; 0 1/2 1/2; 1/2 0 1/2]", states=[1, 2, 3]),
    "triangle": M([[0, "p", "1 - p"], ["1 - p", 0, "p"], ["p", "1 - p", 0]]),
    "urn": sc.models.ehrenfest(4),
    "ruin": sc.models.gamblers_ruin(10, "p"),
    "biased": sc.models.gamblers_ruin(8, "2/5"),
    "reducible": M("[1/2 1/2 0 0 0; 1/4 3/4 0 0 0; 1/4 0 1/4 1/4 1/4; 0 0 1/3 1/3 1/3; 0 0 0 0 1]"),
    "machine": C({"up": {"down": "lambda"}, "down": {"up": "mu"}}),
    "repair": C([[-2, 2, 0], [3, -4, 1], [0, 3, -3]]),
    "stages": C({"new": {"worn": "lambda"}, "worn": {"new": 1, "dead": "mu"}}),
    "odd names": M([[0, "1/2", "1/2"], ["1/3", "1/3", "1/3"], [0, 0, 1]], states=["50% R&D_#1", r"{\x}^~ λ", "<b>$"]),
}


def questions(chain):
    first, middle, last = chain.states[0], chain.states[len(chain) // 2], chain.states[-1]
    reward, time = list(range(1, len(chain) + 1)), "n" if isinstance(chain, M) else "t"
    spread = {first: "1/3", last: "2/3"}
    plain = """communicating_classes transient_states absorbing_states is_irreducible canonical_form period is_aperiodic
        is_regular cyclic_classes is_doubly_stochastic stationary_distribution stationary_distributions limiting_matrix
        limiting_distribution time_average_matrix fundamental_matrix absorption_probabilities expected_visits
        mean_absorption_time is_reversible reversed kemeny_constant group_inverse mean_first_passage_times entropy_rate
        jump_chain holding_rates uniformized forward_equations backward_equations"""
    asked = [(name,) for name in plain.split()] + [
        ("hitting_probability", last),
        ("hitting_probability", last, middle),
        ("hitting_probability", last, spread, first),
        ("mean_hitting_time", last),
        ("mean_hitting_time", {first, last}, middle),
        ("mean_hitting_time", last, middle, True),
        ("mean_absorption_time", spread),
        ("return_probability", middle),
        ("mean_return_time", middle),
        ("limiting_distribution", middle),
        ("limiting_probability", last, middle),
        ("limiting_probability", first, spread),
        ("long_run_average", reward),
        ("long_run_average", reward, middle),
        ("asymptotic_variance", reward),
        ("expected_reward", reward, {first, last}),
        ("expected_reward", reward, last, first),
        ("expected_reward", reward, None, spread, 3),
    ]
    if len(chain) <= 5:
        asked += [
            ("eigenvalues",),
            ("spectral_gap",),
            ("spectral_bound", time),
            ("transition_matrix", 5),
            ("transition_matrix", time),
            ("distribution", 3, spread),
            ("distribution", time, first),
            ("probability", {1: middle, 3: last}, None, first),
            ("probability", {1: middle}, {2: {middle, last}}, spread),
            ("probability", {4: last}, {1: first, 2: middle}),
            ("first_passage", last, first),
            ("distance_to_stationarity", 2, first),
            ("distance_to_stationarity", time),
            ("mixing_time", "1/100"),
            ("mean_meeting_time", first, last),
            ("mean_cover_time", spread),
            ("mean_cover_time",),
            ("transition_matrix", 0),
            ("distribution", 0, spread),
        ] + [("coupling_time", first, last), ("coupling_bound", 2), ("coupling_bound", 3, spread)] * (len(chain) <= 3)
    return [question for question in asked if hasattr(chain, question[0])]


def solutions(chain):
    for name, *arguments in questions(chain):
        query = getattr(chain, name)
        try:
            answer = query(*arguments)
        except sc.NoAnswerError:
            answer = None
        except (sc.NoClosedFormError, sc.ModelError):
            continue
        solution = sc.explain(query, *arguments)
        assert solution.steps
        assert (solution.result is None) == (answer is None) == (solution.refusal is not None)
        assert isinstance(answer, sc.Distribution) or solution.result == answer
        yield f"{name}{tuple(arguments)}", solution


@pytest.mark.parametrize("name", CHAINS)
def test_every_equation_shown_is_true(name):
    assert sum(assert_true(solution, **POINT) for _, solution in solutions(CHAINS[name])) > 20


@st.composite
def random_chains(draw):
    size = draw(st.integers(1, 4))
    weights = st.lists(st.sampled_from([0, 0, 1, 2]), min_size=size, max_size=size)
    rows = draw(st.lists(weights.filter(any), min_size=size, max_size=size))
    return draw(st.sampled_from([M, C]))(rows, normalize=True)


@settings(max_examples=settings().max_examples // 5)
@given(random_chains())
def test_derivations_for_any_small_chain_are_true_and_print(chain):
    for _, solution in solutions(chain):
        assert_true(solution, s="1/3")
        assert solution.text()


def test_two_heads_reads_as_a_textbook_would_have_it():
    solution = sc.explain(CHAINS["coin"].hitting_probability, "HH", start="")
    text = " ".join(solution.text().split())
    assert "h_TT = 0 because TT is absorbing" in text
    assert "h_H = p + p(1 - p)·h_H" in text
    assert "h_∅ = p·h_H + (1 - p)·h_T = p²(2 - p)/(1 - p + p²) for 0 < p < 1" in text
    assert pickle.loads(pickle.dumps(solution)).latex() == solution.latex()


def test_a_large_system_shows_its_pattern():
    solution = sc.explain(sc.models.gamblers_ruin(200, "1/2").mean_absorption_time, 50)
    assert "kᵢ = i·(200 - i)  for 0 < i < 200" in solution.text()
    assert len(solution.text()) < 900
    assert assert_true(solution) > 3
    solution = sc.explain(sc.models.gamblers_ruin(200, "1/2").expected_reward, [1] * 201, {0, 200}, 50)
    assert "for 2 ≤ i ≤ 198" in solution.text()


def test_a_ladder_with_varying_steps_is_solved_by_differences():
    rungs = {i: {i + 1: f"1/{i + 1}", i - 1: f"{i}/{i + 1}"} for i in range(1, 7)}
    chain = M({0: {0: 1}} | rungs | {7: {7: 1}}, states=range(8))
    for end in (0, 7):
        assert assert_true(solution := sc.explain(chain.hitting_probability, end, 3)) > 8
        assert "differences" in solution.text()


def test_a_numeric_model_is_explained_exactly_and_answered_in_floats():
    solution = sc.explain(CHAINS["biased"].numeric(12).hitting_probability, 8, 3)
    assert solution.result.is_Float
    assert "608/6305 ≈ 0.0964314036479" in solution.text()


def test_a_repeated_eigenvalue_has_no_more_terms_than_its_multiplicity():
    text = sc.explain(M("[1/2 1/2 0; 0 1/2 1/2; 0 0 1]").transition_matrix, "n").text()
    assert "A₃" in text
    assert "A₄" not in text


@pytest.mark.parametrize(
    ("name", "query", "arguments", "entry"),
    [
        ("irreversible", "transition_matrix", ["n"], (1, 1)),
        ("weather", "distribution", ["n", "dry"], "rainy"),
        ("repair", "transition_matrix", [2], (0, 2)),
        ("oz", "transition_matrix", [3], ("R", "S")),
        ("oz", "stationary_distribution", [], "N"),
    ],
)
def test_a_derivation_can_end_in_one_entry(name, query, arguments, entry):
    solution = sc.explain(getattr(CHAINS[name], query), *arguments, entry=entry)
    assert solution.result == getattr(CHAINS[name], query)(*arguments)[entry]
    assert solution.text().count("▶") == 1
    assert sc.pretty(solution.result) in solution.text().partition("▶")[2]
    assert assert_true(solution, **POINT)
    assert sc.check(sc.pretty(solution.result), solution).correct


def text_of(query, *arguments):
    return " ".join(sc.explain(query, *arguments).text().split())


@pytest.mark.parametrize("law", [{"dry": "1/5"}, ["1/5", "4/5"]])
def test_the_equations_for_a_parameter_hold_at_its_value(law):
    solution = sc.explain(CHAINS["weather"].subs(a="1/2").solve_for, "b", law)
    assert solution.text().endswith("▶ b = 1/8")
    assert assert_true(solution, b="1/8") >= 2
    assert "No value of b" in text_of(CHAINS["weather"].subs(a="1/2").solve_for, "b", ["9/10", "1/10"])


def test_dots_in_a_set_take_in_no_state_that_is_outside_it():
    inside = [i for i in range(14) if i not in (5, 7)]
    cycle = {i: {j: 1} for i, j in zip(inside, [*inside[1:], 0])}
    chain = M(cycle | {5: {0: 1}, 7: {0: 1}}, states=range(14))
    assert "class is {0, 1, 2, 3 and 8 others}" in text_of(chain.recurrent_classes)
    assert "{0, 1, 2, …, 13}" in text_of(sc.models.ehrenfest(13).recurrent_classes)


def test_a_limit_that_the_parameters_decide_is_claimed_only_where_it_exists():
    flip, start = M("[0 1; 1 0]"), ["q", "1 - q"]
    for solution in (sc.explain(flip.limiting_probability, 0, start), sc.explain(flip.limiting_distribution, start)):
        assert "They are exactly when q = 1/2" in " ".join(solution.text().split())
        assert assert_true(solution, q="1/2")
    assert assert_true(sc.explain(flip.limiting_probability, 0, start), q="1/5")


def test_a_total_whose_sign_is_open_is_explained():
    solution = sc.explain(CHAINS["oz"].expected_reward, ["c", -1, 0], start="R")
    assert isinstance(solution.refusal, sc.NoAnswerError)
    assert "depends on the parameters" in solution.text()


def test_a_start_in_the_target_is_an_atom_beside_the_density():
    assert "P(T = 0) = 1/3" in text_of(CHAINS["repair"].first_passage, 0, {0: "1/3", 1: "2/3"})


def test_a_letter_that_is_also_a_parameter_gets_a_tilde():
    solution = sc.explain(M([["1 - T", "T", 0], [0, "1/2", "1/2"], [0, 0, 1]]).fundamental_matrix)
    assert "det(I - T̃) = T/2" in solution.text()
    assert assert_true(solution, T="1/3")


def test_what_cannot_be_explained_is_refused_with_the_way_out():
    with pytest.raises(sc.ModelError, match=r"no worked solution for simulate.*hitting_probability"):
        sc.explain(CHAINS["oz"].simulate, 5, "R")
    with pytest.raises(sc.ModelError, match="uncalled"):
        sc.explain(CHAINS["oz"].period())
    with pytest.raises(sc.ModelError, match="takes target, start, avoid"):
        sc.explain(CHAINS["oz"].hitting_probability)


@needs_tex
@pytest.mark.parametrize("name", ["coin", "ruin", "triangle", "stages", "odd names"])
def test_every_derivation_compiles_and_fits(name):
    pages = ([Heading(title), *solution.blocks] for title, solution in solutions(CHAINS[name]))
    assert_fits(Document([block for page in pages for block in page]))
