import random
import tomllib
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from symchain.render.documents import Document
from symchain.sheets import Sheet, pages
from symchain.sheets.wording import paragraphs
from tests.solutions.truth import assert_fits, needs_tex

EXAMPLES = Path(__file__).parents[2] / "examples"
TWO_STATES = 'states = ["dry", "wet"]\nmatrix = "[1-a a; 1/2 1/2]"\n'
R = sympy.Rational


@pytest.fixture
def sheet(tmp_path):
    def read(text):
        (tmp_path / "sheet.toml").write_text(text, encoding="utf-8")
        return sc.read_sheet(tmp_path / "sheet.toml")

    return read


def answers(paper):
    return [question.answer for question in paper.questions]


def test_the_example_has_the_answers_of_the_direct_queries():
    chain = sc.MarkovChain([["9/10", "1/10"], ["1/2", "1/2"]], states=["dry", "rainy"])
    assert answers(sc.read_sheet(EXAMPLES / "weather.toml").paper()) == [
        chain.probability({1: "rainy", 3: "dry"}, start="dry"),
        chain.stationary_distribution(),
        chain.distribution("n", "dry")["rainy"],
        (4 + sympy.Symbol("lambda")) / sympy.Symbol("lambda"),
        8,
    ]


@needs_tex
@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.name)
def test_each_example_key_fits_its_pages(path):
    assert_fits(pages.document([sc.read_sheet(path).paper("Ada")], "steps"))


def test_the_sheet_in_the_manual_is_solved(sheet):
    page = (EXAMPLES.parent / "docs" / "sheets.md").read_text(encoding="utf-8")
    (answer,) = answers(sheet(page.split("```toml")[1].split("```")[0]).paper())
    assert [answer.subs("n", n) for n in (0, 1)] == [0, R(1, 10)]


def test_each_student_gets_values_of_their_own_and_always_the_same(sheet):
    text = 'vary = { a = ["1/10", "1/5", "3/10", "2/5"] }\ntext = "Rain comes with chance {a}."\n' + TWO_STATES
    problems = sheet(text + '[[question]]\nask = "stationary_distribution"\nentry = "wet"')
    papers = [problems.paper(f"Student {k}", seed=1) for k in range(30)]
    drawn = [R(paper.problems[0].values["a"]) for paper in papers]
    assert len(set(drawn)) == 4
    assert [answers(paper) for paper in papers] == [[a / (a + R(1, 2))] for a in drawn]
    assert all(f"chance {a}." in pages.document([paper], "questions").text() for a, paper in zip(drawn, papers))
    assert drawn != [R(problems.paper(f"Student {k}", seed=2).problems[0].values["a"]) for k in range(30)]
    for k in range(8):
        assert answers(problems.paper(f" ZOE\u0308  {k}", 1)) == answers(problems.paper(f"Zoë {k}", 1))


def test_keys_are_read_as_people_type_them(sheet):
    typed = '\ufeffModel = "Gamblers Ruin"\r\nN = 4\r\np = 0.4\r\n[[Questions]]\r\nAsk = "Hitting probability"\r\n'
    (question,) = sheet(typed + 'Target = "4"\r\nfrom = 2\r\nmarks = "2"').paper().questions
    assert (question.answer, question.points) == (R(4, 13), 2)


def test_a_matrix_may_come_from_a_file_beside_the_sheet(sheet, tmp_path):
    (tmp_path / "m.csv").write_text(",a,b\na,0,1\nb,1/2,1/2\n")
    assert answers(sheet('file = "m.csv"\n[[question]]\nask = "mean_return_time"\nstate = "a"').paper()) == [3]


def test_an_answer_that_does_not_exist_is_an_answer(sheet):
    paper = sheet('matrix = "[0 1; 1 0]"\n[[question]]\nask = "limiting_matrix"').paper()
    assert isinstance(paper.questions[0].refusal, sc.NoAnswerError)
    assert "the limit does not exist" in " ".join(pages.document([paper], "steps").text().split())


def test_one_entry_of_a_limit_may_exist_though_the_whole_does_not(sheet):
    chain = 'matrix = "1 0 0 0; 1/2 0 1/2 0; 0 0 0 1; 0 0 1 0"\n'
    asked = (f'[[question]]\nask = "limiting_matrix"\nentry = [1, {j}]\n' for j in (0, 1, 2))
    paper = sheet(chain + "".join(asked)).paper()
    assert answers(paper) == [R(1, 2), 0, None]
    assert "oscillates" in pages.document([paper], "steps").text()
    with pytest.raises(sc.ModelError, match="picks from an answer that does not exist"):
        answers(sheet(chain + '[[question]]\nask = "stationary_distribution"\nentry = 1').paper())


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ('"Does not exist."', "Does not exist."),
        ('"Null-recurrent"', "null recurrent"),
        ('"3 days"', "3 days"),
        ('"Because it is finite, and irreducible"', "Because it is finite, and irreducible"),
        ('"a < 1/2"', "a < 1/2"),
        ('"2a(1 - a)"', "2a(1 - a)"),
        ('"sqrt(2) + pi"', "√2 + π ≈ 4.556"),
        ('"Yes"', "yes"),
        ("0.368", "0.368"),
        ('["wet"]', "{wet}"),
        ('[["dry"], ["wet"]]', "{dry}, {wet}"),
        ('"(1/3, 2/3)"', "1/3 × dry 1 wet 2"),
        ("[[1, 2], [3, 4]]", "dry wet dry 1 2 wet 3 4"),
    ],
)
def test_the_teachers_own_answer_is_printed_as_meant(sheet, typed, shown):
    text = pages.document([sheet(f"{TWO_STATES}[[question]]\nanswer = {typed}").paper()]).text()
    assert " ".join(text.split()).partition("Answer: ")[2] == shown


def test_the_teachers_own_solution_replaces_the_derivation(sheet):
    asked = '[[question]]\nsolution = "By symmetry."\n[[question]]\nask = "period"\nsolution = "It has a loop."'
    text = " ".join(pages.document([sheet(TWO_STATES + asked).paper()], "steps").text().split())
    assert "Solution. By symmetry. Question 1b" in text
    assert text.endswith("Solution. It has a loop. Answer: 1")


def test_a_state_wins_over_a_value_of_its_name_and_a_question_overrides_a_value(sheet):
    model = 'states = ["a", "b"]\nmatrix = "1-a a; b 1-b"\nset = { a = 0.1, b = 0.2 }\n'
    asked = '[[question]]\nask = "mean_hitting_time"\ntarget = "b"\nstart = "a"\n'
    assert answers(sheet(model + asked + asked + "set = { a = 0.5 }").paper()) == [10, 2]


def test_pairs_may_be_written_as_lists(sheet):
    model = 'model = "graph"\nedges = [[[0, 0], [0, 1]], [[0, 1], [1, 1]]]\n'
    assert answers(sheet(model + '[[question]]\nask = "mean_return_time"\nstate = [0, 0]').paper()) == [4]


def test_a_sheet_typed_in_decimals_is_worked_in_decimals(sheet):
    asked = '[[question]]\nask = "distribution"\ntime = 2\nstart = 0\n[[question]]\nask = "stationary_distribution"'
    text = pages.document([sheet(f'matrix = "0.91 0.09; 0.35 0.65"\n{asked}\ndigits = 3').paper()], "steps").text()
    assert "α₂ = (0.8596, 0.1404)" in text
    assert "π₀ = 0.91·π₀ + 0.35·π₁" in text
    assert "(1/44)·(35, 9) ≈ (0.795, 0.205)" in text


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"$\frac{a}{1-a}$ with $a = {a}$", "a/(1-a) with a = 1/3"),
        ("$2{a} + {a}^2 - {b}$", "2· 1/3 + (1/3)² - (-2)"),
        ("$1/{a}$, ${a}x$ and ${1 - b}2$", "1/(1/3), (1/3)x and 3· 2"),
        (r"$2\frac{1}{3}$, $\frac{1}{\lambda\mu}$ and $p^{r}q^{s}$", "2(1/3), 1/(λμ) and p^r q^s"),
        (r"$\sqrt[3]{x}$", r"$\sqrt[3]{x}$"),
        ("{1 - a}, $X_{b}$ and {a, b}", "2/3, X₋₂ and {a, b}"),
        ("Find\n(i) this,\n(ii) and\nthat.", "Find\n(i) this,\n(ii) and that."),
    ],
)
def test_values_enter_wording_without_changing_its_meaning(typed, shown):
    assert Document(paragraphs(typed, {"a": "1/3", "b": -2})).text() == shown


def test_a_key_quotes_what_an_earlier_question_found(sheet):
    asked = '[[question]]\nask = "stationary_distribution"\n[[question]]\nask = "mean_return_time"\nstate = "dry"\n'
    other = '[[question]]\nask = "kemeny_constant"\nset = { a = "1/4" }'
    text = pages.document([sheet(TWO_STATES + asked + other).paper()], "steps").text()
    assert (text.count("The balance equations"), text.count("As found for Question 1a")) == (2, 1)


def test_a_key_finds_the_eigenvalues_and_the_fundamental_matrix_once(sheet):
    asks = ["eigenvalues", "spectral_gap", "kemeny_constant", "group_inverse"]
    text = pages.document(
        [sheet(TWO_STATES + "".join(f'[[question]]\nask = "{x}"\n' for x in asks)).paper()], "steps"
    ).text()
    assert (text.count("characteristic polynomial"), text.count("in every row")) == (1, 1)


def test_a_question_without_wording_says_all_that_it_asks(sheet):
    asked = '[[question]]\nask = "first_passage"\ntarget = "wet"\nstart = "dry"\nthen = "mean"\nset = { a = "1/4" }'
    text = pages.document([sheet(TWO_STATES + asked).paper()], "questions").text()
    assert "Find: first passage (target = wet, start = dry); then mean, at a = 1/4." in text


def test_only_what_makes_a_model_can_be_named_as_one(sheet):
    for name in ("read", "mark", "explain", "limits", "Vector"):
        with pytest.raises(sc.ParseError, match="There is no model"):
            answers(sheet(f'model = "{name}"\n[[question]]\nask = "period"').paper())


def test_a_key_does_not_begin_two_solutions_alike(sheet):
    model = 'model = "Queue"\narrival = 4\nservice = 4\nservers = 2\ncapacity = 5\n'
    asked = '[[question]]\nask = "blocking_probability"\n[[question]]\nask = "mean_wait"'
    text = pages.document([sheet(model + asked).paper()], "steps").text()
    assert (text.count("irreducible"), text.count("The first steps are those of Question 1a.")) == (1, 1)


def test_the_questions_alone_give_nothing_away():
    handout = pages.document([sc.read_sheet(EXAMPLES / "two_heads.toml").paper()], "questions")
    assert "absorbing" not in handout.html()
    assert "Answer" not in handout.text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[question]]\nask = "stationary_distrbution"', 'Question 1: .*Did you mean "stationary_distribution"'),
        ('[[question]]\nask = "mean_return_time"\nstat = "dry"', 'Did you mean "state"'),
        ('[[question]]\nask = "mean_return_time"', 'needs "state"'),
        ('[[question]]\nask = "mean_return_time"\nstate = "snow"', "Question 1: .*snow"),
        ('[[question]]\nask = "period"\npionts = 2', 'Did you mean "points"'),
        ('[[question]]\nask = "period"\npoints = -1', "0 or more"),
        ('[[question]]\ntext = "Why?"', "does not say what to work out"),
        ('[[question]]\nask = "write"\npath = "x.csv"', 'no MarkovChain question "write"'),
        ('[[question]]\nask = "__class__"', "no MarkovChain question"),
        ('[[question]]\nask = "period"\nthen = "bit_length"', "Nothing more can be asked"),
        ('[[question]]\nask = "period"\nset = { b = 1 }', "nothing uses. The model's parameters are a"),
        ('asume = "a < 1/2"\n[[question]]\nask = "period"', 'Did you mean "assume"'),
        ('vary = { a = [] }\n[[question]]\nask = "period"', "is empty"),
        ('vary = { a = [2] }\n[[question]]\nask = "period"', "Problem 1: At a = 2"),
        ('text = "$\\lambda$"\n[[question]]\nask = "period"', "single quotes"),
        ('vary = { A = [1] }\n[[question]]\nask = "period"', '"A", which nothing uses'),
        ('set = { a = 0.5, alpha = 1 }\ntext = "{alhpa}"\n[[question]]\nask = "period"', "Did you mean {alpha}"),
        ('text = "$\\frac12$"\n[[question]]\nask = "period"', "single quotes"),
        ('[[question]]\nask = "period"\nanswer = 1', "Keep one"),
        ('version = 2\n[[question]]\nask = "period"', "Upgrade"),
    ],
)
def test_a_mistake_is_named_with_its_place(sheet, text, message):
    with pytest.raises(sc.SymchainError, match=message):
        pages.document([sheet(TWO_STATES + text).paper()])


def test_wording_takes_simple_mathematics_and_leaves_the_rest_as_text():
    text = r"Pay $5 or $6. Find $\Pr(X_n = {k})$, \(\dfrac12\) and $\input{secret}$."
    page = Document(paragraphs(text, {"k": 3}))
    assert page.text() == r"Pay $5 or $6. Find Pr(Xₙ = 3), 1/2 and $\input{secret}$."
    assert r"\input" not in page.latex()


PIECES = [*"${}^_'&#%~x1 (", r"\frac", r"\sqrt", r"\text", r"\hat", r"\left", r"\\", r"\def", r"\lambda", "λ", "²"]
TOML_VALUES = ["1", "-1", "0.5", '"dry"', '""', "[]", '["dry", 1]', "[[1]]", "{}", "{ dry = 1 }", "true", "2020-01-01"]
KEYS = [
    "start",
    "target",
    "avoid",
    "entry",
    "then",
    "set",
    "points",
    "text",
    "name",
    "answer",
    "time",
    "reward",
    "event",
]


@needs_tex
def test_any_wording_compiles():
    source = random.Random(1)
    texts = (f"a ${''.join(source.choices(PIECES, k=source.randint(1, 5)))}$ b" for _ in range(1500))
    page = Document([line for text in texts for line in paragraphs(text, {})])
    assert_fits(page)
    assert page.html().count("<math") > 100


@settings(max_examples=10 * settings().max_examples)
@given(
    st.sampled_from(["hitting_probability", "distribution", "long_run_average", "probability", "first_passage"]),
    st.dictionaries(st.sampled_from(KEYS), st.sampled_from(TOML_VALUES), max_size=3),
)
def test_any_values_give_an_answer_or_a_message(ask, values):
    text = TWO_STATES + f'[[question]]\nask = "{ask}"\n' + "".join(f"{key} = {x}\n" for key, x in values.items())
    try:
        assert "Question" in pages.document([Sheet(tomllib.loads(text), EXAMPLES).paper()], "steps").text()
    except sc.SymchainError as error:
        assert "Question" in str(error)
